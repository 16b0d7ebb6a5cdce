#include "record/plan/problems.h"

#include "base/text.h"

void problems_add_error(warnings *problems, const char *code, etwperf_error *error) {
    if (error)
        warnings_add(problems, code, "%s", error->message);
    error_free(error);
}

etwperf_error *error_with_line(etwperf_error *error, const char *format, ...) {
    buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    etwperf_error *longer = error_new(error->code, "%s\n%s", error->message, buffer_text(&line));
    buffer_free(&line);
    error_free(error);
    return longer;
}

size_t problems_count_of_request(const warnings *problems) {
    size_t count = 0;
    for (size_t i = 0; i < problems->list.count; i++) {
        const char *code = problems->list.items[i].code;
        count += text_equal(code, "bad_value") || text_equal(code, "too_many") || text_starts_with(code, "unknown_");
    }
    return count;
}

etwperf_error *problems_to_error(const warnings *problems) {
    size_t count = problems->list.count;
    if (!count || memory_failed())
        return memory_check();
    etwperf_error_code code = problems_count_of_request(problems) == count ? ETWPERF_ERROR_USAGE : ETWPERF_ERROR_SYSTEM;
    buffer text = {0};
    if (count > 1)
        buffer_printf(&text, "%zu problems:", count);
    for (size_t i = 0; i < count; i++)
        text_join(&text, "\n  - ", problems->list.items[i].message);
    etwperf_error *error = error_new(code, "%s", buffer_text(&text));
    buffer_free(&text);
    return error;
}
