/* What the parts of the PDB reader share. A compiland is one of the object files that were linked. Any failure sticks
 * in `container.error`. */
#ifndef SYMBOLS_PDB_READER_H
#define SYMBOLS_PDB_READER_H

#include "base/id_map.h"
#include "symbols/managed/il_lookup.h"
#include "symbols/pdb/msf.h"

enum { PDB_INFO_STREAM = 1, PDB_TYPE_STREAM = 2, PDB_DBI_STREAM = 3, PDB_ID_STREAM = 4 };

/* An address has its section in the upper half, and its offset in the lower. */
typedef uint64_t pdb_address;

static inline pdb_address pdb_address_of(uint32_t section, uint32_t offset) {
    return (uint64_t)section << 32 | offset;
}

static inline pdb_address pdb_take_address(cursor *c) {
    uint32_t offset = cursor_u32(c);
    return pdb_address_of(cursor_u16(c), offset);
}

/* A target is a query on its way to an answer. */
typedef struct {
    pdb_address address;
    pdb_address public_floor; /* A public that starts below this belongs to other code. */
    symbol_query *query;
    symbol_frame frame; /* This is the frame of the real function, as opposed to one inlined in it. */
    uint32_t compiland_plus_one;
    bool is_in_code; /* Its section is executable. */
} pdb_target;

/* The items ascend by address. */
typedef struct {
    pdb_target *items;
    size_t count;
} pdb_targets;

typedef struct {
    uint64_t offset;
    uint32_t size;
} pdb_extent;

typedef struct {
    uint32_t stream;
    uint32_t symbols_size;
    pdb_extent subsections;
    uint64_t name_at; /* This is the offset of its name in the DBI stream. */
    bool exports_are_read;
} pdb_compiland;

/* A mark tells where the record with this index starts, so that a search need not begin at the first. */
typedef struct {
    uint32_t index;
    uint32_t offset;
} pdb_type_mark;

/* This reads the stream of types, or that of ids. */
typedef struct {
    msf_window window;
    bool is_open;
    uint32_t header_size;
    uint32_t end_index;
    ARRAY(pdb_type_mark) marks;
} pdb_type_stream;

typedef struct {
    msf container;
    lookup *l;
    msf_window dbi;
    bool is_x86;
    uint32_t publics_stream;
    uint32_t records_stream;
    pdb_extent compiland_list;
    pdb_extent contributions;
    pdb_extent section_map;
    pdb_extent debug_streams;
    ARRAY(pdb_compiland) compilands;

    msf_window strings; /* This reads the stream "/names". */
    id_map string_texts;
    pdb_type_stream types;
    pdb_type_stream ids;
    id_map inlinee_names;
    dict compilands_by_name;
    dict exported_ids;
} pdb_reader;

/* Counts work, and tells whether to go on. */
static inline bool pdb_spend(pdb_reader *p, uint64_t work) {
    return lookup_spend(p->l, work) && !p->container.error;
}

/* Returns the index of the first target at or after `address`, or `count` if there is none. */
static inline size_t pdb_first_target_from(pdb_targets targets, pdb_address address) {
    return COUNT_BELOW(targets.items, targets.count, address, address);
}

static inline pdb_targets pdb_targets_within(pdb_targets targets, pdb_address start, uint32_t size) {
    size_t first = pdb_first_target_from(targets, start);
    pdb_targets rest = {targets.items + first, targets.count - first};
    if (rest.count)
        rest.count = rest.items[0].address < start + size ? pdb_first_target_from(rest, start + size) : 0;
    return rest;
}

/* Orders targets by compiland, and then by address. */
int pdb_compare_targets(const void *a, const void *b);

/* Gives each query that lies in a section a target, in `items`, with its compiland. */
pdb_targets pdb_locate(pdb_reader *p, pdb_target *items);

void pdb_read_compiland_list(pdb_reader *p);

/* Answers what the compilands name, and leaves only the other targets. */
void pdb_answer_from_compilands(pdb_reader *p, pdb_targets *targets);

/* Answers what the linker's public symbols name. */
void pdb_answer_from_publics(pdb_reader *p, pdb_targets targets);

void pdb_answer_from_managed_code(pdb_reader *p, il_queries queries);

/* Each returns a text that lasts as long as the symbolizer, or NULL if the PDB lacks it. */
const char *pdb_string(pdb_reader *p, uint32_t offset);
const char *pdb_inlinee_name(pdb_reader *p, uint32_t id);

#endif
