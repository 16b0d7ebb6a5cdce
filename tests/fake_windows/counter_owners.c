/* Windows skips a sampled source that gets no counter, and says nothing. */
#include "fake_windows/stand_in/check.h"

#define RECORD(m, ...) machine_record(m, (record_request){__VA_ARGS__}, (workload_request){APP})

TEST(a_source_without_a_counter_is_refused_before_the_command_runs) {
    machine *m = BOOT(.counters_of_drivers = 3);
    etwperf_error *error = RECORD(m, .presets = "ipc");
    assert_contains(error->message, "owner 'KPrf' for TotalCycles, owner 'VTun'");
    assert_null(strstr(error->message, "virtual"));
    assert_fails(error, ETWPERF_ERROR_SYSTEM, "no counter is free for InstructionRetired, so");
    assert_int_equal(stand_in_now_ms(), 0);
    assert_ok(RECORD(m, .sample = "cycles,InstructionsRetiredFixed"));
    assert_int_equal(m->warnings.list.count, 0);
    machine_shut_down(m);
}

TEST(each_kind_of_core_is_checked) {
    machine *m = BOOT(.kind = MACHINE_HYBRID, .counters_of_drivers = 4, .drivers_spare_p_cores = true);
    assert_fails(RECORD(m, .presets = "ipc"), ETWPERF_ERROR_SYSTEM,
                 "no counter is free for TotalCycles, InstructionRetired on each E-core, so");
    machine_shut_down(m);
}

TEST(owners_that_name_no_source_are_counted) {
    machine *m = BOOT(.owners_lack_sources = true);
    assert_ok(RECORD(m, .presets = "ipc,branches"));
    m->settings->counters_of_drivers = 1;
    assert_fails(RECORD(m, .presets = "ipc,branches"), ETWPERF_ERROR_SYSTEM, "no counter is free for 1 of ");
    machine_shut_down(m);
}

/* That could also be a Windows that does not list those who sample, so only the trace can tell. */
TEST(where_no_source_shows_an_owner_the_recording_goes_ahead_with_a_warning) {
    machine *m = BOOT(.counters_of_drivers = 4);
    etwperf_error *error = RECORD(m, .presets = "ipc");
    assert_contains(warning_text(&m->warnings, "counter_busy"), "4 of 9 counters held, by owner 'VTun'");
    assert_null(strstr(error->message, "virtual"));
    assert_fails(error, ETWPERF_ERROR_NO_DATA, "no samples of TotalCycles, as happens when no counter is free");
    assert_int_equal(machine_remove_raw_files(m), 1);
    machine_shut_down(m);
}

TEST(a_windows_that_does_not_tell_owners_gets_no_blame_for_a_hypervisor_that_is_not_there) {
    machine *m = BOOT(.counters_of_drivers = 3, .build = 17763);
    etwperf_error *error = RECORD(m, .presets = "ipc");
    assert_null(strstr(error->message, "virtual"));
    assert_fails(error, ETWPERF_ERROR_NO_DATA, "no samples of InstructionRetired, as happens when no counter is free");
    assert_int_equal(machine_remove_raw_files(m), 1);
    machine_shut_down(m);
}

TEST(the_cache_preset_gives_a_miss_rate_on_intel_and_amd) {
    static const struct {
        machine_kind kind;
        const char *metric;
    } machines[] = {
        {MACHINE_INTEL, "llc_miss_pct"}, {MACHINE_AMD, "dcache_miss_pct"}, {MACHINE_ARM, "dcache_miss_pct"}};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        machine *m = BOOT(.kind = machines[i].kind, .app_ms = 1000);
        assert_ok(RECORD(m, .presets = "cache"));
        result *r = machine_analyse(m, &profile_analysis, NULL);
        assert_in_range(100 * number_in(r, "app.exe", machines[i].metric), 980, 1020);
        result_destroy(r);
        machine_shut_down(m);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_source_without_a_counter_is_refused_before_the_command_runs),
        cmocka_unit_test(each_kind_of_core_is_checked),
        cmocka_unit_test(owners_that_name_no_source_are_counted),
        cmocka_unit_test(where_no_source_shows_an_owner_the_recording_goes_ahead_with_a_warning),
        cmocka_unit_test(a_windows_that_does_not_tell_owners_gets_no_blame_for_a_hypervisor_that_is_not_there),
        cmocka_unit_test(the_cache_preset_gives_a_miss_rate_on_intel_and_amd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
