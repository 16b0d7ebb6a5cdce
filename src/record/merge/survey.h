/* A first look at a raw trace. Some virtual machines accept every call and then give no data. */
#ifndef RECORD_MERGE_SURVEY_H
#define RECORD_MERGE_SURVEY_H

#include "etl/trace.h"
#include "record/plan/plan.h"

/* Fails if the data that the plan asked for is missing; warns if a part of it is. */
etwperf_error *survey_trace(const etl_trace *raw, const record_plan *plan, double measured_s, warnings *notes);

/* From when on a ring that has wrapped holds every CPU's records. */
etwperf_error *survey_ring_start(const etl_trace *raw, int64_t *ticks);

#endif
