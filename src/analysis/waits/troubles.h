/* The waits that someone is likely to have felt. Most blocked time belongs to threads that have nothing to do. */
#ifndef ANALYSIS_WAITS_TROUBLES_H
#define ANALYSIS_WAITS_TROUBLES_H

#include "analysis/waits/waits.h"
#include "query/slice_tally.h"

typedef struct {
    /* These are the waits that no later one is as long as. So the longest since any moment is among them. */
    ARRAY(single_wait) records;
    single_wait stall;      /* The longest time that it was blocked for a reason other than having no work. */
    single_wait open_stall; /* The same, if the trace ended during it. */
    single_wait longest_ready;
    uint64_t ready_ticks;
} thread_troubles;

typedef struct {
    model_mark mark;
    single_wait longest; /* Its `ticks` is 0 if the thread had no wait worth telling of. */
} ui_delay;

/* Zero it, and set `task`. */
typedef struct {
    analysis_task *task;
    ARRAY(thread_troubles) threads;
    ARRAY(ui_delay) delays;
    int64_t last_ticks; /* When the latest wait ended. */
} troubles;

etwperf_error *troubles_listen(troubles *t);

/* Adds the tables `delays`, `starved` and `stalls`. Returns whether any of them has a row. */
bool troubles_add_tables(troubles *t, wait_namer *namer, const slice_tally *slices, bool has_wakers, bool is_shown);

void troubles_free(troubles *t);

#endif
