/* The named frames of the selected wakeups' stacks. For use after the pass. */
#ifndef ANALYSIS_WAKEUPS_FRAMES_H
#define ANALYSIS_WAKEUPS_FRAMES_H

#include "analysis/wakeups/tally.h"
#include "query/calling_frame.h"

/* Zero it to start. */
typedef struct {
    const wakeup_tally *tally;
    stack_profile *profile; /* It is the result's if stacks are wanted, and otherwise `own_profile`. */
    stack_profile own_profile;
    frame_resolver *resolver;
    calling_frames callers;
} wakeup_frames;

/* Names every frame that the tally's answers need, and warns of missing stacks and symbols. `settings` is as for
 * frame_resolver_resolve(). */
etwperf_error *wakeup_frames_resolve(wakeup_frames *f, analysis_task *task, const wakeup_tally *tally,
                                     symbol_detail detail, const symbolizer_options *settings);

/* Appends the waker's locations, leaf first. For a DPC, it leaves out the code that the DPC interrupted. */
void wakeup_frames_append_waker(wakeup_frames *f, const waker_key *key, location_list *out);

/* Finds where the thread was waiting, which is the first frame outside the system's wait calls. Returns its location,
 * or NO_LOCATION without a stack. */
uint32_t wakeup_frames_waiting(wakeup_frames *f, const model_stack *woken);

void wakeup_frames_free(wakeup_frames *f);

#endif
