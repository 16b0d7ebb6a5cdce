/* What the demo simulates: a browser, the desktop, a chatty tray program that makes the browser hang,
 * and a video encoder that comes and goes. */
#ifndef SIMULATE_DEMO_SCENE_H
#define SIMULATE_DEMO_SCENE_H

#include "etl/write/writer.h"

enum { DEMO_CPUS = 4, DEMO_MHZ = 3000, DEMO_DURATION_MS = 4000 };
enum { DEMO_FUNCTION_SIZE = 0x200, DEMO_FIRST_RVA = 0x1000, DEMO_MODULE_SIZE = 0x40000 };

typedef enum {
    DEMO_KERNEL,
    DEMO_NTDLL,
    DEMO_CHROME,
    DEMO_DWM,
    DEMO_TRAY,
    DEMO_ENCODER,
    DEMO_MODULE_COUNT
} demo_module_id;

typedef struct {
    const char *pdb_name;
    const char *path;
    uint64_t base;
} demo_module;

/* The functions form a call tree, in the order of an indented list. Every name is unique. */
typedef struct {
    uint8_t depth;
    demo_module_id module;
    const char *name;
    uint16_t instructions_per_100_cycles;
    uint16_t misses_per_1000_branches;
    uint16_t cache_misses_per_10000_instructions;
} demo_function;

typedef struct {
    uint32_t pid;
    uint32_t parent_pid;
    const char *name;
    const char *command_line;
    demo_module_id module;
    uint32_t start_ms; /* Both times are 0 for a process that lives through the whole trace. */
    uint32_t end_ms;
} demo_process;

/* A thread sleeps, is woken, works for about `burst_us`, wakes others and sleeps again. */
typedef struct {
    uint32_t pid;
    uint32_t tid;
    const char *name;
    const char *waits_in;
    uint32_t period_us; /* This is 0 if only other threads wake it. */
    bool on_vsync;      /* The period is that of a device, not of a timer. */
    uint32_t burst_us;
    uint32_t wakes[2];
    const char *work[4]; /* It picks among these at random. */
    uint32_t phase_ms;   /* If this is not 0, the next two fields apply from that time on. */
    uint32_t later_burst_us;
    const char *later_work[4];
    uint32_t
        hang_ms; /* If this is not 0, it then asks the thread `hangs_on` for something, and waits for the answer. */
    uint32_t hangs_on;
    const char *hangs_in;
    const char *reads; /* It reads this file ahead while it works. */
} demo_thread;

enum { DEMO_MAX_FUNCTIONS = 64, DEMO_PROCESS_COUNT = 7, DEMO_THREAD_COUNT = 12 };

extern const demo_module demo_modules[DEMO_MODULE_COUNT];
extern const demo_function demo_functions[DEMO_MAX_FUNCTIONS]; /* The list ends at the first without a name. */
extern const demo_process demo_processes[DEMO_PROCESS_COUNT];
extern const demo_thread demo_threads[DEMO_THREAD_COUNT];

static inline guid demo_pdb_guid(demo_module_id module) {
    return (guid){0xDE300000u + module, 0x51A1, 0x4000, {0x80, 's', 'i', 'm', 'u', 'l', 'a', 't'}};
}

static inline uint32_t demo_function_rva(const demo_function *function) {
    return DEMO_FIRST_RVA + (uint32_t)(function - demo_functions) * DEMO_FUNCTION_SIZE;
}

/* Adds every record of the scene. The writer's clock runs at 10 MHz. */
void demo_simulate(etl_writer *writer);

#endif
