/* No NULL may crash the calls that read and analyse. tests/fake_windows has the same for those that record. */
#include "etwperf/etwperf.h"
#include "support/small_trace.h"

#include <math.h>

#define assert_refused(call) assert_fails(call, ETWPERF_ERROR_USAGE, "etwperf_")

static const char *const no_path[] = {NULL};

static int take_row(void *context, const etwperf_table *row) {
    return context == row;
}

TEST(errors_and_traces) {
    assert_int_equal(etwperf_error_get_code(NULL), ETWPERF_ERROR_NONE);
    assert_string_equal(etwperf_error_message(NULL), "");
    etwperf_error_free(NULL);
    fixture *f = small_trace_create();
    etwperf_trace *t;
    const etwperf_record *record;
    assert_refused(etwperf_trace_open(NULL, 1, &t));
    assert_refused(etwperf_trace_open(no_path, 1, &t));
    assert_refused(etwperf_trace_open(&f->path, 1, NULL));
    assert_refused(etwperf_trace_next(NULL, &record));
    assert_refused(etwperf_trace_describe(NULL, NULL, NULL, NULL));
    assert_ok(etwperf_trace_open(&f->path, 1, &t));
    assert_refused(etwperf_trace_next(t, NULL));
    etwperf_trace_close(t);
    etwperf_trace_rewind(NULL);
    assert_true(!etwperf_trace_duration_s(NULL) && !etwperf_trace_ticks_per_s(NULL) &&
                !etwperf_trace_warning_count(NULL));
    assert_true(!etwperf_trace_warning_code(NULL, 0) && !etwperf_trace_warning_message(NULL, 0));
    etwperf_trace_close(NULL);
    fixture_destroy(f);
}

TEST(inputs_and_queries) {
    fixture *f = small_trace_create();
    etwperf_input *input;
    etwperf_query *q;
    etwperf_result *r;
    assert_refused(etwperf_input_open(NULL, 1, NULL, NULL, &input));
    assert_refused(etwperf_input_open(no_path, 1, NULL, NULL, &input));
    assert_refused(etwperf_input_open(&f->path, 1, NULL, NULL, NULL));
    assert_refused(etwperf_query_create(NULL, NULL, &q));
    assert_refused(etwperf_query_create("info", NULL, NULL));
    assert_refused(etwperf_analyze(NULL, &f->path, 1, NULL, &r));
    assert_refused(etwperf_analyze("info", NULL, 1, NULL, &r));
    assert_refused(etwperf_analyze("info", no_path, 1, NULL, &r));
    assert_refused(etwperf_analyze("info", &f->path, 1, NULL, NULL));
    assert_refused(etwperf_compare(NULL, 1, &f->path, 1, NULL, NULL, NULL, &r, NULL));
    assert_refused(etwperf_compare(&f->path, 1, no_path, 1, NULL, NULL, NULL, &r, NULL));
    assert_refused(etwperf_compare(&f->path, 1, &f->path, 1, NULL, NULL, NULL, NULL, NULL));

    assert_ok(etwperf_input_open(&f->path, 1, NULL, NULL, &input));
    assert_ok(etwperf_query_create("dump", NULL, &q));
    assert_refused(etwperf_query_stream(NULL, take_row, NULL));
    assert_refused(etwperf_query_stream(q, NULL, NULL));
    assert_refused(etwperf_run(NULL, &q, 1, NULL, NULL));
    assert_refused(etwperf_run(input, NULL, 1, NULL, NULL));
    assert_refused(etwperf_run(input, (etwperf_query *[]){q, NULL}, 2, NULL, NULL));
    assert_refused(etwperf_run(input, (etwperf_query *[]){q, q}, 2, NULL, NULL));
    assert_ok(etwperf_run(input, NULL, 0, NULL, NULL));
    assert_refused(etwperf_query_take_result(NULL, &r));
    assert_refused(etwperf_query_take_result(q, NULL));
    etwperf_query_free(q);
    etwperf_query_free(NULL);
    etwperf_input_close(input);
    etwperf_input_close(NULL);
    fixture_destroy(f);
}

static void assert_no_cell(const etwperf_table *t, const char *name, size_t index) {
    assert_true(!etwperf_cell_get_type(t, 0, name) && !etwperf_cell_count(t, 0, name) &&
                !etwperf_cell_text(t, 0, name));
    assert_true(isnan(etwperf_cell_number(t, 0, name)) && isnan(etwperf_cell_number_at(t, 0, index)));
    assert_true(!etwperf_cell_type_at(t, 0, index) && !etwperf_cell_count_at(t, 0, index) &&
                !etwperf_cell_text_at(t, 0, index) && !etwperf_cell_is_rough_at(t, 0, index));
    assert_true(!etwperf_column_type(t, index) && !etwperf_column_merge_rule(t, index) &&
                !etwperf_column_direction(t, index));
    assert_true(!etwperf_table_column_name(t, index) && !etwperf_column_property(t, index, "unit") &&
                !etwperf_column_property(t, 0, NULL));
    assert_int_equal(etwperf_table_find_column(t, name), ETWPERF_NO_COLUMN);
}

static void assert_no_stack(const etwperf_profile *p, size_t at) {
    assert_true(!etwperf_profile_type_name(p, at) && !etwperf_profile_type_unit(p, at));
    assert_true(!etwperf_stack_value(p, at, 0) && !etwperf_stack_value(p, 0, at) && !etwperf_stack_node(p, at));
    assert_true(!etwperf_stack_process(p, at) && !etwperf_stack_thread(p, at));
    assert_true(!etwperf_node_caller(p, at) && !etwperf_node_module(p, at) && !etwperf_node_address(p, at));
    assert_true(!etwperf_node_frame_count(p, at) && !etwperf_node_function(p, 1, at) && !etwperf_node_file(p, at, 0) &&
                !etwperf_node_line(p, at, 0));
}

static void assert_no_point(const etwperf_series *s, const char *name, size_t at) {
    assert_true(!etwperf_series_text(s, name) && isnan(etwperf_series_number(s, name)) &&
                !etwperf_series_operand_name(s, at));
    assert_true(isnan(etwperf_series_start_s(s, at)) && isnan(etwperf_series_end_s(s, at)));
    assert_true(isnan(etwperf_series_value(s, at)) && isnan(etwperf_series_scaled_value(s, at)) &&
                isnan(etwperf_series_operand_value(s, at, 0)));
}

TEST(an_absent_result_is_an_empty_one) {
    assert_refused(etwperf_result_write(NULL, NULL, NULL));
    etwperf_result_free(NULL);
    assert_true(!etwperf_result_warning_count(NULL) && !etwperf_result_warning_code(NULL, 0) &&
                !etwperf_result_warning_message(NULL, 0) && !etwperf_result_note(NULL, 0));
    assert_true(!etwperf_result_table_count(NULL) && !etwperf_result_table_at(NULL, 0) &&
                !etwperf_result_table(NULL, "run"));
    assert_true(!etwperf_table_name(NULL) && !etwperf_table_title(NULL) && !etwperf_table_row_count(NULL) &&
                !etwperf_table_column_count(NULL));
    assert_no_cell(NULL, "pid", 0);
    assert_true(!etwperf_result_profile_count(NULL) && !etwperf_result_profile_at(NULL, 0) &&
                !etwperf_profile_name(NULL));
    assert_true(!etwperf_profile_type_count(NULL) && !etwperf_profile_stack_count(NULL) &&
                !etwperf_profile_node_count(NULL));
    assert_no_stack(NULL, 0);
    assert_true(!etwperf_result_series_count(NULL) && !etwperf_result_series_at(NULL, 0) &&
                !etwperf_series_owner(NULL));
    assert_true(!etwperf_series_bucket_count(NULL) && !etwperf_series_formula(NULL) &&
                !etwperf_series_operand_count(NULL));
    assert_no_point(NULL, "name", 0);
}

TEST(so_is_what_lies_past_the_end) {
    fixture *f = small_trace_create();
    etwperf_result *r;
    assert_ok(etwperf_analyze("report", &f->path, 1, NULL, &r));
    assert_true(etwperf_result_table(r, "counters") && etwperf_result_profile_at(r, 0) &&
                etwperf_result_series_at(r, 0));
    assert_null(etwperf_result_table(r, NULL));
    assert_no_cell(etwperf_result_table(r, "counters"), NULL, SIZE_MAX);
    assert_no_stack(etwperf_result_profile_at(r, 0), SIZE_MAX);
    assert_no_point(etwperf_result_series_at(r, 0), NULL, SIZE_MAX);
    etwperf_result_free(r);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_and_traces),
        cmocka_unit_test(inputs_and_queries),
        cmocka_unit_test(an_absent_result_is_an_empty_one),
        cmocka_unit_test(so_is_what_lies_past_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
