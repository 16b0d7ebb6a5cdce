#include "record/merge/raw_trace.h"

#include "events/kernel.h"
#include "record/plan/names.h"

#define NO_DATA_PREFIX "ETW accepted the calls but gave no "
#define NO_DATA_REMEDY "; `etwperf doctor --self-test` checks this machine"

/* Any machine runs enough in this time for a sample of Timer, cycles or instructions. */
#define LONG_ENOUGH_S 0.05

etwperf_error *raw_trace_read(const etl_trace *raw, const uint16_t *hooks, size_t hook_count,
                              bool (*visit)(void *context, const etl_record *record), void *context, warnings *w) {
    etl_filter *filter = etl_filter_create();
    if (!filter)
        return error_no_memory();
    if (!hook_count)
        etl_filter_set_all(filter, ETL_TAKE);
    filter->interest[HOOK_EXPANDED_SWITCH] = ETL_SKIP;
    for (size_t i = 0; i < hook_count; i++)
        filter->interest[hooks[i]] = ETL_TAKE;
    etl_reader *reader = NULL;
    etwperf_error *error = etl_reader_create(raw, filter, &reader);
    for (const etl_record *record; !error && (record = etl_reader_next(reader)) != NULL;)
        if (!visit(context, record))
            break;
    if (!error)
        error = etl_reader_finish(reader, w);
    etl_reader_destroy(reader);
    free(filter);
    return error;
}

/* The kinds of data that have been seen so far. */
typedef struct {
    const record_plan *plan;
    bool has_processes;
    bool has_switches;
    bool has_counted[ETL_MAX_COUNTERS];
    bool *has_samples;
    size_t awaited; /* This counts the kinds that have not been seen yet. */
} seen_data;

static void mark_seen(seen_data *s, bool *has) {
    s->awaited -= !*has;
    *has = true;
}

static bool look_at(void *context, const etl_record *record) {
    seen_data *s = context;
    sample_payload sample;
    if (record->hook == HOOK_SWITCH || record->hook == HOOK_SWITCH_BATCH) {
        mark_seen(s, &s->has_switches);
        for (size_t slot = 0; record->counter_count == s->plan->counted_count && slot < record->counter_count; slot++)
            if (etl_record_counter(record, slot))
                mark_seen(s, &s->has_counted[slot]);
    } else if (record->hook != HOOK_TIMER_SAMPLE && record->hook != HOOK_COUNTER_SAMPLE) {
        mark_seen(s, &s->has_processes);
    } else if (decode_sample(record, &sample)) {
        for (size_t i = 0; i < s->plan->sampled.count; i++)
            if (s->plan->sampled.items[i].source->id == sample.source)
                mark_seen(s, &s->has_samples[i]);
    }
    return s->awaited > 0;
}

/* These sources count whenever a CPU runs, so silence from one of them is a fault. */
static bool never_rests(const profile_source *source) {
    const char *kind = counter_perf_name(source->name);
    return kind && (text_equal(kind, "cpu-clock") || text_equal(kind, "cycles") || text_equal(kind, "instructions"));
}

static const char *likely_cause(const os_machine *machine, const profile_source *sampled) {
    /* On Arm a hypervisor does not show. */
    bool may_be_virtual = *machine->hypervisor || machine->is_arm;
    if (sampled && !source_is_timer(sampled))
        return may_be_virtual ? ", as happens when no counter is free, and in some virtual machines"
                              : ", as happens when no counter is free";
    return may_be_virtual ? ", as happens in some virtual machines" : "";
}

static etwperf_error *report_missing(const seen_data *s, const os_machine *machine, double duration_s, warnings *w) {
    const record_plan *plan = s->plan;
    if (!s->has_processes || !s->has_switches)
        return error_new(ETWPERF_ERROR_NO_DATA, NO_DATA_PREFIX "%s%s" NO_DATA_REMEDY,
                         s->has_processes ? "context switches" : "data", likely_cause(machine, NULL));
    for (size_t i = 0; i < plan->counted_count; i++) {
        if (!s->has_counted[i] && never_rests(plan->counted[i]))
            return error_new(ETWPERF_ERROR_NO_DATA, NO_DATA_PREFIX "counts of %s%s" NO_DATA_REMEDY,
                             plan->counted[i]->name, likely_cause(machine, NULL));
        if (!s->has_counted[i])
            warnings_add(w, "counter_silent", "%s stayed at 0 on every CPU, so it may not work on this machine",
                         plan->counted[i]->name);
    }
    for (size_t i = 0; i < plan->sampled.count; i++) {
        const planned_sample *sample = &plan->sampled.items[i];
        bool was_due = never_rests(sample->source) && sample->interval <= source_default_interval(sample->source) &&
                       duration_s >= LONG_ENOUGH_S;
        if (!s->has_samples[i] && was_due)
            return error_new(ETWPERF_ERROR_NO_DATA, NO_DATA_PREFIX "samples of %s%s" NO_DATA_REMEDY,
                             sample->source->name, likely_cause(machine, sample->source));
        if (!s->has_samples[i])
            warnings_add(
                w, "counter_silent",
                "%s gave no samples; record for longer, lower its interval, or see in `etwperf doctor` whether a "
                "counter is free",
                sample->source->name);
    }
    return NULL;
}

etwperf_error *raw_trace_check(const etl_trace *raw, recorder *r) {
    const record_plan *plan = &r->plan;
    static const uint16_t hooks[] = {HOOK_PROCESS_START, HOOK_PROCESS_DC_START, HOOK_PROCESS_DC_END, HOOK_SWITCH,
                                     HOOK_SWITCH_BATCH,  HOOK_TIMER_SAMPLE,     HOOK_COUNTER_SAMPLE};
    seen_data s = {.plan = plan, .has_switches = !kernel_mask_has(&plan->flags, KERNEL_CSWITCH)};
    s.awaited = 1 + !s.has_switches + plan->counted_count + plan->sampled.count;
    s.has_samples = memory_zeroed(plan->sampled.count + 1, sizeof *s.has_samples);
    if (!s.has_samples)
        return error_no_memory();
    warnings repeated_by_the_next_pass = {0};
    etwperf_error *error = raw_trace_read(raw, hooks, COUNT_OF(hooks), look_at, &s, &repeated_by_the_next_pass);
    warnings_free(&repeated_by_the_next_pass);
    if (!error)
        error = report_missing(&s, &r->machine, MIN_OF(r->stopped_s - r->started_s, raw->duration_s), &r->warnings);
    free(s.has_samples);
    return error;
}

/* Every overwritten buffer was closed before the oldest that is left, so it holds nothing later than that one's end. */
etwperf_error *raw_trace_ring_start(const etl_trace *raw, int64_t *ticks) {
    const etl_session *session = &raw->sessions.items[0];
    const etl_buffer_entry *oldest = NULL;
    for (size_t cpu = 0; cpu < session->index.by_cpu.count; cpu++) {
        const etl_buffer_list *buffers = &session->index.by_cpu.items[cpu];
        for (size_t i = 0; i < buffers->count; i++)
            if (buffers->items[i].offset && (!oldest || buffers->items[i].sequence < oldest->sequence))
                oldest = &buffers->items[i];
    }
    if (!oldest || oldest->compression != ETL_PLAIN)
        return NULL;
    uint8_t *records = memory_alloc((size_t)oldest->stored_size + 1);
    size_t size = 0;
    etwperf_error *error = records ? os_file_read_at(session->file, oldest->offset + ETL_BUFFER_HEADER_SIZE, records,
                                                     oldest->stored_size, &size)
                                   : error_no_memory();
    etl_record record = {0};
    for (size_t at = 0; !error && at < size && etl_record_parse(records + at, size - at, &record);
         at += (record.size + 7) & ~7u)
        *ticks = MAX_OF(*ticks, record.ticks);
    free(records);
    return error;
}
