/* The manual page, the shells' completions and the docs' catalogue, all made from the program's own tables. */
#ifndef CLI_GENERATE_GENERATORS_H
#define CLI_GENERATE_GENERATORS_H

#include "cli/command.h"

void generate_man(buffer *out);
void generate_bash(buffer *out);
void generate_zsh(buffer *out);
void generate_powershell(buffer *out);
void generate_catalogue(buffer *out);

/* Append the words that an option's value, or a command's operand, is chosen from, with spaces between. They append
 * nothing where it is free. `words` starts empty. */
void append_option_choices(buffer *words, const command *c, const option_spec *option);
void append_operand_choices(buffer *words, const command *c);

static inline bool takes_path(const option_spec *option) {
    return option->kind == OPTION_PATH || option->kind == OPTION_PATHS;
}

/* Appends `text` with `escape` before each of the `special` characters. */
void append_escaped(buffer *out, const char *text, const char *special, const char *escape);

#endif
