/* An open trace: one file, or the files of one recording, on one time axis. */
#ifndef ETL_TRACE_H
#define ETL_TRACE_H

#include "etl/buffer_index.h"
#include "etl/container.h"
#include "os/folder.h"

/* One file of a session. Most sessions write only one. */
typedef struct etl_session {
    const char *name; /* For messages. */
    os_file *file;
    const char *path;    /* NULL unless `file` is the one that this path led to. */
    os_path_stamp stamp; /* From before the file was first read. */
    etl_logfile header;
    etl_buffer_index index;
    const struct etl_session *previous; /* These two link the consecutive files of one session. */
    const struct etl_session *next;
    bool follows_break; /* It does not join the previous file. */
} etl_session;

typedef struct {
    ARRAY(etl_session) sessions;
    ARRAY(const char *) paths;         /* Those that were named, and then their siblings. */
    ARRAY(etl_container *) containers; /* One for each path. */
    const char *name;                  /* For messages. */
    const etl_logfile *header;         /* That of the largest kernel session, or else of the largest. */
    int64_t ticks_per_s;
    int64_t start_ticks;
    int64_t start_time; /* FILETIME */
    double duration_s;  /* From the header, or up to the last record if it was never closed. */
    uint64_t events_lost;
    uint64_t buffers_lost;
    unsigned threads;        /* How many threads read it. 0 lets the reader choose. */
    bool has_switch_batches; /* This is known only once a pass has met one. */
    warnings warnings;       /* All that is known before any record is read. */
    progress on_progress;
    arena memory;
} etl_trace;

/* Beside X.etl, PerfView and Visual Studio leave the recording's other sessions in X.kernel.etl and the like. This
 * gives the paths of those that exist. */
enum { ETL_MAX_SIBLINGS = 5 };
size_t etl_find_siblings(arena *memory, const char *path, const char *siblings[ETL_MAX_SIBLINGS]);

/* It also opens each path's siblings, if they are of the same recording. An error names the file. */
etwperf_error *etl_trace_open(const char *const *paths, size_t path_count, const progress *on_progress,
                              etl_trace **out);

/* The same where some paths are pipes that have been read: `copies` has a file or NULL for each. They must
 * outlive the trace. */
etwperf_error *etl_trace_open_copies(const char *const *paths, os_file **copies, size_t path_count,
                                     const progress *on_progress, etl_trace **out);

/* Call this after reading. It fails, or warns if it cannot be sure, when a file is no longer what was opened. */
etwperf_error *etl_trace_check_unchanged(const etl_trace *trace, warnings *w);

/* Accepts NULL. */
void etl_trace_close(etl_trace *trace);

/* Returns the seconds since the start of the trace. */
static inline double etl_trace_seconds(const etl_trace *trace, int64_t ticks) {
    return (double)(ticks - trace->start_ticks) / (double)trace->ticks_per_s;
}

/* The first tick at or after this many seconds from the start. */
int64_t etl_trace_ticks(const etl_trace *trace, double seconds);

#endif
