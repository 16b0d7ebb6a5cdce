#include "symbols/pdb/pdb.h"

#include "symbols/pdb/reader.h"

enum { DBI_HEADER_SIZE = 64, MACHINE_X86 = 0x14C, FEATURE_FASTLINK = 0x494E494D, MAX_INFO_SIZE = 64 << 20 };

etwperf_error *pdb_read_key(const os_file *file, store_key *out) {
    msf container;
    msf_open(&container, file);
    msf_window window = {.container = &container, .stream = PDB_INFO_STREAM};
    cursor info = msf_view(&window, 8, 4 + sizeof(guid));
    uint32_t age = cursor_u32(&info);
    guid id = cursor_guid(&info);
    /* Tools that edit a PDB after linking raise only the age in the info stream. */
    msf_window_move(&window, PDB_DBI_STREAM);
    cursor dbi = msf_view(&window, 8, 4);
    uint32_t linked_age = cursor_u32(&dbi);
    *out = store_key_of_pdb(&id, linked_age ? linked_age : age);
    msf_window_free(&window);
    return msf_close(&container);
}

static void skip_words(cursor *c) {
    uint32_t count = cursor_u32(c);
    cursor_skip(c, (size_t)MIN_OF(count, MAX_INFO_SIZE) * 4);
}

static void read_info(pdb_reader *p) {
    static const char wanted[] = "/names";
    msf_window window = {.container = &p->container, .stream = PDB_INFO_STREAM};
    cursor c = msf_view_up_to(&window, 28, MAX_INFO_SIZE);
    byte_span names = cursor_bytes(&c, cursor_u32(&c));
    uint32_t count = cursor_u32(&c);
    cursor_u32(&c);
    skip_words(&c);
    skip_words(&c);
    for (uint32_t i = 0; i < count && !c.failed; i++) {
        uint64_t name_at = cursor_u32(&c);
        uint32_t stream = cursor_u32(&c);
        if (name_at + sizeof wanted <= names.size && memcmp(names.data + name_at, wanted, sizeof wanted) == 0)
            p->strings.stream = stream;
    }
    if (c.failed)
        msf_damaged(&p->container, "list of named streams");
    while (cursor_remaining(&c) >= 4)
        if (cursor_u32(&c) == FEATURE_FASTLINK)
            p->l->caveat = "was linked with /DEBUG:FASTLINK, so it may lack static functions, lines and inline frames; "
                           "link with /DEBUG:FULL";
    msf_window_free(&window);
}

static void read_dbi_header(pdb_reader *p) {
    cursor c = msf_view(&p->dbi, 0, DBI_HEADER_SIZE);
    if (c.failed)
        return;
    const uint8_t *header = c.data;
    p->publics_stream = load_le16(header + 16);
    p->records_stream = load_le16(header + 20);
    p->is_x86 = load_le16(header + 58) == MACHINE_X86;
    p->compiland_list = (pdb_extent){DBI_HEADER_SIZE, load_le32(header + 24)};
    p->contributions = (pdb_extent){p->compiland_list.offset + p->compiland_list.size, load_le32(header + 28)};
    p->section_map = (pdb_extent){p->contributions.offset + p->contributions.size, load_le32(header + 32)};
    uint64_t between =
        (uint64_t)load_le32(header + 32) + load_le32(header + 36) + load_le32(header + 40) + load_le32(header + 52);
    p->debug_streams = (pdb_extent){p->contributions.offset + p->contributions.size + between, load_le32(header + 48)};
    if (load_le32(header) != UINT32_MAX ||
        p->debug_streams.offset + p->debug_streams.size > msf_stream_size(&p->container, PDB_DBI_STREAM))
        msf_damaged(&p->container, "DBI header");
}

static msf_window window_on(pdb_reader *p, uint32_t stream, uint32_t read_ahead) {
    return (msf_window){.container = &p->container, .stream = stream, .read_ahead = read_ahead};
}

static etwperf_error *answer(const os_file *file, lookup *l, const il_queries *managed) {
    pdb_target *items = memory_zeroed(l->count + 1, sizeof *items);
    if (!items)
        return error_no_memory();
    pdb_reader p = {.l = l};
    p.dbi = window_on(&p, PDB_DBI_STREAM, 256 << 10);
    p.strings = window_on(&p, 0, 2 * LOOKUP_MAX_TEXT);
    p.types.window = window_on(&p, PDB_TYPE_STREAM, 9 << 10); /* Marks are 8 KiB apart. */
    p.ids.window = window_on(&p, PDB_ID_STREAM, 9 << 10);
    p.compilands_by_name.value_size = p.exported_ids.value_size = sizeof(uint32_t);
    msf_open(&p.container, file);
    lookup_allow(l, p.container.expanded_size);
    read_info(&p);
    read_dbi_header(&p);

    if (managed) {
        pdb_answer_from_managed_code(&p, *managed);
    } else {
        pdb_targets targets = pdb_locate(&p, items);
        pdb_answer_from_compilands(&p, &targets);
        pdb_answer_from_publics(&p, targets);
    }

    free(items);
    msf_window_free(&p.dbi);
    msf_window_free(&p.strings);
    msf_window_free(&p.types.window);
    msf_window_free(&p.ids.window);
    array_free(&p.types.marks);
    array_free(&p.ids.marks);
    array_free(&p.compilands);
    id_map_free(&p.string_texts);
    id_map_free(&p.inlinee_names);
    dict_free(&p.compilands_by_name);
    dict_free(&p.exported_ids);
    return msf_close(&p.container);
}

etwperf_error *pdb_answer(const os_file *file, lookup *l) {
    return answer(file, l, NULL);
}

etwperf_error *pdb_answer_il(const os_file *file, lookup *l, il_queries queries) {
    return answer(file, l, &queries);
}
