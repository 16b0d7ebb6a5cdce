#include "etwperf/stacks.h"

#include "result/result.h"

size_t etwperf_result_profile_count(const etwperf_result *r) {
    return r ? r->profiles.count : 0;
}

const etwperf_profile *etwperf_result_profile_at(const etwperf_result *r, size_t index) {
    return index < etwperf_result_profile_count(r) ? r->profiles.items[index] : NULL;
}

const char *etwperf_profile_name(const etwperf_profile *p) {
    return p ? p->name : NULL;
}

size_t etwperf_profile_type_count(const etwperf_profile *p) {
    return p ? p->types.count : 0;
}

const char *etwperf_profile_type_name(const etwperf_profile *p, size_t type) {
    return type < etwperf_profile_type_count(p) ? p->types.items[type].name : NULL;
}

const char *etwperf_profile_type_unit(const etwperf_profile *p, size_t type) {
    return type < etwperf_profile_type_count(p) ? p->types.items[type].unit : NULL;
}

size_t etwperf_profile_stack_count(const etwperf_profile *p) {
    return p ? stack_profile_count(p) : 0;
}

uint64_t etwperf_stack_value(const etwperf_profile *p, size_t stack, size_t type) {
    return stack < etwperf_profile_stack_count(p) && type < p->types.count ? stack_profile_values_at(p, stack)[type]
                                                                           : 0;
}

static profile_stack stack_at(const stack_profile *p, size_t stack) {
    return stack < etwperf_profile_stack_count(p) ? *stack_profile_at(p, stack)
                                                  : (profile_stack){.process = NO_LOCATION, .thread = NO_LOCATION};
}

static const char *label_at(const stack_profile *p, uint32_t location) {
    return p && location != NO_LOCATION ? p->locations.items[location].lines->function : NULL;
}

const char *etwperf_stack_process(const etwperf_profile *p, size_t stack) {
    return label_at(p, stack_at(p, stack).process);
}

const char *etwperf_stack_thread(const etwperf_profile *p, size_t stack) {
    return label_at(p, stack_at(p, stack).thread);
}

size_t etwperf_stack_node(const etwperf_profile *p, size_t stack) {
    return stack_at(p, stack).node;
}

size_t etwperf_profile_node_count(const etwperf_profile *p) {
    return p ? prefix_tree_size(&p->calls) : 0;
}

static bool is_call(const stack_profile *p, size_t node) {
    return node && node < etwperf_profile_node_count(p);
}

size_t etwperf_node_caller(const etwperf_profile *p, size_t node) {
    return is_call(p, node) ? p->calls.nodes.items[node].parent : 0;
}

static profile_location location_at(const stack_profile *p, size_t node) {
    return is_call(p, node) ? *stack_profile_location_of(p, (uint32_t)node) : (profile_location){0};
}

const char *etwperf_node_module(const etwperf_profile *p, size_t node) {
    const profile_module *module = location_at(p, node).module;
    return module ? module->name : NULL;
}

uint64_t etwperf_node_address(const etwperf_profile *p, size_t node) {
    return location_at(p, node).rva;
}

size_t etwperf_node_frame_count(const etwperf_profile *p, size_t node) {
    return location_at(p, node).line_count;
}

static profile_line frame_at(const stack_profile *p, size_t node, size_t frame) {
    profile_location location = location_at(p, node);
    return frame < location.line_count ? location.lines[frame] : (profile_line){0};
}

const char *etwperf_node_function(const etwperf_profile *p, size_t node, size_t frame) {
    return frame_at(p, node, frame).function;
}

const char *etwperf_node_file(const etwperf_profile *p, size_t node, size_t frame) {
    return frame_at(p, node, frame).file;
}

uint32_t etwperf_node_line(const etwperf_profile *p, size_t node, size_t frame) {
    return frame_at(p, node, frame).line;
}
