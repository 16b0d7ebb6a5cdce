#include "os/host.h"

#include "base/text.h"
#include "os/system.h"

#include <stdio.h>
#include <unistd.h>

#ifdef __linux__
#define POSIX_PERF (&linux_perf)
#else
#define POSIX_PERF NULL
#endif

static void name_processor(os_machine *out) {
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];
    while (file && !*out->processor && fgets(line, sizeof line, file)) {
        const char *value = text_starts_with(line, "model name") ? strstr(line, ": ") : NULL;
        if (value)
            snprintf(out->processor, sizeof out->processor, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
    }
    if (file)
        fclose(file);
}

static void describe_machine(os_machine *out) {
    long cpus = sysconf(_SC_NPROCESSORS_CONF);
    *out = (os_machine){.is_elevated = geteuid() == 0, .cpu_count = (uint32_t)MAX_OF(1, MIN_OF(cpus, OS_MAX_CPUS))};
    name_processor(out);
}

const os_host *os_host_get(void) {
    static const os_host host = {.perf = POSIX_PERF, .describe_machine = describe_machine, OS_HOST_PROCESS_CALLS};
    return &host;
}
