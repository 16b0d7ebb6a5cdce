/* `counters` for WindowsPerf's inputs. */
#ifndef ANALYSIS_COUNTERS_WPERF_H
#define ANALYSIS_COUNTERS_WPERF_H

#include "query/analysis.h"

/* The analysis's `run`. It tells them from traces, which get the usual job. */
etwperf_error *counters_run(const analysis_request *request, result **out);

#endif
