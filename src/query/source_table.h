/* The table `sources`: what was sampled at which interval, and what was counted on context switches. */
#ifndef QUERY_SOURCE_TABLE_H
#define QUERY_SOURCE_TABLE_H

#include "query/analysis.h"

/* Gives it a row for each sampled source and interval. The caller may append those that were counted. */
table *sources_add_table(analysis_task *task, unsigned flags);

#endif
