/* What a column is, told by its name and cells. Saved JSON says no more, and a trace must compare as its JSON does. */
#ifndef COMPARE_COLUMNS_H
#define COMPARE_COLUMNS_H

#include "result/table.h"

/* The columns that name a row, in the order shown. A set of them has a bit for each. */
enum { NAME_COLUMN_COUNT = 17 };
extern const char *const name_columns[NAME_COLUMN_COUNT];

/* `names` is a list with commas. Words that are no such column add nothing. */
unsigned name_column_bits(const char *names);

/* Those that the table has. */
unsigned name_columns_of(const table *t);

/* How rows of one name become one. */
typedef enum {
    BY_NAME_NOT_COMPARED, /* Names, ids and other words. */
    BY_NAME_SUM,
    BY_NAME_MAXIMUM,
    BY_NAME_MEAN,
    BY_NAME_UNKNOWN, /* A metric: it is computed anew, or else left out. */
} rule_by_name;

typedef struct {
    rule_by_name rule;
    size_t weight; /* The column that weighs BY_NAME_MEAN. */
} column_merging;

column_merging column_merging_of(const table *t, size_t column_index);

/* 1 if more is better, -1 if less is, and 0 if neither. */
int column_direction(const char *name, bool is_amount);

/* The length of a name without its .samples, .total, .events or .per_op. */
size_t column_stem_length(const char *name);

/* The column with the stem of `name` and this suffix. */
size_t column_sibling(const table *t, const char *name, const char *suffix);

/* The count of samples that the column rests on. NO_COLUMN if it is not sampled, or is a metric. */
size_t column_samples_of(const table *t, const char *name);

/* The column of this name, or of another name of its counter with the same suffix. */
size_t column_find_by_any_name(const table *t, const char *name);

#endif
