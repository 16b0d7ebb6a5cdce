/* Any record in words: its provider, its name and its fields. */
#ifndef EVENTS_DESCRIBE_DESCRIBE_H
#define EVENTS_DESCRIBE_DESCRIBE_H

#include "base/buffer.h"
#include "etl/record.h"

/* The descriptions of events that a trace carries: schemas and value maps added by merging, and .NET manifests. They
 * can come after the events that they describe, so a reader shows it the whole trace first. */
typedef struct event_catalog event_catalog;

etwperf_error *event_catalog_create(event_catalog **out);

/* Lets times inside payloads come as seconds from the start of the trace. Without it they are not a number. */
void event_catalog_set_clock(event_catalog *catalog, int64_t start_ticks, int64_t ticks_per_s);

/* Whether a record without a hook id is a description. Cheap. */
bool event_is_description(const etl_record *record);

/* Takes descriptions in any order, and more than once. A bad one, or any other record, is ignored; the only error is
 * lack of memory. */
etwperf_error *event_catalog_learn(event_catalog *catalog, const etl_record *record);

/* Accepts NULL. */
void event_catalog_destroy(event_catalog *catalog);

/* Never NULL or empty. Borrowed until the catalog is destroyed. */
typedef struct {
    const char *provider; /* The GUID if nothing names it. */
    const char *name;
} event_name;

event_name event_name_of(event_catalog *catalog, const etl_record *record);

typedef struct {
    uint32_t pid; /* Either may be ETL_NO_ID. */
    uint32_t tid;
} record_ids;

/* Returns the ids that a kernel record is about, which need not be those of the running thread. */
record_ids event_subject_of(event_catalog *catalog, const etl_record *record);

typedef enum {
    FIELD_UNSIGNED,
    FIELD_SIGNED,
    FIELD_HEX,     /* An address or mask, in `unsigned_value`. */
    FIELD_REAL,    /* NaN is null, which is also what a time of 0 gives. */
    FIELD_BOOLEAN, /* In `unsigned_value`. */
    FIELD_TEXT,    /* UTF-8 in `bytes`. GUIDs, SIDs, dates and mapped values come as text. */
    FIELD_BINARY,
    FIELD_STRUCT, /* Its members follow, up to a FIELD_END. */
    FIELD_ARRAY,  /* Its items follow without names, up to a FIELD_END. */
    FIELD_END,
} field_type;

/* Borrowed for the length of the call. */
typedef struct {
    const char *name; /* NULL in an array, and for FIELD_END. Unique within its struct. */
    field_type type;
    uint64_t unsigned_value;
    int64_t signed_value;
    double real_value;
    byte_span bytes;
} event_field;

typedef struct {
    void (*on_field)(void *context, const event_field *field);
    void *context;
} field_visitor;

typedef enum {
    FIELDS_DECODED,
    FIELDS_UNKNOWN,   /* Nothing describes this event. */
    FIELDS_MALFORMED, /* The payload is too short for its description, or the description cannot be decoded. */
} fields_status;

/* Visits the record's fields in order, every struct and array closed. Bytes that were not decoded come last, as the
 * binary field "undecoded". Counter values and stacks in the header come as the arrays "counters" and "stack". */
fields_status event_visit_fields(event_catalog *catalog, const etl_record *record, const field_visitor *visitor);

/* The same, appended as one JSON object. Hex fields and binary ones become strings. */
fields_status event_append_fields_json(event_catalog *catalog, const etl_record *record, buffer *out);

/* Appends the value of the first field that has this name, in any letter case, and is in no struct. It appends nothing
 * if there is none. */
void event_append_field_json(event_catalog *catalog, const etl_record *record, const char *name, buffer *out);

#endif
