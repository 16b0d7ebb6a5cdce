/* LZNT1: chunks of up to 4,096 bytes, each stored or compressed on its own. */
#include "etl/decompress/copy_match.h"

enum { CHUNK_SIZE = 4096, CHUNK_LENGTH_MASK = 0x0FFF, CHUNK_IS_COMPRESSED = 0x8000, SHORTEST_MATCH = 3 };

/* False if the chunk is damaged or cut, or does not fit in `room`. */
static bool expand_chunk(byte_span chunk, uint8_t *out, size_t room, size_t *produced) {
    const uint8_t *in = chunk.data;
    const uint8_t *end = in + chunk.size;
    size_t done = 0;
    unsigned length_bits = 12;
    unsigned flags = 1; /* The highest set bit marks where the flags run out. */
    while (in < end && done < room) {
        if (flags == 1) {
            flags = *in++ | 0x100u;
            if (flags == 0x100 && end - in >= 8 && room - done >= 8) {
                memcpy(out + done, in, 8);
                in += 8;
                done += 8;
                flags = 1;
            }
            continue;
        }
        if (flags & 1) {
            if (end - in < 2)
                break;
            /* The distance takes as many bits as it needs to reach the chunk's start. */
            while (done > (0x10000u >> length_bits))
                length_bits--;
            unsigned token = load_le16(in);
            size_t distance = (token >> length_bits) + 1;
            size_t length = (token & ((1u << length_bits) - 1)) + SHORTEST_MATCH;
            if (distance > done || length > room - done)
                break;
            copy_match(out + done, distance, length);
            in += 2;
            done += length;
        } else {
            out[done++] = *in++;
        }
        flags >>= 1;
    }
    *produced = done;
    return in == end || done == room;
}

size_t etl_lznt1_decompress(byte_span packed, uint8_t *out, size_t out_size) {
    size_t at = 0;
    size_t done = 0;
    bool is_sound = true;
    while (is_sound && done < out_size && packed.size - at >= 2) {
        unsigned header = load_le16(packed.data + at);
        if (!header)
            break;
        at += 2;
        byte_span chunk = {packed.data + at, MIN_OF((size_t)(header & CHUNK_LENGTH_MASK) + 1, packed.size - at)};
        size_t room = MIN_OF(out_size - done, (size_t)CHUNK_SIZE);
        size_t produced = MIN_OF(chunk.size, room);
        if (header & CHUNK_IS_COMPRESSED)
            is_sound = expand_chunk(chunk, out + done, room, &produced);
        else
            memcpy(out + done, chunk.data, produced);
        at += chunk.size;
        done += produced;
    }
    return done;
}
