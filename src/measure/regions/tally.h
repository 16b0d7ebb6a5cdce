/* What the calls of one region add up to. */
#ifndef MEASURE_REGIONS_TALLY_H
#define MEASURE_REGIONS_TALLY_H

#include "base/array.h"

#include <stdint.h>

enum { MEASURE_TIME, MEASURE_CPU_TIME, MEASURE_SWITCHES, FIRST_COUNTER };
enum { MAX_REGION_COUNTERS = 16, MAX_MEASURES = FIRST_COUNTER + MAX_REGION_COUNTERS, MAX_REGION_DEPTH = 64 };

/* This region measures the overhead. The user's regions are numbered after it. */
enum { EMPTY_REGION = 0 };

/* One measure of one call. */
typedef struct {
    uint64_t value;  /* Times are in nanoseconds. A multiplexed count has been scaled already. */
    double coverage; /* This part of the call was counted: 1 for all of it, and 0 if the value is unknown. */
} call_amount;

/* A measure is summed over the calls in which it is known. */
typedef struct {
    uint64_t sum;
    uint64_t least;
    uint64_t calls;
    uint64_t operations;
    double coverage; /* This is the sum of the calls' coverages. */

    /* Each call with operations gives a rate, its value per operation. These are the number of rates, their mean, and
     * the sum of their squared distances from it. */
    double rates;
    double mean;
    double squares;
} measure_tally;

/* Zero one to start. */
typedef struct {
    uint64_t calls;
    uint64_t operations;
    uint64_t calls_left_out; /* This is set at the finish, after all threads have been merged. */
    measure_tally measures[MAX_MEASURES];
} region_tally;

/* A region's number is its index here. */
typedef ARRAY(region_tally) region_tallies;

void tally_add_call(region_tally *t, const call_amount *amounts, size_t count, uint64_t operations);
void tally_merge(region_tally *into, const region_tally *from);

#endif
