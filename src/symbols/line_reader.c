#include "symbols/line_reader.h"

#include "base/memory.h"

static bool refill(line_reader *r) {
    if (!r->window)
        r->window = memory_alloc(LINE_READER_WINDOW);
    if (!r->window) {
        r->error = error_no_memory();
        return false;
    }
    r->window_offset += r->next;
    r->next = 0;
    r->error = os_file_read_at(r->file, r->window_offset, r->window, LINE_READER_WINDOW, &r->filled);
    r->at_end = r->filled < LINE_READER_WINDOW;
    if (!r->window_offset && r->filled >= 3 && memcmp(r->window, "\xEF\xBB\xBF", 3) == 0)
        r->next = 3;
    return !r->error;
}

static bool is_space(uint8_t c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static byte_span trimmed(const uint8_t *start, const uint8_t *end) {
    while (start < end && is_space(end[-1]))
        end--;
    while (start < end && is_space(*start))
        start++;
    return (byte_span){start, (size_t)(end - start)};
}

bool line_reader_next(line_reader *r, byte_span *line) {
    if (!r->window && !refill(r))
        return false;
    while (r->next < r->filled || !r->at_end) {
        const uint8_t *start = r->window + r->next;
        const uint8_t *newline = memchr(start, '\n', r->filled - r->next);
        if (!newline && !r->at_end && r->next) {
            if (!refill(r))
                return false;
            continue;
        }
        bool is_rest_of_long_line = r->in_long_line;
        r->in_long_line = !newline;
        r->next = newline ? (size_t)(newline + 1 - r->window) : r->filled;
        if (!is_rest_of_long_line) {
            *line = trimmed(start, newline ? newline : r->window + r->filled);
            r->is_cut = !newline && r->at_end && line->size;
            r->line_number++;
            return true;
        }
    }
    return false;
}

void line_reader_free(line_reader *r) {
    free(r->window);
    r->window = NULL;
}
