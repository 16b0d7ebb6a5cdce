/* Reading a limit of --fail-if, and holding a change against it. */
#include "base/number.h"
#include "compare/comparison.h"

static const char *skip_spaces(const char *at) {
    return at + strspn(at, " \t");
}

static const char *copy_trimmed(arena *memory, const char *start, const char *end) {
    static const char padding[] = " \t'\"";
    while (start < end && strchr(padding, *start))
        start++;
    while (end > start && strchr(padding, end[-1]))
        end--;
    return arena_copy(memory, start, (size_t)(end - start));
}

/* Returns what is wrong, or NULL. */
static const char *parse_size(const char *at, limit *out) {
    int sign = *at == '+' ? 1 : *at == '-' ? -1 : 0;
    at = skip_spaces(at + (sign != 0));
    if (!number_scan_real(&at, &out->size))
        return "a number must follow the > or <";
    at = skip_spaces(at);
    out->is_percent = *at == '%';
    if (at[out->is_percent])
        return "only a % may follow the number";
    if (out->size == 0)
        return NULL;
    if (!sign && !out->is_percent)
        return "a limit is on the change, not on the value, so it needs a sign or a %";
    if ((sign ? sign : 1) != out->sign)
        return "this would fail even without a change";
    return NULL;
}

etwperf_error *limit_parse(arena *memory, const char *text, limit *out) {
    const char *relation = text + strcspn(text, "<>");
    if (!*relation)
        return error_new(ETWPERF_ERROR_USAGE,
                         "--fail-if '%s' has no > or <; put it in quotes, or the shell takes them as a redirection",
                         text);
    *out = (limit){.text = text, .column = copy_trimmed(memory, text, relation), .sign = *relation == '>' ? 1 : -1};
    const char *size = copy_trimmed(memory, relation + 1, relation + strlen(relation));
    if (!out->column || !size)
        return error_no_memory();
    const char *fault = *out->column ? parse_size(size, out) : "a column must come first";
    if (!fault)
        return NULL;
    return error_new(ETWPERF_ERROR_USAGE,
                     "--fail-if '%s': %s; limits look like 'InstructionRetired>5%%', 'ipc<-3%%' or 'switches>+20'",
                     text, fault);
}

bool limit_is_passed(const limit *l, double old, double new, double noise) {
    double allowed = l->is_percent ? fabs(old) * l->size / 100 : l->size;
    double rounding = 1e-12 * fmax(fabs(old), fabs(new));
    return (new - old) * l->sign > allowed + noise + rounding;
}
