/* Getting a portable PDB into memory, from a file of its own or from the assembly. */
#include "symbols/managed/portable_pdb.h"
#include "symbols/pe_image.h"

#include <zlib.h>

enum { DEBUG_ENTRY_SIZE = 28, DEBUG_EMBEDDED_PDB = 17, MAX_DEBUG_ENTRIES = 64 };
enum { EMBEDDED_HEAD_SIZE = 8, DEFLATE_MAX_RATIO = 1032 };

bool portable_pdb_is(const os_file *file) {
    uint8_t start[4] = {0};
    size_t got = 0;
    error_free(os_file_read_at(file, 0, start, sizeof start, &got));
    return memcmp(start, "BSJB", sizeof start) == 0;
}

static etwperf_error *make_room(buffer *out, uint64_t size) {
    if (size > PORTABLE_PDB_MAX_SIZE)
        return error_new(ETWPERF_ERROR_INPUT, "a portable PDB may have %d MiB at most", PORTABLE_PDB_MAX_SIZE >> 20);
    buffer_fill(out, 0, (size_t)size);
    return memory_check();
}

etwperf_error *portable_pdb_load(const os_file *file, buffer *out) {
    uint64_t size = 0;
    etwperf_error *error = os_file_size(file, &size);
    error = error ? error : make_room(out, size);
    return error ? error : os_file_read_at(file, 0, out->data, out->size, &out->size);
}

/* The entry holds "MPDB", the PDB's size, and the PDB in deflate's format. */
static etwperf_error *expand(byte_span entry, buffer *out) {
    uint32_t size =
        entry.size > EMBEDDED_HEAD_SIZE && memcmp(entry.data, "MPDB", 4) == 0 ? load_le32(entry.data + 4) : 0;
    bool is_sound = size && size / DEFLATE_MAX_RATIO <= entry.size;
    etwperf_error *error = is_sound ? make_room(out, size) : NULL;
    if (is_sound && !error) {
        z_stream stream = {.next_in = (Bytef *)entry.data + EMBEDDED_HEAD_SIZE,
                           .avail_in = (uInt)(entry.size - EMBEDDED_HEAD_SIZE),
                           .next_out = out->data,
                           .avail_out = size};
        if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
            return error_no_memory();
        is_sound = inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_out;
        inflateEnd(&stream);
    }
    return is_sound ? error : error_new(ETWPERF_ERROR_INPUT, "its embedded PDB is damaged");
}

etwperf_error *portable_pdb_load_embedded(const os_file *assembly, buffer *out) {
    pe_image image;
    pe_image_open(&image, assembly);
    uint8_t entries[MAX_DEBUG_ENTRIES * DEBUG_ENTRY_SIZE];
    pe_range debug = image.directories[PE_DEBUG];
    size_t size = pe_image_read(&image, debug.rva, entries, MIN_OF(debug.size, sizeof entries));
    size_t at = 0;
    while (at + DEBUG_ENTRY_SIZE <= size && load_le32(entries + at + 12) != DEBUG_EMBEDDED_PDB)
        at += DEBUG_ENTRY_SIZE;
    etwperf_error *error =
        at + DEBUG_ENTRY_SIZE <= size
            ? expand(pe_image_load(&image, load_le32(entries + at + 20), load_le32(entries + at + 16)), out)
            : error_new(ETWPERF_ERROR_NO_DATA, "it has no embedded PDB");
    error_keep_first(&image.error, error);
    return pe_image_close(&image);
}
