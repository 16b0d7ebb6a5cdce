/* Kinds of core, and the CPUs that --cpus names. */
#ifndef RECORD_PLAN_CPUS_H
#define RECORD_PLAN_CPUS_H

#include "base/buffer.h"
#include "base/warnings.h"
#include "os/host.h"

/* Returns "P-core" for the fastest kind, "E-core" for the next and "LP-E-core" below that, or "core" if all are alike.
 */
const char *cpu_class_name(const os_machine *machine, uint32_t cpu);

/* Whether no CPU before this one is of its kind. */
bool cpu_is_first_of_class(const os_machine *machine, uint32_t cpu);

/* Reads numbers, ranges and kinds of core, joined by commas: "0-3,8", "P-core" or just "p". */
void cpu_set_parse(const os_machine *machine, const char *text, os_cpu_set *out, warnings *problems);

/* Appends the CPUs of each kind, as in "P-core 0-15, E-core 16-23". */
void cpu_classes_append(buffer *out, const os_machine *machine);

#endif
