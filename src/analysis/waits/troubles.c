#include "analysis/waits/troubles.h"

#include "base/number.h"

enum {
    SHOWN_ROWS = 5,
    NOTED_MS = 1,        /* A shorter wait explains no UI delay. */
    STARVED_MS = 15,     /* A thread is starved if it was ready for this long at a stretch, which is about a frame, */
    STARVED_PERCENT = 5, /* or for this much of the time. */
    STALL_MS = 100,
    BUSY_PERCENT = 2, /* A thread is otherwise busy if it ran for this much of the time outside its stall. */
};

static int64_t ticks_of_ms(const troubles *t, int milliseconds) {
    return MAX_OF(t->task->trace->ticks_per_s / 1000, 1) * milliseconds;
}

/* Pool threads and servers wait in these for their next piece of work. */
static bool is_waiting_for_work(uint32_t reason) {
    return reason == REASON_QUEUE || reason == REASON_LPC_RECEIVE;
}

static void keep_if_longer(single_wait *stall, const single_wait *wait) {
    if (wait->ticks - wait->ready_ticks > stall->ticks - stall->ready_ticks && !is_waiting_for_work(wait->reason))
        *stall = *wait;
}

/* A deadlock is a wait that never ends. Switches stop some time before the trace does, and from then on every thread
 * seems to wait, so that time is cut off. */
static void take_open_wait(const troubles *t, thread_troubles *of_thread, model_wait wait) {
    if (t->last_ticks <= wait.start_ticks)
        return;
    wait.end_ticks = MIN_OF(wait.end_ticks, t->last_ticks);
    wait.ready_ticks = MIN_OF(wait.ready_ticks, wait.end_ticks);
    single_wait cut = single_wait_of(&wait, &t->task->window);
    keep_if_longer(&of_thread->open_stall, &cut);
}

static void on_wait(void *context, const model_wait *wait) {
    troubles *t = context;
    if (wait->status == WAIT_LOST || !array_extend_to(&t->threads, (size_t)wait->stack.thread + 1))
        return;
    thread_troubles *of_thread = &t->threads.items[wait->stack.thread];
    if (wait->status == WAIT_OPEN) {
        take_open_wait(t, of_thread, *wait);
        return;
    }
    t->last_ticks = wait->end_ticks;
    int64_t ticks = wait->end_ticks - wait->start_ticks;
    if (ticks >= ticks_of_ms(t, NOTED_MS)) {
        while (of_thread->records.count && of_thread->records.items[of_thread->records.count - 1].ticks <= ticks)
            of_thread->records.count--;
        (void)array_push(&of_thread->records,
                         single_wait_of(wait, &(time_window){.from_ticks = INT64_MIN, .to_ticks = INT64_MAX}));
    }
    single_wait cut = single_wait_of(wait, &t->task->window);
    of_thread->ready_ticks += (uint64_t)cut.ready_ticks;
    if (cut.ready_ticks > of_thread->longest_ready.ready_ticks) {
        of_thread->longest_ready = cut;
        of_thread->longest_ready.start_ticks = MAX_OF(cut.start_ticks, wait->ready_ticks);
    }
    keep_if_longer(&of_thread->stall, &cut);
}

/* The thread logs its delay once it runs again, so all the waits inside have ended. */
static void on_mark(void *context, const model_mark *mark) {
    troubles *t = context;
    if (mark->name != ui_delay_name || !window_overlap(&t->task->window, mark->start_ticks, mark->end_ticks))
        return;
    ui_delay delay = {.mark = *mark};
    /* Switches know a thread by its id alone. Until a record tells its process, the mark's thread is a stand-in. */
    model *m = t->task->model;
    uint32_t index = model_named_thread(m, ETL_NO_ID, model_thread(m, mark->thread)->tid, 0, mark->end_ticks)->index;
    const thread_troubles *of_thread = index < t->threads.count ? &t->threads.items[index] : NULL;
    for (size_t i = 0; of_thread && i < of_thread->records.count; i++) {
        single_wait wait = of_thread->records.items[i];
        wait.ticks = MIN_OF(wait.ticks, wait.start_ticks + wait.ticks - mark->start_ticks);
        delay.longest = wait.ticks > delay.longest.ticks ? wait : delay.longest;
    }
    (void)array_push(&t->delays, delay);
}

etwperf_error *troubles_listen(troubles *t) {
    return model_listen(t->task->model, &(model_listener){.context = t, .on_wait = on_wait, .on_mark = on_mark});
}

typedef struct {
    troubles *t;
    analysis_task *task;
    wait_namer *namer;
    ARRAY(uint64_t) cpu_ticks; /* By thread. */
    bool has_wakers;
    bool is_shown;
    bool lacks_switches;
} table_builder;

static bool is_selected(const table_builder *b, uint32_t thread_index) {
    return selection_admits_thread(&b->task->selection, model_thread(b->task->model, thread_index), 0);
}

static cell cell_of_time(const table_builder *b, int64_t ticks) {
    return cell_real(etl_trace_seconds(b->task->trace, ticks));
}

static table *begin_table(const table_builder *b, const char *name, const char *title) {
    table *t = result_add_table(b->task->result, name, b->is_shown ? 0 : TABLE_NOT_IN_TEXT);
    t->title = title;
    t->text_rows = b->is_shown ? SHOWN_ROWS : 0;
    return t;
}

static table *add_delays(const table_builder *b) {
    static const column_spec columns[] = {{"start_s", FACT_SECONDS},
                                          {"delay_s", COST_SECONDS},
                                          {"longest_wait_s", MAXIMUM_SECONDS, .better = BETTER_LOWER}};
    wait_list list;
    wait_list_begin(&list, b->namer, begin_table(b, "delays", "UI delays: a window did not answer"), columns,
                    COUNT_OF(columns));
    for (size_t i = 0; i < b->t->delays.count; i++) {
        const ui_delay *delay = &b->t->delays.items[i];
        const cell cells[] = {cell_of_time(b, delay->mark.start_ticks),
                              cell_of_ticks(b->task, (double)(delay->mark.end_ticks - delay->mark.start_ticks)),
                              cell_of_ticks(b->task, delay->longest.ticks ? (double)delay->longest.ticks : NAN)};
        if (is_selected(b, delay->mark.thread))
            wait_list_add(&list, delay->mark.thread, delay->longest.ticks ? &delay->longest : NULL, cells,
                          COUNT_OF(cells));
    }
    wait_list_end(&list, b->has_wakers);
    table_sort(list.table, list.first_column + 1, true);
    return list.table;
}

static table *add_starved(const table_builder *b) {
    static const column_spec columns[] = {{"ready_s", COST_SECONDS},
                                          {"longest_ready_s", MAXIMUM_SECONDS, .better = BETTER_LOWER},
                                          {"start_s", FACT_SECONDS, .drop_rank = 2}};
    const char *title = b->lacks_switches ? "Ready to run, but without a CPU (or it ran, and its switches are missing)"
                                          : "Ready to run, but without a CPU";
    double window_ticks = window_seconds(&b->task->window) * (double)b->task->trace->ticks_per_s;
    wait_list list;
    wait_list_begin(&list, b->namer, begin_table(b, "starved", title), columns, COUNT_OF(columns));
    for (uint32_t i = 0; i < b->t->threads.count; i++) {
        const thread_troubles *of_thread = &b->t->threads.items[i];
        const single_wait *longest = &of_thread->longest_ready;
        const cell cells[] = {cell_of_ticks(b->task, (double)of_thread->ready_ticks),
                              cell_of_ticks(b->task, (double)longest->ready_ticks),
                              cell_of_time(b, longest->start_ticks)};
        bool is_starved = longest->ready_ticks >= ticks_of_ms(b->t, STARVED_MS) ||
                          (double)of_thread->ready_ticks > window_ticks * STARVED_PERCENT / 100;
        if (is_starved && is_selected(b, i))
            wait_list_add(&list, i, longest, cells, COUNT_OF(cells));
    }
    wait_list_end(&list, false);
    table_sort(list.table, list.first_column, true);
    return list.table;
}

/* Returns whether the wait got a row. */
static bool add_stall(const table_builder *b, wait_list *list, const single_wait *stall, bool has_ended) {
    if (stall->ticks - stall->ready_ticks < ticks_of_ms(b->t, STALL_MS) || !is_selected(b, stall->thread))
        return false;
    double window_ticks = window_seconds(&b->task->window) * (double)b->task->trace->ticks_per_s;
    /* A thread that sleeps through nearly the whole window is not busy, however it uses the rest. */
    double busy_pct =
        100 * (double)b->cpu_ticks.items[stall->thread] / fmax(window_ticks - (double)stall->ticks, window_ticks / 4);
    const cell cells[] = {cell_of_time(b, stall->start_ticks), cell_of_ticks(b->task, (double)stall->ticks),
                          cell_real(fmin(busy_pct, 100)), cell_boolean(has_ended)};
    if (busy_pct >= BUSY_PERCENT)
        wait_list_add(list, stall->thread, stall, cells, COUNT_OF(cells));
    return busy_pct >= BUSY_PERCENT;
}

static table *add_stalls(const table_builder *b) {
    static const column_spec columns[] = {{"start_s", FACT_SECONDS},
                                          {"wait_s", COST_SECONDS},
                                          {"busy_pct", FACT_REAL, .unit = "%", .drop_rank = 2},
                                          {"ended", FACT_BOOLEAN}};
    enum { BUSY_COLUMN = 2, ENDED_COLUMN };
    wait_list list;
    wait_list_begin(&list, b->namer, begin_table(b, "stalls", "The longest waits of threads that are otherwise busy"),
                    columns, COUNT_OF(columns));
    bool has_open = false;
    for (size_t i = 0; i < b->t->threads.count && i < b->cpu_ticks.count; i++) {
        add_stall(b, &list, &b->t->threads.items[i].stall, true);
        has_open |= add_stall(b, &list, &b->t->threads.items[i].open_stall, false);
    }
    if (!has_open && !memory_failed())
        list.table->columns.items[list.first_column + ENDED_COLUMN].flags |= COLUMN_NOT_IN_TEXT;
    wait_list_end(&list, b->has_wakers);
    table_sort(list.table, list.first_column + BUSY_COLUMN, true);
    return list.table;
}

static void suggest_chain(const table_builder *b, const table *t, const char *length_column, const char *what) {
    double start_s = cell_number(table_get_named(t, 0, "start_s"));
    buffer text = {0};
    buffer_printf(&text, "To explain %s, add: --tid %llu --chain --from ", what,
                  (unsigned long long)table_get_named(t, 0, "tid").count);
    number_append_fixed(&text, fmax(start_s, 0), 3);
    buffer_append_text(&text, " --to ");
    number_append_fixed(&text, start_s + cell_number(table_get_named(t, 0, length_column)), 3);
    result_note(b->task->result, "%s", buffer_text(&text));
    buffer_free(&text);
}

bool troubles_add_tables(troubles *t, wait_namer *namer, const slice_tally *slices, bool has_wakers, bool is_shown) {
    table_builder b = {t,
                       t->task,
                       namer,
                       .has_wakers = has_wakers,
                       .is_shown = is_shown,
                       .lacks_switches = slices->by_status[SLICE_BROKEN].count != 0};
    for (size_t i = 0; i < slices->sums.count; i++)
        if (array_extend_to(&b.cpu_ticks, (size_t)slices->sums.items[i]->thread + 1))
            b.cpu_ticks.items[slices->sums.items[i]->thread] += slices->sums.items[i]->ticks;
    const table *delays = add_delays(&b);
    const table *starved = add_starved(&b);
    const table *stalls = add_stalls(&b);
    if (is_shown && delays->row_count)
        suggest_chain(&b, delays, "delay_s", "the longest delay");
    else if (is_shown && stalls->row_count)
        suggest_chain(&b, stalls, "wait_s", "the first long wait");
    array_free(&b.cpu_ticks);
    return delays->row_count || starved->row_count || stalls->row_count;
}

void troubles_free(troubles *t) {
    for (size_t i = 0; i < t->threads.count; i++)
        array_free(&t->threads.items[i].records);
    array_free(&t->threads);
    array_free(&t->delays);
}
