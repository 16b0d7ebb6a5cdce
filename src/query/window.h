/* The part of a trace that --from, --to and --during select. */
#ifndef QUERY_WINDOW_H
#define QUERY_WINDOW_H

#include "etl/trace.h"

typedef struct {
    int64_t from_ticks; /* The start is included, and the end is not. */
    int64_t to_ticks;
} time_span;

typedef struct {
    time_span span;
    int64_t earlier_ticks; /* The length of all the parts before it. */
} window_part;

typedef struct {
    int64_t from_ticks; /* The start is included. Without the options, both ends lie beyond every record. */
    int64_t to_ticks;   /* The end is not included. */
    double from_s;      /* Without --during, both ends in seconds are held to the trace's duration. */
    double to_s;
    const window_part *spans; /* With --during, only these parts between the ends count. Otherwise it is NULL. */
    size_t span_count;
    double skipped_s; /* The time between those parts. */
} time_window;

/* `to_s` is 0 for no end. Warns if the window lies beyond the trace. */
time_window window_of(const etl_trace *trace, double from_s, double to_s, warnings *w);

/* Keeps only the time inside the spans, which are in order of their starts and may overlap. */
void window_keep_spans(time_window *window, const etl_trace *trace, const time_span *spans, size_t count,
                       arena *memory);

/* The first part of the window that ends after `ticks`. If there is none, both its ends are INT64_MAX. */
time_span window_part_after(const time_window *window, int64_t ticks);

/* Goes through the window's parts that hold any time from `first` to `last`, both included. They are not cut. */
#define FOR_EACH_WINDOW_PART(part, window, first, last) \
    for (time_span part = window_part_after(window, first); (part).from_ticks <= (last); \
         (part) = window_part_after(window, (part).to_ticks))

static inline bool window_holds(const time_window *window, int64_t ticks) {
    return ticks >= window->from_ticks && ticks < window->to_ticks &&
           (!window->spans || window_part_after(window, ticks).from_ticks <= ticks);
}

int64_t window_overlap_of_spans(const time_window *window, int64_t from_ticks, int64_t to_ticks);

/* How many ticks of a stretch of time lie in the window. */
static inline int64_t window_overlap(const time_window *window, int64_t from_ticks, int64_t to_ticks) {
    from_ticks = MAX_OF(from_ticks, window->from_ticks);
    to_ticks = MIN_OF(to_ticks, window->to_ticks);
    if (from_ticks >= to_ticks)
        return 0;
    return window->spans ? window_overlap_of_spans(window, from_ticks, to_ticks) : to_ticks - from_ticks;
}

/* What rates divide by. */
static inline double window_seconds(const time_window *window) {
    return window->to_s - window->from_s - window->skipped_s;
}

#endif
