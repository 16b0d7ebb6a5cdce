#include "os/terminal.h"

#include "os/diversion.h"

#include <windows.h>

os_terminal os_terminal_of(os_stream stream) {
    if (os_streams_diversion)
        return os_streams_diversion->terminals[stream];
    static const DWORD names[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    HANDLE console = GetStdHandle(names[stream]);
    DWORD mode;
    if (!GetConsoleMode(console, &mode))
        return (os_terminal){0};
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(console, &screen))
        return (os_terminal){.is_terminal = true};
    return (os_terminal){
        .is_terminal = true,
        .takes_escapes = SetConsoleMode(console, mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING),
        .columns = (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1),
    };
}
