/* Sorting a table's rows, and cutting them. */
#include "base/text.h"
#include "result/table.h"

/* qsort() takes no context, so each item carries it. */
typedef struct {
    const table *t;
    size_t column_index;
    bool descending;
} ordering;

typedef struct {
    const ordering *by;
    size_t row;
    cell value; /* Some tables compute a cell each time it is read. */
} sort_item;

static int compare_cells(cell a, cell b, bool descending) {
    if (a.kind == CELL_NULL || b.kind == CELL_NULL)
        return ORDER_OF(a.kind == CELL_NULL, b.kind == CELL_NULL);
    int order;
    if (cell_has_text(a) || cell_has_text(b))
        order = cell_has_text(a) && cell_has_text(b) ? text_compare_nocase(a.text, b.text)
                                                     : ORDER_OF(cell_has_text(a), cell_has_text(b));
    else if (a.kind != CELL_REAL && b.kind != CELL_REAL)
        order = ORDER_OF(a.count, b.count);
    else
        order =
            ORDER_OF(a.kind == CELL_REAL ? a.real : (double)a.count, b.kind == CELL_REAL ? b.real : (double)b.count);
    return descending ? -order : order;
}

static int compare_rows(const void *left, const void *right) {
    const sort_item *a = left;
    const sort_item *b = right;
    const ordering *by = a->by;
    const table *t = by->t;
    int order = compare_cells(a->value, b->value, by->descending);
    /* In a tree a parent must come before a child of equal weight, as it does now. */
    for (size_t i = 0; !order && !(t->flags & TABLE_IS_TREE) && i < t->columns.count; i++)
        if (t->columns.items[i].flags & COLUMN_KEY)
            order = compare_cells(table_get(t, a->row, i), table_get(t, b->row, i), false);
    return order ? order : ORDER_OF(a->row, b->row);
}

static size_t *rows_in_order(ordering by) {
    size_t count = by.t->row_count;
    sort_item *items = memory_zeroed(count + 1, sizeof *items);
    size_t *rows = items ? memory_zeroed(count + 1, sizeof *rows) : NULL;
    for (size_t row = 0; rows && row < count; row++)
        items[row] = (sort_item){&by, row, table_get(by.t, row, by.column_index)};
    if (rows)
        qsort(items, count, sizeof *items, compare_rows);
    for (size_t row = 0; rows && row < count; row++)
        rows[row] = items[row].row;
    free(items);
    return rows;
}

/* Consumes `rows`. */
static void rearrange(table *t, size_t *rows, size_t count) {
    for (size_t i = 0; rows && i < t->columns.count; i++) {
        cell *cells = memory_zeroed(count + 1, sizeof *cells);
        for (size_t row = 0; cells && row < count; row++)
            cells[row] = table_get(t, rows[row], i);
        column *c = &t->columns.items[i];
        array_free(&c->cells);
        c->cells.items = cells;
        c->cells.count = c->cells.capacity = cells ? count : 0;
    }
    t->row_count = count;
    t->compute = NULL;
    t->computed_columns = 0;
    free(rows);
}

void table_sort(table *t, size_t column_index, bool descending) {
    rearrange(t, rows_in_order((ordering){t, column_index, descending}), t->row_count);
}

static size_t find_by_heading(const table *t, const char *heading) {
    size_t found = table_find_column(t, heading);
    for (size_t i = 0; found == NO_COLUMN && i < t->columns.count; i++) {
        const column *c = &t->columns.items[i];
        if (column_heading_size(c) == strlen(heading) && text_starts_with_nocase(c->name, heading))
            found = i;
    }
    /* A source stands for its first column, which is its samples. */
    for (size_t i = 0; found == NO_COLUMN && i < t->columns.count; i++)
        if (text_starts_with_nocase(t->columns.items[i].name, heading) &&
            t->columns.items[i].name[strlen(heading)] == '.')
            found = i;
    return found;
}

static bool holds_amounts(const table *t, size_t column_index) {
    for (size_t row = 0; row < t->row_count; row++)
        if (cell_has_text(table_get(t, row, column_index)))
            return false;
    return !(t->columns.items[column_index].flags & (COLUMN_KEY | COLUMN_ID));
}

sort_request sort_request_parse(arena *memory, const char *text) {
    bool rises = text_ends_with_nocase(text, ":asc");
    bool falls = text_ends_with_nocase(text, ":desc");
    size_t size = rises || falls ? (size_t)(strrchr(text, ':') - text) : strlen(text);
    return (sort_request){arena_copy(memory, text, size), rises, falls};
}

etwperf_error *table_sort_as_asked(table *t, const char *request) {
    if (t->flags & TABLE_IS_TREE)
        return error_new(ETWPERF_ERROR_USAGE, "a tree cannot be sorted with --sort; --source picks its order");
    sort_request asked = sort_request_parse(&t->memory, request);
    const char *name = asked.name;
    if (!name)
        return error_no_memory();
    size_t index = find_by_heading(t, name);
    if (index == NO_COLUMN)
        return table_suggest_column(t, name, error_new(ETWPERF_ERROR_USAGE, "--sort: there is no column '%s'", name));
    t->columns.items[index].flags &= ~(unsigned)COLUMN_NOT_IN_TEXT;
    t->columns.items[index].drop_rank = 0;
    table_sort(t, index, asked.falls || (!asked.rises && holds_amounts(t, index)));
    return NULL;
}

static int compare_indexes(const void *left, const void *right) {
    return ORDER_OF(*(const size_t *)left, *(const size_t *)right);
}

size_t *table_pick_rows(const table *t, size_t count) {
    bool is_weighed = t->flags & TABLE_IS_TREE && count < t->row_count;
    size_t *rows =
        is_weighed ? rows_in_order((ordering){t, t->weight_column, true}) : memory_zeroed(count + 1, sizeof *rows);
    for (size_t row = 0; rows && !is_weighed && row < count; row++)
        rows[row] = row;
    if (rows && is_weighed)
        qsort(rows, count, sizeof *rows, compare_indexes);
    return rows;
}

void table_keep_first(table *t, size_t row_count) {
    if (row_count >= t->row_count)
        return;
    for (size_t i = 0; i < t->columns.count; i++)
        if (t->columns.items[i].flags & COLUMN_SHARE && t->columns.items[i].whole == 0)
            t->columns.items[i].whole = table_sum(t, i);
    t->rows_left_out += t->row_count - row_count;
    rearrange(t, table_pick_rows(t, row_count), row_count);
}
