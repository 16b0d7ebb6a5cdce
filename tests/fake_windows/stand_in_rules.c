/* The stand-in is as strict as the other tests assume. The numbers are Windows' information classes and codes. */
#include "fake_windows/stand_in/check.h"
#include "record/session/etw_calls.h"

static etw_properties block_for(machine *m, const char *file) {
    etw_properties block;
    etw_properties_reset(&block);
    block.buffer_kb = 16;
    block.min_buffers = block.max_buffers = 8;
    block.mode = 0x02000001;
    block.enable_flags = 0x13;
    etw_name_encode(fixture_path(m->files, file), block.file_name);
    return block;
}

static uint32_t start(const char *name, etw_properties block, uint64_t *session) {
    uint16_t wide[ETW_NAME_UNITS];
    etw_name_encode(name, wide);
    return os_host_get()->start_trace(session, wide, &block);
}

#define SET(session, info_class, ...) \
    os_host_get()->set_information(session, info_class, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

static void throw_away(machine *m) {
    stand_in_shut_down();
    fixture_destroy(m->files);
    free(m);
}

TEST(it_refuses_a_bad_start) {
    machine *m = BOOT(0);
    uint64_t session;
    etw_properties block = block_for(m, "a.etl");
    block.flags = 0;
    assert_int_equal(start("a", block, &session), 87);
    block = block_for(m, "a.etl");
    block.mode = 0x02000002;
    assert_int_equal(start("a", block, &session), 87);
    block = block_for(m, "a.etl");
    block.session_name_at = 116;
    assert_int_equal(start("a", block, &session), 87);
    block = block_for(m, "a.etl");
    block.enable_flags = 0x01000000;
    assert_int_equal(start("a", block, &session), 1314);
    assert_int_equal(start("", block_for(m, "a.etl"), &session), 123);
    assert_int_equal(start("a", block_for(m, "a.etl"), &session), 0);
    assert_int_equal(start("A", block_for(m, "b.etl"), &session), 183);
    assert_int_equal(start("b", block_for(m, "a.etl"), &session), 161);
    m->settings->is_not_elevated = true;
    assert_int_equal(start("b", block_for(m, "b.etl"), &session), 5);
    throw_away(m);
}

TEST(it_refuses_bad_settings_and_notices_what_is_left) {
    machine *m = BOOT(0);
    uint64_t session;
    assert_int_equal(start("a", block_for(m, "a.etl"), &session), 0);
    assert_int_equal(SET(0, 5, 19, 5000), 1314);
    assert_int_equal(os_host_get()->enable_profiling_privilege(), 0);
    assert_int_equal(SET(session, 5, 19, 5000), 87);
    assert_int_equal(SET(0, 5, 19), 24);
    assert_int_equal(SET(0, 5, 19, 1), 0);
    assert_int_equal(SET(0, 7, 0), 50);
    assert_int_equal(SET(session + 1, 9, 19), 4201);
    assert_int_equal(SET(session, 9, 99), 87);
    assert_int_equal(SET(session, 9, 2, 6, 10, 11, 19), 170);
    assert_int_equal(SET(session, 9, 2, 6, 10, 11, 34), 0);
    assert_int_equal(SET(session, 9, 19), 4206);
    assert_int_equal(SET(session, 8, 0, 0), 1462);
    assert_int_equal(SET(session, 4, 0x13, 0x400), 0);
    assert_int_equal(SET(0, 6, 19), 4206);
    stand_in_start_other_tool("theirs", NULL, NULL, false);
    etw_properties block;
    assert_int_equal(etw_control(os_host_get(), "theirs", ETW_CONTROL_STOP, &block), 0);
    assert_int_equal(etw_control(os_host_get(), "theirs", ETW_CONTROL_STOP, &block), 4201);
    assert_string_equal(stand_in_leftovers(), "a session was started with no undo list on disk\n"
                                              "an interval was set with no undo list on disk\n"
                                              "another tool's session 'theirs' was stopped\n"
                                              "session a still runs\n"
                                              "the interval of TotalCycles is 1\n");
    throw_away(m);
}

TEST(it_gives_nothing_for_half_a_setup) {
    machine *m = BOOT(0);
    uint64_t session;
    assert_int_equal(os_host_get()->enable_profiling_privilege(), 0);
    assert_int_equal(SET(0, 6, 19), 0);
    assert_int_equal(start("a", block_for(m, "out.etl"), &session), 0);
    assert_int_equal(SET(session, 9, 2), 0);
    os_host_get()->switch_every_cpu();
    stand_in_pass_ms(5);
    assert_int_equal(SET(session, 4, 0x3), 0); /* It replaces the mask, so switches end here. */
    os_host_get()->switch_every_cpu();
    stand_in_stop_session("a");
    record_list records = fixture_read_records(m->files, m->output);
    size_t switches = 0;
    for (size_t i = 0; i < records.count; i++) {
        assert_int_not_equal(records.items[i].hook, HOOK_COUNTER_SAMPLE);
        assert_int_equal(records.items[i].counter_count, 0);
        switches += records.items[i].hook == HOOK_SWITCH;
    }
    assert_int_equal(switches, 2 * STAND_IN_CPUS);
    throw_away(m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_refuses_a_bad_start),
        cmocka_unit_test(it_refuses_bad_settings_and_notices_what_is_left),
        cmocka_unit_test(it_gives_nothing_for_half_a_setup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
