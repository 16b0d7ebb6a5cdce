/* The copy that all three compression formats spend most of their time in. */
#ifndef ETL_DECOMPRESS_COPY_MATCH_H
#define ETL_DECOMPRESS_COPY_MATCH_H

#include "base/compiler.h"
#include "etl/decompress/decompress.h"

/* The width of a vector register. */
enum { WORD = 16 };

/* The two ranges may overlap. */
static ALWAYS_INLINE void copy_word(uint8_t *to, const uint8_t *from) {
    uint8_t word[WORD];
    memcpy(word, from, WORD);
    memcpy(to, word, WORD);
}

/* Repeats the `distance` bytes before `out` until `length` are written. Both are at least 1. It writes whole words, so
 * it overwrites up to 15 bytes more, which ETL_DECOMPRESS_SLACK allows for. */
static ALWAYS_INLINE void copy_match(uint8_t *out, size_t distance, size_t length) {
    const uint8_t *from = out - distance;
    const uint8_t *end = out + length;
    /* Each copy doubles the stretch that repeats, until it is a word wide. */
    for (; distance < WORD && out < end; distance *= 2) {
        copy_word(out, from);
        out += distance;
    }
    for (; out < end; out += WORD, from += WORD)
        copy_word(out, from);
}

#endif
