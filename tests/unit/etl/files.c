/* Traces as they really come, and files that are no good. */
#include "base/filetime.h"
#include "support/answer.h"

#include <stdio.h>

static const char *const analyses[] = {"info", "counters", "profile"};

/* In each of `rounds` rounds of 10 ms, thread 8 of app.exe runs for 4 ms and is sampled once. */
static void add_rounds(fixture *f, uint16_t cpu, int first_round, int rounds) {
    int64_t ms = etl_writer_ticks_per_second(f->writer) / 1000;
    for (int64_t i = first_round; i < first_round + rounds; i++) {
        ADD(f, switch, .ticks = (10 * i + 1) * ms, .cpu = cpu, .to = 8);
        ADD(f, sample, .ticks = (10 * i + 2) * ms, .cpu = cpu, .tid = 8, .ip = 0x5010);
        ADD(f, switch, .ticks = (10 * i + 5) * ms, .cpu = cpu, .from = 8);
    }
}

static fixture *with_rounds(const etl_writer_options *options, int rounds) {
    fixture *f = fixture_create(options);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, NULL);
    add_rounds(f, 0, 0, rounds);
    return f;
}

#define WITH_ROUNDS(rounds, ...) with_rounds(&(etl_writer_options){__VA_ARGS__}, rounds)

static void check_every_result_warns(fixture *f, const char *words) {
    for (size_t i = 0; i < COUNT_OF(analyses); i++)
        assert_contains(ask(f, analyses[i], "").warnings, words);
}

/* One line names the file and the cause. */
static void check_refused(fixture *f, const char *path, const char *analysis, etwperf_error_code code,
                          const char *cause) {
    etwperf_error *error = ask_files(f, &path, 1, analysis, "").error;
    assert_contains(error ? error->message : NULL, path);
    assert_true(error && !strchr(error->message, '\n'));
    assert_fails(error, code, cause);
}

TEST(the_three_clocks_give_the_same_answers) {
    for (int clock = ETL_CLOCK_QPC; clock <= ETL_CLOCK_CYCLES; clock++) {
        fixture *f = WITH_ROUNDS(10, .clock = clock, .qpc_frequency = 3579000, .cpu_mhz = 2400);
        fixture_finish(f, etl_writer_ticks_per_second(f->writer));
        assert_rows(f, "counters from=0.013 to=0.042", "cpu_time_s switches", "0.011 3");
        assert_rows(f, "profile from=0.012 to=0.042", "Timer.samples", "3");
        assert_rows(f, "info", "duration_s start_utc", "1 2024-01-01T12:00:00.0000000Z");
        fixture_destroy(f);
    }
}

TEST(days_on_a_fast_clock_do_not_overflow) {
    const int64_t day = INT64_C(86400) * 4000000000;
    fixture *f = WITH_ROUNDS(0, .clock = ETL_CLOCK_CYCLES, .cpu_mhz = 4000);
    ADD(f, switch, .ticks = day, .to = 8, .counters = VALUES(0));
    ADD(f, switch, .ticks = 5 * day, .from = 8, .counters = VALUES(4 * (uint64_t)day));
    ADD(f, counter_config, .ticks = 5 * day, .names = {"TotalCycles"});
    fixture_finish(f, 6 * day);
    assert_rows(f, "counters to=172800", "cpu_time_s TotalCycles ghz", "86400 345600000000000 4");
    fixture_destroy(f);
}

TEST(a_cpu_beyond_the_headers_count_is_read) {
    fixture *f = WITH_ROUNDS(1, .cpus = 2);
    add_rounds(f, 700, 1, 2);
    fixture_finish(f, MS(100));
    assert_rows(f, "counters by=cpu", "cpu cpu_time_s", "0 0.004; 700 0.008");
    assert_rows(f, "profile by=cpu", "cpu Timer.samples", "0 1; 700 2");
    check_every_result_warns(f, "counts 2 CPUs, but it has records of CPU 700");
    fixture_destroy(f);
}

TEST(a_circular_file_that_wrapped_gives_its_last_stretch_with_names_from_the_end) {
    fixture *f = WITH_ROUNDS(0, .buffer_size = 1024, .circular_buffers = 4);
    for (int round = 0; round < 50; round += 5) {
        add_rounds(f, 0, round, 5);
        etl_writer_flush(f->writer, 0);
    }
    ADD(f, process, .ticks = MS(500), .phase = PHASE_DC_END, .pid = 100, .name = "app.exe");
    ADD(f, thread, .ticks = MS(500), .phase = PHASE_DC_END, .pid = 100, .tid = 8);
    fixture_finish(f, MS(500));
    /* The rundown has one of the four buffers, and each other holds five rounds. */
    assert_rows(f, "counters", "process cpu_time_s switches", "app.exe 0.06 15");
    assert_rows(f, "profile from=0.35", "process Timer.samples", "app.exe 15");
    check_every_result_warns(f, "circular");
    fixture_destroy(f);
}

TEST(a_file_still_being_written_gives_what_it_has) {
    fixture *f = WITH_ROUNDS(10, .buffer_size = 4096);
    size_t size;
    const uint8_t *bytes = fixture_read_file(f, fixture_finish(f, ETL_END_UNCLOSED), &size);
    /* Windows makes room ahead of what it writes. */
    uint8_t *grown = arena_alloc(&f->memory, size + 10000);
    fixture_write_file(f, "trace.etl", memcpy(grown, bytes, size), size + 10000);
    assert_rows(f, "counters", "cpu_time_s", "0.04");
    assert_rows(f, "profile from=0.05", "Timer.samples", "5");
    assert_rows(f, "info", "duration_s", "0.095");
    check_every_result_warns(f, "truncated: ");
    fixture_destroy(f);
}

TEST(bad_payloads_among_good_records_cost_only_themselves) {
    static const uint16_t hooks[] = {HOOK_PROCESS_START,
                                     HOOK_THREAD_START,
                                     HOOK_THREAD_NAME,
                                     HOOK_IMAGE_LOAD,
                                     HOOK_SWITCH,
                                     HOOK_READY_THREAD,
                                     HOOK_TIMER_SAMPLE,
                                     HOOK_COUNTER_SAMPLE,
                                     HOOK_COUNTER_CONFIG,
                                     HOOK_SAMPLING_START,
                                     HOOK_STACK,
                                     HOOK_STACK_USER_KEY,
                                     HOOK_STACK_KEY_DROPPED,
                                     HOOK_DPC,
                                     HOOK_CONFIG_CPU};
    fixture *f = WITH_ROUNDS(2, 0);
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        ADD_RECORD(f, .ticks = MS(17), .hook = hooks[i], .version = 2, .payload = BYTES("\x08\0\0"));
    ADD_RECORD(f, .ticks = MS(18), .kind = ETL_HEADER_EVENT, .payload = BYTES("?"),
               .items = LIST_OF(etl_item, {ETL_ITEM_TRACELOGGING_SCHEMA, BYTES("\xFF\xFF\xFF")}));
    add_rounds(f, 0, 2, 2);
    fixture_finish(f, MS(100));
    assert_rows(f, "counters", "process cpu_time_s switches", "app.exe 0.016 4");
    assert_rows(f, "profile", "process Timer.samples", "app.exe 4");
    check_every_result_warns(f, "damaged: ");
    fixture_destroy(f);
}

TEST(a_future_version_is_read_as_far_as_it_is_known) {
    fixture *f = FIXTURE(0);
    ADD(f, process, .version = 9, .pid = 100, .name = "app.exe");
    ADD(f, thread, .version = 9, .pid = 100, .tid = 8);
    ADD_RECORD(f, .ticks = 1, .kind = ETL_HEADER_PERFINFO, .hook = HOOK_TIMER_SAMPLE, .version = 9,
               .payload = BYTES("ip......\x08\0\0\0\1\0\0\0and more"));
    fixture_finish(f, MS(1));
    assert_rows(f, "profile", "process Timer.samples", "app.exe 1");
    fixture_destroy(f);
}

TEST(a_header_record_at_time_zero_disturbs_nothing) {
    fixture *f = WITH_ROUNDS(1, 0);
    ADD_RECORD(f, .ticks = -etl_writer_settings(f->writer)->start_ticks, .hook = 0x0042, .payload = BYTES("build\0"));
    add_rounds(f, 0, 1, 1);
    fixture_finish(f, MS(100));
    answer a = ask(f, "counters", "cpu_time_s");
    assert_string_equal(a.rows, "0.008");
    assert_null(strstr(a.warnings, "damaged"));
    fixture_destroy(f);
}

TEST(losses_are_mentioned_in_every_result) {
    fixture *f = WITH_ROUNDS(1, .events_lost = 1234, .buffers_lost = 2);
    fixture_finish(f, MS(100));
    check_every_result_warns(f, "events_lost: ");
    check_every_result_warns(f, "buffers_lost: ");
    assert_rows(f, "info", "events_lost buffers_lost", "1234 2");
    fixture_destroy(f);
}

/* Three buffers of 4 KiB after the header's: the names, five rounds, and five more. */
static uint8_t *three_buffers(fixture **f, size_t *size) {
    *f = WITH_ROUNDS(0, .buffer_size = 4096);
    for (int round = 0; round < 10; round += 5) {
        etl_writer_flush((*f)->writer, 0);
        add_rounds(*f, 0, round, 5);
    }
    return fixture_read_file(*f, fixture_finish(*f, MS(100)), size);
}

TEST(a_cut_file_gives_all_its_whole_records) {
    fixture *f;
    size_t size;
    const uint8_t *bytes = three_buffers(&f, &size);
    /* A round is 40 + 32 + 40 bytes. */
    fixture_write_file(f, "trace.etl", bytes, 3 * 4096 + 72 + 2 * 112 + 39);
    assert_rows(f, "counters", "cpu_time_s switches", "0.028 7");
    check_every_result_warns(f, "truncated: ");
    fixture_destroy(f);
}

TEST(a_damaged_buffer_costs_only_itself) {
    static const size_t places[] = {0, 72};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        fixture *f;
        size_t size;
        uint8_t *bytes = three_buffers(&f, &size);
        memset(bytes + 2 * 4096 + places[i], 0x77, 8);
        fixture_write_file(f, "trace.etl", bytes, size);
        assert_rows(f, "counters", "process cpu_time_s", "app.exe 0.02");
        check_every_result_warns(f, "damaged: ");
        fixture_destroy(f);
    }
}

TEST(no_slice_spans_a_damaged_buffer_even_if_the_ids_fit) {
    fixture *f = WITH_ROUNDS(0, .buffer_size = 4096);
    ADD(f, switch, .ticks = MS(1), .to = 8);
    etl_writer_flush(f->writer, 0);
    ADD(f, switch, .ticks = MS(2), .from = 8);
    ADD(f, switch, .ticks = MS(90), .to = 8);
    etl_writer_flush(f->writer, 0);
    ADD(f, switch, .ticks = MS(91), .from = 8, .to = 8);
    ADD(f, switch, .ticks = MS(94), .from = 8);
    size_t size;
    uint8_t *bytes = fixture_read_file(f, fixture_finish(f, MS(100)), &size);
    memset(bytes + 2 * 4096 + 72, 0x77, 8);
    fixture_write_file(f, "trace.etl", bytes, size);
    assert_rows(f, "counters", "cpu_time_s", "0.003");
    fixture_destroy(f);
}

TEST(a_missing_empty_or_foreign_file_is_named_with_the_cause) {
    fixture *f = FIXTURE(0);
    for (size_t i = 0; i < COUNT_OF(analyses); i++) {
        check_refused(f, fixture_path(f, "absent.etl"), analyses[i], ETWPERF_ERROR_NOT_FOUND, "such file");
        check_refused(f, fixture_write_file(f, "a.etl", "", 0), analyses[i], ETWPERF_ERROR_INPUT, "empty");
        check_refused(f, fixture_write_file(f, "b.etl", "Dear diary,\n", 12), analyses[i], ETWPERF_ERROR_INPUT, "text");
    }
    fixture_destroy(f);
}

TEST(a_trace_that_lacks_what_is_needed_is_refused_even_if_sampling_was_on) {
    fixture *f = WITH_ROUNDS(0, 0);
    ADD(f, interval, .interval = 10000, .name = "Timer");
    ADD(f, counter_config, .names = {"TotalCycles"});
    fixture_finish(f, MS(100));
    check_refused(f, f->path, "profile", ETWPERF_ERROR_NO_DATA, "samples");
    check_refused(f, f->path, "counters", ETWPERF_ERROR_NO_DATA, "switches");
    assert_rows(f, "info", "samples switches records", "0 0 5");
    fixture_destroy(f);
}

TEST(unmerged_sessions_of_one_recording_are_one_trace_in_either_order) {
    fixture *kernel = WITH_ROUNDS(10, .mode = ETL_MODE_SYSTEM_LOGGER);
    int64_t start = etl_writer_settings(kernel->writer)->start_filetime;
    /* This session begins 20 ms later, so the method is replaced at 50 ms. */
    fixture *clr = FIXTURE(.session_name = "clr", .start_filetime = start + MS(20));
    ADD(clr, dotnet_method, .ticks = MS(30), .phase = PHASE_END, .pid = 100, .address = 0x5000, .size = 32,
        .class_name = "C", .name = "Old");
    ADD(clr, dotnet_method, .ticks = MS(30), .pid = 100, .address = 0x5000, .size = 32, .class_name = "C",
        .name = "New");
    const char *paths[] = {fixture_finish(kernel, MS(100)), fixture_finish(clr, MS(80)), kernel->path};
    for (size_t i = 0; i < 2; i++) {
        answer a = ask_files(kernel, paths + i, 2, "profile by=function from=0.01", "function Timer.samples");
        assert_ok(a.error);
        assert_string_equal(a.rows, "C.New 5; C.Old 4");
    }
    fixture_destroy(clr);
    fixture_destroy(kernel);
}

TEST(files_of_different_recordings_are_not_added_up) {
    fixture *f = WITH_ROUNDS(1, .mode = ETL_MODE_SYSTEM_LOGGER);
    etl_writer_options first = *etl_writer_settings(f->writer);
    fixture *later = WITH_ROUNDS(1, .mode = ETL_MODE_SYSTEM_LOGGER, .start_filetime = first.start_filetime + MS(200));
    fixture *rebooted = WITH_ROUNDS(1, .boot_filetime = first.boot_filetime + 600 * FILETIME_PER_SECOND);
    const char *paths[] = {fixture_finish(later, MS(100)), fixture_finish(f, MS(100)),
                           fixture_finish(rebooted, MS(100)), rebooted->path};
    assert_fails(ask_files(f, paths, 2, "counters", "").error, ETWPERF_ERROR_INPUT, "do not overlap");
    assert_fails(ask_files(f, paths + 1, 2, "counters", "").error, ETWPERF_ERROR_INPUT, "different boots");
    assert_fails(ask_files(f, paths + 2, 2, "counters", "").error, ETWPERF_ERROR_USAGE, "twice");
    fixture_destroy(rebooted);
    fixture_destroy(later);
    fixture_destroy(f);
}

static void add_closing_rundown(fixture *f, int64_t ticks) {
    ADD(f, thread, .ticks = ticks, .phase = PHASE_DC_END, .pid = 100, .tid = 8);
}

TEST(a_clock_that_was_set_does_not_change_the_duration) {
    static const int64_t stated_ms[] = {305000, 9000, 2000};
    for (size_t i = 0; i < COUNT_OF(stated_ms); i++) {
        fixture *f = WITH_ROUNDS(500, .buffer_size = 4096);
        add_closing_rundown(f, MS(5000));
        fixture_finish(f, MS(stated_ms[i]));
        assert_rows(f, "info", "duration_s", "5");
        check_every_result_warns(f, "clock_set: ");
        fixture_destroy(f);
    }
}

TEST(a_slow_stop_or_a_quiet_end_is_no_clock_that_was_set) {
    for (int has_rundown = 0; has_rundown < 2; has_rundown++) {
        fixture *f = WITH_ROUNDS(10, 0);
        if (has_rundown)
            add_closing_rundown(f, MS(58500));
        fixture_finish(f, MS(60000));
        assert_rows(f, "info", "duration_s", "60");
        assert_null(strstr(ask(f, "info", "").warnings, "clock_set"));
        fixture_destroy(f);
    }
}

/* Finishes and destroys `from`, and gives `to` its trace under this name. */
static const char *move_trace(fixture *from, int64_t end_ticks, fixture *to, const char *name) {
    size_t size;
    const uint8_t *bytes = fixture_read_file(from, fixture_finish(from, end_ticks), &size);
    const char *path = fixture_write_file(to, name, bytes, size);
    fixture_destroy(from);
    return path;
}

TEST(the_kernel_file_beside_a_trace_is_read_and_counts_once) {
    fixture *f = FIXTURE(.session_name = "user");
    const char *paths[] = {fixture_finish(f, MS(100)),
                           move_trace(WITH_ROUNDS(10, .mode = ETL_MODE_SYSTEM_LOGGER), MS(100), f, "trace.kernel.etl")};
    for (size_t count = 1; count <= 2; count++)
        assert_string_equal(ask_files(f, paths, count, "profile", "process Timer.samples").rows, "app.exe 10");
    move_trace(WITH_ROUNDS(10, .mode = ETL_MODE_MERGED), MS(100), f, "trace.etl");
    assert_rows(f, "profile", "process Timer.samples", "app.exe 10");
    fixture_destroy(f);
}

TEST(a_stale_or_foreign_kernel_file_is_left_out) {
    fixture *f = FIXTURE(.session_name = "user");
    int64_t earlier = etl_writer_settings(f->writer)->start_filetime - MS(10000);
    int64_t boot = etl_writer_settings(f->writer)->boot_filetime;
    fixture_finish(f, MS(100));
    move_trace(WITH_ROUNDS(10, .mode = ETL_MODE_SYSTEM_LOGGER, .start_filetime = earlier, .boot_filetime = boot),
               MS(100), f, "trace.kernel.etl");
    assert_rows(f, "info", "samples", "0");
    assert_contains(ask(f, "info", "").warnings, "file_left_out: ");
    fixture_write_file(f, "trace.kernel.etl", "nothing", 7);
    assert_contains(ask(f, "info", "").warnings, "file_left_out: ");
    fixture_destroy(f);
}

/* Thread 8 is switched in 5 ms before the first file ends, and out 0.5 ms into the second. */
static void check_two_files(int64_t second_start_ms, const char *duration_s, const char *counters, const char *code) {
    fixture *f = WITH_ROUNDS(9, .mode = ETL_MODE_SYSTEM_LOGGER);
    ADD(f, switch, .ticks = MS(95), .to = 8);
    fixture *second = FIXTURE(.mode = ETL_MODE_SYSTEM_LOGGER,
                              .start_filetime = etl_writer_settings(f->writer)->start_filetime + MS(second_start_ms));
    ADD(second, switch, .ticks = US(500), .from = 8);
    add_rounds(second, 0, 0, 5);
    const char *paths[] = {move_trace(second, MS(100), f, "second.etl"), fixture_finish(f, MS(100))};
    assert_string_equal(ask_files(f, paths, 2, "info", "duration_s").rows, duration_s);
    answer a = ask_files(f, paths, 2, "counters", "process cpu_time_s");
    assert_string_equal(a.rows, counters);
    if (code)
        assert_contains(a.warnings, code);
    else
        assert_null(strstr(a.warnings, "files_"));
    fixture_destroy(f);
}

TEST(the_consecutive_files_of_a_session_are_one_trace) {
    check_two_files(100, "0.2", "app.exe 0.0615", NULL);
    check_two_files(300, "0.4", "app.exe 0.056", "files_gap: ");
    check_two_files(96, "0.196", "app.exe 0.056", "files_overlap: ");
}

TEST(a_recording_that_starts_as_another_ends_is_not_its_next_file) {
    fixture *f = WITH_ROUNDS(1, .mode = ETL_MODE_SYSTEM_LOGGER);
    fixture *later = WITH_ROUNDS(1, .mode = ETL_MODE_SYSTEM_LOGGER,
                                 .start_filetime = etl_writer_settings(f->writer)->start_filetime + MS(100));
    const char *paths[] = {fixture_finish(f, MS(100)), move_trace(later, MS(100), f, "later.etl")};
    assert_fails(ask_files(f, paths, 2, "counters", "").error, ETWPERF_ERROR_INPUT, "not parts of one recording");
    fixture_destroy(f);
}

/* Opens a trace, changes one byte of its file in place, and reads it. */
static etwperf_error *read_while_changed(long offset, warnings *w) {
    fixture *f = WITH_ROUNDS(100, .buffer_size = 1024);
    const char *path = fixture_finish(f, MS(1000));
    etl_trace *trace;
    assert_ok(etl_trace_open(&path, 1, NULL, &trace));
    /* File times are coarse, so it may take many writes for this one to move. */
    do {
        FILE *file = fopen(path, "r+b");
        assert_true(file && fseek(file, offset, SEEK_SET) == 0 && fputc(0x5A, file) != EOF && fclose(file) == 0);
    } while (os_path_stamp_of(path).written == trace->sessions.items[0].stamp.written);
    etl_filter *filter = etl_filter_create();
    etl_reader *reader;
    assert_ok(etl_reader_create(trace, filter, &reader));
    assert_null(etl_reader_next(reader));
    etwperf_error *error = etl_reader_finish(reader, w);
    etl_reader_destroy(reader);
    free(filter);
    etl_trace_close(trace);
    fixture_destroy(f);
    return error;
}

TEST(a_trace_that_changes_while_it_is_read_is_never_silent) {
    warnings w = {0};
    assert_fails(read_while_changed(ETL_BUFFER_HEADER_SIZE + 17, &w), ETWPERF_ERROR_INPUT, "overwritten");
    assert_fails(read_while_changed(2048 + ETL_BUFFER_SEQUENCE_AT, &w), ETWPERF_ERROR_INPUT, "overwritten");
    assert_ok(read_while_changed(2048 + ETL_BUFFER_HEADER_SIZE + 8, &w));
    assert_true(warnings_have(&w, "changed"));
    warnings_free(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_three_clocks_give_the_same_answers),
        cmocka_unit_test(days_on_a_fast_clock_do_not_overflow),
        cmocka_unit_test(a_cpu_beyond_the_headers_count_is_read),
        cmocka_unit_test(a_circular_file_that_wrapped_gives_its_last_stretch_with_names_from_the_end),
        cmocka_unit_test(a_file_still_being_written_gives_what_it_has),
        cmocka_unit_test(bad_payloads_among_good_records_cost_only_themselves),
        cmocka_unit_test(a_future_version_is_read_as_far_as_it_is_known),
        cmocka_unit_test(a_header_record_at_time_zero_disturbs_nothing),
        cmocka_unit_test(losses_are_mentioned_in_every_result),
        cmocka_unit_test(a_cut_file_gives_all_its_whole_records),
        cmocka_unit_test(a_damaged_buffer_costs_only_itself),
        cmocka_unit_test(no_slice_spans_a_damaged_buffer_even_if_the_ids_fit),
        cmocka_unit_test(a_missing_empty_or_foreign_file_is_named_with_the_cause),
        cmocka_unit_test(a_trace_that_lacks_what_is_needed_is_refused_even_if_sampling_was_on),
        cmocka_unit_test(unmerged_sessions_of_one_recording_are_one_trace_in_either_order),
        cmocka_unit_test(files_of_different_recordings_are_not_added_up),
        cmocka_unit_test(a_clock_that_was_set_does_not_change_the_duration),
        cmocka_unit_test(a_slow_stop_or_a_quiet_end_is_no_clock_that_was_set),
        cmocka_unit_test(the_kernel_file_beside_a_trace_is_read_and_counts_once),
        cmocka_unit_test(a_stale_or_foreign_kernel_file_is_left_out),
        cmocka_unit_test(the_consecutive_files_of_a_session_are_one_trace),
        cmocka_unit_test(a_recording_that_starts_as_another_ends_is_not_its_next_file),
        cmocka_unit_test(a_trace_that_changes_while_it_is_read_is_never_silent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
