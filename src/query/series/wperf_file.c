/* The counts in a file that `wperf stat` wrote, as series. */
#include "query/series/providers.h"

#include <inttypes.h>

typedef struct {
    const analysis_task *task;
    input_file *source;
    wperf_reader *reader;
    warnings warnings;
    timeline_view view;
    round_tally tally;
} file_run;

static etwperf_error *read_rounds(file_run *run) {
    const query *q = &run->task->query;
    double asked_length_s = q->series.round_s > 0 ? q->series.round_s : NAN;
    uint64_t size = 0;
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
        if (!is_timed && (q->from_s > 0 || q->to_s > 0 || q->series.interval_s > 0))
            return error_new(ETWPERF_ERROR_USAGE, "the file does not say how long a round is, which --from, --to and "
                                                  "--interval need; give wperf's --timeout as --round");
        round_tally_add(&run->tally, &round, start_s);
        start_s += is_timed ? round.length_s + round.pause_s : 1;
        if (!progress_report(&run->task->inputs->on_progress, "Reading", wperf_reader_bytes_read(run->reader), size))
            return error_cancelled();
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

static etwperf_error *open_view(file_run *run) {
    const query *q = &run->task->query;
    key_list keys = q->keys.is_default ? keys_of(KEY_BIT(KEY_CORE)) : q->keys;
    if (keys.bits & (KEYS_OF_THREAD | KEY_BIT(KEY_CLASS)) || q->processes.patterns.count)
        return error_new(
            ETWPERF_ERROR_NO_DATA,
            "%s: WindowsPerf counts whole cores and knows no processes or threads; use --by core or --core",
            run->source->name);
    return view_open(&run->view, &run->task->result->series, &run->warnings, q, &keys);
}

etwperf_error *series_read_wperf(analysis_task *task, input_file *source) {
    file_run run = {.task = task, .source = source};
    run.tally = (round_tally){.view = &run.view, .origin = "wperf"};
    etwperf_error *error = input_open_wperf(source, &run.warnings, &run.reader);
    if (!error)
        error = open_view(&run);
    if (!error) {
        error = read_rounds(&run);
        error = error_wrap(error ? error : check_for_counts(&run), "%s", source->name);
    }
    if (!error) {
        round_tally_finish(&run.tally);
        error = view_finish(&run.view);
    }
    const series_axis *axis = run.tally.axis;
    if (axis && axis->kind == AXIS_UNTIMED && task->query.kind->shapes & WANT_SERIES)
        warnings_add(&run.warnings, "not_measured",
                     "the file does not say how long a round is, so there are no times or rates; give wperf's "
                     "--timeout (1 unless set) as --round");
    round_tally_free(&run.tally);
    view_free(&run.view);
    wperf_reader_close(run.reader);
    warnings_copy_about(&task->result->warnings, &run.warnings, source->name, NULL);
    warnings_free(&run.warnings);
    return error;
}
