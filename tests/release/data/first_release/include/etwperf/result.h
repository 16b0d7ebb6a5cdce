/* Finished answers: named tables of typed cells, and warnings. The tables, columns and options are those of the command
 * line. All text is UTF-8, and borrowed until the result is freed. A result may be read from several threads. */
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

/* Runs an analysis, such as "info", "counters", "profile", "wakeups" or "timeline", on the files of one recording.
 *
 * `options` are the command's long options as "name=value" or "name", up to a NULL: {"by=thread", "idle", NULL}. It may
 * be NULL itself. The further option "stacks" keeps what the formats pprof and folded need. */
ETWPERF_API etwperf_error *etwperf_analyze(const char *analysis, const char *const *paths, size_t path_count,
                                           const char *const *options, etwperf_result **out);

/* Writes it as the command line would. `path` NULL is standard output; a file is replaced only once it is complete.
 * `options` are as above, and may be "format=NAME" (by default from the extension, or else text), "table=NAME" and
 * "top=N". Warnings are in the output only where the format has a place for them. */
ETWPERF_API etwperf_error *etwperf_result_write(const etwperf_result *result, const char *path,
                                                const char *const *options);

/* Accepts NULL. */
ETWPERF_API void etwperf_result_free(etwperf_result *result);

/* What was lost, estimated or not measured. Show these wherever you show the numbers. Both are NULL past the end. */
ETWPERF_API size_t etwperf_result_warning_count(const etwperf_result *result);
ETWPERF_API const char *etwperf_result_warning_code(const etwperf_result *result, size_t index);
ETWPERF_API const char *etwperf_result_warning_message(const etwperf_result *result, size_t index);

/* The first table is the main one. Both lookups give NULL if there is no such table; the calls below take that as a
 * table without rows or columns. */
ETWPERF_API size_t etwperf_result_table_count(const etwperf_result *result);
ETWPERF_API const etwperf_table *etwperf_result_table_at(const etwperf_result *result, size_t index);
ETWPERF_API const etwperf_table *etwperf_result_table(const etwperf_result *result, const char *name);

ETWPERF_API const char *etwperf_table_name(const etwperf_table *table);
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

#ifdef __cplusplus
}
#endif

#endif
