#include "base/json.h"

#include "base/utf.h"

static bool is_plain(char c) {
    return c >= 0x20 && c < 0x7F && c != '"' && c != '\\';
}

static void append_escaped(buffer *out, uint32_t character) {
    if (character == '"' || character == '\\') {
        buffer_append_u8(out, '\\');
        buffer_append_u8(out, (uint8_t)character);
    } else if (character == '\n' || character == '\r' || character == '\t') {
        buffer_append_text(out, character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t");
    } else if (utf_is_control(character)) {
        buffer_printf(out, "\\u%04x", (unsigned)character);
    } else {
        utf8_append(out, character);
    }
}

static NEVER_INLINE void append_with_escapes(buffer *out, const char *text, size_t size) {
    buffer_append_u8(out, '"');
    for (const char *end = text + size; text < end;) {
        const char *plain = text;
        while (text < end && is_plain(*text))
            text++;
        buffer_append(out, plain, (size_t)(text - plain));
        if (text < end)
            append_escaped(out, utf8_next(&text, end));
    }
    buffer_append_u8(out, '"');
}

/* Each term sets the top bit of some byte if one of the eight is of its kind, and none does if all are plain. */
static inline bool has_special_byte(uint64_t word) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t too_high = word | (word + ones);
    uint64_t control = word - 0x20 * ones;
    uint64_t quote = (word ^ '"' * ones) - ones;
    uint64_t backslash = (word ^ '\\' * ones) - ones;
    return (too_high | control | quote | backslash) & 0x80 * ones;
}

/* Nearly all text is plain, so it is copied while it is checked. */
static inline bool copy_if_plain(uint8_t *to, const char *text, size_t size) {
    if (size >= 4 && size < 8) {
        const uint8_t *last = (const uint8_t *)text + size - 4;
        memcpy(to, text, 4);
        memcpy(to + size - 4, last, 4);
        return !has_special_byte(load_le32((const uint8_t *)text) | (uint64_t)load_le32(last) << 32);
    }
    if (size < 8) {
        for (size_t i = 0; i < size; i++) {
            if (!is_plain(text[i]))
                return false;
            to[i] = (uint8_t)text[i];
        }
        return true;
    }
    for (size_t next = 0; next < size; next += 8) {
        size_t at = MIN_OF(next, size - 8);
        if (has_special_byte(load_le64((const uint8_t *)text + at)))
            return false;
        memcpy(to + at, text + at, 8);
    }
    return true;
}

void json_append_string(buffer *out, const char *text, size_t size) {
    uint8_t *to = buffer_extend(out, size + 2);
    if (!to)
        return;
    to[0] = to[size + 1] = '"';
    if (copy_if_plain(to + 1, text, size))
        return;
    buffer_truncate(out, out->size - size - 2);
    append_with_escapes(out, text, size);
}

void json_append_real(buffer *out, double value) {
    if (isfinite(value))
        number_append_real(out, value);
    else
        buffer_append_text(out, "null");
}
