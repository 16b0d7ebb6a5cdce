#include "analysis/info/record_counts.h"

etwperf_error *record_counts_init(record_counts *c) {
    c->by_description.value_size = sizeof(record_kind);
    return event_catalog_create(&c->catalog);
}

void record_counts_learn(record_counts *c, const etl_record *record) {
    error_free(event_catalog_learn(c->catalog, record));
}

static dict_entry *put_description(record_counts *c, const etl_record *record) {
    etl_descriptor d = etl_record_descriptor(record);
    struct {
        guid provider;
        uint16_t id, task;
        uint8_t opcode, version, kind, is_classic;
    } key = {d.provider, d.id, d.task, d.opcode, record->version, record->kind, (d.flags & ETL_EVENT_CLASSIC) != 0};
    /* A TraceLogging event is named by its schema alone. */
    byte_span schema =
        d.flags & ETL_EVENT_HAS_ITEMS ? etl_record_item(record, ETL_ITEM_TRACELOGGING_SCHEMA) : (byte_span){0};
    if (!schema.size)
        return dict_put(&c->by_description, &key, sizeof key);
    buffer_truncate(&c->key, 0);
    buffer_append(&c->key, &key, sizeof key);
    buffer_append(&c->key, schema.data, schema.size);
    return c->key.failed ? NULL : dict_put(&c->by_description, c->key.data, c->key.size);
}

record_kind *record_counts_find_kind(record_counts *c, const etl_record *record) {
    record_kind *kind;
    if (record->hook == HOOK_NONE) {
        dict_entry *entry = put_description(c, record);
        kind = entry ? dict_value(entry) : NULL;
    } else {
        kind = c->by_hook[record->hook] = arena_alloc(&c->memory, sizeof *kind);
    }
    if (kind && kind->example.bytes)
        return kind;
    if (kind) {
        /* Naming needs no payload. */
        kind->example = *record;
        kind->example.size = MIN_OF(record->size, record->payload_at + 64);
        kind->example.bytes = arena_copy(&c->memory, record->bytes, kind->example.size);
    }
    return kind && kind->example.bytes && array_push(&c->kinds, kind) ? kind : NULL;
}

void record_counts_fill_table(record_counts *c, table *t) {
    size_t provider = TABLE_COLUMN(t, "provider", KEY_TEXT);
    size_t name = TABLE_COLUMN(t, "name", KEY_TEXT);
    size_t count = TABLE_COLUMN(t, "count", COST_COUNT, .flags = COLUMN_SHARE);
    size_t bytes = TABLE_COLUMN(t, "bytes", COST_COUNT, .unit = "bytes", .drop_rank = 1);
    dict rows = {0};
    for (size_t i = 0; i < c->kinds.count; i++) {
        const record_kind *kind = c->kinds.items[i];
        event_name words = event_name_of(c->catalog, &kind->example);
        buffer_truncate(&c->key, 0);
        buffer_printf(&c->key, "%s%c%s", words.provider, 1, words.name);
        const dict_entry *entry = dict_put(&rows, buffer_text(&c->key), c->key.size);
        size_t row = entry ? entry->index : 0;
        if (row == t->row_count) {
            table_set(t, table_add_row(t), provider, cell_text(words.provider));
            table_set(t, row, name, cell_text(words.name));
        }
        table_add_count(t, row, count, kind->count);
        table_add_count(t, row, bytes, kind->bytes);
    }
    dict_free(&rows);
    table_sort(t, count, true);
}

void record_counts_free(record_counts *c) {
    dict_free(&c->by_description);
    array_free(&c->kinds);
    event_catalog_destroy(c->catalog);
    buffer_free(&c->key);
    arena_free(&c->memory);
}
