#include "base/row_map.h"

#include "base/bytes.h"
#include "base/compiler.h"

enum { FEWEST_SLOTS = 64, SLOTS_IN_CACHE = 1 << 16 };

static ALWAYS_INLINE size_t hash_of(const uint8_t *key, size_t size) {
    const uint64_t multiplier = 0x9E3779B97F4A7C15u;
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += 8)
        hash = (hash ^ hash >> 29 ^ load_le64(key + at)) * multiplier;
    return (size_t)(((hash ^ hash >> 32) * multiplier) >> 32);
}

static ALWAYS_INLINE bool is_same_key(const uint64_t *kept, const uint8_t *key, size_t size) {
    for (size_t at = 0; at < size; at += 8)
        if (kept[at / 8] != load_le64(key + at))
            return false;
    return true;
}

/* Returns the slot that holds the key, or the free one where it belongs. */
static ALWAYS_INLINE uint32_t *find_slot(const row_map *m, const void *key, size_t size, size_t hash) {
    for (size_t at = hash;; at++) {
        uint32_t *slot = &m->slots[at & m->mask];
        if (!*slot || ((*slot ^ hash) <= m->mask && is_same_key(row_map_key(m, (*slot & m->mask) - 1), key, size)))
            return slot;
    }
}

static NEVER_INLINE bool make_slots(row_map *m) {
    size_t size = FEWEST_SLOTS;
    while (size <= 2 * m->count)
        size *= size < SLOTS_IN_CACHE ? 4 : 2;
    row_map_compact(m);
    if (m->count < ROW_MAP_FULL / 2)
        m->slots = memory_zeroed(size, sizeof *m->slots);
    if (!m->slots) {
        memory_fail();
        return false;
    }
    m->mask = size - 1;
    for (size_t index = 0; index < m->count; index++) {
        size_t hash = hash_of(row_map_key(m, index), m->key_size);
        size_t at = hash;
        while (m->slots[at & m->mask])
            at++;
        m->slots[at & m->mask] = (uint32_t)((hash & ~m->mask) | (index + 1));
    }
    return true;
}

static NEVER_INLINE uint32_t add_entry(row_map *m, const void *key, uint32_t *slot, size_t hash) {
    size_t first = m->words.count;
    if (!array_reserve(&m->words, first + row_map_words(m)))
        return ROW_MAP_FULL;
    m->words.count += row_map_words(m);
    memcpy(m->words.items + first, key, m->key_size);
    if (m->value_size == sizeof(uint64_t))
        m->words.items[m->words.count - 1] = 0;
    else
        memset(row_map_value(m, m->count), 0, m->value_size);
    *slot = (uint32_t)((hash & ~m->mask) | ++m->count);
    return (uint32_t)m->count - 1;
}

static ALWAYS_INLINE uint32_t put(row_map *m, const void *key, size_t size) {
    size_t hash = hash_of(key, size);
    uint32_t *slot = find_slot(m, key, size, hash);
    return *slot ? (uint32_t)(*slot & m->mask) - 1 : add_entry(m, key, slot, hash);
}

uint32_t row_map_put(row_map *m, const void *key) {
    if (2 * m->count >= m->mask && !make_slots(m))
        return ROW_MAP_FULL;
    /* The commonest sizes get loops of a fixed length. */
    return m->key_size == 8    ? put(m, key, 8)
           : m->key_size == 16 ? put(m, key, 16)
           : m->key_size == 24 ? put(m, key, 24)
                               : put(m, key, m->key_size);
}

/* No other entry has had to probe past the last one's slot, since they were all there before it. */
void row_map_remove_last(row_map *m) {
    const void *key = row_map_key(m, m->count - 1);
    if (m->slots)
        *find_slot(m, key, m->key_size, hash_of(key, m->key_size)) = 0;
    m->count--;
    m->words.count -= row_map_words(m);
}

void row_map_compact(row_map *m) {
    free(m->slots);
    m->slots = NULL;
    m->mask = 0;
}

void row_map_free(row_map *m) {
    row_map_compact(m);
    array_free(&m->words);
    m->count = 0;
}
