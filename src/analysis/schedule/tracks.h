/* The counter tracks that go with exported slices: load, wakeups, counters and their metrics, in equal steps. */
#ifndef ANALYSIS_SCHEDULE_TRACKS_H
#define ANALYSIS_SCHEDULE_TRACKS_H

#include "model/model.h"
#include "query/slices.h"
#include "result/table.h"

typedef struct {
    int64_t busy_ticks;
    uint64_t wakeups;
    uint64_t counters[ETL_MAX_COUNTERS];
} schedule_step;

typedef struct {
    int64_t from_ticks;
    int64_t to_ticks;
    int64_t step_ticks;
    ARRAY(schedule_step) steps;
} schedule_tracks;

/* False when out of memory. */
bool schedule_tracks_init(schedule_tracks *t, const etl_trace *trace, int64_t from_ticks, int64_t to_ticks);

void schedule_tracks_add_slice(schedule_tracks *t, const model_switch *event);
void schedule_tracks_add_wakeup(schedule_tracks *t, int64_t ticks);

/* Where a step starts; for one past the last, where that ends. */
int64_t schedule_tracks_start(const schedule_tracks *t, size_t step);

/* Gives an empty table a row for each step and a column for each track. Counts become rates. */
void schedule_tracks_fill(const schedule_tracks *t, const etl_trace *trace, const model *m, size_t counter_count,
                          table *out);

#endif
