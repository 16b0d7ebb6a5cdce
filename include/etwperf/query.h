/* Asking questions: open an input once, and run any number of analyses on it in one pass.
 *
 * Use an input or a query from one thread at a time. Callbacks come on the thread that made the call. */
#ifndef ETWPERF_QUERY_H
#define ETWPERF_QUERY_H

#include "etwperf/result.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct etwperf_input etwperf_input;
typedef struct etwperf_query etwperf_query;

/* The analyses and the output formats of this library. Each call gives NULL past the end. */
ETWPERF_API const char *etwperf_analysis_name(size_t index);
ETWPERF_API const char *etwperf_analysis_summary(size_t index);
ETWPERF_API const char *etwperf_format_name(size_t index);

/* Long work calls this often. `activity` is a word such as "Reading", and `total` is 0 if it is unknown. "Writing"
 * comes once, before the first result goes to its output. Return 0 to go on. Anything else makes the call under way
 * fail with ETWPERF_ERROR_CANCELLED; an input can be used again after that. Wherever one is asked for, it may be NULL.
 */
typedef int etwperf_progress_callback(void *context, const char *activity, uint64_t done, uint64_t total);

/* Paths are UTF-8, and name traces or WindowsPerf's files; "-" is standard input. Traces that are the sessions of one
 * recording are read as one. What comes through a pipe is copied to a temporary file. */
ETWPERF_API etwperf_error *etwperf_input_open(const char *const *paths, size_t path_count,
                                              etwperf_progress_callback *on_progress, void *context,
                                              etwperf_input **out);

/* Accepts NULL. Results stay valid. */
ETWPERF_API void etwperf_input_close(etwperf_input *input);

/* `analysis` and `options` are as for etwperf_analyze(). These options say what becomes of the result:
 *
 *   "output=FILE"  The run writes it there, or to standard output for "-". The file is replaced only once it is
 *                  complete, and never if it is an input. This is the only way to the format trace-event.
 *   "format=NAME"  This is by default the one of the output's extension. The result holds only what that format shows.
 *   "stacks"       The result also holds call stacks, as that of `report` always does. */
ETWPERF_API etwperf_error *etwperf_query_create(const char *analysis, const char *const *options, etwperf_query **out);

/* `row` is a table of one row, borrowed for the call. Return 0 for more; anything else ends the rows without an error.
 */
typedef int etwperf_row_callback(void *context, const etwperf_table *row);

/* "dump" has too many rows to hold, so it needs either an output or this callback. Its result then has only warnings.
 */
ETWPERF_API etwperf_error *etwperf_query_stream(etwperf_query *query, etwperf_row_callback *on_row, void *context);

/* Answers all the queries in one pass. It fails only if the input cannot be read or the work is cancelled: what goes
 * wrong with one query comes from etwperf_query_take_result(). A query without an output can be run again. */
ETWPERF_API etwperf_error *etwperf_run(etwperf_input *input, etwperf_query *const *queries, size_t query_count,
                                       etwperf_progress_callback *on_progress, void *context);

/* Gives the caller the result of the last run, or else returns the query's error. */
ETWPERF_API etwperf_error *etwperf_query_take_result(etwperf_query *query, etwperf_result **out);

/* Accepts NULL. */
ETWPERF_API void etwperf_query_free(etwperf_query *query);

/* A regression outranks a limit that could not be measured. */
typedef enum etwperf_gate {
    ETWPERF_GATE_PASSED = 0,
    ETWPERF_GATE_NOT_MEASURED = 1,
    ETWPERF_GATE_FAILED = 2
} etwperf_gate;

/* Does what `etwperf compare` does. Each path is one run: a trace, a file of WindowsPerf, or saved JSON. `options` are
 * the command's, such as "fail-if=ipc<-3%", and may include "output" and "format" as above. `gate` may be NULL. */
ETWPERF_API etwperf_error *etwperf_compare(const char *const *old_paths, size_t old_count, const char *const *new_paths,
                                           size_t new_count, const char *const *options,
                                           etwperf_progress_callback *on_progress, void *context, etwperf_result **out,
                                           etwperf_gate *gate);

#ifdef __cplusplus
}
#endif

#endif
