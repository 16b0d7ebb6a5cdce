/* The time that drivers take in DPCs and interrupt routines. */
#include "base/number.h"
#include "query/tally_answer.h"

#define HOW_TO_RECORD "etwperf record --preset interrupts"

/* Microsoft's advice to the authors of drivers. */
enum { DPC_LIMIT_US = 100, ISR_LIMIT_US = 25 };

typedef struct {
    model_stack stack; /* It has no frames. */
    uint64_t routine;
    uint32_t cpu;
    uint32_t is_dpc;
} interrupt_key;

typedef struct {
    uint64_t count;
    uint64_t ticks;
    uint64_t longest_ticks;
    uint64_t too_long;
} interrupt_sums;

#define SUM(member) VIEW_VALUE(VALUE_INDEX(interrupt_sums, member))

static const tally_type types[] = {{{"count", "count"}, SUM(count)}, {{"time", "nanoseconds"}, SUM(ticks)}};

typedef struct {
    view_choice view;
    size_t sample_type;
} interrupt_settings;

typedef struct {
    analysis_task *task;
    stack_tally tally;
    int64_t limit_ticks[2]; /* For an ISR and for a DPC. */
    bool keeps_threads;
    bool keeps_cpus;
    bool has_any;
} interrupts_state;

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    interrupt_settings *out = settings;
    out->sample_type = 1;
    etwperf_error *error = view_choice_read(o, q, &out->view);
    return error ? error : tally_type_read(o, q, types, COUNT_OF(types), &out->sample_type);
}

static void on_interrupt(void *context, const model_interrupt *event) {
    interrupts_state *s = context;
    s->has_any = true;
    if (!window_holds(&s->task->window, event->ticks))
        return;
    interrupt_key key = {event->stack, event->routine, s->keeps_cpus ? event->cpu : 0, event->is_dpc};
    key.stack.thread = s->keeps_threads ? key.stack.thread : 0;
    interrupt_sums *sums = row_map_put_value(&s->tally.entries, &key);
    if (!sums)
        return;
    int64_t ticks = event->ticks - event->entry_ticks;
    sums->count++;
    sums->ticks = saturating_add(sums->ticks, (uint64_t)ticks);
    sums->longest_ticks = MAX_OF(sums->longest_ticks, (uint64_t)ticks);
    sums->too_long += ticks > s->limit_ticks[event->is_dpc];
}

static etwperf_error *start(analysis_task *task) {
    interrupts_state *s = task->state;
    const query *q = &task->query;
    int64_t ticks_per_s = task->trace->ticks_per_s;
    *s = (interrupts_state){
        .task = task,
        .tally = stack_tally_of(sizeof(interrupt_key), sizeof(interrupt_sums),
                                (value_rules){.maxima = VALUE_BIT(interrupt_sums, longest_ticks)}),
        .limit_ticks = {ticks_per_s / (1000000 / ISR_LIMIT_US), ticks_per_s / (1000000 / DPC_LIMIT_US)},
        .keeps_threads = q->keys.bits & KEYS_OF_THREAD || selection_is_narrowed(&q->processes),
        .keeps_cpus = q->keys.bits & KEYS_OF_CPU};
    /* Most interrupts find the CPU idle, and they cost as much there. */
    task->query.processes.with_idle |= !selection_is_narrowed(&q->processes);
    unsigned needs = query_code_needs(q) | (s->keeps_threads ? NEED_RUNNING_THREADS : 0);
    return model_listen(task->model, &(model_listener){.context = s, .needs = needs, .on_interrupt = on_interrupt});
}

static bool describe(void *context, const void *key, const uint64_t *values, tally_item *item) {
    interrupts_state *s = context;
    const interrupt_key *interrupt = key;
    item->facts.cpu = interrupt->cpu;
    item->facts.kind = item->label = interrupt->is_dpc ? "DPC" : "ISR";
    item->ip = &interrupt->routine;
    return selection_admits_thread(&s->task->selection, item->facts.thread, (double)values[0]);
}

static void warn_of_unknown_threads(const interrupts_state *s) {
    uint64_t all = 0;
    uint64_t unknown = 0;
    for (size_t i = 0; s->keeps_threads && i < s->tally.entries.count; i++) {
        uint64_t count = ((const interrupt_sums *)row_map_value(&s->tally.entries, i))->count;
        all += count;
        unknown +=
            model_thread(s->task->model, ((const model_stack *)row_map_key(&s->tally.entries, i))->thread)->tid ==
                    ETL_NO_ID
                ? count
                : 0;
    }
    if (unknown)
        warnings_add(&s->task->result->warnings, "not_measured",
                     "for %s of the interrupts, no context switch tells which thread was running. Record those "
                     "with: " HOW_TO_RECORD ",waits",
                     number_share((double)unknown, (double)all).text);
}

static etwperf_error *finish(analysis_task *task) {
    interrupts_state *s = task->state;
    const interrupt_settings *asked = task->query.settings;
    if (!s->has_any)
        return error_new(ETWPERF_ERROR_NO_DATA, "%s has no DPC or interrupt events. Record them with: " HOW_TO_RECORD,
                         task->trace->name);
    warn_of_unknown_threads(s);
    double ticks_per_s = (double)task->trace->ticks_per_s;
    const view_column columns[] = {
        {{"count", COST_COUNT}, .value = SUM(count)},
        {{"time_s", COLUMN_SHARE, COST_SECONDS}, .value = SUM(ticks), .per = ticks_per_s},
        {{"longest_s", MAXIMUM_SECONDS, .better = BETTER_LOWER}, .value = SUM(longest_ticks), .per = ticks_per_s},
        {{"too_long", 0, 1, COST_COUNT}, .value = SUM(too_long)},
    };
    enum { TIME_COLUMN = 1 };
    table *t;
    etwperf_error *error = tally_answer_fill(task,
                                             &(tally_answer){.name = "interrupts",
                                                             .things = "interrupts",
                                                             .view = asked->view,
                                                             .keys = grouping_keys(task, false),
                                                             .tally = &s->tally,
                                                             .describe = describe,
                                                             .context = s,
                                                             .columns = columns,
                                                             .column_count = COUNT_OF(columns),
                                                             .order = TIME_COLUMN,
                                                             .types = types,
                                                             .type_count = COUNT_OF(types),
                                                             .default_type = asked->sample_type},
                                             &t);
    selection_warn(&task->selection, &task->result->warnings);
    if (t && table_sum(t, table_find_column(t, "too_long")) > 0)
        result_note(task->result,
                    "too_long counts the DPCs over %d us and the ISRs over %d us, which is what Microsoft "
                    "advises drivers to stay within.",
                    DPC_LIMIT_US, ISR_LIMIT_US);
    return error;
}

static void destroy(analysis_task *task) {
    row_map_free(&((interrupts_state *)task->state)->tally.entries);
}

static const analysis_ability abilities[] = {
    {"interrupts",
     HOW_TO_RECORD,
     {{HOOK_DPC, HOOK_TIMER_DPC, HOOK_THREADED_DPC, HOOK_INTERRUPT, HOOK_MESSAGE_INTERRUPT}}},
    {0},
};

static const report_part report_parts[] = {
    {INPUT_TRACE, WANT_TABLES, .tables = {{"interrupts", "interrupts", "DPCs and interrupts by driver"}}},
    {0},
};

const analysis_kind interrupts_analysis = {
    .name = "interrupts",
    .summary = "The time that drivers take in DPCs and interrupts",
    .description = "Counts the runs of DPCs and interrupt routines (ISRs), their time, and the longest. No thread can "
                   "run on a CPU meanwhile, so a long one can make sound or video stutter. -p, --tid and the keys of "
                   "threads refer to the thread that was interrupted.",
    .examples = {{"interrupts t.etl", "Which driver takes most?"},
                 {"interrupts t.etl --by function,kind --sort longest_s", "The routines with the longest runs"},
                 {"interrupts t.etl --by cpu", "Which CPU takes them?"}},
    .menu = {{COMMON_OPTIONS, view_options, sample_type_options}},
    .shapes = WANT_TABLES | WANT_STACKS,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CPU | KEYS_OF_MODULE | KEY_BIT(KEY_KIND),
    .default_keys = KEY_BIT(KEY_MODULE) | KEY_BIT(KEY_KIND),
    .is_comparable = true,
    .abilities = abilities,
    .report_parts = report_parts,
    .settings_size = sizeof(interrupt_settings),
    .read_options = read_options,
    .state_size = sizeof(interrupts_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
