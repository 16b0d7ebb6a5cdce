/* One .NET module's queries, as the readers of both kinds of PDB see them. */
#ifndef SYMBOLS_MANAGED_IL_LOOKUP_H
#define SYMBOLS_MANAGED_IL_LOOKUP_H

#include "symbols/lookup.h"

/* The items ascend by place. */
typedef struct {
    il_query *items;
    size_t count;
} il_queries;

/* A sequence point: the IL from its offset on comes from this line. */
typedef struct {
    uint32_t offset;
    uint32_t order; /* Of points with one offset, the last counts. */
    uint32_t file_id;
    uint32_t line;
} il_point;

typedef struct {
    ARRAY(il_point) points;
    const char *(*file_name)(void *reader, uint32_t file_id); /* It returns NULL if the PDB lacks the file. */
    void *reader;
} il_method;

/* Returns the queries about the method with this token. */
il_queries il_queries_of(il_queries all, uint32_t token);

/* Leaves out a hidden point, so that its code counts for the line before, as it does in .NET's own stack traces. */
void il_method_add_point(il_method *method, uint32_t offset, uint32_t file_id, uint32_t line);

/* Answers one method's queries from its points, and then forgets those. */
void il_method_answer(il_method *method, il_queries queries);

#endif
