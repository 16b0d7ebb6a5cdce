/* Explains samples that fell in no known code. */
#ifndef ANALYSIS_PROFILE_UNKNOWN_CODE_H
#define ANALYSIS_PROFILE_UNKNOWN_CODE_H

#include "query/analysis.h"

/* Zero it to start. */
typedef struct {
    ARRAY(uint64_t) by_process;
    uint64_t in_kernel;
    uint64_t count;
} unknown_samples;

void unknown_samples_add(unknown_samples *u, const process *p, uint64_t ip, uint64_t count);

/* Warns if they are a large share of the `selected` samples, and gives the likely cause for the most of them. */
void unknown_samples_warn(const unknown_samples *u, analysis_task *task, uint64_t selected);

void unknown_samples_free(unknown_samples *u);

#endif
