/* The tables that any stack profile can be shown as: flat, a function's callers or callees, and the call tree.
 *
 * A view knows nothing of what the stacks stand for. It is given each stack with some numbers, its values, and decides
 * which rows the stack passes through and in which one it ends. A row's self is the sum of the values of the stacks
 * that end in it. Its total is the sum for those that pass through it, and each counts once, however often it passes.
 */
#ifndef QUERY_STACK_VIEWS_H
#define QUERY_STACK_VIEWS_H

#include "query/grouping.h"

typedef enum { VIEW_FLAT, VIEW_CALLERS, VIEW_CALLEES, VIEW_TREE } view_kind;

/* What a user can ask of a view, besides its keys. */
typedef struct {
    view_kind kind;
    const char *focus; /* The function whose callers or callees are wanted, or MODULE!FUNCTION. * and ? match. */
    bool shows_inlines;
} view_choice;

extern const option_spec view_options[]; /* inline, callers, callees, tree */

/* Also gives the query the key that the choice needs. Unless the user named keys, a list of functions is not split by
 * process. */
etwperf_error *view_choice_read(const options *o, query *q, view_choice *out);

typedef struct {
    view_choice choice;
    key_list keys;
    bool splits_buckets;          /* Each time bucket gets its own rows, with the key column `start_s`. */
    const model *model;           /* It may be NULL unless the keys need the kinds of core. */
    const stack_profile *profile; /* Its locations have their names. It may be NULL if no key is about code or time. */
    size_t value_count;
    value_rules rules;
} stack_view_spec;

/* A column refers to the value with this index so, and to none by 0. */
#define VIEW_VALUE(index) ((size_t)(index) + 1)

/* A column, and how its cells follow from a row's values. A real cell is `value` * `times` / `over` / `per`. */
typedef struct {
    column_spec spec;
    bool is_total;    /* It reads the row's total, and not its self. */
    bool needs_basis; /* A cell whose `basis` is 0 is null. */
    size_t value;     /* Without one, the cells are null. */
    size_t over;
    double times; /* 0 stands for 1. */
    double per;
    size_t basis; /* This value counts what a cell rests on. With COLUMN_SAMPLED, few make the cell rough. */
    size_t gaps;  /* A cell is null if this value is not 0. */
    double whole; /* See `whole` in result/table.h. */
    cell (*cell_of)(const uint64_t *values); /* If it is set, it makes the cell from the values from `value` on. */
} view_column;

typedef struct stack_view stack_view;

/* NULL when out of memory, which the functions below accept. */
stack_view *stack_view_create(const stack_view_spec *spec);

/* Whether it is much faster if its stacks come as prefix_tree_order() has them. */
bool stack_view_likes_tree_order(const stack_view *view);

/* Only the stack's node and bucket are read. `facts` tell the keys that are not about code. `values` has
 * `value_count` of uint64_t. */
void stack_view_add(stack_view *view, const profile_stack *stack, const row_facts *facts, const void *values);

/* Adds an empty table with the name, title and flags that suit the view, and warns if no function matched the focus. */
table *stack_view_add_table(const stack_view *view, result *r, const char *name_if_flat);

/* Gives the empty table the key columns, these columns and the rows, and destroys the view. The column with the index
 * `order` ranks the rows; in a tree it must be a total. A tree's cells are worked out only when they are read, since
 * few of its rows are ever shown. Where rows are functions and some code is .NET's, the column `assembly` comes last.
 */
void stack_view_finish(stack_view *view, table *t, const view_column *columns, size_t column_count, size_t order);

#endif
