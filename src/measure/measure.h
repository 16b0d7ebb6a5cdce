/* A recording around a workload: what `record` and `stat` share. */
#ifndef MEASURE_MEASURE_H
#define MEASURE_MEASURE_H

#include "base/options.h"
#include "measure/workload.h"
#include "record/session/recorder.h"

/* These are max-size, buffer-size and buffers, which every kind of recording takes. */
extern const option_spec session_options[];

/* Returns a request that has only those three options of `o` set. */
record_request session_request_of(const options *o);

typedef struct {
    double reading_interval_s; /* If this is above 0, the counters of every CPU are read this often. */
    const progress *on_progress;
    /* This is called before the workload starts. It may be NULL. */
    void (*on_started)(void *context, const recorder *r, const workload *w);
    void *context;
} measure_settings;

/* Starts, runs, stops and merges. Whatever happens, the machine is as it was. If an interruption came before the
 * workload, there is no error and no trace, and `w->has_run` is false. */
etwperf_error *measure_workload(recorder *r, workload *w, const measure_settings *settings);

#endif
