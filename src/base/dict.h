/* A hash table from any bytes to a value of fixed size. It serves as string pool and as small tally.
 *
 * Entries are numbered from 0 in the order added, and never move. A struct used as a key must have no
 * padding. To start, zero a dict and set `value_size`. */
#ifndef BASE_DICT_H
#define BASE_DICT_H

#include "base/arena.h"
#include "base/array.h"

typedef struct {
    uint32_t index;
    uint32_t key_size;
    uint64_t key[]; /* Then a zero byte, padding to 8, and the value. */
} dict_entry;

typedef struct {
    uint32_t hash;
    uint32_t index_plus_one;
} dict_slot;

typedef struct {
    size_t value_size;
    ARRAY(void *) entries;
    dict_slot *slots;
    size_t mask;
    arena memory;
} dict;

/* NULL if absent. */
dict_entry *dict_find(const dict *d, const void *key, size_t key_size);

dict_entry *dict_put_any(dict *d, const void *key, size_t key_size);
dict_entry *dict_put_two_words(dict *d, const void *key);

/* Finds the entry, or adds it with a zeroed value. NULL when out of memory. The commonest size of key has code of its
 * own, which a compiler makes only when it sees fit. */
static inline dict_entry *dict_put(dict *d, const void *key, size_t key_size) {
    return key_size == 16 ? dict_put_two_words(d, key) : dict_put_any(d, key, key_size);
}

static inline size_t dict_count(const dict *d) {
    return d->entries.count;
}

static inline dict_entry *dict_at(const dict *d, size_t index) {
    return d->entries.items[index];
}

/* The key is aligned to 8, and a zero byte follows it. */
static inline const void *dict_key(const dict_entry *entry) {
    return entry->key;
}

static inline void *dict_value(dict_entry *entry) {
    return entry->key + entry->key_size / 8 + 1;
}

/* Works as dict_put() does, but returns the entry's value. */
static inline void *dict_put_value(dict *d, const void *key, size_t key_size) {
    dict_entry *entry = dict_put(d, key, key_size);
    return entry ? dict_value(entry) : NULL;
}

/* Returns the dict's own copy of `text`, so that equal strings have equal pointers, or "" when out of memory. */
const char *dict_intern(dict *d, const char *text);

/* Leaves it empty and usable. */
void dict_free(dict *d);

#endif
