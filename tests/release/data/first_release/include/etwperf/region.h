/* Counters for benchmarks: exact counts per operation for named stretches of your own code, on Windows and Linux.
 *
 *     etwperf_regions_open("cycles,instructions", NULL, &regions);
 *     etwperf_region_begin(regions, "sort");
 *     ...
 *     etwperf_region_end(regions, "sort", item_count);
 *     etwperf_regions_finish(regions, &result);
 *     etwperf_regions_free(regions);
 *
 * Text is UTF-8. Any thread may make any call at any time, until etwperf_regions_free(). */
#ifndef ETWPERF_REGION_H
#define ETWPERF_REGION_H

#include "etwperf/result.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct etwperf_regions etwperf_regions;

/* `counters` are Windows', perf's or BenchmarkDotNet's names, joined by commas. The columns are named as you spell
 * them. NULL means "TotalCycles,InstructionRetired,BranchInstructions,BranchMispredictions", and "" times alone.
 *
 * `options` are "name=value" or "name", up to a NULL, and may be NULL itself:
 *
 *     strict             fail, where it would otherwise count less than was asked
 *     metric=NAME=EXPR   a further column
 *     max-size=MB, buffer-size=KB, buffers=N     of the trace on Windows
 *
 * It fails if the request is wrong, as with an unknown name. What only this machine or this user cannot count is null
 * in the result, with a warning; the times are always there. */
ETWPERF_API etwperf_error *etwperf_regions_open(const char *counters, const char *const *options,
                                                etwperf_regions **out);

/* Changes nothing. The error names all that keeps a counter from being counted, one on a line, with its remedy. */
ETWPERF_API etwperf_error *etwperf_regions_validate(const char *counters, const char *const *options);

/* A call of a region counts the thread that makes it, and ends on that thread. Regions nest up to 64 deep, and the
 * innermost ends first. Calls of one name add up, on whatever thread. `name` is copied. Neither allocates once the
 * thread has met the name. A call that fails changes no count, and the result warns of it. */
ETWPERF_API etwperf_error *etwperf_region_begin(etwperf_regions *regions, const char *name);
ETWPERF_API etwperf_error *etwperf_region_end(etwperf_regions *regions, const char *name, uint64_t operations);

/* Stops counting, once. The result has the tables "regions", "overhead" and "run". Read, print or save it with the
 * calls in result.h, show its warnings, and free it; it outlives `regions`. */
ETWPERF_API etwperf_error *etwperf_regions_finish(etwperf_regions *regions, etwperf_result **out);

/* What was not finished is thrown away, and the machine put back, as it is when the process exits. Accepts NULL. */
ETWPERF_API void etwperf_regions_free(etwperf_regions *regions);

#ifdef __cplusplus
}
#endif

#endif
