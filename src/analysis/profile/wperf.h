/* `profile` for WindowsPerf's inputs. */
#ifndef ANALYSIS_PROFILE_WPERF_H
#define ANALYSIS_PROFILE_WPERF_H

#include "analysis/profile/samples.h"

typedef struct {
    const input_file *source;
    wperf_reader *reader;
    const wperf_samples *samples;
    bool is_selected;
} sampled_run;

typedef struct {
    ARRAY(sampled_run) runs;
    sample_set set; /* It has the sources of all runs, and the groups of one at a time. */
} wperf_profile;

etwperf_error *wperf_profile_read(wperf_profile *p, analysis_task *task, input_file *source);

/* Fills the task's result from all the files that were read. */
etwperf_error *wperf_profile_show(wperf_profile *p, analysis_task *task);

void wperf_profile_free(wperf_profile *p);

#endif
