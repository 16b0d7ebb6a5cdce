#include "base/buffer.h"

#include "base/array.h"

#include <stdio.h>

bool buffer_reserve(buffer *b, size_t extra) {
    if (extra >= SIZE_MAX - b->size || !array_grow(&b->data, &b->capacity, b->size + extra + 1, 1)) {
        memory_fail();
        b->failed = true;
        return false;
    }
    b->data[b->size] = 0;
    return true;
}

void buffer_fill(buffer *b, uint8_t value, size_t count) {
    uint8_t *to = buffer_extend(b, count);
    if (to)
        memset(to, value, count);
}

void buffer_vprintf(buffer *b, const char *format, va_list arguments) {
    char first_try[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(first_try, sizeof first_try, format, arguments);
    char *to = length < 0 ? NULL : (char *)buffer_extend(b, (size_t)length);
    if (!to)
        b->failed = true;
    else if ((size_t)length < sizeof first_try)
        memcpy(to, first_try, (size_t)length);
    else
        vsnprintf(to, (size_t)length + 1, format, again);
    va_end(again);
}

void buffer_printf(buffer *b, const char *format, ...) {
    BUFFER_APPEND_ARGUMENTS(b, format);
}

void buffer_free(buffer *b) {
    free(b->data);
    *b = (buffer){0};
}
