#include "base/id_map.h"

#include "base/memory.h"

static bool grow(id_map *map) {
    size_t old_size = map->slots ? map->mask + 1 : 0;
    size_t size = old_size ? old_size * 2 : 64;
    id_map grown = {.slots = memory_zeroed(size, sizeof *grown.slots), .mask = size - 1, .count = map->count};
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < old_size; i++)
        if (map->slots[i].value)
            *id_map_find_slot(&grown, map->slots[i].id) = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

bool id_map_set(id_map *map, uint64_t id, void *value) {
    if ((!map->slots || map->count * 2 > map->mask) && !grow(map))
        return false;
    id_map_slot *slot = id_map_find_slot(map, id);
    map->count += !slot->value;
    *slot = (id_map_slot){id, value};
    return true;
}

void id_map_free(id_map *map) {
    free(map->slots);
    *map = (id_map){0};
}
