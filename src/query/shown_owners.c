#include "query/shown_owners.h"

void shown_owners_begin(shown_owners *o, const analysis_task *task, const view_choice *view, const key_list *keys) {
    const query *q = &task->query;
    *o = (shown_owners){0};
    if (view->kind != VIEW_TREE || q->wants & WANT_STACKS || !(keys->bits & ~KEYS_OF_CODE))
        return;
    o->limit = q->table.has_top ? q->table.top : q->is_only_text ? MAX_TREE_ROWS : 0;
    key_list of_owner = keys_without(keys, KEYS_OF_CODE);
    grouping_init(&o->rows, task->model, &of_owner, &o->keys);
}

void shown_owners_weigh(shown_owners *o, const row_facts *facts, uint64_t weight) {
    size_t row = grouping_row(&o->rows, facts);
    if (array_extend_to(&o->weights, row + 1))
        o->weights.items[row] = saturating_add(o->weights.items[row], weight);
}

static int heaviest_first(const void *left, const void *right) {
    return ORDER_OF(*(const uint64_t *)right, *(const uint64_t *)left);
}

/* Of owners that weigh the same, a tree shows the one that came first. */
void shown_owners_choose(shown_owners *o) {
    size_t count = o->weights.count;
    uint64_t *ranked = count > o->limit ? memory_alloc(count * sizeof *ranked) : NULL;
    if (!ranked)
        return;
    qsort(memcpy(ranked, o->weights.items, count * sizeof *ranked), count, sizeof *ranked, heaviest_first);
    uint64_t lightest = ranked[o->limit - 1];
    size_t ties = 0;
    for (size_t i = 0; i < o->limit; i++)
        ties += ranked[i] == lightest;
    for (uint64_t *weight = o->weights.items; weight < o->weights.items + count; weight++) {
        bool is_tie = *weight == lightest && ties;
        ties -= is_tie;
        *weight = *weight > lightest || is_tie;
    }
    o->left_out = count - o->limit;
    free(ranked);
}

void shown_owners_free(shown_owners *o) {
    grouping_free(&o->rows);
    table_free(&o->keys);
    array_free(&o->weights);
}
