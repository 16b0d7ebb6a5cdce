#include "os/file.h"

#include "base/text.h"
#include "os/diversion.h"
#include "os/folder.h"
#include "os/windows/console.h"
#include "os/windows/last_error.h"
#include "os/windows/wide.h"

enum {
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    /* Pipes and network drives refuse much larger transfers. */
    LARGEST_TRANSFER = 16 << 20,
};

struct os_file {
    HANDLE handle;
    bool is_standard;
    bool is_seekable;
    bool is_console;
    /* Windows moves its own position with every transfer at an offset, so we keep ours. */
    uint64_t position;
    console_rest rest;
    arena memory;
    const wchar_t *target;  /* The path that a replacement will take. */
    const wchar_t *partial; /* A replacement's name until then. */
};

static void attach(os_file *file, HANDLE handle) {
    DWORD mode;
    file->handle = handle;
    file->is_seekable = GetFileType(handle) == FILE_TYPE_DISK;
    file->is_console = !file->is_seekable && GetConsoleMode(handle, &mode);
}

static os_file standard_files[3];

static BOOL CALLBACK attach_standard_files(INIT_ONCE *once, void *parameter, void **context) {
    (void)once, (void)parameter, (void)context;
    attach(&standard_files[OS_STDIN], GetStdHandle(STD_INPUT_HANDLE));
    attach(&standard_files[OS_STDOUT], GetStdHandle(STD_OUTPUT_HANDLE));
    attach(&standard_files[OS_STDERR], GetStdHandle(STD_ERROR_HANDLE));
    for (size_t i = 0; i < COUNT_OF(standard_files); i++)
        standard_files[i].is_standard = true;
    return TRUE;
}

os_file *os_file_standard(os_stream stream) {
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    InitOnceExecuteOnce(&once, attach_standard_files, NULL, NULL);
    return &standard_files[stream];
}

/* Returns Windows' error code. A NULL `path` is one for which there was no memory. */
static DWORD open_handle(os_file *file, const wchar_t *path, DWORD access, DWORD creation, DWORD flags) {
    if (!path)
        return ERROR_NOT_ENOUGH_MEMORY;
    HANDLE handle = CreateFileW(path, access, SHARE_ALL, NULL, creation, flags, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return GetLastError();
    attach(file, handle);
    return ERROR_SUCCESS;
}

/* Gives the file to the caller, or closes it and says why. */
static etwperf_error *hand_over(os_file *file, DWORD cause, os_file **out) {
    if (cause == ERROR_SUCCESS) {
        *out = file;
        return NULL;
    }
    os_file_close(file);
    return error_from_windows(cause);
}

static bool has_attribute(const wchar_t *path, DWORD attribute) {
    DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & attribute);
}

etwperf_error *os_file_open(const char *path, os_file **out) {
    os_file *file = memory_zeroed(1, sizeof *file);
    if (!file)
        return error_no_memory();
    const wchar_t *wide = wide_from_path(&file->memory, path);
    DWORD cause = open_handle(file, wide, GENERIC_READ, OPEN_EXISTING, 0);
    if (cause && wide && has_attribute(wide, FILE_ATTRIBUTE_DIRECTORY))
        cause = WINDOWS_ERROR_IS_A_FOLDER;
    return hand_over(file, cause, out);
}

/* Creates a file with an unused name in the folder of `path`, and leaves that name in `*name`. */
static DWORD create_beside(os_file *file, const char *path, DWORD flags, const wchar_t **name) {
    static LONG serial;
    DWORD cause = path ? ERROR_FILE_EXISTS : ERROR_NOT_ENOUGH_MEMORY;
    for (unsigned attempt = 0; attempt < 1000 && cause == ERROR_FILE_EXISTS; attempt++) {
        const char *unused =
            arena_printf(&file->memory, "%.*s.etwperf-%lu-%ld.partial", (int)(text_file_name(path) - path), path,
                         GetCurrentProcessId(), InterlockedIncrement(&serial));
        const wchar_t *wide = unused ? wide_from_path(&file->memory, unused) : NULL;
        cause = open_handle(file, wide, GENERIC_READ | GENERIC_WRITE | DELETE, CREATE_NEW, flags);
        *name = cause ? NULL : wide;
    }
    return cause;
}

etwperf_error *os_file_create_temporary(os_file **out) {
    wchar_t wide_folder[MAX_PATH + 1];
    DWORD length = GetTempPathW(COUNT_OF(wide_folder), wide_folder);
    if (!length || length >= COUNT_OF(wide_folder))
        return error_new(ETWPERF_ERROR_SYSTEM, "there is no folder for temporary files (set TMP to one)");
    os_file *file = memory_zeroed(1, sizeof *file);
    if (!file)
        return error_no_memory();
    arena memory = {0};
    const char *folder = text_from_wide(&memory, wide_folder);
    const wchar_t *name;
    etwperf_error *error = hand_over(file, create_beside(file, folder, FILE_FLAG_DELETE_ON_CLOSE, &name), out);
    if (folder)
        error = error_wrap(error, "cannot make a temporary file in %s (set TMP to another folder)", folder);
    arena_free(&memory);
    return error;
}

static HANDLE open_for_asking(const wchar_t *path) {
    return path ? CreateFileW(path, 0, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL)
                : INVALID_HANDLE_VALUE;
}

static const wchar_t *behind_links(arena *memory, const wchar_t *path) {
    HANDLE handle = open_for_asking(has_attribute(path, FILE_ATTRIBUTE_REPARSE_POINT) ? path : NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return path;
    DWORD room = GetFinalPathNameByHandleW(handle, NULL, 0, 0) + 1;
    wchar_t *found = arena_alloc_array(memory, room, sizeof *found);
    DWORD length = found ? GetFinalPathNameByHandleW(handle, found, room, 0) : 0;
    CloseHandle(handle);
    return length && length < room ? found : path;
}

/* Unlike FILE_FLAG_DELETE_ON_CLOSE, this can be taken back. Like it, it holds when the process is killed. */
static bool set_deleted_on_close(os_file *file, bool deleted) {
    FILE_DISPOSITION_INFO disposition = {(BOOLEAN)deleted};
    return SetFileInformationByHandle(file->handle, FileDispositionInfo, &disposition, sizeof disposition);
}

static DWORD start_replacement(os_file *file, const char *path) {
    const wchar_t *wide = wide_from_path(&file->memory, path);
    if (!wide || wide_path_is_device(wide))
        return open_handle(file, wide, GENERIC_WRITE, OPEN_EXISTING, 0);
    if (has_attribute(wide, FILE_ATTRIBUTE_DIRECTORY))
        return WINDOWS_ERROR_IS_A_FOLDER;
    if (has_attribute(wide, FILE_ATTRIBUTE_READONLY))
        return ERROR_ACCESS_DENIED;
    file->target = behind_links(&file->memory, wide);
    DWORD cause = create_beside(file, text_from_wide(&file->memory, file->target), 0, &file->partial);
    if (!cause)
        set_deleted_on_close(file, true);
    return cause;
}

etwperf_error *os_file_create_replacement(const char *path, os_file **out) {
    os_file *file = memory_zeroed(1, sizeof *file);
    return file ? hand_over(file, start_replacement(file, path), out) : error_no_memory();
}

etwperf_error *os_file_commit(os_file *file) {
    if (!file->partial)
        return NULL;
    set_deleted_on_close(file, false);
    CloseHandle(file->handle);
    file->handle = NULL;
    /* A virus scanner or indexer may hold either file for a moment. */
    for (DWORD wait_ms = 10; !MoveFileExW(file->partial, file->target, MOVEFILE_REPLACE_EXISTING); wait_ms *= 2) {
        DWORD cause = GetLastError();
        bool is_held = cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION;
        if (!is_held || wait_ms > 500)
            return error_from_windows(is_held ? ERROR_SHARING_VIOLATION : cause);
        Sleep(wait_ms);
    }
    file->partial = NULL;
    return NULL;
}

bool os_file_is_seekable(const os_file *file) {
    return file->is_seekable;
}

etwperf_error *os_file_size(const os_file *file, uint64_t *out) {
    LARGE_INTEGER size = {0};
    if (file->is_seekable && !GetFileSizeEx(file->handle, &size))
        return error_from_windows(GetLastError());
    *out = (uint64_t)size.QuadPart;
    return NULL;
}

/* A NULL `offset` means Windows' own position. */
static OVERLAPPED *place_at(OVERLAPPED *place, const uint64_t *offset, size_t done) {
    if (!offset)
        return NULL;
    *place = (OVERLAPPED){0};
    place->Offset = (DWORD)(*offset + done);
    place->OffsetHigh = (DWORD)((*offset + done) >> 32);
    return place;
}

static etwperf_error *read_fully(const os_file *file, const uint64_t *offset, uint8_t *to, size_t size, size_t *got) {
    OVERLAPPED place;
    DWORD count = 1;
    for (*got = 0; *got < size && count; *got += count) {
        DWORD wanted = (DWORD)MIN_OF(size - *got, (size_t)LARGEST_TRANSFER);
        if (!ReadFile(file->handle, to + *got, wanted, &count, place_at(&place, offset, *got))) {
            DWORD cause = GetLastError();
            return cause == ERROR_HANDLE_EOF || cause == ERROR_BROKEN_PIPE ? NULL : error_from_windows(cause);
        }
    }
    return NULL;
}

etwperf_error *os_file_read(os_file *file, void *to, size_t size, size_t *got) {
    etwperf_error *error = read_fully(file, file->is_seekable ? &file->position : NULL, to, size, got);
    file->position += *got;
    return error;
}

etwperf_error *os_file_read_at(const os_file *file, uint64_t offset, void *to, size_t size, size_t *got) {
    return read_fully(file, &offset, to, size, got);
}

static etwperf_error *write_fully(os_file *file, const uint64_t *offset, const uint8_t *bytes, size_t size) {
    OVERLAPPED place;
    DWORD count;
    for (size_t done = 0; done < size; done += count) {
        DWORD wanted = (DWORD)MIN_OF(size - done, (size_t)LARGEST_TRANSFER);
        if (!WriteFile(file->handle, bytes + done, wanted, &count, place_at(&place, offset, done)))
            return error_from_windows(GetLastError());
    }
    return NULL;
}

etwperf_error *os_file_write(os_file *file, const void *bytes, size_t size) {
    if (file->is_standard && os_streams_diversion)
        return os_streams_diversion->write((os_stream)(file - standard_files), bytes, size);
    if (file->is_console)
        return console_write(file->handle, &file->rest, bytes, size);
    /* A standard stream's position is shared with whoever else writes to it. */
    etwperf_error *error =
        write_fully(file, file->is_seekable && !file->is_standard ? &file->position : NULL, bytes, size);
    file->position += size;
    return error;
}

etwperf_error *os_file_write_at(os_file *file, uint64_t offset, const void *bytes, size_t size) {
    if (!file->is_seekable)
        return error_from_windows(ERROR_SEEK_ON_DEVICE);
    return write_fully(file, &offset, bytes, size);
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *out) {
    if (strcmp(path, "-") == 0) {
        HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
        return GetFileType(input) == FILE_TYPE_DISK && GetFileInformationByHandle(input, out);
    }
    arena memory = {0};
    const wchar_t *wide = wide_from_path(&memory, path);
    /* Opening a pipe would use up its one connection. */
    HANDLE handle = open_for_asking(wide && !wide_path_is_device(wide) ? wide : NULL);
    arena_free(&memory);
    if (handle == INVALID_HANDLE_VALUE)
        return false;
    bool known = GetFileInformationByHandle(handle, out);
    CloseHandle(handle);
    return known;
}

bool os_same_file(const char *path, const char *other_path) {
    BY_HANDLE_FILE_INFORMATION one;
    BY_HANDLE_FILE_INFORMATION other;
    return identify(path, &one) && identify(other_path, &other) &&
           one.dwVolumeSerialNumber == other.dwVolumeSerialNumber && one.nFileIndexHigh == other.nFileIndexHigh &&
           one.nFileIndexLow == other.nFileIndexLow;
}

os_path_stamp os_path_stamp_of(const char *path) {
    BY_HANDLE_FILE_INFORMATION file;
    if (!identify(path, &file))
        return (os_path_stamp){0};
    FILETIME time = file.ftLastWriteTime;
    return (os_path_stamp){.identity = (uint64_t)file.nFileIndexHigh << 32 | file.nFileIndexLow,
                           .written = (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime};
}

void os_file_remove(const char *path) {
    arena memory = {0};
    const wchar_t *wide = wide_from_path(&memory, path);
    if (wide)
        DeleteFileW(wide);
    arena_free(&memory);
}

void os_file_close(os_file *file) {
    if (!file || file->is_standard)
        return;
    if (file->handle)
        CloseHandle(file->handle);
    if (file->partial)
        DeleteFileW(file->partial);
    arena_free(&file->memory);
    free(file);
}
