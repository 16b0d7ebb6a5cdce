#include "support/answer.h"

#include "base/text.h"
#include "etwperf/result.h"

#include <inttypes.h>
#include <math.h>

static bool has_column(const etwperf_table *table, const char *name) {
    for (size_t i = 0; i < etwperf_table_column_count(table); i++)
        if (text_equal(etwperf_table_column_name(table, i), name))
            return true;
    return false;
}

static void append_cell(buffer *out, const etwperf_table *table, size_t row, const char *column) {
    etwperf_cell_type type = etwperf_cell_get_type(table, row, column);
    if (type == ETWPERF_CELL_NULL)
        buffer_append_text(out, has_column(table, column) ? "-" : "(no such column)");
    else if (type == ETWPERF_CELL_TEXT)
        buffer_append_text(out, etwperf_cell_text(table, row, column));
    else if (type == ETWPERF_CELL_REAL)
        buffer_printf(out, "%.9g", etwperf_cell_number(table, row, column));
    else
        buffer_printf(out, "%" PRIu64, etwperf_cell_count(table, row, column));
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void read_rows(arena *memory, const etwperf_table *table, text_list columns, answer *a) {
    ARRAY(const char *) rows = {0};
    buffer text = {0};
    for (size_t row = 0; columns.count && row < etwperf_table_row_count(table); row++) {
        for (size_t i = 0; i < columns.count; i++) {
            buffer_append_text(&text, i ? " " : "");
            append_cell(&text, table, row, columns.items[i]);
        }
        assert_true(array_push(&rows, arena_strdup(memory, buffer_text(&text))));
        buffer_truncate(&text, 0);
        double last = etwperf_cell_number(table, row, columns.items[columns.count - 1]);
        a->sum += isnan(last) ? 0 : last;
    }
    array_sort(&rows, compare_texts);
    for (size_t row = 0; row < rows.count; row++)
        text_join(&text, "; ", rows.items[row]);
    a->rows = arena_strdup(memory, buffer_text(&text));
    buffer_free(&text);
    array_free(&rows);
}

answer ask_files(fixture *f, const char *const *paths, size_t path_count, const char *question, const char *columns) {
    text_list words = text_split(&f->memory, question, ' ');
    const char *options[16] = {0};
    for (size_t i = 1; i < MIN_OF(words.count, COUNT_OF(options)); i++)
        options[i - 1] = words.items[i];
    etwperf_result *result = NULL;
    answer a = {
        .error = etwperf_analyze(words.items[0], paths, path_count, options, &result), .rows = "", .warnings = ""};
    if (a.error)
        return a;
    const etwperf_table *table = etwperf_result_table_at(result, 0);
    for (size_t i = 1; i < words.count; i++)
        if (text_starts_with(words.items[i], "table="))
            table = etwperf_result_table(result, words.items[i] + strlen("table="));
    read_rows(&f->memory, table, text_split(&f->memory, columns, ' '), &a);
    for (size_t i = 0; i < etwperf_result_warning_count(result); i++)
        a.warnings = arena_printf(&f->memory, "%s%s: %s\n", a.warnings, etwperf_result_warning_code(result, i),
                                  etwperf_result_warning_message(result, i));
    etwperf_result_free(result);
    return a;
}

answer ask(fixture *f, const char *question, const char *columns) {
    answer a = ask_files(f, &f->path, 1, question, columns);
    assert_ok(a.error);
    return a;
}

const char *ask_for_text(fixture *f, const char *question, const char *format) {
    const char *path = fixture_path(f, "answer");
    text_list words = text_split(&f->memory, question, ' ');
    const char *options[16] = {arena_printf(&f->memory, "format=%s", format),
                               arena_printf(&f->memory, "output=%s", path)};
    assert_true(words.count + 2 < COUNT_OF(options));
    for (size_t i = 1; i < words.count; i++)
        options[i + 1] = words.items[i];
    etwperf_result *result = NULL;
    assert_ok(etwperf_analyze(words.items[0], &f->path, 1, options, &result));
    etwperf_result_free(result);
    size_t size;
    return (const char *)fixture_read_file(f, path, &size);
}
