#include "analysis/profile/call_tree.h"

typedef struct {
    size_t parent;
    size_t key_row;
} node_key;

typedef struct {
    size_t node;
    size_t parent;
    uint64_t weight;
    size_t first_child; /* These three are places in the sorted list. */
    size_t child_count;
    size_t depth;
} tree_node;

size_t call_tree_child(call_tree *tree, size_t parent, size_t key_row) {
    tree->nodes.value_size = sizeof(uint64_t);
    const dict_entry *entry = dict_put(&tree->nodes, &(node_key){parent, key_row}, sizeof(node_key));
    return entry ? entry->index : 0;
}

void call_tree_weigh(call_tree *tree, size_t node, uint64_t weight) {
    *(uint64_t *)dict_value(dict_at(&tree->nodes, node)) = weight;
}

/* Siblings together, lightest first, since a stack hands them back in reverse. Those at the top come last. */
static int compare_nodes(const void *left, const void *right) {
    const tree_node *a = left;
    const tree_node *b = right;
    if (a->parent != b->parent)
        return ORDER_OF(a->parent, b->parent);
    return a->weight != b->weight ? ORDER_OF(a->weight, b->weight) : ORDER_OF(b->node, a->node);
}

static void add_row(const call_tree *tree, const tree_node *node, const table *keys, table *t) {
    size_t row = table_add_row(t);
    size_t key_row = ((const node_key *)dict_key(dict_at(&tree->nodes, node->node)))->key_row;
    table_set(t, row, 0, cell_count(node->depth));
    for (size_t i = 0; i < keys->columns.count; i++)
        table_set(t, row, i + 1, table_get(keys, key_row, i));
}

/* `places` and `stack` have room for every node. */
static void walk(const call_tree *tree, tree_node *nodes, size_t *places, size_t *stack, const table *keys, table *t) {
    size_t count = call_tree_size(tree);
    for (size_t node = 0; node < count; node++) {
        dict_entry *entry = dict_at(&tree->nodes, node);
        nodes[node] =
            (tree_node){node, ((const node_key *)dict_key(entry))->parent, .weight = *(uint64_t *)dict_value(entry)};
    }
    qsort(nodes, count, sizeof *nodes, compare_nodes);
    for (size_t at = 0; at < count; at++)
        places[nodes[at].node] = at;
    size_t height = 0;
    for (size_t at = 0; at < count; at++) {
        if (nodes[at].parent == CALL_TREE_TOP)
            stack[height++] = at;
        else if (!nodes[places[nodes[at].parent]].child_count++)
            nodes[places[nodes[at].parent]].first_child = at;
    }
    while (height) {
        const tree_node *node = &nodes[stack[--height]];
        places[t->row_count] = node->node;
        add_row(tree, node, keys, t);
        for (size_t child = node->first_child; child < node->first_child + node->child_count; child++) {
            nodes[child].depth = node->depth + 1;
            stack[height++] = child;
        }
    }
}

size_t *call_tree_lay_out(const call_tree *tree, const table *keys, table *t) {
    table_add_column(t, "depth", COLUMN_ID | COLUMN_NOT_IN_TEXT, 0);
    table_add_columns_of(t, keys);
    tree_node *nodes = memory_zeroed(call_tree_size(tree) + 1, sizeof *nodes);
    size_t *places = memory_zeroed(call_tree_size(tree) + 1, sizeof *places);
    size_t *stack = memory_zeroed(call_tree_size(tree) + 1, sizeof *stack);
    bool has_room = nodes && places && stack && !tree->nodes.failed;
    if (has_room)
        walk(tree, nodes, places, stack, keys, t);
    free(nodes);
    free(stack);
    if (has_room)
        return places;
    free(places);
    return NULL;
}

void call_tree_free(call_tree *tree) {
    dict_free(&tree->nodes);
}
