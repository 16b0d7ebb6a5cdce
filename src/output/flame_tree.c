#include "output/flame_tree.h"

/* Every stack in full, before any thinning. */
typedef struct {
    const stack_profile *profile;
    flame_tree *tree;
    dict nodes;                /* To the double weight of the stacks through each. */
    ARRAY(flame_stack) stacks; /* One for each of the profile's. */
    ARRAY(double) type_totals;
    ARRAY(double) ranked_weights;
    ARRAY(uint32_t) kept; /* For each node, itself or its nearest caller that is kept, as a node of `tree`. */
} full_tree;

static uint32_t index_of(dict *d, const void *key, size_t key_size) {
    const dict_entry *entry = dict_put(d, key, key_size);
    return entry ? entry->index : 0;
}

static uint32_t frame_of(flame_tree *tree, const char *function, const char *module, const char *file) {
    dict_entry *entry = dict_put(&tree->frames, &(flame_frame){function, module}, sizeof(flame_frame));
    if (!entry)
        return 0;
    const char **known_file = dict_value(entry);
    *known_file = *known_file ? *known_file : file;
    return entry->index;
}

static uint32_t node_of(dict *nodes, uint32_t caller, uint32_t frame) {
    return index_of(nodes, &(flame_node){caller, frame}, sizeof(flame_node));
}

static double *weight_of(const full_tree *full, size_t node) {
    return dict_value(dict_at(&full->nodes, node));
}

/* Its largest share of any type, so that what matters to a rare source is kept too. */
static double stack_weight(const full_tree *full, const uint64_t *values) {
    double weight = 0;
    for (size_t type = 0; type < full->type_totals.count; type++)
        if (values[type])
            weight = MAX_OF(weight, (double)values[type] / full->type_totals.items[type]);
    return weight;
}

static const char *take_label(const stack_profile *p, profile_stack *stack, location_kind kind) {
    if (!stack->count || p->locations.items[stack->locations[stack->count - 1]].kind != kind)
        return "";
    return p->locations.items[stack->locations[--stack->count]].lines[0].function;
}

/* A tower of boxes that all read "[clr.dll]" says no more than one does. */
static bool is_same_unnamed_code(const profile_location *a, const profile_location *b) {
    return a->module && b->module && !a->is_named && !b->is_named && a->module->name == b->module->name;
}

static bool add_stack(full_tree *full, profile_stack stack) {
    const stack_profile *p = full->profile;
    flame_owner owner;
    owner.process = take_label(p, &stack, LOCATION_PROCESS);
    owner.thread = take_label(p, &stack, LOCATION_THREAD);
    double weight = stack_weight(full, stack.values);
    uint32_t node = NO_CALLER;
    for (const profile_location *caller = NULL, *location; stack.count; caller = location) {
        location = &p->locations.items[stack.locations[--stack.count]];
        if (caller && is_same_unnamed_code(caller, location))
            continue;
        const char *module = location->module ? location->module->name : "";
        for (size_t i = location->line_count; i-- > 0;) {
            const profile_line *line = &location->lines[i];
            node = node_of(&full->nodes, node, frame_of(full->tree, line->function, module, line->file));
            if (full->nodes.failed)
                return false;
            *weight_of(full, node) += weight;
        }
    }
    flame_stack added = {index_of(&full->tree->owners, &owner, sizeof owner), node};
    return array_push(&full->stacks, added);
}

static int heaviest_first(const void *a, const void *b) {
    return ORDER_OF(*(const double *)b, *(const double *)a);
}

static bool fill(full_tree *full) {
    const stack_profile *p = full->profile;
    if (!array_extend_to(&full->type_totals, p->types.count))
        return false;
    for (size_t i = 0; i < dict_count(&p->stacks); i++)
        for (size_t type = 0; type < p->types.count; type++)
            full->type_totals.items[type] += (double)stack_profile_at(p, i).values[type];
    for (size_t i = 0; i < dict_count(&p->stacks); i++)
        if (!add_stack(full, stack_profile_at(p, i)))
            return false;
    for (size_t node = 0; node < dict_count(&full->nodes); node++)
        if (!array_push(&full->ranked_weights, *weight_of(full, node)))
            return false;
    array_sort(&full->ranked_weights, heaviest_first);
    return array_extend_to(&full->kept, dict_count(&full->nodes));
}

static uint32_t kept_caller(const full_tree *full, const flame_node *node) {
    return node->caller == NO_CALLER ? NO_CALLER : full->kept.items[node->caller];
}

static uint32_t thinned_node(full_tree *full, uint32_t innermost, double too_light) {
    if (innermost == NO_CALLER)
        return NO_CALLER;
    flame_tree *tree = full->tree;
    const flame_node *node = dict_key(dict_at(&full->nodes, innermost));
    uint32_t caller = kept_caller(full, node);
    if (node->caller != NO_CALLER && *weight_of(full, node->caller) <= too_light) {
        caller = node_of(&tree->nodes, caller, frame_of(tree, "[thinned]", "", NULL));
        tree->thinned++;
    }
    return node_of(&tree->nodes, caller, node->frame);
}

/* A caller weighs at least as much as what it calls, so the nodes that are kept form a tree. */
static bool keep_heaviest(full_tree *full, size_t count) {
    flame_tree *tree = full->tree;
    double too_light = count < full->ranked_weights.count ? full->ranked_weights.items[count] : -1;
    dict_free(&tree->nodes);
    dict_free(&tree->stacks);
    tree->thinned = 0;
    for (size_t i = 0; i < full->kept.count; i++) {
        const flame_node *node = dict_key(dict_at(&full->nodes, i));
        uint32_t caller = kept_caller(full, node);
        full->kept.items[i] = *weight_of(full, i) > too_light ? node_of(&tree->nodes, caller, node->frame) : caller;
    }
    for (size_t i = 0; i < full->stacks.count; i++) {
        flame_stack stack = {full->stacks.items[i].owner, thinned_node(full, full->stacks.items[i].node, too_light)};
        uint64_t *sums = dict_put_value(&tree->stacks, &stack, sizeof stack);
        if (!sums)
            return false;
        for (size_t type = 0; type < full->type_totals.count; type++)
            sums[type] += stack_profile_at(full->profile, i).values[type];
    }
    return !tree->nodes.failed && !tree->frames.failed && !tree->owners.failed;
}

bool flame_tree_build(flame_tree *tree, const stack_profile *p, size_t max_numbers) {
    *tree = (flame_tree){.frames.value_size = sizeof(char *), .stacks.value_size = p->types.count * sizeof(uint64_t)};
    full_tree full = {.profile = p, .tree = tree, .nodes.value_size = sizeof(double)};
    bool is_whole = fill(&full);
    /* Innermost frames alone can pass the limit. Giving up the busiest calls as well would then gain next to nothing.
     */
    size_t fewest = max_numbers / 64;
    for (size_t count = MIN_OF(full.kept.count, max_numbers / 2); is_whole; count /= 2) {
        is_whole = keep_heaviest(&full, count);
        if (count <= fewest ||
            2 * dict_count(&tree->nodes) + (2 + p->types.count) * dict_count(&tree->stacks) <= max_numbers)
            break;
    }
    dict_free(&full.nodes);
    array_free(&full.stacks);
    array_free(&full.type_totals);
    array_free(&full.ranked_weights);
    array_free(&full.kept);
    return is_whole;
}

void flame_tree_free(flame_tree *tree) {
    dict_free(&tree->frames);
    dict_free(&tree->owners);
    dict_free(&tree->nodes);
    dict_free(&tree->stacks);
}
