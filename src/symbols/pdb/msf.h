/* The container of a PDB: numbered streams, each scattered over blocks. Failure sticks in `error`, after which every
 * read gives nothing. */
#ifndef SYMBOLS_PDB_MSF_H
#define SYMBOLS_PDB_MSF_H

#include "base/cursor.h"
#include "os/file.h"

enum {
    MSF_MAX_DIRECTORY = 64 << 20, /* These bytes list 16 million blocks, or 128 GiB in blocks of 8 KiB. */
    MSF_MAX_VIEW = 1 << 30,       /* A window holds at most this many bytes. */
};

typedef struct msfz msfz;

typedef struct {
    const os_file *file;
    msfz *compressed;       /* This is NULL unless the file is an MSFZ one, which has no blocks. */
    uint64_t expanded_size; /* The compressed parts hold this many bytes. */
    uint32_t block_size;
    uint32_t stream_count;
    uint32_t *directory;
    uint32_t *block_lists; /* This tells for each stream where in `directory` its block numbers start. */
    etwperf_error *error;  /* Only the first error is kept. */
} msf;

void msf_open(msf *m, const os_file *file);

/* Frees the container and returns its `error`, which the caller then owns. */
etwperf_error *msf_close(msf *m);

/* Consumes `cause`. */
void msf_fail(msf *m, etwperf_error *cause);

/* Fails with "its PART is damaged". */
void msf_damaged(msf *m, const char *part);

etwperf_error *msf_directory_over_limit(void);

/* Reads exactly these bytes of the file, or fails. */
void msf_read_file(msf *m, uint64_t offset, void *to, size_t size);

/* Returns 0 for a stream that is absent. */
uint32_t msf_stream_size(const msf *m, uint32_t stream);

/* A window holds the part of one stream that was read last. To start, zero it and set the first three fields. */
typedef struct {
    msf *container;
    uint32_t stream;
    uint32_t read_ahead; /* At least this many bytes are read at a time. */
    uint64_t start;
    size_t size;
    size_t capacity;
    uint8_t *data;
} msf_window;

/* Returns exactly these bytes, or a failed cursor. They are valid until the window is next used. */
cursor msf_view(msf_window *w, uint64_t offset, uint64_t size);

/* Does the same, but returns fewer bytes if the stream ends first. */
cursor msf_view_up_to(msf_window *w, uint64_t offset, uint64_t size);

/* Returns the symbol or type record that follows the 16-bit length at `offset`, from its kind on. */
cursor msf_view_record(msf_window *w, uint64_t offset);

/* Turns to another stream, keeping the memory. */
static inline void msf_window_move(msf_window *w, uint32_t stream) {
    w->stream = stream;
    w->size = 0;
}

void msf_window_free(msf_window *w);

#endif
