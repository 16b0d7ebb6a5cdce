/* Reads a saved listing of profile sources. A row is "ID NAME INTERVAL MIN MAX"; its columns do not line up, since
 * long names push them. Lines around the table, such as a prompt, are passed over. */
#include "record/plan/sources.h"

#include "base/number.h"
#include "base/text.h"
#include "os/text_reader.h"

enum { ROW_WORDS = 5, MAX_ROWS = 4096, NO_BREAK_SPACE = 0xA0, BYTE_ORDER_MARK = 0xFEFF };

/* A listing that went through a web page or a chat has other blanks than spaces. Saved in a Windows code page, its
 * no-break spaces arrive as U+FFFD, so that is a blank too unless it is inside a word. */
static text_list split_words(arena *memory, const buffer *line) {
    buffer plain = {0};
    const char *end = buffer_text(line) + line->size;
    for (const char *at = buffer_text(line); at < end;) {
        uint32_t c = utf8_next(&at, end);
        bool is_in_word = plain.size && is_letter((char)plain.data[plain.size - 1]) && is_letter(*at);
        bool is_blank = c == UTF_REPLACEMENT ? !is_in_word : c == NO_BREAK_SPACE || c == BYTE_ORDER_MARK;
        utf8_append(&plain, is_blank || utf_is_control(c) ? ' ' : c);
    }
    text_list words = text_split(memory, buffer_text(&plain), ' ');
    buffer_free(&plain);
    return words;
}

static bool parse_u32(const char *text, uint32_t *out) {
    uint64_t value = 0;
    bool fits = number_parse_u64(text, &value) && value <= UINT32_MAX;
    *out = (uint32_t)value;
    return fits;
}

static etwperf_error *add_row(text_list words, source_list *out) {
    profile_source row = {.name = words.items[1]};
    if (words.count != ROW_WORDS || !parse_u32(words.items[0], &row.id) || !parse_u32(words.items[2], &row.interval) ||
        !parse_u32(words.items[3], &row.min_interval) || !parse_u32(words.items[4], &row.max_interval))
        return error_new(ETWPERF_ERROR_INPUT, "the row of %s is not an id, a name and three whole numbers", row.name);
    if (row.min_interval > row.max_interval)
        return error_new(ETWPERF_ERROR_INPUT, "the minimum of %s is above its maximum; is the file cut off?", row.name);
    const profile_source *earlier = source_with_id(out, row.id);
    if (earlier && text_equal(earlier->name, row.name))
        return NULL; /* The listing was appended to its file twice. */
    if (earlier)
        return error_new(ETWPERF_ERROR_INPUT, "id %u is both %s and %s; keep one machine's listing in a file",
                         (unsigned)row.id, earlier->name, row.name);
    if (out->list.count == MAX_ROWS)
        return error_new(ETWPERF_ERROR_INPUT, "more than %d sources", MAX_ROWS);
    return source_list_add(out, row) ? NULL : error_no_memory();
}

/* This accepts damaged rows too, so that they cause an error instead of being skipped as prose. */
static bool looks_like_row(text_list words, const source_list *so_far) {
    uint64_t id;
    if (words.count < 2 || !number_parse_u64(words.items[0], &id) || !is_letter(words.items[1][0]))
        return false;
    return words.count == 2 ? so_far->list.count > 0 : is_digit(words.items[2][0]);
}

static etwperf_error *read_line(const buffer *line, source_list *out) {
    arena memory = {0};
    etwperf_error *error = NULL;
    text_list words = split_words(&memory, line);
    if (looks_like_row(words, out)) {
        error = add_row(words, out);
    } else if (words.count == ROW_WORDS && text_equal_nocase(words.items[0], "Maximum") &&
               text_equal_nocase(words.items[1], "selectable")) {
        text_list number = text_split(&memory, words.items[ROW_WORDS - 1], '.');
        if (number.count != 1 || !parse_u32(number.items[0], &out->limit))
            error = error_new(ETWPERF_ERROR_INPUT, "the maximum of selectable sources is not a whole number");
    }
    arena_free(&memory);
    return error;
}

static etwperf_error *read_lines(os_file *file, const char *path, source_list *out) {
    text_reader reader = text_reader_of_file(file);
    buffer line = {0};
    etwperf_error *error = NULL;
    for (size_t number = 1; !error && text_reader_line(&reader, &line); number++)
        error = error_wrap(read_line(&line, out), "line %zu", number);
    if (!error)
        error = text_reader_take_error(&reader);
    warnings found = {0};
    text_reader_warn(&reader, &found);
    warnings_copy_about(&out->warnings, &found, path, NULL);
    warnings_free(&found);
    buffer_free(&line);
    text_reader_free(&reader);
    if (!error && !out->list.count)
        error = error_new(ETWPERF_ERROR_INPUT, "no profile sources here; save the output of `wpr -pmcsources`, "
                                               "`xperf -pmcsources` or `tracelog -profilesources Help` as it is");
    return error;
}

etwperf_error *source_list_read(const char *path, source_list *out) {
    os_file *file = os_file_standard(OS_STDIN);
    etwperf_error *error = text_equal(path, "-") ? NULL : os_file_open(path, &file);
    if (!error) {
        error = read_lines(file, path, out);
        os_file_close(file);
    }
    return error_wrap(error, "%s", path);
}
