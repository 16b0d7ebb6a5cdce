#include "symbols/pdb/msfz.h"

#include "symbols/lookup.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { HEADER_SIZE = 80, CHUNK_ENTRY_SIZE = 20, STORED = 0, ZSTD = 1, DEFLATE = 2, RECENT_CHUNKS = 4 };
enum { MAX_EXPANSION = 64 }; /* The chunks may hold this many times the file's size, and MSF_MAX_DIRECTORY more. */

typedef struct {
    uint64_t file_offset;
    uint32_t method;
    uint32_t file_size;
    uint32_t size;
} packed_bytes;

typedef struct {
    uint64_t start; /* Expanded, the chunks form one run of bytes. This is the chunk's place in it. */
    packed_bytes packed;
    uint8_t *data; /* This is NULL unless the chunk is held. */
    bool was_expanded;
} chunk;

typedef struct {
    uint64_t start;  /* The streams, one after the other, form a run of bytes too. */
    uint64_t source; /* This is a place in the run of chunks, or in the file. */
    uint32_t size;
    bool is_in_chunks;
} fragment;

struct msfz {
    uint64_t file_size;
    ARRAY(chunk) chunks;
    ARRAY(fragment) fragments;
    ARRAY(uint64_t) stream_starts; /* The last stream's end follows. */
    chunk *recent[RECENT_CHUNKS];
    size_t recent_count;
};

static void fail_if_outside_file(msf *m, uint64_t offset, uint64_t size) {
    uint64_t file_size = m->compressed->file_size;
    if (size && (offset > file_size || size > file_size - offset))
        msf_fail(m, error_new(ETWPERF_ERROR_INPUT, "it is cut short"));
}

static bool inflate_exactly(const uint8_t *from, packed_bytes packed, uint8_t *to) {
    z_stream stream = {.next_in = from, .avail_in = packed.file_size, .avail_out = packed.size};
    stream.next_out = to;
    bool is_whole =
        inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_out;
    inflateEnd(&stream);
    return is_whole;
}

/* The caller frees the bytes. They are NULL on failure. */
static uint8_t *expand(msf *m, packed_bytes packed) {
    fail_if_outside_file(m, packed.file_offset, packed.file_size);
    if (packed.method > DEFLATE)
        msf_fail(m,
                 error_new(ETWPERF_ERROR_INPUT, "it is compressed by the unknown method %u", (unsigned)packed.method));
    /* No method makes its input much larger, so the bytes to read are limited with the bytes that they give. */
    if (packed.method == STORED ? packed.file_size != packed.size : packed.file_size / 2 > packed.size + 1024)
        msf_damaged(m, "compressed data");
    if (m->error)
        return NULL;
    uint8_t *from = memory_alloc((size_t)packed.file_size + 1);
    uint8_t *to = packed.method == STORED ? from : memory_alloc((size_t)packed.size + 1);
    if (from && to)
        msf_read_file(m, packed.file_offset, from, packed.file_size);
    else
        msf_fail(m, error_no_memory());
    if (!m->error && packed.method != STORED &&
        !(packed.method == ZSTD ? ZSTD_decompress(to, packed.size, from, packed.file_size) == packed.size
                                : inflate_exactly(from, packed, to)))
        msf_damaged(m, "compressed data");
    if (from != to)
        free(from);
    if (!m->error)
        return to;
    free(to);
    return NULL;
}

static void read_chunk_table(msf *m, packed_bytes table) {
    msfz *z = m->compressed;
    uint8_t *bytes = expand(m, table);
    for (cursor c = cursor_over(bytes, bytes ? table.size : 0); cursor_remaining(&c) && !m->error;) {
        chunk entry = {.start = m->expanded_size, .packed.file_offset = cursor_u64(&c)};
        entry.packed.method = cursor_u32(&c);
        entry.packed.file_size = cursor_u32(&c);
        entry.packed.size = cursor_u32(&c);
        m->expanded_size += entry.packed.size;
        fail_if_outside_file(m, entry.packed.file_offset, entry.packed.file_size);
        if (entry.packed.size > MSF_MAX_VIEW || m->expanded_size > MAX_EXPANSION * z->file_size + MSF_MAX_DIRECTORY)
            msf_fail(m, error_new(ETWPERF_ERROR_INPUT,
                                  "it expands beyond the limit of %d times its size, or %d GiB a chunk", MAX_EXPANSION,
                                  MSF_MAX_VIEW >> 30));
        if (!array_push(&z->chunks, entry))
            msf_fail(m, error_no_memory());
    }
    free(bytes);
}

static void add_fragment(msf *m, uint64_t start, uint32_t size, uint64_t location) {
    msfz *z = m->compressed;
    fragment piece = {.start = start, .source = location, .size = size, .is_in_chunks = location >> 63};
    if (piece.is_in_chunks) {
        size_t first = location >> 32 & INT32_MAX;
        piece.source = first < z->chunks.count ? z->chunks.items[first].start + (uint32_t)location : m->expanded_size;
        if (piece.source + size > m->expanded_size)
            msf_damaged(m, "directory");
    } else {
        fail_if_outside_file(m, location, size);
    }
    if (!array_push(&z->fragments, piece))
        msf_fail(m, error_no_memory());
}

/* Afterwards no fragment reaches outside the chunks or the file, and together they are no larger than those. */
static void read_directory(msf *m, packed_bytes directory, uint32_t stream_count) {
    msfz *z = m->compressed;
    uint8_t *bytes = expand(m, directory);
    cursor c = cursor_over(bytes, bytes ? directory.size : 0);
    uint64_t end = 0;
    for (uint32_t stream = 0; !m->error; stream++) {
        if (!array_push(&z->stream_starts, end))
            msf_fail(m, error_no_memory());
        if (stream == stream_count)
            break;
        uint64_t start = end;
        for (uint32_t size = cursor_u32(&c); size && size != UINT32_MAX && !m->error; size = cursor_u32(&c)) {
            add_fragment(m, end, size, cursor_u64(&c));
            end += size;
        }
        if (c.failed || end - start > UINT32_MAX || end > m->expanded_size + z->file_size)
            msf_damaged(m, "directory");
    }
    m->stream_count = m->error ? 0 : stream_count;
    free(bytes);
}

void msfz_open(msf *m, uint64_t file_size) {
    m->compressed = memory_zeroed(1, sizeof *m->compressed);
    if (!m->compressed) {
        msf_fail(m, error_no_memory());
        return;
    }
    m->compressed->file_size = file_size;
    uint8_t header[HEADER_SIZE] = {0};
    msf_read_file(m, 0, header, sizeof header);
    packed_bytes directory = {load_le64(header + 40), load_le32(header + 60), load_le32(header + 64),
                              load_le32(header + 68)};
    packed_bytes table = {load_le64(header + 48), STORED, load_le32(header + 76), load_le32(header + 76)};
    if (load_le64(header + 32) != 0)
        msf_fail(m,
                 error_new(ETWPERF_ERROR_INPUT, "it is a compressed PDB (MSFZ) of a later version, which is not read"));
    if (table.size != CHUNK_ENTRY_SIZE * (uint64_t)load_le32(header + 72))
        msf_damaged(m, "header");
    if (MAX_OF(directory.size, table.size) > MSF_MAX_DIRECTORY)
        msf_fail(m, msf_directory_over_limit());
    read_chunk_table(m, table);
    read_directory(m, directory, load_le32(header + 56));
}

uint32_t msfz_stream_size(const msfz *z, uint32_t stream) {
    return (uint32_t)(z->stream_starts.items[stream + 1] - z->stream_starts.items[stream]);
}

/* Most chunks are read through once, so only the last few are held. One that is wanted again belongs to a stream
 * that is searched, and stays. So none is expanded more than twice. */
static void hold(msf *m, chunk *wanted) {
    msfz *z = m->compressed;
    if (!wanted->was_expanded) {
        chunk **slot = &z->recent[z->recent_count++ % RECENT_CHUNKS];
        if (*slot) {
            free((*slot)->data);
            (*slot)->data = NULL;
        }
        *slot = wanted;
    }
    wanted->was_expanded = true;
    wanted->data = expand(m, wanted->packed);
}

/* Returns how many bytes were read, which is fewer than `size` if a chunk ends first. */
static size_t read_from_chunk(msf *m, uint64_t at, uint8_t *to, size_t size) {
    msfz *z = m->compressed;
    chunk *found = &z->chunks.items[COUNT_BELOW(z->chunks.items, z->chunks.count, start, at + 1) - 1];
    if (!found->data)
        hold(m, found);
    size = (size_t)MIN_OF(size, found->start + found->packed.size - at);
    if (found->data)
        memcpy(to, found->data + (at - found->start), size);
    return size;
}

void msfz_read(msf *m, uint32_t stream, uint64_t offset, uint8_t *to, size_t size) {
    const msfz *z = m->compressed;
    for (size_t done = 0; done < size && !m->error;) {
        uint64_t at = z->stream_starts.items[stream] + offset + done;
        const fragment *piece =
            &z->fragments.items[COUNT_BELOW(z->fragments.items, z->fragments.count, start, at + 1) - 1];
        uint64_t source = piece->source + (at - piece->start);
        size_t run = (size_t)MIN_OF(size - done, piece->start + piece->size - at);
        if (piece->is_in_chunks)
            run = read_from_chunk(m, source, to + done, run);
        else
            msf_read_file(m, source, to + done, run);
        done += run;
    }
}

void msfz_free(msfz *z) {
    if (!z)
        return;
    for (size_t i = 0; i < z->chunks.count; i++)
        free(z->chunks.items[i].data);
    array_free(&z->chunks);
    array_free(&z->fragments);
    array_free(&z->stream_starts);
    free(z);
}
