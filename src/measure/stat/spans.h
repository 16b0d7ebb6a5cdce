/* The counts of `counters`, for each span of time. */
#ifndef MEASURE_STAT_SPANS_H
#define MEASURE_STAT_SPANS_H

#include "query/analysis.h"

/* Takes --from, --to and "span", a number of seconds. Its table `intervals` counts `start_s` and `end_s` from --from.
 */
extern const analysis_kind spans_analysis;

#endif
