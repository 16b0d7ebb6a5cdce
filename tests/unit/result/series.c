#include "result/series.h"
#include "support/check.h"

static void assert_point(const series_track *track, size_t bucket, double value, double peak) {
    const series_point *point = series_track_at(track, bucket);
    assert_non_null(point);
    assert_near(point->value, value);
    assert_near(point->peak, peak);
}

TEST(buckets_double_and_keep_sum_and_peak) {
    series_set set = {0};
    series_axis *axis = series_set_add_axis(&set, "kernel", AXIS_REGULAR, 0.5, 4);
    series_track *track = &series_set_add(&set)->values;
    const double amounts[] = {1, 9, 1, 1, 0, 0, 0, 0, 2, 3};
    for (size_t step = 0; step < COUNT_OF(amounts); step++)
        series_track_add(track, axis, step, amounts[step]);
    series_track_close_step(track, axis);
    series_axis_finish_regular(axis, 0, 4.8);
    series_track_catch_up(track, axis);

    assert_int_equal(axis->doublings, 2);
    assert_int_equal(axis->buckets.count, 3);
    assert_near(series_axis_bucket(axis, 2).start_s, 4);
    assert_near(series_axis_bucket(axis, 2).end_s, 4.8);
    assert_point(track, 0, 12, 18);
    assert_null(series_track_at(track, 1));
    assert_point(track, 2, 5, 6);
    series_set_free(&set);
}

TEST(steps_may_come_out_of_order) {
    series_set set = {0};
    series_axis *axis = series_set_add_axis(&set, "kernel", AXIS_REGULAR, 1, 100);
    series_track *track = &series_set_add(&set)->values;
    const uint64_t steps[] = {5, 2, 5, 0, 3};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        series_track_add(track, axis, steps[i], 1);
    series_track_close_step(track, axis);
    assert_int_equal(track->points.count, 4);
    assert_near(series_track_at(track, 5)->value, 2);
    assert_int_equal(track->points.items[1].bucket, 2);
    series_set_free(&set);
}

TEST(joined_rounds_leave_their_pauses_out_of_the_measured_time) {
    series_set set = {0};
    series_axis *axis = series_set_add_axis(&set, "wperf", AXIS_ROUNDS, 0, 2);
    series_track *track = &series_set_add(&set)->values;
    for (int round = 0; round < 3; round++) {
        series_axis_add_round(axis, 3 * round, 3 * round + 1);
        series_track_put(track, axis, 10 + round, 10 + round);
    }
    series_track_catch_up(track, axis);
    assert_int_equal(axis->buckets.count, 2);
    assert_near(axis->buckets.items[0].end_s, 4);
    assert_near(axis->buckets.items[0].measured_s, 2);
    assert_int_equal(axis->buckets.items[0].rounds, 2);
    assert_point(track, 0, 21, 11);
    assert_point(track, 1, 12, 12);
    series_set_free(&set);
}

TEST(merged_tracks_add_up_by_bucket) {
    series_set set = {0};
    series_axis *axis = series_set_add_axis(&set, "wperf", AXIS_ROUNDS, 0, 10);
    series_track *a = &series_set_add(&set)->values;
    series_track *b = &series_set_add(&set)->values;
    series_axis_add_round(axis, 0, 1);
    series_track_put(a, axis, 1, 1);
    series_axis_add_round(axis, 1, 2);
    series_track_put(a, axis, 2, 2);
    series_track_put(b, axis, 3, 3);
    series_axis_add_round(axis, 2, 3);
    series_track_put(b, axis, 4, 4);
    series_track_merge(a, b, 10, axis);
    assert_point(a, 0, 1, 1);
    assert_point(a, 1, 32, 32);
    assert_point(a, 2, 40, 40);
    series_set_free(&set);
}

TEST(a_merge_puts_new_points_before_between_and_after_the_old) {
    for (unsigned both = 0; both < 1 << 10; both++) {
        series_set set = {0};
        series_axis *axis = series_set_add_axis(&set, "kernel", AXIS_REGULAR, 1, 100);
        series_track *tracks[] = {&series_set_add(&set)->values, &series_set_add(&set)->values};
        for (unsigned bit = 0; bit < 10; bit++) {
            series_track_add(tracks[bit / 5], axis, bit % 5, both >> bit & 1);
            series_track_close_step(tracks[bit / 5], axis);
        }
        series_axis_finish_regular(axis, 0, 5);
        series_track_merge(tracks[0], tracks[1], 10, axis);
        size_t place = 0;
        for (unsigned bucket = 0; bucket < 5; bucket++) {
            unsigned sum = (both >> bucket & 1) + 10 * (both >> (5 + bucket) & 1);
            if (sum) {
                assert_int_equal(tracks[0]->points.items[place++].bucket, bucket);
                assert_point(tracks[0], bucket, sum, sum);
            }
        }
        assert_int_equal(tracks[0]->points.count, place);
        series_set_free(&set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buckets_double_and_keep_sum_and_peak),
        cmocka_unit_test(steps_may_come_out_of_order),
        cmocka_unit_test(joined_rounds_leave_their_pauses_out_of_the_measured_time),
        cmocka_unit_test(merged_tracks_add_up_by_bucket),
        cmocka_unit_test(a_merge_puts_new_points_before_between_and_after_the_old),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
