/* The inside of an event_catalog, shared by the files behind describe.h. */
#ifndef EVENTS_DESCRIBE_CATALOG_H
#define EVENTS_DESCRIBE_CATALOG_H

#include "base/id_map.h"
#include "base/number.h"
#include "events/describe/schema.h"

#include <math.h>

enum { CATALOG_CACHE_BITS = 9 };

typedef struct {
    schema_key key;
    const event_schema *schema; /* Learning replaces a schema in place, so this never goes stale. */
    byte_span items;            /* The extended items of a TraceLogging event's header. */
} catalog_slot;

struct event_catalog {
    catalog_slot cache[1 << CATALOG_CACHE_BITS];
    schema_store store;
    dict self_described;   /* TraceLogging schemas, by their bytes. */
    dict manifest_chunks;  /* The chunks of manifests that are not yet whole. */
    dict manifests_parsed; /* Every process that uses a provider logs the same one. */
    id_map flat_layouts;   /* By the address of a schema's first field, plus the size of a pointer. */
    int64_t start_ticks;
    int64_t ticks_per_s;
    buffer text;                        /* The value being visited. */
    uint64_t values[SCHEMA_MAX_FIELDS]; /* By slot, for the counts and lengths of later fields. */
};

/* Never NULL. */
const event_schema *catalog_schema_of(event_catalog *catalog, const etl_record *record);

/* NAN without a clock. */
static inline double catalog_duration_s(const event_catalog *catalog, uint64_t ticks) {
    return catalog->ticks_per_s ? number_to_nanoseconds((double)(int64_t)ticks / (double)catalog->ticks_per_s)
                                : (double)NAN;
}

/* A time of 0 was never set, and gives NAN too. */
static inline double catalog_time_s(const event_catalog *catalog, uint64_t ticks) {
    return ticks ? catalog_duration_s(catalog, ticks - (uint64_t)catalog->start_ticks) : (double)NAN;
}

static inline bool field_is_integer(const schema_field *field) {
    uint8_t type = field->type;
    return (type >= IN_I8 && type <= IN_U64) || type == IN_BOOL32 || type == IN_POINTER || type == IN_HEX32 ||
           type == IN_HEX64 || type == IN_SIZE;
}

static inline bool field_is_signed(const schema_field *field) {
    return field->type == IN_I8 || field->type == IN_I16 || field->type == IN_I32 || field->type == IN_I64;
}

static inline bool field_shows_as_hex(const schema_field *field) {
    return field->type == IN_HEX32 || field->type == IN_HEX64 || field->type == IN_POINTER || field->out == OUT_HEX ||
           field->out == OUT_NTSTATUS || field->out == OUT_HRESULT || field->out == OUT_CODE_POINTER;
}

static inline int64_t sign_extended(uint64_t value, size_t size) {
    uint64_t sign = UINT64_C(1) << ((8 * size - 1) & 63);
    return (int64_t)((value ^ sign) - sign);
}

#endif
