/* The kernel's part of a timeline: CPU time, counters, samples and wakeups in buckets of equal width. kernel.c fills it
 * in the pass, and kernel_rows.c names and groups it afterwards. */
#ifndef ANALYSIS_TIMELINE_KERNEL_H
#define ANALYSIS_TIMELINE_KERNEL_H

#include "query/analysis.h"
#include "query/series/view.h"
#include "query/slice_tally.h"

enum { TRACK_TIME, TRACK_COUNTED_TIME, TRACK_SWITCHES, TRACK_WAKEUPS, TRACK_COUNTERS };

/* What one thread did, on one CPU if they are kept apart. Times are in ticks. */
typedef struct {
    uint32_t thread;
    uint32_t cpu;
    series_track tracks[TRACK_COUNTERS + ETL_MAX_COUNTERS];
    ARRAY(series_track) samples; /* There is one for each period. */
} thread_tracks;

typedef struct {
    analysis_task *task;
    timeline_view *view;
    series_axis axis; /* The view gets a copy if there is anything on it. */
    slice_tally slices;
    time_grid sample_grid; /* Samples come out of order, so they keep their own place on the slices' grid. */
    bool keeps_cpus_apart;
    bool has_samples;
    int64_t latest_sample_ticks;
    id_map threads_by_place;
    ARRAY(thread_tracks *) threads;
    arena memory;
} kernel_timeline;

/* Listens to the task's model. `k` is zeroed; free it even after an error. */
etwperf_error *kernel_timeline_start(kernel_timeline *k, analysis_task *task, timeline_view *view);

/* Closes every track, and lays out the buckets. */
void kernel_timeline_close(kernel_timeline *k);

/* Does that, and hands everything to the view. */
void kernel_timeline_finish(kernel_timeline *k);

void kernel_timeline_free(kernel_timeline *k);

#endif
