#include "result/table_merge.h"
#include "support/check.h"

static void merge_by_keys(const table *from, table *out) {
    size_t row_of[8] = {0};
    merge_source source = {from, row_of};
    table_add_columns_of(out, from);
    table_match_rows(out, &source, 1, false);
    table_merge(out, &source, 1);
}

#define assert_cell(t, row, name, wanted) assert_near(cell_number(table_get_named(t, row, name)), wanted)
#define assert_unknown(t, row, name) assert_int_equal(table_get_named(t, row, name).kind, CELL_NULL)

TEST(each_column_merges_by_its_rule) {
    static const column_spec columns[] = {
        {"name", KEY_FILE_NAME},
        {"id", KEY_ID},
        {"size", FACT_COUNT},
        {"n", COST_COUNT},
        {"most", FACT_REAL, .merge = MERGE_MAXIMUM},
        {"mean", WEIGHTED_MEAN(NULL, "n")},
        {"twice", FACT_REAL, .merge = MERGE_FORMULA, .formula = "2 * n"},
        {"opaque", FORMULA_PERCENT},
    };
    table t = {0}, out = {0};
    table_add_columns(&t, columns, COUNT_OF(columns));
    cell rough = {.count = 3, .kind = CELL_COUNT, .is_rough = true};
    TABLE_APPEND(&t, cell_text("A"), cell_count(1), cell_count(5), cell_count(0), cell_null(), cell_real(99),
                 cell_real(0), cell_real(1));
    TABLE_APPEND(&t, cell_text("b"), cell_count(2), cell_count(6), cell_count(0), cell_real(1), cell_real(7),
                 cell_real(9), cell_real(2));
    TABLE_APPEND(&t, cell_text("a"), cell_count(3), cell_count(5), cell_count(1), cell_real(-2), cell_real(8),
                 cell_real(2), cell_real(1));
    TABLE_APPEND(&t, cell_text("a"), cell_count(1), cell_count(5), rough, cell_real(-4), cell_real(4), cell_real(6),
                 cell_real(1));
    merge_by_keys(&t, &out);
    assert_int_equal(out.row_count, 2);
    assert_string_equal(table_get(&out, 0, 0).text, "A");
    assert_unknown(&out, 0, "id");
    assert_cell(&out, 0, "size", 5);
    assert_cell(&out, 0, "n", 4);
    assert_cell(&out, 0, "most", -2);
    assert_cell(&out, 0, "mean", 5);
    assert_cell(&out, 0, "twice", 8);
    assert_true(table_get_named(&out, 0, "twice").is_rough);
    assert_unknown(&out, 0, "opaque");
    /* A row by itself stays as it was. */
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        assert_true(cells_agree(table_get(&out, 1, i), table_get(&t, 1, i)));
    table_free(&t);
    table_free(&out);
}

TEST(a_formula_that_does_not_fit_gives_no_number) {
    static const char *const formulas[] = {"m + n", "missing / n", "n +", "(((n"};
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        table t = {0}, out = {0};
        TABLE_COLUMN(&t, "n", COST_COUNT);
        TABLE_COLUMN(&t, "m", FORMULA_PERCENT, .formula = formulas[i]);
        TABLE_APPEND(&t, cell_count(UINT64_MAX), cell_real(1));
        TABLE_APPEND(&t, cell_count(2), cell_real(1));
        merge_by_keys(&t, &out);
        assert_true(table_get(&out, 0, 0).count == UINT64_MAX);
        assert_unknown(&out, 0, "m");
        table_free(&t);
        table_free(&out);
    }
}

static cell row_number(const void *source, size_t row, size_t column_index) {
    (void)source;
    return cell_count(row + column_index);
}

TEST(sorting_stores_the_cells_that_were_computed) {
    table t = {0};
    TABLE_COLUMN(&t, "n", COST_COUNT);
    table_compute_cells(&t, 3, row_number, NULL);
    table_sort(&t, 0, true);
    assert_true(t.compute == NULL);
    assert_cell(&t, 0, "n", 2);
    table_free(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_column_merges_by_its_rule),
        cmocka_unit_test(a_formula_that_does_not_fit_gives_no_number),
        cmocka_unit_test(sorting_stores_the_cells_that_were_computed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
