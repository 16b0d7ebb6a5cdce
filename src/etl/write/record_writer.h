/* Laying out one record under any of the seven headers. */
#ifndef ETL_WRITE_RECORD_WRITER_H
#define ETL_WRITE_RECORD_WRITER_H

#include "base/buffer.h"
#include "etl/format.h"

/* Fills a struct of a pointer and a count: `.frames = VALUES(0x1000, 0x2000)`. */
#define LIST_OF(type, ...) \
    { (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}) / sizeof(type) }
#define VALUES(...) LIST_OF(uint64_t, __VA_ARGS__)

/* A byte_span over a string literal, without its final zero. */
#define BYTES(literal) \
    { (const uint8_t *)(literal), sizeof(literal) - 1 }

typedef struct {
    const uint64_t *items;
    size_t count;
} value_list;

typedef struct {
    uint16_t type; /* ETL_ITEM_... */
    byte_span data;
} etl_item;

typedef struct {
    const etl_item *items;
    size_t count;
} etl_item_list;

/* What a header has no place for is ignored. */
typedef struct {
    int64_t ticks; /* After the trace's start. */
    uint16_t cpu;
    etl_header_kind kind;
    uint8_t pointer_size; /* 0: the trace's. */
    uint8_t version;
    uint32_t pid;
    uint32_t tid;
    byte_span payload;

    /* System, compact and perfinfo headers. */
    uint16_t hook;
    value_list counters; /* Up to ETL_MAX_COUNTERS. */
    uint64_t pebs_index; /* 0: none. */

    /* The other headers. */
    guid provider; /* Or the class, or a WPP message's GUID. */
    uint16_t id;   /* Or a WPP message's number. */
    uint8_t opcode;
    uint8_t level;
    uint8_t channel;
    uint16_t task;
    uint64_t keywords;
    uint16_t flags; /* ETL_EVENT_...; of a WPP message, its own, by default GUID, time and ids. */
    guid activity;
    etl_item_list items;
} etl_record_spec;

/* Appends the record without padding. `spec->pointer_size` is not 0, and `raw_ticks` is used instead of `spec->ticks`.
 * False if the record has too many bytes or counters. */
bool etl_record_append(buffer *out, const etl_record_spec *spec, int64_t raw_ticks);

/* These append the terminator too. NULL counts as empty. */
void etl_append_str(buffer *out, const char *text);
void etl_append_wstr(buffer *out, const char *text);

/* A field of `units` UTF-16 units, cut to leave a terminator. */
void etl_append_fixed_wstr(buffer *out, const char *text, size_t units);

static inline void etl_append_pointer(buffer *out, uint64_t value, size_t pointer_size) {
    buffer_append(out, &value, pointer_size);
}

/* Zeros up to `size`, for layouts given by offset. */
static inline void etl_pad_to(buffer *out, size_t size) {
    if (out->size < size)
        buffer_fill(out, 0, size - out->size);
}

#endif
