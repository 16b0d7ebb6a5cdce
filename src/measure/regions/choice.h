/* From what a benchmark asks for to the best method that works on this machine. */
#ifndef MEASURE_REGIONS_CHOICE_H
#define MEASURE_REGIONS_CHOICE_H

#include "measure/regions/method.h"

/* Zero one to start, and free it in any case. */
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
