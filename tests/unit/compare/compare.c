#include "support/compared.h"

#define assert_verdict(c, name, wanted) assert_string_equal(compared_cell(&(c), name, "verdict").text, wanted)
#define assert_no_value(c, name, column_name) assert_int_equal(compared_cell(&(c), name, column_name).kind, CELL_NULL)
#define assert_warns(c, words) assert_contains(buffer_text(&(c).warnings), words)

/* From printed tables: what is exceeded with a chance of 0.005. */
static const double normal_quantile = 2.5758, t_of_2_degrees = 9.9248, t_of_4_degrees = 4.6041;

static void assert_about(double got, double wanted) {
    if (!(fabs(got - wanted) <= 1e-3 * fabs(wanted)))
        fail_msg("%g is not about %g", got, wanted);
}

TEST(rows_match_by_name_and_role_and_never_by_id) {
    compared c = compare_tables(LIST("'counters': [{'process': 'chrome.exe', 'pid': 1, 'role': 'renderer', 'n': 100},"
                                     "{'process': 'chrome.exe', 'pid': 2, 'role': 'renderer', 'n': 300},"
                                     "{'process': 'chrome.exe', 'pid': 3, 'role': 'browser', 'n': 50},"
                                     "{'process': 'app.exe', 'pid': 4, 'role': null, 'n': 10}]"),
                                LIST("'counters': [{'process': 'APP.EXE', 'pid': 1, 'role': '', 'n': 5},"
                                     "{'process': 'chrome.exe', 'pid': 2, 'role': 'browser', 'n': 50},"
                                     "{'process': 'chrome.exe', 'pid': 9, 'role': 'renderer', 'n': 500}]"),
                                NULL);
    assert_string_equal(compared_rows(&c), "app.exe n;chrome.exe renderer n;chrome.exe browser n;");
    assert_near(compared_number(&c, "chrome.exe renderer n", "old"), 400);
    assert_near(compared_number(&c, "chrome.exe renderer n", "change_pct"), 25);
    assert_no_value(c, "chrome.exe renderer n", "noise_pct");
    assert_verdict(c, "chrome.exe renderer n", "worse");
    assert_verdict(c, "chrome.exe browser n", "same");
    assert_verdict(c, "app.exe n", "better");
    assert_int_equal(c.warnings.size, 0);
    compared_free(&c);
}

TEST(a_table_by_process_without_roles_has_processes_without_a_role) {
    const char *with_roles = "'counters': [{'process': 'a', 'pid': 1, 'role': null, 'n': 10},"
                             "{'process': 'a', 'pid': 2, 'role': 'gpu', 'n': 5}]";
    compared c = compare_tables(LIST("'counters': [{'process': 'a', 'pid': 3, 'n': 10}]"), LIST(with_roles), NULL);
    assert_near(compared_number(&c, "a n", "new"), 10);
    assert_string_equal(compared_cell(&c, "a gpu n", "presence").text, "new");
    assert_int_equal(c.warnings.size, 0);
    compared_free(&c);

    /* A table by name has added up the roles. */
    c = compare_tables(LIST("'counters': [{'process': 'a', 'n': 10}]"), LIST(with_roles), NULL);
    assert_near(compared_number(&c, "a n", "new"), 15);
    assert_warns(c, "keys_differ");
    compared_free(&c);
}

TEST(metrics_of_merged_rows_are_computed_anew_or_left_out) {
    compared c = compare_tables(
        LIST("'counters': [{'process': 'a', 'pid': 1, 'TotalCycles': 100, 'InstructionRetired': 300, 'ipc': 3.0,"
             "'mine': 0.5}, {'process': 'a', 'pid': 2, 'TotalCycles': 300, 'InstructionRetired': 300, 'ipc': 1.0,"
             "'mine': 0.7}]"),
        LIST("'counters': [{'process': 'a', 'pid': 1, 'TotalCycles': 300, 'InstructionRetired': 600, 'ipc': 2.0,"
             "'mine': 0.6}]"),
        LIST("metric=cpi=TotalCycles/InstructionRetired"));
    assert_near(compared_number(&c, "a ipc", "old"), 1.5);
    assert_verdict(c, "a ipc", "better");
    assert_near(compared_number(&c, "a cpi", "change_pct"), -25);
    assert_verdict(c, "a cpi", "better");
    assert_no_value(c, "a mine", "old");
    assert_verdict(c, "a mine", "unclear");
    compared_free(&c);
}

TEST(means_and_maxima_of_wakeups_merge_as_such) {
    const char *run = "'wakeups': [{'process': 'a', 'pid': 1, 'wakeups': 10, 'wakeups_per_s': 2.5, 'switches': 10,"
                      "'wakeup_pct': 100.0, 'mean_ready_s': 0.4, 'max_ready_s': 0.9},"
                      "{'process': 'a', 'pid': 2, 'wakeups': 30, 'wakeups_per_s': 7.5, 'switches': 150,"
                      "'wakeup_pct': 20.0, 'mean_ready_s': 0.2, 'max_ready_s': 0.3}]";
    compared c = compare_tables(LIST(run), LIST(run), NULL);
    assert_near(compared_number(&c, "a wakeups_per_s", "old"), 10);
    assert_near(compared_number(&c, "a wakeup_pct", "old"), 25);
    assert_near(compared_number(&c, "a mean_ready_s", "old"), 0.25);
    assert_near(compared_number(&c, "a max_ready_s", "old"), 0.9);
    compared_free(&c);
}

TEST(rows_on_one_side_are_new_or_gone) {
    compared c = compare_tables(LIST("'counters': [{'process': 'a', 'n': 100}, {'process': 'b', 'n': 7}]"),
                                LIST("'counters': [{'process': 'a', 'n': 100}, {'process': 'c', 'n': 9}]"), NULL);
    assert_string_equal(compared_cell(&c, "a n", "presence").text, "both");
    assert_string_equal(compared_cell(&c, "b n", "presence").text, "gone");
    assert_string_equal(compared_cell(&c, "c n", "presence").text, "new");
    assert_no_value(c, "b n", "new");
    assert_no_value(c, "c n", "old");
    assert_no_value(c, "c n", "change_pct");
    compared_free(&c);
}

TEST(real_changes_in_rows_that_matter_come_first) {
    compared c = compare_tables(
        LIST("'profile': [{'function': 'still', 'Timer.samples': 90000}, {'function': 'tiny', 'Timer.samples': 100},"
             "{'function': 'noisy', 'Timer.samples': 2000}, {'function': 'fell', 'Timer.samples': 20000},"
             "{'function': 'rose', 'Timer.samples': 10000}]"),
        LIST("'profile': [{'function': 'still', 'Timer.samples': 90100}, {'function': 'tiny', 'Timer.samples': 400},"
             "{'function': 'noisy', 'Timer.samples': 2100}, {'function': 'fell', 'Timer.samples': 10000},"
             "{'function': 'rose', 'Timer.samples': 12000}]"),
        NULL);
    assert_string_equal(compared_rows(&c), "fell Timer.samples;rose Timer.samples;tiny Timer.samples;"
                                           "noisy Timer.samples;still Timer.samples;");
    assert_verdict(c, "noisy Timer.samples", "unclear");
    assert_verdict(c, "still Timer.samples", "same");
    compared_free(&c);
}

#define RUN(n) "'counters': [{'process': 'a', 'n': " #n "}]"

TEST(noise_comes_from_the_spread_of_runs) {
    compared c = compare_tables(LIST(RUN(990), RUN(1000), RUN(1010)), LIST(RUN(1090), RUN(1100), RUN(1110)), NULL);
    assert_near(compared_number(&c, "a n", "change_pct"), 10);
    assert_about(compared_number(&c, "a n", "noise_pct"), t_of_4_degrees * sqrt(2.0 / 3));
    assert_verdict(c, "a n", "worse");
    compared_free(&c);

    c = compare_tables(LIST(RUN(990), RUN(1000), RUN(1010)), LIST(RUN(1100)), NULL);
    assert_about(compared_number(&c, "a n", "noise_pct"), t_of_2_degrees * sqrt(4.0 / 3));
    assert_verdict(c, "a n", "unclear");
    compared_free(&c);
}

TEST(a_run_without_the_row_counts_as_none_of_it) {
    compared c =
        compare_tables(LIST(RUN(900), "'counters': [{'process': 'b', 'n': 1}]", RUN(900)), LIST(RUN(900)), NULL);
    assert_near(compared_number(&c, "a n", "old"), 600);
    compared_free(&c);
}

TEST(noise_comes_from_the_repeats_of_stat) {
    compared c =
        compare_tables(LIST("'counters': [{'process': 'a', 'runs': 3, 'n': 1000, 'n.spread_pct': 1.0}]"),
                       LIST("'counters': [{'process': 'a', 'runs': 3, 'n': 2000, 'n.spread_pct': 0.5}]"), NULL);
    assert_string_equal(compared_rows(&c), "a n;");
    assert_about(compared_number(&c, "a n", "noise_pct"), t_of_4_degrees * sqrt(2.0 / 3));
    compared_free(&c);
}

#define REGION(kernel_mode) \
    "'regions': [{'region': 'r', 'calls': 3, 'operations': 30, 'TotalCycles': 300, 'TotalCycles.per_op': 10.0," \
    "'TotalCycles.per_op.spread_pct': 1.0, 'InstructionRetired': 600, 'InstructionRetired.per_op': 20.0," \
    "'InstructionRetired.per_op.spread_pct': 0.0}], 'run': [{'kernel_mode': " #kernel_mode "}]"

TEST(noise_comes_from_the_calls_of_a_region) {
    compared c = compare_tables(LIST(REGION(false)), LIST(REGION(true)), NULL);
    assert_about(compared_number(&c, "r TotalCycles.per_op", "noise_pct"), t_of_4_degrees * sqrt(2.0 / 3));
    assert_about(compared_number(&c, "r ipc", "noise_pct"), t_of_4_degrees * sqrt(2.0 / 3));
    assert_near(compared_number(&c, "r InstructionRetired.per_op", "noise_pct"), 0);
    assert_warns(c, "methods_differ: new.json counted kernel mode, but old.json did not");
    compared_free(&c);
}

#define TIMED_REGION(ns) \
    "'regions': [{'region': 'r', 'calls': 900, 'operations': 900, 'time_ns.per_op': " #ns "," \
    "'time_ns.per_op.spread_pct': 2, 'InstructionRetired.per_op': " #ns \
    ", 'InstructionRetired.per_op.spread_pct': 2}]"

TEST(one_run_a_side_cannot_judge_the_time_of_a_region) {
    compared c = compare_tables(LIST(TIMED_REGION(100)), LIST(TIMED_REGION(71)), NULL);
    assert_verdict(c, "r time_ns.per_op", "unclear");
    assert_verdict(c, "r InstructionRetired.per_op", "better");
    compared_free(&c);
    c = compare_tables(LIST(TIMED_REGION(100), TIMED_REGION(101)), LIST(TIMED_REGION(71), TIMED_REGION(72)), NULL);
    assert_verdict(c, "r time_ns.per_op", "better");
    compared_free(&c);
    c = compare_tables(LIST(TIMED_REGION(71)), LIST(TIMED_REGION(100)), LIST("fail-if=time_ns>10%"));
    assert_int_equal(c.outcome, GATE_FAILED);
    compared_free(&c);
}

#define TWO_FUNCTIONS(seconds, f, g, both) \
    "'run': [{'duration_s': " #seconds "}], 'profile': [{'function': 'f', 'Timer.samples': " #f \
    ", 'Timer.total': " #both "}, {'function': 'g', 'Timer.samples': " #g ", 'Timer.total': " #g "}]"

TEST(shares_tell_a_shorter_run_from_a_change) {
    const char *whole = TWO_FUNCTIONS(2, 60000, 20000, 80000), *half = TWO_FUNCTIONS(1, 30000, 10000, 40000);
    compared c = compare_tables(LIST(whole), LIST(half), NULL);
    assert_warns(c, "--share");
    compared_free(&c);

    c = compare_tables(LIST(whole), LIST(half), LIST("share"));
    assert_int_equal(c.warnings.size, 0);
    assert_verdict(c, "f Timer.samples", "same");
    assert_near(compared_number(&c, "f Timer.samples", "old"), 75);
    assert_near(compared_number(&c, "f Timer.samples", "new"), 75);
    assert_near(compared_number(&c, "f Timer.total", "new"), 100);
    /* Two rows share the 0.5%, for which printed tables give 2.807. */
    assert_about(compared_number(&c, "f Timer.samples", "noise_pct"), 100 * 2.807 * sqrt(1.0 / 60000 + 1.0 / 30000));
    compared_free(&c);

    c = compare_tables(LIST(whole), LIST(TWO_FUNCTIONS(1, 24000, 16000, 40000)), LIST("share", "fail-if=Timer>+10"));
    assert_near(compared_number(&c, "g Timer.samples", "change_pct"), 60);
    assert_verdict(c, "g Timer.samples", "worse");
    assert_int_equal(c.outcome, GATE_FAILED);
    compared_free(&c);
}

TEST(noise_comes_from_the_number_of_samples_and_reaches_metrics) {
    const char *run = "'profile': [{'function': 'f', 'TotalCycles.samples': 400, 'TotalCycles.events': 400000,"
                      "'InstructionRetired.samples': 100, 'InstructionRetired.events': 800000, 'saved': 0.5}]";
    const char *timed = "'profile': [{'function': 'f', 'Timer.samples': 400, 'cpu_time_s': 0.4}]";
    compared c = compare_tables(LIST(run), LIST(run), LIST("metric=twice=2*TotalCycles"));
    double of_cycles = 100 * normal_quantile * sqrt(2.0 / 400);
    double of_ratio = 100 * normal_quantile * sqrt(2.0 / 400 + 2.0 / 100);
    assert_about(compared_number(&c, "f TotalCycles.samples", "noise_pct"), of_cycles);
    assert_about(compared_number(&c, "f TotalCycles.events", "noise_pct"), of_cycles);
    assert_about(compared_number(&c, "f twice", "noise_pct"), of_cycles);
    assert_about(compared_number(&c, "f ipc", "noise_pct"), of_ratio);
    assert_about(compared_number(&c, "f saved", "noise_pct"), of_ratio);
    compared_free(&c);

    c = compare_tables(LIST(timed), LIST(timed), NULL);
    assert_about(compared_number(&c, "f cpu_time_s", "noise_pct"), of_cycles);
    compared_free(&c);
}

TEST(counters_match_under_their_other_names) {
    compared c = compare_tables(LIST("'counters': [{'core': 1, 'InstructionRetired': 100, 'TotalCycles': 100}]"),
                                LIST("'counters': [{'core': 1, 'inst_retired': 120, 'cycle': 100}]"), NULL);
    assert_near(compared_number(&c, "1 InstructionRetired", "change_pct"), 20);
    assert_near(compared_number(&c, "1 ipc", "change_pct"), 20);
    assert_int_equal(c.warnings.size, 0);
    compared_free(&c);
}

TEST(two_names_of_one_counter_in_a_run_stay_apart) {
    compared c = compare_tables(LIST("'counters': [{'cpu': 0, 'TotalCycles': 100, 'UnhaltedCoreCycles': 90}]"),
                                LIST("'counters': [{'cpu': 0, 'UnhaltedCoreCycles': 90}]"), NULL);
    assert_near(compared_number(&c, "0 UnhaltedCoreCycles", "new"), 90);
    assert_no_value(c, "0 TotalCycles", "new");
    assert_warns(c, "columns_differ: only the old side has TotalCycles");
    compared_free(&c);
}

TEST(counts_that_a_script_rewrote_with_a_point_are_still_counts) {
    compared c = compare_tables(LIST("'counters': [{'cpu': 1, 'switches': 5}]"),
                                LIST("'counters': [{'cpu': 1.0, 'pid': 4.0, 'switches': 2.0},"
                                     "{'cpu': 1.0, 'pid': 8.0, 'switches': 3.0}]"),
                                NULL);
    assert_near(compared_number(&c, "1 switches", "new"), 5);
    compared_free(&c);
}

TEST(multiplexed_counts_are_compared_as_scaled) {
    compared c = compare_tables(LIST("'counters': [{'core': 1, 'ld_spec': 1000}]"),
                                LIST("'counters': [{'core': 1, 'ld_spec': 550, 'ld_spec.scaled': 1100,"
                                     "'ld_spec.coverage_pct': 50.0}]"),
                                NULL);
    assert_string_equal(compared_rows(&c), "1 ld_spec;");
    assert_near(compared_number(&c, "1 ld_spec", "change_pct"), 10);
    compared_free(&c);
}

TEST(the_app_and_the_driver_of_windowsperf_are_never_added) {
    compared c = compare_tables(LIST("'counters': [{'origin': 'driver', 'core': 1, 'cycle': 70},"
                                     "{'origin': 'app', 'core': 1, 'cycle': 70}]"),
                                LIST("'counters': [{'core': 1, 'cycle': 70}]"), NULL);
    assert_near(compared_number(&c, "1 cycle", "old"), 70);
    compared_free(&c);
}

TEST(unlike_conditions_are_warned_of) {
    compared c = compare_tables(
        LIST("'profile': [{'module': 'm', 'LLCMisses.samples': 1000, 'LLCMisses.events': 1000000}],"
             "'run': [{'processor': 'Zen 2', 'cpus': 8, 'duration_s': 2.0, 'events_lost': 0, 'buffers_lost': 0}]"),
        LIST("'profile': [{'module': 'm', 'LLCMisses.samples': 4000, 'LLCMisses.events': 1000000}],"
             "'run': [{'processor': 'Zen 4', 'cpus': 8, 'duration_s': 3.0, 'events_lost': 12, 'buffers_lost': 0}]"),
        NULL);
    assert_warns(c, "processors_differ: the processors differ: old.json ran on Zen 2, new.json on Zen 4");
    assert_warns(c, "lengths_differ: the old side lasts 2.000 s and the new side 3.000 s");
    assert_warns(c, "intervals_differ: the runs sampled LLCMisses");
    assert_warns(c, "events_lost: new.json: the recording lost 12 events");
    assert_verdict(c, "m LLCMisses.samples", "unclear");
    assert_near(compared_number(&c, "m LLCMisses.events", "change_pct"), 0);
    compared_free(&c);
}

TEST(saved_rows_can_be_chosen_and_grouped_more_coarsely) {
    const char *run = "'profile': [{'process': 'a.exe', 'module': 'm', 'function': 'f', 'T.samples': 1, 'T.total': 3},"
                      "{'process': 'a.exe', 'module': 'm', 'function': 'g', 'T.samples': 2, 'T.total': 2},"
                      "{'process': 'b.exe', 'module': 'm', 'function': 'g', 'T.samples': 4, 'T.total': 4}]";
    compared c = compare_tables(LIST(run), LIST(run), LIST("by=module", "process=A"));
    assert_string_equal(compared_rows(&c), "m T.samples;");
    assert_near(compared_number(&c, "m T.samples", "old"), 3);
    compared_free(&c);

    c = compare_tables(LIST(run), LIST("'profile': [{'module': 'm', 'function': 'g', 'T.total': 6}]"), NULL);
    assert_near(compared_number(&c, "m g T.total", "old"), 6);
    assert_warns(c, "keys_differ: old.json has rows by process, module, function, but new.json by module, function");
    compared_free(&c);

    assert_fails(compare_tables(LIST(run), LIST(run), LIST("by=thread")).error, ETWPERF_ERROR_NO_DATA, "no thread");
}

TEST(results_that_do_not_go_together_are_refused) {
    assert_fails(compare_tables(LIST(RUN(1)), LIST("'profile': []"), NULL).error, ETWPERF_ERROR_NO_DATA,
                 "old.json holds counters, but new.json holds profile");
    assert_fails(compare_tables(LIST(RUN(1)), LIST("'counters': [{'cpu': 0, 'n': 1}]"), NULL).error,
                 ETWPERF_ERROR_NO_DATA, "no row can match");
    assert_fails(compare_tables(LIST("'trace': []"), LIST(RUN(1)), NULL).error, ETWPERF_ERROR_NO_DATA,
                 "cannot be compared");
    assert_fails(compare_tables(LIST("'counters': [{'trace': 'x', 'n': 1}]"), LIST(RUN(1)), NULL).error,
                 ETWPERF_ERROR_NO_DATA, "many traces");
}

#define MEANING(name, type, merge, better, more) \
    "{'name': '" name "', 'type': '" type "', 'merge': '" merge "', 'better': '" better "'" more "},"

/* An analysis that does not exist. By their names, `pid` would be an id, `wakeups` a cost and `max_wait_s` a maximum.
 */
#define DISKS(rows) \
    "{'schema': 1, 'command': 'disks', 'tables': {'disks': [" rows "]}, 'columns': {'disks': [" DISK_COLUMNS "]}}"
// clang-format off
#define DISK_COLUMNS \
    MEANING("drive", "text", "key", "neither", ", 'any_case': true") \
    MEANING("pid", "text", "key", "neither", "") \
    MEANING("handle", "count", "id", "neither", "") \
    MEANING("wakeups", "count", "sum", "higher", "") \
    MEANING("probes", "count", "sum", "lower", ", 'unit': 'samples', 'samples': 'probes'") \
    MEANING("moved", "real", "sum", "lower", ", 'samples': 'probes'") \
    MEANING("max_wait_s", "real", "mean", "lower", ", 'weight': 'wakeups'") \
    MEANING("deepest", "count", "maximum", "lower", "") \
    MEANING("each", "real", "formula", "higher", ", 'formula': 'moved / wakeups'") \
    "{'name': 'sector', 'type': 'count', 'merge': 'same', 'better': 'neither'}"
// clang-format on
#define DISK(drive, pid, handle, wakeups, probes, moved, wait, deepest) \
    "{'drive': '" drive "', 'pid': '" pid "', 'handle': " #handle ", 'wakeups': " #wakeups ", 'probes': " #probes \
    ", 'moved': " #moved ", 'max_wait_s': " #wait ", 'deepest': " #deepest ", 'each': null, 'sector': 512}"

TEST(an_unknown_analysis_is_compared_by_the_meanings_of_its_columns) {
    compared c = compare_tables(
        LIST(DISKS(DISK("C", "x", 1, 10, 100, 1000.0, 0.5, 7) "," DISK("c", "x", 2, 30, 300, 3000.0, 0.1, 4) "," DISK(
            "c", "X", 3, 1, 100, 1000.0, 9.0, 9))),
        LIST(DISKS(DISK("C", "x", 4, 80, 400, 4000.0, 0.3, 6) "," DISK("c", "X", 3, 1, 100, 1000.0, 9.0, 9))), NULL);
    assert_near(compared_number(&c, "C x wakeups", "old"), 40);
    assert_verdict(c, "C x wakeups", "better");
    assert_near(compared_number(&c, "c X wakeups", "old"), 1);
    assert_near(compared_number(&c, "C x max_wait_s", "old"), 0.2);
    assert_near(compared_number(&c, "C x deepest", "old"), 7);
    assert_near(compared_number(&c, "C x each", "old"), 100);
    assert_near(compared_number(&c, "C x each", "new"), 50);
    assert_verdict(c, "C x each", "worse");
    /* Two rows share the 0.5%, for which printed tables give 2.807. */
    assert_about(compared_number(&c, "C x moved", "noise_pct"), 100 * 2.807 * sqrt(2.0 / 400));
    assert_null(strstr(compared_rows(&c), "handle"));
    assert_null(strstr(compared_rows(&c), "sector"));
    assert_int_equal(c.warnings.size, 0);
    compared_free(&c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_match_by_name_and_role_and_never_by_id),
        cmocka_unit_test(a_table_by_process_without_roles_has_processes_without_a_role),
        cmocka_unit_test(metrics_of_merged_rows_are_computed_anew_or_left_out),
        cmocka_unit_test(means_and_maxima_of_wakeups_merge_as_such),
        cmocka_unit_test(rows_on_one_side_are_new_or_gone),
        cmocka_unit_test(real_changes_in_rows_that_matter_come_first),
        cmocka_unit_test(noise_comes_from_the_spread_of_runs),
        cmocka_unit_test(a_run_without_the_row_counts_as_none_of_it),
        cmocka_unit_test(noise_comes_from_the_repeats_of_stat),
        cmocka_unit_test(noise_comes_from_the_calls_of_a_region),
        cmocka_unit_test(one_run_a_side_cannot_judge_the_time_of_a_region),
        cmocka_unit_test(shares_tell_a_shorter_run_from_a_change),
        cmocka_unit_test(noise_comes_from_the_number_of_samples_and_reaches_metrics),
        cmocka_unit_test(counters_match_under_their_other_names),
        cmocka_unit_test(two_names_of_one_counter_in_a_run_stay_apart),
        cmocka_unit_test(counts_that_a_script_rewrote_with_a_point_are_still_counts),
        cmocka_unit_test(multiplexed_counts_are_compared_as_scaled),
        cmocka_unit_test(the_app_and_the_driver_of_windowsperf_are_never_added),
        cmocka_unit_test(unlike_conditions_are_warned_of),
        cmocka_unit_test(saved_rows_can_be_chosen_and_grouped_more_coarsely),
        cmocka_unit_test(results_that_do_not_go_together_are_refused),
        cmocka_unit_test(an_unknown_analysis_is_compared_by_the_meanings_of_its_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
