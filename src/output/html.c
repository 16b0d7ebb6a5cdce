/* One self-contained page. Its data is JSON, gzipped and in base64: small, and no name in it can end an element. */
#include "output/html_data.h"
#include "output/html_page.h"

#define ZLIB_CONST
#include <zlib.h>

/* These keep a page to a few megabytes. */
enum { MAX_CELLS_OF_TABLE = 60000, MAX_NUMBERS_OF_STACKS = 500000, MAX_NUMBERS_OF_TIMELINE = 500000 };

void html_open(buffer *out, char bracket) {
    html_separate(out);
    buffer_append_u8(out, (uint8_t)bracket);
}

void html_append_member(buffer *out, const char *name, const char *text) {
    html_separate(out);
    buffer_printf(out, "\"%s\":", name);
    json_append_text(out, text ? text : "");
}

void html_append_formula(buffer *out, const expression *e, const size_t *operands) {
    size_t count;
    const expression_step *steps = expression_steps(e, &count);
    buffer_append_text(out, ",\"formula\":[");
    for (const expression_step *step = steps; step < steps + count; step++) {
        html_separate(out);
        if (step->action == '#')
            json_append_real(out, step->number);
        else if (step->action == '$')
            buffer_printf(out, "[%zu]", operands[step->name]);
        else
            buffer_printf(out, "\"%c\"", step->action);
    }
    buffer_append_u8(out, ']');
}

static void append_heading(buffer *out, const result *r) {
    buffer_append_text(out, "{\"version\":\"" ETWPERF_VERSION "\"");
    html_append_member(out, "command", r->command);
    html_append_member(out, "subject", r->origin.subject);
    html_append_member(out, "selection", r->origin.selection);
    json_append_warnings(out, &r->warnings);
    buffer_append_text(out, ",\"notes\":[");
    for (size_t i = 0; i < r->notes.count; i++) {
        html_separate(out);
        json_append_text(out, r->notes.items[i]);
    }
    buffer_append_u8(out, ']');
}

static void append_data(buffer *out, const result *r, const output_settings *settings) {
    append_heading(out, r);
    buffer_append_text(out, ",\"tables\":[");
    for (size_t i = 0; i < r->tables.count; i++) {
        const table *t = r->tables.items[i];
        /* Beside series, a view with the name of the command holds them again, and the charts show them. */
        bool repeats_series = t->flags & TABLE_IS_VIEW && r->series.list.count && text_equal(t->name, r->command);
        if (settings->table_name ? t == output_main_table(r, settings) : !repeats_series)
            html_append_table(out, t, MAX_CELLS_OF_TABLE);
    }
    buffer_append_text(out, "],\"profiles\":[");
    for (size_t i = 0; i < r->profiles.count; i++)
        if (stack_profile_count(r->profiles.items[i]))
            html_append_stacks(out, r->profiles.items[i], MAX_NUMBERS_OF_STACKS);
    buffer_append_text(out, "],\"timeline\":");
    if (r->series.list.count)
        html_append_timeline(out, &r->series, MAX_NUMBERS_OF_TIMELINE);
    else
        buffer_append_text(out, "null");
    buffer_append_u8(out, '}');
}

static bool gzip(const buffer *plain, buffer *packed) {
    enum { GZIP_WINDOW_BITS = 15 + 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = plain->data, .avail_in = (uInt)plain->size};
    if (plain->size > INT32_MAX ||
        deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY))
        return false;
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    stream.next_out = buffer_extend(packed, stream.avail_out);
    bool is_whole = stream.next_out && deflate(&stream, Z_FINISH) == Z_STREAM_END;
    buffer_truncate(packed, stream.total_out);
    deflateEnd(&stream);
    return is_whole;
}

static void append_base64(buffer *out, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        size_t count = MIN_OF(size - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        char text[] = "====";
        for (size_t i = 0; i <= count; i++)
            text[i] = digits[group >> (18 - 6 * i) & 63];
        buffer_append(out, text, 4);
    }
}

static void append_title(buffer *out, const char *command, const char *subject) {
    buffer title = {0};
    text_append_printable(&title, subject ? subject : "");
    text_join(&title, " - ", "etwperf ");
    buffer_append_text(&title, command);
    for (const char *at = buffer_text(&title); *at; at++) {
        if (*at == '<' || *at == '&')
            buffer_printf(out, "&#%d;", *at);
        else
            buffer_append_u8(out, (uint8_t)*at);
    }
    buffer_free(&title);
}

static void write_html(const result *r, const output_settings *settings, sink *out) {
    buffer data = {0};
    buffer packed = {0};
    append_data(&data, r, settings);
    if (!gzip(&data, &packed))
        memory_fail();
    buffer_append_text(&out->pending, html_bundled_page.before_title);
    append_title(&out->pending, r->command, r->origin.subject);
    buffer_append_text(&out->pending, html_bundled_page.before_data);
    append_base64(&out->pending, packed.data, packed.size);
    buffer_append_text(&out->pending, html_bundled_page.after_data);
    buffer_free(&data);
    buffer_free(&packed);
}

static etwperf_error *check_for_page(void) {
    if (html_bundled_page.before_title)
        return NULL;
    return error_new(ETWPERF_ERROR_USAGE, "this etwperf was built without Node.js, so it cannot write HTML. Install "
                                          "Node.js and npm and build it again, or use --format json");
}

const output_format html_format = {
    .name = "html",
    .extensions = {".html", ".htm"},
    .shows_tables = true,
    .shows_stacks = true,
    .shows_series = true,
    .is_binary = true,
    .check_available = check_for_page,
    .write = write_html,
};
