/* A table of an answer. After memory has run out, calls on it do no harm, so fill it freely. */
#ifndef RESULT_TABLE_H
#define RESULT_TABLE_H

#include "base/arena.h"
#include "base/error.h"
#include "result/column.h"

#include <math.h>

enum {
    TABLE_AS_LIST = 1,       /* Text shows a line for each column. For a table of one row. */
    TABLE_NOT_IN_TEXT = 2,   /* Text leaves it out unless --table names it. */
    TABLE_ALL_ROWS = 4,      /* Text does not stop at 25 rows. */
    TABLE_IS_TREE = 8,       /* Rows are in depth-first order, with a column `depth`. */
    TABLE_LAST_IN_TEXT = 32, /* The main table has this when the others are what people should read first. */
    TABLE_IS_VIEW = 16,      /* table_compute_cells() sets it: the cells repeat data that is kept elsewhere. */
};

typedef struct etwperf_table {
    const char *name;
    const char *title; /* A line above it in text. May be NULL. */
    unsigned flags;
    ARRAY(column) columns;
    size_t row_count;
    size_t weight_column;      /* In a tree, no row has more in this column than its parent. */
    size_t text_rows;          /* If not 0, text shows at most this many. */
    size_t rows_left_out;      /* How many table_keep_first() has cut off. */
    bool lacks_uncounted_rows; /* There were more than those, which were never made. */
    /* See table_compute_cells(). */
    cell (*compute)(const void *source, size_t row, size_t column_index);
    const void *source;
    size_t computed_columns;
    arena memory;
} table;

#define NO_COLUMN SIZE_MAX

/* Returns the new row's index. Its cells are null. */
size_t table_add_row(table *t);

/* Returns the new column's index. Its cells are null, and the spec's texts are copied. */
size_t table_declare_column(table *t, const column_spec *spec);

#define TABLE_COLUMN(t, ...) table_declare_column(t, &(column_spec){.name = __VA_ARGS__})

/* Both return the index of the first one added. */
size_t table_add_columns(table *t, const column_spec *specs, size_t count);
size_t table_add_columns_of(table *t, const table *other);

/* Finds it by its exact name, or else in any letter case. NO_COLUMN if there is none, or `name` is NULL. */
size_t table_find_column(const table *t, const char *name);

/* Copies text. Does nothing for NO_COLUMN. */
void table_set(table *t, size_t row, size_t column_index, cell value);

/* Sets cells that stand side by side. */
void table_set_cells(table *t, size_t row, size_t first_column, const cell *cells, size_t count);

/* Adds a row with these cells in its first columns. */
void table_append(table *t, const cell *cells, size_t count);

#define TABLE_APPEND(t, ...) table_append(t, (const cell[]){__VA_ARGS__}, COUNT_OF(((const cell[]){__VA_ARGS__})))

/* Gives an empty table rows that are not stored: the columns that it has now get their cells from `compute`, and cannot
 * be set. Sorting or cutting the table stores them. */
void table_compute_cells(table *t, size_t row_count,
                         cell (*compute)(const void *source, size_t row, size_t column_index), const void *source);

/* Null outside the table. */
cell table_get(const table *t, size_t row, size_t column_index);

static inline cell table_get_named(const table *t, size_t row, const char *name) {
    return table_get(t, row, table_find_column(t, name));
}

/* Adds to a count; a null cell counts as 0. */
void table_add_count(table *t, size_t row, size_t column_index, uint64_t count);

/* Text leaves out the columns that have rows, but only nulls in them. */
void table_hide_null_columns(table *t);

/* Adds up the numbers in a column. */
double table_sum(const table *t, size_t column_index);

/* Nulls go last, and ties are ordered by the key columns. */
void table_sort(table *t, size_t column_index, bool descending);

typedef struct {
    const char *name; /* NULL when out of memory. */
    bool rises;
    bool falls;
} sort_request;

/* NAME, NAME:asc or NAME:desc. */
sort_request sort_request_parse(arena *memory, const char *text);

/* Sorts by what a user typed: a column, or its heading in text, and perhaps ":asc" or ":desc". Amounts fall by default;
 * keys and text rise. */
etwperf_error *table_sort_as_asked(table *t, const char *request);

/* The first `count` rows; of a tree, the heaviest, in their order. The caller frees them. NULL when out of memory. */
size_t *table_pick_rows(const table *t, size_t count);

/* Text shows no more rows of a tree than this, unless --top asks. */
enum { MAX_TREE_ROWS = 200 };

/* Notes that so many roots of a tree were left out, with all that is below them. */
static inline void table_leave_out_trees(table *t, size_t count) {
    t->rows_left_out += count;
    t->lacks_uncounted_rows |= count != 0;
}

/* Keeps only the rows that table_pick_rows() gives. */
void table_keep_first(table *t, size_t row_count);

/* Consumes `error` and adds the names of the columns to its message, with the one nearest to `typed`. */
etwperf_error *table_suggest_column(const table *t, const char *typed, etwperf_error *error);

void table_free(table *t);

static inline cell cell_null(void) {
    return (cell){.kind = CELL_NULL};
}

static inline cell cell_count(uint64_t count) {
    return (cell){.count = count, .kind = CELL_COUNT};
}

/* Null unless finite, so a division by zero needs no test. */
static inline cell cell_real(double real) {
    return isfinite(real) ? (cell){.real = real, .kind = CELL_REAL} : cell_null();
}

/* Null if `text` is NULL. */
static inline cell cell_text(const char *text) {
    return text ? (cell){.text = text, .kind = CELL_TEXT} : cell_null();
}

/* Null for 0, where that stands for unknown. */
static inline cell cell_count_if_known(uint64_t count) {
    return count ? cell_count(count) : cell_null();
}

/* Null for "". */
static inline cell cell_text_if_any(const char *text) {
    return cell_text(*text ? text : NULL);
}

static inline cell cell_boolean(bool value) {
    return (cell){.count = value, .kind = CELL_BOOLEAN};
}

/* Null for UINT32_MAX, which stands for an unknown id. */
static inline cell cell_id(uint32_t id) {
    return id == UINT32_MAX ? cell_null() : cell_count(id);
}

static inline bool cell_has_text(cell c) {
    return c.kind == CELL_TEXT || c.kind == CELL_JSON;
}

/* NAN unless it is a number. */
static inline double cell_number(cell c) {
    return c.kind == CELL_COUNT ? (double)c.count : c.kind == CELL_REAL ? c.real : (double)NAN;
}

#endif
