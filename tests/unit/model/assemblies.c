/* The assembly of .NET code, as a column and as a key. */
#include "support/answer.h"
#include "support/compared.h"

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
#define METHOD(f, ms, life, module, at, called) \
    ADD(f, dotnet_method, .ticks = MS(ms), .phase = (life), .pid = 100, .module_id = (module), .address = (at), \
        .size = 0x40, .class_name = "C", .name = (called))
#define MODULE(f, ms, life, id, ...) \
    ADD(f, dotnet_module, .ticks = MS(ms), .phase = (life), .pid = 100, .module_id = (id), .assembly_id = (id), \
        __VA_ARGS__)
#define ASSEMBLY(f, ms, life, id, name) \
    ADD(f, dotnet_assembly, .ticks = MS(ms), .phase = (life), .pid = 100, .assembly_id = (id), .full_name = (name))

TEST(a_rundown_names_the_assembly_after_its_methods) {
    fixture *f = program();
    SAMPLE(f, 1, .stack = VALUES(JIT, JIT + 0x108, APP + 8));
    SAMPLE(f, 2, .ip = JIT + 0x100);
    SAMPLE(f, 3, .ip = JIT + 0x200);
    METHOD(f, 4, PHASE_DC_END, 1, JIT, "Sort");
    MODULE(f, 5, PHASE_DC_END, 1, .il_path = "C:\\System.Linq.dll");
    METHOD(f, 6, PHASE_DC_END, 2, JIT + 0x100, "Main");
    METHOD(f, 6, PHASE_DC_END, 3, JIT + 0x200, "Stray");
    MODULE(f, 7, PHASE_DC_END, 2, .il_path = "C:\\renamed.dll");
    ASSEMBLY(f, 8, PHASE_DC_END, 2, "Mine\\,Too, Version=1.0.0.0, Culture=neutral");
    fixture_finish(f, MS(10));
    assert_rows(f, "profile by=function no-symbols", "module function assembly",
                "[jit] C.Main Mine,Too; [jit] C.Sort System.Linq; [jit] C.Stray -; app.exe [app.exe] -");
    assert_rows(f, "profile by=assembly", "assembly Timer.samples Timer.total", "- 1 2; Mine,Too 1 2; System.Linq 1 1");
    fixture_destroy(f);
}

TEST(methods_of_one_name_keep_one_row_unless_the_assembly_is_a_key) {
    fixture *f = program();
    for (uint64_t id = 1; id <= 2; id++) {
        MODULE(f, 1, PHASE_START, id, .il_path = id == 1 ? "a.dll" : "b.dll");
        METHOD(f, 1, PHASE_START, id, JIT + 0x100 * id, "Run");
    }
    for (int ms = 2; ms <= 4; ms++)
        SAMPLE(f, ms, .ip = ms == 3 ? JIT + 0x200 : JIT + 0x100 + ms);
    fixture_finish(f, MS(10));
    assert_rows(f, "profile by=function", "function assembly Timer.samples", "C.Run - 3");
    assert_rows(f, "profile tree", "function assembly Timer.total", "C.Run - 3; [all] - 3");
    assert_rows(f, "profile by=assembly,function", "function assembly Timer.samples", "C.Run a 2; C.Run b 1");
    fixture_destroy(f);
}

TEST(ids_that_are_used_again_do_not_rename_earlier_methods) {
    fixture *f = program();
    static const char *const names[] = {"First", "Second"};
    for (int i = 0; i < 2; i++) {
        MODULE(f, 10 * i + 1, PHASE_START, 1, .il_path = "plugin.dll");
        ASSEMBLY(f, 10 * i + 2, PHASE_START, 1, names[i]);
        METHOD(f, 10 * i + 3, PHASE_START, 1, JIT, names[i]);
        SAMPLE(f, 10 * i + 4, .ip = JIT);
        METHOD(f, 10 * i + 5, PHASE_END, 1, JIT, names[i]);
        MODULE(f, 10 * i + 6, PHASE_END, 1, .il_path = "plugin.dll");
        ASSEMBLY(f, 10 * i + 7, PHASE_END, 1, names[i]);
    }
    fixture_finish(f, MS(30));
    assert_rows(f, "profile by=function", "function assembly", "C.First First; C.Second Second");
    fixture_destroy(f);
}

TEST(precompiled_code_has_its_assembly_even_where_no_method_is_listed) {
    fixture *f = program();
    fixture_image(f, 100, "\\Device\\HarddiskVolume2\\READY.dll", DLL, 0x1000);
    fixture_image(f, 100, "C:\\System.Xml.ni.dll", DLL + 0x1000, 0x1000);
    SAMPLE(f, 1, .ip = DLL);
    SAMPLE(f, 2, .ip = DLL + 0x100);
    SAMPLE(f, 3, .ip = DLL + 0x1000);
    METHOD(f, 4, PHASE_DC_END, 2, DLL + 0x100, "Generic");
    MODULE(f, 5, PHASE_DC_END, 1, .il_path = "C:\\Ready.dll");
    MODULE(f, 5, PHASE_DC_END, 2, .il_path = "C:\\Core.dll");
    fixture_finish(f, MS(10));
    assert_rows(f, "profile by=assembly,module", "assembly module",
                "Core READY.dll; Ready READY.dll; System.Xml System.Xml.ni.dll");
    fixture_destroy(f);
}

TEST(rows_by_function_match_those_that_the_first_release_saved) {
    static const char saved[] = "{\"schema\": 1, \"command\": \"profile\", \"tables\": {\"profile\": [{\"module\": "
                                "\"[jit]\", \"function\": \"C.Run\", \"Timer.samples\": 4, \"Timer.total\": 5}]}}";
    fixture *f = program();
    MODULE(f, 1, PHASE_START, 1, .il_path = "a.dll");
    METHOD(f, 1, PHASE_START, 1, JIT, "Run");
    SAMPLE(f, 2, .ip = JIT);
    const char *trace = fixture_finish(f, MS(10));
    const char *old = fixture_write_file(f, "old.json", saved, strlen(saved));
    compared c = compare_paths(LIST(old), LIST(trace), LIST(NULL));
    assert_null(c.error);
    assert_null(strstr(buffer_text(&c.warnings), "keys_differ"));
    assert_int_equal(compared_number(&c, "[jit] C.Run Timer.total", "old"), 5);
    assert_int_equal(compared_number(&c, "[jit] C.Run Timer.total", "new"), 1);
    compared_free(&c);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rundown_names_the_assembly_after_its_methods),
        cmocka_unit_test(methods_of_one_name_keep_one_row_unless_the_assembly_is_a_key),
        cmocka_unit_test(ids_that_are_used_again_do_not_rename_earlier_methods),
        cmocka_unit_test(precompiled_code_has_its_assembly_even_where_no_method_is_listed),
        cmocka_unit_test(rows_by_function_match_those_that_the_first_release_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
