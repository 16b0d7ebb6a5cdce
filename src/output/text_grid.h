/* Text for people, in aligned columns. Markdown shows the same tables, rows and columns. */
#ifndef OUTPUT_TEXT_GRID_H
#define OUTPUT_TEXT_GRID_H

#include "output/format.h"
#include "output/text_cell.h"

#define TEXT_BOLD "\x1b[1m"
#define TEXT_DIM "\x1b[2m"
#define TEXT_PLAIN "\x1b[0m"

/* The index of the table that stands at this place in text. */
size_t text_table_at(const result *r, size_t place);

bool text_shows_table(const result *r, size_t index, const output_settings *settings);
size_t text_row_count(const table *t, const output_settings *settings);

/* The column that shows a tree's depth. NO_COLUMN if it is no tree. */
size_t table_indented_column(const table *t);

/* Writes a table as aligned text, fitted to the terminal, and says under it which rows and columns were left out. */
void text_write_grid(const table *t, const output_settings *settings, sink *out);

/* Writes one or more lines, broken at spaces to fit. `style` is an escape sequence, or "". */
void text_write_paragraph(const char *text, const char *style, const output_settings *settings, buffer *out);

/* Writes a line for each series, with a sparkline. */
void series_write_text(const series_set *set, const output_settings *settings, sink *out);

#endif
