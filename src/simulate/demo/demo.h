/* A simulated recording, for trying etwperf without Windows. */
#ifndef SIMULATE_DEMO_DEMO_H
#define SIMULATE_DEMO_DEMO_H

#include "base/error.h"

#define DEMO_TRACE_NAME "demo.etl"

/* Writes DEMO_TRACE_NAME and a Breakpad file for each of its modules, the same bytes every time. Creates the folder if
 * need be. Refuses to replace a file that it did not write. */
etwperf_error *demo_write(const char *folder);

#endif
