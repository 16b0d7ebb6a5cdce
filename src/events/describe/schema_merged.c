/* The schemas and value maps that merging adds: Windows' TRACE_EVENT_INFO and EVENT_MAP_INFO. */
#include "base/utf.h"
#include "events/describe/schema.h"
#include "events/providers.h"

enum { ID_AT = 32, SOURCE_AT = 48, PROVIDER_NAME_AT = 52, TASK_NAME_AT = 68, OPCODE_NAME_AT = 72, COUNTS_AT = 100 };
enum { FIELDS_AT = 112, FIELD_SIZE = 24, SOURCE_MANIFEST = 0, LONGEST_TEXT = 1024 };
enum { IS_STRUCT = 1, LENGTH_OF_FIELD = 2, COUNT_OF_FIELD = 4, FIXED_LENGTH = 0x10, FIXED_COUNT = 0x20 };
enum { MAP_OF_VALUES = 1, MAP_OF_BITS = 2 };

typedef struct {
    schema_store *store;
    event_schema *schema;
    cursor info;
    guid provider;
    uint32_t field_count;
    uint16_t slots_plus_one[SCHEMA_MAX_FIELDS]; /* By index in the record; 0 until read. */
} parser;

/* NULL for offset 0. Windows ends most of these with a space. */
static const char *text_at(schema_store *store, cursor c, uint32_t offset) {
    cursor_seek(&c, offset);
    if (!offset || c.failed)
        return NULL;
    c.size = MIN_OF(c.size, c.pos + LONGEST_TEXT);
    byte_span text = cursor_wstr(&c);
    while (text.size >= 2 && load_le16(text.data + text.size - 2) == ' ')
        text.size -= 2;
    buffer_truncate(&store->text, 0);
    utf8_append_utf16(&store->text, text);
    return arena_strdup(&store->memory, buffer_text(&store->text));
}

static const char *header_text(parser *p, size_t offset_at) {
    return text_at(p->store, p->info, load_le32(p->info.data + offset_at));
}

/* These schemas number their out-types in another way than TraceLogging. */
enum { AS_STRING = 1, AS_BOOLEAN = 13, AS_HEXINT8 = 16, AS_HEXINT16, AS_HEXINT32, AS_HEXINT64 };
enum { AS_PORT = 22, AS_IPV4, AS_IPV6, AS_SOCKETADDRESS, AS_NTSTATUS = 31, AS_HRESULT, AS_CODE_POINTER = 37 };

static uint8_t convert_out_type(uint16_t out) {
    static const uint8_t types[] = {
        [AS_STRING] = OUT_STRING,
        [AS_BOOLEAN] = OUT_BOOLEAN,
        [AS_HEXINT8] = OUT_HEX,
        [AS_HEXINT16] = OUT_HEX,
        [AS_HEXINT32] = OUT_HEX,
        [AS_HEXINT64] = OUT_HEX,
        [AS_PORT] = OUT_PORT,
        [AS_IPV4] = OUT_IPV4,
        [AS_IPV6] = OUT_IPV6,
        [AS_SOCKETADDRESS] = OUT_SOCKET_ADDRESS,
        [AS_NTSTATUS] = OUT_NTSTATUS,
        [AS_HRESULT] = OUT_HRESULT,
        [AS_CODE_POINTER] = OUT_CODE_POINTER,
    };
    return out < COUNT_OF(types) ? types[out] : OUT_DEFAULT;
}

/* A field can only take its extent from one before it. */
static extent extent_of_field(parser *p, uint16_t index) {
    if (index < p->field_count && p->slots_plus_one[index])
        return (extent){EXTENT_OF_FIELD, (uint16_t)(p->slots_plus_one[index] - 1)};
    cursor_fail(&p->info);
    return (extent){0};
}

static void read_extents(parser *p, const uint8_t *bytes, schema_field *field) {
    uint32_t flags = load_le32(bytes);
    uint16_t count = load_le16(bytes + 16);
    uint16_t length = load_le16(bytes + 18);
    if (flags & COUNT_OF_FIELD)
        field->count = extent_of_field(p, count);
    else if (count > 1 || (flags & FIXED_COUNT))
        field->count = (extent){EXTENT_FIXED, count};
    if (flags & LENGTH_OF_FIELD)
        field->length = extent_of_field(p, length);
    else if (length || (flags & FIXED_LENGTH))
        field->length = (extent){EXTENT_FIXED, length};
}

// NOLINTNEXTLINE(misc-no-recursion)
static void read_fields(parser *p, schema_field **link, uint32_t first, uint32_t count, size_t depth) {
    for (uint32_t index = first; index < first + count && !p->info.failed; index++) {
        bool is_sound = index < p->field_count && !p->slots_plus_one[index] && depth < SCHEMA_MAX_DEPTH;
        schema_field *field = is_sound ? schema_add_field(p->store, p->schema, NULL) : NULL;
        if (!field) {
            cursor_fail(&p->info);
            return;
        }
        const uint8_t *bytes = p->info.data + FIELDS_AT + (size_t)index * FIELD_SIZE;
        const char *name = text_at(p->store, p->info, load_le32(bytes + 4));
        uint16_t in = load_le16(bytes + 8);
        uint16_t out = load_le16(bytes + 10);
        field->name = name ? name : "";
        read_extents(p, bytes, field);
        p->slots_plus_one[index] = field->slot + 1;
        if (load_le32(bytes) & IS_STRUCT) {
            field->type = IN_STRUCT;
            read_fields(p, &field->members, in, out, depth + 1);
        } else {
            const char *map_name = text_at(p->store, p->info, load_le32(bytes + 12));
            field->type = in < IN_TYPE_COUNT && in != IN_STRUCT ? (uint8_t)in : IN_UNSUPPORTED;
            field->out = convert_out_type(out);
            field->map = map_name ? schema_map(p->store, &p->provider, map_name) : NULL;
        }
        if (p->info.failed)
            return;
        *link = field;
        link = &field->next;
    }
}

void schema_learn_merged(schema_store *store, cursor payload) {
    if (payload.size < FIELDS_AT || load_le32(payload.data + SOURCE_AT) != SOURCE_MANIFEST)
        return;
    schema_key key = {guid_load(payload.data), load_le16(payload.data + ID_AT), payload.data[ID_AT + 2], KEY_EVENT};
    uint32_t count = load_le32(payload.data + COUNTS_AT);
    uint32_t top_count = load_le32(payload.data + COUNTS_AT + 4);
    if (count > MIN_OF(SCHEMA_MAX_FIELDS, (payload.size - FIELDS_AT) / FIELD_SIZE) || top_count > count)
        return;
    /* The runtime's manifest gives its stacks two frames, whatever they have. The built-in layout is right. */
    if (key.id == DOTNET_STACK_ID && guid_equal(&key.provider, &(guid)PROVIDER_DOTNET_RUNTIME))
        return;
    event_schema draft;
    event_schema *schema = &draft;
    if (!schema_begin(store, &key, ORIGIN_MERGE, schema))
        return;
    parser p = {.store = store, .schema = schema, .info = payload, .provider = key.provider, .field_count = count};
    schema_provider(store, &key.provider, header_text(&p, PROVIDER_NAME_AT));
    schema->name = schema_event_name(store, header_text(&p, TASK_NAME_AT), header_text(&p, OPCODE_NAME_AT));
    read_fields(&p, &schema->fields, 0, top_count, 0);
    if (p.info.failed)
        schema->status = FIELDS_MALFORMED;
    schema_finish(store, schema, &key);
    schema_offer(store, &key, schema);
}

void schema_learn_merged_map(schema_store *store, cursor payload) {
    guid provider = cursor_guid(&payload);
    cursor info = cursor_over(payload.data + payload.pos, cursor_remaining(&payload));
    const char *name = text_at(store, info, cursor_u32(&payload));
    uint32_t flags = cursor_u32(&payload);
    uint32_t count = cursor_u32(&payload);
    cursor_skip(&payload, 4);
    if (!name || payload.failed || count > cursor_remaining(&payload) / 8 || !(flags & (MAP_OF_VALUES | MAP_OF_BITS)))
        return;
    value_map *map = schema_map(store, &provider, name);
    value_name *items = map && !map->items ? arena_alloc_array(&store->memory, count, sizeof *items) : NULL;
    if (!items)
        return;
    *map = (value_map){.items = items, .is_bits = flags & MAP_OF_BITS};
    for (uint32_t i = 0; i < count; i++) {
        const char *text = text_at(store, info, cursor_u32(&payload));
        uint32_t value = cursor_u32(&payload);
        if (text)
            items[map->count++] = (value_name){value, text};
    }
}
