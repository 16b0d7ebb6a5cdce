/* Where samples fall. This file adds up those of a trace during the pass, and then selects them and names their code.
 */
#include "analysis/profile/samples.h"
#include "analysis/profile/unknown_code.h"
#include "base/number.h"
#include "query/frame_resolver.h"
#include "query/shown_owners.h"
#include "query/source_table.h"
#include "query/tally_answer.h"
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

/* The tally has a sample_key in two parts, which makes its entries smaller. Most samples fall on their stack's first
 * frame, and then the site need not say where. */
typedef struct {
    uint64_t ip;
    uint32_t period;
    uint16_t cpu;
    uint16_t is_at_first_frame;
} sample_site;

typedef struct {
    model_stack stack;
    uint64_t site;
} tally_key;

/* An idle CPU repeats samples without a stack at one place. They are counted here first, which spares the hashing and
 * is safe because their key holds no placeholder of a stack. */
typedef struct {
    sample_key key;
    uint64_t count;
} sample_run;

typedef struct {
    wperf_profile wperf;
    stack_tally tally; /* From a tally_key to a count. */
    row_map sites;
    const stack_store *stacks;
    time_window window;
    bool keeps_code;
    uint16_t cpu_mask;
    sample_run runs[RUN_COUNT];
} profile_state;

static void add_samples(profile_state *s, const sample_key *key, uint64_t count) {
    if (!count)
        return;
    bool is_at_first_frame = stack_store_starts_at(s->stacks, &key->stack, key->ip);
    sample_site site = {is_at_first_frame ? 0 : key->ip, key->period, (uint16_t)key->cpu, is_at_first_frame};
    uint64_t *sum = row_map_put_value(&s->tally.entries, &(tally_key){key->stack, row_map_put(&s->sites, &site)});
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
    s->tally = stack_tally_of_samples(sizeof(tally_key));
    s->sites.key_size = sizeof(sample_site);
    s->stacks = model_stacks(task->model);
    s->window = task->window;
    s->keeps_code = query_needs_code(&task->query);
    s->cpu_mask = task->query.wants & WANT_TABLES && grouping_needs_cpus(task) ? UINT16_MAX : 0;
    unsigned needs = query_code_needs(&task->query) | (s->keeps_code ? NEED_SAMPLE_STACKS : 0) |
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
    shown_owners shown;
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

/* Each site becomes the kind with the same index. */
static void add_kinds(trace_samples *t, const row_map *sites) {
    for (size_t i = 0; i < sites->count; i++) {
        const sample_site *site = row_map_key(sites, i);
        sample_period period = model_period(t->task->model, site->period);
        sample_kind kind = {period.interval, 1, .cpu = site->cpu};
        while (t->sources.items[kind.source] != period.source)
            kind.source++;
        (void)array_push(&t->set.kinds, kind);
    }
}

static row_facts facts_of(const trace_samples *t, const tally_key *key) {
    return (row_facts){model_thread(t->task->model, key->stack.thread), .cpu = t->set.kinds.items[key->site].cpu};
}

static void rank_owners(trace_samples *t, const row_map *counts) {
    shown_owners_begin(&t->shown, t->task, &t->set.settings->view, &t->set.keys);
    for (size_t i = 0; t->shown.limit && i < counts->count; i++) {
        const tally_key *key = row_map_key(counts, i);
        row_facts facts = facts_of(t, key);
        bool is_main = t->set.kinds.items[key->site].source == t->set.main_source;
        if (selection_admits_thread(&t->task->selection, facts.thread, 0))
            shown_owners_weigh(&t->shown, &facts, is_main ? *(const uint64_t *)row_map_value(counts, i) : 0);
    }
    shown_owners_choose(&t->shown);
}

/* Returns the node of the samples' stack, or the root if they are not to be shown. */
static uint32_t place_samples(trace_samples *t, const tally_key *key, const sample_site *site, uint64_t count,
                              bool is_shown) {
    const model_stack *stack = &key->stack;
    uint64_t ip = site->is_at_first_frame
                      ? stack_store_address(model_stacks(t->task->model), stack->kernel ? stack->kernel : stack->user)
                      : site->ip;
    uint32_t node = is_shown ? frame_resolver_node(t->resolver, stack, &ip) : 0;
    uint32_t leaf =
        node ? t->set.profile->calls.nodes.items[node].label : frame_resolver_address(t->resolver, stack, ip);
    frame_resolver_weigh(t->resolver, leaf, count);
    if (leaf == UNKNOWN_LOCATION)
        unknown_samples_add(&t->unknown, model_thread(t->task->model, stack->thread)->process, ip, count);
    return node;
}

/* Returns false if the samples get no group. */
static bool take_entry(trace_samples *t, const tally_key *key, const sample_site *site, uint64_t count,
                       sample_group *out) {
    row_facts facts = facts_of(t, key);
    if (!selection_admits_thread(&t->task->selection, facts.thread, (double)count))
        return false;
    const sample_kind *kind = &t->set.kinds.items[key->site];
    t->set.sources.items[kind->source].samples += count;
    t->set.sources.items[kind->source].lacks_interval |= !kind->interval;
    t->selected += count;
    t->without_stack += key->stack.kernel || key->stack.user ? 0 : count;
    bool is_shown = shown_owners_admit(&t->shown, &facts);
    uint32_t node = t->resolver ? place_samples(t, key, site, count, is_shown) : 0;
    t->set.owners.items[key->stack.thread].thread = facts.thread;
    *out = samples_with_count(&t->set, (sample_group){node, key->stack.thread, (uint32_t)key->site, 0}, count);
    return is_shown;
}

/* The groups take the tally's own memory, since there may be no room for both. */
static void select_groups(trace_samples *t, profile_state *s) {
    _Static_assert(sizeof(sample_group) <= sizeof(tally_key), "a group never overwrites a later entry");
    analysis_task *task = t->task;
    row_map *counts = &s->tally.entries;
    row_map_compact(counts);
    add_kinds(t, &s->sites);
    if (memory_failed() || !array_extend_to(&t->set.owners, model_identities(task->model)->threads.count))
        return;
    rank_owners(t, counts);
    size_t kept = 0;
    for (size_t i = 0; !memory_failed() && i < counts->count; i++) {
        const tally_key *key = row_map_key(counts, i);
        sample_group group;
        if (take_entry(t, key, row_map_key(&s->sites, key->site), *(const uint64_t *)row_map_value(counts, i), &group))
            memcpy((uint8_t *)counts->words.items + kept++ * sizeof group, &group, sizeof group);
    }
    t->set.groups.items = (sample_group *)counts->words.items;
    t->set.groups.count = kept;
    t->set.groups.capacity = counts->words.capacity * sizeof(uint64_t) / sizeof(sample_group);
    *counts = (row_map){0};
    array_trim(&t->set.groups);
    selection_warn(&task->selection, &task->result->warnings);
}

static void label_owners(trace_samples *t) {
    for (size_t i = 0; i < t->set.owners.count; i++) {
        sample_owner *owner = &t->set.owners.items[i];
        profile_stack labels =
            owner->thread ? frame_resolver_thread_stack(t->resolver, owner->thread) : (profile_stack){0};
        *owner = (sample_owner){owner->thread, labels.process, labels.thread};
    }
    row_map_compact(&t->set.profile->labels);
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
    symbol_detail detail = frame_resolver_detail(&task->query, t->set.settings->view.shows_inlines);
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

static void add_tables(analysis_task *task, sample_set *set, size_t owners_left_out) {
    stack_view *view = samples_view(set);
    if (!(task->query.wants & WANT_STACKS))
        array_free(&set->groups);
    table *t = stack_view_add_table(view, task->result, "profile");
    samples_fill_table(set, view, t);
    table_leave_out_trees(t, owners_left_out);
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
    if (!error && task->query.wants & WANT_TABLES)
        t.set.keys = grouping_keys(task, metric_allows_ipc(samples_source_names(&t.set, &task->result->memory)));
    if (!error)
        select_groups(&t, s);
    shown_owners_free(&t.shown);
    if (!error && t.resolver)
        frame_resolver_end_stacks(t.resolver);
    if (!error && task->query.wants & WANT_STACKS)
        label_owners(&t);

    if (!error) {
        warn_of_gaps(&t);
        error = name_functions(&t);
    }
    if (!error)
        warn_of_no_lines(&t);
    frame_resolver_destroy(t.resolver);
    if (!error && task->query.wants & WANT_TABLES)
        add_tables(task, &t.set, t.shown.left_out);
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
    row_map_free(&s->tally.entries);
    row_map_free(&s->sites);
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
