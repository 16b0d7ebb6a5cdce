/* Talking to the person at the terminal. Control characters in a message are written out, never sent. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "base/error.h"
#include "base/progress.h"
#include "base/warnings.h"
#include "os/terminal.h"

/* What messages start with; "etwperf" unless set. */
void console_set_program(const char *name);

/* Our own text, as it is. */
void console_print(os_stream stream, const char *format, ...) PRINTF_LIKE(2, 3);

/* One line on standard error. */
void console_note(const char *format, ...) PRINTF_LIKE(1, 2);
void console_warnings(const warnings *w);

/* Shows and frees the error, and returns its exit status: 2 for wrong usage, otherwise 3. 0 for NULL. */
int console_fail(etwperf_error *error);

/* A bar on standard error, if that is a terminal, once work has taken a while. Any message clears it. */
progress console_progress(void);
void console_clear_progress(void);

#endif
