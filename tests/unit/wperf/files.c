/* WindowsPerf's JSON and CSV: as people save them, and what is computed from them. */
#include "base/utf.h"
#include "support/timeline_case.h"

// clang-format off
#define CYCLES(seconds, cycles) ROUND(seconds, CORE(0, EVENT("cycle", "e", cycles)), "")
#define CSV_HEAD "Multiplexing,FALSE\nKernel mode,FALSE\nCount interval,2.00\nEvent class,core\n\n"
#define CSV CSV_HEAD "core 1,core 1,core 1,core 1,\ncycle,inst_spec,ld_spec,M@load_percentage,\n" \
    "1234567,8000,1000,12.500,\n7,2000,1000,50.000,\n"

#define GROUPS(first, second) \
    SHARED_EVENT("cycle", "e", 900, "2/2", 900) "," \
    SHARED_EVENT("inst_spec", "g0", first, "1/2", 0) "," SHARED_EVENT("ld_spec", "g0", 10, "1/2", 20) "," \
    SHARED_EVENT("inst_spec", "g1", second, "1/2", 0) "," SHARED_EVENT("st_spec", "g1", 10, "1/2", 20) "," \
    SHARED_EVENT("dp_spec", "e", 30, "1/2", 60)
static const char grouped[] = TIMELINE(0, ROUND(1, CORE(0, GROUPS(100, 50)), "") "," ROUND(1, CORE(0, GROUPS(100, 30)), ""));

#define BRANCHES(product, value) ROUND(1, CORE(0, \
    EVENT("inst_spec", "g0,branch_percentage", 100) "," EVENT("br_immed_spec", "g0,branch_percentage", 10) "," \
    EVENT("br_indirect_spec", "g0,branch_percentage", 10)), \
    METRIC_OF(product, 0, "branch_percentage", value, "percent of operations"))

#define SLOTS(product, value) ROUND(1, CORE(0, \
    EVENT("cpu_cycles", "g0,backend_bound", 1000) "," EVENT("stall_slot_backend", "g0,backend_bound", 2000) "," \
    EVENT("br_mis_pred", "g0,backend_bound", 10)), METRIC_OF(product, 0, "backend_bound", value, "percent of slots"))

static const char three_cores[] = ROUND(1,
    CORE(0, EVENT("cycle", "e", 10) "," EVENT("inst_retired", "e", 5)) ","
    CORE(1, EVENT("cycle", "e", 30) "," EVENT("inst_retired", "e", 60)) ","
    CORE(5, EVENT("cycle", "e", 20) "," EVENT("inst_retired", "e", 80)), "");

static const char samples[] =
    "{'sampling':{'pe_file':'C:\\\\bin\\\\app.exe','samples_generated':30,'samples_dropped':2,'events':["
    "{'type':'ld_spec','interval':100,'samples':[{'count':10,'symbol':'ns::f:m.dll'},{'count':4,'symbol':'ns::main'},"
    "{'count':3,'symbol':'unknown'}],'annotate':[{'function_name':'ns::f:m.dll','source_code':["
    "{'line_number':7,'hits':5,'filename':'f.c','disassembled_line':{'disassemble':[{'instruction':'ldr\tx8'}]}},"
    "{'line_number':7,'hits':1,'filename':'f.c'}]}]},"
    "{'type':'st_spec','interval':10,'samples':[{'count':2,'symbol':'ns::f:m.dll'}],'annotate':[]}]}}";
// clang-format on

static void assert_same_as(const char *clean, const char *saved) {
    result *wanted = case_timeline(clean, "round=1");
    result *got = case_timeline(saved, "round=1");
    buffer wanted_csv = case_output(wanted, "csv", 0);
    buffer got_csv = case_output(got, "csv", 0);
    assert_string_equal(buffer_text(&got_csv), buffer_text(&wanted_csv));
    assert_int_equal(got->warnings.list.count, 0);
    buffer_free(&wanted_csv);
    buffer_free(&got_csv);
    result_destroy(wanted);
    result_destroy(got);
}

TEST(console_text_around_json_is_passed_over) {
    assert_same_as(CYCLES(1, 5), "\xEF\xBB\xBFPS> wperf stat -e {a,b},\r\n{ld_spec,st_spec} --json\r\n"
                                 "warning: {\r\n  " CYCLES(1, 5) "PS C:\\> \r\n");
}

TEST(the_pause_may_follow_the_rounds) {
    assert_same_as(TIMELINE(60, CYCLES(1, 5) "," CYCLES(1, 6)),
                   "{'timeline':[" CYCLES(1, 5) "," CYCLES(1, 6) "],'later_key':[1],'count_interval':60}");
}

TEST(utf16_from_powershell_is_read) {
    fixture *f = case_create();
    size_t size = 0;
    buffer utf16 = {0};
    buffer_append_le16(&utf16, 0xFEFF);
    utf16_append_utf8(&utf16,
                      (const char *)fixture_read_file(f, case_file(f, "a", CYCLES(1, 9007199254740993)), &size));
    result *r = case_run(&timeline_analysis, fixture_write_file(f, "b", utf16.data, utf16.size), "");
    assert_int_equal(case_cell(r, "totals", "name=cycle", "value").count, UINT64_C(9007199254740993));
    result_destroy(r);
    buffer_free(&utf16);
    fixture_destroy(f);
}

TEST(a_windows_code_page_keeps_the_figures_and_gives_one_warning) {
    static const char *const files[] = {
        ROUND(1, CORE(0, EVENT("Bob\x92s \x80", "e", 1234567)), ""),
        "Multiplexing;FALSE\nCount interval;0\ncore 0\nBob\x92s \x80\n1\240234\240567\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        result *r = case_timeline(files[i], "round=1");
        buffer csv = case_output(r, "csv", 0);
        assert_contains(buffer_text(&csv), "ob\xEF\xBF\xBDs \xEF\xBF\xBD,");
        assert_contains(buffer_text(&csv), ",1234567");
        assert_int_equal(r->warnings.list.count, 1);
        assert_string_equal(r->warnings.list.items[0].code, "invalid_encoding");
        buffer_free(&csv);
        result_destroy(r);
    }
}

TEST(a_csv_may_have_been_through_a_spreadsheet) {
    assert_same_as(CSV_HEAD "core 0,\ncycle,\n5,\n", CSV_HEAD "core 0,\ncycle,\n5,");
    assert_same_as(CSV,
                   "sep=;\r\nMultiplexing;FALSCH;;\r\nCount interval;2;;\r\n;;;\r\ncore 1;core 1;core 1;core 1\r\n"
                   "cycle;inst_spec;ld_spec;M@load_percentage\r\n1234567;8000;1000;12,5\r\n7;2000;1000;50\r\n;;;\r\n");
    assert_same_as(CSV, "'Multiplexing','FALSE'\n'Count interval','2.00'\n'core 1', 'core 1' ,core 1 , core 1,,\n"
                        "'cycle','inst_spec','ld_spec','M@load_percentage',,\n"
                        "'1,234,567','8,000',1000.00,'12.5',,\n 7 ,2.000E+03,1 000,50,,\n");
    assert_same_as(
        CSV, "Multiplexing\tFALSE\nCount interval\t2,00\ncore 1\tcore 1\tcore 1\tcore 1\n"
             "cycle\tinst_spec\tld_spec\tM@load_percentage\n1.234.567\t8.000\t1.000\t12,500\n7\t2.000\t1000\t50\n");
}

TEST(a_column_that_someone_added_is_left_out_with_a_warning) {
    result *r = case_timeline(CSV_HEAD "core 0,Remarks\ncycle,\n5,\n6,warm\n", "");
    assert_total(r, "name=cycle", 11);
    assert_warns(r, "input_ignored");
    result_destroy(r);
}

TEST(an_ambiguous_csv_is_refused_with_the_cause) {
    assert_fails(case_timeline_error(CSV_HEAD "core 0,\ncycle,\n4.05780E+10,\n", ""), ETWPERF_ERROR_INPUT,
                 "line 8, column 1: '4.05780E+10' has lost digits");
    assert_fails(case_timeline_error("Multiplexing;FALSE\ncore 0\ncycle\n5.000\n", ""), ETWPERF_ERROR_INPUT,
                 "may be thousands or decimals");
    assert_fails(case_timeline_error("Multiplexing,FALSE\nCount interval,2,50\n", ""), ETWPERF_ERROR_INPUT,
                 "line 2: the count interval is in two cells");
    assert_fails(case_timeline_error(CSV "1,2,3,4,5,\n", ""), ETWPERF_ERROR_INPUT, "line 10 has 5 cells for 4 columns");
    assert_fails(case_timeline_error(CSV "Total,2,3,4,\n", ""), ETWPERF_ERROR_INPUT, "'Total' is not a count");
}

TEST(a_csv_has_times_only_with_round) {
    result *r = case_timeline(CSV, "");
    assert_null_cell(r, "timeline", "name=cycle round=2", "start_s");
    assert_warns(r, "not_measured");
    assert_total(r, "name=load_percentage unit=percent*", 20);
    result_destroy(r);
    r = case_timeline(CSV, "round=500ms");
    assert_value(r, "name=cycle start_s=2.5 end_s=3", 7);
    result_destroy(r);
    assert_fails(case_timeline_error(CSV, "from=1"), ETWPERF_ERROR_USAGE, "--round");
}

TEST(a_multiplexed_csv_is_scaled_and_its_groups_are_found) {
    result *r = case_timeline("Multiplexing,TRUE\nCount interval,0\n\n"
                              "core 0,core 0,core 0,core 0,core 0,core 0,core 0,core 0,core 0,\n"
                              "cycle,sched_times,inst_spec,sched_times,st_spec,sched_times,inst_spec,sched_times,"
                              "M@store_percentage,\n"
                              "9,4,100,1,10,3,50,3,20.000,\n9,4,100,1,10,3,150,3,6.667,\n",
                              "round=1");
    assert_near(case_number(r, "totals", "name=inst_spec", "scaled"), 800);
    assert_total(r, "name=store_percentage", 10);
    result_destroy(r);
}

TEST(broken_json_is_reported_with_line_and_column) {
    assert_fails(case_timeline_error("{'core':{\n  'cores': [1 2]}}", ""), ETWPERF_ERROR_INPUT, "line 2, column 15");
    assert_fails(case_timeline_error("{\n'a':1\n 'core':{}}", ""), ETWPERF_ERROR_INPUT,
                 "line 3, column 2: expected ','");
    assert_fails(case_timeline_error("{\n core: {}}", ""), ETWPERF_ERROR_INPUT, "line 2, column 2");
    assert_fails(case_timeline_error("{'core':{", ""), ETWPERF_ERROR_INPUT, "column 10: the file ends too early");
    assert_fails(case_timeline_error(TIMELINE(0, CYCLES(1, 5) ",\n" CYCLES(1, -5)), ""), ETWPERF_ERROR_INPUT,
                 "round 2 at line 4: core 0, cycle: \"counter_value\" is negative");
}

TEST(a_cut_file_gives_its_whole_rounds) {
    const char *const cut[] = {"{'count_interval':0,'timeline':[" CYCLES(1, 5) ",{'core':{'co",
                               CSV_HEAD "core 0,\ncycle,\n5,\n12", CSV_HEAD "core 0\ncycle\n2\n3"};
    for (size_t i = 0; i < COUNT_OF(cut); i++) {
        result *r = case_timeline(cut[i], "");
        assert_total(r, "name=cycle", 5);
        assert_warns(r, "truncated");
        result_destroy(r);
    }
}

TEST(a_csv_cut_within_its_only_round_has_no_rounds) {
    assert_fails(case_timeline_error(CSV_HEAD "core 0,\ncycle,\n12", ""), ETWPERF_ERROR_NO_DATA, "no rounds");
}

#define TWO_ROUNDS CSV_HEAD "core 0,core 0\ncycle,inst_spec\n123456,11\n200001,22\n"

TEST(what_a_spreadsheet_has_below_the_rounds_is_left_out) {
    const char *const added[] = {TWO_ROUNDS "323457,33\n", TWO_ROUNDS "323457,\n", TWO_ROUNDS ",\n323457,33\n",
                                 TWO_ROUNDS "\n161728.5,16.5\nmean,\n"};
    for (size_t i = 0; i < COUNT_OF(added); i++) {
        result *r = case_timeline(added[i], "");
        assert_total(r, "name=cycle", 323457);
        assert_warns(r, "input_ignored");
        result_destroy(r);
    }
    result *r = case_timeline(TWO_ROUNDS "323457,34\n", "");
    assert_total(r, "name=cycle", 2 * 323457);
    result_destroy(r);
    assert_same_as(TWO_ROUNDS, CSV_HEAD "core 0,core 0,\ncycle,inst_spec,\n123456,11,\n\n200001,22,\n");
    assert_same_as(TWO_ROUNDS, CSV_HEAD "core 0,core 0\r\r\ncycle,inst_spec\r\r\n123456,11\r\r\n200001,22\r\r\n");
}

TEST(a_second_run_in_one_file_is_not_passed_over_in_silence) {
    result *r = case_timeline(CYCLES(1, 5) "\n" CYCLES(1, 6), "");
    assert_warns(r, "input_ignored");
    result_destroy(r);
}

TEST(a_file_without_measurements_says_what_it_is) {
    assert_fails(case_timeline_error("{'Version':[]}", ""), ETWPERF_ERROR_NO_DATA, "'wperf --version'");
    assert_fails(case_timeline_error("{'Predefined_Events':[]}", ""), ETWPERF_ERROR_NO_DATA, "'wperf list'");
    assert_fails(case_timeline_error(samples, ""), ETWPERF_ERROR_NO_DATA, "'etwperf profile' reads it");
    assert_fails(case_timeline_error(TIMELINE(0, ""), ""), ETWPERF_ERROR_NO_DATA, "no rounds");
    assert_fails(case_timeline_error(TIMELINE(0, ROUND(1, "", "")), ""), ETWPERF_ERROR_NO_DATA, "only in the CSV");
    assert_fails(case_timeline_error("hello\n", ""), ETWPERF_ERROR_INPUT, "looks like text");
}

TEST(missing_metrics_are_computed_within_groups_only) {
    result *r = case_timeline(grouped, "");
    assert_total(r, "name=load_percentage", 10);
    assert_total(r, "name=store_percentage", 25);
    assert_int_equal(case_rows(r, "totals", "name=integer_dp_percentage"), 0);
    assert_warns(r, "not_measured");
    result_destroy(r);
}

TEST(a_users_metric_takes_one_group_or_is_an_estimate) {
    result *r = case_timeline(grouped, "metric=m=inst_spec/st_spec");
    assert_total(r, "name=m", 4);
    assert_false(warnings_have(&r->warnings, "estimated"));
    result_destroy(r);
    r = case_timeline(grouped, "metric=m=dp_spec/cycle");
    assert_total(r, "name=m", 60.0 / 900);
    assert_warns(r, "estimated");
    result_destroy(r);
    assert_fails(case_timeline_error(grouped, "metric=m=1/nope"), ETWPERF_ERROR_USAGE, "no count 'nope'");
}

TEST(a_metric_that_a_processor_redefines_is_never_recomputed_wrongly) {
    result *r = case_timeline(TIMELINE(0, BRANCHES("neoverse-n3", "33.000") "," BRANCHES("neoverse-n3", "33.000")), "");
    assert_value(r, "name=branch_percentage start_s=1", 33);
    assert_null_cell(r, "totals", "name=branch_percentage", "value");
    assert_warns(r, "metric_unknown");
    result_destroy(r);
    r = case_timeline(TIMELINE(0, BRANCHES("neoverse-v3", "20.000") "," BRANCHES("neoverse-v3", "20.000")), "");
    assert_total(r, "name=branch_percentage", 20);
    result_destroy(r);
}

TEST(top_down_formulas_follow_the_processor) {
    result *r = case_timeline(TIMELINE(0, SLOTS("neoverse-n2", "37.000") "," SLOTS("neoverse-n2", "37.000")), "");
    assert_total(r, "name=backend_bound", 100 * (2000.0 / 5000 - 3 * 0.01));
    result_destroy(r);
    r = case_timeline(TIMELINE(0, SLOTS("", "22.000") "," SLOTS("", "22.000")), "");
    assert_total(r, "name=backend_bound", 100 * (2000.0 / 8000 - 3 * 0.01));
    result_destroy(r);
}

TEST(an_event_that_never_had_its_turn_is_null) {
    result *r = case_timeline(ROUND(1, CORE(0, SHARED_EVENT("ld_spec", "e", 0, "0/1", 9223372036854775808)), ""), "");
    assert_null_cell(r, "timeline", "name=ld_spec", "value");
    assert_null_cell(r, "totals", "name=ld_spec", "scaled");
    assert_warns(r, "not_measured");
    result_destroy(r);
}

TEST(unknown_events_stay_apart) {
    result *r = case_timeline(ROUND(1,
                                    CORE(0, "{'counter_value':1,'event_name':'unknown event','event_idx':'0x1234'},"
                                            "{'counter_value':2,'event_name':'unknown event','event_idx':'0x1235'}"),
                                    ""),
                              "");
    assert_total(r, "name=r1235", 2);
    result_destroy(r);
}

TEST(by_note_shows_an_event_in_each_of_its_groups) {
    result *r = case_timeline(grouped, "by=note");
    assert_total(r, "note=g0 name=inst_spec", 200);
    assert_total(r, "note=g1 name=inst_spec", 80);
    assert_total(r, "note=g1 name=store_percentage", 25);
    result_destroy(r);
}

TEST(events_and_cores_can_be_picked) {
    result *r = case_timeline(three_cores, "event=ip?,nope core=1-5,9 by=event");
    assert_int_equal(case_rows(r, "totals", ""), 1);
    assert_total(r, "name=ipc", 140.0 / 50);
    assert_int_equal(r->warnings.list.count, 2);
    assert_warns(r, "no_match");
    result_destroy(r);
    assert_fails(case_timeline_error(three_cores, "core=3-1"), ETWPERF_ERROR_USAGE, "--core");
    assert_fails(case_timeline_error(three_cores, "by=process"), ETWPERF_ERROR_NO_DATA, "knows no processes");
}

TEST(top_keeps_the_busiest_or_those_that_sort_names) {
    result *r = case_timeline(three_cores, "top=1");
    assert_total(r, "name=cycle", 30);
    result_destroy(r);
    r = case_timeline(three_cores, "top=1 sort=ipc:asc");
    assert_total(r, "name=ipc", 0.5);
    result_destroy(r);
    r = case_timeline(three_cores, "sort=value");
    assert_near(cell_number(table_get(r->tables.items[0], 0, table_find_column(r->tables.items[0], "value"))), 80);
    result_destroy(r);
}

TEST(wide_has_a_column_for_each_series) {
    result *r = case_timeline(CSV, "wide round=1 event=cycle,load*");
    buffer csv = case_output(r, "csv", 0);
    assert_contains(buffer_text(&csv), "start_s,end_s,origin,core 1 cycle,core 1 load_percentage");
    assert_contains(buffer_text(&csv), "3.0,4.0,wperf,7,50.0");
    buffer_free(&csv);
    result_destroy(r);
}

TEST(rounds_are_picked_and_joined_whole) {
    const char *four = TIMELINE(1, CYCLES(1, 1) "," CYCLES(1, 2) "," CYCLES(1, 4) "," CYCLES(1, 8));
    result *r = case_timeline(four, "from=2.4 to=6.4");
    assert_total(r, "name=cycle", 6);
    result_destroy(r);
    r = case_timeline(four, "interval=4");
    assert_value(r, "start_s=4 end_s=7 measured_s=2", 12);
    result_destroy(r);
    r = case_timeline(four, "max-buckets=3");
    assert_value(r, "start_s=4 end_s=7 peak=8", 12);
    result_destroy(r);
}

TEST(counters_gives_totals_and_metrics_by_core) {
    fixture *f = case_create();
    result *r = case_run(&counters_analysis, case_file(f, "a", three_cores), "metric=cpi=cycle/inst_retired sort=cpi");
    assert_near(case_number(r, "counters", "core=5", "inst_retired"), 80);
    assert_near(case_number(r, "counters", "core=5", "ipc"), 4);
    assert_near(case_number(r, "counters", "core=0", "cpi"), 2);
    result_destroy(r);
    r = case_run(&counters_analysis, case_file(f, "a", grouped), "");
    assert_near(case_number(r, "counters", "core=0", "ld_spec.scaled"), 40);
    assert_near(case_number(r, "counters", "core=0", "store_percentage"), 25);
    result_destroy(r);
    fixture_destroy(f);
}

TEST(profile_reads_samples_by_module_function_and_line) {
    fixture *f = case_create();
    const char *path = case_file(f, "a", samples);
    result *r = case_run(&profile_analysis, path, "");
    assert_near(case_number(r, "profile", "module=m.dll function=ns::f", "ld_spec.events"), 1000);
    assert_near(case_number(r, "profile", "module=m.dll function=ns::f", "st_spec.samples"), 2);
    assert_near(case_number(r, "profile", "module=app.exe function=ns::main", "st_spec.samples"), 0);
    assert_warns(r, "events_lost");
    assert_warns(r, "not_measured");
    buffer folded = case_output(r, "folded", 0);
    assert_contains(buffer_text(&folded), "ns::main 4");
    buffer_free(&folded);
    result_destroy(r);
    r = case_run(&profile_analysis, path, "by=line");
    assert_near(case_number(r, "profile", "file=f.c line=7", "ld_spec.samples"), 6);
    assert_int_equal(case_rows(r, "profile", "function=ns::f ld_spec.samples=4"), 1);
    result_destroy(r);
    r = case_run(&profile_analysis, path, "by=module");
    assert_near(case_number(r, "profile", "module=[unknown]", "ld_spec.samples"), 3);
    result_destroy(r);
    fixture_destroy(f);
}

TEST(spe_has_both_samples_and_counts) {
    fixture *f = case_create();
    const char *path = case_file(f, "a",
                                 "{'sampling':{'sampling':{'events':[{'type':'LOAD/retired','interval':0,'samples':["
                                 "{'count':7,'symbol':'f'}]}]}},'counting':" CYCLES(0, 99) "}");
    result *r = case_run(&profile_analysis, path, "");
    assert_near(case_number(r, "profile", "function=f", "LOAD/retired.samples"), 7);
    assert_null_cell(r, "profile", "function=f", "LOAD/retired.events");
    result_destroy(r);
    r = case_run(&counters_analysis, path, "");
    assert_near(case_number(r, "counters", "core=0", "cycle"), 99);
    result_destroy(r);
    fixture_destroy(f);
}

TEST(a_sampled_event_is_chosen_by_any_of_its_names) {
    fixture *f = case_create();
    const char *path = case_file(f, "a",
                                 "{'sampling':{'events':[{'type':'ld_spec','samples':[{'count':7,'symbol':'f'}]},"
                                 "{'type':'cpu_cycles','samples':[{'count':3,'symbol':'f'}]}]}}");
    result *r = case_run(&profile_analysis, path, "source=cycles");
    assert_string_equal(r->profiles.items[0]->types.items[r->profiles.items[0]->default_type].name,
                        "cpu_cycles.samples");
    result_destroy(r);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(console_text_around_json_is_passed_over),
        cmocka_unit_test(the_pause_may_follow_the_rounds),
        cmocka_unit_test(utf16_from_powershell_is_read),
        cmocka_unit_test(a_windows_code_page_keeps_the_figures_and_gives_one_warning),
        cmocka_unit_test(a_csv_may_have_been_through_a_spreadsheet),
        cmocka_unit_test(a_column_that_someone_added_is_left_out_with_a_warning),
        cmocka_unit_test(an_ambiguous_csv_is_refused_with_the_cause),
        cmocka_unit_test(a_csv_has_times_only_with_round),
        cmocka_unit_test(a_multiplexed_csv_is_scaled_and_its_groups_are_found),
        cmocka_unit_test(broken_json_is_reported_with_line_and_column),
        cmocka_unit_test(a_cut_file_gives_its_whole_rounds),
        cmocka_unit_test(a_csv_cut_within_its_only_round_has_no_rounds),
        cmocka_unit_test(what_a_spreadsheet_has_below_the_rounds_is_left_out),
        cmocka_unit_test(a_second_run_in_one_file_is_not_passed_over_in_silence),
        cmocka_unit_test(a_file_without_measurements_says_what_it_is),
        cmocka_unit_test(missing_metrics_are_computed_within_groups_only),
        cmocka_unit_test(a_users_metric_takes_one_group_or_is_an_estimate),
        cmocka_unit_test(a_metric_that_a_processor_redefines_is_never_recomputed_wrongly),
        cmocka_unit_test(top_down_formulas_follow_the_processor),
        cmocka_unit_test(an_event_that_never_had_its_turn_is_null),
        cmocka_unit_test(unknown_events_stay_apart),
        cmocka_unit_test(by_note_shows_an_event_in_each_of_its_groups),
        cmocka_unit_test(events_and_cores_can_be_picked),
        cmocka_unit_test(top_keeps_the_busiest_or_those_that_sort_names),
        cmocka_unit_test(wide_has_a_column_for_each_series),
        cmocka_unit_test(rounds_are_picked_and_joined_whole),
        cmocka_unit_test(counters_gives_totals_and_metrics_by_core),
        cmocka_unit_test(profile_reads_samples_by_module_function_and_line),
        cmocka_unit_test(spe_has_both_samples_and_counts),
        cmocka_unit_test(a_sampled_event_is_chosen_by_any_of_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
