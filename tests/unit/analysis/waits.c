/* Waits, on traces small enough to work out by hand. */
#include "base/text.h"
#include "support/answer.h"

enum { SLEEP = 4, USER_REQUEST = 6, QUEUE = 15, APP = 0x400000, NTDLL = 0x700000 };

static fixture *two_programs(uint32_t os_build) {
    fixture *f = FIXTURE(.cpus = 2, .os_major = 10, .os_build = os_build);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, "main");
    fixture_process(f, 200, "server.exe");
    fixture_thread(f, 200, 12, "worker");
    fixture_image(f, 100, "app.exe", APP, 0x1000);
    fixture_image(f, 100, "ntdll.dll", NTDLL, 0x1000);
    fixture_image(f, 0, "ntoskrnl.exe", KERNEL, 0x1000);
    return f;
}

/* Thread 8 is blocked from 10 to 40 and ready until 45, is preempted from 50 to 57, and sleeps from 60 on. */
static fixture *one_of_each(void) {
    fixture *f = two_programs(0);
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, switch, .ticks = MS(10), .from = 8, .to = 12, .wait_reason = USER_REQUEST);
    ADD(f, ready, .ticks = MS(40), .tid = 8);
    ADD(f, switch, .ticks = MS(45), .from = 12, .to = 8, .wait_reason = QUEUE, .pid = 100,
        .stack = VALUES(KERNEL + 1, NTDLL + 1, APP + 1));
    ADD(f, switch, .ticks = MS(50), .from = 8, .to = 12, .state = SWITCH_STATE_READY, .wait_reason = SLEEP);
    ADD(f, switch, .ticks = MS(57), .from = 12, .to = 8, .state = SWITCH_STATE_TERMINATED);
    ADD(f, switch, .ticks = MS(60), .from = 8, .wait_reason = SLEEP);
    fixture_finish(f, MS(100));
    return f;
}

TEST(a_wait_is_blocked_until_its_waker_and_then_ready) {
    fixture *f = one_of_each();
    assert_rows(f, "waits", "tid waits blocked_s ready_s longest_s open_s cpu_time_s",
                "12 1 0.005 0 0.005 0 0.042; 8 2 0.03 0.012 0.035 0.04 0.017");
    assert_rows(f, "waits by=reason,waker tid=main",
                "reason waker_process waits blocked_s ready_s longest_s open_s cpu_time_s",
                "DelayExecution [unknown] 0 0 0 - 0.04 (no such column); Preempted [unknown] 1 0 0.007 0.007 0 (no "
                "such column); "
                "UserRequest server.exe 1 0.03 0.005 0.035 0 (no such column)");
    fixture_destroy(f);
}

TEST(a_window_cuts_a_wait) {
    fixture *f = one_of_each();
    assert_rows(f, "waits tid=8 from=30ms to=42ms", "waits blocked_s ready_s longest_s open_s", "1 0.01 0.002 0.012 0");
    assert_rows(f, "waits tid=8 from=45ms to=50ms", "waits longest_s cpu_time_s", "0 - 0.005");
    assert_rows(f, "waits tid=8 from=70ms to=75ms", "waits open_s", "0 0.005");
    assert_rows(f, "waits longest=1 from=30ms", "tid start_s wait_s ready_s reason waker_tid",
                "8 0.03 0.015 0.005 UserRequest 12");
    fixture_destroy(f);
}

TEST(the_longest_are_of_the_selected_threads) {
    fixture *f = two_programs(0);
    int64_t now = 0;
    /* Thread 8 waits for 1 to 20 ms in a mixed order, and thread 12 always for 30. */
    for (int64_t i = 0; i < 20; i++) {
        ADD(f, switch, .ticks = now += MS(30), .from = 8, .to = 12);
        ADD(f, switch, .ticks = now += MS(i * 7 % 20 + 1), .from = 12, .to = 8);
    }
    fixture_finish(f, now);
    assert_rows(f, "waits longest=4 process=app", "wait_s", "0.017; 0.018; 0.019; 0.02");
    assert_rows(f, "waits longest=2", "tid start_s wait_s", "12 0.031 0.03; 12 0.069 0.03");
    assert_contains(ask(f, "waits", "").warnings, "no_wakers");
    assert_refused(f, "waits longest=0", ETWPERF_ERROR_USAGE, "from 1 to 100,000");
    fixture_destroy(f);
}

TEST(a_stack_counts_for_the_code_that_called_the_system) {
    fixture *f = one_of_each();
    assert_rows(f, "waits by=module tid=8", "module waits wait_s", "[no stack] 1 0.007; app.exe 1 0.035");
    assert_rows(f, "waits tree by=module tid=8", "depth module wait_s",
                "0 - 0.042; 1 [no stack] 0.007; 1 app.exe 0.035; 2 ntdll.dll 0.035; 3 ntoskrnl.exe 0.035");
    assert_string_equal(ask_for_text(f, "waits tid=8 no-symbols", "folded"),
                        "app.exe (100);main (8);[app.exe];[ntdll.dll];[ntoskrnl.exe] 35000\n"
                        "app.exe (100);main (8);[no stack] 7000\n");
    assert_contains(ask_for_text(f, "waits tid=8 no-symbols sample-type=blocked", "folded"), "[ntoskrnl.exe] 30000\n");
    fixture_destroy(f);
}

TEST(a_ready_event_before_the_switch_makes_it_all_ready) {
    fixture *f = two_programs(0);
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, ready, .ticks = MS(9), .cpu = 1, .tid = 8, .from_dpc = true);
    ADD(f, switch, .ticks = MS(10), .from = 8);
    ADD(f, switch, .ticks = MS(12), .cpu = 1, .to = 8);
    fixture_finish(f, MS(20));
    assert_rows(f, "waits by=waker,cpu", "waker_process cpu blocked_s ready_s", "[DPC] 1 0 0.002");
    fixture_destroy(f);
}

/* The lower CPU's switch is read first, so the thread seems to leave after it has entered. */
TEST(moving_to_another_cpu_in_one_tick_is_no_wait) {
    fixture *f = two_programs(0);
    ADD(f, switch, .ticks = MS(1), .cpu = 1, .to = 8);
    ADD(f, switch, .ticks = MS(5), .cpu = 1, .from = 8);
    ADD(f, switch, .ticks = MS(5), .to = 8);
    fixture_finish(f, MS(20));
    answer a = ask(f, "waits", "tid waits open_s");
    assert_string_equal(a.rows, "8 0 0");
    assert_null(strstr(a.warnings, "lost_waits"));
    fixture_destroy(f);
}

TEST(a_wait_whose_end_is_lost_is_left_out_and_told) {
    fixture *f = two_programs(0);
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, switch, .ticks = MS(2), .from = 8, .to = 12);
    ADD(f, switch, .ticks = MS(3), .from = 12);
    ADD(f, switch, .ticks = MS(10), .from = 8);
    ADD(f, switch, .ticks = MS(11), .to = 8);
    ADD(f, thread, .ticks = MS(15), .phase = PHASE_END, .pid = 200, .tid = 12);
    fixture_finish(f, MS(20));
    answer a = ask(f, "waits", "tid waits blocked_s open_s");
    assert_string_equal(a.rows, "12 0 0 0; 8 1 0.001 0");
    assert_contains(a.warnings, "lost_waits: 2 waits were left out");
    assert_contains(a.warnings, "broken_slices");
    fixture_destroy(f);
}

static fixture *compact_switches(uint32_t os_build) {
    fixture *f = two_programs(os_build);
    ADD(f, switch_batch, .ticks = MS(9),
        .switches = LIST_OF(compact_switch, {MS(1), 8, .wait_reason = SLEEP}, {MS(3), 12, .state = SWITCH_STATE_READY},
                            {MS(6), 8, .wait_reason = SLEEP}, {MS(7), 12, .wait_reason = QUEUE}));
    fixture_finish(f, MS(7));
    return f;
}

TEST(a_compact_switch_tells_preemption_only_on_a_known_build) {
    fixture *f = compact_switches(10586);
    assert_rows(f, "waits by=reason", "reason blocked_s ready_s", "DelayExecution 0.002 0; Preempted 0 0.003");
    fixture_destroy(f);
    f = compact_switches(22631);
    answer a = ask(f, "waits by=reason", "reason blocked_s ready_s");
    assert_string_equal(a.rows, "DelayExecution 0.002 0; [unknown] 0.003 0");
    assert_contains(a.warnings, "unknown_reasons");
    fixture_destroy(f);
}

/* Thread 16 has the longest wait of all, and nobody cares. */
TEST(the_overview_leads_with_what_hurts) {
    fixture *f = two_programs(0);
    fixture_thread(f, 200, 16, "sleeper");
    ADD(f, switch, .ticks = MS(1), .cpu = 1, .from = 16, .wait_reason = SLEEP);
    ADD(f, switch, .ticks = MS(999), .cpu = 1, .to = 16);
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, switch, .ticks = MS(100), .from = 8, .to = 12, .wait_reason = SLEEP);
    ADD(f, switch, .ticks = MS(400), .from = 12, .to = 8, .state = SWITCH_STATE_READY);
    ADD(f, switch, .ticks = MS(420), .from = 8, .to = 12, .wait_reason = USER_REQUEST);
    ADD(f, ready, .ticks = MS(619), .tid = 8);
    ADD(f, switch, .ticks = MS(620), .from = 12, .to = 8, .wait_reason = QUEUE);
    ADD(f, ui_delay, .ticks = MS(630), .pid = 100, .tid = 8, .milliseconds = 250);
    ADD(f, ui_delay, .ticks = MS(900), .pid = 100, .tid = 8, .milliseconds = 220);
    ADD(f, switch, .ticks = MS(990), .from = 8, .to = 12);
    fixture_finish(f, MS(1000));
    assert_rows(f, "waits table=delays", "tid start_s delay_s longest_wait_s reason waker_tid",
                "8 0.38 0.25 0.2 UserRequest 12; 8 0.68 0.22 - - -");
    assert_rows(f, "waits table=starved", "tid ready_s longest_ready_s start_s", "12 0.02 0.02 0.4");
    assert_rows(f, "waits table=stalls", "tid start_s wait_s reason", "8 0.1 0.3 DelayExecution");
    const char *text = ask_for_text(f, "waits", "text");
    assert_true(text_starts_with(text, "UI delays"));
    assert_contains(text, "--tid 8 --chain --from 0.380 --to 0.630");
    assert_true(text_starts_with(ask_for_text(f, "waits", "csv"), "process,pid,role,tid,thread,waits,"));
    fixture_destroy(f);
}

/* Thread 8 never runs again after 200 ms. Switches end at 800 ms, so thread 12 only seems to wait after that. */
TEST(a_wait_that_never_ends_is_a_stall) {
    fixture *f = two_programs(0);
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, switch, .ticks = MS(200), .from = 8, .to = 12, .wait_reason = USER_REQUEST);
    ADD(f, switch, .ticks = MS(790), .from = 12, .wait_reason = SLEEP);
    ADD(f, switch, .ticks = MS(800), .to = 12);
    ADD(f, switch, .ticks = MS(801), .from = 12, .wait_reason = SLEEP);
    fixture_finish(f, MS(1000));
    assert_rows(f, "waits table=stalls", "tid start_s wait_s reason ended", "8 0.2 0.6 UserRequest 0");
    assert_contains(ask_for_text(f, "waits", "text"), "--tid 8 --chain --from 0.200 --to 0.800");
    assert_contains(ask_for_text(f, "waits longest=1 tid=8", "text"), "1 more wait was long enough");
    assert_contains(ask_for_text(f, "waits tid=12", "text"), "UI delays need Win32k's events");
    assert_null(strstr(ask_for_text(f, "waits tid=99", "text"), "no UI delay"));
    fixture_destroy(f);
}

TEST(a_delay_has_its_wait_even_if_the_thread_is_named_only_at_the_end) {
    fixture *f = FIXTURE(0);
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, switch, .ticks = MS(100), .from = 8, .wait_reason = USER_REQUEST);
    ADD(f, switch, .ticks = MS(400), .to = 8);
    ADD(f, ui_delay, .ticks = MS(410), .pid = 100, .tid = 8, .milliseconds = 320);
    ADD(f, thread, .ticks = MS(490), .phase = PHASE_DC_END, .pid = 100, .tid = 8);
    fixture_finish(f, MS(500));
    assert_rows(f, "waits table=delays", "pid tid longest_wait_s reason", "100 8 0.3 UserRequest");
    fixture_destroy(f);
}

TEST(a_trace_without_switches_says_how_to_record_them) {
    fixture *f = two_programs(0);
    fixture_finish(f, MS(1));
    assert_refused(f, "waits", ETWPERF_ERROR_NO_DATA, "etwperf record --preset waits");
    assert_refused(f, "interrupts", ETWPERF_ERROR_NO_DATA, "etwperf record --preset interrupts");
    assert_refused(f, "io", ETWPERF_ERROR_NO_DATA, "etwperf record --preset io");
    assert_refused(f, "marks", ETWPERF_ERROR_NO_DATA, "etwperf record --provider");
    assert_refused(f, "events name=Nothing", ETWPERF_ERROR_NO_DATA, "etwperf record --provider");
    assert_refused(f, "counters during=Frame", ETWPERF_ERROR_NO_DATA, "etwperf record --provider");
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_is_blocked_until_its_waker_and_then_ready),
        cmocka_unit_test(a_window_cuts_a_wait),
        cmocka_unit_test(the_longest_are_of_the_selected_threads),
        cmocka_unit_test(a_stack_counts_for_the_code_that_called_the_system),
        cmocka_unit_test(a_ready_event_before_the_switch_makes_it_all_ready),
        cmocka_unit_test(moving_to_another_cpu_in_one_tick_is_no_wait),
        cmocka_unit_test(a_wait_whose_end_is_lost_is_left_out_and_told),
        cmocka_unit_test(a_compact_switch_tells_preemption_only_on_a_known_build),
        cmocka_unit_test(the_overview_leads_with_what_hurts),
        cmocka_unit_test(a_wait_that_never_ends_is_a_stall),
        cmocka_unit_test(a_delay_has_its_wait_even_if_the_thread_is_named_only_at_the_end),
        cmocka_unit_test(a_trace_without_switches_says_how_to_record_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
