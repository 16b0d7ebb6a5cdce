#include "output/sink.h"

#include "base/text.h"

enum { DRAIN_SIZE = 64 << 10 };

etwperf_error *sink_open(const char *path, sink *out) {
    if (!path || text_equal(path, "-")) {
        *out = (sink){.file = os_file_standard(OS_STDOUT)};
        return NULL;
    }
    *out = (sink){.path = path};
    return error_wrap(os_file_create_replacement(path, &out->file), "cannot write %s", path);
}

static bool write_pending(sink *s, size_t at_least) {
    if (!s->error)
        s->error = memory_check();
    if (s->file && s->pending.size >= at_least) {
        if (!s->error)
            s->error = error_wrap(os_file_write(s->file, s->pending.data, s->pending.size), "cannot write %s",
                                  s->path ? s->path : "to standard output");
        s->bytes_written += s->pending.size;
        buffer_truncate(&s->pending, 0);
    }
    return !s->error;
}

bool sink_drain(sink *s) {
    return write_pending(s, DRAIN_SIZE);
}

bool sink_flush(sink *s) {
    return write_pending(s, 1);
}

etwperf_error *sink_commit(sink *s) {
    if (sink_flush(s) && s->path)
        s->error = error_wrap(os_file_commit(s->file), "cannot write %s", s->path);
    return error_take(&s->error);
}

void sink_close(sink *s) {
    os_file_close(s->file);
    error_free(s->error);
    buffer_free(&s->pending);
    *s = (sink){0};
}
