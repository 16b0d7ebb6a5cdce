/* The tables of the wakeups analysis. tests/cli/idlewakeups checks its stacks, through pprof. */
#include "support/run_analysis.h"
#include "support/wakeup_scene.h"

static etwperf_error *try_analysis(const fixture *f, unsigned wants, const char *const *settings, result **out) {
    options o = {0};
    assert_ok(options_set_named(&o, &wakeups_analysis.menu, "symbols", f->folder));
    assert_ok(options_assign(&o, &wakeups_analysis.menu, settings));
    const char *path = f->path;
    etwperf_error *error = run_analysis(&wakeups_analysis, &o, wants, (text_list){&path, 1}, NULL, out);
    options_free(&o);
    return error;
}

static result *analyse(const fixture *f, const char *const *settings) {
    result *r = NULL;
    assert_ok(try_analysis(f, WANT_TABLES, settings, &r));
    return r;
}

#define ANALYSE(f, ...) analyse(f, (const char *const[]){__VA_ARGS__, NULL})

/* These columns of every row, as "a b; c d". Null is "-", and a real number has up to six digits. */
static void check_rows(const result *r, const char *table_name, const char *columns, const char *wanted) {
    const table *t = result_find_table(r, table_name);
    assert_non_null(t);
    arena memory = {0};
    text_list names = text_split(&memory, columns, ' ');
    buffer got = {0};
    for (size_t row = 0; row < t->row_count; row++) {
        for (size_t i = 0; i < names.count; i++) {
            size_t at = table_find_column(t, names.items[i]);
            assert_int_not_equal(at, NO_COLUMN);
            cell c = table_get(t, row, at);
            buffer_append_text(&got, i ? " " : row ? "; " : "");
            if (c.kind == CELL_COUNT || c.kind == CELL_REAL)
                buffer_printf(&got, "%g", cell_number(c));
            else
                buffer_append_text(&got, c.kind == CELL_NULL ? "-" : c.text);
        }
    }
    assert_string_equal(buffer_text(&got), wanted);
    buffer_free(&got);
    arena_free(&memory);
}

static void check_once(result *r, const char *columns, const char *wanted) {
    check_rows(r, "wakeups", columns, wanted);
    result_destroy(r);
}

static const char *warning_of(const result *r, const char *code) {
    for (size_t i = 0; i < r->warnings.list.count; i++)
        if (text_equal(r->warnings.list.items[i].code, code))
            return r->warnings.list.items[i].message;
    return "";
}

TEST(processes_have_roles_rates_and_shares) {
    fixture *f = wakeup_scene_create();
    check_once(analyse(f, NULL), "pid role wakeups wakeups_per_s switches wakeup_pct dpc_pct",
               "200 renderer 4 40 4 100 50; 100 browser 2 20 2 100 0; 300 AudioService 1 10 2 50 0; "
               "500 utility 1 10 1 100 0; 400 - 1 10 2 50 0; 600 gpu-process 1 10 1 100 0");
    fixture_destroy(f);
}

TEST(times_are_of_the_wakeups_that_have_them) {
    fixture *f = wakeup_scene_create();
    const char *columns = "mean_wait_s max_wait_s mean_ready_s max_ready_s";
    check_once(ANALYSE(f, "process=200"), columns, "0.0153333 0.019 0.0002 0.0003");
    check_once(ANALYSE(f, "process=300"), columns, "- - - -");
    fixture_destroy(f);
}

TEST(a_reused_id_is_another_thread) {
    fixture *f = wakeup_scene_create();
    check_once(ANALYSE(f, "by=thread", "process=100,200"), "tid thread wakeups",
               "204 Compositor 4; 104 CrBrowserMain 1; 204 Reborn 1");
    fixture_destroy(f);
}

TEST(wakers_are_counted_for_wakeups_and_for_all_switches) {
    fixture *f = wakeup_scene_create();
    check_once(ANALYSE(f, "by=waker"), "waker_process waker_pid waker_tid wakeups switches",
               "[unknown] - - 6 7; [DPC] - - 2 2; chrome.exe 100 104 2 3");
    fixture_destroy(f);
}

TEST(only_wakeups_have_a_cstate) {
    fixture *f = wakeup_scene_create();
    check_once(ANALYSE(f, "by=cpu"), "cpu wakeups switches", "0 9 11; 1 1 1");
    check_once(ANALYSE(f, "by=cpu,cstate"), "cpu cstate wakeups switches wakeup_pct",
               "0 0 4 - -; 0 2 4 - -; 0 1 1 - -; 1 1 1 - -");
    fixture_destroy(f);
}

TEST(every_combination_of_keys_adds_up_to_the_same) {
    static const char *const keys[] = {"process", "name", "thread", "cpu", "cstate", "waker", "function"};
    fixture *f = wakeup_scene_create();
    for (unsigned chosen = 1; chosen < 1u << COUNT_OF(keys); chosen++) {
        const char *setting = "by=";
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            if (chosen >> i & 1)
                setting = arena_printf(&f->memory, "%s%s,", setting, keys[i]);
        result *r = ANALYSE(f, setting, "no-symbols");
        const table *t = r->tables.items[0];
        bool has_switches = !strstr(setting, "cstate") && !strstr(setting, "function");
        assert_near(table_sum(t, table_find_column(t, "wakeups")), 10);
        assert_near(table_sum(t, table_find_column(t, "switches")), has_switches ? 12 : 0);
        result_destroy(r);
    }
    fixture_destroy(f);
}

TEST(rates_divide_by_the_window_held_to_the_trace) {
    fixture *f = wakeup_scene_create();
    const char *columns = "wakeups wakeups_per_s max_wait_s";
    check_once(ANALYSE(f, "process=200", "from=10ms", "to=40.3ms"), columns, "2 66.0066 0.009");
    check_once(ANALYSE(f, "process=200", "from=60ms", "to=9"), columns, "1 25 0.018");
    fixture_destroy(f);
}

TEST(the_default_view_has_wakers_and_cstates) {
    fixture *f = wakeup_scene_create();
    result *r = ANALYSE(f, "process=200,dwm");
    assert_string_equal(r->tables.items[0]->title, "5 idle wakeups in 0.100 s, 50.0 a second");
    check_rows(r, "wakers", "pid waker_process waker_role waker_thread wakeups",
               "200 [DPC] - - 2; 200 [unknown] - - 1; 200 chrome.exe browser CrBrowserMain 1; "
               "400 chrome.exe browser CrBrowserMain 1");
    check_rows(r, "cstates", "cstate wakeups", "1 1; 2 4");
    assert_false(result_find_table(r, "wakers")->flags & TABLE_NOT_IN_TEXT);
    assert_true(result_find_table(r, "timers")->flags & TABLE_NOT_IN_TEXT);
    assert_int_equal(r->warnings.list.count, 0);
    result_destroy(r);

    r = ANALYSE(f, "by=thread");
    assert_true(result_find_table(r, "wakers")->flags & TABLE_NOT_IN_TEXT);
    result_destroy(r);
    fixture_destroy(f);
}

TEST(the_function_is_the_first_outside_the_systems_waits) {
    fixture *f = wakeup_scene_create();
    result *r = ANALYSE(f, "by=function");
    assert_contains(warning_of(r, "symbols_missing"), "chrome.dll");
    check_once(r, "module function wakeups", "[no stack] [no stack] 6; chrome.dll [chrome.dll] 4");
    wakeup_scene_write_symbols(f);
    check_once(ANALYSE(f, "by=function", "process=200"), "module function wakeups", "chrome.dll WaitForWork 4");
    check_once(ANALYSE(f, "by=line", "process=200"), "line wakeups", "11 3; 12 1");
    fixture_destroy(f);
}

TEST(the_systems_own_threads_wait_in_their_first_function_that_is_no_wait) {
    fixture *f = FIXTURE(0);
    fixture_process(f, 4, "System");
    fixture_thread(f, 4, 8, NULL);
    ADD(f, image, .phase = PHASE_DC_START, .path = "C:\\ntoskrnl.exe", .base = KERNEL, .size = 0x10000,
        .pdb_name = "ntoskrnl.pdb", .pdb_guid = {.data1 = 1}, .pdb_age = 1);
    fixture_image(f, 0, "C:\\disk.sys", KERNEL + 0x100000, 0x10000);
    const char symbols[] = "MODULE windows x86_64 000000010000000000000000000000001 ntoskrnl.pdb\n"
                           "FUNC 1000 100 0 KiSwapThread\nFUNC 2000 100 0 KeRemovePriQueue\n"
                           "FUNC 3000 100 0 ExpWorkerThread\nFUNC 4000 100 0 PspSystemThreadStartup\n";
    fixture_write_file(f, "ntoskrnl.sym", symbols, sizeof symbols - 1);
    ADD(f, switch, .ticks = MS(1), .to = 8, .pid = 4,
        .stack = VALUES(KERNEL + 0x1010, KERNEL + 0x2010, KERNEL + 0x3010, KERNEL + 0x4010));
    ADD(f, switch, .ticks = MS(2), .from = 8);
    ADD(f, switch, .ticks = MS(3), .to = 8, .pid = 4,
        .stack = VALUES(KERNEL + 0x1010, KERNEL + 0x100010, KERNEL + 0x3010, KERNEL + 0x4010));
    fixture_finish(f, MS(4));
    check_once(ANALYSE(f, "by=function"), "module function wakeups",
               "disk.sys [disk.sys] 1; ntoskrnl.exe ExpWorkerThread 1");
    fixture_destroy(f);
}

/* Thread 8 of app.exe is to be woken on CPU 0, while 12 runs on CPU 1 and 16 on CPU 2. */
static fixture *three_threads(void) {
    fixture *f = FIXTURE(.cpus = 4);
    fixture_process(f, 100, "app.exe");
    fixture_process(f, 200, "other.exe");
    fixture_thread(f, 100, 8, "woken");
    fixture_thread(f, 200, 12, NULL);
    fixture_thread(f, 200, 16, NULL);
    ADD(f, switch, .ticks = 1, .cpu = 1, .to = 12);
    ADD(f, switch, .ticks = 1, .cpu = 2, .to = 16);
    return f;
}

static void check_waker(fixture *f, const char *wanted) {
    ADD(f, switch, .ticks = MS(9), .to = 8);
    fixture_finish(f, MS(10));
    check_once(ANALYSE(f, "by=waker", "process=app", "from=8.5ms"), "waker_process waker_tid max_wait_s max_ready_s",
               wanted);
    fixture_destroy(f);
}

TEST(the_waker_is_the_first_after_the_switch_out) {
    fixture *f = three_threads();
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, ready, .ticks = MS(2), .cpu = 2, .tid = 8);
    ADD(f, switch, .ticks = MS(3), .from = 8);
    ADD(f, ready, .ticks = MS(5), .cpu = 1, .tid = 8);
    ADD(f, ready, .ticks = MS(7), .cpu = 2, .tid = 8, .from_dpc = true);
    check_waker(f, "other.exe 12 0.002 0.004");
}

TEST(with_none_after_the_switch_out_it_is_the_last_since_the_switch_in) {
    fixture *f = three_threads();
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, ready, .ticks = MS(2), .cpu = 1, .tid = 8);
    ADD(f, ready, .ticks = MS(3), .cpu = 2, .tid = 8);
    ADD(f, switch, .ticks = MS(4), .from = 8);
    check_waker(f, "other.exe 16 0 0.006");
}

TEST(with_the_switch_out_lost_it_is_the_last_and_the_wait_is_unknown) {
    fixture *f = three_threads();
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, ready, .ticks = MS(5), .cpu = 1, .tid = 8);
    ADD(f, ready, .ticks = MS(7), .cpu = 2, .tid = 8);
    check_waker(f, "other.exe 16 - 0.002");
}

TEST(a_ready_event_serves_one_switch_in) {
    fixture *f = three_threads();
    ADD(f, ready, .ticks = MS(1), .cpu = 1, .tid = 8);
    ADD(f, switch, .ticks = MS(2), .to = 8);
    ADD(f, switch, .ticks = MS(3), .from = 8);
    check_waker(f, "[unknown] - - -");
}

TEST(a_ready_event_also_serves_a_switch_in_that_was_lost) {
    fixture *f = three_threads();
    ADD(f, switch, .ticks = MS(1), .from = 8);
    ADD(f, ready, .ticks = MS(2), .cpu = 1, .tid = 8);
    ADD(f, switch, .ticks = MS(4), .from = 8);
    check_waker(f, "[unknown] - - -");
}

TEST(a_dpc_hides_the_thread_that_it_interrupted) {
    fixture *f = three_threads();
    ADD(f, ready, .ticks = MS(8), .cpu = 1, .tid = 8, .from_dpc = true);
    check_waker(f, "[DPC] - - 0.001");
}

TEST(a_waker_is_known_from_its_cpus_first_switch_afterwards) {
    fixture *f = three_threads();
    fixture_thread(f, 200, 20, NULL);
    ADD(f, ready, .ticks = MS(8), .cpu = 3, .tid = 8);
    ADD(f, switch, .ticks = US(9500), .cpu = 3, .from = 20);
    check_waker(f, "other.exe 20 - 0.001");
}

TEST(a_waker_on_a_cpu_that_never_switches_is_unknown) {
    fixture *f = three_threads();
    ADD(f, ready, .ticks = MS(8), .cpu = 3, .tid = 8);
    check_waker(f, "[unknown] - - 0.001");
}

static void wake(fixture *f, int64_t ticks, uint32_t tid, bool by_dpc) {
    if (by_dpc)
        ADD(f, ready, .ticks = ticks - US(20), .tid = tid, .from_dpc = true);
    ADD(f, switch, .ticks = ticks, .to = tid);
    ADD(f, switch, .ticks = ticks + US(100), .from = tid);
}

TEST(timers_are_the_threads_with_a_steady_period) {
    fixture *f = FIXTURE(0);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, "steady");
    fixture_thread(f, 100, 12, "steady among other work");
    fixture_thread(f, 100, 16, "irregular");
    for (int64_t i = 0; i < 20; i++) {
        wake(f, MS(50 * i + 1), 8, false);
        wake(f, MS(50 * i + 2), 12, true);
        wake(f, MS(50 * i + 3 + i * i % 19), 12, false);
        wake(f, MS(50 * i + 23 + i * i * i % 23), 16, false);
    }
    fixture_finish(f, MS(1000));
    result *r = analyse(f, NULL);
    check_rows(r, "timers", "tid period_s steady_pct wakeups wakeups_per_s", "12 0.05 100 40 40; 8 0.05 100 20 20");
    assert_false(result_find_table(r, "timers")->flags & TABLE_NOT_IN_TEXT);
    result_destroy(r);
    fixture_destroy(f);
}

TEST(compact_switches_give_counts_and_say_what_is_missing) {
    fixture *f = FIXTURE(0);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, NULL);
    const compact_switch switches[] = {
        {.ticks = MS(1)}, {.ticks = MS(2), .from = 8}, {.ticks = MS(3)}, {.ticks = MS(4), .from = 8}, {.ticks = MS(5)},
    };
    ADD(f, switch_batch, .ticks = MS(6), .switches = {switches, COUNT_OF(switches)});
    fixture_finish(f, MS(10));
    result *r = ANALYSE(f, "by=name,cstate,function");
    assert_contains(warning_of(r, "no_wakers"), "etwperf record --preset wakeups");
    assert_contains(warning_of(r, "no_stacks"), "-stackwalk CSwitch+ReadyThread");
    check_once(r, "process cstate function wakeups dpc_wakeups dpc_pct mean_wait_s", "app.exe - [no stack] 2 - - -");
    fixture_destroy(f);
}

TEST(stack_keys_defined_at_the_end_merge_with_equal_stacks) {
    fixture *f = three_threads();
    fixture_image(f, 100, "C:\\app.exe", 0x400000, 0x10000);
    ADD(f, switch, .ticks = MS(1), .to = 8, .pid = 100, .stack = VALUES(0x401000));
    ADD(f, switch, .ticks = MS(2), .from = 8);
    ADD(f, switch, .ticks = MS(3), .to = 8);
    ADD(f, stack, .ticks = MS(3), .pid = 100, .tid = 8, .user_key = 77);
    ADD(f, stack_key, .ticks = MS(9), .key = 77, .frames = VALUES(0x401000));
    fixture_finish(f, MS(10));
    result *r = NULL;
    assert_ok(try_analysis(f, WANT_TABLES | WANT_STACKS, (const char *[]){"by=module", "process=app", NULL}, &r));
    assert_int_equal(stack_profile_count(result_find_profile(r, "wakeups")), 2);
    assert_int_equal(stack_profile_values_at(result_find_profile(r, "wakeups"), 0)[0], 2);
    check_once(r, "module wakeups", "app.exe 2");
    fixture_destroy(f);
}

TEST(a_filter_that_matches_nothing_names_the_busiest) {
    fixture *f = wakeup_scene_create();
    result *r = ANALYSE(f, "process=firefox");
    assert_contains(warning_of(r, "no_match"), "chrome.exe");
    check_once(r, "wakeups", "");
    fixture_destroy(f);
}

TEST(a_trace_without_switches_is_refused_with_the_command_to_record_one) {
    fixture *f = FIXTURE(0);
    fixture_finish(f, MS(1));
    result *r = NULL;
    assert_fails(try_analysis(f, WANT_TABLES, NULL, &r), ETWPERF_ERROR_NO_DATA, "etwperf record --preset wakeups");
    fixture_destroy(f);
}

TEST(options_of_stacks_are_checked) {
    fixture *f = wakeup_scene_create();
    result *r = NULL;
    assert_fails(try_analysis(f, WANT_TABLES, (const char *[]){"joined", NULL}, &r), ETWPERF_ERROR_USAGE, "folded");
    assert_fails(try_analysis(f, WANT_STACKS, (const char *[]){"sample-type=cpu", NULL}, &r), ETWPERF_ERROR_USAGE,
                 "waker_no_dpc");
    assert_fails(try_analysis(f, WANT_STACKS, (const char *[]){"joined", "sample-type=waker_all", NULL}, &r),
                 ETWPERF_ERROR_USAGE, "--joined");
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(processes_have_roles_rates_and_shares),
        cmocka_unit_test(times_are_of_the_wakeups_that_have_them),
        cmocka_unit_test(a_reused_id_is_another_thread),
        cmocka_unit_test(wakers_are_counted_for_wakeups_and_for_all_switches),
        cmocka_unit_test(only_wakeups_have_a_cstate),
        cmocka_unit_test(every_combination_of_keys_adds_up_to_the_same),
        cmocka_unit_test(rates_divide_by_the_window_held_to_the_trace),
        cmocka_unit_test(the_default_view_has_wakers_and_cstates),
        cmocka_unit_test(the_function_is_the_first_outside_the_systems_waits),
        cmocka_unit_test(the_systems_own_threads_wait_in_their_first_function_that_is_no_wait),
        cmocka_unit_test(the_waker_is_the_first_after_the_switch_out),
        cmocka_unit_test(with_none_after_the_switch_out_it_is_the_last_since_the_switch_in),
        cmocka_unit_test(with_the_switch_out_lost_it_is_the_last_and_the_wait_is_unknown),
        cmocka_unit_test(a_ready_event_serves_one_switch_in),
        cmocka_unit_test(a_ready_event_also_serves_a_switch_in_that_was_lost),
        cmocka_unit_test(a_dpc_hides_the_thread_that_it_interrupted),
        cmocka_unit_test(a_waker_is_known_from_its_cpus_first_switch_afterwards),
        cmocka_unit_test(a_waker_on_a_cpu_that_never_switches_is_unknown),
        cmocka_unit_test(timers_are_the_threads_with_a_steady_period),
        cmocka_unit_test(compact_switches_give_counts_and_say_what_is_missing),
        cmocka_unit_test(stack_keys_defined_at_the_end_merge_with_equal_stacks),
        cmocka_unit_test(a_filter_that_matches_nothing_names_the_busiest),
        cmocka_unit_test(a_trace_without_switches_is_refused_with_the_command_to_record_one),
        cmocka_unit_test(options_of_stacks_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
