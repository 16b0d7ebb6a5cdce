#include "base/cursor.h"
#include "base/dict.h"
#include "base/filetime.h"
#include "base/id_map.h"
#include "base/json.h"
#include "base/number.h"
#include "base/row_map.h"
#include "base/text.h"
#include "base/utf.h"
#include "base/warnings.h"
#include "support/check.h"

static void assert_built(buffer *built, const char *wanted) {
    assert_string_equal(buffer_text(built), wanted);
    buffer_free(built);
}

TEST(an_error_gathers_context) {
    etwperf_error *error = error_wrap(error_new(ETWPERF_ERROR_INPUT, "needs %d bytes", 96), "buffer %d", 12);
    assert_fails(error_wrap(error, "run.etl"), ETWPERF_ERROR_INPUT, "run.etl: buffer 12: needs 96 bytes");
}

TEST(a_cursor_that_ran_out_stays_failed) {
    cursor c = cursor_over("\x01\x02\x03", 3);
    assert_int_equal(cursor_u16(&c), 0x0201);
    assert_int_equal(cursor_u32(&c), 0);
    assert_int_equal(cursor_u8(&c), 0);
    cursor_seek(&c, 0);
    assert_true(c.failed);
    assert_int_equal(cursor_u8(&c), 0);
}

TEST(a_wide_string_ends_only_at_a_whole_zero_unit) {
    cursor c = cursor_over("a\0\0\1b\0c\0d\0\0\0e\0f", 15);
    assert_int_equal(cursor_wstr(&c).size, 10);
    assert_int_equal(cursor_wstr(&c).size, 2);
    assert_int_equal(cursor_remaining(&c), 0);
}

TEST(tables_keep_their_entries_as_they_grow) {
    dict squares = {.value_size = sizeof(uint64_t)};
    id_map by_id = {0};
    for (uint64_t i = 0; i < 5000; i++) {
        uint64_t *square = dict_put_value(&squares, &i, sizeof i);
        *square = i * i;
        assert_true(id_map_set(&by_id, i << 40, square));
    }
    for (uint64_t i = 0; i < 5000; i++) {
        assert_int_equal(dict_find(&squares, &i, sizeof i)->index, i);
        assert_int_equal(*(uint64_t *)id_map_get(&by_id, i << 40), i * i);
    }
    assert_null(dict_find(&squares, "", 0));
    assert_null(id_map_get(&by_id, 1));
    dict_free(&squares);
    id_map_free(&by_id);
}

TEST(a_row_map_still_finds_the_rest_when_its_last_entries_are_removed) {
    row_map m = {.key_size = sizeof(uint64_t), .value_size = sizeof(uint64_t)};
    for (uint64_t key = 0; key < 5000; key++)
        *(uint64_t *)row_map_put_value(&m, &key) = key + 1;
    while (m.count > 1000)
        row_map_remove_last(&m);
    for (uint64_t key = 5000; key-- > 0;) {
        if (key == 500)
            row_map_compact(&m);
        assert_int_equal(*(uint64_t *)row_map_put_value(&m, &key), key < 1000 ? key + 1 : 0);
    }
    assert_int_equal(m.count, 5000);
    assert_int_equal(*(const uint64_t *)row_map_key(&m, 1000), 4999);
    row_map_free(&m);
}

TEST(foreign_text_becomes_valid_utf8) {
    buffer out = {0};
    utf8_append_utf16(&out, (byte_span){(const uint8_t *)"\xe4\0\x3d\xd8\x00\xde\x3d\xd8x\0", 10});
    assert_built(&out, "ä😀\xef\xbf\xbdx");
    utf8_append_bytes(&out, (byte_span){(const uint8_t *)"L\xe4u \xc3\xa4\xc3", 7});
    assert_built(&out, "Läu äÃ");
}

TEST(control_characters_are_written_out) {
    buffer out = {0};
    text_append_printable(&out, "a\x1b[2J\xc2\x9b日");
    assert_built(&out, "a\\x1b[2J\\x9b日");
    json_append_text(&out, "\"\\\n\x7f\xff");
    assert_built(&out, "\"\\\"\\\\\\n\\u007f\xef\xbf\xbd\"");
}

TEST(globs_ignore_case_beyond_ascii) {
    assert_true(text_matches_glob("LÄUFER.exe", "l?ufer*"));
    assert_true(text_matches_glob("LÄUFER.exe", "*äu*.EXE"));
    assert_true(text_matches_glob("aab", "*ab"));
    assert_false(text_matches_glob("chrome.exe", "chrome"));
    assert_false(text_matches_glob("a", "a?"));
}

TEST(only_a_close_word_is_suggested) {
    suggestion close = {.typed = "conuters"};
    suggestion distant = {.typed = "banana"};
    const char *words[] = {"info", "counters", "profile"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        suggestion_offer(&close, words[i]);
        suggestion_offer(&distant, words[i]);
    }
    assert_string_equal(close.best, "counters");
    assert_null(distant.best);
}

TEST(numbers_print_and_parse) {
    buffer out = {0};
    const double reals[] = {2, 0.1, 1.0 / 3, -1.5, 1e21};
    for (size_t i = 0; i < COUNT_OF(reals); i++) {
        number_append_real(&out, reals[i]);
        buffer_append_u8(&out, ' ');
    }
    assert_built(&out, "2.0 0.1 0.3333333333333333 -1.5 1e+21 ");
    assert_string_equal(number_grouped(UINT64_MAX).text, "18,446,744,073,709,551,615");
    double seconds = 0;
    assert_true(number_parse_seconds("250ms", &seconds));
    assert_near(seconds, 0.25);
    assert_false(number_parse_seconds("1,5", &seconds));
    uint64_t whole;
    assert_false(number_parse_u64("18446744073709551616", &whole));
    assert_false(number_parse_u64("", &whole));
}

TEST(dates_and_guids_print) {
    assert_string_equal(filetime_format(FILETIME_OF_1970 + 951868799 * FILETIME_PER_SECOND + 5).text,
                        "2000-02-29T23:59:59.0000005Z");
    guid parsed;
    char printed[GUID_TEXT_SIZE];
    assert_true(guid_parse("{3D6FA8D0-FE05-11D0-9DDA-00C04FD7BA7C}", &parsed));
    assert_int_equal(parsed.data1, 0x3d6fa8d0);
    guid_format(&parsed, printed);
    assert_string_equal(printed, "3d6fa8d0-fe05-11d0-9dda-00c04fd7ba7c");
}

TEST(a_warning_outlives_what_it_was_made_from) {
    char code[] = "events_lost";
    warnings first = {0};
    warnings second = {0};
    warnings_add(&first, code, "%d lost", 2);
    code[0] = 'x';
    warnings_copy_about(&second, &first, "a.etl", NULL);
    warnings_free(&first);
    assert_string_equal(second.list.items[0].code, "events_lost");
    assert_string_equal(second.list.items[0].message, "a.etl: 2 lost");
    warnings_free(&second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_gathers_context),
        cmocka_unit_test(a_cursor_that_ran_out_stays_failed),
        cmocka_unit_test(a_wide_string_ends_only_at_a_whole_zero_unit),
        cmocka_unit_test(tables_keep_their_entries_as_they_grow),
        cmocka_unit_test(a_row_map_still_finds_the_rest_when_its_last_entries_are_removed),
        cmocka_unit_test(foreign_text_becomes_valid_utf8),
        cmocka_unit_test(control_characters_are_written_out),
        cmocka_unit_test(globs_ignore_case_beyond_ascii),
        cmocka_unit_test(only_a_close_word_is_suggested),
        cmocka_unit_test(numbers_print_and_parse),
        cmocka_unit_test(dates_and_guids_print),
        cmocka_unit_test(a_warning_outlives_what_it_was_made_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
