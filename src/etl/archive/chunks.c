#include "etl/archive/chunks.h"

#include "etl/decompress/decompress.h"

#include <zlib.h>

enum { BLOCK_HEAD_SIZE = 8, CHUNK_HEAD_SIZE = 16, LARGEST_BLOCK = 1 << 20, LARGEST_CHUNK = 1 << 16 };

/* Xpress Huffman starts with a table of this size. Holding chunks to it bounds how far a stream can expand. */
enum { SMALLEST_PACKED = 256, LARGEST_PACKED = 2 * LARGEST_CHUNK };

typedef struct {
    uint32_t size;
    uint32_t stored_size; /* A block's includes the heads of its chunks. */
} extent;

/* In the file each size follows the CRC-32 of its bytes. */
typedef struct {
    extent sizes;
    uint32_t crc;
} chunk_head;

typedef struct {
    chunk_source from;
    archive_sink *to;
    bool has_bad_chunk;
    uint8_t stored[LARGEST_PACKED];
    uint8_t expanded[LARGEST_CHUNK + ETL_DECOMPRESS_SLACK];
} unpacking;

static bool parse_block_head(const uint8_t *bytes, uint64_t stream_left, extent *out) {
    *out = (extent){load_le32(bytes), load_le32(bytes + 4)};
    return out->size <= LARGEST_BLOCK && out->stored_size + (uint64_t)BLOCK_HEAD_SIZE <= stream_left;
}

static bool parse_chunk_head(const uint8_t *bytes, extent block_left, chunk_head *out) {
    extent sizes = {load_le32(bytes + 4), load_le32(bytes + 12)};
    *out = (chunk_head){sizes, load_le32(bytes)};
    bool is_storable = sizes.stored_size == sizes.size ||
                       (sizes.stored_size >= SMALLEST_PACKED && sizes.stored_size <= LARGEST_PACKED);
    return is_storable && sizes.size && sizes.size <= MIN_OF(block_left.size, LARGEST_CHUNK) &&
           sizes.stored_size + CHUNK_HEAD_SIZE <= block_left.stored_size;
}

bool chunks_are_in(byte_span start, uint64_t stream_size) {
    extent block;
    chunk_head chunk;
    return start.size >= CHUNKS_START_SIZE && parse_block_head(start.data, stream_size, &block) &&
           parse_chunk_head(start.data + BLOCK_HEAD_SIZE, block, &chunk);
}

static bool take(unpacking *u, uint8_t *to, size_t size) {
    if (size > u->from.size) {
        u->to->health = ARCHIVE_DAMAGED;
        return false;
    }
    u->from.size -= size;
    return u->from.read(u->from.context, to, size) == size;
}

/* The checksum of the stored bytes is not needed, since that of the expanded ones covers them. */
static etwperf_error *put_chunk(unpacking *u, const chunk_head *chunk) {
    size_t size = chunk->sizes.size;
    bool is_plain = chunk->sizes.stored_size == size;
    uint8_t *bytes = is_plain ? u->stored : u->expanded;
    bool is_whole =
        is_plain || etl_huffman_decompress((byte_span){u->stored, chunk->sizes.stored_size}, bytes, size) == size;
    if (!is_whole || crc32(0, bytes, (uInt)size) != chunk->crc) {
        u->has_bad_chunk = true;
        memset(bytes, 0, size);
    }
    return archive_sink_put(u->to, bytes, size);
}

/* Returns false if nothing after the block can be read. */
static bool unpack_block(unpacking *u, etwperf_error **error) {
    uint8_t head[CHUNK_HEAD_SIZE];
    extent left;
    if (!take(u, head, BLOCK_HEAD_SIZE))
        return false;
    bool is_sound = parse_block_head(head, u->from.size + BLOCK_HEAD_SIZE, &left);
    while (is_sound && (left.size || left.stored_size)) {
        chunk_head chunk;
        if (*error || !archive_sink_wants_more(u->to) || !take(u, head, CHUNK_HEAD_SIZE))
            return false;
        is_sound = parse_chunk_head(head, left, &chunk);
        if (!is_sound)
            break;
        if (!take(u, u->stored, chunk.sizes.stored_size))
            return false;
        *error = put_chunk(u, &chunk);
        left.size -= chunk.sizes.size;
        left.stored_size -= chunk.sizes.stored_size + CHUNK_HEAD_SIZE;
    }
    if (!is_sound)
        u->to->health = ARCHIVE_DAMAGED;
    return is_sound && !*error;
}

etwperf_error *chunks_unpack(chunk_source from, archive_sink *to) {
    unpacking *u = memory_alloc(sizeof *u);
    if (!u)
        return error_no_memory();
    u->from = from;
    u->to = to;
    u->has_bad_chunk = false;
    etwperf_error *error = NULL;
    while (u->from.size && archive_sink_wants_more(to) && unpack_block(u, &error))
        continue;
    if (u->has_bad_chunk)
        to->health = ARCHIVE_DAMAGED;
    free(u);
    return error;
}
