/* Who ran where: slices from context switches, and wakeups with the ready event that caused each. */
#include "base/number.h"
#include "etl/switch_batch.h"
#include "events/kernel.h"
#include "model/tracker.h"

typedef struct {
    int32_t file_of_switches; /* These two are for is_from_owner(). */
    int32_t file_of_readies;
    uint64_t backward_switches;
} scheduler_state;

/* A wakeup waits for its own stack, and for its ready event to be whole. */
typedef struct pending_wakeup {
    pending_event head;
    pending_ready *ready; /* NULL if there is none. */
    int64_t wait_ticks;
    int16_t cstate;
} pending_wakeup;
CHECK_PENDING(pending_wakeup);
CHECK_PENDING(pending_ready);

/* A ready event that is whole stays with its wakeup, which releases it again when that is whole too. */
static void deliver_ready(model *m, pending_event *event) {
    pending_ready *ready = (pending_ready *)event;
    pending_wakeup *wakeup = ready->wakeup;
    if (!wakeup)
        return;
    ready->wakeup = NULL;
    /* One hold is the wakeup's. The other keeps the event from being delivered again within this call. */
    event->holds = 2;
    pending_release(m, &wakeup->head);
    event->holds--;
}

static void deliver_wakeup(model *m, pending_event *event) {
    const pending_wakeup *held = (pending_wakeup *)event;
    model_wakeup wakeup = {.ticks = event->ticks,
                           .woken = event->stack,
                           .wait_ticks = held->wait_ticks,
                           .ready_ticks = -1,
                           .cpu = event->cpu,
                           .cstate = held->cstate};
    model_ready ready;
    if (held->ready) {
        ready = ready_of(held->ready);
        wakeup.ready = &ready;
        wakeup.waker = held->ready->head.stack;
        wakeup.dpc_routine = held->ready->dpc_routine;
        wakeup.ready_ticks = event->ticks - ready.ticks;
        pending_release(m, &held->ready->head);
    }
    TELL_LISTENERS(m, on_wakeup, &wakeup);
}

static inline thread *running_thread(model *m, cpu_state *cpu, const etl_record *record) {
    uint32_t tid = record->kind == ETL_HEADER_PERFINFO ? ETL_NO_ID : etl_record_tid(record);
    if (tid != ETL_NO_ID)
        return model_thread_on(m, tid, cpu);
    if (cpu->has_switched)
        return cpu->running ? cpu->running : m->ids.unknown_thread;
    if (!cpu->placeholder)
        cpu->placeholder = identities_add_thread(&m->ids, ETL_NO_ID, m->ids.unknown_process);
    return cpu->placeholder;
}

const thread *model_running_thread(model *m, const etl_record *record) {
    return running_thread(m, &m->cpus[record->cpu], record);
}

void *scheduler_hold_record(model *m, const etl_record *record, void (*deliver)(model *, pending_event *)) {
    cpu_state *cpu = &m->cpus[record->cpu];
    sample_payload sample = {.tid = etl_record_tid(record)};
    switch_payload change;
    ready_payload ready = {0};
    bool is_ready = record->hook == HOOK_READY_THREAD && decode_ready(record, &ready);
    if (record->hook == HOOK_TIMER_SAMPLE || record->hook == HOOK_COUNTER_SAMPLE)
        decode_sample(record, &sample);
    hard_fault_payload fault;
    if (record->hook == HOOK_HARD_FAULT && decode_hard_fault(record, &fault))
        sample.tid = fault.tid;
    uint32_t tid = record->hook == HOOK_SWITCH && decode_switch(record, &change) ? change.new_tid : sample.tid;
    thread *t = tid == ETL_NO_ID ? running_thread(m, cpu, record) : model_thread_on(m, tid, cpu);
    pending_event *event = pending_create(m, record, t, deliver);
    if (!event)
        return NULL;
    event->ip = sample.ip;
    event->is_kernel_only = ready.is_dpc;
    event->adopts_thread = tid == ETL_NO_ID;
    /* Events of one record share a stack only if they wait in the same list. */
    stacks_await(m, is_ready || tid == ETL_NO_ID ? &cpu->fresh : &t->fresh, event);
    return event;
}

/* The waker is the first ready event after the thread was switched out. Until that is seen, the last one serves. */
bool scheduler_take_ready(model *m, const etl_record *record) {
    scheduler_state *s = TRACKER_STATE(m, scheduler);
    if (!is_from_owner(m, &s->file_of_readies, record))
        return true;
    ready_payload payload;
    if (!decode_ready(record, &payload))
        return false;
    cpu_state *cpu = &m->cpus[record->cpu];
    thread *t = model_thread_on(m, payload.tid, cpu);
    if (t->has_final_ready || !(m->needs & NEED_WAKERS))
        return true;
    pending_ready *ready = pending_create(m, record, running_thread(m, cpu, record), deliver_ready);
    if (!ready)
        return true;
    if (t->ready)
        pending_release(m, &t->ready->head);
    t->ready = ready;
    t->has_final_ready = t->is_switched_out;
    ready->head.is_kernel_only = payload.is_dpc;
    ready->wakeup = NULL;
    ready->dpc_routine = 0;
    if (!(m->needs & NEED_WAKEUP_STACKS))
        return true;
    stacks_await(m, &cpu->fresh, &ready->head);
    if (payload.is_dpc)
        dpcs_await_routine(cpu, ready);
    return true;
}

/* Also keeps the record's totals for the next slice. */
static inline slice_status count_slice(const model *m, cpu_state *cpu, const etl_record *record, model_switch *event) {
    size_t count = m->sources.counters_changed ? 0 : record->counter_count;
    bool has_both_ends = count && count == cpu->counter_count;
    bool fell = false;
    for (size_t slot = 0; slot < count; slot++) {
        uint64_t total = etl_record_counter(record, slot);
        fell |= total < cpu->counters[slot];
        event->counters[slot] = total - cpu->counters[slot];
        cpu->counters[slot] = total;
    }
    cpu->counter_count = (uint8_t)count;
    return !has_both_ends ? SLICE_NO_COUNTERS : fell ? SLICE_COUNTER_FELL : SLICE_COUNTED;
}

/* Only distinct times are kept: a thread can leave one CPU and enter another in one tick, and be read in either order.
 */
static inline void note_switch(thread *t, int64_t ticks) {
    if (t->switch_ticks == ticks)
        return;
    t->earlier_switch_ticks = t->switch_ticks;
    t->switch_ticks = ticks;
}

/* Fills in the slice, and returns the thread that leaves. */
static inline thread *end_slice(model *m, cpu_state *cpu, const etl_record *record, uint32_t tid, model_switch *event) {
    event->status = count_slice(m, cpu, record, event);
    event->slice_start_ticks = cpu->ticks;
    thread *old = cpu->running;
    if (!old || old->tid != tid || cpu->gaps != record->gaps || cpu->ticks > record->ticks) {
        old = model_thread_on(m, tid, cpu);
        event->status = cpu->has_switched ? SLICE_BROKEN : SLICE_NONE;
        scheduler_state *s = TRACKER_STATE(m, scheduler);
        s->backward_switches += cpu->has_switched && cpu->ticks > record->ticks;
        if (!cpu->has_switched || cpu->ticks > record->ticks)
            event->slice_start_ticks = record->ticks;
        if (!cpu->has_switched && cpu->placeholder && cpu->placeholder != m->ids.unknown_thread)
            m->ids.threads.items[cpu->placeholder->index] = old;
        cpu->has_switched = true;
    }
    /* If another CPU switched the thread meanwhile, this one's switches in between are missing. */
    note_switch(old, record->ticks);
    if (old->earlier_switch_ticks > event->slice_start_ticks && old->earlier_switch_ticks < record->ticks)
        event->status = SLICE_BROKEN;
    event->counter_count = event->status == SLICE_COUNTED ? cpu->counter_count : 0;
    cpu->ticks = record->ticks;
    cpu->gaps = record->gaps;
    /* If it is switched out twice in a row, the switch-in between was lost, and the ready event was for that one. */
    if (old->is_switched_out && old->ready) {
        pending_release(m, &old->ready->head);
        old->ready = NULL;
    }
    old->is_switched_out = true;
    old->has_final_ready = false;
    old->switched_out_ticks = record->ticks;
    return old;
}

static void start_wakeup(model *m, thread *t, const etl_record *record, int16_t cstate) {
    pending_wakeup *wakeup = pending_create(m, record, t, deliver_wakeup);
    if (!wakeup)
        return;
    wakeup->cstate = cstate;
    wakeup->ready = t->ready;
    wakeup->wait_ticks = t->ready && t->is_switched_out ? MAX_OF(0, t->ready->head.ticks - t->switched_out_ticks) : -1;
    if (t->ready) {
        wakeup->head.holds++;
        t->ready->wakeup = wakeup;
    }
    if (m->needs & NEED_WAKEUP_STACKS)
        stacks_await(m, &t->fresh, &wakeup->head);
    pending_release(m, &wakeup->head);
}

static inline void switch_in(model *m, thread *t, const etl_record *record, const model_switch *event) {
    if (event->is_wakeup && m->needs & NEED_WAKEUPS)
        start_wakeup(m, t, record, event->cstate);
    if (t->ready)
        pending_release(m, &t->ready->head);
    t->ready = NULL;
    t->has_final_ready = false;
    t->is_switched_out = false;
}

bool scheduler_take_switch(model *m, const etl_record *record) {
    scheduler_state *s = TRACKER_STATE(m, scheduler);
    if (!is_from_owner(m, &s->file_of_switches, record))
        return true;
    cpu_state *cpu = &m->cpus[record->cpu];
    switch_payload payload;
    bool is_compact = record->hook == HOOK_EXPANDED_SWITCH;
    if (is_compact) {
        payload = (switch_payload){load_le32(record->bytes), load_le32(record->bytes + 4), 0};
    } else if (!decode_switch(record, &payload)) {
        cpu->running = NULL;
        return false;
    }
    model_switch event;
    thread *old = end_slice(m, cpu, record, payload.old_tid, &event);
    thread *next = cpu->running = payload.new_tid == ETL_NO_ID ? NULL : model_thread_on(m, payload.new_tid, cpu);
    if (next)
        note_switch(next, record->ticks);
    event.ticks = record->ticks;
    event.cpu = record->cpu;
    event.old_thread = old;
    event.new_thread = next;
    event.is_wakeup = next && thread_is_idle(old) && !thread_is_idle(next);
    event.cstate = (int16_t)(event.is_wakeup && !is_compact && record->version >= 2 ? payload.cstate : NO_CSTATE);
    event.ready = NULL;
    model_ready ready;
    if (next && next->ready) {
        ready = ready_of(next->ready);
        event.ready = &ready;
    }
    TELL_LISTENERS(m, on_switch, &event);
    if (m->needs & NEED_WAKERS) {
        if (m->needs & NEED_WAITS)
            waits_take_switch(m, record, old, next);
        if (next)
            switch_in(m, next, record, &event);
    }
    /* A threaded DPC can be switched out before it ends, but then its record says nothing of these. */
    if (cpu->in_dpc)
        dpcs_close(m, cpu, 0, 0);
    return true;
}

static bool is_first_batch(const model *m, const etl_record *record) {
    (void)record;
    return !m->trace->has_switch_batches;
}

/* A batch is logged after the switches in it, so only a new reader that knows of them can put them in order. */
static bool take_batch(model *m, const etl_record *record) {
    if (is_first_batch(m, record))
        m->must_restart = m->trace->has_switch_batches = true;
    return true;
}

static void start(model *m) {
    *(scheduler_state *)TRACKER_STATE(m, scheduler) = (scheduler_state){.file_of_switches = -1, .file_of_readies = -1};
    for (size_t cpu = 0; cpu < m->cpu_count; cpu++)
        m->cpus[cpu].idle = identities_add_thread(&m->ids, 0, m->ids.idle_process);
}

static unsigned listen_for_switches(model *m, const model_listener *listener) {
    return (listener->on_switch || listener->needs & NEED_RUNNING_THREADS ? NEED_SWITCHES : 0) |
           (listener->on_wakeup ? NEED_WAKEUPS | NEED_WAKERS : 0) |
           (m->needs & NEED_WAKEUP_STACKS ? NEED_STACKS | NEED_IDLE_STACKS : 0);
}

static void finish(model *m, warnings *w) {
    const scheduler_state *s = TRACKER_STATE(m, scheduler);
    if (s->backward_switches)
        warnings_add(w, "damaged", "%s: time runs backwards at %s, and the slices there count for nothing",
                     m->trace->name, number_of(s->backward_switches, "context switch", "context switches").text);
}

const tracker scheduler_tracker = {
    .inputs = {{{HOOK_SWITCH, HOOK_EXPANDED_SWITCH}, .needs = NEED_SWITCHES | NEED_WAKERS},
               {{HOOK_SWITCH_BATCH}, .needs = NEED_SWITCHES | NEED_WAKERS, .wants = is_first_batch, .take = take_batch},
               {{HOOK_READY_THREAD}, .needs = NEED_WAKERS}},
    .state_size = sizeof(scheduler_state),
    .start = start,
    .listen = listen_for_switches,
    .finish = finish,
};
