/* What the wakeups analysis adds up during the pass. Each sum keeps apart only what its answer needs, so that memory
 * follows the number of threads and stacks and not that of their combinations. */
#ifndef ANALYSIS_WAKEUPS_TALLY_H
#define ANALYSIS_WAKEUPS_TALLY_H

#include "analysis/wakeups/steady_period.h"
#include "query/analysis.h"

typedef struct {
    uint64_t count; /* Only times that are known are counted. */
    uint64_t sum_ticks;
    uint64_t max_ticks;
} time_totals;

typedef struct {
    uint64_t wakeups;
    uint64_t dpc_wakeups;
    time_totals wait;
    time_totals ready;
} wakeup_totals;

#define WAKEUP_RULES \
    { .maxima = VALUE_BIT(wakeup_totals, wait.max_ticks) | VALUE_BIT(wakeup_totals, ready.max_ticks) }

static inline void wakeup_totals_add(wakeup_totals *into, const wakeup_totals *from) {
    values_merge((value_rules)WAKEUP_RULES, sizeof *into / sizeof(uint64_t), (uint64_t *)into, (const uint64_t *)from);
}

typedef struct {
    period_finder wakeups;
    period_finder dpc_readies; /* Timers fire in DPCs, so these show one that other wakeups would hide. */
} thread_rhythm;

typedef struct {
    uint64_t switches;
    uint64_t wakeups;
    int64_t first_ticks; /* These two are the times of its first and last switch. */
    int64_t last_ticks;
    thread_rhythm *rhythm; /* It is NULL until the thread has woken a CPU. */
    uint32_t woken_hint;   /* The hints are the entries of the stack tallies that the thread used last. */
    uint32_t waker_hints[2];
    bool is_selected; /* It is set after the pass. */
} thread_totals;

/* Every key starts with the stack of the thread that was switched to. */

typedef struct {
    model_stack woken; /* It has only its thread. */
    uint32_t waker;
    uint32_t cpu;
} switch_key;

typedef struct {
    model_stack woken; /* Without TALLY_WAIT_STACKS it has only its thread. */
    uint32_t waker;
    uint16_t cpu;
    int16_t cstate;
} cause_key;

typedef struct {
    model_stack woken; /* Without TALLY_JOINED it has only its thread. */
    model_stack stack; /* A DPC's has the woken thread in place of the one that it interrupted. */
    uint64_t dpc_routine;
    uint64_t waker;
} waker_key;

typedef struct {
    uint64_t all;
    uint64_t dpc;
} stack_counts;

enum {
    TALLY_CAUSES = 1,
    TALLY_WAIT_STACKS = 2, /* `causes` keeps stacks apart. */
    TALLY_CPUS = 4,        /* `causes` and `switches` keep CPUs apart. */
    TALLY_SWITCH_WAKERS = 8,
    TALLY_RHYTHMS = 16,
    TALLY_STACKS = 32,
    TALLY_JOINED = 64, /* Then `woken_stacks` stays empty. */
};

/* Zero it to start. All sums are of the window, and of every process. */
typedef struct {
    analysis_task *task;
    unsigned parts; /* TALLY_... */

    ARRAY(thread_totals) threads; /* By index. */
    row_map switches;             /* switch_key to uint64_t. Only with TALLY_CPUS or TALLY_SWITCH_WAKERS. */
    stack_tally causes;           /* cause_key to wakeup_totals. */
    stack_tally woken_stacks;     /* model_stack to stack_counts. */
    stack_tally waker_stacks;     /* waker_key to stack_counts. */

    /* These two are about the whole trace, and not only the window. */
    bool has_switches;
    bool has_readies;

    thread_totals selected; /* After the pass, it has the counts and times of all selected threads together. */
    arena memory;
} wakeup_tally;

etwperf_error *wakeup_tally_listen(wakeup_tally *t, analysis_task *task, unsigned parts);

/* Marks the threads that -p selects, after the pass. It is an error if the trace has no switches. */
etwperf_error *wakeup_tally_finish(wakeup_tally *t);

/* Zero it to start. */
typedef struct {
    const void *key;
    const void *value;
    size_t next;
} tally_cursor;

/* Moves to the next entry of one of the tally's maps whose thread is selected. It returns false at the end. */
bool wakeup_tally_next(const wakeup_tally *t, const row_map *entries, tally_cursor *at);

/* NULL if no thread did it, or the trace does not tell which. */
const thread *wakeup_tally_waker(const wakeup_tally *t, uint32_t waker);

void wakeup_tally_free(wakeup_tally *t);

/* For messages about what a trace lacks. */
#define HOW_TO_RECORD_WAKEUPS \
    "`etwperf record --preset wakeups`, or `xperf -on PROC_THREAD+LOADER+CSWITCH+DISPATCHER+DPC -stackwalk " \
    "CSwitch+ReadyThread`"

#endif
