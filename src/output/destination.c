#include "output/destination.h"

#include "os/terminal.h"

etwperf_error *destination_choose(const options *o, const char *path, const output_format *default_format,
                                  destination *d) {
    *d = (destination){.settings = output_settings_of(o)};
    etwperf_error *error = output_format_choose(options_text(o, "format", NULL), path, default_format, &d->format);
    return error || !d->format->check_available ? error : d->format->check_available();
}

etwperf_error *destination_open(destination *d, const char *path) {
    os_terminal terminal = path && !text_equal(path, "-") ? (os_terminal){0} : os_terminal_of(OS_STDOUT);
    if (terminal.is_terminal && d->format->is_binary)
        return error_new(ETWPERF_ERROR_USAGE, "%s is not text; write it to a file with -o FILE%s", d->format->name,
                         d->format->extensions[0]);
    d->settings.columns = terminal.columns;
    d->settings.has_colour = terminal.is_terminal && os_terminal_has_colour(OS_STDOUT);
    return sink_open(path, &d->out);
}

etwperf_error *destination_check_inputs(const destination *d, text_list inputs) {
    const char *path = d->out.path;
    for (size_t i = 0; path && i < inputs.count; i++)
        if (os_same_file(path, inputs.items[i]))
            return error_new(ETWPERF_ERROR_USAGE, "-o %s would replace the input", path);
    if (path && (text_ends_with_nocase(path, ".etl") || text_ends_with_nocase(path, ".etl.zip")))
        return error_new(ETWPERF_ERROR_USAGE,
                         "-o %s names a trace, but this writes a result; try a name ending in .csv or .json", path);
    return NULL;
}

static void begin_rows(void *context, const table *heading) {
    destination *d = context;
    d->writer.heading = heading;
    (void)row_writer_prepare(&d->writer);
    if (d->format->begin_rows)
        d->format->begin_rows(&d->writer);
}

static bool write_row(void *context, const cell *cells) {
    destination *d = context;
    d->format->write_row(&d->writer, cells);
    d->writer.row_count++;
    return sink_drain(&d->out);
}

etwperf_error *destination_stream(destination *d, const char *command) {
    if (!d->format->write_row)
        return error_new(ETWPERF_ERROR_USAGE, "%s cannot be written as %s", command, d->format->name);
    d->writer = (row_writer){d->format, command, .out = &d->out.pending};
    d->rows = (row_stream){begin_rows, write_row, d};
    return NULL;
}

etwperf_error *destination_write(destination *d, const result *r) {
    etwperf_error *error = destination_check_inputs(d, r->origin.paths);
    if (!error && !d->rows.row)
        error = output_write(d->format, r, &d->settings, &d->out);
    else if (!error && d->format->end_rows)
        d->format->end_rows(&r->warnings, &d->out.pending);
    return error ? error : sink_commit(&d->out);
}

void destination_close(destination *d) {
    row_writer_free(&d->writer);
    sink_close(&d->out);
}
