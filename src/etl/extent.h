/* What a file's first and last buffers tell of the time that it covers, where its header is silent or wrong. */
#ifndef ETL_EXTENT_H
#define ETL_EXTENT_H

#include "etl/trace.h"

/* The header's start and end are times of day, which may have been set in between. If the records show that, this
 * corrects the end and warns. */
etwperf_error *etl_correct_end_time(etl_session *session, warnings *w);

/* Raises the trace's duration to reach the file's last record. */
etwperf_error *etl_extend_to_last_record(etl_trace *trace, const etl_session *session);

/* Says what a circular file has lost. */
etwperf_error *etl_warn_of_wrap(etl_trace *trace, const etl_session *session);

/* These are about the kernel's lists of processes, threads and images. */
etwperf_error *etl_has_opening_rundown(const etl_session *session, bool *out);
etwperf_error *etl_has_closing_rundown(const etl_session *session, bool *out);

/* The records that describe a session or the machine do not count. It may read the whole file. */
etwperf_error *etl_has_kernel_events(const etl_session *session, bool *out);

#endif
