/* One test for each thing that WindowsPerf's two WPA plugins get wrong or cannot do. */
#include "events/arm_events.h"
#include "events/windowsperf.h"
#include "support/timeline_case.h"

#include <locale.h>

// clang-format off
#define LOADS(all, loads) \
    EVENT("cycle", "e", 1000) "," \
    EVENT("inst_spec", "g0,load_percentage", all) "," EVENT("ld_spec", "g0,load_percentage", loads)
#define LOAD_SHARE(core, value) METRIC(core, "load_percentage", value, "percent of operations")
#define CYCLES(seconds, cycles) ROUND(seconds, CORE(0, EVENT("cycle", "e", cycles)), "")

static const char two_groups[] = ROUND(2, CORE(0,
    SHARED_EVENT("cycle", "e", 900, "9/9", 900) ","
    SHARED_EVENT("inst_spec", "g0,load_percentage", 100, "3/9", 300) ","
    SHARED_EVENT("ld_spec", "g0,load_percentage", 20, "3/9", 60) ","
    SHARED_EVENT("inst_spec", "g1,store_percentage", 400, "6/9", 600) ","
    SHARED_EVENT("st_spec", "g1,store_percentage", 40, "6/9", 60)),
    LOAD_SHARE(0, "20.000") "," METRIC(0, "store_percentage", "10.000", "percent of operations"));

static const char two_cores_two_rounds[] = TIMELINE(0,
    ROUND(1, CORE(0, LOADS(100, 50)) "," CORE(1, LOADS(300, 30)), LOAD_SHARE(0, "50.000") "," LOAD_SHARE(1, "10.000")) ","
    ROUND(1, CORE(0, LOADS(900, 90)) "," CORE(1, LOADS(0, 0)), LOAD_SHARE(0, "10.000") "," LOAD_SHARE(1, "0.000")));

static const char three_units[] = ROUND(1, CORE(0, LOADS(100, 50)),
    LOAD_SHARE(0, "50.000") ","
    METRIC_OF("neoverse-v3", 0, "fp_ops_per_cycle", "1.250", "operations per cycle") ","
    METRIC_OF("neoverse-v3", 0, "l3_mpki", "7.500", "MPKI"));

static const char uncore[] =
    "{'core':{'cores':[],'overall':{}},"
    "'dsu':{'0':{'Performance_counter':[" EVENT("l3d_cache", "e", 32768) "," EVENT("l3d_cache_refill", "e", 8192) "]},"
    "'1':{'Performance_counter':[" EVENT("l3d_cache", "e", 0) "," EVENT("l3d_cache_refill", "e", 0) "]},"
    "'overall':{'Systemwide_Overall_Performance_Counters':[" EVENT("l3d_cache", "e", 32768) "]},"
    "'l3metric':{'L3_Cache_Metrics':[{'cluster':'0','cores':'0, 1','read_bandwidth':'2.00MB','miss_rate':'25.00%'},"
    "{'cluster':'1','cores':'2, 3','read_bandwidth':'0.00MB','miss_rate':'100.00%'},"
    "{'cluster':'all','cores':'all','read_bandwidth':'2.00MB','miss_rate':'25.00%'}]}},"
    "'dmc':{'pmu':{'PMU_Performance_Counters':["
    "{'pmu_id':'dmc 0','counter_value':10000,'event_name':'rdwr','event_idx':'0x0012','event_note':'e'},"
    "{'pmu_id':'overall','counter_value':10000,'event_name':'rdwr','event_idx':'0x0012','event_note':'e'}]},"
    "'ddr':{'DDR_Metrics':[{'channel':'0','rw_bandwidth':'1.28MB'},{'channel':'all','rw_bandwidth':'1.28MB'}]}},"
    "'Time_elapsed':1}";
// clang-format on

TEST(an_event_in_several_groups_counts_once) {
    result *r = case_timeline(two_groups, "");
    assert_total(r, "name=inst_spec", 100);
    assert_value(r, "name=inst_spec", 100);
    assert_total(r, "name=store_percentage", 10);
    result_destroy(r);
}

TEST(a_multiplexed_count_shows_raw_scaled_and_coverage) {
    result *r = case_timeline(two_groups, "");
    assert_total(r, "name=ld_spec", 20);
    assert_near(case_number(r, "totals", "name=ld_spec", "scaled"), 60);
    assert_near(case_number(r, "timeline", "name=ld_spec", "coverage_pct"), 100.0 / 3);
    assert_true(case_cell(r, "timeline", "name=ld_spec", "scaled").is_rough);
    assert_false(case_cell(r, "timeline", "name=cycle", "scaled").is_rough);
    assert_warns(r, "multiplexed");
    buffer text = case_output(r, "text", 0);
    assert_contains(buffer_text(&text), "~30.00      ~60       20       33%");
    buffer_free(&text);
    result_destroy(r);
}

TEST(ratios_are_recomputed_over_cores_and_time) {
    result *r = case_timeline(two_cores_two_rounds, "");
    assert_total(r, "core=0 name=load_percentage", 100.0 * 140 / 1000);
    assert_null_cell(r, "timeline", "core=1 start_s=1 name=load_percentage", "value");
    result_destroy(r);
    r = case_timeline(two_cores_two_rounds, "by=event");
    assert_value(r, "start_s=0 name=load_percentage", 100.0 * 80 / 400);
    assert_total(r, "name=load_percentage", 100.0 * 170 / 1300);
    result_destroy(r);
}

TEST(pauses_between_rounds_are_gaps) {
    result *r = case_timeline(TIMELINE(1.3, CYCLES(1.1, 5) "," CYCLES(0.5, 6)), "");
    assert_int_equal(case_rows(r, "timeline", ""), 2);
    assert_value(r, "start_s=0 end_s=1.1", 5);
    assert_value(r, "start_s=2.1 end_s=2.6", 6);
    buffer text = case_output(r, "text", 0);
    assert_contains(buffer_text(&text), "\xE2\x96\x84                  \xE2\x96\x88");
    buffer_free(&text);
    result_destroy(r);
}

TEST(the_metrics_of_a_single_count_are_shown) {
    result *r = case_timeline(two_groups, "");
    assert_value(r, "start_s=0 end_s=2 kind=metric name=load_percentage unit=percent?of?operations", 20);
    result_destroy(r);
}

TEST(metrics_are_grouped_by_whatever_units_occur) {
    result *r = case_timeline(three_units, "by=unit");
    assert_int_equal(r->series.list.count, 3);
    assert_string_equal(r->series.list.items[1]->section, "operations per cycle");
    assert_total(r, "unit=operations?per?cycle", 1.25);
    result_destroy(r);
}

TEST(metric_values_do_not_depend_on_the_locale) {
    static const char *const comma_locales[] = {"de_DE.UTF-8", "fr_FR.UTF-8", "de-DE", "German"};
    for (size_t i = 0; i < COUNT_OF(comma_locales) && !setlocale(LC_NUMERIC, comma_locales[i]);)
        i++;
    result *r = case_timeline(three_units, "");
    buffer csv = case_output(r, "csv", 0);
    assert_non_null(setlocale(LC_NUMERIC, "C"));
    assert_contains(buffer_text(&csv), "l3_mpki,metric,7.5,MPKI");
    buffer_free(&csv);
    result_destroy(r);
}

TEST(uncore_data_old_files_csv_and_samples_are_read) {
    result *r = case_timeline(uncore, "");
    assert_total(r, "pmu=dsu?0 name=l3d_cache", 32768);
    assert_int_equal(case_rows(r, "totals", "name=l3d_cache"), 2);
    assert_total(r, "pmu=dsu?0 name=miss_rate", 25);
    assert_null_cell(r, "totals", "pmu=dsu?1 name=miss_rate", "value");
    assert_total(r, "name=rdwr", 10000);
    assert_total(r, "name=rw_bandwidth unit=MB", 1.28);
    result_destroy(r);
    r = case_timeline(uncore, "by=event");
    assert_total(r, "pmu=dsu name=read_bandwidth", 2);
    result_destroy(r);

    r = case_timeline("{'core':{'3':{'Performance_counter':[" EVENT("cycle", "e", "1,234") "]},'overall':{}}}", "");
    assert_total(r, "core=3 name=cycle", 1234);
    result_destroy(r);

    r = case_timeline("Multiplexing,FALSE\nCount interval,0.00\n\ncore 2,\ncycle,\n5,\n6,\n", "");
    assert_total(r, "core=2 name=cycle", 11);
    result_destroy(r);

    fixture *f = case_create();
    const char *samples = "{'sampling':{'events':[{'type':'ld_spec','samples':[{'count':7,'symbol':'f:m.dll'}]}]}}";
    r = case_run(&profile_analysis, case_file(f, "samples.json", samples), "");
    assert_near(case_number(r, "profile", "module=m.dll function=f", "ld_spec.samples"), 7);
    result_destroy(r);
    fixture_destroy(f);
}

TEST(each_file_has_its_own_axis) {
    fixture *f = case_create();
    const char *first = case_file(f, "a.json", TIMELINE(0, CYCLES(1, 5) "," CYCLES(1, 6)));
    const char *second = case_file(f, "b.json", TIMELINE(0, CYCLES(3, 7)));
    result *r = case_run(&timeline_analysis, arena_printf(&f->memory, "%s|%s", first, second), "");
    assert_value(r, "trace=a.json start_s=1 end_s=2", 6);
    assert_value(r, "trace=b.json start_s=0 end_s=3", 7);
    assert_total(r, "trace=a.json", 11);
    result_destroy(r);
    fixture_destroy(f);
}

/* Two ticks of the driver, in a trace that has no manifest. */
static result *two_ticks(void) {
    fixture *f = FIXTURE(0);
    const uint64_t totals[][4] = {{1000, 400, 100, 1}, {3000, 1400, 600, 3}};
    const uint32_t events[] = {ARM_CYCLE_COUNTER, 0x1b, 0x70, 0x1234};
    for (int tick = 0; tick < 2; tick++)
        for (uint32_t i = 0; i < COUNT_OF(events); i++)
            ADD(f, driver_reading, .ticks = MS(300 + 200 * tick), .event_index = events[i],
                .slot = i ? i - 1 : WINDOWSPERF_CYCLE_SLOT, .total = totals[tick][i]);
    result *r = case_run(&timeline_analysis, fixture_finish(f, MS(600)), "");
    fixture_destroy(f);
    return r;
}

TEST(the_drivers_running_totals_become_counts) {
    result *r = two_ticks();
    assert_value(r, "name=cycle end_s=0.3", 1000);
    assert_value(r, "name=cycle end_s=0.5", 2000);
    assert_total(r, "name=cycle", 3000);
    result_destroy(r);
}

TEST(the_drivers_events_have_names) {
    result *r = two_ticks();
    assert_total(r, "name=inst_spec index=27", 1400);
    assert_total(r, "name=r1234", 3);
    result_destroy(r);
}

TEST(events_need_no_manifest_and_give_spans_and_metrics) {
    result *r = two_ticks();
    assert_value(r, "origin=driver name=load_percentage start_s=0.1 end_s=0.3", 25);
    assert_value(r, "origin=driver name=load_percentage start_s=0.3 end_s=0.5", 50);
    result_destroy(r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_in_several_groups_counts_once),
        cmocka_unit_test(a_multiplexed_count_shows_raw_scaled_and_coverage),
        cmocka_unit_test(ratios_are_recomputed_over_cores_and_time),
        cmocka_unit_test(pauses_between_rounds_are_gaps),
        cmocka_unit_test(the_metrics_of_a_single_count_are_shown),
        cmocka_unit_test(metrics_are_grouped_by_whatever_units_occur),
        cmocka_unit_test(metric_values_do_not_depend_on_the_locale),
        cmocka_unit_test(uncore_data_old_files_csv_and_samples_are_read),
        cmocka_unit_test(each_file_has_its_own_axis),
        cmocka_unit_test(the_drivers_running_totals_become_counts),
        cmocka_unit_test(the_drivers_events_have_names),
        cmocka_unit_test(events_need_no_manifest_and_give_spans_and_metrics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
