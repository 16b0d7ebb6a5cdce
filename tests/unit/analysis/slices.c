/* What `counters` means: slices, windows and compact switches. Every answer is worked out from the definitions. */
#include "support/answer.h"

/* app.exe has the threads 8 and 12, and other.exe has 16. */
static fixture *two_programs(const etl_writer_options *options) {
    fixture *f = fixture_create(options);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, "main");
    fixture_thread(f, 100, 12, NULL);
    fixture_process(f, 200, "other.exe");
    fixture_thread(f, 200, 16, NULL);
    return f;
}

static fixture *counted(void) {
    fixture *f = two_programs(&(etl_writer_options){.cpus = 2});
    ADD(f, counter_config, .names = {"TotalCycles", "InstructionRetired"});
    return f;
}

static void hand_over(fixture *f, uint16_t cpu, int ms, uint32_t from, uint32_t to, uint64_t cycles,
                      uint64_t instructions) {
    ADD(f, switch, .ticks = MS(ms), .cpu = cpu, .from = from, .to = to, .counters = VALUES(cycles, instructions));
}

#define THREAD_COLUMNS "tid cpu_time_s switches TotalCycles"

TEST(a_slice_goes_to_the_thread_that_leaves_and_each_cpu_counts_alone) {
    fixture *f = counted();
    hand_over(f, 0, 10, 0, 8, 1000, 500);
    hand_over(f, 1, 15, 0, 16, 9000000, 70);
    hand_over(f, 0, 30, 8, 12, 1400, 1300);
    hand_over(f, 1, 45, 16, 8, 9000200, 120);
    hand_over(f, 0, 70, 12, 0, 1500, 1350);
    hand_over(f, 1, 50, 8, 0, 9000300, 170);
    fixture_finish(f, MS(100));
    assert_rows(f, "counters by=thread", THREAD_COLUMNS " ipc",
                "12 0.04 1 100 0.5; 16 0.03 1 200 0.25; 8 0.025 2 500 1.7");
    assert_rows(f, "counters", "process pid cpu_time_s InstructionRetired ipc",
                "app.exe 100 0.065 900 1.5; other.exe 200 0.03 50 0.25");
    assert_rows(f, "counters by=cpu", "cpu cpu_time_s switches", "0 0.06 2; 1 0.035 2");
    assert_rows(f, "counters by=process,cpu process=APP", "cpu TotalCycles", "0 500; 1 100");
    assert_rows(f, "counters metric=k=TotalCycles/switches", "pid k", "100 200; 200 200");
    assert_string_equal(ask(f, "counters", "pid").warnings, "");
    fixture_destroy(f);
}

TEST(idle_shows_only_when_asked_for) {
    fixture *f = counted();
    hand_over(f, 0, 10, 8, 0, 100, 100);
    hand_over(f, 1, 20, 16, 0, 100, 100);
    hand_over(f, 0, 30, 0, 8, 103, 100);
    hand_over(f, 1, 50, 0, 16, 104, 100);
    fixture_finish(f, MS(100));
    assert_rows(f, "counters", "pid switches", "100 1; 200 1");
    assert_contains(ask(f, "counters idle", "process pid cpu_time_s switches TotalCycles").rows, "Idle 0 0.05 2 7");
    fixture_destroy(f);
}

TEST(a_broken_chain_counts_for_nothing_and_is_reported) {
    fixture *f = counted();
    hand_over(f, 0, 10, 0, 8, 0, 0);
    hand_over(f, 0, 20, 8, 12, 100, 0);
    hand_over(f, 0, 40, 8, 12, 5000, 0);
    hand_over(f, 0, 45, 12, 0, 5030, 0);
    fixture_finish(f, MS(100));
    answer a = ask(f, "counters by=thread", THREAD_COLUMNS);
    assert_string_equal(a.rows, "12 0.005 2 30; 8 0.01 1 100");
    assert_contains(a.warnings, "broken_slices: 1 slice (57.1% of all CPU time"); /* It is 20 ms of 35. */
    fixture_destroy(f);
}

TEST(a_slice_without_counters_at_both_ends_counts_for_time_only) {
    fixture *f = counted();
    hand_over(f, 0, 10, 0, 8, 0, 0);
    hand_over(f, 0, 20, 8, 12, 3000000, 6000000);
    ADD(f, switch, .ticks = MS(25), .from = 12, .to = 8);
    hand_over(f, 0, 35, 8, 0, 90000000, 90000000);
    fixture_finish(f, MS(100));
    answer a = ask(f, "counters by=thread", THREAD_COLUMNS " ipc ghz");
    /* The cycles were counted over 10 ms of thread 8's 20. */
    assert_string_equal(a.rows, "12 0.005 1 - - -; 8 0.02 2 3000000 2 0.3");
    assert_contains(a.warnings, "uncounted_slices: 2 slices (60.0% of all CPU time"); /* They are 15 ms of 25. */
    assert_contains(a.warnings, "counters are missing there");
    fixture_destroy(f);
}

TEST(one_falling_counter_voids_all_counters_of_its_slice) {
    fixture *f = counted();
    hand_over(f, 0, 10, 0, 8, 1000, 1000);
    hand_over(f, 0, 20, 8, 8, 2000, 10);
    hand_over(f, 0, 30, 8, 0, 2040, 30);
    fixture_finish(f, MS(100));
    answer a = ask(f, "counters by=thread", THREAD_COLUMNS " InstructionRetired");
    assert_string_equal(a.rows, "8 0.02 2 40 20");
    assert_contains(a.warnings, "uncounted_slices: 1 slice (50.0% of all CPU time");
    assert_contains(a.warnings, "a counter fell there");
    fixture_destroy(f);
}

TEST(a_zero_divisor_gives_null_and_counts_stay_exact) {
    fixture *f = counted();
    hand_over(f, 0, 10, 0, 8, 5, 0);
    hand_over(f, 0, 20, 8, 0, 5, (UINT64_C(1) << 60) + 1);
    fixture_finish(f, MS(100));
    assert_rows(f, "counters", "TotalCycles InstructionRetired ipc", "0 1152921504606846977 -");
    fixture_destroy(f);
}

TEST(counters_may_be_named_last_and_switches_be_of_any_version) {
    fixture *f = two_programs(&(etl_writer_options){.pointer_size = 4});
    for (uint8_t version = 2; version <= 6; version++)
        ADD(f, switch, .ticks = MS(version), .version = version, .from = 8, .to = 8, .pebs_index = version % 2,
            .counters = VALUES(version * 1000u, version * 200u, version * 10u));
    ADD(f, counter_config, .ticks = MS(9),
        .names = {"InstructionRetired", "BranchInstructions", "BranchMispredictions"});
    fixture_finish(f, MS(10));
    assert_rows(f, "counters", "cpu_time_s InstructionRetired branch_miss_pct", "0.004 4000 5");
    fixture_destroy(f);
}

TEST(a_window_cuts_a_slice_in_proportion_to_time) {
    fixture *f = counted();
    hand_over(f, 0, 10, 0, 8, 0, 0);
    hand_over(f, 0, 50, 8, 12, 400, 0);
    hand_over(f, 0, 70, 12, 0, 1400, 0);
    fixture_finish(f, MS(100));
    assert_rows(f, "counters by=thread from=0.02 to=55ms", THREAD_COLUMNS, "12 0.005 1 250; 8 0.03 0 300");
    assert_rows(f, "counters by=thread from=0.02 to=0.03", THREAD_COLUMNS, "8 0.01 0 100");
    /* A switch on the border belongs to the later window alone. */
    assert_rows(f, "counters by=thread to=0.05", THREAD_COLUMNS, "8 0.04 1 400");
    assert_rows(f, "counters by=thread from=0.05", THREAD_COLUMNS, "12 0.02 1 1000");
    fixture_destroy(f);
}

TEST(records_after_the_headers_end_still_count) {
    fixture *f = counted();
    hand_over(f, 0, 10, 0, 8, 0, 0);
    hand_over(f, 0, 150, 8, 0, 700, 0);
    fixture_finish(f, MS(100));
    assert_rows(f, "counters by=thread", THREAD_COLUMNS, "8 0.14 1 700");
    assert_rows(f, "counters by=thread from=0.13", THREAD_COLUMNS, "8 0.02 0 100");
    assert_rows(f, "info", "duration_s", "0.1");
    fixture_destroy(f);
}

TEST(switches_without_counters_still_give_time) {
    fixture *f = two_programs(&(etl_writer_options){0});
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, switch, .ticks = MS(4), .from = 8);
    fixture_finish(f, MS(10));
    assert_rows(f, "counters", "process cpu_time_s switches", "app.exe 0.003 1");
    fixture_destroy(f);
}

TEST(a_compact_switch_takes_its_new_thread_from_the_next_entry) {
    fixture *f = two_programs(&(etl_writer_options){.cpus = 2});
    ADD(f, switch_batch, .ticks = MS(40),
        .switches = LIST_OF(compact_switch, {.ticks = MS(10)}, {.ticks = MS(30), .from = 8}));
    ADD(f, switch_batch, .ticks = MS(90),
        .switches = LIST_OF(compact_switch, {.ticks = MS(35), .from = 12}, {.ticks = MS(60), .from = 8}));
    ADD(f, switch_batch, .ticks = MS(95), .cpu = 1,
        .switches = LIST_OF(compact_switch, {.ticks = MS(1)}, {.ticks = MS(2), .from = 16}));
    fixture_finish(f, MS(100));
    assert_rows(f, "counters by=thread idle", "tid cpu_time_s switches", "12 0.005 1; 16 0.001 1; 8 0.045 2");
    assert_rows(f, "info", "switches", "6");
    fixture_destroy(f);
}

TEST(a_compact_switch_belongs_to_who_had_the_id_then_not_when_the_batch_closed) {
    fixture *f = two_programs(&(etl_writer_options){.buffer_size = 1024});
    ADD(f, thread, .ticks = MS(20), .phase = PHASE_END, .pid = 100, .tid = 8);
    ADD(f, thread, .ticks = MS(30), .pid = 200, .tid = 8);
    for (int ms = 60; ms < 900; ms++)
        ADD(f, sample, .ticks = MS(ms));
    ADD(f, switch_batch, .ticks = MS(900),
        .switches = LIST_OF(compact_switch, {.ticks = MS(10)}, {.ticks = MS(21), .from = 8}, {.ticks = MS(40)},
                            {.ticks = MS(43), .from = 8}));
    fixture_finish(f, MS(1000));
    assert_rows(f, "counters", "process cpu_time_s switches", "app.exe 0.011 1; other.exe 0.003 1");
    fixture_destroy(f);
}

TEST(a_slice_is_broken_if_its_thread_turns_up_on_another_cpu) {
    for (int kept = 1; kept <= 3; kept++) {
        fixture *f = counted();
        hand_over(f, 0, 10, 0, 8, 100, 100);
        if (kept & 1)
            hand_over(f, 1, 20, 0, 8, 100, 100);
        if (kept & 2)
            hand_over(f, 1, 25, 8, 0, 130, 130);
        hand_over(f, 0, 80, 8, 12, 900, 900);
        hand_over(f, 0, 90, 12, 0, 950, 950);
        fixture_finish(f, MS(100));
        answer a = ask(f, "counters by=thread", "tid cpu_time_s TotalCycles");
        assert_string_equal(a.rows, kept == 3 ? "12 0.01 50; 8 0.005 30" : "12 0.01 50; 8 - -");
        assert_contains(a.warnings, "broken_slices: 1 slice ");
        fixture_destroy(f);
    }
}

TEST(a_move_within_one_tick_breaks_no_slice_and_hides_no_broken_one) {
    fixture *f = counted();
    hand_over(f, 1, 10, 0, 8, 0, 0);
    hand_over(f, 1, 20, 8, 0, 1, 1);
    hand_over(f, 0, 20, 0, 8, 0, 0);
    hand_over(f, 0, 40, 8, 0, 2, 2);
    hand_over(f, 1, 40, 0, 8, 1, 1);
    hand_over(f, 0, 50, 0, 8, 2, 2);
    hand_over(f, 0, 90, 8, 0, 6, 6);
    hand_over(f, 1, 90, 8, 0, 99, 99);
    fixture_finish(f, MS(100));
    assert_rows(f, "counters by=cpu", "cpu cpu_time_s TotalCycles", "0 0.06 6; 1 0.01 1");
    fixture_destroy(f);
}

static fixture *without_names(void) {
    fixture *f = two_programs(&(etl_writer_options){.cpus = 2});
    hand_over(f, 0, 10, 0, 8, 0, 0);
    hand_over(f, 0, 20, 8, 0, 600, 300);
    return f;
}

TEST(status_records_name_the_counters_and_only_a_last_good_time_is_trouble) {
    for (int ms = 0; ms <= 15; ms += 15) {
        fixture *f = without_names();
        ADD(f, counter_status, .ticks = MS(30), .sources = VALUES(2, 19));
        ADD(f, counter_status, .ticks = MS(30), .cpu = 1, .sources = VALUES(2, 19), .last_good_ticks = MS(ms));
        fixture_finish(f, MS(100));
        answer a = ask(f, "counters", "TotalIssues TotalCycles ipc");
        assert_string_equal(a.rows, "600 300 2");
        if (ms)
            assert_contains(a.warnings, "counters_disturbed: Windows reports 1 time ");
        else
            assert_string_equal(a.warnings, "");
        fixture_destroy(f);
    }
}

TEST(status_records_name_only_what_is_certain) {
    const struct {
        value_list sources[2];
        const char *columns;
    } cases[] = {
        {{VALUES(29, 30), VALUES(29, 30)}, "LLCMisses Counter1"},
        {{VALUES(2, 19), VALUES(19, 2)}, "Counter0 Counter1"},
        {{VALUES(2, 19, 6), VALUES(2, 19, 6)}, "Counter0 Counter1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture *f = without_names();
        ADD(f, interval, .ticks = MS(30), .source = 29, .interval = 100, .name = "LLCMisses");
        for (uint16_t cpu = 0; cpu < 2; cpu++)
            ADD(f, counter_status, .ticks = MS(30), .cpu = cpu, .sources = cases[i].sources[cpu]);
        fixture_finish(f, MS(100));
        answer a = ask(f, "counters", cases[i].columns);
        assert_string_equal(a.rows, "600 300");
        assert_contains(a.warnings, "unnamed_counters");
        fixture_destroy(f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_goes_to_the_thread_that_leaves_and_each_cpu_counts_alone),
        cmocka_unit_test(idle_shows_only_when_asked_for),
        cmocka_unit_test(a_broken_chain_counts_for_nothing_and_is_reported),
        cmocka_unit_test(a_slice_without_counters_at_both_ends_counts_for_time_only),
        cmocka_unit_test(one_falling_counter_voids_all_counters_of_its_slice),
        cmocka_unit_test(a_zero_divisor_gives_null_and_counts_stay_exact),
        cmocka_unit_test(counters_may_be_named_last_and_switches_be_of_any_version),
        cmocka_unit_test(a_window_cuts_a_slice_in_proportion_to_time),
        cmocka_unit_test(records_after_the_headers_end_still_count),
        cmocka_unit_test(switches_without_counters_still_give_time),
        cmocka_unit_test(a_compact_switch_takes_its_new_thread_from_the_next_entry),
        cmocka_unit_test(a_compact_switch_belongs_to_who_had_the_id_then_not_when_the_batch_closed),
        cmocka_unit_test(a_slice_is_broken_if_its_thread_turns_up_on_another_cpu),
        cmocka_unit_test(a_move_within_one_tick_breaks_no_slice_and_hides_no_broken_one),
        cmocka_unit_test(status_records_name_the_counters_and_only_a_last_good_time_is_trouble),
        cmocka_unit_test(status_records_name_only_what_is_certain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
