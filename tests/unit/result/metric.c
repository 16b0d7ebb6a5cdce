#include "result/metric.h"
#include "support/check.h"

static const column *column_named(const table *t, const char *name) {
    size_t index = table_find_column(t, name);
    assert_true(index != NO_COLUMN);
    return &t->columns.items[index];
}

static double value_of(const table *t, const char *name) {
    return cell_number(table_get(t, 0, table_find_column(t, name)));
}

static table counted(void) {
    table t = {0};
    TABLE_COLUMN(&t, "cpu-cycles", COST_COUNT);
    TABLE_COLUMN(&t, "InstructionsRetiredFixed.events", COST_COUNT);
    TABLE_COLUMN(&t, "LLCMisses", COST_COUNT);
    TABLE_COLUMN(&t, "cpu_time_s", COST_SECONDS);
    TABLE_APPEND(&t, cell_count(3000), cell_count(6000), cell_count(30), cell_real(7e-7));
    metric_add_standard_columns(&t);
    return t;
}

TEST(standard_metrics_declare_their_meaning) {
    table t = counted();
    const column *ipc = column_named(&t, "ipc");
    assert_string_equal(ipc->formula, "InstructionsRetiredFixed.events / 'cpu-cycles'");
    assert_int_equal(ipc->merge, MERGE_FORMULA);
    assert_int_equal(ipc->better, BETTER_HIGHER);
    assert_null(ipc->unit);
    const column *mpki = column_named(&t, "llc_mpki");
    assert_string_equal(mpki->formula, "1000 * LLCMisses / InstructionsRetiredFixed.events");
    assert_int_equal(mpki->better, BETTER_LOWER);
    assert_string_equal(column_named(&t, "ghz")->unit, "GHz");
    assert_true(value_of(&t, "ipc") == 2 && value_of(&t, "llc_mpki") == 5);
    assert_true(value_of(&t, "ghz") == 1e-9 * 3000 / 7e-7);
    table_free(&t);
}

TEST(a_users_metric_is_declared_in_the_tables_own_names) {
    table t = counted();
    assert_ok(metric_add_column(&t, "miss_pct=100*\"LLC-misses\"/(cycles + cycles)"));
    const column *c = column_named(&t, "miss_pct");
    assert_string_equal(c->formula, "100*LLCMisses/('cpu-cycles' + 'cpu-cycles')");
    assert_string_equal(c->unit, "%");
    assert_int_equal(c->better, BETTER_LOWER);
    assert_near(value_of(&t, "miss_pct"), 0.5);
    table_free(&t);
}

TEST(a_formula_outlives_the_replacing_of_a_metric_that_it_uses) {
    table t = counted();
    assert_ok(metric_add_column(&t, "x=1/ipc"));
    assert_ok(metric_add_column(&t, "ipc=ipc*2"));
    assert_string_equal(column_named(&t, "x")->formula, "1/(InstructionsRetiredFixed.events / 'cpu-cycles')");
    assert_string_equal(column_named(&t, "ipc")->formula, "(InstructionsRetiredFixed.events / 'cpu-cycles')*2");
    assert_near(value_of(&t, "x"), 0.5);
    assert_near(value_of(&t, "ipc"), 4);
    table_free(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(standard_metrics_declare_their_meaning),
        cmocka_unit_test(a_users_metric_is_declared_in_the_tables_own_names),
        cmocka_unit_test(a_formula_outlives_the_replacing_of_a_metric_that_it_uses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
