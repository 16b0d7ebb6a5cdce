#include "support/compared.h"

#include "analysis/registry.h"
#include "result/saved.h"

enum { MAX_RUNS = 16 };

options compare_options_of(const char *const *assignments) {
    options o = {0};
    assert_ok(options_assign(&o, &(option_menu){{compare_options, COMMON_OPTIONS, EVENT_OPTIONS}}, assignments));
    return o;
}

static compare_input input_of(side s, const char *tables) {
    buffer json = {0};
    if (*tables == '{')
        buffer_append_text(&json, tables);
    else
        buffer_printf(&json, "{\"schema\": 1, \"command\": \"test\", \"tables\": {%s}}", tables);
    for (char *quote; (quote = strchr(buffer_text(&json), '\''));)
        *quote = '"';
    compare_input input = {.name = s == SIDE_OLD ? "old.json" : "new.json", .side = s, .is_saved = true};
    text_reader text = text_reader_of_bytes(json.data, json.size);
    assert_ok(saved_result_read(&text, &input.result));
    text_reader_free(&text);
    buffer_free(&json);
    return input;
}

static void list_warnings(compared *c) {
    for (size_t i = 0; c->result && i < c->result->warnings.list.count; i++) {
        const warning *w = &c->result->warnings.list.items[i];
        buffer_printf(&c->warnings, "%s: %s\n", w->code, w->message);
    }
}

compared compare_tables(const char *const *old_runs, const char *const *new_runs, const char *const *assignments) {
    compare_input inputs[MAX_RUNS];
    size_t count = 0;
    for (; *old_runs; old_runs++)
        inputs[count++] = input_of(SIDE_OLD, *old_runs);
    for (; *new_runs; new_runs++)
        inputs[count++] = input_of(SIDE_NEW, *new_runs);
    options o = compare_options_of(assignments);
    compared c = {0};
    c.error = compare_results(inputs, count, &o, &c.result, &c.outcome);
    options_free(&o);
    while (count)
        result_destroy(inputs[--count].result);
    list_warnings(&c);
    return c;
}

static text_list list_of(const char *const *items) {
    text_list list = {.items = (const char **)items};
    while (items[list.count])
        list.count++;
    return list;
}

compared compare_paths(const char *const *old_paths, const char *const *new_paths, const char *const *assignments) {
    options o = compare_options_of(assignments);
    compared c = {0};
    const text_list paths[SIDE_COUNT] = {list_of(old_paths), list_of(new_paths)};
    c.error = compare_files(paths, &o, (progress){0}, &c.result, &c.outcome);
    options_free(&o);
    list_warnings(&c);
    return c;
}

static const table *table_of(const compared *c) {
    assert_ok(c->error);
    return result_find_table(c->result, "compare");
}

static void append_row_name(buffer *out, const table *t, size_t row) {
    const char *separator = "";
    for (size_t i = 0; i <= table_find_column(t, "column"); i++) {
        cell part = table_get(t, row, i);
        if (part.kind == CELL_TEXT)
            buffer_printf(out, "%s%s", separator, part.text);
        if (part.kind == CELL_COUNT)
            buffer_printf(out, "%s%u", separator, (unsigned)part.count);
        separator = " ";
    }
}

const char *compared_rows(const compared *c) {
    const table *t = table_of(c);
    buffer names = {0};
    for (size_t row = 0; row < t->row_count; row++) {
        append_row_name(&names, t, row);
        buffer_append_text(&names, ";");
    }
    const char *kept = arena_strdup(&c->result->memory, buffer_text(&names));
    buffer_free(&names);
    return kept;
}

cell compared_cell(const compared *c, const char *name, const char *column_name) {
    const table *t = table_of(c);
    buffer row_name = {0};
    size_t row = 0;
    for (; row < t->row_count; row++) {
        buffer_truncate(&row_name, 0);
        append_row_name(&row_name, t, row);
        if (text_equal(buffer_text(&row_name), name))
            break;
    }
    buffer_free(&row_name);
    if (row == t->row_count)
        fail_msg("no row '%s' among %s", name, compared_rows(c));
    assert_true(table_find_column(t, column_name) != NO_COLUMN);
    return table_get(t, row, table_find_column(t, column_name));
}

void compared_free(compared *c) {
    result_destroy(c->result);
    buffer_free(&c->warnings);
}
