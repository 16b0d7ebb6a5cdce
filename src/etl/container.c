#include "etl/container.h"

#include "base/text.h"
#include "etl/archive/archive.h"

struct etl_container {
    const char *name;
    os_file *file;
    bool is_file_borrowed;
    archive contents; /* It has no members for a bare trace. Its arena holds the names. */
    ARRAY(etl_container_trace) traces;
};

static const char *health_words(archive_health health) {
    return health == ARCHIVE_CUT ? "is cut short" : "is damaged";
}

static const char *health_code(archive_health health) {
    return health == ARCHIVE_CUT ? "truncated" : "damaged";
}

/* A member's name is untrusted, and an error must stay one line. */
static const char *printable_name(etl_container *c, const archive_member *member) {
    buffer text = {0};
    text_append_printable(&text, member->name);
    const char *name = arena_strdup(&c->contents.memory, buffer_text(&text));
    buffer_free(&text);
    return name ? name : "";
}

etwperf_error *etl_copy_pipe(os_file *pipe, byte_span already_read, const progress *on_progress, os_file **out) {
    archive_sink sink = {.purpose = SINK_COPY};
    uint8_t *piece = memory_alloc(ARCHIVE_PIECE_SIZE);
    etwperf_error *error = piece ? os_file_create_temporary(&sink.copy) : error_no_memory();
    if (!error && already_read.size)
        error = archive_sink_put(&sink, already_read.data, already_read.size);
    for (size_t wanted = ETL_FILE_START_SIZE; !error; wanted = ARCHIVE_PIECE_SIZE) {
        size_t got = 0;
        error = os_file_read(pipe, piece, wanted, &got);
        if (!error)
            error = archive_sink_put(&sink, piece, got);
        if (error || got < wanted || etl_file_kind_of(archive_sink_start(&sink)) == ETL_FILE_FOREIGN)
            break;
        if (!progress_report(on_progress, "Copying", sink.size, 0))
            error = error_cancelled();
    }
    free(piece);
    if (error)
        os_file_close(sink.copy);
    *out = error ? NULL : sink.copy;
    return error;
}

static etwperf_error *open_seekable(etl_container *c, const char *path) {
    etwperf_error *error = NULL;
    if (text_equal(path, "-"))
        c->file = os_file_standard(OS_STDIN);
    else
        error = os_file_open(path, &c->file);
    if (error || os_file_is_seekable(c->file))
        return error;
    os_file *pipe = c->file;
    error = etl_copy_pipe(pipe, (byte_span){0}, &c->contents.on_progress, &c->file);
    os_file_close(pipe);
    return error;
}

static etwperf_error *add_trace(etl_container *c, const char *name, os_file *file) {
    etl_container_trace trace = {name, file, file != c->file};
    if (name && array_push(&c->traces, trace))
        return NULL;
    if (file != c->file)
        os_file_close(file);
    return error_no_memory();
}

/* Leaves no file after an error. */
static etwperf_error *unpack_to_temporary(archive *from, const archive_member *member, archive_sink *to) {
    *to = (archive_sink){.purpose = SINK_COPY};
    etwperf_error *error = os_file_create_temporary(&to->copy);
    if (!error)
        error = from->unpack(from, member, to);
    if (error)
        os_file_close(to->copy);
    return error;
}

static etwperf_error *unpack_trace(etl_container *c, const archive_member *member, warnings *w) {
    archive_sink sink;
    etwperf_error *error = unpack_to_temporary(&c->contents, member, &sink);
    if (error)
        return error;
    const char *name = printable_name(c, member);
    if (sink.health == ARCHIVE_DAMAGED)
        warnings_add(w, "damaged", "%s: %s is damaged inside the archive; what could be unpacked may hold wrong values",
                     c->name, name);
    else if (sink.health == ARCHIVE_CUT)
        warnings_add(w, "truncated", "%s: the archive is cut short in %s; only its first %llu bytes were read", c->name,
                     name, (unsigned long long)sink.size);
    return add_trace(c, arena_printf(&c->contents.memory, "%s: %s", c->name, name), sink.copy);
}

/* macOS adds a "._" twin of each file, which holds only its attributes. */
static bool is_named_as_trace(const archive_member *member) {
    return text_ends_with_nocase(member->name, ".etl") && !text_starts_with(text_file_name(member->name), "._");
}

/* Sets `*fault` to why the member is no trace that can be read, or to NULL if it is one. */
static etwperf_error *examine(archive *a, const archive_member *member, const char **fault) {
    *fault = member->obstacle;
    if (*fault)
        return NULL;
    archive_sink sink = {.purpose = SINK_PEEK};
    etwperf_error *error = a->unpack(a, member, &sink);
    if (etl_looks_like_trace(archive_sink_start(&sink)))
        return error;
    if (sink.health != ARCHIVE_WHOLE)
        *fault = health_words(sink.health);
    else
        *fault = sink.size ? "is not an ETW trace" : "is empty";
    return error;
}

static etwperf_error *no_trace_error(etl_container *c, const archive_member *suspect, const char *fault) {
    if (suspect)
        return error_new(ETWPERF_ERROR_INPUT, "%s in the archive %s%s", printable_name(c, suspect), fault,
                         suspect->obstacle ? "; unpack it with another tool first" : "");
    if (c->contents.listing_health != ARCHIVE_WHOLE)
        return error_new(ETWPERF_ERROR_INPUT, "the archive %s, and no trace can be found in it",
                         health_words(c->contents.listing_health));
    return error_new(ETWPERF_ERROR_INPUT, "the archive holds no ETW trace");
}

static etwperf_error *unpack_traces(etl_container *c, warnings *w) {
    archive *a = &c->contents;
    const archive_member *suspect = NULL; /* The unreadable member that is likeliest to be a trace. */
    const char *suspect_fault = NULL;
    for (size_t i = 0; i < a->members.count; i++) {
        const archive_member *member = &a->members.items[i];
        const char *fault = NULL;
        etwperf_error *error = examine(a, member, &fault);
        if (!error && !fault)
            error = unpack_trace(c, member, w);
        if (error)
            return error;
        bool is_lost_trace = fault && is_named_as_trace(member);
        if (is_lost_trace)
            warnings_add(w, "damaged", "%s: %s was left out: it %s", c->name, printable_name(c, member), fault);
        if (is_lost_trace || (member->obstacle && !suspect)) {
            suspect = member;
            suspect_fault = fault;
        }
    }
    return c->traces.count ? NULL : no_trace_error(c, suspect, suspect_fault);
}

static etwperf_error *open_archive(etl_container *c, etl_file_kind kind, warnings *w) {
    archive *a = &c->contents;
    a->file = c->file;
    etwperf_error *error = os_file_size(c->file, &a->size);
    if (!error)
        error = kind == ETL_FILE_ZIP ? archive_open_zip(a) : archive_open_compound(a);
    warnings found = {0}; /* These are passed on only if something can be read. */
    if (!error)
        error = unpack_traces(c, &found);
    if (!error && a->listing_health != ARCHIVE_WHOLE && !warnings_have(&found, health_code(a->listing_health)))
        warnings_add(&found, health_code(a->listing_health), "%s: the archive %s; files in it may be missing", c->name,
                     health_words(a->listing_health));
    if (!error)
        warnings_copy(w, &found);
    warnings_free(&found);
    if (c->traces.count == 1)
        c->traces.items[0].name = c->name;
    return error;
}

static etwperf_error *find_traces(etl_container *c, warnings *w) {
    uint8_t bytes[ETL_FILE_START_SIZE];
    byte_span start = {bytes, 0};
    etwperf_error *error = os_file_read_at(c->file, 0, bytes, sizeof bytes, &start.size);
    if (error)
        return error;
    etl_file_kind kind = etl_file_kind_of(start);
    if (kind == ETL_FILE_FOREIGN)
        return etl_foreign_file_error(start);
    return kind == ETL_FILE_TRACE ? add_trace(c, c->name, c->file) : open_archive(c, kind, w);
}

etwperf_error *etl_container_open(const char *path, os_file *copy, const progress *on_progress, warnings *w,
                                  etl_container **out) {
    etl_container *c = memory_zeroed(1, sizeof *c);
    if (!c)
        return error_no_memory();
    c->file = copy;
    c->is_file_borrowed = copy != NULL;
    const char *name = text_equal(path, "-") ? "standard input" : path;
    c->name = arena_strdup(&c->contents.memory, name);
    c->contents.on_progress = on_progress ? *on_progress : (progress){0};
    etwperf_error *error = !c->name ? error_no_memory() : copy ? NULL : open_seekable(c, path);
    if (!error)
        error = find_traces(c, w);
    if (error) {
        etl_container_close(c);
        return error_wrap(error, "%s", name);
    }
    c->contents.on_progress = (progress){0}; /* Its context need not outlive this call. */
    *out = c;
    return NULL;
}

size_t etl_container_trace_count(const etl_container *container) {
    return container->traces.count;
}

etl_container_trace etl_container_trace_at(const etl_container *container, size_t index) {
    return container->traces.items[index];
}

size_t etl_container_member_count(const etl_container *container) {
    return container->contents.members.count;
}

const char *etl_container_member_name(const etl_container *container, size_t index) {
    return container->contents.members.items[index].name;
}

etwperf_error *etl_container_extract(etl_container *container, size_t index, os_file **out) {
    const archive_member *member = &container->contents.members.items[index];
    const char *fault = member->obstacle;
    if (!fault) {
        archive_sink sink;
        etwperf_error *error = unpack_to_temporary(&container->contents, member, &sink);
        if (error)
            return error_wrap(error, "%s: %s", container->name, printable_name(container, member));
        if (sink.health == ARCHIVE_WHOLE) {
            *out = sink.copy;
            return NULL;
        }
        os_file_close(sink.copy);
        fault = health_words(sink.health);
    }
    return error_new(ETWPERF_ERROR_INPUT, "%s: %s %s", container->name, printable_name(container, member), fault);
}

void etl_container_close(etl_container *container) {
    if (!container)
        return;
    for (size_t i = 0; i < container->traces.count; i++)
        if (container->traces.items[i].file != container->file)
            os_file_close(container->traces.items[i].file);
    array_free(&container->traces);
    archive_free(&container->contents);
    if (!container->is_file_borrowed)
        os_file_close(container->file);
    free(container);
}
