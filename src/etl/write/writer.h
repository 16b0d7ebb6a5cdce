/* Writing an .etl file as a session does: records gather in one buffer per CPU, and a full buffer goes to the file.
 *
 * Give each CPU's records in time order. The first failure sticks and later calls do nothing, so add freely and check
 * etl_writer_finish(). events/write and simulate/events have a call for each payload. */
#ifndef ETL_WRITE_WRITER_H
#define ETL_WRITE_WRITER_H

#include "etl/record.h"
#include "etl/write/record_writer.h"
#include "os/file.h"

typedef struct etl_writer etl_writer;

/* The library writes plain traces only, so whoever wants compressed ones brings the code. */
typedef struct {
    etl_compression format;
    void (*compress)(byte_span plain, buffer *out);
} etl_compressor;

/* Zero means the default. */
typedef struct {
    uint32_t cpus;        /* As many as the records use. Only the header's claim: a record may name any CPU. */
    uint32_t buffer_size; /* 64 KiB. A multiple of 8, from 1 KiB. */
    uint8_t pointer_size; /* 8 */
    const etl_compressor *compressor;
    uint32_t circular_buffers; /* After so many, the newest overwrites the oldest. Not with compression. */
    bool narrow_cpu_index;     /* As Windows 7: one byte, with an 8 in the next. */
    uint32_t mode;             /* Further ETL_MODE_ bits. */

    etl_clock clock;        /* ETL_CLOCK_QPC */
    int64_t qpc_frequency;  /* 10 MHz */
    uint32_t cpu_mhz;       /* 3,000 */
    int64_t start_filetime; /* 2024-01-01 12:00:00 UTC */
    int64_t boot_filetime;  /* 2024-01-01 11:00:00 UTC, or an hour before an earlier start. */
    int64_t start_ticks;    /* What the clock reads at the start, had it run since the boot. */

    const uint8_t *time_zone; /* ETL_TIME_ZONE_SIZE bytes; UTC. */

    uint8_t os_major; /* 10.0.22631 */
    uint8_t os_minor;
    uint32_t os_build;
    const char *session_name; /* "etwperf" */
    const char *file_name;

    /* Losses that no buffer is marked with; see etl_writer_lose(). */
    uint32_t events_lost;
    uint32_t buffers_lost;

    /* If set, sees each record of etl_writer_add() first and may change it. False drops it. */
    bool (*filter)(void *context, etl_record_spec *record);
    void *filter_context;
} etl_writer_options;

/* Writes the header, with the end time of a session still open. `file` is empty, seekable and borrowed. */
etwperf_error *etl_writer_create(os_file *file, const etl_writer_options *options, etl_writer **out);

/* Returns the options with their defaults filled in. The two names and the time zone are NULL. */
const etl_writer_options *etl_writer_settings(const etl_writer *writer);
int64_t etl_writer_ticks_per_second(const etl_writer *writer);

void etl_writer_add(etl_writer *writer, const etl_record_spec *record);

/* Copies a record of another trace byte for byte, so it keeps its raw time. */
void etl_writer_copy(etl_writer *writer, const etl_record *record);

/* The first returns an empty buffer to build a payload in. The second adds a record with that payload. */
buffer *etl_writer_begin_payload(etl_writer *writer);
void etl_writer_add_payload(etl_writer *writer, etl_record_spec record);

/* Consumes `error`. For a caller that cannot lay out its payload. */
void etl_writer_fail(etl_writer *writer, etwperf_error *error);

/* Ends the CPU's buffer, if it holds a record. */
void etl_writer_flush(etl_writer *writer, uint16_t cpu);

/* Adds to the header's counts, and marks the buffer that the CPU is filling. */
void etl_writer_lose(etl_writer *writer, uint16_t cpu, uint32_t events, uint32_t buffers);

/* For etl_writer_finish(): end at the latest record, or leave the end time 0 as a session that still runs does. */
#define ETL_END_AT_LAST_RECORD INT64_C(-1)
#define ETL_END_UNCLOSED INT64_C(-2)

/* Flushes every CPU and updates the header. `end_ticks` counts from the start. Returns the first failure. */
etwperf_error *etl_writer_finish(etl_writer *writer, int64_t end_ticks);

/* Accepts NULL. Leaves the file open. */
void etl_writer_destroy(etl_writer *writer);

#endif
