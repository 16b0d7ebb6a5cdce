/* Numbers that look random and are the same on every run and system, for simulated data. This is SplitMix64. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stdint.h>

/* Start with any seed. */
typedef struct {
    uint64_t state;
} random_source;

/* Every bit of the result depends on all of these. */
static inline uint64_t random_mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

static inline uint64_t random_next(random_source *source) {
    return random_mix(source->state += 0x9E3779B97F4A7C15u);
}

/* `limit` must be above 0. */
static inline uint32_t random_below(random_source *source, uint32_t limit) {
    return (uint32_t)((random_next(source) >> 32) * limit >> 32);
}

#endif
