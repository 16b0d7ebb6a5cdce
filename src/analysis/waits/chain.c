#include "analysis/waits/chain.h"

#include "base/number.h"

enum { MAX_THREADS_NAMED = 5 };

static const char *const state_names[] = {"running", "ready", "blocked", "unknown"};

static void keep(wait_chain *c, uint32_t thread_index, stretch s) {
    if (window_overlap(&c->task->window, s.start_ticks, s.end_ticks) && wait_chain_has_room(c) &&
        array_extend_to(&c->threads, (size_t)thread_index + 1))
        (void)array_push(&c->threads.items[thread_index].stretches, s);
}

static void on_switch(void *context, const model_switch *event) {
    if (event->status < SLICE_BROKEN && event->old_thread->tid)
        keep(context, event->old_thread->index,
             (stretch){event->slice_start_ticks, event->ticks, event->ticks, .is_slice = true});
}

static void on_wait(void *context, const model_wait *wait) {
    if (wait->status != WAIT_LOST)
        keep(context, wait->stack.thread,
             (stretch){wait->start_ticks, wait->ready_ticks, wait->end_ticks, waker_of(wait), wait->reason, false});
}

etwperf_error *wait_chain_listen(wait_chain *c) {
    c->samples = stack_tally_of(sizeof(chain_sample), sizeof(uint64_t), (value_rules){0});
    unsigned needs = NEED_MODULES | NEED_SAMPLE_STACKS | query_code_needs(&c->task->query);
    etwperf_error *error = model_listen(c->task->model, &(model_listener){.context = c,
                                                                          .needs = needs,
                                                                          .on_switch = on_switch,
                                                                          .on_sample = wait_chain_take_sample,
                                                                          .on_wait = on_wait});
    return error ? error : model_add_tally(c->task->model, &c->samples);
}

/* A part of one thread's time that is still to be explained. The walk moves its end back. */
typedef struct {
    uint32_t thread;
    time_span span;
} walk_step;

typedef struct {
    uint32_t thread;
    uint16_t state;
    uint16_t reason; /* It is 0 unless the state is blocked. */
} row_key_of_chain;

typedef struct {
    wait_chain *c;
    ARRAY(walk_step) path;
    dict ticks; /* From a row_key_of_chain to a uint64_t. */
} walker;

/* Gives the end of the step, from `from_ticks` on, to its thread in this state. */
static void credit(walker *w, walk_step *step, int64_t from_ticks, thread_state state, uint16_t reason) {
    time_span span = {MAX_OF(from_ticks, step->span.from_ticks), step->span.to_ticks};
    step->span.to_ticks = span.from_ticks;
    uint64_t *ticks =
        dict_put_value(&w->ticks, &(row_key_of_chain){step->thread, state, reason}, sizeof(row_key_of_chain));
    if (ticks)
        *ticks += (uint64_t)(span.to_ticks - span.from_ticks);
    if (state == STATE_RUNNING)
        (void)array_push(&w->c->threads.items[step->thread].credited, span);
}

/* NULL if none of the thread's stretches starts before `ticks`. */
static const stretch *last_before(const thread_history *history, int64_t ticks) {
    size_t low = 0;
    for (size_t high = history->stretches.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (history->stretches.items[middle].start_ticks < ticks)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &history->stretches.items[low - 1] : NULL;
}

/* Returns the index of the thread to go on in, or WAKER_NONE. One that is on the path already can only seem to have
 * readied this one, where switches are lost. */
static uint32_t next_thread(const walker *w, const stretch *wait) {
    const thread *waker = wait->waker < WAKER_DPC ? model_thread(w->c->task->model, wait->waker) : NULL;
    bool can_follow = waker && waker->tid && waker->tid != ETL_NO_ID && !w->c->threads.items[waker->index].is_on_path;
    return can_follow ? waker->index : WAKER_NONE;
}

static void enter(walker *w, uint32_t thread_index, time_span span) {
    w->c->threads.items[thread_index].is_on_path = array_push(&w->path, ((walk_step){thread_index, span}));
}

static void walk(walker *w, uint32_t root, time_span span) {
    for (enter(w, root, span); w->path.count;) {
        walk_step *step = &w->path.items[w->path.count - 1];
        thread_history *history = &w->c->threads.items[step->thread];
        int64_t end_ticks = step->span.to_ticks;
        const stretch *s = last_before(history, end_ticks);
        if (end_ticks <= step->span.from_ticks) {
            history->is_on_path = false;
            w->path.count--;
        } else if (!s || s->end_ticks < end_ticks) {
            credit(w, step, s ? s->end_ticks : INT64_MIN, STATE_UNKNOWN, 0);
        } else if (s->is_slice) {
            credit(w, step, s->start_ticks, STATE_RUNNING, 0);
        } else if (s->ready_ticks < end_ticks) {
            credit(w, step, s->ready_ticks, STATE_READY, 0);
        } else if (next_thread(w, s) == WAKER_NONE) {
            credit(w, step, s->start_ticks, STATE_BLOCKED, s->reason);
        } else {
            step->span.to_ticks = MAX_OF(s->start_ticks, step->span.from_ticks);
            enter(w, next_thread(w, s), (time_span){step->span.to_ticks, end_ticks});
        }
    }
}

static int compare_starts(const void *left, const void *right) {
    return ORDER_OF(((const stretch *)left)->start_ticks, ((const stretch *)right)->start_ticks);
}

/* Of the lives of a reused id, only those that did something in the window can be meant. */
static etwperf_error *choose_root(wait_chain *c, const thread **root) {
    analysis_task *task = c->task;
    const thread *quiet = NULL;
    size_t count = 0;
    buffer names = {0};
    *root = NULL;
    for (uint32_t i = 0; i < c->threads.count; i++) {
        const thread *t = model_thread(task->model, i);
        if (t->index != i || !t->tid || !selection_admits_thread(&task->selection, t, 1))
            continue;
        quiet = t;
        if (!c->threads.items[i].stretches.count)
            continue;
        *root = t;
        if (++count <= MAX_THREADS_NAMED)
            buffer_printf(&names, "%s%u of %s", count > 1 ? ", " : "", (unsigned)t->tid, t->process->name);
    }
    *root = *root ? *root : quiet;
    etwperf_error *error = NULL;
    if (count > 1)
        error =
            error_new(ETWPERF_ERROR_USAGE,
                      "--chain follows one thread, but --tid selects %s here: %s%s. Give one id; -p, "
                      "--from and --to tell apart the threads that have had it",
                      number_grouped(count).text, buffer_text(&names), count > MAX_THREADS_NAMED ? " and more" : "");
    else if (!*root)
        error = error_new(ETWPERF_ERROR_NO_DATA, "%s has no such thread; `etwperf waits --by thread` lists them",
                          task->trace->name);
    buffer_free(&names);
    return error;
}

static void add_table(const walker *w, wait_namer *namer, const thread *root) {
    analysis_task *task = w->c->task;
    table *t = result_add_table(task->result, "chain", 0);
    key_list keys = keys_of(KEY_BIT(KEY_THREAD));
    grouping rows;
    grouping_init(&rows, task->model, &keys, t);
    size_t state = TABLE_COLUMN(t, "state", KEY_TEXT);
    grouping_add_key(&rows, KEY_REASON);
    size_t time = TABLE_COLUMN(t, "time_s", COST_SECONDS, .flags = COLUMN_SHARE);
    for (size_t i = 0; i < dict_count(&w->ticks); i++) {
        const row_key_of_chain *key = dict_key(dict_at(&w->ticks, i));
        size_t row = grouping_row(
            &rows, &(row_facts){model_thread(task->model, key->thread), .bucket = i,
                                .reason = key->state == STATE_BLOCKED ? wait_reason_name(namer, key->reason) : NULL});
        table_set(t, row, state, cell_text(state_names[key->state]));
        table_set(t, row, time, cell_of_ticks(task, (double)*(const uint64_t *)dict_value(dict_at(&w->ticks, i))));
    }
    grouping_free(&rows);
    table_sort(t, time, true);
    t->title = arena_printf(&t->memory, "What the time of thread %u of %s was spent on", (unsigned)root->tid,
                            root->process->name);
}

etwperf_error *wait_chain_finish(wait_chain *c, wait_namer *namer) {
    analysis_task *task = c->task;
    if (c->events > MAX_CHAIN_EVENTS)
        return error_new(ETWPERF_ERROR_USAGE,
                         "--chain keeps at most %s slices, waits and samples, and this window has %s. Narrow it with "
                         "--from and --to, or with --during",
                         number_grouped(MAX_CHAIN_EVENTS).text, number_grouped(c->events).text);
    const thread *root = NULL;
    etwperf_error *error = array_extend_to(&c->threads, model_identities(task->model)->threads.count)
                               ? choose_root(c, &root)
                               : error_no_memory();
    if (error || !root)
        return error;
    for (size_t i = 0; i < c->threads.count; i++)
        array_sort(&c->threads.items[i].stretches, compare_starts);
    walker w = {c, .ticks.value_size = sizeof(uint64_t)};
    int64_t first_ticks = task->trace->start_ticks;
    int64_t end_ticks =
        task->window.spans ? task->window.to_ticks : etl_trace_ticks(task->trace, task->trace->duration_s);
    FOR_EACH_WINDOW_PART (part, &task->window, first_ticks, end_ticks - 1)
        walk(&w, root->index, (time_span){MAX_OF(part.from_ticks, first_ticks), MIN_OF(part.to_ticks, end_ticks)});
    if (task->query.wants & WANT_TABLES)
        add_table(&w, namer, root);
    array_free(&w.path);
    dict_free(&w.ticks);
    return memory_failed() ? error_no_memory() : wait_chain_add_samples(c);
}

void wait_chain_free(wait_chain *c) {
    for (size_t i = 0; i < c->threads.count; i++) {
        array_free(&c->threads.items[i].stretches);
        array_free(&c->threads.items[i].credited);
    }
    array_free(&c->threads);
    row_map_free(&c->samples.entries);
}
