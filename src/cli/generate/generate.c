#include "cli/console.h"
#include "cli/generate/generators.h"

static const struct {
    const char *name;
    void (*write)(buffer *out);
} generators[] = {
    {"man", generate_man},
    {"bash", generate_bash},
    {"zsh", generate_zsh},
    {"powershell", generate_powershell},
    {"catalogue", generate_catalogue},
};

void append_option_choices(buffer *words, const command *c, const option_spec *option) {
    buffer listed = {0};
    help_append_choices(&listed, c, option);
    for (const char *at = buffer_text(&listed); *at; at++)
        if (*at != ',')
            buffer_append(words, at, 1);
    buffer_free(&listed);
}

void append_operand_choices(buffer *words, const command *c) {
    for (size_t i = 0; c == &generate_command && i < COUNT_OF(generators); i++)
        text_join(words, " ", generators[i].name);
}

void append_escaped(buffer *out, const char *text, const char *special, const char *escape) {
    for (; *text; text++) {
        if (strchr(special, *text))
            buffer_append_text(out, escape);
        buffer_append(out, text, 1);
    }
}

static etwperf_error *write_out(void (*generate)(buffer *out)) {
    sink out;
    etwperf_error *error = sink_open(NULL, &out);
    if (error)
        return error;
    generate(&out.pending);
    error = sink_commit(&out);
    sink_close(&out);
    return error;
}

static int run_generate(const invocation *call) {
    suggestion nearest = {.typed = call->operands.count == 1 ? call->operands.items[0] : ""};
    for (size_t i = 0; i < COUNT_OF(generators); i++) {
        if (text_equal_nocase(generators[i].name, nearest.typed))
            return console_fail(write_out(generators[i].write));
        suggestion_offer(&nearest, generators[i].name);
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
    .operands = "man|bash|zsh|powershell|catalogue",
    .description = "The Linux packages install the manual page and the completions for bash and zsh. With only the "
                   "executable, load them from your shell's start-up file. The catalogue is the tables of counter "
                   "names and metric formulas, in Markdown.",
    .examples =
        {
            {"generate powershell | Out-String | Invoke-Expression", "Completions, as a line for $PROFILE"},
            {"generate bash > ~/.local/share/bash-completion/completions/etwperf", "Completions for bash"},
            {"generate man | man -l -", "Read the manual"},
        },
    .run = run_generate,
};
