#include "etl/extent.h"

#include "base/filetime.h"
#include "etl/reader.h"

#include <math.h>

enum { PROBE_WINDOW = 64 << 10, FEW_BUFFERS = 2, MANY_BUFFERS = 32 };

/* Fewer late records than this may just have damaged times. */
enum { CONVINCING_COUNT = 8 };

/* Real sessions have ended up to 1.8 s after their last record, and none before the kernel's last. */
static const double longest_stop_s = 2;
static const double latest_record_s = 1;

/* A merged file holds rundown sessions, which run for some seconds after the end in its header. */
static const double longest_rundown_s = 30;

/* What some of a file's records show. The session's own header records are left out, since they outlive a wrap. */
typedef struct {
    bool stops_at_first;
    bool stops_at_kernel_event;
    int64_t late_ticks; /* Records after this are late. */

    int64_t last_ticks; /* Each time is 0 if there is no such record. */
    int64_t last_kernel_ticks;
    int64_t closing_rundown_ticks;
    bool has_opening_rundown;
    uint64_t late_count;
    uint64_t late_activity_count; /* Of samples and context switches. */
} probe;

static bool is_done(const probe *p) {
    return (p->stops_at_first && p->last_ticks) || (p->stops_at_kernel_event && p->last_kernel_ticks);
}

static void see_record(probe *p, uint16_t hook, int64_t ticks) {
    p->last_ticks = MAX_OF(p->last_ticks, ticks);
    p->late_count += ticks > p->late_ticks;
    if (hook == HOOK_NONE || hook >> 8 == GROUP_CONFIG)
        return;
    p->last_kernel_ticks = MAX_OF(p->last_kernel_ticks, ticks);
    if (hook == HOOK_SWITCH || hook == HOOK_SWITCH_BATCH || hook == HOOK_TIMER_SAMPLE || hook == HOOK_COUNTER_SAMPLE)
        p->late_activity_count += ticks > p->late_ticks;
    else if (hook == HOOK_PROCESS_DC_END || hook == HOOK_THREAD_DC_END || hook == HOOK_IMAGE_DC_END)
        p->closing_rundown_ticks = MAX_OF(p->closing_rundown_ticks, ticks);
    else if (hook == HOOK_PROCESS_DC_START || hook == HOOK_THREAD_DC_START || hook == HOOK_IMAGE_DC_START)
        p->has_opening_rundown = true;
}

/* Reads up to `count` of one CPU's buffers, from `first` on. */
static etwperf_error *probe_lane(const etl_session *session, size_t cpu, size_t first, size_t count, probe *p) {
    etl_buffer_list buffers = session->index.by_cpu.items[cpu];
    if (first >= buffers.count)
        return NULL;
    buffers.count = first + MIN_OF(count, buffers.count - first);
    const progress silent = {0};
    etl_lane_pool pool = {.window_size = PROBE_WINDOW, .unpacker = etl_unpacker_create(1), .on_progress = &silent};
    etl_filter *filter = etl_filter_create();
    if (filter && pool.unpacker)
        etl_filter_set_all(filter, ETL_TAKE);
    else
        pool.error = error_no_memory();
    etl_damage damage = {0};
    etl_lane lane = {.filter = filter,
                     .session = session,
                     .buffers = &buffers,
                     .next_buffer = first,
                     .damage = &damage,
                     .pool = &pool};
    while (!pool.error && !is_done(p) && etl_lane_advance(&lane))
        if (lane.record.hook >= 0x100 && lane.record.ticks)
            see_record(p, lane.record.hook, lane.record.ticks);
    etl_lane_free(&lane);
    etl_unpacker_destroy(pool.unpacker);
    free(filter);
    return pool.error;
}

static etwperf_error *probe_start(const etl_session *session, size_t count, probe *p) {
    etwperf_error *error = NULL;
    for (size_t cpu = 0; !error && cpu < session->index.by_cpu.count; cpu++)
        error = probe_lane(session, cpu, 0, count, p);
    return error;
}

static etwperf_error *probe_end(const etl_session *session, size_t count, probe *p) {
    etwperf_error *error = NULL;
    for (size_t cpu = 0; !error && cpu < session->index.by_cpu.count; cpu++) {
        size_t all = session->index.by_cpu.items[cpu].count;
        error = probe_lane(session, cpu, all - MIN_OF(all, count), count, p);
    }
    return error;
}

static etwperf_error *probe_last_buffer(const etl_session *session, probe *p) {
    const etl_buffer_list *lists = session->index.by_cpu.items;
    size_t last_cpu = SIZE_MAX;
    uint64_t last_offset = 0;
    for (size_t cpu = 0; cpu < session->index.by_cpu.count; cpu++) {
        if (lists[cpu].count && lists[cpu].items[lists[cpu].count - 1].offset >= last_offset) {
            last_offset = lists[cpu].items[lists[cpu].count - 1].offset;
            last_cpu = cpu;
        }
    }
    return last_cpu == SIZE_MAX ? NULL : probe_lane(session, last_cpu, lists[last_cpu].count - 1, 1, p);
}

static double seconds_into(const etl_logfile *header, int64_t ticks) {
    return (double)(ticks - header->start_ticks) / (double)header->ticks_per_s;
}

etwperf_error *etl_correct_end_time(etl_session *session, warnings *w) {
    etl_logfile *header = &session->header;
    /* Records that are stamped with the time of day jump with it, and so cannot tell. */
    if (!etl_logfile_is_closed(header) || header->clock == ETL_CLOCK_SYSTEM_TIME)
        return NULL;
    bool is_merged = (header->mode & ETL_MODE_MERGED) != 0;
    double stated_s = (double)(header->end_time - header->start_time) / FILETIME_PER_SECOND;
    /* The two clocks drift apart, and a cycle counter's frequency is known only roughly. */
    double drift_s = stated_s * (header->clock == ETL_CLOCK_CYCLES ? 0.01 : 0.001);
    double early_s = stated_s - drift_s - longest_stop_s;
    double late_s = stated_s + drift_s + latest_record_s;

    /* One buffer is enough to clear nearly every trace. */
    probe p = {0};
    etwperf_error *error = probe_last_buffer(session, &p);
    double last_s = seconds_into(header, p.last_ticks);
    bool may_be_rundown = is_merged && !p.last_kernel_ticks && last_s <= late_s + longest_rundown_s;
    if (error || (p.last_ticks && last_s >= early_s && (last_s <= late_s || may_be_rundown)))
        return error;

    double late_ticks = fmin(late_s * (double)header->ticks_per_s, (double)ETL_TICKS_LIMIT);
    p = (probe){.late_ticks = header->start_ticks + (int64_t)late_ticks};
    error = probe_end(session, MANY_BUFFERS, &p);
    /* Without a closing rundown, a long silence at the end may be just that. */
    bool was_set_forward =
        p.closing_rundown_ticks && seconds_into(header, p.last_kernel_ticks) < early_s &&
        p.closing_rundown_ticks > header->start_ticks &&
        seconds_into(header, p.last_kernel_ticks) - seconds_into(header, p.closing_rundown_ticks) <= longest_rundown_s;
    bool was_set_back = (is_merged ? p.late_activity_count : p.late_count) >= CONVINCING_COUNT;
    int64_t end_ticks = p.closing_rundown_ticks > p.late_ticks ? p.closing_rundown_ticks
                        : is_merged || was_set_forward         ? p.last_kernel_ticks
                                                               : p.last_ticks;
    double measured_s = seconds_into(header, end_ticks);
    if (error || !(was_set_forward || was_set_back) || measured_s * FILETIME_PER_SECOND >= (double)ETL_TICKS_LIMIT / 2)
        return error;
    header->end_time = header->start_time + llround(measured_s * FILETIME_PER_SECOND);
    warnings_add(w, "clock_set",
                 "%s: its header says that it lasts %.3f s, but its records end after %.3f s, as when the clock is set "
                 "while recording. The duration and rates follow the records",
                 session->name, stated_s, measured_s);
    return NULL;
}

etwperf_error *etl_extend_to_last_record(etl_trace *trace, const etl_session *session) {
    probe p = {0};
    etwperf_error *error = probe_end(session, FEW_BUFFERS, &p);
    trace->duration_s = MAX_OF(trace->duration_s, etl_trace_seconds(trace, p.last_ticks));
    return error;
}

etwperf_error *etl_warn_of_wrap(etl_trace *trace, const etl_session *session) {
    int64_t earliest = INT64_MAX;
    int64_t latest = 0;
    for (size_t cpu = 0; cpu < session->index.by_cpu.count; cpu++) {
        const etl_buffer_list *buffers = &session->index.by_cpu.items[cpu];
        probe p = {.stops_at_first = true};
        /* The file's first buffer is never overwritten. */
        etwperf_error *error = probe_lane(session, cpu, buffers->count && !buffers->items[0].offset, SIZE_MAX, &p);
        if (error)
            return error;
        earliest = p.last_ticks ? MIN_OF(earliest, p.last_ticks) : earliest;
        latest = MAX_OF(latest, p.last_ticks);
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

etwperf_error *etl_has_opening_rundown(const etl_session *session, bool *out) {
    probe p = {0};
    etwperf_error *error = probe_start(session, MANY_BUFFERS, &p);
    *out = p.has_opening_rundown;
    return error;
}

etwperf_error *etl_has_closing_rundown(const etl_session *session, bool *out) {
    probe p = {0};
    etwperf_error *error = probe_end(session, MANY_BUFFERS, &p);
    *out = p.closing_rundown_ticks != 0;
    return error;
}

etwperf_error *etl_has_kernel_events(const etl_session *session, bool *out) {
    probe p = {.stops_at_kernel_event = true};
    etwperf_error *error = probe_start(session, SIZE_MAX, &p);
    *out = p.last_kernel_ticks != 0;
    return error;
}
