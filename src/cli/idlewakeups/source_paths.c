/* Carries out --stripSourceFileNamePrefix. */
#include "cli/idlewakeups/analyses.h"

#include <pcre2.h>

static etwperf_error *pattern_error(const char *pattern, int code) {
    PCRE2_UCHAR reason[256];
    pcre2_get_error_message(code, reason, sizeof reason);
    return error_new(ETWPERF_ERROR_USAGE, "--stripSourceFileNamePrefix '%s': %s", pattern, (const char *)reason);
}

static etwperf_error *compile(const char *pattern, pcre2_code **out) {
    int code;
    PCRE2_SIZE offset;
    /* As in .NET, classes such as \w take in all of Unicode, and \uXXXX is a character. */
    uint32_t syntax = PCRE2_CASELESS | PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF | PCRE2_ALT_BSUX;
    *out = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, syntax, &code, &offset, NULL);
    return *out ? NULL : pattern_error(pattern, code);
}

etwperf_error *source_paths_check(const char *pattern) {
    pcre2_code *regex;
    etwperf_error *error = compile(pattern, &regex);
    pcre2_code_free(regex);
    return error;
}

typedef struct {
    stack_profile *profile;
    const char *pattern;
    pcre2_code *regex;
    dict stripped; /* From a path to what is left of it. */
    buffer scratch;
} stripper;

static etwperf_error *strip_path(stripper *s, const char **path) {
    size_t length = strlen(*path);
    const char **known = (const char **)dict_put_value(&s->stripped, *path, length);
    buffer_truncate(&s->scratch, 0);
    uint8_t *slashed = known ? buffer_extend(&s->scratch, 2 * length + 1) : NULL;
    if (!slashed)
        return error_no_memory();
    if (!*known) {
        for (size_t i = 0; i < length; i++)
            slashed[i] = (*path)[i] == '\\' ? '/' : (uint8_t)(*path)[i];
        uint8_t *rest = slashed + length;
        PCRE2_SIZE room = length + 1;
        int status = pcre2_substitute(s->regex, slashed, length, 0, PCRE2_SUBSTITUTE_GLOBAL, NULL, NULL,
                                      (PCRE2_SPTR) "", 0, rest, &room);
        if (status < 0)
            return pattern_error(s->pattern, status);
        *known = stack_profile_intern(s->profile, (const char *)rest);
    }
    *path = *known;
    return NULL;
}

static etwperf_error *strip_location(stripper *s, profile_location *l) {
    profile_line *lines = arena_copy(&s->profile->memory, l->lines, l->line_count * sizeof *lines);
    if (!lines)
        return error_no_memory();
    l->lines = lines;
    etwperf_error *error = NULL;
    for (size_t i = 0; !error && i < l->line_count; i++)
        if (lines[i].file)
            error = strip_path(s, &lines[i].file);
    return error;
}

etwperf_error *source_paths_strip(stack_profile *p, const char *pattern) {
    stripper s = {.profile = p, .pattern = pattern, .stripped = {.value_size = sizeof(const char *)}};
    etwperf_error *error = compile(pattern, &s.regex);
    for (size_t i = 0; !error && i < p->locations.count; i++)
        if (p->locations.items[i].is_named)
            error = strip_location(&s, &p->locations.items[i]);
    pcre2_code_free(s.regex);
    dict_free(&s.stripped);
    buffer_free(&s.scratch);
    return error;
}
