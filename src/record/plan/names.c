#include "record/plan/names.h"

#include "base/number.h"
#include "base/text.h"

static const char no_counters_remedy[] =
    "this machine lists no counters, which usually means that a hypervisor hides them; "
    "`etwperf doctor` says more, and `--preset cpu` samples by Timer instead";

enum { MAX_SPELLINGS = 3, MAX_SOURCES = 4, NEAREST_SHOWN = 3, OTHER_INTERVAL = 100003 };

typedef struct {
    const char *perf_names[MAX_SPELLINGS];
    const char *sources[MAX_SOURCES]; /* The first choice first. BenchmarkDotNet's names are among them. */
    uint32_t interval;                /* Of a counter, a prime, so as not to keep step with a loop. */
} counter_kind;

static const counter_kind kinds[] = {
    {{"cpu-clock", "task-clock"}, {"Timer", "TimerFixed"}, 10000},
    {{"cycles", "cpu-cycles"}, {"TotalCycles", "UnhaltedCoreCycles", "UnhaltedCoreCyclesFixed"}, 2000003},
    {{"instructions"}, {"InstructionRetired", "TotalIssues", "InstructionsRetiredFixed"}, 2000003},
    {{"ref-cycles"}, {"UnhaltedReferenceCycles", "UnhaltedReferenceCyclesFixed"}, 2000003},
    {{"branches", "branch-instructions"}, {"BranchInstructions", "BranchInstructionRetired"}, 400009},
    {{"branch-misses"}, {"BranchMispredictions", "BranchMispredictsRetired"}, 10007},
    {{"cache-references"}, {"LLCReference"}, 100003},
    {{"cache-misses"}, {"CacheMisses", "LLCMisses"}, 10007},
    {{"L1-dcache-loads"}, {"DcacheAccesses"}, 400009},
    {{"L1-dcache-load-misses"}, {"DcacheMisses"}, 100003},
    {{"L1-icache-load-misses"}, {"IcacheMisses"}, 100003},
};

static bool is_among(const char *name, const char *const *names, size_t room) {
    for (size_t i = 0; i < room && names[i]; i++)
        if (text_equal_nocase(name, names[i]))
            return true;
    return false;
}

static const counter_kind *kind_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (is_among(name, kinds[i].perf_names, MAX_SPELLINGS) || is_among(name, kinds[i].sources, MAX_SOURCES))
            return &kinds[i];
    return NULL;
}

const char *counter_perf_name(const char *name) {
    const counter_kind *kind = kind_named(name);
    return kind ? kind->perf_names[0] : NULL;
}

const profile_source *source_find(const source_list *sources, const char *name) {
    uint64_t id;
    if (number_parse_u64(name, &id))
        return id <= UINT32_MAX ? source_with_id(sources, (uint32_t)id) : NULL;
    const profile_source *source = source_with_name(sources, name);
    const counter_kind *kind = kind_named(name);
    for (size_t i = 0; !source && kind && i < MAX_SOURCES && kind->sources[i]; i++)
        source = source_with_name(sources, kind->sources[i]);
    return source;
}

typedef struct {
    const char *typed;
    const char *names[NEAREST_SHOWN];
    size_t distances[NEAREST_SHOWN];
} nearest_names;

static bool holds_nocase(const char *text, const char *part) {
    for (; *text; text++)
        if (text_starts_with_nocase(text, part))
            return true;
    return false;
}

static void offer(nearest_names *nearest, const char *name) {
    size_t distance = text_edit_distance(nearest->typed, name);
    if (holds_nocase(name, nearest->typed))
        distance = MIN_OF(distance, 2);
    for (size_t i = 0; name && i < NEAREST_SHOWN; i++) {
        if (nearest->names[i] && nearest->distances[i] <= distance)
            continue;
        const char *pushed_name = nearest->names[i];
        size_t pushed_distance = nearest->distances[i];
        nearest->names[i] = name;
        nearest->distances[i] = distance;
        name = pushed_name;
        distance = pushed_distance;
    }
}

static void append_nearest(buffer *out, const source_list *sources, const char *typed) {
    nearest_names nearest = {.typed = typed};
    for (size_t i = 0; i < sources->list.count; i++)
        offer(&nearest, sources->list.items[i].name);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (source_find(sources, kinds[i].perf_names[0]))
            offer(&nearest, kinds[i].perf_names[0]);
    for (size_t i = 0; i < NEAREST_SHOWN && nearest.names[i]; i++)
        text_join(out, ", ", nearest.names[i]);
}

const profile_source *source_resolve(const source_list *sources, const char *name, warnings *problems) {
    const profile_source *source = source_find(sources, name);
    if (source)
        return source;
    buffer nearest = {0};
    append_nearest(&nearest, sources, name);
    if (!source_list_has_counters(sources))
        warnings_add(problems, "no_counters", "no counter '%s': %s", name, no_counters_remedy);
    else if (kind_named(name))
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
    const counter_kind *kind = kind_named(a->name);
    /* A fixed counter takes none of the general ones. */
    return a->id == b->id || (kind && kind == kind_named(b->name) && !text_ends_with_nocase(a->name, "Fixed") &&
                              !text_ends_with_nocase(b->name, "Fixed"));
}

uint32_t source_clamp_interval(const profile_source *source, uint64_t interval) {
    return (uint32_t)MAX_OF(source->min_interval, MIN_OF(interval, source->max_interval));
}

uint32_t source_default_interval(const profile_source *source) {
    const counter_kind *kind = kind_named(source->name);
    return source_clamp_interval(source, kind ? kind->interval : OTHER_INTERVAL);
}
