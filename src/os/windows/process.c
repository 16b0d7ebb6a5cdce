
#include "base/text.h"
#include "os/command_line.h"
#include "os/folder.h"
#include "os/system.h"
#include "os/windows/interruption.h"
#include "os/windows/last_error.h"
#include "os/windows/machine.h"
#include "os/windows/wide.h"

#include <math.h>
#include <tlhelp32.h>

/* An os_child's handles. The Windows job object holds its children too, to pin or end them. */
enum { PROCESS_HANDLE, THREAD_HANDLE, JOB_HANDLE };

enum { JOB_GROUP_AFFINITIES = 14, MAX_GROUPS = OS_MAX_CPUS / 32, END_WAIT_MS = 5000 };

static HANDLE handle_of(const os_child *child, int which) {
    return (HANDLE)child->handles[which];
}

static bool is_batch_file(const char *path) {
    return text_ends_with_nocase(path, ".bat") || text_ends_with_nocase(path, ".cmd");
}

static const char *find_in_folder(arena *memory, const char *prefix, const char *name) {
    static const char *const extensions[] = {"", ".com", ".exe", ".bat", ".cmd"};
    /* A file without an extension is mostly a script for another system, as npm is beside npm.cmd. */
    for (size_t i = strchr(text_file_name(name), '.') ? 0 : 1; i < COUNT_OF(extensions); i++) {
        const char *path = arena_printf(memory, "%s%s%s", prefix, name, extensions[i]);
        if (path && os_path_kind_of(path) == OS_PATH_FILE)
            return machine_full_path(memory, path);
    }
    return NULL;
}

const char *os_program_find(arena *memory, const char *name) {
    const char *found = find_in_folder(memory, "", name);
    const char *search = found || strpbrk(name, "/\\:") ? NULL : os_environment(memory, "PATH");
    text_list folders = text_split(memory, search ? search : "", ';');
    for (size_t i = 0; !found && i < folders.count; i++) {
        const char *folder = folders.items[i] + (folders.items[i][0] == '"');
        const char *prefix = arena_printf(memory, "%.*s\\", (int)strcspn(folder, "\""), folder);
        found = prefix ? find_in_folder(memory, prefix, name) : NULL;
    }
    return found;
}

static wchar_t *command_line_of(arena *memory, const os_launch *launch) {
    bool is_batch = is_batch_file(launch->program);
    const char *shell_characters = is_batch ? "&|<>^(),;=" : "";
    buffer line = {0};
    buffer_append_text(&line, is_batch ? "cmd.exe /d /s /c \"" : "");
    /* cmd.exe takes a slash in its own name for a switch. */
    bool needs_path = is_batch || strchr(launch->arguments[0], '/');
    command_line_append(&line, needs_path ? launch->program : launch->arguments[0], shell_characters);
    for (const char *const *word = launch->arguments + 1; *word; word++) {
        buffer_append_text(&line, " ");
        command_line_append(&line, *word, shell_characters);
    }
    buffer_append_text(&line, is_batch ? "\"" : "");
    wchar_t *wide = line.failed ? NULL : wide_from_text(memory, buffer_text(&line));
    buffer_free(&line);
    return wide;
}

static const wchar_t *application_of(arena *memory, const char *program) {
    wchar_t system[MAX_PATH] = L"";
    if (is_batch_file(program) && GetSystemDirectoryW(system, MAX_PATH)) {
        const char *folder = text_from_wide(memory, system);
        program = folder ? arena_printf(memory, "%s\\cmd.exe", folder) : NULL;
    }
    return program ? wide_from_text(memory, program) : NULL;
}

static bool pin(const os_child *child, const os_cpu_set *cpus) {
    GROUP_AFFINITY groups[MAX_GROUPS] = {0};
    DWORD count = 0;
    for (WORD group = 0; group < GetActiveProcessorGroupCount() && count < MAX_GROUPS; group++) {
        uint32_t first = machine_first_cpu_of_group(group);
        for (uint32_t i = 0; i < GetActiveProcessorCount(group) && i < 8 * sizeof(KAFFINITY); i++)
            groups[count].Mask |= (KAFFINITY)(first + i < OS_MAX_CPUS && os_cpu_set_has(cpus, first + i)) << i;
        groups[count].Group = group;
        count += groups[count].Mask != 0;
    }
    if (GetActiveProcessorGroupCount() == 1)
        return SetProcessAffinityMask(handle_of(child, PROCESS_HANDLE), groups[0].Mask);
    return SetInformationJobObject(handle_of(child, JOB_HANDLE), (JOBOBJECTINFOCLASS)JOB_GROUP_AFFINITIES, groups,
                                   count * (DWORD)sizeof *groups);
}

/* Returns NULL if we run in a job object that forbids nested ones. */
static HANDLE put_in_job(HANDLE process) {
    HANDLE job = CreateJobObjectW(NULL, NULL);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK};
    if (job && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
        AssignProcessToJobObject(job, process))
        return job;
    if (job)
        CloseHandle(job);
    return NULL;
}

etwperf_error *os_child_launch(const os_launch *launch, os_child *out) {
    arena memory = {0};
    const wchar_t *application = application_of(&memory, launch->program);
    wchar_t *line = command_line_of(&memory, launch);
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                            .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION started = {0};
    etwperf_error *error = application && line ? NULL : error_no_memory();
    if (!error &&
        !CreateProcessW(application, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL, &startup, &started))
        error = error_from_windows(GetLastError());
    arena_free(&memory);
    if (error)
        return error;
    *out = (os_child){.pid = started.dwProcessId,
                      .handles = {[PROCESS_HANDLE] = (intptr_t)started.hProcess,
                                  [THREAD_HANDLE] = (intptr_t)started.hThread,
                                  [JOB_HANDLE] = (intptr_t)put_in_job(started.hProcess)}};
    if (launch->cpus && !pin(out, launch->cpus)) {
        error = error_wrap(error_from_windows(GetLastError()), "cannot keep it to those CPUs");
        os_child_release(out, true);
    }
    return error;
}

etwperf_error *os_child_resume(os_child *child) {
    return ResumeThread(handle_of(child, THREAD_HANDLE)) == (DWORD)-1 ? error_from_windows(GetLastError()) : NULL;
}

void os_child_wait(os_child *child, double seconds) {
    HANDLE handles[2];
    DWORD count = 0;
    if (child)
        handles[count++] = handle_of(child, PROCESS_HANDLE);
    if (interruption_event())
        handles[count++] = interruption_event();
    DWORD wait_ms = (DWORD)ceil(fmax(0, fmin(seconds, 1e6)) * 1000);
    DWORD status;
    if (!count) {
        Sleep(wait_ms);
    } else if (WaitForMultipleObjects(count, handles, FALSE, wait_ms) == WAIT_OBJECT_0 && child &&
               GetExitCodeProcess(handles[0], &status)) {
        child->has_exited = true;
        child->status = (int)status;
    }
}

void os_child_release(os_child *child, bool end_it) {
    if (end_it && !child->has_exited) {
        if (handle_of(child, JOB_HANDLE))
            TerminateJobObject(handle_of(child, JOB_HANDLE), 1);
        TerminateProcess(handle_of(child, PROCESS_HANDLE), 1);
        WaitForSingleObject(handle_of(child, PROCESS_HANDLE), END_WAIT_MS);
    }
    for (int i = PROCESS_HANDLE; i <= JOB_HANDLE; i++)
        if (handle_of(child, i))
            CloseHandle(handle_of(child, i));
}

void os_process_list(void (*visit)(void *context, uint32_t pid, const char *name), void *context) {
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    if (snapshot == INVALID_HANDLE_VALUE)
        return;
    arena memory = {0};
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    for (BOOL found = Process32FirstW(snapshot, &entry); found; found = Process32NextW(snapshot, &entry)) {
        const char *name = text_from_wide(&memory, entry.szExeFile);
        if (name && entry.th32ProcessID)
            visit(context, entry.th32ProcessID, name);
    }
    arena_free(&memory);
    CloseHandle(snapshot);
}

/* The exit code alone would miss a process that exited with 259. */
static bool has_ended(HANDLE process) {
    DWORD status;
    return WaitForSingleObject(process, 0) == WAIT_OBJECT_0 ||
           (GetExitCodeProcess(process, &status) && status != STILL_ACTIVE);
}

uint64_t os_process_birth(uint32_t pid) {
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, pid);
    if (!process) /* A service may let itself be queried, but not waited for. */
        process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
    if (!process)
        return GetLastError() == ERROR_INVALID_PARAMETER ? OS_PROCESS_GONE : OS_PROCESS_HIDDEN;
    FILETIME created;
    FILETIME others[3];
    uint64_t birth = OS_PROCESS_HIDDEN;
    if (has_ended(process))
        birth = OS_PROCESS_GONE; /* It has exited, but an open handle keeps its pid. */
    else if (GetProcessTimes(process, &created, &others[0], &others[1], &others[2]))
        birth = (uint64_t)created.dwHighDateTime << 32 | created.dwLowDateTime;
    CloseHandle(process);
    return birth;
}

uint32_t os_process_id(void) {
    return GetCurrentProcessId();
}
