/* What zip files and OLE compound files have in common: a list of members, and a way to unpack one. */
#ifndef ETL_ARCHIVE_ARCHIVE_H
#define ETL_ARCHIVE_ARCHIVE_H

#include "base/arena.h"
#include "base/array.h"
#include "base/progress.h"
#include "etl/file_kind.h"
#include "os/file.h"

enum { ARCHIVE_PIECE_SIZE = 256 << 10 };

#define ARCHIVE_UNKNOWN_SIZE UINT64_MAX

typedef enum { ARCHIVE_WHOLE, ARCHIVE_CUT, ARCHIVE_DAMAGED } archive_health;

typedef struct {
    const char *name;
    const char *obstacle; /* Why it cannot be unpacked, as in "is encrypted". NULL if it can. */
    uint64_t start;       /* An offset in a zip, a sector in a compound file. */
    uint64_t size;
    uint64_t packed_size;
    uint32_t crc; /* This is known only if the size is. */
    bool is_deflated;
} archive_member;

typedef enum {
    SINK_PEEK,    /* Wants only the first bytes. */
    SINK_MEASURE, /* Wants only to know where the member ends. */
    SINK_COPY,
} archive_sink_purpose;

/* Where unpacked bytes go. */
typedef struct {
    archive_sink_purpose purpose;
    os_file *copy; /* A temporary file, for SINK_COPY. */
    uint8_t start[ETL_FILE_START_SIZE];
    uint64_t size;
    uint64_t packed_size; /* A zip counts here how many of its own bytes it took. */
    archive_health health;
} archive_sink;

typedef struct archive archive;

struct archive {
    const os_file *file; /* Borrowed. */
    uint64_t size;
    progress on_progress;
    arena memory;
    ARRAY(archive_member) members;
    archive_health listing_health;
    /* Set by the format. A fault in the member is no error: it ends the copy early and shows in the sink's health. */
    etwperf_error *(*unpack)(archive *from, const archive_member *member, archive_sink *to);
    void *format_state; /* In `memory`. */
};

/* Each lists the members of an archive whose `file` and `size` are set. */
etwperf_error *archive_open_zip(archive *a);
etwperf_error *archive_open_compound(archive *a);
void archive_free(archive *a);

/* Each format calls this to list a member. It cleans the name, and leaves folders out. */
etwperf_error *archive_add_member(archive *a, byte_span name, archive_member member);

/* This is a zip's `unpack`. `member->start` is where its packed bytes are. */
etwperf_error *zip_unpack(archive *a, const archive_member *member, archive_sink *to);

etwperf_error *archive_sink_put(archive_sink *sink, const uint8_t *bytes, size_t size);

static inline bool archive_sink_wants_more(const archive_sink *sink) {
    return sink->health == ARCHIVE_WHOLE && (sink->purpose != SINK_PEEK || sink->size < sizeof sink->start);
}

/* How much to read at a time. A peek takes little, since an archive can have thousands of members. */
static inline size_t archive_sink_piece_size(const archive_sink *sink) {
    return sink->purpose == SINK_PEEK ? 1024 : ARCHIVE_PIECE_SIZE;
}

static inline byte_span archive_sink_start(const archive_sink *sink) {
    return (byte_span){sink->start, (size_t)MIN_OF(sink->size, sizeof sink->start)};
}

#endif
