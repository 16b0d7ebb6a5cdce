#include "output/flame_tree.h"

/* Every call by function, before any thinning. */
typedef struct {
    const stack_profile *profile;
    flame_tree *tree;
    prefix_tree calls;
    ARRAY(flame_stack) stacks; /* It has one for each of the profile's. */
    ARRAY(double) weights;     /* For each node, the weight of the stacks through it. */
    ARRAY(double) ranked_weights;
    ARRAY(uint32_t) kept; /* For each node, itself or its nearest caller that is kept, as a node of `tree`. */
} full_tree;

static uint32_t frame_of(flame_tree *tree, const char *function, const char *module, const char *file) {
    dict_entry *entry = dict_put(&tree->frames, &(flame_frame){function, module}, sizeof(flame_frame));
    if (!entry)
        return 0;
    const char **known_file = dict_value(entry);
    *known_file = *known_file ? *known_file : file;
    return entry->index;
}

/* A tower of boxes that all read "[clr.dll]" says no more than one does. */
static bool is_same_unnamed_code(const profile_location *a, const profile_location *b) {
    return a->module && b->module && !a->is_named && !b->is_named && a->module->name == b->module->name;
}

static uint32_t add_call(full_tree *full, uint32_t caller, const profile_location *location) {
    const char *module = location->module ? location->module->name : "";
    for (size_t i = location->line_count; i-- > 0;) {
        const profile_line *line = &location->lines[i];
        caller = prefix_tree_child(&full->calls, caller, frame_of(full->tree, line->function, module, line->file));
    }
    return caller;
}

static const char *label_of(const stack_profile *p, uint32_t location) {
    return location == NO_LOCATION ? "" : p->locations.items[location].lines[0].function;
}

static void add_stacks(full_tree *full) {
    const stack_profile *p = full->profile;
    bool *is_used = stack_profile_used_nodes(p);
    uint32_t *node_of = is_used ? memory_zeroed(prefix_tree_size(&p->calls), sizeof *node_of) : NULL;
    for (uint32_t node = 1; node_of && node < p->calls.nodes.count; node++) {
        uint32_t caller = p->calls.nodes.items[node].parent;
        const profile_location *location = stack_profile_location_of(p, node);
        bool is_skipped =
            !is_used[node] || (caller && is_same_unnamed_code(stack_profile_location_of(p, caller), location));
        node_of[node] = is_skipped ? node_of[caller] : add_call(full, node_of[caller], location);
    }
    for (size_t i = 0; node_of && i < stack_profile_count(p); i++) {
        const profile_stack *stack = stack_profile_at(p, i);
        flame_owner owner = {label_of(p, stack->process), label_of(p, stack->thread)};
        const dict_entry *entry = dict_put(&full->tree->owners, &owner, sizeof owner);
        (void)array_push(&full->stacks, ((flame_stack){entry ? entry->index : 0, node_of[stack->node]}));
    }
    free(is_used);
    free(node_of);
}

static int heaviest_first(const void *a, const void *b) {
    return ORDER_OF(*(const double *)b, *(const double *)a);
}

/* A stack weighs its largest share of any type, so that what matters to a rare source is kept too. */
static void weigh_calls(full_tree *full) {
    const stack_profile *p = full->profile;
    double *totals = memory_zeroed(p->types.count + 1, sizeof *totals);
    for (size_t i = 0; totals && i < full->stacks.count; i++)
        for (size_t type = 0; type < p->types.count; type++)
            totals[type] += (double)stack_profile_values_at(p, i)[type];
    for (size_t i = 0; totals && i < full->stacks.count; i++) {
        double weight = 0;
        for (size_t type = 0; type < p->types.count; type++)
            weight = MAX_OF(weight, (double)stack_profile_values_at(p, i)[type] / MAX_OF(totals[type], 1));
        full->weights.items[full->stacks.items[i].node] += weight;
    }
    free(totals);
    for (size_t node = full->weights.count - 1; node; node--) {
        full->weights.items[full->calls.nodes.items[node].parent] += full->weights.items[node];
        (void)array_push(&full->ranked_weights, full->weights.items[node]);
    }
    array_sort(&full->ranked_weights, heaviest_first);
}

static uint32_t thinned_node(full_tree *full, uint32_t innermost, double too_light) {
    if (!innermost)
        return 0;
    flame_tree *tree = full->tree;
    prefix_node node = full->calls.nodes.items[innermost];
    uint32_t caller = full->kept.items[node.parent];
    if (node.parent && full->weights.items[node.parent] <= too_light) {
        caller = prefix_tree_child(&tree->calls, caller, frame_of(tree, "[thinned]", "", NULL));
        tree->thinned++;
    }
    return prefix_tree_child(&tree->calls, caller, node.label);
}

/* A caller weighs at least as much as what it calls, so the nodes that are kept form a tree. */
static void keep_heaviest(full_tree *full, size_t count) {
    flame_tree *tree = full->tree;
    double too_light = count < full->ranked_weights.count ? full->ranked_weights.items[count] : -1;
    prefix_tree_free(&tree->calls);
    dict_free(&tree->stacks);
    tree->thinned = 0;
    for (size_t i = 1; i < full->kept.count; i++) {
        prefix_node node = full->calls.nodes.items[i];
        uint32_t caller = full->kept.items[node.parent];
        full->kept.items[i] =
            full->weights.items[i] > too_light ? prefix_tree_child(&tree->calls, caller, node.label) : caller;
    }
    for (size_t i = 0; i < full->stacks.count; i++) {
        flame_stack stack = {full->stacks.items[i].owner, thinned_node(full, full->stacks.items[i].node, too_light)};
        uint64_t *sums = dict_put_value(&tree->stacks, &stack, sizeof stack);
        for (size_t type = 0; sums && type < full->profile->types.count; type++)
            sums[type] += stack_profile_values_at(full->profile, i)[type];
    }
}

bool flame_tree_build(flame_tree *tree, const stack_profile *p, size_t max_numbers) {
    *tree = (flame_tree){.frames.value_size = sizeof(char *), .stacks.value_size = p->types.count * sizeof(uint64_t)};
    full_tree full = {.profile = p, .tree = tree};
    add_stacks(&full);
    size_t size = prefix_tree_size(&full.calls);
    if (array_extend_to(&full.weights, size) && array_extend_to(&full.kept, size))
        weigh_calls(&full);
    /* Innermost frames alone can pass the limit. To give up the busiest calls too would then gain next to nothing. */
    size_t fewest = max_numbers / 64;
    for (size_t count = MIN_OF(size - 1, max_numbers / 2); !memory_failed(); count /= 2) {
        keep_heaviest(&full, count);
        size_t numbers = 2 * (prefix_tree_size(&tree->calls) - 1) + (2 + p->types.count) * dict_count(&tree->stacks);
        if (count <= fewest || numbers <= max_numbers)
            break;
    }
    prefix_tree_free(&full.calls);
    array_free(&full.stacks);
    array_free(&full.weights);
    array_free(&full.ranked_weights);
    array_free(&full.kept);
    return !memory_failed();
}

void flame_tree_free(flame_tree *tree) {
    dict_free(&tree->frames);
    dict_free(&tree->owners);
    prefix_tree_free(&tree->calls);
    dict_free(&tree->stacks);
}
