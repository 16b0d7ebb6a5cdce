/* The call stacks of a result that was asked for them: see "stacks" in etwperf/query.h.
 *
 * A profile has stacks, each with one value for each of the profile's types. Stacks share their calls in a tree of
 * nodes: start at a stack's node and follow the callers to node 0. All of it is borrowed until the result is freed.
 * Given NULL, or an index past the end, each call gives NULL or 0. */
#ifndef ETWPERF_STACKS_H
#define ETWPERF_STACKS_H

#include "etwperf/result.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct etwperf_profile etwperf_profile;

/* `profile` gives one named "samples", `wakeups` one named "wakeups", and `report` all that the input allows. */
ETWPERF_API size_t etwperf_result_profile_count(const etwperf_result *result);
ETWPERF_API const etwperf_profile *etwperf_result_profile_at(const etwperf_result *result, size_t index);
ETWPERF_API const char *etwperf_profile_name(const etwperf_profile *profile);

/* The types are those that pprof shows, such as "Timer.samples" with the unit "count". */
ETWPERF_API size_t etwperf_profile_type_count(const etwperf_profile *profile);
ETWPERF_API const char *etwperf_profile_type_name(const etwperf_profile *profile, size_t type);
ETWPERF_API const char *etwperf_profile_type_unit(const etwperf_profile *profile, size_t type);

ETWPERF_API size_t etwperf_profile_stack_count(const etwperf_profile *profile);
ETWPERF_API uint64_t etwperf_stack_value(const etwperf_profile *profile, size_t stack, size_t type);

/* These give the labels that a flame graph shows under the code, such as "app.exe (1200)", or NULL for none. */
ETWPERF_API const char *etwperf_stack_process(const etwperf_profile *profile, size_t stack);
ETWPERF_API const char *etwperf_stack_thread(const etwperf_profile *profile, size_t stack);

/* The stack's innermost call, or 0 if it has no frames. */
ETWPERF_API size_t etwperf_stack_node(const etwperf_profile *profile, size_t stack);

/* The count includes node 0, which stands for no code. A caller has a lower number than the node that it calls. */
ETWPERF_API size_t etwperf_profile_node_count(const etwperf_profile *profile);
ETWPERF_API size_t etwperf_node_caller(const etwperf_profile *profile, size_t node);

/* A marker such as "[no stack]" has no module. The address is relative to the module. */
ETWPERF_API const char *etwperf_node_module(const etwperf_profile *profile, size_t node);
ETWPERF_API uint64_t etwperf_node_address(const etwperf_profile *profile, size_t node);

/* A node has a frame for each function that is inlined there, innermost first, and then one for the real function. Code
 * without symbols is named "[MODULE]". An unknown file is NULL, and an unknown line 0. */
ETWPERF_API size_t etwperf_node_frame_count(const etwperf_profile *profile, size_t node);
ETWPERF_API const char *etwperf_node_function(const etwperf_profile *profile, size_t node, size_t frame);
ETWPERF_API const char *etwperf_node_file(const etwperf_profile *profile, size_t node, size_t frame);
ETWPERF_API uint32_t etwperf_node_line(const etwperf_profile *profile, size_t node, size_t frame);

#ifdef __cplusplus
}
#endif

#endif
