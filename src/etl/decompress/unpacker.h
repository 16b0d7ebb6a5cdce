/* Reading and expanding compressed buffers, at once or ahead of need on other threads. */
#ifndef ETL_DECOMPRESS_UNPACKER_H
#define ETL_DECOMPRESS_UNPACKER_H

#include "etl/trace.h"

typedef struct {
    uint8_t *bytes; /* With ETL_DECOMPRESS_SLACK more than `capacity`. */
    size_t capacity;
} etl_window;

/* Keeps the content. False when out of memory. */
bool etl_window_reserve(etl_window *window, size_t size);

/* Reads `size` of a buffer's stored bytes, from `from` on. The error names the file. */
etwperf_error *etl_read_stored(const etl_session *session, const etl_buffer_entry *entry, uint32_t from, uint8_t *to,
                               size_t size);

enum { ETL_BYTES_AHEAD = 24 << 20 };

typedef struct etl_unpacker etl_unpacker;
typedef struct etl_unpack_task etl_unpack_task;

/* `threads` counts the caller's. If others cannot be started, it does without. NULL when out of memory. */
etl_unpacker *etl_unpacker_create(unsigned threads);

/* NULL if there is no other thread, or the memory for work ahead is used up. */
etl_unpack_task *etl_unpacker_start(etl_unpacker *u, const etl_session *session, const etl_buffer_entry *entry);

/* Leaves the buffer's records in `window`, which it may exchange for another. `task` is the one started for this
 * buffer, or NULL. `*size` is short of the entry's if the stream is damaged or cut. */
etwperf_error *etl_unpacker_get(etl_unpacker *u, etl_unpack_task *task, const etl_session *session,
                                const etl_buffer_entry *entry, etl_window *window, size_t *size);

/* Also frees the tasks that were never collected. Accepts NULL. */
void etl_unpacker_destroy(etl_unpacker *u);

#endif
