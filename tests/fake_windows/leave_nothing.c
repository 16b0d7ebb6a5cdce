/* However a recording ends, the machine's state comes back. machine_shut_down() is the check. */
#include "fake_windows/stand_in/check.h"
#include "measure/doctor/doctor.h"
#include "os/folder.h"

/* It uses every call that a recording can make. */
static etwperf_error *record_everything(machine *m) {
    record_request request = {.presets = "dotnet",
                              .count = "branches",
                              .sample = "cycles,Timer:5ms",
                              .stacks = true,
                              .providers = STAND_IN_PROVIDER};
    return machine_record(m, request, (workload_request){APP, .duration_s = 0.01});
}

static machine *boot_beside_another_tool(stand_in_settings settings) {
    settings.kind = MACHINE_AMD;
    machine *m = machine_boot(&settings);
    stand_in_start_other_tool("NT Kernel Logger", "DcacheMisses", NULL, false);
    stand_in_set_interval("TotalCycles", 698400);
    return m;
}

static unsigned count_calls(void) {
    machine *m = boot_beside_another_tool((stand_in_settings){0});
    assert_ok(record_everything(m));
    unsigned calls = stand_in_calls();
    machine_shut_down(m);
    assert_in_range(calls, 40, 200);
    return calls;
}

TEST(with_any_one_call_failing) {
    unsigned failures = 0;
    for (unsigned call = count_calls(); call > 0; call--) {
        machine *m = boot_beside_another_tool((stand_in_settings){.failing_call = call});
        etwperf_error *error = record_everything(m);
        assert_int_equal(os_path_kind_of(m->output), error ? OS_PATH_NOTHING : OS_PATH_FILE);
        failures += error != NULL;
        error_free(error);
        machine_shut_down(m);
    }
    assert_true(failures > 20);
}

TEST(with_ctrl_c_or_a_closing_console_at_any_step) {
    unsigned traces = 0;
    unsigned calls = count_calls();
    for (unsigned step = 0; step < 2 * calls; step++) {
        machine *m =
            boot_beside_another_tool((stand_in_settings){.interrupted_call = 1 + step / 2, .console_closes = step % 2});
        assert_ok(record_everything(m));
        traces += os_path_kind_of(m->output) == OS_PATH_FILE;
        machine_shut_down(m);
    }
    assert_in_range(traces, 10, 2 * calls - 10);
}

TEST(with_a_kill_at_any_step_and_then_a_repair_or_another_recording) {
    unsigned kills_with_remains = 0;
    for (unsigned call = count_calls(); call > 0; call--) {
        machine *m = boot_beside_another_tool((stand_in_settings){.killed_call = call});
        assert_ok(record_everything(m));
        stand_in_rewind_to_kill();
        bool has_remains = *stand_in_leftovers();
        kills_with_remains += has_remains;
        if (call % 2) {
            findings found = {0};
            doctor_examine(os_host_get(), true, &found);
            findings_free(&found);
        } else {
            assert_ok(record_everything(m));
            assert_int_equal(warnings_have(&m->warnings, "repaired"), has_remains);
        }
        machine_shut_down(m);
    }
    assert_true(kills_with_remains > 15);
}

TEST(with_any_one_call_of_stat_failing) {
    for (unsigned call = 1, calls_made = 1; call <= calls_made + 1; call++) {
        machine *m = BOOT(.kind = MACHINE_ARM, .failing_call = call, .app_ms = 4);
        result *r;
        etwperf_error *error =
            machine_stat(m, (stat_request){.events = "cycles", .publishes = true, .workload = {APP}}, NULL, &r);
        if (!error)
            assert_near(number_in(r, "app.exe", "TotalCycles"), 12e6);
        calls_made = stand_in_calls();
        error_free(error);
        result_destroy(r);
        machine_shut_down(m);
    }
}

TEST(ctrl_c_keeps_the_result_and_never_kills_the_command) {
    machine *m = BOOT(.interrupted_ms = 40, .app_ignores_ctrl_c = true, .app_ms = 5000);
    assert_ok(machine_record(m, (record_request){.count = "cycles"}, (workload_request){APP}));
    assert_string_equal(warning_text(&m->warnings, "still_running"), "app.exe (pid 5000) is still running");
    assert_int_not_equal(os_host_get()->process_birth(FIRST_APP_PID), OS_PROCESS_GONE);
    result *r = machine_analyse(m, &counters_analysis, NULL);
    assert_near(number_in(r, "app.exe", "TotalCycles"), 120e6);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(a_command_whose_time_is_up_is_ended) {
    machine *m = BOOT(.exit_status = 9);
    assert_ok(machine_record(m, (record_request){0}, (workload_request){APP, .duration_s = 0.02}));
    assert_int_equal(m->status, 0);
    assert_int_equal(os_host_get()->process_birth(FIRST_APP_PID), OS_PROCESS_GONE);
    machine_shut_down(m);
}

TEST(every_problem_is_reported_before_anything_changes) {
    machine *m = BOOT(.is_not_elevated = true);
    etwperf_error *error = machine_record(
        m, (record_request){.sample = "cycels", .output = fixture_path(m->files, "no/such.etl")},
        (workload_request){.command = (const char *[]){"nothing", NULL}, .processes = {(const char *[]){"sever"}, 1}});
    assert_contains(error->message, "5 problems:");
    assert_contains(error->message, "unknown counter 'cycels'; the nearest are cycles");
    assert_contains(error->message, "Run as administrator");
    assert_contains(error->message, "cannot write");
    assert_contains(error->message, "cannot find the program 'nothing'");
    assert_fails(error, ETWPERF_ERROR_SYSTEM, "no running process matches 'sever' (did you mean 'server'?)");
    m->settings->is_not_elevated = false;
    m->settings->lacks_privilege = true;
    assert_fails(machine_record(m, (record_request){0}, (workload_request){APP}), ETWPERF_ERROR_SYSTEM,
                 "SeSystemProfilePrivilege");
    assert_ok(machine_record(m, (record_request){.count = "cycles"}, (workload_request){APP}));
    machine_shut_down(m);
}

TEST(counters_of_another_owner_are_named_and_left_alone) {
    machine *m = BOOT(0);
    stand_in_start_other_tool("etwperf-notes", "TotalCycles", NULL, true);
    assert_fails(machine_record(m, (record_request){.count = "cycles"}, (workload_request){APP}), ETWPERF_ERROR_SYSTEM,
                 "session 'etwperf-notes' counts TotalCycles and samples counters, which only one session can do");
    assert_fails(machine_record(m, (record_request){.sample = "branches"}, (workload_request){APP}),
                 ETWPERF_ERROR_SYSTEM, "logman stop \"etwperf-notes\" -ets");
    /* This Windows does not say who counts, so only the refusal shows it. */
    m->settings->build = 19044;
    assert_fails(machine_record(m, (record_request){.count = "cycles", .sample = "Timer:2ms"}, (workload_request){APP}),
                 ETWPERF_ERROR_SYSTEM, "1 of 9 counters held, by owner 'Etwp' for TotalCycles");
    machine_shut_down(m);
}

TEST(a_living_run_is_neither_repaired_nor_disturbed) {
    machine *m = BOOT(0);
    recorder *first;
    assert_ok(
        recorder_create_checked(os_host_get(), &(record_request){.sample = "Timer:2ms", .buffer_kb = 16}, &first));
    assert_ok(recorder_start(first));
    assert_fails(machine_record(m, (record_request){.count = "cycles"}, (workload_request){APP}), ETWPERF_ERROR_SYSTEM,
                 "this process is recording already");
    stand_in_become_new_process(true);
    assert_fails(machine_record(m, (record_request){.presets = "cpu"}, (workload_request){APP}), ETWPERF_ERROR_SYSTEM,
                 "has set the interval of Timer");
    assert_ok(machine_record(m, (record_request){.count = "cycles"}, (workload_request){APP}));
    assert_true(recorder_is_running(first));
    assert_int_equal(stand_in_interval("Timer"), 20000);
    recorder_destroy(first);
    machine_shut_down(m);
}

TEST(an_interval_that_cannot_be_put_back_stays_on_the_list) {
    machine *m = BOOT(0);
    recorder *r;
    assert_ok(recorder_create_checked(os_host_get(), &(record_request){.buffer_kb = 16}, &r));
    assert_ok(recorder_start(r));
    m->settings->failing_class = ETW_INFO_INTERVAL;
    assert_ok(recorder_stop(r, false));
    assert_contains(warning_text(&r->warnings, "not_restored"), "etwperf doctor --repair");
    recorder_destroy(r);
    m->settings->failing_class = 0;
    assert_ok(machine_record(m, (record_request){.count = "cycles"}, (workload_request){APP}));
    assert_contains(warning_text(&m->warnings, "repaired"), "2 changed intervals");
    machine_shut_down(m);
}

/* As release 0.1 wrote it. Later releases must go on reading this. */
static const char undo_version_1[] = "etwperf-undo 1\n"
                                     "interval 19 65536 2000003\n"
                                     "interval 0 10000 1221\n";

static const char *plant_undo_list(machine *m, const char *text) {
    assert_ok(os_folder_create(fixture_path(m->files, "private")));
    return fixture_write_file(m->files, "private/etwperf-1234-01d9aaaabbbbcccc.undo", text, strlen(text));
}

TEST(a_stored_undo_list_restores_only_what_nobody_has_changed_since) {
    machine *m = BOOT(0);
    const char *path = plant_undo_list(m, undo_version_1);
    undo_list list = {0};
    assert_ok(undo_list_load(path, &list));
    assert_ok(undo_list_save(&list, path));
    assert_string_equal(scratch_text(m->files, path), undo_version_1);
    undo_list_free(&list);
    stand_in_set_interval("TotalCycles", 2000003);
    stand_in_set_interval("Timer", 5000);
    assert_ok(machine_record(m, (record_request){.count = "cycles"}, (workload_request){APP}));
    assert_int_equal(stand_in_interval("TotalCycles"), 65536);
    assert_int_equal(stand_in_interval("Timer"), 5000);
    stand_in_set_interval("TotalCycles", 65536);
    machine_shut_down(m);
}

TEST(a_list_from_before_a_restart_is_cleared_though_a_hidden_process_has_its_pid) {
    machine *m = BOOT(.hidden_pid = 1234);
    plant_undo_list(m, undo_version_1);
    assert_ok(machine_record(m, (record_request){.presets = "cpu"}, (workload_request){APP}));
    assert_contains(warning_text(&m->warnings, "repaired"), "etwperf-1234-");
    /* With a session it may be alive, and is left alone. */
    stand_in_start_other_tool("etwperf-1234-01d9aaaabbbbcccc", "TotalCycles", NULL, false);
    assert_fails(machine_record(m, (record_request){.count = "cycles"}, (workload_request){APP}), ETWPERF_ERROR_SYSTEM,
                 "logman stop \"etwperf-1234-");
    assert_ok(machine_record(m, (record_request){.count = "branches"}, (workload_request){APP}));
    machine_shut_down(m);
}

TEST(an_undo_list_of_a_later_version_is_kept_and_does_not_block_recording) {
    machine *m = BOOT(0);
    const char *path = plant_undo_list(m, "etwperf-undo 2\n");
    assert_ok(machine_record(m, (record_request){0}, (workload_request){APP}));
    assert_contains(warning_text(&m->warnings, "not_restored"), "a later etwperf wrote this undo list");
    assert_int_equal(os_path_kind_of(path), OS_PATH_FILE);
    os_file_remove(path);
    machine_shut_down(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_any_one_call_failing),
        cmocka_unit_test(with_ctrl_c_or_a_closing_console_at_any_step),
        cmocka_unit_test(with_a_kill_at_any_step_and_then_a_repair_or_another_recording),
        cmocka_unit_test(with_any_one_call_of_stat_failing),
        cmocka_unit_test(ctrl_c_keeps_the_result_and_never_kills_the_command),
        cmocka_unit_test(a_command_whose_time_is_up_is_ended),
        cmocka_unit_test(every_problem_is_reported_before_anything_changes),
        cmocka_unit_test(counters_of_another_owner_are_named_and_left_alone),
        cmocka_unit_test(a_living_run_is_neither_repaired_nor_disturbed),
        cmocka_unit_test(an_interval_that_cannot_be_put_back_stays_on_the_list),
        cmocka_unit_test(a_stored_undo_list_restores_only_what_nobody_has_changed_since),
        cmocka_unit_test(a_list_from_before_a_restart_is_cleared_though_a_hidden_process_has_its_pid),
        cmocka_unit_test(an_undo_list_of_a_later_version_is_kept_and_does_not_block_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
