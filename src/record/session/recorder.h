/* One recording, from its checks to its merged trace. It prints nothing and catches no signal, so it can live inside
 * any program. A process has one at a time. */
#ifndef RECORD_SESSION_RECORDER_H
#define RECORD_SESSION_RECORDER_H

#include "base/progress.h"
#include "record/plan/plan.h"
#include "record/session/undo.h"

typedef struct etwperf_recording {
    const os_host *host;
    os_machine machine;
    source_list sources;
    record_plan plan;
    warnings warnings; /* These tell what was decided, repaired or lost, from the checks on. */

    const char *trace_path; /* This is the merged trace. Without an `output`, it is deleted with the recorder. */
    const char *raw_path;   /* This is the file that the session writes. */
    const char *undo_path;
    undo_list undo;
    uint64_t session; /* This handle is valid while the session runs. */
    bool needs_undo;  /* This holds from the first change to the machine until the stop. */
    bool is_quiet;    /* The session measures no more, and the intervals are back. */
    bool is_temporary;
    bool keeps_raw;
    ARRAY(uint32_t) subjects; /* These are the pids that the rundown asks for precompiled methods. */

    /* These times are on the host's clock, which the trace uses too. */
    double started_s;
    double stopped_s; /* The stop was asked for. */
    double ended_s;   /* A moment later every CPU's counters had been read, and the trace ends. */

    /* These are known after the stop. */
    uint32_t events_lost;
    uint32_t buffers_lost;
    bool was_cut_short; /* The session had ended by itself, or another program had stopped it. */
    arena memory;
} recorder;

/* Plans and checks, and changes nothing. What stands in the way is added to `problems`, where the caller may gather its
 * own too; with any, do not start. An error means that not even the checks could run. */
etwperf_error *recorder_create(const os_host *host, const record_request *request, warnings *problems, recorder **out);

/* Does the same for a caller with no checks of its own, and returns any problems as the error. */
etwperf_error *recorder_create_checked(const os_host *host, const record_request *request, recorder **out);

/* Clears up after killed runs, and starts. After an error the machine is as it was. */
etwperf_error *recorder_start(recorder *r);

/* Returns false once the file is full, or somebody has stopped the session. */
bool recorder_is_running(const recorder *r);

/* Names a process that the recording is about. */
void recorder_add_subject(recorder *r, uint32_t pid);

/* Stops the session and puts everything back. `with_rundown` lets .NET and JavaScript list their code first, if the
 * plan wants it, which takes seconds. */
etwperf_error *recorder_stop(recorder *r, bool with_rundown);

/* Writes `trace_path` after the stop. If the raw file cannot be merged, memory runs out, or Windows left out the data,
 * it fails and keeps the raw file. `on_progress` may be NULL. */
etwperf_error *recorder_merge(recorder *r, const progress *on_progress);

/* Consumes `error` and adds the warnings to it, for a caller that has no result to show them in. */
etwperf_error *recorder_error_with_notes(const recorder *r, etwperf_error *error);

/* Takes the place of the stop: it puts everything back, and throws the raw file away. */
void recorder_abandon(recorder *r);

/* A recording that still runs is abandoned. Accepts NULL. */
void recorder_destroy(recorder *r);

/* The rest is for the other files of this folder. */

enum { PROVIDER_TIMEOUT_MS = 10000, WINDOWS_8_1_BUILD = 9600 };

/* Saves the undo list, and only then changes anything. The caller undoes it all after an error. */
etwperf_error *session_set_up(recorder *r);

/* Fails if a sampled source has been left without a counter on some kind of core, and warns if that may be so. */
etwperf_error *session_check_owners(recorder *r);

/* Both have runtimes list their code in the session. A failure is only a warning. */
void session_list_javascript_at_start(recorder *r);
void session_run_rundown(recorder *r);

/* Checks this machine. It also chooses the recorder's paths, and lowers a default size limit to what the disk has. */
void recorder_check(recorder *r, const record_request *request, warnings *problems);

/* Checks a request against a list of sources alone, and returns any problems as the error. `context.warnings` may be
 * NULL. Zero `plan` first, and free it in any case. */
etwperf_error *record_plan_make_checked(const record_request *request, plan_context context, record_plan *plan);

#endif
