/* Learning descriptions, and finding the one for a record. */
#include "events/describe/catalog.h"

#include "base/utf.h"
#include "etl/record_header.h"
#include "events/providers.h"

enum { OPCODE_SCHEMA = 32, OPCODE_MAP = 33, MANIFEST_HEADER_SIZE = 8, MANIFEST_MAGIC = 0x5B, MAX_CHUNKS = 256 };

typedef struct {
    event_schema schema;
    const char *provider_name;
    byte_span items;
} self_described;

typedef struct {
    buffer *chunks; /* NULL before the first chunk, and after the last. */
    uint32_t count;
    uint32_t missing;
} chunk_set;

etwperf_error *event_catalog_create(event_catalog **out) {
    event_catalog *catalog = *out = memory_zeroed(1, sizeof *catalog);
    if (!catalog)
        return error_no_memory();
    schema_store_init(&catalog->store);
    catalog->self_described.value_size = sizeof(self_described);
    catalog->manifest_chunks.value_size = sizeof(chunk_set);
    return NULL;
}

void event_catalog_set_clock(event_catalog *catalog, int64_t start_ticks, int64_t ticks_per_s) {
    catalog->start_ticks = start_ticks;
    catalog->ticks_per_s = ticks_per_s;
}

static void free_chunks(chunk_set *set) {
    for (size_t i = 0; i < set->count; i++)
        buffer_free(&set->chunks[i]);
    free(set->chunks);
    *set = (chunk_set){0};
}

void event_catalog_destroy(event_catalog *catalog) {
    if (!catalog)
        return;
    for (size_t i = 0; i < dict_count(&catalog->manifest_chunks); i++)
        free_chunks(dict_value(dict_at(&catalog->manifest_chunks, i)));
    dict_free(&catalog->manifest_chunks);
    dict_free(&catalog->manifests_parsed);
    dict_free(&catalog->self_described);
    id_map_free(&catalog->flat_layouts);
    schema_store_free(&catalog->store);
    buffer_free(&catalog->text);
    free(catalog);
}

static bool is_manifest(const etl_record *record) {
    return record->kind == ETL_HEADER_EVENT && load_le16(record->bytes + 40) == MANIFEST_EVENT_ID;
}

bool event_is_description(const etl_record *record) {
    static const guid metadata = PROVIDER_EVENT_METADATA;
    return is_manifest(record) || etl_record_is_from(record, &metadata);
}

static void parse_manifest_once(event_catalog *catalog, const guid *provider, const chunk_set *set) {
    buffer whole = {0};
    buffer_append(&whole, provider, sizeof *provider);
    for (size_t i = 0; i < set->count; i++)
        buffer_append(&whole, set->chunks[i].data, set->chunks[i].size);
    size_t known = dict_count(&catalog->manifests_parsed);
    const dict_entry *entry = whole.failed ? NULL : dict_put(&catalog->manifests_parsed, whole.data, whole.size);
    if (entry && entry->index == known)
        schema_learn_manifest(&catalog->store, provider,
                              (byte_span){whole.data + sizeof *provider, whole.size - sizeof *provider});
    buffer_free(&whole);
}

static void learn_manifest_chunk(event_catalog *catalog, const etl_record *record) {
    cursor c = etl_record_payload(record);
    if (c.size <= MANIFEST_HEADER_SIZE || c.data[0] != 1 || c.data[3] != MANIFEST_MAGIC)
        return;
    struct {
        guid provider;
        uint32_t pid;
        uint32_t count;
    } key = {etl_record_descriptor(record).provider, etl_record_pid(record), load_le16(c.data + 4)};
    uint16_t index = load_le16(c.data + 6);
    if (index >= key.count || key.count > MAX_CHUNKS)
        return;
    chunk_set *set = dict_put_value(&catalog->manifest_chunks, &key, sizeof key);
    if (set && !set->chunks) {
        set->chunks = memory_zeroed(key.count, sizeof *set->chunks);
        set->count = set->missing = set->chunks ? key.count : 0;
    }
    if (!set || !set->chunks)
        return;
    buffer *chunk = &set->chunks[index];
    if (chunk->size)
        return;
    buffer_append(chunk, c.data + MANIFEST_HEADER_SIZE, c.size - MANIFEST_HEADER_SIZE);
    if (!chunk->size || --set->missing)
        return;
    parse_manifest_once(catalog, &key.provider, set);
    free_chunks(set);
}

etwperf_error *event_catalog_learn(event_catalog *catalog, const etl_record *record) {
    if (!event_is_description(record))
        return NULL;
    uint8_t opcode = etl_record_descriptor(record).opcode;
    if (is_manifest(record))
        learn_manifest_chunk(catalog, record);
    else if (opcode == OPCODE_SCHEMA)
        schema_learn_merged(&catalog->store, etl_record_payload(record));
    else if (opcode == OPCODE_MAP)
        schema_learn_merged_map(&catalog->store, etl_record_payload(record));
    return memory_check();
}

static const event_schema *schema_without_memory(void) {
    static const char *const provider = "?";
    static const event_schema schema = {.provider = &provider,
                                        .name = "?",
                                        .status = FIELDS_UNKNOWN,
                                        .extra_names = {"counters", "stack", "undecoded"}};
    return &schema;
}

static NEVER_INLINE const event_schema *look_up(event_catalog *catalog, schema_key key, catalog_slot *slot) {
    event_schema *schema = dict_put_value(&catalog->store.schemas, &key, sizeof key);
    if (!schema)
        return schema_without_memory();
    if (schema->origin == ORIGIN_NONE)
        schema_from_tables(&catalog->store, &key, schema);
    *slot = (catalog_slot){.key = key, .schema = schema};
    return schema;
}

static ALWAYS_INLINE catalog_slot *slot_for(event_catalog *catalog, uint64_t bits) {
    return &catalog->cache[bits * 0x9E3779B97F4A7C15u >> (64 - CATALOG_CACHE_BITS)];
}

static ALWAYS_INLINE bool slot_has(const catalog_slot *slot, const void *provider, uint16_t id, uint8_t version,
                                   key_kind kind) {
    return slot->key.id == id && slot->key.version == version && slot->key.kind == kind &&
           guid_equal(&slot->key.provider, provider) && slot->schema;
}

static ALWAYS_INLINE const event_schema *find(event_catalog *catalog, const void *provider, uint16_t id,
                                              uint8_t version, key_kind kind) {
    catalog_slot *slot = slot_for(catalog, load_le32(provider) ^ ((uint64_t)version << 16 | id) << 32);
    if (slot_has(slot, provider, id, version, kind))
        return slot->schema;
    return look_up(catalog, (schema_key){guid_load(provider), id, version, (uint8_t)kind}, slot);
}

static void describe_tracelogging(event_catalog *catalog, const etl_record *record, byte_span provider_name,
                                  self_described *entry) {
    etl_descriptor descriptor = etl_record_descriptor(record);
    schema_store *store = &catalog->store;
    buffer_truncate(&store->text, 0);
    utf8_append_bytes(&store->text, provider_name);
    entry->provider_name = store->text.size ? arena_strdup(&store->memory, buffer_text(&store->text)) : NULL;
    entry->schema.provider = schema_provider(store, &descriptor.provider, entry->provider_name);
    if (entry->provider_name)
        entry->schema.provider = &entry->provider_name;
    size_t size = record->payload_at - ETL_EVENT_HEADER_SIZE;
    const uint8_t *items = arena_copy(&store->memory, record->bytes + ETL_EVENT_HEADER_SIZE, size);
    entry->items = (byte_span){items, items ? size : 0};
    schema_from_tracelogging(store, etl_record_item(record, ETL_ITEM_TRACELOGGING_SCHEMA), descriptor.opcode,
                             &entry->schema);
}

/* NULL if the record carries no schema. */
static NEVER_INLINE const event_schema *look_up_tracelogging(event_catalog *catalog, const etl_record *record,
                                                             catalog_slot *slot) {
    byte_span metadata = etl_record_item(record, ETL_ITEM_TRACELOGGING_SCHEMA);
    if (!metadata.data)
        return NULL;
    byte_span traits = etl_record_item(record, ETL_ITEM_PROVIDER_TRAITS);
    byte_span name = {0};
    if (traits.size > 2) {
        cursor c = cursor_over(traits.data + 2, traits.size - 2);
        name = cursor_str(&c);
    }
    etl_descriptor descriptor = etl_record_descriptor(record);
    schema_key key = {descriptor.provider, descriptor.opcode, 0, KEY_TRACELOGGING};
    buffer *bytes = &catalog->store.text;
    buffer_truncate(bytes, 0);
    buffer_append(bytes, &key, sizeof key);
    buffer_append(bytes, name.data, name.size);
    buffer_append_u8(bytes, 0);
    buffer_append(bytes, metadata.data, metadata.size);
    self_described *entry = bytes->failed ? NULL : dict_put_value(&catalog->self_described, bytes->data, bytes->size);
    if (!entry)
        return schema_without_memory();
    if (!entry->schema.name)
        describe_tracelogging(catalog, record, name, entry);
    *slot = (catalog_slot){key, &entry->schema, entry->items};
    return &entry->schema;
}

/* `record` must have extended items. They serve as the cache's key, since those of one TraceLogging event are the same
 * every time, unless a stack is among them. */
static NEVER_INLINE const event_schema *find_tracelogging(event_catalog *catalog, const etl_record *record) {
    const uint8_t *items = record->bytes + ETL_EVENT_HEADER_SIZE;
    size_t size = record->payload_at - ETL_EVENT_HEADER_SIZE;
    uint8_t opcode = record->bytes[45];
    catalog_slot *slot =
        slot_for(catalog, (load_le64(items + size / 2 - 4) ^ load_le64(items + size - 8)) + size + opcode);
    if (slot_has(slot, record->bytes + 24, opcode, 0, KEY_TRACELOGGING) && slot->items.size == size &&
        memcmp(slot->items.data, items, size) == 0)
        return slot->schema;
    return look_up_tracelogging(catalog, record, slot);
}

static NEVER_INLINE const event_schema *find_other(event_catalog *catalog, const etl_record *record) {
    static const guid kernel = {0};
    if (record->hook != HOOK_NONE || record->kind <= ETL_HEADER_PERFINFO)
        return find(catalog, &kernel, record->hook, record->version, KEY_KERNEL);
    etl_descriptor descriptor = etl_record_descriptor(record);
    if (record->kind == ETL_HEADER_WPP)
        return find(catalog, &descriptor.provider, descriptor.id, 0, KEY_WPP);
    return find(catalog, &descriptor.provider, descriptor.opcode, record->version, KEY_CLASSIC);
}

const event_schema *catalog_schema_of(event_catalog *catalog, const etl_record *record) {
    if (record->kind != ETL_HEADER_EVENT || (load_le16(record->bytes + 4) & ETL_EVENT_CLASSIC))
        return find_other(catalog, record);
    const event_schema *own = record->payload_at > ETL_EVENT_HEADER_SIZE ? find_tracelogging(catalog, record) : NULL;
    return own ? own : find(catalog, record->bytes + 24, load_le16(record->bytes + 40), record->version, KEY_EVENT);
}

event_name event_name_of(event_catalog *catalog, const etl_record *record) {
    const event_schema *schema = catalog_schema_of(catalog, record);
    return (event_name){*schema->provider, schema->name};
}
