/* Text that symbols only refer to: file names, and the names of inlined functions. Each is fetched singly, since the
 * stream of types is most of a PDB. */
#include "base/text.h"
#include "symbols/pdb/reader.h"

enum {
    LF_CLASS = 0x1504,
    LF_STRUCTURE = 0x1505,
    LF_UNION = 0x1506,
    LF_ENUM = 0x1507,
    LF_INTERFACE = 0x1519,
    LF_FUNC_ID = 0x1601,
    LF_MFUNC_ID = 0x1602,
    LF_SUBSTR_LIST = 0x1604,
    LF_STRING_ID = 0x1605,
    LF_CLASS2 = 0x1608,
    LF_STRUCTURE2 = 0x1609,
};

enum { STRINGS_HEADER_SIZE = 12, TYPE_HEADER_SIZE = 56, MARK_DISTANCE = 8192, MAX_STRING_PIECES = 64 };

const char *pdb_string(pdb_reader *p, uint32_t offset) {
    const char *text = id_map_get(&p->string_texts, offset);
    if (!text && p->strings.stream && pdb_spend(p, 256)) {
        cursor c = msf_view_up_to(&p->strings, STRINGS_HEADER_SIZE + (uint64_t)offset, LOOKUP_MAX_TEXT);
        text = lookup_text(p->l, cursor_str(&c));
        id_map_set(&p->string_texts, offset, (void *)text);
    }
    return text && *text ? text : NULL;
}

static uint64_t after_record(pdb_type_stream *s, uint64_t offset) {
    cursor c = msf_view(&s->window, s->header_size + offset, 2);
    return offset + 2 + cursor_u16(&c);
}

static void open_type_stream(pdb_reader *p, pdb_type_stream *s) {
    s->is_open = true;
    if (!msf_stream_size(&p->container, s->window.stream))
        return;
    cursor header = msf_view(&s->window, 0, TYPE_HEADER_SIZE);
    if (header.failed)
        return;
    s->header_size = load_le32(header.data + 4);
    s->end_index = load_le32(header.data + 12);
    uint32_t index = load_le32(header.data + 8);
    array_push(&s->marks, ((pdb_type_mark){index, 0}));

    msf_window hashes = {.container = &p->container, .stream = load_le16(header.data + 20)};
    uint32_t size = msf_stream_size(&p->container, hashes.stream) ? load_le32(header.data + 44) : 0;
    for (cursor c = msf_view(&hashes, load_le32(header.data + 40), size); cursor_remaining(&c) >= 8;) {
        pdb_type_mark mark = {.index = cursor_u32(&c)};
        mark.offset = cursor_u32(&c);
        array_push(&s->marks, mark);
    }
    msf_window_free(&hashes);
    for (uint64_t offset = 0, marked = 0; !size && index < s->end_index && pdb_spend(p, 1); index++) {
        if (offset - marked >= MARK_DISTANCE) {
            array_push(&s->marks, ((pdb_type_mark){index, (uint32_t)offset}));
            marked = offset;
        }
        offset = after_record(s, offset);
    }
}

/* Returns the record from its kind on, or an empty cursor if there is none. It is valid until the stream is next read.
 */
static cursor record_of(pdb_reader *p, pdb_type_stream *s, uint32_t index) {
    if (!s->is_open)
        open_type_stream(p, s);
    size_t low = COUNT_BELOW(s->marks.items, s->marks.count, index, (uint64_t)index + 1);
    if (!low || index >= s->end_index)
        return cursor_over("", 0);
    uint64_t offset = s->marks.items[low - 1].offset;
    for (uint32_t at = s->marks.items[low - 1].index; at < index; at++) {
        if (!pdb_spend(p, 1))
            return cursor_over("", 0);
        offset = after_record(s, offset);
    }
    return msf_view_record(&s->window, s->header_size + offset);
}

static void append_rest(buffer *out, cursor *c) {
    byte_span text = cursor_str(c);
    if (out->size < LOOKUP_MAX_TEXT)
        buffer_append(out, text.data, MIN_OF(text.size, LOOKUP_MAX_TEXT));
}

static void append_string_piece(pdb_reader *p, buffer *out, uint32_t id) {
    cursor c = record_of(p, &p->ids, id);
    if (cursor_u16(&c) == LF_STRING_ID && cursor_skip(&c, 4))
        append_rest(out, &c);
}

/* A long string lists the pieces that come before its own text. */
static void append_string(pdb_reader *p, buffer *out, uint32_t id) {
    cursor c = record_of(p, &p->ids, id);
    uint32_t list = cursor_u16(&c) == LF_STRING_ID ? cursor_u32(&c) : 0;
    for (uint32_t i = 0; list && i < MAX_STRING_PIECES; i++) {
        c = record_of(p, &p->ids, list);
        if (cursor_u16(&c) != LF_SUBSTR_LIST || i >= cursor_u32(&c) || !cursor_skip(&c, 4 * (size_t)i))
            break;
        append_string_piece(p, out, cursor_u32(&c));
    }
    append_string_piece(p, out, id);
}

static void skip_numeric(cursor *c) {
    static const uint8_t sizes[] = {1, 2, 2, 4, 4, 4, 8, 10, 16, 8, 8};
    uint32_t tag = cursor_u16(c);
    if (tag >= 0x8000)
        cursor_skip(c, tag - 0x8000 < COUNT_OF(sizes) ? sizes[tag - 0x8000] : SIZE_MAX);
}

static void append_class(pdb_reader *p, buffer *out, uint32_t index) {
    cursor c = record_of(p, &p->types, index);
    uint32_t kind = cursor_u16(&c);
    if (kind == LF_CLASS || kind == LF_STRUCTURE || kind == LF_INTERFACE)
        cursor_skip(&c, 16);
    else if (kind == LF_CLASS2 || kind == LF_STRUCTURE2)
        cursor_skip(&c, 18);
    else if (kind == LF_UNION || kind == LF_ENUM) /* Rust's enums have methods. */
        cursor_skip(&c, kind == LF_UNION ? 8 : 12);
    else
        return;
    if (kind != LF_ENUM)
        skip_numeric(&c);
    append_rest(out, &c);
}

/* Returns where the last part of a qualified name starts. */
static size_t last_part_of(const char *name) {
    size_t start = 0;
    int depth = 0;
    for (size_t at = 0; name[at]; at++) {
        depth += (name[at] == '<') - (name[at] == '>');
        if (!depth && text_starts_with(name + at, "::"))
            start = at + 2;
    }
    return start;
}

/* MSVC spells an inlined function otherwise than a called one. Both must add up under one name. */
static void append_as_procedure(buffer *out, const char *scope, const char *name) {
    for (const char *at = scope; *at;) {
        size_t length = 0;
        if (text_starts_with(at, "?A0x"))
            length = 4 + strspn(at + 4, "0123456789abcdef");
        else if (text_starts_with(at, "`anonymous-namespace'"))
            length = strlen("`anonymous-namespace'");
        if (length)
            buffer_append_text(out, "`anonymous namespace'");
        else
            buffer_append(out, at, 1);
        at += MAX_OF(length, 1);
    }
    buffer_append_text(out, *scope ? "::" : "");
    bool is_destructor = *scope && text_equal(name, "{dtor}");
    buffer_append_text(out, is_destructor ? "~" : "");
    buffer_append_text(out,
                       is_destructor || (*scope && text_equal(name, "{ctor}")) ? scope + last_part_of(scope) : name);
}

/* Returns "" if the id is not that of a function. */
static const char *read_inlinee_name(pdb_reader *p, uint32_t id) {
    cursor c = record_of(p, &p->ids, id);
    uint32_t kind = cursor_u16(&c);
    uint32_t parent = cursor_u32(&c);
    if ((kind != LF_FUNC_ID && kind != LF_MFUNC_ID) || !cursor_skip(&c, 4))
        return "";
    buffer scope = {0};
    buffer name = {0};
    append_rest(&name, &c);
    if (kind == LF_MFUNC_ID)
        append_class(p, &scope, parent);
    else if (parent)
        append_string(p, &scope, parent);
    buffer *whole = &p->l->scratch;
    buffer_truncate(whole, 0);
    append_as_procedure(whole, buffer_text(&scope), buffer_text(&name));
    pdb_spend(p, whole->size);
    buffer_free(&scope);
    buffer_free(&name);
    return lookup_text(p->l, (byte_span){whole->data, whole->size});
}

const char *pdb_inlinee_name(pdb_reader *p, uint32_t id) {
    const char *name = id_map_get(&p->inlinee_names, id);
    if (!name) {
        name = read_inlinee_name(p, id);
        id_map_set(&p->inlinee_names, id, (void *)name);
    }
    return *name ? name : NULL;
}
