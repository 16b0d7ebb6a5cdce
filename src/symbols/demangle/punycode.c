#include "symbols/demangle/punycode.h"

#include "base/text.h"
#include "symbols/demangle/demangle.h"

enum { BASE = 36, LOWEST_THRESHOLD = 1, HIGHEST_THRESHOLD = 26, SKEW = 38, FIRST_DAMPING = 700, FIRST_BIAS = 72 };
enum { MAX_CHARACTERS = 256 };

/* Returns UINT32_MAX if the number is invalid. */
static uint32_t take_delta(byte_span text, size_t *at, uint32_t bias) {
    uint64_t delta = 0;
    uint64_t weight = 1;
    for (uint32_t k = BASE; *at < text.size && weight <= UINT32_MAX; k += BASE) {
        char c = (char)text.data[(*at)++];
        if (!is_digit(c) && (c < 'a' || c > 'z'))
            break;
        uint32_t digit = (uint32_t)(is_digit(c) ? c - '0' + 26 : c - 'a');
        uint32_t threshold = k <= bias ? LOWEST_THRESHOLD : MIN_OF(k - bias, HIGHEST_THRESHOLD);
        delta += digit * weight;
        if (digit < threshold)
            return (uint32_t)MIN_OF(delta, UINT32_MAX);
        weight *= BASE - threshold;
    }
    return UINT32_MAX;
}

static uint32_t next_bias(uint32_t delta, uint32_t count, bool is_first) {
    delta /= is_first ? FIRST_DAMPING : 2;
    delta += delta / count;
    uint32_t k = 0;
    for (; delta > (BASE - LOWEST_THRESHOLD) * HIGHEST_THRESHOLD / 2; k += BASE)
        delta /= BASE - LOWEST_THRESHOLD;
    return k + BASE * delta / (delta + SKEW);
}

bool punycode_append(buffer *out, byte_span text) {
    uint32_t characters[MAX_CHARACTERS];
    size_t at = text.size;
    while (at && text.data[at - 1] != '_')
        at--;
    if (at > MAX_CHARACTERS)
        return false;
    uint32_t count = 0;
    for (; count + 1 < at; count++)
        characters[count] = text.data[count];
    uint32_t bias = FIRST_BIAS;
    for (uint64_t place = 0, character = 0x80; at < text.size; place++) {
        uint32_t delta = take_delta(text, &at, bias);
        bias = next_bias(delta, ++count, place == 0);
        character += (place + delta) / count;
        place = (place + delta) % count;
        if (count > MAX_CHARACTERS || !demangle_is_printable(character))
            return false;
        memmove(characters + place + 1, characters + place, (count - 1 - (size_t)place) * sizeof *characters);
        characters[place] = (uint32_t)character;
    }
    for (uint32_t i = 0; i < count; i++)
        utf8_append(out, characters[i]);
    return true;
}
