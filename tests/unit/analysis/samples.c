/* What `profile` means: samples, stack halves, keys and intervals. Every answer is worked out from the definitions. */
#include "support/answer.h"

/* Addresses inside a.dll, b.dll, c.dll and the kernel. */
enum { A = 0x10010, B = 0x20010, C = 0x30010, NOWHERE = 0x990000, MISSES = 29 };
#define K (KERNEL + 0x10)

#define BY_MODULE "profile by=module no-symbols"
#define SELF_TOTAL "module Timer.samples Timer.total"

static fixture *one_program(void) {
    fixture *f = FIXTURE(.cpus = 2);
    fixture_image(f, 0, "\\SystemRoot\\k.sys", KERNEL, 0x1000);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, NULL);
    fixture_thread(f, 100, 12, NULL);
    fixture_image(f, 100, "C:\\a.dll", 0x10000, 0x1000);
    fixture_image(f, 100, "C:\\b.dll", 0x20000, 0x1000);
    fixture_image(f, 100, "C:\\c.dll", 0x30000, 0x1000);
    ADD(f, interval, .interval = 10000, .name = "Timer");
    return f;
}

#define SAMPLE(f, ms, ...) ADD(f, sample, .ticks = MS(ms), .pid = 100, .tid = 8, __VA_ARGS__)
#define HALF(f, ms, event_ms, ...) \
    ADD(f, stack, .ticks = MS(ms), .event_ticks = MS(event_ms), .pid = 100, .tid = 8, __VA_ARGS__)

static void check_modules(fixture *f, const char *wanted) {
    fixture_finish(f, MS(1000));
    assert_rows(f, BY_MODULE, SELF_TOTAL, wanted);
    fixture_destroy(f);
}

TEST(total_counts_a_sample_once_however_often_code_recurs) {
    fixture *f = one_program();
    SAMPLE(f, 1, .stack = VALUES(A, B, A + 4, B, NOWHERE));
    SAMPLE(f, 2, .ip = B);
    SAMPLE(f, 3, .ip = NOWHERE);
    check_modules(f, "[unknown] 1 2; a.dll 1 1; b.dll 1 2");
}

TEST(a_sample_belongs_to_its_instruction_pointer_not_its_first_frame) {
    fixture *f = one_program();
    SAMPLE(f, 1, .ip = C, .stack = VALUES(A, B));
    fixture_finish(f, MS(10));
    assert_contains(ask(f, BY_MODULE, SELF_TOTAL).rows, "b.dll 0 1; c.dll 1 1");
    assert_near(ask(f, BY_MODULE, "Timer.samples").sum, 1);
    fixture_destroy(f);
}

TEST(a_return_address_is_looked_up_one_byte_early) {
    fixture *f = one_program();
    SAMPLE(f, 1, .stack = VALUES(0x10000, 0x21000));
    SAMPLE(f, 2, .ip = 0x11000);
    check_modules(f, "[unknown] 1 1; a.dll 1 1; b.dll 0 1");
}

TEST(one_user_half_serves_every_waiting_kernel_half_from_any_cpu) {
    fixture *f = one_program();
    SAMPLE(f, 1, .stack = VALUES(K));
    SAMPLE(f, 2, .stack = VALUES(K));
    SAMPLE(f, 3, .cpu = 1, .stack = VALUES(K));
    ADD(f, sample, .ticks = MS(4), .pid = 100, .tid = 12, .stack = VALUES(K));
    HALF(f, 400, 1, .cpu = 1, .frames = VALUES(A));
    HALF(f, 401, 1, .frames = VALUES(B));
    check_modules(f, "a.dll 0 3; k.sys 4 4");
}

TEST(a_user_half_of_a_later_event_does_not_complete_an_earlier_sample) {
    fixture *f = one_program();
    SAMPLE(f, 1, .stack = VALUES(K));
    SAMPLE(f, 2, .stack = VALUES(K));
    HALF(f, 3, 2, .frames = VALUES(A));
    SAMPLE(f, 4, .stack = VALUES(K));
    SAMPLE(f, 5, .stack = VALUES(B));
    check_modules(f, "a.dll 0 1; b.dll 1 1; k.sys 3 3");
}

TEST(a_user_half_logged_for_an_earlier_event_of_another_kind_serves_too) {
    fixture *f = one_program();
    HALF(f, 1, 1, .frames = VALUES(K));
    SAMPLE(f, 2, .stack = VALUES(K));
    HALF(f, 3, 1, .frames = VALUES(A));
    check_modules(f, "a.dll 0 1; k.sys 1 1");
}

TEST(a_stack_with_both_halves_in_one_record_is_whole) {
    fixture *f = one_program();
    SAMPLE(f, 1, .ip = K);
    HALF(f, 2, 1, .frames = VALUES(K, A));
    HALF(f, 3, 1, .frames = VALUES(B));
    check_modules(f, "a.dll 0 1; k.sys 1 1");
}

TEST(a_kernel_half_does_not_wait_into_the_next_life_of_its_tid) {
    fixture *f = one_program();
    SAMPLE(f, 1, .stack = VALUES(K));
    ADD(f, thread, .ticks = MS(2), .phase = PHASE_END, .pid = 100, .tid = 8);
    ADD(f, thread, .ticks = MS(3), .pid = 100, .tid = 8);
    HALF(f, 4, 1, .frames = VALUES(A));
    check_modules(f, "k.sys 1 1");
}

TEST(a_long_stay_in_the_kernel_keeps_its_user_half) {
    fixture *f = one_program();
    for (int ms = 1; ms <= 900; ms++)
        SAMPLE(f, ms, .stack = VALUES(K));
    HALF(f, 901, 1, .frames = VALUES(A));
    check_modules(f, "a.dll 0 900; k.sys 900 900");
}

TEST(idle_samples_at_one_instant_keep_their_own_cpus_stack) {
    fixture *f = one_program();
    fixture_image(f, 0, "\\SystemRoot\\x.sys", KERNEL + 0x1000, 0x1000);
    for (uint16_t cpu = 0; cpu < 2; cpu++)
        ADD(f, sample, .ticks = MS(1), .cpu = cpu, .ip = K);
    ADD(f, stack, .ticks = MS(2), .event_ticks = MS(1), .cpu = 1, .frames = VALUES(K, K + 0x1000));
    ADD(f, stack, .ticks = MS(3), .event_ticks = MS(1), .frames = VALUES(K));
    fixture_finish(f, MS(10));
    assert_rows(f, "profile by=cpu,module idle no-symbols", "cpu " SELF_TOTAL, "0 k.sys 1 1; 1 k.sys 1 1; 1 x.sys 0 1");
    fixture_destroy(f);
}

TEST(a_key_means_its_first_definition_at_or_after_its_use) {
    fixture *f = one_program();
    ADD(f, stack_key, .ticks = 1, .key = 7, .frames = VALUES(A, NOWHERE));
    for (int ms = 1; ms <= 5; ms++) {
        SAMPLE(f, ms, .ip = A);
        HALF(f, ms, ms, .user_key = 7);
        if (ms == 2)
            ADD(f, stack_key, .ticks = MS(2) + 1, .cpu = 1, .key = 7, .frames = VALUES(A, B));
    }
    ADD(f, stack_key, .ticks = MS(9), .hook = HOOK_STACK_KEY_RUNDOWN, .key = 7, .frames = VALUES(A, C));
    check_modules(f, "a.dll 5 5; b.dll 0 2; c.dll 0 3");
}

TEST(a_key_defined_in_the_same_tick_on_a_lower_cpu_is_at_its_use) {
    fixture *f = one_program();
    SAMPLE(f, 1, .cpu = 1, .ip = A);
    HALF(f, 1, 1, .cpu = 1, .user_key = 7);
    ADD(f, stack_key, .ticks = MS(1), .key = 7, .frames = VALUES(A, B));
    ADD(f, stack_key, .ticks = MS(2), .key = 7, .frames = VALUES(A, C));
    check_modules(f, "a.dll 1 1; b.dll 0 1");
}

TEST(keyed_and_plain_halves_mix) {
    fixture *f = one_program();
    SAMPLE(f, 1, .ip = K);
    HALF(f, 1, 1, .kernel_key = 5);
    HALF(f, 2, 1, .frames = VALUES(A));
    SAMPLE(f, 3, .stack = VALUES(K));
    HALF(f, 4, 3, .user_key = 6);
    ADD(f, stack_key, .ticks = MS(5), .key = 5, .frames = VALUES(K));
    ADD(f, stack_key, .ticks = MS(5), .key = 6, .frames = VALUES(B));
    check_modules(f, "a.dll 0 1; b.dll 0 1; k.sys 2 2");
}

TEST(a_key_never_defined_or_of_the_wrong_half_leaves_one_frame) {
    fixture *f = one_program();
    SAMPLE(f, 1, .ip = A);
    HALF(f, 1, 1, .user_key = 5);
    SAMPLE(f, 2, .ip = A);
    HALF(f, 2, 2, .user_key = 6);
    ADD(f, stack_key, .ticks = MS(5), .key = 6, .frames = VALUES(K, K + 8));
    check_modules(f, "a.dll 2 2");
}

TEST(a_keys_frames_are_of_the_modules_at_the_time_of_the_sample) {
    fixture *f = one_program();
    SAMPLE(f, 1, .ip = A);
    HALF(f, 1, 1, .user_key = 5);
    ADD(f, image, .ticks = MS(2), .phase = PHASE_END, .pid = 100, .base = 0x20000, .size = 0x1000, .path = "C:\\b.dll");
    ADD(f, image, .ticks = MS(3), .pid = 100, .base = 0x20000, .size = 0x1000, .path = "C:\\new.dll");
    SAMPLE(f, 4, .ip = A);
    HALF(f, 4, 4, .user_key = 5);
    ADD(f, stack_key, .ticks = MS(5), .key = 5, .frames = VALUES(A, B));
    check_modules(f, "a.dll 2 2; b.dll 0 1; new.dll 0 1");
}

TEST(a_32_bit_trace_has_its_kernel_in_the_upper_half) {
    fixture *f = FIXTURE(.pointer_size = 4);
    fixture_image(f, 0, "\\SystemRoot\\k.sys", 0x80000000, 0x1000);
    fixture_thread(f, 100, 8, NULL);
    fixture_image(f, 100, "C:\\a.dll", 0x10000, 0x1000);
    SAMPLE(f, 1, .stack = VALUES(0x80000010, A));
    check_modules(f, "a.dll 0 1; k.sys 1 1");
}

TEST(one_stack_among_100000_samples_without) {
    fixture *f = one_program();
    for (int i = 1; i <= 100001; i++)
        ADD(f, sample, .ticks = i, .pid = 100, .tid = 8, .ip = A, .stack = {(uint64_t[]){A, B}, i == 70000 ? 2 : 0});
    check_modules(f, "a.dll 100001 100001; b.dll 0 1");
}

TEST(two_sources_sampled_at_one_instant_each_have_the_stack) {
    fixture *f = one_program();
    ADD(f, interval, .source = MISSES, .interval = 100, .name = "LLCMisses");
    SAMPLE(f, 1, .stack = VALUES(A, B));
    SAMPLE(f, 1, .source = MISSES, .stack = VALUES(A, B));
    fixture_finish(f, MS(10));
    assert_rows(f, BY_MODULE, "module Timer.total LLCMisses.total", "a.dll 1 1; b.dll 1 1");
    fixture_destroy(f);
}

TEST(events_follow_an_interval_that_changes_or_was_set_before_the_window) {
    fixture *f = one_program();
    ADD(f, interval, .source = MISSES, .interval = 100, .name = "LLCMisses");
    SAMPLE(f, 10, .source = MISSES, .ip = A);
    ADD(f, interval, .ticks = MS(20), .cpu = 1, .hook = HOOK_INTERVAL_SET, .source = MISSES, .interval = 7,
        .old_interval = 100);
    SAMPLE(f, 30, .source = MISSES, .ip = A);
    SAMPLE(f, 40, .source = MISSES, .ip = A);
    fixture_finish(f, MS(100));
    assert_rows(f, "profile", "LLCMisses.samples LLCMisses.events", "3 114");
    assert_rows(f, "profile from=0.04", "LLCMisses.samples LLCMisses.events", "1 7");
    assert_rows(f, "profile from=0.005 to=0.04", "LLCMisses.samples LLCMisses.events", "2 107");
    fixture_destroy(f);
}

TEST(a_source_may_be_named_and_measured_only_after_its_samples) {
    fixture *f = one_program();
    SAMPLE(f, 10, .source = MISSES, .ip = A);
    ADD(f, interval, .ticks = MS(20), .hook = HOOK_INTERVAL_SET, .source = MISSES, .interval = 7, .old_interval = 100);
    SAMPLE(f, 30, .source = MISSES, .ip = A);
    SAMPLE(f, 31, .source = 19, .ip = A);
    ADD(f, interval, .ticks = MS(90), .hook = HOOK_SAMPLING_END, .source = MISSES, .interval = 7, .name = "LLCMisses");
    ADD(f, interval, .ticks = MS(90), .hook = HOOK_SAMPLING_END, .source = 19, .interval = 50, .name = "TotalCycles");
    fixture_finish(f, MS(100));
    assert_rows(f, "profile", "LLCMisses.events TotalCycles.events", "107 50");
    fixture_destroy(f);
}

TEST(an_interval_that_the_trace_never_states_is_not_guessed) {
    fixture *f = one_program();
    ADD(f, interval, .source = MISSES, .name = "LLCMisses");
    SAMPLE(f, 10, .source = MISSES, .ip = A);
    fixture_finish(f, MS(100));
    assert_rows(f, "profile", "LLCMisses.samples LLCMisses.events", "1 -");
    fixture_destroy(f);
}

TEST(a_sample_in_the_window_keeps_a_half_that_comes_after_it) {
    fixture *f = one_program();
    SAMPLE(f, 10, .stack = VALUES(K));
    SAMPLE(f, 20, .stack = VALUES(K));
    SAMPLE(f, 30, .stack = VALUES(K));
    HALF(f, 50, 10, .frames = VALUES(A));
    fixture_finish(f, MS(100));
    assert_rows(f, BY_MODULE " from=0.02 to=0.03", SELF_TOTAL, "a.dll 0 1; k.sys 1 1");
    fixture_destroy(f);
}

TEST(a_ratio_on_few_samples_is_warned_of) {
    fixture *f = one_program();
    ADD(f, interval, .source = 19, .interval = 1000, .name = "TotalCycles");
    ADD(f, interval, .source = 26, .interval = 3000, .name = "InstructionRetired");
    for (int i = 0; i < 6003; i++)
        ADD(f, sample, .ticks = i, .tid = 8, .source = i % 3 ? 19 : 26, .ip = i < 3 ? B : A);
    fixture_finish(f, MS(100));
    answer a = ask(f, BY_MODULE, "module ipc");
    assert_string_equal(a.rows, "a.dll 1.5; b.dll 1.5");
    assert_contains(a.warnings, "few_samples: in 1 row ");
    fixture_destroy(f);
}

TEST(an_idle_cpus_dpcs_and_interrupts_are_work_and_keep_their_stacks) {
    fixture *f = one_program();
    fixture_image(f, 0, "\\SystemRoot\\nic.sys", KERNEL + 0x1000, 0x1000);
    ADD(f, sample, .ticks = MS(1), .stack = VALUES(K));
    ADD(f, sample, .ticks = MS(2), .in_dpc = true, .stack = VALUES(K + 0x1000, K));
    ADD(f, sample, .ticks = MS(2), .cpu = 1, .stack = VALUES(K));
    ADD(f, sample, .ticks = MS(3), .cpu = 1, .in_interrupt = true, .ip = K + 0x1000);
    ADD(f, sample, .ticks = MS(4), .cpu = 1, .ip = K);
    SAMPLE(f, 5, .in_dpc = true, .ip = K);
    fixture_finish(f, MS(10));
    assert_rows(f, "profile by=process", "process pid Timer.samples", "[interrupts] - 2; app.exe 100 1");
    assert_rows(f, "profile by=thread idle", "process Timer.samples", "Idle 3; [interrupts] 2; app.exe 1");
    assert_rows(f, "profile by=name process=Idle", "process Timer.samples", "Idle 3");
    assert_rows(f, BY_MODULE " process=[interrupts]", SELF_TOTAL, "k.sys 0 1; nic.sys 2 2");
    assert_rows(f, BY_MODULE " process=[interrupts] idle", SELF_TOTAL, "k.sys 3 4; nic.sys 2 2");
    fixture_destroy(f);
}

#define KEYED(f, ms, at, ...) (SAMPLE(f, ms, .ip = (at)), HALF(f, ms, ms, __VA_ARGS__))
#define RUNDOWN(f, ...) ADD(f, stack_key, .ticks = MS(900), .hook = HOOK_STACK_KEY_RUNDOWN, __VA_ARGS__)

static void check_incomplete(fixture *f, const char *rows, const char *wanted_warning) {
    fixture_finish(f, MS(1000));
    answer a = ask(f, BY_MODULE, SELF_TOTAL);
    assert_string_equal(a.rows, rows);
    if (wanted_warning)
        assert_contains(a.warnings, wanted_warning);
    else
        assert_null(strstr(a.warnings, "stacks_incomplete"));
    fixture_destroy(f);
}

TEST(a_key_that_stood_for_both_halves_discredits_a_rundown_unless_drops_were_logged) {
    for (int has_drops = 0; has_drops < 2; has_drops++) {
        fixture *f = one_program();
        KEYED(f, 1, A, .user_key = 5);
        KEYED(f, 2, K, .kernel_key = 5);
        KEYED(f, 3, A, .user_key = 6);
        SAMPLE(f, 4, .stack = VALUES(K));
        HALF(f, 4, 4, .user_key = 7);
        if (has_drops)
            ADD(f, stack_key, .ticks = MS(5), .key = 9, .frames = VALUES(A));
        RUNDOWN(f, .key = 5, .frames = VALUES(A, NOWHERE));
        RUNDOWN(f, .key = 6, .frames = VALUES(A, B));
        RUNDOWN(f, .key = 7, .frames = VALUES(C));
        check_incomplete(f,
                         has_drops ? "a.dll 2 2; b.dll 0 1; c.dll 0 1; k.sys 2 2" : "a.dll 2 2; b.dll 0 1; k.sys 2 2",
                         has_drops ? "the frames of 2 cached stacks" : "the frames of 3 cached stacks");
    }
}

TEST(a_key_whose_frames_start_elsewhere_than_its_sample_was_reused) {
    fixture *f = one_program();
    KEYED(f, 1, A, .user_key = 5);
    RUNDOWN(f, .key = 5, .frames = VALUES(B, C));
    check_incomplete(f, "a.dll 1 1", "the frames of 1 cached stack ");

    f = one_program();
    KEYED(f, 1, A, .user_key = 5);
    etl_writer_lose(f->writer, 0, 1, 0);
    ADD(f, stack_key, .ticks = MS(5), .key = 5, .frames = VALUES(B, C));
    check_incomplete(f, "a.dll 1 1", "the frames of 1 cached stack ");
}

TEST(one_odd_first_frame_among_many_discredits_nothing) {
    fixture *f = one_program();
    for (int key = 1; key <= 30; key++)
        KEYED(f, key, key == 9 ? A + 4 : A, .user_key = (uint64_t)key);
    for (uint64_t key = 1; key <= 30; key++)
        RUNDOWN(f, .key = key, .frames = VALUES(A, B));
    check_incomplete(f, "a.dll 30 30; b.dll 0 30", NULL);
}

TEST(user_halves_that_never_came_are_warned_of_unless_few) {
    for (int lacking = 4; lacking <= 5; lacking++) {
        fixture *f = one_program();
        for (int ms = 1; ms <= 100; ms++)
            SAMPLE(f, ms, .stack = {(uint64_t[]){K, A}, ms <= lacking ? 1 : 2});
        if (lacking == 4)
            check_incomplete(f, "a.dll 0 96; k.sys 100 100", NULL);
        else
            check_incomplete(f, "a.dll 0 95; k.sys 100 100", " 5 of 100 stacks (5.0%) lack their user half");
    }
}

TEST(a_process_without_user_mode_lacks_no_half) {
    fixture *f = one_program();
    fixture_process(f, 200, "MemCompression");
    ADD(f, sample, .ticks = MS(1), .pid = 200, .tid = 204, .stack = VALUES(K));
    ADD(f, sample, .ticks = MS(2), .pid = 4, .tid = 16, .stack = VALUES(K));
    ADD(f, sample, .ticks = MS(3), .in_dpc = true, .stack = VALUES(K));
    check_incomplete(f, "k.sys 3 3", NULL);
}

TEST(stacks_cut_at_192_frames_are_warned_of_whether_plain_or_cached) {
    uint64_t frames[193];
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        frames[i] = A;
    for (size_t other = 191; other <= 193; other += 2) {
        fixture *f = one_program();
        SAMPLE(f, 1, .stack = {frames, 192});
        KEYED(f, 2, A, .user_key = 5);
        KEYED(f, 3, A, .user_key = 5);
        SAMPLE(f, 4, .stack = {frames, other});
        RUNDOWN(f, .key = 5, .frames = {frames, 192});
        check_incomplete(f, "a.dll 4 4", other == 191 ? " 3 of 4 stacks (75.0%) were cut at" : NULL);
    }
}

TEST(a_tick_logged_as_both_kinds_of_sample_counts_once) {
    static const char *const orders[] = {"tc", "ct", "c"};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        fixture *f = one_program();
        for (int ms = 1; ms <= 3; ms++) {
            for (int at = 0; orders[i][at]; at++) {
                bool as_counter = orders[i][at] == 'c';
                ADD(f, sample, .ticks = MS(ms) + at, .as_counter = as_counter, .ip = K);
                ADD(f, sample, .ticks = MS(ms) + at, .cpu = 1, .as_counter = as_counter, .pid = 100, .tid = 8,
                    .stack = VALUES(A, B));
            }
        }
        fixture_finish(f, MS(10));
        assert_rows(f, "profile by=name idle", "process Timer.samples", "Idle 3; app.exe 3");
        assert_rows(f, BY_MODULE, SELF_TOTAL, "a.dll 3 3; b.dll 0 3");
        fixture_destroy(f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(total_counts_a_sample_once_however_often_code_recurs),
        cmocka_unit_test(a_sample_belongs_to_its_instruction_pointer_not_its_first_frame),
        cmocka_unit_test(a_return_address_is_looked_up_one_byte_early),
        cmocka_unit_test(one_user_half_serves_every_waiting_kernel_half_from_any_cpu),
        cmocka_unit_test(a_user_half_of_a_later_event_does_not_complete_an_earlier_sample),
        cmocka_unit_test(a_user_half_logged_for_an_earlier_event_of_another_kind_serves_too),
        cmocka_unit_test(a_stack_with_both_halves_in_one_record_is_whole),
        cmocka_unit_test(a_kernel_half_does_not_wait_into_the_next_life_of_its_tid),
        cmocka_unit_test(a_long_stay_in_the_kernel_keeps_its_user_half),
        cmocka_unit_test(idle_samples_at_one_instant_keep_their_own_cpus_stack),
        cmocka_unit_test(a_key_means_its_first_definition_at_or_after_its_use),
        cmocka_unit_test(a_key_defined_in_the_same_tick_on_a_lower_cpu_is_at_its_use),
        cmocka_unit_test(keyed_and_plain_halves_mix),
        cmocka_unit_test(a_key_never_defined_or_of_the_wrong_half_leaves_one_frame),
        cmocka_unit_test(a_keys_frames_are_of_the_modules_at_the_time_of_the_sample),
        cmocka_unit_test(a_32_bit_trace_has_its_kernel_in_the_upper_half),
        cmocka_unit_test(one_stack_among_100000_samples_without),
        cmocka_unit_test(two_sources_sampled_at_one_instant_each_have_the_stack),
        cmocka_unit_test(events_follow_an_interval_that_changes_or_was_set_before_the_window),
        cmocka_unit_test(a_source_may_be_named_and_measured_only_after_its_samples),
        cmocka_unit_test(an_interval_that_the_trace_never_states_is_not_guessed),
        cmocka_unit_test(a_sample_in_the_window_keeps_a_half_that_comes_after_it),
        cmocka_unit_test(a_ratio_on_few_samples_is_warned_of),
        cmocka_unit_test(an_idle_cpus_dpcs_and_interrupts_are_work_and_keep_their_stacks),
        cmocka_unit_test(a_key_that_stood_for_both_halves_discredits_a_rundown_unless_drops_were_logged),
        cmocka_unit_test(a_key_whose_frames_start_elsewhere_than_its_sample_was_reused),
        cmocka_unit_test(one_odd_first_frame_among_many_discredits_nothing),
        cmocka_unit_test(user_halves_that_never_came_are_warned_of_unless_few),
        cmocka_unit_test(a_process_without_user_mode_lacks_no_half),
        cmocka_unit_test(stacks_cut_at_192_frames_are_warned_of_whether_plain_or_cached),
        cmocka_unit_test(a_tick_logged_as_both_kinds_of_sample_counts_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
