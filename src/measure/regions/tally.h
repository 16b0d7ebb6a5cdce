/* What the calls of one region add up to. */
#ifndef MEASURE_REGIONS_TALLY_H
#define MEASURE_REGIONS_TALLY_H

#include "base/array.h"

#include <stdint.h>

enum { MEASURE_TIME, MEASURE_CPU_TIME, MEASURE_SWITCHES, FIRST_COUNTER };
enum { MAX_REGION_COUNTERS = 16, MAX_MEASURES = FIRST_COUNTER + MAX_REGION_COUNTERS, MAX_REGION_DEPTH = 64 };

/* The region that measures the overhead. The user's are numbered after it. */
enum { EMPTY_REGION = 0 };

/* One measure of one call. */
typedef struct {
    uint64_t value;  /* Times are in nanoseconds. Scaled already. */
    double coverage; /* The part of the call that was counted: 1 for all, and 0 if the value is unknown. */
} call_amount;

/* Over the calls in which the measure is known. */
typedef struct {
    uint64_t sum;
    uint64_t least;
    uint64_t calls;
    uint64_t operations;
    double coverage; /* Added up. */

    /* Of the value per operation, in calls that had any: their number, mean, and squared distances from it. */
    double rates;
    double mean;
    double squares;
} measure_tally;

/* Zero one to start. */
typedef struct {
    uint64_t calls;
    uint64_t operations;
    uint64_t calls_left_out;
    measure_tally measures[MAX_MEASURES];
} region_tally;

/* By the region's number. */
typedef ARRAY(region_tally) region_tallies;

void tally_add_call(region_tally *t, const call_amount *amounts, size_t count, uint64_t operations);
void tally_merge(region_tally *into, const region_tally *from);

#endif
