/* Counts and metrics over time: the kernel's, and those that WindowsPerf or `stat --etw` logged or saved. */
#include "analysis/timeline/kernel.h"
#include "base/number.h"
#include "query/grouping.h"
#include "query/series/providers.h"
#include "result/series_tables.h"

enum { USUAL_BUCKETS = 100, STEPS_FOR_PEAKS = 16 };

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

/* NULL if --core leaves the CPU out, or when out of memory. */
static thread_tracks *tracks_of(kernel_timeline *k, uint32_t thread_index, uint16_t cpu) {
    if (k->view->cores.count && !view_wants_core(k->view, cpu))
        return NULL;
    cpu = k->keeps_cpus_apart ? cpu : 0;
    uint64_t place = (uint64_t)thread_index << 16 | cpu;
    thread_tracks *found = id_map_get(&k->threads_by_place, place);
    if (found)
        return found;
    found = arena_alloc(&k->memory, sizeof *found);
    if (!found || !array_push(&k->threads, found) || !id_map_set(&k->threads_by_place, place, found))
        return NULL;
    found->thread = thread_index;
    found->cpu = cpu;
    return found;
}

static void on_sums(void *context, const slice_sums *sums) {
    kernel_timeline *k = context;
    thread_tracks *of_thread = tracks_of(k, sums->thread, sums->cpu);
    const uint64_t amounts[TRACK_COUNTERS] = {sums->ticks, sums->counted_ticks, sums->switches, sums->wakeups};
    for (size_t i = 0; of_thread && i < TRACK_COUNTERS + k->slices.counter_count; i++)
        series_track_add(&of_thread->tracks[i], &k->axis, sums->bucket,
                         (double)(i < TRACK_COUNTERS ? amounts[i] : sums->counters[i - TRACK_COUNTERS]));
}

static void on_sample(void *context, const model_sample *event) {
    kernel_timeline *k = context;
    k->has_samples = true;
    uint32_t index = event->stack.thread;
    if (k->slices.pools_threads)
        index = slice_tally_pool(&k->slices, model_thread(k->task->model, index))->index;
    thread_tracks *of_thread = window_holds(&k->slices.window, event->ticks) ? tracks_of(k, index, event->cpu) : NULL;
    if (!of_thread || !array_extend_to(&of_thread->samples, (size_t)event->period + 1))
        return;
    k->latest_sample_ticks = MAX_OF(k->latest_sample_ticks, event->ticks);
    series_track_add(&of_thread->samples.items[event->period], &k->axis, time_grid_seek(&k->sample_grid, event->ticks),
                     1);
}

/* 1, 2 or 5 times a power of ten, from 10 us up. */
static double round_interval(double at_least_s) {
    for (int exponent = -5;; exponent++) {
        double scale = pow(10, abs(exponent));
        for (int digit = 1; digit <= 5; digit = digit == 1 ? 2 : digit + 3) {
            double interval_s = exponent < 0 ? digit / scale : digit * scale;
            if (interval_s >= at_least_s)
                return interval_s;
        }
    }
}

/* A caller that bounds the buckets gets finer steps inside them, so that their peaks mean something. */
static etwperf_error *plan_axis(kernel_timeline *k) {
    const timeline_view *view = k->view;
    const etl_trace *trace = k->task->trace;
    double length_s = fmax(k->task->window.to_s - k->task->window.from_s, 0);
    bool is_bounded = view->query->series.max_buckets;
    double step_s = view->query->series.interval_s;
    if (step_s <= 0)
        step_s = round_interval(length_s / (is_bounded ? STEPS_FOR_PEAKS * (double)view->max_buckets : USUAL_BUCKETS));
    else if (length_s / step_s > (is_bounded ? 1e9 : (double)view->max_buckets))
        return error_new(ETWPERF_ERROR_USAGE,
                         "--interval %g cuts %s into more than %s buckets; use a longer one, or --from and --to",
                         step_s, trace->name, number_grouped(view->max_buckets).text);
    k->axis =
        (series_axis){.origin = "kernel", .kind = AXIS_REGULAR, .step_s = step_s, .max_buckets = view->max_buckets};
    k->sample_grid = k->slices.grid =
        (time_grid){.origin_ticks = MAX_OF(k->task->window.from_ticks, trace->start_ticks),
                    .ticks_per_bucket = step_s * (double)trace->ticks_per_s,
                    .last_bucket = (uint64_t)(2 * length_s / step_s) + USUAL_BUCKETS};
    if (length_s > 0)
        series_axis_reach(&k->axis, (uint64_t)fmax(ceil(length_s / step_s - 1e-9) - 1, 0));
    return NULL;
}

static etwperf_error *start(analysis_task *task) {
    timeline_state *s = task->state;
    etwperf_error *error = provider_timeline_start(&s->providers, task);
    kernel_timeline *k = &s->kernel;
    k->task = task;
    k->view = &s->providers.view;
    k->keeps_cpus_apart = task->query.keys.bits & (KEYS_OF_CPU | KEY_BIT(KEY_CORE));
    k->is_wide = ((const timeline_settings *)task->query.settings)->is_wide;
    k->slices.window = task->window;
    k->slices.keeps_cpus_apart = k->keeps_cpus_apart || k->view->cores.count;
    k->slices.skips_idle = !selection_wants_idle(&task->query.processes);
    k->slices.pools_threads = grouping_needs_only_cpus(task);
    k->slices.on_sums = on_sums;
    k->slices.context = k;
    model_listener listener = {
        .context = k, .needs = k->slices.skips_idle ? 0 : NEED_IDLE_SAMPLES, .on_sample = on_sample};
    error = error ? error : plan_axis(k);
    error = error ? error : slice_tally_listen(&k->slices, task->model);
    return error ? error : model_listen(task->model, &listener);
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
    kernel_timeline *k = &s->kernel;
    slice_tally_free(&k->slices);
    for (size_t i = 0; i < k->threads.count; i++) {
        thread_tracks *of_thread = k->threads.items[i];
        for (size_t t = 0; t < COUNT_OF(of_thread->tracks); t++)
            array_free(&of_thread->tracks[t].points);
        for (size_t t = 0; t < of_thread->samples.count; t++)
            array_free(&of_thread->samples.items[t].points);
        array_free(&of_thread->samples);
    }
    array_free(&k->threads);
    array_free(&k->axis.buckets);
    id_map_free(&k->threads_by_place);
    arena_free(&k->memory);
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
