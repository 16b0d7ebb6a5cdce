/* Values that are shown as text. */
#include "base/text.h"
#include "events/describe/schema.h"

#include <inttypes.h>

enum { FAMILY_IPV4 = 2, FAMILY_IPV6 = 23 };

static unsigned load_be16(const uint8_t *bytes) {
    return (unsigned)bytes[0] << 8 | bytes[1];
}

void field_text_sid(buffer *out, cursor *c) {
    uint8_t revision = cursor_u8(c);
    size_t count = cursor_u8(c);
    byte_span rest = cursor_bytes(c, 6 + 4 * count);
    if (c->failed)
        return;
    uint64_t authority = 0;
    for (size_t i = 0; i < 6; i++)
        authority = authority << 8 | rest.data[i];
    buffer_printf(out, "S-%u-%" PRIu64, revision, authority);
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "-%" PRIu32, load_le32(rest.data + 6 + 4 * i));
}

/* No zone is stated, since a SYSTEMTIME does not say whether it is local. */
void field_text_system_time(buffer *out, cursor *c) {
    unsigned parts[8];
    bool is_set = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i] = cursor_u16(c);
        is_set |= parts[i] != 0;
    }
    if (!c->failed && is_set)
        buffer_printf(out, "%04u-%02u-%02uT%02u:%02u:%02u.%03u", parts[0], parts[1], parts[3], parts[4], parts[5],
                      parts[6], parts[7]);
}

static void append_ipv4(buffer *out, const uint8_t *bytes) {
    buffer_printf(out, "%u.%u.%u.%u", bytes[0], bytes[1], bytes[2], bytes[3]);
}

/* The longest run of two or more zero groups becomes "::". */
static void append_ipv6(buffer *out, const uint8_t *bytes) {
    size_t gap_start = 8;
    size_t gap_end = 8;
    for (size_t i = 0, run = 0; i < 8; i++) {
        run = load_be16(bytes + 2 * i) ? 0 : run + 1;
        if (run >= 2 && run > gap_end - gap_start) {
            gap_start = i + 1 - run;
            gap_end = i + 1;
        }
    }
    for (size_t i = 0; i < 8; i++) {
        if (i == gap_start)
            buffer_append_text(out, "::");
        else if (i < gap_start || i >= gap_end)
            buffer_printf(out, "%s%x", i && i != gap_end ? ":" : "", load_be16(bytes + 2 * i));
    }
}

bool field_text_address(buffer *out, out_type type, byte_span bytes) {
    unsigned family = type == OUT_SOCKET_ADDRESS && bytes.size >= 8 ? load_le16(bytes.data) : 0;
    if (type == OUT_IPV4 && bytes.size == 4) {
        append_ipv4(out, bytes.data);
    } else if (type == OUT_IPV6 && bytes.size == 16) {
        append_ipv6(out, bytes.data);
    } else if (family == FAMILY_IPV4) {
        append_ipv4(out, bytes.data + 4);
        buffer_printf(out, ":%u", load_be16(bytes.data + 2));
    } else if (family == FAMILY_IPV6 && bytes.size >= 24) {
        buffer_append_u8(out, '[');
        append_ipv6(out, bytes.data + 8);
        buffer_printf(out, "]:%u", load_be16(bytes.data + 2));
    } else {
        return false;
    }
    return true;
}

bool field_text_mapped(buffer *out, const value_map *map, uint64_t value) {
    uint64_t unnamed = value;
    for (size_t i = 0; i < map->count; i++) {
        const value_name *item = &map->items[i];
        if (item->value == value && unnamed == value) {
            buffer_append_text(out, item->text);
            return true;
        }
        if (map->is_bits && (item->value & value) == item->value && (item->value & unnamed)) {
            text_join(out, "|", item->text);
            unnamed &= ~item->value;
        }
    }
    if (unnamed && unnamed != value)
        buffer_printf(out, "|0x%" PRIx64, unnamed);
    return unnamed != value;
}
