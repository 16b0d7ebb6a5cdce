/* Writing TraceLogging events, which carry their own schema. */
#ifndef EVENTS_WRITE_TRACELOGGING_H
#define EVENTS_WRITE_TRACELOGGING_H

#include "etl/write/writer.h"
#include "events/in_type.h"

/* The value is `number`, `real` or `text`, as the type asks. `bytes`, if set, is the value as stored: that gives
 * GUIDs, SIDs, binary and the items of an array, each without the count that may precede it. */
typedef struct {
    const char *name;
    in_type type;
    uint8_t out; /* An out_type; for a struct, how many of the next fields are its members. */
    field_shape shape;
    uint16_t count; /* The number of items in an array. */
    bool no_value;  /* For the members of an array of structs, whose `bytes` hold them all. */
    uint64_t number;
    double real;
    const char *text;
    byte_span bytes;
} tracelogging_field;

typedef struct {
    int64_t ticks;
    uint16_t cpu;
    uint32_t pid;
    uint32_t tid;
    guid provider;
    const char *provider_name;
    const char *name;
    uint8_t opcode;
    uint8_t level;
    uint64_t keywords;
    guid activity;
    struct {
        const tracelogging_field *items;
        size_t count;
    } fields; /* LIST_OF(tracelogging_field, {.name = "size", .type = IN_U32, .number = 7}, ...) */
} tracelogging_spec;

void write_tracelogging(etl_writer *writer, const tracelogging_spec *spec);

#endif
