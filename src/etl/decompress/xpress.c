/* Plain Xpress (MS-XCA). It is half of all the work on a compressed trace, so most of a stream goes through a loop
 * that checks its bounds once for 32 tokens and copies in wide words. */
#include "base/bits.h"
#include "base/cursor.h"
#include "etl/decompress/copy_match.h"

enum {
    TOKENS_PER_GROUP = 32,
    LONGEST_DISTANCE = 8192,
    LONGEST_SHORT_MATCH = 24, /* The longest match whose length ends in its nibble. */
    GROUP_INPUT = 4 + TOKENS_PER_GROUP * 10 + 2 * WORD,
    GROUP_OUTPUT = TOKENS_PER_GROUP * LONGEST_SHORT_MATCH,
    NO_NIBBLE = 16,
    SHORT_MATCH_OVERLAP = 8, /* A match whose length ends in its token overlaps itself at this distance at most. */
};

typedef struct {
    const uint8_t *in;
    const uint8_t *in_end;
    uint8_t *begin;
    uint8_t *out;
    uint8_t *out_end;
    size_t spare_nibble;
} stream;

/* Writes nine bytes that repeat a pattern of one to eight. A multiplication spreads it across 64 bits. */
static ALWAYS_INLINE void repeat_pattern(uint8_t *out, const uint8_t *from, size_t distance_less_one) {
    static const uint64_t masks[8] = {0xFF,         0xFFFF,         0xFFFFFF,         0xFFFFFFFF,
                                      0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF, UINT64_MAX};
    static const uint64_t spreads[8] = {0x0101010101010101, 0x0001000100010001, 0x0001000001000001, 0x0000000100000001,
                                        0x0000010000000001, 0x0001000000000001, 0x0100000000000001, 1};
    store_le64(out, (load_le64(from) & masks[distance_less_one]) * spreads[distance_less_one]);
    out[8] = from[8];
}

/* Most long matches repeat a whole record from far enough back, and end within the first four words. */
static ALWAYS_INLINE void copy_long_match(uint8_t *out, size_t distance, size_t length) {
    if (distance < WORD) {
        copy_match(out, distance, length);
        return;
    }
    const uint8_t *from = out - distance;
    size_t at = 0;
    do {
        copy_word(out + at, from + at);
        copy_word(out + at + WORD, from + at + WORD);
        copy_word(out + at + 2 * WORD, from + at + 2 * WORD);
        copy_word(out + at + 3 * WORD, from + at + 3 * WORD);
        at += 4 * WORD;
    } while (at < length);
}

/* Reads a length that goes on after its nibble, and returns it less 3. */
static ALWAYS_INLINE size_t read_long_length(const uint8_t **in) {
    const uint8_t *at = *in;
    if (at[0] < 255) {
        *in += 1;
        return 22u + at[0];
    }
    size_t length = load_le16(at + 1);
    *in += length ? 3 : 7;
    return length ? length : load_le32(at + 3);
}

/* Expands whole groups of tokens that start below `stop`. It leaves a group with anything odd in it to
 * expand_rest(). */
static ALWAYS_INLINE void expand_groups(stream *s, const uint8_t *stop, bool check_distance) {
    const uint8_t *in = s->in;
    const uint8_t *begin = s->begin;
    uint8_t *out = s->out;
    size_t spare_nibble = s->spare_nibble;
    while (s->in_end - in >= GROUP_INPUT && out < stop) {
        /* The extra bit ends the last run of literals. */
        uint64_t flags = (uint64_t)load_le32(in) << 32 | UINT64_C(1) << 31;
        in += 4;
        for (;;) {
            if (!(flags >> 63)) {
                size_t literals = leading_zeros(flags) & 63;
                copy_word(out, in);
                if (literals > WORD)
                    copy_word(out + WORD, in + WORD);
                in += literals;
                out += literals;
                flags <<= literals;
            }
            flags += flags;
            if (!flags)
                break;
            size_t token = load_le16(in);
            in += 2;
            if (check_distance && token >> 3 >= (size_t)(out - begin))
                return;
            const uint8_t *from = out - 1 - (token >> 3);
            if ((token + 1) & 7) {
                if (token >= SHORT_MATCH_OVERLAP << 3)
                    copy_word(out, from);
                else
                    repeat_pattern(out, from, token >> 3);
                out += ((token + 1) & 7) + 2;
                continue;
            }
            size_t distance = (size_t)(out - from);
            size_t length = 10;
            if (spare_nibble == NO_NIBBLE) {
                length += *in & 15u;
                spare_nibble = *in++ >> 4;
            } else {
                length += spare_nibble;
                spare_nibble = NO_NIBBLE;
            }
            if (length > LONGEST_SHORT_MATCH) {
                length = read_long_length(&in);
                if ((uint64_t)length + 3 + GROUP_OUTPUT > (size_t)(s->out_end - out))
                    return;
                length += 3;
                copy_long_match(out, distance, length);
            } else if (distance >= WORD) {
                copy_word(out, from);
                copy_word(out + WORD, from + WORD);
            } else {
                copy_match(out, distance, length);
            }
            out += length;
        }
        s->in = in;
        s->out = out;
        s->spare_nibble = spare_nibble;
    }
}

/* Returns the length of the match, less 3. */
static size_t read_checked_length(stream *s, cursor *c, size_t token) {
    if ((token & 7) < 7)
        return token & 7;
    size_t nibble = s->spare_nibble;
    s->spare_nibble = NO_NIBBLE;
    if (nibble == NO_NIBBLE) {
        uint8_t pair = cursor_u8(c);
        nibble = pair & 15u;
        s->spare_nibble = pair >> 4;
    }
    if (nibble < 15)
        return 7 + nibble;
    size_t length = cursor_u8(c);
    if (length < 255)
        return 22 + length;
    length = cursor_u16(c);
    return length ? length : cursor_u32(c);
}

/* Expands token by token, with every check. */
static uint8_t *expand_rest(stream *s) {
    cursor c = cursor_over(s->in, (size_t)(s->in_end - s->in));
    uint8_t *out = s->out;
    for (uint64_t flags = UINT64_C(1) << 63; out < s->out_end; flags += flags) {
        if (!(flags + flags))
            flags = (uint64_t)cursor_u32(&c) << 32 | UINT64_C(1) << 31;
        if (!(flags >> 63)) {
            *out = cursor_u8(&c);
            if (c.failed)
                break;
            out++;
            continue;
        }
        size_t token = cursor_u16(&c);
        size_t distance = (token >> 3) + 1;
        uint64_t length = (uint64_t)read_checked_length(s, &c, token) + 3;
        if (c.failed || distance > (size_t)(out - s->begin) || length > (size_t)(s->out_end - out))
            break;
        copy_match(out, distance, (size_t)length);
        out += length;
    }
    return out;
}

/* On their own, the loops keep everything in registers. */
static NEVER_INLINE void expand_first_groups(stream *s, const uint8_t *stop) {
    expand_groups(s, stop, true);
}

static NEVER_INLINE void expand_later_groups(stream *s, const uint8_t *stop) {
    expand_groups(s, stop, false);
}

size_t etl_xpress_decompress(byte_span packed, uint8_t *out, size_t out_size) {
    stream s = {packed.data, packed.data + packed.size, out, out, out + out_size, NO_NIBBLE};
    if (out_size > GROUP_OUTPUT) {
        const uint8_t *stop = s.out_end - GROUP_OUTPUT;
        expand_first_groups(&s, out + MIN_OF(out_size - GROUP_OUTPUT, LONGEST_DISTANCE));
        if (s.out - out >= LONGEST_DISTANCE)
            expand_later_groups(&s, stop);
    }
    return (size_t)(expand_rest(&s) - out);
}
