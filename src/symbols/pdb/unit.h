/* One compiland in memory, while its targets are answered. */
#ifndef SYMBOLS_PDB_UNIT_H
#define SYMBOLS_PDB_UNIT_H

#include "symbols/pdb/reader.h"

enum {
    SUBSECTION_LINES = 0xF2,
    SUBSECTION_FILES = 0xF4,
    SUBSECTION_INLINEES = 0xF6,
    SUBSECTION_IMPORTS = 0xF7,
    SUBSECTION_EXPORTS = 0xF8,
};

typedef struct {
    uint32_t file_id;
    uint32_t line;
} pdb_place;

typedef struct {
    symbol_frame frame;
    uint32_t outer_plus_one; /* This is the index of the next outer frame in `inline_hits`, plus one. */
} pdb_inline_hit;

/* What is known of a target so far. */
typedef struct {
    pdb_address line_start; /* This is the address of the nearest line entry, or 0 if there is none yet. */
    pdb_place place;
    bool has_line;
    pdb_address parent; /* Separated code whose procedure is not listed has that procedure's address here. */
    uint32_t owner;     /* This is the offset of the record that names the target, or 0. */
    uint32_t scope_end; /* The innermost inline site that holds the target ends at this offset. */
    uint32_t inline_count;
    uint32_t last_inline_plus_one;
} pdb_target_state;

typedef struct {
    pdb_reader *p;
    pdb_targets targets;
    ARRAY(pdb_target_state) states; /* Each target has one. */
    byte_span symbols;
    byte_span subsections;
    byte_span files;
    byte_span imports;
    bool inlinees_are_read;
    id_map inlinees; /* This maps an inlinee's id to its file id and line, in `subsections`. */
    ARRAY(pdb_inline_hit) inline_hits;
} pdb_unit;

static inline pdb_target_state *pdb_state_of(pdb_unit *u, const pdb_target *target) {
    return &u->states.items[target - u->targets.items];
}

/* A chunk is the main body of a procedure, or a part of it that the optimizer moved away. */
typedef struct {
    uint32_t record;    /* The record at this offset gives the chunk's range. */
    uint32_t procedure; /* The procedure's own record is at this offset. */
    uint32_t number;    /* The main body is number 0. */
    pdb_address start;
    pdb_targets targets;
} pdb_chunk;

/* Points the unit's symbols, and its subsections if they are wanted, into `window`. Returns false if it cannot. */
bool pdb_load_unit(pdb_unit *u, msf_window *window, const pdb_compiland *compiland, bool wants_subsections);

/* Returns the symbol record at `offset`, from its kind on. The cursor has failed if the compiland is damaged. */
cursor pdb_symbol_at(pdb_unit *u, uint32_t offset);

/* Returns the end of the scope that the record at `offset` opens. It is always past `offset`. */
uint32_t pdb_scope_end(pdb_unit *u, uint32_t offset);

/* Steps to the next subsection of `area`. Returns false after the last. */
bool pdb_next_subsection(pdb_reader *p, cursor *area, uint32_t *kind, cursor *content);

/* The part of a line table that is in one file. */
typedef struct {
    uint32_t file_id;
    uint32_t count; /* This is 0 if the cursor has failed. */
    const uint8_t *entries;
} pdb_line_block;

typedef struct {
    uint32_t offset;
    uint32_t line;
} pdb_line_entry;

enum { PDB_LINE_ENTRY_SIZE = 8 };

pdb_line_block pdb_take_line_block(cursor *c);

static inline pdb_line_entry pdb_line_entry_at(const pdb_line_block *block, size_t index) {
    const uint8_t *entry = block->entries + index * PDB_LINE_ENTRY_SIZE;
    return (pdb_line_entry){load_le32(entry), load_le32(entry + 4) & 0xFFFFFF};
}

/* Returns NULL if the PDB lacks the file. */
const char *pdb_file_name(pdb_unit *u, uint32_t file_id);

void pdb_find_lines(pdb_unit *u);
void pdb_set_place(pdb_unit *u, symbol_frame *frame, pdb_place place);

/* Adds the inline frames of the chunk's targets. */
void pdb_find_inlines(pdb_unit *u, const pdb_chunk *chunk);

/* Returns the id that an inlinee with its top bit set stands for, or 0 if it cannot be found. */
uint32_t pdb_imported_id(pdb_unit *u, uint32_t inlinee);

#endif
