/* Finished answers: named tables of typed cells, and warnings. The tables, columns and options are those of the command
 * line. All text is UTF-8, and borrowed until the result is freed. A result may be read from several threads.
 * NULL for a result or a table is taken as an empty one. */
#ifndef ETWPERF_RESULT_H
#define ETWPERF_RESULT_H

#include "etwperf/error.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct etwperf_result etwperf_result;
typedef struct etwperf_table etwperf_table;

/* Runs an analysis, such as "counters", "profile" or "report", on the files of one recording. etwperf/query.h has
 * the same in steps, with progress, and with several analyses in one pass.
 *
 * `options` are the command's long options as "name=value" or "name", up to a NULL: {"by=thread", "idle", NULL}. It may
 * be NULL itself. The further option "stacks" keeps what the formats pprof and folded need. */
ETWPERF_API etwperf_error *etwperf_analyze(const char *analysis, const char *const *paths, size_t path_count,
                                           const char *const *options, etwperf_result **out);

/* Writes it as the command line would. `path` NULL is standard output; a file is replaced only once it is complete,
 * and never if the result was made from it or its name is that of a trace. `options` are as above, and may be
 * "format=NAME" (by default from the extension, or else text), "table=NAME" and "top=N". Warnings are in the output
 * only where the format has a place for them. */
ETWPERF_API etwperf_error *etwperf_result_write(const etwperf_result *result, const char *path,
                                                const char *const *options);

/* Accepts NULL. */
ETWPERF_API void etwperf_result_free(etwperf_result *result);

/* What was lost, estimated or not measured. Show these wherever you show the numbers. Both are NULL past the end. */
ETWPERF_API size_t etwperf_result_warning_count(const etwperf_result *result);
ETWPERF_API const char *etwperf_result_warning_code(const etwperf_result *result, size_t index);
ETWPERF_API const char *etwperf_result_warning_message(const etwperf_result *result, size_t index);

/* Advice for people, which text shows under the tables. NULL past the end. */
ETWPERF_API const char *etwperf_result_note(const etwperf_result *result, size_t index);

/* The first table is the main one. Both lookups give NULL if there is no such table; the calls below take that as a
 * table without rows or columns. */
ETWPERF_API size_t etwperf_result_table_count(const etwperf_result *result);
ETWPERF_API const etwperf_table *etwperf_result_table_at(const etwperf_result *result, size_t index);
ETWPERF_API const etwperf_table *etwperf_result_table(const etwperf_result *result, const char *name);

ETWPERF_API const char *etwperf_table_name(const etwperf_table *table);
/* A heading for people, or NULL. */
ETWPERF_API const char *etwperf_table_title(const etwperf_table *table);
ETWPERF_API size_t etwperf_table_row_count(const etwperf_table *table);
ETWPERF_API size_t etwperf_table_column_count(const etwperf_table *table);

/* NULL past the end. Later releases may add columns anywhere, so find cells by name. */
ETWPERF_API const char *etwperf_table_column_name(const etwperf_table *table, size_t index);

typedef enum etwperf_cell_type {
    ETWPERF_CELL_NULL = 0, /* Not measured, or there is no such row or column. */
    ETWPERF_CELL_COUNT = 1,
    ETWPERF_CELL_REAL = 2,
    ETWPERF_CELL_TEXT = 3,
    ETWPERF_CELL_BOOLEAN = 4
} etwperf_cell_type;

ETWPERF_API etwperf_cell_type etwperf_cell_get_type(const etwperf_table *table, size_t row, const char *column);

/* Exact. Of a boolean, 0 or 1; of any other type, 0. */
ETWPERF_API uint64_t etwperf_cell_count(const etwperf_table *table, size_t row, const char *column);

/* Of a count or a real; otherwise NaN. */
ETWPERF_API double etwperf_cell_number(const etwperf_table *table, size_t row, const char *column);

/* NULL unless it is text. */
ETWPERF_API const char *etwperf_cell_text(const etwperf_table *table, size_t row, const char *column);

#define ETWPERF_NO_COLUMN ((size_t)-1)

/* Find a column once with this, and read its cells with the next four, which otherwise are as those above. */
ETWPERF_API size_t etwperf_table_find_column(const etwperf_table *table, const char *name);
ETWPERF_API etwperf_cell_type etwperf_cell_type_at(const etwperf_table *table, size_t row, size_t column);
ETWPERF_API uint64_t etwperf_cell_count_at(const etwperf_table *table, size_t row, size_t column);
ETWPERF_API double etwperf_cell_number_at(const etwperf_table *table, size_t row, size_t column);
ETWPERF_API const char *etwperf_cell_text_at(const etwperf_table *table, size_t row, size_t column);

/* 1 if the number rests on few samples or was scaled, and otherwise 0. */
ETWPERF_API int etwperf_cell_is_rough_at(const etwperf_table *table, size_t row, size_t column);

/* The type of the column's cells that are not null. A column of reals may hold a whole number as a count. */
ETWPERF_API etwperf_cell_type etwperf_column_type(const etwperf_table *table, size_t column);

/* What becomes of a column's cells when several rows are made one. Later releases may add rules. */
typedef enum etwperf_merge_rule {
    ETWPERF_MERGE_SAME = 0, /* It describes the row, and is kept only where all rows agree. */
    ETWPERF_MERGE_KEY = 1,  /* It names the row, in the same way in every run. */
    ETWPERF_MERGE_ID = 2,   /* It tells rows apart within one run only, as a pid does. */
    ETWPERF_MERGE_SUM = 3,
    ETWPERF_MERGE_MAXIMUM = 4,
    ETWPERF_MERGE_MEAN = 5,   /* The mean is weighted by the column that the property "weight" names. */
    ETWPERF_MERGE_FORMULA = 6 /* It is worked out anew from the property "formula", and is unknown without one. */
} etwperf_merge_rule;

ETWPERF_API etwperf_merge_rule etwperf_column_merge_rule(const etwperf_table *table, size_t column);

/* 1 if more is better, -1 if less is, and 0 if neither. */
ETWPERF_API int etwperf_column_direction(const etwperf_table *table, size_t column);

/* A part of the column's meaning, by the name that JSON saves it under: "unit", "weight", "formula", "samples",
 * "overlaps", "scaled", "spread" or "repeats". NULL if the column has none. Do not add up a column over the keys that
 * its "overlaps" names: a function's total includes those of its callees. */
ETWPERF_API const char *etwperf_column_property(const etwperf_table *table, size_t column, const char *name);

#ifdef __cplusplus
}
#endif

#endif
