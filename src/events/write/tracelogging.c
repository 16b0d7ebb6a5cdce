#include "events/write/tracelogging.h"

#include "base/utf.h"
#include "events/write/payload.h"

enum { TRACELOGGING_CHANNEL = 11 };

static void append_field_schema(buffer *out, const tracelogging_field *field) {
    etl_append_str(out, field->name);
    buffer_append_u8(out, (uint8_t)(field->type | field->shape | (field->out ? 0x80 : 0)));
    if (field->out)
        buffer_append_u8(out, field->out);
    if (field->shape == SHAPE_FIXED_ARRAY || field->shape == SHAPE_CUSTOM)
        buffer_append_le16(out, field->shape == SHAPE_CUSTOM ? 0 : field->count);
}

static void append_scalar(buffer *out, const tracelogging_field *field) {
    const char *text = OR_DEFAULT(field->text, "");
    if (field->type == IN_WSTR)
        etl_append_wstr(out, text);
    else if (field->type == IN_STR)
        etl_append_str(out, text);
    else if (field->type == IN_COUNTED_WSTR)
        utf16_append_utf8(out, text);
    else if (field->type == IN_COUNTED_STR)
        buffer_append_text(out, text);
    else if (field->type == IN_FLOAT)
        buffer_append(out, &(float){(float)field->real}, 4);
    else if (field->type == IN_DOUBLE)
        buffer_append(out, &field->real, 8);
    else
        buffer_append(out, (uint64_t[]){field->number, 0}, in_type_size(field->type));
}

static void append_field_value(buffer *out, const tracelogging_field *field) {
    bool counts_bytes = field->type == IN_BINARY || field->type == IN_COUNTED_BINARY || field->type == IN_COUNTED_STR ||
                        field->type == IN_COUNTED_WSTR;
    bool sized = field->shape == SHAPE_CUSTOM || (field->shape == SHAPE_SCALAR && counts_bytes);
    if (sized || field->shape == SHAPE_ARRAY)
        buffer_append_le16(out, field->count);
    size_t start = out->size;
    if (field->bytes.data)
        buffer_append(out, field->bytes.data, field->bytes.size);
    else if (field->shape == SHAPE_SCALAR)
        append_scalar(out, field);
    if (sized && !out->failed)
        store_le16(out->data + start - 2, (uint16_t)(out->size - start));
}

/* Both items begin with their own size. */
static etl_item sized_item(etl_writer *writer, uint16_t type, buffer *content) {
    if (content->failed)
        etl_writer_fail(writer, error_no_memory());
    else
        store_le16(content->data, (uint16_t)content->size);
    return (etl_item){type, {content->data, content->size}};
}

void write_tracelogging(etl_writer *writer, const tracelogging_spec *spec) {
    buffer traits = {0};
    buffer_append_le16(&traits, 0);
    etl_append_str(&traits, spec->provider_name);
    buffer schema = {0};
    buffer_fill(&schema, 0, 3);
    etl_append_str(&schema, spec->name);
    buffer *out = etl_writer_begin_payload(writer);
    for (size_t i = 0; i < spec->fields.count; i++) {
        append_field_schema(&schema, &spec->fields.items[i]);
        if (!spec->fields.items[i].no_value)
            append_field_value(out, &spec->fields.items[i]);
    }
    etl_item items[] = {sized_item(writer, ETL_ITEM_PROVIDER_TRAITS, &traits),
                        sized_item(writer, ETL_ITEM_TRACELOGGING_SCHEMA, &schema)};
    etl_writer_add_payload(writer, (etl_record_spec){.ticks = spec->ticks,
                                                     .cpu = spec->cpu,
                                                     .kind = ETL_HEADER_EVENT,
                                                     .pid = spec->pid,
                                                     .tid = spec->tid,
                                                     .provider = spec->provider,
                                                     .opcode = spec->opcode,
                                                     .level = spec->level,
                                                     .channel = TRACELOGGING_CHANNEL,
                                                     .keywords = spec->keywords,
                                                     .activity = spec->activity,
                                                     .items = {items, COUNT_OF(items)}});
    buffer_free(&traits);
    buffer_free(&schema);
}
