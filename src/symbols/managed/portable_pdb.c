#include "symbols/managed/portable_pdb.h"

#include "base/cursor.h"
#include "base/id_map.h"
#include "base/text.h"

enum { TABLE_METHOD = 0x06, TABLE_DOCUMENT = 0x30, TABLE_METHOD_DEBUG = 0x31, TABLE_COUNT = 64 };
enum { HEAP_WIDE_GUIDS = 2, HEAP_WIDE_BLOBS = 4, HEAP_EXTRA_WORD = 0x40 };

typedef struct {
    byte_span id;
    byte_span tables;
    byte_span blobs;
} streams;

typedef struct {
    cursor rows;
    uint32_t count;
    size_t row_size;
} metadata_table;

typedef struct {
    lookup *l;
    streams parts;
    size_t blob_index_size;
    size_t document_index_size;
    metadata_table documents;
    metadata_table methods;
    id_map file_names;
    bool is_damaged;
} reader;

static etwperf_error *damaged(const char *part) {
    return error_new(ETWPERF_ERROR_INPUT, "its %s is damaged", part);
}

static etwperf_error *find_streams(byte_span pdb, streams *out) {
    *out = (streams){{pdb.data, 0}, {pdb.data, 0}, {pdb.data, 0}};
    if (pdb.size < 4 || memcmp(pdb.data, "BSJB", 4) != 0)
        return damaged("header");
    cursor c = cursor_over(pdb.data, pdb.size);
    cursor_skip(&c, 12);
    cursor_skip(&c, cursor_u32(&c));
    cursor_u16(&c);
    for (uint32_t count = cursor_u16(&c); count && !c.failed; count--) {
        cursor content = cursor_over(pdb.data, pdb.size);
        cursor_seek(&content, cursor_u32(&c));
        byte_span bytes = cursor_bytes(&content, cursor_u32(&c));
        byte_span name = cursor_str(&c);
        cursor_skip(&c, (4 - (name.size + 1) % 4) % 4);
        if (content.failed)
            return error_new(ETWPERF_ERROR_INPUT, "it is cut short");
        if (span_equals_text(name, "#Pdb"))
            out->id = bytes;
        else if (span_equals_text(name, "#~"))
            out->tables = bytes;
        else if (span_equals_text(name, "#Blob"))
            out->blobs = bytes;
    }
    return c.failed || out->id.size < sizeof(guid) ? damaged("list of streams") : NULL;
}

etwperf_error *portable_pdb_read_guid(byte_span pdb, guid *out) {
    streams parts;
    etwperf_error *error = find_streams(pdb, &parts);
    *out = error ? (guid){0} : guid_load(parts.id.data);
    return error;
}

static metadata_table take_table(cursor *c, uint32_t count, size_t row_size) {
    if (count > cursor_remaining(c) / row_size)
        cursor_fail(c);
    byte_span rows = cursor_bytes(c, c->failed ? 0 : count * row_size);
    return (metadata_table){cursor_over(rows.data, rows.size), count, row_size};
}

/* A PDB has none of the assembly's own tables, so the two that matter are its first. */
static bool find_tables(reader *r) {
    cursor c = cursor_over(r->parts.tables.data, r->parts.tables.size);
    cursor_skip(&c, 6);
    uint8_t heaps = cursor_u8(&c);
    cursor_u8(&c);
    uint64_t present = cursor_u64(&c);
    cursor_u64(&c);
    uint32_t counts[TABLE_COUNT];
    for (unsigned i = 0; i < TABLE_COUNT; i++)
        counts[i] = present >> i & 1 ? cursor_u32(&c) : 0;
    cursor_skip(&c, heaps & HEAP_EXTRA_WORD ? 4 : 0);
    r->blob_index_size = heaps & HEAP_WIDE_BLOBS ? 4 : 2;
    r->document_index_size = counts[TABLE_DOCUMENT] > UINT16_MAX ? 4 : 2;
    size_t guid_index_size = heaps & HEAP_WIDE_GUIDS ? 4 : 2;
    r->documents = take_table(&c, counts[TABLE_DOCUMENT], 2 * (r->blob_index_size + guid_index_size));
    r->methods = take_table(&c, counts[TABLE_METHOD_DEBUG], r->document_index_size + r->blob_index_size);
    return !c.failed && !(present & (((uint64_t)1 << TABLE_DOCUMENT) - 1));
}

/* Rows count from 1. The cursor has failed if there is no such row. */
static cursor row_of(const metadata_table *table, uint32_t row) {
    cursor c = table->rows;
    if (!row || row > table->count)
        cursor_fail(&c);
    else
        cursor_seek(&c, (row - 1) * table->row_size);
    return c;
}

static uint32_t take_index(cursor *c, size_t size) {
    return size == 4 ? cursor_u32(c) : cursor_u16(c);
}

/* The first bits tell whether it has 1, 2 or 4 bytes, of which the highest comes first. */
static uint32_t take_unsigned(cursor *c) {
    uint32_t value = cursor_u8(c);
    size_t further = value < 0x80 ? 0 : value < 0xC0 ? 1 : 3;
    if (value >= 0xE0)
        cursor_fail(c);
    value &= further ? 0x3F : 0x7F;
    while (further--)
        value = value << 8 | cursor_u8(c);
    return value;
}

/* The sign has been rotated into the lowest bit. The result is in two's complement. */
static uint32_t take_signed(cursor *c) {
    size_t start = c->pos;
    uint32_t value = take_unsigned(c);
    size_t size = c->pos - start;
    return (value >> 1) - ((value & 1) << (size == 1 ? 6 : size == 2 ? 13 : 28));
}

static cursor blob_at(reader *r, uint32_t index) {
    cursor heap = cursor_over(r->parts.blobs.data, r->parts.blobs.size);
    cursor_seek(&heap, index);
    byte_span bytes = cursor_bytes(&heap, index ? take_unsigned(&heap) : 0);
    r->is_damaged |= heap.failed;
    return cursor_over(bytes.data, lookup_spend(r->l, bytes.size + 1) ? bytes.size : 0);
}

/* A name is a separator and the blobs of the parts between. */
static const char *file_name(void *context, uint32_t document) {
    reader *r = context;
    const char *name = id_map_get(&r->file_names, document);
    if (name)
        return *name ? name : NULL;
    cursor row = row_of(&r->documents, document);
    cursor parts = blob_at(r, take_index(&row, r->blob_index_size));
    buffer *text = &r->l->scratch;
    buffer_truncate(text, 0);
    uint8_t separator = cursor_remaining(&parts) ? cursor_u8(&parts) : 0;
    for (bool is_first = true; cursor_remaining(&parts) && text->size < LOOKUP_MAX_TEXT; is_first = false) {
        cursor part = blob_at(r, take_unsigned(&parts));
        buffer_append(text, &separator, separator && !is_first);
        buffer_append(text, part.data, MIN_OF(part.size, LOOKUP_MAX_TEXT));
    }
    r->is_damaged |= row.failed || parts.failed;
    name = lookup_text(r->l, (byte_span){text->data, text->size});
    (void)id_map_set(&r->file_names, document, (void *)name);
    return *name ? name : NULL;
}

/* Each point is given by how it differs from the one before. */
static void read_points(reader *r, uint32_t row_number, il_method *method) {
    cursor row = row_of(&r->methods, row_number);
    uint32_t document = take_index(&row, r->document_index_size);
    cursor c = blob_at(r, take_index(&row, r->blob_index_size));
    if (!c.size)
        return;
    take_unsigned(&c); /* This names the signature of the locals. */
    document = document ? document : take_unsigned(&c);
    uint32_t offset = 0;
    uint32_t line = 0;
    bool has_line = false;
    for (bool is_first = true; cursor_remaining(&c); is_first = false) {
        uint32_t step = take_unsigned(&c);
        if (!step && !is_first) {
            document = take_unsigned(&c);
            continue;
        }
        offset += step;
        uint32_t further_lines = take_unsigned(&c);
        uint32_t further_columns = take_unsigned(&c);
        if (!further_lines && !further_columns)
            continue; /* The point is hidden. */
        line = has_line ? line + take_signed(&c) : take_unsigned(&c);
        has_line = true;
        take_unsigned(&c); /* This is its column. */
        il_method_add_point(method, offset, document, line);
    }
    r->is_damaged |= c.failed;
}

etwperf_error *portable_pdb_answer(byte_span pdb, lookup *l, il_queries queries) {
    reader r = {.l = l};
    etwperf_error *error = find_streams(pdb, &r.parts);
    if (error || !find_tables(&r))
        return error ? error : damaged("list of tables");
    il_method method = {.file_name = file_name, .reader = &r};
    for (size_t i = 0; i < queries.count && !r.is_damaged;) {
        uint32_t token = (uint32_t)(queries.items[i].place >> 32);
        il_queries own = il_queries_of(queries, token);
        if (token >> 24 == TABLE_METHOD)
            read_points(&r, token & 0xFFFFFF, &method);
        il_method_answer(&method, own);
        i += MAX_OF(own.count, 1);
    }
    array_free(&method.points);
    id_map_free(&r.file_names);
    return r.is_damaged ? damaged("line information") : NULL;
}
