/* All allocation, and the one flag that says that some of it failed.
 *
 * A failed allocation returns NULL and raises its thread's flag. Code must then do no harm, but need not tell anyone:
 * whoever began the run checks the flag before any of its results is used. So no caller can forget a container. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/error.h"

#include <stdbool.h>
#include <stdlib.h>

/* These work as malloc(), calloc() and realloc() do, and free() takes their memory back. */
void *memory_alloc(size_t size);
void *memory_zeroed(size_t count, size_t item_size);
void *memory_resize(void *block, size_t size);

/* Raises the flag for memory that was not asked for here: another library's, another thread's, or a size too large. */
void memory_fail(void);

bool memory_failed(void);

/* error_no_memory() if the flag is raised, and otherwise NULL. */
etwperf_error *memory_check(void);

/* A run is one command, one call of the public API, or one file of --each. Runs may nest. */
typedef struct {
    bool outer_run_failed;
} memory_run;

memory_run memory_run_begin(void);

/* Returns `error`, unless memory ran out: that may be its true cause, so it is freed and replaced. */
etwperf_error *memory_run_end(memory_run run, etwperf_error *error);

#endif
