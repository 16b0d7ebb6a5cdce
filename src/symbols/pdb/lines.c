/* A compiland's line tables. Inside inlined code they give the line of the real function: that of the call. */
#include "symbols/pdb/unit.h"

enum { BLOCK_HEADER_SIZE = 12 };

bool pdb_next_subsection(pdb_reader *p, cursor *area, uint32_t *kind, cursor *content) {
    if (!cursor_remaining(area) || !pdb_spend(p, 1))
        return false;
    *kind = cursor_u32(area);
    byte_span bytes = cursor_bytes(area, cursor_u32(area));
    *content = cursor_over(bytes.data, bytes.size);
    if (area->failed)
        msf_damaged(&p->container, "line information");
    cursor_skip(area, MIN_OF(cursor_remaining(area), (4 - bytes.size % 4) % 4));
    return !area->failed;
}

const char *pdb_file_name(pdb_unit *u, uint32_t file_id) {
    return (uint64_t)file_id + 4 <= u->files.size ? pdb_string(u->p, load_le32(u->files.data + file_id)) : NULL;
}

void pdb_set_place(pdb_unit *u, symbol_frame *frame, pdb_place place) {
    if (!lookup_is_real_line(place.line))
        return;
    frame->line = place.line;
    frame->file = pdb_file_name(u, place.file_id);
}

pdb_line_block pdb_take_line_block(cursor *c) {
    uint32_t file_id = cursor_u32(c);
    uint32_t count = cursor_u32(c);
    byte_span entries = cursor_bytes(c, (uint32_t)(cursor_u32(c) - BLOCK_HEADER_SIZE));
    if (count > entries.size / PDB_LINE_ENTRY_SIZE)
        cursor_fail(c);
    return (pdb_line_block){file_id, c->failed ? 0 : count, entries.data};
}

/* Offers each entry to the first target from it on. Of entries with one address, the last counts. */
static void read_block(pdb_unit *u, cursor *c, pdb_address start, pdb_targets held) {
    pdb_line_block block = pdb_take_line_block(c);
    for (size_t i = 0; i < block.count; i++) {
        pdb_line_entry entry = pdb_line_entry_at(&block, i);
        pdb_address address = start + entry.offset;
        size_t index = pdb_first_target_from(held, address);
        pdb_target_state *state = index < held.count ? pdb_state_of(u, &held.items[index]) : NULL;
        if (state && address >= state->line_start) {
            state->line_start = address;
            state->place = (pdb_place){block.file_id, entry.line};
        }
    }
}

static void read_lines(pdb_unit *u, cursor *c) {
    pdb_address start = pdb_take_address(c);
    cursor_u16(c);
    pdb_targets held = pdb_targets_within(u->targets, start, cursor_u32(c));
    while (held.count && cursor_remaining(c))
        read_block(u, c, start, held);
    if (c->failed)
        msf_damaged(&u->p->container, "line information");
    pdb_target_state nearest = {0};
    for (size_t i = 0; i < held.count && pdb_spend(u->p, 1); i++) {
        pdb_target_state *state = pdb_state_of(u, &held.items[i]);
        if (state->line_start)
            nearest = *state;
        state->line_start = 0;
        /* As with names, the first of several functions folded into one counts. */
        if (nearest.line_start && !state->has_line) {
            state->has_line = true;
            pdb_set_place(u, &held.items[i].frame, nearest.place);
        }
    }
}

void pdb_find_lines(pdb_unit *u) {
    uint32_t kind = 0;
    cursor content;
    u->imports = (byte_span){u->subsections.data, 0};
    cursor area = cursor_over(u->subsections.data, u->subsections.size);
    while (pdb_next_subsection(u->p, &area, &kind, &content)) {
        if (kind == SUBSECTION_FILES)
            u->files = (byte_span){content.data, content.size};
        else if (kind == SUBSECTION_IMPORTS)
            u->imports = (byte_span){content.data, content.size};
    }
    area = cursor_over(u->subsections.data, u->subsections.size);
    while (pdb_next_subsection(u->p, &area, &kind, &content))
        if (kind == SUBSECTION_LINES)
            read_lines(u, &content);
}
