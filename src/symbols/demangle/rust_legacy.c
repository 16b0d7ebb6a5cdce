/* Rust's older scheme: a C++ nested name whose last part is a hash, with escapes for what C++ names cannot hold. */
#include "base/cursor.h"
#include "base/text.h"
#include "symbols/demangle/demangle.h"

enum { HASH_SIZE = 17 };

static bool is_hash(byte_span part) {
    for (size_t i = 1; i < part.size; i++)
        if (hex_value((char)part.data[i]) < 0)
            return false;
    return part.size == HASH_SIZE && part.data[0] == 'h';
}

static byte_span take_part(cursor *c) {
    size_t size = 0;
    while (cursor_remaining(c) && is_digit((char)c->data[c->pos]) && size <= c->size)
        size = 10 * size + (cursor_u8(c) - '0');
    return cursor_bytes(c, size);
}

/* Returns the character that "$CODE$" stands for, or 0. */
static uint32_t escaped_character(byte_span code) {
    static const char *const escapes[] = {"@SP", "*BP", "&RF", "<LT", ">GT", "(LP", ")RP", ",C"};
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        if (span_equals_text(code, escapes[i] + 1))
            return (uint32_t)escapes[i][0];
    if (code.size < 2 || code.size > 7 || code.data[0] != 'u')
        return 0;
    uint32_t value = 0;
    for (size_t i = 1; i < code.size; i++) {
        int digit = hex_value((char)code.data[i]);
        if (digit < 0)
            return 0;
        value = 16 * value + (uint32_t)digit;
    }
    return demangle_is_printable(value) ? value : 0;
}

static void append_part(buffer *out, byte_span part) {
    const uint8_t *end = part.data + part.size;
    for (const uint8_t *at = part.data + (part.size > 1 && memcmp(part.data, "_$", 2) == 0); at < end; at++) {
        const uint8_t *closing = *at == '$' ? memchr(at + 1, '$', (size_t)(end - at - 1)) : NULL;
        uint32_t character = closing ? escaped_character((byte_span){at + 1, (size_t)(closing - at - 1)}) : 0;
        if (character) {
            utf8_append(out, character);
            at = closing;
        } else if (*at == '.' && at + 1 < end && at[1] == '.') {
            buffer_append_text(out, "::");
            at++;
        } else {
            buffer_append_u8(out, *at);
        }
    }
}

bool demangle_rust_legacy(byte_span name, buffer *out) {
    cursor c = cursor_over(name.data, name.size);
    /* Microsoft's tools take the underscore off. */
    cursor_skip(&c, name.size && name.data[0] == '_');
    if (cursor_u16(&c) != load_le16("ZN"))
        return false;
    size_t start = out->size;
    for (byte_span part = take_part(&c); part.size && out->size - start <= DEMANGLE_MAX_TEXT; part = take_part(&c)) {
        if (out->size > start && is_hash(part) && cursor_remaining(&c) && c.data[c.pos] == 'E')
            return true;
        buffer_append_text(out, out->size > start ? "::" : "");
        append_part(out, part);
    }
    buffer_truncate(out, start);
    return false;
}

byte_span demangle_without_rust_hash(byte_span name) {
    size_t end = name.size - MIN_OF(name.size, HASH_SIZE + 2);
    bool has_hash =
        end && memcmp(name.data + end, "::", 2) == 0 && is_hash((byte_span){name.data + end + 2, HASH_SIZE});
    return (byte_span){name.data, has_hash ? end : name.size};
}
