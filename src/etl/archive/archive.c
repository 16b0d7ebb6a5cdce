#include "etl/archive/archive.h"

#include "base/utf.h"

etwperf_error *archive_add_member(archive *a, byte_span name, archive_member member) {
    buffer text = {0};
    utf8_append_bytes(&text, name);
    char *clean = arena_strdup(&a->memory, buffer_text(&text));
    buffer_free(&text);
    if (!clean)
        return error_no_memory();
    for (char *at = strchr(clean, '\\'); at; at = strchr(at, '\\'))
        *at = '/';
    if (*clean && clean[strlen(clean) - 1] == '/')
        return NULL;
    member.name = clean;
    return array_push(&a->members, member) ? NULL : error_no_memory();
}

etwperf_error *archive_sink_put(archive_sink *sink, const uint8_t *bytes, size_t size) {
    if (sink->size < sizeof sink->start)
        memcpy(sink->start + sink->size, bytes, MIN_OF(size, sizeof sink->start - (size_t)sink->size));
    sink->size += size;
    if (sink->purpose != SINK_COPY)
        return NULL;
    return error_wrap(os_file_write(sink->copy, bytes, size),
                      "cannot write its temporary copy (set TMPDIR, or TMP on Windows, to a folder with more room)");
}

void archive_free(archive *a) {
    array_free(&a->members);
    arena_free(&a->memory);
}
