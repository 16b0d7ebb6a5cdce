#include "os/windows/last_error.h"

#include "os/windows/wide.h"

#include <windows.h>

static etwperf_error *in_windows_words(DWORD cause) {
    wchar_t words[512];
    DWORD length =
        FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, NULL,
                       cause, 0, words, COUNT_OF(words), NULL);
    while (length && (words[length - 1] == L' ' || words[length - 1] == L'.'))
        length--;
    words[length] = 0;
    arena memory = {0};
    const char *text = length ? text_from_wide(&memory, words) : NULL;
    etwperf_error *error = text ? error_new(ETWPERF_ERROR_SYSTEM, "%s (Windows error %lu)", text, cause)
                                : error_new(ETWPERF_ERROR_SYSTEM, "Windows error %lu", cause);
    arena_free(&memory);
    return error;
}

etwperf_error *error_from_windows(unsigned long cause) {
    switch (cause) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_DIRECTORY:
        return error_new(ETWPERF_ERROR_NOT_FOUND, "no such file or folder");
    case ERROR_INVALID_NAME:
        return error_new(ETWPERF_ERROR_NOT_FOUND, "Windows does not allow this name");
    case WINDOWS_ERROR_IS_A_FOLDER:
        return error_new(ETWPERF_ERROR_SYSTEM, "this is a folder, not a file");
    case ERROR_ACCESS_DENIED:
        return error_new(ETWPERF_ERROR_SYSTEM, "permission denied");
    case ERROR_SHARING_VIOLATION:
        return error_new(ETWPERF_ERROR_SYSTEM, "another program has this file open");
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return error_new(ETWPERF_ERROR_SYSTEM, "the disk is full");
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        return error_new(ETWPERF_ERROR_SYSTEM, "the pipe was closed");
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return error_no_memory();
    default:
        return in_windows_words(cause);
    }
}
