/* The event that `stat --etw` publishes. events/own_events.h has its layout. */
#ifndef EVENTS_OWN_READING_H
#define EVENTS_OWN_READING_H

#include "etl/record.h"

typedef struct {
    uint64_t start_time; /* FILETIME */
    uint64_t end_time;
    byte_span process;
    uint32_t pid;
    byte_span name;
    uint64_t count;
} own_reading;

/* Whether the record is from etwperf's provider and has this name. */
bool is_own_event(const etl_record *record, const char *event_name);

bool is_own_reading(const etl_record *record);

/* False if the payload is too short, or ends before it starts. */
bool decode_own_reading(const etl_record *record, own_reading *out);

#endif
