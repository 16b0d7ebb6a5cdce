/* The counts in a file that `wperf stat` wrote, as series. */
#ifndef QUERY_SERIES_WPERF_FILE_H
#define QUERY_SERIES_WPERF_FILE_H

#include "query/analysis.h"

/* Adds them to the task's result. It can serve as an analysis's `read_wperf`. */
etwperf_error *series_read_wperf(analysis_task *task, input_file *source);

#endif
