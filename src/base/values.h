/* Lists of uint64_t that are joined item by item, as the sums of two rows or stacks are. */
#ifndef BASE_VALUES_H
#define BASE_VALUES_H

#include "base/bits.h"

#include <stddef.h>
#include <string.h>

/* A value is a count that is added up, unless it has its bit here. Only the first 64 can have one. */
typedef struct {
    uint64_t maxima; /* The greater one is kept. */
    uint64_t reals;  /* It holds the bits of a double, which is added up. */
} value_rules;

/* These two are for a struct that holds nothing but uint64_t. */
#define VALUE_INDEX(type, member) (offsetof(type, member) / sizeof(uint64_t))
#define VALUE_BIT(type, member) (UINT64_C(1) << VALUE_INDEX(type, member))

static inline double value_as_real(uint64_t value) {
    double real;
    memcpy(&real, &value, sizeof real);
    return real;
}

static inline void value_add_real(uint64_t *into, double more) {
    double sum = value_as_real(*into) + more;
    memcpy(into, &sum, sizeof sum);
}

static inline void values_merge(value_rules rules, size_t count, uint64_t *into, const uint64_t *from) {
    size_t i = 0;
    for (; rules.maxima | rules.reals; i++, rules.maxima >>= 1, rules.reals >>= 1) {
        if (rules.reals & 1)
            value_add_real(&into[i], value_as_real(from[i]));
        else if (!(rules.maxima & 1))
            into[i] = saturating_add(into[i], from[i]);
        else if (from[i] > into[i])
            into[i] = from[i];
    }
    for (; i < count; i++)
        into[i] = saturating_add(into[i], from[i]);
}

#endif
