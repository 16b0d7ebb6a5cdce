#include "os/keyboard.h"

#include "base/text.h"
#include "os/posix/errno_error.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum { ESCAPE = 27, DELETE = 127, NO_BYTE = -1, RESIZED = -2, SEQUENCE_WAIT_MS = 50 };

static struct termios saved_modes;
static struct sigaction saved_resize;

static void on_resize(int number) {
    (void)number; /* The signal only has to interrupt poll(). */
}

etwperf_error *os_keyboard_open(void) {
    if (tcgetattr(STDIN_FILENO, &saved_modes) != 0)
        return error_new(ETWPERF_ERROR_USAGE, "standard input is not a terminal");
    struct termios modes = saved_modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    if (tcsetattr(STDIN_FILENO, TCSANOW, &modes) != 0)
        return error_from_errno(errno);
    sigaction(SIGWINCH, &(struct sigaction){.sa_handler = on_resize}, &saved_resize);
    return NULL;
}

static int next_byte(int wait_ms) {
    int ready = poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, wait_ms);
    if (ready < 0 && errno == EINTR)
        return RESIZED;
    uint8_t byte;
    return ready > 0 && read(STDIN_FILENO, &byte, 1) == 1 ? byte : NO_BYTE;
}

static int read_sequence(void) {
    static const struct {
        const char *text;
        int key;
    } keys[] = {{"A", OS_KEY_UP},   {"B", OS_KEY_DOWN},  {"5~", OS_KEY_PAGE_UP}, {"6~", OS_KEY_PAGE_DOWN},
                {"H", OS_KEY_HOME}, {"1~", OS_KEY_HOME}, {"F", OS_KEY_END},      {"4~", OS_KEY_END}};
    int byte = next_byte(SEQUENCE_WAIT_MS);
    if (byte != '[' && byte != 'O')
        return byte == NO_BYTE ? OS_KEY_CANCEL : OS_KEY_OTHER;
    char text[16] = "";
    for (size_t length = 0; length + 1 < sizeof text; length++) {
        byte = next_byte(SEQUENCE_WAIT_MS);
        text[length] = (char)byte;
        if (byte < 0 || byte >= '@')
            break;
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equal(text, keys[i].text))
            return keys[i].key;
    return OS_KEY_OTHER;
}

int os_keyboard_read(void) {
    int byte = next_byte(-1);
    switch (byte) {
    case NO_BYTE:
        return OS_KEY_CANCEL;
    case RESIZED:
        return OS_KEY_OTHER;
    case ESCAPE:
        return read_sequence();
    case DELETE:
        return OS_KEY_BACKSPACE;
    case '\n':
        return OS_KEY_ENTER;
    default:
        return byte;
    }
}

void os_keyboard_close(void) {
    sigaction(SIGWINCH, &saved_resize, NULL);
    tcsetattr(STDIN_FILENO, TCSANOW, &saved_modes);
}

unsigned os_window_rows(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_row : 0;
}
