/* The process's surroundings: arguments, environment and clocks. */
#ifndef OS_SYSTEM_H
#define OS_SYSTEM_H

#include "base/arena.h"

/* main()'s arguments in UTF-8, with `*argc` updated and a NULL after them. NULL when out of memory. */
char **os_arguments(arena *memory, int *argc, char **argv);

/* For a program of our own: has large blocks of memory go back to the system when they are freed. */
void os_return_freed_memory(void);

/* In UTF-8. NULL if unset or empty. */
const char *os_environment(arena *memory, const char *name);

/* Seconds from some fixed moment; never goes back. */
double os_monotonic_s(void);

/* The time of day, as a FILETIME. */
int64_t os_now_filetime(void);

#endif
