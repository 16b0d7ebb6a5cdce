/* A record's fields as one JSON object. */
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "events/describe/flat.h"

typedef struct {
    buffer *out;
    bool needs_comma;
    size_t depth;
    char closers[2 * SCHEMA_MAX_DEPTH + 2]; /* Each level can be an array of structs. */
} json_writer;

static void append_hex_number(buffer *out, uint64_t value) {
    uint8_t *to = buffer_room(out, FLAT_VALUE_ROOM);
    if (to)
        buffer_end_at(out, flat_write_hex(to, value));
}

static void append_value(json_writer *w, const event_field *field) {
    switch (field->type) {
    case FIELD_UNSIGNED:
        number_append_u64(w->out, field->unsigned_value);
        break;
    case FIELD_SIGNED:
        number_append_i64(w->out, field->signed_value);
        break;
    case FIELD_HEX:
        append_hex_number(w->out, field->unsigned_value);
        break;
    case FIELD_REAL:
        json_append_real(w->out, field->real_value);
        break;
    case FIELD_BOOLEAN:
        buffer_append_text(w->out, field->unsigned_value ? "true" : "false");
        break;
    case FIELD_TEXT:
        json_append_string(w->out, (const char *)field->bytes.data, field->bytes.size);
        break;
    case FIELD_BINARY:
        buffer_append_u8(w->out, '"');
        text_append_hex(w->out, field->bytes);
        buffer_append_u8(w->out, '"');
        break;
    case FIELD_STRUCT:
    case FIELD_ARRAY:
        buffer_append_u8(w->out, field->type == FIELD_STRUCT ? '{' : '[');
        w->closers[w->depth++] = field->type == FIELD_STRUCT ? '}' : ']';
        break;
    case FIELD_END:
        buffer_append_u8(w->out, (uint8_t)w->closers[--w->depth]);
        break;
    }
}

static void on_field(void *context, const event_field *field) {
    json_writer *w = context;
    if (w->needs_comma && field->type != FIELD_END)
        buffer_append_u8(w->out, ',');
    if (field->name) {
        json_append_text(w->out, field->name);
        buffer_append_u8(w->out, ':');
    }
    append_value(w, field);
    w->needs_comma = field->type != FIELD_STRUCT && field->type != FIELD_ARRAY;
}

fields_status event_append_fields_json(event_catalog *catalog, const etl_record *record, buffer *out) {
    const event_schema *schema = catalog_schema_of(catalog, record);
    if (flat_append_json(catalog, schema, record, out))
        return schema->status;
    json_writer w = {.out = out};
    buffer_append_u8(out, '{');
    fields_status status = event_visit_fields(catalog, record, &(field_visitor){on_field, &w});
    buffer_append_u8(out, '}');
    return status;
}

typedef struct {
    json_writer writer;
    const char *name;
    size_t depth;
    enum { FIELD_SOUGHT, FIELD_OPEN, FIELD_WRITTEN } progress;
} field_picker;

static void pick_field(void *context, const event_field *field) {
    field_picker *p = context;
    if (p->progress == FIELD_SOUGHT && !p->depth && field->name && text_equal_nocase(field->name, p->name)) {
        p->progress = FIELD_OPEN;
        event_field unnamed = *field;
        unnamed.name = NULL;
        on_field(&p->writer, &unnamed);
    } else if (p->progress == FIELD_OPEN) {
        on_field(&p->writer, field);
    }
    p->depth += field->type == FIELD_STRUCT || field->type == FIELD_ARRAY;
    p->depth -= field->type == FIELD_END;
    if (p->progress == FIELD_OPEN && !p->depth)
        p->progress = FIELD_WRITTEN;
}

void event_append_field_json(event_catalog *catalog, const etl_record *record, const char *name, buffer *out) {
    field_picker p = {.writer.out = out, .name = name};
    event_visit_fields(catalog, record, &(field_visitor){pick_field, &p});
}
