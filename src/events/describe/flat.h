/* A short way for the kinds of record that fill a trace, whose payloads are a row of numbers. What their JSON has in
 * common is prepared once for each kind. */
#ifndef EVENTS_DESCRIBE_FLAT_H
#define EVENTS_DESCRIBE_FLAT_H

#include "events/describe/catalog.h"

/* Appends what visiting the fields would give. False, with nothing appended, unless the record is flat and its payload
 * fits the schema exactly. */
bool flat_append_json(event_catalog *catalog, const event_schema *schema, const etl_record *record, buffer *out);

/* True only if the record is flat and has no field "pid" or "tid". */
bool flat_lacks_ids(event_catalog *catalog, const etl_record *record);

/* This is enough for any number with its punctuation. */
enum { FLAT_VALUE_ROOM = NUMBER_ROOM + 8 };

/* JSON has no hex numbers, so it is written as a string. Returns the end. */
static inline uint8_t *flat_write_hex(uint8_t *to, uint64_t value) {
    *to = '"';
    to = number_write_hex(to + 1, value);
    *to = '"';
    return to + 1;
}

#endif
