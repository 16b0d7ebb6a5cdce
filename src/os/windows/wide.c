#include "os/windows/wide.h"

#include "base/utf.h"

#include <windows.h>

/* Moves the content, with the zero byte after it, to the arena. */
static void *keep(arena *memory, buffer *built) {
    void *kept = built->failed ? NULL : arena_copy(memory, buffer_text(built), built->size);
    buffer_free(built);
    return kept;
}

wchar_t *wide_from_text(arena *memory, const char *text) {
    buffer wide = {0};
    utf16_append_utf8(&wide, text);
    buffer_append_le16(&wide, 0);
    return keep(memory, &wide);
}

char *text_from_wide(arena *memory, const wchar_t *wide) {
    buffer text = {0};
    utf8_append_utf16(&text, (byte_span){(const uint8_t *)wide, wcslen(wide) * sizeof *wide});
    return keep(memory, &text);
}

bool wide_path_is_device(const wchar_t *path) {
    bool is_on_a_drive = wcslen(path) > 6 && path[5] == L':';
    return wcsncmp(path, L"\\\\.\\", 4) == 0 && !is_on_a_drive;
}

wchar_t *wide_from_path(arena *memory, const char *path) {
    /* Longer paths need the prefix \\?\. The limit is that of folders, which leave room for a short name. */
    enum { PLAIN_LIMIT = MAX_PATH - 12, PREFIX_ROOM = 6 };
    wchar_t *given = wide_from_text(memory, path);
    DWORD room = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    if (!room)
        return given; /* The call that uses the path will report the fault. */
    wchar_t *full = arena_alloc_array(memory, (size_t)PREFIX_ROOM + room, sizeof *full);
    if (!full)
        return NULL;
    full += PREFIX_ROOM;
    DWORD length = GetFullPathNameW(given, room, full, NULL);
    if (!length || length >= room)
        return given;
    bool is_share = full[0] == L'\\';
    if (length < PLAIN_LIMIT || (is_share && (full[2] == L'?' || full[2] == L'.') && full[3] == L'\\'))
        return full;
    /* \\host\share becomes \\?\UNC\host\share, and C:\ becomes \\?\C:\. */
    return is_share ? wmemcpy(full - 6, L"\\\\?\\UNC", 7) : wmemcpy(full - 4, L"\\\\?\\", 4);
}
