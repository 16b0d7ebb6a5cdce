/* The part of a timeline that providers logged: WindowsPerf's app and driver, and `etwperf stat --etw`. Each has an
 * axis of its own, since the first two report the same counts. */
#ifndef QUERY_SERIES_PROVIDERS_H
#define QUERY_SERIES_PROVIDERS_H

#include "query/analysis.h"
#include "query/series/round_tally.h"
#include "wperf/app_rounds.h"
#include "wperf/own_rounds.h"

/* Zero it to start. */
typedef struct {
    const etl_trace *trace;
    timeline_view view;
    app_rounds app;
    driver_rounds driver;
    own_rounds own;
    round_tally of_app;
    round_tally of_driver;
    round_tally of_own;
    uint64_t events;
    uint64_t malformed;
    dict strings;
} provider_timeline;

/* Opens `p->view` on the task's result, and listens to its model. */
etwperf_error *provider_timeline_start(provider_timeline *p, analysis_task *task);

/* Hands everything to the view, and finishes that. */
etwperf_error *provider_timeline_finish(provider_timeline *p);

void provider_timeline_free(provider_timeline *p);

#endif
