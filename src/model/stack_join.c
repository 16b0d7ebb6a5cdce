/* A stack is logged after its event, often in two halves. The kernel half comes at once. The user half comes when the
 * thread leaves the kernel, perhaps on another CPU, and serves every event since the one that it names. */
#include "base/number.h"
#include "events/kernel.h"
#include "model/tracker.h"

enum {
    FRESH_KEPT = 8,       /* A stack comes within this many events of its thread. */
    MAX_LISTED = 1 << 16, /* Beyond this the oldest make room, so that memory does not follow the trace's length. */
    FRESH_AGE_KEPT = 1 << 14,
    EVENTS_PER_BLOCK = 256,
};

typedef struct {
    ARRAY(uint8_t *) blocks; /* The pool of pending events. */
    uint64_t lost_user_halves;
} stacks_state;

static pending_event *event_at(uint8_t *block, size_t index) {
    return (pending_event *)(block + index * PENDING_SIZE);
}

pending_event *pending_add_block(model *m) {
    stacks_state *s = TRACKER_STATE(m, stacks);
    uint8_t *block = arena_alloc_array(&m->memory, EVENTS_PER_BLOCK, PENDING_SIZE);
    if (!block || !array_push(&s->blocks, block))
        return NULL;
    for (size_t i = 1; i < EVENTS_PER_BLOCK; i++)
        event_at(block, i - 1)->older = event_at(block, i);
    return event_at(block, 0);
}

static inline void finish_event(model *m, pending_event *event) {
    m->listed_events--;
    pending_release(m, event);
}

static void release_all(model *m, pending_event *event) {
    for (pending_event *older; event; event = older) {
        older = event->older;
        finish_event(m, event);
    }
}

static void empty_list(model *m, pending_list *list) {
    pending_event *newest = list->newest;
    *list = (pending_list){0};
    release_all(m, newest);
}

/* Keeps at most the newest `count` events, and none older than `age` events. */
static void trim_list(model *m, pending_list *list, uint32_t count, uint32_t age) {
    pending_event **link = &list->newest;
    for (list->count = 0; *link && list->count < count && m->event_serial - (*link)->serial <= age; list->count++)
        link = &(*link)->older;
    pending_event *rest = *link;
    *link = NULL;
    release_all(m, rest);
}

static NEVER_INLINE void make_room(model *m) {
    for (size_t i = 0; i < m->ids.threads.count; i++)
        trim_list(m, &m->ids.threads.items[i]->fresh, FRESH_KEPT, FRESH_AGE_KEPT);
    for (size_t cpu = 0; cpu < m->cpu_count; cpu++)
        trim_list(m, &m->cpus[cpu].fresh, FRESH_KEPT, FRESH_AGE_KEPT);
    /* The age halves until there is room, so a thread that merely sleeps in the kernel keeps its few for longest. */
    for (uint32_t age = UINT32_MAX / 2; m->listed_events > MAX_LISTED / 2; age = MIN_OF(age / 2, 16 * MAX_LISTED)) {
        for (size_t i = 0; i < m->ids.threads.count; i++) {
            thread *t = m->ids.threads.items[i];
            uint32_t count = t->waiting.count;
            int64_t newest_ticks = count ? t->waiting.newest->ticks : 0;
            trim_list(m, &t->waiting, MAX_LISTED / 8, age);
            t->given_up_ticks = count > t->waiting.count ? newest_ticks : t->given_up_ticks;
            t->given_up_count += count - t->waiting.count;
        }
    }
}

static inline void push(pending_list *list, pending_event *event) {
    event->older = list->newest;
    list->newest = event;
    list->count++;
}

void stacks_await(model *m, pending_list *list, pending_event *event) {
    event->holds++;
    event->serial = ++m->event_serial;
    push(list, event);
    if (++m->listed_events > MAX_LISTED)
        make_room(m);
    if (list->count > 2 * FRESH_KEPT)
        trim_list(m, list, FRESH_KEPT, UINT32_MAX);
}

/* A stack record, in halves. Each is interned only if an event takes it. */
typedef struct {
    const etl_record *record;
    int64_t event_ticks;
    byte_span frames;
    size_t kernel_size; /* How much of `frames` is the kernel half; for a key, all or nothing. */
} stack_halves;

static inline uint32_t intern_half(model *m, const stack_halves *s, bool is_kernel, const pending_event *event) {
    size_t width = s->record->pointer_size;
    if (s->record->hook != HOOK_STACK)
        return stack_store_use_key(&m->stacks, load_pointer(s->frames.data, width), is_kernel, s->record->ticks,
                                   event->ip);
    byte_span kernel = {s->frames.data, s->kernel_size};
    byte_span user = {s->frames.data + s->kernel_size, s->frames.size - s->kernel_size};
    return stack_store_intern(&m->stacks, is_kernel ? kernel : user, width);
}

/* Of several events at one time, this finds the one at the stack's first frame, or else the newest. */
static inline pending_event **find_event(pending_list *list, const stack_halves *s) {
    pending_event **found = NULL;
    for (pending_event **link = &list->newest; *link && (*link)->ticks >= s->event_ticks; link = &(*link)->older)
        if ((*link)->ticks == s->event_ticks &&
            (!found || (s->record->hook == HOOK_STACK && (*link)->ip &&
                        (*link)->ip == load_pointer(s->frames.data, s->record->pointer_size))))
            found = link;
    return found;
}

/* Takes the event off the list, now that thread `t` has logged its stack. */
static inline pending_event *claim_event(model *m, const thread *t, pending_list *list, pending_event **link) {
    pending_event *event = *link;
    *link = event->older;
    list->count--;
    if (event->adopts_thread && event->stack.thread != t->index)
        event->stack = model_stack_of(m, t);
    return event;
}

/* If a record names no thread, its stack is known by CPU and time. A switch at that very time has one too. */
static bool may_be_of_cpu_event(const cpu_state *cpu, const thread *t, const stack_halves *s) {
    if (!cpu->fresh.newest)
        return false;
    return cpu->ticks != s->event_ticks || cpu->running != t || cpu->fresh.newest->stack.thread == t->index;
}

static void give_kernel_half(model *m, thread *t, cpu_state *cpu, const stack_halves *s) {
    pending_list *list = &t->fresh;
    pending_event **link = find_event(list, s);
    if (!link && may_be_of_cpu_event(cpu, t, s))
        link = find_event(list = &cpu->fresh, s);
    if (!link)
        return;
    uint32_t kernel = intern_half(m, s, true, *link);
    bool is_whole = s->kernel_size < s->frames.size;
    bool never_leaves_kernel = t->process->pid == 0 || t->process->pid == SYSTEM_PID;
    while (link) {
        pending_event *event = claim_event(m, t, list, link);
        /* Several events may be held for one record, and sources that overflow together sample one place. */
        link = find_event(list, s);
        if (link && (*link)->record_number != event->record_number && (!event->ip || (*link)->ip != event->ip))
            link = NULL;
        event->stack.kernel = kernel;
        if (is_whole && !event->is_kernel_only)
            event->stack.user = intern_half(m, s, false, event);
        if (is_whole || never_leaves_kernel || event->is_kernel_only)
            finish_event(m, event);
        else
            push(&t->waiting, event);
    }
}

static ALWAYS_INLINE void give_to_fresh(model *m, const thread *t, pending_list *list, const stack_halves *s,
                                        uint32_t *user) {
    for (pending_event **link; (link = find_event(list, s)) != NULL;) {
        pending_event *event = claim_event(m, t, list, link);
        *user = *user ? *user : intern_half(m, s, false, event);
        event->stack.user = event->is_kernel_only ? 0 : *user;
        finish_event(m, event);
    }
}

static void give_user_half(model *m, thread *t, cpu_state *cpu, const stack_halves *s) {
    uint32_t user = 0;
    for (pending_event *event = t->waiting.newest; event; event = event->older) {
        if (event->ticks < s->event_ticks)
            continue;
        user = user ? user : intern_half(m, s, false, event);
        event->stack.user = user;
    }
    empty_list(m, &t->waiting);
    give_to_fresh(m, t, &t->fresh, s, &user);
    /* A user half can come on any CPU, so its time alone is trusted only where the CPU's thread is unknown. */
    const pending_event *newest = cpu->fresh.newest;
    if (newest && (newest->stack.thread == t->index || (newest->adopts_thread && !cpu->running)))
        give_to_fresh(m, t, &cpu->fresh, s, &user);
    if (t->given_up_count && t->given_up_ticks >= s->event_ticks)
        ((stacks_state *)TRACKER_STATE(m, stacks))->lost_user_halves += t->given_up_count;
    t->given_up_count = 0;
}

static size_t measure_kernel_half(const etl_record *record, byte_span frames) {
    size_t width = record->pointer_size;
    if (record->hook != HOOK_STACK)
        return record->hook == HOOK_STACK_KERNEL_KEY ? frames.size : 0;
    if (!is_kernel_address(load_pointer(frames.data, width), width))
        return 0;
    size_t size = frames.size;
    while (!is_kernel_address(load_pointer(frames.data + size - width, width), width))
        size -= width;
    return size;
}

/* Where no stacks are needed, one is still read if it tells something new of its thread's process. Running ahead
 * of the other CPUs does no harm, since stacks_take() looks again. */
bool stacks_admit(const model *m, const etl_record *record) {
    stack_payload payload;
    if (!decode_stack(record, &payload))
        return true;
    if (!payload.tid)
        return payload.event_ticks == m->cpus[record->cpu].interrupt_ticks;
    if (m->needs & NEED_STACKS)
        return true;
    const thread *t = id_map_get(&m->ids.thread_by_tid, payload.tid);
    return !t || t->process->pid != payload.pid;
}

/* Gives `next` what was taken for `old`'s from `ticks` on, and its place on the CPU. */
static void hand_over(model *m, thread *old, thread *next, cpu_state *cpu, int64_t ticks) {
    model_stack stack = model_stack_of(m, next);
    pending_event **end = &next->fresh.newest;
    while (old->fresh.newest && old->fresh.newest->ticks >= ticks) {
        pending_event *event = *end = old->fresh.newest;
        old->fresh = (pending_list){event->older, old->fresh.count - 1};
        event->stack = stack;
        end = &event->older;
        next->fresh.count++;
    }
    *end = NULL;
    for (pending_event *event = cpu->fresh.newest; event && event->ticks >= ticks; event = event->older)
        if (event->stack.thread == old->index)
            event->stack = stack;
    if (old->last_sample.is_held && old->last_sample.ticks >= ticks) {
        next->last_sample = old->last_sample;
        next->last_sample.epoch = stack.epoch;
        old->last_sample.is_held = false;
    }
    if (cpu->running == old)
        cpu->running = next;
}

/* Returns the thread of a stack that names another process than is known for `t`. If one was known, the id was reused,
 * and the records of that were lost or never logged. */
static NEVER_INLINE thread *learn_process(model *m, thread *t, cpu_state *cpu, uint32_t pid, int64_t ticks) {
    if (!pid || pid == ETL_NO_ID || !t->tid || t == m->ids.unknown_thread)
        return t;
    bool was_known = t->process != m->ids.unknown_process;
    if (was_known && ticks < t->life.since_ticks)
        return t;
    thread *owner = was_known ? identities_start_thread(&m->ids, t->tid, ticks) : t;
    if (owner == m->ids.unknown_thread)
        return t;
    owner->process = identities_process(&m->ids, pid);
    if (was_known)
        hand_over(m, t, owner, cpu, ticks);
    return owner;
}

bool stacks_take(model *m, const etl_record *record) {
    stack_payload payload;
    if (!decode_stack(record, &payload))
        return false;
    cpu_state *cpu = &m->cpus[record->cpu];
    thread *t = model_thread_on(m, payload.tid, cpu);
    if (t->process->pid != payload.pid)
        t = learn_process(m, t, cpu, payload.pid, payload.event_ticks);
    if (!payload.frames.size || !(m->needs & NEED_STACKS))
        return true;
    stack_halves s = {record, payload.event_ticks, payload.frames, measure_kernel_half(record, payload.frames)};
    if (s.kernel_size)
        give_kernel_half(m, t, cpu, &s);
    else
        give_user_half(m, t, cpu, &s);
    return true;
}

static bool take_key(model *m, const etl_record *record) {
    const stacks_state *s = TRACKER_STATE(m, stacks);
    if (stack_store_wants_fold(&m->stacks)) {
        for (size_t block = 0; block < s->blocks.count; block++)
            for (size_t i = 0; i < EVENTS_PER_BLOCK; i++)
                stack_store_settle(&m->stacks, &event_at(s->blocks.items[block], i)->stack);
        stack_store_fold(&m->stacks);
    }
    return stack_store_define_key(&m->stacks, record);
}

/* A thread that ends will log no more user halves. */
static bool take_thread_end(model *m, const etl_record *record) {
    thread_payload payload;
    if (decode_thread(record, &payload) && payload.tid)
        empty_list(m, &identities_thread(&m->ids, payload.tid)->waiting);
    return true;
}

void stacks_flush(model *m) {
    for (size_t i = 0; i < m->ids.threads.count; i++) {
        empty_list(m, &m->ids.threads.items[i]->fresh);
        empty_list(m, &m->ids.threads.items[i]->waiting);
    }
    for (size_t cpu = 0; cpu < m->cpu_count; cpu++)
        empty_list(m, &m->cpus[cpu].fresh);
}

static void start(model *m) {
    m->stacks.has_lost_records = m->trace->events_lost || m->trace->buffers_lost;
}

static void finish(model *m, warnings *w) {
    const stacks_state *s = TRACKER_STATE(m, stacks);
    stack_store_finish(&m->stacks);
    if (m->stacks.unresolved_keys)
        warnings_add(w, "stacks_incomplete",
                     "%s: the frames of %s are not in the trace, as when it is filtered or cut. Stacks lack those "
                     "halves, so callers' totals are low",
                     m->trace->name, number_of(m->stacks.unresolved_keys, "cached stack", NULL).text);
    if (s->lost_user_halves)
        warnings_add(w, "stacks_incomplete", "%s: up to %s their user half, which came too long after the kernel half",
                     m->trace->name, number_of(s->lost_user_halves, "stack lacks", "stacks lack").text);
}

static void free_stacks(model *m) {
    stacks_state *s = TRACKER_STATE(m, stacks);
    array_free(&s->blocks);
    stack_store_free(&m->stacks);
}

const tracker stacks_tracker = {
    .inputs = {{{HOOK_STACK, HOOK_STACK_KERNEL_KEY, HOOK_STACK_USER_KEY}, .is_thinned = true},
               {{HOOK_STACK, HOOK_STACK_KERNEL_KEY, HOOK_STACK_USER_KEY}, .needs = NEED_IDLE_STACKS},
               {{HOOK_STACK_KEY_CREATED, HOOK_STACK_KEY_DROPPED, HOOK_STACK_KEY_RUNDOWN},
                .needs = NEED_STACKS,
                .take = take_key},
               {{HOOK_THREAD_END}, .needs = NEED_STACKS, .take = take_thread_end}},
    .state_size = sizeof(stacks_state),
    .start = start,
    .finish = finish,
    .free = free_stacks,
};
