/* A little of everything that `waits`, `interrupts`, `io`, `events` and `marks` read. */
#ifndef TESTS_SUPPORT_ACTIVITY_SCENE_H
#define TESTS_SUPPORT_ACTIVITY_SCENE_H

#include "support/fixture.h"

/* The records are on CPU 5, in the 100 ticks from `ticks` on, and of the threads 900 and 904 of process 90. */
void activity_scene_add(fixture *f, int64_t ticks);

#endif
