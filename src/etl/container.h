/* What a path holds, told by content: a bare trace, or an archive with traces in it (.etl.zip, .diagsession). */
#ifndef ETL_CONTAINER_H
#define ETL_CONTAINER_H

#include "base/progress.h"
#include "base/warnings.h"
#include "os/file.h"

typedef struct etl_container etl_container;

typedef struct {
    const char *name; /* For messages: the path, or "PATH: MEMBER" if the archive holds several traces. */
    os_file *file;    /* Seekable, and starts as a trace does. Borrowed from the container. */
    bool is_copy;     /* It came out of an archive, and nobody else can change it. */
} etl_container_trace;

/* Reading a trace needs to seek, so this copies `already_read` and the rest of `pipe` to a temporary file. It stops
 * early if they start as neither a trace nor an archive, since such a stream may never end. The caller closes both
 * files. `*out` is NULL after an error. */
etwperf_error *etl_copy_pipe(os_file *pipe, byte_span already_read, const progress *on_progress, os_file **out);

/* "-" is standard input. A pipe, and each trace in an archive, is copied to a temporary file. An error names `path`
 * and the cause. A cut or damaged archive gives what can be read, with a "truncated" or "damaged" warning.
 * `copy` is NULL, unless the caller has had to look into a pipe: then it is that pipe's copy, which must outlive the
 * container. */
etwperf_error *etl_container_open(const char *path, os_file *copy, const progress *on_progress, warnings *w,
                                  etl_container **out);

/* There is at least one trace. */
size_t etl_container_trace_count(const etl_container *container);
etl_container_trace etl_container_trace_at(const etl_container *container, size_t index);

/* Every file in the archive, with `/` between folders. None for a bare trace. Names are untrusted text. */
size_t etl_container_member_count(const etl_container *container);
const char *etl_container_member_name(const etl_container *container, size_t index);

/* Unpacks a member to a temporary file, which the caller closes. */
etwperf_error *etl_container_extract(etl_container *container, size_t index, os_file **out);

/* Accepts NULL. */
void etl_container_close(etl_container *container);

#endif
