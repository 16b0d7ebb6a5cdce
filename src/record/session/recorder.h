/* One recording, from its checks to its merged trace. It prints nothing and catches no signal, so it can live inside
 * any program. A process has one at a time. */
#ifndef RECORD_SESSION_RECORDER_H
#define RECORD_SESSION_RECORDER_H

#include "base/progress.h"
#include "record/plan/plan.h"
#include "record/session/undo.h"

typedef struct {
    const os_host *host;
    os_machine machine;
    source_list sources;
    record_plan plan;
    warnings notes; /* What was decided, repaired or lost, from the checks on. */

    const char *trace_path; /* The merged trace. Without an `output`, it is deleted with the recorder. */
    const char *raw_path;   /* What the session writes. */
    const char *undo_path;
    undo_list undo;
    uint64_t session; /* Its handle, while it runs. */
    bool needs_undo;
    bool is_temporary;
    bool keeps_raw;

    /* On the host's clock, which is the trace's too. */
    double started_s;
    double stopped_s;

    /* From the stop. */
    uint32_t events_lost;
    uint32_t buffers_lost;
    bool was_cut_short; /* The session had ended by itself, or at another's hand. */
    bool ran_rundown;
    arena memory;
} recorder;

/* Plans and checks, and changes nothing. What stands in the way is added to `problems`, where the caller may gather its
 * own too; with any, do not start. An error means that not even the checks could run. */
etwperf_error *recorder_create(const os_host *host, const record_request *request, warnings *problems, recorder **out);

/* The same for a caller with no checks of its own: any problems are the error. */
etwperf_error *recorder_create_checked(const os_host *host, const record_request *request, recorder **out);

/* Clears up after killed runs, and starts. After an error the machine is as it was. */
etwperf_error *recorder_start(recorder *r);

/* False once the file is full, or somebody has stopped the session. */
bool recorder_is_running(const recorder *r);

/* Stops the session and puts everything back. `with_rundown` lets .NET list its methods first, if the plan wants it,
 * which takes seconds. */
etwperf_error *recorder_stop(recorder *r, bool with_rundown);

/* After the stop: writes `trace_path`. It fails, and keeps the raw file, if that cannot be merged or Windows left out
 * the data. `on_progress` may be NULL. */
etwperf_error *recorder_merge(recorder *r, const progress *on_progress);

/* Consumes `error` and adds the notes to it, for a caller that has no result to show them in. */
etwperf_error *recorder_error_with_notes(const recorder *r, etwperf_error *error);

/* In place of the stop: puts everything back, and throws the raw file away. */
void recorder_abandon(recorder *r);

/* A recording that still runs is abandoned. Accepts NULL. */
void recorder_destroy(recorder *r);

#endif
