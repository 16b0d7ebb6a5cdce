#include "result/saved.h"
#include "base/utf.h"
#include "support/check.h"

static const char document[] = "{\"schema\": 1, \"command\": \"counters\",\n"
                               " \"warnings\": [{\"code\": \"events_lost\", \"message\": \"3 were lost\"}],\n"
                               " \"tables\": {\"counters\": [\n"
                               "  {\"process\": \"l\xC3\xA4uft.exe\", \"n\": 18446744073709551615, \"ipc\": null},\n"
                               "  {\"ipc\": 1.5, \"process\": \"b\", \"later\": -2}]}}\n";

static etwperf_error *read_bytes(const void *bytes, size_t size, result **out) {
    text_reader text = text_reader_of_bytes(bytes, size);
    etwperf_error *error = saved_result_read(&text, out);
    text_reader_free(&text);
    return error;
}

static bool is_in(const void *bytes, size_t size) {
    text_reader text = text_reader_of_bytes(bytes, size);
    bool found = saved_result_is_in(&text);
    text_reader_free(&text);
    return found;
}

static void assert_is_the_document(buffer *bytes) {
    result *r;
    assert_true(is_in(bytes->data, bytes->size));
    assert_ok(read_bytes(bytes->data, bytes->size, &r));
    assert_string_equal(r->command, "counters");
    assert_string_equal(r->warnings.list.items[0].code, "events_lost");
    assert_string_equal(r->warnings.list.items[0].message, "3 were lost");
    const table *t = result_find_table(r, "counters");
    assert_int_equal(t->row_count, 2);
    assert_string_equal(table_get(t, 0, 0).text, "l\xC3\xA4uft.exe");
    assert_true(table_get(t, 0, 1).count == UINT64_MAX);
    assert_int_equal(table_get(t, 0, 2).kind, CELL_NULL);
    assert_int_equal(table_get(t, 1, 1).kind, CELL_NULL);
    assert_near(cell_number(table_get(t, 1, 2)), 1.5);
    assert_near(cell_number(table_get(t, 1, table_find_column(t, "later"))), -2);
    result_destroy(r);
    buffer_free(bytes);
}

TEST(utf8_and_the_utf16_of_powershell_read_the_same) {
    buffer bytes = {0};
    buffer_append_text(&bytes, document);
    assert_is_the_document(&bytes);
    buffer_append_le16(&bytes, 0xFEFF);
    utf16_append_utf8(&bytes, document);
    assert_is_the_document(&bytes);
}

TEST(the_output_of_a_workload_may_stand_around_it) {
    buffer bytes = {0};
    buffer_printf(&bytes, "{\"passed\": 12}\nall done %s\netwperf: warning: 3 were lost\n", document);
    assert_is_the_document(&bytes);
}

TEST(its_keys_may_come_in_any_order) {
    static const char sorted[] = "{\"command\": \"stat\", \"more\": {}, \"schema\": 1, \"tables\": {\"counters\": []}}";
    result *r;
    assert_ok(read_bytes(sorted, strlen(sorted), &r));
    assert_non_null(result_find_table(r, "counters"));
    result_destroy(r);
}

TEST(what_cannot_be_read_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"{\"schema\": 2, \"tables\": 7}", "newer etwperf, in schema 2; this one reads schema 1"},
        {"{\"schema\": \"x\"}", "\"schema\" is not 1"},
        {"{\"schema\": 1, \"command\": \"x\"}", "lacks \"tables\""},
        {"{\"schema\": 1,\n \"command\" \"x\"}", "line 2, column 12"},
        {"{\"schema\": 1, \"command\": \"x\", \"tables\": {\"t\": [{}, \"@{n=1}\"]}}", "table 't': row 2: not an"},
        {"{\"schema\": 1}\n{\"schema\": 1}", "line 2, column 2: a second result"},
        {"{\"core\": {}}", "not a result saved by etwperf"},
        {"", "empty"},
    };
    result *r;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(read_bytes(cases[i][0], strlen(cases[i][0]), &r), ETWPERF_ERROR_INPUT, cases[i][1]);
    assert_false(is_in("{\"core\": {}}", 12));
}

TEST(a_file_cut_anywhere_is_refused) {
    result *r;
    for (size_t size = strlen("{\"schema\""); size < strlen(document) - 1; size++)
        assert_fails(read_bytes(document, size, &r), ETWPERF_ERROR_INPUT, "cut short");
}

TEST(a_column_for_every_row_is_refused_before_it_fills_memory) {
    buffer bytes = {0};
    buffer_append_text(&bytes, "{\"schema\": 1, \"command\": \"x\", \"tables\": {\"t\": [{}");
    for (int i = 0; i < 2000; i++)
        buffer_printf(&bytes, ",{\"c%d\": 1}", i);
    buffer_append_text(&bytes, "]}}");
    result *r;
    assert_fails(read_bytes(bytes.data, bytes.size, &r), ETWPERF_ERROR_INPUT, "at most 1024 columns");
    buffer_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(utf8_and_the_utf16_of_powershell_read_the_same),
        cmocka_unit_test(the_output_of_a_workload_may_stand_around_it),
        cmocka_unit_test(its_keys_may_come_in_any_order),
        cmocka_unit_test(what_cannot_be_read_is_refused_with_its_cause),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(a_column_for_every_row_is_refused_before_it_fills_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
