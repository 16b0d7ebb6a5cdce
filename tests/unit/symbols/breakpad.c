/* The encodings of .sym files. tests/cli/symbols_files covers their records. */
#include "symbols/breakpad.h"
#include "base/utf.h"
#include "support/scratch.h"

#define SYM(name) "MODULE windows x86_64 ABC1 app.pdb\nFUNC 1000 10 0 " name "\n"

/* `caveat` holds words of the warning, or is NULL if there must be none. */
static void assert_names(const void *bytes, size_t size, const char *wanted, const char *caveat) {
    fixture *f = scratch_create();
    os_file *file;
    assert_ok(os_file_open(fixture_write_file(f, "app.sym", bytes, size), &file));
    store_key key;
    assert_ok(breakpad_read_key(file, &key));
    assert_string_equal(key.text, "ABC1");
    dict strings = {0};
    symbol_query query = {.rva = 0x1004};
    lookup l = {.queries = &query, .count = 1, .memory = &f->memory, .strings = &strings};
    lookup_restart(&l, size);
    assert_ok(breakpad_answer(file, &l));
    assert_int_equal(query.frame_count, wanted != NULL);
    if (wanted)
        assert_string_equal(query.frames[0].function, wanted);
    if (caveat)
        assert_contains(l.caveat, caveat);
    else
        assert_null(l.caveat);
    dict_free(&strings);
    os_file_close(file);
    fixture_destroy(f);
}

TEST(utf16_is_read_in_either_byte_order) {
    buffer wide = {0};
    utf16_append_utf8(&wide, "\xEF\xBB\xBF" SYM("gr\xC3\xBCn"));
    assert_names(wide.data, wide.size, "gr\xC3\xBCn", NULL);
    for (size_t i = 0; i < wide.size; i += 2)
        store_le16(wide.data + i, (uint16_t)(wide.data[i] << 8 | wide.data[i + 1]));
    assert_names(wide.data, wide.size, "gr\xC3\xBCn", NULL);
    buffer_free(&wide);
}

TEST(a_name_in_a_code_page_is_marked_and_warned_of) {
    static const char text[] = SYM("gr\xFCn");
    assert_names(text, sizeof text - 1, "gr\xEF\xBF\xBDn", "not valid UTF-8");
}

TEST(a_line_that_is_cut_names_nothing_and_is_warned_of) {
    static const char text[] = "MODULE windows x86_64 ABC1 app.pdb\nPUBLIC 1000 0 whole\nPUBLIC 2000 0 last\n"
                               "FUNC 1000 10 0 hal";
    assert_names(text, sizeof text - 1, "whole", "middle of a line");
}

TEST(the_last_public_of_a_cut_file_does_not_take_the_code_of_the_lost_ones) {
    static const char text[] = "MODULE windows x86_64 ABC1 app.pdb\nPUBLIC 800 0 before\nPUBLIC 10";
    assert_names(text, sizeof text - 1, NULL, "middle of a line");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(utf16_is_read_in_either_byte_order),
        cmocka_unit_test(a_name_in_a_code_page_is_marked_and_warned_of),
        cmocka_unit_test(a_line_that_is_cut_names_nothing_and_is_warned_of),
        cmocka_unit_test(the_last_public_of_a_cut_file_does_not_take_the_code_of_the_lost_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
