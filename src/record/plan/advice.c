/* Notes on a plan that Windows will accept, but that may lack a counter or measure mostly itself. */
#include "base/number.h"
#include "record/plan/names.h"
#include "record/plan/planner.h"

/* A sample with its stack is reported to cost about this many instructions. */
enum { INSTRUCTIONS_PER_SAMPLE = 16000 };

/* Every default interval is meant to pass in about as long as this many instructions. */
enum { INSTRUCTIONS_PER_DEFAULT_INTERVAL = 2000000, TOLERABLE_COST_PCT = 10 };

/* A listing gives only a ceiling, which can be well above what the processor has. Its names tell the maker. */
static const struct {
    const char *telltale_source;
    const char *processors;
    unsigned general_counters;
} makers[] = {
    {"LLCReference", "many Intel processors", 4},  {"UnhaltedCoreCycles", "many Intel processors", 4},
    {"DCAccess", "AMD's processors", 6},           {"ICFetch", "AMD's processors", 6},
    {"FPDispatchedFPUOps", "AMD's processors", 6},
};

static size_t general_counters_of(const record_plan *plan) {
    size_t count = 0;
    for (size_t i = 0; i < plan->counted_essential && i < plan->counted_count; i++)
        count += !source_is_fixed(plan->counted[i]);
    for (size_t i = 0; i < plan->sampled.count; i++)
        count += !source_is_fixed(plan->sampled.items[i].source);
    return count;
}

static void note_many_counters(const planner *p) {
    const source_list *sources = p->context->sources;
    size_t maker = 0;
    while (maker < COUNT_OF(makers) && !source_with_name(sources, makers[maker].telltale_source))
        maker++;
    size_t needed = general_counters_of(p->plan);
    if (maker == COUNT_OF(makers) || needed <= makers[maker].general_counters)
        return;
    warnings_add(p->context->warnings, "many_counters",
                 "this needs %zu general counters%s, and %s have %u; if one is refused, measure them in several runs%s",
                 needed, kernel_mask_has(&p->plan->flags, KERNEL_PROFILE) ? ", one of them for Timer" : "",
                 makers[maker].processors, makers[maker].general_counters,
                 source_with_name(sources, "UnhaltedCoreCyclesFixed") ? ", or use the sources named ...Fixed" : "");
}

static void note_short_interval(const planner *p, const planned_sample *sample) {
    const pmu_counter *counter = counter_named(sample->source->name);
    if (!counter || !counter->interval)
        return;
    uint64_t shortest = (uint64_t)counter->interval * INSTRUCTIONS_PER_SAMPLE * 100 /
                        ((uint64_t)INSTRUCTIONS_PER_DEFAULT_INTERVAL * TOLERABLE_COST_PCT);
    if (sample->interval < shortest)
        warnings_add(p->context->warnings, "interval_short",
                     "sampling %s every %s events will measure the profiler too, since a sample with its stack costs "
                     "about %s instructions; %s or more keeps that near %d%%",
                     sample->source->name, number_grouped(sample->interval).text,
                     number_grouped(INSTRUCTIONS_PER_SAMPLE).text, number_grouped(shortest).text, TOLERABLE_COST_PCT);
}

void add_advice(planner *p) {
    note_many_counters(p);
    for (size_t i = 0; i < p->plan->sampled.count; i++)
        note_short_interval(p, &p->plan->sampled.items[i]);
}
