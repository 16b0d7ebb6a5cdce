#include "base/cursor.h"

#include "base/bits.h"

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#endif

static byte_span take_terminated(cursor *c, size_t length, size_t terminator_size) {
    byte_span text = {c->data + c->pos, length};
    size_t remaining = cursor_remaining(c);
    c->pos += length + terminator_size < remaining ? length + terminator_size : remaining;
    return text;
}

byte_span cursor_str(cursor *c) {
    const uint8_t *start = c->data + c->pos;
    size_t remaining = cursor_remaining(c);
    const uint8_t *zero = remaining ? memchr(start, 0, remaining) : NULL;
    return take_terminated(c, zero ? (size_t)(zero - start) : remaining, 1);
}

/* Names of .NET methods, of which a trace has many, run to hundreds of bytes. So whole blocks are searched first. */
byte_span cursor_wstr(cursor *c) {
    const uint8_t *start = c->data + c->pos;
    size_t remaining = cursor_remaining(c);
    size_t length = 0;
#if defined(__SSE2__) || defined(_M_X64)
    for (size_t end = remaining & ~(size_t)15; length < end; length += 16) {
        __m128i block = _mm_loadu_si128((const void *)(start + length));
        unsigned zeros = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi16(block, _mm_setzero_si128()));
        if (zeros) {
            length += 63 - leading_zeros(zeros & (0 - zeros));
            c->pos += length + 2;
            return (byte_span){start, length};
        }
    }
#else
    for (size_t end = remaining & ~(size_t)7; length < end; length += 8)
        if ((load_le64(start + length) - 0x0001000100010001u) & ~load_le64(start + length) & 0x8000800080008000u)
            break;
#endif
    while (length + 2 <= remaining && load_le16(start + length))
        length += 2;
    return take_terminated(c, length, 2);
}
