/* The model's insides. A tracker is one file that follows one family of records, and one row of TRACKERS. */
#ifndef MODEL_TRACKER_H
#define MODEL_TRACKER_H

#include "model/model.h"

/* X(name) stands for `const tracker name_tracker`. Trackers start, and take a record, in this order. They finish in
 * the reverse order, so a tracker comes after those that it builds on. */
#define TRACKERS(X) \
    X(identity) \
    X(images) \
    X(jit) \
    X(machine) \
    X(stacks) \
    X(sources) \
    X(samples) \
    X(scheduler) \
    X(dpcs) \
    X(waits) \
    X(interrupts) \
    X(io) \
    X(marks) \
    X(own_stacks) \
    X(picks)

/* The needs that follow from a listener's callbacks. Listeners do not set these. */
enum { NEED_SWITCHES = 1 << 16, NEED_WAKEUPS = 1 << 17, NEED_SAMPLES = 1 << 18 };
enum { NEED_STACKS = 1 << 19, NEED_IDLE_STACKS = 1 << 20, NEED_PICK_STACKS = 1 << 21 };
enum { NEED_WAITS = 1 << 22, NEED_WAIT_STACKS = 1 << 23, NEED_INTERRUPTS = 1 << 24, NEED_IO = 1 << 25 };
enum { NEED_MARKS = 1 << 26 };

/* Some records that a tracker reads: the kernel's by hook id, or a provider's. Trackers may share records. */
typedef struct {
    uint16_t hooks[6];
    const guid *provider;
    uint16_t first_id; /* These two limit a provider's event ids, unless `last_id` is 0. */
    uint16_t last_id;
    unsigned needs; /* The records are read if any of these is needed, or always if this is 0. */
    /* Lets the reader skip records before it interleaves the CPUs. `take` still gets those that others want. */
    bool (*wants)(const model *m, const etl_record *record);
    unsigned wants_all_for; /* With any of these needs, `wants` is not asked. */
    /* Returns false if the payload is too short. It is NULL for the hot kinds, which pass.c takes inline. */
    bool (*take)(model *m, const etl_record *record);
    bool is_thinned;       /* Of a hot kind, pass.c may skip some records. */
    bool is_from_one_file; /* Two sessions can both log these, so only the first to do so is heard. */
} tracker_input;

/* Any function may be NULL. They are all called even if no record is read. */
typedef struct {
    tracker_input inputs[8];
    size_t state_size; /* TRACKER_STATE() has this many bytes, zeroed, for as long as the model lives. */
    void (*start)(model *m);
    /* Sees each listener, and returns the needs that follow from it. */
    unsigned (*listen)(model *m, const model_listener *listener);
    /* Every stack has been joined by now. This is the place to warn. */
    void (*finish)(model *m, warnings *w);
    void (*free)(model *m);
} tracker;

#define DECLARE_TRACKER(name) extern const tracker name##_tracker;
#define NUMBER_TRACKER(name) TRACKER_##name,
TRACKERS(DECLARE_TRACKER)
enum { TRACKERS(NUMBER_TRACKER) TRACKER_COUNT };
extern const tracker *const model_trackers[TRACKER_COUNT];

#define TRACKER_STATE(m, name) ((m)->states[TRACKER_##name])

typedef struct {
    thread *running; /* NULL if unknown. */
    thread *idle;
    thread *placeholder; /* It stands for whoever ran before the first switch. */
    bool has_switched;
    uint8_t counter_count; /* This and the next three are of the last switch. */
    uint32_t gaps;
    int64_t ticks;
    uint64_t counters[ETL_MAX_COUNTERS];
    pending_list fresh;    /* Events whose stack may yet come, and will be known by its CPU. */
    pending_ready *in_dpc; /* Ready events whose DPC has not ended. */
    uint32_t in_dpc_count;
    int64_t interrupt_ticks; /* Of the last sample of "[interrupts]" that was admitted, whose stack is wanted too. */
} cpu_state;

/* This holds only what the hot kinds of record need. All else is some tracker's own state. */
struct model {
    etl_trace *trace;
    unsigned needs;
    ARRAY(model_listener) listeners;
    void *states[TRACKER_COUNT];
    identities ids;
    code_map code;
    stack_store stacks;
    sample_sources sources;
    cpu_state *cpus;
    size_t cpu_count;
    pending_event *spare_events;
    uint32_t event_serial;
    size_t listed_events;
    uint32_t record_number;
    uint32_t last_repeated;
    uint64_t repeated_records;
    bool must_restart;
    arena memory;
};

#define TELL_LISTENERS(m, callback, event) \
    for (const model_listener *l = (m)->listeners.items, *end = l + (m)->listeners.count; l < end; l++) \
        if (l->callback) \
    l->callback(l->context, event)

static inline thread *model_thread_on(model *m, uint32_t tid, const cpu_state *cpu) {
    return tid ? identities_thread(&m->ids, tid) : cpu->idle;
}

static inline model_stack model_stack_of(const model *m, const thread *t) {
    return (model_stack){.epoch = m->needs & NEED_MODULES ? code_map_epoch(&m->code, t->process) : 0,
                         .thread = t->index};
}

/* The first file to hold a kind of record owns that kind. `*owner_file` is -1 until then. */
static inline bool is_from_owner(model *m, int32_t *owner_file, const etl_record *record) {
    if (*owner_file == record->file)
        return true;
    if (*owner_file < 0) {
        *owner_file = record->file;
        return true;
    }
    /* Several trackers may refuse the same record. */
    m->repeated_records += m->last_repeated != m->record_number;
    m->last_repeated = m->record_number;
    return false;
}

/* The head of an event that a tracker holds until it is whole. The tracker's own struct starts with one. */
struct pending_event {
    pending_event *older; /* The next in its pending_list, or among the spare events. */
    void (*deliver)(model *m, pending_event *event);
    int64_t ticks;
    uint64_t ip; /* The stack's first frame if the record tells it, and otherwise 0. */
    model_stack stack;
    uint32_t record_number;
    uint32_t serial;
    uint16_t cpu;
    uint8_t holds;       /* How many things it still waits for. */
    bool is_kernel_only; /* It gets no user half, since its thread was merely interrupted. */
    bool adopts_thread;  /* Its thread is a guess, which its stack corrects. */
};

enum { PENDING_SIZE = 128 };
#define CHECK_PENDING(type) _Static_assert(sizeof(type) <= PENDING_SIZE, #type " must fit in the pool's slots")

pending_event *pending_add_block(model *m);

/* An event of thread `t` with one hold, the caller's. What follows its head is not zeroed. NULL when out of memory. */
static inline void *pending_create(model *m, const etl_record *record, const thread *t,
                                   void (*deliver)(model *, pending_event *)) {
    pending_event *event = m->spare_events ? m->spare_events : pending_add_block(m);
    if (!event)
        return NULL;
    m->spare_events = event->older;
    *event = (pending_event){.deliver = deliver,
                             .ticks = record->ticks,
                             .stack = model_stack_of(m, t),
                             .record_number = m->record_number,
                             .cpu = record->cpu,
                             .holds = 1};
    return event;
}

/* Drops a hold. After the last one the event is delivered. Its memory is then used again, unless `deliver` holds it. */
static inline void pending_release(model *m, pending_event *event) {
    if (--event->holds)
        return;
    event->deliver(m, event);
    if (event->holds)
        return;
    event->older = m->spare_events;
    m->spare_events = event;
}

/* Adds a hold until the event's stack has come or cannot. `list` is the `fresh` of the event's thread, or of its CPU if
 * the record names no thread. The tracker must have asked for NEED_STACKS. */
void stacks_await(model *m, pending_list *list, pending_event *event);

/* pending_create() and stacks_await() for any record, whose thread it works out. The caller still has its hold. */
void *scheduler_hold_record(model *m, const etl_record *record, void (*deliver)(model *, pending_event *));

/* Gives up on the stacks that have not come. */
void stacks_flush(model *m);

/* Call it once every stack is settled and every process has its name. */
void stacks_warn_of_gaps(const model *m, warnings *w);

/* The hot kinds. An `admit` is like `wants`, and a `take` returns false if the payload is too short. */
bool stacks_admit(const model *m, const etl_record *record);
bool stacks_take(model *m, const etl_record *record);
bool samples_admit(model *m, const etl_record *record);
bool samples_take(model *m, const etl_record *record);
bool scheduler_take_switch(model *m, const etl_record *record);
bool scheduler_take_ready(model *m, const etl_record *record);

/* A ReadyThread event. The scheduler holds it until its thread runs, and dpcs.c until its DPC ends. */
struct pending_ready {
    pending_event head;
    struct pending_wakeup *wakeup; /* The one that it caused, or NULL. */
    pending_ready *next_in_dpc;
    uint64_t dpc_routine;
};

static inline model_ready ready_of(const pending_ready *ready) {
    return (model_ready){ready->head.ticks, ready->head.stack.thread, ready->head.cpu, ready->head.is_kernel_only};
}

/* `old` leaves and `next`, which may be NULL, enters. The scheduler still holds their ready events. */
void waits_take_switch(model *m, const etl_record *record, const thread *old, thread *next);

/* Gives a held event the stack in its record's header, if there is one. */
void own_stacks_take_item(model *m, const etl_record *record, pending_event *event);

void dpcs_await_routine(cpu_state *cpu, pending_ready *ready);

/* Releases the CPU's ready events. Those from `entry_ticks` on were made by `routine`. */
void dpcs_close(model *m, cpu_state *cpu, int64_t entry_ticks, uint64_t routine);

/* Whether its own record names the process beyond doubt. */
bool process_name_is_settled(const process *p);

/* Gives a process whose name is not ASCII its true one, if the trace has that. Call it after the pass. */
void process_name_restore(model *m, process *p);

/* picks_mark() remembers that the listener picked this record, and returns true. picks_take() then delivers it. */
bool picks_mark(model *m, const model_listener *listener, const etl_record *record);
void picks_take(model *m, const etl_record *record);

#endif
