/* Comparing results that a test writes out as JSON, in which single quotes will do. */
#ifndef TESTS_SUPPORT_COMPARED_H
#define TESTS_SUPPORT_COMPARED_H

#include "compare/compare.h"
#include "support/check.h"

/* A list that ends with NULL. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    result *result;
    gate_outcome outcome;
    etwperf_error *error;
    buffer warnings; /* A line for each: "code: message". */
} compared;

/* `assignments` are as in options_assign(). */
options compare_options_of(const char *const *assignments);

/* Each run is what stands between the braces of "tables", or else a whole document. */
compared compare_tables(const char *const *old_runs, const char *const *new_runs, const char *const *assignments);

compared compare_paths(const char *const *old_paths, const char *const *new_paths, const char *const *assignments);

/* From the row whose keys and column are `name`, as in "chrome.exe renderer ipc". The row must be there. */
cell compared_cell(const compared *c, const char *name, const char *column_name);

static inline double compared_number(const compared *c, const char *name, const char *column_name) {
    return cell_number(compared_cell(c, name, column_name));
}

/* The name of each row in order, with a semicolon after it. It goes with `c`. */
const char *compared_rows(const compared *c);

void compared_free(compared *c);

#endif
