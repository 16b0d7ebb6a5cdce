/* Listings of profile sources that were saved in a Windows code page. */
#include "record/plan/sources.h"
#include "support/scratch.h"

TEST(invalid_bytes_cost_no_row_and_no_figure) {
    static const char text[] = "C:\\Users\\J\366rg> wpr -pmcsources\n"
                               "0\240Timer\240\24010000\2401221 1000000\n"
                               "2 Gr\374n 65536 4096 2147483647\n";
    fixture *f = scratch_create();
    source_list sources = {0};
    assert_ok(source_list_read(fixture_write_file(f, "listing", text, sizeof text - 1), &sources));
    assert_int_equal(sources.list.count, 2);
    assert_string_equal(sources.list.items[0].name, "Timer");
    assert_int_equal(sources.list.items[0].interval, 10000);
    assert_int_equal(sources.list.items[0].min_interval, 1221);
    assert_string_equal(sources.list.items[1].name, "Gr\xEF\xBF\xBDn");
    assert_int_equal(sources.warnings.list.count, 1);
    assert_contains(sources.warnings.list.items[0].message, "listing: the file's encoding is not valid UTF-8");
    source_list_free(&sources);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(invalid_bytes_cost_no_row_and_no_figure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
