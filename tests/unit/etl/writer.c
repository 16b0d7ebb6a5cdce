/* What the writer writes, the reader reads back. */
#include "support/fixture.h"

#include "base/filetime.h"
#include "base/random.h"
#include "etl/decompress/decompress.h"
#include "simulate/compress/compress.h"

static const guid provider = {0x01020304, 0x0506, 0x0708, {9, 10, 11, 12, 13, 14, 15, 16}};

static void check_payload(const etl_record *record, const char *bytes, size_t size) {
    cursor payload = etl_record_payload(record);
    assert_int_equal(payload.size, size);
    assert_memory_equal(payload.data, bytes, size);
}

static void check_every_header(uint8_t pointer_size) {
    static const uint32_t header_sizes[] = {32, 24, 16, 48, 72, 80, 40};
    fixture *f = FIXTURE(.pointer_size = pointer_size);
    for (int kind = ETL_HEADER_SYSTEM; kind <= ETL_HEADER_WPP; kind++)
        ADD_RECORD(f, .ticks = 10 + kind, .kind = kind, .version = 3, .pid = 4, .tid = 8, .hook = 0x0610,
                   .provider = provider, .id = 77, .opcode = 9, .payload = BYTES("hello"));
    record_list read = fixture_read_records(f, fixture_finish(f, MS(1)));
    assert_string_equal(read.warnings, "");
    assert_int_equal(read.header.pointer_size, pointer_size);
    assert_int_equal(read.count, 7);
    for (int kind = ETL_HEADER_SYSTEM; kind <= ETL_HEADER_WPP; kind++) {
        const etl_record *r = &read.items[kind];
        bool is_kernel = kind <= ETL_HEADER_PERFINFO;
        assert_int_equal(r->kind, kind);
        assert_int_equal(r->pointer_size, pointer_size);
        assert_int_equal(r->payload_at, header_sizes[kind]);
        assert_int_equal(r->ticks - read.header.start_ticks, 10 + kind);
        assert_int_equal(r->version, kind == ETL_HEADER_WPP ? 0 : 3);
        assert_int_equal(r->hook, is_kernel ? 0x0610 : HOOK_NONE);
        assert_int_equal(etl_record_pid(r), kind == ETL_HEADER_PERFINFO ? ETL_NO_ID : 4);
        assert_int_equal(etl_record_tid(r), kind == ETL_HEADER_PERFINFO ? ETL_NO_ID : 8);
        etl_descriptor descriptor = etl_record_descriptor(r);
        assert_int_equal(guid_equal(&descriptor.provider, &provider), !is_kernel);
        assert_int_equal(descriptor.id, kind >= ETL_HEADER_EVENT ? 77 : 0);
        assert_int_equal(descriptor.opcode, is_kernel || kind == ETL_HEADER_WPP ? 0 : 9);
        check_payload(r, "hello", 5);
    }
    fixture_destroy(f);
}

TEST(every_header_reads_back_at_both_pointer_sizes) {
    check_every_header(4);
    check_every_header(8);
}

TEST(a_switch_with_counters_has_the_kernels_layout) {
    fixture *f = FIXTURE(0);
    ADD(f, switch, .ticks = 1, .from = 8, .to = 12, .counters = VALUES(100, 200));
    ADD(f, switch, .ticks = 2, .version = 5, .pebs_index = 7, .counters = VALUES(300));
    record_list read = fixture_read_records(f, fixture_finish(f, MS(1)));
    assert_memory_equal(read.items[0].bytes, "\x04\x02\x11\xC0\x38\x00\x24\x05", 8);
    assert_int_equal(etl_record_counter(&read.items[0], 1), 200);
    assert_memory_equal(etl_record_payload(&read.items[0]).data, "\x0C\0\0\0\x08\0\0\0", 8);
    assert_int_equal(read.items[1].size, 16 + 8 + 8 + 28);
    assert_int_equal(etl_record_counter(&read.items[1], 0), 300);
    fixture_destroy(f);
}

TEST(extended_items_come_before_the_payload) {
    fixture *f = FIXTURE(0);
    ADD_RECORD(f, .kind = ETL_HEADER_EVENT, .payload = BYTES("xy"),
               .items = LIST_OF(etl_item, {3, BYTES("abc")}, {ETL_ITEM_COUNTERS, BYTES("12345678")}));
    record_list read = fixture_read_records(f, fixture_finish(f, MS(1)));
    assert_int_equal(etl_record_item(read.items, 3).size, 3);
    assert_memory_equal(etl_record_item(read.items, ETL_ITEM_COUNTERS).data, "12345678", 8);
    assert_null(etl_record_item(read.items, ETL_ITEM_STACK_64).data);
    check_payload(read.items, "xy", 2);
    fixture_destroy(f);
}

TEST(each_clock_has_its_frequency) {
    static const int64_t frequencies[] = {0, 2143632, 10000000, 2500000000};
    for (int clock = ETL_CLOCK_QPC; clock <= ETL_CLOCK_CYCLES; clock++) {
        fixture *f = FIXTURE(.clock = clock, .qpc_frequency = 2143632, .cpu_mhz = 2500);
        etl_logfile header = fixture_read_records(f, fixture_finish(f, 3 * frequencies[clock])).header;
        assert_int_equal(header.ticks_per_s, frequencies[clock]);
        assert_int_equal(header.end_time - header.start_time, 3 * FILETIME_PER_SECOND);
        fixture_destroy(f);
    }
}

/* Sample `i` has time and tid i + 1. */
static void add_samples(fixture *f, uint32_t count, uint32_t cpus) {
    for (uint32_t i = 0; i < count; i++)
        ADD(f, sample, .ticks = i + 1, .cpu = (uint16_t)(i * i % cpus), .tid = i + 1, .ip = 0x1000 + i % 5);
}

static uint32_t tid_of_sample(const etl_record *record) {
    return load_le32(etl_record_payload(record).data + record->pointer_size);
}

static void check_samples(const etl_writer_options *options) {
    fixture *f = fixture_create(options);
    add_samples(f, 12000, 7);
    record_list read = fixture_read_records(f, fixture_finish(f, ETL_END_AT_LAST_RECORD));
    assert_string_equal(read.warnings, "");
    assert_int_equal(read.count, 12000);
    for (uint32_t i = 0; i < read.count; i++) {
        assert_int_equal(tid_of_sample(&read.items[i]), i + 1);
        assert_int_equal(read.items[i].cpu, i * i % 7);
    }
    size_t size;
    fixture_read_file(f, f->path, &size);
    assert_int_equal(size < (size_t)12000 * 24, options->compressor != ETL_PLAIN);
    fixture_destroy(f);
}

TEST(records_come_back_in_time_order_under_every_compression) {
    static const etl_compression formats[] = {ETL_PLAIN, ETL_LZNT1, ETL_XPRESS, ETL_XPRESS_HUFFMAN};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        check_samples(
            &(etl_writer_options){.compressor = compressor_for(formats[i]), .buffer_size = 4096, .pointer_size = 4});
        check_samples(&(etl_writer_options){.compressor = compressor_for(formats[i]), .buffer_size = 256 << 10});
    }
    check_samples(&(etl_writer_options){.narrow_cpu_index = true});
}

/* Noise, runs and copies of every length that has a code of its own. */
static void make_compressible(random_source *random, size_t size, buffer *out) {
    while (out->size < size) {
        size_t length = 1 + random_below(random, 1u << random_below(random, size > 60000 ? 18 : 10));
        size_t distance = random_below(random, 2) ? random_below(random, (uint32_t)out->size + 1) : 0;
        uint32_t alphabet = 1u << random_below(random, 9);
        for (size_t i = 0; i < length && out->size < size; i++)
            buffer_append_u8(out, distance ? out->data[out->size - distance] : (uint8_t)random_below(random, alphabet));
    }
}

TEST(each_compressor_is_undone_by_its_decompressor) {
    static const struct {
        void (*pack)(byte_span, buffer *);
        size_t (*unpack)(byte_span, uint8_t *, size_t);
    } formats[] = {{etl_xpress_compress, etl_xpress_decompress},
                   {etl_lznt1_compress, etl_lznt1_decompress},
                   {etl_huffman_compress, etl_huffman_decompress}};
    static const size_t edges[] = {1, 2, 3, 32, 4095, 4096, 4097, 65535, 65536, 65537, 300000};
    random_source random = {1};
    for (size_t round = 0; round < 120; round++) {
        buffer plain = {0};
        make_compressible(&random, round < COUNT_OF(edges) ? edges[round] : 1 + random_below(&random, 9000), &plain);
        for (size_t i = 0; i < COUNT_OF(formats); i++) {
            buffer packed = {0};
            buffer unpacked = {0};
            formats[i].pack((byte_span){plain.data, plain.size}, &packed);
            buffer_fill(&unpacked, 0, plain.size + ETL_DECOMPRESS_SLACK);
            assert_int_equal(formats[i].unpack((byte_span){packed.data, packed.size}, unpacked.data, plain.size),
                             plain.size);
            assert_memory_equal(unpacked.data, plain.data, plain.size);
            buffer_free(&packed);
            buffer_free(&unpacked);
        }
        buffer_free(&plain);
    }
}

TEST(a_circular_file_keeps_its_newest_buffers) {
    /* A buffer holds (1,024 - 72) / 32 = 29 samples, so of 10 buffers the last 4 begin at sample 175. */
    fixture *f = FIXTURE(.buffer_size = 1024, .circular_buffers = 4);
    add_samples(f, 290, 1);
    record_list read = fixture_read_records(f, fixture_finish(f, MS(1)));
    assert_int_equal(read.count, 4 * 29);
    for (uint32_t i = 0; i < read.count; i++)
        assert_int_equal(tid_of_sample(&read.items[i]), 175 + i);
    fixture_destroy(f);
}

TEST(an_unclosed_file_and_losses_show_in_the_header) {
    fixture *f = FIXTURE(0);
    add_samples(f, 3, 1);
    etl_writer_lose(f->writer, 0, 5, 2);
    record_list read = fixture_read_records(f, fixture_finish(f, ETL_END_UNCLOSED));
    assert_int_equal(read.count, 3);
    assert_int_equal(read.header.end_time, 0);
    assert_int_equal(read.header.events_lost, 5);
    assert_int_equal(read.header.buffers_lost, 2);
    assert_contains(read.warnings, "truncated: ");
    fixture_destroy(f);
}

TEST(compact_switches_of_all_four_sizes_expand) {
    static const compact_switch entries[] = {{.ticks = 10, .from = 0},
                                             {.ticks = 20, .from = 8},
                                             {.ticks = 20 + (1 << 14), .from = 0},
                                             {.ticks = 1 << 20, .from = 12}};
    fixture *f = FIXTURE(0);
    ADD(f, switch_batch, .ticks = 1 << 21, .switches = {entries, 4});
    record_list read = fixture_read_records(f, fixture_finish(f, ETL_END_AT_LAST_RECORD));
    assert_int_equal(read.count, 5);
    assert_int_equal(read.items[4].size, 16 + 88 + 2 + 4 + 4 + 8);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(read.items[i].ticks - read.header.start_ticks, entries[i].ticks);
        assert_int_equal(load_le32(read.items[i].bytes), i < 3 ? entries[i + 1].from : ETL_NO_ID);
        assert_int_equal(load_le32(read.items[i].bytes + 4), entries[i].from);
    }
    fixture_destroy(f);
}

TEST(what_does_not_fit_is_refused) {
    static const uint8_t large[2000];
    fixture *f = FIXTURE(.buffer_size = 1024);
    ADD_RECORD(f, .payload = {large, sizeof large});
    assert_fails(etl_writer_finish(f->writer, 0), ETWPERF_ERROR_USAGE, "2032 bytes does not fit");
    etl_writer *writer;
    assert_fails(etl_writer_create(f->file, &(etl_writer_options){.pointer_size = 2}, &writer), ETWPERF_ERROR_USAGE,
                 "4 or 8");
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_header_reads_back_at_both_pointer_sizes),
        cmocka_unit_test(a_switch_with_counters_has_the_kernels_layout),
        cmocka_unit_test(extended_items_come_before_the_payload),
        cmocka_unit_test(each_clock_has_its_frequency),
        cmocka_unit_test(records_come_back_in_time_order_under_every_compression),
        cmocka_unit_test(each_compressor_is_undone_by_its_decompressor),
        cmocka_unit_test(a_circular_file_keeps_its_newest_buffers),
        cmocka_unit_test(an_unclosed_file_and_losses_show_in_the_header),
        cmocka_unit_test(compact_switches_of_all_four_sizes_expand),
        cmocka_unit_test(what_does_not_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
