/* A trace built by a test, in a temporary folder of its own.
 *
 *     fixture *f = FIXTURE(.cpus = 2);
 *     fixture_process(f, 100, "app.exe");
 *     fixture_thread(f, 100, 8, "main");
 *     ADD(f, counter_config, .names = {"TotalCycles"});
 *     ADD(f, switch, .ticks = MS(1), .from = 0, .to = 8, .counters = VALUES(1000));
 *     ADD(f, switch, .ticks = MS(2), .from = 8, .to = 0, .counters = VALUES(1300));
 *     const char *path = fixture_finish(f, MS(10));
 *     ...
 *     fixture_destroy(f);
 *
 * Add each CPU's records in time order. Any failure fails the test. */
#ifndef TESTS_SUPPORT_FIXTURE_H
#define TESTS_SUPPORT_FIXTURE_H

#include "etl/reader.h"
#include "etl/trace.h"
#include "events/write/metadata.h"
#include "events/write/tracelogging.h"
#include "simulate/compress/compress.h"
#include "simulate/events/activity.h"
#include "support/check.h"
#include "support/provider_events.h"

/* Ticks of the default clock, which runs at 10 MHz. */
#define US(microseconds) ((int64_t)(microseconds)*10)
#define MS(milliseconds) ((int64_t)(milliseconds)*10000)

/* The lowest kernel address of a 64-bit trace. */
#define KERNEL UINT64_C(0xFFFFF80000000000)

typedef struct {
    etl_writer *writer; /* NULL once finished. */
    const char *folder;
    const char *path;
    os_file *file;
    ARRAY(const char *) files;
    arena memory;
} fixture;

/* Takes the fields of etl_writer_options; FIXTURE(0) for the defaults. */
#define FIXTURE(...) fixture_create(&(etl_writer_options){__VA_ARGS__})
fixture *fixture_create(const etl_writer_options *options);

/* write_KIND() with the fields of KIND_spec: see the headers in simulate/events and events/write. */
#define ADD(f, kind, ...) write_##kind((f)->writer, &(kind##_spec){__VA_ARGS__})

/* Any record, from the fields of etl_record_spec. */
#define ADD_RECORD(f, ...) etl_writer_add((f)->writer, &(etl_record_spec){__VA_ARGS__})

/* What was there before the trace began: rundown records at time 0 on CPU 0. A thread's name may be NULL. */
void fixture_process(fixture *f, uint32_t pid, const char *name);
void fixture_thread(fixture *f, uint32_t pid, uint32_t tid, const char *name);
void fixture_image(fixture *f, uint32_t pid, const char *path, uint64_t base, uint64_t size);

/* Ends the trace at `end_ticks`, ETL_END_AT_LAST_RECORD or ETL_END_UNCLOSED. Returns `f->path`. */
const char *fixture_finish(fixture *f, int64_t end_ticks);

/* The path of a file in the fixture's folder, which goes with the fixture. */
const char *fixture_path(fixture *f, const char *name);

/* Creates or replaces such a file, and returns its path. */
const char *fixture_write_file(fixture *f, const char *name, const void *bytes, size_t size);

/* A whole file, with a zero byte after it. The copy goes with the fixture, and may be changed. */
uint8_t *fixture_read_file(fixture *f, const char *path, size_t *size);

/* Every record of a trace but the logfile header, copied, in the reader's order. It goes with the fixture. */
typedef struct {
    const etl_record *items;
    size_t count;
    etl_logfile header;
    const char *warnings; /* A line for each: "code: message". */
} record_list;

record_list fixture_read_records(fixture *f, const char *path);

/* Removes the folder too. */
void fixture_destroy(fixture *f);

#endif
