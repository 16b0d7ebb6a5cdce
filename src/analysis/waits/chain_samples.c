/* The functions that a chain ran in: the samples of each thread, at the times at which the chain was its. */
#include "analysis/waits/chain.h"

void wait_chain_take_sample(void *context, const model_sample *sample) {
    wait_chain *c = context;
    chain_sample key = {sample->stack, sample->ip, sample->ticks, sample->period};
    if (!window_holds(&c->task->window, sample->ticks) || !model_thread(c->task->model, sample->stack.thread)->tid ||
        !wait_chain_has_room(c))
        return;
    uint64_t *count = row_map_put_value(&c->samples.entries, &key);
    if (count)
        ++*count;
}

typedef struct {
    const wait_chain *c;
    const sample_source *source;
} sample_choice;

static int compare_spans(const void *left, const void *right) {
    return ORDER_OF(((const time_span *)left)->from_ticks, ((const time_span *)right)->from_ticks);
}

static int compare_to_span(const void *ticks, const void *span) {
    const time_span *s = span;
    return *(const int64_t *)ticks < s->from_ticks ? -1 : *(const int64_t *)ticks >= s->to_ticks;
}

static bool describe(void *context, const void *key, const uint64_t *values, tally_item *item) {
    (void)values;
    const sample_choice *choice = context;
    const chain_sample *sample = key;
    const thread_history *history = &choice->c->threads.items[item->facts.thread->index];
    item->ip = &sample->ip;
    return model_period(choice->c->task->model, (uint32_t)sample->period).source == choice->source &&
           history->credited.count &&
           bsearch(&sample->ticks, history->credited.items, history->credited.count, sizeof(time_span),
                   compare_to_span);
}

/* The timer's samples follow time, as the chain does. Any other source is the next best. NULL if there are none. */
static const sample_source *choose_source(const model *m) {
    const sample_sources *sources = model_sources(m);
    const sample_source *chosen = NULL;
    for (size_t i = 0; i < sources->list.count; i++)
        if (sources->list.items[i]->samples && (!chosen || sources->list.items[i]->id < chosen->id))
            chosen = sources->list.items[i];
    return chosen;
}

etwperf_error *wait_chain_add_samples(wait_chain *c) {
    analysis_task *task = c->task;
    const wait_settings *asked = task->query.settings;
    sample_choice choice = {c, choose_source(task->model)};
    if (!choice.source && (task->query.wants == WANT_STACKS || asked->view.kind != VIEW_FLAT))
        return error_new(ETWPERF_ERROR_NO_DATA,
                         "%s has no samples, which are the stacks of a chain. Record them with: " HOW_TO_RECORD_WAITS
                         ",cpu",
                         task->trace->name);
    if (!choice.source) {
        result_note(task->result,
                    "To see the functions that these threads ran, record samples too: " HOW_TO_RECORD_WAITS ",cpu");
        return NULL;
    }
    for (size_t i = 0; i < c->threads.count; i++)
        array_sort(&c->threads.items[i].credited, compare_spans);
    arena *memory = &task->result->memory;
    const char *samples = arena_printf(memory, "%s.samples", choice.source->name);
    const char *total = arena_printf(memory, "%s.total", choice.source->name);
    if (!samples || !total)
        return error_no_memory();
    const view_column columns[] = {
        {{samples, COLUMN_SHARE, COST_SAMPLES(samples)}, .value = VIEW_VALUE(0)},
        {{total, COLUMN_SHARE, 1, COST_SAMPLES(samples)}, .is_total = true, .value = VIEW_VALUE(0)},
    };
    bool is_flat = asked->view.kind == VIEW_FLAT;
    key_list keys = task->query.keys;
    if (!(keys.bits & KEYS_OF_CODE))
        keys_add(&keys, KEY_FUNCTION);
    table *t;
    etwperf_error *error = tally_answer_fill(task,
                                             &(tally_answer){.name = "functions",
                                                             .things = "samples",
                                                             .view = asked->view,
                                                             .keys = keys,
                                                             .tally = &c->samples,
                                                             .describe = describe,
                                                             .context = &choice,
                                                             .columns = columns + !is_flat,
                                                             .column_count = is_flat ? 2 : 1,
                                                             .types = &(tally_type){{samples, "count"}, VIEW_VALUE(0)},
                                                             .type_count = 1},
                                             &t);
    if (t && is_flat) {
        t->title = "The functions that ran meanwhile";
        t->text_rows = task->query.table.name ? 0 : 10;
    }
    return error;
}
