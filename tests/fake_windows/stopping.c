/* Windows can take many seconds to stop a session. None of that time is measured, and little of it is waited for. */
#include "fake_windows/stand_in/check.h"
#include "measure/doctor/doctor.h"

#define SLOW .stop_ms = 300, .inventory_ms = 2000
#define SERVER .processes = {(const char *[]){"server"}, 1}

TEST(the_trace_ends_at_the_moment_asked_for) {
    machine *m = BOOT(SLOW);
    assert_ok(machine_record(m, (record_request){.sample = "Timer:2ms", .count = "cycles", .stacks = true},
                             (workload_request){.duration_s = 0.1}));
    assert_false(stand_in_last_stop().was_measuring);
    assert_false(stand_in_last_stop().intervals_were_set);
    result *r = machine_analyse(m, &profile_analysis, NULL);
    assert_near(r->duration_s, 0.1);
    assert_near(number_in(r, "server.exe", "Timer.samples"), 50);
    result_destroy(r);
    r = machine_analyse(m, &counters_analysis, NULL);
    assert_near(number_in(r, "server.exe", "TotalCycles"), 300e6);
    result_destroy(r);
    r = machine_analyse(m, &info_analysis, NULL);
    assert_int_equal(result_find_table(r, "sources")->row_count, 2); /* Timer is not listed at the restored interval. */
    assert_int_equal(table_get_named(r->tables.items[0], 0, "stopping_s").kind, CELL_NULL);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(what_is_logged_after_the_end_is_left_out_even_if_the_flags_stay_on) {
    machine *m = BOOT(SLOW);
    recorder *r;
    record_request request = {.output = m->output, .sample = "cycles:1000000", .stacks = true, .buffer_kb = 16};
    assert_ok(recorder_create_checked(os_host_get(), &request, &r));
    assert_ok(recorder_start(r));
    stand_in_pass_ms(100);
    m->settings->failing_class = ETW_INFO_GROUP_MASKS;
    m->settings->stop_ms = 1;
    assert_ok(recorder_stop(r, false));
    assert_true(stand_in_last_stop().intervals_were_set); /* Sampling at the usual 65,536 would flood the session. */
    assert_ok(recorder_merge(r, NULL));
    recorder_destroy(r);
    record_list records = fixture_read_records(m->files, m->output);
    size_t samples = 0;
    size_t stacks = 0;
    for (const etl_record *record = records.items; record < records.items + records.count; record++) {
        samples += record->hook == HOOK_COUNTER_SAMPLE && record->ticks < records.header.start_ticks + MS(100);
        stacks += record->hook == HOOK_STACK && record->ticks < records.header.start_ticks + MS(100);
        if (record->hook == HOOK_COUNTER_SAMPLE || record->hook == HOOK_STACK)
            assert_true(record->ticks <= records.header.start_ticks + MS(100));
    }
    assert_int_equal(samples, 300);
    assert_int_equal(stacks, 300);
    machine_shut_down(m);
}

TEST(repeats_of_stat_wait_for_no_inventory_and_no_list_of_images) {
    machine *m = BOOT(.inventory_ms = 2000);
    result *r;
    assert_ok(machine_stat(m, (stat_request){.runs = 3, .workload = {APP}}, NULL, &r));
    assert_int_equal(stand_in_now_ms(), 3 * APP_MS);
    assert_false(stand_in_last_stop().listed_images);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(the_closing_lists_are_kept_where_they_are_needed) {
    machine *m = BOOT(0);
    assert_ok(machine_record(m, (record_request){.presets = "cpu"}, (workload_request){APP}));
    assert_false(stand_in_last_stop().listed_images);
    assert_false(stand_in_last_stop().logged_inventory);
    result *r = machine_analyse(m, &info_analysis, NULL);
    assert_string_equal(table_get_named(r->tables.items[0], 0, "processor").text, "Simulated Intel");
    assert_string_equal(table_get_named(r->tables.items[0], 0, "computer").text, "SIMULATED");
    result_destroy(r);
    assert_ok(machine_record(m, (record_request){.presets = "io", .ring_mb = 1, .wants_inventory = true},
                             (workload_request){APP}));
    assert_true(stand_in_last_stop().listed_images);
    assert_true(stand_in_last_stop().listed_files);
    assert_true(stand_in_last_stop().logged_inventory);
    m->settings->events_lost = 1; /* It may have been an image's load. */
    assert_ok(machine_record(m, (record_request){.presets = "cpu"}, (workload_request){APP}));
    assert_true(stand_in_last_stop().listed_images);
    machine_shut_down(m);
}

TEST(a_ring_holds_what_came_before_ctrl_c) {
    machine *m = BOOT(SLOW, .interrupted_ms = 500);
    assert_ok(machine_record(m, (record_request){.sample = "cycles:30000", .ring_mb = 1}, (workload_request){0}));
    result *r = machine_analyse(m, &profile_analysis, NULL);
    assert_in_range(r->duration_s * 1000, 250, 330);
    record_list records = fixture_read_records(m->files, m->output);
    assert_int_equal(records.header.end_time - records.header.boot_time, MS(3600500));
    result_destroy(r);
    machine_shut_down(m);
}

TEST(a_process_that_exits_or_was_killed_is_cleared_up_as_quickly) {
    machine *m = BOOT(SLOW);
    for (int is_killed = 0; is_killed <= 1; is_killed++) {
        recorder *r;
        assert_ok(recorder_create_checked(os_host_get(), &(record_request){.buffer_kb = 16}, &r));
        assert_ok(recorder_start(r));
        if (is_killed) {
            findings found = {0};
            stand_in_become_new_process(false);
            doctor_examine(os_host_get(), true, &found);
            findings_free(&found);
        } else {
            stand_in_run_exit_guard();
        }
        stand_in_stop stop = stand_in_last_stop();
        assert_false(stop.was_measuring || stop.intervals_were_set || stop.logged_inventory);
        recorder_destroy(r);
    }
    machine_shut_down(m);
}

static double samples_named(machine *m, const char *function) {
    result *r = machine_analyse(m, &profile_analysis, OPTIONS("by=function", "process=server"));
    double samples = number_in(r, function, "Timer.samples");
    result_destroy(r);
    return samples;
}

TEST(precompiled_methods_are_listed_for_dotnet_but_not_for_all_of_dotnet_framework) {
    machine *m = BOOT(.server_is_precompiled = true);
    assert_ok(machine_record(m, (record_request){.presets = "cpu,dotnet"}, (workload_request){.duration_s = 0.1}));
    assert_near(samples_named(m, "Shop.Server.Serve"), 100);
    assert_int_equal(stand_in_last_stop().precompiled_methods_of_others, 0);
    /* Windows 8 cannot enable a provider for some processes only. */
    m->settings->build = 9200;
    assert_ok(
        machine_record(m, (record_request){.presets = "cpu,dotnet"}, (workload_request){SERVER, .duration_s = 0.1}));
    assert_false(warnings_have(&m->warnings, "rundown_failed"));
    assert_int_equal(stand_in_last_stop().precompiled_methods_of_others, 0);
    machine_shut_down(m);
}

TEST(a_program_that_exits_names_its_readytorun_code) {
    machine *m = BOOT(.server_is_precompiled = true, .server_exits_ms = 80);
    assert_ok(machine_record(m, (record_request){.presets = "cpu,dotnet"}, (workload_request){APP}));
    assert_near(samples_named(m, "Shop.Server.Serve"), 80);
    machine_shut_down(m);
}

TEST(a_running_javascript_program_gets_its_names_from_the_rundown) {
    machine *m = BOOT(0);
    assert_ok(machine_record(m, (record_request){.presets = "cpu,javascript"},
                             (workload_request){SERVER, .duration_s = 0.1}));
    assert_near(samples_named(m, "serve"), 100);
    m->settings->v8_lists_as_loads = true;
    assert_ok(machine_record(m, (record_request){.presets = "cpu,javascript"},
                             (workload_request){SERVER, .duration_s = 0.1}));
    assert_near(samples_named(m, "serve"), 100);
    machine_shut_down(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_trace_ends_at_the_moment_asked_for),
        cmocka_unit_test(what_is_logged_after_the_end_is_left_out_even_if_the_flags_stay_on),
        cmocka_unit_test(repeats_of_stat_wait_for_no_inventory_and_no_list_of_images),
        cmocka_unit_test(the_closing_lists_are_kept_where_they_are_needed),
        cmocka_unit_test(a_ring_holds_what_came_before_ctrl_c),
        cmocka_unit_test(a_process_that_exits_or_was_killed_is_cleared_up_as_quickly),
        cmocka_unit_test(precompiled_methods_are_listed_for_dotnet_but_not_for_all_of_dotnet_framework),
        cmocka_unit_test(a_program_that_exits_names_its_readytorun_code),
        cmocka_unit_test(a_running_javascript_program_gets_its_names_from_the_rundown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
