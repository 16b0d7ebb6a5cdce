/* How many records of each kind a trace has. It sees them in any order, and names them at the end, when every
 * description is known. */
#ifndef ANALYSIS_INFO_CENSUS_H
#define ANALYSIS_INFO_CENSUS_H

#include "base/dict.h"
#include "etl/record_header.h"
#include "events/describe/describe.h"
#include "result/table.h"

typedef struct {
    uint64_t count;
    uint64_t bytes;
    etl_record example; /* Its bytes are a copy. */
} record_kind;

/* Zero it, then call census_init(). Running out of memory sticks in `memory.failed`. */
typedef struct {
    record_kind *by_hook[0x10000];
    dict by_description;
    record_kind *recent[256]; /* Of plain EVENT_HEADER records, by their event id. */
    ARRAY(record_kind *) kinds;
    event_catalog *catalog;
    buffer key;
    arena memory;
} census;

etwperf_error *census_init(census *c);

/* For every record without a hook id, counted or not. */
void census_learn(census *c, const etl_record *record);

record_kind *census_find_kind(census *c, const etl_record *record);

static inline bool census_is_plain_event(const etl_record *record) {
    return record->kind == ETL_HEADER_EVENT && record->payload_at == ETL_EVENT_HEADER_SIZE;
}

static inline void census_count(census *c, const etl_record *record) {
    /* The provider's GUID, and the descriptor up to its keywords. */
    enum { IDENTITY_AT = 24, IDENTITY_SIZE = 24 };
    record_kind *kind = c->by_hook[record->hook];
    if (!kind && census_is_plain_event(record)) {
        record_kind **recent = &c->recent[etl_record_event_id(record) & 0xFF];
        if (!*recent || memcmp((*recent)->example.bytes + IDENTITY_AT, record->bytes + IDENTITY_AT, IDENTITY_SIZE) != 0)
            *recent = census_find_kind(c, record);
        kind = *recent;
    } else if (!kind) {
        kind = census_find_kind(c, record);
    }
    if (kind) {
        kind->count++;
        kind->bytes += record->size;
    }
}

static inline uint64_t census_of_hook(const census *c, uint16_t hook) {
    return c->by_hook[hook] ? c->by_hook[hook]->count : 0;
}

/* Fills an empty table with `provider`, `name`, `count` and `bytes`, most frequent first. */
void census_fill_table(census *c, table *t);

void census_free(census *c);

#endif
