/* A stack is logged after its event, often in two halves. The kernel half comes at once. The user half comes when the
 * thread leaves the kernel, perhaps on another CPU, and serves every event since the one that it names. */
#include "events/kernel.h"
#include "model/state.h"

enum {
    FRESH_KEPT = 8,       /* A stack comes within this many events of its thread. */
    MAX_LISTED = 1 << 16, /* Beyond this the oldest make room, so that memory does not follow the trace's length. */
    FRESH_AGE_KEPT = 1 << 14,
};

static void release_all(model *m, pending_event *event) {
    while (event) {
        pending_event *older = event->older;
        m->listed_events--;
        pending_release(m, event);
        event = older;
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
    for (list->count = 0; *link && list->count < count && m->serial - (*link)->serial <= age; list->count++)
        link = &(*link)->older;
    pending_event *rest = *link;
    *link = NULL;
    release_all(m, rest);
}

static NEVER_INLINE void make_room(model *m) {
    for (size_t i = 0; i < m->ids.threads.count; i++)
        trim_list(m, &m->ids.threads.items[i]->fresh, FRESH_KEPT, FRESH_AGE_KEPT);
    for (size_t cpu = 0; cpu < m->cpu_count; cpu++)
        trim_list(m, &m->cpus[cpu].readies, FRESH_KEPT, FRESH_AGE_KEPT);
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

void join_expect_stack(model *m, pending_list *list, pending_event *event) {
    event->holds++;
    event->serial = ++m->serial;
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

static inline uint32_t intern_half(model *m, const stack_halves *s, bool is_kernel) {
    size_t width = s->record->pointer_size;
    if (s->record->hook != HOOK_STACK)
        return stack_store_use_key(&m->stacks, load_pointer(s->frames.data, width), is_kernel, s->record->ticks);
    byte_span kernel = {s->frames.data, s->kernel_size};
    byte_span user = {s->frames.data + s->kernel_size, s->frames.size - s->kernel_size};
    return stack_store_intern(&m->stacks, is_kernel ? kernel : user, width);
}

/* Of several events at one time, the sample at the stack's first frame, or else the newest. */
static inline pending_event **find_event(pending_list *list, const stack_halves *s) {
    pending_event **found = NULL;
    for (pending_event **link = &list->newest; *link && (*link)->ticks >= s->event_ticks; link = &(*link)->older)
        if ((*link)->ticks == s->event_ticks &&
            (!found || ((*link)->kind == PENDING_SAMPLE && s->record->hook == HOOK_STACK &&
                        (*link)->address == load_pointer(s->frames.data, s->record->pointer_size))))
            found = link;
    return found;
}

static inline pending_event *unlink_event(pending_list *list, pending_event **link) {
    pending_event *event = *link;
    *link = event->older;
    list->count--;
    return event;
}

static inline void finish_event(model *m, pending_event *event) {
    m->listed_events--;
    pending_release(m, event);
}

/* A ReadyThread names no thread, so its stack is known by CPU and time. A switch at that very time has one too. */
static bool may_be_of_ready(const cpu_state *cpu, const thread *t, const stack_halves *s) {
    if (!cpu->readies.newest)
        return false;
    return cpu->ticks != s->event_ticks || cpu->running != t || cpu->readies.newest->stack.thread == t->index;
}

static void give_kernel_half(model *m, thread *t, cpu_state *cpu, const stack_halves *s) {
    pending_list *list = &t->fresh;
    pending_event **link = find_event(list, s);
    if (!link && may_be_of_ready(cpu, t, s))
        link = find_event(list = &cpu->readies, s);
    if (!link)
        return;
    uint32_t kernel = intern_half(m, s, true);
    bool is_whole = s->kernel_size < s->frames.size;
    bool never_leaves_kernel = t->process->pid == 0 || t->process->pid == SYSTEM_PID;
    while (link) {
        pending_event *event = unlink_event(list, link);
        /* Sources that overflow together make several samples of one place, and may share a stack. */
        link = event->kind == PENDING_SAMPLE ? find_event(list, s) : NULL;
        link = link && (*link)->kind == PENDING_SAMPLE && (*link)->address == event->address ? link : NULL;
        event->stack.kernel = kernel;
        if (is_whole && !event->is_dpc)
            event->stack.user = intern_half(m, s, false);
        if (is_whole || never_leaves_kernel || event->is_dpc)
            finish_event(m, event);
        else
            push(&t->waiting, event);
    }
}

static void give_to_fresh(model *m, pending_list *list, const stack_halves *s, uint32_t *user) {
    for (pending_event **link; (link = find_event(list, s)) != NULL;) {
        pending_event *event = unlink_event(list, link);
        *user = *user ? *user : intern_half(m, s, false);
        event->stack.user = event->is_dpc ? 0 : *user;
        finish_event(m, event);
    }
}

static void give_user_half(model *m, thread *t, cpu_state *cpu, const stack_halves *s) {
    uint32_t user = 0;
    for (pending_event *event = t->waiting.newest; event; event = event->older) {
        if (event->ticks < s->event_ticks)
            continue;
        user = user ? user : intern_half(m, s, false);
        event->stack.user = user;
    }
    empty_list(m, &t->waiting);
    give_to_fresh(m, &t->fresh, s, &user);
    if (cpu->readies.newest && cpu->readies.newest->stack.thread == t->index)
        give_to_fresh(m, &cpu->readies, s, &user);
    m->lost_user_halves += t->given_up_ticks >= s->event_ticks ? t->given_up_count : 0;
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

bool join_take_stack(model *m, const etl_record *record) {
    stack_payload payload;
    if (!decode_stack(record, &payload))
        return false;
    cpu_state *cpu = &m->cpus[record->cpu];
    thread *t = model_thread_on(m, payload.tid, cpu);
    if (t->process == m->ids.unknown_process && payload.pid && t != m->ids.unknown_thread)
        t->process = identities_process(&m->ids, payload.pid);
    if (!payload.frames.size || !(m->needs & (NEED_SAMPLE_STACKS | NEED_WAKEUP_STACKS)))
        return true;
    stack_halves s = {record, payload.event_ticks, payload.frames, measure_kernel_half(record, payload.frames)};
    if (s.kernel_size)
        give_kernel_half(m, t, cpu, &s);
    else
        give_user_half(m, t, cpu, &s);
    return true;
}

void join_end_thread(model *m, thread *t) {
    empty_list(m, &t->waiting);
}

void join_finish(model *m) {
    for (size_t i = 0; i < m->ids.threads.count; i++) {
        empty_list(m, &m->ids.threads.items[i]->fresh);
        empty_list(m, &m->ids.threads.items[i]->waiting);
    }
    for (size_t cpu = 0; cpu < m->cpu_count; cpu++)
        empty_list(m, &m->cpus[cpu].readies);
}
