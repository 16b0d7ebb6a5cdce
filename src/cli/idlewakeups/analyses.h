/* What IdleWakeups runs. Each takes the options of flags_parse(), and leaves what it prints as the result's notes. */
#ifndef CLI_IDLEWAKEUPS_ANALYSES_H
#define CLI_IDLEWAKEUPS_ANALYSES_H

#include "cli/idlewakeups/symbol_choice.h"
#include "query/analysis.h"

extern const analysis_kind compatible_wakeups_analysis;
extern const analysis_kind process_names_analysis;

/* Checks the flags, and adds the options of etwperf that they stand for. */
etwperf_error *compatible_options_add(options *o, const char *trace_path, const symbol_choice *symbols);

#endif
