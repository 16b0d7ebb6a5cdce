/* The kernel's part of a timeline: CPU time, counters, samples and wakeups in buckets of equal width. */
#ifndef ANALYSIS_TIMELINE_KERNEL_H
#define ANALYSIS_TIMELINE_KERNEL_H

#include "analysis/timeline/view.h"
#include "query/analysis.h"

typedef struct kernel_timeline kernel_timeline;

/* Listens to the job's model. Destroy it even after an error. */
etwperf_error *kernel_timeline_start(analysis_job *job, timeline_view *view, kernel_timeline **out);

/* Whether the trace has switches or samples at all. */
bool kernel_timeline_has_events(const kernel_timeline *k);

/* Hands everything to the view. */
etwperf_error *kernel_timeline_finish(kernel_timeline *k);

/* Accepts NULL. */
void kernel_timeline_destroy(kernel_timeline *k);

#endif
