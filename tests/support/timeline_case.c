#include "support/timeline_case.h"

#include "base/number.h"
#include "output/format.h"
#include "support/run_analysis.h"

fixture *case_create(void) {
    fixture *f = FIXTURE(0);
    fixture_finish(f, MS(1));
    return f;
}

const char *case_file(fixture *f, const char *name, const char *text) {
    char *copy = arena_strdup(&f->memory, text);
    for (char *quote = copy; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    return fixture_write_file(f, name, copy, strlen(copy));
}

etwperf_error *case_try(const analysis_kind *kind, const char *paths, const char *settings, result **out) {
    arena memory = {0};
    options o = {0};
    text_list items = text_split(&memory, settings, ' ');
    for (size_t i = 0; i < items.count; i++)
        assert_ok(options_assign(&o, &kind->menu, (const char *const[]){items.items[i], NULL}));
    etwperf_error *error = run_analysis(kind, &o, kind->shapes, text_split(&memory, paths, '|'), NULL, out);
    options_free(&o);
    arena_free(&memory);
    return error;
}

result *case_run(const analysis_kind *kind, const char *paths, const char *settings) {
    result *r = NULL;
    assert_ok(case_try(kind, paths, settings, &r));
    return r;
}

static etwperf_error *try_text(const char *text, const char *settings, result **out) {
    fixture *f = case_create();
    etwperf_error *error = case_try(&timeline_analysis, case_file(f, "run", text), settings, out);
    fixture_destroy(f);
    return error;
}

result *case_timeline(const char *text, const char *settings) {
    result *r = NULL;
    assert_ok(try_text(text, settings, &r));
    return r;
}

etwperf_error *case_timeline_error(const char *text, const char *settings) {
    result *r = NULL;
    etwperf_error *error = try_text(text, settings, &r);
    result_destroy(r);
    return error;
}

static bool cell_is(cell value, const char *text) {
    double number = 0;
    if (value.kind == CELL_TEXT)
        return text_matches_glob(value.text, text);
    return number_scan_real(&text, &number) && fabs(cell_number(value) - number) < 1e-6;
}

static size_t find_rows(const table *t, const char *where, size_t *last) {
    assert_non_null(t);
    arena memory = {0};
    text_list conditions = text_split(&memory, where, ' ');
    size_t count = 0;
    for (size_t row = 0; row < t->row_count; row++) {
        bool matches = true;
        for (size_t i = 0; i < conditions.count; i++) {
            text_list sides = text_split(&memory, conditions.items[i], '=');
            matches = matches && cell_is(table_get(t, row, table_find_column(t, sides.items[0])), sides.items[1]);
        }
        *last = matches ? row : *last;
        count += matches;
    }
    arena_free(&memory);
    return count;
}

size_t case_rows(const result *r, const char *table_name, const char *where) {
    size_t row = 0;
    return find_rows(result_find_table(r, table_name), where, &row);
}

cell case_cell(const result *r, const char *table_name, const char *where, const char *column_name) {
    const table *t = result_find_table(r, table_name);
    size_t row = 0;
    size_t count = find_rows(t, where, &row);
    if (count != 1 || table_find_column(t, column_name) == NO_COLUMN)
        fail_msg("%s has %zu rows where %s, or lacks the column %s", table_name, count, where, column_name);
    return table_get(t, row, table_find_column(t, column_name));
}

double case_number(const result *r, const char *table_name, const char *where, const char *column_name) {
    return cell_number(case_cell(r, table_name, where, column_name));
}

buffer case_output(const result *r, const char *format_name, unsigned columns) {
    const output_format *format = NULL;
    assert_ok(output_format_choose(format_name, NULL, NULL, &format));
    output_settings settings = output_settings_of(&(options){0});
    settings.columns = columns;
    sink out = {0};
    assert_ok(output_write(format, r, &settings, &out));
    return out.pending;
}
