/* Exports are sparse, so the nearest one is often another function's. On x64 and Arm64 the table for unwinding tells
 * where functions start and end, and only code inside an exported one gets its name. */
#include "symbols/pe.h"
#include "symbols/pe_image.h"

#include <stdio.h>

enum { EXPORT_HEADER_SIZE = 40, UNWIND_IS_CHAINED = 4, MAX_CHAIN = 32 };

typedef struct {
    uint32_t rva;
    uint32_t ordinal;
    uint32_t name_rva; /* This is 0 for an export that has only a number. */
    const char *name;  /* This is NULL until the name has been read. */
} exported;

typedef struct {
    pe_image image;
    lookup *l;
    exported *items;
    size_t count;
    byte_span functions;
    size_t entry_size; /* Each entry of `functions` has this many bytes. */
} exports;

/* Of several exports at one address the last is used. So named ones sort last, and among them the lowest number. */
static int compare_exports(const void *a, const void *b) {
    const exported *one = a;
    const exported *other = b;
    int order = ORDER_OF(one->rva, other->rva);
    order = order ? order : ORDER_OF(one->name_rva != 0, other->name_rva != 0);
    return order ? order : ORDER_OF(other->ordinal, one->ordinal);
}

static void read_exports(exports *e) {
    pe_range directory = e->image.directories[PE_EXPORTS];
    byte_span header = pe_image_load(&e->image, directory.rva, directory.size ? EXPORT_HEADER_SIZE : 0);
    if (!header.size)
        return;
    /* Names refer to exports by 16 bits. */
    size_t count = MIN_OF(load_le32(header.data + 20), UINT16_MAX + 1);
    size_t name_count = load_le32(header.data + 24);
    byte_span addresses = pe_image_load(&e->image, load_le32(header.data + 28), 4 * (uint64_t)count);
    byte_span names = pe_image_load(&e->image, load_le32(header.data + 32), 4 * (uint64_t)name_count);
    byte_span indexes = pe_image_load(&e->image, load_le32(header.data + 36), 2 * (uint64_t)name_count);
    e->items = arena_alloc_array(&e->image.memory, count, sizeof *e->items);
    if (e->image.error || !e->items)
        return;
    for (size_t i = name_count; i-- > 0;)
        if (load_le16(indexes.data + 2 * i) < count)
            e->items[load_le16(indexes.data + 2 * i)].name_rva = load_le32(names.data + 4 * i);
    for (size_t i = 0; i < count; i++) {
        exported item = {.rva = load_le32(addresses.data + 4 * i),
                         .ordinal = load_le32(header.data + 16) + (uint32_t)i,
                         .name_rva = e->items[i].name_rva};
        const pe_section *section = pe_section_of(&e->image, item.rva);
        bool is_forwarded = item.rva - directory.rva < directory.size;
        if (section && section->is_code && !is_forwarded)
            e->items[e->count++] = item;
    }
    qsort(e->items, e->count, sizeof *e->items, compare_exports);
}

static uint32_t word_at(exports *e, uint32_t rva) {
    uint8_t bytes[4] = {0};
    pe_image_read(&e->image, rva, bytes, sizeof bytes);
    return load_le32(bytes);
}

static uint64_t function_end(exports *e, const uint8_t *entry) {
    uint32_t second = load_le32(entry + 4);
    if (e->image.machine == PE_MACHINE_X64)
        return second;
    uint32_t instructions = second & 3 ? second >> 2 & 0x7FF : word_at(e, second) & 0x3FFFF;
    return load_le32(entry) + 4 * (uint64_t)instructions;
}

/* On x64, the entry of a function's later part leads to that of its first. */
static uint32_t function_start(exports *e, const uint8_t *entry) {
    uint32_t start = load_le32(entry);
    uint32_t unwind = e->image.machine == PE_MACHINE_X64 ? load_le32(entry + 8) : 0;
    for (int step = 0; unwind && step < MAX_CHAIN; step++) {
        uint32_t earlier = unwind - 1;
        if (!(unwind & 1)) {
            uint32_t header = word_at(e, unwind);
            if (!(header >> 3 & UNWIND_IS_CHAINED))
                break;
            uint32_t codes = header >> 16 & 0xFF;
            earlier = unwind + 4 + 2 * (codes + codes % 2);
        }
        start = word_at(e, earlier);
        unwind = word_at(e, earlier + 8);
    }
    return start;
}

static exported *export_holding(exports *e, uint32_t rva) {
    size_t before =
        sorted_count_below(e->functions.data, e->functions.size / e->entry_size, e->entry_size, 4, (uint64_t)rva + 1);
    uint64_t floor = 0;
    if (before) {
        const uint8_t *entry = e->functions.data + (before - 1) * e->entry_size;
        /* A function that calls none and saves nothing has no entry, and starts after the last that has. */
        floor = function_end(e, entry);
        if (rva < floor)
            floor = rva = function_start(e, entry);
    }
    before = COUNT_BELOW(e->items, e->count, rva, (uint64_t)rva + 1);
    exported *item = before ? &e->items[before - 1] : NULL;
    bool holds = item && item->rva >= floor && pe_section_of(&e->image, item->rva) == pe_section_of(&e->image, rva);
    return holds ? item : NULL;
}

static const char *name_of(exports *e, exported *item) {
    if (item->name)
        return item->name;
    char text[LOOKUP_MAX_TEXT + 1] = {0};
    if (item->name_rva)
        pe_image_read(&e->image, item->name_rva, text, LOOKUP_MAX_TEXT);
    if (!*text)
        snprintf(text, sizeof text, "Ordinal%u", (unsigned)item->ordinal);
    /* The linker has taken the underscore off a plain C export, so one that is left belongs to the name. */
    bool is_decorated = e->image.machine == PE_MACHINE_X86 && strchr(text, '@');
    item->name = lookup_linker_name(e->l, (byte_span){(const uint8_t *)text, strlen(text)}, is_decorated);
    return item->name;
}

etwperf_error *pe_answer(const os_file *file, lookup *l) {
    exports e = {.l = l};
    pe_image_open(&e.image, file);
    read_exports(&e);
    e.entry_size = e.image.machine == PE_MACHINE_X64 ? 12 : 8;
    pe_range table = e.image.directories[PE_FUNCTIONS];
    if (e.count && (e.image.machine == PE_MACHINE_X64 || e.image.machine == PE_MACHINE_ARM64))
        e.functions = pe_image_load(&e.image, table.rva, table.size);
    for (size_t i = 0; i < l->count && e.count && !e.image.error; i++) {
        exported *item = export_holding(&e, l->queries[i].rva);
        if (item)
            lookup_answer(l, &l->queries[i], &(symbol_frame){.function = name_of(&e, item)}, 1);
    }
    etwperf_error *error = pe_image_close(&e.image);
    return error || e.count ? error : error_new(ETWPERF_ERROR_NO_DATA, "it exports no functions");
}
