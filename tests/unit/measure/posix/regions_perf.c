/* Regions and stat on perf_event_open. Hardware counters are simulated here, since few test machines have any: a
 * processor with four, on which groups take turns. The last tests use the real kernel's software events. */
#include "measure/regions/region_set.h"
#include "measure/stat/stat.h"
#include "os/thread.h"
#include "support/region_result.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OPEN = 32, HARDWARE_COUNTERS = 4, NS_PER_MS = 1000000 };

/* In a millisecond, by perf's number: cycles, instructions, cache references and misses, branches and their misses. */
static const uint64_t rates[] = {3000, 6000, 60, 6, 1200, 24};

typedef struct {
    bool is_open;
    bool is_started;
    os_perf_request request;
    int leader;
    uint64_t words[OS_PERF_WORDS];
} fake_event;

static struct {
    fake_event events[MAX_OPEN];
    int paranoia;
    bool counters_are_taken;
    unsigned now_ms;
} kernel;

static bool needs_counter(const fake_event *e) {
    return e->is_open && e->request.type != OS_PERF_SOFTWARE;
}

static int counters_of_group(int leader) {
    int count = 0;
    for (const fake_event *e = kernel.events; e < kernel.events + MAX_OPEN; e++)
        count += needs_counter(e) && e->leader == leader;
    return count;
}

static os_perf_status fake_open(const os_perf_request *request, int *event) {
    if (kernel.paranoia > (request->is_user_only ? 2 : 1))
        return OS_PERF_REFUSED;
    if (request->type != OS_PERF_SOFTWARE && (request->type != OS_PERF_HARDWARE || request->config >= COUNT_OF(rates) ||
                                              counters_of_group(request->leader) == HARDWARE_COUNTERS))
        return OS_PERF_NOT_SUPPORTED;
    for (*event = 0; kernel.events[*event].is_open;)
        ++*event;
    kernel.events[*event] =
        (fake_event){true, request->starts_at_exec, *request, request->leader < 0 ? *event : request->leader, {0}};
    return OS_PERF_OK;
}

static bool fake_start(int event) {
    kernel.events[event].is_started = true;
    return true;
}

static bool fake_read(int event, uint64_t *words, size_t count) {
    memcpy(words, kernel.events[event].words, sizeof kernel.events[event].words);
    size_t at = OS_PERF_WORDS;
    for (const fake_event *e = kernel.events; e < kernel.events + MAX_OPEN; e++)
        if (e->is_open && e->leader == event && e->request.is_read_as_group)
            words[at++] = e->words[OS_PERF_VALUE_AT];
    assert_int_equal(at, count);
    return true;
}

static void fake_close(int event) {
    assert_true(kernel.events[event].is_open);
    kernel.events[event].is_open = false;
}

static bool fake_paranoia(int *level) {
    *level = kernel.paranoia;
    return true;
}

/* If not all fit, those opened first run in even milliseconds and the rest in odd ones. */
static bool has_turn(int leader) {
    int before = 0;
    int all = 0;
    for (int i = 0; i < MAX_OPEN; i++) {
        all += needs_counter(&kernel.events[i]);
        before += i < leader && needs_counter(&kernel.events[i]);
    }
    return !counters_of_group(leader) ||
           (!kernel.counters_are_taken &&
            (all <= HARDWARE_COUNTERS || (before >= HARDWARE_COUNTERS) == kernel.now_ms % 2));
}

static void work_ms(unsigned ms) {
    for (; ms--; kernel.now_ms++) {
        for (fake_event *e = kernel.events; e < kernel.events + MAX_OPEN; e++) {
            if (!e->is_open || !kernel.events[e->leader].is_started)
                continue;
            e->words[OS_PERF_ENABLED_NS_AT] += NS_PER_MS;
            if (has_turn(e->leader)) {
                e->words[OS_PERF_RUNNING_NS_AT] += NS_PER_MS;
                e->words[OS_PERF_VALUE_AT] += needs_counter(e) ? rates[e->request.config] : 1;
            }
        }
    }
}

static etwperf_error *resume_and_work(os_child *child) {
    work_ms(100);
    return os_child_resume(child);
}

static const os_host *boot(int paranoia) {
    static const os_perf calls = {fake_open, fake_start, fake_read, fake_close, fake_paranoia, NULL};
    static os_host host;
    for (size_t i = 0; i < MAX_OPEN; i++)
        assert_false(kernel.events[i].is_open);
    memset(&kernel, 0, sizeof kernel);
    kernel.paranoia = paranoia;
    host = *os_host_get();
    host.perf = &calls;
    host.resume = resume_and_work;
    return &host;
}

static result *measure_calls(const os_host *host, const char *counters, unsigned calls, unsigned ms) {
    region_set *set;
    assert_ok(region_set_open(host, counters, (const char *[]){"metric=cpi=cycles/instructions", NULL}, &set));
    work_ms(2);
    while (calls--) {
        assert_ok(region_set_begin(set, "job"));
        work_ms(ms);
        assert_ok(region_set_end(set, "job", ms));
    }
    return regions_finish(set);
}

static bool is_rough(const result *r, const char *name) {
    return table_get(r->tables.items[0], 0, table_find_column(r->tables.items[0], name)).is_rough;
}

static bool has_kernel_mode(const result *r) {
    return etwperf_cell_count(etwperf_result_table(r, "run"), 0, "kernel_mode");
}

#define SIX_COUNTERS "page-faults,cycles,instructions,branches,branch-misses,cache-references,cache-misses"

TEST(counters_that_fit_are_exact_and_one_that_is_lacking_is_null) {
    result *r = measure_calls(boot(1), "cycles,InstructionRetired,ref-cycles", 3, 10);
    assert_near(region_number(r, "job", "cycles"), 90000);
    assert_near(region_number(r, "job", "cpu_time_ns"), 30 * NS_PER_MS);
    assert_near(region_number(r, "job", "switches"), 30);
    assert_near(region_number(r, "job", "ipc"), 2);
    assert_near(region_number(r, "job", "cpi"), 0.5);
    assert_false(is_rough(r, "ipc"));
    assert_true(isnan(region_number(r, "job", "ref-cycles")));
    assert_contains(result_warning(r, "not_on_this_machine"), "not supported here: ref-cycles;");
    assert_true(has_kernel_mode(r));
    result_destroy(r);
}

TEST(multiplexed_counts_are_scaled_and_marked) {
    /* Long calls see both groups, and short ones only one. */
    for (unsigned ms = 1; ms <= 10; ms += 9) {
        result *r = measure_calls(boot(1), SIX_COUNTERS, 4, ms);
        assert_near(region_number(r, "job", "cycles"), 4 * ms * 3000);
        assert_near(region_number(r, "job", "cache-misses.per_op"), 6);
        assert_near(region_number(r, "job", "cache-misses.coverage_pct"), 50);
        assert_true(is_rough(r, "cache-misses.per_op") && is_rough(r, "ipc"));
        assert_false(is_rough(r, "page-faults"));
        assert_contains(result_warning(r, "multiplexed"), "cycles was counted in 50.0%");
        result_destroy(r);
    }
}

TEST(a_counter_that_never_gets_a_turn_is_null) {
    const os_host *host = boot(1);
    kernel.counters_are_taken = true;
    result *r = measure_calls(host, "cycles,instructions", 1, 10);
    assert_true(isnan(region_number(r, "job", "cycles")));
    assert_true(isnan(keyed_number(r, "overhead", "cycles", "least")));
    assert_contains(result_warning(r, "counter_busy"), "no counter was free");
    result_destroy(r);
}

TEST(without_kernel_mode_it_says_so_and_switches_are_null) {
    result *r = measure_calls(boot(2), "cycles,instructions,cpu-migrations", 1, 10);
    assert_near(region_number(r, "job", "cycles"), 30000);
    assert_true(isnan(region_number(r, "job", "switches")) && isnan(region_number(r, "job", "cpu-migrations")));
    assert_false(has_kernel_mode(r));
    assert_contains(result_warning(r, "user_mode_only"), "perf_event_paranoid");
    assert_string_equal(result_warning(r, "not_on_this_machine"), "");
    result_destroy(r);
}

static etwperf_error *stat_true(const os_host *host, const char *events, result **out) {
    static const options none;
    int status;
    stat_request request = {.host = host,
                            .events = events,
                            .workload = {.command = (const char *[]){"true", NULL}},
                            .runs = 1,
                            .options = &none};
    return stat_run(&perf_stat_backend, &request, out, &status);
}

TEST(a_refusal_names_the_setting_and_leaves_the_times) {
    result *r = measure_calls(boot(3), "cycles,instructions", 1, 10);
    assert_true(isnan(region_number(r, "job", "cycles")) && region_number(r, "job", "time_ns") > 0);
    assert_contains(result_warning(r, "refused"), "perf_event_paranoid is 3");
    result_destroy(r);
    assert_fails(region_set_validate(boot(3), "cyles", NULL), ETWPERF_ERROR_SYSTEM, "2 problems");
    assert_fails(stat_true(boot(3), NULL, &r), ETWPERF_ERROR_SYSTEM, "perf_event_paranoid is 3");
}

TEST(stat_uses_windows_names_and_scales_what_took_turns) {
    result *r;
    assert_ok(stat_true(boot(1), NULL, &r));
    assert_near(keyed_number(r, "counters", "true", "TotalCycles"), 300000);
    assert_near(keyed_number(r, "counters", "true", "branch_miss_pct"), 2);
    assert_int_equal(r->warnings.list.count, 0);
    assert_true(has_kernel_mode(r));
    result_destroy(r);
    assert_ok(stat_true(boot(2), SIX_COUNTERS ",ref-cycles", &r));
    assert_near(keyed_number(r, "counters", "true", "CacheMisses"), 600);
    assert_true(is_rough(r, "CacheMisses"));
    assert_contains(result_warning(r, "multiplexed"), "50.0% of the time");
    assert_true(isnan(keyed_number(r, "counters", "true", "UnhaltedReferenceCycles")));
    assert_true(isnan(keyed_number(r, "counters", "true", "switches")));
    assert_false(has_kernel_mode(r));
    result_destroy(r);
    boot(1);
}

enum { PAGES = 400 };

/* One page fault each. The sanitizer would add some for its own map. */
static __attribute__((no_sanitize("address"))) void touch_new_pages(void *context) {
    (void)context;
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    for (int i = 0; i < PAGES; i++) {
        volatile char *page = mmap(NULL, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *page = 1;
        munmap((void *)page, page_size);
    }
}

static etwperf_regions *open_real_regions(void) {
    etwperf_regions *regions;
    etwperf_error *error = etwperf_regions_open("page-faults", (const char *[]){"strict", NULL}, &regions);
    etwperf_error_free(error);
    if (error)
        skip();
    return regions;
}

static void touch_in(etwperf_regions *regions, const char *name) {
    assert_ok(etwperf_region_begin(regions, name));
    touch_new_pages(NULL);
    assert_ok(etwperf_region_end(regions, name, PAGES));
}

TEST(the_kernel_counts_a_regions_own_thread_only) {
    etwperf_regions *regions = open_real_regions();
    touch_in(regions, "warming up");
    touch_in(regions, "own");
    assert_ok(etwperf_region_begin(regions, "waiting"));
    os_thread *other;
    assert_ok(os_thread_start(touch_new_pages, NULL, &other));
    os_thread_join(other);
    usleep(30000);
    assert_ok(etwperf_region_end(regions, "waiting", 1));
    result *r = regions_finish(regions);
    assert_in_range(region_number(r, "own", "page-faults"), PAGES, PAGES + 4);
    assert_in_range(region_number(r, "waiting", "page-faults"), 0, PAGES / 2);
    assert_true(region_number(r, "waiting", "time_ns") > region_number(r, "waiting", "cpu_time_ns") + 20e6);
    assert_true(!has_kernel_mode(r) || region_number(r, "waiting", "switches") >= 1);
    result_destroy(r);
}

TEST(the_child_of_a_fork_counts_itself) {
    etwperf_regions *regions = open_real_regions();
    pid_t child = fork();
    if (!child) {
        touch_in(regions, "child");
        _exit(region_number(regions_finish(regions), "child", "page-faults") < PAGES);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    etwperf_regions_free(regions);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_that_fit_are_exact_and_one_that_is_lacking_is_null),
        cmocka_unit_test(multiplexed_counts_are_scaled_and_marked),
        cmocka_unit_test(a_counter_that_never_gets_a_turn_is_null),
        cmocka_unit_test(without_kernel_mode_it_says_so_and_switches_are_null),
        cmocka_unit_test(a_refusal_names_the_setting_and_leaves_the_times),
        cmocka_unit_test(stat_uses_windows_names_and_scales_what_took_turns),
        cmocka_unit_test(the_kernel_counts_a_regions_own_thread_only),
        cmocka_unit_test(the_child_of_a_fork_counts_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
