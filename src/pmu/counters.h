/* The catalogue of counters: what each measures, and what every tool calls it. Names match in any letter case. */
#ifndef PMU_COUNTERS_H
#define PMU_COUNTERS_H

#include "base/text.h"

/* Whose names they are, in order of preference. AMD_NAMES are the Windows sources that only AMD processors list. */
enum { WINDOWS_NAMES, AMD_NAMES, OWN_NAMES, PERF_NAMES, ARM_NAMES, BENCHMARKDOTNET_NAMES, NAME_KINDS };
enum { MAX_NAMES_OF_KIND = 3, MAX_COUNTER_NAMES = 2 * NAME_KINDS * MAX_NAMES_OF_KIND };

/* The values of `type` in perf_event_open. */
enum { LINUX_HARDWARE = 0, LINUX_SOFTWARE = 1, LINUX_CACHE = 3 };

typedef struct {
    const char *measures;
    const char *names[NAME_KINDS][MAX_NAMES_OF_KIND];
    uint32_t type; /* With `config`, its code on Linux. Only a counter that has one of perf's names has a code. */
    uint64_t config;
    uint32_t interval;      /* The default for sampling. A prime does not keep step with a loop. */
    bool needs_kernel;      /* It happens in kernel mode, so without that it would read 0. */
    const char *substitute; /* A like counter, which is measured where the machine lacks this one. */
} pmu_counter;

/* It ends with a zeroed entry. */
extern const pmu_counter pmu_counters[];

/* NULL for a name that is not in the catalogue. */
const pmu_counter *counter_named(const char *name);

/* The first of its names, which is its column's in `stat` on Linux. */
const char *counter_name(const pmu_counter *counter);

/* The counter of that name, or its substitute if perf has no name for it. NULL if perf has neither. */
const pmu_counter *counter_known_to_perf(const char *name);

/* perf's name for what a Windows source measures, such as "cycles" for UnhaltedCoreCycles; or else NULL. */
const char *counter_perf_name(const char *name);

/* All the names of the counter that has this one, best first, in `room`. Its substitute's follow if asked for, and
 * always for one of perf's names, which promise no particular event. It is empty for an unknown name. */
text_list counter_names(const char *name, bool with_substitute, const char *room[MAX_COUNTER_NAMES]);

/* The list lasts until the end of the caller's block. */
#define counter_synonyms(name) counter_names(name, false, (const char *[MAX_COUNTER_NAMES]){0})

/* The place in `names` of `wanted`, or else of a synonym. `names.count` if none is there. */
size_t counter_find_name(text_list names, const char *wanted);

/* Whether two Windows sources are known to program the same event on the general counters. */
bool counters_are_twins(const char *a, const char *b);

#endif
