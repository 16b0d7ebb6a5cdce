/* A timeline builds series only for the owners that are shown, which must not show in what is shown. */
#include "query/runner.h"
#include "support/timeline_case.h"

enum { PROCESSES = 40 };

/* Process N runs for N / 2 + 1 ms, so they tie in pairs. Only the three least busy wake the CPU. */
static fixture *ranked_processes(void) {
    fixture *f = FIXTURE(0);
    for (uint32_t i = 0; i < PROCESSES; i++) {
        fixture_process(f, 500 - i, "app.exe");
        fixture_thread(f, 500 - i, 1000 + i, NULL);
    }
    int64_t ticks = MS(1);
    for (uint32_t i = 0, running = 0; i < PROCESSES; i++) {
        ADD(f, switch, .ticks = ticks, .from = running, .to = 1000 + i);
        ticks += MS(i / 2 + 1);
        running = i < 2 || i == PROCESSES - 1 ? 0 : 1000 + i;
        if (!running)
            ADD(f, switch, .ticks = ticks++, .from = 1000 + i);
    }
    fixture_finish(f, MS(500));
    return f;
}

static result *timeline_for_text(const fixture *f, bool is_only_text, size_t top) {
    query q = query_derive(NULL, &timeline_analysis, WANT_TABLES, 0);
    q.is_only_text = is_only_text;
    q.table.top = top;
    q.series.interval_s = 1; /* In one bucket, equal times add up to equal reals. */
    const char *path = f->path;
    result *r;
    assert_ok(run_query(&q, (text_list){&path, 1}, (progress){0}, &r));
    return r;
}

TEST(text_is_the_same_without_the_series_that_it_leaves_out) {
    fixture *f = ranked_processes();
    result *whole = timeline_for_text(f, false, 0);
    result *lean = timeline_for_text(f, true, 0);
    assert_int_equal(whole->series.list.count, 2 * PROCESSES + 3);
    assert_int_equal(lean->series.list.count, 2 * (10 + 3) + 3);
    buffer wanted = case_output(whole, "text", 0);
    buffer got = case_output(lean, "text", 0);
    assert_string_equal(buffer_text(&got), buffer_text(&wanted));
    assert_contains(buffer_text(&got), "... and 60 more lines.");
    buffer_free(&wanted);
    buffer_free(&got);
    result_destroy(whole);
    result_destroy(lean);
    fixture_destroy(f);
}

TEST(top_breaks_a_tie_by_pid_and_counts_all_that_it_leaves_out) {
    fixture *f = ranked_processes();
    result *r = timeline_for_text(f, false, 3);
    assert_int_equal(case_rows(r, "totals", "name=cpu_time_s"), 3);
    assert_total(r, "pid=463 name=cpu_time_s", 0.019);
    assert_int_equal(r->series.owners_left_out, PROCESSES - 3);
    result_destroy(r);
    fixture_destroy(f);
}

TEST(empty_buckets_count_in_the_least_and_the_mean) {
    fixture *f = FIXTURE(0);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, NULL);
    ADD(f, switch, .ticks = MS(1000000), .to = 8);
    ADD(f, switch, .ticks = MS(1002000), .from = 8);
    result *r = case_run(&timeline_analysis, fixture_finish(f, MS(4000000)), "interval=1ms event=cpu_time_s");
    assert_null(r->series.axes.items[0]->buckets.items);
    buffer text = case_output(r, "text", 0);
    assert_contains(buffer_text(&text), "4,000,000 buckets of 1 ms from 0 s to 4000 s");
    assert_contains(buffer_text(&text), "        0 0.000500     1.00     2.00\n");
    buffer_free(&text);
    result_destroy(r);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_the_same_without_the_series_that_it_leaves_out),
        cmocka_unit_test(top_breaks_a_tie_by_pid_and_counts_all_that_it_leaves_out),
        cmocka_unit_test(empty_buckets_count_in_the_least_and_the_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
