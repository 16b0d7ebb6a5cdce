#include "etl/trace.h"

#include "base/filetime.h"
#include "base/number.h"
#include "base/text.h"
#include "etl/record_header.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_SESSIONS = 64, MAX_HELD_GIB = 2, MAX_EXPANSION = 1000, FREE_EXPANSION = 128 << 20 };

/* The boot time is worked out from the time of day, so it moves a little when that is corrected. */
static const int64_t boot_time_slack = 5 * FILETIME_PER_SECOND;

/* A rundown session starts once the others have stopped. */
static const int64_t rundown_slack = 300 * FILETIME_PER_SECOND;

static bool is_kernel_session(const etl_logfile *header) {
    return (header->mode & (ETL_MODE_SYSTEM_LOGGER | ETL_MODE_MERGED)) ||
           text_equal_nocase(header->session_name, "NT Kernel Logger");
}

static bool is_closed(const etl_logfile *header) {
    return header->end_time && header->end_time >= header->start_time;
}

static bool overlap(const etl_logfile *a, const etl_logfile *b, int64_t slack) {
    return (!is_closed(a) || b->start_time <= a->end_time + slack) &&
           (!is_closed(b) || a->start_time <= b->end_time + slack);
}

/* NULL if they can be sessions of one recording. */
static const char *difference_of(const etl_logfile *a, const etl_logfile *b) {
    if (a->boot_time && b->boot_time && imaxabs(a->boot_time - b->boot_time) > boot_time_slack)
        return "they come from different boots or machines";
    if (!overlap(a, b, is_kernel_session(a) && is_kernel_session(b) ? 0 : rundown_slack))
        return "their times do not overlap";
    return a->clock != b->clock || a->ticks_per_s != b->ticks_per_s ? "they use different clocks" : NULL;
}

static etwperf_error *add_session(etl_trace *trace, etl_container_trace source) {
    if (trace->sessions.count == MAX_SESSIONS)
        return error_new(ETWPERF_ERROR_INPUT, "%s: more than %d files cannot be read as one trace", source.name,
                         MAX_SESSIONS);
    etl_session *session = array_add(&trace->sessions);
    if (!session)
        return error_no_memory();
    session->name = source.name;
    session->file = source.file;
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
        error = add_session(trace, etl_container_trace_at(*container, i));
    return error;
}

static bool are_copies(const etl_session *a, const etl_session *b) {
    return a->header.start_ticks == b->header.start_ticks && a->header.start_time == b->header.start_time &&
           a->index.stored_bytes == b->index.stored_bytes && a->index.buffer_count == b->index.buffer_count &&
           text_equal(a->header.session_name, b->header.session_name);
}

static etwperf_error *check_one_recording(const etl_trace *trace, const etl_session *leader) {
    const etl_session *sessions = trace->sessions.items;
    for (size_t i = 0; i < trace->sessions.count; i++) {
        const char *difference = difference_of(&leader->header, &sessions[i].header);
        if (difference)
            return error_new(ETWPERF_ERROR_INPUT, "%s and %s are not parts of one recording: %s. Read one at a time",
                             leader->name, sessions[i].name, difference);
        for (size_t j = 0; j < i; j++)
            if (are_copies(&sessions[i], &sessions[j]))
                return error_new(ETWPERF_ERROR_USAGE, "%s and %s are the same trace, which would count twice",
                                 sessions[j].name, sessions[i].name);
    }
    return NULL;
}

/* The leader is the largest kernel session, or the largest of all if there is none. */
static const etl_session *find_leader(const etl_trace *trace) {
    const etl_session *leader = trace->sessions.items;
    for (size_t i = 1; i < trace->sessions.count; i++) {
        const etl_session *session = &trace->sessions.items[i];
        int order = is_kernel_session(&session->header) - is_kernel_session(&leader->header);
        if (order > 0 || (order == 0 && session->index.stored_bytes > leader->index.stored_bytes))
            leader = session;
    }
    return leader;
}

/* The leader alone sets the axis: rates must divide by the time for which the kernel was recorded. */
static void set_time_axis(etl_trace *trace, const etl_session *leader) {
    const etl_logfile *header = &leader->header;
    trace->header = header;
    trace->ticks_per_s = header->ticks_per_s;
    trace->start_ticks = header->start_ticks;
    trace->start_time = header->start_time;
    trace->duration_s = is_closed(header) ? (double)(header->end_time - header->start_time) / FILETIME_PER_SECOND : -1;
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
    if (header->end_time && !is_closed(header))
        warnings_add(&trace->warnings, "damaged",
                     "%s: its header ends before it starts, so the duration is taken from its last record",
                     session->name);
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
    const etl_session *leader = find_leader(trace);
    etwperf_error *error = check_one_recording(trace, leader);
    if (error)
        return error;
    set_time_axis(trace, leader);
    trace->name = trace->paths.count == 1 ? trace->paths.items[0] : leader->name;
    for (size_t i = 0; i < trace->sessions.count; i++) {
        warn_of_losses(trace, &trace->sessions.items[i]);
        warn_of_missing_parts(trace, &trace->sessions.items[i]);
    }
    error = check_expansion(trace);
    return error ? error : etl_trace_measure(trace);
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

void etl_trace_close(etl_trace *trace) {
    if (!trace)
        return;
    for (size_t i = 0; i < trace->sessions.count; i++)
        etl_buffer_index_free(&trace->sessions.items[i].index);
    for (size_t i = 0; i < trace->containers.count; i++)
        etl_container_close(trace->containers.items[i]);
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
