/* Schemas from the tables of builtin_events.h. */
#include "base/text.h"
#include "events/describe/builtin_events.h"
#include "events/describe/schema.h"

static uint8_t type_named(const char *word, size_t size) {
    static const struct {
        const char *word;
        uint8_t type;
    } types[] = {
        {"i8", IN_I8},
        {"u8", IN_U8},
        {"i16", IN_I16},
        {"u16", IN_U16},
        {"i32", IN_I32},
        {"u32", IN_U32},
        {"i64", IN_I64},
        {"u64", IN_U64},
        {"hex32", IN_HEX32},
        {"hex64", IN_HEX64},
        {"ptr", IN_POINTER},
        {"size", IN_SIZE},
        {"str", IN_STR},
        {"wstr", IN_WSTR},
        {"bin", IN_BINARY},
        {"guid", IN_GUID},
        {"time", IN_TICKS},
        {"sid", IN_TOKEN_SID},
        {"filetime", IN_FILETIME},
        {"struct", IN_STRUCT},
        {"switches", IN_SWITCH_BATCH},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strncmp(types[i].word, word, size) == 0 && !types[i].word[size])
            return types[i].type;
    return IN_UNSUPPORTED;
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
    text_list names = text_split(memory, list, ',');
    value_map *map = arena_alloc(memory, sizeof *map);
    value_name *items = arena_alloc_array(memory, names.count, sizeof *items);
    if (!map || !items)
        return NULL;
    for (size_t i = 0; i < names.count; i++)
        items[i] = (value_name){i, names.items[i]};
    *map = (value_map){.items = items, .count = names.count};
    return map;
}

static void parse_field(arena *memory, event_schema *schema, const char *word, schema_field *field) {
    size_t name_size = strcspn(word, ":");
    const char *type = word + name_size + (word[name_size] != 0);
    const char *length = enclosed(memory, type, "()");
    const char *count = enclosed(memory, type, "[]");
    const char *names = enclosed(memory, type, "{}");
    field->name = *word == '-' ? NULL : arena_copy(memory, word, name_size);
    field->type = type_named(type, strcspn(type, "([{@?"));
    field->is_optional = strchr(type, '?') != NULL;
    if (length)
        field->length = schema_extent(schema->fields, length);
    if (count)
        field->count = *count ? schema_extent(schema->fields, count) : (extent){.kind = EXTENT_REST};
    if (names)
        field->map = map_of(memory, names);
    if (field->type == IN_UNSUPPORTED || (length && !field->length.kind) || (count && !field->count.kind))
        schema->status = FIELDS_MALFORMED;
}

static void parse_layout(schema_store *store, const char *layout, uint8_t version, event_schema *schema) {
    text_list words = text_split(&store->memory, layout, ' ');
    schema_field **link = &schema->fields;
    schema_field **after_struct = link;
    schema->status = FIELDS_DECODED;
    for (size_t i = 0; i < words.count; i++) {
        if (text_equal(words.items[i], "end")) {
            link = after_struct;
            continue;
        }
        schema_field *field = is_in_version(words.items[i], version) ? schema_add_field(store, schema, NULL) : NULL;
        if (!field)
            continue;
        parse_field(&store->memory, schema, words.items[i], field);
        *link = field;
        link = field->type == IN_STRUCT ? &field->members : &field->next;
        if (field->type == IN_STRUCT)
            after_struct = &field->next;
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
    const builtin_event *event = find_event(builtin_kernel_events, hook);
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
