/* Rewrites a session's raw file with what only the recording machine knows: which build each image is, the names of
 * the counters, the kinds of core and the descriptions of manifest events. */
#ifndef RECORD_MERGE_MERGE_H
#define RECORD_MERGE_MERGE_H

#include "record/session/recorder.h"

typedef struct {
    uint64_t raw_bytes;
    double duration_s;
} merge_report;

/* Reads `raw_path` and writes `trace_path`, which is replaced only once it is complete. */
etwperf_error *merge_recording(recorder *r, const progress *on_progress, merge_report *out);

#endif
