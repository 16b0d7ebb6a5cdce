#include "symbols/vspx/object_graph.h"

#include "base/cursor.h"

enum {
    RECORD_OBJECT = 1, /* Its class is that of an earlier object. */
    RECORD_SYSTEM_CLASS = 4,
    RECORD_CLASS = 5,
    RECORD_STRING = 6,
    RECORD_ARRAY = 7,
    RECORD_PRIMITIVE = 8,
    RECORD_REFERENCE = 9,
    RECORD_NULL = 10,
    RECORD_END = 11,
    RECORD_LIBRARY = 12,
    RECORD_FEW_NULLS = 13,
    RECORD_MANY_NULLS = 14,
    RECORD_PRIMITIVE_ARRAY = 15,
    RECORD_OBJECT_ARRAY = 16,
    RECORD_STRING_ARRAY = 17,
};

enum { TYPE_PRIMITIVE = 0, TYPE_SYSTEM_CLASS = 3, TYPE_CLASS = 4, TYPE_PRIMITIVE_ARRAY = 7 };
enum { HEADER_SIZE = 17, MAX_DEPTH = 32, MAX_MEMBERS = 256 };

/* By the code of a primitive type. Characters and decimals have no fixed size, and are not read. */
static const uint8_t primitive_sizes[] = {0, 1, 1, 0, 0, 0, 8, 2, 4, 8, 1, 4, 8, 8, 2, 4, 8};

typedef struct {
    byte_span name;
    uint8_t primitive; /* The code of its type, or 0 if its value is a record. */
} member;

typedef struct {
    const member *members;
    graph_value *values;
} compound;

typedef enum { VALUE_NULL, VALUE_NUMBER, VALUE_TEXT, VALUE_REFERENCE, VALUE_OBJECT, VALUE_ARRAY } value_kind;

struct graph_value {
    union {
        uint64_t number; /* A reference has the id here. */
        const uint8_t *text;
        const compound *parts;
    };
    uint32_t count; /* Of bytes, members or items. */
    uint8_t kind;
};

typedef struct {
    cursor c;
    object_graph *graph;
    size_t values_left; /* A few bytes can claim any number of nulls. */
    unsigned depth;
} parser;

static graph_value take_record(parser *p, uint32_t *null_count);

/* Its length has seven bits a byte, the lowest first. */
static byte_span take_text(cursor *c) {
    uint64_t size = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 35; shift += 7) {
        byte = cursor_u8(c);
        size |= (uint64_t)(byte & 0x7F) << shift;
    }
    return cursor_bytes(c, (size_t)MIN_OF(size, UINT32_MAX));
}

static graph_value take_primitive(cursor *c, uint8_t type) {
    size_t size = type < COUNT_OF(primitive_sizes) ? primitive_sizes[type] : 0;
    if (!size)
        cursor_fail(c);
    byte_span bytes = cursor_bytes(c, size);
    graph_value value = {.kind = VALUE_NUMBER};
    while (bytes.size)
        value.number = value.number << 8 | bytes.data[--bytes.size];
    return value;
}

/* Returns the code of the primitive type, or 0 for any other. */
static uint8_t take_type_details(cursor *c, uint8_t type) {
    uint8_t primitive = type == TYPE_PRIMITIVE || type == TYPE_PRIMITIVE_ARRAY ? cursor_u8(c) : 0;
    if (type == TYPE_SYSTEM_CLASS || type == TYPE_CLASS)
        take_text(c);
    cursor_skip(c, type == TYPE_CLASS ? 4 : 0);
    return type == TYPE_PRIMITIVE ? primitive : 0;
}

static graph_value keep(parser *p, uint32_t id, graph_value value) {
    graph_value *kept = p->c.failed ? NULL : arena_copy(&p->graph->memory, &value, sizeof value);
    if (!kept || !id_map_set(&p->graph->objects, id, kept))
        cursor_fail(&p->c);
    return value;
}

/* An object has `members`. The items of an array all have the type `primitive`. */
static graph_value take_parts(parser *p, uint32_t id, const member *members, uint8_t primitive, uint32_t count) {
    bool is_allowed = count < p->values_left && p->depth < MAX_DEPTH;
    compound *parts = is_allowed ? arena_alloc(&p->graph->memory, sizeof *parts) : NULL;
    graph_value *values = parts ? arena_alloc_array(&p->graph->memory, count + (size_t)1, sizeof *values) : NULL;
    if (!values) {
        cursor_fail(&p->c);
        return (graph_value){0};
    }
    *parts = (compound){members, values};
    p->values_left -= count + (size_t)1;
    graph_value whole = keep(p, id, (graph_value){.parts = parts, count, members ? VALUE_OBJECT : VALUE_ARRAY});
    p->depth++;
    for (uint64_t i = 0; i < count && !p->c.failed;) {
        uint8_t type = members ? members[i].primitive : primitive;
        uint32_t null_count = 0;
        values[i] = type ? take_primitive(&p->c, type) : take_record(p, &null_count);
        i += MAX_OF(null_count, 1);
    }
    p->depth--;
    return whole;
}

static graph_value take_class(parser *p, bool has_library) {
    cursor *c = &p->c;
    uint32_t id = cursor_u32(c);
    take_text(c);
    uint32_t count = cursor_u32(c);
    member *members = count <= MAX_MEMBERS ? arena_alloc_array(&p->graph->memory, count + 1, sizeof *members) : NULL;
    if (!members)
        cursor_fail(c);
    for (size_t i = 0; !c->failed && i < count; i++)
        members[i].name = take_text(c);
    byte_span types = cursor_bytes(c, count);
    for (size_t i = 0; !c->failed && i < types.size; i++)
        members[i].primitive = take_type_details(c, types.data[i]);
    cursor_skip(c, has_library ? 4 : 0);
    return c->failed ? (graph_value){0} : take_parts(p, id, members, 0, count);
}

static graph_value take_object(parser *p) {
    uint32_t id = cursor_u32(&p->c);
    const graph_value *earlier = id_map_get(&p->graph->objects, cursor_u32(&p->c));
    if (earlier && earlier->kind == VALUE_OBJECT)
        return take_parts(p, id, earlier->parts->members, 0, earlier->count);
    cursor_fail(&p->c);
    return (graph_value){0};
}

/* Only arrays of one dimension that count from 0 are read. */
static graph_value take_array(parser *p, uint8_t record) {
    cursor *c = &p->c;
    uint32_t id = cursor_u32(c);
    if (record == RECORD_ARRAY && (cursor_u8(c) > 1 || cursor_u32(c) != 1))
        cursor_fail(c);
    uint32_t count = cursor_u32(c);
    uint8_t primitive = record == RECORD_ARRAY             ? take_type_details(c, cursor_u8(c))
                        : record == RECORD_PRIMITIVE_ARRAY ? cursor_u8(c)
                                                           : 0;
    return take_parts(p, id, NULL, primitive, count);
}

static graph_value take_record(parser *p, uint32_t *null_count) {
    cursor *c = &p->c;
    uint8_t record = cursor_u8(c);
    for (; record == RECORD_LIBRARY; record = cursor_u8(c)) {
        cursor_u32(c);
        take_text(c);
    }
    switch (record) {
    case RECORD_OBJECT:
        return take_object(p);
    case RECORD_SYSTEM_CLASS:
    case RECORD_CLASS:
        return take_class(p, record == RECORD_CLASS);
    case RECORD_STRING: {
        uint32_t id = cursor_u32(c);
        byte_span text = take_text(c);
        return keep(p, id, (graph_value){.text = text.data, (uint32_t)text.size, VALUE_TEXT});
    }
    case RECORD_ARRAY:
    case RECORD_PRIMITIVE_ARRAY:
    case RECORD_OBJECT_ARRAY:
    case RECORD_STRING_ARRAY:
        return take_array(p, record);
    case RECORD_PRIMITIVE:
        return take_primitive(c, cursor_u8(c));
    case RECORD_REFERENCE:
        return (graph_value){.number = cursor_u32(c), .kind = VALUE_REFERENCE};
    case RECORD_FEW_NULLS:
    case RECORD_MANY_NULLS:
        *null_count = record == RECORD_FEW_NULLS ? cursor_u8(c) : cursor_u32(c);
        break;
    case RECORD_NULL:
        break;
    default:
        cursor_fail(c);
    }
    return (graph_value){0};
}

etwperf_error *object_graph_parse(byte_span bytes, object_graph *out) {
    *out = (object_graph){0};
    if (bytes.size < HEADER_SIZE || bytes.data[0] || load_le64(bytes.data + 9) != 1)
        return error_new(ETWPERF_ERROR_NO_DATA, "it holds no .NET objects");
    out->root_id = load_le32(bytes.data + 1);
    parser p = {cursor_over(bytes.data, bytes.size), out, .values_left = bytes.size};
    cursor_skip(&p.c, HEADER_SIZE);
    while (cursor_remaining(&p.c) && bytes.data[p.c.pos] != RECORD_END)
        take_record(&p, &(uint32_t){0});
    if (memory_failed())
        return error_no_memory();
    return cursor_remaining(&p.c) ? NULL : error_new(ETWPERF_ERROR_INPUT, "it is cut short or damaged");
}

void object_graph_free(object_graph *g) {
    id_map_free(&g->objects);
    arena_free(&g->memory);
}

static const graph_value *follow(const object_graph *g, const graph_value *value) {
    return value->kind == VALUE_REFERENCE ? id_map_get(&g->objects, value->number) : value->kind ? value : NULL;
}

const graph_value *graph_root(const object_graph *g) {
    return id_map_get(&g->objects, g->root_id);
}

const graph_value *graph_member(const object_graph *g, const graph_value *object, const char *name) {
    size_t size = strlen(name);
    for (size_t i = 0; object && object->kind == VALUE_OBJECT && i < object->count; i++) {
        byte_span own = object->parts->members[i].name;
        if (own.size == size && memcmp(own.data, name, size) == 0)
            return follow(g, &object->parts->values[i]);
    }
    return NULL;
}

size_t graph_item_count(const graph_value *array) {
    return array && array->kind == VALUE_ARRAY ? array->count : 0;
}

const graph_value *graph_item(const object_graph *g, const graph_value *array, uint64_t index) {
    return index < graph_item_count(array) ? follow(g, &array->parts->values[index]) : NULL;
}

bool graph_number(const graph_value *value, uint64_t *out) {
    bool is_number = value && value->kind == VALUE_NUMBER;
    *out = is_number ? value->number : 0;
    return is_number;
}

byte_span graph_text(const graph_value *value) {
    return value && value->kind == VALUE_TEXT ? (byte_span){value->text, value->count} : (byte_span){0};
}
