/* Writing the scalars of JSON. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/buffer.h"

/* Appends the text in quotes. What a terminal would act on is escaped, and a stray byte becomes U+FFFD. */
void json_append_string(buffer *out, const char *text, size_t size);

static inline void json_append_text(buffer *out, const char *text) {
    json_append_string(out, text, strlen(text));
}

/* Appends `null` for a value that is not finite. */
void json_append_real(buffer *out, double value);

#endif
