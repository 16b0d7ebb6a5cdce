/* From raw stacks to the locations of a stack profile, and from those to functions and lines. For use after the pass:
 * first ask for every stack that the result needs, then name them all at once. Only their modules are loaded. */
#ifndef QUERY_FRAME_RESOLVER_H
#define QUERY_FRAME_RESOLVER_H

#include "query/analysis.h"

typedef struct namer namer;

typedef ARRAY(uint32_t) location_list;

/* Locations go into `profile`, whose modules and strings they share. */
etwperf_error *namer_create(analysis_job *job, stack_profile *profile, namer **out);

/* The location of an address in the stack's process at its epoch. */
uint32_t namer_address(namer *n, const model_stack *stack, uint64_t address);

/* Appends the stack's locations, leaf first. `ip` is a sample's instruction pointer, which becomes the leaf; NULL for
 * other events, where nothing is appended if the stack is missing. */
void namer_append_stack(namer *n, const model_stack *stack, const uint64_t *ip, location_list *out);

/* Appends the thread's and then the process's frame, as "Name (tid)" and "chrome.exe (role) (pid)". */
void namer_append_roots(namer *n, const thread *t, location_list *out);

/* Counts `weight` samples or wakeups against the location's module, for the warning symbols_missing. */
void namer_weigh(namer *n, uint32_t location, uint64_t weight);

/* Until this is called, every function is "[MODULE]". It honours --symbols and --no-symbols, and warns of the modules
 * without symbols by their share of the `what` ("samples"). `settings` may be NULL; it overrides where to look. */
etwperf_error *namer_resolve(namer *n, symbol_detail detail, const char *what, const symbolizer_options *settings);

/* After namer_resolve(): whether a module of this name was looked up, and has no symbols or only exports. */
bool namer_lacks_symbols(const namer *n, const char *module_name);

/* A symbolizer for the job's trace and options. `settings` as above. */
etwperf_error *namer_create_symbolizer(analysis_job *job, const symbolizer_options *settings, symbolizer **out);

/* Accepts NULL. Running out of memory has stuck in the profile. */
void namer_destroy(namer *n);

#endif
