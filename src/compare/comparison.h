/* Two sides of one or more runs each, and the steps from their results to the table `compare`. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "compare/compare.h"
#include "result/table_merge.h"

/* A limit of --fail-if says how far a column may rise or fall. */
typedef struct {
    const char *text;   /* As typed. */
    const char *column; /* As typed, without quotes. */
    int sign;           /* 1 limits a rise, -1 a fall. */
    double size;        /* Not negative. */
    bool is_percent;
} limit;

/* COLUMN>N%, COLUMN<-N%, COLUMN>+N or COLUMN<-N. `text` is borrowed. */
etwperf_error *limit_parse(arena *memory, const char *text, limit *out);

/* Whether going from `old` to `new` passes the limit by more than `noise`, which is in their unit. */
bool limit_is_passed(const limit *l, double old, double new, double noise);

/* The options, read once. The lists are borrowed. */
typedef struct {
    ARRAY(limit) limits;
    double min_share_pct;
    text_list by, processes, metrics, shown_columns;
    bool has_children, has_analysis;
    bool by_share;    /* Amounts are percentages of their run's total. */
    const char *sort; /* NULL for the usual order. */
    size_t top;       /* 0 for all rows. */
} compare_settings;

typedef struct {
    const compare_input *input;
    side side;
    const table *given; /* The result's main table. */
    size_t *row_of;     /* For each given row, the comparison's; NO_ROW if -p leaves it out. */

    /* These have the comparison's rows. */
    bool *has_row;
    table values;      /* Its amounts, and then its metrics. */
    double *variances; /* One for each value, column after column; 0 for an exact one. */
    double *repeats;   /* How many repeats a row's values are the mean of. NULL if the run has no spread of its own. */
} compared_run;

/* A column, under whichever name each run has for it. */
typedef struct {
    size_t *in_run; /* NO_COLUMN where the run lacks it. */
    double total[SIDE_COUNT];
    bool is_on[SIDE_COUNT];
    bool is_amount;
    bool is_asked_for;        /* --column names it. */
    bool has_other_intervals; /* It counts samples, which stand for more on one side. */
    bool has_hidden_noise;    /* It is a region's time in one run a side, whose calls understate its noise. */
    better_direction better;
} measure;

typedef struct {
    double value[SIDE_COUNT]; /* NAN if not measured. An amount is 0 on a side that lacks the row. */
    double noise;             /* In the unit of the values. NAN for exact counts. */
    double share_pct;         /* The larger of the two sides. */
    bool matters;
    const limit *failed; /* The first limit that it fails. */
} change;

typedef struct {
    compare_settings asked;
    result *result;
    ARRAY(compared_run) runs;
    bool is_of_regions;

    table names;                   /* A row for each name, with the key columns. */
    uint8_t *row_sides;            /* A bit for each side that has the row. */
    const char *unmatched_process; /* An item of -p that a side has no row for. */

    table measure_names; /* A column for each measure, with its meaning, and no rows. */
    ARRAY(measure) measures;
    change *changes;
    arena memory;
} comparison;

enum { ON_BOTH_SIDES = 1 << SIDE_OLD | 1 << SIDE_NEW };

static inline const char *side_name(side s) {
    return s == SIDE_OLD ? "old" : "new";
}

static inline const char *measure_name(const comparison *c, size_t measure_index) {
    return c->measure_names.columns.items[measure_index].name;
}

static inline change *change_at(const comparison *c, size_t row, size_t measure_index) {
    return &c->changes[measure_index * c->names.row_count + row];
}

/* NAN or infinite unless there is an old value to divide by. */
static inline double change_pct(const change *item) {
    double old = item->value[SIDE_OLD], new = item->value[SIDE_NEW];
    return old == new ? 0 : (new - old) / fabs(old) * 100;
}

/* The steps, in order. */

/* Fills `names`, `row_sides`, and each run's `row_of` and `has_row`. */
etwperf_error *comparison_match_rows(comparison *c);

/* Fills the rest of the run. */
etwperf_error *comparison_fill_values(comparison *c, compared_run *run);

/* Fills `measures` and `changes`. */
etwperf_error *comparison_find_changes(comparison *c);

/* Warns of what makes the sides hard to compare, and adds the table `runs`. */
void comparison_check_conditions(comparison *c);

/* Marks the changes that fail, adds the table `gate`, and warns of all but a plain pass. */
gate_outcome comparison_apply_gate(comparison *c);

etwperf_error *comparison_fill_table(comparison *c, gate_outcome outcome, table *t);

/* What the steps share. */

/* Names a row, as in "chrome.exe renderer". The text lives as long as the comparison. */
const char *comparison_row_label(comparison *c, size_t row);

/* The measure that a user means by this name. NO_COLUMN if there is none. */
size_t comparison_find_measure(const comparison *c, const char *name);

/* Whether `name` is an item of `list`, which has commas and may be NULL. */
bool list_names(const char *list, const char *name);

/* How much of a column's name is that of its counter: "cycles" of "cycles.events". */
size_t counter_name_length(const char *column_name);

#endif
