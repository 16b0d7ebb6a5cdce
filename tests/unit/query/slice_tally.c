/* The slice tally's own rules, on switches made by hand. */
#include "query/slice_tally.h"
#include "support/check.h"

static const thread idle = {.index = 0};
static const thread worker = {.index = 1, .tid = 8};

static slice_tally tally;

static void start_tally(int64_t from_ticks, int64_t to_ticks) {
    slice_tally_free(&tally);
    tally = (slice_tally){.window = {from_ticks, to_ticks}, .counter_count = 1};
}

static void add_slice(const thread *t, uint16_t cpu, int64_t start_ticks, int64_t end_ticks, uint64_t rise) {
    slice_tally_add_slice(&tally,
                          &(model_switch){.ticks = end_ticks,
                                          .slice_start_ticks = start_ticks,
                                          .old_thread = t,
                                          .cpu = cpu,
                                          .counter_count = 1,
                                          .counters = {rise}},
                          (time_span){tally.window.from_ticks, tally.window.to_ticks});
}

static void check_sums(size_t index, uint16_t cpu, uint64_t bucket, uint64_t ticks, uint64_t rise) {
    assert_true(index < tally.sums.count);
    const slice_sums *sums = tally.sums.items[index];
    assert_int_equal(sums->thread, worker.index);
    assert_int_equal(sums->cpu, cpu);
    assert_int_equal(sums->bucket, bucket);
    assert_int_equal(sums->ticks, ticks);
    assert_int_equal(sums->counters[0], rise);
}

TEST(the_parts_in_buckets_add_up_to_the_whole) {
    start_tally(INT64_MIN, INT64_MAX);
    tally.grid = (time_grid){.origin_ticks = 100, .ticks_per_bucket = 10, .last_bucket = 9};
    /* After a third and two thirds of the slice, 33.3 and 66.7 have risen. */
    add_slice(&worker, 0, 100, 130, 100);
    assert_int_equal(tally.sums.count, 3);
    check_sums(0, 0, 0, 10, 33);
    check_sums(1, 0, 1, 10, 34);
    check_sums(2, 0, 2, 10, 33);
    assert_int_equal(tally.by_status[SLICE_COUNTED].count, 1);
}

TEST(the_outer_buckets_take_what_lies_beyond_them) {
    start_tally(INT64_MIN, INT64_MAX);
    tally.grid = (time_grid){.origin_ticks = 100, .ticks_per_bucket = 10, .last_bucket = 1};
    add_slice(&worker, 0, 80, 180, 1000);
    assert_int_equal(tally.sums.count, 2);
    check_sums(0, 0, 0, 30, 300);
    check_sums(1, 0, 1, 70, 700);
}

TEST(the_window_holds_its_start_but_not_its_end) {
    start_tally(100, 200);
    add_slice(&worker, 0, 50, 100, 1);
    add_slice(&worker, 0, 100, 100, 20);
    add_slice(&worker, 0, 190, 230, 1200);
    add_slice(&worker, 0, 200, 200, 4000);
    check_sums(0, 0, 0, 10, 20 + 300);
}

TEST(cpus_are_kept_apart_only_if_asked) {
    for (size_t is_apart = 0; is_apart < 2; is_apart++) {
        start_tally(INT64_MIN, INT64_MAX);
        tally.keeps_cpus_apart = is_apart;
        add_slice(&worker, 2, 0, 10, 1);
        add_slice(&worker, 3, 10, 30, 2);
        assert_int_equal(tally.sums.count, 1 + is_apart);
        check_sums(is_apart, is_apart ? 3 : 0, 0, is_apart ? 20 : 30, is_apart ? 2 : 3);
    }
}

TEST(skipped_idle_time_counts_only_in_the_total) {
    start_tally(INT64_MIN, INT64_MAX);
    tally.skips_idle = true;
    add_slice(&idle, 0, 0, 90, 5);
    add_slice(&worker, 0, 90, 100, 7);
    slice_tally_add_arrival(&tally, &(model_switch){.ticks = 100, .new_thread = &idle});
    assert_int_equal(tally.sums.count, 1);
    check_sums(0, 0, 0, 10, 7);
    assert_int_equal(tally.by_status[SLICE_COUNTED].ticks, 100);
    slice_tally_free(&tally);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parts_in_buckets_add_up_to_the_whole),
        cmocka_unit_test(the_outer_buckets_take_what_lies_beyond_them),
        cmocka_unit_test(the_window_holds_its_start_but_not_its_end),
        cmocka_unit_test(cpus_are_kept_apart_only_if_asked),
        cmocka_unit_test(skipped_idle_time_counts_only_in_the_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
