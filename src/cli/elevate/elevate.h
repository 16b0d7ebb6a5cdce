/* --elevate: the command runs once more, in an elevated copy of the program. The first process, its caller, keeps the
 * terminal and starts the workload, which so has the user's own rights, environment and Ctrl-C. */
#ifndef CLI_ELEVATE_ELEVATE_H
#define CLI_ELEVATE_ELEVATE_H

#include "cli/command.h"
#include "record/plan/plan.h"

extern const option_spec elevate_options[];

/* Whether --elevate was given, and this process is not elevated already. */
bool elevate_is_due(const invocation *call);

/* Runs the command in an elevated copy, with the options `o`, and returns its exit status. Faults of the workload and
 * of `request`, which may be NULL, are reported before the user is prompted. */
int elevate_run(const invocation *call, const options *o, const record_request *request);

/* The machine, for a command that measures. In the copy, what concerns the workload goes through the caller. */
const os_host *measuring_host(void);

/* Runs a whole command line, less the program's name, whether it is a user's or a copy's. Returns the exit status. */
int program_run(char *const *arguments, size_t count);

#endif
