/* The report of one trace: every analysis as a job of the same pass, and what they find gathered in one result. */
#include "analysis/report/report.h"

typedef struct {
    const char *name;
    const char *new_name;
    const char *title; /* NULL keeps its own. */
} taken_table;

typedef struct {
    const analysis_kind *kind;
    unsigned wants;
    bool is_second_view; /* Of what an earlier part shows, whose warnings are enough. */
    const char *settings[4];
    taken_table tables[5];
} report_part;

/* On a hybrid processor a process has a row for each kind of core, so its threads need one too. */
static const report_part parts[] = {
    {&info_analysis, WANT_TABLES,
     .tables = {{"trace", "trace", NULL},
                {"processes", "processes", NULL},
                {"sources", "sources", NULL},
                {"events", "events", NULL}}},
    {&counters_analysis, WANT_TABLES, .tables = {{"counters", "counters", "Processes and their threads"}}},
    {&counters_analysis, WANT_TABLES, true, {"by=thread,class"}, {{"counters", "counters_by_thread", "Threads"}}},
    {&counters_analysis, WANT_TABLES, true, {"by=cpu"}, {{"counters", "counters_by_cpu", "CPUs"}}},
    {&profile_analysis, WANT_TABLES | WANT_STACKS, .tables = {{"profile", "profile", "Samples by process and thread"}}},
    {&profile_analysis,
     WANT_TABLES,
     true,
     {"by=thread,class"},
     {{"profile", "profile_by_thread", "Samples by thread"}}},
    {&wakeups_analysis, WANT_TABLES | WANT_STACKS,
     .tables = {{"wakeups", "wakeups", NULL},
                {"timers", "wakeups_timers", NULL},
                {"wakers", "wakeups_wakers", NULL},
                {"cstates", "wakeups_cstates", NULL}}},
    {&wakeups_analysis, WANT_TABLES, true, {"by=thread"}, {{"wakeups", "wakeups_by_thread", "Wakeups by thread"}}},
    {&timeline_analysis, WANT_SERIES, .settings = {REPORT_TIMELINE_BOUNDS}},
    {&timeline_analysis, WANT_SERIES, true, .settings = {REPORT_TIMELINE_BOUNDS, "by=cpu"}},
};

enum { PART_COUNT = COUNT_OF(parts) };

/* WindowsPerf's events are by core in every view, so a second view would only repeat them. */
static void keep_only_kernel(series_set *set) {
    for (size_t i = 0; i < set->repeats.count; i++)
        series_clear(set->repeats.items[i]);
    set->repeats.count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < set->list.count; i++) {
        if (text_equal(set->list.items[i]->axis->origin, "kernel"))
            set->list.items[kept++] = set->list.items[i];
        else
            series_clear(set->list.items[i]);
    }
    set->list.count = kept;
}

static void add_missing_abilities(result *r, const table *abilities) {
    size_t gives = table_find_column(abilities, "gives");
    size_t how_to_record = table_find_column(abilities, "how_to_record");
    for (size_t row = 0; row < abilities->row_count; row++)
        if (table_get(abilities, row, how_to_record).kind == CELL_TEXT)
            report_add_missing(r, table_get(abilities, row, gives).text, table_get(abilities, row, how_to_record).text);
}

/* Nearly every trace has a minor process with few samples, and its row says so itself. A filter that matches nothing
 * need be told of only by one part. */
static void take_warnings(result *r, const report_part *part, const warnings *found) {
    bool has_told_no_match = warnings_have(&r->warnings, "no_match");
    for (size_t i = 0; i < found->list.count; i++) {
        const warning *w = &found->list.items[i];
        bool is_needless = (part->kind == &profile_analysis && text_equal(w->code, "few_samples")) ||
                           (has_told_no_match && text_equal(w->code, "no_match"));
        if (!is_needless)
            warnings_add(&r->warnings, w->code, "%s", w->message);
    }
}

static void take_part(result *r, const report_part *part, result *found) {
    if (part->is_second_view)
        keep_only_kernel(&found->series);
    else
        take_warnings(r, part, &found->warnings);
    for (const taken_table *t = part->tables; t->name; t++)
        report_take_table(r, found, t->name, t->new_name, t->title);
    if (found->series.list.count)
        series_set_take(&r->series, &found->series);
    if (found->profiles.count)
        result_take_profile(r, found, found->profiles.items[0]->name);
    const table *abilities = result_find_table(found, "abilities");
    if (abilities)
        add_missing_abilities(r, abilities);
}

etwperf_error *report_on_trace(const analysis_request *request, etl_trace *trace, result *r) {
    options settings[PART_COUNT] = {0};
    analysis_job jobs[PART_COUNT] = {0};
    etwperf_error *error = NULL;
    for (size_t i = 0; i < PART_COUNT && !error; i++) {
        unsigned wants = request->wants & WANT_STACKS ? parts[i].wants : parts[i].wants & ~WANT_STACKS;
        jobs[i] = (analysis_job){.kind = parts[i].kind, .options = &settings[i], .wants = wants};
        error = report_options_for(request, parts[i].kind, parts[i].settings, &settings[i]);
    }
    if (!error)
        error = analysis_run_jobs(trace, jobs, PART_COUNT);
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (jobs[i].result)
            take_part(r, &parts[i], jobs[i].result);
        /* What the trace lacks is in the table `missing`. */
        if (!error && jobs[i].error && jobs[i].error->code != ETWPERF_ERROR_NO_DATA)
            error = jobs[i].error;
        else
            error_free(jobs[i].error);
        result_destroy(jobs[i].result);
        options_free(&settings[i]);
    }
    return error;
}
