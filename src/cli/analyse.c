/* The commands that are analyses. They do their work through the library's public calls. */
#include "api/query.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/each/each.h"

static etwperf_error *analyse(const invocation *call, etwperf_query *q, text_list paths, result **out) {
    /* A bar would be drawn among the rows. */
    bool has_bar = !q->parsed.rows || q->to.out.path || !os_terminal_of(OS_STDOUT).is_terminal;
    progress bar = has_bar ? console_progress() : (progress){0};
    if (options_have(&call->options, "each"))
        return each_analyse(q, paths, bar, out);
    etwperf_input *input = NULL;
    etwperf_error *error = etwperf_input_open(paths.items, paths.count, command_show_progress, &bar, &input);
    error = error ? error : etwperf_run(input, &q, 1, command_show_progress, &bar);
    etwperf_input_close(input);
    return error ? error : etwperf_query_take_result(q, out);
}

int command_analyse_to(const invocation *call, const char *default_output) {
    const command *c = call->command;
    if (!call->operands.count)
        return console_fail(
            error_new(ETWPERF_ERROR_USAGE, "%s needs a file, as in: etwperf %s", c->name, c->examples[0].line));
    arena memory = {0};
    const char *const *assignments = command_library_options(call, &c->analysis->menu, default_output, &memory);
    text_list paths = {call->operands.items, call->operands.count};
    etwperf_query *q = NULL;
    result *r = NULL;
    etwperf_error *error = assignments ? etwperf_query_create(c->name, assignments, &q) : error_no_memory();
    if (q) {
        q->parsed.is_only_text = q->to.format == &text_format;
        error = analyse(call, q, paths, &r);
    }
    if (r)
        console_warnings(&r->warnings);
    bool is_incomplete = r && each_left_files_out(r);
    etwperf_result_free(r);
    etwperf_query_free(q);
    arena_free(&memory);
    return is_incomplete ? EXIT_BAD_INPUT : console_fail(error);
}

int command_analyse(const invocation *call) {
    return command_analyse_to(call, "-");
}
