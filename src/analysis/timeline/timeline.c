/* Counts and metrics over time: the kernel's, and those that WindowsPerf or `stat --etw` logged or saved. */
#include "analysis/timeline/kernel.h"
#include "query/series/providers.h"
#include "query/series/wperf_file.h"
#include "result/series_tables.h"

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
    bool is_wide;
} timeline_settings;

typedef struct {
    provider_timeline providers;
    kernel_timeline kernel;
} timeline_state;

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    (void)q;
    *(timeline_settings *)settings = (timeline_settings){options_have(o, "wide")};
    return NULL;
}

static etwperf_error *start(analysis_task *task) {
    timeline_state *s = task->state;
    etwperf_error *error = provider_timeline_start(&s->providers, task);
    return error ? error : kernel_timeline_start(&s->kernel, task, &s->providers.view);
}

static etwperf_error *finish(analysis_task *task) {
    timeline_state *s = task->state;
    if (s->kernel.slices.has_switches || s->kernel.has_samples)
        kernel_timeline_finish(&s->kernel);
    else if (!s->providers.events)
        return error_new(ETWPERF_ERROR_NO_DATA,
                         "%s: the trace has no context switches, samples or WindowsPerf events. Record them with: "
                         "etwperf record --count cycles,instructions",
                         task->trace->name);
    return memory_failed() ? error_no_memory() : provider_timeline_finish(&s->providers);
}

/* Here --metric, --sort and --top are about series, so the runner must not apply them to the table again. */
static etwperf_error *conclude(analysis_task *task) {
    result *r = task->result;
    table_request asked = task->query.table;
    task->query.table = (table_request){0};
    bool is_sorted = series_order(&r->series, asked.sort, task->query.wants & WANT_TABLES ? asked.top : 0);
    if (!(task->query.wants & WANT_TABLES) || memory_failed())
        return NULL;
    bool is_wide = ((const timeline_settings *)task->query.settings)->is_wide;
    r->series.is_shown = !is_wide;
    table *timeline = result_add_table(r, "timeline", is_wide ? TABLE_ALL_ROWS : TABLE_NOT_IN_TEXT);
    table *totals = result_add_table(r, "totals", TABLE_NOT_IN_TEXT);
    (is_wide ? series_fill_wide : series_fill_long)(timeline, &r->series);
    series_fill_totals(totals, &r->series);
    table *shown = asked.name && text_equal(asked.name, "totals") ? totals : timeline;
    return asked.sort && !is_sorted && r->series.list.count ? table_sort_as_asked(shown, asked.sort) : NULL;
}

static void destroy(analysis_task *task) {
    timeline_state *s = task->state;
    kernel_timeline_free(&s->kernel);
    provider_timeline_free(&s->providers);
}

static const analysis_ability abilities[] = {
    {"counts over time",
     "etwperf record --count cycles,instructions",
     {{CONTENT_SWITCHES, CONTENT_SAMPLES, CONTENT_READINGS}}},
    {0},
};

static const report_part report_parts[] = {
    {.inputs = INPUT_ANY, .wants = WANT_SERIES},
    {INPUT_TRACE, WANT_SERIES, KEY_BIT(KEY_CPU), .is_second_view = true},
    {0},
};

const analysis_kind timeline_analysis = {
    .name = "timeline",
    .summary = "Counters over time, from a trace or from WindowsPerf",
    .description =
        "Shows counts and metrics over time. A FILE is a trace with context switches, samples or WindowsPerf's events, "
        "or the JSON or CSV of `wperf stat`. Several runs stay apart. Text gives a line for each series; the other "
        "formats give the tables `timeline` and `totals`.\n\nThe keys of --by are process, name, thread, cpu and class "
        "for the kernel's events, and core, event, note and unit.",
    .examples =
        {
            {"timeline run.json", "Every event and metric of a WindowsPerf run, per core"},
            {"timeline run.json --by unit", "The metrics over all cores, grouped by unit"},
            {"timeline run.csv --round 1s --wide -o run-wide.csv", "A column for each series, to chart"},
            {"timeline t.etl --by name --interval 100ms -e ipc,wakeups", "Two series for each program in a trace"},
        },
    .menu = {{key_options, timeline_options, round_options, selection_options, window_options, reading_options}},
    .shapes = WANT_TABLES | WANT_SERIES,
    .inputs = INPUT_ANY,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CPU | KEY_BIT(KEY_CORE) | KEYS_OF_EVENT,
    .default_keys = KEY_BIT(KEY_PROCESS),
    .abilities = abilities,
    .report_parts = report_parts,
    .settings_size = sizeof(timeline_settings),
    .read_options = read_options,
    .state_size = sizeof(timeline_state),
    .start = start,
    .finish = finish,
    .read_wperf = series_read_wperf,
    .conclude = conclude,
    .destroy = destroy,
};
