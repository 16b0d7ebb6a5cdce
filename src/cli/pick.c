/* The terminal's side of `record --pick`. It draws on standard error, so standard output gets only the command. */
#include "cli/console.h"
#include "cli/measuring.h"
#include "os/keyboard.h"
#include "record/plan/checklist.h"

#define ENTER_SCREEN "\x1b[?1049h\x1b[?25l"
#define LEAVE_SCREEN "\x1b[?25h\x1b[?1049l"

enum { USUAL_ROWS = 24, USUAL_COLUMNS = 80 };

/* What --count and --sample name is ticked at first. */
static etwperf_error *start_list(const source_list *sources, const options *o, checklist *list) {
    arena memory = {0};
    record_request request = {.count = joined_option(&memory, o, "count"),
                              .sample = joined_option(&memory, o, "sample")};
    bool has_choice = request.count || request.sample;
    record_plan plan = {0};
    etwperf_error *error =
        has_choice ? record_plan_make_checked(&request, (plan_context){.sources = sources}, &plan) : NULL;
    if (!error && !checklist_init(list, sources, &plan, !has_choice || options_have(o, "stacks")))
        error = error_no_memory();
    record_plan_free(&plan);
    arena_free(&memory);
    return error;
}

static checklist_state converse(checklist *list) {
    console_print(OS_STDERR, ENTER_SCREEN);
    checklist_state state = CHECKLIST_OPEN;
    while (state == CHECKLIST_OPEN) {
        unsigned rows = os_window_rows();
        unsigned columns = os_terminal_of(OS_STDERR).columns;
        buffer screen = {0};
        checklist_draw(list, rows ? rows : USUAL_ROWS, columns ? columns : USUAL_COLUMNS, &screen);
        console_print(OS_STDERR, "%s", buffer_text(&screen));
        buffer_free(&screen);
        state = checklist_press(list, os_keyboard_read());
    }
    console_print(OS_STDERR, LEAVE_SCREEN);
    return state;
}

static etwperf_error *store_choice(const checklist *list, source_use use, const option_menu *menu, options *o) {
    const char *name = use == USE_COUNT ? "count" : "sample";
    buffer value = {0};
    checklist_append_choice(list, use, &value);
    options_unset(o, name);
    etwperf_error *error = value.size ? options_set_named(o, menu, name, buffer_text(&value)) : NULL;
    buffer_free(&value);
    return error;
}

etwperf_error *pick_sources(const source_list *sources, const option_menu *menu, options *o, bool *is_done) {
    checklist list = {0};
    etwperf_error *error =
        os_terminal_of(OS_STDERR).takes_escapes
            ? start_list(sources, o, &list)
            : error_new(ETWPERF_ERROR_USAGE, "--pick needs a terminal; `etwperf list` shows the names "
                                             "that --count and --sample take");
    if (!error)
        error = error_wrap(os_keyboard_open(), "--pick needs a keyboard");
    if (!error) {
        *is_done = converse(&list) == CHECKLIST_DONE;
        os_keyboard_close();
        error = store_choice(&list, USE_COUNT, menu, o);
    }
    if (!error)
        error = store_choice(&list, USE_SAMPLE, menu, o);
    options_unset(o, "stacks");
    if (!error && list.stacks && options_have(o, "sample"))
        error = options_set_named(o, menu, "stacks", NULL);
    checklist_free(&list);
    return error;
}
