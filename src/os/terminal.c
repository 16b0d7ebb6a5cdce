#include "os/terminal.h"

#include "os/diversion.h"
#include "os/system.h"

const os_diversion *os_streams_diversion;

bool os_terminal_has_colour(os_stream stream) {
    if (os_streams_diversion)
        return os_streams_diversion->has_colour[stream];
    arena scratch = {0};
    bool has_colour = !os_environment(&scratch, "NO_COLOR") && os_terminal_of(stream).takes_escapes;
    arena_free(&scratch);
    return has_colour;
}
