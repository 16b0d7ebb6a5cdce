#include "cli/measuring.h"

#include "base/number.h"
#include "cli/console.h"

const option_spec workload_options[] = {
    {"process", 'p', OPTION_LIST, "NAME|PID", "Measure programs that are running already, until they exit"},
    {"duration", 'd', OPTION_SECONDS, "TIME", "Stop after this long: 10, 250ms. A command that still runs is ended"},
    {"cpus", 0, OPTION_TEXT, "LIST|CLASS", "Pin the command to these CPUs: 0-3,8 or P-core or E-core"},
    {0},
};

const option_spec listing_options[] = {
    {"listing", 0, OPTION_PATH, "FILE", "Take the sources from saved output of wpr, xperf or tracelog"},
    {0},
};

const char *joined_option(arena *memory, const options *o, const char *name) {
    text_list values = options_list(o, name);
    buffer text = {0};
    for (size_t i = 0; i < values.count; i++)
        text_join(&text, ",", values.items[i]);
    const char *joined = values.count ? arena_strdup(memory, buffer_text(&text)) : NULL;
    buffer_free(&text);
    return joined;
}

etwperf_error *require_above_zero(const options *o, const char *const *names) {
    for (; *names; names++) {
        double value;
        if (number_parse_seconds(options_text(o, *names, "1"), &value) && value <= 0)
            return error_new(ETWPERF_ERROR_USAGE, "--%s must be above 0", *names);
    }
    return NULL;
}

workload_request workload_request_of(const invocation *call) {
    return (workload_request){
        .command = call->operands.items,
        .processes = options_list(&call->options, "process"),
        .cpus = options_text(&call->options, "cpus", NULL),
        .duration_s = options_real(&call->options, "duration", 0),
    };
}

void announce_workload(const char *activity, const workload *w) {
    if (w->program)
        return;
    buffer text = {0};
    if (w->request.duration_s > 0) {
        buffer_append_text(&text, " for ");
        number_append_real(&text, w->request.duration_s);
        buffer_append_text(&text, " s");
    } else if (w->processes.count) {
        buffer_printf(&text, " until %s", w->processes.count > 1 ? "the processes exit" : "the process exits");
    }
    console_note("%s%s; Ctrl-C stops and keeps the result", activity, buffer_text(&text));
    buffer_free(&text);
}

int measuring_fail(etwperf_error *error) {
    if (!error)
        return EXIT_DONE;
    int status = error->code == ETWPERF_ERROR_USAGE ? EXIT_USAGE : EXIT_OWN_FAILURE;
    const char *line = error->message;
    int size = (int)strcspn(line, "\n");
    console_fail(error_new(error->code, "%.*s", size, line));
    while (line[size]) {
        line += size + 1;
        size = (int)strcspn(line, "\n");
        console_note("%.*s", size, line);
    }
    error_free(error);
    return status;
}
