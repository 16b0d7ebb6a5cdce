/* Making errors. NULL is success; each layer adds the context that only it knows. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/compiler.h"
#include "etwperf/error.h"

struct etwperf_error {
    etwperf_error_code code;
    const char *message;
};

/* Never NULL: without memory it returns error_no_memory(). */
etwperf_error *error_new(etwperf_error_code code, const char *format, ...) PRINTF_LIKE(2, 3);

/* Consumes `cause` and returns "CONTEXT: its message" with the same code. NULL stays NULL. */
etwperf_error *error_wrap(etwperf_error *cause, const char *format, ...) PRINTF_LIKE(2, 3);

/* Accepts NULL. */
void error_free(etwperf_error *error);

/* For a field that holds the first of several errors. This consumes `error`. */
void error_keep_first(etwperf_error **kept, etwperf_error *error);

/* Clears such a field, and hands its error to the caller. */
etwperf_error *error_take(etwperf_error **kept);

extern etwperf_error error_out_of_memory;

/* Allocates nothing. */
static inline etwperf_error *error_no_memory(void) {
    return &error_out_of_memory;
}

static inline etwperf_error *error_cancelled(void) {
    return error_new(ETWPERF_ERROR_CANCELLED, "cancelled");
}

#endif
