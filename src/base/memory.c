#include "base/memory.h"

static THREAD_LOCAL bool has_failed;

static void *checked(void *block) {
    if (!block)
        has_failed = true;
    return block;
}

/* A size of 0 may give NULL, which would look like a failure. */
void *memory_alloc(size_t size) {
    return checked(malloc(MAX_OF(size, 1)));
}

void *memory_zeroed(size_t count, size_t item_size) {
    return checked(calloc(MAX_OF(count, 1), MAX_OF(item_size, 1)));
}

void *memory_resize(void *block, size_t size) {
    return checked(realloc(block, MAX_OF(size, 1)));
}

void memory_fail(void) {
    has_failed = true;
}

bool memory_failed(void) {
    return has_failed;
}

etwperf_error *memory_check(void) {
    return has_failed ? error_no_memory() : NULL;
}

memory_run memory_run_begin(void) {
    memory_run run = {has_failed};
    has_failed = false;
    return run;
}

etwperf_error *memory_run_end(memory_run run, etwperf_error *error) {
    if (has_failed) {
        error_free(error);
        error = error_no_memory();
    }
    has_failed = run.outer_run_failed;
    return error;
}
