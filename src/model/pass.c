/* The pass: which records the model needs, and where each one goes. */
#include "base/number.h"
#include "etl/merge.h"
#include "events/code_notes.h"
#include "events/kernel.h"
#include "model/state.h"

enum { NEED_STACKS = NEED_SAMPLE_STACKS | NEED_WAKEUP_STACKS };

#define SET_INTEREST(filter, level, ...) \
    set_interest(filter, level, (const uint16_t[]){__VA_ARGS__}, COUNT_OF(((const uint16_t[]){__VA_ARGS__})))

static void set_interest(etl_filter *filter, etl_interest level, const uint16_t *hooks, size_t count) {
    for (size_t i = 0; i < count; i++)
        filter->interest[hooks[i]] = (uint8_t)level;
}

static bool needs_idle_stacks(const model *m) {
    return m->needs & NEED_WAKEUP_STACKS || (m->needs & NEED_SAMPLE_STACKS && m->needs & NEED_IDLE_SAMPLES);
}

static void choose_interests(const model *m, etl_filter *filter) {
    SET_INTEREST(filter, ETL_TAKE, HOOK_PROCESS_START, HOOK_PROCESS_END, HOOK_PROCESS_DC_START, HOOK_PROCESS_DC_END,
                 HOOK_PROCESS_DEFUNCT, HOOK_THREAD_START, HOOK_THREAD_END, HOOK_THREAD_DC_START, HOOK_THREAD_DC_END,
                 HOOK_THREAD_NAME, HOOK_IMAGE_LOAD, HOOK_IMAGE_LOAD_BY_CLASS, HOOK_IMAGE_UNLOAD, HOOK_IMAGE_DC_START,
                 HOOK_IMAGE_DC_END, HOOK_INTERVAL_SET, HOOK_SAMPLING_START, HOOK_SAMPLING_END, HOOK_COUNTER_CONFIG,
                 HOOK_COUNTER_CORRUPTION, HOOK_CONFIG_CPU, HOOK_CONFIG_PROCESSOR);
    SET_INTEREST(filter, ETL_ASK, HOOK_NONE);
    SET_INTEREST(filter, needs_idle_stacks(m) ? ETL_TAKE : ETL_ASK, HOOK_STACK, HOOK_STACK_KERNEL_KEY,
                 HOOK_STACK_USER_KEY);
    if (m->switch_listeners.count || m->needs & NEED_WAKERS) {
        SET_INTEREST(filter, ETL_TAKE, HOOK_SWITCH, HOOK_EXPANDED_SWITCH);
        SET_INTEREST(filter, m->trace->has_switch_batches ? ETL_SKIP : ETL_TAKE, HOOK_SWITCH_BATCH);
    }
    if (m->needs & NEED_WAKERS)
        SET_INTEREST(filter, ETL_TAKE, HOOK_READY_THREAD);
    if (m->needs & NEED_WAKEUP_STACKS)
        SET_INTEREST(filter, ETL_TAKE, HOOK_DPC, HOOK_TIMER_DPC, HOOK_THREADED_DPC);
    if (m->sample_listeners.count)
        SET_INTEREST(filter, m->needs & NEED_IDLE_SAMPLES ? ETL_TAKE : ETL_ASK, HOOK_TIMER_SAMPLE, HOOK_COUNTER_SAMPLE);
    if (m->needs & NEED_STACKS)
        SET_INTEREST(filter, ETL_TAKE, HOOK_STACK_KEY_CREATED, HOOK_STACK_KEY_DROPPED, HOOK_STACK_KEY_RUNDOWN);
}

static bool is_needed_note(const model *m, note_kind kind) {
    return kind == NOTE_OS_BUILD || (kind != NOTE_NONE && m->needs & NEED_MODULES);
}

static NEVER_INLINE bool show_to_peekers(const model *m, const etl_record *record) {
    bool is_wanted = false;
    for (size_t i = 0; i < m->peekers.count; i++)
        is_wanted |= m->peekers.items[i].peek(m->peekers.items[i].context, record);
    return is_wanted;
}

static inline bool admit_provider_record(const model *m, const etl_record *record) {
    return (m->peekers.count && show_to_peekers(m, record)) || is_needed_note(m, note_kind_of(record)) ||
           (record->payload_at > ETL_EVENT_HEADER_SIZE && machine_is_core_kind(record));
}

static NEVER_INLINE bool admit_sample(model *m, const etl_record *record) {
    sample_payload payload;
    if (!decode_sample(record, &payload) || payload.tid)
        return true;
    sample_source *source = sources_get(&m->sources, payload.source);
    if (source)
        source->samples++;
    return false;
}

/* Where no stacks are needed, one is still read to learn the process of a thread that nothing else describes. Running
 * ahead of the merge does no harm: every later life of a tid begins with a record that names its process. */
static bool admit(void *context, const etl_record *record) {
    model *m = context;
    if (record->hook == HOOK_NONE)
        return admit_provider_record(m, record);
    if (record->hook < HOOK_STACK)
        return admit_sample(m, record);
    stack_payload payload;
    if (!decode_stack(record, &payload))
        return true;
    if (!payload.tid || m->needs & NEED_STACKS)
        return payload.tid != 0;
    const thread *t = id_map_get(&m->ids.thread_by_tid, payload.tid);
    return !t || t->process == m->ids.unknown_process;
}

static bool peek_and_admit(void *context, const etl_record *record) {
    const model *m = context;
    for (size_t i = 0; record->hook != HOOK_NONE && i < m->peekers.count; i++)
        if (m->peekers.items[i].needs & NEED_KERNEL_PEEKS)
            m->peekers.items[i].peek(m->peekers.items[i].context, record);
    uint8_t interest = record->hook == HOOK_EXPANDED_SWITCH ? ETL_SKIP : m->own_filter->interest[record->hook];
    return interest == ETL_TAKE || (interest == ETL_ASK && admit(context, record));
}

static inline bool is_from_owner(model *m, int32_t *owner_file, const etl_record *record) {
    if (*owner_file == record->file)
        return true;
    if (*owner_file >= 0) {
        m->repeated_records++;
        return false;
    }
    *owner_file = record->file;
    return true;
}

static inline bool is_repeated(model *m, topic what, const etl_record *record) {
    return !is_from_owner(m, &m->owner_file[what], record);
}

/* The idle thread's stack is logged within the interrupt that samples it. So if the CPU's very next record is a later
 * Timer sample, none is coming. Most samples of a quiet machine are like that. */
static inline bool is_followed_by_later_tick(const etl_record *record) {
    const uint8_t *next = etl_lane_peek_perfinfo((const etl_lane *)record);
    return next && load_le16(next + 6) == HOOK_TIMER_SAMPLE && record->hook == HOOK_TIMER_SAMPLE &&
           (int64_t)load_le64(next + 8) > record->ticks;
}

static inline bool take_sample(model *m, const etl_record *record) {
    sample_payload payload;
    if (!decode_sample(record, &payload))
        return false;
    sample_source *source = sources_get(&m->sources, payload.source);
    if (!source || !is_from_owner(m, &source->owner_file, record))
        return true;
    source->samples++;
    thread *t = model_thread_on(m, payload.tid, &m->cpus[record->cpu]);
    if (!(m->needs & NEED_SAMPLE_STACKS) || (!payload.tid && is_followed_by_later_tick(record))) {
        model_tell_sample(
            m, &(model_sample){record->ticks, payload.ip, model_stack_of(m, t), source->period, record->cpu});
        return true;
    }
    pending_event *sample = pending_create(m, PENDING_SAMPLE, record, t);
    if (!sample)
        return true;
    sample->address = payload.ip;
    sample->period = source->period;
    join_expect_stack(m, &t->fresh, sample);
    pending_release(m, sample);
    return true;
}

static bool take_thread(model *m, const etl_record *record) {
    thread_payload payload;
    if (!identities_take_thread(&m->ids, record))
        return false;
    if (record->hook == HOOK_THREAD_END && decode_thread(record, &payload) && payload.tid)
        join_end_thread(m, identities_thread(&m->ids, payload.tid));
    return true;
}

static bool take_stack_key(model *m, const etl_record *record) {
    if (stack_store_wants_fold(&m->stacks))
        pending_fold_stacks(m);
    return stack_store_define_key(&m->stacks, record);
}

static bool take_provider_record(model *m, const etl_record *record) {
    for (size_t i = 0; i < m->record_listeners.count; i++)
        m->record_listeners.items[i].on_record(m->record_listeners.items[i].context, record);
    note_kind kind = note_kind_of(record);
    if (kind == NOTE_OS_BUILD || (kind == NOTE_NONE && machine_is_core_kind(record)))
        machine_take(m, record);
    if (kind == NOTE_OS_BUILD || !is_needed_note(m, kind))
        return true;
    if (kind == NOTE_IMAGE_ID || kind == NOTE_IMAGE_PDB)
        return code_map_take_image_note(&m->code, record);
    if (kind == NOTE_SYSTEM_PATHS || kind == NOTE_VOLUME)
        return code_map_take_path_note(&m->code, record);
    return code_map_take_method(&m->code, record, kind);
}

/* False if the payload is too short. */
static NEVER_INLINE bool take_rare_record(model *m, const etl_record *record) {
    switch (record->hook) {
    case HOOK_NONE:
        return take_provider_record(m, record);
    case HOOK_PROCESS_START:
        return is_repeated(m, TOPIC_PROCESSES, record) || identities_take_process(&m->ids, record);
    case HOOK_PROCESS_END:
    case HOOK_PROCESS_DC_START:
    case HOOK_PROCESS_DC_END:
    case HOOK_PROCESS_DEFUNCT:
        return identities_take_process(&m->ids, record);
    case HOOK_THREAD_START:
        return is_repeated(m, TOPIC_THREADS, record) || take_thread(m, record);
    case HOOK_THREAD_END:
    case HOOK_THREAD_DC_START:
    case HOOK_THREAD_DC_END:
        return take_thread(m, record);
    case HOOK_THREAD_NAME:
        return identities_take_thread_name(&m->ids, record);
    case HOOK_IMAGE_LOAD:
    case HOOK_IMAGE_LOAD_BY_CLASS:
    case HOOK_IMAGE_UNLOAD:
        return is_repeated(m, TOPIC_LOADS, record) || code_map_take_image(&m->code, record);
    case HOOK_IMAGE_DC_START:
    case HOOK_IMAGE_DC_END:
        return code_map_take_image(&m->code, record);
    case HOOK_INTERVAL_SET:
    case HOOK_SAMPLING_START:
    case HOOK_SAMPLING_END:
        return sources_take_interval(&m->sources, record);
    case HOOK_COUNTER_CONFIG:
        return sources_take_counter_names(&m->sources, record);
    case HOOK_COUNTER_CORRUPTION:
        m->sources.corruption_reports++;
        return true;
    case HOOK_CONFIG_CPU:
    case HOOK_CONFIG_PROCESSOR:
        machine_take(m, record);
        return true;
    case HOOK_STACK_KEY_CREATED:
    case HOOK_STACK_KEY_DROPPED:
    case HOOK_STACK_KEY_RUNDOWN:
        return take_stack_key(m, record);
    case HOOK_DPC:
    case HOOK_TIMER_DPC:
    case HOOK_THREADED_DPC:
        return scheduler_take_dpc(m, record);
    default:
        return true;
    }
}

/* Returns whether it read to the end. */
static NEVER_INLINE bool read_records(model *m, etl_reader *reader) {
    const etl_record *record;
    for (uint64_t key = etl_merge_start(reader); key != ETL_LANE_ENDED; key = etl_merge_step(reader, key, record)) {
        record = etl_merge_record(reader, key);
        uint16_t hook = record->hook;
        bool is_whole;
        if (hook == HOOK_STACK || hook == HOOK_STACK_KERNEL_KEY || hook == HOOK_STACK_USER_KEY)
            is_whole = join_take_stack(m, record);
        else if (hook == HOOK_TIMER_SAMPLE || hook == HOOK_COUNTER_SAMPLE)
            is_whole = take_sample(m, record);
        else if (hook == HOOK_SWITCH || (hook == HOOK_EXPANDED_SWITCH && !record->payload_at))
            is_whole = is_repeated(m, TOPIC_SWITCHES, record) || scheduler_take_switch(m, record);
        else if (hook == HOOK_READY_THREAD)
            is_whole = is_repeated(m, TOPIC_READIES, record) || scheduler_take_ready(m, record);
        else if (hook == HOOK_SWITCH_BATCH)
            return false;
        else
            is_whole = take_rare_record(m, record);
        if (!is_whole)
            m->short_payloads++;
    }
    return true;
}

static void warn_of_unused_records(const model *m, warnings *w) {
    const char *name = m->trace->name;
    if (m->short_payloads)
        warnings_add(w, "damaged", "%s: %s too short to decode, and left out", name,
                     number_of(m->short_payloads, "event was", "events were").text);
    if (m->backward_switches)
        warnings_add(w, "damaged", "%s: time runs backwards at %s, and the slices there count for nothing", name,
                     number_of(m->backward_switches, "context switch", "context switches").text);
    if (m->sources.records_past_limit)
        warnings_add(w, "damaged", "%s: %s left out, being of sources past the limit of %d", name,
                     number_of(m->sources.records_past_limit, "event was", "events were").text, MAX_SOURCES);
    if (m->repeated_records)
        warnings_add(w, "repeated_events",
                     "more than one file holds the same kind of kernel event. Each kind was taken from one, and %s "
                     "left out",
                     number_of(m->repeated_records, "event was", "events were").text);
    if (m->stacks.unresolved_keys)
        warnings_add(w, "stacks_incomplete",
                     "%s: the frames of %s are not in the trace, as when it is filtered or cut. Some stacks lack a "
                     "half, and others may have a later one's",
                     name, number_of(m->stacks.unresolved_keys, "cached stack", NULL).text);
    if (m->lost_user_halves)
        warnings_add(w, "stacks_incomplete", "%s: up to %s their user half, which came too long after the kernel half",
                     name, number_of(m->lost_user_halves, "stack lacks", "stacks lack").text);
}

static etwperf_error *finish(model *m, warnings *w) {
    scheduler_finish(m);
    join_finish(m);
    stack_store_finish(&m->stacks);
    code_map_finish(&m->code);
    identities_finish(&m->ids);
    sources_finish(&m->sources);
    warn_of_unused_records(m, w);
    bool failed = m->memory.failed || m->ids.memory.failed || m->stacks.memory.failed || m->sources.memory.failed;
    return failed || code_map_failed(&m->code) ? error_no_memory() : NULL;
}

etwperf_error *model_run(model *m, warnings *w, bool *must_restart) {
    *must_restart = false;
    etl_filter *filter = m->own_filter;
    choose_interests(m, filter);
    filter->admit = admit;
    filter->context = m;
    etl_filter *peeking = m->needs & NEED_KERNEL_PEEKS ? etl_filter_create() : NULL;
    if (m->needs & NEED_KERNEL_PEEKS) {
        if (!peeking)
            return error_no_memory();
        etl_filter_set_all(peeking, ETL_ASK);
        peeking->interest[HOOK_EXPANDED_SWITCH] = filter->interest[HOOK_EXPANDED_SWITCH];
        peeking->admit = peek_and_admit;
        peeking->context = m;
    }
    etl_reader *reader;
    etwperf_error *error = etl_reader_create(m->trace, peeking ? peeking : filter, &reader);
    if (!error && !read_records(m, reader))
        *must_restart = m->trace->has_switch_batches = true;
    else if (!error)
        error = etl_reader_finish(reader, w);
    etl_reader_destroy(reader);
    free(peeking);
    return error || *must_restart ? error : finish(m, w);
}
