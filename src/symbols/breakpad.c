#include "symbols/breakpad.h"

#include "base/cursor.h"
#include "base/text.h"
#include "os/text_reader.h"
#include "symbols/function_name.h"
#include "symbols/line_reader.h"

#define NO_FILE UINT32_MAX

/* Names can take hundreds of megabytes, so they stay in the file until an answer needs one. */
typedef struct {
    uint64_t offset;
    uint32_t size;
    uint32_t number;
    const char *text; /* Once read. */
} stored_text;

typedef ARRAY(stored_text) text_table;

typedef struct {
    uint32_t file;
    uint32_t line;
} source_place;

typedef struct {
    source_place call;
    uint32_t origin;
    uint32_t outer_plus_one; /* In `inlines`. */
} inline_hit;

typedef struct {
    const char *function;
    uint64_t function_line; /* Of the .sym file; tells which FUNC owns the query. */
    source_place innermost;
    uint32_t inline_count;
    uint32_t last_inline_plus_one;
    /* The last FUNC or PUBLIC that starts between the previous query and this one. */
    uint64_t start_plus_one;
    stored_text public_name; /* Empty for a FUNC. */
} query_state;

typedef struct {
    lookup *l;
    line_reader reader;
    query_state *states;
    text_table files;
    text_table origins;
    ARRAY(inline_hit) inlines;
    uint64_t last_public_plus_one; /* The highest address of a PUBLIC. */
    uint64_t open_function_line;   /* 0 unless the last FUNC holds a query that wants lines. */
} breakpad;

static bool is_gap(uint8_t c) {
    return c == ' ' || c == '\t';
}

static void end_field(cursor *c) {
    if (c->pos < c->size && !is_gap(c->data[c->pos]))
        cursor_fail(c);
    while (c->pos < c->size && is_gap(c->data[c->pos]))
        c->pos++;
}

static bool take_word(cursor *c, const char *word) {
    size_t length = strlen(word);
    if (cursor_remaining(c) <= length || memcmp(c->data + c->pos, word, length) != 0 ||
        !is_gap(c->data[c->pos + length]))
        return false;
    c->pos += length;
    end_field(c);
    return true;
}

static byte_span take_field(cursor *c) {
    size_t start = c->pos;
    while (c->pos < c->size && !is_gap(c->data[c->pos]))
        c->pos++;
    byte_span field = {c->data + start, c->pos - start};
    end_field(c);
    return field;
}

/* Stops growing beyond 32 bits, so that sums cannot overflow. */
static uint64_t take_number(cursor *c, int base) {
    size_t start = c->pos;
    uint64_t value = 0;
    for (; c->pos < c->size; c->pos++) {
        int digit = hex_value((char)c->data[c->pos]);
        if (digit < 0 || digit >= base)
            break;
        value = value >> 32 ? value : value * (uint64_t)base + (uint64_t)digit;
    }
    if (c->pos == start)
        cursor_fail(c);
    end_field(c);
    return value;
}

/* Some writers print "no line" or "no file" as -1. */
static uint32_t take_decimal(cursor *c) {
    bool is_negative = c->pos < c->size && c->data[c->pos] == '-';
    c->pos += is_negative;
    uint64_t value = take_number(c, 10);
    return is_negative || value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
}

static byte_span take_rest(cursor *c) {
    return cursor_bytes(c, cursor_remaining(c));
}

static stored_text store_rest(const breakpad *b, cursor *c) {
    byte_span rest = take_rest(c);
    return (stored_text){.offset = line_reader_offset_of(&b->reader, rest.data), .size = (uint32_t)rest.size};
}

#define INVALID_ENCODING(name) "is not valid " name ", so some characters were replaced with U+FFFD. Save it as UTF-8"

static const char *keep_decoded(lookup *l, byte_span bytes, bool is_function) {
    buffer valid = {0};
    if (utf8_append_decoded(&valid, bytes, UTF_8))
        l->caveat = INVALID_ENCODING("UTF-8");
    byte_span text = {(const uint8_t *)buffer_text(&valid), valid.size};
    const char *kept = is_function ? lookup_linker_name(l, function_name_of(text), false) : lookup_text(l, text);
    buffer_free(&valid);
    return kept;
}

static const char *function_text(lookup *l, byte_span name) {
    return keep_decoded(l, name, true);
}

static const char *path_text(lookup *l, byte_span path) {
    return keep_decoded(l, path, false);
}

static void read_numbered_text(breakpad *b, cursor *c, text_table *table) {
    uint32_t number = take_decimal(c);
    stored_text text = store_rest(b, c);
    text.number = number;
    (void)array_push(table, text);
}

static void remember_start(breakpad *b, size_t query, uint64_t address, stored_text public_name) {
    if (query == b->l->count)
        return;
    query_state *state = &b->states[query];
    if (address + 1 > state->start_plus_one || (address + 1 == state->start_plus_one && !public_name.size)) {
        state->start_plus_one = address + 1;
        state->public_name = public_name;
    }
}

static void read_public(breakpad *b, cursor *c) {
    take_word(c, "m");
    uint64_t address = take_number(c, 16);
    take_number(c, 16);
    b->last_public_plus_one = MAX_OF(b->last_public_plus_one, address + 1);
    remember_start(b, lookup_first_from(b->l, address), address, store_rest(b, c));
    b->open_function_line = 0;
}

static bool query_is_below(breakpad *b, size_t query, uint64_t end) {
    return query < b->l->count && b->l->queries[query].rva < end && lookup_spend(b->l, 1);
}

static void read_function(breakpad *b, cursor *c) {
    take_word(c, "m");
    uint64_t address = take_number(c, 16);
    uint64_t end = address + take_number(c, 16);
    take_number(c, 16);
    byte_span name = take_rest(c);
    const char *function = NULL;
    size_t first = lookup_first_from(b->l, address);
    if (end > address)
        remember_start(b, first, address, (stored_text){0});
    for (size_t i = first; name.size && query_is_below(b, i, end); i++) {
        query_state *state = &b->states[i];
        if (state->function)
            continue;
        function = function ? function : function_text(b->l, name);
        state->function = function;
        state->function_line = b->reader.line_number;
        state->innermost.file = NO_FILE;
    }
    b->open_function_line = function && b->l->detail != SYMBOL_FUNCTIONS ? b->reader.line_number : 0;
}

static void read_source_line(breakpad *b, cursor *c) {
    uint64_t address = take_number(c, 16);
    if (c->failed) {
        *c = cursor_over(c->data, 0); /* A record of an unknown kind. */
        return;
    }
    uint64_t end = address + take_number(c, 16);
    source_place place;
    place.line = take_decimal(c);
    place.file = take_decimal(c);
    for (size_t i = lookup_first_from(b->l, address); query_is_below(b, i, end); i++)
        if (b->states[i].function_line == b->open_function_line)
            b->states[i].innermost = place;
}

static size_t count_fields(cursor c) {
    size_t count = 0;
    while (take_field(&c).size)
        count++;
    return count;
}

static void read_inline(breakpad *b, cursor *c) {
    bool names_file = count_fields(*c) % 2 == 0;
    uint32_t depth = take_decimal(c);
    inline_hit hit;
    hit.call.line = take_decimal(c);
    hit.call.file = names_file ? take_decimal(c) : NO_FILE;
    hit.origin = take_decimal(c);
    if (depth >= (b->l->detail == SYMBOL_INLINES ? LOOKUP_MAX_FRAMES - 1 : 1))
        return;
    while (cursor_remaining(c)) {
        uint64_t address = take_number(c, 16);
        uint64_t end = address + take_number(c, 16);
        for (size_t i = lookup_first_from(b->l, address); query_is_below(b, i, end); i++) {
            query_state *state = &b->states[i];
            if (state->function_line != b->open_function_line || state->inline_count != depth)
                continue;
            hit.outer_plus_one = state->last_inline_plus_one;
            if (!array_push(&b->inlines, hit))
                return;
            state->last_inline_plus_one = (uint32_t)b->inlines.count;
            state->inline_count++;
        }
    }
}

/* Records of unknown kinds are skipped, so this is all that tells them from known ones that were garbled. */
static bool looks_like_record(byte_span line) {
    for (size_t i = 0; i < line.size && !is_gap(line.data[i]); i++)
        if (!is_letter((char)line.data[i]) && !is_digit((char)line.data[i]) && line.data[i] != '_')
            return false;
    return !memchr(line.data, 0, line.size) && !memchr(line.data, '\r', line.size);
}

/* False if the record is malformed. */
static bool read_record(breakpad *b, byte_span line) {
    cursor c = cursor_over(line.data, line.size);
    if (take_word(&c, "FUNC"))
        read_function(b, &c);
    else if (take_word(&c, "PUBLIC"))
        read_public(b, &c);
    else if (b->l->detail != SYMBOL_FUNCTIONS && take_word(&c, "FILE"))
        read_numbered_text(b, &c, &b->files);
    else if (b->l->detail == SYMBOL_INLINES && take_word(&c, "INLINE_ORIGIN"))
        read_numbered_text(b, &c, &b->origins);
    else if (b->open_function_line && take_word(&c, "INLINE"))
        read_inline(b, &c);
    else if (b->open_function_line)
        read_source_line(b, &c);
    return !c.failed;
}

static const char *load_text(breakpad *b, stored_text *stored, const char *(*keep)(lookup *, byte_span)) {
    if (stored->text || !stored->size || b->reader.error)
        return stored->text;
    size_t got = 0;
    b->reader.error = os_file_read_at(b->reader.file, stored->offset, b->reader.window, stored->size, &got);
    stored->text = keep(b->l, (byte_span){b->reader.window, got});
    return stored->text;
}

static int compare_numbers(const void *a, const void *b) {
    return ORDER_OF(((const stored_text *)a)->number, ((const stored_text *)b)->number);
}

/* NULL if the table lacks the number. */
static const char *load_numbered(breakpad *b, const text_table *table, uint32_t number,
                                 const char *(*keep)(lookup *, byte_span)) {
    stored_text key = {.number = number};
    stored_text *found = table->count ? bsearch(&key, table->items, table->count, sizeof key, compare_numbers) : NULL;
    return found ? load_text(b, found, keep) : NULL;
}

static symbol_frame frame_at(breakpad *b, const char *function, source_place place) {
    symbol_frame frame = {.function = function ? function : LOOKUP_UNNAMED_INLINE};
    if (lookup_is_real_line(place.line)) {
        frame.line = place.line;
        frame.file = load_numbered(b, &b->files, place.file, path_text);
    }
    return frame;
}

/* The line record belongs to the innermost frame, and an INLINE record's line to its caller. */
static void answer_from_function(breakpad *b, const query_state *state, symbol_query *query) {
    symbol_frame frames[LOOKUP_MAX_FRAMES];
    source_place place = state->innermost;
    uint32_t hit_plus_one = state->last_inline_plus_one;
    bool wants_inlines = b->l->detail == SYMBOL_INLINES;
    uint32_t inline_count = b->inlines.items ? state->inline_count : 0;
    for (uint32_t depth = inline_count; depth > 0; depth--) {
        const inline_hit *hit = &b->inlines.items[hit_plus_one - 1];
        if (wants_inlines)
            frames[depth] = frame_at(b, load_numbered(b, &b->origins, hit->origin, function_text), place);
        place = hit->call;
        hit_plus_one = hit->outer_plus_one;
    }
    frames[0] = frame_at(b, state->function, place);
    lookup_answer(b->l, query, frames, wants_inlines ? inline_count + 1 : 1);
}

static void answer_all(breakpad *b) {
    array_sort(&b->files, compare_numbers);
    array_sort(&b->origins, compare_numbers);
    stored_text public_name = {0};
    for (size_t i = 0; i < b->l->count; i++) {
        const query_state *state = &b->states[i];
        /* A PUBLIC ends where the next begins, and in a cut file that one may be lost. */
        if (b->reader.is_cut && state->start_plus_one == b->last_public_plus_one && state->start_plus_one)
            public_name = (stored_text){0};
        else if (state->start_plus_one)
            public_name = state->public_name;
        if (state->function)
            answer_from_function(b, state, &b->l->queries[i]);
        else if (load_text(b, &public_name, function_text))
            lookup_answer(b->l, &b->l->queries[i], &(symbol_frame){.function = public_name.text}, 1);
    }
}

static etwperf_error *answer_from_utf8(const os_file *file, lookup *l) {
    breakpad b = {.l = l, .reader.file = file, .states = memory_zeroed(l->count + 1, sizeof *b.states)};
    if (!b.states)
        return error_no_memory();
    byte_span line;
    while (l->work_left && !b.reader.error && line_reader_next(&b.reader, &line)) {
        /* A file whose lines end in a bare CR is one malformed line, and not a cut one. */
        if (b.reader.is_cut && !memchr(line.data, '\r', line.size))
            break;
        /* Most records are the lines of functions that nobody asks about. */
        if (!line.size || (!b.open_function_line && is_digit((char)line.data[0])))
            continue;
        if (!looks_like_record(line) || !read_record(&b, line))
            b.reader.error =
                error_new(ETWPERF_ERROR_INPUT, "line %llu is malformed", (unsigned long long)b.reader.line_number);
    }
    if (!b.reader.error)
        answer_all(&b);
    if (b.reader.is_cut)
        l->caveat = "ends in the middle of a line, so it was probably cut short. That line was left out, and names "
                    "from there on are missing";
    line_reader_free(&b.reader);
    array_free(&b.files);
    array_free(&b.origins);
    array_free(&b.inlines);
    free(b.states);
    return b.reader.error ? b.reader.error : memory_check();
}

/* Names are read back by their offset, so UTF-16 is first converted to a temporary file. Windows PowerShell's
 * `dump_syms > x.sym` writes it. */
static etwperf_error *answer_from_utf16(text_reader *text, lookup *l) {
    os_file *copy = NULL;
    etwperf_error *error = os_file_create_temporary(&copy);
    for (byte_span piece; !error && (piece = text_reader_peek(text)).size; text_reader_skip(text, piece.size))
        error = os_file_write(copy, piece.data, piece.size);
    if (text->invalid_count)
        l->caveat = INVALID_ENCODING("UTF-16");
    error = error ? error : text_reader_take_error(text);
    error = error ? error : answer_from_utf8(copy, l);
    os_file_close(copy);
    return error;
}

etwperf_error *breakpad_answer(const os_file *file, lookup *l) {
    text_reader text = text_reader_of_file((os_file *)file); /* Reading a seekable file does not change it. */
    text_reader_peek(&text);
    etwperf_error *error = text.encoding == UTF_8 ? answer_from_utf8(file, l) : answer_from_utf16(&text, l);
    text_reader_free(&text);
    return error;
}

static bool parse_module_line(const char *text, store_key *out) {
    text += strspn(text, " \t\r\n");
    cursor c = cursor_over(text, strcspn(text, "\r\n"));
    bool is_module = take_word(&c, "MODULE");
    take_field(&c);
    take_field(&c);
    byte_span id = take_field(&c);
    if (!is_module || !id.size || id.size >= sizeof out->text)
        return false;
    *out = (store_key){0};
    memcpy(out->text, id.data, id.size);
    return strspn(out->text, "0123456789abcdefABCDEF") == id.size;
}

etwperf_error *breakpad_read_key(const os_file *file, store_key *out) {
    text_reader text = text_reader_of_file((os_file *)file);
    const char *start = (const char *)text_reader_peek(&text).data;
    etwperf_error *error = text_reader_take_error(&text);
    if (!error && !parse_module_line(start, out))
        error = error_new(ETWPERF_ERROR_INPUT, "not a Breakpad file: it does not start with a MODULE line");
    text_reader_free(&text);
    return error;
}
