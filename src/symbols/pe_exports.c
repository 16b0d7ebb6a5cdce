/* Exports are sparse, so the nearest one is often another function's. On x64 and Arm64 the table for unwinding tells
 * where functions start and end, and only code inside an exported one gets its name. */
#include "symbols/pe_image.h"

#include <stdio.h>

enum { EXPORT_HEADER_SIZE = 40 };

typedef struct {
    uint32_t rva;
    uint32_t ordinal;
    uint32_t name_rva; /* This is 0 for an export that has only a number. */
    const char *name;  /* This is NULL until the name has been read. */
} exported;

typedef struct {
    pe_image *image;
    lookup *l;
    exported *items;
    size_t count;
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
    pe_range directory = e->image->directories[PE_EXPORTS];
    byte_span header = pe_image_load(e->image, directory.rva, directory.size ? EXPORT_HEADER_SIZE : 0);
    if (!header.size)
        return;
    /* Names refer to exports by 16 bits. */
    size_t count = MIN_OF(load_le32(header.data + 20), UINT16_MAX + 1);
    size_t name_count = load_le32(header.data + 24);
    byte_span addresses = pe_image_load(e->image, load_le32(header.data + 28), 4 * (uint64_t)count);
    byte_span names = pe_image_load(e->image, load_le32(header.data + 32), 4 * (uint64_t)name_count);
    byte_span indexes = pe_image_load(e->image, load_le32(header.data + 36), 2 * (uint64_t)name_count);
    e->items = arena_alloc_array(&e->image->memory, count, sizeof *e->items);
    if (e->image->error || !e->items)
        return;
    for (size_t i = name_count; i-- > 0;)
        if (load_le16(indexes.data + 2 * i) < count)
            e->items[load_le16(indexes.data + 2 * i)].name_rva = load_le32(names.data + 4 * i);
    for (size_t i = 0; i < count; i++) {
        exported item = {.rva = load_le32(addresses.data + 4 * i),
                         .ordinal = load_le32(header.data + 16) + (uint32_t)i,
                         .name_rva = e->items[i].name_rva};
        const pe_section *section = pe_section_of(e->image, item.rva);
        bool is_forwarded = item.rva - directory.rva < directory.size;
        if (section && section->is_code && !is_forwarded)
            e->items[e->count++] = item;
    }
    qsort(e->items, e->count, sizeof *e->items, compare_exports);
}

static exported *export_holding(exports *e, uint32_t rva) {
    pe_function function = pe_function_around(e->image, rva);
    rva = function.is_listed ? (uint32_t)function.floor : rva;
    size_t before = COUNT_BELOW(e->items, e->count, rva, (uint64_t)rva + 1);
    exported *item = before ? &e->items[before - 1] : NULL;
    bool holds =
        item && item->rva >= function.floor && pe_section_of(e->image, item->rva) == pe_section_of(e->image, rva);
    return holds ? item : NULL;
}

static const char *name_of(exports *e, exported *item) {
    if (item->name)
        return item->name;
    char text[LOOKUP_MAX_TEXT + 1] = {0};
    if (item->name_rva)
        pe_image_read(e->image, item->name_rva, text, LOOKUP_MAX_TEXT);
    if (!*text)
        snprintf(text, sizeof text, "Ordinal%u", (unsigned)item->ordinal);
    /* The linker has taken the underscore off a plain C export, so one that is left belongs to the name. */
    bool is_decorated = e->image->machine == PE_MACHINE_X86 && strchr(text, '@') && strncmp(text, "_ZN", 3) != 0;
    item->name = lookup_linker_name(e->l, (byte_span){(const uint8_t *)text, strlen(text)}, is_decorated);
    return item->name;
}

bool pe_answer_from_exports(pe_image *image, lookup *l) {
    exports e = {.image = image, .l = l};
    read_exports(&e);
    for (size_t i = 0; i < l->count && e.count && !image->error; i++) {
        exported *item = export_holding(&e, l->queries[i].rva);
        if (item)
            lookup_answer(l, &l->queries[i], &(symbol_frame){.function = name_of(&e, item)}, 1);
    }
    return e.count != 0;
}
