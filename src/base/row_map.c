#include "base/row_map.h"

#include "base/bytes.h"
#include "base/compiler.h"

enum { FEWEST_SLOTS = 64 };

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
static ALWAYS_INLINE uint32_t *find_slot(const row_map *m, const void *key, size_t size) {
    for (size_t at = hash_of(key, size);; at++) {
        uint32_t *slot = &m->slots[at & m->mask];
        if (!*slot || is_same_key(row_map_key(m, *slot - 1), key, size))
            return slot;
    }
}

static NEVER_INLINE bool make_slots(row_map *m) {
    size_t size = FEWEST_SLOTS;
    while (size <= 2 * m->count)
        size *= 2;
    row_map_compact(m);
    if (m->count < ROW_MAP_FULL - 1)
        m->slots = memory_zeroed(size, sizeof *m->slots);
    if (!m->slots) {
        memory_fail();
        return false;
    }
    m->mask = size - 1;
    for (size_t index = 0; index < m->count; index++) {
        size_t at = hash_of(row_map_key(m, index), m->key_size);
        while (m->slots[at & m->mask])
            at++;
        m->slots[at & m->mask] = (uint32_t)index + 1;
    }
    return true;
}

static NEVER_INLINE uint32_t add_entry(row_map *m, const void *key, uint32_t *slot) {
    size_t first = m->words.count;
    if (!array_reserve(&m->words, first + row_map_words(m)))
        return ROW_MAP_FULL;
    m->words.count += row_map_words(m);
    memcpy(m->words.items + first, key, m->key_size);
    memset(row_map_value(m, m->count), 0, m->value_size);
    *slot = (uint32_t)++m->count;
    return *slot - 1;
}

uint32_t row_map_put(row_map *m, const void *key) {
    if (2 * m->count >= m->mask && !make_slots(m))
        return ROW_MAP_FULL;
    /* The commonest sizes get loops of a fixed length. */
    uint32_t *slot = m->key_size == 8    ? find_slot(m, key, 8)
                     : m->key_size == 16 ? find_slot(m, key, 16)
                     : m->key_size == 24 ? find_slot(m, key, 24)
                                         : find_slot(m, key, m->key_size);
    return *slot ? *slot - 1 : add_entry(m, key, slot);
}

/* No other entry has had to probe past the last one's slot, since they were all there before it. */
void row_map_remove_last(row_map *m) {
    if (m->slots)
        *find_slot(m, row_map_key(m, m->count - 1), m->key_size) = 0;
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
