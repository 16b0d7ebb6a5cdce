#include "base/error.h"

#include "base/buffer.h"

etwperf_error error_out_of_memory = {ETWPERF_ERROR_NO_MEMORY, "out of memory"};

/* Consumes `message`. The text lives in the same block as the error. */
static etwperf_error *error_from_message(etwperf_error_code code, buffer *message) {
    etwperf_error *error = message->failed ? NULL : memory_alloc(sizeof *error + message->size + 1);
    if (error) {
        error->code = code;
        error->message = memcpy(error + 1, buffer_text(message), message->size + 1);
    }
    buffer_free(message);
    return error ? error : error_no_memory();
}

etwperf_error *error_new(etwperf_error_code code, const char *format, ...) {
    buffer message = {0};
    BUFFER_APPEND_ARGUMENTS(&message, format);
    return error_from_message(code, &message);
}

etwperf_error *error_wrap(etwperf_error *cause, const char *format, ...) {
    if (!cause || cause == error_no_memory())
        return cause;
    buffer message = {0};
    BUFFER_APPEND_ARGUMENTS(&message, format);
    buffer_printf(&message, ": %s", cause->message);
    etwperf_error_code code = cause->code;
    error_free(cause);
    return error_from_message(code, &message);
}

void error_free(etwperf_error *error) {
    if (error != error_no_memory())
        free(error);
}

void error_keep_first(etwperf_error **kept, etwperf_error *error) {
    if (*kept)
        error_free(error);
    else
        *kept = error;
}

etwperf_error *error_take(etwperf_error **kept) {
    etwperf_error *error = *kept;
    *kept = NULL;
    return error;
}
