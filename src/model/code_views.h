/* Which processes, at which epochs, had the same code at the same addresses. The thousands of compilers of a build do,
 * and so their stacks need naming only once. For use after the pass. */
#ifndef MODEL_CODE_VIEWS_H
#define MODEL_CODE_VIEWS_H

#include "model/code_map.h"

/* A process and an epoch that stand for all those with the same code. */
typedef struct {
    const process *process;
    uint32_t epoch;
    uint32_t id; /* It is not 0. */
} code_view;

typedef struct {
    uint32_t epoch;
    uint32_t id;
} recent_view;

/* Zero it to start. */
typedef struct {
    row_map views;
    ARRAY(recent_view) recent; /* By process. */
} code_views;

code_view code_views_find(code_views *v, const code_map *map, const process *p, uint32_t epoch);

void code_views_free(code_views *v);

#endif
