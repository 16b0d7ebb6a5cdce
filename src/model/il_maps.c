#include "model/il_maps.h"

/* These stand in place of an IL offset, as NO_IL_OFFSET does. */
#define IL_PROLOG (UINT32_MAX - 1)
#define IL_EPILOG (UINT32_MAX - 2)

/* An event has room for this many. The runtime drops the others, or puts them in further events. */
enum { ENTRIES_IN_FULL_EVENT = 7000 };

/* What one event said. Few methods are ever looked up, so the entries stay as they came, in no order. */
struct il_map {
    const il_map *earlier;
    size_t count;
    uint8_t offsets[]; /* All those in the IL, and then all those in the code. */
};

typedef struct {
    uint64_t method_id;
    const il_map **waiting_method;
    buffer waiting_events; /* Each is a size and its offsets. */
    bool expects_sequel;
} thread_state;

static thread_state *state_of(il_maps *all, uint32_t tid) {
    all->threads.value_size = sizeof(thread_state);
    return dict_put_value(&all->threads, &tid, sizeof tid);
}

static void attach(il_maps *all, const il_map **to, byte_span offsets) {
    il_map *map = offsets.size ? arena_alloc_raw(&all->memory, sizeof *map + offsets.size) : NULL;
    if (!map)
        return;
    map->earlier = *to;
    map->count = offsets.size / 8;
    memcpy(map->offsets, offsets.data, offsets.size);
    *to = map;
}

void il_maps_see_method(il_maps *all, uint32_t tid, uint64_t method_id, method_event kind, const il_map **map) {
    thread_state *t = state_of(all, tid);
    if (!t)
        return;
    bool wants_map = map && !*map;
    if (wants_map && kind == METHOD_DC_END && t->method_id == method_id)
        for (cursor c = cursor_over(t->waiting_events.data, t->waiting_events.size); cursor_remaining(&c);)
            attach(all, map, cursor_bytes(&c, cursor_u32(&c)));
    buffer_truncate(&t->waiting_events, 0);
    t->method_id = method_id;
    t->waiting_method = wants_map && (kind == METHOD_LOAD || kind == METHOD_DC_START) ? map : NULL;
}

void il_maps_put(il_maps *all, uint32_t tid, const il_map_payload *payload, bool precedes_method) {
    thread_state *t = payload->is_of_cold_part ? NULL : state_of(all, tid);
    if (!t)
        return;
    bool is_same = t->method_id == payload->method_id;
    bool may_go_on = payload->offsets.size / 8 >= ENTRIES_IN_FULL_EVENT;
    if (!precedes_method && is_same && t->waiting_method)
        attach(all, t->waiting_method, payload->offsets);
    if (precedes_method || !is_same || !may_go_on)
        t->waiting_method = NULL;
    /* Only a full event has a sequel. After any other, a second map means that a method event was lost. */
    if (!is_same || !t->expects_sequel)
        buffer_truncate(&t->waiting_events, 0);
    t->method_id = payload->method_id;
    t->expects_sequel = may_go_on;
    if (precedes_method) {
        buffer_append_le32(&t->waiting_events, (uint32_t)payload->offsets.size);
        buffer_append(&t->waiting_events, payload->offsets.data, payload->offsets.size);
    }
}

/* Of entries at one place in the code, all but the last in the IL are empty. The special ones come before the others.
 */
static uint32_t rank_of(uint32_t il_offset) {
    return il_offset >= IL_EPILOG ? UINT32_MAX - il_offset : il_offset + 3;
}

uint32_t il_map_find(const il_map *map, uint32_t code_offset, uint32_t code_size) {
    if (map->count >= ENTRIES_IN_FULL_EVENT)
        return NO_IL_OFFSET;
    uint32_t start = 0;
    uint32_t found = NO_IL_OFFSET;
    uint32_t last = NO_IL_OFFSET;
    for (; map; map = map->earlier) {
        for (size_t i = 0; i < map->count; i++) {
            uint32_t il = load_le32(map->offsets + 4 * i);
            uint32_t code = load_le32(map->offsets + 4 * (map->count + i));
            if (code > code_size)
                return NO_IL_OFFSET; /* The map is of another body. */
            if (il < IL_EPILOG && rank_of(il) > rank_of(last))
                last = il;
            if (code <= code_offset && (code > start || (code == start && rank_of(il) > rank_of(found)))) {
                start = code;
                found = il;
            }
        }
    }
    /* A later prolog is that of an exception handler, and the map does not say which. */
    if (found == IL_PROLOG)
        return start ? NO_IL_OFFSET : 0;
    return found == IL_EPILOG ? last : found;
}

void il_maps_free(il_maps *all) {
    for (size_t i = 0; i < dict_count(&all->threads); i++)
        buffer_free(&((thread_state *)dict_value(dict_at(&all->threads, i)))->waiting_events);
    dict_free(&all->threads);
    arena_free(&all->memory);
}
