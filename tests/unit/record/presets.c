/* What each preset asks of Windows, and that those which sample counters give their metric. */
#include "os/folder.h"
#include "os/system.h"
#include "record/plan/text.h"
#include "record/session/recorder.h"
#include "result/metric.h"
#include "support/scratch.h"

#define COUNTER " 65536 4096 2147483647\n"
#define COMMON "0 Timer 10000 1221 1000000\n2 TotalIssues" COUNTER "6 BranchInstructions" COUNTER
#define MODERN COMMON "10 CacheMisses" COUNTER "11 BranchMispredictions" COUNTER "19 TotalCycles" COUNTER

static const char intel[] =
    MODERN "28 LLCReference" COUNTER "29 LLCMisses" COUNTER "34 UnhaltedCoreCyclesFixed" COUNTER;
static const char amd[] =
    MODERN "8 DcacheMisses" COUNTER "9 IcacheMisses" COUNTER "21 DcacheAccesses" COUNTER "26 ICFetch" COUNTER;

/* The plan, then the metrics that its samples give, then its notes; or else its problems. Valid until the next call. */
static const char *outcome_on(const source_list *sources, record_request request) {
    static char kept[4000];
    warnings notes = {0};
    record_plan plan = {0};
    buffer text = {0};
    request.output = "t.etl";
    etwperf_error *error =
        record_plan_make_checked(&request, (plan_context){.sources = sources, .warnings = &notes}, &plan);
    if (error) {
        buffer_append_text(&text, error->message);
    } else {
        plan_append_summary(&text, &plan);
        table t = {0};
        for (size_t i = 0; i < plan.sampled.count; i++)
            TABLE_COLUMN(&t, plan.sampled.items[i].source->name, COST_COUNT);
        metric_add_standard_columns(&t);
        for (size_t i = plan.sampled.count; i < t.columns.count; i++)
            buffer_printf(&text, "gives %s\n", t.columns.items[i].name);
        table_free(&t);
    }
    for (size_t i = 0; i < notes.list.count; i++)
        buffer_printf(&text, "%s: %s\n", notes.list.items[i].code, notes.list.items[i].message);
    assert_true(text.size < sizeof kept);
    memcpy(kept, buffer_text(&text), text.size + 1);
    error_free(error);
    buffer_free(&text);
    record_plan_free(&plan);
    warnings_free(&notes);
    return kept;
}

static const char *outcome(const char *listing, record_request request) {
    source_list sources = {0};
    assert_ok(scratch_read_listing((byte_span){(const uint8_t *)listing, strlen(listing)}, &sources));
    const char *text = outcome_on(&sources, request);
    source_list_free(&sources);
    return text;
}

#define ON(listing, ...) outcome(listing, (record_request){__VA_ARGS__})

TEST(the_cache_preset_gives_the_best_rate_that_the_machine_allows) {
    assert_contains(ON(intel, .presets = "cache"), "gives llc_miss_pct\n");
    assert_contains(ON(amd, .presets = "cache"), "gives dcache_miss_pct\ngives cache_mpki\n");
    assert_contains(ON(COMMON "8 DcacheMisses" COUNTER, .presets = "cache"), "gives dcache_mpki\n");
    assert_contains(ON(MODERN, .presets = "cache"), "gives cache_mpki\nnot_on_this_machine: ");
    assert_contains(ON(intel, .presets = "cache", .sample = "CacheMisses"), "no miss rate; name LLCMisses instead");
}

static void check_listing(void *context, const char *name) {
    static const struct {
        const char *preset;
        const char *metric;
    } due[] = {{"ipc", "gives ipc\n"}, {"branches", "gives branch_miss_pct\n"}, {"cache", "_miss_pct\n"}};
    const char **folder = context;
    if (!text_ends_with_nocase(name, ".txt"))
        return;
    source_list sources = {0};
    assert_ok(source_list_read(arena_printf(&sources.memory, "%s/%s", *folder, name), &sources));
    /* A file named ...-head is only the start of its machine's listing. */
    bool is_whole = !strstr(name, "-head");
    for (size_t i = 0; i < COUNT_OF(due); i++) {
        const char *text = outcome_on(&sources, (record_request){.presets = due[i].preset});
        if (is_whole || strstr(text, due[i].metric))
            assert_contains(text, due[i].metric);
        else if (!strstr(text, "this machine has no counter for '"))
            assert_contains(text, " there will be ");
        assert_null(strstr(text, "many_counters"));
        assert_null(strstr(text, "interval_short"));
    }
    source_list_free(&sources);
}

TEST(on_real_machines_each_preset_gives_its_metric_or_says_why_not) {
    arena memory = {0};
    const char *shared = os_environment(&memory, "ETWPERF_SHARED");
    const char *folder = arena_printf(&memory, "%s/pmcsources", shared ? shared : "../../../../shared");
    bool is_there = os_path_kind_of(folder) == OS_PATH_FOLDER;
    os_folder_list(folder, check_listing, (void *)&folder);
    arena_free(&memory);
    if (!is_there)
        skip();
}

TEST(the_presets_of_waits_interrupts_and_io_sample_nothing) {
    assert_contains(ON(intel, .presets = "waits"),
                    "kernel    PROC_THREAD+LOADER+CSWITCH+DISPATCHER\nstacks    CSwitch+ReadyThread\nprovider  "
                    "Microsoft-Windows-Win32k (8c416c79-d49b-4f01-a467-e56d3aa8234c), level 4, keywords 0x40000\n");
    assert_contains(ON(intel, .presets = "interrupts"), "kernel    PROC_THREAD+LOADER+DPC+INTERRUPT\nstacks    none\n");
    assert_contains(ON(intel, .presets = "io"),
                    "kernel    PROC_THREAD+LOADER+DISK_IO+DISK_IO_INIT+FILENAME+HARD_FAULTS\n"
                    "stacks    DiskReadInit+DiskWriteInit+DiskFlushInit+HardFault\n");
    assert_null(strstr(ON(intel, .presets = "waits,interrupts,io"), "sample "));
}

TEST(a_runtimes_names_come_with_the_default_samples) {
    const char *text = ON(intel, .presets = "javascript");
    assert_contains(text, "sample    TotalCycles");
    assert_contains(text, "Microsoft-JScript (57277741-3638-4a4b-bdba-0ac6e45da56c), level 5, keywords 0x1\nrundown");
}

TEST(more_general_counters_than_such_a_processor_has_get_a_note) {
    assert_null(strstr(ON(intel, .presets = "ipc,cache"), "many_counters"));
    assert_contains(ON(intel, .presets = "ipc,cache,cpu"),
                    "many_counters: this needs 5 general counters, one of them for Timer, and many Intel processors "
                    "have 4");
    assert_null(strstr(ON(intel, .presets = "cache,branches", .count = "UnhaltedCoreCyclesFixed"), "many_counters"));
    assert_null(strstr(ON(amd, .presets = "cache,branches"), "many_counters"));
    assert_contains(ON(amd, .presets = "ipc,cache,branches"), "7 general counters, and AMD's processors have 6");
}

TEST(an_interval_that_would_measure_the_profiler_gets_a_note) {
    assert_contains(ON(intel, .sample = "instructions:65536"), "interval_short: sampling TotalIssues every 65,536");
    assert_contains(ON(intel, .sample = "branches:5000"), "32,000 or more keeps that near 10%");
    assert_null(strstr(ON(intel, .sample = "cycles:160000,branch-misses:4096,Timer:1221"), "interval_short"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cache_preset_gives_the_best_rate_that_the_machine_allows),
        cmocka_unit_test(on_real_machines_each_preset_gives_its_metric_or_says_why_not),
        cmocka_unit_test(the_presets_of_waits_interrupts_and_io_sample_nothing),
        cmocka_unit_test(a_runtimes_names_come_with_the_default_samples),
        cmocka_unit_test(more_general_counters_than_such_a_processor_has_get_a_note),
        cmocka_unit_test(an_interval_that_would_measure_the_profiler_gets_a_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
