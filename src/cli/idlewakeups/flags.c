#include "cli/idlewakeups/flags.h"

#include "base/number.h"

/* An OPTION_FLAG that has a `value_name` takes True or False. Brackets around the name make that optional. */
typedef struct {
    option_spec spec;
    const char *default_value;
} flag;

#define SWITCH(name, letter, help) \
    { {name, letter, OPTION_FLAG, NULL, help}, NULL }

static const flag flags[] = {
    {{"outputFileName", 'o', OPTION_TEXT, "FILE", "The gzipped pprof profile to write"}, "profile.pb.gz"},
    {{"processFilter", 'p', OPTION_TEXT, "LIST", "Names of woken processes, with commas between, or * for all"},
     "chrome.exe"},
    {{"timeStart", 0, OPTION_REAL, "SECONDS", "Leave out what comes before this time"}, NULL},
    {{"timeEnd", 0, OPTION_REAL, "SECONDS", "Leave out what comes after this time"}, NULL},
    SWITCH("includeInlinedFunctions", 0, "Give inlined functions frames of their own"),
    {{"stripSourceFileNamePrefix", 0, OPTION_TEXT, "REGEX", "What to delete from source paths"},
     "^c:/b/s/w/ir/cache/builder/"},
    SWITCH("includeProcessIds", 0, "Show ids in the frames of processes"),
    SWITCH("includeProcessAndThreadIds", 0, "Show ids in the frames of processes and threads"),
    SWITCH("includeWokenThreadIdsForWakers", 0, "Root each waker's stack in the thread that it woke"),
    {{"splitChromeProcesses", 0, OPTION_FLAG, "[True|False]", "Show the type of each Chromium process"}, "True"},
    SWITCH("noSplitChromeProcesses", 0, "The same as --splitChromeProcesses False"),
    {{"loadSymbols", 0, OPTION_FLAG, "True|False", "Name functions, by _NT_SYMBOL_PATH"}, "True"},
    SWITCH("loadFromSymCache", 0, "Use only the symbols in etwperf's cache, and never the network"),
    {{"exportToPprof", 0, OPTION_FLAG, "True|False", "Write the profile"}, "True"},
    {{"pprofComment", 0, OPTION_TEXT, "TEXT", "One more comment for the profile"}, NULL},
    SWITCH("writeSummary", 's', "Print the four summary tables"),
    SWITCH("writeIdleWakers", 0, "Print the waker processes of idle wakeups alone"),
    SWITCH("tabbed", 't', "Put tabs between the summary's columns"),
    SWITCH("verboseOutput", 'v', "Show progress, the profile's size and the time taken"),
    SWITCH("listProcesses", 0, "Only list the names of the trace's processes"),
    SWITCH("help", 0, "Show this text"),
    SWITCH("version", 0, "Show the version"),
};

typedef struct {
    char *const *arguments;
    size_t count;
    size_t next;
    const char *values[COUNT_OF(flags)]; /* NULL if not given. */
    size_t given_count;
} parser;

static bool is_flag(const char *argument) {
    return argument[0] == '-' && argument[1] && !is_digit(argument[1]);
}

static bool is_boolean(const char *text) {
    return text_equal_nocase(text, "True") || text_equal_nocase(text, "False");
}

/* `attached` is the value that came in the flag's own argument, or NULL. */
static etwperf_error *take_flag(parser *p, const flag *f, const char *attached) {
    const char *name = f->spec.name;
    const char **value = &p->values[f - flags];
    if (*value)
        return error_new(ETWPERF_ERROR_USAGE, "--%s is given twice", name);
    if (attached && !f->spec.value_name)
        return error_new(ETWPERF_ERROR_USAGE, "--%s takes no value", name);
    p->given_count++;

    const char *following = p->next < p->count && !is_flag(p->arguments[p->next]) ? p->arguments[p->next] : NULL;
    if (attached)
        *value = attached;
    else if (!f->spec.value_name || (*f->spec.value_name == '[' && !(following && is_boolean(following))))
        *value = "True";
    else if (following)
        *value = p->arguments[p->next++];
    else
        return error_new(ETWPERF_ERROR_USAGE, "--%s needs a value: %s", name, f->spec.value_name);
    return NULL;
}

static etwperf_error *take_long(parser *p, const char *text) {
    size_t length = strcspn(text, "=");
    suggestion nearest = {.typed = text};
    for (const flag *f = flags; f < flags + COUNT_OF(flags); f++) {
        if (strlen(f->spec.name) == length && strncmp(f->spec.name, text, length) == 0)
            return take_flag(p, f, text[length] ? text + length + 1 : NULL);
        suggestion_offer(&nearest, f->spec.name);
    }
    buffer hint = {0};
    suggestion_append(&hint, &nearest);
    etwperf_error *error = error_new(ETWPERF_ERROR_USAGE, "unknown flag --%s%s", text, buffer_text(&hint));
    buffer_free(&hint);
    return error;
}

/* The letters are switches, then perhaps one flag with a value: -stv, -sp dwm.exe, -pdwm.exe */
static etwperf_error *take_letters(parser *p, const char *letters) {
    for (const char *at = letters; *at; at++) {
        const flag *f = flags;
        while (f < flags + COUNT_OF(flags) && f->spec.letter != *at)
            f++;
        if (f == flags + COUNT_OF(flags))
            return error_new(ETWPERF_ERROR_USAGE, "unknown flag -%s", letters);
        if (f->spec.value_name)
            return take_flag(p, f, at[1] ? at + 1 : NULL);
        etwperf_error *error = take_flag(p, f, NULL);
        if (error)
            return error;
    }
    return NULL;
}

/* The original takes a time before the trace's start, which selects the same as the start does. */
static etwperf_error *set_seconds(options *o, const flag *f, const char *value) {
    const char *digits = value + (*value == '-' || *value == '+');
    const char *end = digits;
    double seconds;
    if (!number_scan_real(&end, &seconds) || *end)
        return error_new(ETWPERF_ERROR_USAGE, "--%s needs seconds, such as 1.5, not '%s'", f->spec.name, value);
    return options_set(o, &f->spec, *value == '-' ? "0" : digits);
}

static etwperf_error *set_flag(options *o, const flag *f, const char *value) {
    if (f->spec.kind == OPTION_TEXT)
        return options_set(o, &f->spec, value);
    if (f->spec.kind == OPTION_REAL)
        return set_seconds(o, f, value);
    if (!is_boolean(value))
        return error_new(ETWPERF_ERROR_USAGE, "--%s needs True or False, not '%s'", f->spec.name, value);
    return text_equal_nocase(value, "True") ? options_set(o, &f->spec, NULL) : NULL;
}

static etwperf_error *check_together(const parser *p, const options *o, const char *trace_path) {
    if (options_have(o, "help") || options_have(o, "version"))
        return NULL;
    if (!trace_path)
        return error_new(ETWPERF_ERROR_USAGE, "name the .etl file to read; --help lists the flags");
    if (options_have(o, "listProcesses") && p->given_count > 1)
        return error_new(ETWPERF_ERROR_USAGE, "--listProcesses goes with no other flag");
    if (options_have(o, "timeEnd") && options_real(o, "timeEnd", 0) < options_real(o, "timeStart", 0))
        return error_new(ETWPERF_ERROR_USAGE, "--timeEnd is before --timeStart");
    return NULL;
}

etwperf_error *flags_parse(char *const *arguments, size_t count, options *o, const char **trace_path) {
    parser p = {.arguments = arguments, .count = count};
    etwperf_error *error = NULL;
    *trace_path = NULL;
    while (!error && p.next < count) {
        const char *argument = arguments[p.next++];
        if (is_flag(argument))
            error = argument[1] == '-' ? take_long(&p, argument + 2) : take_letters(&p, argument + 1);
        else if (*trace_path)
            error = error_new(ETWPERF_ERROR_USAGE, "'%s' and '%s' both stand where the one trace should", *trace_path,
                              argument);
        else
            *trace_path = argument;
    }
    for (size_t i = 0; !error && i < COUNT_OF(flags); i++) {
        const char *value = p.values[i] ? p.values[i] : flags[i].default_value;
        if (value)
            error = set_flag(o, &flags[i], value);
    }
    return error ? error : check_together(&p, o, *trace_path);
}

void flags_append_help(buffer *out) {
    buffer_append_text(out, "Usage: IdleWakeups [FLAG...] TRACE.etl\n\n"
                            "Finds the threads that wake idle CPUs, and writes their stacks and those of their wakers\n"
                            "as a pprof profile. `etwperf wakeups` has more tables and formats.\n\n");
    for (const flag *f = flags; f < flags + COUNT_OF(flags); f++) {
        buffer_append_text(out, "  ");
        if (f->spec.letter)
            buffer_printf(out, "-%c, ", f->spec.letter);
        buffer_printf(out, "--%s", f->spec.name);
        if (f->spec.value_name)
            buffer_printf(out, " %s", f->spec.value_name);
        buffer_printf(out, "\n      %s", f->spec.help);
        if (f->default_value)
            buffer_printf(out, " (default: %s)", f->default_value);
        buffer_append_text(out, "\n");
    }
    buffer_append_text(out, "\nWith _NT_SYMBOL_PATH unset, symbols come from Microsoft's server.\n"
                            "_NT_SYMCACHE_PATH moves the cache of downloaded symbols.\n");
}
