/* Running a command, finding other processes, and hearing of Ctrl-C. */
#ifndef OS_PROCESS_H
#define OS_PROCESS_H

#include "base/arena.h"

enum { OS_MAX_CPUS = 2048 };

typedef struct {
    uint64_t words[OS_MAX_CPUS / 64];
} os_cpu_set;

static inline bool os_cpu_set_has(const os_cpu_set *set, uint32_t cpu) {
    return set->words[cpu / 64] >> cpu % 64 & 1;
}

static inline void os_cpu_set_add(os_cpu_set *set, uint32_t cpu) {
    set->words[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

typedef struct {
    const char *program;          /* From os_program_find(). */
    const char *const *arguments; /* The command as typed, and a NULL. */
    const os_cpu_set *cpus;       /* Where it and its children may run. NULL for anywhere. */
} os_launch;

typedef struct {
    uint32_t pid;
    bool has_exited;
    int status;          /* As a shell would report it. */
    intptr_t handles[3]; /* The system's own. */
} os_child;

/* The file that a shell would run for this name. NULL if there is none. */
const char *os_program_find(arena *memory, const char *name);

/* The child has its pid, but runs none of the program until os_child_resume(). It shares the standard streams. */
etwperf_error *os_child_launch(const os_launch *launch, os_child *out);
etwperf_error *os_child_resume(os_child *child);

/* Returns when the time is up, the child exits or an interruption arrives. `child` may be NULL. */
void os_child_wait(os_child *child, double seconds);

/* With `end_it`, a child that still runs is ended first. */
void os_child_release(os_child *child, bool end_it);

void os_process_list(void (*visit)(void *context, uint32_t pid, const char *name), void *context);

#define OS_PROCESS_GONE UINT64_C(0)
#define OS_PROCESS_HIDDEN UINT64_MAX

/* When the running process with this pid began, in units of the system's choice. Pids are reused; the pair is not. */
uint64_t os_process_birth(uint32_t pid);

uint32_t os_process_id(void);

typedef enum {
    OS_NOT_INTERRUPTED,
    OS_INTERRUPTED, /* Ctrl-C, or a request to end. */
    OS_CLOSING,     /* The terminal is going, and the process has seconds to live. */
} os_interruption;

/* From now on, interruptions set what os_interruption_state() gives, and no longer end the process. The library must
 * not call this. */
void os_interruptions_catch(void);
os_interruption os_interruption_state(void);

/* Has `clean_up` called, perhaps on another thread, if the process exits or an interruption that nobody catches is
 * about to end it. Only one can be set at a time. NULL removes it, and waits if it is running. */
void os_exit_guard_set(void (*clean_up)(void *context), void *context);

#endif
