/* Text for people: every table that is meant for them, and then the notes. */
#include "base/number.h"
#include "output/text_grid.h"

size_t text_table_at(const result *r, size_t place) {
    return r->tables.items[0]->flags & TABLE_LAST_IN_TEXT ? (place + 1) % r->tables.count : place;
}

bool text_shows_table(const result *r, size_t index, const output_settings *settings) {
    const table *t = r->tables.items[index];
    if (settings->table_name)
        return t == output_main_table(r, settings);
    return !(t->flags & TABLE_NOT_IN_TEXT) && (t->row_count || !index);
}

/* The top of a call tree says little, so one goes on to every call with a hundredth of the whole. */
static size_t count_heavy_calls(const table *t) {
    size_t heavy = 0;
    for (size_t row = 0; t->flags & TABLE_IS_TREE && row < t->row_count; row++)
        heavy += cell_number(table_get(t, row, t->weight_column)) >= t->columns.items[t->weight_column].whole / 100;
    return MIN_OF(heavy, MAX_TREE_ROWS);
}

size_t text_row_count(const table *t, const output_settings *settings) {
    size_t wanted = MAX_OF(settings->text_rows, count_heavy_calls(t));
    size_t count = t->flags & TABLE_ALL_ROWS ? t->row_count : MIN_OF(t->row_count, wanted);
    return t->text_rows ? MIN_OF(count, t->text_rows) : count;
}

size_t table_indented_column(const table *t) {
    if (!(t->flags & TABLE_IS_TREE))
        return NO_COLUMN;
    size_t function = table_find_column(t, "function");
    return function == NO_COLUMN ? table_find_column(t, "module") : function;
}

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

static void write_text(const result *r, const output_settings *settings, sink *out) {
    bool has_written = !settings->table_name && r->series.is_shown;
    if (has_written)
        series_write_text(&r->series, settings, out);
    for (size_t place = 0; place < r->tables.count; place++) {
        size_t i = text_table_at(r, place);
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
}

/* Streamed rows cannot be measured first, so each kind of cell has a width that suits most. */
static void write_text_row(const row_writer *w, const cell *cells) {
    buffer text = {0};
    for (size_t i = 0; i < w->heading->columns.count; i++) {
        buffer_truncate(&text, 0);
        if (cells[i].kind == CELL_REAL)
            number_append_fixed(&text, cells[i].real, 7);
        else
            cell_append_readable(&text, cells[i], &(cell_style){.unit = "", .scale = 1, .is_id = true});
        const column *c = &w->heading->columns.items[i];
        int width = column_has_unit(c, "s") ? 11 : c->flags & COLUMN_ID ? 6 : -16;
        bool is_last = i + 1 == w->heading->columns.count;
        buffer_printf(w->out, "%*s%s", is_last ? 0 : width, buffer_text(&text), is_last ? "\n" : "  ");
    }
    buffer_free(&text);
}

const output_format text_format = {
    "text",
    {".txt"},
    .shows_tables = true,
    .write = write_text,
    .begin_rows = output_write_names,
    .write_row = write_text_row,
};
