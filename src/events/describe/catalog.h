/* The inside of an event_catalog, shared by the files behind describe.h. */
#ifndef EVENTS_DESCRIBE_CATALOG_H
#define EVENTS_DESCRIBE_CATALOG_H

#include "events/describe/schema.h"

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
    int64_t start_ticks;
    int64_t ticks_per_s;
    buffer text;                        /* The value being visited. */
    uint64_t values[SCHEMA_MAX_FIELDS]; /* By slot, for the counts and lengths of later fields. */
};

/* Never NULL. */
const event_schema *catalog_schema_of(event_catalog *catalog, const etl_record *record);

#endif
