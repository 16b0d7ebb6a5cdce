#include "analysis/wakeups/steady_period.h"
#include "base/random.h"
#include "support/check.h"

#include <math.h>

/* The verdict on moments whose gaps, in ms, go round and round. */
static steady_period verdict_on(const double *gaps_ms, size_t gap_count, size_t moments) {
    period_finder finder = {0};
    double time_s = 3;
    for (size_t i = 0; i < moments; i++) {
        period_finder_add(&finder, time_s);
        time_s += gaps_ms[i % gap_count] / 1000;
    }
    return period_finder_verdict(&finder);
}

#define VERDICT(moments, ...) verdict_on((const double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})), moments)

TEST(jitter_averages_out) {
    steady_period found = VERDICT(101, 16, 16.5, 16.75, 16.75);
    assert_near(found.period_s, 0.0165);
    assert_int_equal(found.steady_intervals, 100);
    assert_int_equal(found.intervals, 100);
}

TEST(eight_intervals_are_the_fewest) {
    assert_int_equal(VERDICT(0, 10).steady_intervals, 0);
    assert_int_equal(VERDICT(8, 10).steady_intervals, 0);
    assert_int_equal(VERDICT(9, 10).steady_intervals, 8);
}

TEST(skipped_beats_keep_the_period) {
    steady_period found = VERDICT(101, 10, 20, 10, 30);
    assert_near(found.period_s, 0.010);
    assert_int_equal(found.steady_intervals, 100);
}

TEST(a_burst_is_one_beat) {
    steady_period found = VERDICT(91, 0.1, 0.2, 49.7);
    assert_near(found.period_s, 0.050);
    assert_int_equal(found.intervals, 30);
}

TEST(chatter_is_no_timer) {
    assert_int_equal(VERDICT(10000, 0.05).steady_intervals, 0);
}

TEST(a_timer_rounded_to_clock_ticks_shows_its_own_period) {
    steady_period found = VERDICT(51, 109.375, 93.75, 109.375, 93.75, 93.75);
    assert_near(found.period_s, 0.100);
    assert_int_equal(found.steady_intervals, 50);
}

TEST(two_gaps_by_turns_give_neither_as_the_period) {
    assert_int_equal(VERDICT(101, 3, 13).steady_intervals, 0);
}

TEST(a_timer_that_starts_late_is_found) {
    period_finder finder = {0};
    for (int i = 0; i < 12; i++)
        period_finder_add(&finder, pow(1.5, i));
    for (int i = 0; i < 100; i++)
        period_finder_add(&finder, 100 + i * 0.004);
    steady_period found = period_finder_verdict(&finder);
    assert_near(found.period_s, 0.004);
    assert_int_equal(found.steady_intervals, 99);
}

TEST(random_arrivals_are_no_timer) {
    random_source source = {1};
    for (int series = 0; series < 1000; series++) {
        period_finder finder = {0};
        double time_s = 0;
        for (int i = 0; i < 10 + series / 5; i++) {
            time_s -= 0.001 * (1 + series % 40) * log((double)((random_next(&source) >> 11) + 1) / 0x1p53);
            period_finder_add(&finder, time_s);
        }
        assert_int_equal(period_finder_verdict(&finder).steady_intervals, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jitter_averages_out),
        cmocka_unit_test(eight_intervals_are_the_fewest),
        cmocka_unit_test(skipped_beats_keep_the_period),
        cmocka_unit_test(a_burst_is_one_beat),
        cmocka_unit_test(chatter_is_no_timer),
        cmocka_unit_test(a_timer_rounded_to_clock_ticks_shows_its_own_period),
        cmocka_unit_test(two_gaps_by_turns_give_neither_as_the_period),
        cmocka_unit_test(a_timer_that_starts_late_is_found),
        cmocka_unit_test(random_arrivals_are_no_timer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
