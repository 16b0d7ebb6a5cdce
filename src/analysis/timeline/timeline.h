/* What the timeline's files share, and what `counters` and `report` borrow from them. */
#ifndef ANALYSIS_TIMELINE_TIMELINE_H
#define ANALYSIS_TIMELINE_TIMELINE_H

#include "query/inputs.h"

/* event, core, round */
extern const option_spec round_options[];

/* The same job without the kernel's events: only what WindowsPerf and `stat --etw` logged. */
extern const analysis_kind provider_timeline_analysis;

/* Adds the series of every run among the inputs to `r`. `request->kind` is the job to run on traces. */
etwperf_error *timeline_read_inputs(const analysis_request *request, input_list *inputs, result *r);

/* The same for a trace that is open. */
etwperf_error *timeline_read_trace(const analysis_request *request, etl_trace *trace, result *r);

/* Puts the series in sections, and their owners in order: processes by how busy they were, cores by number. `sort`
 * may be NULL, or name a series to order owners by; it is false if none has that name. With `top` above 0, only that
 * many owners of each axis stay. */
bool timeline_order(series_set *set, const char *sort, size_t top);

#endif
