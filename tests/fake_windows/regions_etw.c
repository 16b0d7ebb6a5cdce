/* Regions on the simulated Windows machine, through the public API. There, a call holds 1 ms of overhead: the part of
 * its second marker that comes before the system call. */
#include "fake_windows/stand_in/check.h"
#include "fake_windows/stand_in/world.h"
#include "support/region_result.h"

static etwperf_regions *open_regions(const char *counters) {
    etwperf_regions *regions;
    assert_ok(etwperf_regions_open(counters, OPTIONS("buffer-size=16"), &regions));
    return regions;
}

static void work_in(etwperf_regions *regions, const char *name, uint32_t ms, uint64_t operations) {
    assert_ok(etwperf_region_begin(regions, name));
    stand_in_work_ms(ms);
    assert_ok(etwperf_region_end(regions, name, operations));
}

static const char *method_of(const etwperf_result *r) {
    return etwperf_cell_text(etwperf_result_table(r, "run"), 0, "method");
}

static void end_test(machine *m, etwperf_result *r) {
    etwperf_result_free(r);
    assert_false(world.is_profiled);
    assert_false(world.provider_is_registered);
    machine_shut_down(m);
}

TEST(known_counts_come_back_per_region) {
    machine *m = BOOT(0);
    etwperf_regions *regions = open_regions(NULL);
    work_in(regions, "parse", 19, 1000);
    stand_in_work_ms(7);
    work_in(regions, "draw", 49, 10);
    work_in(regions, "parse", 39, 1000);
    etwperf_result *r = regions_finish(regions);
    assert_int_equal(etwperf_result_warning_count(r), 0);
    assert_string_equal(method_of(r), "ETW");
    assert_near(region_number(r, "parse", "calls"), 2);
    assert_near(region_number(r, "parse", "operations"), 2000);
    assert_near(region_number(r, "parse", "time_ns"), 60e6);
    assert_near(region_number(r, "parse", "TotalCycles"), 180e6);
    assert_near(region_number(r, "parse", "InstructionRetired.per_op"), 180e3);
    /* 20 and 40 have a mean of 30 and a deviation of the root of 200. */
    assert_near(region_number(r, "parse", "TotalCycles.per_op.spread_pct"), 100 * sqrt(200) / 30);
    assert_near(region_number(r, "draw", "BranchMispredictions"), 50 * 6e6 / 5 / 50);
    assert_true(isnan(region_number(r, "draw", "TotalCycles.per_op.spread_pct")));
    assert_near(region_number(r, "draw", "ipc"), 2);
    assert_near(region_number(r, "draw", "ghz"), 3);
    assert_near(region_number(r, "draw", "branch_miss_pct"), 2);
    assert_near(keyed_number(r, "overhead", "TotalCycles", "least"), CYCLES_PER_MS);
    assert_near(keyed_number(r, "overhead", "time_ns", "mean"), 1e6);
    end_test(m, r);
}

TEST(a_region_follows_its_thread_and_no_other) {
    machine *m = BOOT(0);
    etwperf_regions *regions = open_regions("cycles,instructions");
    assert_ok(etwperf_region_begin(regions, "moving"));
    stand_in_work_ms(10);
    stand_in_sleep_ms(30, 1); /* That is the CPU of server.exe. */
    stand_in_work_ms(10);
    stand_in_system_call(4);
    stand_in_sleep_ms(20, 3);
    stand_in_work_ms(10);
    stand_in_sleep_ms(0, 0); /* It arrives on a lower CPU in the tick in which it leaves. */
    stand_in_work_ms(5);
    assert_ok(etwperf_region_end(regions, "moving", 4));
    etwperf_result *r = regions_finish(regions);
    assert_near(region_number(r, "moving", "time_ns"), 90e6);
    assert_near(region_number(r, "moving", "cpu_time_ns"), 40e6);
    assert_near(region_number(r, "moving", "switches"), 3);
    assert_near(region_number(r, "moving", "instructions.per_op"), 10.0 * APP_INSTRUCTIONS_PER_MS);
    end_test(m, r);
}

TEST(an_outer_region_holds_the_inner_but_not_its_logging) {
    machine *m = BOOT(.kind = MACHINE_ARM);
    etwperf_regions *regions = open_regions("cycles,InstructionRetired");
    assert_ok(etwperf_region_begin(regions, "outer"));
    stand_in_work_ms(10);
    work_in(regions, "inner", 4, 1);
    assert_ok(etwperf_region_end(regions, "outer", 1));
    etwperf_result *r = regions_finish(regions);
    assert_near(region_number(r, "inner", "cycles"), 5 * CYCLES_PER_MS);
    assert_near(region_number(r, "outer", "InstructionRetired"), (10 + 4 + 3) * APP_INSTRUCTIONS_PER_MS);
    assert_contains(result_warning(r, "overhead_large"), "'inner': measuring is about 20.0%");
    end_test(m, r);
}

/* The second of three calls has a sleep and a system call, and loses one record. */
static void assert_loss(uint16_t hook, unsigned spared, bool spoils_call) {
    machine *m = BOOT(0);
    etwperf_regions *regions = open_regions("cycles");
    work_in(regions, "job", 9, 1);
    stand_in_lose_record(hook, spared);
    assert_ok(etwperf_region_begin(regions, "job"));
    stand_in_work_ms(3);
    stand_in_sleep_ms(5, 1);
    stand_in_work_ms(3);
    stand_in_system_call(3);
    assert_ok(etwperf_region_end(regions, "job", 1));
    work_in(regions, "job", 9, 1);
    etwperf_result *r = regions_finish(regions);
    assert_near(region_number(r, "job", "calls"), spoils_call ? 2 : 3);
    assert_near(region_number(r, "job", "calls_left_out"), spoils_call);
    assert_near(region_number(r, "job", "cycles.per_op"), 10 * CYCLES_PER_MS);
    assert_string_equal(result_warning(r, "calls_left_out"),
                        spoils_call ? "'job': 1 of 3 calls left out for lack of a record" : "");
    assert_contains(result_warning(r, "events_lost"), "Windows lost 1 event");
    end_test(m, r);
}

TEST(a_call_that_lost_a_record_is_left_out) {
    for (unsigned spared = 0; spared < 2; spared++) {
        assert_loss(HOOK_NONE, spared, true);
        assert_loss(HOOK_SWITCH, spared, true);
    }
    /* Of the three system calls, only the first's exit and the last's entry are needed. */
    for (unsigned spared = 0; spared < 3; spared++) {
        assert_loss(HOOK_SYSCALL_EXIT, spared, spared == 0);
        assert_loss(HOOK_SYSCALL_ENTRY, spared, spared == 2);
    }
}

TEST(calls_after_the_session_has_ended_are_left_out) {
    machine *m = BOOT(0);
    etwperf_regions *regions = open_regions("cycles");
    work_in(regions, "early", 19, 1);
    stand_in_stop_session(NULL);
    work_in(regions, "late", 19, 1);
    etwperf_result *r = regions_finish(regions);
    assert_near(region_number(r, "early", "cycles"), 20 * CYCLES_PER_MS);
    assert_near(region_number(r, "late", "calls_left_out"), 1);
    assert_true(isnan(region_number(r, "late", "cycles")));
    assert_contains(result_warning(r, "session_stopped"), "max-size");
    end_test(m, r);
}

TEST(a_counter_that_the_machine_lacks_is_null) {
    machine *m = BOOT(.kind = MACHINE_ARM);
    etwperf_regions *regions = open_regions("cache-misses,page-faults,cycles,cs,TotalCycles");
    work_in(regions, "job", 19, 1);
    etwperf_result *r = regions_finish(regions);
    assert_true(isnan(region_number(r, "job", "cache-misses")));
    assert_true(isnan(region_number(r, "job", "page-faults.per_op")));
    assert_near(region_number(r, "job", "cycles"), 20 * CYCLES_PER_MS);
    assert_near(region_number(r, "job", "TotalCycles"), 20 * CYCLES_PER_MS);
    assert_contains(result_warning(r, "not_on_this_machine"), "cache-misses");
    end_test(m, r);
}

static void assert_falls_back(machine *m, const char *code, const char *words) {
    etwperf_regions *regions = open_regions("cycles,instructions");
    assert_ok(etwperf_region_begin(regions, "job"));
    stand_in_work_ms(6);
    stand_in_sleep_ms(20, 2);
    stand_in_work_ms(4);
    assert_ok(etwperf_region_end(regions, "job", 5));
    etwperf_result *r = regions_finish(regions);
    assert_string_equal(method_of(r), "EnableThreadProfiling");
    assert_near(region_number(r, "job", "cycles.per_op"), 2 * CYCLES_PER_MS);
    assert_near(region_number(r, "job", "switches"), 1);
    assert_near(region_number(r, "job", "time_ns"), 30e6);
    assert_true(isnan(region_number(r, "job", "instructions")));
    assert_contains(result_warning(r, code), words);
    assert_contains(result_warning(r, "thread_profiling"), "only cycles and switches");
    end_test(m, r);
}

TEST(without_etw_counters_it_falls_back_on_thread_profiling) {
    assert_falls_back(BOOT(.is_not_elevated = true), "not_elevated", "Run as administrator");
    assert_falls_back(BOOT(.kind = MACHINE_VIRTUAL), "no_counters", "hypervisor");
    assert_falls_back(BOOT(.failing_class = ETW_INFO_COUNTED_SOURCES), "not_counted", "cannot get the counters");
}

static void assert_only_timed(machine *m) {
    etwperf_regions *regions = open_regions("cycles");
    work_in(regions, "job", 1000, 1000);
    etwperf_result *r = regions_finish(regions);
    assert_string_equal(method_of(r), "clock");
    assert_in_range(region_number(r, "job", "time_ns.per_op"), 1000000, 1002000);
    assert_true(isnan(region_number(r, "job", "cycles")));
    assert_contains(result_warning(r, "times_only"), "only timed");
    end_test(m, r);
}

TEST(where_nothing_can_be_counted_the_times_remain) {
    assert_only_timed(BOOT(.is_not_elevated = true, .lacks_thread_profiling = true));
    assert_only_timed(BOOT(.counters_stay_zero = true));
    assert_only_timed(BOOT(.writes_no_file = true));
    assert_only_timed(BOOT(.writes_garbage = true));
}

TEST(validation_names_every_problem_at_once) {
    machine *m = BOOT(.is_not_elevated = true);
    etwperf_error *error = etwperf_regions_validate(
        "cyles,L1-dcache-loads,cycles,instructions,branches,branch-misses,LLCReference,LLCMisses,LbrInserts,ref-cycles",
        NULL);
    static const char *const problems[] = {"4 problems", "unknown counter 'cyles'", "no counter for 'L1-dcache-loads'",
                                           "measure them in several runs", "Run as administrator"};
    for (size_t i = 0; i < COUNT_OF(problems); i++)
        assert_contains(etwperf_error_message(error), problems[i]);
    etwperf_error_free(error);
    etwperf_regions *regions;
    assert_fails(etwperf_regions_open("cycles", OPTIONS("strict"), &regions), ETWPERF_ERROR_SYSTEM, "administrator");
    m->settings->is_not_elevated = false;
    assert_ok(etwperf_regions_validate("cycles", NULL));
    assert_fails(etwperf_regions_open("cyles", NULL, &regions), ETWPERF_ERROR_USAGE, "the nearest are cycles");
    assert_null(regions);
    end_test(m, NULL);
}

TEST(a_host_that_never_finishes_leaves_nothing) {
    machine *m = BOOT(0);
    etwperf_regions *regions = open_regions("cycles");
    assert_ok(etwperf_region_begin(regions, "job"));
    assert_string_not_equal(stand_in_leftovers(), "");
    stand_in_run_exit_guard();
    world.provider_is_registered = false; /* That goes with its process. */
    assert_string_equal(stand_in_leftovers(), "");
    etwperf_regions_free(regions);

    regions = open_regions("cycles");
    assert_ok(etwperf_region_begin(regions, "job"));
    etwperf_regions_free(regions);
    end_test(m, NULL);
}

/* Returns how many calls the product made. Over 400 of them, just before the finish, write markers. */
static unsigned run_with_failure(unsigned failing_call) {
    machine *m = BOOT(.failing_call = failing_call);
    etwperf_regions *regions = open_regions("cycles");
    work_in(regions, "job", 100, 1);
    etwperf_result *r = regions_finish(regions);
    double cycles = region_number(r, "job", "cycles");
    if (cycles != 101.0 * CYCLES_PER_MS) {
        assert_true(isnan(cycles) || cycles == 100.0 * CYCLES_PER_MS);
        assert_true(etwperf_result_warning_count(r) > 0);
    }
    unsigned calls = stand_in_calls();
    end_test(m, r);
    return calls;
}

TEST(any_call_may_fail) {
    enum { MARKERS_PASSED_OVER = 390, FINISHING_CALLS = 12 };
    unsigned calls = run_with_failure(0);
    for (unsigned call = 1; call <= calls; call++)
        if (call <= calls - MARKERS_PASSED_OVER - FINISHING_CALLS || call > calls - FINISHING_CALLS)
            run_with_failure(call);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_counts_come_back_per_region),
        cmocka_unit_test(a_region_follows_its_thread_and_no_other),
        cmocka_unit_test(an_outer_region_holds_the_inner_but_not_its_logging),
        cmocka_unit_test(a_call_that_lost_a_record_is_left_out),
        cmocka_unit_test(calls_after_the_session_has_ended_are_left_out),
        cmocka_unit_test(a_counter_that_the_machine_lacks_is_null),
        cmocka_unit_test(without_etw_counters_it_falls_back_on_thread_profiling),
        cmocka_unit_test(where_nothing_can_be_counted_the_times_remain),
        cmocka_unit_test(validation_names_every_problem_at_once),
        cmocka_unit_test(a_host_that_never_finishes_leaves_nothing),
        cmocka_unit_test(any_call_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
