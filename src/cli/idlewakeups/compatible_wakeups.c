/* The wakeups analysis, with the original's window, labels, comments and summary. */
#include "analysis/wakeups/profile.h"
#include "cli/idlewakeups/analyses.h"
#include "cli/idlewakeups/source_paths.h"
#include "cli/idlewakeups/summary.h"

typedef struct {
    wakeup_tally tally;
    wakeup_frames frames;
    summary summary;
} compatible_state;

static const option_spec own_options[] = {
    {"trace-as-typed", 0, OPTION_TEXT, "PATH", "For the profile's comment"},
    {"filter-as-shown", 0, OPTION_TEXT, "TEXT", "For the summary and the comment"},
    {"symbol-cache", 0, OPTION_TEXT, "FOLDER", "In place of the usual one"},
    {0},
};

static etwperf_error *set(options *o, const char *name, const char *value) {
    return options_set_named(o, &compatible_wakeups_analysis.menu, name, value);
}

static etwperf_error *set_filter(options *o) {
    const char *filter = options_text(o, "processFilter", "");
    text_list names = text_split(&o->memory, filter, ',');
    if (!names.count)
        return error_new(ETWPERF_ERROR_USAGE, "--processFilter names no process; * stands for all");
    buffer shown = {0};
    for (size_t i = 0; i < names.count; i++)
        text_join(&shown, " ", names.items[i]);
    etwperf_error *error = set(o, "filter-as-shown", buffer_text(&shown));
    /* The original's * takes in switches to the Idle process too. */
    if (!error)
        error = text_equal(buffer_text(&shown), "*") ? set(o, "idle", NULL) : set(o, "process", filter);
    buffer_free(&shown);
    return error;
}

etwperf_error *compatible_options_add(options *o, const char *trace_path, const symbol_choice *symbols) {
    etwperf_error *error = source_paths_check(options_text(o, "stripSourceFileNamePrefix", ""));
    if (!error)
        error = set_filter(o);
    if (!error)
        error = set(o, "trace-as-typed", trace_path);
    if (!error && options_have(o, "timeStart"))
        error = set(o, "from", options_text(o, "timeStart", NULL));
    if (!error && !options_have(o, "loadSymbols"))
        error = set(o, "no-symbols", NULL);
    if (!error && symbols->symbol_path)
        error = set(o, "symbols", symbols->symbol_path);
    if (!error && symbols->cache)
        error = set(o, "symbol-cache", symbols->cache);
    return error;
}

/* Unlike --to, --timeEnd takes in its own moment. */
static void end_window(analysis_job *job, double end_s) {
    int64_t ticks = etl_trace_ticks(job->trace, end_s);
    job->window.to_ticks = ticks + (ticks < INT64_MAX && etl_trace_seconds(job->trace, ticks) <= end_s);
    job->window.to_s = end_s;
}

static etwperf_error *start(analysis_job *job) {
    compatible_state *s = job->state;
    const options *o = job->options;
    if (options_have(o, "timeEnd"))
        end_window(job, options_real(o, "timeEnd", 0));
    unsigned parts = 0;
    if (options_have(o, "exportToPprof") || options_have(o, "writeSummary"))
        parts |= TALLY_STACKS;
    if (options_have(o, "writeSummary") || options_have(o, "writeIdleWakers"))
        parts |= SUMMARY_NEEDS;
    return wakeup_tally_listen(&s->tally, job, parts);
}

static etwperf_error *name_frames(analysis_job *job, compatible_state *s) {
    const options *o = job->options;
    symbolizer_options settings = {
        .symbol_path = options_text(o, "symbols", ""),
        .default_cache = options_text(o, "symbol-cache", NULL),
        .cache_only = options_have(o, "loadFromSymCache"),
        .offline = options_have(o, "loadFromSymCache"),
    };
    symbol_detail detail = options_have(o, "includeInlinedFunctions") ? SYMBOL_INLINES : SYMBOL_LINES;
    return wakeup_frames_resolve(&s->frames, job, &s->tally, detail, &settings);
}

static void add_comments(stack_profile *p, const options *o, const summary *s) {
    if (!s->wakeups && s->duration_s <= 0) {
        stack_profile_comment(p, "No samples exported");
        return;
    }
    const char *path = options_text(o, "trace-as-typed", "");
    buffer duration = {0};
    summary_append_decimal(&duration, s->duration_s * 1000, 2);
    stack_profile_comment(p, "Exported by etwperf " ETWPERF_VERSION);
    stack_profile_comment(p, "ETL file: %s", path + strspn(path, " .\\"));
    stack_profile_comment(p, "Duration (msec): %s", buffer_text(&duration));
    stack_profile_comment(p, "Process filter: %s", s->filter);
    stack_profile_comment(p, "Idle wakeups: %llu", (unsigned long long)s->wakeups);
    stack_profile_comment(p, "Idle wakeups/sec: %llu", (unsigned long long)summary_rate(s, s->wakeups));
    if (*options_text(o, "pprofComment", ""))
        stack_profile_comment(p, "%s", options_text(o, "pprofComment", ""));
    buffer_free(&duration);
}

static etwperf_error *fill_profile(const options *o, compatible_state *s) {
    wakeup_labels labels = {
        .has_pids = options_have(o, "includeProcessIds") || options_have(o, "includeProcessAndThreadIds"),
        .has_tids = options_have(o, "includeProcessAndThreadIds"),
        .has_roles = options_have(o, "splitChromeProcesses") && !options_have(o, "noSplitChromeProcesses"),
        .has_empty_roles = true,
        .has_woken_thread = options_have(o, "includeWokenThreadIdsForWakers"),
    };
    wakeup_profile_fill(&s->frames, &labels);
    add_comments(s->frames.profile, o, &s->summary);
    return source_paths_strip(s->frames.profile, options_text(o, "stripSourceFileNamePrefix", ""));
}

static void add_summary(analysis_job *job, compatible_state *s) {
    summary_add_tables(&s->summary, &s->tally, &s->frames);
    bool is_tabbed = options_have(job->options, "tabbed");
    buffer text = {0};
    if (options_have(job->options, "writeSummary"))
        summary_append_tables(&text, &s->summary, is_tabbed);
    if (options_have(job->options, "writeIdleWakers"))
        summary_append_idle_wakers(&text, &s->summary, is_tabbed);
    result_note(job->result, "%s", buffer_text(&text));
    buffer_free(&text);
}

static etwperf_error *finish(analysis_job *job) {
    compatible_state *s = job->state;
    etwperf_error *error = wakeup_tally_finish(&s->tally);
    if (error)
        return error;
    s->summary.filter = options_text(job->options, "filter-as-shown", "");
    summary_add_totals(&s->summary, &s->tally);
    if (s->tally.parts & TALLY_STACKS)
        error = name_frames(job, s);
    if (!error && options_have(job->options, "exportToPprof"))
        error = fill_profile(job->options, s);
    if (!error && s->tally.parts & SUMMARY_NEEDS)
        add_summary(job, s);
    return error;
}

static void destroy(analysis_job *job) {
    compatible_state *s = job->state;
    summary_free(&s->summary);
    wakeup_frames_free(&s->frames);
    wakeup_tally_free(&s->tally);
}

const analysis_kind compatible_wakeups_analysis = {
    .name = "wakeups",
    .menu = {{own_options, selection_options, window_options, symbol_options}},
    .shapes = WANT_STACKS,
    .state_size = sizeof(compatible_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
