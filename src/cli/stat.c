#include "measure/stat/stat.h"
#include "base/number.h"
#include "cli/console.h"
#include "cli/elevate/elevate.h"
#include "cli/measuring.h"

#define SHORTEST_INTERVAL_S 0.001

static const option_spec stat_options[] = {
    {"event", 'e', OPTION_LIST, "NAME,...", "What to count (cycles,instructions,branches,branch-misses)"},
    {"repeat", 'r', OPTION_COUNT, "N", "Run it N times, and give the mean and the spread"},
    {"interval", 'I', OPTION_TEXT, "MS", "Also give the counts for each span of this many milliseconds"},
    {"all", 'a', OPTION_FLAG, NULL, "Count the whole machine"},
#if ETWPERF_STAT_ETW
    {"etw", 0, OPTION_FLAG, NULL, "Also publish the readings as ETW events, to any trace that takes *etwperf"},
#else
    {"etw", 0, OPTION_FLAG, NULL, "Left out of this build"},
#endif
    {0},
};

static etwperf_error *read_interval(const options *o, double *out) {
    const char *text = options_text(o, "interval", NULL);
    if (!text)
        return NULL;
    bool is_time = number_parse_seconds(text, out) && isfinite(*out);
    if (is_time && is_digit(text[strlen(text) - 1]))
        *out /= 1000;
    return is_time && *out >= SHORTEST_INTERVAL_S
               ? NULL
               : error_new(ETWPERF_ERROR_USAGE, "-I needs a number of milliseconds, at least 1, not '%s'", text);
}

static void on_run(const workload *w, uint64_t run) {
    if (!run)
        announce_workload("counting", w);
}

static etwperf_error *read_request(const invocation *call, arena *memory, stat_request *out) {
    const options *o = &call->options;
    *out = (stat_request){
        .host = measuring_host(),
        .events = joined_option(memory, o, "event"),
        .workload = workload_request_of(call),
        .whole_machine = options_have(o, "all"),
        .runs = options_count(o, "repeat", 1),
        .publishes = options_have(o, "etw"),
        .options = o,
        .on_progress = console_progress(),
        .on_run = on_run,
    };
    if (out->publishes && !ETWPERF_STAT_ETW)
        return error_new(ETWPERF_ERROR_USAGE,
                         "this etwperf was built without --etw; build it with CMake's -DETWPERF_STAT_ETW=ON");
    if (!call->operands.count && !out->whole_machine && !options_have(o, "process") && !options_have(o, "duration"))
        return error_new(ETWPERF_ERROR_USAGE, "stat needs a command, -p or -a, as in: etwperf stat -- app.exe");
    etwperf_error *error =
        require_above_zero(o, (const char *[]){"repeat", "duration", "max-size", "buffer-size", "buffers", NULL});
    return error ? error : read_interval(o, &out->interval_s);
}

static int run(const invocation *call) {
    arena memory = {0};
    stat_request request;
    destination to = {0};
    result *counts = NULL;
    int status = EXIT_DONE;
    etwperf_error *error = read_request(call, &memory, &request);
    if (!error && elevate_is_due(call)) {
        record_request recording = stat_recording_of(&request);
        status = elevate_run(call, &call->options, &recording);
        arena_free(&memory);
        return status;
    }
    if (!error)
        error = command_open_output(call, &to);
    if (!error && !to.format->shows_tables)
        error = error_new(ETWPERF_ERROR_USAGE, "stat gives tables, which %s cannot hold", to.format->name);
    if (!error) {
        os_interruptions_catch();
        error = stat_run(request.host->perf ? &perf_stat_backend : &etw_stat_backend, &request, &counts, &status);
    }
    if (!error && counts) {
        error = command_write_result(call, &to, counts);
    } else if (!error) {
        console_note("interrupted before anything was counted");
        status = EXIT_INTERRUPTED;
    }
    result_destroy(counts);
    destination_close(&to);
    arena_free(&memory);
    return error ? measuring_fail(error) : status;
}

const command stat_command = {
    .name = "stat",
    .summary = "Count cycles, instructions and more for a command (Windows, Linux)",
    .operands = "[-- COMMAND...]",
    .description =
        "Counts exactly, at every context switch, for a command and the processes that it starts, for running programs "
        "(-p) or for the whole machine (-a). On Windows it needs an administrator's terminal or --elevate; on Linux it "
        "uses "
        "perf_event_open. The exit status is the command's.",
    .examples = {{"stat -- app.exe input.txt", "IPC and mispredicts of a command"},
                 {"stat -r 10 -e cycles,instructions,cache-misses --cpus P-core -- app.exe",
                  "Mean and spread of ten runs"},
                 {"stat -p chrome --duration 5 --by thread", "Five seconds of a running program"},
                 {"stat -a -I 100 --duration 2 --by cpu -o busy.csv", "Every CPU, ten times a second"}},
    .menu = {{stat_options, workload_options, elevate_options, key_options, selection_options, table_options,
              output_options, session_options}},
    .takes_workload = true,
    .run = run,
};
