#include "base/number.h"
#include "cli/console.h"
#include "cli/elevate/elevate.h"
#include "cli/measuring.h"
#include "record/plan/text.h"
#include "record/session/etw_calls.h"

static const option_spec record_options[] = {
    {"preset", 0, OPTION_LIST, "NAME,...",
     "ipc (the default), cpu, branches, cache, waits, wakeups, interrupts, io, dotnet, javascript, windowsperf"},
    {"count", 0, OPTION_LIST, "NAME,...", "Count exactly, at every context switch"},
    {"sample", 0, OPTION_LIST, "NAME[:N],...",
     "Take a sample every N events; for Timer, N may be a time such as 250us"},
    {"stacks", 'g', OPTION_FLAG, NULL, "Record the stack of each sample"},
    {"provider", 0, OPTION_LIST, "P[:LEVEL[:KEYWORDS]]", "A user-mode provider, by name or GUID"},
    {"kernel", 0, OPTION_LIST, "FLAGS", "Further kernel events, by xperf's names: DISK_IO+HARD_FAULTS"},
    {"stackwalk", 0, OPTION_LIST, "EVENTS", "Kernel events that get stacks, by xperf's names: CSwitch+ReadyThread"},
    {"output", 'o', OPTION_PATH, "FILE", "The trace to write (" RECORD_DEFAULT_OUTPUT ")"},
    {"ring", 0, OPTION_COUNT, "MB", "Keep only the last part, of this size"},
    {"inventory", 0, OPTION_FLAG, NULL,
     "Also log the machine's disks, devices and services, for WPA. It can take 25 s"},
    {0},
};

static const option_spec planning_options[] = {
    {"pick", 0, OPTION_FLAG, NULL, "Choose from a checklist of this machine's counters"},
    {"dry-run", 0, OPTION_FLAG, NULL, "Print the plan and record nothing. Works on any system"},
    {"format", 0, OPTION_TEXT, "FORMAT", "With --dry-run: text, xperf (commands) or wprp (a WPR profile)"},
    {0},
};

/* The options that say what to do with a request. The checklist of --pick changes none of them. */
typedef struct {
    bool is_dry;
    bool picks;
    const char *format;  /* This is NULL if it was not given. */
    const char *listing; /* So is this. */
    const char *output;
    bool writes_profile;
    workload_request work;
} record_settings;

static etwperf_error *read_settings(const invocation *call, record_settings *s) {
    const options *o = &call->options;
    *s = (record_settings){.is_dry = options_have(o, "dry-run"),
                           .picks = options_have(o, "pick"),
                           .format = options_text(o, "format", NULL),
                           .listing = options_text(o, "listing", NULL),
                           .output = options_text(o, "output", RECORD_DEFAULT_OUTPUT),
                           .work = workload_request_of(call)};
    s->writes_profile = text_ends_with_nocase(s->output, ".wprp");
    if (s->format && !s->is_dry)
        return error_new(ETWPERF_ERROR_USAGE, "--format is for --dry-run; a recording is always an .etl");
    if (s->listing && !s->is_dry && !s->picks)
        return error_new(ETWPERF_ERROR_USAGE, "--listing is for --dry-run and --pick; a recording asks this machine");
    if (s->writes_profile && !s->is_dry)
        return error_new(ETWPERF_ERROR_USAGE, "to write a profile, add --dry-run");
    return require_above_zero(o, (const char *[]){"duration", "ring", "max-size", "buffer-size", "buffers", NULL});
}

static record_request request_of(arena *memory, const options *o, const char *output) {
    record_request request = session_request_of(o);
    request.output = output;
    request.offers_elevation = true;
    request.presets = joined_option(memory, o, "preset");
    request.count = joined_option(memory, o, "count");
    request.sample = joined_option(memory, o, "sample");
    request.providers = joined_option(memory, o, "provider");
    request.kernel = joined_option(memory, o, "kernel");
    request.stackwalk = joined_option(memory, o, "stackwalk");
    request.stacks = options_have(o, "stacks");
    request.wants_inventory = options_have(o, "inventory");
    request.ring_mb = options_count(o, "ring", 0);
    return request;
}

/* Sets `host` and `cpu_count` if the sources are this machine's. */
static etwperf_error *load_sources(const char *listing, source_list *sources, plan_context *context) {
    const os_host *host = os_host_get();
    if (listing) {
        etwperf_error *error = source_list_read(listing, sources);
        console_warnings(&sources->warnings);
        return error;
    }
    etwperf_error *no_etw = etw_require(host);
    if (no_etw) {
        error_free(no_etw);
        console_note("planning with the sources that most machines have; --listing FILE gives a real machine's");
        return source_list_typical(sources);
    }
    os_machine machine;
    host->describe_machine(&machine);
    context->host = host;
    context->cpu_count = machine.cpu_count;
    return source_list_query(host, sources);
}

static const struct {
    const char *name;
    void (*append)(buffer *out, const record_plan *plan);
} plan_formats[] = {{"text", plan_append_summary}, {"xperf", plan_append_xperf}, {"wprp", plan_append_wprp}};

/* Names from a listing may hold anything, so each line is made safe for a terminal. */
static etwperf_error *write_plan(const record_plan *plan, size_t format, const char *path) {
    buffer text = {0};
    plan_formats[format].append(&text, plan);
    sink out = {0};
    etwperf_error *error = memory_failed() ? error_no_memory() : sink_open(path, &out);
    for (char *line = (char *)text.data, *end; !error && (end = strchr(line, '\n')) != NULL; line = end + 1) {
        *end = 0;
        text_append_printable(&out.pending, line);
        buffer_append_text(&out.pending, "\n");
    }
    if (!error)
        error = sink_commit(&out);
    sink_close(&out);
    buffer_free(&text);
    return error;
}

static etwperf_error *dry_run(const record_settings *s, const record_request *request, plan_context context) {
    const char *name = s->format ? s->format : s->writes_profile ? "wprp" : "text";
    size_t format = 0;
    while (format < COUNT_OF(plan_formats) && !text_equal_nocase(name, plan_formats[format].name))
        format++;
    if (format == COUNT_OF(plan_formats))
        return error_new(ETWPERF_ERROR_USAGE, "a plan's --format is text, xperf or wprp, not '%s'", name);
    warnings decisions = {0};
    context.warnings = &decisions;
    record_plan plan = {0};
    etwperf_error *error = record_plan_make_checked(request, context, &plan);
    if (!error) {
        console_warnings(&decisions);
        error = write_plan(&plan, format, s->writes_profile ? s->output : NULL);
    }
    record_plan_free(&plan);
    warnings_free(&decisions);
    return error;
}

/* Prints the command that records what was picked, without the options that only served the picking. */
static void print_command(const invocation *call, const options *o, bool is_dry) {
    arena memory = {0};
    buffer line = {0};
    option_menu menu = command_menu(call->command);
    for (const option_spec *spec = NULL; (spec = option_menu_next(&menu, spec)) != NULL;) {
        bool is_for_picking = text_equal(spec->name, "pick") || (text_equal(spec->name, "listing") && !is_dry);
        if (is_for_picking || !options_have(o, spec->name))
            continue;
        buffer_printf(&line, " --%s", spec->name);
        const char *value = joined_option(&memory, o, spec->name);
        if (value)
            command_append_word(&line, value);
    }
    buffer_append_text(&line, call->operands.count ? " --" : "");
    for (size_t i = 0; i < call->operands.count; i++)
        command_append_word(&line, call->operands.items[i]);
    buffer shown = {0};
    text_append_printable(&shown, buffer_text(&line));
    console_print(OS_STDOUT, "etwperf record%s\n", buffer_text(&shown));
    buffer_free(&shown);
    buffer_free(&line);
    arena_free(&memory);
}

/* Warnings from the checks are shown before the workload, and the rest after it. */
static void show_new_warnings(const recorder *r, size_t *shown) {
    warnings fresh = {.list = {.items = r->warnings.list.items, .count = r->warnings.list.count - *shown}};
    if (fresh.list.count)
        fresh.list.items += *shown;
    console_warnings(&fresh);
    *shown = r->warnings.list.count;
}

static void on_started(void *context, const recorder *r, const workload *w) {
    show_new_warnings(r, context);
    announce_workload("recording", w);
}

/* The command that a trace of this plan was most likely recorded for. */
static const char *reader_of(const record_plan *plan) {
    if (plan->reader)
        return plan->reader;
    if (plan->sampled.count || plan->counted_count)
        return plan->sampled.count ? "profile" : "counters";
    return kernel_mask_has(&plan->flags, KERNEL_DISPATCHER) ? "wakeups" : "info";
}

static void report_trace(const recorder *r, const workload *w, const char *output) {
    os_file *file = NULL;
    uint64_t size = 0;
    etwperf_error *error = os_file_open(r->trace_path, &file);
    error_free(error ? error : os_file_size(file, &size));
    os_file_close(file);
    buffer text = {0};
    number_append_fixed(&text, (double)size / (1 << 20), 1);
    buffer_append_text(&text, " MB, ");
    number_append_fixed(&text, w->elapsed_s, 3);
    console_note("wrote %s (%s s%s)", output, buffer_text(&text),
                 r->events_lost || r->buffers_lost ? "" : ", no events lost");
    buffer_truncate(&text, 0);
    const char *reader = reader_of(&r->plan);
    bool takes_processes = !text_equal(reader, "info") && !text_equal(reader, "interrupts");
    command_append_word(&text, output);
    if (w->processes.count && takes_processes) {
        buffer_append_text(&text, " -p");
        command_append_word(&text, w->request.processes.items[0]);
    } else if (w->program && takes_processes) {
        buffer_printf(&text, " -p %u --children", (unsigned)w->child.pid);
    }
    console_note("next: etwperf %s%s%s", reader, buffer_text(&text),
                 text_equal(reader, "profile") ? " --by function" : "");
    buffer_free(&text);
}

static int run_recording(const workload_request *work, const record_request *request) {
    const os_host *host = measuring_host();
    warnings problems = {0};
    workload w = {0};
    recorder *r;
    etwperf_error *error = recorder_create(host, request, &problems, &r);
    if (!error) {
        workload_check(&w, host, work, &problems);
        error = problems_to_error(&problems);
    }
    if (!error) {
        size_t shown_count = 0;
        progress bar = console_progress();
        os_interruptions_catch();
        error = measure_workload(
            r, &w, &(measure_settings){.on_progress = &bar, .on_started = on_started, .context = &shown_count});
        show_new_warnings(r, &shown_count);
    }
    if (!error && w.has_run)
        report_trace(r, &w, request->output);
    else if (!error)
        console_note("interrupted before anything was recorded");
    int status = error ? measuring_fail(error) : w.has_run ? w.status : EXIT_INTERRUPTED;
    recorder_destroy(r);
    workload_free(&w);
    warnings_free(&problems);
    return status;
}

static int run(const invocation *call) {
    options o = {0};
    arena memory = {0};
    source_list sources = {0};
    plan_context context = {.sources = &sources};
    option_menu menu = command_menu(call->command);
    bool goes_on = true;
    record_settings s;
    etwperf_error *error = read_settings(call, &s);
    if (!error)
        error = options_copy(&o, &call->options);
    if (!error && (s.is_dry || s.picks))
        error = load_sources(s.listing, &sources, &context);
    if (!error && s.picks && (error = pick_sources(&sources, &menu, &o, &goes_on)) == NULL && goes_on)
        print_command(call, &o, s.is_dry);
    record_request request = request_of(&memory, &o, s.output);
    if (!error && goes_on && s.is_dry)
        error = dry_run(&s, &request, context);
    /* After the checklist, it records only if it was given a workload. */
    bool has_workload = call->operands.count || s.work.processes.count || s.work.duration_s > 0;
    bool records = !s.is_dry && (!s.picks || (has_workload && context.host));
    int status = error ? measuring_fail(error) : goes_on ? EXIT_DONE : EXIT_INTERRUPTED;
    if (!error && goes_on && records)
        status = elevate_is_due(call) ? elevate_run(call, &o, &request) : run_recording(&s.work, &request);
    source_list_free(&sources);
    arena_free(&memory);
    options_free(&o);
    return status;
}

const command record_command = {
    .name = "record",
    .summary = "Record counters, samples and events into a trace (Windows)",
    .operands = "[-- COMMAND...]",
    .description =
        "Records the whole machine into one .etl: while a command runs, until the programs of -p exit, for --duration, "
        "or until Ctrl-C. It needs an administrator's terminal or --elevate, and puts everything back however it ends. "
        "The trace "
        "says which build each module is, so symbols resolve on any machine.",
    .examples = {{"record -- app.exe", "Where cycles and instructions go, with stacks"},
                 {"record --preset branches,dotnet -p server --duration 10", "Mispredicts in a running .NET program"},
                 {"record --count cycles,instructions --ring 500", "Exact counts; keep the last 500 MB before Ctrl-C"},
                 {"record --pick -- app.exe", "Choose from this machine's counters"},
                 {"record --preset cache --dry-run --format xperf", "The same recording, for xperf"}},
    .menu = {{record_options, workload_options, elevate_options, session_options, planning_options, listing_options}},
    .takes_workload = true,
    .run = run,
};
