/* One round of counting, as WindowsPerf reports it: nothing is merged, scaled or left out but its own total rows. */
#ifndef WPERF_ROUND_H
#define WPERF_ROUND_H

#include "base/array.h"

#include <stdint.h>

#define WPERF_NO_INDEX UINT32_MAX

/* What did the counting: a core, a DSU cluster or a memory channel. In our own events, a process. */
typedef struct {
    const char *pmu; /* "core", "dsu", "dmc", "dmc_clk" or "dmc_clkdiv2"; or the process's name. */
    uint32_t number;
} wperf_owner;

/* An event appears once for each group that holds it. */
typedef struct {
    wperf_owner owner;
    const char *name;
    const char *note; /* "e", "g0" or "g0,METRIC"; "" if the source keeps none. */
    uint32_t index;
    uint64_t value;
    /* Under multiplexing it was on a counter for `ticks_on` of `ticks`, and `scaled` is the estimate for all of them.
     * Otherwise all three are 0. */
    uint64_t scaled;
    uint32_t ticks_on;
    uint32_t ticks;
} wperf_count;

typedef struct {
    wperf_owner owner;
    const char *name;
    const char *unit;    /* "" if the source keeps none. */
    const char *product; /* "" if the source keeps none. */
    double value;        /* NAN if it is not a number. */
    double precision;    /* Half of the last digit that WindowsPerf prints. */
} wperf_metric;

/* An owner's counts are next to each other. Equal strings have equal pointers, and last as long as their reader. */
typedef struct {
    ARRAY(wperf_count) counts;
    ARRAY(wperf_metric) metrics;
    double length_s; /* NAN if the source does not say. */
    double pause_s;  /* The time after the round in which nothing was counted. */
} wperf_round;

typedef struct {
    /* `round` is borrowed for the call, and has a length. */
    void (*take)(void *context, const wperf_round *round, double start_s);
    void *context;
} wperf_round_sink;

static inline bool wperf_owner_equal(wperf_owner a, wperf_owner b) {
    return a.pmu == b.pmu && a.number == b.number;
}

#endif
