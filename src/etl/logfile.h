/* The logfile header: the first record of a file, which describes its session. */
#ifndef ETL_LOGFILE_H
#define ETL_LOGFILE_H

#include "base/arena.h"
#include "etl/format.h"
#include "os/file.h"

typedef struct {
    const char *session_name;
    uint32_t buffer_size;
    uint32_t os_major;
    uint32_t os_minor;
    uint32_t os_build;
    uint32_t cpus;
    uint32_t cpu_mhz;
    uint32_t pointer_size;
    uint32_t mode;  /* ETL_MODE_... */
    uint32_t clock; /* etl_clock */
    uint32_t buffers_written;
    uint32_t events_lost;
    uint32_t buffers_lost;
    int64_t boot_time; /* The three times are FILETIMEs. */
    int64_t start_time;
    int64_t end_time;    /* 0 if the session was never closed. */
    int64_t start_ticks; /* `start_time` on the raw clock. */
    int64_t ticks_per_s; /* Above 0. */
    uint8_t time_zone[ETL_TIME_ZONE_SIZE];
} etl_logfile;

static inline bool etl_logfile_is_closed(const etl_logfile *header) {
    return header->end_time && header->end_time >= header->start_time;
}

/* `memory` holds the name. */
etwperf_error *etl_logfile_read(const os_file *file, arena *memory, etl_logfile *out);

#endif
