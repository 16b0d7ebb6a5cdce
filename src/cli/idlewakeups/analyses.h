/* What IdleWakeups runs. Each analysis leaves what it prints as the result's notes. */
#ifndef CLI_IDLEWAKEUPS_ANALYSES_H
#define CLI_IDLEWAKEUPS_ANALYSES_H

#include "cli/idlewakeups/symbol_choice.h"
#include "query/analysis.h"

extern const analysis_kind process_names_analysis;

/* Checks the flags that flags_parse() read, and gives the query for wakeups that they stand for. */
etwperf_error *compatible_query(options *o, const char *trace_path, const symbol_choice *symbols, query *out);

/* Checks the regular expression of --stripSourceFileNamePrefix. The error says where it goes wrong. */
etwperf_error *source_paths_check(const char *pattern);

/* In every source path, turns backslashes into slashes and then deletes each match, ignoring case. */
etwperf_error *source_paths_strip(stack_profile *p, const char *pattern);

#endif
