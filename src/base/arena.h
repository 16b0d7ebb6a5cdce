/* Memory that is freed all at once. Zero an arena to start. Every call returns NULL when out of memory. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/bytes.h"
#include "base/memory.h"

typedef struct arena_block arena_block;

typedef struct {
    arena_block *blocks;
    uint8_t *next;
    size_t left;
    size_t total;
} arena;

/* The memory is zeroed, and aligned to 8. */
void *arena_alloc(arena *a, size_t size);
void *arena_alloc_array(arena *a, size_t count, size_t item_size);

/* This memory is aligned too, but not zeroed. */
void *arena_alloc_raw(arena *a, size_t size);

/* Each returns a copy with a zero byte after it. */
void *arena_copy(arena *a, const void *bytes, size_t size);
char *arena_strdup(arena *a, const char *text);
char *arena_printf(arena *a, const char *format, ...) PRINTF_LIKE(2, 3);

/* Moves all that `from` holds to `to`, and leaves it empty. */
void arena_take(arena *to, arena *from);

void arena_free(arena *a);

#endif
