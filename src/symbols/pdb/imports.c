/* With MSVC's link-time code generation, a compiland refers to a function inlined from another by that compiland's name
 * and local id. */
#include "base/text.h"
#include "symbols/pdb/unit.h"

typedef struct {
    uint32_t compiland;
    uint32_t local_id;
} export_key;

static const buffer *name_key(pdb_reader *p, const char *name) {
    buffer_truncate(&p->l->scratch, 0);
    text_append_lower(&p->l->scratch, name);
    return &p->l->scratch;
}

static void index_compiland_names(pdb_reader *p) {
    for (size_t i = 0; i < p->compilands.count && pdb_spend(p, 1); i++) {
        if (!p->compilands.items[i].subsections.size)
            continue;
        cursor c = msf_view_up_to(&p->dbi, p->compilands.items[i].name_at, LOOKUP_MAX_TEXT);
        const buffer *key = name_key(p, lookup_text(p->l, cursor_str(&c)));
        uint32_t *index_plus_one = dict_put_value(&p->compilands_by_name, buffer_text(key), key->size);
        if (index_plus_one && !*index_plus_one)
            *index_plus_one = (uint32_t)i + 1;
    }
}

static void read_exports(pdb_reader *p, uint32_t index) {
    pdb_compiland *compiland = &p->compilands.items[index];
    compiland->exports_are_read = true;
    msf_window window = {.container = &p->container, .stream = compiland->stream};
    cursor area = msf_view(&window, compiland->subsections.offset, compiland->subsections.size);
    pdb_spend(p, area.size);
    uint32_t kind = 0;
    cursor c;
    while (pdb_next_subsection(p, &area, &kind, &c)) {
        while (kind == SUBSECTION_EXPORTS && cursor_remaining(&c) >= 8 && pdb_spend(p, 64)) {
            export_key key = {index, cursor_u32(&c)};
            uint32_t id = cursor_u32(&c);
            uint32_t *kept = dict_put_value(&p->exported_ids, &key, sizeof key);
            if (kept)
                *kept = id;
        }
    }
    msf_window_free(&window);
}

static uint32_t value_of(const dict *d, const void *key, size_t key_size) {
    dict_entry *entry = dict_find(d, key, key_size);
    return entry ? *(const uint32_t *)dict_value(entry) : 0;
}

uint32_t pdb_imported_id(pdb_unit *u, uint32_t inlinee) {
    pdb_reader *p = u->p;
    uint32_t group = inlinee >> 20 & 0x7FF;
    uint32_t index = inlinee & 0xFFFFF;
    cursor c = cursor_over(u->imports.data, u->imports.size);
    uint32_t name_at = 0;
    byte_span ids = {0};
    for (uint32_t i = 0; i <= group && !c.failed; i++) {
        name_at = cursor_u32(&c);
        uint32_t count = cursor_u32(&c);
        ids = cursor_bytes(&c, 4 * (size_t)MIN_OF(count, MSF_MAX_VIEW / 4));
    }
    const char *name = index < ids.size / 4 && pdb_spend(p, group / 16) ? pdb_string(p, name_at) : NULL;
    if (!name)
        return 0;
    if (!dict_count(&p->compilands_by_name))
        index_compiland_names(p);
    const buffer *lower = name_key(p, name);
    uint32_t owner_plus_one = value_of(&p->compilands_by_name, buffer_text(lower), lower->size);
    if (!owner_plus_one)
        return 0;
    export_key key = {owner_plus_one - 1, load_le32(ids.data + 4 * (size_t)index)};
    if (!p->compilands.items[key.compiland].exports_are_read)
        read_exports(p, key.compiland);
    return value_of(&p->exported_ids, &key, sizeof key);
}
