/* The table `sources`: what was sampled at which interval, and what was counted on context switches. */
#ifndef QUERY_SOURCE_TABLE_H
#define QUERY_SOURCE_TABLE_H

#include "query/analysis.h"

/* A row for each source and interval. Returns the table, for sources_add_counters(). */
table *sources_add_table(analysis_task *task, unsigned flags);

void sources_add_counters(const analysis_task *task, table *t, size_t counter_count);

#endif
