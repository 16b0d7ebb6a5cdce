/* stat's back end on Windows: a recording to a temporary file, read as `counters` would read it. */
#include "measure/stat/stat.h"

#include "base/filetime.h"
#include "measure/measure.h"
#include "query/runner.h"

#include <stdio.h>

record_request stat_recording_of(const stat_request *request) {
    record_request recording = session_request_of(request->options);
    recording.count = request->events;
    recording.count_usual = !request->events;
    recording.offers_elevation = true;
    return recording;
}

static etwperf_error *check(const stat_request *request, warnings *problems) {
    record_request recording = stat_recording_of(request);
    recorder *r;
    etwperf_error *error = recorder_create(request->host, &recording, problems, &r);
    recorder_destroy(r);
    return error;
}

/* The workload's start and end, in seconds into the trace. */
typedef struct {
    double from_s;
    double to_s;
} run_window;

/* The host's clock is the trace's. Both ends come half a tick early, so that rounding cannot push one to the next. */
static run_window window_of_run(const etl_trace *trace, const recorder *r, const workload *w) {
    double tick_s = 1 / (double)trace->ticks_per_s;
    double from_s = etl_trace_seconds(trace, llround(w->started_s * (double)trace->ticks_per_s));
    double to_s = etl_trace_seconds(trace, llround(r->stopped_s * (double)trace->ticks_per_s));
    return (run_window){fmax(from_s - tick_s / 2, 0), fmax(to_s, fmax(from_s, 0) + tick_s) - tick_s / 2};
}

/* Asks for the counts in each span of this length, or with 0 for the totals. */
static analysis_task *add_task(analysis_task *tasks, size_t *count, query q, run_window window, double span_s) {
    q.from_s = window.from_s;
    q.to_s = window.to_s;
    q.series.interval_s = span_s;
    tasks[*count].query = q;
    return &tasks[(*count)++];
}

static etwperf_error *analyse(const stat_request *request, const workload *w, input_set *input, run_window window,
                              result **out) {
    query q = request->counts;
    q.table = (table_request){0};
    bool is_of_command = w->program && !request->whole_machine && !w->processes.count;
    char pid[16];
    (void)snprintf(pid, sizeof pid, "%u", (unsigned)w->child.pid);
    const char *pattern = pid;
    if (is_of_command)
        q.processes = (process_filter){{&pattern, 1}, true, q.processes.with_idle, q.processes.threads};

    analysis_task tasks[3] = {0};
    size_t count = 0;
    /* A command's totals need no window. Others' must leave out the work of starting and stopping the session. */
    analysis_task *totals = add_task(tasks, &count, q, is_of_command ? (run_window){0} : window, 0);
    analysis_task *spans = request->interval_s > 0 ? add_task(tasks, &count, q, window, request->interval_s) : NULL;
    q.keys = keys_of(KEY_BIT(KEY_PROCESS));
    double published_span_s = spans ? request->interval_s : window.to_s - window.from_s + 1;
    analysis_task *published = request->publishes ? add_task(tasks, &count, q, window, published_span_s) : NULL;
    etwperf_error *error = run_tasks(input, tasks, count);
    for (size_t i = 0; i < count; i++)
        error_keep_first(&error, tasks[i].error);
    if (!error) {
        *out = totals->result;
        totals->result = NULL;
    }
    if (!error && spans)
        stat_combine((const table *[]){spans->result->tables.items[0]}, 1, result_add_table(*out, "intervals", 0));
    if (!error && published) {
        int64_t origin = input->trace->start_time + llround(window.from_s * FILETIME_PER_SECOND);
        problems_add_error(&(*out)->warnings, "not_published",
                           publish_readings(request->host, published->result->tables.items[0], origin));
    }
    for (size_t i = 0; i < count; i++)
        result_destroy(tasks[i].result);
    return error;
}

static etwperf_error *read_counts(const stat_request *request, const recorder *r, const workload *w, result **out) {
    input_set input;
    etwperf_error *error = inputs_open((text_list){(const char **)&r->trace_path, 1}, request->on_progress, &input);
    if (!error)
        error = analyse(request, w, &input, window_of_run(input.trace, r, w), out);
    inputs_close(&input);
    if (!error)
        warnings_copy(&(*out)->warnings, &r->warnings);
    return error;
}

static etwperf_error *measure(const stat_request *request, workload *w, result **out) {
    record_request recording = stat_recording_of(request);
    recorder *r;
    etwperf_error *error = recorder_create_checked(request->host, &recording, &r);
    if (!error)
        error = measure_workload(
            r, w, &(measure_settings){.reading_interval_s = request->interval_s, .on_progress = &request->on_progress});
    if (!error && w->has_run)
        error = read_counts(request, r, w, out);
    if (error && r)
        error = recorder_error_with_notes(r, error);
    recorder_destroy(r);
    return error;
}

const stat_backend etw_stat_backend = {check, measure};
