/* The part of a trace that --from and --to select. */
#ifndef QUERY_WINDOW_H
#define QUERY_WINDOW_H

#include "etl/trace.h"

typedef struct {
    int64_t from_ticks; /* The start is included. Without the options, both ends lie beyond every record. */
    int64_t to_ticks;   /* The end is not included. */
    double from_s;      /* In seconds, both ends are held to the trace's duration. */
    double to_s;
} time_window;

static inline bool window_holds(const time_window *window, int64_t ticks) {
    return ticks >= window->from_ticks && ticks < window->to_ticks;
}

/* What rates divide by. */
static inline double window_seconds(const time_window *window) {
    return window->to_s - window->from_s;
}

#endif
