/* Plain buffers are read in pieces, and other threads may read those ahead. Neither may show in the records. */
#include "etl/record_header.h"
#include "support/fixture.h"

enum { BUFFER_SIZE = 1 << 20, RECORDS = 6000, CPUS = 3, HOOK_OF_TEST = 0x0F7F, LONGEST = 65000 };

/* Most are short, and some are far longer than the room that a piece leaves before itself. */
static size_t payload_size(uint32_t number) {
    return 4 + number * 7919 % (number % 16 ? 700 : LONGEST);
}

/* Each payload is its record's number, and then that number's lowest byte over and over. */
static fixture *numbered_records(void) {
    fixture *f = FIXTURE(.cpus = CPUS, .buffer_size = BUFFER_SIZE);
    for (uint32_t number = 0; number < RECORDS; number++) {
        buffer *payload = etl_writer_begin_payload(f->writer);
        buffer_append_le32(payload, number);
        buffer_fill(payload, (uint8_t)number, payload_size(number) - 4);
        etl_writer_add_payload(f->writer, (etl_record_spec){.ticks = 1 + number,
                                                            .cpu = (uint16_t)(number % CPUS),
                                                            .kind = ETL_HEADER_PERFINFO,
                                                            .hook = HOOK_OF_TEST});
    }
    fixture_finish(f, MS(1));
    return f;
}

static uint32_t checked_number(const etl_record *record) {
    cursor payload = etl_record_payload(record);
    uint32_t number = cursor_u32(&payload);
    assert_int_equal(payload.size, payload_size(number));
    size_t same = 4;
    while (same < payload.size && payload.data[same] == (uint8_t)number)
        same++;
    assert_int_equal(same, payload.size);
    return number;
}

typedef struct {
    size_t count;
    uint64_t sum;
    const char *damage; /* This is the first warning, or "". */
} reading;

static reading read_records(fixture *f, unsigned threads, size_t at_most) {
    etl_trace *trace;
    assert_ok(etl_trace_open(&f->path, 1, &(progress){0}, &trace));
    trace->threads = threads;
    etl_filter *filter = etl_filter_create();
    assert_non_null(filter);
    filter->interest[HOOK_OF_TEST] = ETL_TAKE;
    etl_reader *reader;
    assert_ok(etl_reader_create(trace, filter, &reader));
    reading found = {0};
    int64_t previous = -1;
    for (const etl_record *record; found.count < at_most && (record = etl_reader_next(reader)) != NULL; found.count++) {
        uint32_t number = checked_number(record);
        assert_true(number > previous);
        previous = number;
        found.sum += number;
    }
    warnings w = {0};
    assert_ok(etl_reader_finish(reader, &w));
    found.damage = w.list.count ? arena_strdup(&f->memory, w.list.items[0].message) : "";
    warnings_free(&w);
    etl_reader_destroy(reader);
    free(filter);
    etl_trace_close(trace);
    return found;
}

TEST(records_that_cross_pieces_come_whole_and_in_order) {
    fixture *f = numbered_records();
    for (unsigned threads = 1; threads <= 2; threads++) {
        reading found = read_records(f, threads, SIZE_MAX);
        assert_int_equal(found.count, RECORDS);
        assert_int_equal(found.sum, RECORDS * (RECORDS - 1) / 2);
        assert_string_equal(found.damage, "");
    }
    fixture_destroy(f);
}

TEST(a_reader_can_stop_while_pieces_are_being_read) {
    fixture *f = numbered_records();
    assert_int_equal(read_records(f, 2, 100).sum, 100 * 99 / 2);
    fixture_destroy(f);
}

/* Spoils the header of the first record that starts `depth` bytes into the buffer or later. */
static void spoil_record(uint8_t *start, size_t depth) {
    size_t at = ETL_BUFFER_HEADER_SIZE;
    while (at < depth)
        at += (etl_record_size(start + at) + 7) & ~7u;
    memset(start + at, 0x77, 8);
}

TEST(damage_costs_the_same_records_with_and_without_a_thread) {
    fixture *f = numbered_records();
    size_t size;
    uint8_t *bytes = fixture_read_file(f, f->path, &size);
    for (size_t i = 1; i <= 5; i++)
        spoil_record(bytes + i * BUFFER_SIZE, (i - 1) * 200000);
    fixture_write_file(f, "trace.etl", bytes, size);
    reading alone = read_records(f, 1, SIZE_MAX);
    reading helped = read_records(f, 2, SIZE_MAX);
    assert_contains(alone.damage, "in 5 damaged buffers");
    assert_in_range(alone.count, RECORDS / 2, RECORDS - 1);
    assert_int_equal(helped.count, alone.count);
    assert_int_equal(helped.sum, alone.sum);
    assert_string_equal(helped.damage, alone.damage);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_that_cross_pieces_come_whole_and_in_order),
        cmocka_unit_test(a_reader_can_stop_while_pieces_are_being_read),
        cmocka_unit_test(damage_costs_the_same_records_with_and_without_a_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
