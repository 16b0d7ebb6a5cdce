/* Growing typed arrays. Zero one to start. The macros evaluate their array argument more than once. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include "base/memory.h"

#include <string.h>

#define ARRAY(type) \
    struct { \
        type *items; \
        size_t count; \
        size_t capacity; \
    }

/* `items_address` points to a pointer of any object type. False, and nothing changed, when out of memory. */
bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size);

/* Makes room for `wanted` items in all. False when out of memory. */
#define array_reserve(a, wanted) \
    (((a)->items && (wanted) <= (a)->capacity) || array_grow(&(a)->items, &(a)->capacity, (wanted), sizeof *(a)->items))

/* False when out of memory. */
#define array_push(a, value) (array_reserve(a, (a)->count + 1) ? ((a)->items[(a)->count++] = (value), true) : false)

/* Adds a zeroed item at the end and returns it. It is valid until the array next grows. NULL when out of memory. */
#define array_add(a) \
    (array_reserve(a, (a)->count + 1) ? memset(&(a)->items[(a)->count++], 0, sizeof *(a)->items) : NULL)

/* Grows to at least `wanted` items; the new ones are zeroed. False when out of memory. */
#define array_extend_to(a, wanted) \
    ((wanted) <= (a)->count || \
     (array_reserve(a, wanted) && (memset((a)->items + (a)->count, 0, ((wanted) - (a)->count) * sizeof *(a)->items), \
                                   (a)->count = (wanted), true)))

/* Gives back the room beyond its items. */
void array_shrink(void *items_address, size_t *capacity, size_t count, size_t item_size);
#define array_trim(a) array_shrink(&(a)->items, &(a)->capacity, (a)->count, sizeof *(a)->items)

#define array_sort(a, compare) ((a)->count > 1 ? qsort((a)->items, (a)->count, sizeof *(a)->items, compare) : (void)0)

#define array_free(a) (free((void *)(a)->items), (a)->items = NULL, (a)->count = (a)->capacity = 0)

#endif
