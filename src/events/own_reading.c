#include "events/own_reading.h"

#include "base/text.h"
#include "events/own_events.h"

static const guid own_provider = OWN_PROVIDER;

bool is_own_event(const etl_record *record, const char *event_name) {
    if (!etl_record_is_from(record, &own_provider))
        return false;
    byte_span schema = etl_record_item(record, ETL_ITEM_TRACELOGGING_SCHEMA);
    if (!schema.data)
        return false;
    /* The event's name follows the schema's size and a chain of tags. */
    cursor c = cursor_over(schema.data, schema.size);
    cursor_skip(&c, 2);
    while (cursor_u8(&c) & 0x80)
        continue;
    return span_equals_text(cursor_str(&c), event_name);
}

bool is_own_reading(const etl_record *record) {
    return is_own_event(record, OWN_EVENT_READING);
}

bool decode_own_reading(const etl_record *record, own_reading *out) {
    cursor c = etl_record_payload(record);
    out->start_time = cursor_u64(&c);
    out->end_time = cursor_u64(&c);
    out->process = cursor_str(&c);
    out->pid = cursor_u32(&c);
    out->name = cursor_str(&c);
    out->count = cursor_u64(&c);
    return !c.failed && out->start_time <= out->end_time && out->name.size;
}
