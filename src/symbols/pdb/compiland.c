/* Names from the compilands' procedures, thunks and separated code. */
#include "symbols/pdb/unit.h"

enum {
    S_THUNK32 = 0x1102,
    S_LPROC32 = 0x110F,
    S_GPROC32 = 0x1110,
    S_SEPCODE = 0x1132,
    S_LPROC32_ID = 0x1146,
    S_GPROC32_ID = 0x1147,
    S_LPROC32_DPC = 0x1155,
    S_LPROC32_DPC_ID = 0x1156,
};

/* Positions in a record count from its kind. */
enum { SCOPE_END_AT = 6, SCOPE_FIELDS_AT = 10, PROCEDURE_SIZE_AT = 14, PROCEDURE_ADDRESS_AT = 30 };
enum { PROCEDURE_NAME_AT = 37, THUNK_ADDRESS_AT = 14 };
enum { COMPILAND_HEADER_SIZE = 64, MAX_COMPILAND_RECORD = 64 << 10, SYMBOLS_SIGNATURE = 4 };

typedef struct {
    pdb_address start;
    uint32_t size;
    uint32_t record;
    uint32_t moved_chunks;
} procedure;

typedef struct {
    pdb_unit unit;
    msf_window window;
    ARRAY(procedure) procedures;
    ARRAY(uint32_t) separated; /* These are the offsets of the S_SEPCODE records. */
} compiland_walk;

void pdb_read_compiland_list(pdb_reader *p) {
    for (uint64_t at = 0; at < p->compiland_list.size && p->compilands.count <= UINT16_MAX && pdb_spend(p, 1);) {
        uint64_t start = p->compiland_list.offset + at;
        cursor c = msf_view(&p->dbi, start, MIN_OF(p->compiland_list.size - at, MAX_COMPILAND_RECORD));
        if (!cursor_skip(&c, COMPILAND_HEADER_SIZE)) {
            msf_damaged(&p->container, "list of object files");
            return;
        }
        pdb_compiland compiland = {.stream = load_le16(c.data + 34),
                                   .symbols_size = load_le32(c.data + 36),
                                   .name_at = start + COMPILAND_HEADER_SIZE};
        compiland.subsections.offset = (uint64_t)compiland.symbols_size + load_le32(c.data + 40);
        compiland.subsections.size = load_le32(c.data + 44);
        if (compiland.stream == UINT16_MAX)
            compiland = (pdb_compiland){.name_at = compiland.name_at};
        array_push(&p->compilands, compiland);
        cursor_str(&c);
        cursor_str(&c);
        at += (c.pos + 3) & ~(size_t)3;
    }
}

static void damaged_symbols(pdb_unit *u) {
    msf_damaged(&u->p->container, "list of an object file's symbols");
}

cursor pdb_symbol_at(pdb_unit *u, uint32_t offset) {
    cursor all = cursor_over(u->symbols.data, u->symbols.size);
    cursor_seek(&all, offset);
    byte_span bytes = cursor_bytes(&all, cursor_u16(&all));
    cursor record = cursor_over(bytes.data, bytes.size);
    if (bytes.size < 2) {
        damaged_symbols(u);
        cursor_fail(&record);
    }
    return record;
}

uint32_t pdb_scope_end(pdb_unit *u, uint32_t offset) {
    cursor c = pdb_symbol_at(u, offset);
    cursor_seek(&c, SCOPE_END_AT);
    uint32_t end = cursor_u32(&c);
    if (end > offset && end < u->symbols.size)
        return end;
    damaged_symbols(u);
    return (uint32_t)u->symbols.size;
}

/* When the linker has folded functions into one, the first takes the targets. Returns false if this chunk got none. */
static bool claim(pdb_unit *u, const pdb_chunk *chunk, const char *function) {
    bool claimed = false;
    for (size_t i = 0; *function && i < chunk->targets.count; i++) {
        pdb_target_state *state = pdb_state_of(u, &chunk->targets.items[i]);
        if (state->owner)
            continue;
        state->owner = chunk->record;
        chunk->targets.items[i].frame.function = function;
        claimed = true;
    }
    return pdb_spend(u->p, chunk->targets.count) && claimed;
}

static void name_chunk(pdb_unit *u, const pdb_chunk *chunk) {
    if (!chunk->targets.count)
        return;
    cursor c = pdb_symbol_at(u, chunk->procedure);
    cursor_seek(&c, PROCEDURE_NAME_AT);
    byte_span name = cursor_str(&c);
    /* Only an assembler gives a procedure its linker's name. */
    bool is_decorated = u->p->is_x86 && memchr(name.data, '@', name.size);
    if (claim(u, chunk, lookup_linker_name(u->p->l, name, is_decorated)) && u->p->l->detail == SYMBOL_INLINES)
        pdb_find_inlines(u, chunk);
}

static void read_procedure(compiland_walk *w, uint32_t offset, cursor *c) {
    procedure found = {.record = offset};
    cursor_seek(c, PROCEDURE_SIZE_AT);
    found.size = cursor_u32(c);
    cursor_seek(c, PROCEDURE_ADDRESS_AT);
    found.start = pdb_take_address(c);
    if (c->failed || !found.size)
        return;
    array_push(&w->procedures, found);
    pdb_targets held = pdb_targets_within(w->unit.targets, found.start, found.size);
    name_chunk(&w->unit, &(pdb_chunk){.record = offset, .procedure = offset, .start = found.start, .targets = held});
}

static void read_thunk(pdb_unit *u, uint32_t offset, cursor *c) {
    cursor_seek(c, THUNK_ADDRESS_AT);
    pdb_chunk chunk = {.record = offset, .start = pdb_take_address(c)};
    chunk.targets = pdb_targets_within(u->targets, chunk.start, cursor_u16(c));
    cursor_u8(c);
    if (chunk.targets.count)
        claim(u, &chunk, lookup_linker_name(u->p->l, cursor_str(c), u->p->is_x86));
}

static int compare_procedures(const void *a, const void *b) {
    const procedure *one = a;
    const procedure *other = b;
    return one->start != other->start ? ORDER_OF(one->start, other->start) : ORDER_OF(other->record, one->record);
}

static procedure *procedure_holding(compiland_walk *w, pdb_address address) {
    size_t low = COUNT_BELOW(w->procedures.items, w->procedures.count, start, address + 1);
    procedure *before = low ? &w->procedures.items[low - 1] : NULL;
    return before && address - before->start < before->size ? before : NULL;
}

static void read_separated_code(compiland_walk *w, uint32_t offset) {
    pdb_unit *u = &w->unit;
    cursor c = pdb_symbol_at(u, offset);
    cursor_seek(&c, SCOPE_FIELDS_AT);
    uint32_t size = cursor_u32(&c);
    cursor_u32(&c);
    uint32_t own_offset = cursor_u32(&c);
    uint32_t parent_offset = cursor_u32(&c);
    pdb_chunk chunk = {.record = offset, .start = pdb_address_of(cursor_u16(&c), own_offset)};
    pdb_address parent_address = pdb_address_of(cursor_u16(&c), parent_offset);
    if (c.failed)
        damaged_symbols(u);
    chunk.targets = pdb_targets_within(u->targets, chunk.start, size);
    procedure *parent = procedure_holding(w, parent_address);
    if (parent) {
        chunk.procedure = parent->record;
        chunk.number = ++parent->moved_chunks;
        name_chunk(u, &chunk);
        return;
    }
    /* A stripped PDB has no procedures, but the public at the parent's address names the chunk. */
    for (size_t i = 0; i < chunk.targets.count && pdb_spend(u->p, 1); i++)
        pdb_state_of(u, &chunk.targets.items[i])->parent = parent_address;
}

static void find_functions(compiland_walk *w) {
    pdb_unit *u = &w->unit;
    w->procedures.count = w->separated.count = 0;
    for (uint32_t offset = 4; offset < u->symbols.size && pdb_spend(u->p, 1);) {
        cursor c = pdb_symbol_at(u, offset);
        uint32_t next = offset + 2 + (uint32_t)c.size;
        switch (cursor_u16(&c)) {
        case S_LPROC32:
        case S_GPROC32:
        case S_LPROC32_ID:
        case S_GPROC32_ID:
        case S_LPROC32_DPC:
        case S_LPROC32_DPC_ID:
            read_procedure(w, offset, &c);
            next = pdb_scope_end(u, offset);
            break;
        case S_THUNK32:
            read_thunk(u, offset, &c);
            break;
        case S_SEPCODE:
            array_push(&w->separated, offset);
            break;
        }
        offset = next;
        if (c.failed)
            damaged_symbols(u);
    }
    if (w->separated.count)
        array_sort(&w->procedures, compare_procedures);
    for (size_t i = 0; i < w->separated.count && pdb_spend(u->p, 1); i++)
        read_separated_code(w, w->separated.items[i]);
}

static void answer_target(pdb_unit *u, pdb_target *target) {
    const pdb_target_state *state = pdb_state_of(u, target);
    if (!state->owner) {
        if (state->parent)
            target->address = target->public_floor = state->parent;
        return;
    }
    symbol_frame frames[LOOKUP_MAX_FRAMES];
    frames[0] = target->frame;
    uint32_t hit_plus_one = state->last_inline_plus_one;
    for (uint32_t depth = state->inline_count; depth > 0; depth--) {
        frames[depth] = u->inline_hits.items[hit_plus_one - 1].frame;
        hit_plus_one = u->inline_hits.items[hit_plus_one - 1].outer_plus_one;
    }
    lookup_answer(u->p->l, target->query, frames, state->inline_count + 1);
}

bool pdb_load_unit(pdb_unit *u, msf_window *window, const pdb_compiland *compiland, bool wants_subsections) {
    pdb_extent lines = wants_subsections ? compiland->subsections : (pdb_extent){compiland->symbols_size, 0};
    msf_window_move(window, compiland->stream);
    cursor all = msf_view(window, 0, lines.offset + lines.size);
    if (all.failed || !pdb_spend(u->p, all.size))
        return false;
    u->symbols = (byte_span){all.data, compiland->symbols_size};
    u->subsections = (byte_span){all.data + lines.offset, lines.size};
    u->files = (byte_span){u->subsections.data, 0};
    /* Compilers from before 2002 wrote other records. */
    if (u->symbols.size < 4 || load_le32(all.data) != SYMBOLS_SIGNATURE)
        u->symbols.size = 0;
    return true;
}

static void answer_from_compiland(compiland_walk *w, const pdb_compiland *compiland, pdb_targets targets) {
    pdb_unit *u = &w->unit;
    u->states.count = u->inline_hits.count = 0;
    if (!array_extend_to(&u->states, targets.count) ||
        !pdb_load_unit(u, &w->window, compiland, u->p->l->detail != SYMBOL_FUNCTIONS))
        return;
    u->targets = targets;
    pdb_find_lines(u);
    find_functions(w);
    for (size_t i = 0; i < targets.count; i++)
        answer_target(u, &targets.items[i]);
    id_map_free(&u->inlinees);
    u->inlinees_are_read = false;
}

void pdb_answer_from_compilands(pdb_reader *p, pdb_targets *targets) {
    if (!targets->count)
        return;
    pdb_read_compiland_list(p);
    qsort(targets->items, targets->count, sizeof *targets->items, pdb_compare_targets);
    compiland_walk w = {.unit.p = p, .window.container = &p->container};
    for (size_t first = 0, end = 0; first < targets->count && pdb_spend(p, 1); first = end) {
        uint32_t number = targets->items[first].compiland_plus_one;
        while (end < targets->count && targets->items[end].compiland_plus_one == number)
            end++;
        if (number > p->compilands.count)
            msf_damaged(&p->container, "list of section contributions");
        else if (number)
            answer_from_compiland(&w, &p->compilands.items[number - 1],
                                  (pdb_targets){targets->items + first, end - first});
    }
    size_t left = 0;
    for (size_t i = 0; i < targets->count; i++) {
        targets->items[i].compiland_plus_one = 0;
        if (!targets->items[i].query->frame_count)
            targets->items[left++] = targets->items[i];
    }
    targets->count = left;
    qsort(targets->items, left, sizeof *targets->items, pdb_compare_targets);
    msf_window_free(&w.window);
    array_free(&w.procedures);
    array_free(&w.separated);
    array_free(&w.unit.states);
    array_free(&w.unit.inline_hits);
}
