#include "measure/measure.h"

const option_spec session_options[] = {
    {"max-size", 0, OPTION_COUNT, "MB", "End the trace at this size (2048)"},
    {"buffer-size", 0, OPTION_COUNT, "KB", "The size of each of Windows' buffers (1024)"},
    {"buffers", 0, OPTION_COUNT, "N", "How many buffers; raise it if events are lost"},
    {0},
};

record_request session_request_of(const options *o) {
    return (record_request){.max_size_mb = options_count(o, "max-size", 0),
                            .buffer_kb = options_count(o, "buffer-size", 0),
                            .buffers = options_count(o, "buffers", 0)};
}

static void read_counters(void *context) {
    const recorder *r = context;
    r->host->switch_every_cpu();
}

static bool is_measuring(void *context) {
    return recorder_is_running(context);
}

/* A runtime that was recorded from its start to its exit has named all its methods already. */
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
    if (w->has_child)
        recorder_add_subject(r, w->child.pid);
    for (size_t i = 0; i < w->processes.count; i++)
        recorder_add_subject(r, w->processes.items[i].pid);
    if (w->has_run)
        error = recorder_stop(r, needs_rundown(r, w));
    else
        recorder_abandon(r);
    workload_finish(w, &r->warnings);
    return error || !w->has_run ? error : recorder_merge(r, settings->on_progress);
}
