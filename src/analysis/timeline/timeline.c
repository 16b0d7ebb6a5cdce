/* Counts and metrics over time. On a trace it is a job like any other; inputs.c adds WindowsPerf's files and
 * runs of several inputs. */
#include "analysis/timeline/timeline.h"

#include "analysis/timeline/kernel.h"
#include "analysis/timeline/providers.h"
#include "result/series_tables.h"

const option_spec round_options[] = {
    {"event", 'e', OPTION_LIST, "LIST", "Only these events and metrics: names with * and ?"},
    {"core", 0, OPTION_LIST, "LIST", "Only these cores: 0,4-7"},
    {"round", 0, OPTION_SECONDS, "TIME", "How long wperf counted each round, where the input does not say"},
    {0},
};

static const option_spec timeline_options[] = {
    {"interval", 'i', OPTION_SECONDS, "TIME", "The width of a bucket; by default one that gives 40 to 100 of them"},
    {"wide", 0, OPTION_FLAG, NULL, "Give `timeline` a row for each time and a column for each series"},
    {"sort", 0, OPTION_TEXT, "NAME", "Order processes or cores by this event or metric, or rows by this column"},
    {"top", 0, OPTION_COUNT, "N", "Only the N busiest processes or cores; 0 for all. Text shows 10"},
    {"metric", 0, OPTION_REPEATED, "NAME=EXPR", "A further metric, computed from the counts"},
    {"max-buckets", 0, OPTION_COUNT, "N", "Double the buckets' width until there are at most N, keeping peaks"},
    {"merge-after", 0, OPTION_COUNT, "N", "Add up all but the N busiest processes or threads as [other]"},
    {0},
};

typedef struct {
    timeline_view view;
    kernel_timeline *kernel; /* NULL if it is not wanted. */
    provider_timeline providers;
} timeline_state;

/* Without WANT_TABLES the series are only put in order. */
static etwperf_error *present(result *r, const options *o, unsigned wants) {
    const char *sort = options_text(o, "sort", NULL);
    size_t top = wants & WANT_TABLES ? (size_t)MIN_OF(options_count(o, "top", 0), SIZE_MAX) : 0;
    bool is_sorted = timeline_order(&r->series, sort, top);
    if (!(wants & WANT_TABLES) || series_set_failed(&r->series))
        return result_check(r);
    r->series.is_shown = !options_have(o, "wide");
    table *timeline = result_add_table(r, "timeline", r->series.is_shown ? TABLE_NOT_IN_TEXT : TABLE_ALL_ROWS);
    table *totals = result_add_table(r, "totals", TABLE_NOT_IN_TEXT);
    if (options_have(o, "wide"))
        series_fill_wide(timeline, &r->series);
    else
        series_fill_long(timeline, &r->series);
    series_fill_totals(totals, &r->series);
    table *shown = text_equal(options_text(o, "table", ""), "totals") ? totals : timeline;
    etwperf_error *error = sort && !is_sorted && r->series.list.count ? table_sort_as_asked(shown, sort) : NULL;
    return error ? error : result_check(r);
}

static etwperf_error *start_providers(analysis_job *job) {
    timeline_state *s = job->state;
    etwperf_error *error = view_open(&s->view, &job->result->series, &job->result->warnings, job->options, &job->keys,
                                     job->wants & WANT_SERIES);
    return error ? error : provider_timeline_start(&s->providers, job, &s->view);
}

static etwperf_error *start(analysis_job *job) {
    timeline_state *s = job->state;
    etwperf_error *error = start_providers(job);
    return error ? error : kernel_timeline_start(job, &s->view, &s->kernel);
}

static etwperf_error *finish(analysis_job *job) {
    timeline_state *s = job->state;
    bool has_kernel_events = s->kernel && kernel_timeline_has_events(s->kernel);
    if (!has_kernel_events && !s->providers.events)
        return error_new(ETWPERF_ERROR_NO_DATA,
                         s->kernel ? "%s: the trace has no context switches, samples or WindowsPerf events. Record "
                                     "them with: etwperf record --count cycles,instructions"
                                   : "%s: the trace has no events of WindowsPerf, which --by core, --core and --event "
                                     "are for here; use --by cpu, or `etwperf timeline`",
                         job->trace->name);
    etwperf_error *error = has_kernel_events ? kernel_timeline_finish(s->kernel) : NULL;
    if (!error)
        error = provider_timeline_finish(&s->providers);
    if (options_have(job->options, "process") && (s->providers.of_app.axis || s->providers.of_driver.axis))
        warnings_add(&job->result->warnings, "no_match",
                     "-p does not apply to WindowsPerf's counts, which are of whole cores");
    else if (options_have(job->options, "process") && !has_kernel_events && !job->result->series.list.count)
        warnings_add(&job->result->warnings, "no_match", "no process matches -p");
    if (!error)
        error = view_finish(&s->view);
    return error ? error : present(job->result, job->options, job->wants);
}

static void destroy(analysis_job *job) {
    timeline_state *s = job->state;
    view_free(&s->view);
    kernel_timeline_destroy(s->kernel);
    provider_timeline_free(&s->providers);
}

static etwperf_error *run(const analysis_request *request, result **out) {
    input_list inputs;
    etwperf_error *error = inputs_open(request, &inputs);
    result *r = error ? NULL : result_create("timeline");
    if (!error)
        error = r ? timeline_read_inputs(request, &inputs, r) : error_no_memory();
    inputs_close(&inputs);
    if (!error)
        error = present(r, request->options, request->wants);
    if (error)
        result_destroy(r);
    *out = error ? NULL : r;
    return error;
}

#define TIMELINE_KEYS (KEYS_OF_THREAD | KEYS_OF_CPU | KEY_BIT(KEY_CORE) | KEYS_OF_EVENT)

const analysis_kind timeline_analysis = {
    .name = "timeline",
    .menu = {{key_options, timeline_options, round_options, selection_options, window_options, reading_options}},
    .shapes = WANT_TABLES | WANT_SERIES,
    .allowed_keys = TIMELINE_KEYS,
    .default_keys = "process",
    .applies_table_options = true,
    .state_size = sizeof(timeline_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
    .run = run,
};

const analysis_kind provider_timeline_analysis = {
    .name = "timeline",
    .shapes = WANT_SERIES,
    .allowed_keys = TIMELINE_KEYS,
    .default_keys = "process",
    .applies_table_options = true,
    .state_size = sizeof(timeline_state),
    .start = start_providers,
    .finish = finish,
    .destroy = destroy,
};
