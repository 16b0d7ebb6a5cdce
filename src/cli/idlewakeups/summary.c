#include "cli/idlewakeups/summary.h"

void summary_add_totals(summary *s, const wakeup_tally *tally) {
    const thread_totals *all = &tally->selected;
    s->switches = all->switches;
    s->wakeups = all->wakeups;
    s->trace = tally->task->trace;
    if (all->first_ticks < all->last_ticks)
        s->duration_s =
            (double)((uint64_t)all->last_ticks - (uint64_t)all->first_ticks) / (double)s->trace->ticks_per_s;
}

uint64_t summary_rate(const summary *s, uint64_t count) {
    return s->duration_s > 0 ? (uint64_t)fmin(round((double)count / s->duration_s), 1e18) : 0;
}

/* `counts` goes from a name to a named_count. */
static void count_waker(const wakeup_tally *tally, dict *counts, uint32_t waker, uint64_t count) {
    const thread *t = wakeup_tally_waker(tally, waker);
    const char *name = t && t->process->pid != ETL_NO_ID ? t->process->name : waker == WAKER_DPC ? "DPC" : "Unknown";
    named_count *sum = dict_put_value(counts, name, strlen(name));
    if (sum)
        *sum = (named_count){name, sum->count + count};
}

static int compare_counts(const void *left, const void *right) {
    const named_count *a = left;
    const named_count *b = right;
    return a->count != b->count ? ORDER_OF(b->count, a->count) : strcmp(a->name, b->name);
}

/* This leaves `counts` empty. */
static void list_counts(dict *counts, named_counts *out) {
    for (size_t i = 0; i < dict_count(counts); i++)
        (void)array_push(out, *(const named_count *)dict_value(dict_at(counts, i)));
    array_sort(out, compare_counts);
    dict_free(counts);
}

static void add_counts(summary *s, const wakeup_tally *tally) {
    dict counts = {.value_size = sizeof(named_count)};
    for (tally_cursor at = {0}; wakeup_tally_next(tally, &tally->switches, &at);)
        count_waker(tally, &counts, ((const switch_key *)at.key)->waker, *(const uint64_t *)at.value);
    list_counts(&counts, &s->wakers);
    for (tally_cursor at = {0}; wakeup_tally_next(tally, &tally->causes.entries, &at);) {
        const cause_key *key = at.key;
        const wakeup_totals *totals = at.value;
        count_waker(tally, &counts, key->waker, totals->wakeups);
        if (key->cstate >= 0 && key->cstate < CSTATE_COUNT)
            s->cstates[key->cstate] += totals->wakeups;
        thread_summary *row = &s->threads.items[key->woken.thread];
        row->thread = model_thread(tally->task->model, key->woken.thread);
        wakeup_totals_add(&row->totals, totals);
    }
    list_counts(&counts, &s->idle_wakers);
}

/* Counts a stack, unless this counter has seen one with the same functions before. It empties `locations`. */
static void count_distinct(const stack_profile *p, location_list *locations, dict *seen, uint64_t *counter) {
    buffer key = {0};
    buffer_append_le64(&key, (uintptr_t)counter);
    for (size_t i = 0; i < locations->count; i++) {
        const profile_location *l = &p->locations.items[locations->items[i]];
        buffer_append_le64(&key, (uintptr_t)l->module->name);
        buffer_append_le64(&key, (uintptr_t)l->lines[l->line_count - 1].function);
    }
    size_t known = dict_count(seen);
    if (locations->count && dict_put(seen, key.data, key.size))
        *counter += dict_count(seen) - known;
    locations->count = 0;
    buffer_free(&key);
}

static void add_stacks(thread_summary *rows, const wakeup_tally *tally, wakeup_frames *frames) {
    location_list locations = {0};
    dict seen = {0};
    for (tally_cursor at = {0}; wakeup_tally_next(tally, &tally->woken_stacks.entries, &at);) {
        const model_stack *woken = at.key;
        frame_resolver_append_stack(frames->resolver, woken, &locations);
        count_distinct(frames->profile, &locations, &seen, &rows[woken->thread].woken_stacks);
    }
    for (tally_cursor at = {0}; wakeup_tally_next(tally, &tally->waker_stacks.entries, &at);) {
        const waker_key *key = at.key;
        wakeup_frames_append_waker(frames, key, &locations);
        count_distinct(frames->profile, &locations, &seen, &rows[key->woken.thread].waker_stacks);
    }
    array_free(&locations);
    dict_free(&seen);
}

static int compare_threads(const void *left, const void *right) {
    const thread_summary *a = left;
    const thread_summary *b = right;
    if (a->totals.wakeups != b->totals.wakeups)
        return ORDER_OF(b->totals.wakeups, a->totals.wakeups);
    int order = strcmp(a->thread->process->name, b->thread->process->name);
    if (!order)
        order = strcmp(a->thread->name, b->thread->name);
    if (!order)
        order = ORDER_OF(a->thread->tid, b->thread->tid);
    return order ? order : ORDER_OF(a->thread->index, b->thread->index);
}

static void keep_woken_threads(summary *s) {
    size_t kept = 0;
    for (size_t i = 0; i < s->threads.count; i++)
        if (s->threads.items[i].thread)
            s->threads.items[kept++] = s->threads.items[i];
    s->threads.count = kept;
    array_sort(&s->threads, compare_threads);
}

void summary_add_tables(summary *s, const wakeup_tally *tally, wakeup_frames *frames) {
    if (!array_extend_to(&s->threads, tally->threads.count))
        return;
    add_counts(s, tally);
    add_stacks(s->threads.items, tally, frames);
    keep_woken_threads(s);
}

void summary_free(summary *s) {
    array_free(&s->wakers);
    array_free(&s->idle_wakers);
    array_free(&s->threads);
}
