/* Text encodings. All text inside etwperf is valid UTF-8; these calls make it so at the border. */
#ifndef BASE_UTF_H
#define BASE_UTF_H

#include "base/buffer.h"

enum { UTF_REPLACEMENT = 0xFFFD };

/* Reads one character at `*at`, which is below `end`, and steps past it. A stray byte gives UTF_REPLACEMENT. */
uint32_t utf8_next(const char **at, const char *end);

/* Returns how many of the last bytes start a character that the text does not finish. */
size_t utf8_unfinished_size(byte_span text);

void utf8_append(buffer *out, uint32_t character);

typedef enum { UTF_8, UTF_16LE, UTF_16BE } utf_encoding;

/* Converts to valid UTF-8, and returns how many stray bytes or lone surrogates became UTF_REPLACEMENT. */
size_t utf8_append_decoded(buffer *out, byte_span bytes, utf_encoding encoding);

/* The same for the little-endian UTF-16 of Windows. An odd last byte is ignored. */
void utf8_append_utf16(buffer *out, byte_span utf16);

/* For the 8-bit strings inside binary files, whose code page nothing records. What is valid UTF-8 stays, and any other
 * byte is taken as Latin-1. Text files go through os/text_reader.h instead. */
void utf8_append_bytes(buffer *out, byte_span bytes);

/* Whether a file starts with two ASCII characters in UTF-16. This only serves to explain why the file is refused. */
bool utf16_lacks_bom(byte_span start);
#define UTF16_WITHOUT_BOM "UTF-16 text without a byte order mark (BOM); save it as UTF-8, or as UTF-16 with a BOM"

/* Converts UTF-8 to little-endian UTF-16, without a terminator. */
void utf16_append_utf8(buffer *out, const char *text);

/* Returns how many terminal columns a character takes: 0, 1 or 2. */
int utf_width(uint32_t character);

/* True for what a terminal acts on instead of showing: control characters, and those that reorder text. */
bool utf_is_control(uint32_t character);

/* The lower-case form, for ASCII, Latin, Greek and Cyrillic. */
uint32_t utf_fold_case(uint32_t character);

#endif
