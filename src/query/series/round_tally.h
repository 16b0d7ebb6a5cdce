/* Gathers the rounds of one origin into reading sets on one axis. */
#ifndef QUERY_SERIES_ROUND_TALLY_H
#define QUERY_SERIES_ROUND_TALLY_H

#include "query/series/view.h"
#include "wperf/round.h"

/* Zero it, and set the first three. The rounds' strings must outlive it. */
typedef struct {
    timeline_view *view;
    const char *origin;
    bool owners_are_processes;
    /* The source does not say whether it was multiplexed, so more events than counters must be taken to mean so. */
    bool may_hide_multiplexing;

    series_axis *axis;
    dict owners;
    dict layouts;
    buffer key;
    uint64_t rounds; /* This includes those outside --from and --to. */
    uint64_t rounds_with_data;
    uint64_t never_counted;
    uint64_t listed_twice;
    bool has_stored_metrics;
    bool is_multiplexed;
} round_tally;

/* This can serve as a wperf_round_sink. A round without a length takes one second of an untimed axis, and then no
 * other round may have a length. */
void round_tally_add(void *tally, const wperf_round *round, double start_s);

/* Hands everything to the view. */
void round_tally_finish(round_tally *tally);
void round_tally_free(round_tally *tally);

#endif
