/* One CPU's records in one session, in the order written. */
#ifndef ETL_LANE_H
#define ETL_LANE_H

#include "etl/decompress/unpacker.h"
#include "etl/record_header.h"

typedef enum { ETL_SKIP, ETL_TAKE, ETL_ASK } etl_interest;

/* Which records are read. Skipping one here costs a fraction of interleaving it with the other CPUs'. */
typedef struct {
    uint8_t interest[0x10000]; /* etl_interest, by hook id. HOOK_NONE stands for every other record. */
    /* Decides on a record marked ETL_ASK. It sees each CPU's records in order, but before they are interleaved. */
    bool (*admit)(void *context, const etl_record *record);
    void *context;
} etl_filter;

/* What a file's lanes could not read. */
typedef struct {
    uint64_t buffers; /* Buffers given up, whole or from some record on. */
    uint64_t bytes;
    uint64_t records; /* Records whose header contradicts itself. */
    uint64_t first_offset;
} etl_damage;

enum { ETL_MAX_PIECES_AHEAD = 8 };

/* Shared by the lanes of a reader. */
typedef struct {
    uint32_t window_size; /* A plain buffer is read in pieces of this size. A multiple of 8 cuts off no padding. */
    etl_unpacker *unpacker;
    size_t pieces_ahead; /* For each lane. It is 0 without other threads. */
    uint64_t bytes_read;
    uint64_t bytes_in_all;
    const progress *on_progress;
    etwperf_error *error;
} etl_lane_pool;

/* A ring of the tasks for a lane's next pieces, with none left out between them. */
typedef struct {
    etl_unpack_task *tasks[ETL_MAX_PIECES_AHEAD];
    size_t first;
    size_t count;
    size_t next_buffer; /* These two say where the last task's piece ends. */
    uint32_t next_from;
} etl_read_ahead;

typedef struct {
    etl_record record; /* It is first, so a pointer to it is one to its lane. */
    size_t at;         /* The offset in `window`. Padding can take it past `size`. */
    size_t size;
    etl_window window;
    const etl_filter *filter;

    const etl_session *session;
    const etl_buffer_entry *buffer; /* NULL before the first. */
    const etl_buffer_list *buffers;
    size_t next_buffer;
    uint32_t unread; /* A plain buffer's bytes beyond the window. */
    etl_read_ahead ahead;
    bool reads_next_files;
    etl_damage *damage; /* With `reads_next_files`, it is in an array that runs parallel to the sessions. */
    etl_lane_pool *pool;
    uint8_t unused[16]; /* At 256 bytes a lane is found by one shift, and that is done for every record. */
} etl_lane;

enum { ETL_PERFINFO_64 = 0xC011, ETL_PERFINFO_SIZE = 16 };

/* The header of the record after the current one, if that is at hand and of 64-bit perfinfo. Otherwise NULL. */
static ALWAYS_INLINE const uint8_t *etl_lane_peek_perfinfo(const etl_lane *lane) {
    const uint8_t *next = lane->at + ETL_PERFINFO_SIZE <= lane->size ? lane->window.bytes + lane->at : NULL;
    return next && load_le16(next + 2) == ETL_PERFINFO_64 ? next : NULL;
}

/* A piece that another thread has read is in that core's cache, and each record's place depends on the one before. */
static ALWAYS_INLINE void etl_prefetch_ahead_of(const uint8_t *bytes) {
#if defined(__GNUC__)
    __builtin_prefetch((const void *)((uintptr_t)bytes + 1024)); // NOLINT(performance-no-int-to-ptr)
#else
    (void)bytes;
#endif
}

/* Nearly all of a large trace is 64-bit perfinfo records, so they have a path of their own. Moves `record` to the next
 * one that the filter admits; false if something else comes first. */
static ALWAYS_INLINE bool etl_lane_try_next(etl_lane *lane) {
    etl_record *record = &lane->record;
    size_t at = lane->at;
    while (at + ETL_PERFINFO_SIZE <= lane->size) {
        const uint8_t *bytes = lane->window.bytes + at;
        etl_prefetch_ahead_of(bytes);
        size_t size = load_le16(bytes + 4);
        uint16_t hook = load_le16(bytes + 6);
        size_t payload_at = ETL_PERFINFO_SIZE + 8u * bytes[1];
        if (load_le16(bytes + 2) != ETL_PERFINFO_64 || size < payload_at || at + size > lane->size)
            break;
        uint8_t interest = lane->filter->interest[hook];
        if (interest == ETL_SKIP) {
            at += (size + 7) & ~(size_t)7;
            continue;
        }
        uint64_t ticks = load_le64(bytes + 8);
        if (bytes[1] > ETL_MAX_COUNTERS || ticks >= ETL_TICKS_LIMIT)
            break;
        at += (size + 7) & ~(size_t)7;
        record->version = bytes[0];
        record->counter_count = bytes[1];
        record->bytes = bytes;
        record->ticks = (int64_t)ticks;
        record->size = (uint32_t)size;
        record->payload_at = (uint32_t)payload_at;
        record->hook = hook;
        record->kind = ETL_HEADER_PERFINFO;
        record->pointer_size = 8;
        if (interest == ETL_TAKE || lane->filter->admit(lane->filter->context, record)) {
            lane->at = at;
            return true;
        }
    }
    lane->at = at;
    return false;
}

/* Moves `record` to the next one that the filter admits. False at the end, or with the pool's error set. */
bool etl_lane_advance(etl_lane *lane);

/* The list is empty if the file has nothing of this CPU. */
const etl_buffer_list *etl_buffers_of(const etl_session *session, size_t cpu);

void etl_lane_free(etl_lane *lane);

#endif
