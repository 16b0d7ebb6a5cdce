/* `stat`: counts over one or more runs of a workload. Repeats, means and metrics are here; a back end measures. */
#ifndef MEASURE_STAT_STAT_H
#define MEASURE_STAT_STAT_H

#include "base/progress.h"
#include "measure/workload.h"
#include "query/query.h"
#include "record/plan/plan.h"

typedef struct {
    const os_host *host;
    const char *events; /* Joined by commas. NULL for the usual ones. */
    workload_request workload;
    bool whole_machine;
    uint64_t runs;          /* At least 1. */
    double interval_s;      /* Above 0, the counts are also given for each span of this length. */
    bool publishes;         /* The readings also go out as ETW events. */
    const options *options; /* They hold the sizes of the session, and what goes into `counts`. */
    query counts;           /* stat_run() fills this in, with the keys, the processes and the table options. */
    progress on_progress;
    void (*on_run)(const workload *w, uint64_t run); /* It is called just before each run, and may be NULL. */
} stat_request;

typedef struct {
    /* Adds what stands in the way, and changes nothing. An error means that it cannot work here at all. */
    etwperf_error *(*check)(const stat_request *request, warnings *problems);

    /* Launches, runs and finishes the workload once. The result has the table `counters`, and with an interval
     * `intervals`: key columns, then amounts, which are null where nothing was measured. Metric columns are ignored.
     * `*out` stays NULL if an interruption came before the run. */
    etwperf_error *(*measure)(const stat_request *request, workload *w, result **out);
} stat_backend;

extern const stat_backend etw_stat_backend;
extern const stat_backend perf_stat_backend;

/* What the back end on Windows records for one run. */
record_request stat_recording_of(const stat_request *request);

/* `*status` is the first of the command's that was not 0. `*out` stays NULL if an interruption came before any run. */
etwperf_error *stat_run(const stat_backend *backend, stat_request *request, result **out, int *status);

/* Fills `out`, which is empty, from the `counters` of each run. One run keeps its rows. Over several, rows match by
 * name in any letter case, since ids change; amounts are means, in which an absent row counts as 0; and `runs` and
 * NAME.spread_pct, the sample's standard deviation over the mean, are added. */
void stat_combine(const table *const *runs, size_t run_count, table *out);

/* `stat --etw`: writes an event for each counter in each row of `intervals`, which is by process. `origin` is the
 * FILETIME that its times count from. */
etwperf_error *publish_readings(const os_host *host, const table *intervals, int64_t origin);

#endif
