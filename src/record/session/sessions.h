/* The machine's ETW sessions, which of them are ours, and who holds the counters. */
#ifndef RECORD_SESSION_SESSIONS_H
#define RECORD_SESSION_SESSIONS_H

#include "base/buffer.h"
#include "record/plan/sources.h"

/* A session is named etwperf-PID-BIRTH. No other tool would choose that, and the time of birth tells whether the
 * process still lives, though pids are reused. */
typedef struct {
    char text[48];
} session_name;

session_name session_name_of_this_process(const os_host *host);

typedef enum {
    OWNER_OTHER_TOOL,
    OWNER_THIS_PROCESS,
    OWNER_LIVING_RUN,
    OWNER_DEAD_RUN,
    OWNER_HIDDEN_RUN, /* We may not inspect the process with this pid. The run is taken to live if its session does. */
} session_owner;

session_owner session_owner_of(const os_host *host, const char *name);

enum { SESSION_MAX_COUNTED = 16 };

typedef struct {
    const char *name;
    const char *file; /* This is "" for a session without a file. */
    session_owner owner;
    uint16_t logger_id;
    bool is_system_logger;
    bool samples_counters;
    bool samples_timer;
    uint32_t counted[SESSION_MAX_COUNTED]; /* These are source ids. Windows reports them from 10 22H2 on. */
    size_t counted_count;
} session_info;

/* Zero one to start, and free it even after an error. */
typedef struct {
    ARRAY(session_info) list;
    arena memory;
} session_list;

etwperf_error *session_list_query(const os_host *host, session_list *out);
void session_list_free(session_list *sessions);

bool session_counts(const session_info *session, uint32_t source);

/* Appends "session 'NAME' counts A, B" or "... samples counters", after a semicolon unless `out` is empty. It appends
 * nothing if the session holds no counter. */
void session_append_holdings(buffer *out, const session_info *session, const source_list *sources);

/* Appends advice on how to end the session. */
void session_append_remedy(buffer *out, const session_info *session);

/* Asks who holds one CPU's counters, drivers included. Returns false if this Windows does not tell. */
bool counter_owners_query(const os_host *host, const source_list *sources, uint32_t cpu, etw_counter_owners *out);

/* Appends them, as in "2 of 7 counters held, by ...". It appends nothing if all are free. */
void counter_owners_append(buffer *out, const etw_counter_owners *owners, const source_list *sources);

#endif
