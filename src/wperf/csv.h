/* WindowsPerf's timeline CSV, as it wrote it or as a spreadsheet saved it again. Errors give the line. */
#ifndef WPERF_CSV_H
#define WPERF_CSV_H

#include "base/dict.h"
#include "base/warnings.h"
#include "os/text_reader.h"
#include "wperf/round.h"

typedef enum { CSV_EMPTY, CSV_FOREIGN, CSV_COUNT, CSV_TICKS, CSV_METRIC } csv_role;

typedef struct {
    csv_role role;
    wperf_owner owner;
    const char *name;
    uint64_t sum; /* Of the rounds so far, to know a row of totals by. */
} csv_column;

/* To start, zero it and set the first four fields. */
typedef struct {
    text_reader *text;
    dict *strings;
    warnings *warnings;
    char delimiter;
    char decimal_mark;
    bool line_ends_in_delimiter;
    bool rows_end_in_delimiter;
    double interval_s; /* The pause that was asked for. */
    uint64_t line_number;
    uint64_t blank_lines; /* Before the current line. */
    uint64_t row_spacing; /* The blank lines before the first round. Doubled line ends put them before each. */
    uint64_t round_count;
    buffer line;
    ARRAY(const char *) cells; /* Without the empty ones at the end. They point into `line`. */
    ARRAY(csv_column) columns;
    size_t needed_cells; /* Up to the last column that is wperf's. */
} wperf_csv;

/* Returns the delimiter if this line is the first of the CSV, and otherwise 0. */
char wperf_csv_delimiter(const char *line);

/* Reads from the second line to the column names. */
etwperf_error *wperf_csv_read_head(wperf_csv *csv);

/* Adds the next line to `round`, or sets `*more` to false. */
etwperf_error *wperf_csv_read_round(wperf_csv *csv, wperf_round *round, bool *more);

void wperf_csv_free(wperf_csv *csv);

#endif
