/* CPU time, switches and hardware counters, from the slices between context switches. */
#include "analysis/counters/wperf.h"
#include "analysis/timeline/timeline.h"
#include "query/grouping.h"
#include "query/selection.h"
#include "result/metric.h"

/* Of one thread, on one CPU if the keys need that. */
typedef struct {
    uint32_t thread;
    uint16_t cpu;
    uint8_t counter_count; /* The most that a slice had. */
    bool has_time;
    uint64_t switches;
    uint64_t ticks;
    uint64_t counted_ticks;
    uint64_t counters[ETL_MAX_COUNTERS];
} thread_sums;

typedef struct {
    time_window window;
    uint16_t cpu_mask;
    id_map by_place;
    ARRAY(thread_sums *) sums;
    thread_sums *running[ETL_MAX_CPUS]; /* Saves looking up the thread that leaves. */
    thread_sums spare;
    slice_ledger ledger;
    bool has_switches;
    size_t counter_count; /* Of the first slice that had any. */
    arena memory;
} counters_state;

static NEVER_INLINE thread_sums *add_sums(counters_state *s, uint64_t place) {
    thread_sums *sums = arena_alloc(&s->memory, sizeof *sums);
    if (!sums || !array_push(&s->sums, sums) || !id_map_set(&s->by_place, place, sums)) {
        s->memory.failed = true;
        return &s->spare;
    }
    sums->thread = (uint32_t)place;
    sums->cpu = (uint16_t)(place >> 32);
    return sums;
}

static inline thread_sums *sums_of(counters_state *s, const thread *t, uint16_t cpu) {
    uint64_t place = (uint64_t)(cpu & s->cpu_mask) << 32 | t->index;
    thread_sums *sums = id_map_get(&s->by_place, place);
    return sums ? sums : add_sums(s, place);
}

static inline void add_slice(counters_state *s, const model_switch *event, uint64_t ticks, const uint64_t *counters) {
    slice_status status = slice_status_among(event, s->counter_count);
    slice_ledger_add(&s->ledger, status, ticks);
    if (status == SLICE_BROKEN)
        return;
    thread_sums *sums = s->running[event->cpu];
    if (!sums || sums->thread != event->old_thread->index)
        sums = sums_of(s, event->old_thread, event->cpu);
    sums->has_time = true;
    sums->ticks += ticks;
    if (status != SLICE_COUNTED)
        return;
    sums->counter_count = event->counter_count;
    sums->counted_ticks += ticks;
    for (size_t slot = 0; slot < event->counter_count; slot++)
        sums->counters[slot] += counters[slot];
}

static void on_switch(void *context, const model_switch *event) {
    counters_state *s = context;
    s->has_switches = true;
    s->counter_count = s->counter_count ? s->counter_count : event->counter_count;
    bool is_inside = window_holds(&s->window, event->ticks);
    if (event->status != SLICE_NONE) {
        slice_part part;
        if (is_inside && event->slice_start_ticks >= s->window.from_ticks)
            add_slice(s, event, (uint64_t)(event->ticks - event->slice_start_ticks), event->counters);
        else if (slice_cut(event, s->window.from_ticks, s->window.to_ticks, &part))
            add_slice(s, event, (uint64_t)part.ticks, part.counters);
    }
    if (is_inside && event->new_thread) {
        thread_sums *sums = s->running[event->cpu] = sums_of(s, event->new_thread, event->cpu);
        sums->switches++;
    }
}

static etwperf_error *start(analysis_job *job) {
    counters_state *s = job->state;
    s->window = job->window;
    s->cpu_mask = grouping_needs_cpus(job) ? UINT16_MAX : 0;
    return model_listen(job->model, &(model_listener){.context = s, .on_switch = on_switch});
}

static void ticks_to_seconds(table *t, size_t column_index, int64_t ticks_per_s) {
    for (size_t row = 0; row < t->row_count; row++)
        table_set(t, row, column_index, cell_real(cell_number(table_get(t, row, column_index)) / (double)ticks_per_s));
}

static void fill_rows(analysis_job *job, grouping *groups, selection *selected) {
    const counters_state *s = job->state;
    table *t = groups->table;
    size_t time = table_add_column(t, "cpu_time_s", COLUMN_SHARE, 0);
    size_t switches = table_add_column(t, "switches", 0, 3);
    size_t counted_time = s->counter_count ? table_add_column(t, "counted_time_s", COLUMN_NOT_IN_TEXT, 0) : NO_COLUMN;
    size_t first_counter = t->columns.count;
    for (size_t slot = 0; slot < s->counter_count; slot++)
        table_add_column(t, model_counter_name(job->model, slot), 0, slot < 2 ? 2 : 5);
    for (size_t i = 0; i < s->sums.count; i++) {
        const thread_sums *sums = s->sums.items[i];
        row_facts facts = {.thread = model_thread(job->model, sums->thread), .cpu = sums->cpu};
        if (!selection_admits(selected, facts.thread->process, (double)sums->ticks))
            continue;
        size_t row = grouping_row(groups, &facts);
        table_add_count(t, row, switches, sums->switches);
        if (sums->has_time)
            table_add_count(t, row, time, sums->ticks);
        if (sums->counter_count)
            table_add_count(t, row, counted_time, sums->counted_ticks);
        for (size_t slot = 0; slot < sums->counter_count; slot++)
            table_add_count(t, row, first_counter + slot, sums->counters[slot]);
    }
    ticks_to_seconds(t, time, job->trace->ticks_per_s);
    ticks_to_seconds(t, counted_time, job->trace->ticks_per_s);
    metric_add_standard_columns(t);
    table_sort(t, job->keys.bits == KEY_BIT(KEY_CPU) ? 0 : time, job->keys.bits != KEY_BIT(KEY_CPU));
}

static etwperf_error *finish(analysis_job *job) {
    const counters_state *s = job->state;
    if (s->memory.failed)
        return error_no_memory();
    if (!s->has_switches)
        return error_new(
            ETWPERF_ERROR_NO_DATA,
            "%s: the trace has no context switches. Record them with: etwperf record --count cycles,instructions",
            job->trace->name);
    selection selected;
    etwperf_error *error = selection_init(&selected, model_identities(job->model), job->options);
    if (error)
        return error;
    text_list names = {(const char **)model_sources(job->model)->counter_names, s->counter_count};
    key_list keys = grouping_keys(job, metric_allows_ipc(names));
    grouping groups;
    grouping_init(&groups, job->model, &keys, result_add_table(job->result, "counters", 0));
    fill_rows(job, &groups, &selected);
    grouping_finish(&groups);
    selection_finish(&selected, &job->result->warnings);
    slice_ledger_warn(&s->ledger, model_sources(job->model), s->counter_count, &job->result->warnings);
    if (!s->counter_count)
        result_note(job->result, "This trace has no counters on its context switches. For IPC, record with: "
                                 "etwperf record --count cycles,instructions");
    return NULL;
}

static void destroy(analysis_job *job) {
    counters_state *s = job->state;
    id_map_free(&s->by_place);
    array_free(&s->sums);
    arena_free(&s->memory);
}

const analysis_kind counters_analysis = {
    .name = "counters",
    .menu = {{COMMON_OPTIONS, round_options}},
    .shapes = WANT_TABLES,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CPU | KEY_BIT(KEY_CORE),
    .default_keys = "process",
    .state_size = sizeof(counters_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
    .run = counters_run,
};
