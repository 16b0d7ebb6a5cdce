#include "analysis/wakeups/tally.h"

#include "query/frame_resolver.h"

static void add_time(time_totals *into, int64_t ticks) {
    if (ticks < 0)
        return;
    into->count++;
    into->sum_ticks += (uint64_t)ticks;
    into->max_ticks = MAX_OF(into->max_ticks, (uint64_t)ticks);
}

static void follow_rhythm(wakeup_tally *t, thread_totals *totals, const model_switch *event) {
    bool is_dpc = event->ready && event->ready->is_dpc;
    if (!totals->rhythm && totals->wakeups)
        totals->rhythm = arena_alloc(&t->memory, sizeof *totals->rhythm);
    if (!totals->rhythm)
        return;
    if (event->is_wakeup)
        period_finder_add(&totals->rhythm->wakeups, etl_trace_seconds(t->task->trace, event->ticks));
    if (is_dpc)
        period_finder_add(&totals->rhythm->dpc_readies, etl_trace_seconds(t->task->trace, event->ready->ticks));
}

static void count_switch_by_key(wakeup_tally *t, const model_switch *event) {
    switch_key key = {
        .woken.thread = event->new_thread->index,
        .waker = t->parts & TALLY_SWITCH_WAKERS ? model_waker_of(event->ready) : WAKER_NONE,
        .cpu = t->parts & TALLY_CPUS ? event->cpu : 0,
    };
    uint64_t *count = row_map_put_value(&t->switches, &key);
    if (count)
        ++*count;
}

static void on_switch(void *context, const model_switch *event) {
    wakeup_tally *t = context;
    t->has_switches = true;
    t->has_readies |= event->ready != NULL;
    if (!event->new_thread || !window_holds(&t->task->window, event->ticks))
        return;
    size_t index = event->new_thread->index;
    if (!array_extend_to(&t->threads, index + 1))
        return;
    thread_totals *totals = &t->threads.items[index];
    if (!totals->switches++)
        totals->first_ticks = event->ticks;
    totals->last_ticks = event->ticks;
    totals->wakeups += event->is_wakeup;
    if (t->parts & TALLY_RHYTHMS)
        follow_rhythm(t, totals, event);
    if (t->parts & (TALLY_CPUS | TALLY_SWITCH_WAKERS))
        count_switch_by_key(t, event);
}

static model_stack stack_or_thread(const model_stack *stack, bool keeps_stack) {
    return keeps_stack ? *stack : (model_stack){.thread = stack->thread};
}

static void count_cause(wakeup_tally *t, const model_wakeup *event, uint32_t waker) {
    cause_key key = {
        .woken = stack_or_thread(&event->woken, t->parts & TALLY_WAIT_STACKS),
        .waker = waker,
        .cpu = t->parts & TALLY_CPUS ? event->cpu : 0,
        .cstate = event->cstate,
    };
    wakeup_totals *totals = row_map_put_value(&t->causes.entries, &key);
    if (!totals)
        return;
    totals->wakeups++;
    totals->dpc_wakeups += waker == WAKER_DPC;
    add_time(&totals->wait, event->wait_ticks);
    add_time(&totals->ready, event->ready_ticks);
}

/* A thread mostly wakes as it did before, so the entry used last is tried first. That spares most of the hashing. */
static ALWAYS_INLINE void count_stack(row_map *entries, uint32_t *hint, const void *key, size_t key_size, bool is_dpc) {
    if (*hint >= entries->count || memcmp(row_map_key(entries, *hint), key, key_size) != 0)
        *hint = row_map_put(entries, key);
    if (*hint == ROW_MAP_FULL)
        return;
    stack_counts *counts = row_map_value(entries, *hint);
    counts->all++;
    counts->dpc += is_dpc;
}

static void count_stacks(wakeup_tally *t, const model_wakeup *event, uint32_t waker) {
    if (event->woken.thread >= t->threads.count)
        return; /* There was no memory to count its switch. */
    thread_totals *totals = &t->threads.items[event->woken.thread];
    bool is_joined = t->parts & TALLY_JOINED;
    bool is_dpc = waker == WAKER_DPC;
    waker_key key = {stack_or_thread(&event->woken, is_joined), event->waker, event->dpc_routine, waker};
    if (is_dpc)
        key.stack.thread = event->woken.thread;
    count_stack(&t->waker_stacks.entries, &totals->waker_hints[is_dpc], &key, sizeof key, is_dpc);
    if (!is_joined)
        count_stack(&t->woken_stacks.entries, &totals->woken_hint, &event->woken, sizeof event->woken, is_dpc);
}

static void on_wakeup(void *context, const model_wakeup *event) {
    wakeup_tally *t = context;
    if (!window_holds(&t->task->window, event->ticks))
        return;
    uint32_t waker = model_waker_of(event->ready);
    if (t->parts & TALLY_CAUSES)
        count_cause(t, event, waker);
    if (t->parts & TALLY_STACKS)
        count_stacks(t, event, waker);
}

etwperf_error *wakeup_tally_listen(wakeup_tally *t, analysis_task *task, unsigned parts) {
    *t = (wakeup_tally){
        .task = task,
        .parts = parts,
        .switches = {.key_size = sizeof(switch_key), .value_size = sizeof(uint64_t)},
        .causes = stack_tally_of(sizeof(cause_key), sizeof(wakeup_totals), (value_rules)WAKEUP_RULES),
        .woken_stacks = stack_tally_of(sizeof(model_stack), sizeof(stack_counts), (value_rules){0}),
        .waker_stacks = stack_tally_of(sizeof(waker_key), sizeof(stack_counts), (value_rules){0}),
    };
    t->waker_stacks.stack_count = 2;
    model_listener listener = {.context = t, .needs = NEED_WAKERS, .on_switch = on_switch, .on_wakeup = on_wakeup};
    if (parts & (TALLY_WAIT_STACKS | TALLY_STACKS))
        listener.needs |= NEED_WAKEUP_STACKS | NEED_MODULES | frame_resolver_line_needs(&task->query);
    etwperf_error *error = model_listen(task->model, &listener);
    stack_tally *tallies[] = {&t->causes, &t->woken_stacks, &t->waker_stacks};
    for (size_t i = 0; !error && i < COUNT_OF(tallies); i++)
        error = model_add_tally(task->model, tallies[i]);
    return error;
}

etwperf_error *wakeup_tally_finish(wakeup_tally *t) {
    analysis_task *task = t->task;
    if (!t->has_switches)
        return error_new(ETWPERF_ERROR_NO_DATA,
                         "%s has no context switches, so it shows no wakeups. Record them with " HOW_TO_RECORD_WAKEUPS,
                         task->trace->name);

    t->selected = (thread_totals){.first_ticks = INT64_MAX, .last_ticks = INT64_MIN};
    for (uint32_t i = 0; i < t->threads.count; i++) {
        thread_totals *totals = &t->threads.items[i];
        if (!totals->switches ||
            !selection_admits_thread(&task->selection, model_thread(task->model, i), (double)totals->wakeups))
            continue;
        totals->is_selected = true;
        t->selected.switches += totals->switches;
        t->selected.wakeups += totals->wakeups;
        t->selected.first_ticks = MIN_OF(t->selected.first_ticks, totals->first_ticks);
        t->selected.last_ticks = MAX_OF(t->selected.last_ticks, totals->last_ticks);
    }
    selection_warn(&task->selection, &task->result->warnings);

    if (!t->has_readies)
        warnings_add(&task->result->warnings, "no_wakers",
                     "the trace has no ReadyThread events, so wakers, DPCs and wait and ready times are unknown. "
                     "Record them with " HOW_TO_RECORD_WAKEUPS);
    return memory_check();
}

bool wakeup_tally_next(const wakeup_tally *t, const row_map *entries, tally_cursor *at) {
    while (at->next < entries->count) {
        const model_stack *woken = at->key = row_map_key(entries, at->next);
        at->value = row_map_value(entries, at->next++);
        if (woken->thread < t->threads.count && t->threads.items[woken->thread].is_selected)
            return true;
    }
    return false;
}

const thread *wakeup_tally_waker(const wakeup_tally *t, uint32_t waker) {
    if (waker == WAKER_NONE || waker == WAKER_DPC)
        return NULL;
    const thread *found = model_thread(t->task->model, waker);
    return found->tid == ETL_NO_ID ? NULL : found;
}

void wakeup_tally_free(wakeup_tally *t) {
    array_free(&t->threads);
    row_map_free(&t->switches);
    row_map_free(&t->causes.entries);
    row_map_free(&t->woken_stacks.entries);
    row_map_free(&t->waker_stacks.entries);
    arena_free(&t->memory);
}
