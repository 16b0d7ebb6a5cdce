/* `profile` for WindowsPerf's inputs. */
#ifndef ANALYSIS_PROFILE_WPERF_H
#define ANALYSIS_PROFILE_WPERF_H

#include "query/analysis.h"

/* This is the analysis's `run`. It tells those files from traces, which get the usual pass. */
etwperf_error *profile_run(const analysis_request *request, result **out);

#endif
