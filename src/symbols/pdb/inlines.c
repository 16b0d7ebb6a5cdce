/* Inline sites. Each carries a small program, its annotations, that lists its ranges of code with their lines. */
#include "symbols/pdb/unit.h"

enum { S_INLINESITE = 0x114D, S_INLINESITE2 = 0x115D, INLINEE_AT = 10 };

enum {
    OP_END,
    OP_SET_OFFSET,
    OP_SET_CHUNK,
    OP_OPEN,
    OP_CLOSE,
    OP_SET_FILE,
    OP_ADD_LINE,
    OP_ADD_LINE_AND_OPEN = 11,
    OP_WHOLE_RANGE,
    OP_LAST,
};

#define FIRST_FILE UINT32_MAX
#define IS_IMPORTED 0x80000000u

/* Lines count from the inlinee's first, which is looked up only for a range that holds a target. */
typedef struct {
    uint64_t offset;
    uint32_t chunk;
    uint32_t file_id; /* FIRST_FILE means the file in which the inlinee starts. */
    uint32_t line_delta;
} site_position;

typedef struct {
    pdb_unit *u;
    const pdb_chunk *chunk;
    uint32_t record;
    uint32_t end;
    uint32_t depth;
    uint32_t inlinee;
    const char *name; /* This is set once the site is known to hold a target. */
    site_position now;
    site_position opened;
    bool is_open;
} site;

static void read_inlinees(pdb_unit *u) {
    uint32_t kind = 0;
    cursor c;
    cursor area = cursor_over(u->subsections.data, u->subsections.size);
    while (pdb_next_subsection(u->p, &area, &kind, &c)) {
        if (kind != SUBSECTION_INLINEES)
            continue;
        bool lists_more_files = cursor_u32(&c) == 1;
        while (cursor_remaining(&c)) {
            uint32_t id = cursor_u32(&c);
            byte_span place = cursor_bytes(&c, 8);
            for (uint32_t more = lists_more_files ? cursor_u32(&c) : 0; more && !c.failed; more--)
                cursor_u32(&c);
            if (c.failed)
                msf_damaged(&u->p->container, "list of inlined functions");
            else if (!id_map_get(&u->inlinees, id))
                id_map_set(&u->inlinees, id, (void *)place.data);
        }
    }
    u->inlinees_are_read = true;
}

static symbol_frame frame_of(site *s) {
    pdb_unit *u = s->u;
    if (!s->name)
        s->name = pdb_inlinee_name(u->p, s->inlinee & IS_IMPORTED ? pdb_imported_id(u, s->inlinee) : s->inlinee);
    if (!s->name)
        s->name = LOOKUP_UNNAMED_INLINE;
    if (!u->inlinees_are_read)
        read_inlinees(u);
    symbol_frame frame = {.function = s->name};
    const uint8_t *first = id_map_get(&u->inlinees, s->inlinee);
    if (first) {
        uint32_t file_id = s->opened.file_id == FIRST_FILE ? load_le32(first) : s->opened.file_id;
        pdb_set_place(u, &frame, (pdb_place){file_id, load_le32(first + 4) + s->opened.line_delta});
    }
    return frame;
}

/* Adds a frame to each target in the range that is held by all the sites around this one. */
static void close_range(site *s, uint64_t end) {
    bool counts = s->is_open && s->opened.chunk == s->chunk->number && end > s->opened.offset && end <= UINT32_MAX;
    s->is_open = false;
    if (!counts)
        return;
    pdb_unit *u = s->u;
    pdb_targets held =
        pdb_targets_within(s->chunk->targets, s->chunk->start + s->opened.offset, (uint32_t)(end - s->opened.offset));
    symbol_frame frame = {0};
    for (size_t i = 0; i < held.count && pdb_spend(u->p, 1); i++) {
        pdb_target_state *state = pdb_state_of(u, &held.items[i]);
        if (state->owner != s->chunk->record || state->inline_count != s->depth ||
            (s->depth && state->scope_end <= s->record))
            continue;
        if (!frame.function)
            frame = frame_of(s);
        pdb_inline_hit hit = {frame, state->last_inline_plus_one};
        if (!array_push(&u->inline_hits, hit))
            return;
        state->last_inline_plus_one = (uint32_t)u->inline_hits.count;
        state->inline_count++;
        state->scope_end = s->end;
    }
}

static void open_range(site *s, uint32_t step) {
    s->now.offset += step;
    close_range(s, s->now.offset);
    s->opened = s->now;
    s->is_open = true;
}

/* A packed number has one, two or four bytes, the most significant first. */
static uint32_t take_packed(cursor *c) {
    uint32_t value = cursor_u8(c);
    if (value < 0x80)
        return value;
    if (value >= 0xE0)
        cursor_fail(c);
    size_t more = value < 0xC0 ? 1 : 3;
    for (value &= 0x3F; more; more--)
        value = value << 8 | cursor_u8(c);
    return value;
}

static uint32_t signed_operand(uint32_t value) {
    return value & 1 ? 0 - (value >> 1) : value >> 1;
}

static void run_annotations(site *s, cursor *c) {
    for (;;) {
        uint32_t op = take_packed(c);
        uint32_t operand = take_packed(c);
        uint32_t second = op == OP_WHOLE_RANGE ? take_packed(c) : 0;
        if (c->failed || op == OP_END || op > OP_LAST)
            return;
        switch (op) {
        case OP_SET_OFFSET:
            s->now.offset = operand;
            break;
        case OP_SET_CHUNK:
            s->is_open = false;
            s->now.chunk = operand;
            s->now.offset = 0;
            break;
        case OP_OPEN:
            open_range(s, operand);
            break;
        case OP_CLOSE:
            s->now.offset += operand;
            close_range(s, s->now.offset);
            break;
        case OP_SET_FILE:
            s->now.file_id = operand;
            break;
        case OP_ADD_LINE:
            s->now.line_delta += signed_operand(operand);
            break;
        case OP_ADD_LINE_AND_OPEN:
            s->now.line_delta += signed_operand(operand >> 4);
            open_range(s, operand & 15);
            break;
        case OP_WHOLE_RANGE: /* Unlike OP_CLOSE, it leaves the position at the start of the range. */
            open_range(s, second);
            close_range(s, s->now.offset + operand);
            break;
        default: /* The other operations set columns and the like, which are not needed. */
            break;
        }
    }
}

void pdb_find_inlines(pdb_unit *u, const pdb_chunk *chunk) {
    uint32_t outer_ends[LOOKUP_MAX_FRAMES];
    uint32_t depth = 0;
    uint32_t end = pdb_scope_end(u, chunk->procedure);
    for (uint32_t offset = chunk->procedure; offset < end && pdb_spend(u->p, 1);) {
        cursor c = pdb_symbol_at(u, offset);
        uint32_t kind = cursor_u16(&c);
        site s = {.u = u, .chunk = chunk, .record = offset, .now.file_id = FIRST_FILE};
        offset += 2 + (uint32_t)c.size;
        if ((kind != S_INLINESITE && kind != S_INLINESITE2) || !pdb_spend(u->p, c.size))
            continue;
        while (depth && outer_ends[depth - 1] <= s.record)
            depth--;
        s.depth = depth;
        s.end = pdb_scope_end(u, s.record);
        cursor_seek(&c, INLINEE_AT);
        s.inlinee = cursor_u32(&c);
        cursor_skip(&c, kind == S_INLINESITE2 ? 4 : 0);
        if (depth < LOOKUP_MAX_FRAMES - 1)
            run_annotations(&s, &c);
        if (s.name)
            outer_ends[depth++] = s.end;
        else
            offset = s.end;
    }
}
