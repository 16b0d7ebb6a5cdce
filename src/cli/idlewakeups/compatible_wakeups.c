/* The wakeups analysis, with the original's window, labels, comments and summary. */
#include "analysis/wakeups/profile.h"
#include "cli/idlewakeups/analyses.h"
#include "cli/idlewakeups/summary.h"

typedef struct {
    const char *trace_path;
    const char *filter; /* It is spelled as the summary and the profile's comment show it. */
    const char *comment;
    const char *stripped_prefix;
    double end_s; /* It is NAN without --timeEnd. */
    bool exports;
    bool writes_summary;
    bool writes_wakers;
    bool is_tabbed;
    symbol_detail detail;
    symbolizer_options symbols;
    wakeup_labels labels;
} compatible_settings;

typedef struct {
    wakeup_tally tally;
    wakeup_frames frames;
    summary summary;
} compatible_state;

/* Unlike --to, --timeEnd takes in its own moment. */
static void end_window(analysis_task *task, double end_s) {
    int64_t ticks = etl_trace_ticks(task->trace, end_s);
    task->window.to_ticks = ticks + (ticks < INT64_MAX && etl_trace_seconds(task->trace, ticks) <= end_s);
    task->window.to_s = end_s;
}

static etwperf_error *start(analysis_task *task) {
    compatible_state *s = task->state;
    const compatible_settings *asked = task->query.settings;
    if (!isnan(asked->end_s))
        end_window(task, asked->end_s);
    unsigned parts = 0;
    if (asked->exports || asked->writes_summary)
        parts |= TALLY_STACKS;
    if (asked->writes_summary || asked->writes_wakers)
        parts |= SUMMARY_NEEDS;
    return wakeup_tally_listen(&s->tally, task, parts);
}

static void add_comments(stack_profile *p, const compatible_settings *asked, const summary *s) {
    if (!s->wakeups && s->duration_s <= 0) {
        stack_profile_comment(p, "No samples exported");
        return;
    }
    const char *path = asked->trace_path;
    buffer duration = {0};
    summary_append_decimal(&duration, s->duration_s * 1000, 2);
    stack_profile_comment(p, "Exported by etwperf " ETWPERF_VERSION);
    stack_profile_comment(p, "ETL file: %s", path + strspn(path, " .\\"));
    stack_profile_comment(p, "Duration (msec): %s", buffer_text(&duration));
    stack_profile_comment(p, "Process filter: %s", s->filter);
    stack_profile_comment(p, "Idle wakeups: %llu", (unsigned long long)s->wakeups);
    stack_profile_comment(p, "Idle wakeups/sec: %llu", (unsigned long long)summary_rate(s, s->wakeups));
    if (*asked->comment)
        stack_profile_comment(p, "%s", asked->comment);
    buffer_free(&duration);
}

static void add_summary(analysis_task *task, compatible_state *s) {
    summary_add_tables(&s->summary, &s->tally, &s->frames);
    const compatible_settings *asked = task->query.settings;
    buffer text = {0};
    if (asked->writes_summary)
        summary_append_tables(&text, &s->summary, asked->is_tabbed);
    if (asked->writes_wakers)
        summary_append_idle_wakers(&text, &s->summary, asked->is_tabbed);
    result_note(task->result, "%s", buffer_text(&text));
    buffer_free(&text);
}

static etwperf_error *finish(analysis_task *task) {
    compatible_state *s = task->state;
    const compatible_settings *asked = task->query.settings;
    etwperf_error *error = wakeup_tally_finish(&s->tally);
    if (error)
        return error;
    s->summary.filter = asked->filter;
    summary_add_totals(&s->summary, &s->tally);
    if (s->tally.parts & TALLY_STACKS)
        error = wakeup_frames_resolve(&s->frames, task, &s->tally, asked->detail, &asked->symbols);
    if (!error && asked->exports) {
        wakeup_profile_fill(&s->frames, &asked->labels);
        add_comments(s->frames.profile, asked, &s->summary);
        error = source_paths_strip(s->frames.profile, asked->stripped_prefix);
    }
    if (!error && s->tally.parts & SUMMARY_NEEDS)
        add_summary(task, s);
    return error;
}

static void destroy(analysis_task *task) {
    compatible_state *s = task->state;
    summary_free(&s->summary);
    wakeup_frames_free(&s->frames);
    wakeup_tally_free(&s->tally);
}

static const analysis_kind compatible_wakeups_analysis = {
    .name = "wakeups",
    .shapes = WANT_STACKS,
    .state_size = sizeof(compatible_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};

static etwperf_error *read_filter(options *o, process_filter *out, const char **shown) {
    text_list names = text_split(&o->memory, options_text(o, "processFilter", ""), ',');
    if (!names.count)
        return error_new(ETWPERF_ERROR_USAGE, "--processFilter names no process; * stands for all");
    buffer joined = {0};
    for (size_t i = 0; i < names.count; i++)
        text_join(&joined, " ", names.items[i]);
    /* The original's * takes in switches to the Idle process too. */
    *out = text_equal(buffer_text(&joined), "*") ? (process_filter){.with_idle = true}
                                                 : (process_filter){.patterns = names};
    *shown = arena_strdup(&o->memory, buffer_text(&joined));
    buffer_free(&joined);
    return memory_check();
}

etwperf_error *compatible_query(options *o, const char *trace_path, const symbol_choice *symbols, query *out) {
    compatible_settings *s = arena_alloc(&o->memory, sizeof *s);
    if (!s)
        return error_no_memory();
    bool uses_cache = options_have(o, "loadFromSymCache");
    bool has_tids = options_have(o, "includeProcessAndThreadIds");
    *s = (compatible_settings){
        .trace_path = trace_path,
        .comment = options_text(o, "pprofComment", ""),
        .stripped_prefix = options_text(o, "stripSourceFileNamePrefix", ""),
        .end_s = options_real(o, "timeEnd", NAN),
        .exports = options_have(o, "exportToPprof"),
        .writes_summary = options_have(o, "writeSummary"),
        .writes_wakers = options_have(o, "writeIdleWakers"),
        .is_tabbed = options_have(o, "tabbed"),
        .detail = options_have(o, "includeInlinedFunctions") ? SYMBOL_INLINES : SYMBOL_LINES,
        .symbols = {.symbol_path = symbols->symbol_path ? symbols->symbol_path : "",
                    .default_cache = symbols->cache,
                    .cache_only = uses_cache,
                    .offline = uses_cache},
        .labels = {.has_pids = has_tids || options_have(o, "includeProcessIds"),
                   .has_tids = has_tids,
                   .has_roles = options_have(o, "splitChromeProcesses") && !options_have(o, "noSplitChromeProcesses"),
                   .has_empty_roles = true,
                   .has_woken_thread = options_have(o, "includeWokenThreadIdsForWakers")},
    };
    *out = (query){.kind = &compatible_wakeups_analysis,
                   .wants = WANT_STACKS,
                   .from_s = options_real(o, "timeStart", 0),
                   .skips_symbols = !options_have(o, "loadSymbols"),
                   .settings = s};
    etwperf_error *error = source_paths_check(s->stripped_prefix);
    return error ? error : read_filter(o, &out->processes, &s->filter);
}
