/* Samples, of the timer or of a counter, with their stacks. */
#include "etl/lane.h"
#include "events/kernel.h"
#include "model/tracker.h"

typedef struct {
    pending_event head;
    uint32_t period;
} pending_sample;
CHECK_PENDING(pending_sample);

/* xperf can log each tick of the timer twice: as a Timer sample, and as a counter sample of source 0, here called an
 * echo. Timer samples say more, so echoes count only in a trace without them. An echo may come first, so each waits
 * for its CPU's next. */
typedef struct {
    pending_sample **last_echoes; /* By CPU. */
    uint64_t echoes;              /* So many of the timer's `samples` are echoes. */
    int32_t file_of_echoes;
} samples_state;

enum { NO_PERIOD = INT32_MAX }; /* It marks an echo that does not count. */

static inline bool is_echo(const etl_record *record, const sample_payload *payload) {
    return record->hook == HOOK_COUNTER_SAMPLE && payload->source == TIMER_SOURCE_ID;
}

/* The idle thread's samples are only counted, unless they caught it in a DPC or an interrupt. */
NEVER_INLINE bool samples_admit(model *m, const etl_record *record) {
    sample_payload payload;
    if (!decode_sample(record, &payload) || payload.tid || is_echo(record, &payload))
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
    return next && load_le16(next + 6) == HOOK_TIMER_SAMPLE && (int64_t)load_le64(next + 8) > record->ticks;
}

static void deliver_sample(model *m, pending_event *event) {
    model_sample sample = {event->ticks, event->ip, event->stack, ((pending_sample *)event)->period, event->cpu};
    TELL_LISTENERS(m, on_sample, &sample);
}

static void deliver_echo(model *m, pending_event *event) {
    if (((pending_sample *)event)->period != NO_PERIOD)
        deliver_sample(m, event);
}

static void release_echo(model *m, size_t cpu) {
    samples_state *s = TRACKER_STATE(m, samples);
    pending_sample *echo = s->last_echoes[cpu];
    if (!echo)
        return;
    sample_source *timer = m->sources.periods.items[echo->period].source;
    if (timer->samples > s->echoes) {
        echo->period = NO_PERIOD;
        timer->samples--;
        s->echoes--;
    }
    s->last_echoes[cpu] = NULL;
    pending_release(m, &echo->head);
}

static NEVER_INLINE void take_echo(model *m, const etl_record *record, uint32_t tid, uint64_t ip) {
    samples_state *s = TRACKER_STATE(m, samples);
    release_echo(m, record->cpu);
    sample_source *timer = sources_get(&m->sources, TIMER_SOURCE_ID);
    if (!timer || timer->samples > s->echoes || !is_from_owner(m, &s->file_of_echoes, record))
        return;
    thread *t = model_thread_on(m, tid, &m->cpus[record->cpu]);
    pending_sample *echo = s->last_echoes[record->cpu] = pending_create(m, record, t, deliver_echo);
    if (!echo)
        return;
    timer->samples++;
    s->echoes++;
    echo->head.ip = ip;
    echo->period = timer->period;
    if (m->needs & NEED_SAMPLE_STACKS)
        stacks_await(m, &t->fresh, &echo->head);
}

static inline void deliver_last_sample(model *m, const thread *t) {
    const held_sample *held = &t->last_sample;
    model_sample sample = {held->ticks, held->ip, {.epoch = held->epoch, .thread = t->index}, held->period, held->cpu};
    if (held->is_held) {
        TELL_LISTENERS(m, on_sample, &sample);
    }
}

static NEVER_INLINE bool take_any_sample(model *m, const etl_record *record) {
    sample_payload payload;
    if (!decode_sample(record, &payload))
        return false;
    if (is_echo(record, &payload)) {
        take_echo(m, record, payload.tid, payload.ip);
        return true;
    }
    sample_source *source = sources_get(&m->sources, payload.source);
    if (!source || !is_from_owner(m, &source->owner_file, record))
        return true;
    source->samples++;
    thread *t = model_thread_on(m, payload.tid, &m->cpus[record->cpu]);
    /* Even where no stacks are needed, the sample's own may yet show that its thread id was reused. */
    if (payload.tid && !(m->needs & NEED_SAMPLE_STACKS)) {
        deliver_last_sample(m, t);
        t->last_sample =
            (held_sample){record->ticks, payload.ip, model_stack_of(m, t).epoch, source->period, record->cpu, true};
        return true;
    }
    const thread *owner = !payload.tid && is_sample_in_interrupt(record) ? m->ids.interrupts_thread : t;
    if (!(m->needs & NEED_SAMPLE_STACKS)) {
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

bool samples_take(model *m, const etl_record *record) {
    sample_source *timer = m->sources.by_low_id[TIMER_SOURCE_ID];
    uint64_t ip;
    if (!decode_idle_tick(record, &ip) || !timer || timer->owner_file != record->file ||
        (m->needs & NEED_SAMPLE_STACKS && !is_followed_by_later_tick(record)))
        return take_any_sample(m, record);
    timer->samples++;
    model_sample sample = {record->ticks, ip, model_stack_of(m, m->cpus[record->cpu].idle), timer->period, record->cpu};
    TELL_LISTENERS(m, on_sample, &sample);
    return true;
}

/* One listener may ask for stacks and another for idle samples, so this goes by the needs of all. */
static unsigned listen_for_samples(model *m, const model_listener *listener) {
    unsigned stacks = m->needs & NEED_IDLE_SAMPLES ? NEED_STACKS | NEED_IDLE_STACKS : NEED_STACKS;
    return (listener->on_sample ? NEED_SAMPLES : 0) | (m->needs & NEED_SAMPLE_STACKS ? stacks : 0);
}

static void start(model *m) {
    samples_state *s = TRACKER_STATE(m, samples);
    s->last_echoes = (pending_sample **)arena_alloc_array(&m->memory, m->cpu_count + 1, sizeof(pending_sample *));
    s->file_of_echoes = -1;
}

static void finish(model *m, warnings *w) {
    (void)w;
    for (size_t cpu = 0; cpu < m->cpu_count; cpu++)
        release_echo(m, cpu);
    for (size_t i = 0; i < m->ids.threads.count; i++) {
        deliver_last_sample(m, m->ids.threads.items[i]);
        m->ids.threads.items[i]->last_sample.is_held = false;
    }
}

const tracker samples_tracker = {
    .inputs = {{{HOOK_TIMER_SAMPLE, HOOK_COUNTER_SAMPLE}, .needs = NEED_SAMPLES, .is_thinned = true},
               {{HOOK_TIMER_SAMPLE, HOOK_COUNTER_SAMPLE}, .needs = NEED_IDLE_SAMPLES}},
    .state_size = sizeof(samples_state),
    .start = start,
    .listen = listen_for_samples,
    .finish = finish,
};
