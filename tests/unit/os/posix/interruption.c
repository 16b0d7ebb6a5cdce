/* However a process ends, it leaves no partial output and no temporary file. */
#include "base/text.h"
#include "support/scratch.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The linker sends access() here. Without /proc, as on other systems than Linux, a partial file needs a name. */
static bool hides_proc;
int __real_access(const char *path, int mode);
int __wrap_access(const char *path, int mode);

int __wrap_access(const char *path, int mode) {
    return hides_proc && text_starts_with(path, "/proc/") ? -1 : __real_access(path, mode);
}

static void write_then_get(int signal_number, const char *folder, const char *path) {
    os_file *output = NULL;
    os_file *temporary = NULL;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(signal_number, SIG_DFL);
    setenv("TMPDIR", folder, 1);
    if (!os_file_create_temporary(&temporary) && !os_file_create_replacement(path, &output) &&
        !os_file_write(output, "new", 3) && scratch_count_files(folder) == (hides_proc ? 3 : 2))
        raise(signal_number);
    _exit(1);
}

static void assert_leaves_nothing(int signal_number) {
    fixture *f = scratch_create();
    const char *path = fixture_write_file(f, "out", "old", 3);
    pid_t child = fork();
    if (child == 0)
        write_then_get(signal_number, f->folder, path);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), signal_number);
    assert_string_equal(scratch_text(f, path), "old");
    assert_int_equal(scratch_count_files(f->folder), 2);
    fixture_destroy(f);
}

TEST(a_signal_leaves_nothing_where_a_partial_file_has_a_name) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
    hides_proc = true;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        assert_leaves_nothing(signals[i]);
    hides_proc = false;
}

TEST(even_a_kill_leaves_nothing_on_linux) {
    assert_leaves_nothing(SIGINT);
    assert_leaves_nothing(SIGKILL);
}

TEST(the_programs_own_handling_of_signals_is_kept) {
    fixture *f = scratch_create();
    os_file *file;
    hides_proc = true;
    signal(SIGHUP, SIG_IGN);
    signal(SIGTERM, SIG_DFL);
    assert_ok(os_file_create_replacement(fixture_path(f, "out"), &file));
    raise(SIGHUP);
    assert_ok(os_file_commit(file));
    os_file_close(file);
    hides_proc = false;
    assert_true(signal(SIGHUP, SIG_DFL) == SIG_IGN);
    assert_true(signal(SIGTERM, SIG_DFL) == SIG_DFL);
    assert_int_equal(scratch_count_files(f->folder), 2);
    fixture_destroy(f);
}

TEST(a_full_disk_and_a_closed_pipe_are_named) {
    os_file *file;
    assert_ok(os_file_create_replacement("/dev/full", &file));
    assert_fails(os_file_write(file, "x", 1), ETWPERF_ERROR_SYSTEM, "the disk is full");
    os_file_close(file);

    int ends[2];
    arena memory = {0};
    assert_int_equal(pipe(ends), 0);
    assert_ok(os_file_create_replacement(arena_printf(&memory, "/dev/fd/%d", ends[1]), &file));
    close(ends[0]);
    close(ends[1]);
    signal(SIGPIPE, SIG_IGN);
    assert_fails(os_file_write(file, "x", 1), ETWPERF_ERROR_SYSTEM, "the pipe was closed");
    os_file_close(file);
    arena_free(&memory);
}

TEST(a_replacement_keeps_the_link_and_the_permissions) {
    fixture *f = scratch_create();
    const char *path = fixture_write_file(f, "out", "old", 3);
    assert_int_equal(chmod(path, 0600), 0);
    assert_int_equal(symlink("out", fixture_path(f, "link")), 0);
    fixture_write_file(f, "link", "new", 3);
    assert_string_equal(scratch_text(f, path), "new");
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    fixture_destroy(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signal_leaves_nothing_where_a_partial_file_has_a_name),
        cmocka_unit_test(even_a_kill_leaves_nothing_on_linux),
        cmocka_unit_test(the_programs_own_handling_of_signals_is_kept),
        cmocka_unit_test(a_full_disk_and_a_closed_pipe_are_named),
        cmocka_unit_test(a_replacement_keeps_the_link_and_the_permissions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
