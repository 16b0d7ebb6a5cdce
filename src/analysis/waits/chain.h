/* What a stretch of one thread's time was really spent on. Time that it waited for another thread is that one's. */
#ifndef ANALYSIS_WAITS_CHAIN_H
#define ANALYSIS_WAITS_CHAIN_H

#include "analysis/waits/waits.h"

/* The walk needs every thread's slices, waits and samples in the window. So many take about 300 MB. */
enum { MAX_CHAIN_EVENTS = 6000000 };

typedef enum { STATE_RUNNING, STATE_READY, STATE_BLOCKED, STATE_UNKNOWN } thread_state;

/* A slice or a wait. */
typedef struct {
    int64_t start_ticks;
    int64_t ready_ticks; /* A wait is blocked up to here, and ready from here. */
    int64_t end_ticks;
    uint32_t waker;
    uint16_t reason;
    bool is_slice;
} stretch;

typedef struct {
    ARRAY(stretch) stretches;
    ARRAY(time_span) credited; /* The chain ran in this thread at these times. */
    bool is_on_path;
} thread_history;

typedef struct {
    model_stack stack;
    uint64_t ip;
    int64_t ticks;
    uint64_t period;
} chain_sample;

/* Zero it, and set `task`. */
typedef struct {
    analysis_task *task;
    ARRAY(thread_history) threads;
    stack_tally samples;
    size_t events;
} wait_chain;

etwperf_error *wait_chain_listen(wait_chain *c);

/* Adds the tables `chain` and, if there are samples, `functions` or the view of them that was asked for. */
etwperf_error *wait_chain_finish(wait_chain *c, wait_namer *namer);

/* Adds the second of those, once the walk has filled in `credited`. */
etwperf_error *wait_chain_add_samples(wait_chain *c);

/* Keeps a sample. */
void wait_chain_take_sample(void *context, const model_sample *sample);

/* Counts an event against the limit, and returns whether there is room for it. */
static inline bool wait_chain_has_room(wait_chain *c) {
    return ++c->events <= MAX_CHAIN_EVENTS;
}

void wait_chain_free(wait_chain *c);

#endif
