/* Values computed from others: + - * / and brackets over numbers and names. A name may hold dots; one with other
 * characters goes in quotes. */
#ifndef RESULT_METRIC_H
#define RESULT_METRIC_H

#include "base/text.h"
#include "pmu/metrics.h"
#include "result/table.h"

typedef struct expression expression;

/* The expression lives in `memory`. An error says where the text goes wrong. */
etwperf_error *expression_parse(arena *memory, const char *text, const expression **out);

/* Returns NULL if `text` is NULL or does not parse. */
const expression *expression_if_valid(arena *memory, const char *text);

/* The distinct names that it uses. */
text_list expression_names(const expression *e);

/* `name` as an expression must spell it: in quotes, if it needs them. */
const char *expression_quote(arena *memory, const char *name);

/* The text of `e` with `operands[i]` in place of its name i. Both return NULL when out of memory. */
const char *expression_substitute(arena *memory, const expression *e, const char *const *operands);

typedef struct {
    char action; /* '#' pushes the number, '$' a name's value, '~' negates; or + - * / */
    double number;
    size_t name;
    uint32_t start; /* Where a name stands in the text, with its quotes. */
    uint32_t end;
} expression_step;

/* The steps of a stack machine that works it out. */
const expression_step *expression_steps(const expression *e, size_t *count);

/* `values` holds a number for each name, or NAN if it is unknown. The result is NAN then, and when a divisor is 0. */
double expression_evaluate(const expression *e, const double *values);

/* Cuts NAME=EXPR in two, and parses the second part. */
etwperf_error *metric_parse(arena *memory, const char *definition, const char **name, const expression **out);

/* The column of a name in an expression: that column, NAME.events, or either under another name of that counter.
 * NO_COLUMN for NULL. */
size_t metric_find_column(const table *t, const char *name);

/* The same for a name that a user typed, which also finds the substitute that recording takes for it. A standard metric
 * must not, or it would claim to measure what it does not. */
size_t metric_find_operand(const table *t, const char *name);

/* Adds the column of a user's NAME=EXPR. A cell is rough if one that it uses is. The column's `formula` names only
 * columns that have no formula themselves, so formulas can be worked out anew in any order. */
etwperf_error *metric_add_column(table *t, const char *definition);

/* What a metric of this name means, from the catalogue or else as for a user's metric. It has no formula. */
column_spec metric_column_named(const char *name);

/* Adds ipc, branch_miss_pct, ..._mpki and ghz, as far as the table's counters allow. */
void metric_add_standard_columns(table *t);

/* Works out the null cells of each column that has a formula. A formula that does not fit the table leaves them. */
void table_fill_formulas(table *t);

bool metric_allows_ipc(text_list counters);

#endif
