/* Samples, of the timer or of a counter, with their stacks. */
#include "etl/lane.h"
#include "events/kernel.h"
#include "model/tracker.h"

typedef struct {
    pending_event head;
    uint32_t period;
} pending_sample;
CHECK_PENDING(pending_sample);

/* The idle thread's samples are only counted, unless they caught it in a DPC or an interrupt. */
NEVER_INLINE bool samples_admit(model *m, const etl_record *record) {
    sample_payload payload;
    if (!decode_sample(record, &payload) || payload.tid)
        return true;
    if (is_sample_in_interrupt(record)) {
        m->cpus[record->cpu].interrupt_ticks = record->ticks;
        return true;
    }
    sample_source *source = sources_get(&m->sources, payload.source);
    if (source)
        source->samples++;
    return false;
}

/* The idle thread's stack is logged within the interrupt that samples it. So if the CPU's very next record is a later
 * Timer sample, none is coming. Most samples of a quiet machine are like that. */
static inline bool is_followed_by_later_tick(const etl_record *record) {
    const uint8_t *next = etl_lane_peek_perfinfo((const etl_lane *)record);
    return next && load_le16(next + 6) == HOOK_TIMER_SAMPLE && record->hook == HOOK_TIMER_SAMPLE &&
           (int64_t)load_le64(next + 8) > record->ticks;
}

static void deliver_sample(model *m, pending_event *event) {
    model_sample sample = {event->ticks, event->ip, event->stack, ((pending_sample *)event)->period, event->cpu};
    TELL_LISTENERS(m, on_sample, &sample);
}

bool samples_take(model *m, const etl_record *record) {
    sample_payload payload;
    if (!decode_sample(record, &payload))
        return false;
    sample_source *source = sources_get(&m->sources, payload.source);
    if (!source || !is_from_owner(m, &source->owner_file, record))
        return true;
    source->samples++;
    thread *t = model_thread_on(m, payload.tid, &m->cpus[record->cpu]);
    const thread *owner = !payload.tid && is_sample_in_interrupt(record) ? m->ids.interrupts_thread : t;
    if (!(m->needs & NEED_SAMPLE_STACKS) || (!payload.tid && is_followed_by_later_tick(record))) {
        model_sample sample = {record->ticks, payload.ip, model_stack_of(m, owner), source->period, record->cpu};
        TELL_LISTENERS(m, on_sample, &sample);
        return true;
    }
    pending_sample *sample = pending_create(m, record, owner, deliver_sample);
    if (!sample)
        return true;
    sample->head.ip = payload.ip;
    sample->period = source->period;
    stacks_await(m, &t->fresh, &sample->head);
    pending_release(m, &sample->head);
    return true;
}

/* One listener may ask for stacks and another for idle samples, so this goes by the needs of all. */
static unsigned listen_for_samples(model *m, const model_listener *listener) {
    unsigned stacks = m->needs & NEED_IDLE_SAMPLES ? NEED_STACKS | NEED_IDLE_STACKS : NEED_STACKS;
    return (listener->on_sample ? NEED_SAMPLES : 0) | (m->needs & NEED_SAMPLE_STACKS ? stacks : 0);
}

const tracker samples_tracker = {
    .inputs = {{{HOOK_TIMER_SAMPLE, HOOK_COUNTER_SAMPLE}, .needs = NEED_SAMPLES, .is_thinned = true},
               {{HOOK_TIMER_SAMPLE, HOOK_COUNTER_SAMPLE}, .needs = NEED_IDLE_SAMPLES}},
    .listen = listen_for_samples,
};
