/* Schemas from the tables of builtin_events.h. */
#include "base/number.h"
#include "base/text.h"
#include "events/describe/builtin_events.h"
#include "events/describe/schema.h"

static void set_type(schema_field *field, const char *word, size_t size) {
    static const struct {
        const char *word;
        uint8_t type;
        uint8_t out;
    } types[] = {
        {"i8", IN_I8, OUT_DEFAULT},
        {"u8", IN_U8, OUT_DEFAULT},
        {"i16", IN_I16, OUT_DEFAULT},
        {"u16", IN_U16, OUT_DEFAULT},
        {"i32", IN_I32, OUT_DEFAULT},
        {"u32", IN_U32, OUT_DEFAULT},
        {"i64", IN_I64, OUT_DEFAULT},
        {"u64", IN_U64, OUT_DEFAULT},
        {"hex32", IN_HEX32, OUT_DEFAULT},
        {"hex64", IN_HEX64, OUT_DEFAULT},
        {"f32", IN_FLOAT, OUT_DEFAULT},
        {"f64", IN_DOUBLE, OUT_DEFAULT},
        {"ptr", IN_POINTER, OUT_DEFAULT},
        {"size", IN_SIZE, OUT_DEFAULT},
        {"str", IN_STR, OUT_DEFAULT},
        {"wstr", IN_WSTR, OUT_DEFAULT},
        {"bin", IN_BINARY, OUT_DEFAULT},
        {"guid", IN_GUID, OUT_DEFAULT},
        {"ipv4", IN_U32, OUT_IPV4},
        {"ipv6", IN_BINARY, OUT_IPV6},
        {"port", IN_U16, OUT_PORT},
        {"time", IN_TICKS, OUT_DEFAULT},
        {"duration", IN_DURATION, OUT_DEFAULT},
        {"sid", IN_TOKEN_SID, OUT_DEFAULT},
        {"filetime", IN_FILETIME, OUT_DEFAULT},
        {"struct", IN_STRUCT, OUT_DEFAULT},
        {"switches", IN_SWITCH_BATCH, OUT_DEFAULT},
    };
    field->type = IN_UNSUPPORTED;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strncmp(types[i].word, word, size) == 0 && !types[i].word[size]) {
            field->type = types[i].type;
            field->out = types[i].out;
        }
    }
}

/* What stands between the two `brackets`, or NULL. */
static const char *enclosed(arena *memory, const char *word, const char *brackets) {
    const char *open = strchr(word, brackets[0]);
    return open ? arena_copy(memory, open + 1, strcspn(open + 1, brackets)) : NULL;
}

static bool is_in_version(const char *word, uint8_t version) {
    const char *range = strchr(word, '@');
    return !range || (version >= range[1] - '0' && (range[2] != '-' || version <= range[3] - '0'));
}

static const value_map *map_of(arena *memory, const char *list) {
    bool is_bits = *list == '|';
    text_list names = text_split(memory, list + is_bits, ',');
    value_map *map = arena_alloc(memory, sizeof *map);
    value_name *items = arena_alloc_array(memory, names.count, sizeof *items);
    if (!map || !items)
        return NULL;
    uint64_t value = is_bits;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *equals = strchr(name, '=');
        if (equals && number_parse_u64(equals + 1, &value))
            name = arena_copy(memory, name, (size_t)(equals - name));
        if (!name)
            return NULL;
        items[i] = (value_name){value, name};
        value = is_bits ? value << 1 : value + 1;
    }
    *map = (value_map){.items = items, .count = names.count, .is_bits = is_bits};
    return map;
}

static void parse_field(arena *memory, event_schema *schema, const schema_field *siblings, const char *word,
                        schema_field *field) {
    size_t name_size = strcspn(word, ":");
    const char *type = word + name_size + (word[name_size] != 0);
    const char *length = enclosed(memory, type, "()");
    const char *count = enclosed(memory, type, "[]");
    const char *names = enclosed(memory, type, "{}");
    field->name = *word == '-' ? NULL : arena_copy(memory, word, name_size);
    set_type(field, type, strcspn(type, "([{@?"));
    field->is_optional = strchr(type, '?') != NULL;
    if (length)
        field->length = schema_extent(siblings, length);
    if (count)
        field->count = *count ? schema_extent(siblings, count) : (extent){.kind = EXTENT_REST};
    if (names)
        field->map = map_of(memory, names);
    if (field->type == IN_UNSUPPORTED || (length && !field->length.kind) || (count && !field->count.kind))
        schema->status = FIELDS_MALFORMED;
}

/* Takes the next word off `layout`. The names of values may hold spaces. NULL at the end. */
static const char *next_word(arena *memory, const char **layout) {
    const char *start = *layout + strspn(*layout, " ");
    const char *end = start + strcspn(start, " {");
    if (*end == '{')
        end += strcspn(end, "}");
    *layout = end + strcspn(end, " ");
    return *start ? arena_copy(memory, start, (size_t)(*layout - start)) : NULL;
}

static void parse_layout(schema_store *store, const char *layout, uint8_t version, event_schema *schema) {
    schema_field **link = &schema->fields;
    schema_field *open_struct = NULL;
    schema->status = FIELDS_DECODED;
    for (const char *word; (word = next_word(&store->memory, &layout)) != NULL;) {
        if (text_equal(word, "end")) {
            link = open_struct ? &open_struct->next : link;
            open_struct = NULL;
            continue;
        }
        schema_field *field = is_in_version(word, version) ? schema_add_field(store, schema, NULL) : NULL;
        if (!field)
            continue;
        parse_field(&store->memory, schema, open_struct ? open_struct->members : schema->fields, word, field);
        *link = field;
        link = field->type == IN_STRUCT ? &field->members : &field->next;
        if (field->type == IN_STRUCT)
            open_struct = field;
    }
}

static const builtin_event *find_event(const builtin_event *events, uint16_t id) {
    while (events->name && events->id != id)
        events++;
    return events->name ? events : NULL;
}

static const builtin_event *name_kernel_event(schema_store *store, uint16_t hook, event_schema *schema) {
    static const char *const kernel = "Kernel";
    hook = hook == HOOK_IMAGE_LOAD ? HOOK_IMAGE_LOAD_BY_CLASS : hook;
    const builtin_event *event = NULL;
    for (size_t i = 0; !event && builtin_kernel_families[i]; i++)
        event = find_event(builtin_kernel_families[i], hook);
    const char *group = builtin_kernel_group((uint8_t)(hook >> 8));
    schema->provider = &kernel;
    if (event)
        schema->name = schema_event_name(store, group, event->name);
    else if (group)
        schema->name = arena_printf(&store->memory, "%s/Opcode %u", group, hook & 0xFFu);
    else
        schema->name = arena_printf(&store->memory, "Group %d/Opcode %u", hook >> 8, hook & 0xFFu);
    return event;
}

static const builtin_event *name_provider_event(schema_store *store, const schema_key *key, event_schema *schema) {
    static const builtin_event manifest = {MANIFEST_EVENT_ID, "ManifestData",
                                           "format:u8 major:u8 minor:u8 -:u8 chunks:u16 chunk:u16 xml:str"};
    const builtin_provider *provider = builtin_providers;
    while (provider->name && !guid_equal(&provider->id, &key->provider))
        provider++;
    schema->provider = schema_provider(store, &key->provider, provider->name);
    const builtin_event *event = key->kind == KEY_EVENT && key->id == MANIFEST_EVENT_ID ? &manifest : NULL;
    if (!event && provider->name && key->kind == (provider->is_classic ? KEY_CLASSIC : KEY_EVENT))
        event = find_event(provider->events, key->id);
    schema->name = event ? event->name : NULL;
    return event;
}

void schema_from_tables(schema_store *store, const schema_key *key, event_schema *schema) {
    const builtin_event *event =
        key->kind == KEY_KERNEL ? name_kernel_event(store, key->id, schema) : name_provider_event(store, key, schema);
    schema->origin = ORIGIN_BUILT_IN;
    schema->status = FIELDS_UNKNOWN;
    if (event && event->layout)
        parse_layout(store, event->layout, key->version, schema);
    schema_finish(store, schema, key);
}
