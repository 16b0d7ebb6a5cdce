/* Regions on this very machine, whatever it can count: misuse, and threads. */
#include "os/thread.h"
#include "support/region_result.h"

#include <stddef.h>

enum { THREADS = 4, CALLS = 500, DEEPEST = 64 };

static etwperf_regions *open_regions(void) {
    etwperf_regions *regions;
    assert_ok(etwperf_regions_open("cycles,page-faults", NULL, &regions));
    return regions;
}

TEST(misuse_is_an_error_and_changes_no_count) {
    etwperf_regions *regions = open_regions();
    assert_fails(etwperf_region_end(regions, "a", 7), ETWPERF_ERROR_USAGE, "has not begun it");
    assert_ok(etwperf_region_begin(regions, "a"));
    assert_ok(etwperf_region_begin(regions, "b"));
    assert_fails(etwperf_region_end(regions, "a", 7), ETWPERF_ERROR_USAGE, "innermost open region is 'b'");
    assert_fails(etwperf_region_begin(regions, NULL), ETWPERF_ERROR_USAGE, "needs a name");
    assert_fails(etwperf_region_end(regions, "", 7), ETWPERF_ERROR_USAGE, "needs a name");
    assert_ok(etwperf_region_end(regions, "b", 0));
    assert_ok(etwperf_region_end(regions, "a", 3));
    assert_ok(etwperf_region_begin(regions, "forgotten"));
    etwperf_result *r;
    etwperf_result *again;
    assert_ok(etwperf_regions_finish(regions, &r));
    assert_fails(etwperf_regions_finish(regions, &again), ETWPERF_ERROR_USAGE, "finished already");
    assert_null(again);
    assert_fails(etwperf_region_begin(regions, "a"), ETWPERF_ERROR_USAGE, "finished already");
    assert_fails(etwperf_region_end(regions, "forgotten", 1), ETWPERF_ERROR_USAGE, "finished already");
    etwperf_regions_free(regions);
    assert_near(region_number(r, "a", "operations"), 3);
    assert_true(region_number(r, "a", "time_ns") >= region_number(r, "b", "time_ns"));
    assert_true(isnan(region_number(r, "b", "time_ns.per_op")));
    assert_true(isnan(region_number(r, "forgotten", "time_ns")));
    assert_contains(result_warning(r, "region_misuse"), "4 begins or ends failed, the first with: cannot end 'a'");
    assert_contains(result_warning(r, "region_unfinished"), "1 call that never ended, such as one of 'forgotten'");
    etwperf_result_free(r);
}

TEST(null_and_bad_options_are_errors) {
    etwperf_regions *regions;
    etwperf_result *r;
    assert_fails(etwperf_regions_open(NULL, NULL, NULL), ETWPERF_ERROR_USAGE, "NULL");
    assert_fails(etwperf_region_begin(NULL, "a"), ETWPERF_ERROR_USAGE, "NULL");
    assert_fails(etwperf_region_end(NULL, "a", 1), ETWPERF_ERROR_USAGE, "NULL");
    assert_fails(etwperf_regions_finish(NULL, &r), ETWPERF_ERROR_USAGE, "NULL");
    assert_fails(etwperf_regions_open("", (const char *[]){"stric", NULL}, &regions), ETWPERF_ERROR_USAGE, "stric");
    assert_fails(etwperf_regions_open("", (const char *[]){"metric=x", NULL}, &regions), ETWPERF_ERROR_USAGE,
                 "NAME=EXPR");
    etwperf_regions_free(NULL);
}

TEST(recursion_beyond_the_limit_keeps_the_outer_calls_paired) {
    etwperf_regions *regions = open_regions();
    for (int depth = 1; depth <= DEEPEST; depth++)
        assert_ok(etwperf_region_begin(regions, "deep"));
    assert_fails(etwperf_region_begin(regions, "deep"), ETWPERF_ERROR_USAGE, "inside 64 open regions");
    assert_fails(etwperf_region_end(regions, "deep", 1000), ETWPERF_ERROR_USAGE, "too deep");
    for (int depth = 1; depth <= DEEPEST; depth++)
        assert_ok(etwperf_region_end(regions, "deep", 1));
    etwperf_result *r = regions_finish(regions);
    assert_near(region_number(r, "deep", "operations"), DEEPEST);
    etwperf_result_free(r);
}

typedef struct {
    etwperf_regions *regions;
    uint64_t wanted;
    uint64_t made;
    os_thread *thread;
} worker;

static void make_calls(void *context) {
    worker *w = context;
    etwperf_error_free(etwperf_region_end(w->regions, "of the main thread", 1));
    etwperf_error *error = NULL;
    while (!error && w->made < w->wanted) {
        error = etwperf_region_begin(w->regions, "shared");
        if (!error)
            error = etwperf_region_end(w->regions, "shared", 2);
        w->made += !error;
    }
    etwperf_error_free(error);
}

static void start_workers(worker *workers, etwperf_regions *regions, uint64_t wanted) {
    for (worker *w = workers; w < workers + THREADS; w++) {
        *w = (worker){.regions = regions, .wanted = wanted};
        assert_ok(os_thread_start(make_calls, w, &w->thread));
    }
}

static double join_workers(const worker *workers) {
    double made = 0;
    for (const worker *w = workers; w < workers + THREADS; w++) {
        os_thread_join(w->thread);
        made += (double)w->made;
    }
    return made;
}

TEST(threads_add_up_whether_they_exit_before_the_finish_or_run_into_it) {
    etwperf_regions *regions = open_regions();
    assert_ok(etwperf_region_begin(regions, "of the main thread"));
    worker endless[THREADS];
    worker brief[THREADS];
    start_workers(brief, regions, CALLS);
    assert_near(join_workers(brief), THREADS * CALLS);
    start_workers(endless, regions, UINT64_MAX);
    start_workers(brief, regions, CALLS);
    assert_near(join_workers(brief), THREADS * CALLS);
    assert_ok(etwperf_region_end(regions, "of the main thread", 1));
    etwperf_result *r;
    assert_ok(etwperf_regions_finish(regions, &r));
    double calls = 2 * THREADS * CALLS + join_workers(endless);
    etwperf_regions_free(regions);
    assert_near(region_number(r, "shared", "calls") + region_number(r, "shared", "calls_left_out"), calls);
    assert_near(
        region_number(r, "of the main thread", "calls") + region_number(r, "of the main thread", "calls_left_out"), 1);
    etwperf_result_free(r);
}

TEST(two_sets_keep_apart) {
    etwperf_regions *one = open_regions();
    etwperf_regions *other = open_regions();
    assert_ok(etwperf_region_begin(one, "a"));
    assert_ok(etwperf_region_begin(other, "b"));
    assert_ok(etwperf_region_end(one, "a", 5));
    etwperf_result *first = regions_finish(one);
    assert_ok(etwperf_region_end(other, "b", 6));
    etwperf_result *second = regions_finish(other);
    assert_near(region_number(first, "a", "operations"), 5);
    assert_near(region_number(second, "b", "operations"), 6);
    assert_int_equal(etwperf_table_row_count(etwperf_result_table(second, "regions")), 1);
    etwperf_result_free(first);
    etwperf_result_free(second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(misuse_is_an_error_and_changes_no_count),
        cmocka_unit_test(null_and_bad_options_are_errors),
        cmocka_unit_test(recursion_beyond_the_limit_keeps_the_outer_calls_paired),
        cmocka_unit_test(threads_add_up_whether_they_exit_before_the_finish_or_run_into_it),
        cmocka_unit_test(two_sets_keep_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
