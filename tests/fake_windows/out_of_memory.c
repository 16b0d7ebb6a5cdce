/* The public calls with each of their allocations failing in turn: alone, and with all that follow it. */
#include "etwperf/record.h"
#include "etwperf/region.h"
#include "fake_windows/stand_in/check.h"
#include "os/folder.h"
#include "support/region_result.h"
#include "support/shortage.h"

const os_host *__real_os_host_get(void);
const os_host *__wrap_os_host_get(void);

/* The simulated Windows has memory of its own. */
#define IN_WINDOWS(name, parameters, arguments) \
    static uint32_t name parameters { \
        shortage.exempt_depth++; \
        uint32_t code = __real_os_host_get()->name arguments; \
        shortage.exempt_depth--; \
        return code; \
    }

// clang-format off
IN_WINDOWS(start_trace, (uint64_t *s, const uint16_t *name, etw_properties *p), (s, name, p))
IN_WINDOWS(control_trace, (uint64_t s, const uint16_t *name, etw_properties *p, uint32_t c), (s, name, p, c))
IN_WINDOWS(query_all_traces, (etw_properties **each, uint32_t room, uint32_t *count), (each, room, count))
IN_WINDOWS(set_information, (uint64_t s, uint32_t c, void *data, uint32_t size), (s, c, data, size))
IN_WINDOWS(query_information, (uint64_t s, uint32_t c, void *data, uint32_t size, uint32_t *n), (s, c, data, size, n))
IN_WINDOWS(enable_trace, (uint64_t s, const guid *id, uint32_t c, uint8_t level, uint64_t keywords, uint32_t ms,
                          etw_enable_parameters *p), (s, id, c, level, keywords, ms, p))
IN_WINDOWS(enumerate_providers, (void *data, uint32_t *size), (data, size))
IN_WINDOWS(event_register, (const guid *id, uint64_t *handle), (id, handle))
IN_WINDOWS(event_write, (uint64_t h, const etw_event_descriptor *e, uint32_t n, etw_event_data *data), (h, e, n, data))
// clang-format on

static void switch_every_cpu(void) {
    shortage.exempt_depth++;
    __real_os_host_get()->switch_every_cpu();
    shortage.exempt_depth--;
}

const os_host *__wrap_os_host_get(void) {
    static os_host host;
    host = *__real_os_host_get();
    host.start_trace = start_trace;
    host.control_trace = control_trace;
    host.query_all_traces = query_all_traces;
    host.set_information = set_information;
    host.query_information = query_information;
    host.enable_trace = enable_trace;
    host.enumerate_providers = enumerate_providers;
    host.event_register = event_register;
    host.event_write = event_write;
    host.switch_every_cpu = switch_every_cpu;
    return &host;
}

static etwperf_recording_options counting_and_sampling(const machine *m) {
    return (etwperf_recording_options){.struct_size = sizeof(etwperf_recording_options),
                                       .output = m->output,
                                       .count = "cycles,instructions",
                                       .sample = "Timer:2ms,branches",
                                       .providers = STAND_IN_PROVIDER ",*Mine",
                                       .kernel = "DISPATCHER",
                                       .buffer_size_kb = 16};
}

/* The error is "out of memory" if an allocation was refused, and there is none otherwise. */
static void check_outcome(etwperf_error *error, bool was_refused) {
    if (was_refused)
        assert_fails(error, ETWPERF_ERROR_NO_MEMORY, "out of memory");
    else
        assert_ok(error);
}

TEST(a_start_that_runs_out_leaves_the_machine_as_it_was) {
    unsigned step = 0;
    for (bool was_refused = true; was_refused; step++) {
        machine *m = BOOT(.interval_rounded = 16);
        etwperf_recording_options settings = counting_and_sampling(m);
        etwperf_recording *recording;
        begin_shortage(step);
        etwperf_error *error = etwperf_recording_start(&settings, &recording);
        was_refused = end_shortage();
        check_outcome(error, was_refused);
        assert_int_equal(recording == NULL, was_refused);
        etwperf_recording_free(recording);
        machine_shut_down(m);
    }
    assert_true(step > 40);
}

static void find_raw_file(void *context, const char *name) {
    machine *m = context;
    if (strstr(name, ".raw-"))
        m->output = fixture_path(m->files, name);
}

TEST(a_stop_that_runs_out_puts_the_machine_back_and_keeps_every_record) {
    unsigned kept_raw = 0;
    unsigned named_raw = 0;
    bool was_refused = true;
    for (unsigned step = 0; was_refused; step++) {
        machine *m = BOOT(0);
        etwperf_recording_options settings = counting_and_sampling(m);
        etwperf_recording *recording;
        assert_ok(etwperf_recording_start(&settings, &recording));
        stand_in_pass_ms(30);
        begin_shortage(step);
        etwperf_error *error = etwperf_recording_stop(recording);
        etwperf_recording_free(recording);
        was_refused = end_shortage();
        bool is_merged = os_path_kind_of(m->output) == OS_PATH_FILE;
        if (!is_merged) {
            os_folder_list(m->files->folder, find_raw_file, m);
            kept_raw++;
            named_raw += error && strstr(error->message, text_file_name(m->output));
        }
        check_outcome(error, was_refused);
        result *r = machine_analyse(m, &counters_analysis, NULL);
        /* Only the merge names the counters. */
        assert_near(number_in(r, "server.exe", is_merged ? "InstructionRetired" : "Counter1"),
                    30.0 * SERVER_INSTRUCTIONS_PER_MS);
        result_destroy(r);
        machine_remove_raw_files(m);
        machine_shut_down(m);
    }
    assert_true(kept_raw > 20);
    /* Where memory comes back, which is in every other step, the error says where the raw file is. */
    assert_int_equal(named_raw, kept_raw / 2);
}

static etwperf_error *count_a_region(etwperf_result **out) {
    etwperf_regions *regions;
    etwperf_error *error = etwperf_regions_open("instructions", OPTIONS("buffer-size=16"), &regions);
    if (!error)
        error = etwperf_region_begin(regions, "work");
    shortage.exempt_depth++;
    stand_in_work_ms(5);
    shortage.exempt_depth--;
    if (!error)
        error = etwperf_region_end(regions, "work", 1);
    if (!error)
        error = etwperf_regions_finish(regions, out);
    etwperf_regions_free(regions);
    return error;
}

TEST(regions_that_run_out_give_an_error_and_no_result) {
    unsigned step = 0;
    for (bool was_refused = true; was_refused; step++) {
        machine *m = BOOT(0);
        etwperf_result *r = NULL;
        begin_shortage(step);
        etwperf_error *error = count_a_region(&r);
        was_refused = end_shortage();
        check_outcome(error, was_refused);
        assert_int_equal(r == NULL, was_refused);
        if (r) /* Writing the second marker takes a sixth millisecond in user mode. */
            assert_near(region_number(r, "work", "instructions"), 6.0 * APP_INSTRUCTIONS_PER_MS);
        etwperf_result_free(r);
        machine_shut_down(m);
    }
    assert_true(step > 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_start_that_runs_out_leaves_the_machine_as_it_was),
        cmocka_unit_test(a_stop_that_runs_out_puts_the_machine_back_and_keeps_every_record),
        cmocka_unit_test(regions_that_run_out_give_an_error_and_no_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
