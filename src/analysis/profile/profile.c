/* Where samples fall. This file adds up those of a trace during the pass, and then selects them and names their code.
 */
#include "analysis/profile/samples.h"
#include "analysis/profile/unknown_code.h"
#include "base/number.h"
#include "query/frame_resolver.h"
#include "query/source_table.h"
#include "result/metric.h"

static const option_spec profile_options[] = {
    {"source", 0, OPTION_TEXT, "NAME", "The source that orders the rows and weighs folded stacks"},
    {0},
};

enum { RUN_COUNT = 256 };

typedef struct {
    model_stack stack;
    uint64_t ip;
    uint32_t period;
    uint32_t cpu;
} sample_key;

/* An idle CPU repeats samples without a stack at one place. They are counted here first, which spares the hashing and
 * is safe because their key holds no placeholder of a stack. */
typedef struct {
    sample_key key;
    uint64_t count;
} sample_run;

typedef struct {
    wperf_profile wperf;
    stack_tally tally; /* From a sample_key to a count. */
    time_window window;
    bool keeps_code;
    uint16_t cpu_mask;
    sample_run runs[RUN_COUNT];
} profile_state;

static void add_samples(profile_state *s, const sample_key *key, uint64_t count) {
    uint64_t *sum = count ? dict_put_value(&s->tally.entries, key, sizeof *key) : NULL;
    if (sum)
        *sum += count;
}

static NEVER_INLINE void start_run(profile_state *s, sample_run *run, const model_sample *event) {
    add_samples(s, &run->key, run->count);
    *run = (sample_run){{event->stack, event->ip, event->period, event->cpu & s->cpu_mask}, 1};
}

static NEVER_INLINE void add_with_stack(profile_state *s, const model_sample *event) {
    add_samples(s, &(sample_key){event->stack, event->ip, event->period, event->cpu & s->cpu_mask}, 1);
}

static void on_sample(void *context, const model_sample *event) {
    profile_state *s = context;
    if (!window_holds(&s->window, event->ticks))
        return;
    if (event->stack.kernel || event->stack.user) {
        add_with_stack(s, event);
        return;
    }
    sample_run *run = &s->runs[(event->stack.thread + 16 * (event->period + event->ip)) % RUN_COUNT];
    if (run->key.ip == event->ip && run->key.stack.thread == event->stack.thread &&
        run->key.stack.epoch == event->stack.epoch && run->key.period == event->period &&
        run->key.cpu == (event->cpu & s->cpu_mask))
        run->count++;
    else
        start_run(s, run, event);
}

static void on_sample_without_code(void *context, const model_sample *event) {
    on_sample(context, &(model_sample){event->ticks, 0, {.thread = event->stack.thread}, event->period, event->cpu});
}

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    profile_settings *out = settings;
    out->source = options_text(o, "source", NULL);
    return view_choice_read(o, q, &out->view);
}

static etwperf_error *start(analysis_task *task) {
    profile_state *s = task->state;
    s->tally = stack_tally_of_counts(1);
    s->window = task->window;
    s->keeps_code = task->query.keys.bits & KEYS_OF_CODE || task->query.wants & WANT_STACKS;
    s->cpu_mask = task->query.wants & WANT_TABLES && grouping_needs_cpus(task) ? UINT16_MAX : 0;
    unsigned needs = (s->keeps_code ? NEED_MODULES | NEED_SAMPLE_STACKS | frame_resolver_line_needs(&task->query) : 0) |
                     (selection_wants_idle(&task->query.processes) ? NEED_IDLE_SAMPLES : 0);
    etwperf_error *error =
        model_listen(task->model, &(model_listener){.context = s,
                                                    .needs = needs,
                                                    .on_sample = s->keeps_code ? on_sample : on_sample_without_code});
    return error ? error : model_add_tally(task->model, &s->tally);
}

typedef struct {
    analysis_task *task;
    sample_set set;
    ARRAY(const sample_source *) sources; /* They have the same order as the set's. */
    frame_resolver *resolver;             /* NULL if nothing that is shown needs addresses. */
    uint64_t selected;
    uint64_t without_stack;
    unknown_samples unknown;
} trace_samples;

static int compare_sources(const void *left, const void *right) {
    return ORDER_OF((*(const sample_source *const *)left)->id, (*(const sample_source *const *)right)->id);
}

static etwperf_error *list_sources(trace_samples *t) {
    const analysis_task *task = t->task;
    const sample_sources *sources = model_sources(task->model);
    buffer silent = {0};
    for (size_t i = 0; i < sources->list.count; i++) {
        const sample_source *source = sources->list.items[i];
        if (source->samples)
            (void)array_push(&t->sources, source);
        else if (source->was_started)
            text_join(&silent, ", ", source->name);
    }
    array_sort(&t->sources, compare_sources);
    for (size_t i = 0; i < t->sources.count; i++) {
        shown_source shown = {t->sources.items[i]->name, .is_timer = t->sources.items[i]->id == TIMER_SOURCE_ID};
        (void)array_push(&t->set.sources, shown);
    }
    etwperf_error *error = memory_check();
    if (!error && !t->sources.count && silent.size)
        error = error_new(ETWPERF_ERROR_NO_DATA,
                          "%s: sampling of %s was switched on, but the trace has no samples. `etwperf doctor` tells "
                          "why a machine gives none; record again with: etwperf record --preset cpu",
                          task->trace->name, buffer_text(&silent));
    else if (!error && !t->sources.count)
        error =
            error_new(ETWPERF_ERROR_NO_DATA,
                      "%s: the trace has no samples. Record them with: etwperf record --preset ipc", task->trace->name);
    else if (silent.size && !text_equal(buffer_text(&silent), "Timer"))
        warnings_add(&task->result->warnings, "no_samples", "sampling of %s was switched on, but gave no samples",
                     buffer_text(&silent));
    buffer_free(&silent);
    return error ? error : error_wrap(samples_choose_source(&t->set, "the trace has"), "%s", task->trace->name);
}

static void add_group(trace_samples *t, const sample_key *key, uint64_t count, location_list *locations) {
    const model *m = t->task->model;
    sample_period period = model_period(m, key->period);
    sample_group group = {
        .thread = model_thread(m, key->stack.thread), .count = count, .interval = period.interval, .cpu = key->cpu};
    while (t->sources.items[group.source] != period.source)
        group.source++;
    t->set.sources.items[group.source].samples += count;
    t->set.sources.items[group.source].lacks_interval |= !period.interval;
    t->selected += count;
    t->without_stack += key->stack.kernel || key->stack.user ? 0 : count;
    if (t->task->query.wants & WANT_STACKS)
        group.stack = frame_resolver_thread_stack(t->resolver, group.thread);
    locations->count = 0;
    if (t->resolver)
        frame_resolver_append_stack(t->resolver, &key->stack, &key->ip, locations);
    if (locations->count)
        frame_resolver_weigh(t->resolver, locations->items[0], count);
    if (locations->count && locations->items[0] == UNKNOWN_LOCATION)
        unknown_samples_add(&t->unknown, group.thread->process, key->ip, count);
    group.stack.node = stack_profile_node(t->set.profile, 0, locations->items, locations->count);
    (void)array_push(&t->set.groups, group);
}

static void select_groups(trace_samples *t, const dict *counts) {
    analysis_task *task = t->task;
    location_list locations = {0};
    (void)array_reserve(&t->set.groups, dict_count(counts));
    for (size_t i = 0; !memory_failed() && i < dict_count(counts); i++) {
        const sample_key *key = dict_key(dict_at(counts, i));
        uint64_t count = *(const uint64_t *)dict_value(dict_at(counts, i));
        if (selection_admits_thread(&task->selection, model_thread(task->model, key->stack.thread), (double)count))
            add_group(t, key, count, &locations);
    }
    selection_warn(&task->selection, &task->result->warnings);
    array_free(&locations);
}

static void warn_of_gaps(const trace_samples *t) {
    warnings *w = &t->task->result->warnings;
    for (size_t i = 0; i < t->set.sources.count; i++)
        if (t->set.sources.items[i].lacks_interval)
            warnings_add(w, "unknown_interval",
                         "the trace does not say how much a sample of %s stands for, so its events are unknown",
                         t->set.sources.items[i].name);
    if (t->resolver && t->without_stack && t->without_stack >= t->selected / 20)
        warnings_add(w, "no_stacks",
                     "%s of %s have no stack, so they count only where they fell, and callers' totals are low%s",
                     number_share((double)t->without_stack, (double)t->selected).text,
                     number_of(t->selected, "sample", NULL).text,
                     t->without_stack == t->selected ? ". Record with --stacks" : "");
    unknown_samples_warn(&t->unknown, t->task, t->selected);
    if (!t->selected && !warnings_have(w, "no_match"))
        warnings_add(w, "no_match", "no samples are selected%s",
                     selection_wants_idle(&t->task->query.processes) ? ""
                                                                     : "; --idle includes those of the Idle process");
}

static etwperf_error *name_functions(const trace_samples *t) {
    const analysis_task *task = t->task;
    if (!(task->query.wants & WANT_STACKS || task->query.keys.bits & KEYS_OF_FUNCTION))
        return NULL;
    symbol_detail detail = task->query.wants & WANT_STACKS || t->set.settings->view.shows_inlines ? SYMBOL_INLINES
                           : task->query.keys.bits & KEY_BIT(KEY_LINE)                            ? SYMBOL_LINES
                                                                                                  : SYMBOL_FUNCTIONS;
    return frame_resolver_resolve(t->resolver, detail, "samples", NULL);
}

static void warn_of_no_lines(const trace_samples *t) {
    const query *q = &t->task->query;
    if (!(q->keys.bits & KEY_BIT(KEY_LINE)) || !t->selected || warnings_have(&t->task->result->warnings, "no_lines"))
        return;
    for (size_t i = 0; i < t->set.profile->modules.count; i++)
        if (t->set.profile->modules.items[i]->has_lines)
            return;
    warnings_add(&t->task->result->warnings, "no_lines", "--by line has no lines to give, %s",
                 q->skips_symbols ? "since --no-symbols leaves them out"
                                  : "since no sampled code has symbols with lines. Public symbols and exports "
                                    "have none; --symbols says where to look for full PDBs");
}

static void add_tables(analysis_task *task, sample_set *set) {
    set->keys = grouping_keys(task, metric_allows_ipc(samples_source_names(set, &task->result->memory)));
    stack_view *view = samples_view(set);
    table *t = stack_view_add_table(view, task->result, "profile");
    samples_fill_table(set, view, t);
    if (set->keys.bits == KEY_BIT(KEY_CPU))
        table_sort(t, 0, false);
    metric_add_standard_columns(t);
    sources_add_table(task, TABLE_NOT_IN_TEXT);
}

static void add_stacks(const analysis_task *task, sample_set *set) {
    samples_add_stacks(set, text_file_name(task->trace->name));
    for (size_t i = 0; i < task->result->warnings.list.count; i++)
        stack_profile_comment(set->profile, "Warning: %s", task->result->warnings.list.items[i].message);
}

static etwperf_error *finish(analysis_task *task) {
    profile_state *s = task->state;
    trace_samples t = {.task = task, .set = {.settings = task->query.settings, .model = task->model}};
    samples_init(&t.set, task->result, task->query.wants);
    for (size_t i = 0; i < RUN_COUNT; i++)
        add_samples(s, &s->runs[i].key, s->runs[i].count);
    etwperf_error *error = list_sources(&t);
    if (!error && s->keeps_code)
        error = frame_resolver_create(task, t.set.profile, &t.resolver);
    if (!error)
        select_groups(&t, &s->tally.entries);
    dict_free(&s->tally.entries);
    if (!error) {
        warn_of_gaps(&t);
        error = name_functions(&t);
    }
    if (!error)
        warn_of_no_lines(&t);
    frame_resolver_destroy(t.resolver);
    if (!error && task->query.wants & WANT_TABLES)
        add_tables(task, &t.set);
    if (!error && task->query.wants & WANT_STACKS)
        add_stacks(task, &t.set);
    samples_free(&t.set);
    array_free(&t.sources);
    unknown_samples_free(&t.unknown);
    return error;
}

static etwperf_error *read_wperf(analysis_task *task, input_file *file) {
    return wperf_profile_read(&((profile_state *)task->state)->wperf, task, file);
}

static etwperf_error *conclude(analysis_task *task) {
    profile_state *s = task->state;
    return s->wperf.runs.count ? wperf_profile_show(&s->wperf, task) : NULL;
}

static void destroy(analysis_task *task) {
    profile_state *s = task->state;
    dict_free(&s->tally.entries);
    wperf_profile_free(&s->wperf);
}

static const analysis_ability abilities[] = {
    {"time samples", "etwperf record --preset cpu", {{HOOK_TIMER_SAMPLE}}},
    {"counter samples", "etwperf record --preset ipc", {{HOOK_COUNTER_SAMPLE}}},
    {"call stacks", "etwperf record --stacks", {{CONTENT_SAMPLES}, {CONTENT_STACKS}}},
    {0},
};

/* Nearly every trace has a minor process with few samples, and its row says so itself. */
static const report_part report_parts[] = {
    {INPUT_TRACE, WANT_TABLES | WANT_STACKS, .ignored_warning = "few_samples",
     .tables = {{"profile", "profile", "Samples by process and thread"}}},
    {INPUT_TRACE, WANT_TABLES, KEY_BIT(KEY_THREAD) | KEY_BIT(KEY_CLASS), .is_second_view = true,
     .tables = {{"profile", "profile_by_thread", "Samples by thread"}}},
    {INPUT_WPERF, WANT_TABLES | WANT_STACKS, .tables = {{"profile", "profile", "Samples by function"}}},
    {0},
};

const analysis_kind profile_analysis = {
    .name = "profile",
    .summary = "Where samples fall: by process, module, function or line",
    .description = "Shows every sampled source side by side: S.samples fell in the row itself, S.total have it "
                   "anywhere on their stack, and S.events is samples times the interval. Ratios such as IPC come from "
                   "the events; a ~ marks one that rests on few samples. It also reads the JSON of `wperf sample` and "
                   "`wperf record`.",
    .examples = {{"profile trace.etl --by function", "Which function is busy, and which has poor IPC?"},
                 {"profile trace.etl -p app --by line --sort LLCMisses", "The lines of app.exe that miss the cache"},
                 {"profile trace.etl --callers \"*::Layout\"", "Who calls a function"},
                 {"profile trace.etl -o cpu.pb.gz", "For go tool pprof"},
                 {"profile trace.etl --source TotalCycles -o cycles.folded", "For flame graph tools"}},
    .menu = {{COMMON_OPTIONS, profile_options, view_options}},
    .shapes = WANT_TABLES | WANT_STACKS,
    .inputs = INPUT_WPERF,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CPU | KEYS_OF_CODE,
    .default_keys = KEY_BIT(KEY_PROCESS),
    .is_comparable = true,
    .gives_per_operation = true,
    .abilities = abilities,
    .report_parts = report_parts,
    .settings_size = sizeof(profile_settings),
    .read_options = read_options,
    .state_size = sizeof(profile_state),
    .start = start,
    .finish = finish,
    .read_wperf = read_wperf,
    .conclude = conclude,
    .destroy = destroy,
};
