/* A simulated Windows machine behind os_host. It refuses what Windows is documented to refuse, accepts in silence what
 * Windows accepts, and its sessions write real .etl files. It knows ETW's structures only as offsets, and shares no
 * declaration of them with the product.
 *
 * Linking it replaces os_host_get(). On Windows the real back end stays in the path, down to the functions of advapi32.
 *
 * Time moves in steps of 1 ms, and only while the product waits. There are four CPUs; on a hybrid machine 0 and 1 are
 * P-cores. These run, each with one thread whose tid is its pid + 4:
 *
 *     app.exe     any command    100 ms on CPU 0, or on the first that it is pinned to; it exits with `exit_status`
 *     helper.exe  its child      the first 50 ms of that, on CPU 3, or on the last that it is pinned to
 *     server.exe  was there      all the time on CPU 1, unless one of the others takes it; it never switches by itself
 *
 * Three steps in four are spent in hot_loop and the fourth in parse_input, both called by main. server.exe runs code
 * that no file holds, which .NET and JavaScript both claim: as a compiled method, or as a ReadyToRun one. */
#ifndef FAKE_WINDOWS_STAND_IN_STAND_IN_H
#define FAKE_WINDOWS_STAND_IN_STAND_IN_H

#include "base/buffer.h"
#include "os/host.h"

/* Events in each millisecond, at 3 GHz. app.exe has an IPC of 2, helper.exe of 1 and server.exe of 0.5. */
enum {
    CYCLES_PER_MS = 3000000,
    APP_INSTRUCTIONS_PER_MS = 6000000,
    HELPER_INSTRUCTIONS_PER_MS = 3000000,
    SERVER_INSTRUCTIONS_PER_MS = 1500000,
    INSTRUCTIONS_PER_BRANCH = 5,
    BRANCHES_PER_MISS = 50,
    INSTRUCTIONS_PER_CACHE_REFERENCE = 100,
    CACHE_REFERENCES_PER_MISS = 10,
};

enum { STAND_IN_CPUS = 4, APP_MS = 100, HELPER_MS = 50, FIRST_APP_PID = 5000, SERVER_PID = 700 };

typedef enum { MACHINE_INTEL, MACHINE_HYBRID, MACHINE_AMD, MACHINE_OLD_AMD, MACHINE_ARM, MACHINE_VIRTUAL } machine_kind;

/* Zero is an elevated terminal on a healthy Windows 11. A test may change these at any time. */
typedef struct {
    machine_kind kind;
    uint32_t build; /* 22631 */
    bool is_not_elevated;
    bool declines_prompt;    /* The user says no to UAC. */
    unsigned link_breaks_at; /* From this message on, an elevated copy finds its caller gone. */
    /* On Windows: --elevate starts a real process, which has a simulated machine of its own, and a real command. */
    bool elevates_for_real;
    bool lacks_privilege;
    bool lacks_thread_profiling;
    bool counters_stay_zero;
    bool writes_no_file; /* As Wine. */
    bool writes_garbage;
    bool overcounts;              /* By a fifth. */
    uint32_t counters_of_drivers; /* Held by something other than ETW. */
    bool drivers_spare_p_cores;   /* They hold those only on CPUs 2 and 3. */
    bool owners_lack_sources;     /* Who samples a counter is told, but not for which source. */
    bool is_translated;           /* The product's code takes three instructions for each of its own. */
    uint32_t stop_ms;             /* Every stop of the product's takes this long, while the session goes on logging. */
    uint32_t inventory_ms;        /* A stop that logs the machine's inventory takes this much longer. */
    uint32_t events_lost;
    bool other_session_is_full; /* So only independent sessions get user-mode events. */
    uint32_t free_mb;           /* 100,000 */
    uint32_t interval_rounded;  /* If not 0, intervals are kept as multiples of it. */
    int exit_status;
    uint32_t app_ms;         /* APP_MS */
    uint32_t extra_ms_a_run; /* Each run of app.exe lasts this much longer than the one before. */
    uint32_t server_exits_ms;
    bool server_is_precompiled;
    bool v8_lists_as_loads;
    bool app_ignores_ctrl_c;
    uint32_t hidden_pid; /* A process that not even an administrator may look at has this pid. */

    /* Calls are counted from 1. */
    unsigned failing_call;
    uint32_t failing_class; /* While not 0, setting this information class fails. */
    unsigned interrupted_call;
    uint32_t interrupted_ms;
    bool console_closes; /* In place of Ctrl-C. */
    unsigned killed_call;
} stand_in_settings;

/* Makes a new machine, with its files in `folder`, which exists. It returns the live settings. */
stand_in_settings *stand_in_boot(const char *folder, const stand_in_settings *settings);

/* Frees it, and removes the files that it made. */
void stand_in_shut_down(void);

/* How many calls the product has made. */
unsigned stand_in_calls(void);

/* What is not as it was: our sessions, intervals, files in the private folder, a command that was never let go,
 * another tool's session stopped, or a change made before the undo list was on disk. "" if all is well. */
const char *stand_in_leftovers(void);

/* Returns the machine to how it was just before `killed_call`, with that process dead. The product gets a new pid. */
void stand_in_rewind_to_kill(void);

/* From now on the product is another process. The one so far lives on, or not. */
void stand_in_become_new_process(bool old_one_lives);

/* As if the process were exiting. */
void stand_in_run_exit_guard(void);

/* Another tool's system logger. The first two may be NULL; `counted` is a source's name. It writes `file`, if given,
 * and then takes every user-mode event. */
void stand_in_start_other_tool(const char *name, const char *counted, const char *file, bool samples_counters);

/* Another tool's system logger that has set Timer's interval and samples it. */
void stand_in_start_other_profiler(const char *name, uint32_t timer_interval);

/* As `logman stop` would. NULL stops every session of ours. */
void stand_in_stop_session(const char *name);

/* What Windows did in the last stop of a session of the product's. */
typedef struct {
    bool was_measuring;      /* Samples or switches were still on as it began. */
    bool intervals_were_set; /* Some interval had not been put back by then. */
    bool logged_inventory;
    bool listed_images;
    bool listed_files;
    unsigned precompiled_methods_of_others; /* .NET Framework listed these, in a process that nobody asked about. */
} stand_in_stop;

stand_in_stop stand_in_last_stop(void);

/* The arguments that UAC last showed to the user, or "" if it has shown none. */
const char *stand_in_last_prompt(void);

/* The time of the machine, in milliseconds since the test began. */
uint32_t stand_in_now_ms(void);

uint32_t stand_in_interval(const char *source);
void stand_in_set_interval(const char *source, uint32_t interval);

/* Lets time pass, as a host program's own work would. */
void stand_in_pass_ms(uint32_t ms);

/* The thread that calls the product, as a benchmark's would run. It works as app.exe does, from its first call of any
 * of these on. Under a session that logs system calls, writing an event costs it 1 ms in user mode and then 1 ms in the
 * kernel. */
void stand_in_work_ms(uint32_t ms);
void stand_in_system_call(uint32_t ms);
void stand_in_sleep_ms(uint32_t ms, uint16_t waking_cpu);

/* After `spared` more of them, one record with this hook is lost on that thread's CPU. HOOK_NONE is for an event. */
void stand_in_lose_record(uint16_t hook, unsigned spared);

/* The file of app.exe, and the folder of its Breakpad symbols. */
const char *stand_in_app_path(void);
const char *stand_in_symbol_folder(void);

/* A manifest provider that is installed, and logs event 7 with a u32 "Size" once in each run of app.exe. */
#define STAND_IN_PROVIDER "Contoso-Storage"

#endif
