/* What the parts of `waits` share. */
#ifndef ANALYSIS_WAITS_WAITS_H
#define ANALYSIS_WAITS_WAITS_H

#include "query/tally_answer.h"

#define HOW_TO_RECORD_WAITS "etwperf record --preset waits"

typedef struct {
    view_choice view;
    size_t sample_type;
    size_t longest; /* So many single waits are listed. */
    bool is_chain;
} wait_settings;

static inline uint32_t waker_of(const model_wait *wait) {
    return model_waker_of(wait->has_waker ? &wait->waker : NULL);
}

/* One wait, as the window cuts it. */
typedef struct {
    int64_t start_ticks;
    int64_t ticks;
    int64_t ready_ticks; /* This much of it was spent ready. */
    uint32_t thread;
    uint32_t waker;
    uint32_t reason;
} single_wait;

single_wait single_wait_of(const model_wait *wait, const time_window *window);

/* Zero it, and set `task`. */
typedef struct {
    analysis_task *task;
    text_list reasons;
    arena memory;
} wait_namer;

/* Equal reasons give equal pointers only if the kernel has a name for them. */
const char *wait_reason_name(wait_namer *namer, uint32_t reason);

/* The facts for the keys thread, reason and waker. */
row_facts wait_facts(wait_namer *namer, uint32_t thread_index, uint32_t reason, uint32_t waker);

static inline cell cell_of_ticks(const analysis_task *task, double ticks) {
    return cell_real(ticks / (double)task->trace->ticks_per_s);
}

/* A table of single waits, with a row for each. */
typedef struct {
    wait_namer *namer;
    table *table;
    grouping thread_columns;
    size_t first_column;
} wait_list;

/* Gives the table the thread's columns, these, and then those of the reason and the waker. */
void wait_list_begin(wait_list *list, wait_namer *namer, table *t, const column_spec *columns, size_t count);

/* `wait` may be NULL. Then the row has no reason and no waker. */
void wait_list_add(wait_list *list, uint32_t thread_index, const single_wait *wait, const cell *cells, size_t count);

void wait_list_end(wait_list *list, bool has_wakers);

#endif
