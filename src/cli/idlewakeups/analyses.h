/* What IdleWakeups runs, and the parts that it is made of. Each analysis leaves what it prints as the result's notes.
 */
#ifndef CLI_IDLEWAKEUPS_ANALYSES_H
#define CLI_IDLEWAKEUPS_ANALYSES_H

#include "query/analysis.h"

extern const analysis_kind process_names_analysis;

/* Checks the regular expression of --stripSourceFileNamePrefix. The error says where it goes wrong. */
etwperf_error *source_paths_check(const char *pattern);

/* In every source path, turns backslashes into slashes and then deletes each match, ignoring case. */
etwperf_error *source_paths_strip(stack_profile *p, const char *pattern);

/* Where IdleWakeups looks for symbols. */
typedef struct {
    const char *symbol_path; /* It is NULL if no path is searched. */
    const char *cache;       /* NULL means the usual one. */
    const char *notice;      /* What the user must be told, or NULL. */
} symbol_choice;

/* Chooses by the flags and the values of _NT_SYMBOL_PATH and _NT_SYMCACHE_PATH, which are NULL if unset. */
symbol_choice symbol_choice_of(arena *memory, const options *flags, const char *search_path, const char *cache_path);

/* Checks the flags that flags_parse() read, and gives the query for wakeups that they stand for. */
etwperf_error *compatible_query(options *o, const char *trace_path, const symbol_choice *symbols, query *out);

#endif
