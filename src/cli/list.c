#include "base/number.h"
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
    table_add_column(limits, "max_sources", 0, 0);
    table_add_column(limits, "max_counted", 0, 0);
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

static etwperf_error *list_sources(const invocation *call, result *out) {
    const char *listing = options_text(&call->options, "listing", NULL);
    if (!listing && os_host_get()->perf)
        return perf_events_list(os_host_get()->perf, (text_list){call->operands.items, call->operands.count}, out);
    source_list sources = {0};
    etwperf_error *error = listing ? source_list_read(listing, &sources) : source_list_query(os_host_get(), &sources);
    table *t = result_add_table(out, "sources", TABLE_ALL_ROWS);
    table_add_column(t, "id", COLUMN_KEY | COLUMN_ID, 0);
    table_add_column(t, "name", COLUMN_KEY, 0);
    table_add_column(t, "interval", 0, 1);
    table_add_column(t, "min_interval", 0, 2);
    table_add_column(t, "max_interval", 0, 3);
    table_add_column(t, "perf_name", 0, 0);
    for (size_t i = 0; !call->operands.count && i < sources.list.count; i++)
        add_source(t, &sources, &sources.list.items[i]);
    warnings problems = {0};
    for (size_t i = 0; !error && i < call->operands.count; i++) {
        text_list names = text_split(&out->memory, call->operands.items[i], ',');
        for (size_t k = 0; k < names.count; k++) {
            const profile_source *source = source_resolve(&sources, names.items[k], &problems);
            if (source)
                add_source(t, &sources, source);
        }
    }
    describe_limits(&sources, out);
    if (!error)
        error = problems_to_error(&problems);
    warnings_free(&problems);
    source_list_free(&sources);
    return error;
}

static void add_kernel_name(void *context, const char *kind, const char *name, const char *implied) {
    TABLE_APPEND(context, cell_text(kind), cell_text(name), cell_text(implied));
}

static void list_kernel_names(result *out) {
    table *t = result_add_table(out, "kernel_names", TABLE_ALL_ROWS);
    table_add_column(t, "kind", COLUMN_KEY, 0);
    table_add_column(t, "name", COLUMN_KEY, 0);
    table_add_column(t, "flags", 0, 0);
    kernel_names_list(add_kernel_name, t);
}

static int run(const invocation *call) {
    const char *path = options_text(&call->options, "output", NULL);
    if (path && os_same_file(path, options_text(&call->options, "listing", "")))
        return console_fail(error_new(ETWPERF_ERROR_USAGE, "-o %s would replace the input", path));
    destination to;
    result *answer = result_create("list");
    etwperf_error *error = destination_open(call, &text_format, &to);
    if (!error && !answer)
        error = error_no_memory();
    if (!error && options_have(&call->options, "kernel"))
        list_kernel_names(answer);
    else if (!error)
        error = list_sources(call, answer);
    if (!error)
        error = result_check(answer);
    if (!error)
        error = destination_write(&to, answer);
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
