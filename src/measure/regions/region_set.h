/* The regions of one benchmark: what include/etwperf/region.h describes, on any host. */
#ifndef MEASURE_REGIONS_REGION_SET_H
#define MEASURE_REGIONS_REGION_SET_H

#include "measure/regions/method.h"
#include "result/result.h"

typedef struct etwperf_regions region_set;

etwperf_error *region_set_open(const os_host *host, const char *counters, const char *const *assignments,
                               region_set **out);
etwperf_error *region_set_begin(region_set *set, const char *name);
etwperf_error *region_set_end(region_set *set, const char *name, uint64_t operations);
etwperf_error *region_set_finish(region_set *set, result **out);

/* Accepts NULL. */
void region_set_destroy(region_set *set);

/* All that the tables and warnings of finished regions are made from. */
typedef struct {
    const region_plan *plan;
    const char *method; /* It is NULL if the regions were only timed. */
    const dict *names;
    const region_tallies *tallies; /* Each name has one. */
    double duration_s;
} region_findings;

/* If memory runs out, the result is NULL or incomplete. */
result *region_report(const region_findings *findings);

#endif
