/* The COFF symbol table, which MinGW's linkers and Go's leave in a program until it is stripped. It gives no sizes, so
 * a function reaches to the next symbol, to where the next object file's code starts, or as far as the
 * table for unwinding says. */
#include "base/cursor.h"
#include "symbols/pe_image.h"

enum { SYMBOL_SIZE = 18, SHORT_NAME_SIZE = 8, TYPE_FUNCTION = 0x20, CLASS_EXTERNAL = 2, CLASS_STATIC = 3 };
enum { MAX_MANGLED = 4 * LOOKUP_MAX_TEXT };

/* Of several symbols at one address, that of the highest rank is used. */
typedef enum {
    RANK_SECTION,     /* This marks where an object file's code starts, and names nothing. */
    RANK_LINKER_MARK, /* Linkers define names with leading underscores, such as __end__, at any address. */
    RANK_LABEL,       /* Assembly code and import thunks have no type. */
    RANK_FUNCTION,
} symbol_rank;

typedef struct {
    uint32_t rva;
    uint32_t index;
    symbol_rank rank;
} code_symbol;

typedef struct {
    pe_image *image;
    byte_span records;
    byte_span strings;
    ARRAY(code_symbol) sorted;
    bool has_functions;
    bool has_locals;
} symbol_table;

/* Among symbols of one rank, the first in the table sorts last. */
static int compare_symbols(const void *a, const void *b) {
    const code_symbol *one = a;
    const code_symbol *other = b;
    int order = ORDER_OF(one->rva, other->rva);
    order = order ? order : ORDER_OF(one->rank, other->rank);
    return order ? order : ORDER_OF(other->index, one->index);
}

static byte_span name_of(const symbol_table *t, uint32_t index, size_t longest) {
    const uint8_t *record = t->records.data + (size_t)index * SYMBOL_SIZE;
    cursor c = cursor_over(record, SHORT_NAME_SIZE);
    if (!load_le32(record)) {
        size_t start = MIN_OF(load_le32(record + 4), t->strings.size);
        c = cursor_over(t->strings.data + start, MIN_OF(t->strings.size - start, longest));
    }
    return cursor_str(&c);
}

static void add_symbol(symbol_table *t, uint32_t index) {
    const uint8_t *record = t->records.data + (size_t)index * SYMBOL_SIZE;
    uint32_t offset = load_le32(record + 8);
    size_t number = load_le16(record + 12);
    const pe_section *section = number && number <= t->image->section_count ? &t->image->sections[number - 1] : NULL;
    if (!section || !section->is_code || offset >= section->loaded.size ||
        (record[16] != CLASS_EXTERNAL && record[16] != CLASS_STATIC))
        return;
    code_symbol symbol = {.rva = section->loaded.rva + offset, .index = index};
    byte_span start = name_of(t, index, SHORT_NAME_SIZE);
    if (!start.size)
        return;
    if ((load_le16(record + 14) & 0x30) == TYPE_FUNCTION)
        symbol.rank = RANK_FUNCTION;
    else if (start.size >= 5 && memcmp(start.data, ".text", 5) == 0)
        symbol.rank = RANK_SECTION;
    else if (record[16] == CLASS_EXTERNAL)
        symbol.rank = start.size >= 2 && memcmp(start.data, "__", 2) == 0 ? RANK_LINKER_MARK : RANK_LABEL;
    else
        return; /* A local label lies inside a function. */
    t->has_functions |= symbol.rank == RANK_FUNCTION;
    t->has_locals |= record[16] == CLASS_STATIC;
    array_push(&t->sorted, symbol);
}

static void read_table(symbol_table *t) {
    pe_image *image = t->image;
    uint64_t size = (uint64_t)image->symbol_count * SYMBOL_SIZE;
    t->records = pe_image_load_from_file(image, image->symbols_offset, size);
    /* The strings' size counts its own four bytes, and so do the offsets. */
    byte_span strings_size = pe_image_load_from_file(image, image->symbols_offset + size, 4);
    if (!image->error)
        t->strings = pe_image_load_from_file(image, image->symbols_offset + size, load_le32(strings_size.data));
    /* The last byte of a record counts the auxiliary ones after it. */
    for (uint32_t i = 0; i < image->symbol_count && !image->error;
         i += 1 + t->records.data[i * (size_t)SYMBOL_SIZE + 17])
        add_symbol(t, i);
    array_sort(&t->sorted, compare_symbols);
}

bool pe_answer_from_symbol_table(pe_image *image, lookup *l) {
    if (!image->symbols_offset || !image->symbol_count)
        return false;
    symbol_table t = {.image = image};
    read_table(&t);
    const code_symbol *named = NULL;
    symbol_frame frame = {0};
    for (size_t i = 0; i < l->count && t.has_functions; i++) {
        uint32_t rva = l->queries[i].rva;
        size_t before = COUNT_BELOW(t.sorted.items, t.sorted.count, rva, (uint64_t)rva + 1);
        const code_symbol *symbol = before ? &t.sorted.items[before - 1] : NULL;
        if (!symbol || symbol->rank == RANK_SECTION || pe_section_of(image, symbol->rva) != pe_section_of(image, rva) ||
            symbol->rva < pe_function_around(image, rva).floor)
            continue;
        if (symbol != named)
            frame.function =
                lookup_linker_name(l, name_of(&t, symbol->index, MAX_MANGLED), image->machine == PE_MACHINE_X86);
        named = symbol;
        lookup_answer(l, &l->queries[i], &frame, 1);
    }
    array_free(&t.sorted);
    if (t.has_functions && !t.has_locals && image->machine == PE_MACHINE_X86)
        l->caveat = "has no local symbols, so a static function may be counted with the function before it";
    return t.has_functions;
}
