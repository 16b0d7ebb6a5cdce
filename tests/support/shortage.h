/* Makes the product's allocations fail on purpose. Include this in one file of a test that is linked with --wrap for
 * malloc, calloc and realloc. */
#ifndef TESTS_SUPPORT_SHORTAGE_H
#define TESTS_SUPPORT_SHORTAGE_H

#include <stdbool.h>
#include <stddef.h>

static struct {
    unsigned failing; /* Allocations are counted from 1, and 0 lets all succeed. */
    bool fails_for_good;
    unsigned count;
    unsigned exempt_depth; /* While this is above 0, allocations succeed and are not counted. */
} shortage;

static inline bool is_refused(void) {
    if (!shortage.failing || shortage.exempt_depth)
        return false;
    shortage.count++;
    return shortage.fails_for_good ? shortage.count >= shortage.failing : shortage.count == shortage.failing;
}

/* Steps go through the allocations, twice each. */
static inline void begin_shortage(unsigned step) {
    shortage.failing = 1 + step / 2;
    shortage.fails_for_good = step % 2;
    shortage.count = 0;
}

/* Returns whether an allocation was refused. */
static inline bool end_shortage(void) {
    bool was_refused = shortage.count >= shortage.failing;
    shortage.failing = 0;
    return was_refused;
}

/* The linker's --wrap sends the product's calls here. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size);

void *__wrap_malloc(size_t size) {
    return is_refused() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return is_refused() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size) {
    return is_refused() ? NULL : __real_realloc(block, size);
}

#endif
