/* Everything that the input allows, in one result. Each analysis's descriptor says what it contributes. */
#include "analysis/registry.h"
#include "result/series_tables.h"

/* That gives a bucket for each pixel or two of a chart, and as many processes as anyone will switch between. */
enum { MAX_BUCKETS = 1000, MAX_OWNERS = 40 };

static const option_spec report_options[] = {
    {"interval", 'i', OPTION_SECONDS, "TIME", "The timeline's shortest step; by default one that suits the length"},
    {0},
};

static void add_parts(analysis_task *task) {
    query *q = &task->query;
    q->series.max_buckets = MAX_BUCKETS;
    q->series.merges_the_rest = true;
    q->series.kept_owners = MAX_OWNERS;
    for (size_t i = 0; i < ANALYSIS_COUNT; i++) {
        for (const report_part *part = analyses[i]->report_parts; part && part->inputs; part++) {
            unsigned wants = q->wants & WANT_STACKS ? part->wants : part->wants & ~WANT_STACKS;
            analysis_task added = {.query = query_derive(q, analyses[i], wants, part->key_bits)};
            /* These choose among series, and would make a table about something else. */
            if (!(wants & WANT_SERIES))
                added.query.series = (series_request){0};
            /* WindowsPerf's events are by core in every view, so one part is enough for them. */
            added.query.series.is_kernel_only = !(wants & WANT_SERIES) || part->is_second_view;
            if (part->inputs & task->inputs->kind)
                (void)array_push(&task->parts, added);
        }
    }
}

static void take_table(result *r, result *from, const char *name, const char *new_name, const char *title) {
    table *source = result_find_table(from, name);
    table *taken = source ? result_add_table(r, new_name, 0) : NULL;
    if (!taken || memory_failed())
        return;
    const char *kept_name = taken->name;
    *taken = *source;
    *source = (table){.name = source->name};
    taken->name = kept_name;
    title = title ? title : taken->title;
    taken->title = title ? arena_strdup(&r->memory, title) : NULL;
}

static void add_missing(result *r, const char *part, const char *how_to_record) {
    table *t = result_find_table(r, "missing");
    if (!t) {
        t = result_add_table(r, "missing", TABLE_ALL_ROWS);
        t->title = "Not in this input";
        TABLE_COLUMN(t, "part", KEY_TEXT);
        TABLE_COLUMN(t, "how_to_record", KEY_TEXT);
    }
    TABLE_APPEND(t, cell_text(part), cell_text(how_to_record));
}

static void add_missing_abilities(result *r, const table *abilities) {
    size_t gives = table_find_column(abilities, "gives");
    size_t how_to_record = table_find_column(abilities, "how_to_record");
    for (size_t row = 0; row < abilities->row_count; row++)
        if (table_get(abilities, row, how_to_record).kind == CELL_TEXT)
            add_missing(r, table_get(abilities, row, gives).text, table_get(abilities, row, how_to_record).text);
}

/* Only one part need tell of a filter that matches nothing. */
static void take_warnings(result *r, const report_part *part, const warnings *found) {
    bool has_told_no_match = warnings_have(&r->warnings, "no_match");
    for (size_t i = 0; i < found->list.count; i++) {
        const warning *w = &found->list.items[i];
        bool is_needless = (part->ignored_warning && text_equal(w->code, part->ignored_warning)) ||
                           (has_told_no_match && text_equal(w->code, "no_match"));
        if (!is_needless)
            warnings_add(&r->warnings, w->code, "%s", w->message);
    }
}

static void take_part(result *r, const report_part *part, result *found, bool is_of_one_trace) {
    if (!part->is_second_view)
        take_warnings(r, part, &found->warnings);
    for (size_t i = 0; i < COUNT_OF(part->tables) && part->tables[i].name; i++)
        take_table(r, found, part->tables[i].name, part->tables[i].new_name, part->tables[i].title);
    /* The rounds of a file count as over time even if the filters leave none of its series. */
    if (found->series.list.count || !is_of_one_trace)
        series_set_take(&r->series, &found->series);
    while (found->profiles.count && !memory_failed())
        result_take_profile(r, found, found->profiles.items[0]->name);
    const table *abilities = result_find_table(found, "abilities");
    if (abilities)
        add_missing_abilities(r, abilities);
}

/* The totals of the series that no part has made a table of. For one trace, those are all but the kernel's. */
static void add_series_tables(result *r, bool has_kernel_tables) {
    series_set view = {0};
    for (size_t i = 0; i < r->series.list.count; i++) {
        series *s = r->series.list.items[i];
        if (has_kernel_tables && text_equal(s->axis->origin, "kernel"))
            continue;
        series_axis *axis = r->series.axes.items[series_set_axis_index(&r->series, s->axis)];
        bool is_new_axis = !view.axes.count || view.axes.items[view.axes.count - 1] != axis;
        if (array_push(&view.list, s) && is_new_axis)
            (void)array_push(&view.axes, axis);
    }
    if (view.list.count) {
        table *by_owner = result_add_table(r, result_find_table(r, "counters") ? "counters_by_core" : "counters", 0);
        series_fill_by_owner(by_owner, &view);
        series_fill_totals(result_add_table(r, "totals", 0), &view);
    }
    array_free(&view.list);
    array_free(&view.axes);
}

/* `info` reads no file of WindowsPerf, so it cannot say what those lack. */
static void add_what_wperf_lacks(result *r) {
    bool has_rounds = false;
    for (size_t i = 0; i < r->series.axes.count; i++)
        has_rounds |= r->series.axes.items[i]->buckets.count > 1;
    if (!has_rounds)
        add_missing(r, "counts over time", "wperf stat -t -m imix --json");
    if (!result_find_table(r, "profile"))
        add_missing(r, "samples by function", "wperf record -e ld_spec:100000 -c 1 --json -- app.exe");
    add_missing(r, "processes and stacks", "etwperf record --preset cpu");
    for (size_t i = 0; i < ANALYSIS_COUNT; i++)
        if (analyses[i]->is_comparable && !(analyses[i]->inputs & INPUT_WPERF) && analyses[i]->abilities)
            add_missing(r, analyses[i]->abilities[0].gives, analyses[i]->abilities[0].how_to_record);
}

/* What the input merely lacks is no error, unless it lacks everything. */
static etwperf_error *take_error(analysis_task *task) {
    analysis_task *failed = NULL;
    bool has_result = false;
    for (analysis_task *part = task->parts.items; part < task->parts.items + task->parts.count; part++) {
        has_result |= !part->error;
        if (part->error && (!failed || failed->error->code == ETWPERF_ERROR_NO_DATA))
            failed = part;
    }
    if (!failed || (has_result && failed->error->code == ETWPERF_ERROR_NO_DATA))
        return NULL;
    return error_take(&failed->error);
}

static etwperf_error *conclude(analysis_task *task) {
    result *r = task->result;
    etwperf_error *error = take_error(task);
    if (error)
        return error;
    bool is_of_one_trace = task->inputs->kind == INPUT_TRACE;
    analysis_task *next = task->parts.items;
    for (size_t i = 0; i < ANALYSIS_COUNT; i++) {
        for (const report_part *part = analyses[i]->report_parts; part && part->inputs; part++) {
            const analysis_task *done = part->inputs & task->inputs->kind ? next++ : NULL;
            if (done && !done->error && !memory_failed())
                take_part(r, part, done->result, is_of_one_trace);
        }
    }
    add_series_tables(r, is_of_one_trace);
    if (task->inputs->kind == INPUT_WPERF)
        add_what_wperf_lacks(r);
    else if (!is_of_one_trace)
        warnings_add(&r->warnings, "not_measured",
                     "these are several runs, so the report has only their timelines and totals. For stacks and "
                     "wakeups, make a report of each trace alone");
    return NULL;
}

const analysis_kind report_analysis = {
    .name = "report",
    .summary = "One HTML page with timelines, tables and flame graphs",
    .description = "Runs every analysis that the input allows, in one pass, and writes a page that opens from disk and "
                   "needs no network. It goes to report.html unless -o names another file.",
    .examples = {{"report trace.etl --open", "Write report.html and show it"},
                 {"report run.json -o run.html", "Graphs of a WindowsPerf timeline"},
                 {"report trace.etl -p app --from 2 --to 3 -o app.trace.json", "A second's slices, for Perfetto"}},
    .menu = {{selection_options, window_options, report_options, round_options, symbol_options, reading_options}},
    .default_format = "html",
    .shapes = WANT_TABLES | WANT_STACKS | WANT_SERIES,
    .inputs = INPUT_ANY,
    .add_parts = add_parts,
    .conclude = conclude,
};
