/* What the public calls share. `--each` also looks inside a query, since it runs one on many threads. */
#ifndef API_QUERY_H
#define API_QUERY_H

#include "etwperf/query.h"
#include "output/destination.h"
#include "query/analysis.h"

struct etwperf_query {
    options options;
    query parsed;
    destination to;
    bool has_output;
    bool is_spent; /* Its output has been written to. */
    result *result;
    etwperf_error *error;

    /* These are for etwperf_query_stream(). */
    row_stream rows;
    etwperf_row_callback *on_row;
    void *row_context;
    table row;
};

/* It remembers that the callback has asked to stop. */
typedef struct {
    etwperf_progress_callback *callback;
    void *context;
    bool is_cancelled;
} progress_relay;

progress progress_of(progress_relay *relay);

/* The error is that `function` was given a NULL among these paths. */
etwperf_error *check_paths(const char *function, const char *const *paths, size_t count);

/* Opens the destination that "output" names, if there is one. */
etwperf_error *open_output(const options *o, const output_format *default_format, destination *to, bool *has_output);

/* Tells the caller that writing begins, and writes the result. */
etwperf_error *write_output(destination *to, const result *r, const progress *on_progress);

#endif
