/* The one binary search of the symbol readers. */
#ifndef SYMBOLS_SORTED_H
#define SYMBOLS_SORTED_H

#include "base/bytes.h"

/* Counts the items whose key is below `bound`. Each item starts with its key, which has 4 or 8 bytes. */
static inline size_t sorted_count_below(const void *items, size_t count, size_t item_size, size_t key_size,
                                        uint64_t bound) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const uint8_t *key = (const uint8_t *)items + middle * item_size;
        if ((key_size == 8 ? load_le64(key) : load_le32(key)) < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The same for an array of structs, whose first field is `key`. */
#define COUNT_BELOW(items, count, key, bound) \
    sorted_count_below(items, count, sizeof *(items), sizeof((items)->key), bound)

#endif
