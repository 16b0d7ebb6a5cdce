/* Marks and spans, and the selection of time and threads by --during and --tid. */
#include "events/providers.h"
#include "support/answer.h"

#define START(f, milliseconds, ...) ADD(f, span_edge, .ticks = MS(milliseconds), __VA_ARGS__)
#define STOP(f, milliseconds, ...) ADD(f, span_edge, .ticks = MS(milliseconds), .is_stop = true, __VA_ARGS__)

TEST(instants_and_delays_are_known_by_their_ids) {
    fixture *f = FIXTURE(0);
    ADD_RECORD(f, .ticks = MS(1), .kind = ETL_HEADER_PERFINFO, .hook = HOOK_MARK,
               .payload = {(const uint8_t *)"xperf", 6});
    for (uint16_t id = 100; id <= 120; id++)
        ADD_RECORD(f, .ticks = MS(id), .kind = ETL_HEADER_EVENT, .pid = 100, .tid = 8, .provider = PROVIDER_UIFORETW,
                   .id = id, .payload = {(const uint8_t *)"a\0b\0\0", 6});
    ADD(f, ui_delay, .ticks = MS(500), .pid = 100, .tid = 8, .milliseconds = 300);
    fixture_finish(f, MS(600));
    assert_rows(f, "marks table=totals", "name count time_s", "Mark 11 -; UI delay 1 0.3");
    assert_rows(f, "marks to=2ms", "name start_s end_s tid text", "Mark 0.001 - - xperf");
    assert_rows(f, "marks from=113ms to=117ms", "start_s tid text", "0.114 8 ab; 0.116 8 a");
    assert_rows(f, "marks from=300ms to=301ms", "name start_s end_s pid", "UI delay 0.2 0.5 100");
    fixture_destroy(f);
}

TEST(a_stop_ends_the_start_that_fits_best) {
    fixture *f = FIXTURE(0);
    /* The same thread comes before a later Start, and a Stop of another process or provider ends nothing. */
    START(f, 1, .name = "A", .pid = 100, .tid = 8, .label = "first");
    START(f, 2, .name = "A", .pid = 100, .tid = 12);
    STOP(f, 3, .name = "A", .pid = 200, .tid = 16);
    STOP(f, 3, .name = "A", .pid = 100, .tid = 8, .provider = 5);
    STOP(f, 4, .name = "A", .pid = 100, .tid = 8);
    STOP(f, 5, .name = "A", .pid = 100, .tid = 20);
    STOP(f, 6, .name = "A", .pid = 100, .tid = 8);
    /* An activity comes before the thread, and another activity's Start is never taken. */
    START(f, 11, .name = "B", .pid = 100, .tid = 8, .activity = 1);
    START(f, 12, .name = "B", .pid = 100, .tid = 12, .activity = 2);
    STOP(f, 13, .name = "B", .pid = 100, .tid = 12, .activity = 3);
    STOP(f, 14, .name = "B", .pid = 100, .tid = 12, .activity = 1);
    STOP(f, 15, .name = "B", .pid = 100, .tid = 8);
    /* Nested spans close from the inside. */
    START(f, 21, .name = "C", .pid = 100, .tid = 8);
    START(f, 22, .name = "C", .pid = 100, .tid = 8);
    STOP(f, 23, .name = "C", .pid = 100, .tid = 8);
    fixture_finish(f, MS(30));
    assert_rows(f, "marks", "name start_s end_s tid text",
                "A 0.001 0.004 8 first; A 0.002 0.005 12 -; B 0.011 0.014 8 -; B 0.012 0.015 12 -; C 0.022 0.023 8 -");
    assert_rows(f, "marks name=b tid=12", "start_s", "0.012");
    assert_refused(f, "counters during=D", ETWPERF_ERROR_NO_DATA, "The spans are A, B, C");
    fixture_destroy(f);
}

TEST(too_many_open_starts_are_forgotten_with_a_warning) {
    fixture *f = FIXTURE(0);
    for (int i = 0; i <= 1 << 14; i++)
        START(f, 1, .name = "A", .pid = 100, .tid = 8, .label = "open");
    STOP(f, 2, .name = "A", .pid = 100, .tid = 8);
    fixture_finish(f, MS(3));
    answer a = ask(f, "marks", "end_s");
    assert_string_equal(a.rows, "0.002");
    assert_contains(a.warnings, "spans_incomplete");
    fixture_destroy(f);
}

/* The spans cover 10 to 30 ms, with an overlap, and 50 to 60. Thread 8 runs from 5 to 55, and thread 12 until 80. */
static fixture *benchmark(uint32_t second_pid) {
    fixture *f = FIXTURE(.cpus = 2);
    fixture_process(f, 100, "bench.exe");
    fixture_thread(f, 100, 8, "main");
    fixture_thread(f, 100, 12, "pool 1");
    ADD(f, counter_config, .names = {"TotalCycles"});
    START(f, 10, .name = "Work", .pid = 100, .tid = 8, .operations = 3);
    START(f, 20, .name = "Work", .pid = 100, .tid = 12, .operations = 1);
    STOP(f, 25, .name = "Work", .pid = 100, .tid = 8);
    STOP(f, 30, .name = "Work", .pid = 100, .tid = 12);
    START(f, 50, .name = "Work", .pid = second_pid, .tid = 16, .operations = 1);
    STOP(f, 60, .name = "Work", .pid = second_pid, .tid = 16);
    ADD(f, switch, .ticks = MS(5), .cpu = 1, .to = 8, .counters = VALUES(0));
    static const int sample_times[] = {9, 10, 29, 30, 40, 50};
    for (size_t i = 0; i < COUNT_OF(sample_times); i++)
        ADD(f, sample, .ticks = MS(sample_times[i]), .cpu = 1, .tid = 8, .ip = 0x1000);
    ADD(f, switch, .ticks = MS(55), .cpu = 1, .from = 8, .to = 12, .counters = VALUES(5000));
    ADD(f, switch, .ticks = MS(80), .cpu = 1, .from = 12, .counters = VALUES(5250));
    fixture_finish(f, MS(100));
    return f;
}

TEST(during_keeps_the_time_inside_the_spans_once) {
    fixture *f = benchmark(100);
    assert_rows(f, "counters by=thread during=work", "tid cpu_time_s TotalCycles switches",
                "12 0.005 50 1; 8 0.025 2500 0");
    assert_rows(f, "counters during=Work table=run", "duration_s", "0.03");
    assert_rows(f, "counters during=Work from=28ms to=52ms", "cpu_time_s", "0.004");
    assert_rows(f, "profile during=Work", "Timer.samples", "3");
    assert_rows(f, "waits during=Work tid=8", "open_s cpu_time_s", "0.005 0.025");
    assert_near(ask(f, "waits during=Work tid=8 chain", "time_s").sum, 0.03);
    assert_near(ask(f, "events during=Work name=*SampledProfile", "count").sum, 3);
    assert_rows(f, "timeline during=Work interval=25ms event=cpu_time_s", "start_s measured_s value",
                "0.01 0.02 0.02; 0.035 0.01 0.01");
    assert_contains(ask(f, "counters during=Work from=31ms to=49ms", "").warnings, "no time of a span");
    const char *slices = ask_for_text(f, "counters during=Work tid=8", "trace-event");
    assert_contains(slices, "\"ts\":10000,\"dur\":20000");
    assert_contains(slices, "\"ts\":50000,\"dur\":5000");
    assert_null(strstr(slices, "pool 1"));
    fixture_destroy(f);
}

TEST(a_benchmarks_spans_give_figures_per_operation) {
    fixture *f = benchmark(100);
    assert_rows(f, "counters during=Work", "cpu_time_per_op_s TotalCycles_per_op", "0.006 510");
    answer cut = ask(f, "counters during=Work to=55ms", "cpu_time_per_op_s");
    assert_string_equal(cut.rows, "(no such column)");
    assert_contains(cut.warnings, "--from or --to cuts a span");
    fixture_destroy(f);
    f = benchmark(200);
    assert_contains(ask(f, "counters during=Work", "").warnings, "several processes; choose one with -p");
    assert_rows(f, "counters during=Work process=bench to=40ms", "TotalCycles_per_op", "500");
    fixture_destroy(f);
}

TEST(tid_takes_ids_and_names_everywhere) {
    fixture *f = benchmark(100);
    assert_rows(f, "counters tid=POOL*", "process cpu_time_s", "bench.exe 0.025");
    assert_rows(f, "counters tid=8,12 process=other", "process", "");
    assert_rows(f, "profile tid=12", "Timer.samples", "");
    assert_rows(f, "wakeups tid=main", "wakeups", "1");
    assert_rows(f, "info tid=main table=threads", "tid", "8");
    assert_near(ask(f, "timeline tid=12 event=cpu_time_s", "value").sum, 0.025);
    assert_contains(ask(f, "counters tid=8,99", "").warnings, "no thread matches '99'");
    const char *records = ask_for_text(f, "dump tid=pool* from=1ms", "jsonl");
    assert_contains(records, "\"time_s\": 0.055");
    assert_null(strstr(records, "SampledProfile"));
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instants_and_delays_are_known_by_their_ids),
        cmocka_unit_test(a_stop_ends_the_start_that_fits_best),
        cmocka_unit_test(too_many_open_starts_are_forgotten_with_a_warning),
        cmocka_unit_test(during_keeps_the_time_inside_the_spans_once),
        cmocka_unit_test(a_benchmarks_spans_give_figures_per_operation),
        cmocka_unit_test(tid_takes_ids_and_names_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
