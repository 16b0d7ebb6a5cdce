/* Processes and threads. Windows reuses their ids, so each life of an id is an instance of its own. Names, and even a
 * thread's process, may be learned only at the trace's end: add up by `index`, and read the rest afterwards. */
#ifndef MODEL_IDENTITY_H
#define MODEL_IDENTITY_H

#include "base/buffer.h"
#include "base/dict.h"
#include "base/id_map.h"
#include "etl/record.h"
#include "model/address_space.h"

#define NO_TICKS INT64_MIN

enum { SYSTEM_PID = 4 };

/* "[unknown]" */
extern const char unknown_name[];

/* One life of an id. */
typedef struct instance {
    struct instance *earlier;
    struct instance *later;
    int64_t since_ticks; /* When the id came to mean this one. */
    int64_t start_ticks; /* NO_TICKS if the trace has no such record. */
    int64_t end_ticks;
} instance;

typedef struct process {
    instance life;
    uint32_t index;
    uint32_t pid;        /* ETL_NO_ID for "[interrupts]", and for the process of threads that nothing describes. */
    uint32_t parent_pid; /* ETL_NO_ID if unknown. */
    uint32_t exit_status;
    const struct process *parent; /* NULL if unknown. */
    const char *name;             /* "[unknown]" if the trace does not say. */
    const char *command_line;     /* NULL if unknown. */
    const char *role;             /* NULL unless it is a Chromium process. */
    bool is_described;            /* The trace has a process record for it. */
    bool has_garbled_name;        /* That record's name is not UTF-8, or has a ? for some character. */
    uint32_t epoch;               /* The epoch of the last change to its code. */
    address_space images;
    address_space methods;
} process;

typedef struct pending_event pending_event;
typedef struct pending_ready pending_ready;

typedef struct {
    pending_event *newest;
    uint32_t count;
} pending_list;

/* A sample that waits for no stack, only for its thread's next sample. */
typedef struct {
    int64_t ticks;
    uint64_t ip;
    uint32_t epoch;
    uint32_t period;
    uint16_t cpu;
    bool is_held;
} held_sample;

typedef struct {
    instance life;
    uint32_t index;
    uint32_t tid;     /* 0 is the idle thread, of which each CPU has its own. */
    process *process; /* Never NULL. */
    const char *name; /* Its last one, or "". */
    bool was_renamed;

    /* The trackers use the rest during the pass. */
    bool is_switched_out;
    bool has_final_ready;
    int64_t switched_out_ticks;
    int64_t switch_ticks; /* The last two distinct times at which any CPU switched it in or out. */
    int64_t earlier_switch_ticks;
    pending_ready *ready;
    pending_list fresh;     /* Events whose stack may yet come. */
    pending_list waiting;   /* Events with a kernel half, whose user half may yet come. */
    int64_t given_up_ticks; /* The newest event in `waiting` when some were last dropped from it to make room. */
    uint32_t given_up_count;
    held_sample last_sample;
} thread;

static inline bool thread_is_idle(const thread *t) {
    return t->process->pid == 0;
}

/* When memory runs out, lookups give the unknown thread or process, never NULL. */
typedef struct {
    ARRAY(process *) processes;
    ARRAY(thread *) threads; /* The real thread takes a placeholder's slot, so its `index` may differ. */
    id_map process_by_pid;
    id_map thread_by_tid;
    process *unknown_process;
    process *idle_process;
    thread *unknown_thread;
    thread *interrupts_thread; /* It and its process, "[interrupts]", have no ids. They get the work of idle CPUs. */
    dict stand_ins;            /* See model_named_thread(). From the indexes of a thread and a process to a thread. */
    dict strings;
    buffer scratch;
    arena memory;
} identities;

/* Converts text to UTF-8 and keeps one copy for the model's life. It gives "" when out of memory. */
const char *keep_text(identities *ids, void (*convert)(buffer *, byte_span), byte_span text);

/* An instance that no id leads to: a CPU's idle thread, or a placeholder. */
thread *identities_add_thread(identities *ids, uint32_t tid, process *owner);

/* A new life of the id from `ticks` on, in the unknown process. */
thread *identities_start_thread(identities *ids, uint32_t tid, int64_t ticks);

thread *identities_first_sight(identities *ids, uint32_t tid);

/* Who holds the id now. The first sight of one makes an instance. `tid` is not 0. */
static inline thread *identities_thread(identities *ids, uint32_t tid) {
    thread *found = id_map_get(&ids->thread_by_tid, tid);
    return found ? found : identities_first_sight(ids, tid);
}

process *identities_process(identities *ids, uint32_t pid);

/* After the pass: who held the id at that time. NULL if the trace never shows the id. Fastest as time moves on. */
const thread *identities_thread_at(identities *ids, uint32_t tid, int64_t ticks);
const process *identities_process_at(identities *ids, uint32_t pid, int64_t ticks);

/* Sets `role`: browser, renderer, extension, gpu-process, crashpad, a utility's subtype, or whatever --type says. */
void roles_assign(identities *ids);

#endif
