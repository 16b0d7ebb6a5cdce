/* A trace of 10 ms that every analysis has something to say about.
 *
 * Thread 8 "worker" of app.exe (100) wakes the idle CPU 0 at 1 and at 6 ms, and runs for 2 ms each time. The first
 * slice has 1,000 cycles and 2,000 instructions, and the second 3,000 and 3,000. The three samples fall in main, and
 * twice in parse, which main called; at one of those two, peek is inlined. Three events were lost. */
#ifndef TESTS_SUPPORT_SMALL_TRACE_H
#define TESTS_SUPPORT_SMALL_TRACE_H

#include "support/fixture.h"

/* The trace is finished, and its symbols lie beside it. */
fixture *small_trace_create(void);

#endif
