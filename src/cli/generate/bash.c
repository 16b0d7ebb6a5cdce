#include "cli/generate/generators.h"

static const char opening[] = //
    "# bash completion for etwperf, made by `etwperf generate bash`.\n"
    "_etwperf() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=\n"
    "    COMPREPLY=()\n"
    "    # What follows -- is a workload's. And bash makes three words of --name=value.\n"
    "    [[ \" ${COMP_WORDS[*]:1:COMP_CWORD-1} \" != *' -- '* ]] || return 0\n"
    "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    [[ $word != = ]] || word=\n"
    "    ((COMP_CWORD > 1)) || before=\n"
    "    case \"${COMP_WORDS[1]} $before\" in\n";

static const char closing[] = //
    "    *) return 0 ;;\n"
    "    esac\n"
    "    compopt +o default 2>/dev/null || true\n"
    "    local last=${word##*,} choice\n"
    "    for choice in $choices; do\n"
    "        [[ $choice != \"$last\"* ]] || COMPREPLY+=(\"${word%\"$last\"}$choice\")\n"
    "    done\n"
    "}\n"
    "complete -o default -F _etwperf etwperf\n";

/* Returning with no reply makes bash offer files. */
static void append_value_case(buffer *out, const command *c, const option_spec *option) {
    buffer_printf(out, "    '%s --%s'", c->name, option->name);
    if (option->letter)
        buffer_printf(out, " | '%s -%c'", c->name, option->letter);
    buffer words = {0};
    append_option_choices(&words, c, option);
    if (takes_path(option))
        buffer_append_text(out, ") return 0 ;;\n");
    else
        buffer_printf(out, ") choices='%s' ;;\n", buffer_text(&words));
    buffer_free(&words);
}

static void append_command_cases(buffer *out, const command *c) {
    option_menu menu = command_menu(c);
    buffer words = {0};
    append_operand_choices(&words, c);
    const char *files_first = words.size ? "" : "[[ $word == -* ]] || return 0; ";
    for (const option_spec *option = option_menu_next(&menu, NULL); option; option = option_menu_next(&menu, option)) {
        buffer_printf(&words, " --%s", option->name);
        if (option->kind != OPTION_FLAG)
            append_value_case(out, c, option);
    }
    buffer_printf(out, "    '%s '*) %schoices='%s --help' ;;\n", c->name, files_first, buffer_text(&words));
    buffer_free(&words);
}

void generate_bash(buffer *out) {
    buffer_append_text(out, opening);
    buffer_append_text(out, "    *' ' | 'help help') choices='");
    for (const command *const *c = commands; *c; c++)
        buffer_printf(out, "%s ", (*c)->name);
    buffer_append_text(out, "--help --version' ;;\n");
    for (const command *const *c = commands; *c; c++)
        append_command_cases(out, *c);
    buffer_append_text(out, closing);
}
