/* GitHub's Markdown: what text shows, and the warnings, since the reader of a pull request sees no standard error. */
#include "base/number.h"
#include "output/text_grid.h"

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
    const table *t;
    cell_style *styles; /* There is one for each column. */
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
    for (size_t i = 0; i < p->t->columns.count; i++) {
        if (!p->styles[i].is_shown)
            continue;
        buffer_append_text(out, "| ");
        column_append_heading(&p->text, &p->t->columns.items[i]);
        append_text_cell(p, false, out);
        buffer_append_u8(out, ' ');
    }
    buffer_append_text(out, "|\n|");
    for (size_t i = 0; i < p->t->columns.count; i++)
        if (p->styles[i].is_shown)
            buffer_append_text(out, p->styles[i].is_text ? " --- |" : " ---: |");
    buffer_append_u8(out, '\n');
}

static void write_cell(page_table *p, size_t row, size_t column_index, buffer *out) {
    const cell_style *style = &p->styles[column_index];
    cell value = table_get(p->t, row, column_index);
    buffer_append_text(out, "| ");
    if (column_index == p->indented)
        for (uint64_t depth = table_get_named(p->t, row, "depth").count; depth; depth--)
            buffer_append_text(out, "&ensp;");
    cell_append_readable(cell_has_text(value) ? &p->text : out, value, style);
    append_text_cell(p, style->is_key, out);
    if (style->whole > 0 && !isnan(cell_number(value)))
        buffer_printf(out, " (%s)", number_share(cell_number(value), style->whole).text);
    buffer_append_u8(out, ' ');
}

static void write_table(const table *t, const output_settings *settings, sink *out) {
    page_table p = {t, memory_zeroed(t->columns.count + 1, sizeof *p.styles), .indented = table_indented_column(t)};
    size_t count = p.styles ? text_row_count(t, settings) : 0;
    size_t *rows = table_pick_rows(t, count);
    for (size_t i = 0; count && i < t->columns.count; i++)
        p.styles[i] = cell_style_of(t, i);
    if (count)
        write_heading(&p, &out->pending);
    for (size_t i = 0; rows && i < count && sink_drain(out); i++) {
        for (size_t j = 0; j < t->columns.count; j++)
            if (p.styles[j].is_shown)
                write_cell(&p, rows[i], j, &out->pending);
        buffer_append_text(&out->pending, "|\n");
    }
    size_t left_out = t->row_count - count + t->rows_left_out;
    if (left_out)
        buffer_printf(&out->pending, "\n%s%s left out.\n", t->lacks_uncounted_rows ? "At least " : "",
                      number_of(left_out, "more row", NULL).text);
    else if (!count)
        buffer_append_text(&out->pending, "No rows.\n");
    free(rows);
    buffer_free(&p.text);
    free(p.styles);
}

static void write_paragraph(const char *before, const char *text, buffer *out) {
    buffer_append_text(out, before);
    append_prose(out, text);
    buffer_append_u8(out, '\n');
}

static void write_markdown(const result *r, const output_settings *settings, sink *out) {
    bool has_written = false;
    for (size_t place = 0; place < r->tables.count; place++) {
        size_t i = text_table_at(r, place);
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
}

const output_format markdown_format = {"markdown", {".md", ".markdown"}, .shows_tables = true, .write = write_markdown};
