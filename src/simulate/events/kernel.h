/* Writing the kernel's records, one call per payload. In every spec, zero means the default, and `ticks` counts from
 * the trace's start. */
#ifndef SIMULATE_EVENTS_KERNEL_H
#define SIMULATE_EVENTS_KERNEL_H

#include "etl/write/writer.h"

/* Why a process, thread, image or method is in the trace. */
typedef enum {
    PHASE_START,
    PHASE_END,
    PHASE_DC_START, /* It was there when the session started. */
    PHASE_DC_END,   /* It was still there when the session stopped. */
    PHASE_DEFUNCT,  /* Only a process can be defunct. */
} life_phase;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    life_phase phase;
    uint8_t version; /* The versions are 1 to 5. The default is 4, or 5 for a defunct process. */
    uint32_t pid;
    uint32_t parent_pid;
    int32_t exit_status; /* This is written only for a process that has ended. */
    uint32_t flags;
    bool no_sid;
    const char *name;
    const char *command_line; /* The default is the name. */
} process_spec;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    life_phase phase;
    uint8_t version; /* The versions are 1 to 4. The default is 3. */
    uint32_t pid;
    uint32_t tid;
    uint64_t start_address;
    const char *name;
} thread_spec;

typedef thread_spec thread_name_spec;

typedef enum { IMAGE_LAYOUT_V3, IMAGE_LAYOUT_V2, IMAGE_LAYOUT_V1, IMAGE_LAYOUT_V0 } image_layout;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    life_phase phase;
    image_layout layout;
    uint32_t pid; /* This is 0 for a kernel module. */
    uint64_t base;
    uint64_t size;
    uint32_t checksum;
    uint32_t timestamp;
    const char *path;
    /* If `pdb_name` is set, the image id and PDB records of a merged trace come first. */
    const char *pdb_name;
    guid pdb_guid;
    uint32_t pdb_age;
} image_spec;

void write_process(etl_writer *writer, const process_spec *spec);
void write_thread(etl_writer *writer, const thread_spec *spec);
void write_thread_name(etl_writer *writer, const thread_name_spec *spec);
void write_image(etl_writer *writer, const image_spec *spec);

/* Scheduling. */

enum { SWITCH_STATE_READY = 1, SWITCH_STATE_RUNNING = 2, SWITCH_STATE_TERMINATED = 4, SWITCH_STATE_WAITING = 5 };

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    uint8_t version; /* The versions are 2 to 5. The default is 4. */
    uint32_t from;
    uint32_t to;
    value_list counters; /* These are the CPU's running totals. */
    uint64_t pebs_index;
    uint8_t cstate;
    uint8_t state; /* The old thread's state defaults to waiting, or running for the idle thread. */
    uint8_t wait_reason;
    int8_t old_priority;
    int8_t new_priority;
    value_list stack; /* The new thread's stack is written as by write_stack_halves(). */
    uint32_t pid;     /* The stack's records name this process. */
} switch_spec;

typedef struct {
    int64_t ticks;
    uint32_t from;
    uint8_t state; /* The default is waiting. */
    uint8_t wait_reason;
} compact_switch;

/* Each entry takes the smallest form that holds it. A batch has room for 16 threads, and steps below 2^30 ticks. */
typedef struct {
    int64_t ticks; /* The batch was closed at this time. */
    uint16_t cpu;
    struct {
        const compact_switch *items;
        size_t count;
    } switches;
    int64_t start_ticks; /* The first step counts from here. The default is the first entry's time. */
} switch_batch_spec;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    uint32_t tid;
    bool from_dpc;
    uint32_t by_pid; /* These name the running thread, whose stack it is. */
    uint32_t by_tid;
    value_list stack;
} ready_spec;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    value_list sources;      /* These are the ids of the counters, in order. */
    int64_t last_good_ticks; /* If it is set, the last counter was disturbed then. */
} counter_status_spec;

void write_counter_status(etl_writer *writer, const counter_status_spec *spec);
void write_switch(etl_writer *writer, const switch_spec *spec);
void write_switch_batch(etl_writer *writer, const switch_batch_spec *spec);
void write_ready(etl_writer *writer, const ready_spec *spec);

/* Samples and DPCs. */

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    uint16_t source; /* 0 gives a Timer sample, any other a counter sample. */
    uint32_t tid;
    uint64_t ip; /* The default is the stack's first frame. */
    bool in_dpc;
    bool in_interrupt;
    bool as_counter;  /* It makes source 0 a counter sample too. */
    value_list stack; /* The stack is written as by write_stack_halves(). */
    uint32_t pid;     /* The stack's records name this process. */
} sample_spec;

typedef struct {
    int64_t ticks; /* The routine ended at this time. */
    uint16_t cpu;
    uint16_t hook; /* The default is HOOK_DPC. Other kinds of DPC or interrupt work too. */
    int64_t entry_ticks;
    uint64_t routine;
    uint16_t vector;
} dpc_spec;

void write_sample(etl_writer *writer, const sample_spec *spec);
void write_dpc(etl_writer *writer, const dpc_spec *spec);

/* Stacks. */

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    int64_t event_ticks; /* The default is `ticks`. */
    uint32_t pid;
    uint32_t tid;
    value_list frames;   /* The innermost frame is first. */
    uint64_t kernel_key; /* One of the keys may stand for the frames. */
    uint64_t user_key;
} stack_spec;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    uint16_t hook; /* The default is HOOK_STACK_KEY_DROPPED. The RUNDOWN and CREATED hooks work too. */
    uint64_t key;
    value_list frames;
} stack_key_spec;

/* Writes one record, whatever the frames are. */
void write_stack(etl_writer *writer, const stack_spec *spec);

/* Writes one record for the leading kernel frames and one for the rest, but none for a half that is empty. */
void write_stack_halves(etl_writer *writer, const stack_spec *spec);

void write_stack_key(etl_writer *writer, const stack_key_spec *spec);

/* The machine and the session. */

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    const char *computer_name;
} cpu_config_spec;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    uint32_t index;
    const char *brand;
} processor_spec;

void write_cpu_config(etl_writer *writer, const cpu_config_spec *spec);
void write_processor(etl_writer *writer, const processor_spec *spec);

#endif
