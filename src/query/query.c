#include "query/analysis.h"

#include "result/metric.h"

const option_spec key_options[] = {
    {"by", 0, OPTION_LIST, "KEY,...", "What a row is. Keys combine"},
    {0},
};

const option_spec selection_options[] = {
    {"process", 'p', OPTION_LIST, "LIST", "Only these processes: pids, or names with * and ?"},
    {"children", 0, OPTION_FLAG, NULL, "With -p: also the processes that those started"},
    {"idle", 0, OPTION_FLAG, NULL, "Include the Idle process"},
    {"tid", 0, OPTION_LIST, "LIST", "Only these threads: ids, or names with * and ?"},
    {0},
};

const option_spec window_options[] = {
    {"from", 0, OPTION_SECONDS, "TIME", "Start this far into the trace: 1.5, 250ms"},
    {"to", 0, OPTION_SECONDS, "TIME", "Stop this far into the trace"},
    {"during", 0, OPTION_TEXT, "NAME", "Only the time inside the spans of this name, which `marks` lists"},
    {0},
};

const option_spec table_options[] = {
    {"sort", 0, OPTION_TEXT, "COLUMN", "Order the rows; add :asc or :desc to turn the order"},
    {"top", 0, OPTION_COUNT, "N", "Only the first N rows; 0 for all. Text shows 25"},
    {"metric", 0, OPTION_REPEATED, "NAME=EXPR", "A further column, computed from the others"},
    {0},
};

const option_spec round_options[] = {
    {"event", 'e', OPTION_LIST, "LIST", "Only these events and metrics: names with * and ?"},
    {"core", 0, OPTION_LIST, "LIST", "Only these cores: 0,4-7"},
    {"round", 0, OPTION_SECONDS, "TIME", "How long wperf counted each round, where the input does not say"},
    {0},
};

const option_spec symbol_options[] = {
    {"symbols", 0, OPTION_PATH, "PATH", "Where symbols are, in the syntax of _NT_SYMBOL_PATH"},
    {"no-symbols", 0, OPTION_FLAG, NULL, "Load no symbol files"},
    {0},
};

const option_spec reading_options[] = {
    {"jobs", 'j', OPTION_COUNT, "N", "Use at most N threads. The result is the same"},
    {0},
};

etwperf_error *query_check_times(const options *o) {
    if (options_real(o, "to", INFINITY) <= options_real(o, "from", 0))
        return error_new(ETWPERF_ERROR_USAGE, "--to %s must be later than --from %s", options_text(o, "to", ""),
                         options_text(o, "from", "0"));
    return NULL;
}

/* Consumes the error. */
static void add_mistake(warnings *mistakes, etwperf_error *error) {
    if (error)
        warnings_add(mistakes, "bad_value", "%s", error->message);
    error_free(error);
}

void query_parse_rows(const options *o, query *q, warnings *mistakes) {
    q->processes = (process_filter){options_list(o, "process"), options_have(o, "children"), options_have(o, "idle"),
                                    options_list(o, "tid")};
    q->table = (table_request){.name = options_text(o, "table", NULL),
                               .sort = options_text(o, "sort", NULL),
                               .top = (size_t)MIN_OF(options_count(o, "top", 0), SIZE_MAX),
                               .has_top = options_have(o, "top"),
                               .metrics = options_list(o, "metric")};
    if (options_have(o, "by"))
        add_mistake(mistakes, keys_parse(options_list(o, "by"), q->kind->allowed_keys, &q->keys));
    arena scratch = {0};
    for (size_t i = 0; i < q->table.metrics.count; i++) {
        const char *name;
        const expression *parsed;
        add_mistake(mistakes, metric_parse(&scratch, q->table.metrics.items[i], &name, &parsed));
    }
    arena_free(&scratch);
}

static etwperf_error *parse_series_request(const options *o, series_request *out) {
    *out = (series_request){.events = options_list(o, "event"),
                            .cores = options_list(o, "core"),
                            .round_s = options_real(o, "round", 0),
                            .interval_s = options_real(o, "interval", 0),
                            .max_buckets = (size_t)MIN_OF(options_count(o, "max-buckets", 0), SIZE_MAX),
                            .merges_the_rest = options_have(o, "merge-after"),
                            .kept_owners = options_count(o, "merge-after", 0)};
    if (options_have(o, "interval") && out->interval_s < 1e-6)
        return error_new(ETWPERF_ERROR_USAGE, "--interval must be at least 1us");
    if (options_have(o, "round") && out->round_s <= 0)
        return error_new(ETWPERF_ERROR_USAGE, "--round must be more than 0");
    if (options_have(o, "max-buckets") && out->max_buckets < 2)
        return error_new(ETWPERF_ERROR_USAGE, "--max-buckets must be at least 2");
    return NULL;
}

etwperf_error *query_parse(const analysis_kind *kind, options *o, unsigned wants, query *out) {
    *out = query_derive(NULL, kind, wants, 0);
    if (wants == WANT_STACKS && !(kind->shapes & WANT_STACKS))
        return error_new(ETWPERF_ERROR_USAGE, "%s gives no stacks, which this format needs; profile does", kind->name);
    out->symbol_path = options_text(o, "symbols", NULL);
    out->skips_symbols = options_have(o, "no-symbols");
    out->threads = (unsigned)MIN_OF(options_count(o, "jobs", 0), UINT16_MAX);
    out->from_s = options_real(o, "from", 0);
    out->to_s = options_real(o, "to", 0);
    out->during = options_text(o, "during", NULL);
    etwperf_error *error = query_check_times(o);
    warnings mistakes = {0};
    query_parse_rows(o, out, &mistakes);
    if (!error && mistakes.list.count)
        error = error_new(ETWPERF_ERROR_USAGE, "%s", mistakes.list.items[0].message);
    warnings_free(&mistakes);
    error = error ? error : parse_series_request(o, &out->series);
    if (error || !kind->read_options)
        return error;
    void *settings = arena_alloc(&o->memory, kind->settings_size);
    out->settings = settings;
    return settings ? kind->read_options(o, out, settings) : error_no_memory();
}

query query_derive(const query *from, const analysis_kind *kind, unsigned wants, unsigned key_bits) {
    query q = from ? *from : (query){0};
    q.kind = kind;
    q.wants = wants;
    q.is_only_text = false;
    q.keys = keys_of(key_bits ? key_bits : kind->default_keys);
    q.keys.is_default = !key_bits;
    q.table = (table_request){0};
    q.settings = NULL;
    return q;
}
