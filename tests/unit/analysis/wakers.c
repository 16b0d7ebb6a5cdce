/* What an idle wakeup, its waker and a rate are. Every answer is worked out from the definitions. */
#include "support/answer.h"

#define WAKERS "waker_process waker_tid wakeups"

/* Thread 8 sleeps. The threads 12 and 16 run on the CPUs 1 and 2, and were not woken from idle. */
static fixture *sleeper(void) {
    fixture *f = FIXTURE(.cpus = 3);
    static const char *const names[] = {"sleeper.exe", "one.exe", "two.exe"};
    for (uint32_t i = 0; i < 3; i++) {
        fixture_process(f, 100 + 4 * i, names[i]);
        fixture_thread(f, 100 + 4 * i, 8 + 4 * i, NULL);
    }
    for (uint16_t cpu = 1; cpu < 3; cpu++)
        ADD(f, switch, .ticks = 1, .cpu = cpu, .from = 8 + 4u * cpu, .to = 8 + 4u * cpu);
    return f;
}

/* For 1 ms on CPU 0. */
static void wake(fixture *f, int ms, uint8_t cstate) {
    ADD(f, switch, .ticks = MS(ms), .to = 8, .cstate = cstate);
    ADD(f, switch, .ticks = MS(ms + 1), .from = 8, .cstate = 7);
}

static void check_wakers(fixture *f, const char *wanted) {
    fixture_finish(f, MS(100));
    assert_rows(f, "wakeups by=waker process=sleeper", WAKERS, wanted);
    fixture_destroy(f);
}

TEST(only_a_switch_from_idle_is_a_wakeup_and_rates_divide_by_the_window) {
    fixture *f = sleeper();
    wake(f, 10, 1);
    wake(f, 30, 2);
    ADD(f, switch, .ticks = MS(40), .cpu = 1, .from = 12, .to = 8, .cstate = 3);
    ADD(f, switch, .ticks = MS(41), .cpu = 1, .from = 8, .to = 0);
    wake(f, 700, 2);
    fixture_finish(f, MS(500));
    assert_rows(f, "wakeups process=sleeper", "wakeups switches wakeups_per_s", "3 4 6");
    assert_rows(f, "wakeups process=sleeper from=0.02 to=0.12", "wakeups switches wakeups_per_s", "1 2 10");
    assert_rows(f, "wakeups process=sleeper by=cstate", "cstate wakeups", "1 1; 2 2");
    fixture_destroy(f);
}

TEST(the_waker_is_the_first_to_ready_the_thread_after_it_was_switched_out) {
    fixture *f = sleeper();
    wake(f, 10, 0);
    ADD(f, ready, .ticks = MS(10) + 5, .cpu = 2, .tid = 8);
    ADD(f, ready, .ticks = MS(12), .cpu = 1, .tid = 8);
    ADD(f, ready, .ticks = MS(13), .cpu = 2, .tid = 8);
    wake(f, 20, 0);
    check_wakers(f, "[unknown] - 1; one.exe 12 1");
}

TEST(without_a_later_one_the_waker_is_the_last_since_the_thread_was_switched_in) {
    fixture *f = sleeper();
    wake(f, 10, 0);
    ADD(f, ready, .ticks = MS(10) + 5, .cpu = 1, .tid = 8);
    ADD(f, ready, .ticks = MS(10) + 6, .cpu = 2, .tid = 8);
    wake(f, 20, 0);
    wake(f, 30, 0);
    check_wakers(f, "[unknown] - 2; two.exe 16 1");
}

TEST(if_the_switch_out_was_lost_the_waker_is_the_last) {
    fixture *f = sleeper();
    ADD(f, switch, .ticks = MS(10), .to = 8);
    ADD(f, ready, .ticks = MS(12), .cpu = 1, .tid = 8);
    ADD(f, ready, .ticks = MS(13), .cpu = 2, .tid = 8);
    wake(f, 20, 0);
    check_wakers(f, "[unknown] - 1; two.exe 16 1");
}

TEST(a_dpc_is_the_waker_not_the_thread_that_it_interrupted) {
    fixture *f = sleeper();
    ADD(f, ready, .ticks = MS(5), .cpu = 1, .tid = 8, .from_dpc = true);
    wake(f, 10, 0);
    check_wakers(f, "[DPC] - 1");
}

TEST(before_a_cpus_first_switch_the_waker_is_who_leaves_at_that_switch) {
    fixture *f = sleeper();
    fixture_thread(f, 104, 20, NULL);
    ADD(f, ready, .ticks = MS(5), .cpu = 3, .tid = 8);
    wake(f, 10, 0);
    ADD(f, switch, .ticks = MS(50), .cpu = 3, .from = 20);
    check_wakers(f, "one.exe 20 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_switch_from_idle_is_a_wakeup_and_rates_divide_by_the_window),
        cmocka_unit_test(the_waker_is_the_first_to_ready_the_thread_after_it_was_switched_out),
        cmocka_unit_test(without_a_later_one_the_waker_is_the_last_since_the_thread_was_switched_in),
        cmocka_unit_test(if_the_switch_out_was_lost_the_waker_is_the_last),
        cmocka_unit_test(a_dpc_is_the_waker_not_the_thread_that_it_interrupted),
        cmocka_unit_test(before_a_cpus_first_switch_the_waker_is_who_leaves_at_that_switch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
