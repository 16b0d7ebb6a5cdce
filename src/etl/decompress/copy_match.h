/* The copy that all three compression formats spend most of their time in. */
#ifndef ETL_DECOMPRESS_COPY_MATCH_H
#define ETL_DECOMPRESS_COPY_MATCH_H

#include "base/compiler.h"
#include "etl/decompress/decompress.h"

/* Repeats the `distance` bytes before `to` until `length` are written. Both are at least 1. Writes whole words, so it
 * scribbles on up to 15 bytes more, which ETL_DECOMPRESS_SLACK allows for. */
static ALWAYS_INLINE void copy_match(uint8_t *to, size_t distance, size_t length) {
    const uint8_t *end = to + length;
    if (distance >= 16) {
        do {
            memcpy(to, to - distance, 16);
            to += 16;
        } while (to < end);
        return;
    }
    if (distance < 8) {
        /* Once a word of the pattern is there, it also repeats at its first multiple that is a word or more back. */
        static const uint8_t widened[8] = {0, 8, 8, 9, 8, 10, 12, 14};
        const uint8_t *from = to - distance;
        for (size_t i = 0; i < 8; i++)
            to[i] = from[i];
        to += 8;
        distance = widened[distance];
    }
    for (; to < end; to += 8)
        memcpy(to, to - distance, 8);
}

#endif
