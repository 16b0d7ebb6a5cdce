/* The numbers of IdleWakeups' summary, and their text. */
#ifndef CLI_IDLEWAKEUPS_SUMMARY_H
#define CLI_IDLEWAKEUPS_SUMMARY_H

#include "analysis/wakeups/frames.h"

#define SUMMARY_NEEDS (TALLY_CAUSES | TALLY_SWITCH_WAKERS)

typedef struct {
    const char *name;
    uint64_t count;
} named_count;

typedef ARRAY(named_count) named_counts;

typedef struct {
    const thread *thread;
    wakeup_totals totals;
    uint64_t woken_stacks; /* Both count the stacks that differ in their functions' names. */
    uint64_t waker_stacks;
} thread_summary;

enum { CSTATE_COUNT = 256 };

/* Zero it to start. It borrows from the model. */
typedef struct {
    const etl_trace *trace;
    const char *filter;
    double duration_s; /* The original divides by the time from the first selected switch to the last. */
    uint64_t switches;
    uint64_t wakeups;

    /* summary_add_tables() fills these, in the order shown. */
    named_counts wakers;
    named_counts idle_wakers;
    uint64_t cstates[CSTATE_COUNT];
    ARRAY(thread_summary) threads;
} summary;

void summary_add_totals(summary *s, const wakeup_tally *tally);

/* The tally has SUMMARY_NEEDS. Stacks are counted if it has those too. */
void summary_add_tables(summary *s, const wakeup_tally *tally, wakeup_frames *frames);

/* It rounds half away from zero, and gives 0 if no time passed. */
uint64_t summary_rate(const summary *s, uint64_t count);

void summary_free(summary *s);

void summary_append_tables(buffer *out, const summary *s, bool is_tabbed);
void summary_append_idle_wakers(buffer *out, const summary *s, bool is_tabbed);

/* It rounds half away from zero, as .NET does. */
void summary_append_decimal(buffer *out, double value, int decimals);

#endif
