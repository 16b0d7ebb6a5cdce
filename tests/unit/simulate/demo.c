/* The simulated recording. */
#include "simulate/demo/demo.h"
#include "support/fixture.h"

/* Naming the files has the fixture remove them. */
static fixture *create_demo_folder(void) {
    static const char *const names[] = {"ntkrnlmp.sym", "ntdll.sym",   "chrome.sym",   "dwmcore.sym",
                                        "traysync.sym", "encoder.sym", DEMO_TRACE_NAME};
    fixture *f = FIXTURE(0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        fixture_path(f, names[i]);
    return f;
}

TEST(the_demo_is_sound_labelled_and_the_same_every_time) {
    fixture *f = create_demo_folder();
    const char *path = fixture_path(f, DEMO_TRACE_NAME);
    size_t sizes[2];
    const uint8_t *bytes[2];
    for (size_t i = 0; i < 2; i++) {
        assert_ok(demo_write(f->folder));
        bytes[i] = fixture_read_file(f, path, &sizes[i]);
    }
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);

    record_list read = fixture_read_records(f, path);
    assert_string_equal(read.warnings, "");
    assert_contains(read.header.session_name, "simulated");
    uint32_t running[4] = {0};
    size_t switches = 0;
    for (size_t i = 1; i < read.count; i++) {
        const etl_record *r = &read.items[i];
        assert_true(r->ticks >= r[-1].ticks);
        if (r->hook != HOOK_SWITCH)
            continue;
        assert_int_equal(load_le32(etl_record_payload(r).data + 4), running[r->cpu]);
        running[r->cpu] = load_le32(etl_record_payload(r).data);
        switches++;
    }
    assert_true(switches > 2000);
    fixture_destroy(f);
}

TEST(the_demo_writes_nowhere_that_it_should_not) {
    fixture *f = create_demo_folder();
    const char *path = fixture_write_file(f, "chrome.sym", "MODULE", 6);
    assert_fails(demo_write(f->folder), ETWPERF_ERROR_USAGE, "chrome.sym: the demo would replace");
    assert_fails(demo_write(path), ETWPERF_ERROR_USAGE, "needs a folder");
    assert_fails(demo_write(""), ETWPERF_ERROR_USAGE, "empty");
    size_t size;
    assert_string_equal((char *)fixture_read_file(f, path, &size), "MODULE");
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_demo_is_sound_labelled_and_the_same_every_time),
        cmocka_unit_test(the_demo_writes_nowhere_that_it_should_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
