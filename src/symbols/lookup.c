#include "symbols/lookup.h"

#include "base/utf.h"
#include "symbols/demangle/demangle.h"

void lookup_restart(lookup *l, uint64_t file_size) {
    for (size_t i = 0; i < l->count; i++)
        l->queries[i] = (symbol_query){.rva = l->queries[i].rva};
    l->work_left = ((uint64_t)l->count << 14) + (1 << 24);
    lookup_allow(l, file_size);
    l->caveat = NULL;
}

size_t lookup_first_from(const lookup *l, uint64_t rva) {
    return COUNT_BELOW(l->queries, l->count, rva, rva);
}

static bool is_ascii(byte_span text) {
    uint8_t bits = 0;
    for (size_t i = 0; i < text.size; i++)
        bits |= text.data[i];
    return bits < 0x80;
}

const char *lookup_text(lookup *l, byte_span text) {
    text.size = MIN_OF(text.size, LOOKUP_MAX_TEXT);
    if (!text.size)
        return "";
    buffer valid = {0};
    if (!is_ascii(text)) {
        utf8_append_bytes(&valid, text);
        text = (byte_span){(const uint8_t *)buffer_text(&valid), valid.size};
    }
    const dict_entry *entry = dict_put(l->strings, text.data, text.size);
    buffer_free(&valid);
    return entry ? dict_key(entry) : "";
}

const char *lookup_linker_name(lookup *l, byte_span name, bool is_x86) {
    return lookup_text(l, lookup_spend(l, name.size) ? demangle_linker_name(name, is_x86, &l->scratch) : name);
}

void lookup_answer(lookup *l, symbol_query *query, const symbol_frame *frames, size_t frame_count) {
    symbol_frame *kept = arena_alloc_array(l->memory, frame_count, sizeof *kept);
    if (!kept)
        return;
    for (size_t i = 0; i < frame_count; i++)
        kept[i] = frames[frame_count - 1 - i];
    query->frames = kept;
    query->frame_count = (uint32_t)frame_count;
}
