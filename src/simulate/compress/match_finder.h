/* What the compressors share: finding the latest earlier copy of the bytes at hand. */
#ifndef SIMULATE_COMPRESS_MATCH_FINDER_H
#define SIMULATE_COMPRESS_MATCH_FINDER_H

#include "base/buffer.h"

enum { MATCH_MIN_LENGTH = 3, MATCH_HASH_BITS = 12 };

/* To start, zero one and set `data`. */
typedef struct {
    const uint8_t *data;
    uint32_t latest[1 << MATCH_HASH_BITS];
} match_finder;

typedef struct {
    uint32_t length; /* This is 0 if there is no match. */
    uint32_t distance;
} match;

/* The data must have `max_length` bytes at `pos`, and `pos` must rise from call to call. */
static inline match match_find(match_finder *finder, size_t pos, size_t max_length, size_t max_distance) {
    if (max_length < MATCH_MIN_LENGTH)
        return (match){0};
    const uint8_t *here = finder->data + pos;
    uint32_t three_bytes = load_le16(here) | (uint32_t)here[2] << 16;
    uint32_t *latest = &finder->latest[three_bytes * 0x9E3779B1u >> (32 - MATCH_HASH_BITS)];
    size_t distance = pos - *latest;
    *latest = (uint32_t)pos;
    if (distance == 0 || distance > max_distance)
        return (match){0};
    const uint8_t *earlier = here - distance;
    uint32_t length = 0;
    while (length < max_length && here[length] == earlier[length])
        length++;
    return length >= MATCH_MIN_LENGTH ? (match){length, (uint32_t)distance} : (match){0};
}

/* Appends a `value` from `base` to 65,535, as both kinds of Xpress store a long length. */
static inline void match_append_long_length(buffer *out, uint32_t value, uint32_t base) {
    buffer_append_u8(out, (uint8_t)MIN_OF(value - base, 255));
    if (value - base >= 255)
        buffer_append_le16(out, (uint16_t)value);
}

static inline unsigned match_bit_length(size_t value) {
    unsigned bits = 0;
    for (; value; value >>= 1)
        bits++;
    return bits;
}

#endif
