/* Adds up the slices between context switches by thread, by CPU and, if asked, by bucket of time. */
#ifndef QUERY_SLICE_TALLY_H
#define QUERY_SLICE_TALLY_H

#include "model/model.h"
#include "query/window.h"

typedef struct {
    int64_t ticks;
    uint64_t counters[ETL_MAX_COUNTERS];
} slice_part;

/* The part of the switch's slice in [from_ticks, to_ticks), with counters in proportion to time. The parts in adjacent
 * ranges add up to the whole exactly. False if none of it lies there. */
bool slice_cut(const model_switch *event, int64_t from_ticks, int64_t to_ticks, slice_part *part);

/* Buckets of equal width. The first also takes all that comes before it, and the last all that comes after it, so that
 * a damaged time cannot cost much. A zeroed grid has one bucket. */
typedef struct {
    int64_t origin_ticks;
    double ticks_per_bucket;
    uint64_t last_bucket;
    /* These are the bucket that was last sought, and its bounds. */
    uint64_t bucket;
    int64_t from_ticks;
    int64_t to_ticks;
} time_grid;

int64_t time_grid_start(const time_grid *grid, uint64_t bucket);
void time_grid_find(time_grid *grid, int64_t ticks);

static inline uint64_t time_grid_seek(time_grid *grid, int64_t ticks) {
    if (ticks < grid->from_ticks || ticks >= grid->to_ticks)
        time_grid_find(grid, ticks);
    return grid->bucket;
}

/* What one thread did on one CPU in one bucket. */
typedef struct {
    uint32_t thread; /* model_thread() names it after the pass. */
    uint16_t cpu;    /* It is 0 unless CPUs are kept apart. */
    bool has_time;   /* Without these two, a 0 below means that nothing was measured. */
    bool has_counters;
    uint64_t bucket;
    uint64_t switches;
    uint64_t wakeups;
    uint64_t ticks;
    uint64_t counted_ticks;
    uint64_t counters[ETL_MAX_COUNTERS];
} slice_sums;

/* Zero it, and set the first group of fields. */
typedef struct {
    time_window window;
    time_grid grid;
    bool keeps_cpus_apart;
    bool skips_idle;
    bool pools_threads; /* Nothing tells threads apart but being Idle's, so one stands in for the others. */
    /* If it is set, this gets the sums of a thread's bucket once they are complete, and the tally keeps none. */
    void (*on_sums)(void *context, const slice_sums *sums);
    void *context;

    ARRAY(slice_sums *) sums; /* They are complete after slice_tally_finish(), in no particular order. */
    bool has_switches;
    size_t counter_count; /* The first slice that has counters decides this. */
    int64_t latest_ticks; /* This is the time of the last switch. */
    struct {
        uint64_t count;
        uint64_t ticks;
    } by_status[SLICE_NONE]; /* These cover every process. */

    id_map by_place;
    const thread *stand_in;
    slice_sums *running[ETL_MAX_CPUS]; /* It saves looking up the thread that leaves a CPU. */
    slice_sums spare;                  /* It takes what there is no memory for. */
    arena memory;
} slice_tally;

/* The thread that this one's work is counted under. */
static inline const thread *slice_tally_pool(slice_tally *tally, const thread *t) {
    if (!tally->pools_threads || !t->process->pid || !t->process->is_described)
        return t;
    tally->stand_in = tally->stand_in ? tally->stand_in : t;
    return tally->stand_in;
}

/* Has the tally take every switch of the model. */
etwperf_error *slice_tally_listen(slice_tally *tally, model *m);

/* These are the two halves of taking a switch, for a caller that picks among them. */
void slice_tally_add_slice(slice_tally *tally, const model_switch *event, time_span within);
void slice_tally_add_arrival(slice_tally *tally, const model_switch *event);

/* A slice with another number of counters counts for time only, since which is which would be a guess. */
static inline slice_status slice_tally_status(const slice_tally *tally, const model_switch *event) {
    bool fits = event->status != SLICE_COUNTED || event->counter_count == tally->counter_count;
    return fits ? event->status : SLICE_NO_COUNTERS;
}

/* Hands the sums that are still open to `on_sums`, and frees what only the pass needed. */
void slice_tally_finish(slice_tally *tally);

/* Warns of the slices that were left out or lack counters, and of counters that cannot be trusted. */
void slice_tally_warn(const slice_tally *tally, const sample_sources *sources, warnings *w);

void slice_tally_free(slice_tally *tally);

#endif
