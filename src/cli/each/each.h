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

#endif
