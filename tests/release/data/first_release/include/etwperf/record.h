/* Recording on Windows: list what a machine can count, check a request, and start and stop a recording.
 *
 * Recording needs an elevated process, and a process has one recording at a time. Listings can be read, and requests
 * checked against them, on any system. Text is UTF-8. An object may be used by one thread at a time. */
#ifndef ETWPERF_RECORD_H
#define ETWPERF_RECORD_H

#include "etwperf/error.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Something that can be counted or sampled. Timer's intervals are in units of 100 ns, the others' in events. Later
 * releases may append fields. */
typedef struct etwperf_source {
    const char *name;
    uint32_t id;       /* Above 23, an id means different things on different machines. */
    uint32_t interval; /* As set now. 0 if it could not be read. */
    uint32_t min_interval;
    uint32_t max_interval;
} etwperf_source;

typedef struct etwperf_sources etwperf_sources;

/* This machine's sources, or with a `listing_path`, those in saved output of wpr, xperf or tracelog. */
ETWPERF_API etwperf_error *etwperf_sources_open(const char *listing_path, etwperf_sources **out);

ETWPERF_API size_t etwperf_sources_count(const etwperf_sources *sources);

/* Both are borrowed until the list is closed, and NULL if there is none. A name may be in any case, and may be perf's
 * or BenchmarkDotNet's. */
ETWPERF_API const etwperf_source *etwperf_sources_at(const etwperf_sources *sources, size_t index);
ETWPERF_API const etwperf_source *etwperf_sources_find(const etwperf_sources *sources, const char *name);

/* How many can run at once at the very most; a processor may have fewer counters. 0 if unknown. */
ETWPERF_API uint32_t etwperf_sources_limit(const etwperf_sources *sources);

/* Accepts NULL. */
ETWPERF_API void etwperf_sources_close(etwperf_sources *sources);

/* Zero it, and set `struct_size` to its size. The fields are the options of `etwperf record`, with lists joined by
 * commas; zero means the default. */
typedef struct etwperf_recording_options {
    size_t struct_size;
    const char *output;    /* "etwperf.etl" */
    const char *presets;   /* "ipc", unless something else says what to record. */
    const char *count;     /* "cycles,instructions" */
    const char *sample;    /* "branch-misses:5003,Timer:1ms" */
    const char *providers; /* "*My-Provider:4:0x10" */
    const char *kernel;    /* "DISK_IO+HARD_FAULTS" */
    const char *stackwalk; /* "CSwitch+ReadyThread" */
    uint32_t stacks;       /* Not 0: samples carry stacks. */
    uint32_t buffer_size_kb;
    uint32_t buffers;
    uint32_t max_size_mb;
    uint32_t ring_mb;
    uint32_t reserved;
} etwperf_recording_options;

/* Changes nothing. The error names every problem, one on a line, with its remedy. With `sources`, the options are
 * checked against that list alone. With NULL they are checked against this machine as it is now: elevation, the output
 * path, the disk, and other sessions too. */
ETWPERF_API etwperf_error *etwperf_recording_validate(const etwperf_recording_options *options,
                                                      const etwperf_sources *sources);

typedef struct etwperf_recording etwperf_recording;

/* Validates and starts. After an error the machine is as it was. It is also put back if the process exits or gets
 * Ctrl-C while recording; after a kill or a crash, the next recording does that. */
ETWPERF_API etwperf_error *etwperf_recording_start(const etwperf_recording_options *options, etwperf_recording **out);

/* Stops, puts the machine back and writes the trace. If that fails, the error says where the raw file is kept. */
ETWPERF_API etwperf_error *etwperf_recording_stop(etwperf_recording *recording);

/* What was decided at the start, and after the stop also what was lost. Read them before trusting the trace. The
 * texts are borrowed until the recording is freed, and NULL beyond the count. */
ETWPERF_API size_t etwperf_recording_warning_count(const etwperf_recording *recording);
ETWPERF_API const char *etwperf_recording_warning_code(const etwperf_recording *recording, size_t index);
ETWPERF_API const char *etwperf_recording_warning_message(const etwperf_recording *recording, size_t index);

/* A recording that was not stopped is thrown away, and the machine put back. Accepts NULL. */
ETWPERF_API void etwperf_recording_free(etwperf_recording *recording);

#ifdef __cplusplus
}
#endif

#endif
