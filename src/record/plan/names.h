/* From the names that people type, perf's and BenchmarkDotNet's among them, to a machine's sources. */
#ifndef RECORD_PLAN_NAMES_H
#define RECORD_PLAN_NAMES_H

#include "base/warnings.h"
#include "record/plan/sources.h"

/* The source of that name or id; or else the first that measures the same. NULL if there is none. */
const profile_source *source_find(const source_list *sources, const char *name);

/* The same, adding a problem that says why not and what comes nearest. */
const profile_source *source_resolve(const source_list *sources, const char *name, warnings *problems);

/* perf's name for what a name of any tool measures, such as "cycles" for UnhaltedCoreCycles. NULL if it has none. */
const char *counter_perf_name(const char *name);

/* Whether two sources program the same event, so that one of them is a counter wasted. */
bool sources_are_twins(const profile_source *a, const profile_source *b);

/* Gives a few thousand samples a second on a busy CPU. Within the source's range. */
uint32_t source_default_interval(const profile_source *source);

uint32_t source_clamp_interval(const profile_source *source, uint64_t interval);

#endif
