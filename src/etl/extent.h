/* Finds the time span of a trace whose header does not give it, because it was never closed or it wrapped. */
#ifndef ETL_EXTENT_H
#define ETL_EXTENT_H

#include "etl/trace.h"

/* Reads a buffer or two of each CPU. Sets a missing `duration_s`, and warns of what a circular file has lost. */
etwperf_error *etl_trace_measure(etl_trace *trace);

#endif
