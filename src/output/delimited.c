/* CSV and TSV: one table, with its column names in the first line. */
#include "base/number.h"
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
    if (value.kind == CELL_COUNT)
        number_append_u64(out, value.count);
    else if (value.kind == CELL_REAL)
        number_append_real(out, value.real);
    else if (value.kind == CELL_BOOLEAN)
        buffer_append_text(out, value.count ? "true" : "false");
    else if (value.kind != CELL_NULL)
        append_text(out, value.text, separator);
}

static void append_names(const table *t, buffer *out, char separator) {
    for (size_t i = 0; i < t->columns.count; i++)
        append_cell(out, i, cell_text(t->columns.items[i].name), separator);
    buffer_append_u8(out, '\n');
}

static void append_cells(const table *heading, const cell *cells, buffer *out, char separator) {
    for (size_t i = 0; i < heading->columns.count; i++)
        append_cell(out, i, cells[i], separator);
    buffer_append_u8(out, '\n');
}

static etwperf_error *write_table(const table *t, sink *out, char separator) {
    if (t)
        append_names(t, &out->pending, separator);
    for (size_t row = 0; t && row < t->row_count && sink_drain(out); row++) {
        for (size_t i = 0; i < t->columns.count; i++)
            append_cell(&out->pending, i, table_get(t, row, i), separator);
        buffer_append_u8(&out->pending, '\n');
    }
    return NULL;
}

static etwperf_error *write_csv(const result *r, const output_settings *settings, sink *out) {
    return write_table(output_main_table(r, settings), out, ',');
}

static etwperf_error *write_tsv(const result *r, const output_settings *settings, sink *out) {
    return write_table(output_main_table(r, settings), out, '\t');
}

static void begin_csv(const char *command, const table *heading, buffer *out) {
    (void)command;
    append_names(heading, out, ',');
}

static void begin_tsv(const char *command, const table *heading, buffer *out) {
    (void)command;
    append_names(heading, out, '\t');
}

static void write_csv_row(const table *heading, const cell *cells, size_t row_number, buffer *out) {
    (void)row_number;
    append_cells(heading, cells, out, ',');
}

static void write_tsv_row(const table *heading, const cell *cells, size_t row_number, buffer *out) {
    (void)row_number;
    append_cells(heading, cells, out, '\t');
}

const output_format csv_format = {
    "csv", {".csv"}, .shows_tables = true, .write = write_csv, .begin_rows = begin_csv, .write_row = write_csv_row,
};

const output_format tsv_format = {
    "tsv", {".tsv"}, .shows_tables = true, .write = write_tsv, .begin_rows = begin_tsv, .write_row = write_tsv_row,
};
