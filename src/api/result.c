#include "etwperf/result.h"

#include "api/query.h"

static const option_spec writing_options[] = {
    {"format", 0, OPTION_TEXT, "FORMAT", "How to write the result"},
    {"table", 0, OPTION_TEXT, "NAME", "Only this table"},
    {"top", 0, OPTION_COUNT, "N", "The rows that text shows"},
    {0},
};

etwperf_error *etwperf_result_write(const etwperf_result *r, const char *path, const char *const *assignments) {
    if (!r)
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_result_write needs a result");
    memory_run run = memory_run_begin();
    options chosen = {0};
    destination to = {0};
    etwperf_error *error = options_assign(&chosen, &(option_menu){{writing_options}}, assignments);
    error = error ? error : destination_choose(&chosen, path, &text_format, &to);
    error = error ? error : destination_open(&to, path);
    error = error ? error : write_output(&to, r, &(progress){0});
    destination_close(&to);
    options_free(&chosen);
    return memory_run_end(run, error);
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

const char *etwperf_result_note(const etwperf_result *r, size_t index) {
    return r && index < r->notes.count ? r->notes.items[index] : NULL;
}
