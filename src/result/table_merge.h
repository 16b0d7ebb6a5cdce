/* Making several rows one, within a table or across tables, as the meanings of the columns say. */
#ifndef RESULT_TABLE_MERGE_H
#define RESULT_TABLE_MERGE_H

#include "result/table.h"

#define NO_ROW SIZE_MAX

typedef struct {
    const table *from;
    size_t *row_of; /* For each of its rows, the row that it goes into, or NO_ROW. NULL puts all into the first. */
} merge_source;

/* Gives `out`, which has no rows yet, one for each distinct set of cells in its MERGE_KEY columns, in the order first
 * seen. Fills each `row_of`, except where it is NO_ROW already. `ignores_case` treats every key as COLUMN_ANY_CASE. */
void table_match_rows(table *out, const merge_source *sources, size_t count, bool ignores_case);

/* Fills the cells of `out` from the sources' columns of the same names, by the rules that `out` declares. A row that
 * nothing goes into has 0 of each amount that was measured at all. A multiplexed count is taken as scaled. */
void table_merge(table *out, const merge_source *sources, size_t count);

/* Gives `out`, which is empty, the columns and cells of `from`. */
void table_copy(table *out, const table *from);

bool cells_agree(cell a, cell b);

/* Null only if neither is a number. */
cell cell_sum(cell a, cell b);

#endif
