/* The members of os_host that are about the machine; os/host.h describes them. */
#ifndef OS_WINDOWS_MACHINE_H
#define OS_WINDOWS_MACHINE_H

#include "os/host.h"

uint32_t machine_enable_profiling_privilege(void);
void machine_describe(os_machine *out);
etwperf_error *machine_private_folder(arena *memory, bool create, const char **out);
bool machine_free_bytes(const char *path, uint64_t *out);
const char *machine_full_path(arena *memory, const char *path);
void machine_list_volumes(os_volume_visitor *visit, void *context);
bool machine_has_module(uint32_t pid, const char *name);
void machine_switch_every_cpu(void);
etwperf_error *machine_run_known_loop(uint32_t iterations, uint32_t *tid);

/* CPUs are numbered through the processor groups in turn. This returns the number of a group's first CPU. */
uint32_t machine_first_cpu_of_group(unsigned group);

#endif
