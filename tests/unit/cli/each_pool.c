#include "cli/each/each.h"
#include "os/thread.h"
#include "support/check.h"

enum { FILE_COUNT = 200, JOBS = 3 };

static struct {
    os_mutex *mutex;
    os_condition *changed;
    size_t started;
    size_t received;
    size_t max_held;
    size_t stop_after;
    bool is_in_order;
} seen;

/* The first file ends only once two others have begun, which takes threads. "7" is bad. */
static etwperf_error *analyse_name(void *context, const char *path, result **out) {
    (void)context;
    os_mutex_lock(seen.mutex);
    seen.started++;
    seen.max_held = MAX_OF(seen.max_held, seen.started - seen.received);
    os_condition_wake_all(seen.changed);
    while (text_equal(path, "0") && seen.started < JOBS)
        os_condition_wait(seen.changed, seen.mutex);
    os_mutex_unlock(seen.mutex);
    if (text_equal(path, "7"))
        return error_new(ETWPERF_ERROR_INPUT, "bad");
    *out = result_create(path);
    return NULL;
}

static bool receive(void *context, const char *path, const result *r, const etwperf_error *error) {
    const char **paths = context;
    os_mutex_lock(seen.mutex);
    size_t index = seen.received++;
    os_mutex_unlock(seen.mutex);
    seen.is_in_order &=
        path == paths[index] && (index == 7 ? text_equal(error->message, "7: bad") : text_equal(r->command, path));
    return index + 1 != seen.stop_after;
}

static void run_files(size_t stop_after) {
    memset(&seen, 0, sizeof seen);
    seen.mutex = os_mutex_create();
    seen.changed = os_condition_create();
    seen.stop_after = stop_after;
    seen.is_in_order = true;
    arena memory = {0};
    const char *paths[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++)
        paths[i] = arena_printf(&memory, "%d", i);
    assert_ok(each_run(&(each_work){{paths, FILE_COUNT}, JOBS, analyse_name, receive, .context = (void *)paths}));
    arena_free(&memory);
    os_condition_destroy(seen.changed);
    os_mutex_destroy(seen.mutex);
}

TEST(files_run_side_by_side_and_arrive_in_order_with_few_held) {
    run_files(0);
    assert_true(seen.is_in_order);
    assert_int_equal(seen.received, FILE_COUNT);
    assert_in_range(seen.max_held, JOBS, 5 * JOBS);
}

TEST(the_receiver_can_end_the_work) {
    run_files(10);
    assert_int_equal(seen.received, 10);
    assert_in_range(seen.started, 10, 10 + 5 * JOBS);
}

static void gather_one(result *all, const char *path, const char *counter, uint64_t count) {
    result *one = result_create("counters");
    table *t = result_add_table(one, "counters", 0);
    TABLE_COLUMN(t, counter, COST_COUNT);
    TABLE_APPEND(t, cell_count(count));
    TABLE_APPEND(t, cell_count(0));
    each_gather_rows(all, one, path, 1);
    result_destroy(one);
}

TEST(a_column_that_a_trace_lacks_is_null) {
    result *all = result_create("counters");
    gather_one(all, "a", "TotalCycles", 5);
    gather_one(all, "b", "LLCMisses", 6);
    const table *t = result_find_table(all, "counters");
    assert_int_equal(t->rows_left_out, 2);
    assert_string_equal(table_get(t, 1, table_find_column(t, "trace")).text, "b");
    assert_int_equal(table_get(t, 1, table_find_column(t, "LLCMisses")).count, 6);
    assert_int_equal(table_get(t, 1, table_find_column(t, "TotalCycles")).kind, CELL_NULL);
    assert_int_equal(table_get(t, 0, table_find_column(t, "LLCMisses")).kind, CELL_NULL);
    result_destroy(all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_run_side_by_side_and_arrive_in_order_with_few_held),
        cmocka_unit_test(the_receiver_can_end_the_work),
        cmocka_unit_test(a_column_that_a_trace_lacks_is_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
