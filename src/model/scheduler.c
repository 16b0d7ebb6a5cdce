/* Who ran where: slices from context switches, and wakeups with the ready event that caused each. */
#include "events/kernel.h"
#include "model/state.h"

enum { MAX_READIES_IN_DPC = 1024 };

/* A ready event made in a DPC holds on until the DPC's own record, which is written when it ends. */
static void close_dpc(model *m, cpu_state *cpu, const dpc_payload *dpc) {
    pending_event *ready = cpu->in_dpc;
    cpu->in_dpc = NULL;
    cpu->in_dpc_count = 0;
    while (ready) {
        pending_event *next = ready->next_in_dpc;
        if (dpc && ready->ticks >= dpc->entry_ticks)
            ready->address = dpc->routine;
        pending_release(m, ready);
        ready = next;
    }
}

bool scheduler_take_dpc(model *m, const etl_record *record) {
    dpc_payload payload;
    if (!decode_dpc(record, &payload))
        return false;
    close_dpc(m, &m->cpus[record->cpu], &payload);
    return true;
}

static thread *readying_thread(model *m, cpu_state *cpu, const etl_record *record) {
    uint32_t tid = record->kind == ETL_HEADER_PERFINFO ? ETL_NO_ID : etl_record_tid(record);
    if (tid != ETL_NO_ID)
        return model_thread_on(m, tid, cpu);
    if (cpu->has_switched)
        return cpu->running ? cpu->running : m->ids.unknown_thread;
    if (!cpu->stand_in)
        cpu->stand_in = identities_add_thread(&m->ids, ETL_NO_ID, m->ids.unknown_process);
    return cpu->stand_in;
}

/* The waker is the first ready event after the thread was switched out. Until that is seen, the last one stands in. */
bool scheduler_take_ready(model *m, const etl_record *record) {
    ready_payload payload;
    if (!decode_ready(record, &payload))
        return false;
    cpu_state *cpu = &m->cpus[record->cpu];
    thread *t = model_thread_on(m, payload.tid, cpu);
    pending_event *ready =
        t->has_final_ready ? NULL : pending_create(m, PENDING_READY, record, readying_thread(m, cpu, record));
    if (!ready)
        return true;
    if (t->ready)
        pending_release(m, t->ready);
    t->ready = ready;
    t->has_final_ready = t->is_switched_out;
    ready->is_dpc = payload.is_dpc;
    if (!(m->needs & NEED_WAKEUP_STACKS))
        return true;
    join_expect_stack(m, &cpu->readies, ready);
    if (payload.is_dpc && cpu->in_dpc_count < MAX_READIES_IN_DPC) {
        ready->holds++;
        ready->next_in_dpc = cpu->in_dpc;
        cpu->in_dpc = ready;
        cpu->in_dpc_count++;
    }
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

/* Fills in the slice, and returns the thread that leaves. */
static inline thread *end_slice(model *m, cpu_state *cpu, const etl_record *record, uint32_t tid, model_switch *event) {
    event->status = count_slice(m, cpu, record, event);
    event->slice_start_ticks = cpu->ticks;
    thread *old = cpu->running;
    if (!old || old->tid != tid || cpu->gaps != record->gaps || cpu->ticks > record->ticks) {
        old = model_thread_on(m, tid, cpu);
        event->status = cpu->has_switched ? SLICE_BROKEN : SLICE_NONE;
        m->backward_switches += cpu->has_switched && cpu->ticks > record->ticks;
        if (!cpu->has_switched || cpu->ticks > record->ticks)
            event->slice_start_ticks = record->ticks;
        if (!cpu->has_switched && cpu->stand_in && cpu->stand_in != m->ids.unknown_thread)
            m->ids.threads.items[cpu->stand_in->index] = old;
        cpu->has_switched = true;
    }
    event->counter_count = event->status == SLICE_COUNTED ? cpu->counter_count : 0;
    cpu->ticks = record->ticks;
    cpu->gaps = record->gaps;
    /* Out twice in a row: the switch-in between was lost, and the ready event was for that one. */
    if (old->is_switched_out && old->ready) {
        pending_release(m, old->ready);
        old->ready = NULL;
    }
    old->is_switched_out = true;
    old->has_final_ready = false;
    old->switched_out_ticks = record->ticks;
    return old;
}

static void start_wakeup(model *m, thread *t, const etl_record *record, int16_t cstate) {
    pending_event *wakeup = pending_create(m, PENDING_WAKEUP, record, t);
    if (!wakeup)
        return;
    wakeup->cstate = cstate;
    if (t->ready) {
        wakeup->wait_ticks = t->is_switched_out ? MAX_OF(0, t->ready->ticks - t->switched_out_ticks) : -1;
        wakeup->partner = t->ready;
        wakeup->holds++;
        t->ready->partner = wakeup;
    }
    if (m->needs & NEED_WAKEUP_STACKS)
        join_expect_stack(m, &t->fresh, wakeup);
    pending_release(m, wakeup);
}

static inline void switch_in(model *m, thread *t, const etl_record *record, const model_switch *event) {
    if (event->is_wakeup && m->wakeup_listeners.count)
        start_wakeup(m, t, record, event->cstate);
    if (t->ready)
        pending_release(m, t->ready);
    t->ready = NULL;
    t->has_final_ready = false;
    t->is_switched_out = false;
}

bool scheduler_take_switch(model *m, const etl_record *record) {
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
    event.ticks = record->ticks;
    event.cpu = record->cpu;
    event.old_thread = old;
    event.new_thread = next;
    event.is_wakeup = next && thread_is_idle(old) && !thread_is_idle(next);
    event.cstate = (int16_t)(event.is_wakeup && !is_compact && record->version >= 2 ? payload.cstate : NO_CSTATE);
    event.ready = NULL;
    model_ready ready;
    if (next && next->ready) {
        ready = pending_ready(next->ready);
        event.ready = &ready;
    }
    for (size_t i = 0; i < m->switch_listeners.count; i++)
        m->switch_listeners.items[i].on_switch(m->switch_listeners.items[i].context, &event);
    if (next && m->needs & NEED_WAKERS)
        switch_in(m, next, record, &event);
    /* A threaded DPC can be switched out before it ends, but then its record says nothing of these. */
    if (cpu->in_dpc)
        close_dpc(m, cpu, NULL);
    return true;
}

void scheduler_finish(model *m) {
    for (size_t cpu = 0; cpu < m->cpu_count; cpu++)
        close_dpc(m, &m->cpus[cpu], NULL);
}
