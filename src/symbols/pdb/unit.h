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
    uint32_t outer_plus_one; /* In `inline_hits`. */
} pdb_inline_hit;

/* What is known of a target so far. */
typedef struct {
    pdb_address line_start; /* Of the nearest line entry; 0 if there is none yet. */
    pdb_place place;
    bool has_line;
    pdb_address parent; /* Of separated code whose procedure is not listed; else 0. */
    uint32_t owner;     /* The offset of the record that names it; 0 if none does. */
    uint32_t scope_end; /* Of the innermost inline site that holds it. */
    uint32_t inline_count;
    uint32_t last_inline_plus_one;
} pdb_findings;

typedef struct {
    pdb_reader *p;
    pdb_targets targets;
    ARRAY(pdb_findings) findings; /* One for each target. */
    byte_span symbols;
    byte_span subsections;
    byte_span files;
    byte_span imports;
    bool inlinees_are_read;
    id_map inlinees; /* An id to its file id and line, in `subsections`. */
    ARRAY(pdb_inline_hit) inline_hits;
} pdb_unit;

static inline pdb_findings *pdb_findings_of(pdb_unit *u, const pdb_target *target) {
    return &u->findings.items[target - u->targets.items];
}

/* The main body of a procedure, or a part of it that the optimizer moved away. */
typedef struct {
    uint32_t record;    /* The offset of the record that gives its range. */
    uint32_t procedure; /* The offset of the procedure's. */
    uint32_t number;    /* 0 for the main body. */
    pdb_address start;
    pdb_targets targets;
} pdb_chunk;

/* The symbol record at `offset`, from its kind on. It is failed if the compiland is damaged. */
cursor pdb_symbol_at(pdb_unit *u, uint32_t offset);

/* Where the scope that the record at `offset` opens is closed. It lies ahead, unless the compiland is damaged. */
uint32_t pdb_scope_end(pdb_unit *u, uint32_t offset);

/* pdb_lines.c */
bool pdb_next_subsection(pdb_reader *p, cursor *area, uint32_t *kind, cursor *content);
void pdb_find_lines(pdb_unit *u);
void pdb_set_place(pdb_unit *u, symbol_frame *frame, pdb_place place);

/* pdb_inlines.c */
void pdb_find_inlines(pdb_unit *u, const pdb_chunk *chunk);

/* pdb_imports.c. The id that an inlinee with its top bit set stands for; 0 if it cannot be found. */
uint32_t pdb_imported_id(pdb_unit *u, uint32_t inlinee);

#endif
