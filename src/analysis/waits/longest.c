#include "analysis/waits/longest.h"

#include "base/number.h"

/* Of two that are as long, the earlier one ranks higher. */
static int longest_first(const void *left, const void *right) {
    const single_wait *a = left;
    const single_wait *b = right;
    if (a->ticks != b->ticks)
        return ORDER_OF(b->ticks, a->ticks);
    return a->start_ticks != b->start_ticks ? ORDER_OF(a->start_ticks, b->start_ticks) : ORDER_OF(a->thread, b->thread);
}

static void keep_if_long(wait_heap *heap, size_t limit, const single_wait *wait) {
    single_wait *items = heap->items;
    size_t at = 0;
    if (heap->count < limit) {
        if (!array_add(heap))
            return;
        items = heap->items;
        for (at = heap->count - 1; at && longest_first(wait, &items[(at - 1) / 2]) > 0; at = (at - 1) / 2)
            items[at] = items[(at - 1) / 2];
    } else if (items && longest_first(wait, &items[0]) < 0) {
        for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
            child += child + 1 < heap->count && longest_first(&items[child + 1], &items[child]) > 0;
            if (longest_first(&items[child], wait) <= 0)
                break;
            items[at] = items[child];
        }
    } else {
        return;
    }
    items[at] = *wait;
}

void longest_waits_add(longest_waits *l, const single_wait *wait) {
    size_t index = l->is_by_thread ? wait->thread : 0;
    if (array_extend_to(&l->heaps, index + 1))
        keep_if_long(&l->heaps.items[index], l->limit, wait);
}

static void note_open_waits(const longest_waits *l, analysis_task *task, int64_t shortest_ticks) {
    uint64_t count = 0;
    for (size_t i = 0; i < l->open.count; i++)
        count += l->open.items[i].ticks > shortest_ticks &&
                 selection_admits_thread(&task->selection, model_thread(task->model, l->open.items[i].thread), 0);
    if (count)
        result_note(task->result,
                    "%s long enough for this list, but had not ended when the trace did. To see that time, replace "
                    "--longest with: --sort open_s",
                    number_of(count, "more wait was", "more waits were").text);
}

void longest_waits_add_table(const longest_waits *l, wait_namer *namer, bool has_wakers) {
    static const column_spec columns[] = {
        {"start_s", FACT_SECONDS}, {"wait_s", COST_SECONDS}, {"ready_s", COST_SECONDS, .drop_rank = 5}};
    analysis_task *task = namer->task;
    wait_heap kept = {0};
    for (size_t i = 0; i < l->heaps.count; i++) {
        for (size_t k = 0; k < l->heaps.items[i].count; k++) {
            const single_wait *wait = &l->heaps.items[i].items[k];
            if (selection_admits_thread(&task->selection, model_thread(task->model, wait->thread), 0))
                keep_if_long(&kept, l->limit, wait);
        }
    }
    array_sort(&kept, longest_first);
    wait_list list;
    wait_list_begin(&list, namer, result_add_table(task->result, "longest", TABLE_ALL_ROWS), columns,
                    COUNT_OF(columns));
    for (size_t i = 0; i < kept.count; i++) {
        const single_wait *wait = &kept.items[i];
        const cell cells[] = {cell_real(etl_trace_seconds(task->trace, wait->start_ticks)),
                              cell_of_ticks(task, (double)wait->ticks), cell_of_ticks(task, (double)wait->ready_ticks)};
        wait_list_add(&list, wait->thread, wait, cells, COUNT_OF(cells));
    }
    wait_list_end(&list, has_wakers);
    note_open_waits(l, task, kept.items && kept.count == l->limit ? kept.items[kept.count - 1].ticks : 0);
    array_free(&kept);
}

void longest_waits_free(longest_waits *l) {
    for (size_t i = 0; i < l->heaps.count; i++)
        array_free(&l->heaps.items[i]);
    array_free(&l->heaps);
    array_free(&l->open);
}
