/* The real link between a caller and its elevated copy. The copy is this program again. It prompts nobody under Wine,
 * or where the tests run elevated already; elsewhere they are skipped. */
#include "base/text.h"
#include "os/folder.h"
#include "os/system.h"
#include "os/windows/etw_host.h"
#include "support/scratch.h"

#include <windows.h>

enum { LARGE_MESSAGE = 300000, STATUS_WRONG = 1, STATUS_REFUSED = 2, STATUS_CUT_OFF = 3 };

#define STATUS_OF_COPY ((int)0xC0000005)

static const char *const awkward_words[] = {"two words", "", "a\"b", "c:\\dir x\\", "größe😀"};
static const char *this_program;

/* Another process, which has learned the link's name. */
static int run_as_stranger(const char *link) {
    buffer reply = {0};
    etwperf_error *error = windows_host.elevation->join(link);
    if (error)
        return STATUS_REFUSED;
    return windows_host.elevation->ask((byte_span)BYTES("stranger"), &reply) ? STATUS_WRONG : STATUS_CUT_OFF;
}

static int status_of_stranger(const char *link) {
    os_child child;
    if (os_child_launch(&(os_launch){this_program, (const char *[]){this_program, "stranger", link, NULL}, NULL},
                        &child) ||
        os_child_resume(&child))
        return STATUS_WRONG;
    os_child_wait(&child, 60);
    os_child_release(&child, true);
    return child.status;
}

/* Tries the link with a token in which, as in an unelevated program's, Administrators only denies. Wine lets that token
 * open the pipe, so only Windows can make this check. */
static bool is_closed_to_unelevated_programs(const char *link) {
    BYTE sid[SECURITY_MAX_SID_SIZE];
    DWORD size = sizeof sid;
    HANDLE own;
    HANDLE restricted;
    if (!CreateWellKnownSid(WinBuiltinAdministratorsSid, NULL, sid, &size) ||
        !OpenProcessToken(GetCurrentProcess(), TOKEN_ALL_ACCESS, &own) ||
        !CreateRestrictedToken(own, 0, 1, &(SID_AND_ATTRIBUTES){sid, 0}, 0, NULL, 0, NULL, &restricted) ||
        !ImpersonateLoggedOnUser(restricted))
        return false;
    etwperf_error *error = windows_host.elevation->join(link);
    return RevertToSelf() && error && text_equal(error->message, "permission denied");
}

static bool echoes(size_t size) {
    buffer request = {0};
    buffer reply = {0};
    for (size_t i = 0; i < size; i++)
        buffer_append_u8(&request, (uint8_t)(i % 251));
    bool is_echoed = windows_host.elevation->ask((byte_span){request.data, request.size}, &reply) &&
                     reply.size == size && memcmp(buffer_text(&request), buffer_text(&reply), size) == 0;
    buffer_free(&request);
    buffer_free(&reply);
    return is_echoed;
}

/* The arguments are the link, the folder, a job, and the awkward words. */
static int run_as_copy(char **arguments, size_t count) {
    const char *link = arguments[0];
    const char *job = arguments[2];
    if (text_equal(job, "stay away"))
        return 0;
    if (text_equal(job, "unelevated") && !is_closed_to_unelevated_programs(link))
        return STATUS_WRONG;
    if (text_equal(job, "stranger") && status_of_stranger(link) != STATUS_CUT_OFF)
        return STATUS_WRONG;
    /* The caller may not have made the pipe ready again yet. */
    for (int attempt = 0; windows_host.elevation->join(link); attempt++) {
        if (attempt == 100)
            return STATUS_REFUSED;
        Sleep(50);
    }
    bool is_right = count == 3 + COUNT_OF(awkward_words) && !windows_host.elevation->enter_folder(arguments[1]) &&
                    os_path_kind_of("marker") == OS_PATH_FILE;
    for (size_t i = 0; is_right && i < COUNT_OF(awkward_words); i++)
        is_right = text_equal(arguments[3 + i], awkward_words[i]);
    if (!is_right)
        return STATUS_WRONG;
    return echoes(1) && echoes(0) && echoes(LARGE_MESSAGE) ? STATUS_OF_COPY : STATUS_CUT_OFF;
}

typedef struct {
    unsigned answered;
    unsigned limit;
} echo_server;

static bool echo(void *context, byte_span request, buffer *reply) {
    echo_server *server = context;
    buffer_append(reply, request.data, request.size);
    return ++server->answered <= server->limit;
}

static etwperf_error *run_copy(const char *job, echo_server *server, int *status) {
    os_machine machine;
    windows_host.describe_machine(&machine);
    if (!machine.is_elevated)
        skip();
    fixture *f = scratch_create();
    const char *before = os_absolute_path(&f->memory, ".");
    fixture_write_file(f, "marker", "", 0);
    const char *words[2 + COUNT_OF(awkward_words)] = {job};
    memcpy((void *)(words + 1), (const void *)awkward_words, sizeof awkward_words);
    assert_ok(windows_host.elevation->enter_folder(f->folder));
    etwperf_error *error = windows_host.elevation->run(words, (os_link_server){echo, server}, status);
    assert_ok(windows_host.elevation->enter_folder(before));
    fixture_destroy(f);
    return error;
}

TEST(the_copy_gets_its_words_folder_and_answers_and_its_status_comes_back) {
    echo_server server = {.limit = 100};
    int status;
    assert_ok(run_copy("talk", &server, &status));
    assert_int_equal(status, STATUS_OF_COPY);
    assert_int_equal(server.answered, 3);
}

TEST(no_other_process_is_answered) {
    echo_server server = {.limit = 100};
    int status;
    assert_ok(run_copy("stranger", &server, &status));
    assert_int_equal(status, STATUS_OF_COPY);
    assert_int_equal(server.answered, 3);
}

TEST(an_unelevated_program_cannot_open_the_pipe) {
    os_machine machine;
    windows_host.describe_machine(&machine);
    if (machine.is_wine)
        skip();
    int status;
    assert_ok(run_copy("unelevated", &(echo_server){.limit = 100}, &status));
    assert_int_equal(status, STATUS_OF_COPY);
}

TEST(neither_end_waits_for_one_that_has_gone) {
    echo_server server = {.limit = 1};
    int status;
    assert_ok(run_copy("talk", &server, &status));
    assert_int_equal(status, STATUS_CUT_OFF);
    assert_fails(run_copy("stay away", &server, &status), ETWPERF_ERROR_SYSTEM, "never reported back");
}

TEST(a_copy_joins_only_a_pipe_of_the_process_that_its_link_names) {
    HANDLE pipe = CreateNamedPipeW(L"\\\\.\\pipe\\etwperf-1-abc", PIPE_ACCESS_DUPLEX, 0, 1, 0, 0, 0, NULL);
    assert_true(pipe != INVALID_HANDLE_VALUE);
    assert_fails(windows_host.elevation->join("1-abc"), ETWPERF_ERROR_SYSTEM, "another process holds the link");
    CloseHandle(pipe);
    assert_fails(windows_host.elevation->join("1\\..\\x"), ETWPERF_ERROR_USAGE, "no link's name");
}

int main(int argc, char **argv) {
    arena memory = {0};
    char **arguments = os_arguments(&memory, &argc, argv);
    this_program = os_program_find(&memory, arguments[0]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_copy_gets_its_words_folder_and_answers_and_its_status_comes_back),
        cmocka_unit_test(no_other_process_is_answered),
        cmocka_unit_test(an_unelevated_program_cannot_open_the_pipe),
        cmocka_unit_test(neither_end_waits_for_one_that_has_gone),
        cmocka_unit_test(a_copy_joins_only_a_pipe_of_the_process_that_its_link_names),
    };
    int status = argc > 4 && text_equal(arguments[1], OS_ELEVATED_MARK) ? run_as_copy(arguments + 2, (size_t)argc - 2)
                 : argc > 2                                             ? run_as_stranger(arguments[2])
                                                                        : cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&memory);
    return status;
}
