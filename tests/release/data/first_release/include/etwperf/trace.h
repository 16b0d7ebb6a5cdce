/* A trace's records, one at a time and in time order. Use a trace from one thread at a time. */
#ifndef ETWPERF_TRACE_H
#define ETWPERF_TRACE_H

#include "etwperf/error.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct etwperf_trace etwperf_trace;

#define ETWPERF_NO_ID UINT32_MAX
#define ETWPERF_NO_HOOK 0xFFFFu

/* The library owns it, and later releases may add fields at its end. */
typedef struct etwperf_record {
    double time_s;          /* From the start of the trace. */
    int64_t ticks;          /* On the trace's own clock. A few header records have 0. */
    const uint8_t *payload; /* Little-endian, at any alignment. */
    size_t payload_size;
    const uint64_t *counters; /* Running totals of the record's CPU, as on a context switch. */
    size_t counter_count;
    uint32_t cpu;
    uint32_t pid; /* Who was running, not whom it is about. ETWPERF_NO_ID if the header does not say. */
    uint32_t tid;
    uint16_t hook;        /* A kernel event's group and opcode, such as 0x0524 for CSwitch; or ETWPERF_NO_HOOK. */
    uint16_t event_id;    /* This, `provider` and `opcode` are for the records without a hook. */
    uint8_t provider[16]; /* A GUID, as it lies in a file. */
    uint8_t opcode;
    uint8_t version;
    uint8_t pointer_size; /* Of this record's payload: 4 or 8. */
} etwperf_record;

/* Paths are UTF-8, and name .etl, .etl.zip or .diagsession files: one, or the unmerged sessions of one recording. */
ETWPERF_API etwperf_error *etwperf_trace_open(const char *const *paths, size_t path_count, etwperf_trace **out);

/* `*record` is NULL at the end. It is borrowed, with all that it points to, until the next call. */
ETWPERF_API etwperf_error *etwperf_trace_next(etwperf_trace *trace, const etwperf_record **record);

/* The current record's names, borrowed until the trace is closed, and its fields as one JSON object, borrowed until the
 * next call. Any of the three may be NULL. The first call reads the whole trace, for the descriptions that it carries.
 */
ETWPERF_API etwperf_error *etwperf_trace_describe(etwperf_trace *trace, const char **provider, const char **name,
                                                  const char **fields_json);

/* Starts again from the first record. */
ETWPERF_API void etwperf_trace_rewind(etwperf_trace *trace);

ETWPERF_API double etwperf_trace_duration_s(const etwperf_trace *trace);
ETWPERF_API int64_t etwperf_trace_ticks_per_s(const etwperf_trace *trace);

/* What was lost or could not be read; complete once the records have ended. Borrowed until the trace is closed, and
 * NULL past the end. */
ETWPERF_API size_t etwperf_trace_warning_count(const etwperf_trace *trace);
ETWPERF_API const char *etwperf_trace_warning_code(const etwperf_trace *trace, size_t index);
ETWPERF_API const char *etwperf_trace_warning_message(const etwperf_trace *trace, size_t index);

/* Accepts NULL. */
ETWPERF_API void etwperf_trace_close(etwperf_trace *trace);

#ifdef __cplusplus
}
#endif

#endif
