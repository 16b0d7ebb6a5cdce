/* A hash table for very many small entries. All keys have one size, and each lies beside its value in one array, so an
 * entry costs a third of a dict's. Entries are numbered from 0 in the order added, and move when the table grows.
 *
 * To start, zero it and set the two sizes, which are multiples of 8. A struct used as a key must have no padding. */
#ifndef BASE_ROW_MAP_H
#define BASE_ROW_MAP_H

#include "base/array.h"

#include <stdint.h>

typedef struct {
    size_t key_size;
    size_t value_size;
    size_t count;
    ARRAY(uint64_t) words;
    /* Each is 0, or an entry's number plus 1 under the mask. The bits above are its hash's, so that a search seldom
     * has to fetch another entry. */
    uint32_t *slots;
    size_t mask;
} row_map;

static inline size_t row_map_words(const row_map *m) {
    return (m->key_size + m->value_size) / sizeof(uint64_t);
}

static inline const void *row_map_key(const row_map *m, size_t index) {
    return m->words.items + index * row_map_words(m);
}

static inline void *row_map_value(const row_map *m, size_t index) {
    return m->words.items + index * row_map_words(m) + m->key_size / sizeof(uint64_t);
}

#define ROW_MAP_FULL UINT32_MAX

/* Finds the entry, or adds it with a zeroed value, and returns its number. ROW_MAP_FULL when out of memory. */
uint32_t row_map_put(row_map *m, const void *key);

/* The same, but it returns the value, or NULL. */
static inline void *row_map_put_value(row_map *m, const void *key) {
    uint32_t index = row_map_put(m, key);
    return index == ROW_MAP_FULL ? NULL : row_map_value(m, index);
}

/* The map must not be empty. */
void row_map_remove_last(row_map *m);

/* Frees what only finding an entry needs. The next row_map_put() makes it again. */
void row_map_compact(row_map *m);

/* Leaves it empty and usable. */
void row_map_free(row_map *m);

#endif
