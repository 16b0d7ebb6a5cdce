#include "record/plan/planner.h"

#include "base/filetime.h"
#include "base/number.h"
#include "record/plan/names.h"

#include <math.h>

enum { MAX_BUFFER_KB = 1024, MIN_BUFFER_KB = 4, MIN_BUFFER_MEMORY_KB = 64 << 10, BUFFER_KB_PER_CPU = 4 << 10 };
enum { BUFFER_GROWTH = 4, MAX_BUFFERS = 1 << 20, MAX_FILE_MB = 1 << 22, MIN_BUFFERS_IN_FILE = 4 };

static bool is_given(const char *text) {
    return text && *text;
}

static text_list split(planner *p, const char *text) {
    return text ? text_split(&p->memory, text, ',') : (text_list){0};
}

static bool is_twin(planner *p, const profile_source *kept, const profile_source *source, bool was_named) {
    if (!sources_are_twins(kept, source))
        return false;
    if (was_named && kept != source)
        warnings_add(p->context->warnings, "same_counter", "%s measures the same as %s, so it is left out",
                     source->name, kept->name);
    return true;
}

static void add_count(planner *p, const profile_source *source) {
    for (size_t i = 0; i < p->counted.count; i++)
        if (is_twin(p, p->counted.items[i], source, true))
            return;
    (void)array_push(&p->counted, source);
}

/* An interval of 0 means the default. The first mention of a source decides, and presets come last. */
static void add_sample(planner *p, const profile_source *source, uint64_t interval, bool was_named) {
    for (size_t i = 0; i < p->plan->sampled.count; i++)
        if (is_twin(p, p->plan->sampled.items[i].source, source, was_named))
            return;
    planned_sample sample = {
        source, interval ? source_clamp_interval(source, interval) : source_default_interval(source), !interval};
    if (interval && sample.interval != interval)
        warnings_add(p->context->warnings, "interval_clamped", "%s takes intervals from %s to %s, so %s became %s",
                     source->name, number_grouped(source->min_interval).text, number_grouped(source->max_interval).text,
                     number_grouped(interval).text, number_grouped(sample.interval).text);
    (void)array_push(&p->plan->sampled, sample);
}

bool sample_if_present(planner *p, const char *name) {
    const profile_source *source = source_find(p->context->sources, name);
    if (source)
        add_sample(p, source, 0, false);
    return source != NULL;
}

void sample_or_report(planner *p, const char *name) {
    if (!sample_if_present(p, name))
        source_resolve(p->context->sources, name, p->context->problems);
}

static void read_counts(planner *p) {
    text_list names = split(p, p->request->count);
    for (size_t i = 0; i < names.count; i++) {
        const profile_source *source = source_resolve(p->context->sources, names.items[i], p->context->problems);
        if (source && !source_is_timer(source)) /* Context switches give the time anyway. */
            add_count(p, source);
    }
    p->plan->counted_essential = p->counted.count;
}

static void count_usual(planner *p) {
    static const char *const usual[] = {"cycles", "instructions", "branches", "branch-misses"};
    enum { ESSENTIAL = 2 };
    const source_list *sources = p->context->sources;
    buffer missing = {0};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        const profile_source *source = source_find(sources, usual[i]);
        if (source && p->counted.count < plan_count_limit(sources))
            add_count(p, source);
        else
            text_join(&missing, ", ", usual[i]);
        if (i < ESSENTIAL)
            p->plan->counted_essential = p->counted.count;
    }
    if (!source_list_has_counters(sources))
        warnings_add(
            p->context->warnings, "no_counters",
            "this machine lists no counters, so only time and switches are measured; `etwperf doctor` says why");
    else if (missing.size)
        warnings_add(p->context->warnings, "not_on_this_machine", "this machine cannot count %s",
                     buffer_text(&missing));
    buffer_free(&missing);
}

static bool parse_interval(const profile_source *source, const char *text, uint64_t *out) {
    if (number_parse_u64(text, out))
        return *out > 0;
    double seconds;
    if (!source_is_timer(source) || !text_ends_with_nocase(text, "s") || !number_parse_seconds(text, &seconds))
        return false;
    *out = (uint64_t)fmax(1, round(fmin(seconds, 1e6) * FILETIME_PER_SECOND));
    return true;
}

static void read_samples(planner *p) {
    text_list specs = split(p, p->request->sample);
    for (size_t i = 0; i < specs.count; i++) {
        const char *spec = specs.items[i];
        const char *colon = strchr(spec, ':');
        const char *name = colon ? arena_copy(&p->memory, spec, (size_t)(colon - spec)) : spec;
        const profile_source *source = name ? source_resolve(p->context->sources, name, p->context->problems) : NULL;
        uint64_t interval = 0;
        if (source && colon && !parse_interval(source, colon + 1, &interval))
            warnings_add(p->context->problems, "bad_value", "the interval in '%s' must be %s", spec,
                         source_is_timer(source) ? "a time such as 1ms or 250us, or a number of 100 ns units"
                                                 : "a whole number of events, above 0");
        else if (source)
            add_sample(p, source, interval, true);
    }
}

void add_events(planner *p, const char *providers, const char *kernel, const char *stackwalk) {
    if (providers)
        provider_set_parse(&p->plan->providers, p->context->host, providers, p->context->warnings,
                           p->context->problems);
    if (kernel)
        kernel_mask_parse(&p->plan->flags, kernel, p->context->problems);
    if (stackwalk)
        stack_events_parse(&p->plan->stack_events, stackwalk, p->context->problems);
}

static void settle_sampling(planner *p) {
    record_plan *plan = p->plan;
    if (kernel_mask_has(&plan->flags, KERNEL_PROFILE))
        sample_or_report(p, "Timer");
    bool samples_counters = false;
    for (size_t i = 0; i < plan->sampled.count; i++) {
        bool is_timer = plan->sampled.items[i].source->id == TIMER_SOURCE;
        samples_counters |= !is_timer;
        kernel_mask_add(&plan->flags, is_timer ? KERNEL_PROFILE : KERNEL_PMC_PROFILE);
        if (p->stacks)
            stack_events_parse(&plan->stack_events, is_timer ? "Profile" : "PmcInterrupt", p->context->problems);
    }
    if (kernel_mask_has(&plan->flags, KERNEL_PMC_PROFILE) && !samples_counters && !is_given(p->request->sample))
        warnings_add(p->context->problems, "bad_value",
                     "PMC_PROFILE and PmcInterrupt need a counter to sample; name one with --sample");
    if (p->request->stacks && !plan->sampled.count && !plan->stack_events.count && !is_given(p->request->sample))
        warnings_add(p->context->warnings, "option_ignored",
                     "--stacks applies to samples, and nothing is sampled; add --sample, or use --stackwalk");
}

static void settle_counting(planner *p) {
    record_plan *plan = p->plan;
    const source_list *sources = p->context->sources;
    size_t in_all = p->counted.count + plan->sampled.count;
    if (p->counted.count > plan_count_limit(sources))
        warnings_add(p->context->problems, "too_many",
                     "%zu counters to count, and at most %u fit at once; measure them in several runs",
                     p->counted.count, (unsigned)plan_count_limit(sources));
    else if (in_all > plan_total_limit(sources))
        warnings_add(p->context->problems, "too_many",
                     "%zu sources to count or sample, and this machine runs at most %u at once; measure them in "
                     "several runs",
                     in_all, (unsigned)plan_total_limit(sources));
    plan->counted_count = MIN_OF(p->counted.count, ETL_MAX_COUNTERS);
    for (size_t i = 0; i < plan->counted_count; i++)
        plan->counted[i] = p->counted.items[i];
    if (is_given(p->request->count) || p->request->count_usual || kernel_mask_has(&plan->flags, KERNEL_COMPACT_CSWITCH))
        kernel_mask_add(&plan->flags, KERNEL_CSWITCH);
    plan->counts_syscalls = p->request->count_syscalls;
    if (plan->counts_syscalls)
        kernel_mask_parse(&plan->flags, "SYSCALL", p->context->problems);
    if (plan->counted_count && kernel_mask_has(&plan->flags, KERNEL_COMPACT_CSWITCH)) {
        kernel_mask_remove(&plan->flags, KERNEL_COMPACT_CSWITCH);
        warnings_add(p->context->warnings, "flag_dropped",
                     "compact switches carry no counts, so COMPACT_CSWITCH is off");
    }
}

static uint32_t checked_size(planner *p, const char *option, uint64_t value, uint32_t least, uint32_t most) {
    if (value < least || value > most)
        warnings_add(p->context->problems, "bad_value", "%s must be from %s to %s", option, number_grouped(least).text,
                     number_grouped(most).text);
    return (uint32_t)MAX_OF(least, MIN_OF(value, most));
}

static void settle_sizes(planner *p) {
    const record_request *request = p->request;
    record_plan *plan = p->plan;
    uint32_t cpus = MAX_OF(p->context->cpu_count, 1);
    if (request->ring_mb && request->max_size_mb)
        warnings_add(p->context->problems, "bad_value", "--ring sets the file's size, so leave out --max-size");
    plan->is_ring = request->ring_mb != 0;
    uint64_t file_mb = plan->is_ring ? request->ring_mb : request->max_size_mb;
    plan->file_mb_is_default = !file_mb;
    plan->file_mb = checked_size(p, plan->is_ring ? "--ring" : "--max-size", file_mb ? file_mb : PLAN_DEFAULT_MAX_MB, 1,
                                 MAX_FILE_MB);

    /* At the stop every CPU writes a buffer, however empty, and in a small file those would leave room for no more. */
    uint64_t file_kb = (uint64_t)plan->file_mb << 10;
    uint32_t fitting_kb = MAX_BUFFER_KB;
    while (fitting_kb > 64 && (uint64_t)fitting_kb * cpus * MIN_BUFFERS_IN_FILE > file_kb)
        fitting_kb /= 2;
    plan->buffer_kb = checked_size(p, "--buffer-size", request->buffer_kb ? request->buffer_kb : fitting_kb,
                                   MIN_BUFFER_KB, (uint32_t)MIN_OF(MAX_BUFFER_KB, file_kb / MIN_BUFFERS_IN_FILE));
    plan->min_buffers = MAX_OF(MIN_BUFFER_MEMORY_KB, cpus * BUFFER_KB_PER_CPU) / plan->buffer_kb;
    plan->max_buffers = plan->min_buffers * BUFFER_GROWTH;
    if (request->buffers)
        plan->min_buffers = plan->max_buffers = checked_size(p, "--buffers", request->buffers, 2 * cpus, MAX_BUFFERS);
}

void record_plan_make(const record_request *request, const plan_context *context, record_plan *plan) {
    planner p = {.request = request, .context = context, .plan = plan, .stacks = request->stacks};
    p.has_subject = request->count_usual || is_given(request->count) || is_given(request->sample) ||
                    is_given(request->providers) || is_given(request->kernel) || is_given(request->stackwalk);
    plan->output = request->output;
    plan->wants_inventory = request->wants_inventory;
    /* A temporary trace is only counted, and a machine's images take some 23,000 records at each end of a session. */
    kernel_mask_add(&plan->flags, KERNEL_PROC_THREAD | (request->output ? KERNEL_LOADER : 0));
    read_counts(&p);
    if (request->count_usual)
        count_usual(&p);
    read_samples(&p);
    text_list names = split(&p, request->presets);
    for (size_t i = 0; i < names.count; i++)
        apply_preset(&p, names.items[i]);
    if (!p.has_subject)
        apply_preset(&p, "ipc");
    add_events(&p, request->providers, request->kernel, request->stackwalk);
    for (size_t i = 0; i < plan->stack_events.count; i++)
        kernel_mask_add(&plan->flags, plan->stack_events.items[i]->flag);
    settle_sampling(&p);
    settle_counting(&p);
    settle_sizes(&p);
    add_advice(&p);
    /* A plan that lacks a part must not be recorded. */
    problems_add_error(context->problems, "system", memory_check());
    array_free(&p.counted);
    arena_free(&p.memory);
}

void record_plan_free(record_plan *plan) {
    array_free(&plan->sampled);
    provider_set_free(&plan->providers);
}

uint32_t plan_total_limit(const source_list *sources) {
    return sources->limit ? sources->limit : UINT32_MAX;
}

uint32_t plan_count_limit(const source_list *sources) {
    return MIN_OF(plan_total_limit(sources), ETL_MAX_COUNTERS);
}
