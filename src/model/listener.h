/* What the model hands to an analysis. Everything is borrowed for the length of the call. */
#ifndef MODEL_LISTENER_H
#define MODEL_LISTENER_H

#include "events/activity.h"
#include "model/identity.h"

/* A stack as it stood at one moment. It has no padding, so it can be part of a key; such keys belong in a stack_tally.
 * Only a listener that asked for stacks gets halves, and only one that asked for modules gets an epoch. */
typedef struct {
    uint32_t kernel; /* Ids of halves in the model's stack store; 0 for none. */
    uint32_t user;
    uint32_t epoch;
    uint32_t thread; /* For model_thread(), after the pass. */
} model_stack;

/* Who made a thread ready. */
typedef struct {
    int64_t ticks;
    uint32_t thread; /* For model_thread(), after the pass: whoever ran on `cpu`. Its tid is ETL_NO_ID if unknown. */
    uint16_t cpu;
    bool is_dpc; /* A DPC did it, and `thread` was merely interrupted. */
} model_ready;

/* A waker is the index of a thread, or one of these. */
#define WAKER_NONE UINT32_MAX
#define WAKER_DPC (UINT32_MAX - 1)

static inline uint32_t model_waker_of(const model_ready *ready) {
    if (!ready)
        return WAKER_NONE;
    return ready->is_dpc ? WAKER_DPC : ready->thread;
}

typedef enum {
    SLICE_COUNTED,      /* It counts for time and counters. */
    SLICE_NO_COUNTERS,  /* It counts for time only, since one end lacks counters. */
    SLICE_COUNTER_FELL, /* It counts for time only. */
    SLICE_BROKEN,       /* It counts for nothing. */
    SLICE_NONE,         /* This is the CPU's first switch. */
} slice_status;

enum { NO_CSTATE = -1 };

/* A context switch, and the slice of `old_thread` that it ends. */
typedef struct {
    int64_t ticks;
    int64_t slice_start_ticks; /* At most `ticks`. */
    const thread *old_thread;
    const thread *new_thread; /* NULL for a CPU's last compact switch. */
    const model_ready *ready; /* Of `new_thread`. NULL if there is none, or nobody needs wakers. */
    slice_status status;
    uint16_t cpu;
    int16_t cstate;                      /* Of a wakeup, or NO_CSTATE. */
    bool is_wakeup;                      /* From the idle thread to any other. */
    uint8_t counter_count;               /* 0 unless SLICE_COUNTED. */
    uint64_t counters[ETL_MAX_COUNTERS]; /* Their rise in the slice, by slot; model_counter_name() names them. */
} model_switch;

typedef struct {
    int64_t ticks;
    uint64_t ip;
    model_stack stack;
    uint32_t period; /* Its source and interval: for model_period(), after the pass. */
    uint16_t cpu;
} model_sample;

typedef struct {
    int64_t ticks;
    model_stack woken;        /* Where the thread had been waiting. */
    model_stack waker;        /* This is zeros without `ready`. A DPC has no user half. */
    const model_ready *ready; /* NULL if there is none. */
    uint64_t dpc_routine;     /* 0 if unknown. */
    int64_t wait_ticks;       /* From switch-out to ready; negative if unknown. */
    int64_t ready_ticks;      /* From ready to switch-in; negative if unknown. */
    uint16_t cpu;
    int16_t cstate;
} model_wakeup;

typedef enum {
    WAIT_ENDED,
    WAIT_OPEN, /* The trace's end cut it off. */
    WAIT_LOST, /* The switch that ended it is missing. It ended some time before `end_ticks`. */
} wait_status;

/* A thread's time between leaving a CPU and getting one again. */
typedef struct {
    int64_t start_ticks;
    int64_t ready_ticks; /* It was blocked until then, and could have run from then on. */
    int64_t end_ticks;
    model_stack stack; /* That of the switch-in. */
    model_ready waker;
    bool has_waker;
    uint8_t status;  /* wait_status */
    uint16_t reason; /* wait_reason */
    uint16_t cpu;    /* The one that it got, or else the one that it left. */
} model_wait;

/* One run of a DPC or an interrupt routine. */
typedef struct {
    int64_t entry_ticks;
    int64_t ticks;
    uint64_t routine;
    model_stack stack; /* It has no frames. With NEED_RUNNING_THREADS, its thread is the one that was interrupted. */
    uint16_t cpu;
    bool is_dpc;
} model_interrupt;

typedef enum { IO_READ, IO_WRITE, IO_HARD_FAULT } io_kind;

typedef struct {
    int64_t ticks;          /* When it completed. */
    int64_t response_ticks; /* It is negative if unknown. */
    model_stack stack;      /* The issuer's. */
    uint32_t file;          /* For model_file_path(), after the pass. */
    uint32_t disk;          /* A hard fault has none. */
    uint32_t bytes;
    uint8_t kind; /* io_kind */
} model_io;

typedef struct {
    const char *name; /* It lasts as long as the model. */
    const char *text; /* It may be NULL. */
    int64_t start_ticks;
    int64_t end_ticks; /* NO_TICKS for an instant. */
    uint32_t thread;
    uint64_t operations; /* A benchmark's span says how many it ran. Otherwise this is 0. */
} model_mark;

extern const char ui_delay_name[];

enum {
    NEED_IDLE_SAMPLES = 1, /* Without it, samples of the idle thread may be skipped. */
    NEED_MODULES = 2,      /* Addresses will be looked up. */
    NEED_SAMPLE_STACKS = 4,
    NEED_WAKERS = 8, /* Implied by `on_wakeup`. */
    NEED_WAKEUP_STACKS = 16,
    NEED_KERNEL_PEEKS = 32,    /* `peek` sees kernel records too. */
    NEED_RUNNING_THREADS = 64, /* A record that names no thread will be given to the one that was running. */
    NEED_IO_STACKS = 128,
    NEED_LINES = 1 << 15, /* Source lines will be looked up, for which .NET code needs its IL maps. */
};

/* Any callback may be NULL. A listener may get more than it asked for, if another asked. */
typedef struct {
    void *context;
    unsigned needs;
    /* Switches come in time order. */
    void (*on_switch)(void *context, const model_switch *event);
    /* These two wait for stack records, so they come out of order. */
    void (*on_sample)(void *context, const model_sample *event);
    void (*on_wakeup)(void *context, const model_wakeup *event);
    /* Waits come as they end, without frames. Those that the trace's end cuts off come last. */
    void (*on_wait)(void *context, const model_wait *event);
    /* Gets the same waits with their stacks, so they come out of order. */
    void (*on_wait_with_stack)(void *context, const model_wait *event);
    void (*on_interrupt)(void *context, const model_interrupt *event);
    /* With NEED_IO_STACKS these come out of order. */
    void (*on_io)(void *context, const model_io *event);
    /* Gets instants and UI delays as they end. Other spans go by their events' names; see query/marks.h. */
    void (*on_mark)(void *context, const model_mark *event);
    /* Sees each record without a hook id once, in no order across CPUs. It picks the record by returning true. */
    bool (*peek)(void *context, const etl_record *record);
    /* Gets what this listener picked, in time order. */
    void (*on_record)(void *context, const etl_record *record);
    /* Gets the same records with their thread and stack, if any, so they come out of order. The thread is the one
     * that was sampled or switched in, and otherwise the one that was running. */
    void (*on_record_with_stack)(void *context, const etl_record *record, const model_stack *stack);
} model_listener;

#endif
