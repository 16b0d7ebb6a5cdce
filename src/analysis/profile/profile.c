/* Where samples fall. This file adds up those of a trace during the pass, and then selects them and names their code.
 */
#include "analysis/profile/samples.h"
#include "analysis/profile/wperf.h"
#include "base/number.h"
#include "query/frame_resolver.h"
#include "query/selection.h"
#include "query/source_table.h"
#include "result/metric.h"

static const option_spec profile_options[] = {
    {"source", 0, OPTION_TEXT, "NAME", "The source that orders the rows and weighs folded stacks"},
    {"inline", 0, OPTION_FLAG, NULL, "Give inlined functions rows of their own"},
    {"callers", 0, OPTION_TEXT, "FUNCTION", "Who calls this function; * and ? match"},
    {"callees", 0, OPTION_TEXT, "FUNCTION", "What this function calls"},
    {"tree", 0, OPTION_FLAG, NULL, "The call tree"},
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
    profile_settings settings;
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

etwperf_error *profile_read_options(const options *o, unsigned wants, profile_settings *out) {
    const char *callers = options_text(o, "callers", NULL);
    const char *callees = options_text(o, "callees", NULL);
    bool is_tree = options_have(o, "tree");
    view_kind kind = is_tree ? VIEW_TREE : callers ? VIEW_CALLERS : callees ? VIEW_CALLEES : VIEW_FLAT;
    *out = (profile_settings){{kind, callers ? callers : callees, options_have(o, "inline")},
                              options_text(o, "source", NULL)};
    if ((callers != NULL) + (callees != NULL) + is_tree > 1)
        return error_new(ETWPERF_ERROR_USAGE, "choose one of --callers, --callees and --tree");
    if (kind != VIEW_FLAT && !(wants & WANT_TABLES))
        return error_new(ETWPERF_ERROR_USAGE, "--callers, --callees and --tree give tables, and this format has none");
    return NULL;
}

static etwperf_error *start(analysis_job *job) {
    profile_state *s = job->state;
    etwperf_error *error = profile_read_options(job->options, job->wants, &s->settings);
    if (error)
        return error;
    view_choice_adjust_keys(&s->settings.view, &job->keys);
    s->tally = stack_tally_of_counts(1);
    s->window = job->window;
    s->keeps_code = job->keys.bits & KEYS_OF_CODE || job->wants & WANT_STACKS;
    s->cpu_mask = job->wants & WANT_TABLES && grouping_needs_cpus(job) ? UINT16_MAX : 0;
    unsigned needs = (s->keeps_code ? NEED_MODULES | NEED_SAMPLE_STACKS : 0) |
                     (selection_wants_idle(job->options) ? NEED_IDLE_SAMPLES : 0);
    error = model_listen(
        job->model, &(model_listener){
                        .context = s, .needs = needs, .on_sample = s->keeps_code ? on_sample : on_sample_without_code});
    return error ? error : model_add_tally(job->model, &s->tally);
}

typedef struct {
    analysis_job *job;
    sample_set set;
    ARRAY(const sample_source *) sources; /* They have the same order as the set's. */
    frame_resolver *resolver;             /* NULL if nothing that is shown needs addresses. */
    uint64_t selected;
    uint64_t without_stack;
} trace_samples;

static int compare_sources(const void *left, const void *right) {
    return ORDER_OF((*(const sample_source *const *)left)->id, (*(const sample_source *const *)right)->id);
}

static etwperf_error *list_sources(trace_samples *t) {
    const analysis_job *job = t->job;
    const sample_sources *sources = model_sources(job->model);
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
                          job->trace->name, buffer_text(&silent));
    else if (!error && !t->sources.count)
        error =
            error_new(ETWPERF_ERROR_NO_DATA,
                      "%s: the trace has no samples. Record them with: etwperf record --preset ipc", job->trace->name);
    else if (silent.size && !text_equal(buffer_text(&silent), "Timer"))
        warnings_add(&job->result->warnings, "no_samples", "sampling of %s was switched on, but gave no samples",
                     buffer_text(&silent));
    buffer_free(&silent);
    return error ? error : error_wrap(samples_choose_source(&t->set, "the trace has"), "%s", job->trace->name);
}

static void add_group(trace_samples *t, const sample_key *key, uint64_t count, location_list *locations) {
    const model *m = t->job->model;
    sample_period period = model_period(m, key->period);
    sample_group group = {
        .thread = model_thread(m, key->stack.thread), .count = count, .interval = period.interval, .cpu = key->cpu};
    while (t->sources.items[group.source] != period.source)
        group.source++;
    t->set.sources.items[group.source].samples += count;
    t->set.sources.items[group.source].lacks_interval |= !period.interval;
    t->selected += count;
    t->without_stack += key->stack.kernel || key->stack.user ? 0 : count;
    if (t->job->wants & WANT_STACKS)
        group.stack = frame_resolver_thread_stack(t->resolver, group.thread);
    locations->count = 0;
    if (t->resolver)
        frame_resolver_append_stack(t->resolver, &key->stack, &key->ip, locations);
    if (locations->count)
        frame_resolver_weigh(t->resolver, locations->items[0], count);
    group.stack.node = stack_profile_node(t->set.profile, 0, locations->items, locations->count);
    (void)array_push(&t->set.groups, group);
}

static etwperf_error *select_groups(trace_samples *t, const dict *counts) {
    const analysis_job *job = t->job;
    selection selected;
    location_list locations = {0};
    etwperf_error *error = selection_init(&selected, model_identities(job->model), job->options);
    (void)array_reserve(&t->set.groups, dict_count(counts));
    for (size_t i = 0; !error && i < dict_count(counts); i++) {
        const sample_key *key = dict_key(dict_at(counts, i));
        uint64_t count = *(const uint64_t *)dict_value(dict_at(counts, i));
        if (selection_admits(&selected, model_thread(job->model, key->stack.thread)->process, (double)count))
            add_group(t, key, count, &locations);
    }
    selection_finish(&selected, &job->result->warnings);
    array_free(&locations);
    return error;
}

static void warn_of_gaps(const trace_samples *t) {
    warnings *w = &t->job->result->warnings;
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
    if (!t->selected && !warnings_have(w, "no_match"))
        warnings_add(w, "no_match", "no samples are selected%s",
                     selection_wants_idle(t->job->options) ? "" : "; --idle includes those of the Idle process");
}

static etwperf_error *name_functions(const trace_samples *t) {
    const analysis_job *job = t->job;
    if (!(job->wants & WANT_STACKS || job->keys.bits & KEYS_OF_CODE & ~KEY_BIT(KEY_MODULE)))
        return NULL;
    symbol_detail detail = job->wants & WANT_STACKS || t->set.settings->view.shows_inlines ? SYMBOL_INLINES
                           : job->keys.bits & KEY_BIT(KEY_LINE)                            ? SYMBOL_LINES
                                                                                           : SYMBOL_FUNCTIONS;
    return frame_resolver_resolve(t->resolver, detail, "samples", NULL);
}

static void add_tables(analysis_job *job, sample_set *set) {
    set->keys = grouping_keys(job, metric_allows_ipc(samples_source_names(set, &job->result->memory)));
    stack_view *view = samples_view(set);
    table *t = stack_view_add_table(view, job->result, "profile");
    samples_fill_table(set, view, t);
    if (set->keys.bits == KEY_BIT(KEY_CPU))
        table_sort(t, 0, false);
    metric_add_standard_columns(t);
    sources_add_table(job, TABLE_NOT_IN_TEXT);
}

static void add_stacks(const analysis_job *job, sample_set *set) {
    samples_add_stacks(set, text_file_name(job->trace->name));
    for (size_t i = 0; i < job->result->warnings.list.count; i++)
        stack_profile_comment(set->profile, "Warning: %s", job->result->warnings.list.items[i].message);
}

static etwperf_error *finish(analysis_job *job) {
    profile_state *s = job->state;
    trace_samples t = {.job = job, .set = {.settings = &s->settings, .model = job->model}};
    samples_init(&t.set, job->result, job->wants);
    for (size_t i = 0; i < RUN_COUNT; i++)
        add_samples(s, &s->runs[i].key, s->runs[i].count);
    etwperf_error *error = list_sources(&t);
    if (!error && s->keeps_code)
        error = frame_resolver_create(job, t.set.profile, &t.resolver);
    if (!error)
        error = select_groups(&t, &s->tally.entries);
    dict_free(&s->tally.entries);
    if (!error) {
        warn_of_gaps(&t);
        error = name_functions(&t);
    }
    frame_resolver_destroy(t.resolver);
    if (!error && job->wants & WANT_TABLES)
        add_tables(job, &t.set);
    if (!error && job->wants & WANT_STACKS)
        add_stacks(job, &t.set);
    samples_free(&t.set);
    array_free(&t.sources);
    return error;
}

static void destroy(analysis_job *job) {
    dict_free(&((profile_state *)job->state)->tally.entries);
}

const analysis_kind profile_analysis = {
    .name = "profile",
    .menu = {{COMMON_OPTIONS, profile_options}},
    .shapes = WANT_TABLES | WANT_STACKS,
    .allowed_keys = KEYS_OF_THREAD | KEYS_OF_CPU | KEYS_OF_CODE,
    .default_keys = "process",
    .state_size = sizeof(profile_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
    .run = profile_run,
};
