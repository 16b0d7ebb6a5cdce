/* One thread's part of one set of regions. The thread and the set both hold it, and either may go first. It has a lock
 * of its own, so that threads never wait for each other. */
#ifndef MEASURE_REGIONS_REGION_THREAD_H
#define MEASURE_REGIONS_REGION_THREAD_H

#include "base/dict.h"
#include "measure/regions/method.h"
#include "os/thread.h"

typedef struct {
    uint32_t number;
    region_tally tally;
} thread_region;

typedef struct {
    dict_entry *region;
    double started_s;
} open_region;

typedef struct region_thread {
    os_mutex *lock;
    const void *set; /* This is NULL once the set has let go. */
    bool has_exited;
    const region_method *method; /* This is NULL if the thread is only timed. */
    void *counters;
    dict regions; /* This maps a name to its thread_region. */
    open_region open[MAX_REGION_DEPTH];
    uint32_t depth;
    uint64_t refused_depth; /* This counts the begins that were too deep, and whose ends are still to come. */
    struct region_thread *next_of_thread;
} region_thread;

/* Call this before the other functions here. */
etwperf_error *region_threads_prepare(void);

/* Returns the calling thread's part of `set`, locked, or NULL if it has none. On the way it frees the parts whose sets
 * have let go. */
region_thread *region_thread_find(const void *set);

/* Returns a new part for the calling thread, not locked, or NULL when out of memory. */
region_thread *region_thread_create(const void *set);

/* The set lets go of a part that it has locked. This unlocks the part, and may free it. */
void region_thread_release(region_thread *t);

#endif
