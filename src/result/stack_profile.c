#include "result/stack_profile.h"

const char no_stack_name[] = "[no stack]";

size_t stack_profile_add_type(stack_profile *p, const char *name, const char *unit) {
    sample_type type = {stack_profile_intern(p, name), stack_profile_intern(p, unit)};
    (void)array_push(&p->types, type);
    p->stacks.key_size = sizeof(profile_stack);
    p->stacks.value_size = p->types.count * sizeof(uint64_t);
    return p->types.count ? p->types.count - 1 : 0;
}

const char *stack_profile_intern(stack_profile *p, const char *text) {
    return dict_intern(&p->strings, text);
}

profile_module *stack_profile_add_module(stack_profile *p, const char *name, bool is_file) {
    name = stack_profile_intern(p, name);
    profile_module module = {name, .path = name, .build_id = "", .index = (uint32_t)p->modules.count,
                             .is_file = is_file};
    profile_module *added = arena_copy(&p->memory, &module, sizeof module);
    return added && array_push(&p->modules, added) ? added : NULL;
}

uint32_t stack_profile_add_assembly(stack_profile *p, const char *name) {
    const dict_entry *entry = name ? dict_put(&p->assemblies, name, strlen(name)) : NULL;
    return entry ? entry->index + 1 : 0;
}

const profile_line *stack_profile_line(stack_profile *p, const char *function, const char *file, uint32_t line) {
    profile_line made = {stack_profile_intern(p, function), file ? stack_profile_intern(p, file) : NULL, line};
    return arena_copy(&p->memory, &made, sizeof made);
}

uint32_t stack_profile_add_location(stack_profile *p, profile_location location, const profile_line *line) {
    location.lines = line;
    location.line_count = 1;
    return location.lines && array_push(&p->locations, location) ? (uint32_t)p->locations.count - 1 : 0;
}

uint32_t stack_profile_label(stack_profile *p, location_kind kind, const char *owner, const char *label) {
    profile_location location = {.owner = stack_profile_intern(p, owner ? owner : ""), .kind = (uint8_t)kind};
    /* The profile's texts are aligned, so the kind fits beside one. */
    uint64_t key[] = {(uintptr_t)location.owner + kind, (uintptr_t)stack_profile_intern(p, label)};
    p->labels.key_size = sizeof key;
    p->labels.value_size = sizeof(uint64_t);
    uint32_t *index_plus_one = row_map_put_value(&p->labels, key);
    if (index_plus_one && !*index_plus_one)
        *index_plus_one = stack_profile_add_location(p, location, stack_profile_line(p, label, NULL, 0)) + 1;
    return index_plus_one ? *index_plus_one - 1 : 0;
}

uint32_t stack_profile_node(stack_profile *p, uint32_t caller, const uint32_t *locations, size_t count) {
    while (count)
        caller = prefix_tree_child(&p->calls, caller, locations[--count]);
    return caller;
}

/* Once memory has run out, a stack may name locations that do not exist, so none is kept. */
uint64_t *stack_profile_values(stack_profile *p, profile_stack stack) {
    return memory_failed() ? NULL : row_map_put_value(&p->stacks, &stack);
}

bool *stack_profile_used_nodes(const stack_profile *p) {
    bool *is_used = memory_zeroed(prefix_tree_size(&p->calls), sizeof *is_used);
    for (size_t i = 0; is_used && i < stack_profile_count(p); i++)
        for (uint32_t node = stack_profile_at(p, i)->node; node && !is_used[node];
             node = p->calls.nodes.items[node].parent)
            is_used[node] = true;
    return is_used;
}

void stack_profile_add_comment(stack_profile *p, const char *text) {
    if (text)
        (void)array_push(&p->comments, text);
}

void stack_profile_free(stack_profile *p) {
    array_free(&p->types);
    array_free(&p->modules);
    array_free(&p->locations);
    array_free(&p->comments);
    prefix_tree_free(&p->calls);
    row_map_free(&p->stacks);
    dict_free(&p->assemblies);
    row_map_free(&p->labels);
    dict_free(&p->strings);
    arena_free(&p->memory);
    *p = (stack_profile){0};
}
