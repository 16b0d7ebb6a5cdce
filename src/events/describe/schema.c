#include "events/describe/schema.h"

#include "base/number.h"
#include "base/text.h"

typedef struct {
    const char *name;
    char guid_text[GUID_TEXT_SIZE];
} provider_label;

static const char *const unnamed = "?";

void schema_store_init(schema_store *store) {
    *store = (schema_store){.schemas = {.value_size = sizeof(event_schema)},
                            .providers = {.value_size = sizeof(provider_label)},
                            .maps = {.value_size = sizeof(value_map)}};
}

void schema_store_free(schema_store *store) {
    dict_free(&store->schemas);
    dict_free(&store->providers);
    dict_free(&store->maps);
    buffer_free(&store->text);
    arena_free(&store->memory);
}

const char *const *schema_provider(schema_store *store, const guid *provider, const char *name) {
    provider_label *label = dict_put_value(&store->providers, provider, sizeof *provider);
    if (!label)
        return &unnamed;
    if (!label->name) {
        guid_format(provider, label->guid_text);
        label->name = label->guid_text;
    }
    const char *copy = name && *name && label->name == label->guid_text ? arena_strdup(&store->memory, name) : NULL;
    if (copy)
        label->name = copy;
    return &label->name;
}

bool schema_begin(schema_store *store, const schema_key *key, schema_origin origin, event_schema *draft) {
    const event_schema *known = dict_put_value(&store->schemas, key, sizeof *key);
    if (!known || known->origins_seen & 1u << origin)
        return false;
    *draft = (event_schema){.provider = schema_provider(store, &key->provider, NULL), .origin = origin};
    return true;
}

/* Counts the fields that can be decoded. Decoding stops at the first that cannot. */
static size_t count_usable(const schema_field *field) { // NOLINT(misc-no-recursion): SCHEMA_MAX_DEPTH
    size_t count = 0;
    for (; field && field->type != IN_UNSUPPORTED; field = field->next)
        count += 1 + count_usable(field->members);
    return count;
}

static bool is_fuller(const event_schema *a, const event_schema *b) {
    int order = ORDER_OF(count_usable(a->fields), count_usable(b->fields));
    if (!order)
        order = (a->status == FIELDS_DECODED) - (b->status == FIELDS_DECODED);
    return order ? order > 0 : a->origin > b->origin;
}

void schema_offer(schema_store *store, const schema_key *key, const event_schema *draft) {
    event_schema *known = dict_put_value(&store->schemas, key, sizeof *key);
    if (!known)
        return;
    uint8_t origins_seen = (uint8_t)(known->origins_seen | 1u << draft->origin);
    if (known->origin <= ORIGIN_BUILT_IN || is_fuller(draft, known))
        *known = *draft;
    known->origins_seen = origins_seen;
}

value_map *schema_map(schema_store *store, const guid *provider, const char *name) {
    buffer key = {0};
    buffer_append(&key, provider, sizeof *provider);
    buffer_append_text(&key, name);
    value_map *map = key.failed ? NULL : dict_put_value(&store->maps, key.data, key.size);
    buffer_free(&key);
    return map;
}

schema_field *schema_add_field(schema_store *store, event_schema *schema, const char *name) {
    schema_field *field = schema->field_count < SCHEMA_MAX_FIELDS ? arena_alloc(&store->memory, sizeof *field) : NULL;
    if (field)
        *field = (schema_field){.name = name, .slot = (uint16_t)schema->field_count++};
    else
        schema->status = FIELDS_MALFORMED;
    return field;
}

static const schema_field *find_field(const schema_field *from, const schema_field *end, const char *name) {
    while (from != end && !(from->name && text_equal(from->name, name)))
        from = from->next;
    return from == end ? NULL : from;
}

extent schema_extent(const schema_field *fields, const char *text) {
    uint64_t number;
    if (number_parse_u64(text, &number) && number <= UINT16_MAX)
        return (extent){EXTENT_FIXED, (uint16_t)number};
    const schema_field *holder = find_field(fields, NULL, text);
    return holder ? (extent){EXTENT_OF_FIELD, holder->slot} : (extent){0};
}

const char *schema_event_name(schema_store *store, const char *task, const char *opcode) {
    if (opcode && text_starts_with(opcode, "win:"))
        opcode += strlen("win:");
    bool has_task = task && *task;
    bool has_opcode = opcode && *opcode && !text_equal(opcode, "Info");
    if (!has_task && !has_opcode)
        return NULL;
    return arena_printf(&store->memory, "%s%s%s", has_task ? task : "", has_task && has_opcode ? "/" : "",
                        has_opcode ? opcode : "");
}

/* Returns `name`, with `number` added if a field from `first` up to `end` already has that name. */
static const char *free_name(arena *memory, const schema_field *first, const schema_field *end, const char *name,
                             size_t number) {
    while (name && find_field(first, end, name))
        name = arena_printf(memory, "%s_%zu", name, number);
    return name;
}

static void make_names_unique(arena *memory, schema_field *first) { // NOLINT(misc-no-recursion): SCHEMA_MAX_DEPTH
    size_t position = 1;
    for (schema_field *field = first; field; field = field->next) {
        field->name = free_name(memory, first, field, field->name, position++);
        make_names_unique(memory, field->members);
    }
}

void schema_finish(schema_store *store, event_schema *schema, const schema_key *key) {
    static const char *const id_words[] = {"Event", "Opcode", "Opcode", "Message", "Opcode"};
    static const char *const extras[EXTRA_COUNT] = {"counters", "stack", "undecoded"};
    if (!schema->name)
        schema->name = arena_printf(&store->memory, "%s %u", id_words[key->kind], key->id);
    if (!schema->name)
        schema->name = unnamed;
    make_names_unique(&store->memory, schema->fields);
    for (size_t i = 0; i < EXTRA_COUNT; i++) {
        const char *name = free_name(&store->memory, schema->fields, NULL, extras[i], 0);
        schema->extra_names[i] = name ? name : unnamed;
    }
}
