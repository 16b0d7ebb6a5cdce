/* Writing the descriptions of events that a trace can carry. */
#ifndef TESTS_SUPPORT_DESCRIPTIONS_H
#define TESTS_SUPPORT_DESCRIPTIONS_H

#include "etl/write/writer.h"

/* As in EVENT_PROPERTY_INFO. */
typedef struct {
    const char *name;
    uint16_t in;    /* Of a struct, its first member. */
    uint16_t out;   /* Of a struct, how many members. */
    uint32_t flags; /* 1 struct, 2 `length` is an index, 4 `count` is. */
    uint16_t count;
    uint16_t length;
    const char *map;
} merged_field;

typedef struct {
    guid provider;
    uint16_t id;
    const char *provider_name;
    const char *task;
    const char *opcode;
    uint32_t top_count; /* By default all. */
    struct {
        const merged_field *items;
        size_t count;
    } fields;
} merged_schema_spec;

/* The values are 1, 2, 3..., or for bits 1, 2, 4... */
typedef struct {
    guid provider;
    const char *name;
    bool is_bits;
    const char *texts[4];
} merged_map_spec;

typedef struct {
    guid provider;
    uint16_t chunk;
    uint16_t chunks;
    const char *xml;
} manifest_chunk_spec;

void write_merged_schema(etl_writer *writer, const merged_schema_spec *spec);
void write_merged_map(etl_writer *writer, const merged_map_spec *spec);
void write_manifest_chunk(etl_writer *writer, const manifest_chunk_spec *spec);

#endif
