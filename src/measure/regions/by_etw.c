/* Regions on Windows: a recording with counters on switches and system calls, into which each thread writes markers.
 * The counts are known only once it has been read. */
#include "base/number.h"
#include "measure/perf_events.h"
#include "measure/regions/markers.h"
#include "measure/regions/method.h"
#include "record/merge/raw_trace.h"
#include "record/plan/names.h"
#include "record/session/etw_calls.h"

enum { LEVEL_INFORMATION = 4, ESSENTIAL_DEFAULTS = 2 };

typedef struct {
    recorder *recorder;
    bool is_registered;
    uint64_t provider;
} marked_recording;

typedef struct {
    const os_host *host;
    uint64_t provider;
    uint32_t sequence;
} marking_thread;

/* Joins the names that this machine has, and adds a problem for each of the others. */
static void find_counters(const region_plan *plan, const source_list *sources, buffer *found, warnings *problems) {
    for (size_t i = FIRST_COUNTER; i < plan->count; i++) {
        const char *name = plan->names[i];
        perf_event event;
        if (!source_find(sources, name) && !counter_perf_name(name) && perf_event_find(name, &event))
            warnings_add(problems, "not_on_this_machine",
                         "'%s' is not supported on Windows; `etwperf list` shows what can be counted", name);
        else if (source_resolve(sources, name, problems))
            text_join(found, ",", name);
    }
}

static bool check(void *state, const region_plan *plan, warnings *problems) {
    marked_recording *m = state;
    if (plan->count == FIRST_COUNTER)
        return false; /* Times and switches are not worth logging every system call. */
    source_list sources = {0};
    buffer found = {0};
    warnings obstacles = {0};
    etwperf_error *error = source_list_query(plan->host, &sources);
    if (!error) {
        find_counters(plan, &sources, &found, problems);
        record_request request = plan->session;
        request.count = found.size ? buffer_text(&found) : "Timer";
        request.providers = MARKER_PROVIDER_TEXT;
        request.count_syscalls = true;
        error = recorder_create(plan->host, &request, &obstacles, &m->recorder);
    }
    problems_add_error(&obstacles, "no_counters", error);
    bool can_count = m->recorder && m->recorder->plan.counted_count && !obstacles.list.count;
    warnings_copy(problems, &obstacles);
    warnings_free(&obstacles);
    buffer_free(&found);
    source_list_free(&sources);
    return can_count;
}

static int slot_of(const recorder *r, const char *name) {
    const profile_source *source = source_find(&r->sources, name);
    for (size_t slot = 0; source && slot < r->plan.counted_count; slot++)
        if (sources_are_twins(r->plan.counted[slot], source))
            return (int)slot;
    return -1;
}

static etwperf_error *start(void *state, region_plan *plan) {
    marked_recording *m = state;
    recorder *r = m->recorder;
    if (plan->is_default && !plan->is_strict)
        r->plan.counted_essential = MIN_OF(r->plan.counted_count, ESSENTIAL_DEFAULTS);
    uint32_t code = plan->host->event_register(&(guid)MARKER_PROVIDER, &m->provider);
    if (code)
        return etw_error(code, "cannot register the events that mark regions");
    m->is_registered = true;
    etwperf_error *error = recorder_start(r);
    if (error)
        return recorder_error_with_notes(r, error);
    for (size_t i = 0; i < plan->count; i++)
        plan->is_counted[i] = i < FIRST_COUNTER || slot_of(r, plan->names[i]) >= 0;
    return NULL;
}

static etwperf_error *attach(const void *state, void *thread) {
    const marked_recording *m = state;
    *(marking_thread *)thread = (marking_thread){.host = m->recorder->host, .provider = m->provider};
    return NULL;
}

/* A write that fails leaves a hole in the sequence, like any other loss. */
static void mark(marking_thread *t, region_marker marker) {
    static const etw_event_descriptor event = {.id = 1, .level = LEVEL_INFORMATION};
    marker.sequence = t->sequence++;
    t->host->event_write(t->provider, &event, 1, &(etw_event_data){(uintptr_t)&marker, sizeof marker, ETW_DATA_VALUE});
}

static void begin(void *thread, uint32_t depth) {
    mark(thread, (region_marker){.depth = depth});
}

static void end(void *thread, uint32_t depth, uint32_t region, uint64_t operations, call_amount *amounts) {
    (void)amounts;
    mark(thread, (region_marker){.operations = operations, .depth = depth, .region = region, .is_end = true});
}

static void report_losses(const recorder *r, const etl_trace *trace, region_plan *plan) {
    plan->events_lost = MAX_OF(r->events_lost, trace->events_lost);
    plan->buffers_lost = MAX_OF(r->buffers_lost, trace->buffers_lost);
    if (plan->events_lost || plan->buffers_lost) {
        /* A loss can go unnoticed, as when a switch away is lost together with the switch back. */
        warnings_add(&plan->warnings, plan->events_lost ? "events_lost" : "buffers_lost",
                     "Windows lost %s and %s. Not every loss shows in a call, so the counts that are left may be off; "
                     "make fewer and longer calls, or open with the option buffers=%llu",
                     number_of(plan->events_lost, "event", NULL).text,
                     number_of(plan->buffers_lost, "buffer", NULL).text, 2ULL * r->plan.max_buffers);
        for (size_t i = MEASURE_CPU_TIME; i < plan->count; i++)
            plan->is_rough[i] = true;
    }
    if (r->was_cut_short)
        warnings_add(&plan->warnings, "session_stopped",
                     "the recording ended after %.3f s, at its limit of %s MB or at another's hand; the option "
                     "max-size=MB raises the limit",
                     trace->duration_s, number_grouped(r->plan.file_mb).text);
}

/* The raw file is read as it is: merging adds only what symbols need, and would copy every system call. */
static etwperf_error *read_calls(recorder *r, region_plan *plan, region_tallies *counted) {
    marker_layout layout = {
        .pid = r->host->process_id(), .slot_count = r->plan.counted_count, .measure_count = plan->count};
    for (size_t i = FIRST_COUNTER; i < plan->count; i++)
        layout.slots[i] = slot_of(r, plan->names[i]);
    etl_trace *trace = NULL;
    etwperf_error *error = etl_trace_open(&r->raw_path, 1, &(progress){0}, &trace);
    if (!error)
        error = raw_trace_check(trace, r);
    if (!error)
        error = markers_read(trace, &layout, counted, &r->warnings);
    if (!error)
        report_losses(r, trace, plan);
    if (!error && !counted->items[EMPTY_REGION].calls && !plan->events_lost && !plan->buffers_lost)
        error =
            error_new(ETWPERF_ERROR_NO_DATA, "ETW accepted the calls but gave no counts around the regions' markers");
    etl_trace_close(trace);
    return error;
}

static etwperf_error *finish(void *state, region_plan *plan, region_tallies *tallies) {
    recorder *r = ((marked_recording *)state)->recorder;
    region_tallies counted = {0};
    etwperf_error *error = recorder_stop(r, false);
    if (!error)
        error = array_extend_to(&counted, tallies->count) ? read_calls(r, plan, &counted) : error_no_memory();
    for (size_t i = 0; !error && i < tallies->count; i++) {
        uint64_t made = tallies->items[i].calls;
        tallies->items[i] = counted.items[i];
        tallies->items[i].calls_left_out = made - MIN_OF(made, counted.items[i].calls);
    }
    warnings_copy(&plan->warnings, &r->warnings);
    array_free(&counted);
    return error;
}

static void destroy(void *state) {
    marked_recording *m = state;
    if (m->is_registered)
        m->recorder->host->event_unregister(m->provider);
    recorder_destroy(m->recorder);
}

const region_method etw_region_method = {
    .name = "ETW",
    .state_size = sizeof(marked_recording),
    .thread_size = sizeof(marking_thread),
    .check = check,
    .start = start,
    .attach = attach,
    .begin = begin,
    .end = end,
    .finish = finish,
    .destroy = destroy,
};
