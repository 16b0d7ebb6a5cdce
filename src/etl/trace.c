#include "etl/trace.h"

#include "base/number.h"
#include "base/text.h"
#include "etl/extent.h"
#include "etl/record_header.h"
#include "etl/recording.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_SESSIONS = 64, MAX_HELD_GIB = 2, MAX_EXPANSION = 1000, FREE_EXPANSION = 128 << 20 };

static etwperf_error *add_session(etl_trace *trace, etl_container_trace source, const char *path) {
    if (trace->sessions.count == MAX_SESSIONS)
        return error_new(ETWPERF_ERROR_INPUT, "%s: more than %d files cannot be read as one trace", source.name,
                         MAX_SESSIONS);
    etl_session *session = array_add(&trace->sessions);
    if (!session)
        return error_no_memory();
    session->name = source.name;
    session->file = source.file;
    session->path = source.is_copy || text_equal(path, "-") || os_path_kind_of(path) != OS_PATH_FILE ? NULL : path;
    if (session->path)
        session->stamp = os_path_stamp_of(path);
    etwperf_error *error = etl_logfile_read(source.file, &trace->memory, &session->header);
    if (!error)
        error = etl_buffer_index_build(source.file, &session->header, &trace->on_progress, &session->index);
    return error_wrap(error, "%s", source.name);
}

static etwperf_error *add_path(etl_trace *trace, const char *path, os_file *pipe_copy) {
    const char *copy = arena_strdup(&trace->memory, path);
    if (!copy || !array_push(&trace->paths, copy) || !array_push(&trace->containers, NULL))
        return error_no_memory();
    etl_container **container = &trace->containers.items[trace->containers.count - 1];
    etwperf_error *error = etl_container_open(copy, pipe_copy, &trace->on_progress, &trace->warnings, container);
    for (size_t i = 0; !error && i < etl_container_trace_count(*container); i++)
        error = add_session(trace, etl_container_trace_at(*container, i), copy);
    return error;
}

/* Closes the paths and sessions from these on. */
static void close_from(etl_trace *trace, size_t path, size_t session) {
    while (trace->sessions.count > session)
        etl_buffer_index_free(&trace->sessions.items[--trace->sessions.count].index);
    while (trace->containers.count > path)
        etl_container_close(trace->containers.items[--trace->containers.count]);
    trace->paths.count = path;
}

size_t etl_find_siblings(arena *memory, const char *path, const char *siblings[ETL_MAX_SIBLINGS]) {
    static const char *const kinds[ETL_MAX_SIBLINGS] = {"kernel", "user", "clr", "kernelRundown", "clrRundown"};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(kinds) && text_ends_with_nocase(path, ".etl"); i++) {
        size_t stem = strlen(path) - strlen(".etl");
        const char *sibling = arena_printf(memory, "%.*s.%s%s", (int)stem, path, kinds[i], path + stem);
        if (sibling && os_path_kind_of(sibling) == OS_PATH_FILE)
            siblings[count++] = sibling;
    }
    return count;
}

static bool is_open(const etl_trace *trace, const char *path) {
    for (size_t i = 0; i < trace->paths.count; i++)
        if (os_same_file(trace->paths.items[i], path))
            return true;
    return false;
}

/* Nobody named the sibling, so one that is stale or unreadable costs only a warning. */
static etwperf_error *add_sibling(etl_trace *trace, size_t named, const char *path) {
    size_t path_count = trace->paths.count;
    size_t session_count = trace->sessions.count;
    etwperf_error *error = add_path(trace, path, NULL);
    if (error && (error->code == ETWPERF_ERROR_NO_MEMORY || error->code == ETWPERF_ERROR_CANCELLED))
        return error;
    const etl_session *sessions = trace->sessions.items;
    const char *why = error ? error->message
                            : etl_sessions_differ(&sessions[named], &sessions[session_count],
                                                  text_ends_with_nocase(path, "Rundown.etl"));
    if (why) {
        warnings_add(&trace->warnings, "file_left_out", "%s was not read with %s: %s", path, sessions[named].name, why);
        close_from(trace, path_count, session_count);
    }
    error_free(error);
    return NULL;
}

/* A merge may leave its inputs behind, and what the merged file already holds must not count twice. */
static etwperf_error *add_siblings(etl_trace *trace, size_t named) {
    const etl_session *session = &trace->sessions.items[named];
    const char *siblings[ETL_MAX_SIBLINGS];
    size_t count = session->path ? etl_find_siblings(&trace->memory, session->path, siblings) : 0;
    bool is_merged = (session->header.mode & ETL_MODE_MERGED) != 0;
    bool has_kernel = false;
    etwperf_error *error = count ? etl_has_kernel_events(session, &has_kernel) : NULL;
    for (size_t i = 0; !error && i < count; i++)
        if (!(text_ends_with_nocase(siblings[i], ".kernel.etl") ? has_kernel : is_merged) &&
            !is_open(trace, siblings[i]))
            error = add_sibling(trace, named, siblings[i]);
    return error;
}

static void warn_of_losses(etl_trace *trace, const etl_session *session) {
    const etl_logfile *header = &session->header;
    uint64_t events = MAX_OF(header->events_lost, session->index.flagged_events_lost);
    uint64_t buffers = MAX_OF(header->buffers_lost, session->index.flagged_buffers_lost);
    trace->events_lost += events;
    trace->buffers_lost += buffers;
    if (events)
        warnings_add(&trace->warnings, "events_lost",
                     "%s: %s%s lost while recording, so figures may be low. Record with more or larger buffers",
                     session->name, events > header->events_lost ? "at least " : "",
                     number_of(events, "event was", "events were").text);
    if (buffers)
        warnings_add(&trace->warnings, "buffers_lost",
                     "%s: %s%s lost while recording, so figures may be low. Record fewer events, or to a faster disk",
                     session->name, buffers > header->buffers_lost ? "at least " : "",
                     number_of(buffers, "buffer was", "buffers were").text);
}

static void warn_of_missing_parts(etl_trace *trace, const etl_session *session) {
    const etl_logfile *header = &session->header;
    const etl_buffer_index *index = &session->index;
    bool lacks_buffers = !(header->mode & (ETL_MODE_CIRCULAR | ETL_MODE_IN_MEMORY)) && !index->damaged_stretches &&
                         index->buffer_count < header->buffers_written;
    if (!header->end_time)
        warnings_add(&trace->warnings, "truncated",
                     "%s: the recording is still running or was never stopped. Its last events, its count of lost "
                     "events and some names are missing",
                     session->name);
    else if (index->is_cut || lacks_buffers)
        warnings_add(&trace->warnings, "truncated",
                     "%s: the file is cut short at %s. What it holds was read, but later events and some names are "
                     "missing, and rates may be low",
                     session->name, number_of(index->file_size, "byte", NULL).text);
    if (header->end_time && !etl_logfile_is_closed(header))
        warnings_add(&trace->warnings, "damaged",
                     "%s: its header ends before it starts, so the duration is taken from its last record",
                     session->name);
    if (index->by_cpu.count > header->cpus)
        warnings_add(&trace->warnings, "cpu_count",
                     "%s: its header counts %s, but it has records of CPU %zu. They were read; a CPU was added while "
                     "recording, or the file is damaged",
                     session->name, number_of(header->cpus, "CPU", NULL).text, index->by_cpu.count - 1);
    if (index->damaged_stretches)
        warnings_add(&trace->warnings, "damaged", "%s: %s in %s could not be read, the first at offset %" PRIu64,
                     session->name, number_of(index->damaged_bytes, "byte", NULL).text,
                     number_of(index->damaged_stretches, "place", NULL).text, index->first_damage_offset);
}

/* A few bytes can claim to expand to 16 MiB. Real traces expand about five-fold, and hold a megabyte for each CPU. */
static etwperf_error *check_expansion(const etl_trace *trace) {
    uint64_t held = 0;
    uint64_t expanded = 0;
    uint64_t stored = 0;
    for (size_t i = 0; i < trace->sessions.count; i++) {
        const etl_buffer_index *index = &trace->sessions.items[i].index;
        stored += index->file_size;
        for (size_t cpu = 0; index->is_compressed && cpu < index->by_cpu.count; cpu++) {
            const etl_buffer_list *buffers = &index->by_cpu.items[cpu];
            uint32_t largest = 0;
            for (const etl_buffer_entry *b = buffers->items; buffers->count && b < buffers->items + buffers->count;
                 b++) {
                uint32_t size = b->compression == ETL_PLAIN ? 0 : b->records_size;
                largest = MAX_OF(largest, size);
                expanded += size;
            }
            held += largest;
        }
    }
    if (held > (uint64_t)MAX_HELD_GIB << 30)
        return error_new(ETWPERF_ERROR_INPUT, "%s: one buffer of each CPU would expand past the limit of %d GiB",
                         trace->name, MAX_HELD_GIB);
    if (expanded > FREE_EXPANSION && expanded / MAX_EXPANSION > stored)
        return error_new(ETWPERF_ERROR_INPUT, "%s: its buffers claim to expand past the limit of %d times its size",
                         trace->name, MAX_EXPANSION);
    return NULL;
}

static etwperf_error *join_sessions(etl_trace *trace) {
    trace->name = trace->paths.count == 1 ? trace->paths.items[0] : etl_find_leader(trace)->name;
    size_t named_count = trace->sessions.count;
    etwperf_error *error = check_expansion(trace);
    for (size_t i = 0; !error && i < named_count; i++)
        error = add_siblings(trace, i);
    if (!error && trace->sessions.count > named_count)
        error = check_expansion(trace);
    for (size_t i = 0; !error && i < trace->sessions.count; i++) {
        warn_of_losses(trace, &trace->sessions.items[i]);
        warn_of_missing_parts(trace, &trace->sessions.items[i]);
        error = etl_correct_end_time(&trace->sessions.items[i], &trace->warnings);
    }
    error = error ? error : etl_join_sessions(trace);
    for (size_t i = 0; !error && i < trace->sessions.count; i++)
        if (trace->sessions.items[i].index.has_wrapped)
            error = etl_warn_of_wrap(trace, &trace->sessions.items[i]);
    return error;
}

etwperf_error *etl_trace_open(const char *const *paths, size_t path_count, const progress *on_progress,
                              etl_trace **out) {
    return etl_trace_open_copies(paths, NULL, path_count, on_progress, out);
}

etwperf_error *etl_trace_open_copies(const char *const *paths, os_file **copies, size_t path_count,
                                     const progress *on_progress, etl_trace **out) {
    *out = NULL;
    if (!path_count)
        return error_new(ETWPERF_ERROR_USAGE, "no trace was named");
    etl_trace *trace = memory_zeroed(1, sizeof *trace);
    if (!trace)
        return error_no_memory();
    trace->on_progress = on_progress ? *on_progress : (progress){0};
    etwperf_error *error = NULL;
    for (size_t i = 0; !error && i < path_count; i++)
        error = add_path(trace, paths[i], copies ? copies[i] : NULL);
    if (!error)
        error = join_sessions(trace);
    if (error)
        etl_trace_close(trace);
    else
        *out = trace;
    return error;
}

static etwperf_error *is_same_trace(const etl_session *session, bool checks_buffers, bool *out) {
    arena memory = {0};
    etl_logfile now = {0};
    uint64_t size = 0;
    etwperf_error *error = etl_logfile_read(session->file, &memory, &now);
    arena_free(&memory);
    if (error && error->code == ETWPERF_ERROR_INPUT)
        error_free(error_take(&error));
    error = error ? error : os_file_size(session->file, &size);
    /* A running session gives back the room that it took ahead when it stops. */
    *out = now.start_ticks == session->header.start_ticks && now.start_time == session->header.start_time &&
           (size >= session->index.file_size || !session->header.end_time);
    return !error && *out && checks_buffers ? etl_buffer_index_verify(session->file, &session->index, out) : error;
}

static etwperf_error *check_unchanged(const etl_session *session, warnings *w) {
    os_path_stamp now = session->path ? os_path_stamp_of(session->path) : (os_path_stamp){0};
    /* If the path has gone to another file, the open one is still good. */
    bool was_written = now.written && now.identity == session->stamp.identity && now.written != session->stamp.written;
    bool was_running = !session->header.end_time;
    bool is_same = false;
    etwperf_error *error = is_same_trace(session, was_written || was_running || !now.written, &is_same);
    if (error)
        return error_wrap(error, "%s", session->name);
    if (!is_same)
        return error_new(ETWPERF_ERROR_INPUT, "%s: the file was overwritten or cut while it was being read",
                         session->name);
    if (was_written && !was_running)
        warnings_add(w, "changed", "%s: the file was changed while it was being read, so figures may be wrong",
                     session->name);
    return NULL;
}

etwperf_error *etl_trace_check_unchanged(const etl_trace *trace, warnings *w) {
    etwperf_error *error = NULL;
    for (size_t i = 0; !error && i < trace->sessions.count; i++)
        error = check_unchanged(&trace->sessions.items[i], w);
    return error;
}

void etl_trace_close(etl_trace *trace) {
    if (!trace)
        return;
    close_from(trace, 0, 0);
    array_free(&trace->sessions);
    array_free(&trace->containers);
    array_free(&trace->paths);
    warnings_free(&trace->warnings);
    arena_free(&trace->memory);
    free(trace);
}

int64_t etl_trace_ticks(const etl_trace *trace, double seconds) {
    double exact = seconds * (double)trace->ticks_per_s;
    if (exact >= (double)(ETL_TICKS_LIMIT - (uint64_t)trace->start_ticks))
        return (int64_t)ETL_TICKS_LIMIT;
    /* 0.07 s is a hair above 700,000 ticks in binary, and must not become 700,001. */
    return trace->start_ticks + (int64_t)ceil(exact - exact * 1e-15);
}
