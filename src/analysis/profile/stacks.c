/* A profile's samples as call stacks under their thread and process. */
#include "analysis/profile/samples.h"

enum { NANOSECONDS_PER_INTERVAL = 100 };

typedef struct {
    size_t samples;
    size_t events; /* SIZE_MAX if an interval is unknown. */
    uint64_t scale;
} source_types;

static source_types add_types(stack_profile *p, const shown_source *shown) {
    buffer name = {0};
    buffer_printf(&name, "%s.samples", shown->source->name);
    source_types types = {stack_profile_add_type(p, buffer_text(&name), "count"), SIZE_MAX, 1};
    buffer_truncate(&name, 0);
    buffer_printf(&name, "%s.events", shown->source->name);
    bool is_timer = shown->source->id == TIMER_SOURCE_ID;
    if (!shown->lacks_interval)
        types.events =
            stack_profile_add_type(p, is_timer ? "cpu" : buffer_text(&name), is_timer ? "nanoseconds" : "count");
    types.scale = is_timer ? NANOSECONDS_PER_INTERVAL : 1;
    p->memory.failed |= name.failed;
    buffer_free(&name);
    return types;
}

void profile_add_stacks(sample_set *set) {
    const analysis_job *job = set->job;
    stack_profile *p = set->profile;
    source_types *types = arena_alloc_array(&p->memory, set->sources.count, sizeof *types);
    if (!types)
        return;
    for (size_t i = 0; i < set->sources.count; i++)
        types[i] = add_types(p, &set->sources.items[i]);
    p->default_type = types[set->main_source].samples;
    for (size_t i = 0; i < set->groups.count; i++) {
        const sample_group *group = &set->groups.items[i];
        samples_locate(set, group);
        namer_append_roots(set->names, model_thread(job->model, group->stack.thread), &set->locations);
        if (memory_failed())
            return;
        size_t calls = set->locations.count - 2;
        const uint32_t *locations = set->locations.items;
        uint64_t *values = stack_profile_values(
            p, (profile_stack){stack_profile_node(p, 0, locations, calls), locations[calls + 1], locations[calls], 0});
        if (!values)
            return;
        const source_types *type = &types[group->source];
        values[type->samples] += group->count;
        if (type->events != SIZE_MAX)
            values[type->events] += group->count * group->interval * type->scale;
    }
    stack_profile_comment(p, "Made by etwperf from %s", text_file_name(job->trace->name));
    for (size_t i = 0; i < job->result->warnings.list.count; i++)
        stack_profile_comment(p, "Warning: %s", job->result->warnings.list.items[i].message);
}
