#include "base/array.h"

#include <stdint.h>

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size) {
    void *items;
    memcpy(&items, items_address, sizeof items);
    if (items && wanted <= *capacity)
        return true;
    if (wanted > SIZE_MAX / 2 / item_size) {
        memory_fail();
        return false;
    }
    /* Small arrays are many, and large ones are moved without a copy. Those between are worth fewer steps. */
    bool is_middling = *capacity * item_size >= 8 << 10 && *capacity * item_size < 128 << 10;
    size_t grown = MAX_OF(wanted, is_middling ? 4 * *capacity : *capacity + *capacity / 2 + 8);
    items = memory_resize(items, grown * item_size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

void array_shrink(void *items_address, size_t *capacity, size_t count, size_t item_size) {
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = items && count < *capacity ? memory_resize(items, count * item_size) : NULL;
    if (!items)
        return;
    memcpy(items_address, &items, sizeof items);
    *capacity = count;
}
