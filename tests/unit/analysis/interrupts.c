/* DPCs and interrupt routines. */
#include "support/answer.h"

#define DRIVER (KERNEL + 0x10000)

static fixture *two_drivers(void) {
    fixture *f = FIXTURE(.cpus = 2);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, "main");
    fixture_image(f, 0, "net.sys", DRIVER, 0x1000);
    ADD(f, switch, .ticks = US(1), .to = 8);
    ADD(f, switch, .ticks = US(1), .cpu = 1);
    ADD(f, dpc, .ticks = US(150), .hook = HOOK_INTERRUPT, .entry_ticks = US(120), .routine = DRIVER + 0x10);
    ADD(f, dpc, .ticks = US(300), .entry_ticks = US(100), .routine = DRIVER + 0x20);
    ADD(f, dpc, .ticks = US(410), .cpu = 1, .hook = HOOK_TIMER_DPC, .entry_ticks = US(400), .routine = DRIVER + 0x20);
    /* Another driver is loaded where the first one was. */
    ADD(f, image, .ticks = US(500), .phase = PHASE_END, .base = DRIVER, .size = 0x1000, .path = "net.sys");
    ADD(f, image, .ticks = US(510), .base = DRIVER, .size = 0x1000, .path = "usb.sys");
    ADD(f, dpc, .ticks = US(605), .cpu = 1, .hook = HOOK_MESSAGE_INTERRUPT, .entry_ticks = US(600), .routine = DRIVER);
    ADD(f, dpc, .ticks = US(707), .cpu = 1, .hook = HOOK_THREADED_DPC, .entry_ticks = US(700), .routine = DRIVER);
    ADD(f, dpc, .ticks = US(800), .cpu = 1, .entry_ticks = US(900), .routine = DRIVER);
    fixture_finish(f, MS(1));
    return f;
}

TEST(a_run_belongs_to_the_driver_that_held_its_routine) {
    fixture *f = two_drivers();
    answer a = ask(f, "interrupts", "module kind count time_s longest_s too_long");
    assert_string_equal(a.rows,
                        "net.sys DPC 2 0.00021 0.0002 1; net.sys ISR 1 3e-05 3e-05 1; usb.sys DPC 1 7e-06 7e-06 0; "
                        "usb.sys ISR 1 5e-06 5e-06 0");
    assert_contains(a.warnings, "1 DPC or interrupt has no possible entry time");
    assert_rows(f, "interrupts by=address no-symbols", "module address count",
                "net.sys 0x10 1; net.sys 0x20 2; usb.sys 0x0 2");
    assert_string_equal(ask_for_text(f, "interrupts to=500us no-symbols", "folded"),
                        "DPC;[net.sys] 210\nISR;[net.sys] 30\n");
    fixture_destroy(f);
}

TEST(a_run_belongs_whole_to_the_window_of_its_end) {
    fixture *f = two_drivers();
    assert_rows(f, "interrupts by=cpu from=299us to=410us", "cpu count time_s", "0 1 0.0002");
    fixture_destroy(f);
}

TEST(threads_are_those_that_were_interrupted) {
    fixture *f = two_drivers();
    assert_rows(f, "interrupts by=process", "process count", "Idle 3; app.exe 2");
    assert_rows(f, "interrupts by=kind tid=main", "kind count", "DPC 1; ISR 1");
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_belongs_to_the_driver_that_held_its_routine),
        cmocka_unit_test(a_run_belongs_whole_to_the_window_of_its_end),
        cmocka_unit_test(threads_are_those_that_were_interrupted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
