/* Which code held an address when, and what it is called. */
#include "events/providers.h"
#include "support/answer.h"

enum { APP = 0x10000, DLL = 0x20000, JIT = 0x50000 };

static fixture *program(void) {
    fixture *f = FIXTURE(0);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, NULL);
    fixture_image(f, 100, "C:\\app.exe", APP, 0x1000);
    ADD(f, interval, .interval = 10000, .name = "Timer");
    return f;
}

#define SAMPLE(f, ms, ...) ADD(f, sample, .ticks = MS(ms), .pid = 100, .tid = 8, __VA_ARGS__)
#define IMAGE(f, ms, life, ...) ADD(f, image, .ticks = MS(ms), .phase = life, .pid = 100, .base = DLL, __VA_ARGS__)
#define METHOD(f, ms, life, at, called) \
    ADD(f, dotnet_method, .ticks = MS(ms), .phase = (life), .pid = 100, .address = (at), .size = 0x40, \
        .class_name = "C", .name = (called))

static void check_functions(fixture *f, const char *wanted) {
    fixture_finish(f, MS(1000));
    assert_rows(f, "profile by=function no-symbols", "function Timer.samples Timer.total", wanted);
    fixture_destroy(f);
}

TEST(code_owns_no_address_before_its_load) {
    fixture *f = program();
    for (int ms = 1; ms <= 5; ms += 2) {
        SAMPLE(f, ms, .stack = VALUES(JIT, DLL + 8));
        if (ms == 1)
            METHOD(f, 2, PHASE_START, JIT, "Late");
        if (ms == 3)
            IMAGE(f, 4, PHASE_START, .size = 0x1000, .path = "C:\\late.dll");
    }
    METHOD(f, 9, PHASE_DC_END, JIT, "Late");
    IMAGE(f, 9, PHASE_DC_END, .size = 0x1000, .path = "C:\\late.dll");
    check_functions(f, "C.Late 2 2; [late.dll] 0 1; [unknown] 1 2");
}

TEST(a_driver_owns_no_address_before_its_load) {
    fixture *f = program();
    SAMPLE(f, 1, .ip = KERNEL);
    ADD(f, image, .ticks = MS(2), .base = KERNEL, .size = 0x1000, .path = "\\x.sys");
    SAMPLE(f, 3, .ip = KERNEL);
    check_functions(f, "[unknown] 1 1; [x.sys] 1 1");
}

TEST(each_load_names_the_address_even_without_an_unload) {
    fixture *f = program();
    METHOD(f, 1, PHASE_DC_END, JIT, "Listed");
    SAMPLE(f, 2, .ip = JIT);
    METHOD(f, 3, PHASE_START, JIT, "First");
    SAMPLE(f, 4, .ip = JIT);
    METHOD(f, 5, PHASE_START, JIT, "Second");
    SAMPLE(f, 6, .ip = JIT);
    check_functions(f, "C.First 1 1; C.Listed 1 1; C.Second 1 1");
}

TEST(a_load_of_another_build_replaces_an_image_of_the_same_name) {
    fixture *f = program();
    IMAGE(f, 1, PHASE_START, .size = 0x1000, .path = "C:\\a.dll", .timestamp = 1);
    SAMPLE(f, 2, .ip = DLL);
    IMAGE(f, 3, PHASE_START, .size = 0x1000, .path = "C:\\a.dll", .timestamp = 2);
    SAMPLE(f, 4, .ip = DLL);
    fixture_finish(f, MS(10));
    assert_rows(f, "symbols", "module timestamp samples", "a.dll 1 1; a.dll 2 1");
    fixture_destroy(f);
}

TEST(a_rundown_does_not_reach_back_past_earlier_code) {
    fixture *f = program();
    SAMPLE(f, 1, .ip = JIT + 16);
    METHOD(f, 2, PHASE_START, JIT, "Gone");
    METHOD(f, 3, PHASE_END, JIT, "Gone");
    SAMPLE(f, 4, .ip = JIT + 16);
    METHOD(f, 5, PHASE_DC_END, JIT + 8, "Listed");
    check_functions(f, "C.Listed 1 1; [unknown] 1 1");
}

TEST(an_unloaded_method_is_still_a_caller_until_other_code_takes_its_place) {
    fixture *f = program();
    METHOD(f, 1, PHASE_START, JIT, "Exit");
    METHOD(f, 2, PHASE_END, JIT, "Exit");
    SAMPLE(f, 3, .stack = VALUES(APP, JIT + 9));
    SAMPLE(f, 4, .ip = JIT + 8);
    METHOD(f, 5, PHASE_START, JIT + 32, "Next");
    SAMPLE(f, 6, .stack = VALUES(APP, JIT + 9));
    check_functions(f, "C.Exit 0 1; [app.exe] 2 2; [unknown] 1 2");
}

TEST(an_image_is_one_module_whatever_size_its_later_records_give) {
    fixture *f = program();
    IMAGE(f, 1, PHASE_START, .size = 0x8000, .path = "C:\\a.dll", .timestamp = 7, .pdb_name = "a.pdb");
    SAMPLE(f, 2, .ip = DLL);
    IMAGE(f, 3, PHASE_DC_END, .size = 0x9000, .path = "C:\\a.dll");
    IMAGE(f, 4, PHASE_END, .size = 0xB000, .path = "C:\\a.dll", .timestamp = 7);
    SAMPLE(f, 5, .ip = DLL);
    fixture_finish(f, MS(10));
    assert_rows(f, "symbols all", "module pdb size samples", "a.dll a.pdb 32768 1; app.exe - 4096 0");
    fixture_destroy(f);
}

TEST(merged_facts_hold_for_a_rounded_or_padded_size_but_not_for_another_build) {
    static const struct {
        uint32_t mapped_size;
        uint32_t timestamp;
        const char *wanted;
    } cases[] = {{0x2000, 0, "a.pdb 5248"}, {0x5000, 7, "a.pdb 5248"}, {0x5000, 8, "- 20480"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture *f = program();
        ADD(f, image_id, .ticks = MS(1), .pid = 100, .base = DLL, .size = 0x1480, .timestamp = 7, .path = "a.dll");
        write_pdb_id(f->writer, &(image_id_spec){.ticks = MS(1), .pid = 100, .base = DLL, .pdb_name = "a.pdb"});
        IMAGE(f, 1, PHASE_DC_START, .size = cases[i].mapped_size, .path = "C:\\a.dll", .timestamp = cases[i].timestamp);
        SAMPLE(f, 2, .ip = DLL);
        fixture_finish(f, MS(10));
        assert_rows(f, "symbols", "pdb size", cases[i].wanted);
        fixture_destroy(f);
    }
}

TEST(a_folder_that_ends_in_a_backslash_gets_no_second_one) {
    fixture *f = program();
    ADD(f, system_paths, .system_folder = "C:\\Windows\\system32", .windows_folder = "C:\\Windows\\");
    IMAGE(f, 1, PHASE_START, .size = 0x1000, .path = "\\SystemRoot\\a.dll");
    SAMPLE(f, 2, .ip = DLL);
    fixture_finish(f, MS(10));
    assert_rows(f, "symbols", "path", "C:\\Windows\\a.dll");
    fixture_destroy(f);
}

static void check_cause(const char *module, uint64_t ip, uint16_t last_rundown_id, const char *wanted) {
    fixture *f = program();
    fixture_image(f, 100, module, DLL, 0x1000);
    for (int ms = 1; ms <= 40; ms++)
        SAMPLE(f, ms, .ip = ms <= 10 ? ip : APP);
    for (uint16_t id = 148; last_rundown_id && id >= last_rundown_id; id -= 2)
        ADD_RECORD(f, .ticks = MS(50), .kind = ETL_HEADER_EVENT, .provider = PROVIDER_DOTNET_RUNDOWN, .id = id,
                   .pid = 100);
    fixture_finish(f, MS(100));
    const char *said = ask(f, "profile by=module", "module").warnings;
    assert_contains(said, "unknown_code: 25.0% of the samples");
    assert_contains(said, wanted);
    fixture_destroy(f);
}

TEST(much_unknown_code_is_warned_of_with_its_likely_cause) {
    check_cause("C:\\coreclr.dll", JIT, 0, "all of them in app.exe. That is probably .NET JIT code");
    check_cause("C:\\coreclr.dll", JIT, 148, "rundown did not finish");
    check_cause("C:\\coreclr.dll", JIT, 146, "no event describes");
    check_cause("C:\\msedge.dll", JIT, 0, "JavaScript");
    check_cause("C:\\coreclr.dll", KERNEL, 0, "list of drivers");
}

TEST(a_little_unknown_code_is_not_warned_of_but_lines_that_are_not_there_are) {
    fixture *f = program();
    for (int ms = 1; ms <= 101; ms++)
        SAMPLE(f, ms, .stack = VALUES(ms <= 10 ? JIT : APP, JIT));
    fixture_finish(f, MS(200));
    assert_string_equal(ask(f, "profile by=function no-symbols", "function").warnings, "");
    assert_contains(ask(f, "profile by=line", "function").warnings, "no_lines: ");
    fixture_destroy(f);
}

TEST(the_rundown_names_precompiled_methods_that_no_symbols_name) {
    static const char symbols[] =
        "MODULE windows x86_64 000000070000000000000000000000001 a.pdb\nFUNC 0 40 0 FromSymbols\n";
    fixture *f = program();
    IMAGE(f, 1, PHASE_START, .size = 0x1000, .path = "C:\\a.dll", .pdb_name = "a.pdb", .pdb_guid = {7}, .pdb_age = 1);
    SAMPLE(f, 2, .ip = DLL);
    SAMPLE(f, 3, .ip = DLL + 0x100);
    SAMPLE(f, 4, .ip = DLL + 0x108);
    SAMPLE(f, 5, .ip = DLL + 0x200);
    METHOD(f, 6, PHASE_DC_END, DLL, "One");
    METHOD(f, 6, PHASE_DC_END, DLL + 0x100, "Two");
    fixture_finish(f, MS(10));
    answer a = ask(f, "profile by=function", "module function Timer.samples");
    assert_string_equal(a.rows, "a.dll C.One 1; a.dll C.Two 2; a.dll [a.dll] 1");
    assert_contains(a.warnings, "a.dll (25.0%)");
    assert_null(strstr(ask(f, "profile by=function to=0.005", "function").warnings, "symbols_missing"));
    fixture_write_file(f, "a.sym", symbols, strlen(symbols));
    assert_rows(f, "profile by=function", "function Timer.samples", "C.Two 2; FromSymbols 1; [a.dll] 1");
    fixture_destroy(f);
}

TEST(a_method_does_not_name_an_image_that_only_shares_its_addresses) {
    fixture *f = program();
    METHOD(f, 1, PHASE_START, DLL, "Before");
    IMAGE(f, 2, PHASE_START, .size = 0x1000, .path = "C:\\a.dll");
    SAMPLE(f, 3, .ip = DLL);
    SAMPLE(f, 4, .ip = DLL + 0x100);
    IMAGE(f, 5, PHASE_END, .size = 0x1000, .path = "C:\\a.dll");
    METHOD(f, 6, PHASE_DC_END, DLL + 0x100, "After");
    check_functions(f, "[a.dll] 2 2");
}

#define SCRIPT(f, ms, life, ...) ADD(f, js_script, .ticks = MS(ms), .phase = life, .pid = 100, .script = 1, __VA_ARGS__)
#define FUNCTION(f, ms, life, at, ...) \
    ADD(f, js_method, .ticks = MS(ms), .phase = life, .pid = 100, .script = 1, .address = at, .size = 0x40, __VA_ARGS__)

TEST(javascript_has_its_script_and_line) {
    for (uint8_t pointer_size = 4; pointer_size <= 8; pointer_size += 4) {
        fixture *f = FIXTURE(.pointer_size = pointer_size);
        fixture_thread(f, 100, 8, NULL);
        SCRIPT(f, 1, PHASE_START, .context = 1, .name = "https://x/a.js?v=1/2");
        SCRIPT(f, 1, PHASE_START, .context = 2, .name = "C:\\b.js");
        FUNCTION(f, 2, PHASE_START, JIT, .context = 1, .line = 10, .name = "run");
        SAMPLE(f, 3, .ip = JIT);
        FUNCTION(f, 4, PHASE_START, JIT, .context = 2, .line = 10, .name = "run");
        SAMPLE(f, 5, .ip = JIT);
        SAMPLE(f, 6, .ip = JIT + 0x100);
        SAMPLE(f, 7, .ip = JIT + 0x200);
        SCRIPT(f, 8, PHASE_START, .context = 1, .name = "later.js");
        FUNCTION(f, 9, PHASE_DC_START, JIT + 0x100, .context = 3, .line = 5, .name = "");
        FUNCTION(f, 9, PHASE_DC_END, JIT + 0x200, .context = 4, .line = UINT32_MAX, .name = "builtin");
        SCRIPT(f, 9, PHASE_DC_END, .context = 3, .name = "c.js");
        fixture_finish(f, MS(10));
        answer a = ask(f, "profile by=line no-symbols", "function file line Timer.samples");
        assert_string_equal(a.rows, "(anonymous) (c.js:5) c.js 5 1; builtin - - 1; "
                                    "run (a.js:10) https://x/a.js?v=1/2 10 1; run (b.js:10) C:\\b.js 10 1");
        assert_null(strstr(a.warnings, "no_lines"));
        fixture_destroy(f);
    }
}

TEST(a_javascript_event_that_is_too_short_is_counted_as_damage) {
    fixture *f = program();
    SAMPLE(f, 1, .ip = APP);
    for (uint16_t id = 5; id <= 10; id++)
        ADD_RECORD(f, .ticks = MS(2), .kind = ETL_HEADER_EVENT, .provider = PROVIDER_JSCRIPT, .id = id, .pid = 100);
    fixture_finish(f, MS(10));
    assert_contains(ask(f, "profile by=module", "module").warnings, "4 events were too short");
    fixture_destroy(f);
}

TEST(a_precompiled_method_is_there_only_while_its_image_is) {
    fixture *f = program();
    SAMPLE(f, 1, .ip = DLL);
    IMAGE(f, 2, PHASE_START, .size = 0x1000, .path = "C:\\a.dll");
    SAMPLE(f, 3, .ip = DLL);
    METHOD(f, 4, PHASE_DC_END, DLL, "Listed");
    IMAGE(f, 5, PHASE_END, .size = 0x1000, .path = "C:\\a.dll");
    SAMPLE(f, 6, .ip = DLL);
    check_functions(f, "C.Listed 1 1; [unknown] 2 2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_owns_no_address_before_its_load),
        cmocka_unit_test(a_driver_owns_no_address_before_its_load),
        cmocka_unit_test(each_load_names_the_address_even_without_an_unload),
        cmocka_unit_test(a_load_of_another_build_replaces_an_image_of_the_same_name),
        cmocka_unit_test(a_rundown_does_not_reach_back_past_earlier_code),
        cmocka_unit_test(an_unloaded_method_is_still_a_caller_until_other_code_takes_its_place),
        cmocka_unit_test(an_image_is_one_module_whatever_size_its_later_records_give),
        cmocka_unit_test(merged_facts_hold_for_a_rounded_or_padded_size_but_not_for_another_build),
        cmocka_unit_test(a_folder_that_ends_in_a_backslash_gets_no_second_one),
        cmocka_unit_test(much_unknown_code_is_warned_of_with_its_likely_cause),
        cmocka_unit_test(a_little_unknown_code_is_not_warned_of_but_lines_that_are_not_there_are),
        cmocka_unit_test(the_rundown_names_precompiled_methods_that_no_symbols_name),
        cmocka_unit_test(a_method_does_not_name_an_image_that_only_shares_its_addresses),
        cmocka_unit_test(javascript_has_its_script_and_line),
        cmocka_unit_test(a_javascript_event_that_is_too_short_is_counted_as_damage),
        cmocka_unit_test(a_precompiled_method_is_there_only_while_its_image_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
