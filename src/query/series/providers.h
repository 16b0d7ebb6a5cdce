/* The series that other programs counted. In a trace they come from WindowsPerf's app and driver, and from `etwperf
 * stat
 * --etw`. Each has an axis of its own, since the first two report the same counts. */
#ifndef QUERY_SERIES_PROVIDERS_H
#define QUERY_SERIES_PROVIDERS_H

#include "events/own_reading.h"
#include "query/analysis.h"
#include "query/series/round_tally.h"
#include "wperf/app_rounds.h"

/* `stat --etw` logs its counts after the run and in no set order, so all are held until the trace ends. */
typedef struct {
    uint64_t start_time;
    uint64_t end_time;
    size_t arrival;
    wperf_count count;
} own_count;

/* Zero it to start. */
typedef struct {
    const etl_trace *trace;
    timeline_view view;
    app_rounds app;
    driver_rounds driver;
    ARRAY(own_count) own_counts;
    round_tally of_app;
    round_tally of_driver;
    round_tally of_own;
    uint64_t events;
    uint64_t malformed;
    dict strings;
    buffer text;
} provider_timeline;

/* Opens `p->view` on the task's result, and listens to its model. */
etwperf_error *provider_timeline_start(provider_timeline *p, analysis_task *task);

/* Hands everything to the view, and finishes that. */
etwperf_error *provider_timeline_finish(provider_timeline *p);

void provider_timeline_free(provider_timeline *p);

/* Adds the counts in a file that `wperf stat` wrote to the task's result. It can serve as an analysis's `read_wperf`.
 */
etwperf_error *series_read_wperf(analysis_task *task, input_file *source);

#endif
