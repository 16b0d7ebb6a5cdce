/* A profile's samples after the pass, as its views see them. */
#ifndef ANALYSIS_PROFILE_SAMPLES_H
#define ANALYSIS_PROFILE_SAMPLES_H

#include "query/frame_resolver.h"

/* A source that has samples somewhere in the trace. */
typedef struct {
    const sample_source *source;
    uint64_t samples; /* Selected ones. */
    bool lacks_interval;
} shown_source;

/* Selected samples that are alike in all that the result can show. */
typedef struct {
    model_stack stack;
    uint64_t ip;
    uint64_t count;
    uint32_t interval; /* 0 if unknown. */
    uint16_t cpu;
    uint16_t source; /* In `sources`. */
} sample_group;

typedef struct {
    analysis_job *job;
    ARRAY(shown_source) sources;
    text_list source_names;
    size_t main_source; /* Sets the order of rows, and the weight of folded stacks. */
    ARRAY(sample_group) groups;
    stack_profile *profile;
    namer *names;            /* NULL if no view looks at addresses. */
    location_list locations; /* Of the group last given to samples_locate(). */
} sample_set;

/* Fills `locations`, leaf first. */
static inline void samples_locate(sample_set *set, const sample_group *group) {
    set->locations.count = 0;
    if (set->names)
        namer_append_stack(set->names, &group->stack, &group->ip, &set->locations);
}

/* The place in `names`, which is not empty, of what --source asks for; the first by default. The error starts with
 * `holder_has`. */
etwperf_error *profile_choose_source(const options *o, text_list names, const char *holder_has, size_t *out);

/* The views. Each adds to the job's result. */
etwperf_error *profile_add_table(sample_set *set);
void profile_add_stacks(sample_set *set);

#endif
