#include "os/cabinet.h"

#include "base/memory.h"
#include "os/cabinet_stream.h"

#include <inttypes.h>
#include <stdio.h>
#include <windows.h>

#include <fdi.h>

typedef struct {
    cabinet_files files;
    cabinet_stream output;
    bool is_started;
    bool is_unpacked;
} unpacking;

static FNALLOC(allocate) {
    return memory_alloc(cb);
}

static FNFREE(release) {
    free(pv);
}

/* This callback gets no context, so the "file name" is the address of `files`. A cabinet that names a next one never
 * gets that far: notify() refuses it. */
static FNOPEN(open_stream) {
    (void)oflag;
    (void)pmode;
    cabinet_stream *s = memory_zeroed(1, sizeof *s);
    if (!s)
        return -1;
    s->files = (cabinet_files *)(uintptr_t)strtoull(pszFile, NULL, 16);
    return (INT_PTR)s;
}

static FNREAD(read_stream) {
    return (UINT)cabinet_stream_read((cabinet_stream *)hf, pv, cb);
}

static FNWRITE(write_stream) {
    return (UINT)cabinet_stream_write((cabinet_stream *)hf, pv, cb);
}

static FNCLOSE(close_stream) {
    cabinet_stream *s = (cabinet_stream *)hf;
    if (s != &((unpacking *)s->files)->output)
        free(s);
    return 0;
}

static FNSEEK(seek_stream) {
    return (long)cabinet_stream_seek((cabinet_stream *)hf, dist, seektype);
}

static FNFDINOTIFY(notify) {
    unpacking *u = pfdin->pv;
    switch (fdint) {
    case fdintCABINET_INFO:
        return pfdin->psz1 && *pfdin->psz1 ? -1 : 0;
    case fdintCOPY_FILE:
        if (u->is_started)
            return 0;
        u->is_started = true;
        return (INT_PTR)&u->output;
    case fdintCLOSE_FILE_INFO:
        u->is_unpacked = true;
        return TRUE;
    case fdintPARTIAL_FILE:
    case fdintNEXT_CABINET:
        return -1;
    default:
        return 0;
    }
}

etwperf_error *os_cabinet_unpack(const os_file *cabinet, os_file *to) {
    unpacking u = {.files = {.from = cabinet, .to = to}};
    u.output.files = &u.files;
    ERF failure = {0};
    HFDI unpacker = FDICreate(allocate, release, open_stream, read_stream, write_stream, close_stream, seek_stream,
                              cpuUNKNOWN, &failure);
    if (!unpacker)
        return error_no_memory();
    char name[24];
    char folder[] = "";
    snprintf(name, sizeof name, "%" PRIxPTR, (uintptr_t)&u.files);
    bool is_read = FDICopy(unpacker, name, folder, 0, notify, NULL, &u);
    FDIDestroy(unpacker);
    return cabinet_files_result(&u.files, is_read && u.is_unpacked);
}
