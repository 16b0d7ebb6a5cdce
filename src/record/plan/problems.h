/* What stands in the way of a measurement. Problems gather in a list of warnings, so that one run reports them all. */
#ifndef RECORD_PLAN_PROBLEMS_H
#define RECORD_PLAN_PROBLEMS_H

#include "base/warnings.h"

/* Consumes `error`, which may be NULL. */
void problems_add_error(warnings *problems, const char *code, etwperf_error *error);

/* Consumes `error`, and returns it with a further line. */
etwperf_error *error_with_line(etwperf_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Counts the problems that are the request's fault, and not the machine's. */
size_t problems_count_of_request(const warnings *problems);

/* Returns one error with a line for each problem, or NULL if there are none. It is a usage error if the request alone
 * is at fault. If memory has run out, the list may lack problems, so that is the error. */
etwperf_error *problems_to_error(const warnings *problems);

#endif
