/* pprof's profile.proto, gzipped. A message's fields may come in any order, so each is written when first needed. */
#include "base/filetime.h"
#include "output/format.h"

#include <zlib.h>

enum {
    SAMPLE_TYPE = 1,
    SAMPLE,
    MAPPING,
    LOCATION,
    FUNCTION,
    STRING,
    TIME_NANOS = 9,
    DURATION_NANOS,
    COMMENT = 13,
    DEFAULT_TYPE
};

enum { PACK_SIZE = 64 << 10, GZIP_WINDOW_BITS = 15 + 16, GZIP_LEVEL = 1 };

typedef struct {
    const result *result;
    const stack_profile *profile;
    sink *out;
    z_stream gzip;
    buffer plain; /* Fields of the Profile, not yet packed. */
    buffer message;
    buffer inner;
    buffer name;
    dict strings;
    uint64_t string_count;
    row_map functions;
    prefix_path path;          /* That of the last sample, whose callers the next one mostly shares. */
    ARRAY(uint8_t) calls;      /* Its locations as they are written, leaf first. They lie at the end. */
    ARRAY(size_t) call_starts; /* For each of its nodes, how far from that end its location starts. */
    bool *is_used;             /* It has a flag for each location, and then one for each module. */
} encoder;

enum { LONGEST_VARINT = 10, LONGEST_ID = 5 };

/* Returns its size. */
static inline size_t encode_varint(uint8_t *bytes, uint64_t value) {
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    return size;
}

static inline void put_varint(buffer *out, uint64_t value) {
    uint8_t *to = buffer_room(out, LONGEST_VARINT);
    if (to)
        buffer_end_at(out, to + encode_varint(to, value));
}

static void put_number(buffer *out, unsigned field, uint64_t value) {
    if (!value)
        return;
    put_varint(out, field << 3);
    put_varint(out, value);
}

static void put_bytes(buffer *out, unsigned field, const void *bytes, size_t size) {
    put_varint(out, field << 3 | 2);
    put_varint(out, size);
    buffer_append(out, bytes, size);
}

/* This empties `from`. */
static void put_message(buffer *out, unsigned field, buffer *from) {
    put_bytes(out, field, from->data, from->size);
    buffer_truncate(from, 0);
}

static void pack(encoder *e, int flush) {
    if (flush == Z_NO_FLUSH && e->plain.size < PACK_SIZE)
        return;
    e->gzip.next_in = e->plain.data;
    e->gzip.avail_in = (uInt)e->plain.size;
    do {
        e->gzip.next_out = buffer_extend(&e->out->pending, PACK_SIZE);
        e->gzip.avail_out = PACK_SIZE;
        if (!e->gzip.next_out)
            break;
        (void)deflate(&e->gzip, flush);
        buffer_truncate(&e->out->pending, e->out->pending.size - e->gzip.avail_out);
    } while (sink_drain(e->out) && !e->gzip.avail_out);
    buffer_truncate(&e->plain, 0);
}

/* The format allows a string twice. Most names of functions come once, so they are not worth remembering. */
static uint64_t add_string(encoder *e, const char *text) {
    put_bytes(&e->plain, STRING, text, strlen(text));
    return e->string_count++;
}

static uint64_t string_index(encoder *e, const char *text) {
    size_t count = dict_count(&e->strings);
    uint64_t *index = dict_put_value(&e->strings, text, strlen(text));
    if (index && dict_count(&e->strings) > count)
        *index = add_string(e, text);
    return index ? *index : 0;
}

static uint64_t function_id(encoder *e, const profile_location *location, const profile_line *line) {
    const char *home = location->module ? location->module->name : location->owner;
    const uint64_t key[] = {(uintptr_t)home, (uintptr_t)line->function, (uintptr_t)line->file};
    size_t count = e->functions.count;
    uint32_t id = row_map_put(&e->functions, key) + 1;
    if (id <= count)
        return id;
    /* With a system name unlike its name, pprof leaves a name's template arguments alone. */
    buffer_truncate(&e->name, 0);
    buffer_printf(&e->name, "%s!%s", home, line->function);
    put_number(&e->inner, 1, id);
    put_number(&e->inner, 2, add_string(e, line->function));
    put_number(&e->inner, 3, add_string(e, buffer_text(&e->name)));
    put_number(&e->inner, 4, string_index(e, line->file ? line->file : home));
    put_message(&e->plain, FUNCTION, &e->inner);
    return id;
}

static void put_location(encoder *e, size_t index) {
    const profile_location *location = &e->profile->locations.items[index];
    put_number(&e->message, 1, index + 1);
    if (location->module && location->module->is_file) {
        e->is_used[e->profile->locations.count + location->module->index] = true;
        put_number(&e->message, 2, location->module->index + 1u);
        put_number(&e->message, 3, location->rva);
    }
    for (size_t i = 0; i < location->line_count; i++) {
        uint64_t function = function_id(e, location, &location->lines[i]);
        put_number(&e->inner, 1, function);
        put_number(&e->inner, 2, location->lines[i].line);
        put_message(&e->message, 4, &e->inner);
    }
    put_message(&e->plain, LOCATION, &e->message);
}

static void put_mapping(encoder *e, const profile_module *module) {
    put_number(&e->message, 1, module->index + 1u);
    put_number(&e->message, 3, module->size);
    put_number(&e->message, 5, string_index(e, module->path));
    put_number(&e->message, 6, string_index(e, module->build_id));
    /* Every location has a name, if only its module's. Without this pprof would look for the binary, and complain. */
    put_number(&e->message, 7, true);
    put_number(&e->message, 8, module->has_lines);
    put_number(&e->message, 9, module->has_lines);
    put_number(&e->message, 10, module->has_inlines);
    put_message(&e->plain, MAPPING, &e->message);
}

static uint64_t nanoseconds(double seconds) {
    return (uint64_t)fmin(9e18, fmax(0, seconds * 1e9 + 0.5));
}

static inline void put_frame(encoder *e, uint32_t location) {
    if (location == NO_LOCATION)
        return;
    e->is_used[location] = true;
    put_varint(&e->inner, location + UINT64_C(1));
}

static void put_calls(encoder *e, uint32_t node) {
    const prefix_tree *tree = &e->profile->calls;
    size_t depth = prefix_path_move(&e->path, tree, node);
    size_t count = e->path.nodes.count;
    if (e->calls.count < count * LONGEST_ID)
        depth = 0;
    if (!count || !array_extend_to(&e->calls, count * LONGEST_ID) || !array_extend_to(&e->call_starts, count))
        return;
    uint8_t *end = e->calls.items + e->calls.count;
    size_t size = depth ? e->call_starts.items[depth - 1] : 0;
    for (; depth < count; depth++) {
        uint32_t location = tree->nodes.items[e->path.nodes.items[depth]].label;
        uint8_t bytes[LONGEST_VARINT];
        for (size_t i = encode_varint(bytes, location + UINT64_C(1)); i-- > 0;)
            *(end - ++size) = bytes[i];
        e->is_used[location] = true;
        e->call_starts.items[depth] = size;
    }
    buffer_append(&e->inner, end - size, size);
}

static void put_sample(encoder *e, const profile_stack *stack, const uint64_t *values) {
    const stack_profile *p = e->profile;
    put_calls(e, stack->node);

    put_frame(e, stack->thread);
    put_frame(e, stack->process);
    put_message(&e->message, 1, &e->inner);
    for (size_t i = 0; i < p->types.count; i++)
        put_varint(&e->inner, MIN_OF(values[i], (uint64_t)INT64_MAX));
    put_message(&e->message, 2, &e->inner);
    /* A time bucket becomes a numeric label, by which pprof's -tagfocus selects. */
    if (p->bucket_length_s > 0) {
        put_number(&e->inner, 1, string_index(e, "start"));
        put_number(&e->inner, 3, nanoseconds(p->bucket_start_s + stack->bucket * p->bucket_length_s));
        put_number(&e->inner, 4, string_index(e, "nanoseconds"));
        put_message(&e->message, 3, &e->inner);
    }
    put_message(&e->plain, SAMPLE, &e->message);
}

static void put_preamble(encoder *e) {
    const stack_profile *p = e->profile;
    string_index(e, "");
    for (size_t i = 0; i < p->types.count; i++) {
        put_number(&e->message, 1, string_index(e, p->types.items[i].name));
        put_number(&e->message, 2, string_index(e, p->types.items[i].unit));
        put_message(&e->plain, SAMPLE_TYPE, &e->message);
    }
    put_number(&e->plain, DEFAULT_TYPE, string_index(e, p->types.items[p->default_type].name));
    /* pprof prints comments as they are. */
    for (size_t i = 0; i < p->comments.count; i++) {
        buffer_truncate(&e->name, 0);
        text_append_printable(&e->name, p->comments.items[i]);
        put_number(&e->plain, COMMENT, string_index(e, buffer_text(&e->name)));
    }
    int64_t since_1970 = e->result->start_time - FILETIME_OF_1970;
    put_number(&e->plain, TIME_NANOS, since_1970 > 0 && since_1970 < INT64_MAX / 100 ? (uint64_t)since_1970 * 100 : 0);
    put_number(&e->plain, DURATION_NANOS, nanoseconds(e->result->duration_s));
}

static void put_profile(encoder *e) {
    const stack_profile *p = e->profile;
    put_preamble(e);
    for (size_t i = 0; i < stack_profile_count(p); i++) {
        put_sample(e, stack_profile_at(p, i), stack_profile_values_at(p, i));
        pack(e, Z_NO_FLUSH);
    }
    for (size_t i = 0; i < p->locations.count; i++) {
        if (e->is_used[i])
            put_location(e, i);
        pack(e, Z_NO_FLUSH);
    }
    /* pprof takes the first mapping for the program. */
    for (int wants_program = 1; wants_program >= 0; wants_program--) {
        for (size_t i = 0; i < p->modules.count; i++) {
            const char *name = p->modules.items[i]->name;
            bool is_program = text_ends_with_nocase(name, ".exe") && !text_starts_with_nocase(name, "nt");
            if (e->is_used[p->locations.count + i] && is_program == wants_program)
                put_mapping(e, p->modules.items[i]);
        }
    }
    pack(e, Z_FINISH);
}

static void write_pprof(const result *r, const output_settings *settings, sink *out) {
    (void)settings;
    encoder e = {.result = r,
                 .profile = r->profiles.items[0],
                 .out = out,
                 .strings.value_size = sizeof(uint64_t),
                 .functions.key_size = 3 * sizeof(uint64_t)};
    e.is_used = memory_zeroed(e.profile->locations.count + e.profile->modules.count + 1, sizeof *e.is_used);
    if (e.is_used && deflateInit2(&e.gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, 8, Z_DEFAULT_STRATEGY) == Z_OK)
        put_profile(&e);
    else
        memory_fail();
    deflateEnd(&e.gzip);
    buffer_free(&e.plain);
    buffer_free(&e.message);
    buffer_free(&e.inner);
    buffer_free(&e.name);
    dict_free(&e.strings);
    row_map_free(&e.functions);
    array_free(&e.path.nodes);
    array_free(&e.calls);
    array_free(&e.call_starts);
    free(e.is_used);
}

const output_format pprof_format = {
    "pprof", {".pb.gz", ".pprof"}, .shows_stacks = true, .is_binary = true, .write = write_pprof};
