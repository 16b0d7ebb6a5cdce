/* The export for Perfetto. */
#include "cli/command.h"
#include "support/fixture.h"

#include <json.h>

enum { CPU_0 = 3, CPU_1 = 5 };

/* On CPU 0, thread 8 runs from 1 to 5 ms, and at 2 ms wakes thread 12, which runs on CPU 1 from 3 to 4 ms. Then a
 * switch is lost on CPU 1. The second process is named only at the end. */
static fixture *two_threads(void) {
    fixture *f = FIXTURE(.cpus = 2);
    fixture_process(f, 100, "a.exe");
    fixture_thread(f, 100, 8, "\"main\"");
    ADD(f, counter_config, .names = {"TotalCycles", "InstructionRetired"});
    ADD(f, ready, .ticks = US(500), .tid = 8, .from_dpc = true);
    ADD(f, switch, .ticks = MS(1), .to = 8, .counters = VALUES(1000, 0));
    ADD(f, ready, .ticks = MS(2), .tid = 12);
    ADD(f, switch, .ticks = MS(3), .cpu = 1, .to = 12, .counters = VALUES(0, 0));
    ADD(f, switch, .ticks = MS(4), .cpu = 1, .from = 12, .counters = VALUES(1000, 500));
    ADD(f, switch, .ticks = MS(5), .from = 8, .counters = VALUES(5000, 8000));
    ADD(f, switch, .ticks = MS(6), .cpu = 1, .from = 12, .counters = VALUES(9000, 9000));
    ADD(f, process, .ticks = MS(9), .phase = PHASE_DC_END, .pid = 200, .name = "b.exe");
    ADD(f, thread, .ticks = MS(9), .phase = PHASE_DC_END, .pid = 200, .tid = 12);
    fixture_finish(f, MS(10));
    return f;
}

/* `option` and `another` may be NULL. Put the document away with json_object_put(). */
static json_object *exported(fixture *f, const char *option, const char *another) {
    const char *path = fixture_path(f, "x.trace.json");
    const char *words[] = {"counters", f->path, "-o", path, option, another, NULL};
    assert_int_equal(command_line_run((char *const *)words, 4u + (option != NULL) + (another != NULL)), EXIT_DONE);
    size_t size;
    json_object *document = json_tokener_parse((const char *)fixture_read_file(f, path, &size));
    assert_non_null(document);
    return document;
}

static const char *text_of(json_object *event, const char *pointer) {
    json_object *found = NULL;
    return json_pointer_get(event, pointer, &found) == 0 ? json_object_get_string(found) : "";
}

static double number_of_event(json_object *event, const char *pointer) {
    json_object *found = NULL;
    assert_int_equal(json_pointer_get(event, pointer, &found), 0);
    return json_object_get_double(found);
}

/* The nth with this phase and name, or NULL. */
static json_object *find(json_object *document, const char *phase, const char *name, size_t nth) {
    json_object *events = json_object_object_get(document, "traceEvents");
    for (size_t i = 0; i < json_object_array_length(events); i++) {
        json_object *event = json_object_array_get_idx(events, i);
        if (text_equal(text_of(event, "/ph"), phase) && text_equal(text_of(event, "/name"), name) && !nth--)
            return event;
    }
    return NULL;
}

#define assert_at(event, lane, microseconds) \
    (assert_near(number_of_event(event, "/tid"), lane), assert_near(number_of_event(event, "/ts"), microseconds))

TEST(slices_have_late_names_and_counter_differences) {
    fixture *f = two_threads();
    json_object *document = exported(f, NULL, NULL);
    json_object *a = find(document, "X", "a.exe (100)", 0);
    assert_at(a, CPU_0, 1000);
    assert_near(number_of_event(a, "/dur"), 4000);
    assert_near(number_of_event(a, "/args/TotalCycles"), 4000);
    assert_string_equal(text_of(a, "/args/thread"), "\"main\"");
    assert_at(find(document, "X", "b.exe (200)", 0), CPU_1, 3000);
    assert_null(find(document, "X", "b.exe (200)", 1));
    assert_null(find(document, "X", "Idle (0)", 0));
    assert_string_equal(text_of(find(document, "M", "thread_name", 0), "/args/name"), "CPU 01");
    assert_string_equal(text_of(document, "/metadata/warnings/0/code"), "broken_slices");
    json_object_put(document);
    fixture_destroy(f);
}

TEST(an_arrow_starts_in_a_slice_even_if_the_waker_is_left_out) {
    fixture *f = two_threads();
    json_object *document = exported(f, "--process=b", NULL);
    assert_null(find(document, "X", "a.exe (100)", 0));
    json_object *marker = find(document, "X", "readies b.exe (200)", 0);
    json_object *tail = find(document, "s", "wakes", 0);
    json_object *head = find(document, "f", "wakes", 0);
    assert_at(marker, CPU_0, 2000);
    assert_string_equal(text_of(marker, "/args/waker"), "a.exe");
    assert_at(tail, CPU_0, 2000);
    assert_at(head, CPU_1, 3000);
    assert_near(number_of_event(head, "/id"), number_of_event(tail, "/id"));
    assert_null(find(document, "s", "wakes", 1));
    json_object_put(document);

    document = exported(f, "--process=a", NULL);
    assert_string_equal(text_of(find(document, "X", "readies a.exe (100)", 0), "/args/waker"), "[DPC]");
    json_object_put(document);
    fixture_destroy(f);
}

TEST(a_window_cuts_slices_and_tracks_in_proportion) {
    fixture *f = two_threads();
    json_object *document = exported(f, "--from=2ms", "--to=4ms");
    json_object *a = find(document, "X", "a.exe (100)", 0);
    assert_at(a, CPU_0, 2000);
    assert_near(number_of_event(a, "/dur"), 2000);
    assert_near(number_of_event(a, "/args/InstructionRetired"), 4000);
    assert_null(find(document, "X", "readies a.exe (100)", 0));
    const double busy[] = {1, 2, 0};
    for (size_t i = 0; i < COUNT_OF(busy); i++) {
        json_object *level = find(document, "C", "CPUs busy", i);
        assert_near(number_of_event(level, "/ts"), 2000 + 1000 * (double)i);
        assert_near(number_of_event(level, "/args/value"), busy[i]);
    }
    assert_near(number_of_event(find(document, "C", "TotalCycles/s", 1), "/args/value"), 2e6);
    assert_near(number_of_event(find(document, "C", "ipc", 1), "/args/value"), 2500.0 / 2000);
    assert_near(number_of_event(find(document, "C", "Idle wakeups/s", 1), "/args/value"), 1000);
    json_object_put(document);
    fixture_destroy(f);
}

TEST(compact_switches_are_exported_once) {
    fixture *f = FIXTURE(.cpus = 1);
    fixture_process(f, 100, "a.exe");
    fixture_thread(f, 100, 8, NULL);
    const compact_switch switches[] = {{.ticks = MS(1)}, {.ticks = MS(3) + 1, .from = 8}, {.ticks = MS(4)}};
    ADD(f, switch_batch, .ticks = MS(5), .switches = {switches, COUNT_OF(switches)});
    fixture_finish(f, MS(10));
    json_object *document = exported(f, "--idle", NULL);
    assert_near(number_of_event(find(document, "X", "a.exe (100)", 0), "/dur"), 2000.1);
    assert_null(find(document, "X", "a.exe (100)", 1));
    assert_at(find(document, "X", "Idle (0)", 0), CPU_0, 3000.1);
    json_object_put(document);
    fixture_destroy(f);
}

TEST(a_slice_with_other_counters_shows_none) {
    fixture *f = FIXTURE(.cpus = 2);
    fixture_process(f, 100, "a.exe");
    fixture_thread(f, 100, 8, "main");
    ADD(f, switch, .ticks = MS(1), .to = 8, .counters = VALUES(0));
    ADD(f, switch, .ticks = MS(2), .from = 8, .counters = VALUES(5));
    ADD(f, switch, .ticks = MS(3), .cpu = 1, .to = 8, .counters = VALUES(0, 0));
    ADD(f, switch, .ticks = MS(4), .cpu = 1, .from = 8, .counters = VALUES(700, 900));
    fixture_finish(f, MS(10));
    json_object *document = exported(f, NULL, NULL);
    assert_near(number_of_event(find(document, "X", "a.exe (100)", 0), "/args/Counter0"), 5);
    json_object *other = find(document, "X", "a.exe (100)", 1);
    assert_at(other, CPU_1, 3000);
    assert_string_equal(text_of(other, "/args/Counter0"), "");
    json_object_put(document);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_have_late_names_and_counter_differences),
        cmocka_unit_test(an_arrow_starts_in_a_slice_even_if_the_waker_is_left_out),
        cmocka_unit_test(a_window_cuts_slices_and_tracks_in_proportion),
        cmocka_unit_test(compact_switches_are_exported_once),
        cmocka_unit_test(a_slice_with_other_counters_shows_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
