/* From sums by stack to an answer: the table in whichever view was asked for, and the stack profile. */
#ifndef QUERY_TALLY_ANSWER_H
#define QUERY_TALLY_ANSWER_H

#include "query/stack_views.h"

/* What one entry of the tally stands for. */
typedef struct {
    row_facts facts;    /* Its `thread` is the stack's at first. */
    const uint64_t *ip; /* This address becomes the innermost frame. It may be NULL. */
    const char *label;  /* If it is set, it stands at the root of the stack in place of the process and thread. */
} tally_item;

typedef struct {
    sample_type type;
    size_t value; /* A VIEW_VALUE(). If the unit is "nanoseconds", it is in ticks. */
} tally_type;

/* The first of an entry's values counts its `things`. */
typedef struct {
    const char *name; /* It names the flat table and the profile. */
    const char *things;
    view_choice view;
    key_list keys;
    const stack_tally *tally;
    /* Fills in the item, and returns whether it is selected. It is called several times for each key. */
    bool (*describe)(void *context, const void *key, const uint64_t *values, tally_item *item);
    void *context;
    bool is_by_caller;          /* In the flat view a stack counts for one frame alone: see query/calling_frame.h. */
    const view_column *columns; /* In the views of calls, each holds its row's total. */
    size_t column_count;
    size_t order;
    const tally_type *types;
    size_t type_count;
    size_t default_type;
    const char *how_to_record_stacks; /* NULL if these things never have one. */
} tally_answer;

/* --sample-type, which chooses among `types`. */
extern const option_spec sample_type_options[];
etwperf_error *tally_type_read(const options *o, const query *q, const tally_type *types, size_t count, size_t *choice);

static inline bool query_needs_code(const query *q) {
    return q->keys.bits & KEYS_OF_CODE || q->wants & WANT_STACKS;
}

/* What a listener needs so that the query's addresses can be named. */
unsigned query_code_needs(const query *q);

/* `*out` is NULL unless tables are wanted. */
etwperf_error *tally_answer_fill(analysis_task *task, const tally_answer *answer, table **out);

#endif
