/* Decoding a payload by its schema. */
#include "base/filetime.h"
#include "base/number.h"
#include "base/utf.h"
#include "etl/switch_batch.h"
#include "events/describe/catalog.h"
#include "events/kernel.h"

#include <math.h>

typedef struct {
    event_catalog *catalog;
    const etl_record *record;
    const field_visitor *visitor;
    cursor payload;
    size_t decoded; /* How many bytes the visited fields took. */
    size_t budget;  /* Values left. Arrays of empty structs could otherwise go on for ever. */
} decoder;

static void emit(const decoder *d, event_field field) {
    d->visitor->on_field(d->visitor->context, &field);
}

static event_field text_value(const buffer *text) {
    return (event_field){.type = FIELD_TEXT, .bytes = {(const uint8_t *)buffer_text(text), text->size}};
}

/* A time of 0 was never set. */
static event_field no_time(void) {
    return (event_field){.type = FIELD_REAL, .real_value = (double)NAN};
}

static event_field real_value(double value) {
    return (event_field){.type = FIELD_REAL, .real_value = value};
}

static size_t read_extent(decoder *d, extent e) {
    if (e.kind == EXTENT_PREFIXED)
        return cursor_u16(&d->payload);
    /* No payload holds more than the cap, so a capped claim still fails. */
    return e.kind == EXTENT_OF_FIELD ? (size_t)MIN_OF(d->catalog->values[e.value], UINT16_MAX) : e.value;
}

/* Text ends at its first zero, whatever room it was given. */
static event_field decode_text(buffer *text, byte_span bytes, bool is_wide) {
    cursor c = cursor_over(bytes.data, bytes.size);
    if (is_wide)
        utf8_append_utf16(text, cursor_wstr(&c));
    else
        utf8_append_bytes(text, cursor_str(&c));
    return text_value(text);
}

static event_field read_text(decoder *d, const schema_field *field) {
    cursor *c = &d->payload;
    bool is_wide = field->type == IN_WSTR || field->type == IN_COUNTED_WSTR;
    size_t unit = is_wide ? 2 : 1;
    byte_span bytes;
    if (field->type == IN_COUNTED_WSTR || field->type == IN_COUNTED_STR)
        bytes = cursor_bytes(c, cursor_u16(c));
    else if (field->length.kind)
        bytes = cursor_bytes(c, unit * read_extent(d, field->length));
    else if (cursor_remaining(c) < unit)
        bytes = cursor_bytes(c, unit);
    else
        bytes = is_wide ? cursor_wstr(c) : cursor_str(c);
    return decode_text(&d->catalog->text, bytes, is_wide);
}

static event_field read_binary(decoder *d, const schema_field *field) {
    size_t size = field->type == IN_COUNTED_BINARY ? cursor_u16(&d->payload) : read_extent(d, field->length);
    if (field->type == IN_BINARY && !field->length.kind)
        size = field->out == OUT_IPV6 ? 16 : cursor_remaining(&d->payload);
    byte_span bytes = cursor_bytes(&d->payload, size);
    if (field_text_address(&d->catalog->text, field->out, bytes))
        return text_value(&d->catalog->text);
    return (event_field){.type = FIELD_BINARY, .bytes = bytes};
}

static event_field read_integer(decoder *d, const schema_field *field) {
    buffer *text = &d->catalog->text;
    size_t size = in_type_size(field->type) ? in_type_size(field->type) : d->record->pointer_size;
    byte_span bytes = cursor_bytes(&d->payload, size);
    uint64_t value = 0;
    memcpy(&value, bytes.data, bytes.size);
    d->catalog->values[field->slot] = value;
    if ((field->map && field_text_mapped(text, field->map, value)) || field_text_address(text, field->out, bytes))
        return text_value(text);
    if (field->out == OUT_STRING && size <= 2)
        return decode_text(text, bytes, size == 2);
    if (field->type == IN_BOOL32 || field->out == OUT_BOOLEAN)
        return (event_field){.type = FIELD_BOOLEAN, .unsigned_value = value != 0};
    if (field->out == OUT_PORT && size == 2)
        value = (value >> 8 | value << 8) & 0xFFFF;
    if (field_shows_as_hex(field) || !field_is_signed(field))
        return (event_field){.type = field_shows_as_hex(field) ? FIELD_HEX : FIELD_UNSIGNED, .unsigned_value = value};
    return (event_field){.type = FIELD_SIGNED, .signed_value = sign_extended(value, size)};
}

static event_field read_real(cursor *c, bool is_double) {
    uint64_t bits = is_double ? cursor_u64(c) : cursor_u32(c);
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &bits, sizeof narrow);
    return (event_field){.type = FIELD_REAL, .real_value = is_double ? wide : (double)narrow};
}

/* This handles the types that come as text, and those that cannot be read. */
static void read_formatted(decoder *d, uint8_t type, buffer *text) {
    cursor *c = &d->payload;
    if (type == IN_GUID) {
        char formatted[GUID_TEXT_SIZE];
        guid value = cursor_guid(c);
        guid_format(&value, formatted);
        buffer_append_text(text, formatted);
    } else if (type == IN_FILETIME) {
        uint64_t time = cursor_u64(c);
        buffer_append_text(text, time ? filetime_format(time).text : "");
    } else if (type == IN_SYSTEMTIME) {
        field_text_system_time(text, c);
    } else if (type == IN_SID) {
        field_text_sid(text, c);
    } else if (type == IN_TOKEN_SID) {
        if (cursor_skip_to_sid(c, d->record->pointer_size))
            field_text_sid(text, c);
    } else if (type != IN_NULL) {
        cursor_fail(c);
    }
}

static event_field read_scalar(decoder *d, const schema_field *field) {
    buffer_truncate(&d->catalog->text, 0);
    uint8_t type = field->type;
    if (field_is_integer(field))
        return read_integer(d, field);
    if (type == IN_WSTR || type == IN_STR || type == IN_COUNTED_WSTR || type == IN_COUNTED_STR)
        return read_text(d, field);
    if (type == IN_BINARY || type == IN_COUNTED_BINARY)
        return read_binary(d, field);
    if (type == IN_FLOAT || type == IN_DOUBLE)
        return read_real(&d->payload, type == IN_DOUBLE);
    if (type == IN_TICKS)
        return real_value(catalog_time_s(d->catalog, cursor_u64(&d->payload)));
    if (type == IN_DURATION)
        return real_value(catalog_duration_s(d->catalog, cursor_u64(&d->payload)));
    read_formatted(d, type, &d->catalog->text);
    if ((type == IN_FILETIME || type == IN_SYSTEMTIME) && !d->catalog->text.size)
        return no_time();
    return text_value(&d->catalog->text);
}

/* Visits a value that has just been read, if that went well. */
static void emit_read(decoder *d, const char *name, event_field value) {
    if (d->payload.failed)
        return;
    value.name = name;
    d->decoded = d->payload.pos;
    emit(d, value);
}

static void visit_switch_batch(decoder *d, const char *name) {
    uint64_t ticks = cursor_u64(&d->payload);
    d->payload = etl_batch_entries(d->record);
    if (d->payload.failed)
        return;
    emit_read(d, name, (event_field){.type = FIELD_ARRAY});
    for (uint32_t step, old_tid; etl_batch_read_entry(&d->payload, &step, &old_tid);) {
        ticks += step;
        emit(d, (event_field){.type = FIELD_STRUCT});
        emit_read(d, "time_s", real_value(catalog_time_s(d->catalog, ticks)));
        emit(d, (event_field){.name = "old_tid", .type = FIELD_UNSIGNED, .unsigned_value = old_tid});
        emit(d, (event_field){.type = FIELD_END});
    }
    emit(d, (event_field){.type = FIELD_END});
}

// NOLINTBEGIN(misc-no-recursion): no schema is deeper than SCHEMA_MAX_DEPTH.
static void visit_fields(decoder *d, const schema_field *field);

static void visit_value(decoder *d, const schema_field *field, const char *name) {
    if (!d->budget--) {
        cursor_fail(&d->payload);
    } else if (field->type == IN_STRUCT) {
        emit(d, (event_field){.name = name, .type = FIELD_STRUCT});
        visit_fields(d, field->members);
        emit(d, (event_field){.type = FIELD_END});
    } else if (field->type == IN_SWITCH_BATCH) {
        visit_switch_batch(d, name);
    } else {
        emit_read(d, name, read_scalar(d, field));
    }
}

static void visit_array(decoder *d, const schema_field *field) {
    size_t count = read_extent(d, field->count);
    if (field->out == OUT_STRING && (field->type == IN_U8 || field->type == IN_U16)) {
        byte_span characters = cursor_bytes(&d->payload, count * in_type_size(field->type));
        buffer_truncate(&d->catalog->text, 0);
        emit_read(d, field->name, decode_text(&d->catalog->text, characters, field->type == IN_U16));
        return;
    }
    if (d->payload.failed)
        return;
    emit_read(d, field->name, (event_field){.type = FIELD_ARRAY});
    for (size_t i = 0;
         !d->payload.failed && (field->count.kind == EXTENT_REST ? cursor_remaining(&d->payload) : i < count); i++)
        visit_value(d, field, NULL);
    emit(d, (event_field){.type = FIELD_END});
}

static void visit_fields(decoder *d, const schema_field *field) {
    for (; field && !d->payload.failed; field = field->next) {
        if (field->is_optional && !cursor_remaining(&d->payload))
            return;
        if (!d->budget--) {
            cursor_fail(&d->payload);
        } else if (!field->name) {
            read_scalar(d, field);
            d->decoded = d->payload.failed ? d->decoded : d->payload.pos;
        } else if (field->count.kind) {
            visit_array(d, field);
        } else {
            visit_value(d, field, field->name);
        }
    }
}
// NOLINTEND(misc-no-recursion)

static void visit_words(const decoder *d, const char *name, field_type type, byte_span words, size_t word_size) {
    emit(d, (event_field){.name = name, .type = FIELD_ARRAY});
    for (size_t at = 0; at + word_size <= words.size; at += word_size)
        emit(d, (event_field){.type = type, .unsigned_value = load_pointer(words.data + at, word_size)});
    emit(d, (event_field){.type = FIELD_END});
}

static void visit_header_values(const decoder *d, const event_schema *schema) {
    const etl_record *record = d->record;
    byte_span counters = etl_record_item(record, ETL_ITEM_COUNTERS);
    if (record->counter_count) {
        counters.size = (size_t)8 * record->counter_count;
        counters.data = record->bytes + record->payload_at - counters.size;
    }
    if (counters.size)
        visit_words(d, schema->extra_names[EXTRA_COUNTERS], FIELD_UNSIGNED, counters, 8);
    byte_span wide = etl_record_item(record, ETL_ITEM_STACK_64);
    byte_span stack = wide.data ? wide : etl_record_item(record, ETL_ITEM_STACK_32);
    if (stack.size > 8) /* A match id comes first. */
        visit_words(d, schema->extra_names[EXTRA_STACK], FIELD_HEX, (byte_span){stack.data + 8, stack.size - 8},
                    wide.data ? 8 : 4);
}

fields_status event_visit_fields(event_catalog *catalog, const etl_record *record, const field_visitor *visitor) {
    static const schema_field message = {.name = "message", .type = IN_WSTR};
    const event_schema *schema = catalog_schema_of(catalog, record);
    decoder d = {.catalog = catalog, .record = record, .visitor = visitor, .payload = etl_record_payload(record)};
    d.budget = (d.payload.size + SCHEMA_MAX_FIELDS / 4) * 4 * SCHEMA_MAX_DEPTH;
    memset(catalog->values, 0, schema->field_count * sizeof *catalog->values);
    bool is_message = record->kind == ETL_HEADER_EVENT && (etl_record_descriptor(record).flags & ETL_EVENT_STRING_ONLY);
    visit_fields(&d, is_message ? &message : schema->fields);
    visit_header_values(&d, schema);
    if (d.decoded < d.payload.size)
        emit(&d, (event_field){.name = schema->extra_names[EXTRA_UNDECODED],
                               .type = FIELD_BINARY,
                               .bytes = {d.payload.data + d.decoded, d.payload.size - d.decoded}});
    if (d.payload.failed)
        return FIELDS_MALFORMED;
    return is_message ? FIELDS_DECODED : schema->status;
}
