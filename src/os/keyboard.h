/* Reading keys from the terminal as they are pressed. */
#ifndef OS_KEYBOARD_H
#define OS_KEYBOARD_H

#include "base/error.h"

/* Any other key is its ASCII character. */
enum {
    OS_KEY_CANCEL = 3, /* Ctrl-C, Escape, or the end of input. */
    OS_KEY_BACKSPACE = 8,
    OS_KEY_ENTER = 13,
    OS_KEY_UP = 0x100,
    OS_KEY_DOWN,
    OS_KEY_PAGE_UP,
    OS_KEY_PAGE_DOWN,
    OS_KEY_HOME,
    OS_KEY_END,
    OS_KEY_OTHER, /* Any other key, or a change of the window's size. */
};

/* Fails unless standard input is a terminal. Follow it with os_keyboard_close(). */
etwperf_error *os_keyboard_open(void);
int os_keyboard_read(void);
void os_keyboard_close(void);

/* The lines that standard error's window shows. 0 if unknown. */
unsigned os_window_rows(void);

#endif
