#include "os/text_reader.h"
#include "base/utf.h"
#include "support/check.h"

static void assert_reads(const void *bytes, size_t size, const char *wanted) {
    text_reader reader = text_reader_of_bytes(bytes, size);
    buffer text = {0};
    text_reader_rest(&reader, &text);
    assert_ok(text_reader_take_error(&reader));
    assert_string_equal(buffer_text(&text), wanted);
    buffer_free(&text);
    text_reader_free(&reader);
}

#define assert_literal_reads(literal, wanted) assert_reads(literal, sizeof(literal) - 1, wanted)

TEST(every_encoding_gives_the_same_text) {
    const char *wanted = "ok\xC3\xA9";
    assert_literal_reads("ok\xC3\xA9", wanted);
    assert_literal_reads("\xEF\xBB\xBFok\xC3\xA9", wanted);
    assert_literal_reads("ok\xE9", wanted);
    assert_literal_reads("\xFF\xFEo\0k\0\xE9\0", wanted);
    assert_literal_reads("\xFE\xFF\0o\0k\0\xE9", wanted);
    assert_literal_reads("o\0k\0\xE9\0", wanted);
    assert_literal_reads("\0o\0k\0\xE9", wanted);
    assert_literal_reads("\xFF\xFE", "");
    assert_literal_reads("", "");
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
        assert_reads(utf8.data, utf8.size, buffer_text(&utf8));
        assert_reads(utf16.data, utf16.size, buffer_text(&utf8));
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
        cmocka_unit_test(a_character_may_straddle_two_pieces),
        cmocka_unit_test(lines_end_in_any_way),
        cmocka_unit_test(columns_count_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
