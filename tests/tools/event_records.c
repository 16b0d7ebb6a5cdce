/* tool_event_records TRACE OUTPUT does what Windows' ProcessTrace does: it turns records into EVENT_RECORDs.
 *
 * The output is a BPerf log, which is the one kind of file with such records that TraceEvent reads on any system. Its
 * blocks are not compressed. Each record's activity id is its number in the trace, from 1, and so its line in `dump`.
 * Of a frequent kind of record, only a sample is written. */
#include "base/dict.h"
#include "etl/reader.h"
#include "etl/record_header.h"
#include "events/describe/describe.h"
#include "record/plan/kernel_names.h"
#include "support/check.h"

#include <stdio.h>

enum { FIRST_OF_A_KIND = 200, THEN_ONE_IN = 50 };
enum { EVENT_RECORD_SIZE = 112, ACTIVITY_AT = 64, FLAG_32_BIT = 0x20, FLAG_64_BIT = 0x40, GROUP_IMAGE = 0x14 };

/* The recorder's own table has most, and so is judged too. */
static guid class_of(uint16_t hook) {
    static const char *const others[] = {
        [0x00] = "68fdd900-4a3e-11d1-84f4-0000f80464e3", [0x06] = "9a280ac0-c8e0-11d1-84e2-00c04fb998a2",
        [0x08] = "bf3a50c5-a9c9-4988-a005-2df0b7c80f80", [0x0B] = "01853a65-418f-4f36-aefc-dc0f1d2fd235",
        [0x18] = "def2fe46-7bd6-4b80-bd94-f57fe20d0ce3",
    };
    size_t group = hook == HOOK_IMAGE_LOAD ? GROUP_IMAGE : hook >> 8;
    guid id = {0};
    if (group < COUNT_OF(others) && others[group])
        assert_true(guid_parse(others[group], &id));
    else if (group < COUNT_OF(others))
        id = kernel_event_id((uint16_t)(group << 8)).class_id;
    return id;
}

static void append_header(buffer *out, const etl_record *record) {
    bool is_kernel = record->kind <= ETL_HEADER_PERFINFO;
    etl_descriptor descriptor = etl_record_descriptor(record);
    guid provider = is_kernel ? class_of(record->hook) : descriptor.provider;
    unsigned flags = is_kernel ? ETL_EVENT_CLASSIC : descriptor.flags & (ETL_EVENT_CLASSIC | ETL_EVENT_STRING_ONLY);
    buffer_append_le32(out, 0);
    buffer_append_le32(out, flags | (record->pointer_size == 8 ? FLAG_64_BIT : FLAG_32_BIT));
    buffer_append_le32(out, etl_record_tid(record));
    buffer_append_le32(out, etl_record_pid(record));
    buffer_append_le64(out, record->ticks);
    buffer_append(out, &provider, sizeof provider);
    if (record->kind == ETL_HEADER_EVENT) {
        buffer_append(out, record->bytes + 40, 16);
    } else {
        uint8_t opcode = is_kernel ? (uint8_t)record->hook : descriptor.opcode;
        buffer_append(out, (uint8_t[16]){0, 0, record->version, 0, descriptor.level, opcode}, 16);
    }
}

/* A TraceLogging event gets the form that it has on Windows 7, with its provider's name and schema before its fields.
 */
static void write_block(FILE *file, const etl_record *record, uint32_t number) {
    byte_span traits = etl_record_item(record, ETL_ITEM_PROVIDER_TRAITS);
    byte_span schema = etl_record_item(record, ETL_ITEM_TRACELOGGING_SCHEMA);
    cursor payload = etl_record_payload(record);
    traits.size = schema.data ? traits.size : 0;
    buffer out = {0};
    append_header(&out, record);
    buffer_fill(&out, 0, ACTIVITY_AT - out.size);
    buffer_append(&out, (uint32_t[4]){number}, sizeof(guid));
    buffer_append_le32(&out, record->cpu);
    buffer_append_le16(&out, 0);
    buffer_append_le16(&out, (uint16_t)(traits.size + schema.size + payload.size));
    buffer_fill(&out, 0, EVENT_RECORD_SIZE - out.size);
    buffer_append(&out, traits.data, traits.size);
    buffer_append(&out, schema.data, schema.size);
    buffer_append(&out, payload.data, payload.size);
    buffer_fill(&out, 0, (0 - out.size) % 16);
    assert_false(out.failed);
    assert_int_equal(fwrite((uint32_t[]){(uint32_t)out.size, (uint32_t)out.size}, 8, 1, file), 1);
    assert_int_equal(fwrite(out.data, out.size, 1, file), 1);
    buffer_free(&out);
}

/* The log begins with a logfile header of 32 bits, from which TraceEvent takes its clock. */
static void write_clock(FILE *file, const etl_trace *trace) {
    enum { POINTER_SIZE_AT = 44, FREQUENCY_AT = 248, START_TIME_AT = 256, HEADER_SIZE = 280 };
    uint8_t header[HEADER_SIZE] = {[POINTER_SIZE_AT] = (uint8_t)trace->header->pointer_size};
    memcpy(header + FREQUENCY_AT, &trace->ticks_per_s, 8);
    memcpy(header + START_TIME_AT, &trace->start_time, 8);
    etl_record record = {.bytes = header,
                         .size = HEADER_SIZE,
                         .ticks = trace->start_ticks,
                         .kind = ETL_HEADER_PERFINFO,
                         .pointer_size = 4};
    write_block(file, &record, 0);
}

static bool is_sampled(dict *counts, event_catalog *catalog, const etl_record *record) {
    struct {
        const char *name;
        size_t shape;
    } kind = {event_name_of(catalog, record).name, (size_t)record->version << 8 | record->pointer_size};
    size_t *count = dict_put_value(counts, &kind, sizeof kind);
    assert_non_null(count);
    return ++*count <= FIRST_OF_A_KIND || *count % THEN_ONE_IN == 0 || event_is_description(record);
}

int main(int argc, char **argv) {
    assert_int_equal(argc, 3);
    etl_trace *trace;
    etl_reader *reader;
    event_catalog *catalog;
    etl_filter *filter = etl_filter_create();
    FILE *file = fopen(argv[2], "wb");
    assert_true(filter && file);
    etl_filter_set_all(filter, ETL_TAKE);
    assert_ok(etl_trace_open((const char *[]){argv[1]}, 1, &(progress){0}, &trace));
    assert_ok(etl_reader_create(trace, filter, &reader));
    assert_ok(event_catalog_create(&catalog));
    write_clock(file, trace);
    dict counts = {.value_size = sizeof(size_t)};
    uint32_t number = 1;
    for (const etl_record *record; (record = etl_reader_next(reader)) != NULL; number++)
        if (record->kind != ETL_HEADER_WPP && is_sampled(&counts, catalog, record))
            write_block(file, record, number);
    assert_ok(etl_reader_finish(reader, &trace->warnings));
    dict_free(&counts);
    event_catalog_destroy(catalog);
    etl_reader_destroy(reader);
    etl_trace_close(trace);
    free(filter);
    return fclose(file) != 0;
}
