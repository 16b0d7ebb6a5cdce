/* What a plugin or a viewer needs of the public API. The answers follow from support/small_trace.h. */
#include "base/text.h"
#include "etwperf/etwperf.h"
#include "output/html_page.h"
#include "support/scratch.h"
#include "support/small_trace.h"

#include <math.h>

#define WITH(...) ((const char *[]){__VA_ARGS__, NULL})

static etwperf_query *query_of(const char *analysis, const char *const *assignments) {
    etwperf_query *q;
    assert_ok(etwperf_query_create(analysis, assignments, &q));
    return q;
}

static etwperf_input *input_of(fixture *f) {
    etwperf_input *input;
    assert_ok(etwperf_input_open(&f->path, 1, NULL, NULL, &input));
    return input;
}

static etwperf_result *analyse(fixture *f, const char *analysis, const char *const *assignments) {
    etwperf_result *r;
    assert_ok(etwperf_analyze(analysis, &f->path, 1, assignments, &r));
    return r;
}

/* Frees the query. */
static double first_number(etwperf_query *q, const char *column_name) {
    etwperf_result *r;
    assert_ok(etwperf_query_take_result(q, &r));
    double number = etwperf_cell_number(etwperf_result_table_at(r, 0), 0, column_name);
    etwperf_result_free(r);
    etwperf_query_free(q);
    return number;
}

typedef struct {
    unsigned calls;
    unsigned cancelling_call; /* Calls count from 1, so 0 never cancels. */
} watcher;

static int watch(void *context, const char *activity, uint64_t done, uint64_t total) {
    watcher *w = context;
    assert_true(*activity && (!total || done <= total));
    return ++w->calls == w->cancelling_call;
}

TEST(several_analyses_share_one_pass_and_fail_each_by_itself) {
    fixture *f = small_trace_create();
    etwperf_input *input = input_of(f);
    etwperf_query *queries[] = {query_of("counters", NULL), query_of("profile", WITH("source=LLCMisses")),
                                query_of("wakeups", WITH("from=5ms")), query_of("profile", NULL)};
    watcher of_one = {0};
    watcher of_all = {0};
    assert_ok(etwperf_run(input, queries, 1, watch, &of_one));
    assert_ok(etwperf_run(input, queries, COUNT_OF(queries), watch, &of_all));
    assert_true(of_one.calls > 0);
    assert_int_equal(of_all.calls, of_one.calls);
    etwperf_input_close(input);

    etwperf_result *r;
    assert_near(first_number(queries[0], "ipc"), 5000.0 / 4000);
    assert_fails(etwperf_query_take_result(queries[1], &r), ETWPERF_ERROR_NO_DATA, "no samples of 'LLCMisses'");
    assert_fails(etwperf_query_take_result(queries[1], &r), ETWPERF_ERROR_USAGE, "has no result");
    etwperf_query_free(queries[1]);
    assert_near(first_number(queries[2], "wakeups"), 1);
    assert_near(first_number(queries[3], "Timer.samples"), 3);
    fixture_destroy(f);
}

TEST(cancelling_at_any_call_leaves_no_output_and_a_usable_input) {
    fixture *f = small_trace_create();
    const char *path = fixture_write_file(f, "out.csv", "old", 3);
    etwperf_input *input = input_of(f);
    unsigned cancelled = 0;
    for (etwperf_error *error = NULL;; cancelled++) {
        etwperf_query *q = query_of("counters", WITH(arena_printf(&f->memory, "output=%s", path)));
        error = etwperf_run(input, &q, 1, watch, &(watcher){.cancelling_call = cancelled + 1});
        if (!error) {
            assert_fails(etwperf_run(input, &q, 1, NULL, NULL), ETWPERF_ERROR_USAGE, "only once");
            assert_near(first_number(q, "cpu_time_s"), 0.004);
            break;
        }
        assert_fails(error, ETWPERF_ERROR_CANCELLED, "cancelled");
        etwperf_query_free(q);
        assert_string_equal(scratch_text(f, path), "old");
    }
    /* One call is from the pass, and one comes before the writing. */
    assert_true(cancelled >= 2);
    assert_contains(scratch_text(f, path), "app.exe,100,,0.004,2,");
    etwperf_input_close(input);
    fixture_destroy(f);
}

TEST(columns_say_what_they_mean_and_cells_come_by_index) {
    fixture *f = small_trace_create();
    etwperf_result *r = analyse(f, "counters", NULL);
    const etwperf_table *t = etwperf_result_table(r, "counters");
    size_t time = etwperf_table_find_column(t, "cpu_time_s");
    size_t ipc = etwperf_table_find_column(t, "ipc");
    assert_int_equal(etwperf_table_find_column(t, "absent"), ETWPERF_NO_COLUMN);
    assert_string_equal(etwperf_cell_text_at(t, 0, 0), "app.exe");
    assert_int_equal(etwperf_column_merge_rule(t, 0), ETWPERF_MERGE_KEY);
    assert_int_equal(etwperf_cell_count_at(t, 0, 1), 100);
    assert_int_equal(etwperf_column_merge_rule(t, 1), ETWPERF_MERGE_ID);
    assert_near(etwperf_cell_number_at(t, 0, time), 0.004);
    assert_int_equal(etwperf_column_type(t, time), ETWPERF_CELL_REAL);
    assert_int_equal(etwperf_column_merge_rule(t, time), ETWPERF_MERGE_SUM);
    assert_int_equal(etwperf_column_direction(t, time), -1);
    assert_string_equal(etwperf_column_property(t, time, "unit"), "s");
    assert_null(etwperf_column_property(t, time, "formula"));
    assert_int_equal(etwperf_column_merge_rule(t, ipc), ETWPERF_MERGE_FORMULA);
    assert_int_equal(etwperf_column_direction(t, ipc), 1);
    assert_string_equal(etwperf_column_property(t, ipc, "formula"), "InstructionRetired / TotalCycles");
    assert_int_equal(etwperf_cell_type_at(t, 1, time), ETWPERF_CELL_NULL);
    etwperf_result_free(r);

    r = analyse(f, "profile", WITH("metric=twice=2*Timer.samples"));
    t = etwperf_result_table(r, "profile");
    assert_true(etwperf_cell_is_rough_at(t, 0, etwperf_table_find_column(t, "twice")));
    assert_false(etwperf_cell_is_rough_at(t, 0, 1));
    etwperf_result_free(r);
    fixture_destroy(f);
}

TEST(stacks_lead_from_their_innermost_frame_to_the_root) {
    fixture *f = small_trace_create();
    etwperf_result *r = analyse(f, "profile", WITH("stacks"));
    assert_int_equal(etwperf_result_profile_count(r), 1);
    const etwperf_profile *p = etwperf_result_profile_at(r, 0);
    assert_string_equal(etwperf_profile_name(p), "samples");
    assert_string_equal(etwperf_profile_type_name(p, 0), "Timer.samples");
    assert_string_equal(etwperf_profile_type_unit(p, 0), "count");
    assert_int_equal(etwperf_profile_stack_count(p), 3);
    buffer text = {0};
    for (size_t stack = 0; stack < 3; stack++) {
        assert_int_equal(etwperf_stack_value(p, stack, 0), 1);
        assert_string_equal(etwperf_stack_process(p, stack), "app.exe (100)");
        assert_string_equal(etwperf_stack_thread(p, stack), "worker (8)");
        buffer_printf(&text, "[%s+%x", etwperf_node_module(p, etwperf_stack_node(p, stack)),
                      (unsigned)etwperf_node_address(p, etwperf_stack_node(p, stack)));
        for (size_t node = etwperf_stack_node(p, stack); node; node = etwperf_node_caller(p, node))
            for (size_t frame = 0; frame < etwperf_node_frame_count(p, node); frame++)
                buffer_printf(&text, " %s:%u", etwperf_node_function(p, node, frame),
                              (unsigned)etwperf_node_line(p, node, frame));
        buffer_append_u8(&text, ']');
    }
    assert_contains(buffer_text(&text), "[app.exe+110 main:10]");
    assert_contains(buffer_text(&text), "[app.exe+210 parse:20 main:10]");
    assert_contains(buffer_text(&text), "[app.exe+220 peek:99 parse:21 main:10]");
    assert_string_equal(etwperf_node_file(p, 1, 0), "c:\\src\\app.c");
    assert_null(etwperf_node_function(p, etwperf_profile_node_count(p), 0));
    buffer_free(&text);
    etwperf_result_free(r);

    r = analyse(f, "report", NULL);
    assert_string_equal(etwperf_profile_name(etwperf_result_profile_at(r, 1)), "wakeups");
    assert_non_null(etwperf_result_table(r, "counters_by_thread"));
    etwperf_result_free(r);
    fixture_destroy(f);
}

static const etwperf_series *series_named(const etwperf_result *r, const char *name) {
    for (size_t i = 0; i < etwperf_result_series_count(r); i++)
        if (text_equal(etwperf_series_text(etwperf_result_series_at(r, i), "name"), name))
            return etwperf_result_series_at(r, i);
    fail_msg("there is no series %s", name);
    return NULL;
}

TEST(a_metric_over_time_keeps_its_formula_and_operands) {
    fixture *f = small_trace_create();
    etwperf_result *r = analyse(f, "timeline", WITH("interval=2ms"));
    const etwperf_series *time = series_named(r, "cpu_time_s");
    assert_string_equal(etwperf_series_owner(time), "app.exe (100)");
    assert_near(etwperf_series_number(time, "pid"), 100);
    assert_near(etwperf_series_number(time, "value"), 0.004);
    assert_string_equal(etwperf_series_text(time, "origin"), "kernel");
    assert_int_equal(etwperf_series_bucket_count(time), 5);
    assert_near(etwperf_series_start_s(time, 3), 0.006);
    assert_near(etwperf_series_end_s(time, 3), 0.008);
    const double ran_ms[] = {1, 1, 0, 2, 0};
    for (size_t bucket = 0; bucket < COUNT_OF(ran_ms); bucket++)
        assert_near(1000 * etwperf_series_value(time, bucket), ran_ms[bucket]);
    assert_true(isnan(etwperf_series_value(time, 5)) && isnan(etwperf_series_scaled_value(time, 0)));

    const etwperf_series *ipc = series_named(r, "ipc");
    assert_string_equal(etwperf_series_text(ipc, "kind"), "metric");
    assert_near(etwperf_series_value(ipc, 0), 2);
    assert_true(isnan(etwperf_series_value(ipc, 2)));
    assert_int_equal(etwperf_series_operand_count(ipc), 2);
    assert_string_equal(
        etwperf_series_formula(ipc),
        arena_printf(&f->memory, "%s / %s", etwperf_series_operand_name(ipc, 0), etwperf_series_operand_name(ipc, 1)));
    assert_near(etwperf_series_operand_value(ipc, 0, 0), 1000);
    assert_near(etwperf_series_operand_value(ipc, 1, 0), 500);
    assert_near(etwperf_series_operand_value(ipc, 1, 2), 0);
    etwperf_result_free(r);
    fixture_destroy(f);
}

static int keep_time(void *context, const etwperf_table *row) {
    buffer *times = context;
    assert_int_equal(etwperf_table_row_count(row), 1);
    assert_contains(etwperf_cell_text(row, 0, "fields"), "{\"");
    buffer_printf(times, "%.0f ", 1000 * etwperf_cell_number(row, 0, "time_s"));
    return times->size == 6;
}

TEST(streamed_rows_come_one_at_a_time_until_the_callback_has_enough) {
    fixture *f = small_trace_create();
    etwperf_input *input = input_of(f);
    etwperf_query *q = query_of("dump", WITH("name=*CSwitch"));
    etwperf_result *r;
    assert_ok(etwperf_run(input, &q, 1, NULL, NULL));
    assert_fails(etwperf_query_take_result(q, &r), ETWPERF_ERROR_USAGE, "streams its rows");
    buffer times = {0};
    assert_ok(etwperf_query_stream(q, keep_time, &times));
    assert_ok(etwperf_run(input, &q, 1, NULL, NULL));
    assert_string_equal(buffer_text(&times), "1 3 6 ");
    assert_ok(etwperf_query_take_result(q, &r));
    assert_string_equal(etwperf_result_warning_code(r, 0), "events_lost");
    etwperf_result_free(r);
    etwperf_query_free(q);
    q = query_of("counters", NULL);
    assert_fails(etwperf_query_stream(q, keep_time, &times), ETWPERF_ERROR_USAGE, "go to its result");
    etwperf_query_free(q);
    buffer_free(&times);
    etwperf_input_close(input);
    fixture_destroy(f);
}

TEST(every_format_can_be_written) {
    static const char *const expected[][2] = {
        {"text", "app.exe  100"},
        {"csv", "app.exe,100,"},
        {"tsv", "app.exe\t100\t"},
        {"json", "\"schema\": 1"},
        {"jsonl", "{\"process\": "},
        {"markdown", "| `app.exe` | 100 |"},
        {"pprof", "\x1f\x8b"},
        {"folded", "app.exe!parse;app.exe!peek 1"},
        {"html", "<title>trace.etl - etwperf profile"},
        {"trace-event", "\"traceEvents\""},
    };
    fixture *f = small_trace_create();
    const char *path = fixture_path(f, "out");
    assert_null(etwperf_format_name(COUNT_OF(expected)));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(etwperf_format_name(i), expected[i][0]);
        if (text_equal(expected[i][0], "html") && !html_bundled_page.before_title)
            continue;
        etwperf_result_free(analyse(
            f, "profile",
            WITH(arena_printf(&f->memory, "output=%s", path), arena_printf(&f->memory, "format=%s", expected[i][0]))));
        assert_contains(scratch_text(f, path), expected[i][1]);
    }
    fixture_destroy(f);
}

TEST(a_result_written_later_is_the_same_page) {
    if (!html_bundled_page.before_title)
        skip();
    fixture *f = small_trace_create();
    const char *direct = fixture_path(f, "direct.html");
    const char *later = fixture_path(f, "later.html");
    for (const char *const *name = WITH("timeline", "report"); *name; name++) {
        etwperf_result_free(analyse(f, *name, WITH("process=app", arena_printf(&f->memory, "output=%s", direct))));
        etwperf_result *r = analyse(f, *name, WITH("process=app"));
        assert_ok(etwperf_result_write(r, later, NULL));
        etwperf_result_free(r);
        assert_true(text_equal(scratch_text(f, direct), scratch_text(f, later)));
    }
    fixture_destroy(f);
}

TEST(no_call_writes_over_its_input) {
    fixture *f = small_trace_create();
    size_t size;
    const uint8_t *bytes = fixture_read_file(f, f->path, &size);
    const char *path = fixture_write_file(f, "renamed.csv", bytes, size);
    const char *same = arena_printf(&f->memory, "%s/./renamed.csv", f->folder);
    const char *const *onto_it = WITH(arena_printf(&f->memory, "output=%s", same));
    etwperf_result *r;
    assert_fails(etwperf_analyze("counters", &path, 1, onto_it, &r), ETWPERF_ERROR_USAGE, "would replace the input");
    assert_fails(etwperf_analyze("dump", &path, 1, onto_it, &r), ETWPERF_ERROR_USAGE, "would replace the input");
    assert_fails(etwperf_compare(&f->path, 1, &path, 1, onto_it, NULL, NULL, &r, NULL), ETWPERF_ERROR_USAGE,
                 "would replace the input");
    assert_ok(etwperf_analyze("counters", &path, 1, NULL, &r));
    assert_fails(etwperf_result_write(r, same, NULL), ETWPERF_ERROR_USAGE, "would replace the input");
    assert_fails(etwperf_result_write(r, f->path, NULL), ETWPERF_ERROR_USAGE, "names a trace");
    etwperf_result_free(r);
    assert_ok(etwperf_compare(&path, 1, &f->path, 1, NULL, NULL, NULL, &r, NULL));
    assert_fails(etwperf_result_write(r, same, NULL), ETWPERF_ERROR_USAGE, "would replace the input");
    etwperf_result_free(r);
    size_t size_now;
    assert_memory_equal(fixture_read_file(f, path, &size_now), bytes, size);
    assert_int_equal(size_now, size);
    fixture_destroy(f);
}

TEST(compare_gives_its_table_and_its_gate) {
    fixture *f = small_trace_create();
    const char *first_slice = fixture_path(f, "first.json");
    etwperf_result_free(analyse(f, "counters", WITH("to=5ms", arena_printf(&f->memory, "output=%s", first_slice))));
    etwperf_result *r;
    etwperf_gate gate;
    assert_ok(
        etwperf_compare(&first_slice, 1, &f->path, 1, WITH("fail-if=ipc<-30%", "column=ipc"), NULL, NULL, &r, &gate));
    assert_int_equal(gate, ETWPERF_GATE_FAILED);
    assert_near(etwperf_cell_number(etwperf_result_table(r, "compare"), 0, "change_pct"), 100 * (1.25 - 2) / 2);
    etwperf_result_free(r);
    assert_ok(etwperf_compare(&first_slice, 1, &f->path, 1, WITH("fail-if=ipc<-40%"), NULL, NULL, &r, &gate));
    assert_int_equal(gate, ETWPERF_GATE_PASSED);
    etwperf_result_free(r);
    assert_fails(etwperf_compare(&first_slice, 1, &f->path, 1, WITH("analysis=info"), NULL, NULL, &r, &gate),
                 ETWPERF_ERROR_USAGE, "counters, profile, wakeups");
    assert_int_equal(gate, ETWPERF_GATE_NOT_MEASURED);
    fixture_destroy(f);
}

TEST(every_listed_analysis_can_be_asked_for) {
    size_t count = 0;
    for (; etwperf_analysis_name(count); count++) {
        assert_non_null(etwperf_analysis_summary(count));
        etwperf_query_free(query_of(etwperf_analysis_name(count), NULL));
    }
    assert_string_equal(etwperf_analysis_name(0), "info");
    assert_null(etwperf_analysis_summary(count));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(several_analyses_share_one_pass_and_fail_each_by_itself),
        cmocka_unit_test(cancelling_at_any_call_leaves_no_output_and_a_usable_input),
        cmocka_unit_test(columns_say_what_they_mean_and_cells_come_by_index),
        cmocka_unit_test(stacks_lead_from_their_innermost_frame_to_the_root),
        cmocka_unit_test(a_metric_over_time_keeps_its_formula_and_operands),
        cmocka_unit_test(streamed_rows_come_one_at_a_time_until_the_callback_has_enough),
        cmocka_unit_test(every_format_can_be_written),
        cmocka_unit_test(a_result_written_later_is_the_same_page),
        cmocka_unit_test(no_call_writes_over_its_input),
        cmocka_unit_test(compare_gives_its_table_and_its_gate),
        cmocka_unit_test(every_listed_analysis_can_be_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
