/* The one form that every description of an event is brought into, whatever it came from. Internal to describe.h. */
#ifndef EVENTS_DESCRIBE_SCHEMA_H
#define EVENTS_DESCRIBE_SCHEMA_H

#include "base/dict.h"
#include "events/describe/describe.h"
#include "events/in_type.h"

/* ETW itself allows 128 pieces of data in an event. */
enum { SCHEMA_MAX_FIELDS = 1024, SCHEMA_MAX_DEPTH = 16 };

/* Under this id a .NET EventSource logs its manifest. */
enum { MANIFEST_EVENT_ID = 0xFFFE };

/* Types beyond `in_type`. */
enum {
    IN_SIZE = IN_TYPE_COUNT, /* As wide as a pointer. */
    IN_TOKEN_SID,            /* A SID behind two pointers, or four zero bytes. */
    IN_TICKS,                /* A time on the raw clock. */
    IN_DURATION,             /* A number of ticks of that clock. */
    IN_SWITCH_BATCH,         /* A whole batch of compact switches. */
    IN_UNSUPPORTED,
};

typedef struct {
    uint64_t value;
    const char *text;
} value_name;

/* Empty until the trace describes it. */
typedef struct {
    value_name *items;
    size_t count;
    bool is_bits;
} value_map;

typedef enum { EXTENT_NONE, EXTENT_FIXED, EXTENT_OF_FIELD, EXTENT_PREFIXED, EXTENT_REST } extent_kind;

typedef struct {
    extent_kind kind;
    uint16_t value; /* The number itself, or the `slot` of the field that holds it. */
} extent;

typedef struct schema_field {
    const char *name; /* NULL for bytes that are not shown. */
    struct schema_field *next;
    struct schema_field *members;
    const value_map *map;
    extent count;  /* Makes it an array. */
    extent length; /* Of text in characters, or of binary in bytes. */
    uint16_t slot; /* Its number within the event. */
    uint8_t type;
    uint8_t out;
    bool is_optional; /* The payload may end before it. */
} schema_field;

/* Of two descriptions that are as full, the one of the later origin is kept, whatever the order of their records. */
typedef enum { ORIGIN_NONE, ORIGIN_BUILT_IN, ORIGIN_MERGE, ORIGIN_PROVIDER } schema_origin;

enum { EXTRA_COUNTERS, EXTRA_STACK, EXTRA_UNDECODED, EXTRA_COUNT };

typedef struct {
    const char *const *provider; /* This is indirect, because a provider may be named later. */
    const char *name;
    schema_origin origin;
    uint8_t origins_seen; /* This has a bit for each origin that has described the event. */
    fields_status status; /* Decoding can end in no better status than this. */
    schema_field *fields;
    size_t field_count;
    const char *extra_names[EXTRA_COUNT]; /* Each is changed if a field has the same name. */
} event_schema;

typedef enum { KEY_EVENT, KEY_CLASSIC, KEY_KERNEL, KEY_WPP, KEY_TRACELOGGING } key_kind;

typedef struct {
    guid provider; /* Zeros for the kernel. */
    uint16_t id;   /* Event id, opcode, hook id or message number, by `kind`. */
    uint8_t version;
    uint8_t kind;
} schema_key;

typedef struct {
    dict schemas;   /* schema_key to event_schema */
    dict providers; /* GUID to provider_label */
    dict maps;      /* GUID and name to value_map */
    buffer text;    /* Scratch. */
    arena memory;
} schema_store;

void schema_store_init(schema_store *store);
void schema_store_free(schema_store *store);

/* Where the provider's name is kept. It is the GUID until a `name` that is not NULL or empty is offered. */
const char *const *schema_provider(schema_store *store, const guid *provider, const char *name);

/* Makes `draft` an empty schema to fill and offer. Returns false if the key has already had one of this origin. */
bool schema_begin(schema_store *store, const schema_key *key, schema_origin origin, event_schema *draft);

/* Keeps the finished draft, unless the key has a fuller description. */
void schema_offer(schema_store *store, const schema_key *key, const event_schema *draft);

/* NULL when out of memory. */
value_map *schema_map(schema_store *store, const guid *provider, const char *name);

/* A new field, not yet linked. NULL, with the schema marked malformed, if there are too many. */
schema_field *schema_add_field(schema_store *store, event_schema *schema, const char *name);

/* The extent that `text` gives: a number, or the name of one of `fields`. EXTENT_NONE if it is neither. */
extent schema_extent(const schema_field *fields, const char *text);

/* "Task/Opcode", or whichever of them says something. NULL if neither does. */
const char *schema_event_name(schema_store *store, const char *task, const char *opcode);

/* Names the event by its key if nothing else has, and makes its fields' names unique. */
void schema_finish(schema_store *store, event_schema *schema, const schema_key *key);

/* The sources of schemas. */
void schema_from_tables(schema_store *store, const schema_key *key, event_schema *schema);
void schema_from_tracelogging(schema_store *store, byte_span metadata, uint8_t opcode, event_schema *schema);
void schema_learn_merged(schema_store *store, cursor payload);
void schema_learn_merged_map(schema_store *store, cursor payload);
void schema_learn_manifest(schema_store *store, const guid *provider, byte_span xml);

/* The field_text_ calls append a value to `out` as text. One that returns false has appended nothing. */

/* These two read their value, and append nothing if `c` fails. */
void field_text_sid(buffer *out, cursor *c);
void field_text_system_time(buffer *out, cursor *c);

/* For OUT_IPV4, OUT_IPV6 and OUT_SOCKET_ADDRESS. False for any other, or if the bytes are no such address. */
bool field_text_address(buffer *out, out_type type, byte_span bytes);

/* The value's name, or the names of its bits with | between. False if the map names none of it. */
bool field_text_mapped(buffer *out, const value_map *map, uint64_t value);

#endif
