/* IdleWakeups: the command line and output of Google's tool of that name, in front of the wakeups analysis. */
#include "cli/command.h"
#include "cli/console.h"
#include "cli/idlewakeups/analyses.h"
#include "cli/idlewakeups/flags.h"
#include "os/system.h"
#include "query/runner.h"

static etwperf_error *print_text(const char *text) {
    return error_wrap(os_file_write(os_file_standard(OS_STDOUT), text, strlen(text)), "standard output");
}

/* Shows the result's warnings and text. `*out` is the caller's to free. */
static etwperf_error *analyse(const query *q, const char *trace_path, result **out) {
    etwperf_error *error = run_query(q, (text_list){&trace_path, 1}, console_progress(), out);
    console_clear_progress();
    if (error)
        return error;
    console_warnings(&(*out)->warnings);
    for (size_t i = 0; !error && i < (*out)->notes.count; i++)
        error = print_text((*out)->notes.items[i]);
    return error;
}

static etwperf_error *list_processes(const char *trace_path) {
    result *r = NULL;
    etwperf_error *error = analyse(&(query){.kind = &process_names_analysis}, trace_path, &r);
    result_destroy(r);
    return error;
}

static etwperf_error *write_profile(const result *r, const char *path, bool is_verbose, sink *out) {
    etwperf_error *error = output_write(&pprof_format, r, &(output_settings){0}, out);
    if (!error)
        error = sink_commit(out);
    if (!error && is_verbose)
        console_print(OS_STDOUT, "Wrote %llu bytes to %s\n\n", (unsigned long long)out->bytes_written, path);
    return error;
}

static etwperf_error *open_profile(const char *path, const char *trace_path, sink *out) {
    if (os_same_file(path, trace_path))
        return error_new(ETWPERF_ERROR_USAGE, "-o %s would replace the trace", path);
    return sink_open(path, out);
}

static etwperf_error *find_wakeups(options *o, const char *trace_path) {
    double start_s = os_monotonic_s();
    bool is_verbose = options_have(o, "verboseOutput");
    bool exports = options_have(o, "exportToPprof");
    const char *path = options_text(o, "outputFileName", NULL);
    symbol_choice symbols = symbol_choice_of(&o->memory, o, os_environment(&o->memory, "_NT_SYMBOL_PATH"),
                                             os_environment(&o->memory, "_NT_SYMCACHE_PATH"));
    sink out = {0};
    query q;
    result *r = NULL;
    /* Without memory, a path that is set could pass for one that is not. */
    etwperf_error *error = memory_failed() ? error_no_memory() : compatible_query(o, trace_path, &symbols, &q);
    if (!error && exports)
        error = open_profile(path, trace_path, &out);
    if (!error) {
        if (symbols.notice)
            console_note("%s", symbols.notice);
        if (is_verbose)
            console_note("reading %s", trace_path);
        if (is_verbose && symbols.symbol_path)
            console_note("looking for symbols in %s", symbols.symbol_path);
        error = analyse(&q, trace_path, &r);
    }
    if (!error && exports)
        error = write_profile(r, path, is_verbose, &out);
    if (!error && is_verbose)
        console_print(OS_STDOUT, "Execution time: %lld ms\n\n", llround((os_monotonic_s() - start_s) * 1000));
    result_destroy(r);
    sink_close(&out);
    return error;
}

/* The original prints both on standard error. */
static void show_help(bool is_version_only) {
    buffer text = {0};
    if (!is_version_only) {
        buffer_append_text(&text, "\n");
        flags_append_help(&text);
    }
    console_print(OS_STDERR, "IdleWakeups " ETWPERF_VERSION " (etwperf)\n%s", buffer_text(&text));
    buffer_free(&text);
}

/* Scripts look for the original's words. */
static int fail(etwperf_error *error, const char *trace_path) {
    if (!error || error->code != ETWPERF_ERROR_NOT_FOUND || !text_starts_with(error->message, trace_path))
        return console_fail(error);
    buffer path = {0};
    text_append_printable(&path, trace_path);
    console_print(OS_STDERR, "ERROR: File %s does not exist.\n", buffer_text(&path));
    buffer_free(&path);
    error_free(error);
    return EXIT_BAD_INPUT;
}

static int run(char *const *arguments, size_t count, options *o) {
    const char *trace_path;
    etwperf_error *error = flags_parse(arguments, count, o, &trace_path);
    if (error)
        return console_fail(error);
    if (options_have(o, "help") || options_have(o, "version")) {
        show_help(!options_have(o, "help"));
        return EXIT_DONE;
    }
    return fail(options_have(o, "listProcesses") ? list_processes(trace_path) : find_wakeups(o, trace_path),
                trace_path);
}

int main(int argc, char **argv) {
    console_set_program("IdleWakeups");
    arena memory = {0};
    options o = {0};
    char **arguments = os_arguments(&memory, &argc, argv);
    int status = arguments ? run(arguments + 1, argc > 0 ? (size_t)argc - 1 : 0, &o) : console_fail(error_no_memory());
    options_free(&o);
    arena_free(&memory);
    return status;
}
