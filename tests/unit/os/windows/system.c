/* What src/os does on Windows alone. */
#include "os/system.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/windows/console.h"
#include "os/windows/wide.h"
#include "support/scratch.h"

#include <process.h>

#define FOREIGN_NAME "\xC3\xB6\xE6\xB8\xAC\xF0\x9F\x98\x80"

enum { KILLED = 99 };

/* This program's work when it is given a path. */
static int write_then_be_killed(const char *path) {
    os_file *output = NULL;
    os_file *temporary = NULL;
    if (text_ends_with_nocase(path, FOREIGN_NAME) && !os_file_create_temporary(&temporary) &&
        !os_file_create_replacement(path, &output) && !os_file_write(output, "new", 3))
        TerminateProcess(GetCurrentProcess(), KILLED);
    return 1;
}

TEST(a_killed_process_leaves_nothing) {
    fixture *f = scratch_create();
    const char *path = fixture_write_file(f, FOREIGN_NAME, "old", 3);
    wchar_t program[MAX_PATH];
    assert_in_range(GetModuleFileNameW(NULL, program, MAX_PATH), 1, MAX_PATH - 1);
    assert_true(SetEnvironmentVariableW(L"TMP", wide_from_text(&f->memory, f->folder)));
    const wchar_t *argument = wide_from_text(&f->memory, arena_printf(&f->memory, "\"%s\"", path));
    assert_int_equal(_wspawnl(_P_WAIT, program, L"child", argument, NULL), KILLED);
    assert_string_equal(scratch_text(f, path), "old");
    assert_int_equal(scratch_count_files(f->folder), 2);
    fixture_destroy(f);
}

TEST(the_environment_comes_in_utf8) {
    arena memory = {0};
    assert_true(SetEnvironmentVariableW(L"ETWPERF_TEST", L"\x00F6\x6E2C\xD83D\xDE00"));
    assert_string_equal(os_environment(&memory, "ETWPERF_TEST"), FOREIGN_NAME);
    assert_true(SetEnvironmentVariableW(L"ETWPERF_TEST", L""));
    assert_null(os_environment(&memory, "ETWPERF_TEST"));
    arena_free(&memory);
}

static const char *native(arena *memory, const char *path) {
    return text_from_wide(memory, wide_from_path(memory, path));
}

TEST(only_a_long_path_gets_the_prefix) {
    arena m = {0};
    const char *name = arena_printf(&m, "%0250d", 0);
    assert_string_equal(native(&m, "C:/a/../b"), "C:\\b");
    assert_string_equal(native(&m, arena_printf(&m, "C:/a/../%s", name)), arena_printf(&m, "\\\\?\\C:\\%s", name));
    assert_string_equal(native(&m, arena_printf(&m, "//host/share/%s", name)),
                        arena_printf(&m, "\\\\?\\UNC\\host\\share\\%s", name));
    const char *prefixed = arena_printf(&m, "\\\\?\\C:\\%s", name);
    assert_string_equal(native(&m, prefixed), prefixed);
    arena_free(&m);
}

TEST(nul_is_written_directly) {
    os_file *file;
    assert_ok(os_file_create_replacement("NUL", &file));
    assert_ok(os_file_write(file, "x", 1));
    assert_ok(os_file_commit(file));
    os_file_close(file);
    assert_int_equal(os_path_kind_of("NUL"), OS_PATH_NOTHING);
}

TEST(a_kernel_path_gets_its_drive) {
    arena m = {0};
    wchar_t device[MAX_PATH];
    assert_int_not_equal(QueryDosDeviceW(L"C:", device, MAX_PATH), 0);
    assert_string_equal(os_local_path(&m, arena_printf(&m, "%s\\a\\b.dll", text_from_wide(&m, device))), "C:/a/b.dll");
    assert_null(os_local_path(&m, arena_printf(&m, "%s99\\a\\b.dll", text_from_wide(&m, device))));
    assert_string_equal(os_local_path(&m, "\\??\\C:\\a\\b.dll"), "C:/a/b.dll");
    assert_true(text_ends_with_nocase(os_local_path(&m, "\\SystemRoot\\b.sys"), ":/windows/b.sys"));
    assert_null(os_local_path(&m, "C:b.dll"));
    assert_null(os_local_path(&m, "C:\\b.dll:stream"));
    assert_null(os_local_path(&m, "C:\\NUL"));
    arena_free(&m);
}

TEST(a_console_gets_whole_characters_however_the_bytes_are_cut) {
    static const uint8_t text[] = "a\xC3\xB6\xE2\x82\xACz";
    AllocConsole();
    HANDLE screen = CreateConsoleScreenBuffer(GENERIC_READ | GENERIC_WRITE, 0, NULL, CONSOLE_TEXTMODE_BUFFER, NULL);
    if (screen == INVALID_HANDLE_VALUE)
        skip();
    console_rest rest = {0};
    for (size_t i = 0; text[i]; i++)
        assert_ok(console_write(screen, &rest, text + i, 1));
    wchar_t shown[4];
    DWORD count;
    assert_true(ReadConsoleOutputCharacterW(screen, shown, 4, (COORD){0, 0}, &count));
    assert_memory_equal(shown, L"a\x00F6\x20ACz", sizeof shown);
    CloseHandle(screen);
}

int main(int argc, char **argv) {
    static arena memory;
    char **arguments = os_arguments(&memory, &argc, argv);
    if (argc == 2)
        return write_then_be_killed(arguments[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_process_leaves_nothing),
        cmocka_unit_test(the_environment_comes_in_utf8),
        cmocka_unit_test(only_a_long_path_gets_the_prefix),
        cmocka_unit_test(nul_is_written_directly),
        cmocka_unit_test(a_kernel_path_gets_its_drive),
        cmocka_unit_test(a_console_gets_whole_characters_however_the_bytes_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
