#include "base/dict.h"

static ALWAYS_INLINE uint64_t rotate(uint64_t word, unsigned bits) {
    return word << bits | word >> (64 - bits);
}

static ALWAYS_INLINE uint32_t hash_bytes(const uint8_t *bytes, size_t size) {
    const uint64_t multiplier = 0x9E3779B97F4A7C15u;
    uint64_t hash = size;
    size_t at = 0;
    /* Stacks and paths are long, so four words share a step. Each is rotated differently, so that their order counts.
     */
    for (; at + 32 <= size; at += 32) {
        uint64_t front = (load_le64(bytes + at) ^ rotate(load_le64(bytes + at + 8), 23)) * multiplier;
        uint64_t back = load_le64(bytes + at + 16) + rotate(load_le64(bytes + at + 24), 41);
        hash = (rotate(hash + front, 29) ^ back) * multiplier;
    }
    for (; at + 8 <= size; at += 8)
        hash = (rotate(hash, 29) ^ load_le64(bytes + at)) * multiplier;
    uint64_t tail = 0;
    if (at < size && size >= 8)
        tail = load_le64(bytes + size - 8);
    else
        for (; at < size; at++)
            tail = tail << 8 | bytes[at];
    hash = (rotate(hash, 29) ^ tail) * multiplier;
    return (uint32_t)(((hash ^ hash >> 32) * multiplier) >> 32);
}

/* Returns the slot that holds the key, or the free one where it belongs. */
static ALWAYS_INLINE dict_slot *find_slot(const dict *d, uint32_t hash, const void *key, size_t key_size) {
    for (size_t at = hash & d->mask;; at = (at + 1) & d->mask) {
        dict_slot *slot = &d->slots[at];
        if (!slot->index_plus_one)
            return slot;
        if (slot->hash != hash)
            continue;
        const dict_entry *entry = dict_at(d, slot->index_plus_one - 1);
        if (entry->key_size == key_size && (!key_size || memcmp(entry->key, key, key_size) == 0))
            return slot;
    }
}

static NEVER_INLINE bool grow_slots(dict *d) {
    size_t old_size = d->slots ? d->mask + 1 : 0;
    size_t size = old_size ? old_size * 2 : 32;
    dict_slot *slots = size <= UINT32_MAX ? memory_zeroed(size, sizeof *slots) : NULL;
    if (!slots)
        return false;
    for (size_t i = 0; i < old_size; i++) {
        if (!d->slots[i].index_plus_one)
            continue;
        size_t at = d->slots[i].hash & (size - 1);
        while (slots[at].index_plus_one)
            at = (at + 1) & (size - 1);
        slots[at] = d->slots[i];
    }
    free(d->slots);
    d->slots = slots;
    d->mask = size - 1;
    return true;
}

static NEVER_INLINE dict_entry *add_entry(dict *d, uint32_t hash, const void *key, size_t key_size) {
    bool has_room = key_size < UINT32_MAX && ((d->slots && dict_count(d) * 3 < d->mask * 2) || grow_slots(d));
    size_t size = sizeof(dict_entry) + (key_size / 8 + 1) * 8 + d->value_size;
    dict_entry *entry = has_room ? arena_alloc_raw(&d->memory, size) : NULL;
    if (!entry || !array_push(&d->entries, entry)) {
        memory_fail();
        return NULL;
    }
    entry->index = (uint32_t)dict_count(d) - 1;
    entry->key_size = (uint32_t)key_size;
    memset(entry->key + key_size / 8, 0, 8 + d->value_size);
    if (key_size)
        memcpy(entry->key, key, key_size);
    *find_slot(d, hash, key, key_size) = (dict_slot){hash, entry->index + 1};
    return entry;
}

dict_entry *dict_find(const dict *d, const void *key, size_t key_size) {
    uint32_t found = d->slots ? find_slot(d, hash_bytes(key, key_size), key, key_size)->index_plus_one : 0;
    return found ? dict_at(d, found - 1) : NULL;
}

static ALWAYS_INLINE dict_entry *put(dict *d, const void *key, size_t key_size) {
    uint32_t hash = hash_bytes(key, key_size);
    uint32_t found = d->slots ? find_slot(d, hash, key, key_size)->index_plus_one : 0;
    return found ? dict_at(d, found - 1) : add_entry(d, hash, key, key_size);
}

dict_entry *dict_put_any(dict *d, const void *key, size_t key_size) {
    return put(d, key, key_size);
}

dict_entry *dict_put_two_words(dict *d, const void *key) {
    return put(d, key, 16);
}

const char *dict_intern(dict *d, const char *text) {
    const dict_entry *entry = dict_put(d, text, strlen(text));
    return entry ? dict_key(entry) : "";
}

void dict_free(dict *d) {
    array_free(&d->entries);
    free(d->slots);
    arena_free(&d->memory);
    *d = (dict){.value_size = d->value_size};
}
