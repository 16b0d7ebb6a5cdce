/* Reads a text file of any size line by line, in fixed memory. */
#ifndef SYMBOLS_LINE_READER_H
#define SYMBOLS_LINE_READER_H

#include "os/file.h"

enum { LINE_READER_WINDOW = 256 * 1024 };

/* To start, zero it and set `file`. */
typedef struct {
    const os_file *file;
    uint8_t *window;
    uint64_t window_offset; /* This is where the window starts in the file. */
    size_t filled;
    size_t next;
    bool at_end;
    bool in_long_line;
    bool is_cut; /* The file ends within the current line. */
    uint64_t line_number;
    etwperf_error *error; /* The caller takes it. */
} line_reader;

/* The line without space at either end, valid until the next call. One longer than the window is cut. False at the end
 * of the file, or on an error. */
bool line_reader_next(line_reader *r, byte_span *line);

/* Where in the file a byte of the current line is. */
static inline uint64_t line_reader_offset_of(const line_reader *r, const uint8_t *byte) {
    return r->window_offset + (uint64_t)(byte - r->window);
}

void line_reader_free(line_reader *r);

#endif
