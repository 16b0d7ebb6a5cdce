/* Profiles by function and line, a function's neighbours, the call tree and folded stacks. */
#include "etwperf/etwperf.h"
#include "events/own_events.h"
#include "support/answer.h"

enum { BASE = 0x10000, MAIN = BASE + 0x110, PARSE = BASE + 0x210, SCAN = BASE + 0x310, BARE = 0x20010, JIT = 0x50010 };
enum { CYCLES = 19, INSTRUCTIONS = 26 };

/* Bytes 0x20 to 0x2F of parse are the function peek, inlined at its line 21. */
static const char symbols[] = "MODULE windows x86_64 000000070000000000000000000000001 app.pdb\n"
                              "FILE 0 c:\\src\\app.c\n"
                              "INLINE_ORIGIN 0 peek\n"
                              "FUNC 100 100 0 main\n100 100 10 0\n"
                              "FUNC 200 100 0 parse\nINLINE 0 21 0 0 220 10\n200 20 20 0\n220 10 99 0\n230 d0 22 0\n"
                              "FUNC 300 100 0 scan;all\n300 100 30 0\n";

static fixture *program(void) {
    fixture *f = FIXTURE(.cpus = 2);
    fixture_write_file(f, "app.sym", symbols, strlen(symbols));
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, "worker");
    ADD(f, image, .phase = PHASE_DC_START, .pid = 100, .base = BASE, .size = 0x1000, .path = "C:\\app.exe",
        .pdb_name = "app.pdb", .pdb_guid = {7}, .pdb_age = 1);
    fixture_image(f, 100, "C:\\bare.dll", 0x20000, 0x1000);
    ADD(f, interval, .interval = 10000, .name = "Timer");
    return f;
}

#define SAMPLE(f, ms, ...) ADD(f, sample, .ticks = MS(ms), .pid = 100, .tid = 8, __VA_ARGS__)

/* main 1; main > parse 2; main > parse > scan 1; main > parse > parse > scan 1; main > scan 1 */
static fixture *six_samples(void) {
    fixture *f = program();
    SAMPLE(f, 1, .stack = VALUES(MAIN));
    SAMPLE(f, 2, .stack = VALUES(PARSE, MAIN));
    SAMPLE(f, 3, .stack = VALUES(BASE + 0x220, MAIN));
    SAMPLE(f, 4, .stack = VALUES(SCAN, PARSE, MAIN));
    SAMPLE(f, 5, .stack = VALUES(SCAN, PARSE, PARSE, MAIN));
    SAMPLE(f, 6, .stack = VALUES(SCAN, MAIN));
    fixture_finish(f, MS(10));
    return f;
}

#define SELF_TOTAL "function Timer.samples Timer.total"

static const char *written(fixture *f, const char *const *options, const char *name) {
    etwperf_result *r;
    assert_ok(etwperf_analyze("profile", &f->path, 1, options, &r));
    const char *path = fixture_path(f, name);
    assert_ok(etwperf_result_write(r, path, NULL));
    etwperf_result_free(r);
    size_t size;
    return (const char *)fixture_read_file(f, path, &size);
}

TEST(functions_lines_and_inlined_functions_get_their_own_samples) {
    fixture *f = six_samples();
    assert_rows(f, "profile by=function", SELF_TOTAL, "main 1 6; parse 2 4; scan;all 3 3");
    assert_rows(f, "profile inline", SELF_TOTAL, "main 1 6; parse 1 4; peek 1 1; scan;all 3 3");
    assert_rows(f, "profile by=line", "line Timer.samples Timer.total", "10 1 6; 20 1 3; 21 1 1; 30 3 3");
    assert_rows(f, "profile by=line inline", "line Timer.samples", "10 1; 20 1; 21 0; 30 3; 99 1");
    fixture_destroy(f);
}

TEST(callers_and_callees_count_a_sample_once_for_each_neighbour) {
    fixture *f = six_samples();
    assert_rows(f, "profile callers=scan*", SELF_TOTAL, "main 1 1; parse 2 2");
    assert_rows(f, "profile callers=parse", SELF_TOTAL, "main 2 4; parse 0 1");
    assert_rows(f, "profile callers=app.exe!main", SELF_TOTAL, "[no caller] 1 6");
    assert_rows(f, "profile callees=parse", SELF_TOTAL, "[self] 2 2; parse 0 1; scan;all 2 2");
    assert_rows(f, "profile callees=main", "function total_time_s", "[self] 0.001; parse 0.004; scan;all 0.001");
    assert_contains(ask(f, "profile callers=absent", SELF_TOTAL).warnings,
                    "no_match: no function on a selected stack matches 'absent'");
    fixture_destroy(f);
}

TEST(the_tree_is_depth_first_with_heavier_calls_first_and_top_keeps_the_heaviest) {
    fixture *f = six_samples();
    assert_string_equal(written(f, (const char *[]){"tree", "by=function", NULL}, "tree.csv"),
                        "depth,module,function,Timer.samples,Timer.total,Timer.total_events,total_time_s\n"
                        "0,,[all],0,6,60000,0.006\n"
                        "1,app.exe,main,1,6,60000,0.006\n"
                        "2,app.exe,parse,2,4,40000,0.004\n"
                        "3,app.exe,\"scan;all\",1,1,10000,0.001\n"
                        "3,app.exe,parse,0,1,10000,0.001\n"
                        "4,app.exe,\"scan;all\",1,1,10000,0.001\n"
                        "2,app.exe,\"scan;all\",1,1,10000,0.001\n");
    assert_rows(f, "profile tree top=3", "depth function", "0 [all]; 1 main; 2 parse");
    assert_fails(ask_files(f, &f->path, 1, "profile tree sort=module", "").error, ETWPERF_ERROR_USAGE, "--source");
    fixture_destroy(f);
}

TEST(folded_stacks_are_sorted_merged_and_free_of_separators) {
    fixture *f = six_samples();
#define ROOT "app.exe (100);worker (8);app.exe!main"
    assert_string_equal(written(f, (const char *[]){"stacks", NULL}, "p.folded"), ROOT
                        " 1\n" ROOT ";app.exe!parse 1\n" ROOT ";app.exe!parse;app.exe!parse;app.exe!scan:all 1\n" ROOT
                        ";app.exe!parse;app.exe!peek 1\n" ROOT ";app.exe!parse;app.exe!scan:all 1\n" ROOT
                        ";app.exe!scan:all 1\n");
    fixture_destroy(f);
}

TEST(code_without_symbols_stays_under_its_module_and_is_reported_by_its_share) {
    fixture *f = program();
    SAMPLE(f, 1, .ip = BARE);
    for (int ms = 2; ms <= 4; ms++)
        SAMPLE(f, ms, .ip = MAIN);
    fixture_finish(f, MS(10));
    answer a = ask(f, "profile by=function", "module function Timer.samples");
    assert_string_equal(a.rows, "app.exe main 3; bare.dll [bare.dll] 1");
    assert_contains(a.warnings, "symbols_missing: no symbols for 1 module with 25.0% of the samples: bare.dll");
    assert_rows(f, "profile by=function no-symbols", "function Timer.samples", "[app.exe] 3; [bare.dll] 1");
    assert_rows(f, "symbols", "module samples state", "app.exe 3 breakpad; bare.dll 1 no identity");
    fixture_destroy(f);
}

#define METHOD(f, ms, life, at, ...) \
    ADD(f, dotnet_method, .ticks = MS(ms), .phase = life, .pid = 100, .address = at, .size = 0x40, __VA_ARGS__)

TEST(a_dotnet_method_is_the_one_that_held_the_address_then) {
    fixture *f = program();
    METHOD(f, 1, PHASE_START, 0x50000, .class_name = "A.B", .name = "First");
    SAMPLE(f, 2, .ip = JIT);
    METHOD(f, 3, PHASE_END, 0x50000, .class_name = "A.B", .name = "First");
    METHOD(f, 4, PHASE_START, 0x50008, .class_name = "A.B", .name = "Second");
    SAMPLE(f, 5, .ip = JIT);
    SAMPLE(f, 6, .ip = JIT);
    /* Enough for the radix sort, and falling. */
    for (unsigned i = 0; i < 3; i++)
        SAMPLE(f, 7, .ip = 0x60000 + 0x1040 * 77);
    for (unsigned i = 300; i-- > 0;)
        METHOD(f, 9, PHASE_DC_END, 0x60000 + 0x1040 * i, .class_name = "Old", .name = i == 77 ? "Hot" : "Cold");
    METHOD(f, 9, PHASE_DC_END, 0x50008, .class_name = "A.B", .name = "Second");
    fixture_finish(f, MS(10));
    assert_rows(f, "profile by=function", "module function Timer.samples",
                "[jit] A.B.First 1; [jit] A.B.Second 2; [jit] Old.Hot 3");
    fixture_destroy(f);
}

static void add_core_kind(fixture *f, uint32_t cpu, const char *name) {
    const tracelogging_field fields[] = {{.name = "cpu", .type = IN_U32, .number = cpu},
                                         {.name = "efficiency_class", .type = IN_U32},
                                         {.name = "name", .type = IN_STR, .text = name}};
    ADD(f, tracelogging, .provider = OWN_PROVIDER, .provider_name = OWN_PROVIDER_NAME, .name = OWN_EVENT_CORE_KIND,
        .fields = {fields, 3});
}

TEST(on_a_hybrid_processor_ipc_is_by_kind_of_core_unless_keys_are_named) {
    fixture *f = program();
    add_core_kind(f, 0, "P-core");
    add_core_kind(f, 1, "E-core");
    ADD(f, interval, .source = CYCLES, .interval = 1000, .name = "UnhaltedCoreCycles");
    ADD(f, interval, .source = INSTRUCTIONS, .interval = 3000, .name = "TotalIssues");
    ADD(f, counter_config, .names = {"TotalCycles", "InstructionRetired"});
    for (uint16_t cpu = 0; cpu < 2; cpu++) {
        ADD(f, switch, .ticks = MS(1 + 4 * cpu), .cpu = cpu, .to = 8, .counters = VALUES(0, 0));
        SAMPLE(f, 2 + 4 * cpu, .cpu = cpu, .source = INSTRUCTIONS, .ip = MAIN);
        for (int i = 0; i <= 2 * cpu; i++)
            SAMPLE(f, 3 + 4 * cpu, .cpu = cpu, .source = CYCLES, .ip = MAIN);
        ADD(f, switch, .ticks = MS(4 + 4 * cpu), .cpu = cpu, .from = 8, .counters = VALUES(100, cpu ? 50 : 250));
    }
    fixture_finish(f, MS(10));
    assert_rows(f, "profile", "process class ipc", "app.exe E-core 1; app.exe P-core 3");
    assert_rows(f, "profile by=process", "process ipc", "app.exe 1.5");
    assert_rows(f, "counters", "process class ipc", "app.exe E-core 0.5; app.exe P-core 2.5");
    assert_rows(f, "counters by=class", "class TotalCycles", "E-core 100; P-core 100");
    assert_fails(ask_files(f, &f->path, 1, "profile source=LLCMisses", "").error, ETWPERF_ERROR_NO_DATA,
                 "only of UnhaltedCoreCycles, TotalIssues");
    fixture_destroy(f);
}

TEST(keys_reused_until_they_are_folded_many_times_lose_no_sample) {
    enum { ROUNDS = 70000 };
    fixture *f = program();
    for (int i = 0; i < ROUNDS; i++) {
        int64_t ticks = US(10) * (i + 1);
        ADD(f, sample, .ticks = ticks, .tid = 8, .ip = SCAN);
        ADD(f, stack, .ticks = ticks + 1, .event_ticks = ticks, .pid = 100, .tid = 8, .user_key = 1 + i % 2);
        /* The other key's use is still open when this one is defined. */
        if (i)
            ADD(f, stack_key, .ticks = ticks + 2, .key = 2 - i % 2, .frames = VALUES(SCAN, i % 4 ? PARSE : MAIN));
    }
    ADD(f, stack_key, .ticks = MS(900), .key = 2, .frames = VALUES(SCAN, MAIN));
    fixture_finish(f, MS(1000));
    assert_rows(f, "profile by=function", SELF_TOTAL, "main 0 17500; parse 0 52500; scan;all 70000 70000");
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_lines_and_inlined_functions_get_their_own_samples),
        cmocka_unit_test(callers_and_callees_count_a_sample_once_for_each_neighbour),
        cmocka_unit_test(the_tree_is_depth_first_with_heavier_calls_first_and_top_keeps_the_heaviest),
        cmocka_unit_test(folded_stacks_are_sorted_merged_and_free_of_separators),
        cmocka_unit_test(code_without_symbols_stays_under_its_module_and_is_reported_by_its_share),
        cmocka_unit_test(a_dotnet_method_is_the_one_that_held_the_address_then),
        cmocka_unit_test(on_a_hybrid_processor_ipc_is_by_kind_of_core_unless_keys_are_named),
        cmocka_unit_test(keys_reused_until_they_are_folded_many_times_lose_no_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
