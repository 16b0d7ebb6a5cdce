/* Everything that the input allows, in one result. What a single trace gives is in report_trace.c. */
#include "analysis/report/report.h"

#include "analysis/timeline/timeline.h"
#include "result/series_tables.h"

static const option_spec report_options[] = {
    {"interval", 'i', OPTION_SECONDS, "TIME", "The timeline's shortest step; by default one that suits the length"},
    {0},
};

etwperf_error *report_options_for(const analysis_request *request, const analysis_kind *kind,
                                  const char *const *assignments, options *out) {
    etwperf_error *error = options_copy(out, request->options);
    options_unset(out, "table");
    return error ? error : options_assign(out, &kind->menu, assignments);
}

void report_take_table(result *r, result *from, const char *name, const char *new_name, const char *title) {
    table *source = result_find_table(from, name);
    if (!source)
        return;
    table *taken = result_add_table(r, new_name, 0);
    if (taken == &r->spare)
        return;
    const char *kept_name = taken->name;
    *taken = *source;
    *source = (table){.name = source->name};
    taken->name = kept_name;
    title = title ? title : taken->title;
    taken->title = title ? arena_strdup(&r->memory, title) : NULL;
}

void report_add_missing(result *r, const char *part, const char *how_to_record) {
    table *t = result_find_table(r, "missing");
    if (!t) {
        t = result_add_table(r, "missing", TABLE_ALL_ROWS);
        t->title = "Not in this input";
        table_add_column(t, "part", COLUMN_KEY, 0);
        table_add_column(t, "how_to_record", COLUMN_KEY, 0);
    }
    TABLE_APPEND(t, cell_text(part), cell_text(how_to_record));
}

/* The totals of the series that no job has made a table of: for one trace, all but the kernel's. */
static void add_series_tables(result *r, bool has_kernel_tables) {
    series_set view = {0};
    for (size_t i = 0; i < r->series.list.count; i++) {
        series *s = r->series.list.items[i];
        if (has_kernel_tables && text_equal(s->axis->origin, "kernel"))
            continue;
        series_axis *axis = r->series.axes.items[series_set_axis_index(&r->series, s->axis)];
        bool is_new_axis = !view.axes.count || view.axes.items[view.axes.count - 1] != axis;
        r->memory.failed |= !array_push(&view.list, s) || (is_new_axis && !array_push(&view.axes, axis));
    }
    if (view.list.count) {
        table *by_owner = result_add_table(r, result_find_table(r, "counters") ? "counters_by_core" : "counters", 0);
        series_fill_by_owner(by_owner, &view);
        series_fill_totals(result_add_table(r, "totals", 0), &view);
    }
    array_free(&view.list);
    array_free(&view.axes);
}

/* Consumes an error that says only that the input lacks something. */
static etwperf_error *unless_lacking(etwperf_error *error) {
    if (!error || error->code != ETWPERF_ERROR_NO_DATA)
        return error;
    error_free(error);
    return NULL;
}

static etwperf_error *add_wperf_samples(const analysis_request *request, result *r) {
    options o = {0};
    analysis_request of_samples = *request;
    of_samples.kind = &profile_analysis;
    of_samples.options = &o;
    of_samples.wants = WANT_TABLES | (request->wants & WANT_STACKS);
    result *samples = NULL;
    etwperf_error *error = report_options_for(request, &profile_analysis, (const char *[]){"by=function", NULL}, &o);
    if (!error)
        error = analysis_run(&of_samples, &samples);
    options_free(&o);
    if (error)
        return error;
    warnings_copy(&r->warnings, &samples->warnings);
    report_take_table(r, samples, "profile", "profile", "Samples by function");
    result_take_profile(r, samples, "samples");
    result_destroy(samples);
    return NULL;
}

static bool has_rounds(const result *r) {
    for (size_t i = 0; i < r->series.axes.count; i++)
        if (r->series.axes.items[i]->buckets.count > 1)
            return true;
    return false;
}

static bool can_be_read_again(const input_list *inputs) {
    for (size_t i = 0; i < inputs->list.count; i++)
        if (!inputs->list.items[i].is_text || text_equal(inputs->list.items[i].path, "-") ||
            !os_file_is_seekable(inputs->list.items[i].file))
            return false;
    return true;
}

static void note_what_runs_lack(const input_list *inputs, result *r) {
    if (inputs->text_count < inputs->list.count) {
        warnings_add(&r->warnings, "not_measured",
                     "these are several runs, so the report has only their timelines and totals. For stacks and "
                     "wakeups, make a report of each trace alone");
        return;
    }
    if (!has_rounds(r))
        report_add_missing(r, "counts over time", "wperf stat -t -m imix --json");
    if (!result_find_table(r, "profile"))
        report_add_missing(r, "samples by function", "wperf record -e ld_spec:100000 -c 1 --json -- app.exe");
    report_add_missing(r, "processes and stacks", "etwperf record --preset cpu");
    report_add_missing(r, "idle wakeups", "etwperf record --preset wakeups");
}

/* WindowsPerf's files, or traces of several recordings. */
static etwperf_error *report_on_runs(const analysis_request *request, input_list *inputs, result *r) {
    options o = {0};
    analysis_request of_series = *request;
    of_series.kind = &timeline_analysis;
    of_series.options = &o;
    of_series.wants = WANT_SERIES;
    etwperf_error *error =
        report_options_for(request, &timeline_analysis, (const char *[]){REPORT_TIMELINE_BOUNDS, NULL}, &o);
    if (!error)
        error = timeline_read_inputs(&of_series, inputs, r);
    options_free(&o);
    timeline_order(&r->series, NULL, 0);

    /* Samples come in a small file, alone or with one count. */
    if (!error && !has_rounds(r) && can_be_read_again(inputs)) {
        error = unless_lacking(add_wperf_samples(request, r));
    } else if (error && error->code == ETWPERF_ERROR_NO_DATA && !r->series.list.count && can_be_read_again(inputs)) {
        etwperf_error *of_samples = add_wperf_samples(request, r);
        if (!of_samples)
            error = unless_lacking(error);
        error_free(of_samples);
    }
    add_series_tables(r, false);
    note_what_runs_lack(inputs, r);
    return error;
}

static etwperf_error *report_on_inputs(const analysis_request *request, input_list *inputs, result *r) {
    if (inputs->text_count)
        return report_on_runs(request, inputs, r);
    etl_trace *trace = NULL;
    etwperf_error *error = inputs_open_trace(inputs->list.items, inputs->list.count, &request->on_progress, &trace);
    if (error && inputs->list.count > 1) {
        error_free(error);
        return report_on_runs(request, inputs, r);
    }
    if (!error)
        error = report_on_trace(request, trace, r);
    etl_trace_close(trace);
    add_series_tables(r, true);
    return error;
}

static etwperf_error *run(const analysis_request *request, result **out) {
    input_list inputs;
    etwperf_error *error = inputs_open(request, &inputs);
    result *r = error ? NULL : result_create(request->kind->name);
    if (!error)
        error = r ? report_on_inputs(request, &inputs, r) : error_no_memory();
    inputs_close(&inputs);
    if (!error)
        error = result_check(r);
    if (error)
        result_destroy(r);
    *out = error ? NULL : r;
    return error;
}

const analysis_kind report_analysis = {
    .name = "report",
    .menu = {{selection_options, window_options, report_options, round_options, symbol_options, reading_options}},
    .shapes = WANT_TABLES | WANT_STACKS | WANT_SERIES,
    .run = run,
};
