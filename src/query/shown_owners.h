/* Which owners of a call tree can have a row that is shown. A tree is cut to its heaviest rows, and no row is heavier
 * than its owner's root. So of thousands of processes, only as many need a tree as there are rows to show. */
#ifndef QUERY_SHOWN_OWNERS_H
#define QUERY_SHOWN_OWNERS_H

#include "query/stack_views.h"

typedef struct {
    size_t limit; /* It is 0 if all are shown, and then nothing needs weighing. */
    size_t left_out;
    table keys;
    grouping rows;
    ARRAY(uint64_t) weights; /* By row. Once they are chosen, it is 0 for those that are left out. */
} shown_owners;

/* Weigh every selected stack in the order that they will be added, and then choose. */
void shown_owners_begin(shown_owners *o, const analysis_task *task, const view_choice *view, const key_list *keys);
void shown_owners_weigh(shown_owners *o, const row_facts *facts, uint64_t weight);
void shown_owners_choose(shown_owners *o);

static inline bool shown_owners_admit(shown_owners *o, const row_facts *facts) {
    size_t row = o->left_out ? grouping_row(&o->rows, facts) : SIZE_MAX;
    return row >= o->weights.count || o->weights.items[row];
}

/* It keeps `left_out`. */
void shown_owners_free(shown_owners *o);

#endif
