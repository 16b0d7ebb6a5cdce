/* The public calls, from inside a host program. */
#include "etwperf/record.h"
#include "fake_windows/stand_in/check.h"
#include "os/folder.h"

static etwperf_recording_options counting(const machine *m) {
    return (etwperf_recording_options){.struct_size = sizeof(etwperf_recording_options),
                                       .output = m->output,
                                       .count = "cycles,instructions",
                                       .sample = "Timer:1",
                                       .buffer_size_kb = 16};
}

TEST(sources_are_listed_and_found_by_any_name) {
    machine *m = BOOT(.kind = MACHINE_ARM);
    stand_in_set_interval("TotalIssues", 698400);
    etwperf_sources *sources;
    assert_ok(etwperf_sources_open(NULL, &sources));
    assert_int_equal(etwperf_sources_count(sources), 6);
    assert_int_equal(etwperf_sources_limit(sources), 5);
    assert_int_equal(etwperf_sources_at(sources, 0)->min_interval, 1221);
    assert_null(etwperf_sources_at(sources, 6));
    assert_int_equal(etwperf_sources_find(sources, "InstructionRetired")->interval, 698400);
    assert_null(etwperf_sources_find(sources, "LlcMisses"));
    etwperf_sources_close(sources);
    machine_shut_down(m);
}

TEST(a_recording_is_started_and_stopped) {
    machine *m = BOOT(0);
    etwperf_recording_options settings = counting(m);
    assert_ok(etwperf_recording_validate(&settings, NULL));
    assert_string_equal(stand_in_leftovers(), "");
    etwperf_recording *recording;
    assert_ok(etwperf_recording_start(&settings, &recording));
    assert_string_equal(etwperf_recording_warning_code(recording, 0), "interval_clamped");
    assert_int_equal(stand_in_interval("Timer"), 1221);
    stand_in_pass_ms(30);
    assert_ok(etwperf_recording_stop(recording));
    assert_int_equal(etwperf_recording_warning_count(recording), 1);
    assert_null(etwperf_recording_warning_message(recording, 1));
    assert_fails(etwperf_recording_stop(recording), ETWPERF_ERROR_USAGE, "stopped already");
    etwperf_recording_free(recording);
    result *r = machine_analyse(m, &counters_analysis, NULL);
    assert_near(number_in(r, "server.exe", "InstructionRetired"), 45e6);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(a_host_that_forgets_to_stop_leaves_nothing) {
    machine *m = BOOT(0);
    etwperf_recording_options settings = counting(m);
    etwperf_recording *recording;
    assert_ok(etwperf_recording_start(&settings, &recording));
    etwperf_recording_free(recording);
    assert_string_equal(stand_in_leftovers(), "");
    assert_int_equal(os_path_kind_of(m->output), OS_PATH_NOTHING);

    assert_ok(etwperf_recording_start(&settings, &recording));
    stand_in_pass_ms(10);
    stand_in_run_exit_guard();
    assert_string_equal(stand_in_leftovers(), "");
    /* A host that lives through its Ctrl-C still gets what was recorded until then. */
    assert_ok(etwperf_recording_stop(recording));
    assert_string_equal(etwperf_recording_warning_code(recording, 1), "session_stopped");
    etwperf_recording_free(recording);
    machine_shut_down(m);
}

TEST(options_are_checked_by_their_size) {
    struct {
        etwperf_recording_options known;
        uint64_t later;
    } settings = {.known = {.struct_size = sizeof settings}};
    machine *m = BOOT(0);
    settings.known.output = m->output;
    assert_ok(etwperf_recording_validate(&settings.known, NULL));
    settings.later = 1;
    assert_fails(etwperf_recording_validate(&settings.known, NULL), ETWPERF_ERROR_USAGE, "does not know");
    settings.known.struct_size = 0;
    etwperf_recording *recording;
    assert_fails(etwperf_recording_start(&settings.known, &recording), ETWPERF_ERROR_USAGE, "struct_size");
    assert_null(recording);
    assert_fails(etwperf_recording_validate(NULL, NULL), ETWPERF_ERROR_USAGE, "NULL");
    machine_shut_down(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sources_are_listed_and_found_by_any_name),
        cmocka_unit_test(a_recording_is_started_and_stopped),
        cmocka_unit_test(a_host_that_forgets_to_stop_leaves_nothing),
        cmocka_unit_test(options_are_checked_by_their_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
