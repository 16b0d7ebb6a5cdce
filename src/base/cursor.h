/* A bounds-checked reader of untrusted bytes. Failure sticks: read every field, then check `failed` once. */
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H

#include "base/bytes.h"
#include "base/guid.h"

typedef struct {
    const uint8_t *data;
    size_t size;
    size_t pos;
    bool failed;
} cursor;

static inline cursor cursor_over(const void *data, size_t size) {
    return (cursor){.data = data, .size = size};
}

static inline size_t cursor_remaining(const cursor *c) {
    return c->size - c->pos;
}

static inline void cursor_fail(cursor *c) {
    c->failed = true;
    c->pos = c->size;
}

/* Steps over `count` bytes. False if there are fewer. */
static inline bool cursor_skip(cursor *c, size_t count) {
    if (cursor_remaining(c) < count) {
        cursor_fail(c);
        return false;
    }
    c->pos += count;
    return true;
}

static inline void cursor_seek(cursor *c, size_t pos) {
    if (c->failed || pos > c->size)
        cursor_fail(c);
    else
        c->pos = pos;
}

/* The span is empty on failure. */
static inline byte_span cursor_bytes(cursor *c, size_t count) {
    const uint8_t *start = c->data + c->pos;
    return (byte_span){start, cursor_skip(c, count) ? count : 0};
}

static inline uint8_t cursor_u8(cursor *c) {
    return cursor_skip(c, 1) ? c->data[c->pos - 1] : 0;
}

static inline uint16_t cursor_u16(cursor *c) {
    return cursor_skip(c, 2) ? load_le16(c->data + c->pos - 2) : 0;
}

static inline uint32_t cursor_u32(cursor *c) {
    return cursor_skip(c, 4) ? load_le32(c->data + c->pos - 4) : 0;
}

static inline uint64_t cursor_u64(cursor *c) {
    return cursor_skip(c, 8) ? load_le64(c->data + c->pos - 8) : 0;
}

static inline uint64_t cursor_pointer(cursor *c, size_t pointer_size) {
    return pointer_size == 8 ? cursor_u64(c) : cursor_u32(c);
}

static inline guid cursor_guid(cursor *c) {
    return cursor_skip(c, sizeof(guid)) ? guid_load(c->data + c->pos - sizeof(guid)) : (guid){0};
}

/* Reads bytes up to a zero, which is consumed but not returned. The end of the data ends the string too. */
byte_span cursor_str(cursor *c);

/* The same for UTF-16, up to a 16-bit zero. */
byte_span cursor_wstr(cursor *c);

#endif
