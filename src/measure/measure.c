#include "measure/measure.h"

static void read_counters(void *context) {
    const recorder *r = context;
    r->host->switch_every_cpu();
}

static bool is_measuring(void *context) {
    return recorder_is_running(context);
}

/* A runtime that we watched from its start to its exit has named all its methods. */
static bool needs_rundown(const recorder *r, const workload *w) {
    bool saw_everything = w->program && w->ending == ENDED_BY_EXIT && !w->processes.count && !r->plan.is_ring;
    return !saw_everything && r->host->interruption() != OS_CLOSING;
}

etwperf_error *measure_workload(recorder *r, workload *w, const measure_settings *settings) {
    w->has_run = false;
    etwperf_error *error = recorder_start(r);
    if (error)
        return error;
    if (settings->on_started)
        settings->on_started(settings->context, r, w);
    workload_watcher watcher = {r, settings->reading_interval_s,
                                settings->reading_interval_s > 0 ? read_counters : NULL, is_measuring};
    error = workload_launch(w);
    if (!error)
        error = workload_run(w, &watcher);
    if (w->has_run)
        error = recorder_stop(r, needs_rundown(r, w));
    else
        recorder_abandon(r);
    workload_finish(w, &r->notes);
    return error || !w->has_run ? error : recorder_merge(r, settings->on_progress);
}
