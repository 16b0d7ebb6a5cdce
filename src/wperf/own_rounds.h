/* From the events of `etwperf stat --etw` to rounds, whose owners are processes. They are logged after the run and in
 * no set order, so all are held until the trace ends. */
#ifndef WPERF_OWN_ROUNDS_H
#define WPERF_OWN_ROUNDS_H

#include "base/buffer.h"
#include "base/dict.h"
#include "events/own_reading.h"
#include "wperf/round.h"

typedef struct {
    uint64_t start_time;
    uint64_t end_time;
    size_t arrival;
    wperf_count count;
} own_count;

/* To start, zero it and set the first three fields. */
typedef struct {
    wperf_round_sink sink;
    dict *strings;
    int64_t trace_start_time; /* FILETIME */

    ARRAY(own_count) counts;
    buffer text;
} own_rounds;

void own_rounds_add(own_rounds *o, const own_reading *reading);
void own_rounds_finish(own_rounds *o);
void own_rounds_free(own_rounds *o);

#endif
