/* Whether a series of moments keeps a steady period, found in one pass and fixed memory. */
#ifndef ANALYSIS_WAKEUPS_STEADY_PERIOD_H
#define ANALYSIS_WAKEUPS_STEADY_PERIOD_H

#include <stdbool.h>
#include <stdint.h>

/* Intervals of about one length. */
typedef struct {
    double mean_s;
    uint64_t count;
} interval_cluster;

enum { INTERVAL_CLUSTERS = 6 };

/* Zero it to start. */
typedef struct {
    double last_s;
    double beat_s;  /* The first moment of the latest burst. */
    uint64_t beats; /* It counts the bursts so far. */
    interval_cluster clusters[INTERVAL_CLUSTERS];
} period_finder;

typedef struct {
    double period_s;
    uint64_t steady_intervals; /* These kept the period. It is 0 if there is no steady period. */
    uint64_t intervals;
} steady_period;

/* Moments come in time order. */
void period_finder_add(period_finder *f, double time_s);

steady_period period_finder_verdict(const period_finder *f);

#endif
