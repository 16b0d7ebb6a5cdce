/* GitHub's Markdown: what text shows, and the warnings, since the reader of a pull request sees no standard error. */
#include "base/number.h"
#include "output/text_choice.h"

static bool is_alphanumeric(char c) {
    return is_letter(c) || is_digit(c) || (uint8_t)c >= 0x80;
}

/* An underscore within a word is no emphasis, and a colon at its end no link or emoji. */
static bool is_plain(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        bool is_last = i + 1 == size;
        bool is_inside_word = i && !is_last && is_alphanumeric(text[i - 1]) && is_alphanumeric(text[i + 1]);
        bool is_harmless = is_alphanumeric(text[i]) || strchr(" .,;'\"()%+-/?=", text[i]) ||
                           (text[i] == '_' && is_inside_word) || (text[i] == ':' && is_last);
        if (!is_harmless || (size - i > 4 && text_starts_with_nocase(text + i, "www.")))
            return false;
    }
    return true;
}

/* Backslashes do not keep GitHub from making links and mentions; a code span does. */
static void append_code(buffer *out, const char *text, size_t size, bool is_in_table) {
    size_t longest_run = 0;
    for (size_t i = 0, run = 0; i < size; i++) {
        run = text[i] == '`' ? run + 1 : 0;
        longest_run = MAX_OF(longest_run, run);
    }
    buffer_fill(out, '`', longest_run + 1);
    buffer_append(out, " ", longest_run > 0);
    for (size_t i = 0; i < size; i++) {
        buffer_append(out, "\\", is_in_table && text[i] == '|');
        buffer_append(out, text + i, 1);
    }
    buffer_append(out, " ", longest_run > 0);
    buffer_fill(out, '`', longest_run + 1);
}

static void append_prose(buffer *out, const char *text) {
    buffer printable = {0};
    text_append_printable(&printable, text);
    for (const char *word = buffer_text(&printable); *word;) {
        size_t size = strcspn(word, " "), spaces = strspn(word + size, " ");
        if (is_plain(word, size))
            buffer_append(out, word, size);
        else
            append_code(out, word, size, false);
        buffer_append(out, " ", spaces > 0);
        word += size + spaces;
    }
    buffer_free(&printable);
}

typedef struct {
    size_t index;
    cell_style style;
    double whole; /* Above 0 if shares are shown. */
} shown_column;

typedef struct {
    const table *t;
    ARRAY(shown_column) columns;
    size_t indented;
    buffer text;
} page_table;

static void append_text_cell(page_table *p, bool as_code, buffer *out) {
    const char *text = buffer_text(&p->text);
    if (p->text.size && (as_code || !is_plain(text, p->text.size)))
        append_code(out, text, p->text.size, true);
    else
        buffer_append_text(out, text);
    buffer_truncate(&p->text, 0);
}

static void write_heading(page_table *p, buffer *out) {
    for (size_t i = 0; i < p->columns.count; i++) {
        buffer_append_text(out, i ? " | " : "| ");
        column_append_heading(&p->text, &p->t->columns.items[p->columns.items[i].index]);
        append_text_cell(p, false, out);
    }
    buffer_append_text(out, " |\n|");
    for (size_t i = 0; i < p->columns.count; i++)
        buffer_append_text(out, p->columns.items[i].style.is_text ? " --- |" : " ---: |");
    buffer_append_u8(out, '\n');
}

static void write_cell(page_table *p, const shown_column *c, size_t row, buffer *out) {
    cell value = table_get(p->t, row, c->index);
    bool is_key = p->t->columns.items[c->index].flags & COLUMN_KEY;
    if (c->index == p->indented)
        for (uint64_t depth = table_get_named(p->t, row, "depth").count; depth; depth--)
            buffer_append_text(out, "&ensp;");
    if (value.kind == CELL_TEXT || value.kind == CELL_JSON) {
        cell_append_readable(&p->text, value, &c->style);
        append_text_cell(p, is_key, out);
    } else if (value.kind != CELL_NULL || !is_key) {
        cell_append_readable(out, value, &c->style);
    }
    if (c->whole > 0 && !isnan(cell_number(value)))
        buffer_printf(out, " (%s)", number_share(cell_number(value), c->whole).text);
}

static void write_table(const table *t, const output_settings *settings, sink *out) {
    page_table p = {.t = t, .indented = table_indented_column(t)};
    size_t count = text_row_count(t, settings);
    size_t *rows = table_pick_rows(t, count);
    for (size_t i = 0; i < t->columns.count; i++) {
        shown_column c = {i, cell_style_of(t, i), column_whole(t, i)};
        if (column_is_worth_showing(t, i, &c.style))
            (void)array_push(&p.columns, c);
    }
    if (count)
        write_heading(&p, &out->pending);
    for (size_t i = 0; rows && i < count && sink_drain(out); i++) {
        for (size_t j = 0; j < p.columns.count; j++) {
            buffer_append_text(&out->pending, j ? " | " : "| ");
            write_cell(&p, &p.columns.items[j], rows[i], &out->pending);
        }
        buffer_append_text(&out->pending, " |\n");
    }
    size_t left_out = t->row_count - count + t->rows_left_out;
    if (left_out)
        buffer_printf(&out->pending, "\n%s left out.\n", number_of(left_out, "more row", NULL).text);
    else if (!count)
        buffer_append_text(&out->pending, "No rows.\n");
    free(rows);
    buffer_free(&p.text);
    array_free(&p.columns);
}

static void write_paragraph(const char *before, const char *text, buffer *out) {
    buffer_append_text(out, before);
    append_prose(out, text);
    buffer_append_u8(out, '\n');
}

static etwperf_error *write_markdown(const result *r, const output_settings *settings, sink *out) {
    bool has_written = false;
    for (size_t i = 0; i < r->tables.count; i++) {
        const table *t = r->tables.items[i];
        if (!text_shows_table(r, i, settings) && (settings->table_name || t != result_series_totals(r)))
            continue;
        buffer_append(&out->pending, "\n", has_written);
        has_written = true;
        if (t->title) {
            write_paragraph("#### ", t->title, &out->pending);
            buffer_append_u8(&out->pending, '\n');
        }
        write_table(t, settings, out);
    }
    for (size_t i = 0; i < r->notes.count; i++)
        write_paragraph("\n", r->notes.items[i], &out->pending);
    for (size_t i = 0; i < r->warnings.list.count; i++)
        write_paragraph(i ? "- **Warning:** " : "\n- **Warning:** ", r->warnings.list.items[i].message, &out->pending);
    return NULL;
}

const output_format markdown_format = {"markdown", {".md", ".markdown"}, .shows_tables = true, .write = write_markdown};
