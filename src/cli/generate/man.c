#include "cli/generate/generators.h"

static const char opening[] = //
    ".TH ETWPERF 1 \"\" \"etwperf " ETWPERF_VERSION "\" \"User Commands\"\n"
    ".nh\n"
    ".ad l\n"
    ".SH NAME\n"
    "etwperf \\- record CPU counters on Windows, and analyse ETW traces on any system\n"
    ".SH SYNOPSIS\n"
    "\\fBetwperf\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR] [\\fIFILE\\fR...]\n"
    ".SH DESCRIPTION\n"
    "A trace is an .etl, .etl.zip or .diagsession file, told by its content.\n"
    "Results go to standard output; progress, warnings and errors to standard error.\n";

static const char closing[] = //
    ".SH EXIT STATUS\n"
    ".TP\n0\nDone, with or without warnings.\n"
    ".TP\n1\nA gate of \\fBcompare\\fR failed.\n"
    ".TP\n2\nWrong usage.\n"
    ".TP\n3\nThe input is unreadable, or lacks what the command needs.\n"
    ".TP\n125\n\\fBstat\\fR or \\fBrecord\\fR itself failed. Otherwise they pass on the status of the workload.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B _NT_SYMBOL_PATH\nThe default of \\fB\\-\\-symbols\\fR. The network is used only if it names a server.\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".TP\n.B TMPDIR\nWhere a trace from an archive or a pipe is unpacked; by default /var/tmp.\n"
    ".SH SEE ALSO\n"
    "\\fBIdleWakeups \\-\\-help\\fR, and the pages in share/doc/etwperf.\n";

/* One line. The leading \& keeps a full stop or an apostrophe from starting a request. */
static void append_line(buffer *out, const char *text) {
    buffer_append_text(out, "\\&");
    for (; *text; text++) {
        static const char special[] = "\\-'`~^\n";
        static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha", "\n.br\n\\&"};
        const char *found = strchr(special, *text);
        if (found)
            buffer_append_text(out, escapes[found - special]);
        else
            buffer_append(out, text, 1);
    }
    buffer_append_text(out, "\n");
}

/* A tag in bold, and a paragraph beside it. */
static void append_item(buffer *out, buffer *tag, const char *text) {
    buffer_append_text(out, ".TP\n.B\n");
    append_line(out, buffer_text(tag));
    append_line(out, text);
    buffer_free(tag);
}

static void append_option(buffer *out, const command *c, const option_spec *option) {
    buffer tag = {0};
    buffer meaning = {0};
    help_describe_option(c, option, &tag, &meaning);
    append_item(out, &tag, buffer_text(&meaning));
    buffer_free(&meaning);
}

static void append_command(buffer *out, const command *c) {
    buffer line = {0};
    buffer_printf(out, ".SH etwperf %s\n", c->name);
    buffer_printf(&line, "etwperf %s [OPTIONS] %s", c->name, c->operands ? c->operands : "");
    append_item(out, &line, c->description ? c->description : c->summary);
    option_menu menu = command_menu(c);
    if (option_menu_next(&menu, NULL))
        buffer_append_text(out, ".SS Options\n");
    for (const option_spec *option = option_menu_next(&menu, NULL); option; option = option_menu_next(&menu, option))
        append_option(out, c, option);
    if (c->examples[0].line)
        buffer_append_text(out, ".SS Examples\n");
    for (size_t i = 0; i < COUNT_OF(c->examples) && c->examples[i].line; i++) {
        buffer_printf(&line, "etwperf %s", c->examples[i].line);
        append_item(out, &line, c->examples[i].meaning);
    }
}

void generate_man(buffer *out) {
    buffer_append_text(out, opening);
    buffer_append_text(out, ".SH COMMANDS\n");
    for (const command *const *c = commands; *c; c++) {
        buffer name = {0};
        buffer_append_text(&name, (*c)->name);
        append_item(out, &name, (*c)->summary);
    }
    for (const command *const *c = commands; *c; c++)
        append_command(out, *c);
    buffer_append_text(out, closing);
}
