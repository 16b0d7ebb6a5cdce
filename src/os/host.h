/* The machine that is being recorded, as one table of calls. The recorder reaches it in no other way, so tests can put
 * a stand-in behind it. They do so by linking their own os_host_get(); a shipped program has no way to. */
#ifndef OS_HOST_H
#define OS_HOST_H

#include "os/elevation.h"
#include "os/etw.h"
#include "os/perf.h"
#include "os/process.h"

typedef struct {
    uint32_t os_major;
    uint32_t os_minor;
    uint32_t os_build;
    bool is_elevated;
    bool is_wine;
    bool is_arm;
    bool is_translated;  /* This program was built for another processor, and Windows translates it. */
    char computer[64];   /* "" if unknown. */
    char processor[64];  /* "" if unknown. */
    char hypervisor[16]; /* Its vendor. "" if none shows. */
    uint32_t cpu_count;
    uint8_t efficiency_class[OS_MAX_CPUS]; /* 0 is the most frugal. */
} os_machine;

typedef struct {
    uint64_t cycles;
    uint32_t switches;
} os_thread_counts;

typedef void os_volume_visitor(void *context, const char *nt_prefix, const char *path);

typedef struct {
    /* Without ETW, only `perf`, `describe_machine` and the calls from `now_s` on are set. */
    bool has_etw;
    const os_perf *perf;           /* NULL except on Linux. */
    const os_elevation *elevation; /* NULL except on Windows. */

    /* Windows' calls of nearly the same names. Each returns a Win32 code, ETW_NOT_IMPLEMENTED if it is missing. */
    uint32_t (*start_trace)(uint64_t *session, const uint16_t *name, etw_properties *properties);
    uint32_t (*control_trace)(uint64_t session, const uint16_t *name, etw_properties *properties, uint32_t control);
    uint32_t (*query_all_traces)(etw_properties **each, uint32_t capacity, uint32_t *count);
    uint32_t (*set_information)(uint64_t session, uint32_t info_class, void *data, uint32_t size);
    uint32_t (*query_information)(uint64_t session, uint32_t info_class, void *data, uint32_t size, uint32_t *needed);
    uint32_t (*enable_trace)(uint64_t session, const guid *provider, uint32_t control, uint8_t level, uint64_t keywords,
                             uint32_t timeout_ms, etw_enable_parameters *parameters);
    uint32_t (*enumerate_providers)(void *data, uint32_t *size);
    uint32_t (*get_manifest_event)(const guid *provider, const etw_event_descriptor *event, void *data, uint32_t *size);
    uint32_t (*event_register)(const guid *provider, uint64_t *handle);
    uint32_t (*event_set_traits)(uint64_t handle, void *traits, uint32_t size);
    uint32_t (*event_write)(uint64_t handle, const etw_event_descriptor *event, uint32_t count, etw_event_data *data);
    uint32_t (*event_unregister)(uint64_t handle);
    uint32_t (*enable_profiling_privilege)(void);

    /* A thread makes all three calls for itself. */
    uint32_t (*enable_thread_profiling)(void **handle);
    uint32_t (*read_thread_profiling)(void *handle, os_thread_counts *out);
    uint32_t (*disable_thread_profiling)(void *handle);

    void (*describe_machine)(os_machine *out);

    /* A folder that only administrators can use. It is made if `create` is set, and need not exist otherwise. */
    etwperf_error *(*private_folder)(arena *memory, bool create, const char **out);

    /* What this user may still write on the disk of a file's folder. False if unknown. */
    bool (*free_bytes)(const char *path, uint64_t *out);

    /* The file's path from the root, as ETW wants it. NULL when out of memory. */
    const char *(*full_path)(arena *memory, const char *path);

    /* Where each local prefix of the kernel's paths leads: \Device\HarddiskVolume3 to C:, and \SystemRoot. */
    void (*list_volumes)(os_volume_visitor *visit, void *context);

    /* Whether the process has loaded a file of this name. False if we may not look. */
    bool (*has_module)(uint32_t pid, const char *name);

    /* Runs for a moment on every CPU. Counters are read only at a context switch, and a busy CPU may have none. */
    void (*switch_every_cpu)(void);

    /* On a new thread, runs a loop of exactly two instructions, one of them a branch. */
    etwperf_error *(*run_known_loop)(uint32_t iterations, uint32_t *tid);

    /* As in os/system.h and os/process.h. */
    double (*now_s)(void);
    const char *(*find_program)(arena *memory, const char *name);
    etwperf_error *(*launch)(const os_launch *launch, os_child *out);
    etwperf_error *(*resume)(os_child *child);
    void (*wait)(os_child *child, double seconds);
    void (*release)(os_child *child, bool end_it);
    void (*list_processes)(void (*visit)(void *context, uint32_t pid, const char *name), void *context);
    uint64_t (*process_birth)(uint32_t pid);
    uint32_t (*process_id)(void);
    os_interruption (*interruption)(void);
    void (*set_exit_guard)(void (*clean_up)(void *context), void *context);
} os_host;

/* The members that are the same on every system. It needs os/system.h. */
#define OS_HOST_PROCESS_CALLS \
    .now_s = os_monotonic_s, .find_program = os_program_find, .launch = os_child_launch, .resume = os_child_resume, \
    .wait = os_child_wait, .release = os_child_release, .list_processes = os_process_list, \
    .process_birth = os_process_birth, .process_id = os_process_id, .interruption = os_interruption_state, \
    .set_exit_guard = os_exit_guard_set

/* Never NULL. Its source file defines nothing else, so that tests can link their own. */
const os_host *os_host_get(void);

#endif
