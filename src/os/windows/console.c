#include "os/windows/console.h"

#include "base/utf.h"
#include "os/windows/last_error.h"

/* Old consoles refuse large writes. */
enum { CHUNK_BYTES = 4096 };

etwperf_error *console_write(HANDLE console, console_rest *rest, const uint8_t *bytes, size_t size) {
    uint8_t text[CHUNK_BYTES];
    wchar_t wide[CHUNK_BYTES];
    for (size_t done = 0; done < size;) {
        size_t taken = MIN_OF(size - done, sizeof text - rest->count);
        size_t length = rest->count + taken;
        memcpy(text, rest->bytes, rest->count);
        memcpy(text + rest->count, bytes + done, taken);
        done += taken;
        rest->count = utf8_unfinished_size((byte_span){text, length});
        length -= rest->count;
        memcpy(rest->bytes, text + length, rest->count);

        DWORD count = (DWORD)MultiByteToWideChar(CP_UTF8, 0, (const char *)text, (int)length, wide, CHUNK_BYTES);
        for (DWORD at = 0, written = 0; at < count; at += written)
            if (!WriteConsoleW(console, wide + at, count - at, &written, NULL) || !written)
                return error_from_windows(GetLastError());
    }
    return NULL;
}
