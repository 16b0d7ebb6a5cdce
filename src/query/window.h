/* The part of a trace that --from and --to select. */
#ifndef QUERY_WINDOW_H
#define QUERY_WINDOW_H

#include "base/options.h"
#include "etl/trace.h"

typedef struct {
    int64_t from_ticks; /* Included. Without the options, the two lie beyond every record. */
    int64_t to_ticks;   /* Not included. */
    double from_s;      /* These two are held to the trace's duration. */
    double to_s;
} time_window;

/* Checks the options alone, so that a mistake shows before a trace is opened. */
etwperf_error *window_check(const options *o);

/* Warns if it lies beyond the trace. */
time_window window_of(const etl_trace *trace, const options *o, warnings *w);

static inline bool window_holds(const time_window *window, int64_t ticks) {
    return ticks >= window->from_ticks && ticks < window->to_ticks;
}

/* What rates divide by. */
static inline double window_seconds(const time_window *window) {
    return window->to_s - window->from_s;
}

#endif
