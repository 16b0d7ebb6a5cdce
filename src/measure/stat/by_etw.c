/* stat's back end on Windows: a recording to a temporary file, read as `counters` would read it. */
#include "measure/stat/stat.h"

#include "base/filetime.h"
#include "base/number.h"
#include "measure/measure.h"
#include "measure/stat/publish.h"
#include "measure/stat/spans.h"

static record_request recording_for(const stat_request *request) {
    return (record_request){
        .count = request->events,
        .count_usual = !request->events,
        .buffer_kb = options_count(request->options, "buffer-size", 0),
        .buffers = options_count(request->options, "buffers", 0),
        .max_size_mb = options_count(request->options, "max-size", 0),
    };
}

static etwperf_error *check(const stat_request *request, warnings *problems) {
    record_request recording = recording_for(request);
    recorder *r;
    etwperf_error *error = recorder_create(request->host, &recording, problems, &r);
    recorder_destroy(r);
    return error;
}

/* The options of one analysis. The first failure sticks. */
typedef struct {
    options values;
    etwperf_error *error;
} job_options;

static void set(job_options *o, const char *name, const char *value) {
    if (!o->error)
        o->error = options_set_named(&o->values, &spans_analysis.menu, name, value);
}

static void set_number(job_options *o, const char *name, double value, int decimals) {
    buffer text = {0};
    number_append_fixed(&text, value, decimals);
    set(o, name, buffer_text(&text));
    buffer_free(&text);
}

static void pass_on(job_options *o, const options *from, const char *name) {
    text_list values = options_list(from, name);
    for (size_t i = 0; i < values.count; i++)
        set(o, name, values.items[i]);
}

typedef struct {
    const stat_request *request;
    const workload *w;
    double from_s; /* The workload's start and end, in the trace. */
    double to_s;
} measured_run;

static bool is_of_command(const measured_run *run) {
    return run->w->program && !run->request->whole_machine && !run->w->processes.count;
}

static job_options options_for(const measured_run *run, bool with_keys, double span_s) {
    enum { SECONDS_DECIMALS = 9 };
    const options *given = run->request->options;
    job_options o = {0};
    if (with_keys)
        pass_on(&o, given, "by");
    else
        set(&o, "by", "process");
    pass_on(&o, given, "process");
    if (is_of_command(run))
        set_number(&o, "process", run->w->child.pid, 0);
    if (is_of_command(run) || options_have(given, "children"))
        set(&o, "children", NULL);
    if (options_have(given, "idle"))
        set(&o, "idle", NULL);
    /* A command's totals need no window. Others' must leave out the work of starting and stopping the session. */
    if (span_s > 0 || !is_of_command(run)) {
        set_number(&o, "from", run->from_s, SECONDS_DECIMALS);
        set_number(&o, "to", run->to_s, SECONDS_DECIMALS);
    }
    if (span_s > 0)
        set_number(&o, "span", span_s, SECONDS_DECIMALS);
    return o;
}

/* Consumes `another`. */
static void keep_first(etwperf_error **first, etwperf_error *another) {
    if (*first)
        error_free(another);
    else
        *first = another;
}

enum { TOTALS_JOB, INTERVALS_JOB, PUBLISH_JOB, JOB_COUNT };

/* Gives the totals, with what the other jobs found. */
static etwperf_error *gather(const measured_run *run, const etl_trace *trace, analysis_job *const *jobs, result **out) {
    *out = jobs[TOTALS_JOB]->result;
    jobs[TOTALS_JOB]->result = NULL;
    if (jobs[INTERVALS_JOB]) {
        const table *intervals = jobs[INTERVALS_JOB]->result->tables.items[0];
        stat_combine(&intervals, 1, result_add_table(*out, "intervals", 0));
    }
    if (jobs[PUBLISH_JOB]) {
        int64_t origin = trace->start_time + llround(run->from_s * FILETIME_PER_SECOND);
        problems_add_error(&(*out)->warnings, "not_published",
                           publish_readings(run->request->host, jobs[PUBLISH_JOB]->result->tables.items[0], origin));
    }
    return result_check(*out);
}

static etwperf_error *analyse(const measured_run *run, etl_trace *trace, result **out) {
    const stat_request *request = run->request;
    double published_span_s = request->interval_s > 0 ? request->interval_s : run->to_s - run->from_s + 1;
    job_options settings[JOB_COUNT] = {options_for(run, true, 0), options_for(run, true, request->interval_s),
                                       options_for(run, false, published_span_s)};
    bool is_wanted[JOB_COUNT] = {true, request->interval_s > 0, request->publishes};
    analysis_job jobs[JOB_COUNT];
    analysis_job *by_role[JOB_COUNT] = {0};
    size_t count = 0;
    etwperf_error *error = NULL;
    for (size_t role = 0; role < JOB_COUNT; role++) {
        keep_first(&error, settings[role].error);
        if (is_wanted[role]) {
            by_role[role] = &jobs[count];
            jobs[count++] = (analysis_job){.kind = role == TOTALS_JOB ? &counters_analysis : &spans_analysis,
                                           .options = &settings[role].values,
                                           .wants = WANT_TABLES};
        }
    }
    if (!error)
        error = analysis_run_jobs(trace, jobs, count);
    for (size_t i = 0; i < count; i++)
        keep_first(&error, jobs[i].error);
    if (!error)
        error = gather(run, trace, by_role, out);
    for (size_t i = 0; i < count; i++)
        result_destroy(jobs[i].result);
    for (size_t role = 0; role < JOB_COUNT; role++)
        options_free(&settings[role].values);
    return error;
}

static etwperf_error *read_counts(const stat_request *request, const recorder *r, const workload *w, result **out) {
    etl_trace *trace = NULL;
    etwperf_error *error = etl_trace_open(&r->trace_path, 1, &request->on_progress, &trace);
    if (error)
        return error;
    /* The host's clock is the trace's. Half a tick early, so that rounding cannot push an edge to the next one. */
    double tick_s = 1 / (double)trace->ticks_per_s;
    double from_s = etl_trace_seconds(trace, llround(w->started_s * (double)trace->ticks_per_s));
    double to_s = etl_trace_seconds(trace, llround(r->stopped_s * (double)trace->ticks_per_s));
    measured_run run = {request, w, fmax(from_s - tick_s / 2, 0), fmax(to_s, fmax(from_s, 0) + tick_s) - tick_s / 2};
    error = analyse(&run, trace, out);
    etl_trace_close(trace);
    if (!error)
        warnings_copy(&(*out)->warnings, &r->notes);
    return error;
}

static etwperf_error *measure(const stat_request *request, workload *w, result **out) {
    record_request recording = recording_for(request);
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
