/* The records that listeners pick with `peek`. Each is delivered as it comes, or once it has its stack. */
#include "etl/switch_batch.h"
#include "model/tracker.h"

/* The reader's bytes do not last, so a record that waits is copied. Spare copies are listed by their size. */
typedef struct record_copy {
    struct record_copy *next_spare;
    unsigned size_log2;
    etl_record record;
    uint8_t bytes[];
} record_copy;

typedef struct {
    pending_event head;
    record_copy *copy;
    size_t listener;
} pending_pick;
CHECK_PENDING(pending_pick);

typedef struct {
    /* By listener, then by file and CPU. The reader runs just one record ahead on each CPU of each file. */
    ARRAY(bool) is_picked;
    record_copy *spare_copies[17];
} picks_state;

static bool *pick_of(model *m, size_t listener, const etl_record *record) {
    picks_state *s = TRACKER_STATE(m, picks);
    return &s->is_picked.items[(listener * m->trace->sessions.count + record->file) * m->cpu_count + record->cpu];
}

NEVER_INLINE bool picks_mark(model *m, const model_listener *listener, const etl_record *record) {
    return *pick_of(m, (size_t)(listener - m->listeners.items), record) = true;
}

static record_copy *copy_record(model *m, const etl_record *record) {
    picks_state *s = TRACKER_STATE(m, picks);
    unsigned size_log2 = 6;
    while (record->size > 1u << size_log2)
        size_log2++;
    record_copy *copy = s->spare_copies[size_log2];
    copy = copy ? copy : arena_alloc(&m->memory, sizeof *copy + ((size_t)1 << size_log2));
    if (!copy)
        return NULL;
    s->spare_copies[size_log2] = copy->next_spare;
    copy->size_log2 = size_log2;
    copy->record = *record;
    copy->record.bytes = memcpy(copy->bytes, record->bytes, record->size);
    return copy;
}

static void deliver_pick(model *m, pending_event *event) {
    picks_state *s = TRACKER_STATE(m, picks);
    const pending_pick *pick = (pending_pick *)event;
    const model_listener *listener = &m->listeners.items[pick->listener];
    listener->on_record_with_stack(listener->context, &pick->copy->record, &event->stack);
    pick->copy->next_spare = s->spare_copies[pick->copy->size_log2];
    s->spare_copies[pick->copy->size_log2] = pick->copy;
}

NEVER_INLINE void picks_take(model *m, const etl_record *record) {
    /* A compact switch is not read through the filter, so nobody has peeked at it. */
    for (size_t i = 0; i < m->listeners.count && record->hook != HOOK_EXPANDED_SWITCH; i++) {
        const model_listener *listener = &m->listeners.items[i];
        if (!*pick_of(m, i, record))
            continue;
        *pick_of(m, i, record) = false;
        if (listener->on_record)
            listener->on_record(listener->context, record);
        record_copy *copy = listener->on_record_with_stack ? copy_record(m, record) : NULL;
        pending_pick *pick = copy ? scheduler_hold_record(m, record, deliver_pick) : NULL;
        if (!pick)
            continue;
        own_stacks_take_item(m, record, &pick->head);
        pick->copy = copy;
        pick->listener = i;
        pending_release(m, &pick->head);
    }
}

static unsigned listen_for_picks(model *m, const model_listener *listener) {
    picks_state *s = TRACKER_STATE(m, picks);
    (void)array_extend_to(&s->is_picked, m->listeners.count * m->trace->sessions.count * m->cpu_count);
    return listener->on_record_with_stack ? NEED_STACKS | NEED_IDLE_STACKS | NEED_SWITCHES | NEED_PICK_STACKS : 0;
}

static void free_picks(model *m) {
    picks_state *s = TRACKER_STATE(m, picks);
    array_free(&s->is_picked);
}

const tracker picks_tracker = {.state_size = sizeof(picks_state), .listen = listen_for_picks, .free = free_picks};
