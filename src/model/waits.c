/* Waits: from the switch that takes a thread off a CPU to the one that gives it a CPU again. */
#include "model/tracker.h"

typedef enum { PLACE_UNKNOWN, PLACE_RUNNING, PLACE_WAITING, PLACE_MOVING } thread_place;

typedef struct {
    int64_t since_ticks;
    uint16_t reason;
    uint16_t cpu;
    uint8_t place; /* thread_place. PLACE_MOVING is running, after a switch-in that came without a switch-out. */
} thread_state;

typedef struct {
    ARRAY(thread_state) threads;
} waits_state;

typedef struct {
    pending_event head;
    model_wait wait;
} pending_wait;
CHECK_PENDING(pending_wait);

static model_wait wait_of(const thread *t, const thread_state *state, int64_t end_ticks, wait_status status) {
    model_wait wait = {.start_ticks = state->since_ticks,
                       .ready_ticks = end_ticks,
                       .end_ticks = end_ticks,
                       .stack.thread = t->index,
                       .status = status,
                       .reason = state->reason,
                       .cpu = state->cpu};
    if (t->ready && status != WAIT_LOST) {
        wait.has_waker = true;
        wait.waker = ready_of(t->ready);
        wait.ready_ticks = MIN_OF(MAX_OF(wait.waker.ticks, wait.start_ticks), end_ticks);
    }
    if (state->reason == REASON_PREEMPTED)
        wait.ready_ticks = wait.start_ticks;
    return wait;
}

static void tell_without_stack(model *m, const model_wait *wait) {
    TELL_LISTENERS(m, on_wait, wait);
    TELL_LISTENERS(m, on_wait_with_stack, wait);
}

static void deliver_wait(model *m, pending_event *event) {
    model_wait *wait = &((pending_wait *)event)->wait;
    wait->stack = event->stack;
    TELL_LISTENERS(m, on_wait_with_stack, wait);
}

static void leave(model *m, const etl_record *record, const thread *t, thread_state *state) {
    /* A thread can leave one CPU and enter another in one tick, and the entry may be read first. */
    if (state->place == PLACE_MOVING && state->since_ticks == record->ticks && state->cpu != record->cpu) {
        state->place = PLACE_RUNNING;
        return;
    }
    if (state->place == PLACE_WAITING) {
        model_wait lost = wait_of(t, state, record->ticks, WAIT_LOST);
        tell_without_stack(m, &lost);
    }
    wait_reason reason = decode_wait_reason(record, m->trace->header->os_build);
    *state = (thread_state){record->ticks, (uint16_t)reason, record->cpu,
                            reason == REASON_TERMINATED ? PLACE_UNKNOWN : PLACE_WAITING};
}

static void enter(model *m, const etl_record *record, thread *t, thread_state *state) {
    thread_state before = *state;
    *state =
        (thread_state){record->ticks, 0, record->cpu, before.place == PLACE_WAITING ? PLACE_RUNNING : PLACE_MOVING};
    if (before.place != PLACE_WAITING || before.since_ticks >= record->ticks)
        return;
    model_wait wait = wait_of(t, &before, record->ticks, WAIT_ENDED);
    wait.cpu = record->cpu;
    TELL_LISTENERS(m, on_wait, &wait);
    pending_wait *held = m->needs & NEED_WAIT_STACKS ? pending_create(m, record, t, deliver_wait) : NULL;
    if (!held)
        return;
    held->wait = wait;
    stacks_await(m, &t->fresh, &held->head);
    pending_release(m, &held->head);
}

void waits_take_switch(model *m, const etl_record *record, const thread *old, thread *next) {
    waits_state *s = TRACKER_STATE(m, waits);
    if (!array_extend_to(&s->threads, m->ids.threads.count))
        return;
    if (old->tid && old->tid != ETL_NO_ID)
        leave(m, record, old, &s->threads.items[old->index]);
    if (next && next->tid)
        enter(m, record, next, &s->threads.items[next->index]);
}

static unsigned listen_for_waits(model *m, const model_listener *listener) {
    (void)m;
    return (listener->on_wait || listener->on_wait_with_stack ? NEED_WAITS | NEED_WAKERS : 0) |
           (listener->on_wait_with_stack ? NEED_WAIT_STACKS | NEED_STACKS : 0);
}

static void finish(model *m, warnings *w) {
    (void)w;
    const waits_state *s = TRACKER_STATE(m, waits);
    int64_t end_ticks = etl_trace_ticks(m->trace, m->trace->duration_s);
    for (size_t i = 0; i < s->threads.count; i++) {
        const thread *t = m->ids.threads.items[i];
        const thread_state *state = &s->threads.items[i];
        if (state->place != PLACE_WAITING || state->since_ticks >= end_ticks)
            continue;
        /* A thread logs its own end, so it did run again if that came later. So did one whose id was given away. */
        int64_t gone_ticks = t->life.end_ticks != NO_TICKS ? t->life.end_ticks
                             : t->life.later               ? t->life.later->since_ticks
                                                           : INT64_MAX;
        if (gone_ticks <= state->since_ticks)
            continue;
        model_wait wait =
            wait_of(t, state, MIN_OF(gone_ticks, end_ticks), gone_ticks < end_ticks ? WAIT_LOST : WAIT_OPEN);
        tell_without_stack(m, &wait);
    }
}

static void free_waits(model *m) {
    array_free(&((waits_state *)TRACKER_STATE(m, waits))->threads);
}

const tracker waits_tracker = {
    .state_size = sizeof(waits_state), .listen = listen_for_waits, .finish = finish, .free = free_waits};
