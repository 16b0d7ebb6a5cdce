/* `counters` for WindowsPerf's files and events: the totals of their timeline, a row for each core. */
#include "analysis/counters/wperf.h"

#include "analysis/timeline/timeline.h"
#include "result/series_tables.h"

/* Of what `compare` checks, these inputs tell only how long they counted. */
static void describe_run(result *r) {
    const series_axis *axis = r->series.axes.count ? r->series.axes.items[0] : NULL;
    if (!axis || axis->kind == AXIS_UNTIMED)
        return;
    double measured_s = 0;
    for (size_t i = 0; i < axis->buckets.count; i++)
        measured_s += axis->buckets.items[i].measured_s;
    table *t = result_add_table(r, "run", TABLE_AS_LIST | TABLE_NOT_IN_TEXT);
    table_add_column(t, "duration_s", 0, 0);
    TABLE_APPEND(t, cell_real(measured_s));
}

/* The series have the metrics already, each from counts of one group. */
static etwperf_error *tabulate(result *r, const options *asked) {
    timeline_order(&r->series, NULL, 0);
    series_fill_by_owner(result_add_table(r, "counters", 0), &r->series);
    describe_run(r);
    etwperf_error *error = result_check(r);
    series_set_free(&r->series);
    options rest = {0};
    if (!error)
        error = options_copy(&rest, asked);
    options_unset(&rest, "metric");
    if (!error)
        error = analysis_apply_table_options(r, &rest);
    options_free(&rest);
    return error;
}

/* Of `trace`, or else of the inputs. */
static etwperf_error *count_by_core(const analysis_request *request, input_list *inputs, etl_trace *trace,
                                    result **out) {
    result *r = result_create("counters");
    if (!r)
        return error_no_memory();
    /* Two buckets give the same totals as any number, in no memory. */
    options o = {0};
    etwperf_error *error = options_copy(&o, request->options);
    if (!error)
        error = options_set_named(&o, &timeline_analysis.menu, "max-buckets", "2");
    options_unset(&o, "sort");
    analysis_request of_series = *request;
    of_series.kind = &provider_timeline_analysis;
    of_series.options = &o;
    if (!error)
        error = trace ? timeline_read_trace(&of_series, trace, r) : timeline_read_inputs(&of_series, inputs, r);
    options_free(&o);
    if (!error)
        error = tabulate(r, request->options);
    if (error)
        result_destroy(r);
    *out = error ? NULL : r;
    return error;
}

/* A trace without context switches may have WindowsPerf's events instead. */
static etwperf_error *count_trace(const analysis_request *request, input_list *inputs, result **out) {
    etl_trace *trace = NULL;
    etwperf_error *error = inputs_run_job(request, inputs, &trace, out);
    if (trace && error && error->code == ETWPERF_ERROR_NO_DATA) {
        etwperf_error *second = count_by_core(request, inputs, trace, out);
        bool has_neither = second && second->code == ETWPERF_ERROR_NO_DATA;
        error_free(has_neither ? second : error);
        error = has_neither ? error : second;
    }
    etl_trace_close(trace);
    return error;
}

etwperf_error *counters_run(const analysis_request *request, result **out) {
    key_list keys;
    const options *o = request->options;
    etwperf_error *error = keys_parse(options_list(o, "by"), NULL, request->kind->allowed_keys, &keys);
    input_list inputs = {0};
    if (!error)
        error = inputs_open(request, &inputs);
    if (!error &&
        (inputs.text_count || keys.bits & KEY_BIT(KEY_CORE) || options_have(o, "core") || options_have(o, "event")))
        error = count_by_core(request, &inputs, NULL, out);
    else if (!error)
        error = count_trace(request, &inputs, out);
    inputs_close(&inputs);
    return error;
}
