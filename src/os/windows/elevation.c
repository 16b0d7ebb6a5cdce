/* UAC gives the elevated copy no handles, so the link is a named pipe. Nobody else can use it: only administrators may
 * open it, and only from this machine; each end checks the other's pid; and the copy lets nobody impersonate it. */
#include "os/windows/elevation.h"

#include "base/number.h"
#include "base/text.h"
#include "os/command_line.h"
#include "os/windows/etw_host.h"
#include "os/windows/last_error.h"
#include "os/windows/wide.h"

#include <windows.h>

#include <sddl.h>
#include <shellapi.h>

enum { PIPE_BUFFER_BYTES = 64 << 10, LONGEST_PATH_UNITS = 32768 };

/* A link's name is the caller's pid, a dash and a random number. */
static const wchar_t *pipe_path_of(arena *memory, const char *link) {
    const char *path = arena_printf(memory, "\\\\.\\pipe\\etwperf-%s", link);
    return path ? wide_from_text(memory, path) : NULL;
}

/* The caller's end must be overlapped, so that it can stop waiting for a copy that never comes. */
static bool transfer(HANDLE pipe, bool is_write, uint8_t *bytes, size_t size) {
    OVERLAPPED pending = {0};
    for (DWORD count = 0; size; bytes += count, size -= count) {
        BOOL is_done = is_write ? WriteFile(pipe, bytes, (DWORD)size, NULL, &pending)
                                : ReadFile(pipe, bytes, (DWORD)size, NULL, &pending);
        if ((!is_done && GetLastError() != ERROR_IO_PENDING) || !GetOverlappedResult(pipe, &pending, &count, TRUE))
            return false;
    }
    return true;
}

static bool send_message(HANDLE pipe, byte_span message) {
    uint8_t size[sizeof(uint32_t)];
    store_le32(size, (uint32_t)message.size);
    return message.size <= OS_LINK_MAX_MESSAGE && transfer(pipe, true, size, sizeof size) &&
           transfer(pipe, true, (uint8_t *)message.data, message.size);
}

static bool receive_message(HANDLE pipe, buffer *out) {
    uint8_t size[sizeof(uint32_t)];
    if (!transfer(pipe, false, size, sizeof size) || load_le32(size) > OS_LINK_MAX_MESSAGE)
        return false;
    uint8_t *bytes = buffer_extend(out, load_le32(size));
    return bytes && transfer(pipe, false, bytes, load_le32(size));
}

/* An administrator's unelevated programs have that group only to deny with, so they cannot open the pipe either. */
static etwperf_error *create_pipe(arena *memory, const char **link, HANDLE *out) {
    typedef BOOLEAN(WINAPI * generator)(void *bytes, ULONG size);
    generator fill_randomly = (generator)windows_function("advapi32.dll", "SystemFunction036"); /* RtlGenRandom */
    uint64_t random = 0;
    if (!fill_randomly || !fill_randomly(&random, sizeof random))
        return error_new(ETWPERF_ERROR_SYSTEM, "Windows gives no random numbers");
    *link = arena_printf(memory, "%lu-%016llx", GetCurrentProcessId(), (unsigned long long)random);
    const wchar_t *path = *link ? pipe_path_of(memory, *link) : NULL;
    if (!path)
        return error_no_memory();
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(L"D:P(A;;GRGW;;;BA)", SDDL_REVISION_1,
                                                              &security.lpSecurityDescriptor, NULL))
        return error_from_windows(GetLastError());
    *out = CreateNamedPipeW(path, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE | FILE_FLAG_OVERLAPPED,
                            PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_BUFFER_BYTES, PIPE_BUFFER_BYTES, 0,
                            &security);
    DWORD cause = GetLastError();
    LocalFree(security.lpSecurityDescriptor);
    return *out == INVALID_HANDLE_VALUE ? error_from_windows(cause) : NULL;
}

/* An elevated program does not see the drives that the user has mapped, so this gives what such a drive stands for. */
static const char *real_path_of(arena *memory, const wchar_t *path) {
    wchar_t *real = arena_alloc_array(memory, LONGEST_PATH_UNITS, sizeof *real);
    HANDLE handle = CreateFileW(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS, NULL);
    DWORD length = 0;
    if (handle != INVALID_HANDLE_VALUE) {
        length = real ? GetFinalPathNameByHandleW(handle, real, LONGEST_PATH_UNITS, 0) : 0;
        CloseHandle(handle);
    }
    const char *text = text_from_wide(memory, length && length < LONGEST_PATH_UNITS ? real : path);
    /* Neither the shell nor a current folder takes the prefix of long paths. */
    if (text && text_starts_with(text, "\\\\?\\UNC\\"))
        return arena_printf(memory, "\\%s", text + strlen("\\\\?\\UNC"));
    return text && text_starts_with(text, "\\\\?\\") ? text + strlen("\\\\?\\") : text;
}

static const wchar_t *arguments_of_copy(arena *memory, const char *link, const char *folder, const char *const *words) {
    buffer line = {0};
    buffer_printf(&line, OS_ELEVATED_MARK " %s ", link);
    command_line_append(&line, folder, "");
    for (; *words; words++) {
        buffer_append_text(&line, " ");
        command_line_append(&line, *words, "");
    }
    const wchar_t *wide = line.failed ? NULL : wide_from_text(memory, buffer_text(&line));
    buffer_free(&line);
    return wide;
}

static etwperf_error *start_copy(arena *memory, const char *link, const char *const *words, HANDLE *out) {
    wchar_t *path = arena_alloc_array(memory, LONGEST_PATH_UNITS, sizeof *path);
    if (!path)
        return error_no_memory();
    if (!GetCurrentDirectoryW(LONGEST_PATH_UNITS, path))
        return error_from_windows(GetLastError());
    const char *folder = real_path_of(memory, path);
    if (!GetModuleFileNameW(NULL, path, LONGEST_PATH_UNITS))
        return error_from_windows(GetLastError());
    const char *program = real_path_of(memory, path);
    SHELLEXECUTEINFOW request = {
        .cbSize = sizeof request,
        .fMask = SEE_MASK_NOCLOSEPROCESS | SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
        .hwnd = GetConsoleWindow(), /* Without a window, the prompt only blinks in the taskbar. */
        .lpVerb = L"runas",
        .lpFile = program ? wide_from_text(memory, program) : NULL,
        .lpParameters = folder ? arguments_of_copy(memory, link, folder, words) : NULL,
        .nShow = SW_HIDE,
    };
    if (!request.lpFile || !request.lpParameters)
        return error_no_memory();
    if (!ShellExecuteExW(&request)) {
        DWORD cause = GetLastError();
        return cause == ERROR_CANCELLED ? error_new(ETWPERF_ERROR_SYSTEM, "the prompt was declined")
                                        : error_from_windows(cause);
    }
    *out = request.hProcess;
    return *out ? NULL : error_new(ETWPERF_ERROR_SYSTEM, "Windows started no process");
}

/* Returns false if the copy exits first. */
static bool await_client(HANDLE pipe, HANDLE copy, HANDLE event) {
    OVERLAPPED pending = {.hEvent = event};
    if (ConnectNamedPipe(pipe, &pending) || GetLastError() == ERROR_PIPE_CONNECTED || GetLastError() == ERROR_NO_DATA)
        return true;
    if (GetLastError() != ERROR_IO_PENDING)
        return false;
    if (WaitForMultipleObjects(2, (HANDLE[]){event, copy}, FALSE, INFINITE) != WAIT_OBJECT_0)
        CancelIo(pipe);
    DWORD count;
    return GetOverlappedResult(pipe, &pending, &count, TRUE);
}

/* While we hold the copy's handle, no other process can have its pid. */
static bool await_copy(HANDLE pipe, HANDLE copy) {
    HANDLE event = CreateEventW(NULL, TRUE, FALSE, NULL);
    bool is_copy = false;
    while (event && !is_copy && await_client(pipe, copy, event)) {
        ULONG pid = 0;
        is_copy = GetNamedPipeClientProcessId(pipe, &pid) && pid == GetProcessId(copy);
        if (!is_copy)
            DisconnectNamedPipe(pipe);
    }
    if (event)
        CloseHandle(event);
    return is_copy;
}

static void serve(HANDLE pipe, os_link_server server) {
    buffer request = {0};
    buffer reply = {0};
    while (receive_message(pipe, &request) &&
           server.answer(server.context, (byte_span){request.data, request.size}, &reply) && !reply.failed &&
           send_message(pipe, (byte_span){reply.data, reply.size})) {
        buffer_truncate(&request, 0);
        buffer_truncate(&reply, 0);
    }
    buffer_free(&request);
    buffer_free(&reply);
}

static etwperf_error *run(const char *const *words, os_link_server server, int *status) {
    arena memory = {0};
    const char *link = NULL;
    HANDLE pipe = INVALID_HANDLE_VALUE;
    HANDLE copy = NULL;
    etwperf_error *error = create_pipe(&memory, &link, &pipe);
    if (!error)
        error = start_copy(&memory, link, words, &copy);
    arena_free(&memory);
    if (!error && await_copy(pipe, copy))
        serve(pipe, server);
    else if (!error)
        error =
            error_new(ETWPERF_ERROR_SYSTEM, "the new process never reported back; is the account an administrator's?");
    /* A copy that is still at work takes this as the end of its terminal, and puts the machine back. */
    if (pipe != INVALID_HANDLE_VALUE)
        CloseHandle(pipe);
    DWORD exit_code = 0;
    if (!error && (WaitForSingleObject(copy, INFINITE) != WAIT_OBJECT_0 || !GetExitCodeProcess(copy, &exit_code)))
        error = error_from_windows(GetLastError());
    if (copy)
        CloseHandle(copy);
    *status = (int)exit_code;
    return error;
}

static HANDLE to_caller;
static SRWLOCK link_lock = SRWLOCK_INIT;

static etwperf_error *join(const char *link) {
    if (!is_digit(*link) || link[strspn(link, "0123456789abcdef-")])
        return error_new(ETWPERF_ERROR_USAGE, "'%s' is no link's name", link);
    arena memory = {0};
    const wchar_t *path = pipe_path_of(&memory, link);
    if (!path)
        return error_no_memory();
    HANDLE pipe = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING,
                              FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, NULL);
    DWORD cause = GetLastError();
    arena_free(&memory);
    if (pipe == INVALID_HANDLE_VALUE)
        return error_from_windows(cause);
    ULONG pid = 0;
    if (!GetNamedPipeServerProcessId(pipe, &pid) || pid != strtoul(link, NULL, 10)) {
        CloseHandle(pipe);
        return error_new(ETWPERF_ERROR_SYSTEM, "another process holds the link");
    }
    to_caller = pipe;
    return NULL;
}

/* After a failure the two ends are out of step, so the link is closed for good. */
static bool ask(byte_span request, buffer *reply) {
    AcquireSRWLockExclusive(&link_lock);
    bool is_answered = to_caller && send_message(to_caller, request) && receive_message(to_caller, reply);
    if (!is_answered && to_caller) {
        CloseHandle(to_caller);
        to_caller = NULL;
    }
    ReleaseSRWLockExclusive(&link_lock);
    return is_answered;
}

static etwperf_error *enter_folder(const char *path) {
    arena memory = {0};
    const wchar_t *wide = wide_from_text(&memory, path);
    etwperf_error *error = !wide                        ? error_no_memory()
                           : SetCurrentDirectoryW(wide) ? NULL
                                                        : error_from_windows(GetLastError());
    arena_free(&memory);
    return error;
}

const os_elevation windows_elevation = {run, join, ask, enter_folder};
