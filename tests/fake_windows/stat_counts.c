#include "fake_windows/stand_in/check.h"

#define STAT(m, assignments, out, ...) machine_stat(m, (stat_request){__VA_ARGS__}, assignments, out)

static double number_at(const result *r, const char *table_name, size_t row, const char *column_name) {
    const table *t = result_find_table(r, table_name);
    assert_non_null(t);
    return cell_number(table_get(t, row, table_find_column(t, column_name)));
}

TEST(a_command_and_its_children_are_counted_and_nothing_else) {
    machine *m = BOOT(.exit_status = 3);
    result *r;
    assert_ok(STAT(m, OPTIONS("metric=cpi=cycles/instructions"), &r, .workload = {APP}));
    assert_int_equal(m->status, 3);
    assert_string_equal(r->tables.items[0]->name, "counters");
    assert_int_equal(r->tables.items[0]->row_count, 2);
    assert_near(number_in(r, "app.exe", "InstructionRetired"), 600e6);
    assert_near(number_in(r, "app.exe", "branch_miss_pct"), 2);
    assert_near(number_in(r, "app.exe", "cpi"), 0.5);
    assert_near(number_in(r, "helper.exe", "pid"), 5010);
    assert_near(number_at(r, "summary", 0, "ipc"), 750.0 / 450);
    assert_near(number_at(r, "summary", 0, "elapsed_s"), 0.1);
    assert_int_equal(r->warnings.list.count, 0);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(repeats_give_the_mean_and_the_spread) {
    machine *m = BOOT(.extra_ms_a_run = 10);
    result *r;
    assert_ok(STAT(m, NULL, &r, .workload = {APP}, .runs = 3));
    /* 100, 110 and 120 ms: the standard deviation is 10. */
    assert_near(number_in(r, "app.exe", "TotalCycles"), 330e6);
    assert_near(number_in(r, "app.exe", "TotalCycles.spread_pct"), 100.0 / 11);
    assert_true(number_in(r, "app.exe", "ipc.spread_pct") == 0);
    assert_near(number_in(r, "app.exe", "runs"), 3);
    assert_true(isnan(number_in(r, "app.exe", "pid")));
    assert_near(number_at(r, "summary", 0, "cpu_time_s.spread_pct"), 100.0 / 16);
    assert_near(number_at(r, "runs", 2, "elapsed_s"), 0.12);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(ctrl_c_leaves_the_unfinished_run_out_of_the_mean) {
    machine *m = BOOT(.interrupted_ms = 230);
    result *r;
    assert_ok(STAT(m, NULL, &r, .workload = {APP}, .runs = 5));
    assert_near(number_in(r, "app.exe", "TotalCycles"), 300e6);
    assert_string_equal(warning_text(&r->warnings, "interrupted"), "only 2 of 5 runs were measured");
    result_destroy(r);
    machine_shut_down(m);
}

TEST(intervals_follow_the_run_and_add_up_to_it) {
    machine *m = BOOT(0);
    result *r;
    assert_ok(STAT(m, OPTIONS("by=class"), &r, .workload = {APP}, .interval_s = 0.03, .events = "instructions"));
    /* The helper runs for the first 50 ms. */
    static const double millions[] = {270, 240, 180, 60};
    assert_int_equal(r->tables.items[0]->row_count, COUNT_OF(millions));
    for (size_t i = 0; i < COUNT_OF(millions); i++) {
        assert_near(number_at(r, "intervals", i, "InstructionRetired"), millions[i] * 1e6);
        assert_near(number_at(r, "intervals", i, "end_s"), MIN_OF(0.03 * (double)(i + 1), 0.1));
    }
    assert_near(number_at(r, "counters", 0, "InstructionRetired"), 750e6);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(a_running_program_is_counted_until_ctrl_c) {
    machine *m = BOOT(.interrupted_ms = 420);
    result *r;
    assert_ok(STAT(m, OPTIONS("process=server"), &r, 0));
    assert_int_equal(m->status, 0);
    assert_int_equal(r->tables.items[0]->row_count, 1);
    assert_near(number_in(r, "server.exe", "TotalCycles"), 420 * 3e6);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(the_whole_machine_is_counted_while_a_command_runs) {
    machine *m = BOOT(0);
    result *r;
    assert_ok(STAT(m, NULL, &r, .workload = {APP}, .whole_machine = true));
    assert_near(number_in(r, "server.exe", "ipc"), 0.5);
    assert_near(number_at(r, "summary", 0, "TotalCycles"), 750e6);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(the_usual_counters_shrink_to_what_there_is_but_named_ones_do_not) {
    machine *m = BOOT(.counters_of_drivers = 2);
    result *r;
    assert_ok(STAT(m, NULL, &r, .workload = {APP}));
    assert_near(number_in(r, "app.exe", "ipc"), 2);
    assert_contains(warning_text(&r->warnings, "counter_busy"), "BranchInstructions");
    assert_int_equal(table_find_column(r->tables.items[0], "BranchInstructions"), NO_COLUMN);
    result_destroy(r);
    assert_fails(STAT(m, NULL, &r, .workload = {APP}, .events = "cycles,instructions,branches"), ETWPERF_ERROR_SYSTEM,
                 "owner 'VTun'");
    machine_shut_down(m);

    m = BOOT(.kind = MACHINE_VIRTUAL);
    assert_ok(STAT(m, NULL, &r, .workload = {APP}));
    assert_near(number_in(r, "app.exe", "cpu_time_s"), 0.1);
    assert_contains(warning_text(&r->warnings, "no_counters"), "only time and switches");
    result_destroy(r);
    assert_fails(STAT(m, NULL, &r, .workload = {APP}, .events = "cycles"), ETWPERF_ERROR_SYSTEM,
                 "a hypervisor hides them");
    machine_shut_down(m);
}

TEST(counters_that_stay_zero_are_a_failure) {
    machine *m = BOOT(.counters_stay_zero = true);
    result *r;
    assert_fails(STAT(m, NULL, &r, .workload = {APP}), ETWPERF_ERROR_NO_DATA, "gave no counts");
    machine_shut_down(m);
}

TEST(mistakes_show_before_the_command_runs) {
    machine *m = BOOT(0);
    result *r;
    etwperf_error *error =
        STAT(m, OPTIONS("by=function", "metric=x=1+"), &r, .workload = {APP}, .runs = 2, .interval_s = 1);
    assert_fails(error, ETWPERF_ERROR_USAGE, "3 problems");
    assert_near(os_host_get()->now_s(), 3600);
    machine_shut_down(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_command_and_its_children_are_counted_and_nothing_else),
        cmocka_unit_test(repeats_give_the_mean_and_the_spread),
        cmocka_unit_test(ctrl_c_leaves_the_unfinished_run_out_of_the_mean),
        cmocka_unit_test(intervals_follow_the_run_and_add_up_to_it),
        cmocka_unit_test(a_running_program_is_counted_until_ctrl_c),
        cmocka_unit_test(the_whole_machine_is_counted_while_a_command_runs),
        cmocka_unit_test(the_usual_counters_shrink_to_what_there_is_but_named_ones_do_not),
        cmocka_unit_test(counters_that_stay_zero_are_a_failure),
        cmocka_unit_test(mistakes_show_before_the_command_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
