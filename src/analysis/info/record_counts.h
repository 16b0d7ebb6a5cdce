/* How many records of each kind a trace has. It sees them in any order, and names them at the end, when every
 * description is known. */
#ifndef ANALYSIS_INFO_RECORD_COUNTS_H
#define ANALYSIS_INFO_RECORD_COUNTS_H

#include "base/dict.h"
#include "etl/record_header.h"
#include "events/describe/describe.h"
#include "result/table.h"

typedef struct {
    uint64_t count;
    uint64_t bytes;
    etl_record example; /* Its bytes are a copy. */
} record_kind;

/* Zero it, then call record_counts_init(). */
typedef struct {
    record_kind *by_hook[0x10000];
    dict by_description;
    record_kind *recent[256]; /* It caches the kinds of plain EVENT_HEADER records by event id. */
    ARRAY(record_kind *) kinds;
    event_catalog *catalog;
    buffer key;
    arena memory;
} record_counts;

etwperf_error *record_counts_init(record_counts *c);

/* Call this for every record without a hook id, whether it is counted or not. */
void record_counts_learn(record_counts *c, const etl_record *record);

record_kind *record_counts_find_kind(record_counts *c, const etl_record *record);

static inline bool record_counts_is_plain_event(const etl_record *record) {
    return record->kind == ETL_HEADER_EVENT && record->payload_at == ETL_EVENT_HEADER_SIZE;
}

static inline void record_counts_add(record_counts *c, const etl_record *record) {
    /* The provider's GUID, and the descriptor up to its keywords. */
    enum { IDENTITY_AT = 24, IDENTITY_SIZE = 24 };
    record_kind *kind = c->by_hook[record->hook];
    if (!kind && record_counts_is_plain_event(record)) {
        record_kind **recent = &c->recent[etl_record_event_id(record) & 0xFF];
        if (!*recent || memcmp((*recent)->example.bytes + IDENTITY_AT, record->bytes + IDENTITY_AT, IDENTITY_SIZE) != 0)
            *recent = record_counts_find_kind(c, record);
        kind = *recent;
    } else if (!kind) {
        kind = record_counts_find_kind(c, record);
    }
    if (kind) {
        kind->count++;
        kind->bytes += record->size;
    }
}

static inline uint64_t record_counts_of_hook(const record_counts *c, uint16_t hook) {
    return c->by_hook[hook] ? c->by_hook[hook]->count : 0;
}

/* Fills an empty table with `provider`, `name`, `count` and `bytes`, most frequent first. */
void record_counts_fill_table(record_counts *c, table *t);

void record_counts_free(record_counts *c);

#endif
