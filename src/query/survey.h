/* What must be known before the pass, and so takes a pass of its own: the descriptions of events, which a trace may
 * give last, and the spans of --during. Each is read only if it is asked for, and then once. */
#ifndef QUERY_SURVEY_H
#define QUERY_SURVEY_H

#include "events/describe/describe.h"
#include "query/window.h"

typedef struct {
    time_span span;
    uint64_t operations; /* See model_mark. */
    const char *process;
    uint32_t pid;
    uint32_t thread;
} found_span;

typedef struct named_spans {
    struct named_spans *next;
    const char *pattern;
    ARRAY(found_span) found; /* These two are in order of their starts. */
    ARRAY(time_span) times;
    warnings warnings;
} named_spans;

/* Zero it, and set `trace`. */
typedef struct {
    etl_trace *trace;
    event_catalog *catalog;
    named_spans *spans;
    arena memory;
} trace_survey;

/* The results last as long as the survey. */
etwperf_error *survey_catalog(trace_survey *s, event_catalog **out);

/* It is an error if no span's name matches. */
etwperf_error *survey_spans(trace_survey *s, const char *pattern, const named_spans **out);

void survey_free(trace_survey *s);

#endif
