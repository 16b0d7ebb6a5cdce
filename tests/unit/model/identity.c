/* Whom an event belongs to, when ids and addresses are reused and records are missing. */
#include "support/answer.h"

/* Thread `tid` runs for 1 ms on CPU 0, and is sampled once at `ip`. */
static void run(fixture *f, int ms, uint32_t tid, uint64_t ip) {
    ADD(f, switch, .ticks = MS(ms), .to = tid);
    ADD(f, sample, .ticks = MS(ms) + 1, .tid = tid, .ip = ip);
    ADD(f, switch, .ticks = MS(ms + 1), .from = tid);
}

static void life(fixture *f, int ms, life_phase phase, uint32_t pid, const char *name, uint32_t tid) {
    ADD(f, process, .ticks = MS(ms), .phase = phase, .pid = pid, .name = name);
    ADD(f, thread, .ticks = MS(ms), .phase = phase, .pid = pid, .tid = tid);
}

static void image(fixture *f, int ms, life_phase phase, uint32_t pid, const char *path, uint64_t base, uint64_t size) {
    ADD(f, image, .ticks = MS(ms), .phase = phase, .pid = pid, .path = path, .base = base, .size = size);
}

/* Both analyses agree on the rows, and on how many runs each has. */
static void check_runs(fixture *f, const char *by, const char *columns, const char *wanted) {
    if (f->writer)
        fixture_finish(f, MS(1000));
    assert_rows(f, arena_printf(&f->memory, "counters by=%s", by), arena_printf(&f->memory, "%s switches", columns),
                wanted);
    assert_rows(f, arena_printf(&f->memory, "profile by=%s", by), arena_printf(&f->memory, "%s Timer.samples", columns),
                wanted);
}

TEST(ids_reused_many_times_a_second_are_kept_apart) {
    fixture *f = FIXTURE(0);
    for (int i = 0; i < 300; i++) {
        const char *name = i % 3 ? "cl.exe" : "link.exe";
        life(f, 3 * i, PHASE_START, 100, name, 8);
        run(f, 3 * i + 1, 8, 0);
        life(f, 3 * i + 2, PHASE_END, 100, name, 8);
    }
    check_runs(f, "name", "process", "cl.exe 200; link.exe 100");
    assert_near(ask(f, "counters", "pid").sum, 300 * 100);
    assert_near(ask(f, "profile by=thread process=link", "tid").sum, 100 * 8);
    fixture_destroy(f);
}

TEST(a_start_record_begins_a_new_life_even_if_the_end_was_lost) {
    fixture *f = FIXTURE(0);
    run(f, 1, 8, 0);
    life(f, 3, PHASE_START, 100, "a.exe", 8);
    run(f, 4, 8, 0);
    life(f, 6, PHASE_START, 100, "b.exe", 8);
    run(f, 7, 8, 0);
    life(f, 9, PHASE_DC_END, 100, "b.exe", 8);
    check_runs(f, "name", "process", "[unknown] 1; a.exe 1; b.exe 1");
    fixture_destroy(f);
}

TEST(a_thread_outlives_its_end_record) {
    fixture *f = FIXTURE(0);
    life(f, 0, PHASE_DC_START, 100, "a.exe", 8);
    life(f, 1, PHASE_END, 100, "a.exe", 8);
    run(f, 2, 8, 0);
    check_runs(f, "thread", "process tid", "a.exe 8 1");
    fixture_destroy(f);
}

TEST(a_slice_stays_with_its_thread_when_the_id_is_taken_before_it_ends) {
    fixture *f = FIXTURE(.cpus = 2);
    life(f, 0, PHASE_DC_START, 100, "a.exe", 8);
    fixture_process(f, 200, "b.exe");
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, thread, .ticks = MS(5), .phase = PHASE_END, .pid = 100, .tid = 8);
    ADD(f, thread, .ticks = MS(6), .cpu = 1, .pid = 200, .tid = 8);
    ADD(f, switch, .ticks = MS(7), .from = 8);
    fixture_finish(f, MS(10));
    assert_rows(f, "counters", "process cpu_time_s", "a.exe 0.006");
    fixture_destroy(f);
}

TEST(a_rundown_or_an_end_record_names_what_came_before_it) {
    fixture *f = FIXTURE(0);
    run(f, 1, 8, 0x1010);
    run(f, 3, 12, 0x1010);
    run(f, 5, 16, 0x1010);
    life(f, 7, PHASE_DC_START, 100, "a.exe", 8);
    image(f, 7, PHASE_DC_START, 100, "C:\\a.dll", 0x1000, 0x100);
    image(f, 8, PHASE_END, 200, "C:\\b.dll", 0x1000, 0x100);
    life(f, 8, PHASE_END, 200, "b.exe", 12);
    life(f, 999, PHASE_DC_END, 300, "c.exe", 16);
    image(f, 999, PHASE_DC_END, 300, "C:\\c.dll", 0x1000, 0x100);
    check_runs(f, "process", "process pid", "a.exe 100 1; b.exe 200 1; c.exe 300 1");
    assert_rows(f, "profile by=name,module no-symbols", "process module", "a.exe a.dll; b.exe b.dll; c.exe c.dll");
    assert_rows(f, "counters process=c", "pid", "300");
    fixture_destroy(f);
}

TEST(rundowns_in_the_middle_of_a_life_do_not_split_it) {
    fixture *f = FIXTURE(0);
    life(f, 1, PHASE_START, 100, "a.exe", 8);
    image(f, 1, PHASE_START, 100, "C:\\a.dll", 0x1000, 0x100);
    for (int i = 0; i < 4; i++) {
        run(f, 2 + 3 * i, 8, 0x1010);
        life(f, 4 + 3 * i, i % 2 ? PHASE_DC_START : PHASE_DC_END, 100, "a.exe", 8);
        image(f, 4 + 3 * i, i % 2 ? PHASE_DC_START : PHASE_DC_END, 100, "C:\\a.dll", 0x1000, 0x100);
    }
    check_runs(f, "thread", "process tid", "a.exe 8 4");
    assert_rows(f, "profile by=module no-symbols", "module Timer.samples", "a.dll 4");
    fixture_destroy(f);
}

TEST(a_defunct_record_is_no_start) {
    fixture *f = FIXTURE(0);
    life(f, 0, PHASE_DC_START, 100, "a.exe", 8);
    run(f, 1, 8, 0);
    ADD(f, process, .ticks = MS(3), .phase = PHASE_DEFUNCT, .pid = 100, .name = "long-dead.exe");
    ADD(f, thread, .ticks = MS(4), .pid = 100, .tid = 12);
    run(f, 5, 12, 0);
    check_runs(f, "process", "process", "a.exe 2");
    fixture_destroy(f);
}

TEST(a_thread_known_only_from_its_stacks_has_their_process) {
    fixture *f = FIXTURE(0);
    fixture_process(f, 100, "a.exe");
    fixture_image(f, 100, "C:\\a.dll", 0x1000, 0x100);
    run(f, 1, 8, 0x1010);
    ADD(f, sample, .ticks = MS(3), .pid = 100, .tid = 8, .stack = VALUES(0x1010));
    fixture_finish(f, MS(10));
    assert_rows(f, "profile by=thread,module no-symbols", "process tid module Timer.samples", "a.exe 8 a.dll 2");
    assert_rows(f, "profile", "process Timer.samples", "a.exe 2");
    assert_rows(f, "counters", "process cpu_time_s", "a.exe 0.001");
    fixture_destroy(f);
}

TEST(unknown_threads_keep_a_row_so_that_totals_add_up) {
    fixture *f = FIXTURE(0);
    fixture_thread(f, 100, 8, NULL);
    run(f, 1, 8, 0);
    run(f, 3, 12, 0);
    run(f, 5, 16, 0);
    check_runs(f, "process", "process pid", "[unknown] - 2; [unknown] 100 1");
    check_runs(f, "thread", "pid tid", "- 12 1; - 16 1; 100 8 1");
    fixture_destroy(f);
}

TEST(a_thread_goes_by_its_last_name) {
    fixture *f = FIXTURE(0);
    fixture_thread(f, 100, 8, "first");
    run(f, 1, 8, 0);
    ADD(f, thread_name, .ticks = MS(3), .pid = 100, .tid = 8, .name = "läst");
    ADD(f, thread, .ticks = MS(4), .phase = PHASE_END, .pid = 100, .tid = 8);
    ADD(f, thread, .ticks = MS(5), .pid = 100, .tid = 8);
    run(f, 6, 8, 0);
    check_runs(f, "thread", "tid thread", "8  1; 8 läst 1");
    fixture_destroy(f);
}

TEST(an_address_belongs_to_the_module_that_held_it_at_that_moment) {
    fixture *f = FIXTURE(0);
    life(f, 0, PHASE_DC_START, 100, "a.exe", 8);
    image(f, 0, PHASE_DC_START, 100, "C:\\old.dll", 0x1000, 0x1000);
    run(f, 1, 8, 0x1810);
    image(f, 3, PHASE_END, 100, "C:\\old.dll", 0x1000, 0x1000);
    image(f, 6, PHASE_START, 100, "C:\\inner.dll", 0x1800, 0x100);
    run(f, 7, 8, 0x1810);
    run(f, 9, 8, 0x1010);
    image(f, 11, PHASE_START, 100, "C:\\over.dll", 0x1000, 0x1000);
    run(f, 12, 8, 0x1810);
    life(f, 14, PHASE_START, 100, "b.exe", 8);
    run(f, 15, 8, 0x1810);
    fixture_finish(f, MS(20));
    assert_rows(f, "profile by=name,module no-symbols", "process module Timer.samples",
                "a.exe [unknown] 1; a.exe inner.dll 1; a.exe old.dll 1; a.exe over.dll 1; b.exe [unknown] 1");
    fixture_destroy(f);
}

TEST(a_driver_is_replaced_in_every_process) {
    fixture *f = FIXTURE(0);
    life(f, 0, PHASE_DC_START, 100, "a.exe", 8);
    image(f, 0, PHASE_DC_START, 0, "\\x.sys", KERNEL, 0x1000);
    run(f, 1, 8, KERNEL + 16);
    image(f, 3, PHASE_END, 0, "\\x.sys", KERNEL, 0x1000);
    image(f, 3, PHASE_START, 0, "\\y.sys", KERNEL, 0x1000);
    run(f, 4, 8, KERNEL + 16);
    fixture_finish(f, MS(20));
    assert_rows(f, "profile by=module no-symbols", "module Timer.samples", "x.sys 1; y.sys 1");
    fixture_destroy(f);
}

TEST(a_process_filter_takes_names_patterns_and_pids) {
    fixture *f = FIXTURE(0);
    life(f, 0, PHASE_DC_START, 100, "Chrome.exe", 8);
    ADD(f, process, .phase = PHASE_DC_START, .pid = 200, .name = "chrome.exe",
        .command_line = "chrome.exe --type=renderer");
    fixture_thread(f, 200, 12, NULL);
    life(f, 0, PHASE_DC_START, 300, "chromedriver.exe", 16);
    for (uint32_t i = 0; i < 3; i++)
        run(f, 1 + 2 * (int)i, 8 + 4 * i, 0);
    check_runs(f, "process process=CHROME", "pid", "100 1; 200 1");
    check_runs(f, "process process=*dr?ver,100", "pid", "100 1; 300 1");
    check_runs(f, "process process=200", "role", "renderer 1");
    answer a = ask(f, "counters process=edge", "pid");
    assert_string_equal(a.rows, "");
    assert_contains(a.warnings, "no_match: no process matches 'edge'");
    assert_contains(a.warnings, "chromedriver.exe");
    fixture_destroy(f);
}

TEST(a_stack_under_another_pid_begins_a_new_life_of_its_tid_with_its_own_sample) {
    fixture *f = FIXTURE(0);
    fixture_process(f, 100, "a.exe");
    fixture_process(f, 200, "b.exe");
    fixture_image(f, 100, "C:\\a.dll", 0x1000, 0x100);
    fixture_image(f, 200, "C:\\b.dll", 0x1000, 0x100);
    for (int i = 1; i <= 5; i++) {
        ADD(f, switch, .ticks = MS(2 * i), .to = 8);
        ADD(f, sample, .ticks = MS(2 * i) + 1, .pid = i <= 2 ? 100 : 200, .tid = 8, .stack = VALUES(0x1010));
        ADD(f, switch, .ticks = MS(2 * i + 1), .from = 8);
    }
    fixture_finish(f, MS(100));
    assert_rows(f, "profile by=thread", "process tid Timer.samples", "a.exe 8 2; b.exe 8 3");
    assert_rows(f, "profile by=name,module no-symbols", "process module Timer.samples", "a.exe a.dll 2; b.exe b.dll 3");
    assert_rows(f, "counters", "process cpu_time_s", "a.exe 0.002; b.exe 0.003");
    fixture_destroy(f);
}

#define E_ACUTE "\xC3\xA9"
#define RENDER "\xE6\xB8\xB2\xE6\x9F\x93"
#define RENDER_IN_GBK "\xE4\xD6\xC8\xBE"

TEST(a_name_in_a_code_page_is_taken_from_the_executable_or_the_command_line) {
    static const struct {
        const char *logged;
        const char *command_line;
        const char *image;
        const char *wanted;
    } cases[] = {
        {RENDER_IN_GBK ".exe", "x", "C:\\" RENDER ".exe", RENDER ".exe"},
        {RENDER_IN_GBK ".exe", "\"C:\\my apps\\" RENDER ".exe\" -x", "C:\\other.exe", RENDER ".exe"},
        {"my??.exe", "my" RENDER " -x", NULL, "my" RENDER ".exe"},
        {"caf\xE9.exe", RENDER ".exe", NULL, "caf" E_ACUTE ".exe"},
        {"??.exe", "C:\\" RENDER " 2\\x.exe", NULL, "??.exe"},
        {E_ACUTE ".exe", RENDER ".exe", NULL, E_ACUTE ".exe"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture *f = FIXTURE(0);
        ADD(f, process, .phase = PHASE_DC_START, .pid = 100, .name = cases[i].logged,
            .command_line = cases[i].command_line);
        fixture_thread(f, 100, 8, NULL);
        if (cases[i].image)
            fixture_image(f, 100, cases[i].image, 0x1000, 0x100);
        run(f, 1, 8, 0);
        check_runs(f, "name", "process", arena_printf(&f->memory, "%s 1", cases[i].wanted));
        fixture_destroy(f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_reused_many_times_a_second_are_kept_apart),
        cmocka_unit_test(a_start_record_begins_a_new_life_even_if_the_end_was_lost),
        cmocka_unit_test(a_thread_outlives_its_end_record),
        cmocka_unit_test(a_slice_stays_with_its_thread_when_the_id_is_taken_before_it_ends),
        cmocka_unit_test(a_rundown_or_an_end_record_names_what_came_before_it),
        cmocka_unit_test(rundowns_in_the_middle_of_a_life_do_not_split_it),
        cmocka_unit_test(a_defunct_record_is_no_start),
        cmocka_unit_test(a_thread_known_only_from_its_stacks_has_their_process),
        cmocka_unit_test(unknown_threads_keep_a_row_so_that_totals_add_up),
        cmocka_unit_test(a_thread_goes_by_its_last_name),
        cmocka_unit_test(an_address_belongs_to_the_module_that_held_it_at_that_moment),
        cmocka_unit_test(a_driver_is_replaced_in_every_process),
        cmocka_unit_test(a_process_filter_takes_names_patterns_and_pids),
        cmocka_unit_test(a_stack_under_another_pid_begins_a_new_life_of_its_tid_with_its_own_sample),
        cmocka_unit_test(a_name_in_a_code_page_is_taken_from_the_executable_or_the_command_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
