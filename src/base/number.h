/* Numbers as text, with a point for decimals whatever locale the host program has set. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "base/buffer.h"

void number_append_u64(buffer *out, uint64_t value);
void number_append_i64(buffer *out, int64_t value);

/* `value` must be finite. It is written in few digits that read back as the same value. */
void number_append_real(buffer *out, double value);

/* These write the same where there is room for NUMBER_ROOM bytes, any of which they may change, and return the end. */
enum { NUMBER_ROOM = 32 };
uint8_t *number_write_u64(uint8_t *to, uint64_t value);
uint8_t *number_write_i64(uint8_t *to, int64_t value);
uint8_t *number_write_real(uint8_t *to, double value);

/* It is written as in 0x1f. */
uint8_t *number_write_hex(uint8_t *to, uint64_t value);

/* Rounds to whole nanoseconds. Finer digits are noise, and number_append_real() is many times as fast without them. */
double number_to_nanoseconds(double seconds);

/* `value` must be finite. */
void number_append_fixed(buffer *out, double value, int decimals);

/* Returned by value, so that it can stand in a printf call: number_grouped(n).text */
typedef struct {
    char text[48];
} number_text;

/* Returns text such as "1,234,567". */
number_text number_grouped(uint64_t value);

/* "1 slice", "1,200 slices". `plural` may be NULL if it is `singular` with an s. */
number_text number_of(uint64_t count, const char *singular, const char *plural);

/* "12.3%", or "<0.1%" for a small part that is not nothing. */
number_text number_share(double part, double whole);

/* All of `text` must be decimal digits, or hex digits after 0x. */
bool number_parse_u64(const char *text, uint64_t *out);

/* Reads a decimal number without a sign at `*at`, and steps past it. False if there is none. */
bool number_scan_real(const char **at, double *out);

/* "1.5", "1.5s", "250ms", "40us", "10ns" or "2min". */
bool number_parse_seconds(const char *text, double *out);

#endif
