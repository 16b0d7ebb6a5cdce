#include "result/saved.h"
#include "base/utf.h"
#include "output/format.h"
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

TEST(invalid_bytes_give_a_warning) {
    static const char text[] = "{\"schema\": 1, \"command\": \"l\xE4uft\", \"tables\": {}}";
    result *r;
    assert_ok(read_bytes(text, strlen(text), &r));
    assert_true(warnings_have(&r->warnings, "invalid_encoding"));
    result_destroy(r);
}

TEST(a_meaning_is_read_back_whole_even_without_rows) {
    result *written = result_create("x"), *r;
    unsigned flags = COLUMN_ANY_CASE | COLUMN_ALTERNATIVES | COLUMN_SUPPORTING;
    TABLE_COLUMN(result_add_table(written, "t", 0), "schema", flags, 0, CELL_REAL, "u", MERGE_FORMULA, BETTER_HIGHER,
                 "w", "'a b' / 2", "n", "k,l", "e", "s", "r");
    sink out = {0};
    assert_ok(output_write(&json_format, written, &(output_settings){0}, &out));
    assert_ok(read_bytes(out.pending.data, out.pending.size, &r));
    const column *c = result_find_table(r, "t")->columns.items;
    assert_true(c->type == CELL_REAL && c->merge == MERGE_FORMULA && c->better == BETTER_HIGHER);
    assert_int_equal(c->flags, flags | COLUMN_METRIC);
    buffer_truncate(&out.pending, 0);
    buffer_printf(&out.pending, "%s|%s|%s|%s|%s|%s|%s|%s|%s", c->name, c->unit, c->weight, c->formula, c->samples,
                  c->overlaps, c->scaled, c->spread, c->repeats);
    assert_string_equal(buffer_text(&out.pending), "schema|u|w|'a b' / 2|n|k,l|e|s|r");
    sink_close(&out);
    result_destroy(written);
    result_destroy(r);
}

/* Single quotes will do. */
static etwperf_error *read_counters(const char *meanings, const char *rows, result **out) {
    buffer json = {0};
    buffer_printf(&json, "{'columns': {'counters': %s}, 'command': 'x', 'schema': 1, 'tables': {'counters': [%s]}}",
                  meanings, rows);
    for (char *quote; (quote = strchr(buffer_text(&json), '\''));)
        *quote = '"';
    etwperf_error *error = read_bytes(json.data, json.size, out);
    buffer_free(&json);
    return error;
}

#define SUM_OF(name) "{'name': '" name "', 'type': 'count', 'merge': 'sum', 'better': 'lower'}"

TEST(a_script_may_add_remove_and_reorder_columns) {
    result *r;
    assert_ok(read_counters("[" SUM_OF("schema") "," SUM_OF("gone") "," SUM_OF("b") "]",
                            "{'b': 2.0, 'process': 'p', 'schema': 1}", &r));
    const table *t = result_find_table(r, "counters");
    assert_int_equal(t->columns.count, 3);
    assert_near(cell_number(table_get(t, 0, 0)), 1);
    assert_near(cell_number(table_get(t, 0, 1)), 2);
    assert_int_equal(t->columns.items[1].merge, MERGE_SUM);
    assert_int_equal(t->columns.items[2].merge, MERGE_KEY);
    result_destroy(r);
}

TEST(a_column_of_unknown_meaning_is_never_added_up) {
    static const char *const meanings[] = {
        "[{'name': 'switches', 'type': 'count', 'merge': 'median', 'better': 'lower'}]",
        "[{'name': 'switches', 'type': 'complex', 'merge': 'sum', 'better': 'lower'}]",
        "[{'name': 'switches', 'type': 'text', 'merge': 'sum', 'better': 'lower'}]",
        "[{'name': 'switches', 'type': 'count', 'merge': 'sum', 'better': -1}]",
        "[{'name': 'switches', 'type': 'count', 'merge': 'sum', 'better': 'lower', 'samples': 3}]",
        "[{'name': 'switches'}]",
    };
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        result *r;
        assert_ok(read_counters(meanings[i], "{'switches': 1}", &r));
        assert_int_equal(result_find_table(r, "counters")->columns.items[0].merge, MERGE_SAME);
        assert_string_equal(r->warnings.list.items[0].code, "input_ignored");
        assert_contains(r->warnings.list.items[0].message, "'switches' in the table 'counters'");
        result_destroy(r);
    }
}

TEST(broken_meanings_are_refused) {
    static const char *const cases[][3] = {
        {"'System.Object[]'", "", "not an array; in PowerShell"},
        {"['@{name=n}']", "", "column 1: its \"name\" is missing"},
        {"[" SUM_OF("n") "," SUM_OF("n") "]", "", "column 2: its \"name\" is missing or repeated"},
        {"[" SUM_OF("n") "]", "{'n': null}, {'n': '12'}", "row 2: 'n' must be a number or null"},
    };
    result *r;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(read_counters(cases[i][0], cases[i][1], &r), ETWPERF_ERROR_INPUT, cases[i][2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(utf8_and_the_utf16_of_powershell_read_the_same),
        cmocka_unit_test(the_output_of_a_workload_may_stand_around_it),
        cmocka_unit_test(its_keys_may_come_in_any_order),
        cmocka_unit_test(what_cannot_be_read_is_refused_with_its_cause),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(a_column_for_every_row_is_refused_before_it_fills_memory),
        cmocka_unit_test(invalid_bytes_give_a_warning),
        cmocka_unit_test(a_meaning_is_read_back_whole_even_without_rows),
        cmocka_unit_test(a_script_may_add_remove_and_reorder_columns),
        cmocka_unit_test(a_column_of_unknown_meaning_is_never_added_up),
        cmocka_unit_test(broken_meanings_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
