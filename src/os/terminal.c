#include "os/terminal.h"

#include "os/system.h"

bool os_terminal_has_colour(os_stream stream) {
    arena scratch = {0};
    bool has_colour = !os_environment(&scratch, "NO_COLOR") && os_terminal_of(stream).takes_escapes;
    arena_free(&scratch);
    return has_colour;
}
