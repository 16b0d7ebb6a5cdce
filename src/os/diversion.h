/* Standard output and error as another process has them. An elevated copy of the program has no terminal of its own. */
#ifndef OS_DIVERSION_H
#define OS_DIVERSION_H

#include "os/terminal.h"

typedef struct {
    etwperf_error *(*write)(os_stream stream, const void *bytes, size_t size);
    os_terminal terminals[OS_STDERR + 1];
    bool has_colour[OS_STDERR + 1];
} os_diversion;

/* While this is not NULL, os_file_write() and os/terminal.h go by it. The library must not set it. */
extern const os_diversion *os_streams_diversion;

#endif
