/* The XML manifest that a .NET EventSource logs about itself. */
#include "base/number.h"
#include "base/text.h"
#include "events/describe/schema.h"

#include <expat.h>

typedef struct element {
    const char *name;        /* Without its namespace prefix. */
    const char **attributes; /* Names and values take turns, up to a NULL. */
    struct element *children;
    struct element *next;
} element;

typedef struct {
    const element *definition;
    event_schema schema;
} template_entry;

/* Events refer to templates and strings that come after them, so the whole text is parsed first. */
typedef struct {
    schema_store *store;
    const guid *provider;
    XML_Parser parser;
    element *root;
    element **links[SCHEMA_MAX_DEPTH + 1]; /* Where the next element of each depth is attached. */
    size_t depth;
    dict templates; /* Name to template_entry. */
    dict strings;   /* Id to its text. */
    ARRAY(const element *) events;
    ARRAY(const element *) maps;
    arena memory; /* Holds the elements. */
} manifest;

/* NULL if the element lacks it. */
static const char *attribute(const element *e, const char *name) {
    for (const char **pair = e->attributes; *pair; pair += 2)
        if (text_equal(pair[0], name))
            return pair[1];
    return NULL;
}

static bool number_attribute(const element *e, const char *name, uint64_t *out) {
    const char *value = attribute(e, name);
    return value && number_parse_u64(value, out);
}

/* Returns a copy that outlives the manifest. NULL stays NULL. */
static const char *keep(manifest *m, const char *text) {
    return text ? arena_strdup(&m->store->memory, text) : NULL;
}

static void *put_by_attribute(dict *d, const element *e, const char *name) {
    const char *key = attribute(e, name);
    return key ? dict_put_value(d, key, strlen(key)) : NULL;
}

static void index_element(manifest *m, const element *e) {
    if (text_equal(e->name, "event")) {
        (void)array_push(&m->events, e);
    } else if (text_equal(e->name, "string")) {
        const char **text = (const char **)put_by_attribute(&m->strings, e, "id");
        if (text)
            *text = attribute(e, "value");
    } else if (text_equal(e->name, "template")) {
        template_entry *entry = put_by_attribute(&m->templates, e, "tid");
        if (entry)
            entry->definition = e;
    } else if (text_equal(e->name, "valueMap") || text_equal(e->name, "bitMap")) {
        (void)array_push(&m->maps, e);
    } else if (text_equal(e->name, "provider")) {
        schema_provider(m->store, m->provider, attribute(e, "name"));
    }
}

/* NULL when out of memory. */
static element *copy_element(arena *memory, const char *name, const char **attributes, size_t count) {
    element *e = arena_alloc(memory, sizeof *e);
    if (!e)
        return NULL;
    const char *colon = strrchr(name, ':');
    e->name = arena_strdup(memory, colon ? colon + 1 : name);
    e->attributes = (const char **)arena_alloc_array(memory, count + 1, sizeof *e->attributes);
    for (size_t i = 0; e->attributes && i < count; i++)
        e->attributes[i] = arena_strdup(memory, attributes[i]);
    return memory_failed() ? NULL : e;
}

static void XMLCALL start_element(void *context, const char *name, const char **attributes) {
    manifest *m = context;
    size_t depth = m->depth++;
    size_t count = (size_t)XML_GetSpecifiedAttributeCount(m->parser);
    element *e = depth < SCHEMA_MAX_DEPTH ? copy_element(&m->memory, name, attributes, count) : NULL;
    if (!e) {
        XML_StopParser(m->parser, XML_FALSE);
        return;
    }
    *m->links[depth] = e;
    m->links[depth] = &e->next;
    m->links[depth + 1] = &e->children;
    index_element(m, e);
}

static void XMLCALL end_element(void *context, const char *name) {
    (void)name;
    ((manifest *)context)->depth--;
}

/* No manifest has a DTD, and without one no entity can expand or name another file. */
static void XMLCALL refuse_doctype(void *context, const char *name, const char *system, const char *id, int subset) {
    (void)name, (void)system, (void)id, (void)subset;
    XML_StopParser(((manifest *)context)->parser, XML_FALSE);
}

/* Keeps the elements that come before any fault. EventSource writes UTF-8, whatever the text declares. */
static void parse(manifest *m, byte_span xml) {
    m->parser = XML_ParserCreate("UTF-8");
    if (!m->parser) {
        memory_fail();
        return;
    }
    m->links[0] = &m->root;
    XML_SetUserData(m->parser, m);
    XML_SetElementHandler(m->parser, start_element, end_element);
    XML_SetStartDoctypeDeclHandler(m->parser, refuse_doctype);
    XML_Parse(m->parser, (const char *)xml.data, (int)xml.size, XML_TRUE);
    if (XML_GetErrorCode(m->parser) == XML_ERROR_NO_MEMORY)
        memory_fail();
    XML_ParserFree(m->parser);
}

/* A message is usually a reference, "$(string.ID)". */
static const char *message_of(const manifest *m, const element *e) {
    static const char prefix[] = "$(string.";
    const char *message = attribute(e, "message");
    if (!message || !text_starts_with(message, prefix))
        return message;
    const char *id = message + strlen(prefix);
    dict_entry *string = dict_find(&m->strings, id, strcspn(id, ")"));
    return string ? *(const char **)dict_value(string) : NULL;
}

static void read_map(manifest *m, const element *definition) {
    const char *name = attribute(definition, "name");
    value_map *map = name ? schema_map(m->store, m->provider, name) : NULL;
    if (!map || map->count)
        return;
    map->is_bits = text_equal(definition->name, "bitMap");
    buffer items = {0};
    for (const element *e = definition->children; e; e = e->next) {
        value_name item = {.text = keep(m, message_of(m, e))};
        if (item.text && number_attribute(e, "value", &item.value))
            buffer_append(&items, &item, sizeof item);
    }
    map->items = arena_copy(&m->store->memory, buffer_text(&items), items.size);
    map->count = map->items ? items.size / sizeof(value_name) : 0;
    buffer_free(&items);
}

static uint8_t in_type_named(const char *name) {
    static const char *const names[] = {
        [IN_WSTR] = "UnicodeString",
        [IN_STR] = "AnsiString",
        [IN_I8] = "Int8",
        [IN_U8] = "UInt8",
        [IN_I16] = "Int16",
        [IN_U16] = "UInt16",
        [IN_I32] = "Int32",
        [IN_U32] = "UInt32",
        [IN_I64] = "Int64",
        [IN_U64] = "UInt64",
        [IN_FLOAT] = "Float",
        [IN_DOUBLE] = "Double",
        [IN_BOOL32] = "Boolean",
        [IN_BINARY] = "Binary",
        [IN_GUID] = "GUID",
        [IN_POINTER] = "Pointer",
        [IN_FILETIME] = "FILETIME",
        [IN_SYSTEMTIME] = "SYSTEMTIME",
        [IN_SID] = "SID",
        [IN_HEX32] = "HexInt32",
        [IN_HEX64] = "HexInt64",
    };
    for (size_t type = IN_WSTR; name && text_starts_with(name, "win:") && type < COUNT_OF(names); type++)
        if (text_equal(name + strlen("win:"), names[type]))
            return (uint8_t)type;
    return IN_UNSUPPORTED;
}

/* Returns false if the attribute is there, but is neither a number nor the name of a field. */
static bool read_extent(const element *e, const char *name, const event_schema *schema, extent *out) {
    const char *text = attribute(e, name);
    if (text)
        *out = schema_extent(schema->fields, text);
    return !text || out->kind != EXTENT_NONE;
}

static void read_field(manifest *m, const element *e, const event_schema *schema, schema_field *field) {
    const char *name = keep(m, attribute(e, "name"));
    field->name = name ? name : "";
    field->type = text_equal(e->name, "struct") ? IN_STRUCT : in_type_named(attribute(e, "inType"));
    const char *out = attribute(e, "outType");
    field->out = out && text_starts_with(out, "win:HexInt") ? OUT_HEX : OUT_DEFAULT;
    const char *map_name = attribute(e, "map");
    field->map = map_name ? schema_map(m->store, m->provider, map_name) : NULL;
    if (!read_extent(e, "count", schema, &field->count) || !read_extent(e, "length", schema, &field->length))
        field->type = IN_UNSUPPORTED;
}

/* Links a field for each child of `parent`. */
// NOLINTNEXTLINE(misc-no-recursion): SCHEMA_MAX_DEPTH
static void read_fields(manifest *m, const element *parent, event_schema *schema, schema_field **link) {
    for (const element *e = parent->children; e; e = e->next) {
        bool is_struct = text_equal(e->name, "struct");
        schema_field *field =
            is_struct || text_equal(e->name, "data") ? schema_add_field(m->store, schema, NULL) : NULL;
        if (!field)
            return;
        read_field(m, e, schema, field);
        *link = field;
        link = &field->next;
        if (is_struct)
            read_fields(m, e, schema, &field->members);
    }
}

/* Events share their template's fields. */
static void use_template(manifest *m, const char *name, const schema_key *key, event_schema *schema) {
    dict_entry *found = dict_find(&m->templates, name, strlen(name));
    template_entry *entry = found ? dict_value(found) : NULL;
    if (!entry) {
        schema->status = FIELDS_MALFORMED;
        return;
    }
    if (!entry->schema.name) {
        read_fields(m, entry->definition, &entry->schema, &entry->schema.fields);
        schema_finish(m->store, &entry->schema, key);
    }
    schema->fields = entry->schema.fields;
    schema->field_count = entry->schema.field_count;
    schema->status = entry->schema.status;
    memcpy((void *)schema->extra_names, (const void *)entry->schema.extra_names, sizeof schema->extra_names);
}

static void read_event(manifest *m, const element *e) {
    uint64_t id;
    uint64_t version = 0;
    (void)number_attribute(e, "version", &version);
    if (!number_attribute(e, "value", &id) || id > UINT16_MAX || version > UINT8_MAX)
        return;
    schema_key key = {*m->provider, (uint16_t)id, (uint8_t)version, KEY_EVENT};
    event_schema draft;
    event_schema *schema = &draft;
    if (!schema_begin(m->store, &key, ORIGIN_PROVIDER, schema))
        return;
    const char *task = attribute(e, "task");
    task = task ? task : attribute(e, "symbol");
    schema->name = schema_event_name(m->store, task, attribute(e, "opcode"));
    schema_finish(m->store, schema, &key);
    const char *template_name = attribute(e, "template");
    if (template_name)
        use_template(m, template_name, &key, schema);
    schema_offer(m->store, &key, schema);
}

void schema_learn_manifest(schema_store *store, const guid *provider, byte_span xml) {
    manifest m = {.store = store,
                  .provider = provider,
                  .templates = {.value_size = sizeof(template_entry)},
                  .strings = {.value_size = sizeof(const char *)}};
    parse(&m, xml);
    for (size_t i = 0; i < m.maps.count; i++)
        read_map(&m, m.maps.items[i]);
    for (size_t i = 0; i < m.events.count; i++)
        read_event(&m, m.events.items[i]);
    dict_free(&m.templates);
    dict_free(&m.strings);
    array_free(&m.events);
    array_free(&m.maps);
    arena_free(&m.memory);
}
