/* `stat --etw`: readings as TraceLogging events, which any running trace can take with no manifest installed. */
#ifndef MEASURE_STAT_PUBLISH_H
#define MEASURE_STAT_PUBLISH_H

#include "os/host.h"
#include "result/table.h"

/* Writes an event for each counter in each row of the table `intervals`, by process. `origin` is the FILETIME that its
 * times count from. */
etwperf_error *publish_readings(const os_host *host, const table *intervals, int64_t origin);

#endif
