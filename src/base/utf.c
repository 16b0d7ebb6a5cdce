#include "base/utf.h"

static bool is_surrogate(uint32_t unit) {
    return unit >= 0xD800 && unit <= 0xDFFF;
}

uint32_t utf8_next(const char **at, const char *end) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)(*at)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    int following = bytes[0] >= 0xF0 ? 3 : bytes[0] >= 0xE0 ? 2 : 1;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || end - *at < following)
        return UTF_REPLACEMENT;
    uint32_t character = bytes[0] & (0x3Fu >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return UTF_REPLACEMENT;
        character = character << 6 | (bytes[i] & 0x3Fu);
    }
    if (character < smallest[following] || character > 0x10FFFF || is_surrogate(character))
        return UTF_REPLACEMENT;
    *at += following;
    return character;
}

size_t utf8_unfinished_size(byte_span text) {
    for (size_t back = 1; back <= 3 && back <= text.size; back++) {
        uint8_t byte = text.data[text.size - back];
        size_t needed = byte >= 0xF0 ? 4 : byte >= 0xE0 ? 3 : byte >= 0xC0 ? 2 : 1;
        if ((byte & 0xC0) != 0x80)
            return needed > back ? back : 0;
    }
    return 0;
}

static size_t encode(uint8_t *to, uint32_t character) {
    static const uint8_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    size_t following = (size_t)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = following; i > 0; i--, character >>= 6)
        to[i] = (uint8_t)(0x80 | (character & 0x3F));
    to[0] = (uint8_t)(lead[following] | character);
    return following + 1;
}

void utf8_append(buffer *out, uint32_t character) {
    uint8_t bytes[4];
    buffer_append(out, bytes, encode(bytes, character));
}

static ALWAYS_INLINE uint32_t unit_at(byte_span utf16, size_t index, bool is_big_endian) {
    const uint8_t *at = utf16.data + index * 2;
    return is_big_endian ? (uint32_t)(at[0] << 8 | at[1]) : load_le16(at);
}

static ALWAYS_INLINE size_t decode_utf16(buffer *out, byte_span utf16, bool is_big_endian) {
    size_t units = utf16.size / 2;
    size_t invalid = 0;
    uint8_t *to = buffer_extend(out, units * 3);
    if (!to)
        return 0;
    for (size_t i = 0; i < units; i++) {
        uint32_t character = unit_at(utf16, i, is_big_endian);
        if (character < 0x80) {
            *to++ = (uint8_t)character;
            continue;
        }
        if (is_surrogate(character)) {
            uint32_t low = i + 1 < units ? unit_at(utf16, i + 1, is_big_endian) : 0;
            bool paired = character < 0xDC00 && low >= 0xDC00 && low <= 0xDFFF;
            character = paired ? 0x10000 + ((character - 0xD800) << 10) + (low - 0xDC00) : UTF_REPLACEMENT;
            i += paired;
            invalid += !paired;
        }
        to += encode(to, character);
    }
    buffer_truncate(out, (size_t)(to - out->data));
    return invalid;
}

static size_t decode_utf8(buffer *out, byte_span bytes, bool strays_are_latin1) {
    if (!bytes.size)
        return 0;
    const char *at = (const char *)bytes.data;
    const char *end = at + bytes.size;
    const char *valid_from = at;
    size_t invalid = 0;
    while (at < end) {
        const char *start = at;
        if ((uint8_t)*at < 0x80) {
            at++;
        } else if (utf8_next(&at, end) == UTF_REPLACEMENT && at == start + 1) {
            buffer_append(out, valid_from, (size_t)(start - valid_from));
            utf8_append(out, strays_are_latin1 ? (uint8_t)*start : UTF_REPLACEMENT);
            valid_from = at;
            invalid++;
        }
    }
    buffer_append(out, valid_from, (size_t)(end - valid_from));
    return invalid;
}

size_t utf8_append_decoded(buffer *out, byte_span bytes, utf_encoding encoding) {
    if (encoding == UTF_8)
        return decode_utf8(out, bytes, false);
    size_t invalid = decode_utf16(out, bytes, encoding == UTF_16BE);
    if (bytes.size % 2)
        utf8_append(out, UTF_REPLACEMENT);
    return invalid + bytes.size % 2;
}

void utf8_append_utf16(buffer *out, byte_span utf16) {
    decode_utf16(out, utf16, false);
}

void utf8_append_bytes(buffer *out, byte_span bytes) {
    decode_utf8(out, bytes, true);
}

bool utf16_lacks_bom(byte_span start) {
    bool is_ascii = start.size >= 4;
    for (size_t i = 0; is_ascii && i < 2; i++) {
        uint32_t unit = unit_at(start, i, !start.data[0]);
        is_ascii = unit >= '\t' && unit < 0x7F;
    }
    return is_ascii;
}

void utf16_append_utf8(buffer *out, const char *text) {
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t character = utf8_next(&text, end);
        if (character >= 0x10000) {
            buffer_append_le16(out, (uint16_t)(0xD800 + ((character - 0x10000) >> 10)));
            character = 0xDC00 + (character & 0x3FF);
        }
        buffer_append_le16(out, (uint16_t)character);
    }
}

/* wcwidth() would depend on the locale, and Windows has none. */
int utf_width(uint32_t character) {
    static const struct {
        uint32_t first, last;
        int width;
    } ranges[] = {
        {0x0300, 0x036F, 0}, {0x1100, 0x115F, 2},   {0x1AB0, 0x1AFF, 0},   {0x1DC0, 0x1DFF, 0},   {0x200B, 0x200D, 0},
        {0x20D0, 0x20FF, 0}, {0x2E80, 0x303E, 2},   {0x3041, 0xA4CF, 2},   {0xAC00, 0xD7A3, 2},   {0xF900, 0xFAFF, 2},
        {0xFE00, 0xFE0F, 0}, {0xFE20, 0xFE2F, 0},   {0xFE30, 0xFE6F, 2},   {0xFEFF, 0xFEFF, 0},   {0xFF00, 0xFF60, 2},
        {0xFFE0, 0xFFE6, 2}, {0x1F300, 0x1F64F, 2}, {0x1F680, 0x1F6FF, 2}, {0x1F900, 0x1FAFF, 2}, {0x20000, 0x3FFFD, 2},
    };
    for (size_t i = 0; i < COUNT_OF(ranges) && character >= ranges[i].first; i++)
        if (character <= ranges[i].last)
            return ranges[i].width;
    return 1;
}

bool utf_is_control(uint32_t character) {
    return character < 0x20 || (character >= 0x7F && character < 0xA0) ||
           (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
}

uint32_t utf_fold_case(uint32_t c) {
    if (c < 0x80)
        return c >= 'A' && c <= 'Z' ? c + 0x20 : c;
    if ((c >= 0xC0 && c <= 0xDE && c != 0xD7) || (c >= 0x391 && c <= 0x3AB) || (c >= 0x410 && c <= 0x42F))
        return c + 0x20;
    if (c >= 0x400 && c <= 0x40F)
        return c + 0x50;
    if ((c >= 0x100 && c <= 0x12F) || (c >= 0x132 && c <= 0x137) || (c >= 0x14A && c <= 0x177))
        return c | 1;
    if ((c >= 0x139 && c <= 0x148) || (c >= 0x179 && c <= 0x17E))
        return c + (c & 1);
    return c;
}
