/* Cells and headings as people read them: with digit groups, units and shares. */
#ifndef OUTPUT_TEXT_CELL_H
#define OUTPUT_TEXT_CELL_H

#include "base/buffer.h"
#include "result/table.h"

/* What the cells of one column have in common. */
typedef struct {
    const char *unit; /* It follows the number. */
    double scale;
    double whole; /* If it is above 0, each cell's share of it is shown too. */
    int decimals; /* Negative to choose for each cell. */
    bool is_id;
    bool is_signed;
    bool is_mixed;
    bool is_text;  /* Text is aligned to the left. */
    bool is_key;   /* A missing key stays blank, since a dash means "not measured". */
    bool is_shown; /* It is meant for people, and is no key that is empty throughout. */
    bool marks_rough;
    bool is_compact; /* 1.23G in place of 1,234,567,890. The caller may set it. */
} cell_style;

cell_style cell_style_of(const table *t, size_t column_index);

/* Control characters are written out. */
void cell_append_readable(buffer *out, cell value, const cell_style *style);

void column_append_heading(buffer *out, const column *c);

/* Terminal columns that printable text takes. */
size_t text_width(const char *text);

/* Appends at most `width` columns, with "..." in place of the end, or of the start. Returns how many. */
size_t text_append_cut(buffer *out, const char *text, size_t width, bool keeps_end);

#endif
