/* The events that mark a region's ends in a trace, and the reading of them.
 *
 * Counters ride only on kernel events, so a marker has none. But writing it is a system call, whose entry and exit
 * do carry counters. A call of a region runs from the exit after its first marker to the entry before its second. */
#ifndef MEASURE_REGIONS_MARKERS_H
#define MEASURE_REGIONS_MARKERS_H

#include "etl/trace.h"
#include "measure/regions/tally.h"

// clang-format off
#define MARKER_PROVIDER {0x6f0c52d1, 0x83b7, 0x4e59, {0x9a, 0x41, 0x2d, 0xe8, 0x75, 0xc3, 0x0b, 0x96}}
// clang-format on
#define MARKER_PROVIDER_TEXT "6f0c52d1-83b7-4e59-9a41-2de875c30b96"

/* This is a marker's payload. Its layout may change, since the process that writes it also reads and deletes it. */
typedef struct {
    uint64_t operations;
    uint32_t sequence; /* Each thread numbers its markers, so that a lost one shows. */
    uint32_t depth;
    uint32_t region;
    uint32_t is_end;
} region_marker;

typedef struct {
    uint32_t pid;
    size_t slot_count;
    int slots[MAX_MEASURES]; /* From FIRST_COUNTER on, each is that counter's place in a record, or -1. */
    size_t measure_count;
} marker_layout;

/* Adds each call of which no record is missing to `tallies`, which has an item for every region. */
etwperf_error *markers_read(const etl_trace *trace, const marker_layout *layout, region_tallies *tallies, warnings *w);

#endif
