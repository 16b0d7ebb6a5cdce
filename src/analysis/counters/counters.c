/* CPU time, switches and hardware counters, from the slices between context switches. WindowsPerf's files and events
 * have no slices, so for them it gives the totals of their timeline, a row for each core. */
#include "query/grouping.h"
#include "query/series/providers.h"
#include "query/slice_tally.h"
#include "result/metric.h"
#include "result/series_tables.h"

typedef struct {
    slice_tally slices;
    provider_timeline providers;
} counters_state;

static bool reads_slices(const analysis_task *task) {
    const query *q = &task->query;
    bool asks_for_cores = q->keys.bits & KEY_BIT(KEY_CORE) || q->series.cores.count || q->series.events.count;
    return !asks_for_cores && task->inputs->kind != INPUT_MIXED;
}

/* Two buckets give the same totals as any number, in no memory. */
static etwperf_error *read_wperf(analysis_task *task, input_file *file) {
    task->query.series.max_buckets = 2;
    return series_read_wperf(task, file);
}

/* `stat -I` asks for an interval, and gets a row for each span of that length from the start of the window. */
static void divide_into_spans(slice_tally *slices, const etl_trace *trace, double interval_s) {
    slices->window.from_ticks = MAX_OF(slices->window.from_ticks, trace->start_ticks);
    double span_ticks = round(fmin(interval_s, 1e6) * (double)trace->ticks_per_s);
    slices->grid = (time_grid){
        .origin_ticks = slices->window.from_ticks, .ticks_per_bucket = fmax(span_ticks, 1), .last_bucket = UINT32_MAX};
}

static etwperf_error *start(analysis_task *task) {
    counters_state *s = task->state;
    task->query.series.max_buckets = 2;
    etwperf_error *error = reads_slices(task) ? inputs_check_kind(task->inputs, INPUT_TRACE) : NULL;
    error = error ? error : provider_timeline_start(&s->providers, task);
    if (error || !reads_slices(task))
        return error;
    s->slices.window = task->window;
    s->slices.keeps_cpus_apart = grouping_needs_cpus(task);
    s->slices.pools_threads = grouping_needs_only_cpus(task);
    if (task->query.series.interval_s > 0)
        divide_into_spans(&s->slices, task->trace, task->query.series.interval_s);
    return slice_tally_listen(&s->slices, task->model);
}

static void ticks_to_seconds(table *t, size_t column_index, int64_t ticks_per_s) {
    for (size_t row = 0; row < t->row_count; row++)
        table_set(t, row, column_index, cell_real(cell_number(table_get(t, row, column_index)) / (double)ticks_per_s));
}

static void set_span(const analysis_task *task, const slice_tally *slices, table *t, size_t row, uint64_t span) {
    for (size_t end = 0; end < 2; end++) {
        int64_t ticks = MIN_OF(time_grid_start(&slices->grid, span + end), slices->window.to_ticks);
        table_set(t, row, end,
                  cell_real((double)(ticks - slices->grid.origin_ticks) / (double)task->trace->ticks_per_s));
    }
}

/* Returns the column of CPU time. */
static size_t fill_rows(analysis_task *task, const slice_tally *slices, grouping *groups) {
    table *t = groups->table;
    bool has_spans = slices->grid.last_bucket;
    size_t time = TABLE_COLUMN(t, "cpu_time_s", COST_SECONDS, .flags = has_spans ? 0 : COLUMN_SHARE);
    size_t switches = TABLE_COLUMN(t, "switches", COST_COUNT, .drop_rank = 3);
    size_t counted_time = NO_COLUMN;
    if (slices->counter_count && !has_spans)
        counted_time = TABLE_COLUMN(t, "counted_time_s", COST_SECONDS, .flags = COLUMN_SUPPORTING | COLUMN_NOT_IN_TEXT);
    size_t first_counter = t->columns.count;
    for (size_t slot = 0; slot < slices->counter_count; slot++)
        TABLE_COLUMN(t, model_counter_name(task->model, slot), COST_COUNT, .drop_rank = slot < 2 ? 2 : 5);
    for (size_t i = 0; i < slices->sums.count; i++) {
        const slice_sums *sums = slices->sums.items[i];
        row_facts facts = {.thread = model_thread(task->model, sums->thread), .cpu = sums->cpu, .bucket = sums->bucket};
        if (!selection_admits_thread(&task->selection, facts.thread, (double)sums->ticks))
            continue;
        size_t row = grouping_row(groups, &facts);
        table_add_count(t, row, switches, sums->switches);
        if (has_spans)
            set_span(task, slices, t, row, sums->bucket);
        if (sums->has_time || has_spans)
            table_add_count(t, row, time, sums->ticks);
        if (sums->has_counters)
            table_add_count(t, row, counted_time, sums->counted_ticks);
        for (size_t slot = 0; sums->has_counters && slot < slices->counter_count; slot++)
            table_add_count(t, row, first_counter + slot, sums->counters[slot]);
    }
    ticks_to_seconds(t, time, task->trace->ticks_per_s);
    ticks_to_seconds(t, counted_time, task->trace->ticks_per_s);
    return time;
}

static void add_table(analysis_task *task, const slice_tally *slices) {
    text_list names = {(const char **)model_sources(task->model)->counter_names, slices->counter_count};
    key_list keys = grouping_keys(task, metric_allows_ipc(names));
    bool has_spans = slices->grid.last_bucket;
    table *t = result_add_table(task->result, has_spans ? "intervals" : "counters", has_spans ? TABLE_ALL_ROWS : 0);
    if (has_spans) {
        TABLE_COLUMN(t, "start_s", FACT_SECONDS, .merge = MERGE_KEY);
        TABLE_COLUMN(t, "end_s", FACT_SECONDS, .merge = MERGE_KEY, .drop_rank = 1);
    }
    grouping groups;
    grouping_init(&groups, task->model, &keys, t);
    size_t time = fill_rows(task, slices, &groups);
    grouping_free(&groups);
    metric_add_standard_columns(t);
    bool is_by_place = has_spans || task->query.keys.bits == KEY_BIT(KEY_CPU);
    table_sort(t, is_by_place ? 0 : time, !is_by_place);
}

static etwperf_error *finish(analysis_task *task) {
    counters_state *s = task->state;
    if (!s->slices.has_switches && s->providers.events)
        return provider_timeline_finish(&s->providers);
    if (!s->slices.has_switches)
        return error_new(ETWPERF_ERROR_NO_DATA,
                         reads_slices(task) ? "%s: the trace has no context switches. Record them with: etwperf record "
                                              "--count cycles,instructions"
                                            : "%s: the trace has no events of WindowsPerf, which --by core, --core and "
                                              "--event are for here; use --by cpu, or `etwperf timeline`",
                         task->trace->name);
    slice_tally_finish(&s->slices);
    add_table(task, &s->slices);
    selection_warn(&task->selection, &task->result->warnings);
    slice_tally_warn(&s->slices, model_sources(task->model), &task->result->warnings);
    if (!s->slices.counter_count)
        result_note(task->result, "This trace has no counters on its context switches. For IPC, record with: "
                                  "etwperf record --count cycles,instructions");
    return NULL;
}

/* Of all that `compare` checks, WindowsPerf tells only how long it counted. */
static void describe_rounds(result *r) {
    const series_axis *axis = r->series.axes.count ? r->series.axes.items[0] : NULL;
    if (!axis || axis->kind == AXIS_UNTIMED)
        return;
    double measured_s = 0;
    for (size_t i = 0; i < axis->buckets.count; i++)
        measured_s += axis->buckets.items[i].measured_s;
    table *t = result_add_table(r, "run", TABLE_AS_LIST | TABLE_NOT_IN_TEXT);
    table_declare_column(t, &run_columns[RUN_DURATION]);
    TABLE_APPEND(t, cell_real(measured_s));
}

static etwperf_error *conclude(analysis_task *task) {
    result *r = task->result;
    if (!r->tables.count) {
        series_order(&r->series, NULL, 0);
        series_fill_by_owner(result_add_table(r, "counters", 0), &r->series);
        describe_rounds(r);
        /* The series had the user's metrics already, each from the counts of one group. */
        task->query.table.metrics = (text_list){0};
    }
    series_set_free(&r->series);
    return NULL;
}

static void destroy(analysis_task *task) {
    counters_state *s = task->state;
    slice_tally_free(&s->slices);
    provider_timeline_free(&s->providers);
}

static const analysis_ability abilities[] = {
    {"CPU time", "etwperf record --count cycles,instructions", {{CONTENT_SWITCHES}}},
    {"exact counts", "etwperf record --count cycles,instructions", {{CONTENT_COUNTERS}}},
    {0},
};

/* On a hybrid processor a process has a row for each kind of core, so its threads need one too. */
static const report_part report_parts[] = {
    {INPUT_TRACE, WANT_TABLES, .tables = {{"counters", "counters", "Processes and their threads"}}},
    {INPUT_TRACE, WANT_TABLES, KEY_BIT(KEY_THREAD) | KEY_BIT(KEY_CLASS), .is_second_view = true,
     .tables = {{"counters", "counters_by_thread", "Threads"}}},
    {INPUT_TRACE, WANT_TABLES, KEY_BIT(KEY_CPU), .is_second_view = true,
     .tables = {{"counters", "counters_by_cpu", "CPUs"}}},
    {0},
};

const analysis_kind counters_analysis = {
    .name = "counters",
    .summary = "CPU time, hardware counters and IPC, counted exactly",
    .description =
        "Adds up the slices between context switches: CPU time, switches, and each hardware counter that the switches "
        "carry, with IPC, mispredict rate and misses per thousand instructions where the counters allow. For "
        "WindowsPerf's JSON, CSV and events it gives totals and metrics by core.",
    .examples = {{"counters trace.etl", "IPC and mispredicts per process"},
                 {"counters trace.etl --by thread -p chrome", "The same for each thread of Chrome"},
                 {"counters trace.etl --from 2 --to 2.5 --by name,cpu", "Half a second, by program and CPU"},
                 {"counters trace.etl --metric cpi=TotalCycles/InstructionRetired --sort cpi", "A metric of your own"}},
    .menu = {{COMMON_OPTIONS, round_options}},
    .shapes = WANT_TABLES,
    .inputs = INPUT_ANY,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CPU | KEY_BIT(KEY_CORE),
    .default_keys = KEY_BIT(KEY_PROCESS),
    .is_comparable = true,
    .gives_per_operation = true,
    .abilities = abilities,
    .report_parts = report_parts,
    .state_size = sizeof(counters_state),
    .start = start,
    .finish = finish,
    .read_wperf = read_wperf,
    .conclude = conclude,
    .destroy = destroy,
};
