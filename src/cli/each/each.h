/* --each: an analysis of every file by itself, in one output. */
#ifndef CLI_EACH_EACH_H
#define CLI_EACH_EACH_H

#include "api/query.h"

extern const option_spec each_options[];

/* Runs the query on each file, and writes all rows to its output. With a format that can go on at any row, they are
 * written on the way, and the result has none. It fails only if no file could be analysed. */
etwperf_error *each_analyse(etwperf_query *q, text_list operands, progress on_progress, result **out);

/* Whether a file had to be left out. */
bool each_left_files_out(const result *r);

/* Files stay as they are; a folder gives the traces at any depth in it, by their extension and in order of name. One
 * that has none stays too, so that it is reported in its turn. */
etwperf_error *each_find_files(arena *memory, text_list operands, text_list *out);

/* Gets one of `r` and `error`, both borrowed. An error names the file. False asks for no more. */
typedef bool each_receiver(void *context, const char *path, const result *r, const etwperf_error *error);

typedef struct {
    text_list paths;
    size_t jobs; /* It analyses this many files at once, and holds only a few results for each. */
    /* With several jobs this is called on other threads. */
    etwperf_error *(*analyse)(void *context, const char *path, result **out);
    each_receiver *receive; /* This is called on the caller's thread, in the order of the paths. */
    void *context;
    progress on_progress;
} each_work;

etwperf_error *each_run(const each_work *work);

/* Appends at most `row_limit` rows of each table of `one` to those of `all`, which gain the first column `trace` and
 * any others that they lack. */
void each_gather_rows(result *all, const result *one, const char *path, size_t row_limit);

#endif
