/* `profile` for WindowsPerf's inputs. */
#ifndef ANALYSIS_PROFILE_WPERF_H
#define ANALYSIS_PROFILE_WPERF_H

#include "query/analysis.h"

/* The analysis's `run`. It tells them from traces, which get the usual job. */
etwperf_error *profile_run(const analysis_request *request, result **out);

#endif
