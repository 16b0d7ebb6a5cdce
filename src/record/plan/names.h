/* From the names that people type, perf's and BenchmarkDotNet's among them, to a machine's sources. */
#ifndef RECORD_PLAN_NAMES_H
#define RECORD_PLAN_NAMES_H

#include "pmu/counters.h"
#include "record/plan/sources.h"

/* The source of that name or id; or else the first that measures the same, or a substitute. NULL if there is none. */
const profile_source *source_find(const source_list *sources, const char *name);

/* Like source_find(), but a failure adds a problem that says why, and which names come nearest. */
const profile_source *source_resolve(const source_list *sources, const char *name, warnings *problems);

/* Whether two sources program the same event, so that one of them is a counter wasted. */
bool sources_are_twins(const profile_source *a, const profile_source *b);

/* An interval within the source's range that gives a few thousand samples a second on a busy CPU. */
uint32_t source_default_interval(const profile_source *source);

uint32_t source_clamp_interval(const profile_source *source, uint64_t interval);

#endif
