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
} output_settings;

typedef struct output_format output_format;

/* A table that is written row by row. */
typedef struct {
    const output_format *format;
    const char *command;
    const table *heading;
    size_t row_count; /* How many have been written. */
    buffer *out;
    ARRAY(buffer) openings; /* Each is what the format writes before a column's cell in every row. */
} row_writer;

struct output_format {
    const char *name;
    const char *extensions[3]; /* These pick it for -o. The unused ones are NULL. */
    bool shows_tables;
    bool shows_stacks;
    bool shows_series;
    bool is_binary;
    etwperf_error *(*check_available)(void); /* NULL if every build has the format. */
    /* Without this, a format that shows tables writes the main one row by row. */
    void (*write)(const result *r, const output_settings *settings, sink *out);

    /* A format can stream rows if it has `write_row`. The other three may be NULL. */
    void (*open_cell)(const table *t, size_t column_index, buffer *opening);
    void (*begin_rows)(const row_writer *w);
    void (*write_row)(const row_writer *w, const cell *cells);
    void (*end_rows)(const warnings *w, buffer *out);
};

extern const output_format text_format, csv_format, tsv_format, json_format, jsonl_format, pprof_format, folded_format;
extern const output_format html_format, trace_event_format, markdown_format;

/* The list ends with NULL. */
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

/* Fills in the writer's `openings` for its heading. Free the writer even if that runs out of memory. */
bool row_writer_prepare(row_writer *w);
void row_writer_free(row_writer *w);

/* A `begin_rows` that writes the names of the columns as a row. */
void output_write_names(const row_writer *w);

/* These pieces of JSON serve the formats that embed it too. The member "warnings" comes with a comma before it. */
void json_append_cell(buffer *out, cell value);
void json_append_warnings(buffer *out, const warnings *w);

#endif
