/* Tables: their metrics, their order, and how each format writes them. */
#include "output/format.h"
#include "output/text_cell.h"
#include "pmu/counters.h"
#include "result/metric.h"
#include "support/check.h"

static buffer text;

static const char *write_as(const output_format *format, const result *r, output_settings settings) {
    sink out = {0};
    settings.text_rows = settings.text_rows ? settings.text_rows : 25;
    assert_ok(output_write(format, r, &settings, &out));
    buffer_free(&text);
    text = out.pending;
    return buffer_text(&text);
}

static result *three_programs(void) {
    result *r = result_create("counters");
    table *t = result_add_table(r, "counters", 0);
    TABLE_COLUMN(t, "process", KEY_FILE_NAME);
    TABLE_COLUMN(t, "pid", KEY_ID);
    TABLE_COLUMN(t, "cpu_time_s", COST_SECONDS, .flags = COLUMN_SHARE);
    TABLE_COLUMN(t, "FRRetiredx86Instructions", COST_COUNT, .drop_rank = 3);
    TABLE_COLUMN(t, "TotalCycles", COST_COUNT, .drop_rank = 2);
    TABLE_APPEND(t, cell_text("b.exe"), cell_count(12345), cell_real(1.5), cell_count(3000000000),
                 cell_count(2000000000));
    TABLE_APPEND(t, cell_text("日本.exe"), cell_count(8), cell_real(0.5), cell_count(5), cell_count(0));
    TABLE_APPEND(t, cell_text("a.exe"), cell_null(), cell_real(0.0001));
    return r;
}

static double evaluate(const char *formula) {
    arena memory = {0};
    const expression *e;
    assert_ok(expression_parse(&memory, formula, &e));
    double value = expression_evaluate(e, (const double[]){6, 4, NAN});
    arena_free(&memory);
    return value;
}

TEST(expressions_follow_arithmetic_and_an_unknown_stays_unknown) {
    assert_near(evaluate("1 + 2*3 - 8/4/2"), 6);
    assert_near(evaluate("-(a - 'b c') * 1e3 / a"), -2000.0 / 6);
    assert_near(evaluate("Timer.samples - -x"), 10);
    assert_true(isnan(evaluate("1 / (1 / (a - a))")));
    assert_true(isnan(evaluate("a + b + 0 * c")));
}

TEST(a_bad_metric_says_what_and_where) {
    result *r = three_programs();
    table *t = r->tables.items[0];
    assert_fails(metric_add_column(t, "cpi"), ETWPERF_ERROR_USAGE, "NAME=EXPR");
    assert_fails(metric_add_column(t, "x=(1+2"), ETWPERF_ERROR_USAGE, "a ')' is missing at its end");
    assert_fails(metric_add_column(t, "x=1 pid"), ETWPERF_ERROR_USAGE, "missing at 'pid'");
    assert_fails(metric_add_column(t, "x=TotalCycels"), ETWPERF_ERROR_USAGE, "did you mean 'TotalCycles'");
    assert_fails(metric_add_column(t, "pid=1"), ETWPERF_ERROR_USAGE, "already");
    buffer deep = {0};
    buffer_append_text(&deep, "x=");
    buffer_fill(&deep, '(', 100000);
    assert_fails(metric_add_column(t, buffer_text(&deep)), ETWPERF_ERROR_USAGE, "nested too deeply");
    buffer_free(&deep);
    result_destroy(r);
}

TEST(metrics_know_a_counters_other_names_and_nulls_sort_last) {
    result *r = three_programs();
    table *t = r->tables.items[0];
    metric_add_standard_columns(t);
    assert_ok(metric_add_column(t, "half = instructions / 2"));
    assert_ok(table_sort_as_asked(t, "half:asc"));
    assert_string_equal(write_as(&csv_format, r, (output_settings){0}),
                        "process,pid,cpu_time_s,FRRetiredx86Instructions,TotalCycles,ipc,ghz,half\n"
                        "日本.exe,8,0.5,5,0,,0.0,2.5\n"
                        "b.exe,12345,1.5,3000000000,2000000000,1.5,1.3333333333333333,1500000000\n"
                        "a.exe,,0.0001,,,,,\n");
    assert_ok(table_sort_as_asked(t, "process"));
    assert_string_equal(table_get(t, 0, 0).text, "a.exe");
    assert_ok(table_sort_as_asked(t, "cpu_time"));
    assert_string_equal(table_get(t, 0, 0).text, "b.exe");
    result_destroy(r);
}

TEST(cache_misses_means_what_the_recorder_took_for_it) {
    const char *names[] = {"Timer", "LLCMisses", "CacheMisses"};
    assert_int_equal(counter_find_name((text_list){names, 3}, "cache-misses"), 2);
    assert_int_equal(counter_find_name((text_list){names, 2}, "cache-misses"), 1);
    assert_int_equal(counter_find_name((text_list){names, 2}, "CacheMisses"), 2);
}

TEST(text_is_aligned_with_units_and_shares_of_all_rows) {
    result *r = three_programs();
    assert_string_equal(write_as(&text_format, r, (output_settings){0}),
                        "process     pid         cpu_time  FRRetiredx86Instructions    TotalCycles\n"
                        "b.exe     12345   1.500 s  75.0%             3,000,000,000  2,000,000,000\n"
                        "日本.exe      8   0.500 s  25.0%                         5              0\n"
                        "a.exe            <0.001 s  <0.1%                         -              -\n");
    table_keep_first(r->tables.items[0], 1);
    assert_contains(write_as(&text_format, r, (output_settings){0}), "1.500 s  75.0%");
    assert_contains(buffer_text(&text), "2 more rows left out");
    result_destroy(r);
}

TEST(text_fits_any_terminal_and_says_what_it_dropped) {
    result *r = three_programs();
    for (unsigned columns = 34; columns < 80; columns++) {
        char *line = (char *)write_as(&text_format, r, (output_settings){.columns = columns});
        assert_true(strstr(line, "2,000,000,000") || strstr(line, "2.00G") || strstr(line, "No room"));
        for (char *end; (end = strchr(line, '\n')) != NULL; line = end + 1) {
            *end = 0;
            assert_in_range(text_width(line), 0, columns - 1);
        }
    }
    result_destroy(r);
}

TEST(text_from_a_trace_stays_text_in_every_format) {
    result *r = result_create("counters");
    table *t = result_add_table(r, "counters", 0);
    TABLE_COLUMN(t, "=name", KEY_TEXT);
    const char *names[] = {"=1+1", " @x", "a,\"b\"\nc\td", "\x1b[2J\r\xc2\x9b", "x;-1"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        TABLE_APPEND(t, cell_text(names[i]));
    assert_contains(write_as(&csv_format, r, (output_settings){0}),
                    "'=name\n'=1+1\n' @x\n\"a,\"\"b\"\"\nc\td\"\n\\x1b[2J");
    assert_contains(buffer_text(&text), "\n\"x;-1\"\n");
    assert_null(strchr(write_as(&tsv_format, r, (output_settings){0}), '\t'));
    assert_contains(write_as(&jsonl_format, r, (output_settings){0}), "{\"=name\": \"a,\\\"b\\\"\\nc\\td\"}\n");
    for (const output_format *const *format = output_formats; *format; format++)
        if ((*format)->shows_tables && !(*format)->shows_stacks)
            assert_null(strpbrk(write_as(*format, r, (output_settings){0}), "\x1b\r\x9b"));
    result_destroy(r);
}

TEST(a_format_is_chosen_by_name_or_by_the_longest_extension) {
    const output_format *format;
    assert_ok(output_format_choose(NULL, "a.PB.GZ", &text_format, &format));
    assert_ptr_equal(format, &pprof_format);
    assert_ok(output_format_choose(NULL, "a.trace.json", &text_format, &format));
    assert_string_equal(format->name, "trace-event");
    assert_ok(output_format_choose("csv", "a.json", &text_format, &format));
    assert_ptr_equal(format, &csv_format);
    assert_fails(output_format_choose("jsno", NULL, &text_format, &format), ETWPERF_ERROR_USAGE, "did you mean 'json'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_follow_arithmetic_and_an_unknown_stays_unknown),
        cmocka_unit_test(a_bad_metric_says_what_and_where),
        cmocka_unit_test(metrics_know_a_counters_other_names_and_nulls_sort_last),
        cmocka_unit_test(cache_misses_means_what_the_recorder_took_for_it),
        cmocka_unit_test(text_is_aligned_with_units_and_shares_of_all_rows),
        cmocka_unit_test(text_fits_any_terminal_and_says_what_it_dropped),
        cmocka_unit_test(text_from_a_trace_stays_text_in_every_format),
        cmocka_unit_test(a_format_is_chosen_by_name_or_by_the_longest_extension),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    buffer_free(&text);
    return failures;
}
