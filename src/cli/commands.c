/* The table of commands, and the way from a command line to one of them. */
#include "analysis/registry.h"
#include "cli/command.h"
#include "cli/console.h"

static const command *const other_commands[] = {
    &compare_command, &demo_command, &list_command, &doctor_command, &stat_command, &record_command, &generate_command,
};

const command *commands[ANALYSIS_COUNT + COUNT_OF(other_commands) + 1];

static void list_commands(void) {
    static command of_analyses[ANALYSIS_COUNT];
    for (size_t i = 0; i < ANALYSIS_COUNT; i++) {
        const analysis_kind *kind = analyses[i];
        command *c = &of_analyses[i];
        *c = kind == report_command.analysis ? report_command : (command){.analysis = kind, .run = command_analyse};
        c->name = kind->name;
        c->summary = kind->summary;
        c->operands = "FILE...";
        c->description = kind->description;
        memcpy(c->examples, kind->examples, sizeof c->examples);
        commands[i] = c;
    }
    memcpy((void *)(commands + ANALYSIS_COUNT), (const void *)other_commands, sizeof other_commands);
}

static etwperf_error *find_command(const char *name, const command **out) {
    suggestion nearest = {.typed = name};
    for (const command *const *c = commands; *c; c++) {
        *out = *c;
        if (text_equal((*c)->name, name))
            return NULL;
        suggestion_offer(&nearest, (*c)->name);
    }
    *out = NULL;
    if (nearest.best)
        return error_new(ETWPERF_ERROR_USAGE, "there is no command '%s' (did you mean '%s'?)", name, nearest.best);
    if (strchr(name, '.'))
        return error_new(ETWPERF_ERROR_USAGE, "a command comes first, as in: etwperf info %s", name);
    return error_new(ETWPERF_ERROR_USAGE, "there is no command '%s'. `etwperf --help` lists them", name);
}

static int run_command(const command *c, char *const *arguments, size_t count) {
    invocation call;
    etwperf_error *error = command_parse(c, arguments, count, &call);
    int status = EXIT_DONE;
    if (error)
        status = console_fail(error_wrap(error, "%s", c->name));
    else if (call.wants_help)
        help_show_command(c);
    else
        status = c->run(&call);
    if (status == EXIT_DONE)
        status = console_fail(memory_check());
    console_clear_progress();
    invocation_free(&call);
    return status;
}

int command_line_run(char *const *arguments, size_t count) {
    list_commands();
    if (!count) {
        help_show_overview(OS_STDERR);
        return EXIT_USAGE;
    }
    const char *first = arguments[0];
    if (text_equal(first, "--version") || text_equal(first, "-V") || text_equal(first, "version")) {
        console_print(OS_STDOUT, "etwperf %s\n", ETWPERF_VERSION);
        return EXIT_DONE;
    }
    bool wants_help =
        text_equal(first, "--help") || text_equal(first, "-h") || text_equal(first, "help") || text_equal(first, "/?");
    if (wants_help && count == 1) {
        help_show_overview(OS_STDOUT);
        return EXIT_DONE;
    }
    const command *c;
    etwperf_error *error = find_command(arguments[wants_help], &c);
    if (!c)
        return console_fail(error);
    if (wants_help)
        help_show_command(c);
    return wants_help ? EXIT_DONE : run_command(c, arguments + 1, count - 1);
}
