#include "output/format.h"

#include "base/choices.h"

enum { TEXT_ROWS = 25 };

const output_format *const output_formats[] = {
    &text_format,  &csv_format,    &tsv_format,  &json_format,        &jsonl_format, &markdown_format,
    &pprof_format, &folded_format, &html_format, &trace_event_format, NULL,
};

const option_spec output_options[] = {
    {"format", 0, OPTION_TEXT, "FORMAT", "How to write the result"},
    {"output", 'o', OPTION_PATH, "FILE", "Write to a file, whose extension picks the format"},
    {"table", 0, OPTION_TEXT, "NAME", "Only this table of the result"},
    {0},
};

static etwperf_error *refuse_format(const char *name) {
    choice_list known = {.nearest.typed = name};
    for (const output_format *const *format = output_formats; *format; format++)
        choices_offer(&known, (*format)->name);
    return choices_explain(&known, "formats", error_new(ETWPERF_ERROR_USAGE, "there is no format '%s'", name));
}

etwperf_error *output_format_choose(const char *name, const char *path, const output_format *otherwise,
                                    const output_format **out) {
    *out = otherwise;
    size_t longest = 0;
    for (const output_format *const *format = output_formats; *format; format++) {
        if (name && text_equal_nocase((*format)->name, name)) {
            *out = *format;
            return NULL;
        }
        for (size_t i = 0; path && i < COUNT_OF((*format)->extensions) && (*format)->extensions[i]; i++) {
            const char *extension = (*format)->extensions[i];
            if (strlen(extension) > longest && text_ends_with_nocase(path, extension)) {
                longest = strlen(extension);
                *out = *format;
            }
        }
    }
    return name ? refuse_format(name) : NULL;
}

output_settings output_settings_of(const options *o) {
    uint64_t top = options_count(o, "top", TEXT_ROWS);
    return (output_settings){.table_name = options_text(o, "table", NULL),
                             .rows_were_asked = options_have(o, "top"),
                             .text_rows = top && top < SIZE_MAX ? (size_t)top : SIZE_MAX};
}

const table *output_main_table(const result *r, const output_settings *settings) {
    if (settings->table_name)
        return result_find_table(r, settings->table_name);
    return r->tables.count ? r->tables.items[0] : NULL;
}

static etwperf_error *refuse_table(const result *r, const char *name) {
    buffer names = {0};
    for (size_t i = 0; i < r->tables.count; i++)
        text_join(&names, ", ", r->tables.items[i]->name);
    etwperf_error *error = error_new(ETWPERF_ERROR_USAGE, "%s has no table '%s'. Its tables are %s", r->command, name,
                                     names.size ? buffer_text(&names) : "none");
    buffer_free(&names);
    return error;
}

void output_write_names(const row_writer *w) {
    cell *names = memory_zeroed(w->heading->columns.count + 1, sizeof *names);
    for (size_t i = 0; names && i < w->heading->columns.count; i++)
        names[i] = cell_text(w->heading->columns.items[i].name);
    if (names)
        w->format->write_row(w, names);
    free(names);
}

bool row_writer_prepare(row_writer *w) {
    row_writer_free(w);
    if (w->format->open_cell && !array_extend_to(&w->openings, w->heading->columns.count))
        return false;
    for (size_t i = 0; i < w->openings.count; i++)
        w->format->open_cell(w->heading, i, &w->openings.items[i]);
    return true;
}

void row_writer_free(row_writer *w) {
    for (size_t i = 0; i < w->openings.count; i++)
        buffer_free(&w->openings.items[i]);
    array_free(&w->openings);
}

static void write_by_row(row_writer w, sink *out) {
    cell *cells = row_writer_prepare(&w) ? memory_zeroed(w.heading->columns.count + 1, sizeof *cells) : NULL;
    if (w.format->begin_rows)
        w.format->begin_rows(&w);
    for (; cells && w.row_count < w.heading->row_count && sink_drain(out); w.row_count++) {
        for (size_t i = 0; i < w.heading->columns.count; i++)
            cells[i] = table_get(w.heading, w.row_count, i);
        w.format->write_row(&w, cells);
    }
    free(cells);
    row_writer_free(&w);
}

etwperf_error *output_write(const output_format *format, const result *r, const output_settings *settings, sink *out) {
    if (!format->shows_tables && !(format->shows_stacks && r->profiles.count))
        return error_new(ETWPERF_ERROR_USAGE, "this result of %s cannot be written as %s", r->command, format->name);
    const table *main_table = output_main_table(r, settings);
    if (format->shows_tables && settings->table_name && !main_table)
        return refuse_table(r, settings->table_name);
    if (format->write)
        format->write(r, settings, out);
    else if (main_table)
        write_by_row((row_writer){format, r->command, main_table, .out = &out->pending}, out);
    return memory_check();
}
