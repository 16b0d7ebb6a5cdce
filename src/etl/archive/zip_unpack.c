/* Unpacks one member of a zip. */
#include "etl/archive/archive.h"

#include <zlib.h>

typedef struct {
    z_stream inflater;
    archive_sink *sink;
    uLong crc;
    bool at_stream_end;
    uint8_t packed[ARCHIVE_PIECE_SIZE / 8];
    uint8_t plain[ARCHIVE_PIECE_SIZE];
} unpacker;

static etwperf_error *emit(unpacker *u, const uint8_t *bytes, size_t size) {
    u->crc = crc32(u->crc, bytes, (uInt)size);
    return archive_sink_put(u->sink, bytes, size);
}

static etwperf_error *inflate_piece(unpacker *u, size_t packed_size) {
    z_stream *z = &u->inflater;
    z->next_in = u->packed;
    z->avail_in = (uInt)packed_size;
    etwperf_error *error = NULL;
    do {
        z->next_out = u->plain;
        z->avail_out = (uInt)archive_sink_piece_size(u->sink);
        int status = inflate(z, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR)
            return error_no_memory();
        u->at_stream_end = status == Z_STREAM_END;
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
            u->sink->health = ARCHIVE_DAMAGED;
        error = emit(u, u->plain, (size_t)(z->next_out - u->plain));
    } while (!error && !z->avail_out && !u->at_stream_end && archive_sink_wants_more(u->sink));
    return error;
}

static archive_health judge(const unpacker *u, const archive_member *member, uint64_t packed_size) {
    if (!u->at_stream_end && packed_size < member->packed_size)
        return ARCHIVE_CUT;
    if (member->size == ARCHIVE_UNKNOWN_SIZE)
        return ARCHIVE_WHOLE;
    return u->sink->size == member->size && u->crc == member->crc ? ARCHIVE_WHOLE : ARCHIVE_DAMAGED;
}

static etwperf_error *unpack_pieces(const archive *a, const archive_member *member, unpacker *u, uint64_t *taken) {
    uint64_t present = MIN_OF(member->packed_size, a->size - MIN_OF(member->start, a->size));
    uint8_t *piece = member->is_deflated ? u->packed : u->plain;
    size_t piece_size = MIN_OF(archive_sink_piece_size(u->sink), member->is_deflated ? sizeof u->packed : SIZE_MAX);
    while (*taken < present && !u->at_stream_end && archive_sink_wants_more(u->sink)) {
        size_t wanted = (size_t)MIN_OF(piece_size, present - *taken);
        size_t got = 0;
        etwperf_error *error = os_file_read_at(a->file, member->start + *taken, piece, wanted, &got);
        if (!error)
            error = member->is_deflated ? inflate_piece(u, got) : emit(u, piece, got);
        if (error)
            return error;
        *taken += got - u->inflater.avail_in;
        if (u->sink->purpose != SINK_PEEK && !progress_report(&a->on_progress, "Unpacking", *taken, present))
            return error_cancelled();
        if (got < wanted)
            break;
    }
    if (archive_sink_wants_more(u->sink))
        u->sink->health = judge(u, member, *taken);
    return NULL;
}

etwperf_error *zip_unpack(archive *a, const archive_member *member, archive_sink *to) {
    unpacker *u = memory_alloc(sizeof *u);
    if (!u)
        return error_no_memory();
    memset(u, 0, offsetof(unpacker, packed));
    u->sink = to;
    bool is_ready = inflateInit2(&u->inflater, -MAX_WBITS) == Z_OK;
    etwperf_error *error = is_ready ? unpack_pieces(a, member, u, &to->packed_size) : error_no_memory();
    inflateEnd(&u->inflater);
    free(u);
    return error;
}
