/* Reading each run of a timeline: WindowsPerf's files here, traces through a job. */
#include "analysis/timeline/round_tally.h"
#include "analysis/timeline/timeline.h"

#include <inttypes.h>

typedef struct {
    const analysis_request *request;
    input *source;
    wperf_reader *reader;
    warnings warnings;
    timeline_view view;
    round_tally tally;
} file_run;

static etwperf_error *read_rounds(file_run *run) {
    double asked_length_s = options_real(run->request->options, "round", NAN);
    uint64_t size = 0;
    if (os_file_is_seekable(run->source->file))
        error_free(os_file_size(run->source->file, &size));
    bool is_timed = true;
    for (double start_s = 0;;) {
        const wperf_round *next = NULL;
        etwperf_error *error = wperf_reader_next(run->reader, &next);
        if (error || !next)
            return error;
        wperf_round round = *next;
        round.length_s = isnan(round.length_s) ? asked_length_s : round.length_s;
        is_timed = run->tally.rounds ? is_timed : !isnan(round.length_s);
        if (is_timed == (bool)isnan(round.length_s))
            return error_new(ETWPERF_ERROR_INPUT,
                             "round %" PRIu64 " has no \"Time_elapsed\", though others do; give its length as --round",
                             is_timed ? run->tally.rounds + 1 : 1);
        const options *o = run->request->options;
        if (!is_timed && (options_have(o, "from") || options_have(o, "to") || options_have(o, "interval")))
            return error_new(ETWPERF_ERROR_USAGE, "the file does not say how long a round is, which --from, --to and "
                                                  "--interval need; give wperf's --timeout as --round");
        round_tally_add(&run->tally, &round, start_s);
        start_s += is_timed ? round.length_s + round.pause_s : 1;
        progress_report(&run->request->on_progress, "Reading", wperf_reader_bytes_read(run->reader), size);
    }
}

static etwperf_error *check_for_counts(const file_run *run) {
    if (run->tally.rounds_with_data)
        return NULL;
    if (wperf_reader_samples(run->reader))
        return error_new(ETWPERF_ERROR_NO_DATA, "this is the output of 'wperf sample' or 'wperf record', which holds "
                                                "samples and no counts; 'etwperf profile' reads it");
    return error_new(ETWPERF_ERROR_NO_DATA, run->tally.rounds
                                                ? "this output of 'wperf stat' holds no counts. A timeline of DSU or "
                                                  "DMC events is only in the CSV that wperf wrote beside it"
                                                : "this WindowsPerf timeline holds no rounds");
}

static etwperf_error *open_view(file_run *run, result *r) {
    const options *o = run->request->options;
    key_list keys;
    etwperf_error *error = keys_parse(options_list(o, "by"), "core", timeline_analysis.allowed_keys, &keys);
    if (!error && (keys.bits & (KEYS_OF_THREAD | KEY_BIT(KEY_CLASS)) || options_have(o, "process")))
        error =
            error_new(ETWPERF_ERROR_NO_DATA,
                      "%s: WindowsPerf counts whole cores and knows no processes or threads; use --by core or --core",
                      run->source->name);
    return error ? error
                 : view_open(&run->view, &r->series, &run->warnings, o, &keys, run->request->wants & WANT_SERIES);
}

static etwperf_error *read_wperf_file(const analysis_request *request, input *source, result *r) {
    file_run run = {.request = request, .source = source};
    run.tally = (round_tally){.view = &run.view, .origin = "wperf"};
    etwperf_error *error = input_open_wperf(source, &run.warnings, &run.reader);
    if (!error)
        error = open_view(&run, r);
    if (!error) {
        error = read_rounds(&run);
        error = error_wrap(error ? error : check_for_counts(&run), "%s", source->name);
    }
    if (!error) {
        round_tally_finish(&run.tally);
        error = view_finish(&run.view);
    }
    const series_axis *axis = run.tally.axis;
    if (axis && axis->kind == AXIS_UNTIMED && request->kind == &timeline_analysis)
        warnings_add(&run.warnings, "not_measured",
                     "the file does not say how long a round is, so there are no times or rates; give wperf's "
                     "--timeout (1 unless set) as --round");
    round_tally_free(&run.tally);
    view_free(&run.view);
    wperf_reader_close(run.reader);
    input_pass_on_warnings(source, &run.warnings, &r->warnings);
    return error;
}

static void label_axes(series_set *set, size_t first, const char *label) {
    for (size_t i = first; label && i < set->axes.count; i++)
        set->axes.items[i]->trace = arena_strdup(&set->memory, label);
}

etwperf_error *timeline_read_trace(const analysis_request *request, etl_trace *trace, result *r) {
    analysis_request of_series = *request;
    of_series.wants &= WANT_SERIES;
    result *part;
    etwperf_error *error = analysis_run_on_trace(&of_series, trace, &part);
    if (error)
        return error;
    series_set_take(&r->series, &part->series);
    warnings_copy(&r->warnings, &part->warnings);
    result_destroy(part);
    return NULL;
}

/* Takes as many traces from `first` on as are sessions of one recording. */
static etwperf_error *open_recording(const analysis_request *request, input *first, size_t available, size_t *count,
                                     etl_trace **out) {
    size_t files = 0;
    while (files < available && !first[files].is_text && !first[files].file)
        files++;
    *count = 1;
    etwperf_error *error = inputs_open_trace(first, 1, &request->on_progress, out);
    while (!error && *count < files) {
        etl_trace *longer = NULL;
        etwperf_error *refusal = inputs_open_trace(first, *count + 1, &request->on_progress, &longer);
        if (refusal) {
            error_free(refusal);
            break;
        }
        etl_trace_close(*out);
        *out = longer;
        ++*count;
    }
    return error;
}

etwperf_error *timeline_read_inputs(const analysis_request *request, input_list *inputs, result *r) {
    etwperf_error *error = NULL;
    for (size_t at = 0, count = 1; at < inputs->list.count && !error; at += count, count = 1) {
        input *source = &inputs->list.items[at];
        size_t first_axis = r->series.axes.count;
        etl_trace *trace = NULL;
        if (source->is_text)
            error = read_wperf_file(request, source, r);
        else
            error = open_recording(request, source, inputs->list.count - at, &count, &trace);
        if (trace)
            error = timeline_read_trace(request, trace, r);
        etl_trace_close(trace);
        label_axes(&r->series, first_axis, count < inputs->list.count ? source->label : NULL);
    }
    return error;
}
