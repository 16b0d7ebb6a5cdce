#include "analysis/registry.h"
#include "cli/command.h"
#include "cli/console.h"
#include "compare/compare.h"
#include "output/text_grid.h"

enum { LABEL_WIDTH = 26, WIDEST = 100 };

typedef struct {
    buffer text;
    output_settings settings;
    os_stream stream;
} page;

static page page_on(os_stream stream) {
    unsigned columns = os_terminal_of(stream).columns;
    return (page){.settings = {.columns = columns > 2 * LABEL_WIDTH ? MIN_OF(columns, WIDEST) : WIDEST,
                               .has_colour = os_terminal_has_colour(stream)},
                  .stream = stream};
}

static void add_heading(page *p, const char *heading) {
    buffer_append_u8(&p->text, '\n');
    text_write_paragraph(heading, TEXT_BOLD, &p->settings, &p->text);
}

/* The meaning stands beside its label, or under one that is too long. */
static void add_item(page *p, const char *label, size_t label_width, const char *meaning) {
    size_t used = 2 + strlen(label);
    buffer_printf(&p->text, "  %s%s", label, used + 2 > label_width ? "\n" : "");
    used = used + 2 > label_width ? 0 : used;
    buffer lines = {0};
    text_write_paragraph(meaning, "", &(output_settings){.columns = p->settings.columns - (unsigned)label_width},
                         &lines);
    for (const char *line = buffer_text(&lines); *line; used = 0) {
        size_t size = strcspn(line, "\n") + 1;
        buffer_fill(&p->text, ' ', label_width - used);
        buffer_append(&p->text, line, size);
        line += size;
    }
    buffer_free(&lines);
}

static void add_example(page *p, const help_example *example) {
    buffer line = {0};
    buffer_printf(&line, "etwperf %s", example->line);
    add_item(p, buffer_text(&line), 6, example->meaning);
    buffer_free(&line);
}

static void show(page *p) {
    console_print(p->stream, "%s", buffer_text(&p->text));
    buffer_free(&p->text);
}

void help_show_overview(os_stream stream) {
    page p = page_on(stream);
    buffer_append_text(&p.text, "etwperf: perf for Windows traces\n\nUsage: etwperf COMMAND [OPTIONS] FILE...\n");
    add_heading(&p, "Commands");
    for (const command *const *c = commands; *c; c++)
        add_item(&p, (*c)->name, 15, (*c)->summary);
    add_heading(&p, "Examples");
    add_example(&p, &(help_example){"demo", "See what it does, on a simulated trace"});
    add_example(&p, &counters_analysis.examples[0]);
    add_example(&p, &profile_analysis.examples[0]);
    buffer_append_text(&p.text, "\n`etwperf COMMAND --help` gives a command's options and examples.\n");
    show(&p);
}

void help_append_choices(buffer *out, const command *c, const option_spec *spec) {
    for (row_key key = 0; spec == key_options && c->analysis && key < KEY_COUNT; key++)
        if (c->analysis->allowed_keys & KEY_BIT(key))
            text_join(out, ", ", key_name(key));
    if (spec == compare_options)
        compare_append_analyses(out);
    unsigned shapes = c->analysis ? c->analysis->shapes : WANT_TABLES;
    for (const output_format *const *format = output_formats; spec == output_options && *format; format++)
        if (*format == &trace_event_format ? c->analysis != NULL
            : shapes ? (*format)->shows_tables || ((*format)->shows_stacks && shapes & WANT_STACKS)
                     : (*format)->write_row != NULL)
            text_join(out, ", ", (*format)->name);
}

void help_describe_option(const command *c, const option_spec *spec, buffer *label, buffer *meaning) {
    if (spec->letter)
        buffer_printf(label, "-%c, ", spec->letter);
    buffer_printf(label, "--%s%s%s", spec->name, spec->value_name ? " " : "", spec->value_name ? spec->value_name : "");
    buffer choices = {0};
    help_append_choices(&choices, c, spec);
    buffer_printf(meaning, "%s%s%s", spec->help, choices.size ? ": " : "", buffer_text(&choices));
    buffer_free(&choices);
}

static void add_option(page *p, const command *c, const option_spec *spec) {
    buffer label = {0};
    buffer meaning = {0};
    buffer_append_text(&label, spec->letter ? "" : "    ");
    help_describe_option(c, spec, &label, &meaning);
    add_item(p, buffer_text(&label), LABEL_WIDTH, buffer_text(&meaning));
    buffer_free(&label);
    buffer_free(&meaning);
}

void help_show_command(const command *c) {
    page p = page_on(OS_STDOUT);
    option_menu menu = command_menu(c);
    buffer_printf(&p.text, "Usage: etwperf %s%s%s%s\n\n", c->name, menu.tables[0] ? " [OPTIONS]" : "",
                  c->operands && *c->operands ? " " : "", c->operands ? c->operands : "");
    text_write_paragraph(c->description ? c->description : c->summary, "", &p.settings, &p.text);
    if (menu.tables[0])
        add_heading(&p, "Options");
    for (const option_spec *spec = NULL; (spec = option_menu_next(&menu, spec)) != NULL;)
        add_option(&p, c, spec);
    if (c->examples[0].line)
        add_heading(&p, "Examples");
    for (size_t i = 0; i < COUNT_OF(c->examples) && c->examples[i].line; i++)
        add_example(&p, &c->examples[i]);
    show(&p);
}
