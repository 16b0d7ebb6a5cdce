/* A stack profile as a tree of functions, small enough for a page. */
#ifndef OUTPUT_FLAME_TREE_H
#define OUTPUT_FLAME_TREE_H

#include "result/stack_profile.h"

/* These three are the keys of the dicts below. Text is the profile's, and "" where there is none. */

typedef struct {
    const char *function;
    const char *module;
} flame_frame;

typedef struct {
    const char *process;
    const char *thread;
} flame_owner;

typedef struct {
    uint32_t owner;
    uint32_t node; /* The innermost call. It is the root for a stack without code. */
} flame_stack;

typedef struct {
    dict frames; /* To the `const char *` of a source file, or NULL. */
    dict owners;
    prefix_tree calls; /* A label is the index of a frame. */
    dict stacks;       /* To a uint64_t for each type. */
    size_t thinned;    /* How many of the profile's stacks lost frames. */
    size_t merged;     /* How many threads are shown only under their program's name. */
} flame_tree;

/* While nodes and stacks would take more than `max_numbers` to write, rare stacks keep only their busy outer calls
 * and their innermost frame, with "[thinned]" between. If that is far from enough, the lighter threads of each program
 * are merged too. False when out of memory; free it all the same. */
bool flame_tree_build(flame_tree *tree, const stack_profile *p, size_t max_numbers);

void flame_tree_free(flame_tree *tree);

#endif
