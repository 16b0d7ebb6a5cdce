/* What the standard streams are connected to. */
#ifndef OS_TERMINAL_H
#define OS_TERMINAL_H

#include "os/file.h"

typedef struct {
    bool is_terminal;
    bool takes_escapes; /* Colours and cursor moves work. */
    unsigned columns;   /* 0 if unknown. */
} os_terminal;

/* On Windows this also turns escape sequences on for a console. */
os_terminal os_terminal_of(os_stream stream);

/* Whether it takes escapes, and the user has not set NO_COLOR. */
bool os_terminal_has_colour(os_stream stream);

#endif
