/* Where samples fall. This file adds them up during the pass and selects them; table.c and stacks.c
 * show them. */
#include "analysis/profile/samples.h"
#include "analysis/profile/wperf.h"
#include "base/number.h"
#include "pmu/counter_names.h"
#include "query/grouping.h"
#include "query/selection.h"
#include "query/source_table.h"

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

/* Samples without a stack, which an idle CPU repeats at one place. No fold can change their key. */
typedef struct {
    sample_key key;
    uint64_t count;
} sample_run;

typedef struct {
    stack_tally tally; /* Of counts. */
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

/* A view of calls is by function. Unless keys were named, a list of neighbours is not split by process. */
static etwperf_error *choose_view(analysis_job *job) {
    const options *o = job->options;
    int views = options_have(o, "callers") + options_have(o, "callees") + options_have(o, "tree");
    if (views > 1)
        return error_new(ETWPERF_ERROR_USAGE, "choose one of --callers, --callees and --tree");
    if (views && !(job->wants & WANT_TABLES))
        return error_new(ETWPERF_ERROR_USAGE, "--callers, --callees and --tree give tables, and this format has none");
    if (job->keys.is_default && (views || options_have(o, "inline")) && !options_have(o, "tree"))
        job->keys = (key_list){0};
    if ((views || options_have(o, "inline")) && !(job->keys.bits & KEYS_OF_CODE))
        keys_add(&job->keys, KEY_FUNCTION);
    return NULL;
}

static etwperf_error *start(analysis_job *job) {
    etwperf_error *error = choose_view(job);
    if (error)
        return error;
    profile_state *s = job->state;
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

static int compare_sources(const void *left, const void *right) {
    return ORDER_OF(((const shown_source *)left)->source->id, ((const shown_source *)right)->source->id);
}

static etwperf_error *list_sources(sample_set *set) {
    const analysis_job *job = set->job;
    const sample_sources *sources = model_sources(job->model);
    buffer silent = {0};
    bool has_room = true;
    for (size_t i = 0; i < sources->list.count; i++) {
        const sample_source *source = sources->list.items[i];
        if (source->samples)
            has_room = has_room && array_push(&set->sources, ((shown_source){.source = source}));
        else if (source->was_started)
            text_join(&silent, ", ", source->name);
    }
    array_sort(&set->sources, compare_sources);
    etwperf_error *error = has_room ? NULL : error_no_memory();
    if (!error && !set->sources.count && silent.size)
        error = error_new(ETWPERF_ERROR_NO_DATA,
                          "%s: sampling of %s was switched on, but the trace has no samples. `etwperf doctor` tells "
                          "why a machine gives none; record again with: etwperf record --preset cpu",
                          job->trace->name, buffer_text(&silent));
    else if (!error && !set->sources.count)
        error =
            error_new(ETWPERF_ERROR_NO_DATA,
                      "%s: the trace has no samples. Record them with: etwperf record --preset ipc", job->trace->name);
    else if (silent.size && !text_equal(buffer_text(&silent), "Timer"))
        warnings_add(&job->result->warnings, "no_samples", "sampling of %s was switched on, but gave no samples",
                     buffer_text(&silent));
    buffer_free(&silent);
    return error;
}

etwperf_error *profile_choose_source(const options *o, text_list names, const char *holder_has, size_t *out) {
    const char *wanted = options_text(o, "source", NULL);
    *out = wanted ? counter_find_name(names, wanted) : 0;
    if (*out < names.count)
        return NULL;
    buffer known = {0};
    for (size_t i = 0; i < names.count; i++)
        text_join(&known, ", ", names.items[i]);
    etwperf_error *error =
        error_new(ETWPERF_ERROR_NO_DATA, "%s no samples of '%s', only of %s", holder_has, wanted, buffer_text(&known));
    buffer_free(&known);
    return error;
}

static etwperf_error *choose_main_source(sample_set *set) {
    const analysis_job *job = set->job;
    text_list *names = &set->source_names;
    names->items = (const char **)arena_alloc_array(&job->result->memory, set->sources.count, sizeof *names->items);
    if (!names->items)
        return error_no_memory();
    for (; names->count < set->sources.count; names->count++)
        names->items[names->count] = set->sources.items[names->count].source->name;
    return error_wrap(profile_choose_source(job->options, *names, "the trace has", &set->main_source), "%s",
                      job->trace->name);
}

static etwperf_error *select_groups(sample_set *set, const dict *counts) {
    const analysis_job *job = set->job;
    selection selected;
    etwperf_error *error = selection_init(&selected, model_identities(job->model), job->options);
    if (!error && !array_reserve(&set->groups, dict_count(counts) + 1))
        error = error_no_memory();
    for (size_t i = 0; !error && i < dict_count(counts); i++) {
        const sample_key *key = dict_key(dict_at(counts, i));
        uint64_t count = *(const uint64_t *)dict_value(dict_at(counts, i));
        if (!selection_admits(&selected, model_thread(job->model, key->stack.thread)->process, (double)count))
            continue;
        sample_period period = model_period(job->model, key->period);
        shown_source *source = bsearch(&(shown_source){.source = period.source}, set->sources.items, set->sources.count,
                                       sizeof *source, compare_sources);
        source->samples += count;
        source->lacks_interval |= !period.interval;
        set->groups.items[set->groups.count++] = (sample_group){
            key->stack, key->ip, count, period.interval, (uint16_t)key->cpu, (uint16_t)(source - set->sources.items)};
    }
    selection_finish(&selected, &job->result->warnings);
    return error;
}

static void warn_of_gaps(const sample_set *set, bool keeps_code) {
    warnings *w = &set->job->result->warnings;
    for (size_t i = 0; i < set->sources.count; i++)
        if (set->sources.items[i].lacks_interval)
            warnings_add(w, "unknown_interval",
                         "the trace does not say how much a sample of %s stands for, so its events are unknown",
                         set->sources.items[i].source->name);
    uint64_t all = 0;
    uint64_t bare = 0;
    for (size_t i = 0; i < set->groups.count; i++) {
        const sample_group *group = &set->groups.items[i];
        all += group->count;
        bare += group->stack.kernel || group->stack.user ? 0 : group->count;
    }
    if (keeps_code && bare && bare >= all / 20)
        warnings_add(w, "no_stacks",
                     "%s of %s have no stack, so they count only where they fell, and callers' totals are low%s",
                     number_share((double)bare, (double)all).text, number_of(all, "sample", NULL).text,
                     bare == all ? ". Record with --stacks" : "");
    if (!all && !warnings_have(w, "no_match"))
        warnings_add(w, "no_match", "no samples are selected%s",
                     selection_wants_idle(set->job->options) ? "" : "; --idle includes those of the Idle process");
}

static etwperf_error *name_code(sample_set *set) {
    analysis_job *job = set->job;
    etwperf_error *error = namer_create(job, set->profile, &set->names);
    bool needs_functions = job->wants & WANT_STACKS || job->keys.bits & KEYS_OF_CODE & ~KEY_BIT(KEY_MODULE);
    if (error || !needs_functions || options_have(job->options, "no-symbols"))
        return error;
    for (size_t i = 0; i < set->groups.count; i++) {
        samples_locate(set, &set->groups.items[i]);
        if (set->locations.count)
            namer_weigh(set->names, set->locations.items[0], set->groups.items[i].count);
    }
    symbol_detail detail = job->wants & WANT_STACKS || options_have(job->options, "inline") ? SYMBOL_INLINES
                           : job->keys.bits & KEY_BIT(KEY_LINE)                             ? SYMBOL_LINES
                                                                                            : SYMBOL_FUNCTIONS;
    return namer_resolve(set->names, detail, "samples", NULL);
}

static etwperf_error *finish(analysis_job *job) {
    profile_state *s = job->state;
    stack_profile own_profile = {0};
    sample_set set = {.job = job};
    set.profile = job->wants & WANT_STACKS ? result_add_profile(job->result, "samples") : &own_profile;
    for (size_t i = 0; i < RUN_COUNT; i++)
        add_samples(s, &s->runs[i].key, s->runs[i].count);
    etwperf_error *error = s->tally.entries.failed ? error_no_memory() : list_sources(&set);
    if (!error)
        error = choose_main_source(&set);
    if (!error)
        error = select_groups(&set, &s->tally.entries);
    dict_free(&s->tally.entries);
    if (!error)
        warn_of_gaps(&set, s->keeps_code);
    if (!error && s->keeps_code)
        error = name_code(&set);
    if (!error && job->wants & WANT_TABLES) {
        error = profile_add_table(&set);
        sources_add_table(job, TABLE_NOT_IN_TEXT);
    }
    if (!error && job->wants & WANT_STACKS)
        profile_add_stacks(&set);
    namer_destroy(set.names);
    stack_profile_free(&own_profile);
    array_free(&set.sources);
    array_free(&set.groups);
    array_free(&set.locations);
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
