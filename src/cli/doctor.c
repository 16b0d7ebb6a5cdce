#include "cli/console.h"
#include "cli/elevate/elevate.h"
#include "measure/doctor/report.h"

enum { STATUS_WIDTH = 9, CHECK_WIDTH = 12, USUAL_COLUMNS = 100, NARROWEST_TEXT = 20 };

static const option_spec doctor_options[] = {
    {"repair", 0, OPTION_FLAG, NULL, "Undo what a killed run of etwperf left"},
    {"self-test", 0, OPTION_FLAG, NULL, "Count and sample a loop of known length, and check the results"},
    {"report", 0, OPTION_PATH, "FILE", "Also save what a bug report needs, without names, paths or command lines"},
    {0},
};

/* Appends `text` to a line that is indented already, and breaks it between words. */
static void append_wrapped(buffer *out, const char *text, size_t width) {
    size_t used = 0;
    for (text += strspn(text, " \n"); *text; text += strspn(text, " \n")) {
        size_t size = strcspn(text, " \n");
        if (used && used + 1 + size > width) {
            buffer_printf(out, "\n%*s", STATUS_WIDTH + CHECK_WIDTH, "");
            used = 0;
        }
        buffer word = {0};
        buffer_printf(&word, "%s%.*s", used ? " " : "", (int)size, text);
        text_append_printable(out, buffer_text(&word));
        used += word.size;
        text += size;
        buffer_free(&word);
    }
    buffer_append_text(out, "\n");
}

/* The text format lays the findings out by hand, since sentences do not fit a table's cells. */
static etwperf_error *write_text(const findings *found, destination *to) {
    static const char *const colours[] = {"\x1b[32m", "\x1b[33m", "\x1b[31m"};
    buffer *out = &to->out.pending;
    size_t columns = to->settings.columns ? to->settings.columns : USUAL_COLUMNS;
    size_t width = MAX_OF(columns, STATUS_WIDTH + CHECK_WIDTH + NARROWEST_TEXT) - STATUS_WIDTH - CHECK_WIDTH - 1;
    bool has_colour = to->settings.has_colour;
    for (size_t i = 0; i < found->list.count; i++) {
        const finding *f = &found->list.items[i];
        buffer_printf(out, "%s%-*s%s%-*s", has_colour ? colours[f->status] : "", STATUS_WIDTH,
                      finding_status_name(f->status), has_colour ? "\x1b[0m" : "", CHECK_WIDTH, f->check);
        append_wrapped(out, f->text, width);
        if (f->remedy) {
            buffer_printf(out, "%*s", STATUS_WIDTH + CHECK_WIDTH, "-> ");
            append_wrapped(out, f->remedy, width);
        }
    }
    return sink_commit(&to->out);
}

static etwperf_error *write_table(const invocation *call, const findings *found, destination *to) {
    result *answer = result_create("doctor");
    if (!answer)
        return error_no_memory();
    table *t = result_add_table(answer, "findings", TABLE_ALL_ROWS);
    TABLE_COLUMN(t, "check", KEY_TEXT);
    TABLE_COLUMN(t, "status", FACT_TEXT);
    TABLE_COLUMN(t, "finding", FACT_TEXT);
    TABLE_COLUMN(t, "remedy", FACT_TEXT);
    for (size_t i = 0; i < found->list.count; i++) {
        const finding *f = &found->list.items[i];
        TABLE_APPEND(t, cell_text(f->check), cell_text(finding_status_name(f->status)), cell_text(f->text),
                     cell_text(f->remedy));
    }
    etwperf_error *error = command_write_result(call, to, answer);
    result_destroy(answer);
    return error;
}

static void examine(const options *o, findings *found) {
    const os_host *host = measuring_host();
    if (found->report) {
        host = report_watch_calls(found->report, host);
        report_add_machine(found->report, host);
    }
    bool self_tests = options_have(o, "self-test");
    os_interruptions_catch();
    /* A recording would repair anyway, and the findings would then be stale. */
    bool can_record = doctor_examine(host, self_tests || options_have(o, "repair"), found);
    if (self_tests && can_record)
        doctor_self_test(host, found);
    if (found->report)
        report_add_findings(found->report, found);
}

/* A report is JSON, whatever its file is called. */
static etwperf_error *open_report(const char *path, destination *to, result **report) {
    etwperf_error *error = destination_choose(&(options){0}, NULL, &json_format, to);
    if (!error)
        error = destination_open(to, path);
    if (!error)
        error = destination_check_inputs(to, (text_list){0});
    *report = error ? NULL : result_create("doctor");
    return error || *report ? error_wrap(error, "--report") : error_no_memory();
}

static int run(const invocation *call) {
    if (call->operands.count)
        return console_fail(error_new(ETWPERF_ERROR_USAGE,
                                      "doctor examines this machine, and takes no file; to examine "
                                      "a trace, use `etwperf info`"));
    if (elevate_is_due(call))
        return elevate_run(call, &call->options, NULL);
    destination to;
    destination report_file = {0};
    findings found = {0};
    const char *report_path = options_text(&call->options, "report", NULL);
    etwperf_error *error = command_open_output(call, &to);
    if (!error && report_path)
        error = open_report(report_path, &report_file, &found.report);
    if (!error) {
        examine(&call->options, &found);
        error = memory_failed()             ? error_no_memory()
                : to.format == &text_format ? write_text(&found, &to)
                                            : write_table(call, &found, &to);
    }
    if (!error && found.report && (error = destination_write(&report_file, found.report)) == NULL)
        console_note("wrote %s%s", report_path,
                     options_have(&call->options, "self-test") ? "" : "; with --self-test it would say much more");
    result_destroy(found.report);
    destination_close(&report_file);
    bool has_problem = false;
    for (size_t i = 0; i < found.list.count; i++)
        has_problem |= found.list.items[i].status == FINDING_PROBLEM;
    findings_free(&found);
    destination_close(&to);
    return error ? console_fail(error) : has_problem ? EXIT_GATE_FAILED : EXIT_DONE;
}

const command doctor_command = {
    .name = "doctor",
    .summary = "Whether this machine can record, and if not, what to do",
    .operands = "",
    .description = "Checks the version of Windows, elevation, the hypervisor, who holds the counters, and what earlier "
                   "runs have left. Each finding comes with its remedy. The exit status is 1 if there is a problem.",
    .examples = {{"doctor", "Examine, and change nothing"},
                 {"doctor --self-test", "Prove that recording gives the right numbers here"},
                 {"doctor --repair", "Stop the session and restore the intervals of a killed run"},
                 {"doctor --elevate --self-test --report machine.json", "Save what a bug report needs"}},
    .menu = {{doctor_options, elevate_options, output_options}},
    .run = run,
};
