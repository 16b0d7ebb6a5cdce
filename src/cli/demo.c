/* etwperf demo */
#include "simulate/demo/demo.h"

#include "cli/command.h"
#include "cli/console.h"
#include "output/html_page.h"

enum { MAX_WORDS = 10 };

typedef struct {
    const char *question;
    const char *command;
    const char *options[MAX_WORDS - 2];
    const char *lesson; /* It may be NULL. */
} demo_step;

static const demo_step steps[] = {
    {"What is in the trace?", "info", .options = {"--table", "trace"}},
    {"Who used the CPU, and how well? IPC is instructions per cycle.", "counters", .options = {NULL}},
    {"The encoder is the busiest. Which of its functions stalls?",
     "profile",
     {"--by", "function", "-p", "encoder", "--top", "6"},
     "fetch_reference_block takes the most time, and has the lowest IPC because it misses the cache."},
    {"Did any window hang?", "waits", .options = {"--table", "delays"}},
    {"The browser's main thread was blocked. What was that time spent on?",
     "waits",
     {"--tid", "CrBrowserMain", "--chain", "--during", "UI delay", "--top", "3"},
     "The browser was waiting for traysync.exe, which was hashing a whole file."},
};

static void print_command(char *const *words, size_t count) {
    buffer line = {0};
    for (size_t i = 0; i < count; i++) {
        const char *quote = strpbrk(words[i], " &()'") ? "\"" : "";
        buffer_printf(&line, " %s", quote);
        text_append_printable(&line, words[i]);
        buffer_append_text(&line, quote);
    }
    bool has_colour = os_terminal_has_colour(OS_STDOUT);
    console_print(OS_STDOUT, "%s$ etwperf%s%s\n\n", has_colour ? "\x1b[1m" : "", buffer_text(&line),
                  has_colour ? "\x1b[0m" : "");
    buffer_free(&line);
}

static int run_step(const demo_step *step, char *trace) {
    char *words[MAX_WORDS + 1] = {(char *)step->command, trace};
    size_t count = 2;
    for (; count < MAX_WORDS && step->options[count - 2]; count++)
        words[count] = (char *)step->options[count - 2];
    console_print(OS_STDOUT, "\n# %s\n", step->question);
    print_command(words, count);
    int status = command_line_run(words, count);
    if (status == EXIT_DONE && step->lesson)
        console_print(OS_STDOUT, "\n# %s\n", step->lesson);
    return status;
}

static int write_report(char *trace, arena *memory) {
    char *page = arena_printf(memory, "%.*sreport.html", (int)(text_file_name(trace) - trace), trace);
    if (!page)
        return console_fail(error_no_memory());
    return run_step(&(demo_step){"All of this and more, as one page for a browser.", "report", .options = {"-o", page}},
                    trace);
}

static int run_demo(const invocation *call) {
    if (call->operands.count > 1)
        return console_fail(error_new(ETWPERF_ERROR_USAGE, "demo takes one folder at most"));
    const char *folder = call->operands.count ? call->operands.items[0] : "etwperf-demo";
    arena memory = {0};
    char *trace = arena_printf(&memory, "%s%s/" DEMO_TRACE_NAME, *folder == '-' ? "./" : "", folder);
    if (!trace)
        return console_fail(error_no_memory());
    int status = console_fail(demo_write(folder));
    if (status == EXIT_DONE)
        console_print(OS_STDOUT, "This trace is simulated: its programs and figures are made up.\n");
    for (size_t i = 0; status == EXIT_DONE && i < COUNT_OF(steps); i++)
        status = run_step(&steps[i], trace);
    if (status == EXIT_DONE && html_bundled_page.before_title)
        status = write_report(trace, &memory);
    if (status == EXIT_DONE)
        console_print(OS_STDOUT,
                      "\n# The trace and its symbols stay in that folder. 'etwperf --help' shows what else to ask.\n");
    arena_free(&memory);
    return status;
}

const command demo_command = {
    .name = "demo",
    .summary = "Try etwperf on a simulated trace",
    .operands = "[FOLDER]",
    .description =
        "Writes a simulated trace and its symbols into FOLDER, by default etwperf-demo, and runs a few "
        "commands on it, then writes its report.html. The trace has counters, samples, stacks, wakeups and a hang, "
        "so every analysis works on it.",
    .examples = {{"demo", "Write etwperf-demo/demo.etl and look into it"}},
    .run = run_demo,
};
