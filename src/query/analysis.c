#include "query/analysis.h"

#include "result/metric.h"

static const analysis_kind *const analyses[] = {
    &info_analysis, &counters_analysis, &profile_analysis, &timeline_analysis, &wakeups_analysis, &symbols_analysis,
};

etwperf_error *analysis_find(const char *name, const analysis_kind **out) {
    *out = NULL;
    buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(analyses); i++) {
        *out = text_equal(analyses[i]->name, name) ? analyses[i] : *out;
        text_join(&names, ", ", analyses[i]->name);
    }
    etwperf_error *error =
        *out ? NULL
             : error_new(ETWPERF_ERROR_USAGE, "there is no analysis '%s'. There are %s", name, buffer_text(&names));
    buffer_free(&names);
    return error;
}

etwperf_error *analysis_check_request(const analysis_request *request) {
    const analysis_kind *kind = request->kind;
    if (request->wants & WANT_STACKS && !(request->wants & WANT_TABLES) && !(kind->shapes & WANT_STACKS))
        return error_new(ETWPERF_ERROR_USAGE, "%s gives no stacks, which this format needs; profile does", kind->name);
    etwperf_error *error = window_check(request->options);
    text_list metrics = options_list(request->options, "metric");
    for (size_t i = 0; !error && i < metrics.count; i++) {
        arena scratch = {0};
        const char *name;
        const expression *parsed;
        error = metric_parse(&scratch, metrics.items[i], &name, &parsed);
        arena_free(&scratch);
    }
    key_list keys;
    if (!error)
        error = keys_parse(options_list(request->options, "by"), NULL, kind->allowed_keys, &keys);
    return error;
}

unsigned analysis_reading_threads(const analysis_request *request) {
    return (unsigned)MIN_OF(options_count(request->options, "jobs", 0), UINT16_MAX);
}

etwperf_error *analysis_open_trace(const analysis_request *request, etl_trace **out) {
    etwperf_error *error = etl_trace_open(request->paths.items, request->paths.count, &request->on_progress, out);
    if (*out)
        (*out)->threads = analysis_reading_threads(request);
    return error;
}

etwperf_error *analysis_run_on_trace(const analysis_request *request, etl_trace *trace, result **out) {
    analysis_job job = {
        .kind = request->kind, .options = request->options, .wants = request->wants, .rows = request->rows};
    etwperf_error *error = analysis_run_jobs(trace, &job, 1);
    *out = job.result;
    return error ? error : job.error;
}

etwperf_error *analysis_run(const analysis_request *request, result **out) {
    *out = NULL;
    etwperf_error *error = analysis_check_request(request);
    if (error)
        return error;
    if (request->kind->run)
        return request->kind->run(request, out);
    etl_trace *trace;
    error = analysis_open_trace(request, &trace);
    if (!error)
        error = analysis_run_on_trace(request, trace, out);
    etl_trace_close(trace);
    return error;
}
