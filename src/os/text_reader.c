#include "os/text_reader.h"

#include "base/text.h"

enum { PIECE_SIZE = 64 * 1024 };

text_reader text_reader_of_file(os_file *file) {
    return (text_reader){.file = file, .position = {1, 1}};
}

text_reader text_reader_of_bytes(const void *bytes, size_t size) {
    return (text_reader){.bytes = {bytes, size}, .position = {1, 1}};
}

static void fail(text_reader *r, etwperf_error *error) {
    error_keep_first(&r->error, error);
    r->at_end = true;
}

static etwperf_error *read_bytes(text_reader *r, uint8_t *to, size_t *got) {
    if (r->bytes_read < r->bytes.size) {
        *got = (size_t)MIN_OF(r->bytes.size - r->bytes_read, PIECE_SIZE);
        memcpy(to, r->bytes.data + r->bytes_read, *got);
    }
    if (!r->file || *got == PIECE_SIZE)
        return NULL;
    size_t more = 0;
    etwperf_error *error = os_file_is_seekable(r->file)
                               ? os_file_read_at(r->file, r->bytes_read + *got, to + *got, PIECE_SIZE - *got, &more)
                               : os_file_read(r->file, to + *got, PIECE_SIZE - *got, &more);
    *got += more;
    return error;
}

static void read_piece(text_reader *r) {
    size_t kept = r->raw.size;
    size_t got = 0;
    uint8_t *to = buffer_extend(&r->raw, PIECE_SIZE);
    etwperf_error *error = to ? read_bytes(r, to, &got) : error_no_memory();
    buffer_truncate(&r->raw, kept + got);
    r->bytes_read += got;
    r->at_end = got < PIECE_SIZE;
    if (error)
        fail(r, error);
}

/* Sets the encoding from the first piece, and returns the size of its BOM. */
static size_t read_bom(text_reader *r) {
    static const char *const marks[] = {[UTF_8] = "\xEF\xBB\xBF", [UTF_16LE] = "\xFF\xFE", [UTF_16BE] = "\xFE\xFF"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (text_starts_with(buffer_text(&r->raw), marks[i])) {
            r->encoding = (utf_encoding)i;
            return strlen(marks[i]);
        }
    }
    if (!utf16_lacks_bom((byte_span){r->raw.data, r->raw.size}))
        return 0;
    fail(r, error_new(ETWPERF_ERROR_INPUT, "it looks like " UTF16_WITHOUT_BOM));
    return r->raw.size;
}

/* How much of a piece in mid-file is sure to end on a whole character. */
static size_t whole_characters(utf_encoding encoding, const uint8_t *data, size_t size) {
    if (encoding == UTF_8)
        return size - utf8_unfinished_size((byte_span){data, size});
    uint8_t high = data[size - (encoding == UTF_16LE ? 1 : 2)];
    return (high & 0xFC) == 0xD8 ? size - 2 : size;
}

static void decode_next_piece(text_reader *r) {
    bool is_first = !r->bytes_read;
    read_piece(r);
    size_t from = is_first ? read_bom(r) : 0;
    if (r->raw.size <= from)
        return;
    uint8_t *data = r->raw.data;
    size_t to = r->at_end ? r->raw.size : whole_characters(r->encoding, data, r->raw.size);
    r->invalid_count += utf8_append_decoded(&r->text, (byte_span){data + from, to - from}, r->encoding);
    memmove(data, data + to, r->raw.size - to);
    buffer_truncate(&r->raw, r->raw.size - to);
    if (r->text.failed)
        fail(r, error_no_memory());
}

byte_span text_reader_peek(text_reader *r) {
    while (r->text_at == r->text.size && !r->at_end) {
        buffer_truncate(&r->text, 0);
        r->text_at = 0;
        decode_next_piece(r);
    }
    return (byte_span){(const uint8_t *)buffer_text(&r->text) + r->text_at, r->text.size - r->text_at};
}

void text_position_advance(text_position *position, byte_span text) {
    const uint8_t *at = text.data;
    const uint8_t *end = at + text.size;
    for (const uint8_t *feed; (feed = memchr(at, '\n', (size_t)(end - at))) != NULL; at = feed + 1)
        *position = (text_position){position->line + 1, 1};
    uint64_t characters = 0;
    for (; at < end; at++)
        characters += (*at & 0xC0) != 0x80;
    position->column += characters;
}

void text_reader_skip(text_reader *r, size_t size) {
    text_position_advance(&r->position, (byte_span){(const uint8_t *)buffer_text(&r->text) + r->text_at, size});
    r->text_at += size;
}

static bool skip_if(text_reader *r, char c) {
    byte_span next = text_reader_peek(r);
    bool found = next.size && next.data[0] == (uint8_t)c;
    r->text_at += found;
    return found;
}

bool text_reader_line(text_reader *r, buffer *line) {
    buffer_truncate(line, 0);
    if (!text_reader_peek(r).size)
        return false;
    for (byte_span text; (text = text_reader_peek(r)).size != 0;) {
        size_t size = 0;
        while (size < text.size && text.data[size] != '\n' && text.data[size] != '\r')
            size++;
        buffer_append(line, text.data, size);
        r->text_at += size;
        if (size < text.size)
            break;
    }
    r->line_was_ended = text_reader_peek(r).size != 0;
    skip_if(r, '\r');
    skip_if(r, '\n');
    r->position = (text_position){r->position.line + 1, 1};
    if (line->failed)
        fail(r, error_no_memory());
    return !line->failed;
}

etwperf_error *text_reader_take_error(text_reader *r) {
    return error_take(&r->error);
}

void text_reader_warn(const text_reader *r, warnings *w) {
    if (r->invalid_count)
        warnings_add(
            w, "invalid_encoding",
            "the file's encoding is not valid %s, so some characters were replaced with U+FFFD. Save it as UTF-8",
            r->encoding == UTF_8 ? "UTF-8" : "UTF-16");
}

void text_reader_free(text_reader *r) {
    error_free(error_take(&r->error));
    buffer_free(&r->raw);
    buffer_free(&r->text);
}

bool text_reader_recognises(byte_span start) {
    text_reader reader = text_reader_of_bytes(start.data, start.size);
    byte_span text = text_reader_peek(&reader);
    bool is_text = text.size > 0;
    for (size_t i = 0; i < text.size; i++)
        is_text &= text.data[i] >= ' ' || (text.data[i] && strchr("\a\b\t\n\f\r\x1b", text.data[i]));
    text_reader_free(&reader);
    return is_text;
}
