/* The formats of a result. Each knows shapes, never analyses. */
#ifndef OUTPUT_FORMAT_H
#define OUTPUT_FORMAT_H

#include "base/options.h"
#include "output/sink.h"
#include "result/result.h"

typedef struct {
    const char *table_name; /* The one table to write; NULL for the format's usual ones. */
    size_t text_rows;       /* Text stops after this many rows of a table. */
    bool rows_were_asked;   /* --top was given. */
    unsigned columns;       /* The width to fit text into; 0 for no limit. */
    bool has_colour;
    const char *subject;   /* For the heading of a page: the inputs, and the options that leave some of them out. */
    const char *selection; /* Both may be NULL. */
} output_settings;

typedef struct {
    const char *name;
    const char *extensions[3]; /* These pick it for -o. The unused ones are NULL. */
    bool shows_tables;
    bool shows_stacks;
    bool shows_series;
    bool is_binary;
    etwperf_error *(*check_available)(void); /* NULL if every build has the format. */
    etwperf_error *(*write)(const result *r, const output_settings *settings, sink *out);

    /* For streamed rows, if `write_row` is not NULL. The other two may be. */
    void (*begin_rows)(const char *command, const table *heading, buffer *out);
    void (*write_row)(const table *heading, const cell *cells, size_t row_number, buffer *out);
    void (*end_rows)(const warnings *w, buffer *out);
} output_format;

extern const output_format text_format, csv_format, tsv_format, json_format, jsonl_format, pprof_format, folded_format;
extern const output_format html_format, trace_event_format;
extern const output_format markdown_format;

/* Ends with NULL. */
extern const output_format *const output_formats[];

/* format, output, table */
extern const option_spec output_options[];

/* Chooses by name if `name` is not NULL, else by the extension of `path`, else `otherwise`. */
etwperf_error *output_format_choose(const char *name, const char *path, const output_format *otherwise,
                                    const output_format **out);

/* Settings for a file or pipe, from --table and --top. */
output_settings output_settings_of(const options *o);

/* Checks that the result has what the format and the settings ask for, and writes it. The caller commits. */
etwperf_error *output_write(const output_format *format, const result *r, const output_settings *settings, sink *out);

/* The table that a format of one table writes. NULL if the result has none. */
const table *output_main_table(const result *r, const output_settings *settings);

#endif
