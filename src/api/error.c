#include "base/error.h"

etwperf_error_code etwperf_error_get_code(const etwperf_error *error) {
    return error ? error->code : ETWPERF_ERROR_NONE;
}

const char *etwperf_error_message(const etwperf_error *error) {
    return error ? error->message : "";
}

void etwperf_error_free(etwperf_error *error) {
    error_free(error);
}
