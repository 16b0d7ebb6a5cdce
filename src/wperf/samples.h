/* What `wperf sample` and `wperf record` write: totals per symbol, with no times, threads or stacks. */
#ifndef WPERF_SAMPLES_H
#define WPERF_SAMPLES_H

#include "base/dict.h"

typedef struct {
    const char *name;
    uint64_t interval; /* It is the events per sample, or 0 under SPE, which does not say. */
} wperf_sampled_event;

/* No place is part of another: what a function's lines do not account for is a place without a line. */
typedef struct {
    size_t event;
    const char *module; /* These two are NULL for what wperf could not name. */
    const char *function;
    const char *file; /* NULL without a line. */
    uint32_t line;
    uint64_t samples;
} wperf_place;

typedef struct {
    const char *program; /* The file name of the sampled executable. */
    uint64_t generated;  /* 0 if the file does not say. */
    uint64_t dropped;
    ARRAY(wperf_sampled_event) events;
    ARRAY(wperf_place) places;
} wperf_samples;

void wperf_samples_free(wperf_samples *samples);

#endif
