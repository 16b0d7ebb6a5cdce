#include "os/folder.h"

#include "base/text.h"
#include "os/system.h"
#include "os/windows/last_error.h"
#include "os/windows/wide.h"

#include <windows.h>

os_path_kind os_path_kind_of(const char *path) {
    arena memory = {0};
    const wchar_t *wide = wide_from_path(&memory, path);
    DWORD attributes = wide && !wide_path_is_device(wide) ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    arena_free(&memory);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return OS_PATH_NOTHING;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? OS_PATH_FOLDER : OS_PATH_FILE;
}

bool os_paths_ignore_case(void) {
    return true;
}

bool os_paths_have_drives(void) {
    return true;
}

void os_folder_list(const char *path, void (*visit)(void *context, const char *name), void *context) {
    arena memory = {0};
    const char *pattern = *path ? arena_printf(&memory, "%s\\*", path) : NULL;
    const wchar_t *wide = pattern ? wide_from_path(&memory, pattern) : NULL;
    WIN32_FIND_DATAW entry;
    HANDLE search = wide ? FindFirstFileW(wide, &entry) : INVALID_HANDLE_VALUE;
    if (search != INVALID_HANDLE_VALUE) {
        do {
            const char *name = text_from_wide(&memory, entry.cFileName);
            if (name && !text_equal(name, ".") && !text_equal(name, ".."))
                visit(context, name);
        } while (FindNextFileW(search, &entry));
        FindClose(search);
    }
    arena_free(&memory);
}

etwperf_error *os_folder_create(const char *path) {
    arena memory = {0};
    DWORD cause = ERROR_SUCCESS;
    /* A drive, a host or a share cannot be created, so only the last part's failure counts. */
    for (const char *at = path; *at; at++) {
        if (at[1] && at[1] != '/' && at[1] != '\\')
            continue;
        const char *part = arena_copy(&memory, path, (size_t)(at - path) + 1);
        const wchar_t *wide = part ? wide_from_path(&memory, part) : NULL;
        cause = !wide ? ERROR_NOT_ENOUGH_MEMORY : CreateDirectoryW(wide, NULL) ? ERROR_SUCCESS : GetLastError();
    }
    arena_free(&memory);
    if (cause == ERROR_SUCCESS || os_path_kind_of(path) == OS_PATH_FOLDER)
        return NULL;
    return error_from_windows(cause == ERROR_ALREADY_EXISTS ? ERROR_DIRECTORY : cause);
}

void os_folder_remove_if_empty(const char *path) {
    arena memory = {0};
    const wchar_t *wide = wide_from_path(&memory, path);
    if (wide)
        RemoveDirectoryW(wide);
    arena_free(&memory);
}

const char *os_cache_folder(arena *memory) {
    return os_environment(memory, "LOCALAPPDATA");
}

static bool is_local_drive(char letter) {
    wchar_t root[] = {(wchar_t)letter, L':', L'\\', 0};
    UINT type = GetDriveTypeW(root);
    return type == DRIVE_FIXED || type == DRIVE_REMOVABLE || type == DRIVE_CDROM || type == DRIVE_RAMDISK;
}

/* The kernel records \Device\HarddiskVolume3\x where a program would say C:\x. */
static const char *with_drive_for_device(arena *memory, const char *recorded) {
    for (int letter = 'A'; letter <= 'Z'; letter++) {
        wchar_t drive[] = {(wchar_t)letter, L':', 0};
        wchar_t wide_device[MAX_PATH];
        const char *device = QueryDosDeviceW(drive, wide_device, MAX_PATH) ? text_from_wide(memory, wide_device) : NULL;
        if (device && text_starts_with_nocase(recorded, device) && strlen(recorded) > strlen(device) &&
            recorded[strlen(device)] == '\\')
            return arena_printf(memory, "%c:%s", letter, recorded + strlen(device));
    }
    return NULL;
}

static const char *with_drive(arena *memory, const char *recorded) {
    if (text_starts_with(recorded, "\\??\\") || text_starts_with(recorded, "\\\\?\\"))
        return recorded + strlen("\\??\\");
    if (text_starts_with_nocase(recorded, "\\Device\\"))
        return with_drive_for_device(memory, recorded);
    if (text_starts_with_nocase(recorded, "\\SystemRoot\\")) {
        const char *root = os_environment(memory, "SystemRoot");
        return root ? arena_printf(memory, "%s%s", root, strchr(recorded + 1, '\\')) : NULL;
    }
    return recorded;
}

const char *os_local_path(arena *memory, const char *recorded) {
    const char *path = with_drive(memory, recorded);
    bool is_absolute = path && is_letter(path[0]) && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
    if (!is_absolute || strchr(path + 2, ':') || !is_local_drive(path[0]))
        return NULL;
    /* C:\CON is the console. */
    const wchar_t *wide = wide_from_path(memory, path);
    char *local = wide && !wide_path_is_device(wide) ? arena_strdup(memory, path) : NULL;
    for (char *at = local; at && *at; at++)
        if (*at == '\\')
            *at = '/';
    return local;
}

const char *os_absolute_path(arena *memory, const char *path) {
    const wchar_t *wide = wide_from_path(memory, path);
    return wide ? text_from_wide(memory, wide) : NULL;
}
