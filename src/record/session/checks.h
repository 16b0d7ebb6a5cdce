/* The checks for all that can be known to stand in a recording's way before anything is changed. */
#ifndef RECORD_SESSION_CHECKS_H
#define RECORD_SESSION_CHECKS_H

#include "record/session/recorder.h"

/* Checks this machine. It also chooses the recorder's paths, and lowers a default size limit to what the disk has. */
void recorder_check(recorder *r, warnings *problems);

/* Checks a request against a list of sources alone, and returns any problems as the error. `context.warnings` may be
 * NULL. Zero `plan` first, and free it in any case. */
etwperf_error *record_plan_make_checked(const record_request *request, plan_context context, record_plan *plan);

#endif
