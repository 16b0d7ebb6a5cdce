/* The ways to count a region. The clock, names, nesting and threads are the same for all, and are not their concern. */
#ifndef MEASURE_REGIONS_METHOD_H
#define MEASURE_REGIONS_METHOD_H

#include "measure/measure.h"
#include "measure/regions/tally.h"

/* What was asked, and what became of it. */
typedef struct {
    const os_host *host;
    options options;
    record_request session; /* Only the sizes of the trace and its buffers are set. */
    bool is_strict;
    const char *names[MAX_MEASURES];
    size_t count;
    bool is_default;   /* The caller left the choice of counters to us. */
    bool wants_counts; /* The caller wants more than times, even if only context switches. */

    bool is_counted[MAX_MEASURES]; /* A method sets these once it has started. */
    bool is_rough[MAX_MEASURES];
    bool is_user_only;
    uint64_t events_lost;
    uint64_t buffers_lost;
    warnings warnings;
    arena memory;
} region_plan;

/* `state` and `thread` are zeroed memory of the sizes given. The last three calls may be NULL. */
typedef struct {
    const char *name;
    size_t state_size;
    size_t thread_size;

    /* Adds all that stands in the way, and changes nothing. Returns false if it can count nothing. */
    bool (*check)(void *state, const region_plan *plan, warnings *problems);

    /* After an error the machine is as it was. */
    etwperf_error *(*start)(void *state, region_plan *plan);

    /* This runs on the thread to be counted. `thread` outlives `state`, so it must not point there. */
    etwperf_error *(*attach)(const void *state, void *thread);

    /* `amounts` are zeroed; a method that learns its counts only in `finish` leaves them so. */
    void (*begin)(void *thread, uint32_t depth);
    void (*end)(void *thread, uint32_t depth, uint32_t region, uint64_t operations, call_amount *amounts);

    void (*detach)(void *thread);
    bool detaches_on_own_thread;

    etwperf_error *(*finish)(void *state, region_plan *plan, region_tallies *tallies);

    void (*destroy)(void *state);
} region_method;

extern const region_method etw_region_method;
extern const region_method perf_region_method;
extern const region_method thread_profiling_region_method;

/* The best method that works on this machine for a request. Zero one to start, and free it in any case. */
typedef struct {
    region_plan plan;
    const region_method *method; /* This is NULL if the regions are only timed. */
    void *state;
} region_choice;

/* Starts nothing. The error names every problem. */
etwperf_error *region_set_validate(const os_host *host, const char *counters, const char *const *assignments);

/* Starts the best method. Problems that are no fault of the request become warnings, unless the request is strict. */
etwperf_error *region_choice_start(region_choice *c, const os_host *host, const char *counters,
                                   const char *const *assignments);

/* Lets go of all that the method holds. The plan stays. */
void region_choice_stop(region_choice *c);

void region_choice_free(region_choice *c);

#endif
