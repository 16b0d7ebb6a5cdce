#include "etwperf/result.h"

#include "output/format.h"
#include "query/analysis.h"

#include <stdio.h>

static const option_spec library_options[] = {
    {"stacks", 0, OPTION_FLAG, NULL, "Keep the call stacks"},
    {0},
};

static const option_spec writing_options[] = {
    {"format", 0, OPTION_TEXT, "FORMAT", "How to write the result"},
    {"table", 0, OPTION_TEXT, "NAME", "Only this table"},
    {"top", 0, OPTION_COUNT, "N", "The rows that text shows"},
    {0},
};

etwperf_error *etwperf_analyze(const char *analysis, const char *const *paths, size_t path_count,
                               const char *const *assignments, etwperf_result **out) {
    if (!analysis || !out || (path_count && !paths))
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_analyze needs an analysis, paths and a place for the result");
    *out = NULL;
    const analysis_kind *kind;
    etwperf_error *error = analysis_find(analysis, &kind);
    if (!kind)
        return error;
    option_menu menu = kind->menu;
    option_menu_add(&menu, &(option_menu){{library_options}});
    options chosen = {0};
    error = options_assign(&chosen, &menu, assignments);
    analysis_request request = {.kind = kind,
                                .options = &chosen,
                                .wants = WANT_TABLES | (options_have(&chosen, "stacks") ? WANT_STACKS : 0),
                                .paths = {(const char **)paths, path_count}};
    if (!error)
        error = analysis_run(&request, out);
    options_free(&chosen);
    return error;
}

etwperf_error *etwperf_result_write(const etwperf_result *r, const char *path, const char *const *assignments) {
    if (!r)
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_result_write needs a result");
    options chosen = {0};
    sink out = {0};
    const output_format *format = NULL;
    etwperf_error *error = options_assign(&chosen, &(option_menu){{writing_options}}, assignments);
    if (!error)
        error = output_format_choose(options_text(&chosen, "format", NULL), path, &text_format, &format);
    if (!error)
        error = sink_open(path, &out);
    /* What the host has printed comes first. */
    if (!error && !out.path)
        (void)fflush(stdout);
    output_settings settings = output_settings_of(&chosen);
    if (!error)
        error = output_write(format, r, &settings, &out);
    if (!error)
        error = sink_commit(&out);
    sink_close(&out);
    options_free(&chosen);
    return error;
}

void etwperf_result_free(etwperf_result *r) {
    result_destroy(r);
}

size_t etwperf_result_warning_count(const etwperf_result *r) {
    return r ? r->warnings.list.count : 0;
}

const char *etwperf_result_warning_code(const etwperf_result *r, size_t index) {
    return index < etwperf_result_warning_count(r) ? r->warnings.list.items[index].code : NULL;
}

const char *etwperf_result_warning_message(const etwperf_result *r, size_t index) {
    return index < etwperf_result_warning_count(r) ? r->warnings.list.items[index].message : NULL;
}

size_t etwperf_result_table_count(const etwperf_result *r) {
    return r ? r->tables.count : 0;
}

const etwperf_table *etwperf_result_table_at(const etwperf_result *r, size_t index) {
    return index < etwperf_result_table_count(r) ? r->tables.items[index] : NULL;
}

const etwperf_table *etwperf_result_table(const etwperf_result *r, const char *name) {
    return r && name ? result_find_table(r, name) : NULL;
}

const char *etwperf_table_name(const etwperf_table *t) {
    return t ? t->name : NULL;
}

size_t etwperf_table_row_count(const etwperf_table *t) {
    return t ? t->row_count : 0;
}

size_t etwperf_table_column_count(const etwperf_table *t) {
    return t ? t->columns.count : 0;
}

const char *etwperf_table_column_name(const etwperf_table *t, size_t index) {
    return index < etwperf_table_column_count(t) ? t->columns.items[index].name : NULL;
}

static cell find_cell(const table *t, size_t row, const char *name) {
    return t && name ? table_get(t, row, table_find_column(t, name)) : cell_null();
}

etwperf_cell_type etwperf_cell_get_type(const etwperf_table *t, size_t row, const char *name) {
    static const etwperf_cell_type types[] = {
        [CELL_NULL] = ETWPERF_CELL_NULL, [CELL_COUNT] = ETWPERF_CELL_COUNT,     [CELL_REAL] = ETWPERF_CELL_REAL,
        [CELL_TEXT] = ETWPERF_CELL_TEXT, [CELL_BOOLEAN] = ETWPERF_CELL_BOOLEAN, [CELL_JSON] = ETWPERF_CELL_TEXT,
    };
    return types[find_cell(t, row, name).kind];
}

uint64_t etwperf_cell_count(const etwperf_table *t, size_t row, const char *name) {
    cell found = find_cell(t, row, name);
    return found.kind == CELL_COUNT || found.kind == CELL_BOOLEAN ? found.count : 0;
}

double etwperf_cell_number(const etwperf_table *t, size_t row, const char *name) {
    return cell_number(find_cell(t, row, name));
}

const char *etwperf_cell_text(const etwperf_table *t, size_t row, const char *name) {
    cell found = find_cell(t, row, name);
    return found.kind == CELL_TEXT || found.kind == CELL_JSON ? found.text : NULL;
}
