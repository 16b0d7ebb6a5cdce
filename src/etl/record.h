/* One record of a trace, as a view into its buffer. What the hot path needs is unpacked; the rest of the header is
 * read on demand. */
#ifndef ETL_RECORD_H
#define ETL_RECORD_H

#include "base/cursor.h"
#include "etl/format.h"

#define ETL_NO_ID UINT32_MAX

typedef struct {
    const uint8_t *bytes; /* The whole record. Borrowed until the reader's next record. */
    int64_t ticks;        /* On the raw clock, from 0 to 2^62. A few header records carry 0. */
    uint32_t size;        /* Without padding. */
    uint32_t payload_at;
    uint32_t gaps; /* Damaged stretches so far on this CPU. Two records with the same number have none between them. */
    uint16_t hook; /* Also set for a kernel event under a class GUID. HOOK_NONE for the rest. */
    uint16_t cpu;
    uint16_t file; /* Which of the trace's sessions it is from. Consecutive files all give their first. */
    uint8_t kind;  /* etl_header_kind */
    uint8_t pointer_size;
    uint8_t version;
    uint8_t counter_count;
} etl_record;

/* Who logged a record that has no hook id, and what it is. */
typedef struct {
    guid provider; /* A classic record has its class here, and a WPP message its GUID or zeros. */
    uint16_t id;   /* Event id or WPP message number; 0 for a classic record. */
    uint16_t task;
    uint16_t flags; /* ETL_EVENT_...; ETL_EVENT_CLASSIC is set for classic and instance headers too. */
    uint8_t opcode;
    uint8_t level;
    uint64_t keywords;
} etl_descriptor;

/* Fills `record` from `size` bytes that start one, all but `gaps`, `cpu` and `file`; `ticks` is left alone if the
 * record has no time. False if its header is unknown or does not fit. */
bool etl_record_parse(const uint8_t *bytes, size_t size, etl_record *record);

static inline cursor etl_record_payload(const etl_record *record) {
    return cursor_over(record->bytes + record->payload_at, record->size - record->payload_at);
}

/* A running total of the record's CPU; `slot` is below `counter_count`. */
static inline uint64_t etl_record_counter(const etl_record *record, size_t slot) {
    return load_le64(record->bytes + record->payload_at - 8 * (record->counter_count - slot));
}

/* These tell who was running, not whom the record is about. They return ETL_NO_ID if the header does not say. */
uint32_t etl_record_pid(const etl_record *record);
uint32_t etl_record_tid(const etl_record *record);

/* The descriptor is all zeros for the kernel's own three kinds of header. */
etl_descriptor etl_record_descriptor(const etl_record *record);

/* Whether a classic, instance or EVENT_HEADER record is of this provider or class. */
static inline bool etl_record_is_from(const etl_record *record, const guid *provider) {
    return record->kind >= ETL_HEADER_CLASSIC && record->kind <= ETL_HEADER_EVENT &&
           guid_equal(record->bytes + 24, provider);
}

/* Returns the first field of the provider's GUID, as a cheap first test. It is 0 if the header has no GUID. */
static inline uint32_t etl_record_provider_start(const etl_record *record) {
    return record->kind >= ETL_HEADER_CLASSIC && record->kind <= ETL_HEADER_EVENT ? load_le32(record->bytes + 24) : 0;
}

/* These two read one field of the descriptor, for a record that has a provider. */
static inline uint16_t etl_record_event_id(const etl_record *record) {
    return record->kind == ETL_HEADER_EVENT ? load_le16(record->bytes + 40) : 0;
}

static inline uint8_t etl_record_opcode(const etl_record *record) {
    return record->bytes[record->kind == ETL_HEADER_EVENT ? 45 : 4];
}

/* The data of an EVENT_HEADER's first extended item of this type. `data` is NULL if there is none. */
byte_span etl_record_item(const etl_record *record, uint16_t type);

#endif
