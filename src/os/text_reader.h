/* A text file, read piece by piece as valid UTF-8. The file is UTF-8, or UTF-16 if its byte order mark (BOM) says so,
 * as PowerShell's does. No other encoding is guessed: invalid bytes become U+FFFD, which text_reader_warn() reports.
 *
 * A failure to read looks like the end of the text, and sticks: ask text_reader_take_error() afterwards. */
#ifndef OS_TEXT_READER_H
#define OS_TEXT_READER_H

#include "base/utf.h"
#include "base/warnings.h"
#include "os/file.h"

typedef struct {
    uint64_t line;   /* From 1. */
    uint64_t column; /* In characters, from 1. */
} text_position;

typedef struct {
    os_file *file;          /* Borrowed. May be NULL. */
    byte_span bytes;        /* Borrowed. They are read where there is no file. */
    uint64_t bytes_read;    /* A progress bar can show this. */
    text_position position; /* This is where the first unread character is. */
    utf_encoding encoding;  /* Known after the first peek. */
    uint64_t invalid_count; /* How many characters have become U+FFFD. */
    bool line_was_ended;    /* The last line that was read had a line end. */
    bool at_end;
    buffer raw; /* These bytes have been read, but are not yet a whole character. */
    buffer text;
    size_t text_at;
    etwperf_error *error;
} text_reader;

/* Reads a seekable file from its start, whatever else has been read from it, and a pipe from where it is. */
text_reader text_reader_of_file(os_file *file);
text_reader text_reader_of_bytes(const void *bytes, size_t size);

/* The next unread text, in whole characters; empty only at the end. Borrowed until the next peek. */
byte_span text_reader_peek(text_reader *r);

/* Steps over the first `size` bytes of what the last peek gave. */
void text_reader_skip(text_reader *r, size_t size);

/* Replaces `line` with the next line, without its LF, CRLF or CR. False at the end. */
bool text_reader_line(text_reader *r, buffer *line);

/* NULL unless reading failed, memory ran out, or the file is UTF-16 without a BOM. */
etwperf_error *text_reader_take_error(text_reader *r);

/* Adds the warning "invalid_encoding" if anything read so far was invalid. The caller adds the file's name. */
void text_reader_warn(const text_reader *r, warnings *w);

void text_reader_free(text_reader *r);

/* Whether a file with these first bytes is text rather than binary data. */
bool text_reader_recognises(byte_span start);

/* Moves a position past UTF-8 text. */
void text_position_advance(text_position *position, byte_span text);

#endif
