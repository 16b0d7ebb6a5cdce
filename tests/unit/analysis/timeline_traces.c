/* Timelines of traces: the kernel's events, WindowsPerf's two providers and our own. */
#include "events/arm_events.h"
#include "events/describe/describe.h"
#include "events/own_events.h"
#include "events/windowsperf.h"
#include "output/text_cell.h"
#include "support/answer.h"
#include "support/timeline_case.h"

static void tick(fixture *f, int64_t ms, uint16_t core, uint64_t cycles, uint64_t instructions) {
    ADD(f, driver_reading, .ticks = MS(ms), .core = core, .event_index = ARM_CYCLE_COUNTER,
        .slot = WINDOWSPERF_CYCLE_SLOT, .total = cycles);
    ADD(f, driver_reading, .ticks = MS(ms), .core = core, .event_index = 0x08, .total = instructions);
}

static void report(fixture *f, int64_t ms, uint16_t core, uint64_t cycles) {
    ADD(f, app_reading, .ticks = MS(ms), .core = core, .event_index = ARM_CYCLE_COUNTER, .name = "cycle",
        .count = cycles);
}

static result *timeline_of(fixture *f, int64_t end_ms, const char *settings) {
    result *r = case_run(&timeline_analysis, fixture_finish(f, MS(end_ms)), settings);
    fixture_destroy(f);
    return r;
}

TEST(a_fall_in_one_counter_restarts_all_counters_and_cores) {
    fixture *f = FIXTURE(.cpus = 2);
    const uint64_t cycles[] = {10, 20, 500, 1000};
    const uint64_t instructions[] = {10, 20, 5, 10};
    for (int i = 0; i < 4; i++) {
        tick(f, 200 + 200 * i, 0, cycles[i], instructions[i]);
        tick(f, 201 + 200 * i, 1, cycles[i], cycles[i]);
    }
    result *r = timeline_of(f, 1000, "");
    assert_total(r, "core=0 name=cycle", 1020);
    assert_total(r, "core=1 name=cycle", 1020);
    assert_value(r, "core=1 name=cycle start_s=0.4 end_s=0.6", 500);
    result_destroy(r);
}

TEST(a_busy_round_after_an_idle_one_shows_in_the_rhythm) {
    for (int pause_ms = 50; pause_ms <= 5000; pause_ms *= 100) {
        fixture *f = FIXTURE(0);
        tick(f, 200, 0, 10, 10);
        tick(f, 400, 0, 20, 20);
        tick(f, 600 + pause_ms, 0, 500, 500);
        tick(f, 800 + pause_ms, 0, 1000, 1000);
        result *r = timeline_of(f, 6000, "");
        assert_total(r, "name=cycle", 1020);
        assert_int_equal(case_rows(r, "timeline", "start_s=0.4"), 0);
        assert_warns(r, "times_estimated");
        result_destroy(r);
    }
}

TEST(a_lost_tick_is_no_restart) {
    fixture *f = FIXTURE(0);
    const int64_t ticks[] = {1, 2, 3, 5, 6};
    for (size_t i = 0; i < COUNT_OF(ticks); i++)
        tick(f, 200 * ticks[i], 0, 100 * ticks[i], 100 * ticks[i]);
    result *r = timeline_of(f, 1300, "");
    assert_total(r, "name=cycle", 600);
    assert_value(r, "name=cycle start_s=0.6 end_s=1", 200);
    result_destroy(r);
}

TEST(totals_from_before_the_trace_are_not_counted) {
    fixture *f = FIXTURE(0);
    for (int i = 0; i < 3; i++)
        tick(f, 50 + 200 * i, 0, 9000 + 100 * i, 9000 + 100 * i);
    result *r = timeline_of(f, 500, "");
    assert_total(r, "name=cycle", 200);
    assert_warns(r, "not_measured");
    result_destroy(r);
}

TEST(the_app_marks_restarts_and_is_never_added_to_the_driver) {
    fixture *f = FIXTURE(0);
    tick(f, 1200, 0, 10, 10);
    tick(f, 1400, 0, 20, 20);
    report(f, 1410, 0, 20);
    tick(f, 1610, 0, 500, 500);
    tick(f, 1810, 0, 510, 510);
    report(f, 1820, 0, 510);
    const char *path = fixture_finish(f, MS(2000));
    result *r = case_run(&timeline_analysis, path, "by=event");
    assert_total(r, "origin=driver name=cycle", 530);
    assert_total(r, "origin=app name=cycle", 530);
    assert_value(r, "origin=app start_s=1 end_s=1.41", 20);
    assert_value(r, "origin=app start_s=1.41 end_s=1.82", 510);
    assert_int_equal(r->warnings.list.count, 0);
    result_destroy(r);
    r = case_run(&counters_analysis, path, "");
    assert_near(case_number(r, "counters", "origin=app core=0", "cycle"), 530);
    assert_near(case_number(r, "counters", "origin=driver core=0", "ipc"), 1);
    result_destroy(r);
    fixture_destroy(f);
}

TEST(the_driver_tells_when_each_of_the_apps_rounds_began) {
    fixture *f = FIXTURE(0);
    for (int64_t round = 0; round < 3; round++) {
        for (int64_t i = 1; i <= 5; i++)
            tick(f, 1000 + 3000 * round + 200 * i, 0, 10 * i, 10 * i);
        report(f, 2010 + 3000 * round, 0, 50);
    }
    result *r = timeline_of(f, 9000, "");
    assert_value(r, "origin=app start_s=1 end_s=2.01", 50);
    assert_value(r, "origin=app start_s=4 end_s=5.01", 50);
    assert_value(r, "origin=app start_s=7 end_s=8.01", 50);
    assert_int_equal(r->warnings.list.count, 0);
    result_destroy(r);
}

TEST(the_app_alone_needs_round_to_show_pauses) {
    fixture *f = FIXTURE(0);
    for (int i = 0; i < 2; i++) {
        report(f, 10000 + 3000 * i, 1, 5 + i);
        ADD(f, app_reading, .ticks = MS(10000 + 3000 * i), .core = 1, .name = "inst_spec", .note = "g0", .count = 8);
        ADD(f, app_reading, .ticks = MS(10000 + 3000 * i), .core = 1, .name = "ld_spec", .note = "g0", .count = 2);
        ADD(f, app_reading, .ticks = MS(10000 + 3000 * i), .core = 1, .name = "inst_spec", .note = "g1", .count = 7);
        report(f, 10001 + 3000 * i, 2, 50);
    }
    const char *path = fixture_finish(f, MS(14000));
    result *r = case_run(&timeline_analysis, path, "");
    assert_value(r, "core=1 name=cycle start_s=7 end_s=10", 5);
    assert_total(r, "name=inst_spec", 16);
    assert_total(r, "name=load_percentage", 25);
    assert_warns(r, "times_estimated");
    result_destroy(r);
    r = case_run(&timeline_analysis, path, "round=1");
    assert_value(r, "core=2 start_s=12 end_s=13", 50);
    assert_int_equal(r->warnings.list.count, 0);
    result_destroy(r);
    fixture_destroy(f);
}

TEST(both_providers_are_described_without_a_manifest) {
    fixture *f = FIXTURE(0);
    tick(f, 1, 0, 10, 10);
    report(f, 2, 3, 20);
    record_list records = fixture_read_records(f, fixture_finish(f, MS(3)));
    event_catalog *catalog = NULL;
    assert_ok(event_catalog_create(&catalog));
    buffer fields = {0};
    for (size_t i = 0; i < records.count; i++) {
        buffer_append_text(&fields, event_name_of(catalog, &records.items[i]).provider);
        event_append_fields_json(catalog, &records.items[i], &fields);
    }
    assert_contains(buffer_text(&fields), "WindowsPerf Driver{\"Core\":0,\"Event\":8,\"GPCIdx\":0,\"Value\":10}");
    assert_contains(buffer_text(&fields), "WindowsPerf App{\"Core\":3,\"Event\":\"cycle\",");
    buffer_free(&fields);
    event_catalog_destroy(catalog);
    fixture_destroy(f);
}

static void publish(fixture *f, int64_t start_ms, uint32_t pid, const char *name, uint64_t value) {
    uint64_t start = (uint64_t)(etl_writer_settings(f->writer)->start_filetime + MS(start_ms));
    ADD(f, tracelogging, .ticks = MS(900), .provider = OWN_PROVIDER, .provider_name = OWN_PROVIDER_NAME,
        .name = OWN_EVENT_READING,
        .fields =
            LIST_OF(tracelogging_field, {"start", IN_U64, .number = start}, {"end", IN_U64, .number = start + MS(100)},
                    {"process", IN_STR, .text = "app.exe"}, {"pid", IN_U32, .number = pid},
                    {"name", IN_STR, .text = name}, {"value", IN_U64, .number = value}));
}

TEST(our_own_readings_carry_their_times) {
    fixture *f = FIXTURE(0);
    publish(f, 300, 7, "TotalCycles", 10);
    publish(f, 200, 7, "TotalCycles", 20);
    publish(f, 200, 8, "TotalCycles", 30);
    publish(f, 300, 7, "InstructionRetired", 5);
    publish(f, 200, 7, "InstructionRetired", 40);
    publish(f, 200, 8, "InstructionRetired", 10);
    const char *path = fixture_finish(f, MS(1000));
    result *r = case_run(&timeline_analysis, path, "process=7");
    assert_value(r, "origin=etwperf process=app.exe name=ipc start_s=0.2 end_s=0.3", 2);
    assert_total(r, "name=TotalCycles", 30);
    result_destroy(r);
    r = case_run(&timeline_analysis, path, "by=name");
    assert_value(r, "name=ipc start_s=0.2", 1);
    result_destroy(r);
    fixture_destroy(f);
}

/* a.exe runs from 50 to 250 ms on CPU 0; then b.exe to 300 ms; c.exe runs for 10 ms on CPU 1. */
static fixture *three_processes(void) {
    fixture *f = FIXTURE(.cpus = 2);
    const char *const names[] = {"a.exe", "b.exe", "c.exe"};
    for (uint32_t i = 0; i < 3; i++) {
        fixture_process(f, 100 + i, names[i]);
        fixture_thread(f, 100 + i, 8 + i, "main");
    }
    ADD(f, counter_config, .names = {"TotalCycles", "InstructionRetired"});
    ADD(f, switch, .ticks = MS(50), .from = 0, .to = 8, .counters = VALUES(0, 0));
    ADD(f, switch, .ticks = MS(250), .from = 8, .to = 9, .counters = VALUES(1000, 2000));
    ADD(f, switch, .ticks = MS(300), .from = 9, .to = 0, .counters = VALUES(1100, 2050));
    ADD(f, switch, .ticks = MS(110), .cpu = 1, .from = 0, .to = 10, .counters = VALUES(0, 0));
    ADD(f, switch, .ticks = MS(120), .cpu = 1, .from = 10, .to = 0, .counters = VALUES(7, 7));
    return f;
}

TEST(a_slice_is_cut_in_proportion_to_time) {
    result *r = timeline_of(three_processes(), 400, "interval=100ms");
    assert_value(r, "origin=kernel process=a.exe name=TotalCycles start_s=0 end_s=0.1", 250);
    assert_value(r, "process=a.exe name=TotalCycles start_s=0.1", 500);
    assert_value(r, "process=a.exe name=cpu_time_s unit=s start_s=0.2", 0.05);
    assert_value(r, "process=b.exe name=ipc", 0.5);
    assert_value(r, "process=a.exe name=wakeups start_s=0", 1);
    assert_total(r, "process=a.exe name=InstructionRetired", 2000);
    assert_int_equal(case_rows(r, "totals", "process=b.exe name=wakeups"), 0);
    assert_int_equal(case_rows(r, "totals", "process=Idle"), 0);
    result_destroy(r);
}

TEST(the_kernel_goes_by_cpu_thread_or_the_whole_machine) {
    result *r = timeline_of(three_processes(), 400, "by=cpu interval=200ms");
    assert_value(r, "cpu=0 name=ipc start_s=0.2", 550.0 / 350);
    assert_total(r, "cpu=1 name=TotalCycles", 7);
    result_destroy(r);
    r = timeline_of(three_processes(), 400, "by=thread process=b");
    assert_total(r, "tid=9 thread=main name=TotalCycles", 100);
    assert_int_equal(case_rows(r, "totals", "name=TotalCycles"), 1);
    result_destroy(r);
    r = timeline_of(three_processes(), 400, "by=event core=0 from=0.15 to=0.275 interval=0.1");
    assert_value(r, "name=TotalCycles start_s=0.15 end_s=0.25", 500);
    assert_value(r, "name=TotalCycles start_s=0.25 end_s=0.275", 50);
    result_destroy(r);
}

TEST(the_default_interval_is_a_round_one) {
    result *r = timeline_of(three_processes(), 400, "");
    assert_near(r->series.axes.items[0]->step_s, 0.005);
    assert_int_equal(r->series.axes.items[0]->buckets.count, 80);
    result_destroy(r);
}

TEST(a_bounded_timeline_keeps_totals_and_peaks) {
    result *r = timeline_of(three_processes(), 400, "max-buckets=4 merge-after=1");
    assert_in_range(r->series.axes.items[0]->buckets.count, 2, 4);
    assert_total(r, "process=[other] name=TotalCycles", 107);
    assert_near(case_number(r, "timeline", "process=[other] name=cpu_time_s start_s=0", "peak"), 1);
    assert_value(r, "process=[other] name=cpu_time_s start_s=0", 0.01);
    const series *last = r->series.list.items[r->series.list.count - 1];
    assert_int_equal(last->operand_count, 2);
    assert_near(series_track_sum(&last->operands[0].track), 107);
    result_destroy(r);
}

TEST(samples_give_time_and_rough_metrics) {
    fixture *f = FIXTURE(0);
    fixture_process(f, 100, "a.exe");
    fixture_thread(f, 100, 8, NULL);
    ADD(f, interval, .source = 0, .interval = 10000, .name = "Timer");
    ADD(f, interval, .source = 19, .interval = 100, .name = "TotalCycles");
    ADD(f, interval, .source = 26, .interval = 300, .name = "InstructionRetired");
    for (int i = 1; i <= 3; i++) {
        ADD(f, sample, .ticks = MS(40 * i), .tid = 8, .ip = 0x1000);
        ADD(f, sample, .ticks = MS(40 * i + 1), .tid = 8, .ip = 0x1000, .source = i == 2 ? 26 : 19);
    }
    result *r = timeline_of(f, 200, "interval=0.1");
    assert_value(r, "name=Timer.samples start_s=0", 2);
    assert_total(r, "name=sampled_time_s", 0.003);
    assert_value(r, "name=ipc start_s=0", 3);
    assert_total(r, "name=ipc", 1.5);
    assert_warns(r, "estimated");
    result_destroy(r);
}

TEST(kernel_and_windowsperf_events_share_the_time_axis) {
    fixture *f = three_processes();
    tick(f, 300, 1, 10, 10);
    result *r = timeline_of(f, 400, "interval=0.1");
    assert_value(r, "origin=driver core=1 name=cycle start_s=0.1 end_s=0.3", 10);
    assert_value(r, "origin=kernel process=c.exe name=TotalCycles start_s=0.1", 7);
    result_destroy(r);
}

TEST(windowsperf_counts_cannot_be_picked_by_process) {
    fixture *f = FIXTURE(0);
    tick(f, 300, 0, 10, 10);
    result *r = timeline_of(f, 400, "process=a");
    assert_warns(r, "no_match");
    result_destroy(r);
}

TEST(origins_share_the_columns_of_the_text) {
    fixture *f = three_processes();
    tick(f, 300, 1, 10, 10);
    result *r = timeline_of(f, 400, "interval=0.1 by=event event=cycle,TotalCycles");
    buffer text = case_output(r, "text", 0);
    /* The driver's one tick starts a quarter of the way along 50 characters. */
    assert_contains(buffer_text(&text), "\ncycle                    \xE2\x96\x88");
    buffer_free(&text);
    result_destroy(r);
}

TEST(two_traces_stay_apart) {
    fixture *first = three_processes();
    fixture *second = FIXTURE(.start_filetime = INT64_C(133600000000000000));
    tick(second, 300, 0, 10, 10);
    const char *paths =
        arena_printf(&first->memory, "%s|%s", fixture_finish(first, MS(400)), fixture_finish(second, MS(400)));
    result *r = case_run(&timeline_analysis, paths, "");
    assert_string_equal(case_cell(r, "totals", "name=cycle", "trace").text, second->path);
    assert_string_equal(case_cell(r, "totals", "process=a.exe name=ipc", "trace").text, first->path);
    result_destroy(r);
    fixture_destroy(first);
    fixture_destroy(second);
}

TEST(a_trace_with_nothing_to_show_says_how_to_record) {
    fixture *f = case_create();
    result *r = NULL;
    assert_fails(case_try(&timeline_analysis, f->path, "", &r), ETWPERF_ERROR_NO_DATA, "etwperf record");
    assert_fails(case_try(&counters_analysis, f->path, "", &r), ETWPERF_ERROR_NO_DATA, "no context switches");
    fixture_destroy(f);
}

TEST(text_has_a_line_for_each_series_and_fits_the_terminal) {
    result *r = timeline_of(three_processes(), 400, "interval=100ms event=TotalCycles process=a");
    buffer text = case_output(r, "text", 100);
    assert_contains(buffer_text(&text), "kernel: 4 buckets of 100 ms");
    assert_contains(buffer_text(&text),
                    "TotalCycles  a.exe (100)  \xE2\x96\x85\xE2\x96\x85\xE2\x96\x85\xE2\x96\x85\xE2\x96\x88");
    assert_contains(buffer_text(&text), "\xE2\x96\x81        0    2,500    5,000    1,000\n");
    buffer_free(&text);
    text = case_output(r, "text", 64);
    assert_contains(buffer_text(&text), "TotalCycles\n  a.exe (100)  \xE2\x96\x85");
    for (const char *line = strchr(buffer_text(&text), '\n') + 1; *line; line = strchr(line, '\n') + 1)
        assert_in_range(text_width(arena_copy(&r->memory, line, strcspn(line, "\n"))), 1, 64);
    buffer_free(&text);
    result_destroy(r);
}

TEST(slices_count_as_they_do_in_counters_with_the_same_warnings) {
    fixture *f = FIXTURE(.cpus = 2);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, "main");
    ADD(f, switch, .ticks = MS(10), .to = 8, .counters = VALUES(0));
    ADD(f, switch, .ticks = MS(20), .from = 8, .counters = VALUES(5));
    /* Other counters, and then a switch that is missing. */
    ADD(f, switch, .ticks = MS(30), .cpu = 1, .to = 8, .counters = VALUES(0, 0));
    ADD(f, switch, .ticks = MS(40), .cpu = 1, .from = 8, .counters = VALUES(700, 900));
    ADD(f, switch, .ticks = MS(60), .cpu = 1, .from = 8, .counters = VALUES(800, 1000));
    fixture_finish(f, MS(100));
    answer counted = ask(f, "counters", "Counter0");
    assert_string_equal(counted.rows, "5");
    assert_contains(counted.warnings, "broken_slices: 1 slice (50.0%");
    assert_contains(counted.warnings, "uncounted_slices: 1 slice (25.0%");
    assert_string_equal(ask(f, "timeline", "name").warnings, counted.warnings);
    result *r = case_run(&timeline_analysis, f->path, "");
    assert_total(r, "name=Counter0", 5);
    assert_int_equal(case_rows(r, "totals", "name=Counter1"), 0);
    result_destroy(r);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fall_in_one_counter_restarts_all_counters_and_cores),
        cmocka_unit_test(a_busy_round_after_an_idle_one_shows_in_the_rhythm),
        cmocka_unit_test(a_lost_tick_is_no_restart),
        cmocka_unit_test(totals_from_before_the_trace_are_not_counted),
        cmocka_unit_test(the_app_marks_restarts_and_is_never_added_to_the_driver),
        cmocka_unit_test(the_driver_tells_when_each_of_the_apps_rounds_began),
        cmocka_unit_test(the_app_alone_needs_round_to_show_pauses),
        cmocka_unit_test(both_providers_are_described_without_a_manifest),
        cmocka_unit_test(our_own_readings_carry_their_times),
        cmocka_unit_test(a_slice_is_cut_in_proportion_to_time),
        cmocka_unit_test(the_kernel_goes_by_cpu_thread_or_the_whole_machine),
        cmocka_unit_test(the_default_interval_is_a_round_one),
        cmocka_unit_test(a_bounded_timeline_keeps_totals_and_peaks),
        cmocka_unit_test(samples_give_time_and_rough_metrics),
        cmocka_unit_test(kernel_and_windowsperf_events_share_the_time_axis),
        cmocka_unit_test(windowsperf_counts_cannot_be_picked_by_process),
        cmocka_unit_test(origins_share_the_columns_of_the_text),
        cmocka_unit_test(two_traces_stay_apart),
        cmocka_unit_test(a_trace_with_nothing_to_show_says_how_to_record),
        cmocka_unit_test(text_has_a_line_for_each_series_and_fits_the_terminal),
        cmocka_unit_test(slices_count_as_they_do_in_counters_with_the_same_warnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
