/* The pass. The trackers' inputs decide which records are read, and where each one goes. */
#include "base/number.h"
#include "etl/interleave.h"
#include "model/tracker.h"

enum { ROUTE_BUCKETS = 256 };

/* Leads from a hook id or a provider to one input. */
typedef struct route {
    const struct route *next; /* In its bucket. */
    uint32_t key;             /* A hook id, or the first field of a provider's GUID. */
    int32_t *owner_file;      /* All routes to an input share this. */
    tracker_input input;
} route;

typedef struct {
    model *m;
    etl_filter *filter;
    const route *by_hook[ROUTE_BUCKETS];
    const route *by_provider[ROUTE_BUCKETS];
    bool has_peeks;
    bool has_picks;
    bool routes_hot_kinds; /* Someone else wants records that are taken inline. */
    uint64_t short_payloads;
} pass;

static inline bool is_stack(uint16_t hook) {
    return hook == HOOK_STACK || hook == HOOK_STACK_KERNEL_KEY || hook == HOOK_STACK_USER_KEY;
}

static inline bool is_sample(uint16_t hook) {
    return hook == HOOK_TIMER_SAMPLE || hook == HOOK_COUNTER_SAMPLE;
}

static inline bool is_hot(uint16_t hook) {
    return is_stack(hook) || is_sample(hook) || hook == HOOK_SWITCH || hook == HOOK_EXPANDED_SWITCH ||
           hook == HOOK_READY_THREAD;
}

static inline bool has_event_id(const tracker_input *input, const etl_record *record) {
    uint16_t id = etl_record_event_id(record);
    return !input->last_id || (id >= input->first_id && id <= input->last_id);
}

static void add_route(pass *p, const tracker_input *input, uint16_t hook, int32_t *owner_file) {
    bool asks = hook == HOOK_NONE || input->is_thinned || (input->wants && !is_hot(hook));
    if (p->filter->interest[hook] != ETL_TAKE)
        p->filter->interest[hook] = asks ? ETL_ASK : ETL_TAKE;
    route *r = input->take && owner_file ? arena_alloc(&p->m->memory, sizeof *r) : NULL;
    if (!r)
        return;
    uint32_t key = hook == HOOK_NONE ? input->provider->data1 : hook;
    const route **bucket = &(hook == HOOK_NONE ? p->by_provider : p->by_hook)[key % ROUTE_BUCKETS];
    *r = (route){*bucket, key, owner_file, *input};
    *bucket = r;
    p->routes_hot_kinds |= is_hot(hook);
}

static void add_input(pass *p, const tracker_input *listed) {
    if (listed->needs && !(listed->needs & p->m->needs))
        return;
    tracker_input input = *listed;
    if (input.wants_all_for & p->m->needs)
        input.wants = NULL;
    int32_t *owner_file = arena_copy(&p->m->memory, &(int32_t){-1}, sizeof *owner_file);
    for (size_t i = 0; i < COUNT_OF(input.hooks) && input.hooks[i]; i++)
        add_route(p, &input, input.hooks[i], owner_file);
    if (input.provider)
        add_route(p, &input, HOOK_NONE, owner_file);
}

static ALWAYS_INLINE bool is_picked(model *m, const etl_record *record, bool is_kernel) {
    bool picked = false;
    for (const model_listener *l = m->listeners.items, *end = l + m->listeners.count; l < end; l++)
        if (l->peek && (!is_kernel || l->needs & NEED_KERNEL_PEEKS) && l->peek(l->context, record))
            picked = picks_mark(m, l, record);
    return picked;
}

static NEVER_INLINE bool any_route_wants(const pass *p, const route *r, uint32_t key, const etl_record *record) {
    for (; r; r = r->next)
        if (r->key == key && has_event_id(&r->input, record) && (!r->input.wants || r->input.wants(p->m, record)))
            return true;
    return false;
}

/* The first field of a GUID is enough here, since take_by_route() checks the rest. */
static inline bool admit_provider_record(const pass *p, const etl_record *record) {
    uint32_t key = etl_record_provider_start(record);
    for (const route *r = p->by_provider[key % ROUTE_BUCKETS]; r; r = r->next)
        if (r->key == key && has_event_id(&r->input, record))
            return !r->input.wants || any_route_wants(p, r, key, record);
    return false;
}

static NEVER_INLINE bool peek_at_provider_record(const pass *p, const etl_record *record) {
    return is_picked(p->m, record, false) || admit_provider_record(p, record);
}

static bool admit(void *context, const etl_record *record) {
    const pass *p = context;
    uint16_t hook = record->hook;
    if (hook == HOOK_NONE)
        return p->has_peeks ? peek_at_provider_record(p, record) : admit_provider_record(p, record);
    if (is_sample(hook))
        return samples_admit(p->m, record);
    return is_stack(hook) ? stacks_admit(p->m, record)
                          : any_route_wants(p, p->by_hook[hook % ROUTE_BUCKETS], hook, record);
}

/* Takes the place of admit() when listeners peek at the kernel's records too. */
static bool peek_and_admit(void *context, const etl_record *record) {
    const pass *p = context;
    if (record->hook == HOOK_NONE)
        return peek_at_provider_record(p, record);
    if (is_picked(p->m, record, true))
        return true;
    uint8_t interest = p->filter->interest[record->hook];
    return interest == ETL_TAKE || (interest == ETL_ASK && admit(context, record));
}

/* Sets up `filters[0]` from the trackers, and returns the filter for the reader. Kernel peeks need a second one. */
static const etl_filter *plan_pass(pass *p, etl_filter *filters) {
    /* Each route goes in front of the others, so the last tracker is added first. */
    for (size_t t = TRACKER_COUNT; t-- > 0;)
        for (size_t i = 0; i < COUNT_OF(model_trackers[t]->inputs); i++)
            add_input(p, &model_trackers[t]->inputs[i]);
    for (size_t i = 0; i < p->m->listeners.count; i++) {
        const model_listener *listener = &p->m->listeners.items[i];
        bool picks = listener->on_record || listener->on_record_with_stack;
        p->has_peeks |= listener->peek != NULL;
        p->has_picks |= picks;
        p->routes_hot_kinds |= picks && listener->needs & NEED_KERNEL_PEEKS;
    }
    filters[0].interest[HOOK_NONE] = ETL_ASK;
    filters[0].admit = admit;
    filters[0].context = p;
    if (!(p->m->needs & NEED_KERNEL_PEEKS))
        return &filters[0];
    etl_filter_set_all(&filters[1], ETL_ASK);
    filters[1].interest[HOOK_EXPANDED_SWITCH] = filters[0].interest[HOOK_EXPANDED_SWITCH];
    filters[1].admit = peek_and_admit;
    filters[1].context = p;
    return &filters[1];
}

/* Returns false if the payload is too short. */
static inline bool take_by_route(pass *p, const etl_record *record) {
    bool is_kernel = record->hook != HOOK_NONE;
    uint32_t key = is_kernel ? record->hook : etl_record_provider_start(record);
    bool is_whole = true;
    for (const route *r = (is_kernel ? p->by_hook : p->by_provider)[key % ROUTE_BUCKETS]; r; r = r->next) {
        if (r->key != key ||
            (!is_kernel && !(etl_record_is_from(record, r->input.provider) && has_event_id(&r->input, record))))
            continue;
        if (!r->input.is_from_one_file || is_from_owner(p->m, r->owner_file, record))
            is_whole &= r->input.take(p->m, record);
    }
    if (p->has_picks)
        picks_take(p->m, record);
    return is_whole;
}

static NEVER_INLINE void read_records(pass *p, etl_reader *reader) {
    model *m = p->m;
    const etl_record *record;
    for (uint64_t key = etl_interleave_start(reader); key != ETL_LANE_ENDED;
         key = etl_interleave_step(reader, key, record)) {
        record = etl_interleave_record(reader, key);
        uint16_t hook = record->hook;
        bool is_whole = true;
        bool is_routed = p->routes_hot_kinds;
        m->record_number++;
        if (is_stack(hook))
            is_whole = stacks_take(m, record);
        else if (is_sample(hook))
            is_whole = samples_take(m, record);
        else if (hook == HOOK_SWITCH || (hook == HOOK_EXPANDED_SWITCH && !record->payload_at))
            is_whole = scheduler_take_switch(m, record);
        else if (hook == HOOK_READY_THREAD)
            is_whole = scheduler_take_ready(m, record);
        else
            is_routed = hook != HOOK_EXPANDED_SWITCH;
        if (is_routed) {
            is_whole &= take_by_route(p, record);
            if (m->must_restart)
                return;
        }
        if (!is_whole)
            p->short_payloads++;
    }
}

static void finish(const pass *p, warnings *w) {
    model *m = p->m;
    if (p->short_payloads)
        warnings_add(w, "damaged", "%s: %s too short to decode, and left out", m->trace->name,
                     number_of(p->short_payloads, "event was", "events were").text);
    if (m->repeated_records)
        warnings_add(w, "repeated_events",
                     "more than one file holds the same kind of kernel event. Each kind was taken from one, and %s "
                     "left out",
                     number_of(m->repeated_records, "event was", "events were").text);
    stacks_flush(m);
    for (size_t t = TRACKER_COUNT; t-- > 0;)
        if (model_trackers[t]->finish)
            model_trackers[t]->finish(m, w);
    if (!memory_failed())
        stacks_warn_of_gaps(m, w);
}

/* The reader asks this after each buffer, so it costs a record nothing. */
static bool must_stop(void *context) {
    const etl_reader *reader = context;
    return memory_failed() ||
           !progress_report(&reader->trace->on_progress, "Reading", reader->pool.bytes_read, reader->pool.bytes_in_all);
}

etwperf_error *model_run(model *m, warnings *w, bool *must_restart) {
    pass p = {.m = m, .filter = memory_zeroed(m->needs & NEED_KERNEL_PEEKS ? 2 : 1, sizeof(etl_filter))};
    etl_reader *reader = NULL;
    etwperf_error *error = p.filter ? etl_reader_create(m->trace, plan_pass(&p, p.filter), &reader) : NULL;
    if (reader) {
        progress watcher = {.is_cancelled = must_stop, .context = reader};
        reader->pool.on_progress = &watcher;
        read_records(&p, reader);
        error = m->must_restart ? NULL : etl_reader_finish(reader, w);
        etl_reader_destroy(reader);
    }
    if (!error && !m->must_restart && !memory_failed())
        finish(&p, w);
    *must_restart = m->must_restart;
    free(p.filter);
    if (memory_failed())
        error_free(error);
    return memory_failed() ? memory_check() : error;
}
