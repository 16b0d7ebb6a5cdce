/* The real Windows back end, in the calls that the stand-in replaces. */
#include "base/text.h"
#include "os/folder.h"
#include "os/system.h"
#include "os/windows/etw_host.h"
#include "os/windows/interruption.h"
#include "record/session/recorder.h"
#include "support/scratch.h"

TEST(the_machine_describes_itself) {
    os_machine machine;
    windows_host.describe_machine(&machine);
    assert_true(machine.os_build >= 7600);
    assert_int_equal(machine.cpu_count, GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
    assert_true(strlen(machine.processor) > 0);
    uint64_t bytes;
    assert_true(windows_host.free_bytes("no such folder/trace.etl", &bytes) && bytes > 0);
}

TEST(the_known_loop_runs_on_a_thread_of_its_own) {
    uint32_t tid = 0;
    assert_ok(windows_host.run_known_loop(1000, &tid));
    assert_true(tid && tid != GetCurrentThreadId());
    windows_host.switch_every_cpu();
}

static void find_kernel32(void *context, const char *nt_prefix, const char *path) {
    buffer file = {0};
    bool is_root = text_equal(nt_prefix, "\\SystemRoot");
    buffer_printf(&file, "%s%s\\System32\\kernel32.dll", path, is_root ? "" : "\\Windows");
    if (os_path_kind_of(buffer_text(&file)) == OS_PATH_FILE)
        *(unsigned *)context |= is_root ? 1 : text_starts_with(nt_prefix, "\\Device\\") ? 2 : 0;
    buffer_free(&file);
}

TEST(the_kernels_paths_lead_to_files) {
    unsigned found = 0;
    windows_host.list_volumes(find_kernel32, &found);
    assert_int_equal(found, 3);
}

TEST(a_batch_file_runs_with_its_arguments) {
    fixture *f = scratch_create();
    static const char script[] = "@if \"%~1\"==\"a & b\" exit /b 5\r\n@exit /b 1\r\n";
    fixture_write_file(f, "my job.cmd", script, strlen(script));
    const char *name = fixture_path(f, "my job");
    os_child child;
    assert_ok(os_child_launch(
        &(os_launch){os_program_find(&f->memory, name), (const char *[]){name, "a & b", NULL}, NULL}, &child));
    assert_ok(os_child_resume(&child));
    os_child_wait(&child, 60);
    assert_int_equal(child.status, 5);
    os_child_release(&child, true);
    fixture_destroy(f);
}

/* With its name hidden, Wine must still be found out, by what its ETW does. */
static void describe_as_windows(os_machine *out) {
    windows_host.describe_machine(out);
    out->is_wine = false;
}

TEST(wine_is_refused_and_its_private_folder_is_left_empty) {
    os_machine machine;
    windows_host.describe_machine(&machine);
    if (!machine.is_wine)
        skip();
    recorder *r;
    assert_fails(recorder_create_checked(&windows_host, &(record_request){0}, &r), ETWPERF_ERROR_SYSTEM,
                 "this is Wine");
    os_host disguised = windows_host;
    disguised.describe_machine = describe_as_windows;
    assert_fails(recorder_create_checked(&disguised, &(record_request){0}, &r), ETWPERF_ERROR_SYSTEM,
                 "Windows error 120");
    arena memory = {0};
    const char *folder;
    assert_ok(windows_host.private_folder(&memory, true, &folder));
    assert_ok(windows_host.private_folder(&memory, true, &folder));
    assert_true(text_equal_nocase(folder, "C:\\Windows\\etwperf"));
    assert_int_equal(os_path_kind_of(folder), OS_PATH_FOLDER);
    assert_int_equal(scratch_count_files(folder), 0);
    arena_free(&memory);
}

/* As the console does it: on a new thread, which holds the lock on the list of handlers while they run. */
static HANDLE send_console_event(DWORD kind) {
    LPTHREAD_START_ROUTINE routine = (LPTHREAD_START_ROUTINE)windows_function("kernelbase.dll", "CtrlRoutine");
    assert_non_null(routine);
    return CreateThread(NULL, 0, routine, (void *)(uintptr_t)kind, 0, NULL);
}

static void count_call(void *context) {
    ++*(unsigned *)context;
}

static DWORD WINAPI set_and_remove_guard(void *calls) {
    os_exit_guard_set(count_call, calls);
    os_exit_guard_set(NULL, NULL);
    return 0;
}

static void assert_ends(HANDLE thread) {
    assert_int_equal(WaitForSingleObject(thread, 20000), WAIT_OBJECT_0);
    CloseHandle(thread);
}

static BOOL WINAPI survive(DWORD kind) {
    return kind == CTRL_BREAK_EVENT;
}

TEST(the_guard_runs_once_before_a_host_programs_own_handler) {
    unsigned calls = 0;
    assert_true(SetConsoleCtrlHandler(survive, TRUE));
    set_and_remove_guard(&calls);
    assert_ends(send_console_event(CTRL_BREAK_EVENT));
    assert_int_equal(calls, 0);
    os_exit_guard_set(count_call, &calls);
    assert_ends(send_console_event(CTRL_BREAK_EVENT));
    assert_ends(send_console_event(CTRL_BREAK_EVENT));
    assert_int_equal(calls, 1);
}

TEST(console_events_end_a_wait_and_a_closing_one_holds_windows_back) {
    os_interruptions_catch();
    assert_int_equal(os_interruption_state(), OS_NOT_INTERRUPTED);
    assert_true(interruption_on_console_event(CTRL_C_EVENT));
    os_child_wait(NULL, 3600);
    assert_int_equal(os_interruption_state(), OS_INTERRUPTED);
    HANDLE handler = send_console_event(CTRL_CLOSE_EVENT);
    os_child_wait(NULL, 3600);
    assert_int_equal(os_interruption_state(), OS_CLOSING);
    assert_int_equal(WaitForSingleObject(handler, 50), WAIT_TIMEOUT);
    CloseHandle(handler);
    /* A recording's clean-up comes after this, and must not wait for that handler. */
    static unsigned calls;
    assert_ends(CreateThread(NULL, 0, set_and_remove_guard, &calls, 0, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_machine_describes_itself),
        cmocka_unit_test(the_known_loop_runs_on_a_thread_of_its_own),
        cmocka_unit_test(the_kernels_paths_lead_to_files),
        cmocka_unit_test(a_batch_file_runs_with_its_arguments),
        cmocka_unit_test(wine_is_refused_and_its_private_folder_is_left_empty),
        cmocka_unit_test(the_guard_runs_once_before_a_host_programs_own_handler),
        cmocka_unit_test(console_events_end_a_wait_and_a_closing_one_holds_windows_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
