#include "record/plan/names.h"

#include "base/number.h"

static const char no_counters_remedy[] =
    "this machine lists no counters, which usually means that a hypervisor hides them; "
    "`etwperf doctor` says more, and `--preset cpu` samples by Timer instead";

enum { NEAREST_SHOWN = 3, OTHER_INTERVAL = 100003 };

const profile_source *source_find(const source_list *sources, const char *name) {
    uint64_t id;
    if (number_parse_u64(name, &id))
        return id <= UINT32_MAX ? source_with_id(sources, (uint32_t)id) : NULL;
    const profile_source *source = source_with_name(sources, name);
    const char *room[MAX_COUNTER_NAMES];
    text_list others = counter_names(name, true, room);
    for (size_t i = 0; !source && i < others.count; i++)
        source = source_with_name(sources, others.items[i]);
    return source;
}

/* A name that holds what was typed is near, however much longer it is. */
static size_t distance_between(const char *typed, const char *name) {
    size_t distance = text_edit_distance(typed, name);
    for (; *name; name++)
        distance = text_starts_with_nocase(name, typed) ? MIN_OF(distance, 2) : distance;
    return distance;
}

static void append_nearest(buffer *out, const source_list *sources, const char *typed) {
    ARRAY(const char *) names = {0};
    for (size_t i = 0; i < sources->list.count; i++)
        (void)array_push(&names, sources->list.items[i].name);
    for (const pmu_counter *c = pmu_counters; c->measures; c++)
        if (c->names[PERF_NAMES][0] && source_find(sources, counter_name(c)))
            (void)array_push(&names, c->names[PERF_NAMES][0]);
    size_t wanted = MIN_OF(names.count, NEAREST_SHOWN);
    for (size_t distance = 0; wanted; distance++) {
        for (size_t i = 0; wanted && i < names.count; i++) {
            if (distance_between(typed, names.items[i]) == distance) {
                text_join(out, ", ", names.items[i]);
                wanted--;
            }
        }
    }
    array_free(&names);
}

const profile_source *source_resolve(const source_list *sources, const char *name, warnings *problems) {
    const profile_source *source = source_find(sources, name);
    if (source)
        return source;
    const pmu_counter *counter = counter_named(name);
    buffer nearest = {0};
    append_nearest(&nearest, sources, name);
    if (!source_list_has_counters(sources))
        warnings_add(problems, "no_counters", "no counter '%s': %s", name, no_counters_remedy);
    else if (counter && counter->names[WINDOWS_NAMES][0])
        warnings_add(problems, "not_on_this_machine",
                     "this machine has no counter for '%s'; the nearest names are %s, and `etwperf list` shows all",
                     name, buffer_text(&nearest));
    else
        warnings_add(problems, "unknown_counter",
                     "unknown counter '%s'; the nearest are %s, and `etwperf list` shows all", name,
                     buffer_text(&nearest));
    buffer_free(&nearest);
    return NULL;
}

bool sources_are_twins(const profile_source *a, const profile_source *b) {
    return a->id == b->id || counters_are_twins(a->name, b->name);
}

uint32_t source_clamp_interval(const profile_source *source, uint64_t interval) {
    return (uint32_t)MAX_OF(source->min_interval, MIN_OF(interval, source->max_interval));
}

uint32_t source_default_interval(const profile_source *source) {
    const pmu_counter *counter = counter_named(source->name);
    return source_clamp_interval(source, counter && counter->interval ? counter->interval : OTHER_INTERVAL);
}
