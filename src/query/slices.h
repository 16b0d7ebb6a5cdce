/* What the analyses of slices share: cutting them, and saying which of them do not count in full. */
#ifndef QUERY_SLICES_H
#define QUERY_SLICES_H

#include "base/warnings.h"
#include "model/listener.h"
#include "model/sources.h"

typedef struct {
    int64_t ticks;
    uint64_t counters[ETL_MAX_COUNTERS];
} slice_part;

/* The part of the switch's slice in [from_ticks, to_ticks), with counters in proportion to time. The parts in adjacent
 * ranges add up to the whole exactly. False if none of it lies there. */
bool slice_cut(const model_switch *event, int64_t from_ticks, int64_t to_ticks, slice_part *part);

/* The slice's status in a result with `counter_count` counters. With another number, which is which would be a guess.
 */
static inline slice_status slice_status_among(const model_switch *event, size_t counter_count) {
    return event->status == SLICE_COUNTED && event->counter_count != counter_count ? SLICE_NO_COUNTERS : event->status;
}

/* The slices in a window, of every process. Zero it to start. */
typedef struct {
    struct {
        uint64_t count;
        uint64_t ticks;
    } by_status[SLICE_NONE];
} slice_ledger;

static inline void slice_ledger_add(slice_ledger *ledger, slice_status status, uint64_t ticks) {
    ledger->by_status[status].count++;
    ledger->by_status[status].ticks += ticks;
}

/* Warns of the slices that were left out or lack counters, and of counters that cannot be trusted. */
void slice_ledger_warn(const slice_ledger *ledger, const sample_sources *sources, size_t counter_count, warnings *w);

#endif
