/* Naming single waits, and listing them. */
#include "analysis/waits/waits.h"

single_wait single_wait_of(const model_wait *wait, const time_window *window) {
    int64_t ticks = window_overlap(window, wait->start_ticks, wait->end_ticks);
    int64_t first_ticks = window->spans ? window_part_after(window, wait->start_ticks).from_ticks : window->from_ticks;
    return (single_wait){MAX_OF(wait->start_ticks, first_ticks),
                         ticks,
                         ticks ? window_overlap(window, wait->ready_ticks, wait->end_ticks) : 0,
                         wait->stack.thread,
                         waker_of(wait),
                         wait->reason};
}

const char *wait_reason_name(wait_namer *namer, uint32_t reason) {
    if (reason >= REASON_PREEMPTED)
        return reason == REASON_PREEMPTED ? "Preempted" : unknown_name;
    if (!namer->reasons.count)
        namer->reasons = text_split(&namer->memory, WAIT_REASON_NAMES, ',');
    return reason < namer->reasons.count ? namer->reasons.items[reason]
                                         : arena_printf(&namer->memory, "%u", (unsigned)reason);
}

row_facts wait_facts(wait_namer *namer, uint32_t thread_index, uint32_t reason, uint32_t waker) {
    const model *m = namer->task->model;
    return (row_facts){model_thread(m, thread_index), .waker = waker < WAKER_DPC ? model_thread(m, waker) : NULL,
                       .waker_is_dpc = waker == WAKER_DPC, .reason = wait_reason_name(namer, reason)};
}

void wait_list_begin(wait_list *list, wait_namer *namer, table *t, const column_spec *columns, size_t count) {
    *list = (wait_list){.namer = namer, .table = t};
    key_list keys = keys_of(KEY_BIT(KEY_THREAD));
    grouping_init(&list->thread_columns, namer->task->model, &keys, t);
    list->first_column = table_add_columns(t, columns, count);
    grouping_add_key(&list->thread_columns, KEY_REASON);
    grouping_add_key(&list->thread_columns, KEY_WAKER);
}

void wait_list_add(wait_list *list, uint32_t thread_index, const single_wait *wait, const cell *cells, size_t count) {
    row_facts facts = wait_facts(list->namer, thread_index, wait ? wait->reason : 0, wait ? wait->waker : WAKER_NONE);
    facts.bucket = list->table->row_count;
    facts.reason = wait ? facts.reason : NULL;
    size_t row = grouping_row(&list->thread_columns, &facts);
    table_set_cells(list->table, row, list->first_column, cells, count);
    if (!wait)
        table_set(list->table, row, table_find_column(list->table, "waker_process"), cell_null());
}

void wait_list_end(wait_list *list, bool has_wakers) {
    grouping_free(&list->thread_columns);
    table *t = list->table;
    for (size_t i = 0; i < t->columns.count; i++) {
        column *c = &t->columns.items[i];
        if (!has_wakers && text_starts_with(c->name, "waker_"))
            c->flags |= COLUMN_NOT_IN_TEXT;
        if (text_equal(c->name, "pid"))
            c->drop_rank = 4;
        if (text_equal(c->name, "waker_tid") || text_equal(c->name, "longest_wait_s"))
            c->drop_rank = 3;
    }
}
