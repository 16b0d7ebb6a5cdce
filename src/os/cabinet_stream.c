#include "os/cabinet_stream.h"

#include <stdio.h>

int64_t cabinet_stream_read(cabinet_stream *s, void *to, size_t size) {
    size_t got = 0;
    if (!s->files->error)
        s->files->error = os_file_read_at(s->files->from, s->position, to, size, &got);
    s->position += got;
    return s->files->error ? -1 : (int64_t)got;
}

int64_t cabinet_stream_write(cabinet_stream *s, const void *bytes, size_t size) {
    if (!s->files->error)
        s->files->error = os_file_write(s->files->to, bytes, size);
    return s->files->error ? -1 : (int64_t)size;
}

int64_t cabinet_stream_seek(cabinet_stream *s, int64_t offset, int origin) {
    uint64_t base = origin == SEEK_CUR ? s->position : 0;
    if (origin == SEEK_END && !s->files->error)
        s->files->error = os_file_size(s->files->from, &base);
    if (s->files->error || (int64_t)base + offset < 0)
        return -1;
    s->position = base + (uint64_t)offset;
    return (int64_t)s->position;
}

etwperf_error *cabinet_files_result(cabinet_files *files, bool is_unpacked) {
    if (files->error || is_unpacked)
        return files->error;
    return error_new(ETWPERF_ERROR_INPUT, "it is no cabinet, or a damaged one");
}
