/* What the commands that measure have in common. */
#ifndef CLI_MEASURING_H
#define CLI_MEASURING_H

#include "cli/command.h"
#include "measure/measure.h"

/* A shell reports Ctrl-C with this status. It is used only when Ctrl-C came before anything was measured. */
enum { EXIT_INTERRUPTED = 130 };

extern const option_spec workload_options[]; /* process, duration, cpus */
extern const option_spec listing_options[];  /* listing */

/* Returns the values of a list, joined by commas again, or NULL if the option was not given. */
const char *joined_option(arena *memory, const options *o, const char *name);

/* Refuses a 0 for any of these options, where it would pass for the default. The list ends with NULL. */
etwperf_error *require_above_zero(const options *o, const char *const *names);

workload_request workload_request_of(const invocation *call);

/* Says how a measurement with no command of its own will end. */
void announce_workload(const char *activity, const workload *w);

/* Shows an error of any number of lines, and frees it. Returns 2 for wrong usage, otherwise 125; 0 for NULL. */
int measuring_fail(etwperf_error *error);

/* Runs the checklist of `record --pick`, which changes --count, --sample and --stacks in `o`. `*is_done` is false if
 * the user gave up. */
etwperf_error *pick_sources(const source_list *sources, const option_menu *menu, options *o, bool *is_done);

#endif
