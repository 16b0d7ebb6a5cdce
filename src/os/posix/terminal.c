#include "os/terminal.h"

#include "os/diversion.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

os_terminal os_terminal_of(os_stream stream) {
    if (os_streams_diversion)
        return os_streams_diversion->terminals[stream];
    int descriptor = (int)stream;
    if (!isatty(descriptor))
        return (os_terminal){0};
    const char *kind = getenv("TERM");
    struct winsize size;
    return (os_terminal){
        .is_terminal = true,
        .takes_escapes = !kind || strcmp(kind, "dumb") != 0,
        .columns = ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0,
    };
}
