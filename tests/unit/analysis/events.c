/* Counting events, their fields and their stacks. */
#include "events/providers.h"
#include "support/answer.h"

enum { APP = 0x400000, RUNTIME = 0x700000, ALLOCATION_TICK = 10, OTHER_EVENT = 2 };

#define ADD_EVENT(f, event_name, ...) \
    ADD(f, tracelogging, .pid = 100, .tid = 8, .provider = {1}, .provider_name = "App", .name = (event_name), \
        .fields = LIST_OF(tracelogging_field, __VA_ARGS__))

static fixture *requests(void) {
    fixture *f = FIXTURE(0);
    ADD_EVENT(f, "Get", {"route", IN_STR, .text = "/a \"b\""}, {"bytes", IN_U64, .number = UINT64_C(1) << 60},
              {"change", IN_I32, .number = (uint64_t)-5}, {"share", IN_DOUBLE, .real = 0.25},
              {"count", IN_U8, .number = 1});
    ADD_EVENT(f, "Get", {"route", IN_STR, .text = "/a \"b\""}, {"bytes", IN_HEX32, .number = 0x11},
              {"change", IN_I32, .number = 2}, {"share", IN_DOUBLE, .real = 0.5}, {"count", IN_STR, .text = "1"});
    ADD_EVENT(f, "Put", {"Route", IN_STR, .text = "/"}, {"change", IN_I32, .number = 7}, {"name", IN_STR, .text = "x"});
    ADD_EVENT(f, "Put", {"inner", IN_STRUCT, .out = 1}, {"route", IN_STR, .text = "hidden"});
    fixture_finish(f, MS(1));
    return f;
}

TEST(sums_are_exact_and_null_without_the_field) {
    fixture *f = requests();
    assert_rows(f, "events provider=App sum=bytes,change,share", "name count bytes.sum change.sum share.sum",
                "Get 2 1152921504606846993 -3 0.75; Put 2 - 7 -");
    assert_rows(f, "events name=Put by=process", "process pid count", "[unknown] 100 2");
    fixture_destroy(f);
}

TEST(a_field_is_a_key_as_dump_shows_it) {
    fixture *f = requests();
    assert_rows(f, "events provider=App by=field:route", "route count", "- 1; / 1; /a \"b\" 2");
    assert_rows(f, "events name=Get by=field:change,field:share", "change share", "-5 0.25; 2 0.5");
    const char *json = ask_for_text(f, "events provider=App by=event,field:name,field:count,field:inner", "jsonl");
    assert_contains(json, "\"name\": \"Get\", \"field:name\": null, \"field:count\": 1, \"inner\": null, \"count\": 1");
    assert_contains(json, "\"field:count\": \"1\"");
    assert_contains(json, "\"inner\": {\"route\":\"hidden\"}");
    fixture_destroy(f);
}

TEST(a_field_that_no_event_has_is_an_error_that_lists_them) {
    fixture *f = requests();
    assert_refused(f, "events name=Get by=field:rout", ETWPERF_ERROR_NO_DATA, "did you mean 'route'");
    assert_refused(f, "events name=Get sum=route", ETWPERF_ERROR_NO_DATA, "a number of that name. The fields are");
    assert_refused(f, "counters by=field:route", ETWPERF_ERROR_USAGE, "is no key here");
    fixture_destroy(f);
}

static fixture *one_program(void) {
    fixture *f = FIXTURE(.cpus = 2);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, "main");
    fixture_image(f, 100, "app.exe", APP, 0x1000);
    fixture_image(f, 100, "clr.dll", RUNTIME, 0x1000);
    return f;
}

TEST(a_kernel_record_without_a_thread_goes_to_its_subject_or_to_who_ran) {
    fixture *f = one_program();
    fixture_thread(f, 100, 12, "reader");
    ADD(f, switch, .ticks = MS(1), .to = 8);
    ADD(f, disk_io, .ticks = MS(2), .bytes = 512, .tid = 12);
    ADD(f, dpc, .ticks = MS(3), .entry_ticks = MS(2));
    ADD(f, sample, .ticks = MS(4), .cpu = 1);
    fixture_finish(f, MS(5));
    assert_rows(f, "events from=2ms by=thread,event", "tid name count",
                "0 PerfInfo/SampledProfile 1; 12 DiskIo/Read 1; 8 PerfInfo/DPC 1");
    assert_rows(f, "events from=2ms tid=reader sum=size", "name size.sum", "DiskIo/Read 512");
    fixture_destroy(f);
}

static void add_runtime_event(fixture *f, int64_t ticks, uint16_t cpu, uint16_t id, uint32_t first_word,
                              uint64_t frame) {
    uint8_t payload[24] = {0};
    store_le32(payload, first_word);
    store_le32(payload + 4, 2);
    store_le32(payload + 8, RUNTIME + 1);
    store_le32(payload + 16, (uint32_t)frame);
    ADD_RECORD(f, .ticks = ticks, .cpu = cpu, .kind = ETL_HEADER_EVENT, .pid = 100, .tid = 8,
               .provider = PROVIDER_DOTNET_RUNTIME, .id = id, .payload = {payload, sizeof payload});
}

TEST(the_runtimes_stack_belongs_to_its_previous_event_on_that_thread) {
    fixture *f = one_program();
    add_runtime_event(f, MS(1), 0, ALLOCATION_TICK, 1, 0);
    ADD(f, tracelogging, .ticks = MS(1) + 1, .pid = 100, .tid = 8, .provider_name = "App", .name = "Between");
    add_runtime_event(f, MS(1) + 2, 1, DOTNET_STACK_ID, 0, APP + 1);
    /* This stack is of an event that was not asked for. */
    add_runtime_event(f, MS(2), 0, ALLOCATION_TICK, 2, 0);
    add_runtime_event(f, MS(2) + 1, 0, OTHER_EVENT, 0, 0);
    add_runtime_event(f, MS(2) + 2, 0, DOTNET_STACK_ID, 0, APP + 1);
    /* The kernel's own stack comes first, even if it is logged later. */
    add_runtime_event(f, MS(3), 0, ALLOCATION_TICK, 4, 0);
    add_runtime_event(f, MS(3) + 1, 0, DOTNET_STACK_ID, 0, APP + 1);
    ADD(f, stack, .ticks = MS(3) + 2, .event_ticks = MS(3), .pid = 100, .tid = 8, .frames = VALUES(APP + 1));
    fixture_finish(f, MS(5));
    assert_rows(f, "events name=*AllocationTick by=module sum=AllocationAmount",
                "module count total AllocationAmount.sum AllocationAmount.total",
                "[no stack] 1 1 2 2; app.exe 1 2 4 5; clr.dll 1 1 1 1");
    assert_contains(ask_for_text(f, "events name=*AllocationTick sum=AllocationAmount no-symbols", "folded"),
                    "main (8);[app.exe] 4\n");
    fixture_destroy(f);
}

TEST(a_stack_in_the_header_counts_even_without_thread_records) {
    fixture *f = FIXTURE(0);
    fixture_image(f, 100, "app.exe", APP, 0x1000);
    uint8_t stack[16] = {0};
    store_le32(stack + 8, APP + 1);
    ADD_RECORD(f, .ticks = MS(1), .kind = ETL_HEADER_EVENT, .pid = 100, .tid = 8, .provider = {1}, .id = 3,
               .items = LIST_OF(etl_item, {ETL_ITEM_STACK_64, {stack, sizeof stack}}));
    fixture_finish(f, MS(2));
    assert_rows(f, "events from=1ms by=thread,module", "pid tid module count", "100 8 app.exe 1");
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_are_exact_and_null_without_the_field),
        cmocka_unit_test(a_field_is_a_key_as_dump_shows_it),
        cmocka_unit_test(a_field_that_no_event_has_is_an_error_that_lists_them),
        cmocka_unit_test(a_kernel_record_without_a_thread_goes_to_its_subject_or_to_who_ran),
        cmocka_unit_test(the_runtimes_stack_belongs_to_its_previous_event_on_that_thread),
        cmocka_unit_test(a_stack_in_the_header_counts_even_without_thread_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
