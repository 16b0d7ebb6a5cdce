/* Disk reads, writes and hard faults. */
#include "support/answer.h"

enum { APP = 0x400000, NTDLL = 0x700000 };

static fixture *one_program(uint8_t pointer_size) {
    fixture *f = FIXTURE(.pointer_size = pointer_size);
    fixture_process(f, 100, "app.exe");
    fixture_thread(f, 100, 8, "main");
    return f;
}

static void add_read(fixture *f, int64_t ticks, uint64_t file_object, uint32_t bytes) {
    ADD(f, disk_io, .ticks = ticks, .file_object = file_object, .bytes = bytes, .response_ticks = US(1), .tid = 8);
}

TEST(every_layout_gives_the_same_sums) {
    for (uint8_t variant = 0; variant < 4; variant++) {
        fixture *f = one_program(variant & 1 ? 4 : 8);
        uint8_t version = variant & 2 ? 2 : 3;
        ADD(f, disk_io, .ticks = MS(5), .version = version, .disk = 1, .bytes = 4096, .response_ticks = MS(3),
            .pid = 100, .tid = 8);
        ADD(f, disk_io, .ticks = MS(6), .version = version, .disk = 1, .is_write = true, .bytes = 512,
            .response_ticks = MS(4), .pid = 100, .tid = 8);
        ADD(f, hard_fault, .ticks = MS(9), .start_ticks = MS(7), .bytes = 4096, .tid = 8);
        fixture_finish(f, MS(10));
        assert_rows(f, "io by=thread,disk",
                    "tid disk reads writes read_bytes write_bytes io_time_s longest_s hard_faults fault_time_s",
                    "8 - 0 0 0 0 0 - 1 0.002; 8 1 1 1 4096 512 0.007 0.004 0 0");
        assert_rows(f, "io by=process from=5ms to=6ms", "reads writes io_time_s", "1 0 0.003");
        assert_contains(ask(f, "io", "").warnings, "unnamed_files");
        fixture_destroy(f);
    }
}

TEST(an_object_names_the_file_that_it_was_at_that_moment) {
    fixture *f = one_program(8);
    ADD(f, volume, .nt_prefix = "\\Device\\HarddiskVolume2\\", .dos_prefix = "C:\\");
    add_read(f, MS(1), 7, 1);
    ADD(f, file_name, .ticks = MS(2), .hook = HOOK_FILE_DELETE, .file_object = 7,
        .path = "\\Device\\HarddiskVolume2\\old");
    ADD(f, file_name, .ticks = MS(3), .hook = HOOK_FILE_CREATE, .file_object = 7,
        .path = "\\Device\\HarddiskVolume22\\new");
    add_read(f, MS(4), 7, 2);
    ADD(f, file_name, .ticks = MS(5), .hook = HOOK_FILE_DELETE, .file_object = 7, .path = "renamed");
    add_read(f, MS(6), 7, 4);
    add_read(f, MS(6), 8, 8);
    add_read(f, MS(6), 9, 16);
    ADD(f, file_name, .ticks = MS(7), .file_object = 7, .path = "last");
    ADD(f, file_name, .ticks = MS(7), .file_object = 8, .path = "\\Device\\HarddiskVolume2\\OLD");
    add_read(f, MS(8), 7, 32);
    fixture_finish(f, MS(10));
    assert_rows(f, "io", "path read_bytes hard_faults",
                "C:\\old 9 -; [unknown] 16 -; \\Device\\HarddiskVolume22\\new 2 -; last 36 -");
    fixture_destroy(f);
}

TEST(a_rundown_names_the_io_after_it_too) {
    fixture *f = one_program(8);
    ADD(f, file_name, .ticks = MS(1), .hook = HOOK_FILE_RUNDOWN, .file_object = 7, .path = "early");
    add_read(f, MS(2), 7, 1);
    ADD(f, file_name, .ticks = MS(3), .hook = HOOK_FILE_DELETE, .file_object = 8, .path = "gone");
    add_read(f, MS(4), 8, 2);
    fixture_finish(f, MS(10));
    assert_rows(f, "io", "path read_bytes", "[unknown] 2; early 1");
    fixture_destroy(f);
}

TEST(the_issuer_is_who_had_the_id_when_it_was_issued) {
    fixture *f = one_program(8);
    fixture_process(f, 200, "later.exe");
    ADD(f, thread, .ticks = MS(4), .pid = 200, .tid = 8);
    ADD(f, disk_io, .ticks = MS(5), .bytes = 1, .response_ticks = MS(2), .tid = 8);
    ADD(f, disk_io, .ticks = MS(7), .bytes = 2, .response_ticks = MS(2), .tid = 8);
    fixture_finish(f, MS(10));
    assert_rows(f, "io by=process", "process read_bytes", "app.exe 1; later.exe 2");
    fixture_destroy(f);
}

TEST(a_stack_is_the_requests_if_the_issuer_logged_it) {
    fixture *f = one_program(8);
    fixture_thread(f, 100, 12, "other");
    fixture_image(f, 100, "app.exe", APP, 0x1000);
    fixture_image(f, 100, "ntdll.dll", NTDLL, 0x1000);
    /* The user half comes after the completion. */
    ADD(f, disk_request, .ticks = MS(1), .irp = 5, .pid = 100, .tid = 8, .stack = VALUES(KERNEL + 1));
    ADD(f, disk_io, .ticks = MS(2), .irp = 5, .bytes = 1, .response_ticks = MS(1), .tid = 8);
    ADD(f, stack, .ticks = MS(3), .event_ticks = MS(1), .pid = 100, .tid = 8, .frames = VALUES(NTDLL + 1, APP + 1));
    ADD(f, disk_io, .ticks = MS(4), .irp = 5, .bytes = 2, .tid = 8);
    ADD(f, disk_request, .ticks = MS(5), .irp = 6, .pid = 100, .tid = 12, .stack = VALUES(APP + 1));
    ADD(f, disk_io, .ticks = MS(6), .irp = 6, .bytes = 4, .tid = 8);
    ADD(f, disk_request, .ticks = MS(7), .irp = 6, .pid = 100, .tid = 8, .stack = VALUES(APP + 1));
    ADD(f, hard_fault, .ticks = MS(9), .start_ticks = MS(8), .pid = 100, .tid = 8,
        .stack = VALUES(KERNEL + 1, APP + 1));
    fixture_finish(f, MS(10));
    assert_rows(f, "io by=thread,module", "tid module read_bytes hard_faults", "8 [no stack] 6 0; 8 app.exe 1 1");
    assert_string_equal(ask_for_text(f, "io no-symbols", "folded"),
                        "app.exe (100);main (8);[app.exe];[ntdll.dll];[unknown] 1000\n");
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_same_sums),
        cmocka_unit_test(an_object_names_the_file_that_it_was_at_that_moment),
        cmocka_unit_test(a_rundown_names_the_io_after_it_too),
        cmocka_unit_test(the_issuer_is_who_had_the_id_when_it_was_issued),
        cmocka_unit_test(a_stack_is_the_requests_if_the_issuer_logged_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
