#include "output/text_choice.h"

bool text_shows_table(const result *r, size_t index, const output_settings *settings) {
    const table *t = r->tables.items[index];
    if (settings->table_name)
        return t == output_main_table(r, settings);
    return !(t->flags & TABLE_NOT_IN_TEXT) && (t->row_count || !index);
}

/* The top of a call tree says little, so one goes on to every call with a hundredth of the whole. */
static size_t count_heavy_calls(const table *t) {
    enum { MAX_TREE_ROWS = 200 };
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

bool column_is_worth_showing(const table *t, size_t index, const cell_style *style) {
    unsigned flags = t->columns.items[index].flags;
    return !(flags & COLUMN_NOT_IN_TEXT) && !(style->is_empty && t->row_count && flags & COLUMN_KEY && index);
}

double column_whole(const table *t, size_t index) {
    const column *c = &t->columns.items[index];
    return !(c->flags & COLUMN_SHARE) ? 0 : c->whole > 0 ? c->whole : table_sum(t, index);
}

size_t table_indented_column(const table *t) {
    if (!(t->flags & TABLE_IS_TREE))
        return NO_COLUMN;
    size_t function = table_find_column(t, "function");
    return function == NO_COLUMN ? table_find_column(t, "module") : function;
}
