/* Real child processes. The child is this program again, with "child" as its first argument. */
#include "os/process.h"
#include "base/text.h"
#include "os/system.h"
#include "os/thread.h"
#include "support/scratch.h"

static const char *this_program;

static const char *const awkward_words[] = {"two words", "", "a\"b", "c:\\dir x\\", "\\\\\"", "größe😀", "&|%x"};

static int run_as_child(int count, char **arguments) {
    if (text_equal(arguments[0], "sleep"))
        os_child_wait(NULL, 60);
    if (text_equal(arguments[0], "cores"))
        return 10 + (int)os_core_count();
    bool are_whole = count == 1 + COUNT_OF(awkward_words);
    for (size_t i = 0; are_whole && i < COUNT_OF(awkward_words); i++)
        are_whole = text_equal(arguments[i + 1], awkward_words[i]);
    return are_whole ? 42 : 1;
}

static os_child launch(const char *job, const os_cpu_set *cpus) {
    const char *arguments[4 + COUNT_OF(awkward_words)] = {this_program, "child", job};
    memcpy((void *)(arguments + 3), (const void *)awkward_words, sizeof awkward_words);
    os_child child;
    assert_ok(os_child_launch(&(os_launch){this_program, arguments, cpus}, &child));
    return child;
}

static int status_of(os_child child) {
    assert_ok(os_child_resume(&child));
    while (!child.has_exited)
        os_child_wait(&child, 60);
    os_child_release(&child, false);
    return child.status;
}

TEST(a_child_waits_to_be_resumed_and_gets_its_words_whole) {
    os_child child = launch("words", NULL);
    os_child_wait(&child, 0.05);
    assert_false(child.has_exited);
    assert_int_equal(status_of(child), 42);
}

TEST(a_pinned_child_has_one_core) {
    /* This process may itself be kept off some. */
    for (uint32_t cpu = 0; cpu < OS_MAX_CPUS; cpu++) {
        os_cpu_set one = {0};
        os_cpu_set_add(&one, cpu);
        os_child child;
        etwperf_error *error = os_child_launch(
            &(os_launch){this_program, (const char *[]){this_program, "child", "cores", NULL}, &one}, &child);
        if (!error) {
            assert_int_equal(status_of(child), 11);
            return;
        }
        assert_fails(error, ETWPERF_ERROR_SYSTEM, "cannot keep it to those CPUs");
    }
    fail();
}

static void find_pid(void *context, uint32_t pid, const char *name) {
    uint32_t *wanted = context;
    if (pid == *wanted && text_starts_with(name, "test_os_process"))
        *wanted = 0;
}

TEST(a_process_is_listed_until_it_is_ended) {
    os_child child = launch("sleep", NULL);
    assert_ok(os_child_resume(&child));
    uint64_t birth = os_process_birth(child.pid);
    assert_true(birth != OS_PROCESS_GONE && birth != OS_PROCESS_HIDDEN);
    uint32_t wanted = child.pid;
    os_process_list(find_pid, &wanted);
    assert_int_equal(wanted, 0);
    os_child_release(&child, true);
    assert_int_equal(os_process_birth(child.pid), OS_PROCESS_GONE);
}

TEST(a_program_that_does_not_exist_is_not_found) {
    arena memory = {0};
    assert_null(os_program_find(&memory, "no-such-program"));
    assert_null(os_program_find(&memory, "."));
    assert_true(os_program_find(&memory, "sh") || os_program_find(&memory, "cmd"));
    arena_free(&memory);
}

int main(int argc, char **argv) {
    arena memory = {0};
    char **arguments = os_arguments(&memory, &argc, argv);
    this_program = os_program_find(&memory, arguments[0]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_waits_to_be_resumed_and_gets_its_words_whole),
        cmocka_unit_test(a_pinned_child_has_one_core),
        cmocka_unit_test(a_process_is_listed_until_it_is_ended),
        cmocka_unit_test(a_program_that_does_not_exist_is_not_found),
    };
    int status = argc > 2 && text_equal(arguments[1], "child") ? run_as_child(argc - 2, arguments + 2)
                                                               : cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&memory);
    return status;
}
