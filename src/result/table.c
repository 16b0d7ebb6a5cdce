#include "result/table.h"

#include "base/bits.h"
#include "base/choices.h"
#include "base/text.h"

size_t table_declare_column(table *t, const column_spec *spec) {
    column c = *spec;
    c.name = arena_strdup(&t->memory, spec->name);
    c.whole = 0;
    memset(&c.cells, 0, sizeof c.cells);
    for (size_t i = 0; i < COLUMN_TEXT_COUNT; i++)
        if (*column_text(&c, i))
            *column_text(&c, i) = arena_strdup(&t->memory, *column_text(&c, i));
    if (c.merge == MERGE_KEY || c.merge == MERGE_ID)
        c.flags |= COLUMN_KEY | (c.type == CELL_COUNT ? COLUMN_ID : 0);
    if (c.merge > MERGE_SUM)
        c.flags |= COLUMN_METRIC;
    if (!c.name || !array_push(&t->columns, c))
        return NO_COLUMN;
    return t->columns.count - 1;
}

size_t table_add_columns(table *t, const column_spec *specs, size_t count) {
    size_t first = t->columns.count;
    for (size_t i = 0; i < count; i++)
        table_declare_column(t, &specs[i]);
    return first;
}

size_t table_add_columns_of(table *t, const table *other) {
    return table_add_columns(t, other->columns.items, other->columns.count);
}

size_t table_add_row(table *t) {
    return t->row_count++;
}

size_t table_find_column(const table *t, const char *name) {
    size_t found = NO_COLUMN;
    for (size_t i = 0; name && i < t->columns.count; i++) {
        if (text_equal(t->columns.items[i].name, name))
            return i;
        if (found == NO_COLUMN && text_equal_nocase(t->columns.items[i].name, name))
            found = i;
    }
    return found;
}

/* A column is stored only as far as its last cell that was set. */
static cell *cell_at(table *t, size_t row, size_t column_index) {
    if (column_index >= t->columns.count || row >= t->row_count)
        return NULL;
    column *c = &t->columns.items[column_index];
    return array_extend_to(&c->cells, row + 1) ? &c->cells.items[row] : NULL;
}

void table_set(table *t, size_t row, size_t column_index, cell value) {
    cell *target = cell_at(t, row, column_index);
    if (!target)
        return;
    if (cell_has_text(value)) {
        value.text = arena_strdup(&t->memory, value.text);
        value.kind = value.text ? value.kind : CELL_NULL;
    }
    *target = value;
}

void table_set_cells(table *t, size_t row, size_t first_column, const cell *cells, size_t count) {
    for (size_t i = 0; i < count; i++)
        table_set(t, row, first_column + i, cells[i]);
}

void table_append(table *t, const cell *cells, size_t count) {
    table_set_cells(t, table_add_row(t), 0, cells, count);
}

void table_compute_cells(table *t, size_t row_count,
                         cell (*compute)(const void *source, size_t row, size_t column_index), const void *source) {
    t->row_count = row_count;
    t->flags |= TABLE_IS_VIEW;
    t->compute = compute;
    t->source = source;
    t->computed_columns = t->columns.count;
}

cell table_get(const table *t, size_t row, size_t column_index) {
    if (column_index < t->computed_columns && row < t->row_count)
        return t->compute(t->source, row, column_index);
    if (column_index >= t->columns.count || row >= t->columns.items[column_index].cells.count)
        return cell_null();
    return t->columns.items[column_index].cells.items[row];
}

void table_add_count(table *t, size_t row, size_t column_index, uint64_t count) {
    cell *target = cell_at(t, row, column_index);
    if (!target)
        return;
    target->count = saturating_add(target->kind == CELL_COUNT ? target->count : 0, count);
    target->kind = CELL_COUNT;
}

void table_hide_null_columns(table *t) {
    for (size_t i = 0; t->row_count && i < t->columns.count; i++) {
        size_t row = 0;
        while (row < t->row_count && table_get(t, row, i).kind == CELL_NULL)
            row++;
        if (row == t->row_count)
            t->columns.items[i].flags |= COLUMN_NOT_IN_TEXT;
    }
}

double table_sum(const table *t, size_t column_index) {
    double sum = 0;
    for (size_t row = 0; row < t->row_count; row++) {
        double number = cell_number(table_get(t, row, column_index));
        sum += isnan(number) ? 0 : number;
    }
    return sum;
}

etwperf_error *table_suggest_column(const table *t, const char *typed, etwperf_error *error) {
    choice_list known = {.nearest.typed = typed};
    for (size_t i = 0; i < t->columns.count; i++)
        choices_offer(&known, t->columns.items[i].name);
    return choices_explain(&known, "columns", error);
}

void table_free(table *t) {
    for (size_t i = 0; i < t->columns.count; i++)
        array_free(&t->columns.items[i].cells);
    array_free(&t->columns);
    arena_free(&t->memory);
}
