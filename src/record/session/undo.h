/* What a recording changes on the machine, and how to take it back. The list goes to a file before the first change,
 * so that the next run can carry it out after a kill:
 *
 *     etwperf-undo 1
 *     interval SOURCE BEFORE DURING
 *
 * The file is SESSION.undo in the host's private folder, and stands for stopping that session too. A reader passes over
 * lines that it does not know; a change that it must not pass over raises the version. */
#ifndef RECORD_SESSION_UNDO_H
#define RECORD_SESSION_UNDO_H

#include "record/plan/kernel_names.h"
#include "record/session/sessions.h"

#define UNDO_EXTENSION ".undo"

typedef struct {
    uint32_t source;
    uint32_t before;
    uint32_t during;
} interval_change;

/* Zero one to start. */
typedef struct {
    session_name session;
    ARRAY(interval_change) intervals;
} undo_list;

/* An error names the file. */
etwperf_error *undo_list_save(const undo_list *list, const char *path);

/* Adds the file's intervals to `out`. The session is named by the file's name, so `session` is not set. */
etwperf_error *undo_list_load(const char *path, undo_list *out);

/* What a session is to log while it stops. */
typedef struct {
    const kernel_mask *flags; /* These are the flags that it has had. If this is NULL, Windows is asked. */
    bool keeps_images;        /* It lists every image once more. It does so in any case after a loss. */
    bool keeps_inventory;
} stop_settings;

/* Turns off all that measures, since a stop can take seconds. Like the next two, it allocates nothing and returns a
 * Win32 code. */
uint32_t undo_quieten_session(const os_host *host, const char *session, stop_settings settings);

/* This and the next try more than once. */
uint32_t undo_stop_session(const os_host *host, const char *session, etw_properties *statistics);

/* It goes on after a failure. With `only_ours`, an interval that has changed since is left alone, because somebody
 * else has set it or the machine has restarted. */
uint32_t undo_restore_intervals(const os_host *host, const undo_list *list, bool only_ours);

void undo_list_free(undo_list *list);

#endif
