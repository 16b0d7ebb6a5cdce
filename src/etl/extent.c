/* Finds the time span of a trace whose header does not give it, because it was never closed or it wrapped. */
#include "etl/reader.h"

#include <math.h>

enum { PROBE_WINDOW = 64 << 10, LAST_BUFFERS = 2 };

typedef struct {
    int64_t first_ticks; /* INT64_MAX if there are no records. */
    int64_t last_ticks;
} time_span;

/* Finds the span of the records from buffer `first` on, or with `only_first` of the first record alone. The session's
 * own header records are left out, since they outlive a wrap. */
static etwperf_error *measure_lane(const etl_session *session, const etl_buffer_list *buffers, size_t first,
                                   bool only_first, const etl_filter *filter, time_span *span) {
    const progress silent = {0};
    etl_lane_pool pool = {.window_size = PROBE_WINDOW, .unpacker = etl_unpacker_create(1), .on_progress = &silent};
    *span = (time_span){INT64_MAX, 0};
    if (!pool.unpacker)
        return error_no_memory();
    etl_damage damage = {0};
    etl_lane lane = {.filter = filter,
                     .session = session,
                     .buffers = buffers,
                     .next_buffer = first,
                     .damage = &damage,
                     .pool = &pool};
    while (!(only_first && span->last_ticks) && etl_lane_advance(&lane)) {
        if (lane.record.hook < 0x100 || !lane.record.ticks)
            continue;
        span->first_ticks = MIN_OF(span->first_ticks, lane.record.ticks);
        span->last_ticks = MAX_OF(span->last_ticks, lane.record.ticks);
    }
    etl_lane_free(&lane);
    etl_unpacker_destroy(pool.unpacker);
    return pool.error;
}

static etwperf_error *find_end(etl_trace *trace, const etl_session *session, const etl_filter *filter) {
    etwperf_error *error = NULL;
    for (size_t cpu = 0; !error && cpu < session->index.by_cpu.count; cpu++) {
        const etl_buffer_list *buffers = &session->index.by_cpu.items[cpu];
        time_span span;
        error =
            measure_lane(session, buffers, buffers->count - MIN_OF(buffers->count, LAST_BUFFERS), false, filter, &span);
        trace->duration_s = MAX_OF(trace->duration_s, etl_trace_seconds(trace, span.last_ticks));
    }
    return error;
}

static etwperf_error *warn_of_wrap(etl_trace *trace, const etl_session *session, const etl_filter *filter) {
    int64_t earliest = INT64_MAX;
    int64_t latest = 0;
    for (size_t cpu = 0; cpu < session->index.by_cpu.count; cpu++) {
        const etl_buffer_list *buffers = &session->index.by_cpu.items[cpu];
        time_span span;
        /* The file's first buffer is never overwritten. */
        etwperf_error *error =
            measure_lane(session, buffers, buffers->count && !buffers->items[0].offset, true, filter, &span);
        if (error)
            return error;
        earliest = MIN_OF(earliest, span.first_ticks);
        latest = MAX_OF(latest, span.last_ticks);
    }
    if (!latest)
        return NULL;
    long long whole_from_ms = (long long)ceil(fmin(1e15, 1000 * fmax(0, etl_trace_seconds(trace, latest))));
    long long any_from_ms = (long long)floor(fmin(1e15, 1000 * fmax(0, etl_trace_seconds(trace, earliest))));
    warnings_add(
        &trace->warnings, "wrapped",
        "%s: the file is circular, and its oldest events were overwritten. It holds nothing before %lld ms, and "
        "every CPU from %lld ms on: use --from %lldms for true rates and shares",
        session->name, any_from_ms, whole_from_ms, whole_from_ms);
    return NULL;
}

etwperf_error *etl_trace_measure(etl_trace *trace) {
    bool is_unclosed = trace->duration_s < 0;
    trace->duration_s = MAX_OF(trace->duration_s, 0);
    etl_filter *filter = etl_filter_create();
    if (!filter)
        return error_no_memory();
    etl_filter_set_all(filter, ETL_TAKE);
    etwperf_error *error = NULL;
    for (size_t i = 0; !error && i < trace->sessions.count; i++) {
        const etl_session *session = &trace->sessions.items[i];
        if (is_unclosed && &session->header == trace->header)
            error = find_end(trace, session, filter);
        if (!error && session->index.has_wrapped)
            error = warn_of_wrap(trace, session, filter);
    }
    free(filter);
    return error;
}
