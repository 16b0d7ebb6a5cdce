/* The public API as a program uses it, and reading with threads. */
#include "etwperf/etwperf.h"
#include "query/inputs.h"
#include "support/answer.h"

#include <math.h>

static fixture *two_switches(void) {
    fixture *f = FIXTURE(.cpus = 2, .events_lost = 3);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, "main");
    ADD(f, switch, .ticks = MS(1), .cpu = 1, .to = 8, .counters = VALUES(10, 20));
    ADD(f, switch, .ticks = MS(3), .cpu = 1, .from = 8, .counters = VALUES(15, UINT64_C(1) << 60 | 21));
    fixture_finish(f, MS(10));
    return f;
}

TEST(records_come_in_order_with_their_counters_and_names) {
    fixture *f = two_switches();
    etwperf_trace *trace;
    assert_ok(etwperf_trace_open(&f->path, 1, &trace));
    assert_fails(etwperf_trace_describe(trace, NULL, NULL, NULL), ETWPERF_ERROR_USAGE, "needs a record");
    for (int pass = 0; pass < 2; pass++) {
        const etwperf_record *record;
        do
            assert_ok(etwperf_trace_next(trace, &record));
        while (record->hook != HOOK_SWITCH);
        assert_near(record->time_s, 0.001);
        assert_int_equal(record->cpu, 1);
        assert_int_equal(record->counter_count, 2);
        assert_int_equal(record->counters[1], 20);
        assert_int_equal(load_le32(record->payload), 8);
        const char *name;
        const char *fields;
        assert_ok(etwperf_trace_describe(trace, NULL, &name, &fields));
        assert_contains(name, "CSwitch");
        assert_contains(fields, "[10,20]");
        for (int i = 0; i < 3; i++) {
            assert_ok(etwperf_trace_next(trace, &record));
            assert_true((record != NULL) == (i == 0));
        }
        etwperf_trace_rewind(trace);
    }
    assert_near(etwperf_trace_duration_s(trace), 0.01);
    assert_int_equal(etwperf_trace_warning_count(trace), 1);
    assert_string_equal(etwperf_trace_warning_code(trace, 0), "events_lost");
    assert_null(etwperf_trace_warning_message(trace, 1));
    etwperf_trace_close(trace);
    fixture_destroy(f);
}

TEST(cells_are_typed_exact_and_null_where_there_is_none) {
    fixture *f = two_switches();
    etwperf_result *r;
    assert_ok(etwperf_analyze("counters", &f->path, 1, (const char *[]){"by=thread", NULL}, &r));
    const etwperf_table *t = etwperf_result_table(r, "counters");
    assert_int_equal(etwperf_table_row_count(t), 1);
    assert_string_equal(etwperf_cell_text(t, 0, "thread"), "main");
    assert_int_equal(etwperf_cell_count(t, 0, "Counter1"), UINT64_C(1) << 60 | 1);
    assert_int_equal(etwperf_cell_get_type(t, 0, "cpu_time_s"), ETWPERF_CELL_REAL);
    assert_int_equal(etwperf_cell_get_type(t, 0, "role"), ETWPERF_CELL_NULL);
    assert_true(isnan(etwperf_cell_number(t, 1, "cpu_time_s")) && isnan(etwperf_cell_number(t, 0, "absent")));
    assert_int_equal(etwperf_table_row_count(etwperf_result_table(r, "absent")), 0);
    assert_fails(etwperf_result_write(r, fixture_path(f, "x.pb.gz"), NULL), ETWPERF_ERROR_USAGE,
                 "cannot be written as pprof");
    etwperf_result_free(r);
    assert_fails(etwperf_analyze("count", &f->path, 1, NULL, &r), ETWPERF_ERROR_USAGE, "counters");
    assert_fails(etwperf_analyze("counters", &f->path, 1, (const char *[]){"to=soon", NULL}, &r), ETWPERF_ERROR_USAGE,
                 "250ms");
    assert_null(r);
    fixture_destroy(f);
}

TEST(children_are_those_of_that_life_of_the_pid) {
    fixture *f = FIXTURE(0);
    ADD(f, process, .ticks = MS(1), .phase = PHASE_START, .pid = 100, .name = "make.exe");
    ADD(f, process, .ticks = MS(2), .phase = PHASE_START, .pid = 104, .parent_pid = 100, .name = "cl.exe");
    ADD(f, process, .ticks = MS(3), .phase = PHASE_START, .pid = 108, .parent_pid = 104, .name = "link.exe");
    ADD(f, process, .ticks = MS(4), .phase = PHASE_START, .pid = 100, .name = "other.exe");
    ADD(f, process, .ticks = MS(5), .phase = PHASE_START, .pid = 112, .parent_pid = 100, .name = "stranger.exe");
    for (uint32_t pid = 100; pid <= 112; pid += 4) {
        ADD(f, thread, .ticks = MS(6), .phase = PHASE_START, .pid = pid, .tid = 10 * pid);
        ADD(f, sample, .ticks = MS(6), .tid = 10 * pid, .ip = 1);
    }
    fixture_finish(f, MS(10));
    assert_rows(f, "profile process=make children", "process", "cl.exe; link.exe");
    fixture_destroy(f);
}

TEST(any_number_of_threads_gives_the_same_answer_and_the_same_damage) {
    enum { CPUS = 5, SLICES = 6000 };
    fixture *f = FIXTURE(.cpus = CPUS, .compressor = compressor_for(ETL_XPRESS), .buffer_size = 64 << 10);
    for (uint32_t i = 0; i <= SLICES * CPUS + CPUS - 1; i++) {
        uint32_t cpu = i % CPUS;
        uint32_t turn = i / CPUS;
        ADD(f, switch, .ticks = US(turn + 1), .cpu = (uint16_t)cpu, .from = 8 + 8 * cpu + turn % 2 * 4,
            .to = 12 + 8 * cpu - turn % 2 * 4, .counters = VALUES((uint64_t)turn * turn));
    }
    fixture_finish(f, MS(10));
    const char *questions[] = {"counters jobs=1 by=thread", "counters jobs=2 by=thread", "counters jobs=9 by=thread"};
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        assert_near(ask(f, questions[i], "Counter0").sum, (double)CPUS * SLICES * SLICES);

    size_t size;
    uint8_t *bytes = fixture_read_file(f, f->path, &size);
    memset(bytes + size / 2, 0xFF, 40);
    f->path = fixture_write_file(f, "damaged.etl", bytes, size);
    answer alone = ask(f, questions[0], "tid switches Counter0");
    assert_contains(alone.warnings, "damaged");
    for (size_t i = 1; i < COUNT_OF(questions); i++) {
        answer together = ask(f, questions[i], "tid switches Counter0");
        assert_string_equal(together.rows, alone.rows);
        assert_string_equal(together.warnings, alone.warnings);
    }
    fixture_destroy(f);
}

TEST(jobs_limits_the_threads_of_the_reader) {
    fixture *f = two_switches();
    etwperf_input *input;
    etwperf_query *q;
    assert_ok(etwperf_input_open(&f->path, 1, NULL, NULL, &input));
    assert_ok(etwperf_query_create("counters", (const char *[]){"jobs=3", NULL}, &q));
    assert_ok(etwperf_run(input, &q, 1, NULL, NULL));
    assert_int_equal(input->trace->threads, 3);
    etwperf_query_free(q);
    etwperf_input_close(input);
    fixture_destroy(f);
}

TEST(times_in_fields_are_seconds_from_the_start) {
    fixture *f = FIXTURE(0);
    ADD(f, stack, .ticks = MS(300), .event_ticks = MS(250), .pid = 100, .tid = 8, .frames = VALUES(0x1000));
    fixture_finish(f, MS(1000));
    etwperf_trace *trace;
    assert_ok(etwperf_trace_open(&f->path, 1, &trace));
    const etwperf_record *record;
    do
        assert_ok(etwperf_trace_next(trace, &record));
    while (record->hook != HOOK_STACK);
    const char *fields;
    assert_ok(etwperf_trace_describe(trace, NULL, NULL, &fields));
    assert_contains(fields, ":0.25,");
    etwperf_trace_close(trace);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_come_in_order_with_their_counters_and_names),
        cmocka_unit_test(cells_are_typed_exact_and_null_where_there_is_none),
        cmocka_unit_test(children_are_those_of_that_life_of_the_pid),
        cmocka_unit_test(any_number_of_threads_gives_the_same_answer_and_the_same_damage),
        cmocka_unit_test(jobs_limits_the_threads_of_the_reader),
        cmocka_unit_test(times_in_fields_are_seconds_from_the_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
