/* What is measured, and for how long: a command, programs that run already, or just a span of time. It knows nothing
 * of ETW. */
#ifndef MEASURE_WORKLOAD_H
#define MEASURE_WORKLOAD_H

#include "base/text.h"
#include "base/warnings.h"
#include "os/host.h"

typedef struct {
    const char *const *command; /* This list ends with NULL. Without a command it is empty, or NULL itself. */
    text_list processes;        /* These are names and pids, as for -p. */
    const char *cpus;           /* NULL allows every CPU. */
    double duration_s;          /* 0 means no limit. */
} workload_request;

typedef enum {
    ENDED_BY_EXIT, /* The command exited or, if there is none, all the watched processes did. */
    ENDED_BY_TIME,
    ENDED_BY_INTERRUPTION,
    ENDED_BY_WATCHER,
} workload_ending;

typedef struct {
    uint32_t pid;
    uint64_t birth;
} watched_process;

/* Zero one to start. */
typedef struct {
    const os_host *host;
    workload_request request;
    const char *program; /* This is NULL without a command. */
    os_cpu_set cpus;
    ARRAY(watched_process) processes;
    os_child child;
    bool has_child;
    bool has_run; /* This stays false if an interruption came first. */
    workload_ending ending;
    double started_s; /* This is on the host's clock. */
    double elapsed_s;
    int status; /* workload_finish() sets the command's exit status, or 0 if it did not exit by itself. */
    arena memory;
} workload;

/* Finds the program, the processes and the CPUs. It starts nothing. `request` is copied, but not what it points to. */
void workload_check(workload *w, const os_host *host, const workload_request *request, warnings *problems);

/* Creates the command's process, if there is a command. `child.pid` is then known, but the program has not begun. */
etwperf_error *workload_launch(workload *w);

/* Either call may be NULL. */
typedef struct {
    void *context;
    double tick_s;
    void (*on_tick)(void *context);
    bool (*is_measuring)(void *context); /* This is polled, unless there is a command to wait for. */
} workload_watcher;

/* Lets the command run, and waits for the end. */
etwperf_error *workload_run(workload *w, const workload_watcher *watcher);

/* Call this after the measurement has stopped. A command whose time is up is ended. One that outlives an interruption
 * is left running, with a warning: it has had the Ctrl-C too, and may have work to save. */
void workload_finish(workload *w, warnings *warned);

void workload_free(workload *w);

#endif
