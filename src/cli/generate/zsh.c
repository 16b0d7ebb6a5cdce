#include "cli/generate/generators.h"

/* Inside single quotes, for _arguments or _describe. */
static void append_description(buffer *out, const char *text) {
    buffer escaped = {0};
    append_escaped(&escaped, text, "\\[]:", "\\");
    append_escaped(out, buffer_text(&escaped), "'", "'\\'");
    buffer_free(&escaped);
}

static void append_value(buffer *out, const command *c, const option_spec *option) {
    buffer words = {0};
    append_option_choices(&words, c, option);
    buffer_append_text(out, ":");
    append_description(out, option->value_name);
    if (!words.size)
        buffer_append_text(out, takes_path(option) ? ":_files" : ": ");
    else if (option->kind == OPTION_LIST)
        buffer_printf(out, ":_values -s , %s %s", option->name, buffer_text(&words));
    else
        buffer_printf(out, ":(%s)", buffer_text(&words));
    buffer_free(&words);
}

static void append_option(buffer *out, const command *c, const option_spec *option) {
    bool has_value = option->kind != OPTION_FLAG;
    buffer_append_text(out, option->kind == OPTION_LIST || option->kind == OPTION_REPEATED ? "      '*'" : "      ");
    if (option->letter)
        buffer_printf(out, "{-%c,--%s%s}'[", option->letter, option->name, has_value ? "=" : "");
    else
        buffer_printf(out, "--%s%s'[", option->name, has_value ? "=" : "");
    append_description(out, option->help);
    buffer_append_text(out, "]");
    if (has_value)
        append_value(out, c, option);
    buffer_append_text(out, "' \\\n");
}

static void append_command_case(buffer *out, const command *c) {
    buffer_printf(out, "  %s)\n    _arguments -S '--help[Show the options and examples]' \\\n", c->name);
    option_menu menu = command_menu(c);
    for (const option_spec *option = option_menu_next(&menu, NULL); option; option = option_menu_next(&menu, option))
        append_option(out, c, option);
    buffer words = {0};
    append_operand_choices(&words, c);
    if (words.size)
        buffer_printf(out, "      ':kind:(%s)' ;;\n", buffer_text(&words));
    else
        buffer_printf(out, "      '%s' ;;\n", c->takes_workload ? "*::workload:_normal" : "*:file:_files");
    buffer_free(&words);
}

void generate_zsh(buffer *out) {
    buffer_append_text(out, "#compdef etwperf\n"
                            "# zsh completion for etwperf, made by `etwperf generate zsh`.\n"
                            "_etwperf() {\n"
                            "  local -a subcommands=(\n");
    for (const command *const *c = commands; *c; c++) {
        buffer_printf(out, "    '%s:", (*c)->name);
        append_description(out, (*c)->summary);
        buffer_append_text(out, "'\n");
    }
    buffer_append_text(out, "  )\n"
                            "  if (( CURRENT == 2 )) || [[ $words[2] == help ]]; then\n"
                            "    _describe command subcommands\n"
                            "    return\n"
                            "  fi\n"
                            "  shift words\n"
                            "  (( CURRENT-- ))\n"
                            "  case $words[1] in\n");
    for (const command *const *c = commands; *c; c++)
        append_command_case(out, *c);
    buffer_append_text(out,
                       "  esac\n"
                       "}\n"
                       "# It may be loaded from $fpath, or sourced.\n"
                       "if [[ $funcstack[1] == _etwperf ]]; then _etwperf \"$@\"; else compdef _etwperf etwperf; fi\n");
}
