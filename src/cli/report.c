/* etwperf report */
#include "analysis/registry.h"
#include "cli/command.h"
#include "cli/console.h"
#include "os/desktop.h"

static const option_spec report_options[] = {
    {"open", 0, OPTION_FLAG, NULL, "Show the page in the browser"},
    {0},
};

static void announce(const char *page, bool opens) {
    console_note("wrote %s", page);
    etwperf_error *error = opens ? os_desktop_open(page) : NULL;
    if (error)
        console_note("could not show it (%s); open it in a browser", error->message);
    error_free(error);
}

/* Unless told otherwise, a report is a page, and a page goes to report.html. */
static int run_report(const invocation *call) {
    const char *path = options_text(&call->options, "output", NULL);
    bool opens = options_have(&call->options, "open");
    const output_format *format;
    etwperf_error *error =
        output_format_choose(options_text(&call->options, "format", NULL), path, &html_format, &format);
    path = path ? path : format == &html_format ? "report.html" : "-";
    bool is_page = format == &html_format && !text_equal(path, "-");
    if (!error && opens && !is_page)
        error = error_new(ETWPERF_ERROR_USAGE, "--open shows a page, so the report must go to an HTML file");
    int status = error ? console_fail(error) : command_analyse_to(call, path);
    if (status == EXIT_DONE && is_page)
        announce(path, opens);
    return status;
}

const command report_command = {.analysis = &report_analysis, .menu = {{report_options}}, .run = run_report};
