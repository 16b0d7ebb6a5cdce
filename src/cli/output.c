/* How a command's options, progress and result pass to and from the library. */
#include "cli/command.h"
#include "cli/console.h"

const char *const *command_library_options(const invocation *call, const option_menu *menu, const char *default_output,
                                           arena *memory) {
    option_menu known = *menu;
    option_menu_add(&known, &(option_menu){{output_options}});
    ARRAY(const char *) list = {0};
    (void)array_push(&list, arena_printf(memory, "output=%s", default_output));
    for (const option_spec *spec = NULL; (spec = option_menu_next(&known, spec)) != NULL;) {
        text_list values = options_list(&call->options, spec->name);
        if (spec->kind == OPTION_FLAG && options_have(&call->options, spec->name))
            (void)array_push(&list, spec->name);
        for (size_t i = 0; i < values.count; i++)
            (void)array_push(&list, arena_printf(memory, "%s=%s", spec->name, values.items[i]));
    }
    const char *const *copy =
        array_push(&list, NULL) ? arena_copy(memory, (void *)list.items, list.count * sizeof *list.items) : NULL;
    array_free(&list);
    return memory_failed() ? NULL : copy;
}

int command_show_progress(void *bar, const char *activity, uint64_t done, uint64_t total) {
    if (text_equal(activity, "Writing"))
        console_clear_progress();
    else
        progress_report(bar, activity, done, total);
    return 0;
}

etwperf_error *command_open_output(const invocation *call, destination *to) {
    const char *path = options_text(&call->options, "output", NULL);
    etwperf_error *error = destination_choose(&call->options, path, &text_format, to);
    return error ? error : destination_open(to, path);
}

etwperf_error *command_write_result(const invocation *call, destination *to, result *r) {
    buffer subject = {0};
    for (size_t i = 0; i < call->operands.count; i++)
        text_join(&subject, call->command->takes_workload ? " " : ", ", text_file_name(call->operands.items[i]));
    r->origin.subject = arena_strdup(&r->memory, buffer_text(&subject));
    buffer_free(&subject);
    origin_set_selection(&r->origin, &r->memory, &call->options);
    console_clear_progress();
    etwperf_error *error = destination_write(to, r);
    console_warnings(&r->warnings);
    return error;
}
