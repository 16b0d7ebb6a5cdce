/* The lines of .NET methods in a classic PDB. A method's record has its token and an address, which is made up and only
 * serves to find the line table with the same one. The offsets in that table are in the method's IL. */
#include "symbols/pdb/unit.h"

enum { S_GMANPROC = 0x112A, S_LMANPROC = 0x112B };
enum { TOKEN_AT = 26 }; /* This counts from the record's kind. */

/* Some tools give several methods one address. Their tables then come in the methods' order. */
typedef struct {
    uint32_t methods;
    uint32_t tables;
    uint32_t tables_read;
} address_use;

typedef struct {
    pdb_address address;
    uint64_t place_among_equals;
} table_key;

typedef struct {
    pdb_unit unit;
    il_queries queries;
    il_method method;
    dict uses;   /* From an address to its address_use. */
    dict wanted; /* From a table_key to the il_queries of its method. */
} managed_walk;

static void find_methods(managed_walk *w) {
    pdb_unit *u = &w->unit;
    for (uint32_t offset = 4; offset < u->symbols.size && pdb_spend(u->p, 1);) {
        cursor c = pdb_symbol_at(u, offset);
        uint16_t kind = cursor_u16(&c);
        if (kind != S_GMANPROC && kind != S_LMANPROC) {
            offset += 2 + (uint32_t)c.size;
            continue;
        }
        cursor_seek(&c, TOKEN_AT);
        il_queries own = il_queries_of(w->queries, cursor_u32(&c));
        pdb_address address = pdb_take_address(&c);
        address_use *use = dict_put_value(&w->uses, &address, sizeof address);
        if (c.failed)
            msf_damaged(&u->p->container, "list of methods");
        if (!use)
            return;
        table_key key = {address, use->methods++};
        il_queries *slot = own.count ? dict_put_value(&w->wanted, &key, sizeof key) : NULL;
        if (slot)
            *slot = own;
        offset = pdb_scope_end(u, offset);
    }
}

static const char *file_name(void *unit, uint32_t file_id) {
    return pdb_file_name(unit, file_id);
}

static void answer_from_table(managed_walk *w, cursor *c, il_queries own) {
    cursor_skip(c, 6); /* These are its flags and the size of the IL. */
    while (cursor_remaining(c)) {
        pdb_line_block block = pdb_take_line_block(c);
        for (size_t i = 0; i < block.count; i++) {
            pdb_line_entry entry = pdb_line_entry_at(&block, i);
            il_method_add_point(&w->method, entry.offset, block.file_id, entry.line);
        }
    }
    if (c->failed)
        msf_damaged(&w->unit.p->container, "line information");
    if (pdb_spend(w->unit.p, own.count))
        il_method_answer(&w->method, own);
}

/* The first round counts the tables, and the second reads those that are wanted. */
static void visit_tables(managed_walk *w, bool is_counting) {
    uint32_t kind = 0;
    cursor c;
    cursor area = cursor_over(w->unit.subsections.data, w->unit.subsections.size);
    while (pdb_next_subsection(w->unit.p, &area, &kind, &c)) {
        if (kind == SUBSECTION_FILES)
            w->unit.files = (byte_span){c.data, c.size};
        pdb_address address = pdb_take_address(&c);
        dict_entry *entry = kind == SUBSECTION_LINES ? dict_find(&w->uses, &address, sizeof address) : NULL;
        if (!entry)
            continue;
        address_use *use = dict_value(entry);
        use->tables += is_counting;
        if (is_counting || use->tables != use->methods)
            continue;
        table_key key = {address, use->tables_read++};
        dict_entry *wanted = dict_find(&w->wanted, &key, sizeof key);
        if (wanted)
            answer_from_table(w, &c, *(il_queries *)dict_value(wanted));
    }
}

void pdb_answer_from_managed_code(pdb_reader *p, il_queries queries) {
    if (!queries.count)
        return;
    pdb_read_compiland_list(p);
    managed_walk w = {.unit.p = p, .queries = queries, .method = {.file_name = file_name, .reader = &w.unit}};
    msf_window window = {.container = &p->container};
    for (size_t i = 0; i < p->compilands.count && pdb_spend(p, 1); i++) {
        const pdb_compiland *compiland = &p->compilands.items[i];
        if (!compiland->subsections.size || !pdb_load_unit(&w.unit, &window, compiland, true))
            continue;
        w.uses.value_size = sizeof(address_use);
        w.wanted.value_size = sizeof(il_queries);
        find_methods(&w);
        if (dict_count(&w.wanted)) {
            visit_tables(&w, true);
            visit_tables(&w, false);
        }
        dict_free(&w.uses);
        dict_free(&w.wanted);
    }
    array_free(&w.method.points);
    msf_window_free(&window);
}
