#include "os/cabinet.h"

#include "base/memory.h"
#include "os/cabinet_stream.h"

#include <mspack.h>
#include <stdio.h>

_Static_assert(MSPACK_SYS_SEEK_START == SEEK_SET && MSPACK_SYS_SEEK_CUR == SEEK_CUR && MSPACK_SYS_SEEK_END == SEEK_END,
               "origins pass unchanged");

typedef struct {
    struct mspack_system calls;
    cabinet_files files;
} system_with_files;

static struct mspack_file *open_stream(struct mspack_system *system, const char *name, int mode) {
    (void)name;
    (void)mode;
    cabinet_stream *s = memory_zeroed(1, sizeof *s);
    if (s)
        s->files = &((system_with_files *)system)->files;
    return (struct mspack_file *)s;
}

static void close_stream(struct mspack_file *s) {
    free(s);
}

static int read_stream(struct mspack_file *s, void *to, int size) {
    return size < 0 ? -1 : (int)cabinet_stream_read((cabinet_stream *)s, to, (size_t)size);
}

static int write_stream(struct mspack_file *s, void *bytes, int size) {
    return size < 0 ? -1 : (int)cabinet_stream_write((cabinet_stream *)s, bytes, (size_t)size);
}

static int seek_stream(struct mspack_file *s, off_t offset, int origin) {
    return cabinet_stream_seek((cabinet_stream *)s, offset, origin) < 0 ? -1 : 0;
}

static off_t tell_stream(struct mspack_file *s) {
    return (off_t)((cabinet_stream *)s)->position;
}

static void ignore_message(struct mspack_file *s, const char *format, ...) {
    (void)s;
    (void)format;
}

static void *allocate(struct mspack_system *system, size_t size) {
    (void)system;
    return memory_alloc(size);
}

static void copy_bytes(void *from, void *to, size_t size) {
    memcpy(to, from, size);
}

etwperf_error *os_cabinet_unpack(const os_file *cabinet, os_file *to) {
    system_with_files system = {.calls = {.open = open_stream,
                                          .close = close_stream,
                                          .read = read_stream,
                                          .write = write_stream,
                                          .seek = seek_stream,
                                          .tell = tell_stream,
                                          .message = ignore_message,
                                          .alloc = allocate,
                                          .free = free,
                                          .copy = copy_bytes},
                                .files = {.from = cabinet, .to = to}};
    struct mscab_decompressor *unpacker = mspack_create_cab_decompressor(&system.calls);
    if (!unpacker)
        return error_no_memory();
    struct mscabd_cabinet *listing = unpacker->open(unpacker, "cabinet");
    bool is_unpacked =
        listing && listing->files && unpacker->extract(unpacker, listing->files, "file") == MSPACK_ERR_OK;
    if (listing)
        unpacker->close(unpacker, listing);
    mspack_destroy_cab_decompressor(unpacker);
    return cabinet_files_result(&system.files, is_unpacked);
}
