#include "measure/stat/stat.h"
#include "support/check.h"

TEST(over_repeats_thread_names_match_in_any_letter_case) {
    table runs[2] = {0}, out = {0};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        TABLE_COLUMN(&runs[i], "thread", KEY_TEXT);
        TABLE_COLUMN(&runs[i], "switches", COST_COUNT);
    }
    TABLE_APPEND(&runs[0], cell_text("Worker"), cell_count(10));
    TABLE_APPEND(&runs[1], cell_text("worker"), cell_count(30));
    stat_combine((const table *[]){&runs[0], &runs[1]}, 2, &out);
    assert_int_equal(out.row_count, 1);
    assert_string_equal(table_get(&out, 0, 0).text, "Worker");
    assert_int_equal(table_get(&out, 0, 1).count, 20);
    table_free(&out);
    table_free(&runs[0]);
    table_free(&runs[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(over_repeats_thread_names_match_in_any_letter_case)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
