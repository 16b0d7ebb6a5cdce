/* Whom `dump` says that a record belongs to. */
#include "etwperf/etwperf.h"
#include "support/fixture.h"

static int keep_row(void *context, const etwperf_table *row) {
    buffer_printf(context, "%s %s; ", etwperf_cell_text(row, 0, "name"), etwperf_cell_text(row, 0, "process"));
    return 0;
}

TEST(a_record_without_ids_belongs_to_the_process_or_thread_in_its_fields) {
    fixture *f = FIXTURE(.pointer_size = 4);
    fixture_process(f, 7, "a.exe");
    fixture_thread(f, 7, 8, NULL);
    ADD_RECORD(f, .kind = ETL_HEADER_PERFINFO, .hook = 0x010C, .version = 3, .payload = BYTES("irp.\10\0\0\0"));
    ADD_RECORD(f, .kind = ETL_HEADER_PERFINFO, .hook = 0x010D, .version = 3, .payload = BYTES("irp.\11\0\0\0"));
    ADD_RECORD(f, .kind = ETL_HEADER_PERFINFO, .hook = 0x080A, .version = 1,
               .payload = BYTES("\7\0\0\0sizeto..fromport"));
    const char *path = fixture_finish(f, MS(1));
    etwperf_input *input;
    etwperf_query *q;
    buffer rows = {0};
    assert_ok(etwperf_input_open(&path, 1, NULL, NULL, &input));
    assert_ok(etwperf_query_create("dump", (const char *[]){"process=a.exe", "name=DiskIo/*,UdpIp/*", NULL}, &q));
    assert_ok(etwperf_query_stream(q, keep_row, &rows));
    assert_ok(etwperf_run(input, &q, 1, NULL, NULL));
    assert_string_equal(buffer_text(&rows), "DiskIo/ReadInit a.exe; UdpIp/Send a.exe; ");
    buffer_free(&rows);
    etwperf_query_free(q);
    etwperf_input_close(input);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_without_ids_belongs_to_the_process_or_thread_in_its_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
