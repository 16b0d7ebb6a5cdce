/* What changed between results of one kind, and whether that passes a gate. */
#ifndef COMPARE_COMPARE_H
#define COMPARE_COMPARE_H

#include "base/options.h"
#include "base/progress.h"
#include "query/event_filter.h"
#include "result/result.h"

typedef enum { SIDE_OLD, SIDE_NEW, SIDE_COUNT } side;

/* In rising order of precedence: a script that forgives a machine without counters must not forgive a regression. */
typedef enum { GATE_PASSED, GATE_NOT_MEASURED, GATE_FAILED } gate_outcome;

typedef struct {
    const char *name; /* For messages. */
    side side;
    result *result;
    bool is_saved; /* The options have not been applied to it. */
} compare_input;

/* These are --analysis, --fail-if, --min-share, --share, --inline and --column. */
extern const option_spec compare_options[];

/* The table of a result that can be compared, or NULL if it has none. */
const table *compare_main_table(const result *r);

/* Checks the options alone, so that a mistake shows before a trace is opened. */
etwperf_error *compare_check_options(const options *o);

/* Each side needs at least one input. The result borrows nothing. Without limits the gate passes. */
etwperf_error *compare_results(const compare_input *inputs, size_t input_count, const options *o, result **out,
                               gate_outcome *outcome);

/* The same for traces, wperf files and saved results, each of which is one run. */
etwperf_error *compare_files(const text_list paths[SIDE_COUNT], options *o, progress on_progress, result **out,
                             gate_outcome *outcome);

/* Appends the names of the analyses that can be compared, with commas. */
void compare_append_analyses(buffer *out);

#endif
