/* All that can be known to stand in a recording's way before anything is changed. */
#ifndef RECORD_SESSION_CHECKS_H
#define RECORD_SESSION_CHECKS_H

#include "record/session/recorder.h"

/* Also chooses the recorder's paths, and lowers a default size limit to what the disk has. */
void recorder_check(recorder *r, warnings *problems);

#endif
