/* A recording around a workload: what `record` and `stat` share. */
#ifndef MEASURE_MEASURE_H
#define MEASURE_MEASURE_H

#include "measure/workload.h"
#include "record/session/recorder.h"

typedef struct {
    double reading_interval_s; /* Above 0, the counters of every CPU are read this often. */
    const progress *on_progress;
    void (*on_started)(void *context, const recorder *r, const workload *w); /* Before the workload. May be NULL. */
    void *context;
} measure_settings;

/* Starts, runs, stops and merges. Whatever happens, the machine is as it was. If an interruption came before the
 * workload, there is no error and no trace, and `w->has_run` is false. */
etwperf_error *measure_workload(recorder *r, workload *w, const measure_settings *settings);

#endif
