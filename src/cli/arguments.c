/* From a command's arguments to its options and operands. */
#include "cli/command.h"
#include "cli/each/each.h"

option_menu command_menu(const command *c) {
    option_menu menu = {0};
    option_menu_add(&menu, &c->menu);
    if (c->analysis) {
        option_menu_add(&menu, &c->analysis->menu);
        if (c->run == command_analyse)
            option_menu_add(&menu, &(option_menu){{each_options}});
        option_menu_add(&menu, &(option_menu){{output_options}});
    }
    return menu;
}

typedef struct {
    char *const *next;
    char *const *end;
    option_menu menu;
    options *options;
} argument_reader;

/* `attached` is what followed the option's name in the same argument, or NULL. */
static etwperf_error *take_value(argument_reader *reader, const option_spec *spec, const char *attached) {
    /* Another option is never a value, so that a forgotten one is noticed. */
    if (!attached && spec->kind != OPTION_FLAG && reader->next < reader->end && !text_starts_with(*reader->next, "--"))
        attached = *reader->next++;
    etwperf_error *error = options_set(reader->options, spec, attached);
    while (!error && spec->kind == OPTION_PATHS && reader->next < reader->end && **reader->next != '-')
        error = options_set(reader->options, spec, *reader->next++);
    return error;
}

static etwperf_error *take_long_option(argument_reader *reader, const char *text) {
    size_t size = strcspn(text, "=");
    const char *name = arena_copy(&reader->options->memory, text, size);
    const option_spec *spec = NULL;
    etwperf_error *error = name ? option_menu_find(&reader->menu, name, &spec) : error_no_memory();
    return spec ? take_value(reader, spec, text[size] ? text + size + 1 : NULL) : error;
}

static etwperf_error *take_letters(argument_reader *reader, const char *letters) {
    const option_spec *spec = NULL;
    etwperf_error *error = letters[1] ? option_menu_find(&reader->menu, letters, &spec) : NULL;
    error_free(error);
    if (spec)
        return error_new(ETWPERF_ERROR_USAGE, "there is no option -%s (did you mean --%s?)", letters, letters);
    for (const char *at = letters; *at; at++) {
        for (spec = option_menu_next(&reader->menu, NULL); spec && spec->letter != *at;)
            spec = option_menu_next(&reader->menu, spec);
        if (!spec)
            return error_new(ETWPERF_ERROR_USAGE, "there is no option -%s", letters);
        if (spec->kind != OPTION_FLAG)
            return take_value(reader, spec, at[1] ? at + 1 + (at[1] == '=') : NULL);
        error = options_set(reader->options, spec, NULL);
        if (error)
            return error;
    }
    return NULL;
}

etwperf_error *command_parse(const command *c, char *const *arguments, size_t count, invocation *call) {
    *call = (invocation){.command = c};
    argument_reader reader = {arguments, arguments + count, command_menu(c), &call->options};
    if (!array_reserve(&call->operands, count + 1))
        return error_no_memory();
    etwperf_error *error = NULL;
    for (bool takes_options = true; !error && reader.next < reader.end;) {
        const char *argument = *reader.next++;
        if (!takes_options || argument[0] != '-' || !argument[1]) {
            call->operands.items[call->operands.count++] = argument;
            takes_options = takes_options && !c->takes_workload;
        } else if (text_equal(argument, "--")) {
            takes_options = false;
        } else if (text_equal(argument, "--help") || text_equal(argument, "-h")) {
            call->wants_help = true;
            break;
        } else {
            error = argument[1] == '-' ? take_long_option(&reader, argument + 2) : take_letters(&reader, argument + 1);
        }
    }
    call->operands.items[call->operands.count] = NULL;
    return error;
}

void invocation_free(invocation *call) {
    options_free(&call->options);
    array_free(&call->operands);
}
