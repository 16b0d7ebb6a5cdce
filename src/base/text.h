/* Comparing, matching and cutting UTF-8 strings, the same in every locale. "nocase" ignores letter case. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/arena.h"
#include "base/buffer.h"

typedef struct {
    const char **items;
    size_t count;
} text_list;

static inline bool text_equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline bool span_equals_text(byte_span bytes, const char *text) {
    return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

int text_compare_nocase(const char *a, const char *b);

static inline bool text_equal_nocase(const char *a, const char *b) {
    return text_compare_nocase(a, b) == 0;
}

bool text_starts_with_nocase(const char *text, const char *prefix);
bool text_ends_with_nocase(const char *text, const char *suffix);
void text_append_lower(buffer *out, const char *text);

/* `*` stands for any text and `?` for one character. Ignores case. */
bool text_matches_glob(const char *text, const char *pattern);

/* Returns the part of `path` after its last slash or backslash. */
const char *text_file_name(const char *path);

/* Cuts at `separator`, trims spaces and drops empty items. The list is empty when out of memory. */
text_list text_split(arena *memory, const char *text, char separator);

/* Appends `separator` unless `out` is empty, then `item`. */
void text_join(buffer *out, const char *separator, const char *item);

/* Appends `text` with what a terminal would act on written out, as in \x1b. */
void text_append_printable(buffer *out, const char *text);

void text_append_hex(buffer *out, byte_span bytes);

/* Finds the likeliest meaning of a mistyped word: start with `{.typed = word}`, offer every candidate, read `best`. */
typedef struct {
    const char *typed;
    const char *best; /* NULL if nothing is close. */
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *s, const char *candidate);

/* Appends " (did you mean 'BEST'?)" if there is one. */
void suggestion_append(buffer *out, const suggestion *s);

/* Counts the edits that turn one word into the other, ignoring case. Only their first 63 bytes count. */
size_t text_edit_distance(const char *a, const char *b);

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline char hex_digit(unsigned value) {
    return "0123456789abcdef"[value & 15];
}

/* -1 if `c` is no hex digit. */
static inline int hex_value(char c) {
    if (is_digit(c))
        return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

#endif
