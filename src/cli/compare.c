#include "compare/compare.h"
#include "cli/command.h"
#include "cli/console.h"
#include "etwperf/query.h"

static const option_spec side_options[] = {
    {"old", 0, OPTION_PATHS, "FILE...", "Repeated runs of the old side"},
    {"new", 0, OPTION_PATHS, "FILE...", "Repeated runs of the new side"},
    {0},
};

static etwperf_error *find_sides(const invocation *call, text_list sides[SIDE_COUNT]) {
    sides[SIDE_OLD] = options_list(&call->options, "old");
    sides[SIDE_NEW] = options_list(&call->options, "new");
    if (!call->operands.count && sides[SIDE_OLD].count && sides[SIDE_NEW].count)
        return NULL;
    if (call->operands.count != 2 || sides[SIDE_OLD].count || sides[SIDE_NEW].count)
        return error_new(ETWPERF_ERROR_USAGE, "compare needs two files, OLD NEW, or runs as --old A B C --new D E F");
    sides[SIDE_OLD] = (text_list){call->operands.items, 1};
    sides[SIDE_NEW] = (text_list){call->operands.items + 1, 1};
    return NULL;
}

static int run(const invocation *call) {
    text_list sides[SIDE_COUNT];
    etwperf_error *error = find_sides(call, sides);
    arena memory = {0};
    const char *const *assignments =
        command_library_options(call, &(option_menu){{compare_options, COMMON_OPTIONS, EVENT_OPTIONS}}, "-", &memory);
    error = error ? error : memory_check();
    progress bar = console_progress();
    result *r = NULL;
    etwperf_gate gate = ETWPERF_GATE_PASSED;
    if (!error)
        error = etwperf_compare(sides[SIDE_OLD].items, sides[SIDE_OLD].count, sides[SIDE_NEW].items,
                                sides[SIDE_NEW].count, assignments, command_show_progress, &bar, &r, &gate);
    if (r)
        console_warnings(&r->warnings);
    etwperf_result_free(r);
    arena_free(&memory);
    if (error || gate == ETWPERF_GATE_PASSED)
        return console_fail(error);
    console_note(gate == ETWPERF_GATE_FAILED ? "the gate failed" : "the gate could not be measured");
    return gate == ETWPERF_GATE_FAILED ? EXIT_GATE_FAILED : EXIT_BAD_INPUT;
}

const command compare_command = {
    .name = "compare",
    .summary = "What changed between two runs, and a gate for CI",
    .operands = "OLD NEW",
    .description =
        "Each side is a trace, a WindowsPerf file, or JSON saved by counters, profile, wakeups, stat or the region "
        "API. "
        "Rows are matched by name, and each change is set against its noise. Exits with 1 if a limit of --fail-if is "
        "passed, and with 3 if one could not be measured.",
    .examples = {{"compare old.etl new.etl", "What changed, per process"},
                 {"compare old.json new.json --fail-if \"instructions>5%\" --fail-if \"ipc<-3%\"", "A gate"},
                 {"compare --old a.etl b.etl c.etl --new d.etl e.etl f.etl --by function", "Repeated runs"},
                 {"compare old.etl new.etl --analysis wakeups --fail-if \"wakeups_per_s>+20\" --format markdown",
                  "A table for a pull request"}},
    .menu = {{side_options, compare_options, COMMON_OPTIONS, EVENT_OPTIONS, output_options}},
    .run = run,
};
