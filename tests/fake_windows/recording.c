/* Traces recorded on the stand-in give the counts that it is known to make. */
#include "events/describe/describe.h"
#include "events/providers.h"
#include "fake_windows/stand_in/check.h"
#include "measure/doctor/doctor.h"
#include "os/folder.h"

#define RECORD(m, ...) machine_record(m, (record_request){__VA_ARGS__}, (workload_request){APP})

TEST(counts_come_back_exactly_on_intel_amd_and_arm) {
    static const struct {
        machine_kind kind;
        const char *instructions;
    } machines[] = {
        {MACHINE_INTEL, "InstructionRetired"}, {MACHINE_AMD, "InstructionRetired"}, {MACHINE_ARM, "TotalIssues"}};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        machine *m = BOOT(.kind = machines[i].kind, .exit_status = 7);
        assert_ok(RECORD(m, .count = "cycles,instructions,branch-misses"));
        assert_int_equal(m->status, 7);
        assert_int_equal(m->warnings.list.count, 0);
        result *r = machine_analyse(m, &counters_analysis, NULL);
        assert_near(number_in(r, "app.exe", "TotalCycles"), 300e6);
        assert_near(number_in(r, "app.exe", machines[i].instructions), 600e6);
        assert_near(number_in(r, "app.exe", "BranchMispredictions"), 2.4e6);
        assert_near(number_in(r, "helper.exe", "ipc"), 1);
        /* It never switches by itself. */
        assert_near(number_in(r, "server.exe", "TotalCycles"), 300e6);
        assert_int_equal(r->warnings.list.count, 0);
        result_destroy(r);
        machine_shut_down(m);
    }
}

static bool always(void *context) {
    (void)context;
    return true;
}

TEST(a_merge_cannot_be_cancelled) {
    machine *m = BOOT(0);
    recorder *r;
    assert_ok(recorder_create_checked(os_host_get(), &(record_request){.count = "cycles"}, &r));
    assert_ok(recorder_start(r));
    uint32_t tid;
    assert_ok(os_host_get()->run_known_loop(10000000, &tid));
    assert_ok(recorder_stop(r, false));
    assert_ok(recorder_merge(r, &(progress){.is_cancelled = always}));
    assert_int_equal(os_path_kind_of(r->trace_path), OS_PATH_FILE);
    recorder_destroy(r);
    machine_shut_down(m);
}

TEST(samples_get_function_names_once_the_program_is_gone) {
    machine *m = BOOT(0);
    assert_ok(RECORD(m, .sample = "cycles:1000000,instructions:3000000", .stacks = true));
    os_file_remove(stand_in_app_path());
    result *r = machine_analyse(m, &profile_analysis, OPTIONS("by=function", "process=app"));
    assert_near(number_in(r, "hot_loop", "TotalCycles.samples"), 75 * 3);
    assert_near(number_in(r, "parse_input", "InstructionRetired.events"), 25 * 6e6);
    assert_near(number_in(r, "hot_loop", "ipc"), 2);
    assert_near(number_in(r, "main", "TotalCycles.total"), 100 * 3);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(the_default_falls_back_on_timer_with_a_note) {
    static const machine_kind kinds[] = {MACHINE_VIRTUAL, MACHINE_OLD_AMD};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        machine *m = BOOT(.kind = kinds[i]);
        assert_ok(RECORD(m, 0));
        assert_contains(m->warnings.list.items[0].message, "so Timer is sampled and there will be no IPC");
        result *r = machine_analyse(m, &profile_analysis, OPTIONS("by=function", "process=app"));
        assert_near(number_in(r, "hot_loop", "Timer.samples"), 75);
        assert_near(number_in(r, "main", "Timer.total"), 100);
        result_destroy(r);
        machine_shut_down(m);
    }
}

TEST(counting_sampling_and_the_timer_work_together_on_an_early_windows_10) {
    machine *m = BOOT(.build = 14393);
    assert_ok(RECORD(m, .count = "cycles", .sample = "branch-misses:6000,Timer:500us"));
    result *r = machine_analyse(m, &profile_analysis, NULL);
    assert_near(number_in(r, "app.exe", "Timer.samples"), 200);
    assert_near(number_in(r, "app.exe", "BranchMispredictions.samples"), 400);
    result_destroy(r);
    assert_fails(RECORD(m, .count = "cycles,instructions,branches,branch-misses,cache-misses"), ETWPERF_ERROR_USAGE,
                 "at most 4 fit at once");
    machine_shut_down(m);
}

TEST(a_hybrid_machine_shows_ipc_by_kind_of_core_and_pins_to_one) {
    machine *m = BOOT(.kind = MACHINE_HYBRID);
    assert_ok(RECORD(m, .count = "cycles,instructions"));
    result *r = machine_analyse(m, &counters_analysis, OPTIONS("process=app,helper"));
    assert_near(number_in(r, "P-core", "ipc"), 2);
    assert_near(number_in(r, "E-core", "ipc"), 1);
    result_destroy(r);
    assert_ok(machine_record(m, (record_request){0}, (workload_request){APP, .cpus = "e"}));
    r = machine_analyse(m, &profile_analysis, OPTIONS("process=app"));
    assert_int_equal(r->tables.items[0]->row_count, 1);
    assert_near(number_in(r, "E-core", "TotalCycles.samples"), 149); /* 300,000,000 / 2,000,003 */
    result_destroy(r);
    machine_shut_down(m);
}

TEST(the_wakeups_preset_gives_what_wakeups_needs) {
    machine *m = BOOT(0);
    assert_ok(RECORD(m, .presets = "wakeups"));
    result *r = machine_analyse(m, &wakeups_analysis, OPTIONS("by=process,waker", "process=app"));
    assert_near(number_in(r, "[DPC]", "wakeups"), 1);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(a_running_dotnet_program_gets_its_method_names_from_the_rundown) {
    machine *m = BOOT(0);
    assert_ok(machine_record(m, (record_request){.presets = "cpu,dotnet"},
                             (workload_request){.processes = {(const char *[]){"SERVER"}, 1}, .duration_s = 0.2}));
    result *r = machine_analyse(m, &profile_analysis, OPTIONS("by=function", "process=server"));
    assert_near(number_in(r, "Shop.Server.Serve", "Timer.samples"), 200);
    assert_near(r->duration_s, 0.2); /* The rundown took a second more. */
    result_destroy(r);
    machine_shut_down(m);
}

TEST(recording_ends_when_the_watched_program_exits) {
    machine *m = BOOT(.server_exits_ms = 300);
    assert_ok(machine_record(m, (record_request){.count = "cycles"},
                             (workload_request){.processes = {(const char *[]){"700"}, 1}}));
    result *r = machine_analyse(m, &counters_analysis, NULL);
    assert_near(number_in(r, "server.exe", "TotalCycles"), 900e6);
    result_destroy(r);
    machine_shut_down(m);
}

/* The fields of the installed provider's events, as JSON. */
static const char *provider_events(machine *m) {
    record_list records = fixture_read_records(m->files, m->output);
    event_catalog *catalog;
    assert_ok(event_catalog_create(&catalog));
    buffer found = {0};
    for (const etl_record *record = records.items; record < records.items + records.count; record++) {
        if (record->hook == HOOK_NONE && event_is_description(record))
            assert_ok(event_catalog_learn(catalog, record));
        else if (text_equal(event_name_of(catalog, record).provider, STAND_IN_PROVIDER))
            event_append_fields_json(catalog, record, &found);
    }
    const char *text = arena_strdup(&m->files->memory, buffer_text(&found));
    buffer_free(&found);
    event_catalog_destroy(catalog);
    return text;
}

TEST(a_providers_events_land_in_the_trace_with_their_description) {
    machine *m = BOOT(0);
    /* The event has level 4 and keyword 0x10, so neither of these alone would get it. */
    assert_ok(RECORD(m, .providers = "contoso-storage:4:0x1,c0417050-1234-4321-0102-030405060708:2:0x10"));
    assert_string_equal(provider_events(m), "{\"Size\":4096}");
    assert_ok(RECORD(m, .providers = STAND_IN_PROVIDER ":warning"));
    assert_string_equal(provider_events(m), "");
    assert_ok(RECORD(m, .providers = "Contoso-Storag"));
    assert_contains(warning_text(&m->warnings, "provider_not_installed"), "did you mean 'Contoso-Storage'");
    machine_shut_down(m);
}

TEST(another_sessions_full_buffers_cost_us_no_events) {
    machine *m = BOOT(.other_session_is_full = true);
    assert_ok(RECORD(m, .providers = STAND_IN_PROVIDER));
    assert_string_equal(provider_events(m), "{\"Size\":4096}");
    /* Windows 8 has no such mode. */
    m->settings->build = 9200;
    m->settings->other_session_is_full = false;
    assert_ok(RECORD(m, .providers = STAND_IN_PROVIDER));
    machine_shut_down(m);
}

TEST(another_profilers_timer_keeps_its_interval_unless_one_is_named) {
    machine *m = BOOT(0);
    stand_in_start_other_profiler("PerfView", 5000);
    assert_ok(RECORD(m, .presets = "cpu"));
    assert_string_equal(warning_text(&m->warnings, "interval_shared"),
                        "session 'PerfView' samples Timer too, so its interval of 5,000 is kept");
    result *r = machine_analyse(m, &profile_analysis, NULL);
    assert_near(number_in(r, "app.exe", "Timer.samples"), 200);
    result_destroy(r);
    assert_ok(RECORD(m, .sample = "Timer:2ms"));
    assert_contains(warning_text(&m->warnings, "interval_shared"),
                    "goes from 5,000 to 20,000 for that session as well");
    r = machine_analyse(m, &profile_analysis, NULL);
    assert_near(number_in(r, "app.exe", "Timer.samples"), 50);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(a_full_file_is_a_warning_and_keeps_what_it_has) {
    machine *m = BOOT(0);
    assert_ok(machine_record(m, (record_request){.sample = "cycles:30000", .max_size_mb = 1}, (workload_request){0}));
    assert_contains(warning_text(&m->warnings, "size_limit"), "limit of 1 MB");
    result *r = machine_analyse(m, &profile_analysis, NULL);
    assert_in_range(number_in(r, "server.exe", "TotalCycles.samples"), 30000, 34000); /* Of 32 bytes each. */
    result_destroy(r);
    machine_shut_down(m);
}

TEST(a_ring_keeps_the_last_part_and_says_how_long_that_is) {
    machine *m = BOOT(0);
    assert_ok(machine_record(m, (record_request){.sample = "cycles:30000", .ring_mb = 1},
                             (workload_request){.duration_s = 1}));
    assert_contains(warning_text(&m->warnings, "ring_wrapped"), "s of 1.000");
    assert_false(warnings_have(&m->warnings, "size_limit"));
    record_list records = fixture_read_records(m->files, m->output);
    for (size_t i = 1; i < records.count; i++)
        assert_true(records.items[i].ticks >= records.items[i - 1].ticks);
    result *r = machine_analyse(m, &profile_analysis, NULL);
    assert_in_range(r->duration_s * 1000, 250, 330);
    assert_near(number_in(r, "server.exe", "TotalCycles.events") / r->duration_s, 3e9);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(a_ring_names_a_program_whose_start_it_lost) {
    machine *m = BOOT(.app_ms = 500);
    assert_ok(RECORD(m, .sample = "cycles:30000", .count = "instructions", .ring_mb = 1));
    result *r = machine_analyse(m, &profile_analysis, OPTIONS("by=function", "process=app"));
    assert_in_range(number_in(r, "hot_loop", "TotalCycles.samples"), 10000, 13000); /* 3/8 of what 1 MB holds. */
    result_destroy(r);
    machine_shut_down(m);
}

TEST(lost_events_name_the_settings_to_change) {
    machine *m = BOOT(.events_lost = 1200);
    assert_ok(RECORD(m, .sample = "cycles:1000000", .stacks = true, .buffers = 50));
    assert_string_equal(warning_text(&m->warnings, "events_lost"),
                        "Windows lost 1,200 events and 0 buffers, so the numbers are too low; sample less often "
                        "(--sample TotalCycles:2000001), leave out stacks, or give it more memory (--buffers 100)");
    assert_int_equal(fixture_read_records(m->files, m->output).header.events_lost, 1200);
    machine_shut_down(m);
}

TEST(samples_are_weighed_by_the_interval_that_windows_took) {
    machine *m = BOOT(.interval_rounded = 4);
    assert_ok(RECORD(m, .sample = "cycles:1000003"));
    assert_contains(warning_text(&m->warnings, "interval_clamped"), "1,000,000, not 1,000,003");
    result *r = machine_analyse(m, &profile_analysis, NULL);
    assert_near(number_in(r, "app.exe", "TotalCycles.events"), 300e6);
    result_destroy(r);
    machine_shut_down(m);
}

TEST(a_program_that_was_replaced_gets_no_identity) {
    machine *m = BOOT(0);
    size_t size;
    uint8_t *program = fixture_read_file(m->files, stand_in_app_path(), &size);
    program[0x40 + 24 + 64] ^= 1; /* Its checksum. */
    fixture_write_file(m->files, "app.exe", program, size);
    assert_ok(RECORD(m, .presets = "cpu"));
    assert_contains(warning_text(&m->warnings, "image_unidentified"), "app.exe");
    record_list records = fixture_read_records(m->files, m->output);
    for (size_t i = 0; i < records.count; i++)
        assert_false(etl_record_is_from(&records.items[i], &(guid)PROVIDER_IMAGE_ID));
    machine_shut_down(m);
}

TEST(no_data_is_a_failure_that_leaves_the_old_trace) {
    machine *m = BOOT(.writes_no_file = true);
    fixture_write_file(m->files, "out.etl", "old", 3);
    assert_fails(RECORD(m, 0), ETWPERF_ERROR_NO_DATA, "ETW accepted the calls but gave no data");
    *m->settings = (stand_in_settings){.build = 22631, .free_mb = 9999, .app_ms = 100, .counters_stay_zero = true};
    assert_fails(RECORD(m, .count = "cycles"), ETWPERF_ERROR_NO_DATA, "gave no counts of TotalCycles");
    assert_fails(RECORD(m, 0), ETWPERF_ERROR_NO_DATA, "gave no samples of TotalCycles");
    assert_int_equal(machine_remove_raw_files(m), 2);
    assert_string_equal(scratch_text(m->files, m->output), "old");
    m->settings->counters_stay_zero = false;
    assert_ok(RECORD(m, .count = "cycles,LbrInserts"));
    assert_contains(warning_text(&m->warnings, "counter_silent"), "LbrInserts stayed at 0");
    machine_shut_down(m);
}

TEST(a_failed_merge_keeps_the_raw_file) {
    machine *m = BOOT(.writes_garbage = true);
    assert_fails(RECORD(m, 0), ETWPERF_ERROR_INPUT, "the raw trace is kept as");
    assert_int_equal(os_path_kind_of(m->output), OS_PATH_NOTHING);
    assert_int_equal(machine_remove_raw_files(m), 1);
    machine_shut_down(m);
}

TEST(a_nearly_full_disk_lowers_only_the_default_limit) {
    machine *m = BOOT(.free_mb = 1200);
    assert_ok(RECORD(m, 0));
    assert_contains(warning_text(&m->warnings, "disk_space"), "limited to 500 MB");
    assert_fails(RECORD(m, .max_size_mb = 501), ETWPERF_ERROR_SYSTEM, "has 1,200 MB free");
    machine_shut_down(m);
}

/* A line for each finding: "status check: text -> remedy". */
static const char *examine(machine *m, bool self_tests) {
    static const char *const statuses[] = {"ok", "note", "problem"};
    findings found = {0};
    if (doctor_examine(os_host_get(), false, &found) && self_tests)
        doctor_self_test(os_host_get(), &found);
    buffer text = {0};
    for (const finding *f = found.list.items; f < found.list.items + found.list.count; f++)
        buffer_printf(&text, "%s %s: %s -> %s\n", statuses[f->status], f->check, f->text, f->remedy ? f->remedy : "");
    const char *kept = arena_strdup(&m->files->memory, buffer_text(&text));
    buffer_free(&text);
    findings_free(&found);
    return kept;
}

TEST(the_self_test_passes_only_where_the_counts_are_right) {
    machine *m = BOOT(0);
    const char *report = examine(m, true);
    assert_contains(report, "ok counting: 2,000,000,000 instructions");
    assert_contains(report, "ok counting: 1,000,000,000 branches");
    assert_contains(report, "ok timer: 400 Timer samples");
    assert_null(strstr(report, "problem"));
    m->settings->overcounts = true;
    report = examine(m, true);
    assert_contains(report, "problem counting: 2,400,000,000 instructions, where 2,000,000,000 were due");
    assert_contains(report, "problem sampling");
    machine_shut_down(m);
}

TEST(the_doctor_names_each_obstacle_with_its_remedy) {
    machine *m = BOOT(.counters_of_drivers = 1);
    stand_in_start_other_tool("WPR_initiated", "TotalCycles", NULL, true);
    stand_in_set_interval("Timer", 1221);
    const char *report = examine(m, false);
    assert_contains(report, "note holders: session 'WPR_initiated' counts TotalCycles and samples counters -> ");
    assert_contains(report, "logman stop \"WPR_initiated\" -ets");
    assert_contains(report, "2 of 9 counters held, by owner 'Etwp' for TotalCycles, owner 'VTun'");
    assert_contains(report, "Timer's interval is 1221");
    m->settings->is_not_elevated = true;
    assert_contains(examine(m, true), "Run as administrator");
    machine_shut_down(m);

    m = BOOT(.kind = MACHINE_VIRTUAL, .build = 17763);
    report = examine(m, true);
    assert_contains(report, "note hypervisor: Microsoft Hv, which hides the counters");
    assert_contains(report, "does not tell who holds the counters");
    assert_contains(report, "ok timer");
    machine_shut_down(m);
}

TEST(the_self_test_does_not_hold_translated_code_to_its_length) {
    machine *m = BOOT(.kind = MACHINE_ARM, .is_translated = true);
    const char *report = examine(m, true);
    assert_null(strstr(report, "problem"));
    assert_contains(report, "note counting: 6,000,000,000 instructions, which cannot be checked");
    assert_contains(report, "where 6,000,000,000 were due");
    assert_contains(report, "Use the ARM64 build");
    m->settings->is_translated = false;
    assert_contains(examine(m, true), "ok counting: 2,000,000,000 instructions");
    machine_shut_down(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_come_back_exactly_on_intel_amd_and_arm),
        cmocka_unit_test(a_merge_cannot_be_cancelled),
        cmocka_unit_test(samples_get_function_names_once_the_program_is_gone),
        cmocka_unit_test(the_default_falls_back_on_timer_with_a_note),
        cmocka_unit_test(counting_sampling_and_the_timer_work_together_on_an_early_windows_10),
        cmocka_unit_test(a_hybrid_machine_shows_ipc_by_kind_of_core_and_pins_to_one),
        cmocka_unit_test(the_wakeups_preset_gives_what_wakeups_needs),
        cmocka_unit_test(a_running_dotnet_program_gets_its_method_names_from_the_rundown),
        cmocka_unit_test(recording_ends_when_the_watched_program_exits),
        cmocka_unit_test(a_providers_events_land_in_the_trace_with_their_description),
        cmocka_unit_test(another_sessions_full_buffers_cost_us_no_events),
        cmocka_unit_test(another_profilers_timer_keeps_its_interval_unless_one_is_named),
        cmocka_unit_test(a_full_file_is_a_warning_and_keeps_what_it_has),
        cmocka_unit_test(a_ring_keeps_the_last_part_and_says_how_long_that_is),
        cmocka_unit_test(a_ring_names_a_program_whose_start_it_lost),
        cmocka_unit_test(lost_events_name_the_settings_to_change),
        cmocka_unit_test(samples_are_weighed_by_the_interval_that_windows_took),
        cmocka_unit_test(a_program_that_was_replaced_gets_no_identity),
        cmocka_unit_test(no_data_is_a_failure_that_leaves_the_old_trace),
        cmocka_unit_test(a_failed_merge_keeps_the_raw_file),
        cmocka_unit_test(a_nearly_full_disk_lowers_only_the_default_limit),
        cmocka_unit_test(the_self_test_passes_only_where_the_counts_are_right),
        cmocka_unit_test(the_doctor_names_each_obstacle_with_its_remedy),
        cmocka_unit_test(the_self_test_does_not_hold_translated_code_to_its_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
