/* The file callbacks that both systems' cabinet libraries need. */
#ifndef OS_CABINET_STREAM_H
#define OS_CABINET_STREAM_H

#include "os/file.h"

typedef struct {
    const os_file *from;
    os_file *to;
    etwperf_error *error; /* The first failure to read or write. */
} cabinet_files;

/* The libraries open the cabinet several times, each with its own position. */
typedef struct {
    cabinet_files *files;
    uint64_t position;
} cabinet_stream;

/* Each gives -1 on failure. `origin` is SEEK_SET, SEEK_CUR or SEEK_END. */
int64_t cabinet_stream_read(cabinet_stream *s, void *to, size_t size);
int64_t cabinet_stream_write(cabinet_stream *s, const void *bytes, size_t size);
int64_t cabinet_stream_seek(cabinet_stream *s, int64_t offset, int origin);

/* Returns the result for os_cabinet_unpack(). */
etwperf_error *cabinet_files_result(cabinet_files *files, bool is_unpacked);

#endif
