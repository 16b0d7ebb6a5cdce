#include "os/windows/machine.h"

#include "base/text.h"
#include "os/windows/etw_host.h"
#include "os/windows/last_error.h"
#include "os/windows/wide.h"

#include <windows.h>

#include <sddl.h>
#include <stdio.h>
#include <tlhelp32.h>

#if defined(_M_X64) || defined(_M_IX86) || defined(__x86_64__) || defined(__i386__)
#include <intrin.h>
#define HAS_CPUID 1
#endif

uint32_t machine_enable_profiling_privilege(void) {
    HANDLE token;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_ADJUST_PRIVILEGES, &token))
        return GetLastError();
    TOKEN_PRIVILEGES wanted = {.PrivilegeCount = 1, .Privileges = {{.Attributes = SE_PRIVILEGE_ENABLED}}};
    SetLastError(ERROR_SUCCESS);
    /* It succeeds even if the token lacks the privilege; only the last error tells. */
    if (LookupPrivilegeValueW(NULL, L"SeSystemProfilePrivilege", &wanted.Privileges[0].Luid))
        AdjustTokenPrivileges(token, FALSE, &wanted, 0, NULL, NULL);
    DWORD code = GetLastError();
    CloseHandle(token);
    return code;
}

static bool is_elevated(void) {
    HANDLE token;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    TOKEN_ELEVATION elevation = {0};
    DWORD size;
    GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size);
    CloseHandle(token);
    return elevation.TokenIsElevated != 0;
}

/* GetVersionEx gives a program without a manifest an old version. */
static void describe_version(os_machine *out) {
    LONG(WINAPI * get)
    (OSVERSIONINFOW *) = (LONG(WINAPI *)(OSVERSIONINFOW *))windows_function("ntdll.dll", "RtlGetVersion");
    OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
    if (get)
        get(&version);
    out->os_major = version.dwMajorVersion;
    out->os_minor = version.dwMinorVersion;
    out->os_build = version.dwBuildNumber;
    out->is_wine = windows_function("ntdll.dll", "wine_get_version") != NULL;
}

/* Every older call tells a translated program that the machine is what it was built for. */
static void describe_architecture(os_machine *out) {
    enum { MACHINE_ARM64 = 0xAA64 };
    typedef BOOL(WINAPI * query)(HANDLE process, USHORT * of_process, USHORT * of_machine);
    query get = (query)windows_function("kernel32.dll", "IsWow64Process2");
    USHORT of_process = 0;
    USHORT of_machine = 0;
    out->is_arm = get && get(GetCurrentProcess(), &of_process, &of_machine) && of_machine == MACHINE_ARM64;
#ifdef HAS_CPUID
    out->is_translated = out->is_arm;
#endif
}

static void describe_computer(os_machine *out) {
    wchar_t name[MAX_COMPUTERNAME_LENGTH + 1];
    DWORD units = COUNT_OF(name);
    if (!GetComputerNameW(name, &units) ||
        !WideCharToMultiByte(CP_UTF8, 0, name, -1, out->computer, sizeof out->computer, NULL, NULL))
        out->computer[0] = 0;
}

static void describe_processor(os_machine *out) {
    DWORD size = sizeof out->processor;
    if (RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0", "ProcessorNameString",
                     RRF_RT_REG_SZ, NULL, out->processor, &size) != ERROR_SUCCESS)
        out->processor[0] = 0;
    for (size_t length = strlen(out->processor); length && out->processor[length - 1] == ' ';)
        out->processor[--length] = 0;
#ifdef HAS_CPUID
    enum { FEATURES_LEAF = 1, HYPERVISOR_LEAF = 0x40000000, VENDOR_SIZE = 12 };
    int registers[4];
    __cpuid(registers, FEATURES_LEAF);
    /* The top bit of ECX says that a hypervisor is present. Under translation, CPUID tells nothing of the machine. */
    if (registers[2] >= 0 || out->is_translated)
        return;
    __cpuid(registers, HYPERVISOR_LEAF);
    memcpy(out->hypervisor, registers + 1, VENDOR_SIZE);
    if (!out->hypervisor[0])
        snprintf(out->hypervisor, sizeof out->hypervisor, "unnamed");
#endif
}

uint32_t machine_first_cpu_of_group(unsigned group) {
    uint32_t first = 0;
    for (unsigned earlier = 0; earlier < group; earlier++)
        first += GetActiveProcessorCount((WORD)earlier);
    return first;
}

/* The start of SYSTEM_CPU_SET_INFORMATION, which mingw-w64 lacks. */
typedef struct {
    uint32_t size;
    uint32_t type;
    uint32_t id;
    uint16_t group;
    uint8_t index_in_group;
    uint8_t core;
    uint8_t last_level_cache;
    uint8_t numa_node;
    uint8_t efficiency_class;
} cpu_set_entry;

_Static_assert(offsetof(cpu_set_entry, efficiency_class) == 18, "as Windows lays it out");

static void describe_cores(os_machine *out) {
    typedef BOOL(WINAPI * query)(void *entries, ULONG size, ULONG *needed, HANDLE process, ULONG flags);
    query get = (query)windows_function("kernel32.dll", "GetSystemCpuSetInformation");
    ULONG size = 0;
    if (get)
        get(NULL, 0, &size, NULL, 0);
    uint8_t *entries = size ? memory_alloc(size) : NULL;
    if (!entries || !get(entries, size, &size, NULL, 0))
        size = 0;
    cpu_set_entry entry;
    for (size_t at = 0; at + sizeof entry <= size; at += MAX_OF(entry.size, sizeof entry)) {
        memcpy(&entry, entries + at, sizeof entry);
        uint32_t cpu = entry.type ? UINT32_MAX : machine_first_cpu_of_group(entry.group) + entry.index_in_group;
        if (cpu < out->cpu_count)
            out->efficiency_class[cpu] = entry.efficiency_class;
    }
    free(entries);
}

void machine_describe(os_machine *out) {
    DWORD cpus = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    *out = (os_machine){.is_elevated = is_elevated(), .cpu_count = MAX_OF(1, MIN_OF(cpus, OS_MAX_CPUS))};
    describe_version(out);
    describe_architecture(out);
    describe_computer(out);
    describe_processor(out);
    describe_cores(out);
}

/* This does not ask the environment, which the unelevated user controls. */
static const char *windows_folder(arena *memory) {
    wchar_t folder[MAX_PATH];
    UINT length = GetSystemWindowsDirectoryW(folder, MAX_PATH);
    return length && length < MAX_PATH ? text_from_wide(memory, folder) : NULL;
}

/* Any user could make a folder in ProgramData before us, and fill it. None can in the Windows folder. */
etwperf_error *machine_private_folder(arena *memory, bool create, const char **out) {
    const char *windows = windows_folder(memory);
    *out = windows ? arena_printf(memory, "%s\\etwperf", windows) : NULL;
    const wchar_t *path = *out ? wide_from_text(memory, *out) : NULL;
    if (!path)
        return error_no_memory();
    if (!create)
        return NULL;
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    const wchar_t *only_system_and_administrators = L"D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)";
    bool is_made = ConvertStringSecurityDescriptorToSecurityDescriptorW(only_system_and_administrators, SDDL_REVISION_1,
                                                                        &security.lpSecurityDescriptor, NULL) &&
                   CreateDirectoryW(path, &security);
    DWORD cause = GetLastError();
    LocalFree(security.lpSecurityDescriptor);
    return is_made || cause == ERROR_ALREADY_EXISTS ? NULL
                                                    : error_wrap(error_from_windows(cause), "cannot make %s", *out);
}

bool machine_free_bytes(const char *path, uint64_t *out) {
    arena memory = {0};
    const wchar_t *wide = wide_from_path(&memory, path);
    wchar_t volume[MAX_PATH];
    ULARGE_INTEGER bytes = {0};
    bool is_known =
        wide && GetVolumePathNameW(wide, volume, MAX_PATH) && GetDiskFreeSpaceExW(volume, &bytes, NULL, NULL);
    arena_free(&memory);
    *out = bytes.QuadPart;
    return is_known;
}

const char *machine_full_path(arena *memory, const char *path) {
    const wchar_t *wide = wide_from_path(memory, path);
    return wide ? text_from_wide(memory, wide) : NULL;
}

static void visit_drive(arena *memory, const char *drive, os_volume_visitor *visit, void *context) {
    wchar_t target[MAX_PATH];
    const wchar_t *name = wide_from_text(memory, drive);
    const wchar_t root[] = {(wchar_t)drive[0], L':', L'\\', 0};
    if (!name || GetDriveTypeW(root) == DRIVE_REMOTE || !QueryDosDeviceW(name, target, MAX_PATH))
        return;
    const char *device = text_from_wide(memory, target);
    const char *link = arena_printf(memory, "\\??\\%s", drive);
    if (device && link) {
        visit(context, device, drive);
        visit(context, link, drive);
    }
}

void machine_list_volumes(os_volume_visitor *visit, void *context) {
    arena memory = {0};
    DWORD drives = GetLogicalDrives();
    for (char drive[] = "A:"; drives; drives >>= 1, drive[0]++)
        if (drives & 1)
            visit_drive(&memory, drive, visit, context);
    const char *windows = windows_folder(&memory);
    if (windows && strlen(windows) > strlen("C:\\")) {
        visit(context, "\\SystemRoot", windows);
        visit(context, windows + strlen("C:"), windows); /* Boot drivers are named without a volume. */
    }
    arena_free(&memory);
}

bool machine_has_module(uint32_t pid, const char *name) {
    enum { ATTEMPTS = 3 }; /* The snapshot fails while the process loads or unloads something. */
    HANDLE snapshot = INVALID_HANDLE_VALUE;
    for (int attempt = 0; attempt < ATTEMPTS && snapshot == INVALID_HANDLE_VALUE; attempt++) {
        snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPMODULE | TH32CS_SNAPMODULE32, pid);
        if (snapshot == INVALID_HANDLE_VALUE && GetLastError() != ERROR_BAD_LENGTH)
            break;
    }
    if (snapshot == INVALID_HANDLE_VALUE)
        return false;
    arena memory = {0};
    bool has = false;
    MODULEENTRY32W entry = {.dwSize = sizeof entry};
    for (BOOL found = Module32FirstW(snapshot, &entry); found && !has; found = Module32NextW(snapshot, &entry)) {
        const char *loaded = text_from_wide(&memory, entry.szModule);
        has = loaded && text_equal_nocase(loaded, name);
    }
    arena_free(&memory);
    CloseHandle(snapshot);
    return has;
}

static DWORD WINAPI tour_cpus(void *unused) {
    (void)unused;
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_TIME_CRITICAL);
    for (WORD group = 0; group < GetActiveProcessorGroupCount(); group++) {
        /* Setting the affinity returns only once the thread runs on that CPU. */
        for (DWORD index = 0; index < GetActiveProcessorCount(group) && index < 8 * sizeof(KAFFINITY); index++)
            SetThreadGroupAffinity(GetCurrentThread(), &(GROUP_AFFINITY){.Mask = (KAFFINITY)1 << index, .Group = group},
                                   NULL);
    }
    return 0;
}

static DWORD run_thread(LPTHREAD_START_ROUTINE routine, void *argument, DWORD *tid) {
    HANDLE thread = CreateThread(NULL, 0, routine, argument, 0, tid);
    if (!thread)
        return GetLastError();
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
    return ERROR_SUCCESS;
}

/* This uses a thread of its own, so that the caller's priority and affinity stay as they are. */
void machine_switch_every_cpu(void) {
    run_thread(tour_cpus, NULL, NULL);
}

/* A thread routine that counts its argument down to 0. It is machine code, since no compiler promises a length. */
#if defined(_M_ARM64) || defined(__aarch64__)
static const uint32_t known_loop[] = {0x71000400, 0x54FFFFE1, 0xD65F03C0}; /* subs w0, w0, #1; b.ne; ret */
#elif defined(_WIN64)
static const uint8_t known_loop[] = {0xFF, 0xC9, 0x75, 0xFC, 0xC3}; /* dec ecx; jnz; ret */
#else
static const uint8_t known_loop[] = {0x8B, 0x4C, 0x24, 0x04, 0x49,
                                     0x75, 0xFD, 0xC2, 0x04, 0x00}; /* mov; dec; jnz; ret */
#endif

etwperf_error *machine_run_known_loop(uint32_t iterations, uint32_t *tid) {
    void *code = VirtualAlloc(NULL, sizeof known_loop, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
    if (!code)
        return error_from_windows(GetLastError());
    memcpy(code, known_loop, sizeof known_loop);
    LPTHREAD_START_ROUTINE routine;
    memcpy((void *)&routine, (const void *)&code, sizeof routine);
    DWORD old_protection;
    DWORD id = 0;
    bool can_run = VirtualProtect(code, sizeof known_loop, PAGE_EXECUTE_READ, &old_protection) &&
                   FlushInstructionCache(GetCurrentProcess(), code, sizeof known_loop);
    DWORD cause = can_run ? run_thread(routine, (void *)(uintptr_t)iterations, &id) : GetLastError();
    VirtualFree(code, 0, MEM_RELEASE);
    *tid = id;
    return cause ? error_from_windows(cause) : NULL;
}
