/* Writing the scalars of JSON. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/number.h"

#include <math.h>

/* Appends the text in quotes. What a terminal would act on is escaped, and a stray byte becomes U+FFFD. */
void json_append_string(buffer *out, const char *text, size_t size);

static inline void json_append_text(buffer *out, const char *text) {
    json_append_string(out, text, strlen(text));
}

/* Appends `null` for a value that is not finite. */
void json_append_real(buffer *out, double value);

/* The same where there is room for NUMBER_ROOM bytes. They return the end. */
static inline uint8_t *json_write_null(uint8_t *to) {
    static const uint8_t word[] = {'n', 'u', 'l', 'l'};
    memcpy(to, word, sizeof word);
    return to + sizeof word;
}

static inline uint8_t *json_write_real(uint8_t *to, double value) {
    return isfinite(value) ? number_write_real(to, value) : json_write_null(to);
}

/* Copies the name of a member with its punctuation. Both sides must have room for JSON_SHORT_NAME bytes at least,
 * since a copy of a fixed size needs no call. */
enum { JSON_SHORT_NAME = 16 };
static inline uint8_t *json_write_prepared(uint8_t *to, const uint8_t *text, size_t size) {
    if (size <= JSON_SHORT_NAME)
        memcpy(to, text, JSON_SHORT_NAME);
    else
        memcpy(to, text, size);
    return to + size;
}

#endif
