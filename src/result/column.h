/* A column and what it means. JSON saves the meaning, so that no reader has to guess it from the name. */
#ifndef RESULT_COLUMN_H
#define RESULT_COLUMN_H

#include "base/array.h"

#include <stdint.h>

typedef enum {
    CELL_NULL, /* Not measured. */
    CELL_COUNT,
    CELL_REAL,
    CELL_TEXT,
    CELL_BOOLEAN, /* The value is in `count`. */
    CELL_JSON,    /* The value is in `text`, and JSON formats write it as it is. */
} cell_kind;

typedef struct {
    union {
        uint64_t count;
        double real;
        const char *text;
    };
    uint8_t kind;  /* cell_kind */
    bool is_rough; /* It rests on few samples, or was scaled. Text marks it with a tilde. */
} cell;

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
    /* Declaring a column sets these three where its type and merge rule imply them. */
    COLUMN_KEY = 1,    /* It says which row this is. */
    COLUMN_ID = 2,     /* Its numbers are no amounts, so they get no digit groups. */
    COLUMN_METRIC = 4, /* It is computed from others, so it cannot be added up. */

    /* These say how it is shown. */
    COLUMN_SHARE = 8,        /* Text shows each cell's share of the column's sum beside it. */
    COLUMN_NOT_IN_TEXT = 16, /* Text leaves it out unless it is sorted by. */
    COLUMN_SAMPLED = 32,     /* Its rough cells get no mark themselves, but make rough what is computed from them. */
    COLUMN_SIGNED = 64,      /* Text puts a + before a rise. */
    COLUMN_MIXED = 128,      /* Its cells differ in unit, so text gives each four digits. */

    /* These belong to the meaning, and are saved. */
    COLUMN_ANY_CASE = 256,     /* This key is a file's name, which Windows spells as it was typed. */
    COLUMN_ALTERNATIVES = 512, /* Rows that differ in this key report the same counts again, and must not be added. */
    COLUMN_SUPPORTING = 1024,  /* It only serves other columns, as a divisor or a spread does, and is not compared. */
};

/* The texts after `better` may be NULL. They name other columns of the same table. */
typedef struct {
    const char *name;
    unsigned flags;
    unsigned drop_rank; /* A narrow terminal drops the highest first, and never 0. */
    cell_kind type;     /* Cells may also be null, and a real column may hold a whole number as a count. */
    const char *unit;   /* "s", "ns", "%", "/s", "samples" and so on. NULL for a plain count, a ratio or text. */
    merge_rule merge;
    better_direction better;
    const char *weight;
    const char *formula;  /* In the syntax of --metric, over columns that have no formula themselves. */
    const char *samples;  /* For what was sampled: its source's count of samples, which names itself here too. */
    const char *overlaps; /* For an amount with its callees: the keys, with commas, that it cannot be added over. */
    const char *scaled;   /* For a multiplexed count: its estimate for the whole time. */
    const char *spread;   /* For a mean of repeats: their standard deviation, as a percentage of the mean. */
    const char *repeats;  /* For the same: the number of repeats. */

    /* A declaration leaves these two out. */
    double whole; /* What a COLUMN_SHARE is a share of, once rows have been cut. 0 for the column's sum. */
    ARRAY(cell) cells;
} column;

typedef column column_spec;

/* The columns of the table `run`, which tells compare how a result was measured. A trace has the first five. */
enum { RUN_PROCESSOR, RUN_CPUS, RUN_DURATION, RUN_EVENTS_LOST, RUN_BUFFERS_LOST, RUN_METHOD, RUN_KERNEL_MODE };
extern const column_spec run_columns[RUN_KERNEL_MODE + 1];

/* The words for a meaning in JSON. They are a stored format. */
enum { COLUMN_TEXT_COUNT = 8, COLUMN_SAVED_FLAG_COUNT = 3 };
extern const char *const column_type_words[CELL_JSON + 1];
extern const char *const column_merge_words[MERGE_FORMULA + 1];
extern const char *const column_better_words[3];                     /* From BETTER_LOWER on. */
extern const char *const column_flag_words[COLUMN_SAVED_FLAG_COUNT]; /* From COLUMN_ANY_CASE on. */
extern const char *const column_text_words[COLUMN_TEXT_COUNT];

/* The field that column_text_words[index] stands for. */
const char **column_text(column *c, size_t index);

bool column_has_unit(const column *c, const char *unit);

/* How much of the name is its heading in text: all but a unit at its end, which the cells carry. */
size_t column_heading_size(const column *c);

/* The usual meanings, to follow a column's name: TABLE_COLUMN(t, "cpu_time_s", COST_SECONDS, .drop_rank = 2). */
#define KEY_TEXT .type = CELL_TEXT, .merge = MERGE_KEY
#define KEY_FILE_NAME KEY_TEXT, .flags = COLUMN_ANY_CASE
#define KEY_NUMBER .type = CELL_COUNT, .merge = MERGE_KEY
#define KEY_ID .type = CELL_COUNT, .merge = MERGE_ID
#define FACT_TEXT .type = CELL_TEXT
#define FACT_COUNT .type = CELL_COUNT
#define FACT_REAL .type = CELL_REAL
#define FACT_SECONDS .type = CELL_REAL, .unit = "s"
#define FACT_BOOLEAN .type = CELL_BOOLEAN
#define COST_COUNT .type = CELL_COUNT, .merge = MERGE_SUM, .better = BETTER_LOWER
#define COST_SECONDS .type = CELL_REAL, .unit = "s", .merge = MERGE_SUM, .better = BETTER_LOWER
#define MAXIMUM_SECONDS .type = CELL_REAL, .unit = "s", .merge = MERGE_MAXIMUM
#define COST_BYTES COST_COUNT, .unit = "bytes"
#define COST_RATE .type = CELL_REAL, .unit = "/s", .merge = MERGE_SUM, .better = BETTER_LOWER
#define COST_SAMPLES(of_source) COST_COUNT, .unit = "samples", .samples = (of_source)
#define FORMULA_PERCENT .type = CELL_REAL, .unit = "%", .merge = MERGE_FORMULA
#define WEIGHTED_MEAN(in_unit, by_column) \
    .type = CELL_REAL, .unit = (in_unit), .merge = MERGE_MEAN, .weight = (by_column)

#endif
