#include "os/text_reader.h"
#include "base/utf.h"
#include "support/check.h"

/* `invalid` is the encoding that the one warning must name, or NULL if there must be none. */
static void assert_reads(const void *bytes, size_t size, const char *wanted, const char *invalid) {
    text_reader reader = text_reader_of_bytes(bytes, size);
    buffer text = {0};
    for (byte_span piece; (piece = text_reader_peek(&reader)).size; text_reader_skip(&reader, piece.size))
        buffer_append(&text, piece.data, piece.size);
    assert_ok(text_reader_take_error(&reader));
    assert_string_equal(buffer_text(&text), wanted);
    warnings w = {0};
    text_reader_warn(&reader, &w);
    assert_int_equal(w.list.count, invalid ? 1 : 0);
    if (invalid) {
        assert_string_equal(w.list.items[0].code, "invalid_encoding");
        assert_contains(w.list.items[0].message, invalid);
    }
    warnings_free(&w);
    buffer_free(&text);
    text_reader_free(&reader);
}

#define assert_literal_reads(literal, wanted, invalid) assert_reads(literal, sizeof(literal) - 1, wanted, invalid)
#define REPLACED "\xEF\xBF\xBD"

TEST(every_encoding_gives_the_same_text) {
    const char *wanted = "ok\xC3\xA9";
    assert_literal_reads("ok\xC3\xA9", wanted, NULL);
    assert_literal_reads("\xEF\xBB\xBFok\xC3\xA9", wanted, NULL);
    assert_literal_reads("\xFF\xFEo\0k\0\xE9\0", wanted, NULL);
    assert_literal_reads("\xFE\xFF\0o\0k\0\xE9", wanted, NULL);
    assert_literal_reads("\xFF\xFE", "", NULL);
    assert_literal_reads("", "", NULL);
}

TEST(invalid_bytes_are_replaced_with_a_warning) {
    assert_literal_reads("Bob\x92s \x80.exe", "Bob" REPLACED "s " REPLACED ".exe", "not valid UTF-8");
    assert_literal_reads("ok\xC3", "ok" REPLACED, "not valid UTF-8");
    assert_literal_reads("\xFE\xFF\xD8\x3D\0k", REPLACED "k", "not valid UTF-16");
    assert_literal_reads("\xFF\xFEo\0k", "o" REPLACED, "not valid UTF-16");
    assert_literal_reads(REPLACED, REPLACED, NULL);
}

TEST(utf16_without_a_bom_is_refused_by_name) {
    static const char *const texts[] = {"o\0k\0", "\0o\0k"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        text_reader reader = text_reader_of_bytes(texts[i], 4);
        assert_int_equal(text_reader_peek(&reader).size, 0);
        assert_fails(text_reader_take_error(&reader), ETWPERF_ERROR_INPUT, "UTF-16 text without a byte order mark");
        text_reader_free(&reader);
    }
}

TEST(a_character_may_straddle_two_pieces) {
    for (size_t padding = 0; padding < 4; padding++) {
        buffer utf8 = {0};
        buffer utf16 = {0};
        buffer_fill(&utf8, 'x', padding);
        for (int i = 0; i < 40000; i++)
            utf8_append(&utf8, 0x1F600);
        buffer_append_le16(&utf16, 0xFEFF);
        utf16_append_utf8(&utf16, buffer_text(&utf8));
        assert_reads(utf8.data, utf8.size, buffer_text(&utf8), NULL);
        assert_reads(utf16.data, utf16.size, buffer_text(&utf8), NULL);
        buffer_free(&utf8);
        buffer_free(&utf16);
    }
}

TEST(lines_end_in_any_way) {
    const char text[] = "a\r\nb\n\nc\rd";
    const char *wanted[] = {"a", "b", "", "c", "d"};
    text_reader reader = text_reader_of_bytes(text, sizeof text - 1);
    buffer line = {0};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        assert_int_equal(reader.position.line, i + 1);
        assert_true(text_reader_line(&reader, &line));
        assert_string_equal(buffer_text(&line), wanted[i]);
    }
    assert_false(text_reader_line(&reader, &line));
    buffer_free(&line);
    text_reader_free(&reader);
}

TEST(columns_count_characters) {
    const char text[] = "a\n\xC3\xA9xy";
    text_reader reader = text_reader_of_bytes(text, sizeof text - 1);
    text_reader_peek(&reader);
    text_reader_skip(&reader, 5);
    assert_int_equal(reader.position.line, 2);
    assert_int_equal(reader.position.column, 3);
    text_reader_free(&reader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_gives_the_same_text),
        cmocka_unit_test(invalid_bytes_are_replaced_with_a_warning),
        cmocka_unit_test(utf16_without_a_bom_is_refused_by_name),
        cmocka_unit_test(a_character_may_straddle_two_pieces),
        cmocka_unit_test(lines_end_in_any_way),
        cmocka_unit_test(columns_count_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
