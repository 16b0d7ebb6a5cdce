/* What a merged trace keeps of the records outside its time. */
#include "record/merge/trim.h"
#include "support/fixture.h"

/* Trims the fixture to the time from 10 to 20 ms, and gives "HOOK@MS/CPU" for each record that is left. */
static const char *trimmed(fixture *f) {
    record_list records = fixture_read_records(f, fixture_finish(f, MS(30)));
    int64_t origin = records.header.start_ticks;
    trimmer t = {.start_ticks = origin + MS(10), .end_ticks = origin + MS(20)};
    buffer text = {0};
    for (size_t i = 0; i < records.count; i++) {
        const etl_record *kept = trimmer_take(&t, &records.items[i]);
        etl_record written = {0};
        if (kept && etl_record_parse(kept->bytes, kept->size, &written))
            buffer_printf(&text, "%04x@%d/%u ", written.hook, (int)((written.ticks - origin) / MS(1)), kept->cpu);
    }
    const char *copy = arena_strdup(&f->memory, buffer_text(&text));
    buffer_free(&text);
    trimmer_free(&t);
    return copy;
}

TEST(names_from_before_the_start_move_to_it_and_keep_their_order) {
    fixture *f = FIXTURE(.cpus = 2);
    ADD(f, process, .ticks = MS(1), .cpu = 1, .pid = 100, .name = "first.exe");
    ADD(f, sample, .ticks = MS(2), .tid = 8, .ip = 0x1000);
    ADD(f, dpc, .ticks = MS(3), .entry_ticks = MS(2));
    ADD(f, process, .ticks = MS(4), .phase = PHASE_END, .pid = 100, .name = "first.exe");
    ADD(f, process, .ticks = MS(5), .cpu = 1, .pid = 100, .name = "second.exe");
    ADD(f, dotnet_method, .ticks = MS(6), .pid = 100, .address = 0x1000, .size = 1, .class_name = "A", .name = "B");
    ADD(f, tracelogging, .ticks = MS(7), .provider_name = "Shop", .name = "Sale");
    ADD(f, sample, .ticks = MS(10), .cpu = 1, .tid = 8, .ip = 0x1000);
    assert_string_equal(trimmed(f), "0303@10/0 0302@10/0 0301@10/0 ffff@10/0 0f2e@10/1 ");
    fixture_destroy(f);
}

TEST(after_the_end_only_names_and_the_stacks_of_earlier_events_stay) {
    fixture *f = FIXTURE(0);
    ADD(f, sample, .ticks = MS(20), .tid = 8, .ip = 0x1000);
    ADD(f, sample, .ticks = MS(21), .tid = 8, .ip = 0x1000);
    ADD(f, stack, .ticks = MS(22), .event_ticks = MS(20), .tid = 8, .frames = VALUES(0x1000));
    ADD(f, stack, .ticks = MS(23), .event_ticks = MS(21), .tid = 8, .frames = VALUES(0x1000));
    ADD(f, switch, .ticks = MS(24), .from = 8);
    ADD(f, tracelogging, .ticks = MS(25), .provider_name = "Shop", .name = "Sale");
    ADD(f, dotnet_method, .ticks = MS(26), .phase = PHASE_DC_END, .pid = 100, .size = 1, .class_name = "A",
        .name = "B");
    ADD(f, process, .ticks = MS(27), .phase = PHASE_DC_END, .pid = 100, .name = "app.exe");
    assert_string_equal(trimmed(f), "0f2e@20/0 1820@22/0 ffff@26/0 0304@27/0 ");
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_from_before_the_start_move_to_it_and_keep_their_order),
        cmocka_unit_test(after_the_end_only_names_and_the_stacks_of_earlier_events_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
