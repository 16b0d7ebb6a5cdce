/* Wakeups as a stack profile, with the sample types and frames of Google's IdleWakeups. */
#ifndef ANALYSIS_WAKEUPS_PROFILE_H
#define ANALYSIS_WAKEUPS_PROFILE_H

#include "analysis/wakeups/frames.h"

/* A joined profile has only the first three. */
enum { WOKEN_ALL, WOKEN_DPC, WOKEN_NO_DPC, WAKER_ALL, WAKER_DPC_ONLY, WAKER_NO_DPC, WAKEUP_SAMPLE_TYPES };

extern const char *const wakeup_sample_types[WAKEUP_SAMPLE_TYPES];

/* What the frames of threads and processes show. */
typedef struct {
    bool has_pids;
    bool has_tids;
    bool has_roles;
    bool has_empty_roles;  /* Where its command line is unknown, Chrome is "chrome.exe ()". */
    bool has_woken_thread; /* The root of a waker's stack is the thread that it woke. */
} wakeup_labels;

/* Adds the types and the stacks to the frames' profile. */
void wakeup_profile_fill(wakeup_frames *frames, const wakeup_labels *labels);

#endif
