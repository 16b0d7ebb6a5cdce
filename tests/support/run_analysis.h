/* Running an analysis below the public API, where a test can pick the shapes that it wants. */
#ifndef TESTS_SUPPORT_RUN_ANALYSIS_H
#define TESTS_SUPPORT_RUN_ANALYSIS_H

#include "analysis/registry.h"
#include "query/runner.h"

static inline etwperf_error *run_analysis(const analysis_kind *kind, options *o, unsigned wants, text_list paths,
                                          const row_stream *rows, result **out) {
    query q;
    *out = NULL;
    etwperf_error *error = query_parse(kind, o, wants, &q);
    q.rows = rows;
    return error ? error : run_query(&q, paths, (progress){0}, out);
}

#endif
