/* Other runs of etwperf, as their sessions and files show them, and clearing up after those that were killed. */
#ifndef RECORD_SESSION_RECOVERY_H
#define RECORD_SESSION_RECOVERY_H

#include "record/session/undo.h"

typedef struct {
    undo_list undo;
    bool is_over; /* Its process is dead, or is this one and has no session. */
    bool has_session;
    const char *trace;      /* This is the file that its session is writing, or NULL. */
    const char *undo_path;  /* This is NULL if the run left no undo list. */
    const char *undo_fault; /* This says why the undo list cannot be read, or is NULL. */
    ARRAY(const char *) temporary_files;
} other_run;

/* Zero one to start, and free it even after an error. */
typedef struct {
    session_list sessions;
    ARRAY(other_run) runs;
    arena memory;
} machine_state;

/* Changes nothing. */
etwperf_error *machine_state_query(const os_host *host, machine_state *out);
void machine_state_free(machine_state *state);

/* Lists what the run has left, as in "a running session, 2 changed intervals". */
void other_run_append_remains(buffer *out, const other_run *run);

/* Undoes a run that is over. After an error its undo list is still there. */
etwperf_error *other_run_repair(const os_host *host, const other_run *run, warnings *w);

#endif
