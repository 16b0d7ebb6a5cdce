#include "result/prefix_tree.h"

#include "base/bytes.h"

/* Returns the slot that holds the node, or the free one where it belongs. */
static inline uint32_t *find_slot(const prefix_tree *tree, prefix_node wanted) {
    size_t at = (size_t)((wanted.parent * 0x9E3779B97F4A7C15u + wanted.label * 0xC2B2AE3D27D4EB4Fu) >> 32);
    for (;; at++) {
        uint32_t *slot = &tree->slots[at & tree->mask];
        if (!*slot || memcmp(&tree->nodes.items[*slot], &wanted, sizeof wanted) == 0)
            return slot;
    }
}

static NEVER_INLINE bool grow_slots(prefix_tree *tree) {
    size_t size = 256;
    while (size <= 2 * tree->hashed_count + 1)
        size *= size < 1 << 14 ? 4 : 2;
    prefix_tree_compact(tree);
    uint32_t *slots = memory_zeroed(size, sizeof *slots);
    if (!slots)
        return false;
    tree->slots = slots;
    tree->mask = size - 1;
    for (uint32_t node = 1; node < tree->nodes.count; node++)
        if (tree->nodes.items[node].parent != node - 1)
            *find_slot(tree, tree->nodes.items[node]) = node;
    return true;
}

static inline uint32_t add_node(prefix_tree *tree, prefix_node node) {
    if (tree->nodes.count >= UINT32_MAX) {
        memory_fail();
        return 0;
    }
    return array_push(&tree->nodes, node) ? (uint32_t)tree->nodes.count - 1 : 0;
}

uint32_t prefix_tree_find_or_add(prefix_tree *tree, uint32_t parent, uint32_t label) {
    prefix_node wanted = {parent, label};
    if (!tree->nodes.count && !array_add(&tree->nodes))
        return 0;
    if (parent == tree->nodes.count - 1)
        return add_node(tree, wanted);
    if (2 * tree->hashed_count >= tree->mask && !grow_slots(tree))
        return 0;
    uint32_t *slot = find_slot(tree, wanted);
    if (!*slot) {
        *slot = add_node(tree, wanted);
        tree->hashed_count++;
    }
    return *slot;
}

typedef struct {
    uint64_t key;
    uint32_t node;
} sibling;

typedef struct {
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t descendants;
} family;

static int compare_siblings(const void *left, const void *right) {
    const sibling *a = left;
    const sibling *b = right;
    return a->key != b->key ? ORDER_OF(a->key, b->key) : ORDER_OF(a->node, b->node);
}

uint32_t *prefix_tree_places(const prefix_tree *tree, const uint64_t *keys) {
    size_t size = prefix_tree_size(tree);
    uint32_t *places = memory_zeroed(size, sizeof *places);
    family *families = memory_zeroed(size, sizeof *families);
    ARRAY(sibling) children = {0};
    for (uint32_t node = (uint32_t)size - 1; families && node; node--) {
        family *above = &families[tree->nodes.items[node].parent];
        families[node].next_sibling = above->first_child;
        above->first_child = node;
        above->descendants += families[node].descendants + 1;
    }
    for (size_t node = 0; places && families && node < size; node++) {
        children.count = 0;
        for (uint32_t child = families[node].first_child; child; child = families[child].next_sibling)
            (void)array_push(&children, ((sibling){keys[child], child}));
        array_sort(&children, compare_siblings);
        uint32_t place = places[node] + 1;
        for (size_t i = 0; i < children.count; i++) {
            places[children.items[i].node] = place;
            place += families[children.items[i].node].descendants + 1;
        }
    }
    array_free(&children);
    free(families);
    if (!memory_failed())
        return places;
    free(places);
    return NULL;
}

/* Gives each node the end of the places that it and its descendants take in some depth-first order. */
static void find_ends(const prefix_tree *tree, uint32_t *ends) {
    const prefix_node *nodes = tree->nodes.items;
    for (size_t node = prefix_tree_size(tree); node-- > 1;)
        ends[nodes[node].parent] += ++ends[node];
    ends[0] = 0;
    for (size_t node = 1; node < tree->nodes.count; node++) {
        uint32_t size = ends[node];
        ends[node] = ends[nodes[node].parent] + 1;
        ends[nodes[node].parent] += size;
    }
}

uint32_t *prefix_tree_order(const prefix_tree *tree, const void *items, size_t count, size_t item_size) {
    size_t size = prefix_tree_size(tree);
    uint32_t *ends = memory_zeroed(size, sizeof *ends);
    uint32_t *starts = memory_zeroed(size + 1, sizeof *starts);
    uint32_t *order = ends && starts ? memory_zeroed(count, sizeof *order) : NULL;
    if (order) {
        find_ends(tree, ends);
        for (size_t i = 0; i < count; i++)
            starts[ends[load_le32((const uint8_t *)items + i * item_size)] + 1]++;
        for (size_t end = 1; end < size; end++)
            starts[end] += starts[end - 1];
        for (size_t i = 0; i < count; i++)
            order[starts[ends[load_le32((const uint8_t *)items + i * item_size)]]++] = (uint32_t)i;
    }
    free(ends);
    free(starts);
    return order;
}

size_t prefix_path_move(prefix_path *path, const prefix_tree *tree, uint32_t node) {
    size_t kept = path->nodes.count;
    size_t added = 0;
    /* Numbers fall on the way up, so both ways can be walked until they meet. */
    for (uint32_t up = node;; added++, up = tree->nodes.items[up].parent) {
        while (kept && path->nodes.items[kept - 1] > up)
            kept--;
        if (up == (kept ? path->nodes.items[kept - 1] : 0))
            break;
    }
    path->nodes.count = array_reserve(&path->nodes, kept + added) ? kept + added : kept;
    for (size_t at = path->nodes.count; at > kept; node = tree->nodes.items[node].parent)
        path->nodes.items[--at] = node;
    return kept;
}

void prefix_tree_compact(prefix_tree *tree) {
    free(tree->slots);
    tree->slots = NULL;
    tree->mask = 0;
}

void prefix_tree_free(prefix_tree *tree) {
    array_free(&tree->nodes);
    free(tree->slots);
    *tree = (prefix_tree){0};
}
