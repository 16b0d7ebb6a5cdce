/* Answers queries: reads each input once, however many analyses ask about it. */
#ifndef QUERY_RUNNER_H
#define QUERY_RUNNER_H

#include "query/analysis.h"

/* Leaves each task with a result or an error. If this fails, the inputs could not be read and no task has either. */
etwperf_error *run_tasks(input_set *inputs, analysis_task *tasks, size_t count);

/* Opens the paths and answers one query. */
etwperf_error *run_query(const query *q, text_list paths, progress on_progress, result **out);

#endif
