/* A benchmark's costs for each of its operations. */
#ifndef QUERY_PER_OPERATION_H
#define QUERY_PER_OPERATION_H

#include "query/analysis.h"

/* If the spans of --during say how many operations they ran, this adds a column to the main table for each cost. */
void per_operation_add_columns(analysis_task *task, const named_spans *spans);

#endif
