/* Names from the linker's public symbols, which is nearly all that Microsoft's own PDBs hold. The sorted address map
 * is searched in place, so that the stream of records is never loaded. */
#include "symbols/pdb/reader.h"

enum { PUBLICS_HEADER_SIZE = 28, S_PUB32 = 0x110E };

typedef struct {
    pdb_reader *p;
    msf_window map;
    msf_window records;
    uint64_t map_at;
} publics;

typedef struct {
    pdb_address address;
    byte_span name; /* The name is valid until the next symbol is read. */
} public_symbol;

static public_symbol public_at(publics *s, uint32_t index) {
    /* The search comes back to the neighbours on both sides, so the window starts on a boundary. */
    uint64_t at = s->map_at + 4 * (uint64_t)index;
    msf_view(&s->map, at - at % s->map.read_ahead, at % s->map.read_ahead + 4);
    cursor entry = msf_view(&s->map, at, 4);
    cursor c = msf_view_record(&s->records, cursor_u32(&entry));
    bool is_public = cursor_u16(&c) == S_PUB32;
    cursor_u32(&c);
    public_symbol symbol = {.address = pdb_take_address(&c)};
    symbol.name = cursor_str(&c);
    if (c.failed || !is_public)
        msf_damaged(&s->p->container, "list of public symbols");
    return symbol;
}

/* The linker folds identical code, which then has many names. Always taking the first keeps results stable. */
static public_symbol first_of_same_address(publics *s, uint32_t index, pdb_address address) {
    uint32_t low = index && public_at(s, index - 1).address == address ? 0 : index;
    while (low < index) {
        uint32_t middle = low + (index - low) / 2;
        if (public_at(s, middle).address < address)
            low = middle + 1;
        else
            index = middle;
    }
    return public_at(s, index);
}

static void name_after(publics *s, uint32_t index, pdb_targets targets) {
    pdb_address address = public_at(s, index).address;
    const char *name = NULL;
    for (size_t i = 0; i < targets.count; i++) {
        pdb_target *target = &targets.items[i];
        if (address < target->public_floor || address > target->address || !target->is_in_code)
            continue;
        if (!name)
            name = lookup_linker_name(s->p->l, first_of_same_address(s, index, address).name, s->p->is_x86);
        target->frame.function = name;
        if (*name)
            lookup_answer(s->p->l, target->query, &target->frame, 1);
    }
}

/* This is one binary search for all targets. Each lies after the publics below `low` and before those from `high`. */
static void search_between(publics *s, uint32_t low, uint32_t high, pdb_targets targets) {
    if (!targets.count || !pdb_spend(s->p, 1))
        return;
    if (low == high) {
        if (low)
            name_after(s, low - 1, targets);
        return;
    }
    uint32_t middle = low + (high - low) / 2;
    size_t before = pdb_first_target_from(targets, public_at(s, middle).address);
    search_between(s, low, middle, (pdb_targets){targets.items, before});
    search_between(s, middle + 1, high, (pdb_targets){targets.items + before, targets.count - before});
}

void pdb_answer_from_publics(pdb_reader *p, pdb_targets targets) {
    if (!targets.count || !msf_stream_size(&p->container, p->publics_stream))
        return;
    publics s = {.p = p,
                 .map = {.container = &p->container, .stream = p->publics_stream, .read_ahead = 4096},
                 .records = {.container = &p->container, .stream = p->records_stream, .read_ahead = 512}};
    cursor header = msf_view(&s.map, 0, PUBLICS_HEADER_SIZE);
    s.map_at = PUBLICS_HEADER_SIZE + (uint64_t)cursor_u32(&header);
    search_between(&s, 0, cursor_u32(&header) / 4, targets);
    msf_window_free(&s.map);
    msf_window_free(&s.records);
}
