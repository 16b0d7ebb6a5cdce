#include "output/flame_tree.h"

/* Innermost frames alone can pass the limit. Up to this many times the limit, that is better than giving up more. */
enum { MOST_TIMES_THE_LIMIT = 3, KEPT_OWNERS = 100 };

static const char other_threads[] = "[other threads]";

/* Every call by function, before any thinning. */
typedef struct {
    const stack_profile *profile;
    flame_tree *tree;
    prefix_tree calls;
    ARRAY(flame_stack) stacks;    /* It has one for each of the profile's. */
    ARRAY(double) weights;        /* For each node, the weight of the stacks through it. */
    ARRAY(double) ranked_weights; /* The many nodes that weigh `lightest` are not among them. */
    double lightest;
    ARRAY(double) owner_weights;
    ARRAY(uint32_t) frames; /* For each location of one line, its frame plus 1, or 0. */
    ARRAY(uint32_t) kept;   /* For each node, itself or its nearest caller that is kept, as a node of `tree`. */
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

static uint32_t add_call(full_tree *full, uint32_t caller, uint32_t index) {
    uint32_t *known = &full->frames.items[index];
    if (*known)
        return prefix_tree_child(&full->calls, caller, *known - 1);
    const profile_location *location = &full->profile->locations.items[index];
    const char *module = location->module ? location->module->name : "";
    for (size_t i = location->line_count; i-- > 0;) {
        uint32_t frame = frame_of(full->tree, location->lines[i].function, module, location->lines[i].file);
        *known = location->line_count == 1 ? frame + 1 : 0;
        caller = prefix_tree_child(&full->calls, caller, frame);
    }
    return caller;
}

static const char *label_of(const stack_profile *p, uint32_t location) {
    return location == NO_LOCATION ? "" : p->locations.items[location].lines[0].function;
}

static void add_stacks(full_tree *full) {
    const stack_profile *p = full->profile;
    bool *is_used = array_extend_to(&full->frames, p->locations.count + 1) ? stack_profile_used_nodes(p) : NULL;
    uint32_t *node_of = is_used ? memory_zeroed(prefix_tree_size(&p->calls), sizeof *node_of) : NULL;
    for (uint32_t node = 1; node_of && node < p->calls.nodes.count; node++) {
        uint32_t caller = p->calls.nodes.items[node].parent;
        const profile_location *location = stack_profile_location_of(p, node);
        bool is_skipped =
            !is_used[node] || (caller && is_same_unnamed_code(stack_profile_location_of(p, caller), location));
        node_of[node] =
            is_skipped ? node_of[caller] : add_call(full, node_of[caller], p->calls.nodes.items[node].label);
    }
    prefix_tree_compact(&full->calls);
    array_free(&full->frames);
    for (size_t i = 0; node_of && i < stack_profile_count(p); i++) {
        const profile_stack *stack = stack_profile_at(p, i);
        flame_owner owner = {label_of(p, stack->process), label_of(p, stack->thread)};
        dict_entry *entry = dict_put(&full->tree->owners, &owner, sizeof owner);
        if (entry && stack->process != NO_LOCATION)
            *(const char **)dict_value(entry) = p->locations.items[stack->process].owner;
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
        full->owner_weights.items[full->stacks.items[i].owner] += weight;
        full->lightest = i ? MIN_OF(full->lightest, weight) : weight;
    }
    free(totals);
    for (size_t node = full->weights.count - 1; node; node--) {
        full->weights.items[full->calls.nodes.items[node].parent] += full->weights.items[node];
        if (full->weights.items[node] > full->lightest)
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

/* A caller weighs at least as much as what it calls, so the nodes that are kept form a tree. Returns false, with the
 * tree unfinished, as soon as that takes too many numbers. */
static bool keep_heaviest(full_tree *full, size_t count, size_t max_numbers) {
    flame_tree *tree = full->tree;
    double too_light = count < full->ranked_weights.count ? full->ranked_weights.items[count]
                       : count + 1 < full->kept.count     ? full->lightest
                                                          : -1;
    prefix_tree_free(&tree->calls);
    dict_free(&tree->stacks);
    tree->thinned = 0;
    for (size_t i = 1; i < full->kept.count; i++) {
        prefix_node node = full->calls.nodes.items[i];
        uint32_t caller = full->kept.items[node.parent];
        full->kept.items[i] =
            full->weights.items[i] > too_light ? prefix_tree_child(&tree->calls, caller, node.label) : caller;
    }
    size_t type_count = full->profile->types.count;
    for (size_t i = 0; i < full->stacks.count; i++) {
        flame_stack stack = {full->stacks.items[i].owner, thinned_node(full, full->stacks.items[i].node, too_light)};
        uint64_t *sums = dict_put_value(&tree->stacks, &stack, sizeof stack);
        for (size_t type = 0; sums && type < type_count; type++)
            sums[type] += stack_profile_values_at(full->profile, i)[type];
        if (2 * (prefix_tree_size(&tree->calls) - 1) + (2 + type_count) * dict_count(&tree->stacks) > max_numbers)
            return false;
    }
    return true;
}

/* The lighter threads become one for each program. */
static void merge_owners(full_tree *full) {
    flame_tree *tree = full->tree;
    size_t count = full->owner_weights.count;
    double *ranked = count > KEPT_OWNERS ? memory_alloc(count * sizeof *ranked) : NULL;
    uint32_t *merged_into = ranked ? memory_zeroed(count, sizeof *merged_into) : NULL;
    if (merged_into) {
        qsort(memcpy(ranked, full->owner_weights.items, count * sizeof *ranked), count, sizeof *ranked, heaviest_first);
        dict owners = {0};
        for (size_t i = 0; i < count; i++) {
            dict_entry *old = dict_at(&tree->owners, i);
            flame_owner owner = *(const flame_owner *)dict_key(old);
            if (full->owner_weights.items[i] <= ranked[KEPT_OWNERS]) {
                const char *program = *(const char **)dict_value(old);
                owner = (flame_owner){program ? program : "", other_threads};
                tree->merged++;
            }
            const dict_entry *entry = dict_put(&owners, &owner, sizeof owner);
            merged_into[i] = entry ? entry->index : 0;
        }
        for (size_t i = 0; i < full->stacks.count; i++)
            full->stacks.items[i].owner = merged_into[full->stacks.items[i].owner];
        dict_free(&tree->owners);
        tree->owners = owners;
    }
    free(ranked);
    free(merged_into);
}

/* Rare calls go first, then which thread a stack was on, and the busiest calls last. */
static void thin(full_tree *full, size_t max_numbers) {
    size_t count = MIN_OF(full->kept.count - 1, max_numbers / 2);
    size_t fewest = MIN_OF(count, max_numbers / 64);
    if (keep_heaviest(full, count, max_numbers))
        return;
    if (keep_heaviest(full, fewest, max_numbers)) {
        do
            count = MAX_OF(count / 2, fewest);
        while (!keep_heaviest(full, count, max_numbers) && count > fewest);
        return;
    }
    count = fewest;
    if (keep_heaviest(full, count, MOST_TIMES_THE_LIMIT * max_numbers))
        return;
    merge_owners(full);
    while (!keep_heaviest(full, count, count ? MOST_TIMES_THE_LIMIT * max_numbers : SIZE_MAX))
        count /= 2;
}

bool flame_tree_build(flame_tree *tree, const stack_profile *p, size_t max_numbers) {
    *tree = (flame_tree){.frames.value_size = sizeof(char *),
                         .owners.value_size = sizeof(char *),
                         .stacks.value_size = p->types.count * sizeof(uint64_t)};
    full_tree full = {.profile = p, .tree = tree};
    add_stacks(&full);
    size_t size = prefix_tree_size(&full.calls);
    if (!memory_failed() && array_extend_to(&full.weights, size) && array_extend_to(&full.kept, size) &&
        array_extend_to(&full.owner_weights, dict_count(&tree->owners)))
        weigh_calls(&full);
    if (!memory_failed())
        thin(&full, max_numbers);
    prefix_tree_free(&full.calls);
    array_free(&full.stacks);
    array_free(&full.weights);
    array_free(&full.ranked_weights);
    array_free(&full.owner_weights);
    array_free(&full.kept);
    return !memory_failed();
}

void flame_tree_free(flame_tree *tree) {
    dict_free(&tree->frames);
    dict_free(&tree->owners);
    prefix_tree_free(&tree->calls);
    dict_free(&tree->stacks);
}
