#include "os/system.h"

#include "base/filetime.h"

#include <time.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

char **os_arguments(arena *memory, int *argc, char **argv) {
    char **copy = arena_alloc_array(memory, (size_t)*argc + 1, sizeof *copy);
    return copy ? memcpy(copy, argv, (size_t)*argc * sizeof *copy) : NULL;
}

/* Left alone, glibc raises this limit to the largest block freed so far, and a busy trace's peak is a third higher. */
void os_return_freed_memory(void) {
#ifdef __GLIBC__
    (void)mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
}

const char *os_environment(arena *memory, const char *name) {
    const char *value = getenv(name);
    return value && *value ? arena_strdup(memory, value) : NULL;
}

double os_monotonic_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int64_t os_now_filetime(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return FILETIME_OF_1970 + now.tv_sec * FILETIME_PER_SECOND + now.tv_nsec / 100;
}
