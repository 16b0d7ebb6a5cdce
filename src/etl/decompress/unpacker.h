/* Reading buffers and expanding the compressed ones, at once or ahead of need on other threads. */
#ifndef ETL_DECOMPRESS_UNPACKER_H
#define ETL_DECOMPRESS_UNPACKER_H

#include "etl/trace.h"

typedef struct {
    uint8_t *bytes; /* With ETL_DECOMPRESS_SLACK more than `capacity`. */
    size_t capacity;
} etl_window;

/* What is read at a time: a whole compressed buffer, or part of a plain one. */
typedef struct {
    const etl_session *session;
    const etl_buffer_entry *entry;
    uint32_t from; /* These two count the buffer's stored bytes. */
    uint32_t size;
} etl_piece;

enum { ETL_BYTES_AHEAD = 24 << 20 };

typedef struct etl_unpacker etl_unpacker;
typedef struct etl_unpack_task etl_unpack_task;

/* `threads` counts the caller's. If others cannot be started, it does without. NULL when out of memory. */
etl_unpacker *etl_unpacker_create(unsigned threads);

bool etl_unpacker_has_workers(const etl_unpacker *u);

/* NULL if the memory for work ahead is used up. Only for an unpacker that has workers. */
etl_unpack_task *etl_unpacker_start(etl_unpacker *u, const etl_piece *piece);

/* Tells that the task will soon be needed. Plain pieces wait for this, so that one wakeup serves many. */
void etl_unpacker_hurry(etl_unpacker *u, const etl_unpack_task *task);

/* Keeps the bytes of `window` from `*at` to `*end`, and adds the piece's records after them. It may exchange the
 * window for another, and moves both offsets. `task` is the one started for this piece, or NULL. A compressed piece
 * keeps nothing, and gives less than its entry says if the stream is damaged or cut. The error names the file. */
etwperf_error *etl_unpacker_get(etl_unpacker *u, etl_unpack_task *task, const etl_piece *piece, etl_window *window,
                                size_t *at, size_t *end);

/* Gives the task up if it is of this buffer, and tells whether it was. */
bool etl_unpacker_drop_if_of(etl_unpacker *u, etl_unpack_task *task, const etl_buffer_entry *entry);

/* Also frees the tasks that were never collected. Accepts NULL. */
void etl_unpacker_destroy(etl_unpacker *u);

#endif
