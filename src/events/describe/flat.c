#include "events/describe/flat.h"

#include "base/json.h"
#include "base/text.h"
#include "etl/record_header.h"

typedef enum { FORM_NOT_FLAT, FORM_HIDDEN, FORM_UNSIGNED, FORM_SIGNED, FORM_HEX, FORM_TIME, FORM_DURATION } value_form;

typedef struct {
    byte_span opening; /* It has the name in quotes, after a comma unless the field is the first. */
    const value_map *map;
    size_t size; /* It is 1, 2, 4 or 8. */
    value_form form;
    bool is_optional;
    bool takes_the_rest; /* It is an array that runs to the payload's end. */
} flat_field;

typedef struct {
    bool has_ids;
    size_t count; /* It is 0 unless every field is flat. */
    flat_field fields[];
} flat_layout;

static value_form form_of(const schema_field *field) {
    bool is_time = field->type == IN_TICKS || field->type == IN_DURATION;
    if (!is_time && !field_is_integer(field))
        return FORM_NOT_FLAT;
    if (!field->name)
        return field->count.kind ? FORM_NOT_FLAT : FORM_HIDDEN;
    bool is_plain = field->out == OUT_DEFAULT || field->out == OUT_HEX || field->out == OUT_CODE_POINTER;
    if (!is_plain || field->type == IN_BOOL32 ||
        (field->count.kind && (field->count.kind != EXTENT_REST || field->map)))
        return FORM_NOT_FLAT;
    if (is_time)
        return field->type == IN_TICKS ? FORM_TIME : FORM_DURATION;
    return field_shows_as_hex(field) ? FORM_HEX : field_is_signed(field) ? FORM_SIGNED : FORM_UNSIGNED;
}

static byte_span prepare_opening(event_catalog *catalog, const char *name, bool is_first) {
    buffer *text = &catalog->text;
    buffer_truncate(text, 0);
    buffer_append(text, ",", !is_first);
    json_append_text(text, name);
    buffer_append_u8(text, ':');
    size_t size = text->size;
    buffer_fill(text, 0, JSON_SHORT_NAME);
    const uint8_t *copy = text->failed ? NULL : arena_copy(&catalog->store.memory, text->data, text->size);
    return (byte_span){copy, size};
}

static size_t count_if_flat(const schema_field *field) {
    size_t count = 0;
    for (; field; field = field->next, count++)
        if (form_of(field) == FORM_NOT_FLAT)
            return 0;
    return count;
}

/* NULL when out of memory. */
static NEVER_INLINE const flat_layout *add_layout(event_catalog *catalog, const schema_field *field,
                                                  size_t pointer_size, uint64_t key) {
    size_t count = count_if_flat(field);
    flat_layout *layout = arena_alloc(&catalog->store.memory, sizeof *layout + count * sizeof *layout->fields);
    if (!layout || !id_map_set(&catalog->flat_layouts, key, layout))
        return NULL;
    for (bool is_first = true; layout->count < count; field = field->next) {
        flat_field *flat = &layout->fields[layout->count++];
        *flat = (flat_field){.form = form_of(field),
                             .is_optional = field->is_optional,
                             .takes_the_rest = field->count.kind == EXTENT_REST};
        flat->size = !field_is_integer(field)    ? 8
                     : in_type_size(field->type) ? in_type_size(field->type)
                                                 : pointer_size;
        if (!field->name)
            continue;
        flat->map = field_is_integer(field) ? field->map : NULL;
        flat->opening = prepare_opening(catalog, field->name, is_first);
        if (!flat->opening.data) {
            layout->count = 0;
            break;
        }
        layout->has_ids |= text_equal(field->name, "pid") || text_equal(field->name, "tid");
        is_first = false;
    }
    return layout;
}

/* NULL if the record is not flat. A schema that is replaced gets other fields, so no layout goes stale. */
static const flat_layout *layout_of(event_catalog *catalog, const event_schema *schema, const etl_record *record) {
    if (!schema->fields || (record->pointer_size != 4 && record->pointer_size != 8))
        return NULL;
    uint64_t key = (uint64_t)(uintptr_t)schema->fields + record->pointer_size;
    const flat_layout *layout = id_map_get(&catalog->flat_layouts, key);
    layout = layout ? layout : add_layout(catalog, schema->fields, record->pointer_size, key);
    return layout && layout->count ? layout : NULL;
}

static NEVER_INLINE bool append_mapped(event_catalog *catalog, const flat_field *field, uint64_t value, buffer *out) {
    buffer_truncate(&catalog->text, 0);
    if (!field_text_mapped(&catalog->text, field->map, value))
        return false;
    buffer_append(out, field->opening.data, field->opening.size);
    json_append_string(out, buffer_text(&catalog->text), catalog->text.size);
    return true;
}

static ALWAYS_INLINE uint64_t load_value(const flat_field *field, const uint8_t *bytes) {
    if (field->size >= 4)
        return field->size == 8 ? load_le64(bytes) : load_le32(bytes);
    return field->size == 2 ? load_le16(bytes) : *bytes;
}

static ALWAYS_INLINE uint8_t *write_value(const event_catalog *catalog, const flat_field *field, uint64_t value,
                                          uint8_t *to) {
    if (field->form == FORM_HEX)
        return flat_write_hex(to, value);
    if (field->form == FORM_UNSIGNED)
        return number_write_u64(to, value);
    if (field->form == FORM_SIGNED)
        return number_write_i64(to, sign_extended(value, field->size));
    return json_write_real(to, field->form == FORM_TIME ? catalog_time_s(catalog, value)
                                                        : catalog_duration_s(catalog, value));
}

/* `items` holds a whole number of them. */
static void append_array(const event_catalog *catalog, const flat_field *field, byte_span items, buffer *out) {
    uint8_t *to = buffer_room(out, field->opening.size + (items.size / field->size + 1) * FLAT_VALUE_ROOM);
    if (!to)
        return;
    to = json_write_prepared(to, field->opening.data, field->opening.size);
    *to++ = '[';
    for (size_t at = 0; at < items.size; at += field->size) {
        to = write_value(catalog, field, load_value(field, items.data + at), to);
        *to++ = ',';
    }
    to -= items.size > 0;
    *to++ = ']';
    buffer_end_at(out, to);
}

static ALWAYS_INLINE void append_number(event_catalog *catalog, const flat_field *field, uint64_t value, buffer *out) {
    if (field->map && append_mapped(catalog, field, value, out))
        return;
    uint8_t *to = buffer_room(out, field->opening.size + FLAT_VALUE_ROOM);
    if (to)
        buffer_end_at(
            out, write_value(catalog, field, value, json_write_prepared(to, field->opening.data, field->opening.size)));
}

static bool append_fields(event_catalog *catalog, const flat_layout *layout, cursor payload, buffer *out) {
    const uint8_t *at = payload.data;
    size_t left = payload.size;
    const flat_field *end = layout->fields + layout->count;
    for (const flat_field *field = layout->fields; field < end && (left || !field->is_optional); field++) {
        size_t size = field->takes_the_rest ? left : field->size;
        if (size > left || (size & (field->size - 1)))
            return false;
        if (field->takes_the_rest)
            append_array(catalog, field, (byte_span){at, size}, out);
        else if (field->form != FORM_HIDDEN)
            append_number(catalog, field, load_value(field, at), out);
        at += size;
        left -= size;
    }
    return !left;
}

/* Counters, extended items and bare messages are left to the visitor. */
static bool has_only_payload(const etl_record *record) {
    if (record->kind != ETL_HEADER_EVENT)
        return !record->counter_count;
    return record->payload_at == ETL_EVENT_HEADER_SIZE &&
           !(etl_record_descriptor(record).flags & ETL_EVENT_STRING_ONLY);
}

bool flat_append_json(event_catalog *catalog, const event_schema *schema, const etl_record *record, buffer *out) {
    const flat_layout *layout = has_only_payload(record) ? layout_of(catalog, schema, record) : NULL;
    if (!layout)
        return false;
    size_t start = out->size;
    buffer_append_u8(out, '{');
    bool fits = append_fields(catalog, layout, etl_record_payload(record), out);
    buffer_append_u8(out, '}');
    if (!fits)
        buffer_truncate(out, start);
    return fits;
}

bool flat_lacks_ids(event_catalog *catalog, const etl_record *record) {
    const flat_layout *layout = layout_of(catalog, catalog_schema_of(catalog, record), record);
    return layout && !layout->has_ids;
}
