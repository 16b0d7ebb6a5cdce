/* What one thread has of one set of regions. The thread and the set both hold it, and either may go first. It has a
 * lock of its own, so that threads never wait for each other. */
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
    const void *set; /* NULL once the set has let go. */
    bool has_exited;
    const region_method *method; /* NULL if it only has the clock. */
    void *counters;
    dict regions; /* From a name to its thread_region. */
    open_region open[MAX_REGION_DEPTH];
    uint32_t depth;
    uint64_t refused_depth; /* Begins beyond the deepest, whose ends are still to come. */
    struct region_thread *next_of_thread;
} region_thread;

/* Comes before the others. */
etwperf_error *region_threads_prepare(void);

/* The calling thread's part of `set`, locked. NULL if it has none. It frees the parts whose sets have let go. */
region_thread *region_thread_find(const void *set);

/* A new part for the calling thread, not locked. NULL when out of memory. */
region_thread *region_thread_create(const void *set);

/* The set lets go of a part that it has locked. It may be freed by this. */
void region_thread_release(region_thread *t);

#endif
