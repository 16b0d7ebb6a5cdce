/* The container of a PDB: numbered streams, each scattered over blocks. Failure sticks in `error`, after which every
 * read gives nothing. */
#ifndef SYMBOLS_PDB_MSF_H
#define SYMBOLS_PDB_MSF_H

#include "base/cursor.h"
#include "os/file.h"

enum {
    MSF_MAX_DIRECTORY = 64 << 20, /* Bytes: 16 million blocks, or 128 GiB in blocks of 8 KiB. */
    MSF_MAX_VIEW = 1 << 30,       /* Bytes held at once. */
};

typedef struct {
    const os_file *file;
    uint32_t block_size;
    uint32_t stream_count;
    uint32_t *directory;
    uint32_t *block_lists; /* For each stream, where in `directory` its block numbers start. */
    etwperf_error *error;  /* The first one. */
} msf;

void msf_open(msf *m, const os_file *file);

/* Hands over `error`. */
etwperf_error *msf_close(msf *m);

/* Consumes `cause`. */
void msf_fail(msf *m, etwperf_error *cause);

/* Fails with "its PART is damaged". */
void msf_damaged(msf *m, const char *part);

/* 0 for a stream that is absent. */
uint32_t msf_stream_size(const msf *m, uint32_t stream);

/* The part of one stream that was read last. To start, zero it and set the first three fields. */
typedef struct {
    msf *container;
    uint32_t stream;
    uint32_t read_ahead; /* The least to read at a time. */
    uint64_t start;
    size_t size;
    size_t capacity;
    uint8_t *data;
} msf_window;

/* Exactly these bytes, or a failed cursor. Valid until the window is next used. */
cursor msf_view(msf_window *w, uint64_t offset, uint64_t size);

/* The same, but fewer bytes where the stream ends first. */
cursor msf_view_up_to(msf_window *w, uint64_t offset, uint64_t size);

/* What follows the 16-bit length at `offset`: a symbol or type record, from its kind on. */
cursor msf_view_record(msf_window *w, uint64_t offset);

/* Turns to another stream, keeping the memory. */
static inline void msf_window_move(msf_window *w, uint32_t stream) {
    w->stream = stream;
    w->size = 0;
}

void msf_window_free(msf_window *w);

#endif
