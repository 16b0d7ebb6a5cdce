/* Which IL instruction each byte of a compiled .NET method came from.
 *
 * A map's event names only the method, which tiered compilation gives several bodies. So a map belongs to the method
 * event next to it on its thread: the one before, or in a closing rundown the one after. */
#ifndef MODEL_IL_MAPS_H
#define MODEL_IL_MAPS_H

#include "base/buffer.h"
#include "base/dict.h"
#include "events/code_metadata.h"

typedef struct il_map il_map;

/* Zero it to start. */
typedef struct {
    dict threads;
    arena memory;
} il_maps;

/* Tells of a method event. `*map` must stay where it is, and gets the method's map unless it has one. `map` is NULL if
 * the method is not kept. */
void il_maps_see_method(il_maps *all, uint32_t tid, uint64_t method_id, method_event kind, const il_map **map);

void il_maps_put(il_maps *all, uint32_t tid, const il_map_payload *payload, bool precedes_method);

#define NO_IL_OFFSET UINT32_MAX

/* Returns the offset in the IL for this one in the code, or NO_IL_OFFSET if it stands for none. */
uint32_t il_map_find(const il_map *map, uint32_t code_offset, uint32_t code_size);

void il_maps_free(il_maps *all);

#endif
