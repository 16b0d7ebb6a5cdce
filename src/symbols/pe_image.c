#include "symbols/pe_image.h"

#include "symbols/pe.h"

enum { NT_HEADERS_AT = 0x3C, OPTIONAL_AT = 24, SECTION_HEADER_SIZE = 40, MAGIC_32 = 0x10B, MAGIC_64 = 0x20B };
enum { SECTION_IS_EXECUTABLE = 0x20000000, DEBUG_ENTRY_SIZE = 28, DEBUG_CODEVIEW = 2, MAX_DEBUG_ENTRIES = 64 };

static void fail(pe_image *image, const char *message) {
    if (!image->error)
        image->error = error_new(ETWPERF_ERROR_INPUT, "%s", message);
}

static size_t read_file(pe_image *image, uint64_t offset, void *to, size_t size) {
    size_t got = 0;
    if (!image->error)
        image->error = os_file_read_at(image->file, offset, to, size, &got);
    return image->error ? 0 : got;
}

static void read_sections(pe_image *image, uint64_t offset, size_t count) {
    image->sections = arena_alloc_array(&image->memory, count, sizeof *image->sections);
    for (uint64_t end = 0; image->sections && image->section_count < count && !image->error;
         offset += SECTION_HEADER_SIZE) {
        uint8_t header[SECTION_HEADER_SIZE] = {0};
        if (read_file(image, offset, header, sizeof header) < sizeof header)
            fail(image, "it is cut short");
        pe_section section = {.loaded = {load_le32(header + 12), load_le32(header + 8)},
                              .file_size = load_le32(header + 16),
                              .file_offset = load_le32(header + 20),
                              .is_code = (load_le32(header + 36) & SECTION_IS_EXECUTABLE) != 0};
        if (section.loaded.rva < end)
            fail(image, "its sections overlap");
        end = (uint64_t)section.loaded.rva + section.loaded.size;
        image->sections[image->section_count++] = section;
    }
}

void pe_image_open(pe_image *image, const os_file *file) {
    *image = (pe_image){.file = file};
    image->error = os_file_size(file, &image->file_size);
    uint8_t dos[NT_HEADERS_AT + 4] = {0};
    uint8_t nt[OPTIONAL_AT + 112 + 8 * PE_DIRECTORIES] = {0};
    read_file(image, 0, dos, sizeof dos);
    uint64_t nt_at = load_le32(dos + NT_HEADERS_AT);
    read_file(image, nt_at, nt, sizeof nt);
    const uint8_t *optional = nt + OPTIONAL_AT;
    uint32_t magic = load_le16(optional);
    if (memcmp(dos, "MZ", 2) != 0 || memcmp(nt, "PE\0", 4) != 0 || (magic != MAGIC_32 && magic != MAGIC_64)) {
        fail(image, "it is not a Windows executable or DLL");
        return;
    }
    image->machine = load_le16(nt + 4);
    image->timestamp = load_le32(nt + 8);
    image->symbols_offset = load_le32(nt + 12);
    image->symbol_count = load_le32(nt + 16);
    image->size = load_le32(optional + 56);
    image->checksum = load_le32(optional + 64);
    const uint8_t *directories = optional + (magic == MAGIC_32 ? 96 : 112);
    for (size_t i = 0; i < PE_DIRECTORIES && i < load_le32(directories - 4); i++)
        image->directories[i] = (pe_range){load_le32(directories + 8 * i), load_le32(directories + 8 * i + 4)};
    read_sections(image, nt_at + OPTIONAL_AT + load_le16(nt + 20), load_le16(nt + 6));
}

etwperf_error *pe_image_close(pe_image *image) {
    arena_free(&image->memory);
    return image->error;
}

const pe_section *pe_section_of(const pe_image *image, uint32_t rva) {
    size_t before = COUNT_BELOW(image->sections, image->section_count, loaded.rva, (uint64_t)rva + 1);
    const pe_section *section = before ? &image->sections[before - 1] : NULL;
    return section && rva - section->loaded.rva < section->loaded.size ? section : NULL;
}

size_t pe_image_read(pe_image *image, uint32_t rva, void *to, size_t size) {
    const pe_section *section = pe_section_of(image, rva);
    uint32_t offset = section ? rva - section->loaded.rva : 0;
    if (!section || offset >= section->file_size)
        return 0;
    return read_file(image, (uint64_t)section->file_offset + offset, to, MIN_OF(size, section->file_size - offset));
}

static uint8_t *make_room(pe_image *image, uint64_t size) {
    if (size > image->file_size)
        fail(image, "one of its tables is larger than the file");
    else if (size > PE_MAX_TABLE)
        fail(image, "one of its tables is over the limit of 256 MiB");
    uint8_t *bytes = image->error ? NULL : arena_alloc(&image->memory, (size_t)size);
    if (!bytes && !image->error)
        image->error = error_no_memory();
    return bytes;
}

static byte_span whole_table(pe_image *image, const uint8_t *bytes, uint64_t size, size_t got) {
    if (got < size)
        fail(image, "one of its tables lies outside the file");
    return image->error ? (byte_span){0} : (byte_span){bytes, got};
}

byte_span pe_image_load(pe_image *image, uint32_t rva, uint64_t size) {
    uint8_t *bytes = make_room(image, size);
    return whole_table(image, bytes, size, bytes ? pe_image_read(image, rva, bytes, (size_t)size) : 0);
}

byte_span pe_image_load_from_file(pe_image *image, uint64_t offset, uint64_t size) {
    uint8_t *bytes = make_room(image, size);
    return whole_table(image, bytes, size, bytes ? read_file(image, offset, bytes, (size_t)size) : 0);
}

/* A .NET native image lists its own PDB first, and then that of the assembly that it was made from. */
static void read_pdb_identity(pe_image *image, arena *memory, module_identity *out) {
    uint8_t entries[MAX_DEBUG_ENTRIES * DEBUG_ENTRY_SIZE];
    pe_range debug = image->directories[PE_DEBUG];
    size_t size = pe_image_read(image, debug.rva, entries, MIN_OF(debug.size, sizeof entries));
    for (size_t at = 0; at + DEBUG_ENTRY_SIZE <= size; at += DEBUG_ENTRY_SIZE) {
        uint8_t record[24 + LOOKUP_MAX_TEXT] = {0};
        size_t wanted = MIN_OF(load_le32(entries + at + 16), sizeof record - 1);
        if (load_le32(entries + at + 12) != DEBUG_CODEVIEW ||
            read_file(image, load_le32(entries + at + 24), record, wanted) <= 24 || memcmp(record, "RSDS", 4) != 0)
            continue;
        const char *path = arena_strdup(memory, (const char *)record + 24);
        out->pdb_path = path ? path : "";
        out->pdb_guid = guid_load(record + 4);
        out->pdb_age = load_le32(record + 20);
        return;
    }
}

etwperf_error *pe_read_identity(const os_file *file, arena *memory, module_identity *out) {
    pe_image image;
    pe_image_open(&image, file);
    *out = (module_identity){.path = "",
                             .name = "",
                             .pdb_path = "",
                             .size = image.size,
                             .timestamp = image.timestamp,
                             .checksum = image.checksum};
    read_pdb_identity(&image, memory, out);
    return pe_image_close(&image);
}

etwperf_error *pe_answer(const os_file *file, lookup *l) {
    pe_image image;
    pe_image_open(&image, file);
    l->has_symbol_table = !image.error && pe_answer_from_symbol_table(&image, l);
    bool has_names = l->has_symbol_table || pe_answer_from_exports(&image, l);
    etwperf_error *error = pe_image_close(&image);
    return error || has_names ? error : error_new(ETWPERF_ERROR_NO_DATA, "it names no functions");
}
