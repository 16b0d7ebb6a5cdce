#include "etl/write/record_writer.h"

#include "base/utf.h"

enum { MARKER = 0xC0, WPP_MARKER = 0x90, HAS_PEBS = 0x8000 };
enum { WPP_SEQUENCE = 1, WPP_GUID = 2, WPP_COMPONENT = 4, WPP_TIME = 0x18, WPP_IDS = 0x20, WPP_USUAL = 0x2A };

void etl_append_str(buffer *out, const char *text) {
    buffer_append_text(out, text ? text : "");
    buffer_append_u8(out, 0);
}

void etl_append_wstr(buffer *out, const char *text) {
    utf16_append_utf8(out, text ? text : "");
    buffer_append_le16(out, 0);
}

void etl_append_fixed_wstr(buffer *out, const char *text, size_t units) {
    size_t end = out->size + 2 * units;
    etl_append_wstr(out, text);
    buffer_truncate(out, end - 2);
    etl_pad_to(out, end);
}

static void append_type(buffer *out, const etl_record_spec *spec) {
    static const uint8_t types[][2] = {
        [ETL_HEADER_SYSTEM] = {0x01, 0x02},  [ETL_HEADER_COMPACT] = {0x03, 0x04},  [ETL_HEADER_PERFINFO] = {0x10, 0x11},
        [ETL_HEADER_CLASSIC] = {0x0A, 0x14}, [ETL_HEADER_INSTANCE] = {0x0B, 0x15}, [ETL_HEADER_EVENT] = {0x12, 0x13},
    };
    buffer_append_u8(out, types[spec->kind][spec->pointer_size == 8]);
    buffer_append_u8(out, MARKER);
}

static void append_ids(buffer *out, const etl_record_spec *spec) {
    buffer_append_le32(out, spec->tid);
    buffer_append_le32(out, spec->pid);
}

static void append_kernel_header(buffer *out, const etl_record_spec *spec, int64_t raw_ticks) {
    buffer_append_le16(out, (uint16_t)(spec->version | spec->counters.count << 8 | (spec->pebs_index ? HAS_PEBS : 0)));
    append_type(out, spec);
    buffer_append_le16(out, 0);
    buffer_append_le16(out, spec->hook);
    if (spec->kind != ETL_HEADER_PERFINFO)
        append_ids(out, spec);
    buffer_append_le64(out, raw_ticks);
    if (spec->kind == ETL_HEADER_SYSTEM)
        buffer_append_le64(out, 0);
    if (spec->pebs_index)
        buffer_append_le64(out, spec->pebs_index);
    buffer_append(out, spec->counters.items, 8 * spec->counters.count);
}

/* The 40 bytes that classic, instance and event headers share. */
static void append_provider_header(buffer *out, const etl_record_spec *spec, int64_t raw_ticks, uint32_t second_word) {
    buffer_append_le16(out, 0);
    append_type(out, spec);
    buffer_append_le32(out, second_word);
    append_ids(out, spec);
    buffer_append_le64(out, raw_ticks);
    buffer_append(out, &spec->provider, sizeof(guid));
}

static void append_classic_header(buffer *out, const etl_record_spec *spec, int64_t raw_ticks) {
    append_provider_header(out, spec, raw_ticks, spec->opcode | spec->level << 8 | spec->version << 16);
    buffer_fill(out, 0, spec->kind == ETL_HEADER_INSTANCE ? 32 : 8);
}

static void append_event_header(buffer *out, const etl_record_spec *spec, int64_t raw_ticks) {
    append_provider_header(out, spec, raw_ticks, spec->flags | (spec->items.count ? ETL_EVENT_HAS_ITEMS : 0));
    buffer_append_le16(out, spec->id);
    buffer_append(out, (uint8_t[]){spec->version, spec->channel, spec->level, spec->opcode}, 4);
    buffer_append_le16(out, spec->task);
    buffer_append_le64(out, spec->keywords);
    buffer_append_le64(out, 0);
    buffer_append(out, &spec->activity, sizeof(guid));
    for (size_t i = 0; i < spec->items.count; i++) {
        const etl_item *item = &spec->items.items[i];
        size_t padding = (8 - item->data.size % 8) % 8;
        buffer_append_le16(out, (uint16_t)(8 + item->data.size + padding));
        buffer_append_le16(out, item->type);
        buffer_append_le16(out, i + 1 < spec->items.count);
        buffer_append_le16(out, (uint16_t)item->data.size);
        buffer_append(out, item->data.data, item->data.size);
        buffer_fill(out, 0, padding);
    }
}

static void append_wpp_header(buffer *out, const etl_record_spec *spec, int64_t raw_ticks) {
    uint16_t flags = spec->flags ? spec->flags : WPP_USUAL;
    buffer_append_le32(out, (uint32_t)WPP_MARKER << 24);
    buffer_append_le16(out, spec->id);
    buffer_append_le16(out, flags | (spec->pointer_size == 8 ? 0x80 : 0x40));
    if (flags & WPP_SEQUENCE)
        buffer_append_le32(out, 0);
    if (flags & (WPP_GUID | WPP_COMPONENT))
        buffer_append(out, &spec->provider, flags & WPP_GUID ? sizeof(guid) : 4);
    if (flags & WPP_TIME)
        buffer_append_le64(out, raw_ticks);
    if (flags & WPP_IDS)
        append_ids(out, spec);
}

bool etl_record_append(buffer *out, const etl_record_spec *spec, int64_t raw_ticks) {
    size_t start = out->size;
    bool is_kernel = spec->kind <= ETL_HEADER_PERFINFO;
    if (is_kernel)
        append_kernel_header(out, spec, raw_ticks);
    else if (spec->kind == ETL_HEADER_EVENT)
        append_event_header(out, spec, raw_ticks);
    else if (spec->kind == ETL_HEADER_WPP)
        append_wpp_header(out, spec, raw_ticks);
    else
        append_classic_header(out, spec, raw_ticks);
    buffer_append(out, spec->payload.data, spec->payload.size);
    if (!out->failed)
        store_le16(out->data + start + (is_kernel ? 4 : 0), (uint16_t)(out->size - start));
    return out->size - start <= UINT16_MAX && spec->counters.count <= ETL_MAX_COUNTERS;
}
