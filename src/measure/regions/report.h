/* The tables and warnings of finished regions. */
#ifndef MEASURE_REGIONS_REPORT_H
#define MEASURE_REGIONS_REPORT_H

#include "base/dict.h"
#include "measure/regions/method.h"
#include "result/result.h"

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
