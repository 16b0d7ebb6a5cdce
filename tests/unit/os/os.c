/* What src/os promises on every system. */
#include "base/filetime.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/system.h"
#include "support/scratch.h"

#include <time.h>

#define FOREIGN_NAME "gr\xC3\xB6\xC3\x9F \xE6\xB8\xAC \xF0\x9F\x98\x80"

static void add_name(void *names, const char *name) {
    text_join(names, "|", name);
}

static void assert_reads(os_file *file, size_t size, const char *wanted) {
    char text[16] = {0};
    size_t got;
    assert_ok(os_file_read(file, text, size, &got));
    assert_int_equal(got, strlen(wanted));
    assert_string_equal(text, wanted);
}

TEST(a_missing_file_and_a_folder_are_told_apart) {
    fixture *f = scratch_create();
    os_file *file = NULL;
    assert_fails(os_file_open(fixture_path(f, "absent"), &file), ETWPERF_ERROR_NOT_FOUND, "no such file");
    assert_fails(os_file_open("", &file), ETWPERF_ERROR_NOT_FOUND, "no such file");
    assert_fails(os_file_open(f->folder, &file), ETWPERF_ERROR_SYSTEM, "a folder, not a file");
    assert_fails(os_file_create_replacement(f->folder, &file), ETWPERF_ERROR_SYSTEM, "a folder, not a file");
    assert_fails(os_file_create_replacement(fixture_path(f, "absent/x"), &file), ETWPERF_ERROR_NOT_FOUND, "no such");
    assert_null(file);
    assert_int_equal(os_path_kind_of(f->folder), OS_PATH_FOLDER);
    assert_int_equal(os_path_kind_of(f->path), OS_PATH_FILE);
    assert_int_equal(os_path_kind_of(fixture_path(f, "absent")), OS_PATH_NOTHING);
    fixture_destroy(f);
}

TEST(reading_at_an_offset_does_not_move_the_position) {
    fixture *f = scratch_create();
    os_file *file;
    assert_ok(os_file_open(fixture_write_file(f, "x", "ab\r\n\x1Az", 6), &file));
    assert_true(os_file_is_seekable(file));
    assert_reads(file, 1, "a");
    char last[4];
    size_t got;
    assert_ok(os_file_read_at(file, 5, last, sizeof last, &got));
    assert_int_equal(got, 1);
    assert_int_equal(last[0], 'z');
    assert_ok(os_file_read_at(file, UINT64_C(1) << 32, last, sizeof last, &got));
    assert_int_equal(got, 0);
    assert_reads(file, 10, "b\r\n\x1Az");
    assert_reads(file, 10, "");
    os_file_close(file);
    fixture_destroy(f);
}

TEST(writing_appends_whatever_came_between) {
    os_file *file;
    char text[8] = {0};
    size_t got;
    uint64_t size;
    assert_ok(os_file_create_temporary(&file));
    assert_ok(os_file_write(file, "abcd", 4));
    assert_ok(os_file_write_at(file, 1, "X", 1));
    assert_ok(os_file_read_at(file, 0, text, 1, &got));
    assert_ok(os_file_write(file, "ef", 2));
    assert_ok(os_file_read_at(file, 0, text, 7, &got));
    assert_string_equal(text, "aXcdef");
    assert_ok(os_file_size(file, &size));
    assert_int_equal(size, 6);
    os_file_close(file);
}

TEST(a_replacement_shows_only_once_committed) {
    fixture *f = scratch_create();
    const char *path = fixture_write_file(f, FOREIGN_NAME, "old", 3);
    os_file *file;
    assert_ok(os_file_create_replacement(path, &file));
    assert_ok(os_file_write(file, "dropped", 7));
    os_file_close(file);
    assert_string_equal(scratch_text(f, path), "old");
    assert_int_equal(scratch_count_files(f->folder), 2);

    assert_ok(os_file_create_replacement(path, &file));
    assert_ok(os_file_write(file, "new", 3));
    assert_string_equal(scratch_text(f, path), "old");
    assert_ok(os_file_commit(file));
    os_file_close(file);
    assert_string_equal(scratch_text(f, path), "new");
    assert_int_equal(scratch_count_files(f->folder), 2);
    fixture_destroy(f);
}

TEST(a_path_may_be_long_and_in_any_script) {
    fixture *f = scratch_create();
    buffer folder = {0};
    buffer_append_text(&folder, f->folder);
    for (int i = 0; i < 5; i++)
        buffer_printf(&folder, "/%s%070d", FOREIGN_NAME, i);
    assert_ok(os_folder_create(buffer_text(&folder)));
    assert_ok(os_folder_create(buffer_text(&folder)));
    const char *inside = buffer_text(&folder) + strlen(f->folder) + 1;
    const char *path = fixture_write_file(f, arena_printf(&f->memory, "%s/%s", inside, FOREIGN_NAME), "deep", 4);
    assert_string_equal(scratch_text(f, path), "deep");

    buffer names = {0};
    os_folder_list(buffer_text(&folder), add_name, &names);
    assert_string_equal(buffer_text(&names), FOREIGN_NAME);
    os_folder_remove_if_empty(buffer_text(&folder));
    assert_int_equal(os_path_kind_of(path), OS_PATH_FILE);

    fixture_destroy(f);
    for (int i = 0; i <= 5; i++) {
        os_folder_remove_if_empty(buffer_text(&folder));
        assert_int_equal(os_path_kind_of(buffer_text(&folder)), OS_PATH_NOTHING);
        buffer_truncate(&folder, (size_t)(text_file_name(buffer_text(&folder)) - buffer_text(&folder)) - 1);
    }
    buffer_free(&names);
    buffer_free(&folder);
}

TEST(a_file_in_the_way_of_a_folder_is_an_error) {
    fixture *f = scratch_create();
    assert_fails(os_folder_create(f->path), ETWPERF_ERROR_NOT_FOUND, "folder");
    assert_int_equal(scratch_count_files(f->path), 0);
    fixture_destroy(f);
}

TEST(one_file_is_known_under_two_paths) {
    fixture *f = scratch_create();
    const char *path = fixture_write_file(f, "x", "1", 1);
    assert_true(os_same_file(path, arena_printf(&f->memory, "%s/./x", f->folder)));
    assert_false(os_same_file(path, fixture_write_file(f, "y", "1", 1)));
    assert_false(os_same_file(fixture_path(f, "absent"), fixture_path(f, "absent")));
    fixture_destroy(f);
}

TEST(a_recorded_path_on_another_machine_is_not_local) {
    static const char *const paths[] = {"\\\\host\\share\\a.pdb",
                                        "//host/share/a.pdb",
                                        "\\\\?\\UNC\\host\\share\\a.pdb",
                                        "\\??\\UNC\\host\\share\\a.pdb",
                                        "\\Device\\Mup\\host\\share\\a.pdb",
                                        "\\\\.\\pipe\\a.pdb",
                                        "/net/host/a.pdb",
                                        "a.pdb",
                                        ""};
    arena memory = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_null(os_local_path(&memory, paths[i]));
    arena_free(&memory);
}

TEST(the_clocks_agree_with_the_c_library) {
    double before_s = os_monotonic_s();
    int64_t now_s = (os_now_filetime() - FILETIME_OF_1970) / FILETIME_PER_SECOND;
    assert_in_range(time(NULL), now_s - 1, now_s + 60);
    assert_true(os_monotonic_s() >= before_s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_file_and_a_folder_are_told_apart),
        cmocka_unit_test(reading_at_an_offset_does_not_move_the_position),
        cmocka_unit_test(writing_appends_whatever_came_between),
        cmocka_unit_test(a_replacement_shows_only_once_committed),
        cmocka_unit_test(a_path_may_be_long_and_in_any_script),
        cmocka_unit_test(a_file_in_the_way_of_a_folder_is_an_error),
        cmocka_unit_test(one_file_is_known_under_two_paths),
        cmocka_unit_test(a_recorded_path_on_another_machine_is_not_local),
        cmocka_unit_test(the_clocks_agree_with_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
