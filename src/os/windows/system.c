#include "os/system.h"

#include "os/windows/wide.h"

#include <windows.h>

#include <shellapi.h>

/* main() is given its arguments in a code page, which has lost most characters. */
char **os_arguments(arena *memory, int *argc, char **argv) {
    (void)argv;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), argc);
    char **arguments = wide ? arena_alloc_array(memory, (size_t)*argc + 1, sizeof *arguments) : NULL;
    for (int i = 0; arguments && i < *argc; i++) {
        arguments[i] = text_from_wide(memory, wide[i]);
        if (!arguments[i])
            arguments = NULL;
    }
    LocalFree(wide);
    return arguments;
}

/* Windows' heap does so by itself. */
void os_return_freed_memory(void) {
}

const char *os_environment(arena *memory, const char *name) {
    const wchar_t *wide_name = wide_from_text(memory, name);
    DWORD room = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *value = room > 1 ? arena_alloc_array(memory, room, sizeof *value) : NULL;
    DWORD length = value ? GetEnvironmentVariableW(wide_name, value, room) : 0;
    return length && length < room ? text_from_wide(memory, value) : NULL;
}

double os_monotonic_s(void) {
    LARGE_INTEGER ticks;
    LARGE_INTEGER ticks_per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&ticks_per_second);
    return (double)ticks.QuadPart / (double)ticks_per_second.QuadPart;
}

int64_t os_now_filetime(void) {
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return (int64_t)((uint64_t)now.dwHighDateTime << 32 | now.dwLowDateTime);
}
