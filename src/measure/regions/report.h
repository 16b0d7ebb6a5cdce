/* The tables and warnings of finished regions. */
#ifndef MEASURE_REGIONS_REPORT_H
#define MEASURE_REGIONS_REPORT_H

#include "base/dict.h"
#include "measure/regions/method.h"
#include "result/result.h"

typedef struct {
    const region_plan *plan;
    const char *method; /* NULL for times alone. */
    const dict *names;
    const region_tallies *tallies; /* One for each name. */
    double duration_s;
} region_findings;

etwperf_error *region_report(const region_findings *findings, result **out);

#endif
