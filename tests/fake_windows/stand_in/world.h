/* The stand-in's state, shared by its files. */
#ifndef FAKE_WINDOWS_STAND_IN_WORLD_H
#define FAKE_WINDOWS_STAND_IN_WORLD_H

#include "etl/write/writer.h"
#include "fake_windows/stand_in/stand_in.h"

#include <stdlib.h>

enum { FLAG_SYSCALL = 0x80, BUILD_24H2 = 26100 };
enum { MAX_WORLD_SOURCES = 24, MAX_SESSIONS = 12, MAX_PROVIDERS = 8, MAX_LIVING = 8, TICKS_PER_MS = 10000 };

/* What the clock read when the test began: an hour after the boot. */
#define FIRST_TICKS INT64_C(36000000000)

typedef enum {
    EVENT_TIME,
    EVENT_CYCLES,
    EVENT_INSTRUCTIONS,
    EVENT_BRANCHES,
    EVENT_BRANCH_MISSES,
    EVENT_CACHE_REFERENCES,
    EVENT_CACHE_MISSES,
    EVENT_NEVER,
    EVENT_KINDS,
} event_kind;

typedef struct {
    uint32_t id;
    const char *name;
    event_kind event;
} source_row;

typedef struct {
    const char *processor;
    uint32_t selectable;
    uint32_t general_counters;
    const source_row *sources; /* Up to one without a name. */
} machine_model;

typedef struct {
    guid id;
    uint8_t level;
    uint64_t keywords;
} enabled_provider;

typedef struct {
    bool is_running;
    bool is_of_other_tool;
    uint32_t pid; /* That started it, if the product did. */
    uint64_t handle;
    char name[128];
    char file[1024];
    uint32_t mode;
    uint32_t buffer_kb;
    uint32_t max_file_mb;
    uint32_t mask[8];
    uint16_t stack_hooks[256];
    size_t stack_hook_count;
    uint32_t counted[16];
    size_t counted_count;
    bool has_counting_events;
    uint16_t counting_hooks[4];
    size_t counting_hook_count;
    enabled_provider providers[MAX_PROVIDERS];
    size_t provider_count;
    int64_t start_ticks;
    os_file *out;
    etl_writer *writer; /* NULL if it writes nothing. */
} session;

typedef struct {
    uint32_t pid; /* 0 if it does not exist. */
    uint32_t parent_pid;
    const char *name;
    uint32_t instructions_per_ms;
    uint32_t instructions_per_branch;
    uint16_t cpu;
    uint32_t ms_left;
    bool is_runnable;
} task;

/* The later ones take a CPU from the earlier. */
enum { TASK_SERVER, TASK_RECORDER, TASK_HELPER, TASK_APP, TASK_COUNT };

typedef struct {
    uint32_t running_tid;
    uint64_t totals[EVENT_KINDS];
    uint64_t since_sample[MAX_WORLD_SOURCES];
} cpu_state;

/* What outlives a process. */
typedef struct {
    session sessions[MAX_SESSIONS];
    uint32_t intervals[MAX_WORLD_SOURCES];
    uint32_t sampled[16];
    size_t sampled_count;
} kernel_state;

typedef struct {
    stand_in_settings settings;
    const machine_model *model;
    kernel_state kernel;
    uint32_t expected_intervals[MAX_WORLD_SOURCES];
    uint64_t next_handle;

    uint32_t now_ms;
    cpu_state cpus[STAND_IN_CPUS];
    task tasks[TASK_COUNT];
    unsigned runs;

    uint32_t pid; /* The product's. */
    uint32_t living_pids[MAX_LIVING];
    bool has_privilege;
    bool provider_is_registered;
    guid registered_provider;
    os_interruption interruption;
    void (*exit_guard)(void *context);
    void *exit_guard_context;
    unsigned calls;
    stand_in_stop last_stop;
    unsigned precompiled_methods_of_others;

    /* Of the thread that calls the product. */
    uint64_t own_cycles;
    uint32_t own_switches;
    bool is_profiled;
    uint16_t losing_hook;
    unsigned records_until_loss;

    kernel_state at_kill;
    buffer undo_at_kill;
    const char *undo_path_at_kill;

    const char *folder;
    const char *private_folder;
    const char *app_path;
    const char *symbol_path;
    buffer prompt;
    buffer faults;
    buffer leftovers;
    arena memory;
} world_state;

extern world_state world;

static inline int64_t world_ticks(void) {
    return FIRST_TICKS + (int64_t)world.now_ms * TICKS_PER_MS;
}

/* world.c */

/* Counts a call, and does what the settings plan for it. True if it is to fail. */
bool world_call_fails(void);

/* Notes a fault unless the product's undo list is on disk. */
void world_require_undo_list(const char *change);

/* -1 if the machine lacks it. */
int source_index(uint32_t id);

/* machines.c */

const machine_model *machine_model_of(machine_kind kind);

/* The file and symbols of app.exe. */
enum { APP_IMAGE_SIZE = 0x3000, APP_CHECKSUM = 0x1234, MAIN_RVA = 0x1000, HOT_LOOP_RVA = 0x1100, PARSE_RVA = 0x1200 };
void app_files_write(void);

/* kernel.c: what happens on the machine, and what sessions log of it. */

bool session_has_flag(const session *s, uint32_t word_0_bit, uint32_t word_1_bit);
bool session_samples_timer(const session *s);
bool session_samples_counters(const session *s);
void session_open_file(session *s);
void session_end(session *s);
void task_start(int index, task description);
void task_end(int index);
void kernel_step(void);
void kernel_switch_every_cpu(void);
void kernel_log_user_event(const guid *provider, etl_record_spec record);

void kernel_log_system_call(uint16_t cpu, uint16_t hook);

extern const guid manifest_provider;

/* runtimes.c: what .NET and JavaScript log. `pids` is the filter of an enabling call, and empty if it has none. */

#define JIT_ADDRESS UINT64_C(0x7ff800001000)

void runtimes_hear_enabling(session *s, const guid *provider, uint32_t control, uint64_t keywords, byte_span pids);
void runtimes_log_exit(session *s, const task *t);

/* etw_information.c: whether a sampled source got a counter on this CPU. */
bool source_has_counter(uint32_t source, uint16_t cpu);

/* elevation.c */

extern const os_elevation simulated_elevation;

/* Whether the call comes from the elevated copy that --elevate starts. */
bool world_is_elevated_copy(void);

/* own_thread.c: the thread that calls the product. */

/* Whether the test has asked for this record to be lost. */
bool own_thread_loses(uint16_t cpu, uint16_t hook);

void own_thread_write_event(const guid *provider, etl_record_spec record);
uint32_t fake_enable_thread_profiling(void **handle);
uint32_t fake_read_thread_profiling(void *handle, os_thread_counts *out);
uint32_t fake_disable_thread_profiling(void *handle);

/* etw_sessions.c, etw_information.c and etw_providers.c: the functions of advapi32 and tdh. */

session *session_with_handle(uint64_t handle);
session *session_with_name(const char *name);
session *session_add(const char *name);

uint32_t fake_start_trace(uint64_t *handle, const uint16_t *name, void *properties);
uint32_t fake_control_trace(uint64_t handle, const uint16_t *name, void *properties, uint32_t control);
uint32_t fake_query_all_traces(void *blocks, uint32_t capacity, uint32_t *count);
uint32_t fake_set_information(uint64_t handle, uint32_t info_class, void *data, uint32_t size);
uint32_t fake_query_information(uint64_t handle, uint32_t info_class, void *data, uint32_t size, uint32_t *needed);
uint32_t fake_enable_trace(uint64_t handle, const void *provider, uint32_t control, uint8_t level, uint64_t keywords,
                           const void *parameters);
uint32_t fake_enumerate_providers(void *data, uint32_t *size);
uint32_t fake_get_manifest_event(const void *provider, const void *event, void *data, uint32_t *size);
uint32_t fake_event_register(const void *provider, uint64_t *handle);
uint32_t fake_event_set_information(uint64_t handle, uint32_t info_class, const void *data, uint32_t size);
uint32_t fake_event_write(uint64_t handle, const void *event, uint32_t count, const void *data);
uint32_t fake_event_unregister(uint64_t handle);

/* What a failing call returns: ERROR_GEN_FAILURE. */
enum { INJECTED_FAILURE = 31 };

/* posix/bind.c or windows/bind.c: fills in the members that stand for ETW's functions. */
void stand_in_bind_etw(os_host *host);

#endif
