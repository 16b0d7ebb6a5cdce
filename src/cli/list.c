#include "cli/console.h"
#include "cli/measuring.h"
#include "measure/perf_events.h"
#include "record/plan/names.h"
#include "record/plan/plan.h"

static const option_spec list_options[] = {
    {"kernel", 0, OPTION_FLAG, NULL, "List the names that record's --kernel and --stackwalk take"},
    {0},
};

static void add_source(table *t, const source_list *sources, const profile_source *source) {
    const char *perf_name = counter_perf_name(source->name);
    TABLE_APPEND(t, cell_count(source->id), cell_text(source->name), cell_count_if_known(source->interval),
                 cell_count(source->min_interval), cell_count(source->max_interval),
                 cell_text(perf_name && source_find(sources, perf_name) == source ? perf_name : ""));
}

static void describe_limits(const source_list *sources, result *out) {
    table *limits = result_add_table(out, "limits", TABLE_AS_LIST | TABLE_NOT_IN_TEXT);
    TABLE_COLUMN(limits, "max_sources", FACT_COUNT);
    TABLE_COLUMN(limits, "max_counted", FACT_COUNT);
    TABLE_APPEND(limits, cell_count_if_known(sources->limit), cell_count(plan_count_limit(sources)));
    if (!source_list_has_counters(sources))
        result_note(
            out,
            "There are no counters, which usually means that a hypervisor hides them. `etwperf doctor` says more.");
    else if (sources->limit)
        result_note(out,
                    "At most %u sources can run at once, and %u be counted. The processor may have fewer counters: "
                    "commonly 4 on Intel, besides the Fixed ones, and 6 on AMD.",
                    (unsigned)sources->limit, (unsigned)plan_count_limit(sources));
    else
        result_note(out, "The listing does not say how many can run at once. At most %u can be counted.",
                    (unsigned)plan_count_limit(sources));
    result_note(out, "Timer's intervals are in units of 100 ns; the others' are numbers of events.");
}

/* Ids and intervals are Windows' alone, so on Linux text leaves them out. */
static table *add_sources_table(result *out, bool is_windows) {
    unsigned flags = is_windows ? 0 : COLUMN_NOT_IN_TEXT;
    table *t = result_add_table(out, "sources", TABLE_ALL_ROWS);
    TABLE_COLUMN(t, "id", flags, .type = CELL_COUNT, .merge = is_windows ? MERGE_ID : MERGE_SAME);
    TABLE_COLUMN(t, "name", KEY_TEXT);
    TABLE_COLUMN(t, "interval", flags, .drop_rank = 1, FACT_COUNT);
    TABLE_COLUMN(t, "min_interval", flags, .drop_rank = 2, FACT_COUNT);
    TABLE_COLUMN(t, "max_interval", flags, .drop_rank = 3, FACT_COUNT);
    TABLE_COLUMN(t, "perf_name", FACT_TEXT);
    return t;
}

/* Lists the sources that `names` stand for, or all if it is NULL. */
static etwperf_error *list_windows(const char *listing, const text_list *names, result *out, warnings *problems) {
    source_list sources = {0};
    etwperf_error *error = listing ? source_list_read(listing, &sources) : source_list_query(os_host_get(), &sources);
    table *t = add_sources_table(out, true);
    for (size_t i = 0; !error && i < (names ? names->count : sources.list.count); i++) {
        const profile_source *source =
            names ? source_resolve(&sources, names->items[i], problems) : &sources.list.items[i];
        if (source)
            add_source(t, &sources, source);
    }
    describe_limits(&sources, out);
    warnings_copy(&out->warnings, &sources.warnings);
    source_list_free(&sources);
    return error;
}

static void add_event(table *t, const perf_event *event, bool is_supported) {
    TABLE_APPEND(t, cell_null(), cell_text(event->name), cell_null(), cell_null(), cell_null(),
                 cell_text(event->perf_name), cell_text(is_supported ? "supported" : "not supported"));
}

static void add_supported_events(const perf_access *access, table *t, result *out) {
    buffer missing = {0};
    for (const pmu_counter *c = pmu_counters; c->measures; c++) {
        perf_event event = perf_event_of(c);
        if (event.perf_name && perf_event_is_supported(access, &event))
            add_event(t, &event, true);
        else if (event.perf_name)
            text_join(&missing, ", ", event.perf_name);
    }
    if (missing.size)
        result_note(out, "Not supported here: %s.", buffer_text(&missing));
    buffer_free(&missing);
}

static etwperf_error *list_linux(const text_list *names, result *out, warnings *problems) {
    perf_access access;
    etwperf_error *error = perf_access_probe(os_host_get()->perf, &access);
    if (error)
        return error;
    table *t = add_sources_table(out, false);
    TABLE_COLUMN(t, "status", names ? 0 : COLUMN_NOT_IN_TEXT, FACT_TEXT);
    if (!names)
        add_supported_events(&access, t, out);
    perf_event event;
    for (size_t i = 0; names && i < names->count; i++)
        if (perf_event_resolve(names->items[i], &event, problems))
            add_event(t, &event, perf_event_is_supported(&access, &event));
    if (perf_has_hardware_counters(&access))
        result_note(out, "Raw events go by their code, as in r1a8. Those that do not fit take turns, and are scaled.");
    else
        result_note(out, "There are no hardware counters, which usually means that a hypervisor hides them.");
    perf_warn_user_only(&access, &out->warnings);
    return NULL;
}

static etwperf_error *list_sources(const invocation *call, result *out) {
    buffer joined = {0};
    for (size_t i = 0; i < call->operands.count; i++)
        text_join(&joined, ",", call->operands.items[i]);
    text_list typed = text_split(&out->memory, buffer_text(&joined), ',');
    const text_list *names = call->operands.count ? &typed : NULL;
    const char *listing = options_text(&call->options, "listing", NULL);
    warnings problems = {0};
    etwperf_error *error = listing || !os_host_get()->perf ? list_windows(listing, names, out, &problems)
                                                           : list_linux(names, out, &problems);
    if (!error)
        error = problems_to_error(&problems);
    warnings_free(&problems);
    buffer_free(&joined);
    return error;
}

static void add_kernel_name(void *context, const char *kind, const char *name, const char *implied) {
    TABLE_APPEND(context, cell_text(kind), cell_text(name), cell_text(implied));
}

static void list_kernel_names(result *out) {
    table *t = result_add_table(out, "kernel_names", TABLE_ALL_ROWS);
    TABLE_COLUMN(t, "kind", KEY_TEXT);
    TABLE_COLUMN(t, "name", KEY_TEXT);
    TABLE_COLUMN(t, "flags", FACT_TEXT);
    kernel_names_list(add_kernel_name, t);
}

static int run(const invocation *call) {
    const char *path = options_text(&call->options, "output", NULL);
    if (path && os_same_file(path, options_text(&call->options, "listing", "")))
        return console_fail(error_new(ETWPERF_ERROR_USAGE, "-o %s would replace the input", path));
    destination to;
    result *answer = result_create("list");
    etwperf_error *error = command_open_output(call, &to);
    if (!error && !answer)
        error = error_no_memory();
    if (!error && options_have(&call->options, "kernel"))
        list_kernel_names(answer);
    else if (!error)
        error = list_sources(call, answer);
    if (!error)
        error = command_write_result(call, &to, answer);
    result_destroy(answer);
    destination_close(&to);
    int status = measuring_fail(error);
    return status == EXIT_OWN_FAILURE ? EXIT_BAD_INPUT : status;
}

const command list_command = {
    .name = "list",
    .summary = "What this machine can count and sample",
    .operands = "[NAME...]",
    .description = "Lists the profile sources with their intervals, and how many can run at once. With names, it shows "
                   "what they mean on this machine: perf's and BenchmarkDotNet's are understood. It needs no "
                   "administrator, and with --listing no Windows.",
    .examples = {{"list", "This machine's sources"},
                 {"list cycles cache-misses", "Which sources these names stand for"},
                 {"list --listing pmcsources.txt", "Another machine's, from `wpr -pmcsources > pmcsources.txt`"}},
    .menu = {{listing_options, list_options, output_options}},
    .run = run,
};
