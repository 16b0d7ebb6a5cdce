/* CSV and TSV: one table, with its column names in the first line. */
#include "output/format.h"

/* CSV keeps line breaks and tabs, in quotes. Every other control character is written out. */
static void append_quoted(buffer *out, const char *guard, const char *text) {
    buffer_append_u8(out, '"');
    buffer_append_text(out, guard);
    buffer piece = {0};
    while (*text) {
        size_t size = strcspn(text, "\"\n\t");
        buffer_truncate(&piece, 0);
        buffer_append(&piece, text, size);
        text_append_printable(out, buffer_text(&piece));
        text += size;
        if (*text)
            buffer_fill(out, (uint8_t)*text, *text == '"' ? 2 : 1);
        text += *text != 0;
    }
    buffer_append_u8(out, '"');
    buffer_free(&piece);
}

static void append_text(buffer *out, const char *text, char separator) {
    /* A spreadsheet would run these as formulas, even after blanks. */
    char first = text[strspn(text, " \t\r\n")];
    const char *guard = first && strchr("=+-@", first) ? "'" : "";
    /* A semicolon separates in some locales, where what follows it would be a cell of its own. */
    if (separator == ',' ? strpbrk(text, ",;\"\n\t") != NULL : *text == '"') {
        buffer plain = {0};
        if (separator != ',')
            text_append_printable(&plain, text);
        append_quoted(out, guard, separator == ',' ? text : buffer_text(&plain));
        buffer_free(&plain);
        return;
    }
    buffer_append_text(out, guard);
    text_append_printable(out, text);
}

static void append_cell(buffer *out, size_t index, cell value, char separator) {
    if (index)
        buffer_append_u8(out, (uint8_t)separator);
    if (cell_has_text(value))
        append_text(out, value.text, separator);
    else if (value.kind != CELL_NULL)
        json_append_cell(out, value);
}

static void write_row(const row_writer *w, const cell *cells) {
    for (size_t i = 0; i < w->heading->columns.count; i++)
        append_cell(w->out, i, cells[i], w->format == &csv_format ? ',' : '\t');
    buffer_append_u8(w->out, '\n');
}

const output_format csv_format = {
    "csv", {".csv"}, .shows_tables = true, .begin_rows = output_write_names, .write_row = write_row};
const output_format tsv_format = {
    "tsv", {".tsv"}, .shows_tables = true, .begin_rows = output_write_names, .write_row = write_row};
