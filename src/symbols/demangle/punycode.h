/* RFC 3492, in which Rust spells identifiers outside ASCII. */
#ifndef SYMBOLS_DEMANGLE_PUNYCODE_H
#define SYMBOLS_DEMANGLE_PUNYCODE_H

#include "base/buffer.h"

/* Appends UTF-8. The delimiter is '_'. It returns false and appends nothing if the text is invalid or very long. */
bool punycode_append(buffer *out, byte_span text);

#endif
