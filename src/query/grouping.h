/* Rows by the keys of --by: gives a table its key columns, and finds or adds the row for a set of facts. For use after
 * the pass. */
#ifndef QUERY_GROUPING_H
#define QUERY_GROUPING_H

#include "query/analysis.h"

/* Only the facts that the keys need are read. */
typedef struct {
    const thread *thread;
    uint32_t cpu;
    int32_t cstate;      /* It may be NO_CSTATE. */
    const thread *waker; /* NULL if no thread did it. */
    bool waker_is_dpc;
    const char *assembly; /* In these four, equal texts must have equal pointers. */
    const char *module;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t address; /* It is relative to the module. */
    bool has_address;
    bool has_disk;
    uint32_t disk;
    const char *reason; /* These five may be NULL. */
    const char *kind;
    const char *path;
    const char *provider;
    const char *event_name;
    const cell *fields; /* There is one for each field of the keys. */
    uint64_t bucket;    /* Each bucket of time has rows of its own. The caller adds its columns. */
} row_facts;

typedef struct {
    table *table;
    const model *model;
    unsigned key_bits;
    size_t columns[32];
    size_t first_field_column;
    size_t field_count;
    buffer identity;
    dict rows;
    dict names;
    id_map number_by_name;
} grouping;

/* `t` has no rows yet. */
void grouping_init(grouping *g, const model *m, const key_list *keys, table *t);

/* Before the first row, this adds a key whose columns stand after those that the table has by now. */
void grouping_add_key(grouping *g, row_key key);

/* Rows are numbered from 0 as they are added. */
size_t grouping_row(grouping *g, const row_facts *facts);

/* For a caller that tells rows apart itself: this adds one whatever there is, and gives a name a number above 0 that is
 * the same in any letter case. */
size_t grouping_add_row(grouping *g, const row_facts *facts);
uint32_t grouping_name_number(grouping *g, const char *name);

void grouping_free(grouping *g);

/* Whether any of these keys gives a column of this name. */
bool grouping_gives_column(unsigned key_bits, const char *name);

/* Whether to keep CPUs apart during the pass: the keys ask for it, or the machine may turn out to be hybrid. */
bool grouping_needs_cpus(const analysis_task *task);

/* Whether the rows are by CPU, and neither a key nor a filter asks which thread ran there. */
bool grouping_needs_only_cpus(const analysis_task *task);

/* The task's keys. If they are the default, the machine is hybrid and `has_ipc`, the kind of core is added. Warns if
 * that is asked for and the trace does not tell it. */
key_list grouping_keys(analysis_task *task, bool has_ipc);

/* The set of keys that gives the key columns of this table, such as a saved one. */
unsigned grouping_keys_of_table(const table *t);

#endif
