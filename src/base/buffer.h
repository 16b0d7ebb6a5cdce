/* A growing run of bytes or text. Zero it to start. Append freely: what finds no memory is left out, and
 * `failed` tells code that cannot work with incomplete content. A zero byte always follows the content. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/bytes.h"
#include "base/memory.h"

#include <stdarg.h>

typedef struct {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
} buffer;

/* Makes room for `extra` more bytes. */
bool buffer_reserve(buffer *b, size_t extra);

/* Adds `count` bytes for the caller to fill. NULL when out of memory. */
static inline uint8_t *buffer_extend(buffer *b, size_t count) {
    if ((!b->data || b->capacity - b->size <= count) && !buffer_reserve(b, count))
        return NULL;
    b->size += count;
    b->data[b->size] = 0;
    return b->data + b->size - count;
}

/* For a hot loop that writes several things at once: gives the end, with room for `at_most` bytes there. Then call
 * buffer_end_at() with the end of what was written. NULL when out of memory. */
static inline uint8_t *buffer_room(buffer *b, size_t at_most) {
    return (b->data && b->capacity - b->size > at_most) || buffer_reserve(b, at_most) ? b->data + b->size : NULL;
}

static inline void buffer_end_at(buffer *b, uint8_t *end) {
    b->size = (size_t)(end - b->data);
    *end = 0;
}

static inline void buffer_append(buffer *b, const void *bytes, size_t count) {
    uint8_t *to = count ? buffer_extend(b, count) : NULL;
    if (to)
        memcpy(to, bytes, count);
}

static inline void buffer_append_u8(buffer *b, uint8_t value) {
    buffer_append(b, &value, sizeof value);
}

static inline void buffer_append_le16(buffer *b, uint16_t value) {
    buffer_append(b, &value, sizeof value);
}

static inline void buffer_append_le32(buffer *b, uint32_t value) {
    buffer_append(b, &value, sizeof value);
}

static inline void buffer_append_le64(buffer *b, uint64_t value) {
    buffer_append(b, &value, sizeof value);
}

static inline void buffer_append_text(buffer *b, const char *text) {
    buffer_append(b, text, strlen(text));
}

void buffer_fill(buffer *b, uint8_t value, size_t count);
void buffer_printf(buffer *b, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(buffer *b, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Appends the arguments of the calling printf-like function, whose last named parameter is `format`. */
#define BUFFER_APPEND_ARGUMENTS(b, format) \
    do { \
        va_list arguments; \
        va_start(arguments, format); \
        buffer_vprintf(b, format, arguments); \
        va_end(arguments); \
    } while (0)

/* Borrowed until the next change. Never NULL. */
static inline const char *buffer_text(const buffer *b) {
    return b->data ? (const char *)b->data : "";
}

/* Keeps the first `size` bytes, and the memory. */
static inline void buffer_truncate(buffer *b, size_t size) {
    if (size < b->size) {
        b->size = size;
        b->data[size] = 0;
    }
}

void buffer_free(buffer *b);

#endif
