/* What a column means. JSON saves this, so that `compare`, `stat -r`, the page and bindings guess nothing from names.
 */
#ifndef RESULT_COLUMN_H
#define RESULT_COLUMN_H

typedef enum {
    CELL_NULL, /* Not measured. */
    CELL_COUNT,
    CELL_REAL,
    CELL_TEXT,
    CELL_BOOLEAN, /* In `count`. */
    CELL_JSON,    /* In `text`: a value that JSON formats write as it is. */
} cell_kind;

/* What becomes of a column's cells when several rows are made one. */
typedef enum {
    MERGE_SAME, /* It describes the row. It is kept where all rows agree, and is not compared. */
    MERGE_KEY,  /* It names the row, in the same way in every run. */
    MERGE_ID,   /* It tells rows apart within one run only, as a pid does. */
    MERGE_SUM,
    MERGE_MAXIMUM,
    MERGE_MEAN,    /* The mean is weighted by the column `weight`. */
    MERGE_FORMULA, /* It is worked out anew from `formula`, and is unknown without one. */
} merge_rule;

typedef enum { BETTER_LOWER = -1, BETTER_NEITHER = 0, BETTER_HIGHER = 1 } better_direction;

enum {
    COLUMN_KEY = 1,         /* Says which row this is. */
    COLUMN_ID = 2,          /* A number that is no amount, so it gets no digit groups. */
    COLUMN_SHARE = 4,       /* Text shows each cell's share of the column's sum beside it. */
    COLUMN_NOT_IN_TEXT = 8, /* Unless it is sorted by. */
    COLUMN_METRIC = 16,     /* Computed from others, so it cannot be added up. */
    COLUMN_SAMPLED = 32,    /* Its rough cells get no mark themselves, but make rough what is computed from them. */
    COLUMN_SIGNED = 64,     /* Text puts a + before a rise. */
    COLUMN_MIXED = 128,     /* Its cells differ in unit, so text gives each four digits. */
};

typedef struct {
    const char *name;
    unsigned flags;
    unsigned drop_rank; /* A narrow terminal drops the highest first, and never 0. */
    cell_kind type;
    const char *unit; /* "s", "ns", "%", "/s", "bytes" and so on. NULL for a plain count, a ratio or text. */
    merge_rule merge;
    better_direction better;
    const char *weight;
    const char *formula; /* In the syntax of --metric. */
    const char *samples; /* For an estimate: the column that counts the samples on which it rests. */
} column_spec;

/* The usual meanings, to follow a column's name: TABLE_COLUMN(t, "cpu_time_s", COST_SECONDS, .drop_rank = 2). */
#define KEY_TEXT .type = CELL_TEXT, .merge = MERGE_KEY
#define KEY_NUMBER .type = CELL_COUNT, .merge = MERGE_KEY
#define KEY_ID .type = CELL_COUNT, .merge = MERGE_ID
#define FACT_TEXT .type = CELL_TEXT
#define FACT_COUNT .type = CELL_COUNT
#define FACT_REAL .type = CELL_REAL
#define FACT_SECONDS .type = CELL_REAL, .unit = "s"
#define FACT_BOOLEAN .type = CELL_BOOLEAN
#define COST_COUNT .type = CELL_COUNT, .merge = MERGE_SUM, .better = BETTER_LOWER
#define COST_SECONDS .type = CELL_REAL, .unit = "s", .merge = MERGE_SUM, .better = BETTER_LOWER
#define COST_RATE .type = CELL_REAL, .unit = "/s", .merge = MERGE_SUM, .better = BETTER_LOWER
#define WEIGHTED_MEAN(in_unit, by_column) \
    .type = CELL_REAL, .unit = (in_unit), .merge = MERGE_MEAN, .weight = (by_column)

#endif
