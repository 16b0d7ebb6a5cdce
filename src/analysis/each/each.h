/* One analysis over many files, each by itself. */
#ifndef ANALYSIS_EACH_EACH_H
#define ANALYSIS_EACH_EACH_H

#include "query/analysis.h"

/* Files stay as they are; a folder gives the traces at any depth in it, by their extension and in order of name. One
 * that has none stays too, so that it is reported in its turn. */
etwperf_error *each_find_files(arena *memory, text_list operands, text_list *out);

/* Gets one of `r` and `error`, both borrowed. An error names the file. False asks for no more. */
typedef bool each_receiver(void *context, const char *path, const result *r, const etwperf_error *error);

/* Analyses as many of the request's paths at once as --jobs says, and holds only a few results for each job.
 * `receive` is called on this thread, in the order of the paths. Streamed rows come from one file at a time. */
etwperf_error *each_run(const analysis_request *request, each_receiver *receive, void *context);

/* Appends at most `row_limit` rows of each table of `one` to those of `all`, which gain the first column `trace` and
 * any others that they lack. */
void each_gather_rows(result *all, const result *one, const char *path, size_t row_limit);

#endif
