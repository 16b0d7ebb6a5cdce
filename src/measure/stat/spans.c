#include "measure/stat/spans.h"

#include "query/grouping.h"
#include "query/selection.h"
#include "result/metric.h"

typedef struct {
    uint64_t span;
    uint32_t thread;
    uint32_t cpu;
} span_key;

typedef struct {
    bool is_counted;
    uint64_t ticks;
    uint64_t switches;
    uint64_t counters[ETL_MAX_COUNTERS];
} span_sums;

typedef struct {
    time_window window;
    int64_t span_ticks;
    uint32_t cpu_mask;
    size_t counter_count;
    dict sums;
} spans_state;

static span_sums *sums_of(spans_state *s, int64_t span, const thread *t, uint16_t cpu) {
    return dict_put_value(&s->sums, &(span_key){(uint64_t)span, t->index, cpu & s->cpu_mask}, sizeof(span_key));
}

static void on_switch(void *context, const model_switch *event) {
    spans_state *s = context;
    int64_t origin = s->window.from_ticks;
    s->counter_count = MAX_OF(s->counter_count, event->counter_count);
    span_sums *arriving = event->new_thread && window_holds(&s->window, event->ticks)
                              ? sums_of(s, (event->ticks - origin) / s->span_ticks, event->new_thread, event->cpu)
                              : NULL;
    if (arriving)
        arriving->switches++;
    if (event->status == SLICE_NONE || event->status == SLICE_BROKEN)
        return;
    int64_t last = MIN_OF(event->ticks, s->window.to_ticks - 1);
    for (int64_t span = MAX_OF(event->slice_start_ticks - origin, 0) / s->span_ticks;
         origin + span * s->span_ticks <= last; span++) {
        int64_t from = origin + span * s->span_ticks;
        slice_part part;
        span_sums *sums = slice_cut(event, from, MIN_OF(from + s->span_ticks, s->window.to_ticks), &part)
                              ? sums_of(s, span, event->old_thread, event->cpu)
                              : NULL;
        if (!sums)
            continue;
        sums->ticks += (uint64_t)part.ticks;
        sums->is_counted |= event->counter_count > 0;
        for (size_t slot = 0; slot < event->counter_count; slot++)
            sums->counters[slot] += part.counters[slot];
    }
}

static etwperf_error *start(analysis_job *job) {
    spans_state *s = job->state;
    double span_s = fmin(options_real(job->options, "span", 1), 1e6);
    *s = (spans_state){
        .window = job->window,
        .span_ticks = MAX_OF(llround(span_s * (double)job->trace->ticks_per_s), 1),
        .cpu_mask = grouping_needs_cpus(job) ? UINT32_MAX : 0,
        .sums = {.value_size = sizeof(span_sums)},
    };
    s->window.from_ticks = MAX_OF(s->window.from_ticks, job->trace->start_ticks);
    return model_listen(job->model, &(model_listener){.context = s, .on_switch = on_switch});
}

typedef struct {
    uint64_t span;
    uint64_t group; /* A row of the table of keys. */
    const span_sums *sums;
} span_part;

static int compare_parts(const void *a, const void *b) {
    const span_part *one = a;
    const span_part *other = b;
    return one->span != other->span ? ORDER_OF(one->span, other->span) : ORDER_OF(one->group, other->group);
}

static void add_columns(const analysis_job *job, const table *groups, table *t) {
    const spans_state *s = job->state;
    table_add_column(t, "start_s", COLUMN_KEY, 0);
    table_add_column(t, "end_s", COLUMN_KEY, 1);
    for (size_t i = 0; i < groups->columns.count; i++)
        table_add_column(t, groups->columns.items[i].name, groups->columns.items[i].flags,
                         groups->columns.items[i].drop_rank);
    table_add_column(t, "cpu_time_s", 0, 0);
    table_add_column(t, "switches", 0, 3);
    for (size_t slot = 0; slot < s->counter_count; slot++)
        table_add_column(t, model_counter_name(job->model, slot), 0, slot < 2 ? 2 : 5);
}

static void add_row(const analysis_job *job, const table *groups, const span_part *parts, size_t count, table *t) {
    const spans_state *s = job->state;
    double ticks_per_s = (double)job->trace->ticks_per_s;
    int64_t start_ticks = (int64_t)parts->span * s->span_ticks;
    int64_t end_ticks = MIN_OF(start_ticks + s->span_ticks, s->window.to_ticks - s->window.from_ticks);
    size_t row = t->row_count;
    TABLE_APPEND(t, cell_real((double)start_ticks / ticks_per_s), cell_real((double)end_ticks / ticks_per_s));
    size_t at = 2;
    for (size_t i = 0; i < groups->columns.count; i++)
        table_set(t, row, at++, table_get(groups, (size_t)parts->group, i));
    uint64_t ticks = 0;
    for (const span_part *part = parts; part < parts + count; part++) {
        ticks += part->sums->ticks;
        table_add_count(t, row, at + 1, part->sums->switches);
        for (size_t slot = 0; part->sums->is_counted && slot < s->counter_count; slot++)
            table_add_count(t, row, at + 2 + slot, part->sums->counters[slot]);
    }
    table_set(t, row, at, cell_real((double)ticks / ticks_per_s));
}

static etwperf_error *finish(analysis_job *job) {
    const spans_state *s = job->state;
    selection selected;
    etwperf_error *error = selection_init(&selected, model_identities(job->model), job->options);
    if (error)
        return error;
    text_list names = {(const char **)model_sources(job->model)->counter_names, s->counter_count};
    key_list keys = grouping_keys(job, metric_allows_ipc(names));
    table groups = {0};
    grouping grouper;
    grouping_init(&grouper, job->model, &keys, &groups);
    ARRAY(span_part) parts = {0};
    for (size_t i = 0; i < dict_count(&s->sums); i++) {
        dict_entry *entry = dict_at(&s->sums, i);
        const span_key *key = dict_key(entry);
        row_facts facts = {.thread = model_thread(job->model, key->thread), .cpu = key->cpu};
        if (selection_admits(&selected, facts.thread->process, 1))
            groups.memory.failed |=
                !array_push(&parts, ((span_part){key->span, grouping_row(&grouper, &facts), dict_value(entry)}));
    }
    grouping_finish(&grouper);
    selection_finish(&selected, NULL);
    array_sort(&parts, compare_parts);
    table *t = result_add_table(job->result, "intervals", TABLE_ALL_ROWS);
    add_columns(job, &groups, t);
    for (size_t first = 0, next = 0; first < parts.count; first = next) {
        while (next < parts.count && !compare_parts(&parts.items[first], &parts.items[next]))
            next++;
        add_row(job, &groups, &parts.items[first], next - first, t);
    }
    error = s->sums.failed || groups.memory.failed ? error_no_memory() : NULL;
    array_free(&parts);
    table_free(&groups);
    return error;
}

static void destroy(analysis_job *job) {
    spans_state *s = job->state;
    dict_free(&s->sums);
}

static const option_spec span_options[] = {{"span", 0, OPTION_SECONDS, "S", "The length of a span"}, {0}};

const analysis_kind spans_analysis = {
    .name = "intervals",
    .menu = {{span_options, key_options, selection_options, window_options}},
    .shapes = WANT_TABLES,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CPU,
    .default_keys = "process",
    .state_size = sizeof(spans_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
