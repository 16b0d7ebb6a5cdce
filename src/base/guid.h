/* GUIDs, laid out as in a file. */
#ifndef BASE_GUID_H
#define BASE_GUID_H

#include "base/bytes.h"

/* Write one in printed order: {0x3d6fa8d0, 0xfe05, 0x11d0, {0x9d, 0xda, ...}}. */
typedef struct {
    uint32_t data1;
    uint16_t data2;
    uint16_t data3;
    uint8_t data4[8];
} guid;

_Static_assert(sizeof(guid) == 16, "a guid has no padding");

enum { GUID_TEXT_SIZE = 37 };

static inline guid guid_load(const void *from) {
    guid value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* Either side may be unaligned bytes of a file. */
static inline bool guid_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(guid)) == 0;
}

/* Writes it in lower case, with dashes and no braces. */
void guid_format(const guid *value, char text[GUID_TEXT_SIZE]);

/* Accepts either case, with or without braces. */
bool guid_parse(const char *text, guid *out);

#endif
