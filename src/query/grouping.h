/* Rows by the keys of --by: gives a table its key columns, and finds or adds the row for a set of facts. For use after
 * the pass. */
#ifndef QUERY_GROUPING_H
#define QUERY_GROUPING_H

#include "query/analysis.h"

/* Only those that the keys need are read. */
typedef struct {
    const thread *thread;
    uint32_t cpu;
    int32_t cstate;      /* or NO_CSTATE */
    const thread *waker; /* NULL if no thread did it. */
    bool waker_is_dpc;
    const char *module; /* Of these three, equal texts have equal pointers, as in a stack_profile. */
    const char *function;
    const char *file;
    uint32_t line;
} row_facts;

typedef struct {
    table *table;
    const model *model;
    unsigned key_bits;
    size_t columns[20];
    dict rows;
    dict names;
    id_map number_by_name;
} grouping;

/* `t` has no rows yet. Running out of memory sticks in the table. */
void grouping_init(grouping *g, const model *m, const key_list *keys, table *t);

/* Rows are numbered from 0 as they are added. */
size_t grouping_row(grouping *g, const row_facts *facts);

/* Call it before the table is shown, even after an error. */
void grouping_finish(grouping *g);

/* Whether to keep CPUs apart during the pass: the keys ask for it, or the machine may turn out to be hybrid. */
bool grouping_needs_cpus(const analysis_job *job);

/* The job's keys. If they are the default, the machine is hybrid and `has_ipc`, the kind of core is added. Warns if
 * that is asked for and the trace does not tell it. */
key_list grouping_keys(analysis_job *job, bool has_ipc);

#endif
