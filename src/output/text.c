/* Text for people: every table that is meant for them, and then the notes. */
#include "base/number.h"
#include "output/series_text.h"
#include "output/text_cell.h"
#include "output/text_choice.h"
#include "output/text_grid.h"

static void write_list(const table *t, const output_settings *settings, buffer *out) {
    size_t width = 0;
    for (size_t i = 0; i < t->columns.count; i++)
        width = MAX_OF(width, column_heading_size(&t->columns.items[i]));
    for (size_t i = 0; i < t->columns.count; i++) {
        cell value = table_get(t, 0, i);
        if (value.kind == CELL_NULL || t->columns.items[i].flags & COLUMN_NOT_IN_TEXT)
            continue;
        buffer_append_text(out, settings->has_colour ? TEXT_BOLD : "");
        column_append_heading(out, &t->columns.items[i]);
        buffer_append_text(out, settings->has_colour ? TEXT_PLAIN : "");
        buffer_fill(out, ' ', width + 2 - column_heading_size(&t->columns.items[i]));
        cell_style style = cell_style_of(t, i);
        cell_append_readable(out, value, &style);
        buffer_append_u8(out, '\n');
    }
}

static etwperf_error *write_text(const result *r, const output_settings *settings, sink *out) {
    bool has_written = !settings->table_name && r->series.is_shown;
    if (has_written)
        series_write_text(&r->series, settings, out);
    for (size_t i = 0; i < r->tables.count; i++) {
        const table *t = r->tables.items[i];
        if (!text_shows_table(r, i, settings))
            continue;
        buffer_append(&out->pending, "\n", has_written);
        has_written = true;
        if (t->title)
            text_write_paragraph(t->title, TEXT_BOLD, settings, &out->pending);
        if (t->flags & TABLE_AS_LIST && t->row_count == 1)
            write_list(t, settings, &out->pending);
        else
            text_write_grid(t, settings, out);
    }
    for (size_t i = 0; i < r->notes.count; i++) {
        buffer_append(&out->pending, "\n", has_written && !i);
        text_write_paragraph(r->notes.items[i], "", settings, &out->pending);
    }
    return NULL;
}

/* Streamed rows cannot be measured first, so each kind of cell has a width that suits most. */
static void write_text_row(const table *heading, const cell *cells, size_t row_number, buffer *out) {
    (void)row_number;
    buffer text = {0};
    for (size_t i = 0; i < heading->columns.count; i++) {
        buffer_truncate(&text, 0);
        if (cells[i].kind == CELL_REAL)
            number_append_fixed(&text, cells[i].real, 7);
        else
            cell_append_readable(&text, cells[i], &(cell_style){.unit = "", .scale = 1, .is_id = true});
        const column *c = &heading->columns.items[i];
        int width = column_has_unit(c, "s") ? 11 : c->flags & COLUMN_ID ? 6 : -16;
        bool is_last = i + 1 == heading->columns.count;
        buffer_printf(out, "%*s%s", is_last ? 0 : width, buffer_text(&text), is_last ? "\n" : "  ");
    }
    buffer_free(&text);
}

static void begin_text_rows(const char *command, const table *heading, buffer *out) {
    (void)command;
    cell *names = memory_zeroed(heading->columns.count + 1, sizeof *names);
    for (size_t i = 0; names && i < heading->columns.count; i++)
        names[i] = cell_text(heading->columns.items[i].name);
    if (names)
        write_text_row(heading, names, 0, out);
    free(names);
}

const output_format text_format = {
    "text",
    {".txt"},
    .shows_tables = true,
    .write = write_text,
    .begin_rows = begin_text_rows,
    .write_row = write_text_row,
};
