/* The kernel's part of a timeline: CPU time, counters, samples and wakeups in buckets of equal width. timeline.c fills
 * it in the pass, and kernel_rows.c names and groups it afterwards. */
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
    bool is_wide;
    bool has_samples;
    int64_t latest_sample_ticks;
    id_map threads_by_place;
    ARRAY(thread_tracks *) threads;
    arena memory;
} kernel_timeline;

/* Hands everything to the view. */
void kernel_timeline_finish(kernel_timeline *k);

#endif
