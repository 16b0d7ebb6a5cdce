/* Arithmetic on 64 bits that C lacks. */
#ifndef BASE_BITS_H
#define BASE_BITS_H

#include <stdint.h>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

/* `value` must not be 0. */
static inline unsigned leading_zeros(uint64_t value) {
#if defined(_MSC_VER) && !defined(__clang__)
    unsigned long top;
    _BitScanReverse64(&top, value);
    return 63 - (unsigned)top;
#else
    return (unsigned)__builtin_clzll(value);
#endif
}

static inline uint64_t saturating_add(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

#endif
