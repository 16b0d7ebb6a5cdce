/* Sequences of numbers, such as the frames of call stacks, stored so that those with the same beginning share it.
 *
 * A node stands for its parent's sequence with one more label. Node 0, the root, is the empty sequence. A parent has a
 * lower number than its children, so a loop forwards goes down the tree, and one backwards goes up. */
#ifndef RESULT_PREFIX_TREE_H
#define RESULT_PREFIX_TREE_H

#include "base/array.h"
#include "base/compiler.h"

#include <stdint.h>

typedef struct {
    uint32_t parent;
    uint32_t label;
} prefix_node;

/* Zero it to start. */
typedef struct {
    ARRAY(prefix_node) nodes; /* Even the root is absent until it has a child. */
    uint32_t *slots;          /* A hash table of the nodes that do not directly follow their parent. */
    size_t mask;
    size_t hashed_count;
} prefix_tree;

/* The number of nodes, with the root. */
static inline size_t prefix_tree_size(const prefix_tree *tree) {
    return tree->nodes.count ? tree->nodes.count : 1;
}

/* This is the slow half of prefix_tree_child(). */
uint32_t prefix_tree_find_or_add(prefix_tree *tree, uint32_t parent, uint32_t label);

/* Finds or adds the node. It returns the root when out of memory.
 *
 * Most nodes are added right after their parent, as the tail of a new stack. Those are found without hashing. */
static inline uint32_t prefix_tree_child(prefix_tree *tree, uint32_t parent, uint32_t label) {
    size_t next = (size_t)parent + 1;
    if (next < tree->nodes.count && tree->nodes.items[next].label == label && tree->nodes.items[next].parent == parent)
        return parent + 1;
    return prefix_tree_find_or_add(tree, parent, label);
}

/* Returns each node's place in depth-first order, in which the root has place 0. Siblings are ordered by rising `keys`,
 * which has one for each node, and then by number. The caller frees the result. It is NULL when out of memory. */
uint32_t *prefix_tree_places(const prefix_tree *tree, const uint64_t *keys);

/* Returns the indexes of `count` items in an order in which those under any one node stand together. An item starts
 * with its uint32_t node. The caller frees the result. It is NULL when out of memory. */
uint32_t *prefix_tree_order(const prefix_tree *tree, const void *items, size_t count, size_t item_size);

/* The nodes from the root's child down to one node. Zero it to start. */
typedef struct {
    ARRAY(uint32_t) nodes;
} prefix_path;

/* Makes it the path to `node`, and returns how many of its nodes stayed. */
size_t prefix_path_move(prefix_path *path, const prefix_tree *tree, uint32_t node);

/* Frees what only adding a node needs. The next one that is added makes it again. */
void prefix_tree_compact(prefix_tree *tree);

/* Leaves it empty and usable. */
void prefix_tree_free(prefix_tree *tree);

#endif
