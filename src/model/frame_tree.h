/* Stacks of addresses, stored so that those with the same outer frames share them. A stack is the number of its
 * innermost frame, and 0 is the empty one. A caller has a lower number than what it calls. */
#ifndef MODEL_FRAME_TREE_H
#define MODEL_FRAME_TREE_H

#include "base/dict.h"

/* The address is in two parts so that this needs no padding. */
typedef struct {
    uint32_t caller;
    uint32_t address[2];
} tree_frame;

/* Zero it to start. */
typedef struct {
    ARRAY(tree_frame) frames;
    uint32_t *slots; /* A hash table of the frames that do not directly follow their caller. */
    size_t mask;
    size_t hashed_count;
    dict recent; /* From the bytes of a whole stack to its number. Most stacks come again soon. */
} frame_tree;

enum { MAX_TREE_FRAMES = INT32_MAX };

/* `addresses` are of 8 bytes each, innermost first. `may_repeat` only affects the speed. It returns 0 when out of
 * memory. */
uint32_t frame_tree_add(frame_tree *tree, byte_span addresses, bool may_repeat);

static inline uint64_t frame_tree_address(const frame_tree *tree, uint32_t frame) {
    return load_le64((const uint8_t *)tree->frames.items[frame].address);
}

static inline uint32_t frame_tree_caller(const frame_tree *tree, uint32_t frame) {
    return tree->frames.items[frame].caller;
}

/* Frees what only adding needs. Nothing may be added afterwards. */
void frame_tree_finish(frame_tree *tree);

/* Leaves it empty. */
void frame_tree_free(frame_tree *tree);

#endif
