/* The GUID that TraceLogging and .NET's EventSource derive from a provider's name. */
#include "base/utf.h"
#include "record/plan/providers.h"

enum { BLOCK_SIZE = 64, LENGTH_SIZE = 8, ROUNDS = 80, STATE_WORDS = 5 };

static uint32_t rotate_left(uint32_t value, unsigned bits) {
    return value << bits | value >> (32 - bits);
}

/* This is SHA-1 (FIPS 180-4), which here only makes a name into a number. */
static void hash_block(uint32_t state[STATE_WORDS], const uint8_t *block) {
    uint32_t schedule[ROUNDS];
    for (size_t t = 0; t < 16; t++, block += 4)
        schedule[t] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 | block[3];
    for (size_t t = 16; t < ROUNDS; t++)
        schedule[t] = rotate_left(schedule[t - 3] ^ schedule[t - 8] ^ schedule[t - 14] ^ schedule[t - 16], 1);
    uint32_t v[STATE_WORDS];
    memcpy(v, state, sizeof v);
    for (size_t t = 0; t < ROUNDS; t++) {
        static const uint32_t constants[] = {0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xCA62C1D6};
        uint32_t parity = v[1] ^ v[2] ^ v[3];
        uint32_t mixes[] = {(v[1] & v[2]) | (~v[1] & v[3]), parity, (v[1] & v[2]) | (v[3] & (v[1] | v[2])), parity};
        uint32_t next = rotate_left(v[0], 5) + mixes[t / 20] + v[4] + constants[t / 20] + schedule[t];
        memmove(v + 1, v, sizeof v - sizeof *v);
        v[2] = rotate_left(v[2], 30);
        v[0] = next;
    }
    for (size_t i = 0; i < STATE_WORDS; i++)
        state[i] += v[i];
}

static void append_padding(buffer *message) {
    uint64_t bits = (uint64_t)message->size * 8;
    buffer_append_u8(message, 0x80);
    buffer_fill(message, 0, (BLOCK_SIZE - (message->size + LENGTH_SIZE) % BLOCK_SIZE) % BLOCK_SIZE);
    for (int shift = 56; shift >= 0; shift -= 8)
        buffer_append_u8(message, (uint8_t)(bits >> shift));
}

/* The name is hashed in upper case, as big-endian UTF-16. */
static void normalise_units(uint8_t *units, size_t size) {
    for (size_t at = 0; at + 1 < size; at += 2) {
        uint32_t unit = load_le16(units + at);
        if (unit > 0x20 && utf_fold_case(unit - 0x20) == unit)
            unit -= 0x20;
        units[at] = (uint8_t)(unit >> 8);
        units[at + 1] = (uint8_t)unit;
    }
}

guid provider_id_from_name(const char *name) {
    static const uint8_t prefix[] = {0x48, 0x2C, 0x2D, 0xB2, 0xC3, 0x90, 0x47, 0xC8,
                                     0x87, 0xF8, 0x1A, 0x15, 0xBF, 0xC1, 0x30, 0xFB};
    buffer message = {0};
    buffer_append(&message, prefix, sizeof prefix);
    utf16_append_utf8(&message, name);
    if (message.size > sizeof prefix)
        normalise_units(message.data + sizeof prefix, message.size - sizeof prefix);
    append_padding(&message);
    uint32_t state[STATE_WORDS] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0};
    for (size_t at = 0; at + BLOCK_SIZE <= message.size; at += BLOCK_SIZE)
        hash_block(state, message.data + at);
    buffer_free(&message);
    uint8_t bytes[sizeof(guid)];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(state[i / 4] >> (24 - 8 * (i % 4)));
    bytes[7] = (bytes[7] & 0x0F) | 0x50;
    return guid_load(bytes);
}
