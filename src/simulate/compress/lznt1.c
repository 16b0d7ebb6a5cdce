#include "simulate/compress/compress.h"
#include "simulate/compress/match_finder.h"

enum { CHUNK_SIZE = 4096, CHUNK_SIGNATURE = 0x3000, CHUNK_COMPRESSED = 0x8000 };

/* Appends one item, and returns how many bytes it stands for. */
static size_t add_item(match_finder *finder, size_t start, size_t pos, size_t end, buffer *out) {
    unsigned distance_bits = pos - start <= 16 ? 4 : match_bit_length(pos - start - 1);
    unsigned length_bits = 16 - distance_bits;
    size_t max_length = ((size_t)1 << length_bits) - 1 + MATCH_MIN_LENGTH;
    match found = match_find(finder, pos, MIN_OF(end - pos, max_length), pos - start);
    if (!found.length) {
        buffer_append_u8(out, finder->data[pos]);
        return 1;
    }
    buffer_append_le16(out, (uint16_t)((found.distance - 1) << length_bits | (found.length - MATCH_MIN_LENGTH)));
    return found.length;
}

static void add_items(match_finder *finder, size_t start, size_t end, buffer *out) {
    for (size_t pos = start; pos < end;) {
        size_t flags_at = out->size;
        buffer_append_u8(out, 0);
        for (unsigned bit = 0; bit < 8 && pos < end; bit++) {
            size_t length = add_item(finder, start, pos, end, out);
            if (length > 1 && !out->failed)
                out->data[flags_at] |= (uint8_t)(1u << bit);
            pos += length;
        }
    }
}

void etl_lznt1_compress(byte_span plain, buffer *out) {
    match_finder finder = {.data = plain.data};
    for (size_t start = 0; start < plain.size; start += CHUNK_SIZE) {
        size_t size = MIN_OF(plain.size - start, CHUNK_SIZE);
        buffer_append_le16(out, 0);
        size_t body_at = out->size;
        add_items(&finder, start, start + size, out);
        bool shrank = out->size - body_at < size;
        if (!shrank) {
            buffer_truncate(out, body_at);
            buffer_append(out, plain.data + start, size);
        }
        if (out->failed)
            return;
        size_t header = (out->size - body_at - 1) | CHUNK_SIGNATURE | (shrank ? CHUNK_COMPRESSED : 0);
        store_le16(out->data + body_at - 2, (uint16_t)header);
    }
}
