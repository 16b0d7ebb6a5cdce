/* From an address in the loaded image to the section, offset and compiland that a PDB's records speak of. */
#include "symbols/pdb/reader.h"

enum { SLOT_OMAP_TO_SOURCE = 3, SLOT_SECTIONS = 5, SLOT_ORIGINAL_SECTIONS = 10 };
enum { SECTION_HEADER_SIZE = 40, SECTION_IS_EXECUTABLE = 0x20000000 };
enum { MAP_HEADER_SIZE = 4, MAP_ENTRY_SIZE = 20, MAP_IS_EXECUTABLE = 0x4, MAP_IS_ABSOLUTE = 0x200, PAGE = 0x1000 };

#define CONTRIBUTIONS_V1 0xF12EBA2Du
#define CONTRIBUTIONS_V2 0xF13151E4u

/* Returns the number of the stream in this slot, or 0 if it is absent or empty. */
static uint32_t debug_stream(pdb_reader *p, uint32_t slot) {
    if (slot >= p->debug_streams.size / 2)
        return 0;
    cursor c = msf_view(&p->dbi, p->debug_streams.offset + 2 * (uint64_t)slot, 2);
    uint32_t stream = cursor_u16(&c);
    return msf_stream_size(&p->container, stream) ? stream : 0;
}

int pdb_compare_targets(const void *a, const void *b) {
    const pdb_target *one = a;
    const pdb_target *other = b;
    int order = ORDER_OF(one->compiland_plus_one, other->compiland_plus_one);
    return order ? order : ORDER_OF(one->address, other->address);
}

/* A tool moved the code after linking, and the symbols kept their old addresses. Drops code that the tool added. */
static void undo_rearrangement(pdb_reader *p, uint32_t stream, pdb_targets *targets) {
    msf_window pairs = {.container = &p->container, .stream = stream, .read_ahead = 64 << 10};
    uint32_t size = msf_stream_size(&p->container, stream);
    uint32_t from = 0;
    uint32_t to = 0;
    uint64_t next = 0;
    size_t kept = 0;
    for (size_t i = 0; i < targets->count; i++) {
        pdb_target target = targets->items[i];
        for (; next + 8 <= size; next += 8) {
            cursor pair = msf_view(&pairs, next, 8);
            if (pair.failed || load_le32(pair.data) > target.address)
                break;
            from = cursor_u32(&pair);
            to = cursor_u32(&pair);
        }
        target.address = to + (target.address - from);
        if (to && target.address <= UINT32_MAX)
            targets->items[kept++] = target;
    }
    targets->count = kept;
    qsort(targets->items, kept, sizeof *targets->items, pdb_compare_targets);
    msf_window_free(&pairs);
}

/* Makes targets relative to their sections. Sections ascend, so the targets stay in order. */
typedef struct {
    pdb_target *items;
    size_t count;
    size_t next;
    size_t kept; /* Targets that are in no section are dropped. */
} placing;

static void place_in_section(placing *to, uint32_t section, uint64_t start, uint32_t size, bool is_code) {
    for (; to->next < to->count && to->items[to->next].address < start + size; to->next++) {
        pdb_target target = to->items[to->next];
        if (target.address < start)
            continue;
        target.address = pdb_address_of(section, (uint32_t)(target.address - start));
        target.public_floor = pdb_address_of(section, 0);
        target.is_in_code = is_code;
        to->items[to->kept++] = target;
    }
}

static void place_by_headers(pdb_reader *p, uint32_t stream, placing *to) {
    msf_window headers = {.container = &p->container, .stream = stream, .read_ahead = 4096};
    uint32_t count = MIN_OF(msf_stream_size(&p->container, stream) / SECTION_HEADER_SIZE, UINT16_MAX);
    for (uint32_t section = 1; section <= count; section++) {
        cursor header = msf_view(&headers, (uint64_t)(section - 1) * SECTION_HEADER_SIZE, SECTION_HEADER_SIZE);
        if (header.failed)
            break;
        place_in_section(to, section, load_le32(header.data + 12), load_le32(header.data + 8),
                         (load_le32(header.data + 36) & SECTION_IS_EXECUTABLE) != 0);
    }
    msf_window_free(&headers);
}

static uint64_t whole_pages(uint64_t size) {
    return (size + PAGE - 1) / PAGE * PAGE;
}

/* The PDB of a .NET native image (NGEN) gives only its sections' sizes. They follow each other from the second page on,
 * each on a new page, which the image's size confirms. */
static void place_by_map(pdb_reader *p, placing *to) {
    uint64_t start = PAGE;
    uint32_t section = 1;
    for (uint64_t at = MAP_HEADER_SIZE; at + MAP_ENTRY_SIZE <= p->section_map.size && section <= UINT16_MAX;
         at += MAP_ENTRY_SIZE, section++) {
        cursor entry = msf_view(&p->dbi, p->section_map.offset + at, MAP_ENTRY_SIZE);
        if (entry.failed || load_le16(entry.data) & MAP_IS_ABSOLUTE)
            break;
        uint32_t size = load_le32(entry.data + 16);
        place_in_section(to, section, start, size, (load_le16(entry.data) & MAP_IS_EXECUTABLE) != 0);
        start += whole_pages(size);
    }
    if (section == 1)
        msf_fail(&p->container, error_new(ETWPERF_ERROR_INPUT, "it has no section headers, so it names no address"));
    else if (p->l->image_size && whole_pages(p->l->image_size) != start)
        msf_fail(&p->container,
                 error_new(ETWPERF_ERROR_INPUT,
                           "it has no section headers, and its sections do not add up to the image's size"));
}

/* Finds the first target from `edge` on, and keeps publics below `edge` from naming it. Contributions nearly always
 * ascend, which makes the last result a good `guess`. */
static size_t mark_edge(pdb_targets targets, size_t guess, pdb_address edge) {
    if ((guess && targets.items[guess - 1].address >= edge) ||
        (guess < targets.count && targets.items[guess].address < edge))
        guess = pdb_first_target_from(targets, edge);
    if (guess < targets.count)
        targets.items[guess].public_floor = MAX_OF(targets.items[guess].public_floor, edge);
    return guess;
}

static void find_compilands(pdb_reader *p, pdb_targets targets) {
    if (p->contributions.size < 4 || !targets.count)
        return;
    cursor c = msf_view(&p->dbi, p->contributions.offset, 4);
    uint32_t version = cursor_u32(&c);
    if (version != CONTRIBUTIONS_V1 && version != CONTRIBUTIONS_V2)
        msf_damaged(&p->container, "list of section contributions");
    uint32_t entry_size = version == CONTRIBUTIONS_V1 ? 28 : 32;
    size_t end = 0;
    for (uint64_t at = 4; at + entry_size <= p->contributions.size; at += entry_size) {
        c = msf_view(&p->dbi, p->contributions.offset + at, entry_size);
        if (c.failed)
            return;
        pdb_address start = pdb_address_of(load_le16(c.data), load_le32(c.data + 4));
        uint32_t size = load_le32(c.data + 8);
        if (!size)
            continue;
        size_t first = mark_edge(targets, end, start);
        end = mark_edge(targets, first, start + size);
        for (size_t i = first; i < end; i++)
            if (!targets.items[i].compiland_plus_one)
                targets.items[i].compiland_plus_one = load_le16(c.data + 16) + 1u;
        if (!pdb_spend(p, end - first))
            return;
    }
    for (size_t i = 1; i < targets.count; i++)
        targets.items[i].public_floor = MAX_OF(targets.items[i].public_floor, targets.items[i - 1].public_floor);
}

pdb_targets pdb_locate(pdb_reader *p, pdb_target *items) {
    pdb_targets targets = {items, p->l->count};
    for (size_t i = 0; i < targets.count; i++)
        items[i] = (pdb_target){.address = p->l->queries[i].rva, .query = &p->l->queries[i]};
    uint32_t omap = debug_stream(p, SLOT_OMAP_TO_SOURCE);
    uint32_t sections = omap ? debug_stream(p, SLOT_ORIGINAL_SECTIONS) : 0;
    if (!sections)
        sections = debug_stream(p, SLOT_SECTIONS);
    if (omap)
        undo_rearrangement(p, omap, &targets);
    placing to = {.items = targets.items, .count = targets.count};
    if (sections)
        place_by_headers(p, sections, &to);
    else
        place_by_map(p, &to);
    targets.count = to.kept;
    find_compilands(p, targets);
    return targets;
}
