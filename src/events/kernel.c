#include "events/kernel.h"

static void skip_sid(cursor *c, size_t pointer_size) {
    if (!cursor_skip_to_sid(c, pointer_size))
        return;
    cursor_skip(c, 1);
    size_t authorities = cursor_u8(c);
    cursor_skip(c, 6 + 4 * authorities);
}

bool decode_process(const etl_record *record, process_payload *out) {
    size_t width = record->pointer_size;
    cursor c = etl_record_payload(record);
    *out = (process_payload){0};
    cursor_skip(&c, width);
    out->pid = cursor_u32(&c);
    out->parent_pid = cursor_u32(&c);
    cursor_skip(&c, 4);
    out->exit_status = cursor_u32(&c);
    cursor_skip(&c, (record->version >= 3 ? width : 0) + (record->version >= 4 ? 4 : 0));
    skip_sid(&c, width);
    out->name = cursor_str(&c);
    if (record->version >= 2)
        out->command_line = cursor_wstr(&c);
    return !c.failed;
}

static bool decode_ids_and_name(const etl_record *record, size_t name_at, thread_payload *out) {
    cursor c = etl_record_payload(record);
    *out = (thread_payload){0};
    out->pid = cursor_u32(&c);
    out->tid = cursor_u32(&c);
    if (c.size > name_at) {
        cursor_seek(&c, name_at);
        out->name = cursor_wstr(&c);
    }
    return !c.failed;
}

bool decode_thread(const etl_record *record, thread_payload *out) {
    return decode_ids_and_name(record, record->version >= 3 ? 16 + 7u * record->pointer_size : SIZE_MAX, out);
}

bool decode_thread_name(const etl_record *record, thread_payload *out) {
    return decode_ids_and_name(record, 8, out);
}

bool decode_image(const etl_record *record, image_payload *out) {
    size_t width = record->pointer_size;
    cursor c = etl_record_payload(record);
    *out = (image_payload){0};
    out->base = cursor_pointer(&c, width);
    out->size = cursor_pointer(&c, record->version ? width : 4);
    out->pid = record->version ? cursor_u32(&c) : etl_record_pid(record);
    if (record->version >= 2) {
        out->checksum = cursor_u32(&c);
        out->timestamp = cursor_u32(&c);
        cursor_skip(&c, 4 + width + 16);
    }
    out->path = cursor_wstr(&c);
    return !c.failed;
}

bool decode_interval(const etl_record *record, interval_payload *out) {
    cursor c = etl_record_payload(record);
    out->source = cursor_u32(&c);
    out->interval = cursor_u32(&c);
    out->old_interval = cursor_u32(&c);
    out->name = cursor_wstr(&c);
    return !c.failed;
}
