/* Reading the file that a session wrote, before it is merged. */
#ifndef RECORD_MERGE_RAW_TRACE_H
#define RECORD_MERGE_RAW_TRACE_H

#include "etl/reader.h"
#include "record/session/recorder.h"

/* Gives `visit` the records with these hook ids in time order, until it returns false. With no hook ids it gets every
 * record of the file. */
etwperf_error *raw_trace_read(const etl_trace *raw, const uint16_t *hooks, size_t hook_count,
                              bool (*visit)(void *context, const etl_record *record), void *context, warnings *w);

/* Windows can accept every call and then give no data. This fails if the data that the plan asked for is missing, and
 * warns if a part of it is. */
etwperf_error *raw_trace_check(const etl_trace *raw, recorder *r);

/* Raises `*ticks` to the time from which a ring that has wrapped holds every CPU's records. */
etwperf_error *raw_trace_ring_start(const etl_trace *raw, int64_t *ticks);

#endif
