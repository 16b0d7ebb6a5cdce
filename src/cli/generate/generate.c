#include "cli/console.h"
#include "cli/generate/generators.h"

const generator generators[] = {
    {"man", generate_man}, {"bash", generate_bash}, {"zsh", generate_zsh}, {"powershell", generate_powershell}, {0},
};

void append_escaped(buffer *out, const char *text, const char *special, const char *escape) {
    for (; *text; text++) {
        if (strchr(special, *text))
            buffer_append_text(out, escape);
        buffer_append(out, text, 1);
    }
}

static etwperf_error *write_out(const generator *g) {
    sink out;
    etwperf_error *error = sink_open(NULL, &out);
    if (error)
        return error;
    g->write(&out.pending);
    error = sink_commit(&out);
    sink_close(&out);
    return error;
}

static int run_generate(const invocation *call) {
    suggestion nearest = {.typed = call->operands.count == 1 ? call->operands.items[0] : ""};
    for (const generator *g = generators; g->name; g++) {
        if (text_equal_nocase(g->name, nearest.typed))
            return console_fail(write_out(g));
        suggestion_offer(&nearest, g->name);
    }
    buffer choices = {0};
    append_operand_choices(&choices, call->command);
    suggestion_append(&choices, &nearest);
    etwperf_error *error = error_new(ETWPERF_ERROR_USAGE, "generate takes one of: %s", buffer_text(&choices));
    buffer_free(&choices);
    return console_fail(error);
}

const command generate_command = {
    .name = "generate",
    .summary = "Print the manual page, or completions for a shell",
    .operands = "man|bash|zsh|powershell",
    .description = "The Linux packages install the manual page and the completions for bash and zsh. With only the "
                   "executable, load them from your shell's start-up file.",
    .examples =
        {
            {"generate powershell | Out-String | Invoke-Expression", "Completions, as a line for $PROFILE"},
            {"generate bash > ~/.local/share/bash-completion/completions/etwperf", "Completions for bash"},
            {"generate man | man -l -", "Read the manual"},
        },
    .run = run_generate,
};
