#include "simulate/compress/compress.h"
#include "simulate/compress/match_finder.h"

enum { MAX_DISTANCE = 8192, MAX_LENGTH = 0xFFFF };

typedef struct {
    buffer *out;
    size_t flags_at;
    uint32_t flags;
    unsigned flag_count;
    size_t half_byte_at; /* This is the offset of the byte whose high nibble is still free, or 0. */
} packer;

static void open_flags(packer *p) {
    p->flags_at = p->out->size;
    p->flag_count = 0;
    buffer_append_le32(p->out, 0);
}

static void add_flag(packer *p, bool is_match) {
    p->flags = p->flags << 1 | is_match;
    if (++p->flag_count == 32 && !p->out->failed)
        store_le32(p->out->data + p->flags_at, p->flags);
}

static void add_nibble(packer *p, uint8_t nibble) {
    if (p->half_byte_at && !p->out->failed) {
        p->out->data[p->half_byte_at] |= (uint8_t)(nibble << 4);
        p->half_byte_at = 0;
    } else {
        p->half_byte_at = p->out->size;
        buffer_append_u8(p->out, nibble);
    }
}

static void add_match(packer *p, match found) {
    uint32_t n = found.length - MATCH_MIN_LENGTH;
    buffer_append_le16(p->out, (uint16_t)((found.distance - 1) << 3 | MIN_OF(n, 7)));
    if (n >= 7)
        add_nibble(p, (uint8_t)MIN_OF(n - 7, 15));
    if (n >= 22)
        match_append_long_length(p->out, n, 22);
}

void etl_xpress_compress(byte_span plain, buffer *out) {
    match_finder finder = {.data = plain.data};
    packer p = {.out = out};
    open_flags(&p);
    for (size_t pos = 0; pos < plain.size;) {
        match found = match_find(&finder, pos, MIN_OF(plain.size - pos, MAX_LENGTH), MAX_DISTANCE);
        if (found.length)
            add_match(&p, found);
        else
            buffer_append_u8(out, plain.data[pos]);
        pos += MAX_OF(found.length, 1);
        add_flag(&p, found.length != 0);
        if (p.flag_count == 32)
            open_flags(&p);
    }
    /* Windows ends a stream at a match flag with no input left. */
    while (p.flag_count < 32)
        add_flag(&p, true);
}
