/* Listings, names and plans: all that works without a machine. */
#include "base/utf.h"
#include "events/own_events.h"
#include "measure/stat/stat.h"
#include "os/keyboard.h"
#include "record/plan/checklist.h"
#include "record/plan/cpus.h"
#include "record/plan/names.h"
#include "record/plan/providers.h"
#include "record/plan/text.h"
#include "support/scratch.h"

#define COUNTER " 65536 4096 2147483647\n"

static const char intel_listing[] =
    "Maximum selectable profile sources: 4.\n\n"
    "Id  Name       Interval  Min      Max\n"
    "-------------------------------------\n"
    "  0 Timer         10000  1221    1000000\n"
    "  2 TotalIssues  698400  4096 2147483647\n"
    "6 BranchInstructions" COUNTER "11 BranchMispredictions" COUNTER "19 TotalCycles" COUNTER
    "25 UnhaltedCoreCycles" COUNTER "26 InstructionRetired" COUNTER "29 LLCMisses" COUNTER
    "34 UnhaltedCoreCyclesFixed" COUNTER;

static const char arm_listing[] = "0 Timer 10000 1221 1000000\n2 TotalIssues" COUNTER "8 DcacheMisses" COUNTER;

static etwperf_error *parse(const char *text, source_list *out) {
    *out = (source_list){0};
    return scratch_read_listing((byte_span){(const uint8_t *)text, strlen(text)}, out);
}

TEST(a_listing_reads_the_same_however_it_was_saved) {
    buffer saved = {0};
    utf16_append_utf8(&saved, "\xEF\xBB\xBFPS C:\\> wpr -pmcsources\r\n");
    utf16_append_utf8(&saved, intel_listing);
    utf16_append_utf8(&saved, intel_listing);
    utf16_append_utf8(&saved, "35\tLast\xC2\xA0"
                              "1 2 3\r\n3 files were copied");
    source_list sources = {0};
    assert_ok(scratch_read_listing((byte_span){saved.data, saved.size}, &sources));
    assert_int_equal(sources.limit, 4);
    assert_int_equal(sources.list.count, 10);
    assert_int_equal(source_with_id(&sources, 2)->interval, 698400);
    assert_int_equal(source_with_name(&sources, "last")->max_interval, 3);
    source_list_free(&sources);
    buffer_free(&saved);
}

TEST(a_damaged_listing_is_refused_by_line) {
    static const char *const cases[][2] = {
        {"", "no profile sources here"},
        {"0 Timer 10000 1221 1000000\n2 TotalIssues 65536 4096", "line 2: the row of TotalIssues"},
        {"0 Timer 10000 1221 1000000\n2 TotalIss", "line 2: the row of TotalIss"},
        {"0 Timer 10000 1221 100", "is the file cut off"},
        {"0 Timer 10,000 1221 1000000", "three whole numbers"},
        {"25 A" COUNTER "25 B" COUNTER, "id 25 is both A and B"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        source_list sources;
        assert_fails(parse(cases[i][0], &sources), ETWPERF_ERROR_INPUT, cases[i][1]);
        source_list_free(&sources);
    }
}

TEST(names_lead_to_what_the_machine_has) {
    source_list intel;
    source_list arm;
    assert_ok(parse(intel_listing, &intel));
    assert_ok(parse(arm_listing, &arm));
    assert_int_equal(source_find(&intel, "INSTRUCTIONS")->id, 26);
    assert_int_equal(source_find(&intel, "totalissues")->id, 2);
    assert_int_equal(source_find(&intel, "CacheMisses")->id, 29);
    assert_int_equal(source_find(&intel, "BranchMispredictsRetired")->id, 11);
    assert_string_equal(source_find(&intel, "25")->name, "UnhaltedCoreCycles");
    assert_int_equal(source_find(&arm, "InstructionRetired")->id, 2);
    assert_int_equal(source_find(&arm, "L1-dcache-load-misses")->id, 8);
    assert_null(source_find(&arm, "cache-misses"));
    source_list_free(&intel);
    source_list_free(&arm);
}

/* The plan as `append` writes it, and then a line for each note; or else the problems. Valid until the next call. */
static const char *planned(const char *listing, void (*append)(buffer *, const record_plan *), record_request request) {
    static char kept[8000];
    source_list sources;
    assert_ok(parse(listing, &sources));
    warnings decisions = {0};
    warnings problems = {0};
    record_plan plan = {0};
    request.output = "my trace.etl";
    record_plan_make(&request, &(plan_context){&sources, NULL, 32, &decisions, &problems}, &plan);
    buffer text = {0};
    if (!problems.list.count)
        append(&text, &plan);
    const warnings *shown = problems.list.count ? &problems : &decisions;
    for (size_t i = 0; i < shown->list.count; i++)
        buffer_printf(&text, "%s: %s\n", shown->list.items[i].code, shown->list.items[i].message);
    assert_true(text.size < sizeof kept);
    memcpy(kept, buffer_text(&text), text.size + 1);
    buffer_free(&text);
    record_plan_free(&plan);
    warnings_free(&decisions);
    warnings_free(&problems);
    source_list_free(&sources);
    return kept;
}

#define PLAN(...) planned(intel_listing, plan_append_summary, (record_request){__VA_ARGS__})

TEST(the_default_samples_cycles_and_instructions_with_stacks) {
    assert_string_equal(PLAN(0), "sample    TotalCycles every 2,000,003 events\n"
                                 "sample    InstructionRetired every 2,000,003 events\n"
                                 "kernel    PROC_THREAD+LOADER+PMC_PROFILE\n"
                                 "stacks    PmcInterrupt\n"
                                 "buffers   128 to 512 of 1,024 KB\n"
                                 "file      my trace.etl, up to 2,048 MB\n");
    assert_contains(PLAN(.presets = "dotnet"), "sample    TotalCycles");
    assert_null(strstr(PLAN(.presets = "windowsperf"), "sample"));
}

TEST(presets_combine_and_yield_to_what_was_named) {
    const char *plan = PLAN(.presets = "IPC,cpu,wakeups", .sample = "UnhaltedCoreCycles:5000000");
    assert_contains(plan, "sample    UnhaltedCoreCycles every 5,000,000 events\nsample    InstructionRetired");
    assert_contains(plan,
                    "Timer every 1.0 ms\nkernel    PROC_THREAD+LOADER+CSWITCH+DISPATCHER+PROFILE+PMC_PROFILE+DPC\n"
                    "stacks    CSwitch+ReadyThread+PmcInterrupt+Profile\n");
    assert_contains(planned(arm_listing, plan_append_summary, (record_request){.presets = "cache"}),
                    "DcacheMisses every 100,003");
    assert_contains(planned(arm_listing, plan_append_summary, (record_request){.presets = "branches"}),
                    "not_on_this_machine: this machine has no counter for 'branch-misses'");
}

TEST(intervals_are_clamped_with_a_note) {
    const char *plan = PLAN(.sample = "branches:1000,Timer:1s");
    assert_contains(plan, "BranchInstructions every 4,096 events\nsample    Timer every 100.0 ms");
    assert_contains(plan, "interval_clamped: BranchInstructions takes intervals from 4,096 to 2,147,483,647, so 1,000");
    assert_contains(PLAN(.sample = "cycles:1ms"), "bad_value: the interval in 'cycles:1ms' must be a whole number");
    assert_contains(PLAN(.sample = "Timer:0"), "bad_value");
}

TEST(no_counter_is_spent_twice_and_the_limit_holds) {
    const char *plan = PLAN(.count = "cycles,UnhaltedCoreCycles,UnhaltedCoreCyclesFixed,cpu-clock", .kernel = "Diag");
    assert_contains(plan, "count     TotalCycles, UnhaltedCoreCyclesFixed at every");
    assert_contains(plan, "same_counter: UnhaltedCoreCycles measures the same as TotalCycles");
    assert_contains(plan, "LOADER+CSWITCH+DPC");
    assert_contains(PLAN(.count = "cycles,instructions,branches", .presets = "branches"), "too_many: 5 sources");
}

TEST(kernel_events_bring_the_flags_that_they_need) {
    assert_contains(PLAN(.kernel = "disk_io+SysProf,POWER", .stackwalk = "VirtualAlloc"),
                    "Timer every 1.0 ms\nkernel    PROC_THREAD+LOADER+PROFILE+DISK_IO+FILENAME+VIRT_ALLOC+POWER\n"
                    "stacks    VirtualAlloc\n");
    assert_contains(PLAN(.stackwalk = "CSwich"), "did you mean 'CSwitch'");
    assert_contains(PLAN(.kernel = "PMC_PROFILE"), "need a counter to sample");
    kernel_mask mask = {0};
    warnings problems = {0};
    kernel_mask_parse(&mask, "CSWITCH+PMC_PROFILE+POWER", &problems);
    assert_memory_equal(mask.words, ((uint32_t[ETW_MASK_WORDS]){0x10, 0x400, 0, 0, 0x8000}), sizeof mask.words);
}

static void check_stack_event(void *context, const char *kind, const char *name, const char *flag) {
    if (!text_equal(kind, "stackwalk"))
        return;
    stack_event_set set = {0};
    kernel_mask mask = {0};
    warnings problems = {0};
    stack_events_parse(&set, name, &problems);
    kernel_mask_parse(&mask, flag, &problems);
    assert_true(kernel_mask_has(&mask, set.items[0]->flag));
    etw_event_id id = kernel_event_id(set.items[0]->hook);
    assert_false(guid_equal(&id.class_id, &(guid){0})); /* Windows would drop it without a word. */
    char class_id[GUID_TEXT_SIZE];
    guid_format(&id.class_id, class_id);
    buffer_printf(context, "%s %s %u\n", name, class_id, id.type);
}

TEST(every_stack_event_has_a_class_that_windows_knows) {
    buffer all = {0};
    kernel_names_list(check_stack_event, &all);
    assert_contains(buffer_text(&all), "\nImageLoad 3d6fa8d0-fe05-11d0-9dda-00c04fd7ba7c 10\n");
    assert_contains(buffer_text(&all), "\nImageUnload 2cb15d1d-5fc1-11d2-abe1-00a0c911f518 2\n");
    assert_contains(buffer_text(&all), "\nCcFlushSection 7687a439-f752-45b8-b741-321aec0f8df9 10\n");
    buffer_free(&all);
}

TEST(sizes_fit_each_other) {
    assert_contains(PLAN(.ring_mb = 16), "1,024 to 4,096 of 128 KB\nfile      my trace.etl, the last 16 MB");
    assert_contains(PLAN(.buffer_kb = 2048), "--buffer-size must be from 4 to 1,024");
    assert_contains(PLAN(.buffers = 63), "--buffers must be from 64");
    assert_contains(PLAN(.ring_mb = 5, .max_size_mb = 5), "leave out --max-size");
}

TEST(a_providers_name_gives_its_guid) {
    guid id;
    char text[GUID_TEXT_SIZE];
    id = provider_id_from_name("System.Buffers.ArrayPoolEventSource");
    guid_format(&id, text);
    assert_string_equal(text, "0866b2b8-5cef-5db9-2612-0c0ffd814a44");
    id = provider_id_from_name(OWN_PROVIDER_NAME);
    assert_true(guid_equal(&id, &(guid)OWN_PROVIDER));
    assert_contains(PLAN(.presets = "dotnet", .providers = "microsoft-windows-dotnetruntime:4:0x1:stack"),
                    "level 5, keywords 0x200b9, with stacks\nrundown");
    assert_contains(PLAN(.providers = "A:0x8000"), "it comes before KEYWORDS");
}

TEST(a_plan_becomes_xperf_commands) {
    record_request request = {.count = "cycles",
                              .sample = "TotalIssues:500000",
                              .stacks = true,
                              .providers = "Some Name:4:0x10",
                              .ring_mb = 512};
#define SIZES " -BufferSize 1024 -MinBuffers 128 -MaxBuffers 512 -MaxFile 512 -FileMode Circular -f "
    assert_string_equal(planned(intel_listing, plan_append_xperf, request),
                        "xperf -on PROC_THREAD+LOADER+CSWITCH+PMC_PROFILE -Pmc TotalCycles CSWITCH strict -PmcProfile "
                        "TotalIssues -SetProfInt TotalIssues 500000 -StackWalk PmcInterrupt" SIZES
                        "etwperf-kernel.etl\n"
                        "xperf -start etwperf-user -on \"Some Name:0x10:4\"" SIZES "etwperf-user.etl\n"
                        "rem Run the workload here.\n"
                        "xperf -stop etwperf-user -stop -d \"my trace.etl\"\n"
                        "xperf -SetProfInt TotalIssues 698400\n");
}

TEST(cpus_are_named_by_number_or_kind) {
    os_machine machine = {.cpu_count = 70, .efficiency_class = {2, 2, 1, 1, 2, [68] = 1}};
    buffer text = {0};
    cpu_classes_append(&text, &machine);
    assert_string_equal(buffer_text(&text), "P-core 0-1,4, E-core 2-3,68, LP-E-core 5-67,69");
    buffer_free(&text);
    os_cpu_set set = {0};
    warnings problems = {0};
    cpu_set_parse(&machine, "e-core,8-9,69", &set, &problems);
    assert_int_equal(set.words[0], 0x30C);
    assert_int_equal(set.words[1], 0x30);
    static const char *const wrong[] = {"70", "3-2", "1-", "q", ""};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        cpu_set_parse(&machine, wrong[i], &set, &problems);
    assert_int_equal(problems.list.count, COUNT_OF(wrong));
    warnings_free(&problems);
}

static void press(checklist *list, const char *keys) {
    for (; *keys; keys++)
        assert_int_equal(checklist_press(list, *keys), CHECKLIST_OPEN);
}

TEST(the_checklist_keeps_to_the_machines_limits) {
    source_list sources;
    assert_ok(parse(intel_listing, &sources));
    checklist list;
    assert_true(checklist_init(&list, &sources, NULL, true));
    press(&list, "\r");
    assert_contains(list.message, "Tick a source first");
    press(&list, "c");
    assert_string_equal(list.message, "Timer can only be sampled.");
    press(&list, "25009\b\rjc"
                 "j12 ");
    assert_contains(list.message, "from 4,096");
    press(&list, "jjjjc");
    assert_string_equal(list.message, "TotalIssues measures the same.");
    press(&list, "j  j ");
    assert_contains(list.message, "at most 4 at once");
    assert_int_equal(checklist_press(&list, OS_KEY_ENTER), CHECKLIST_DONE);
    buffer text = {0};
    checklist_append_choice(&list, USE_SAMPLE, &text);
    checklist_append_choice(&list, USE_COUNT, &text);
    assert_string_equal(buffer_text(&text), "Timer:2500,BranchInstructions:4096,TotalIssues,LLCMisses");
    buffer_free(&text);
    checklist_free(&list);
    source_list_free(&sources);
}

TEST(over_repeats_an_absent_row_is_zero_and_an_unmeasured_cell_is_not) {
    table runs[2] = {0};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        TABLE_COLUMN(&runs[i], "process", KEY_FILE_NAME);
        TABLE_COLUMN(&runs[i], "pid", KEY_ID);
        TABLE_COLUMN(&runs[i], "Misses", COST_COUNT);
    }
    TABLE_APPEND(&runs[0], cell_text("cc"), cell_count(1), cell_count(10));
    TABLE_APPEND(&runs[0], cell_text("CC"), cell_count(2), cell_count(30));
    TABLE_APPEND(&runs[0], cell_text("ld"), cell_count(3), cell_count(8));
    TABLE_APPEND(&runs[1], cell_text("ld"), cell_count(3), cell_null());
    table out = {0};
    stat_combine((const table *[]){&runs[0], &runs[1]}, 2, &out);
    assert_int_equal(out.row_count, 2);
    assert_int_equal(table_get(&out, 1, 1).count, 3);
    assert_int_equal(table_get(&out, 1, 2).count, 8);
    assert_int_equal(table_get(&out, 0, 2).count, 40); /* The second run measured no misses at all. */
    table_free(&out);
    TABLE_APPEND(&runs[1], cell_text("as"), cell_count(4), cell_count(2));
    out = (table){0};
    stat_combine((const table *[]){&runs[0], &runs[1]}, 2, &out);
    assert_int_equal(table_get(&out, 0, 2).count, 20);
    assert_int_equal(table_get(&out, 0, 1).kind, CELL_NULL);
    table_free(&out);
    table_free(&runs[0]);
    table_free(&runs[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_listing_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_damaged_listing_is_refused_by_line),
        cmocka_unit_test(names_lead_to_what_the_machine_has),
        cmocka_unit_test(the_default_samples_cycles_and_instructions_with_stacks),
        cmocka_unit_test(presets_combine_and_yield_to_what_was_named),
        cmocka_unit_test(intervals_are_clamped_with_a_note),
        cmocka_unit_test(no_counter_is_spent_twice_and_the_limit_holds),
        cmocka_unit_test(kernel_events_bring_the_flags_that_they_need),
        cmocka_unit_test(every_stack_event_has_a_class_that_windows_knows),
        cmocka_unit_test(sizes_fit_each_other),
        cmocka_unit_test(a_providers_name_gives_its_guid),
        cmocka_unit_test(a_plan_becomes_xperf_commands),
        cmocka_unit_test(cpus_are_named_by_number_or_kind),
        cmocka_unit_test(the_checklist_keeps_to_the_machines_limits),
        cmocka_unit_test(over_repeats_an_absent_row_is_zero_and_an_unmeasured_cell_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
