/* Regions on Linux. Each thread has its events in one group, which one system call reads. Events that do not fit go in
 * further groups, which the kernel gives turns. */
#include "measure/perf_events.h"
#include "measure/regions/method.h"

enum { MAX_WORDS = MAX_MEASURES * (OS_PERF_WORDS + 1) };

typedef struct {
    perf_access access;
    perf_event events[MAX_MEASURES]; /* Hardware events come before software events. */
    size_t measures[MAX_MEASURES];
    size_t count;
} event_choice;

typedef struct {
    size_t first;
    size_t count;
} event_group;

typedef struct {
    const os_perf *calls;
    int handles[MAX_MEASURES];
    size_t measures[MAX_MEASURES];
    size_t count;
    event_group groups[MAX_MEASURES];
    size_t group_count;
    size_t word_count; /* One reading of all the groups takes this many words. */
    bool has_start[MAX_REGION_DEPTH];
    uint64_t starts[MAX_REGION_DEPTH * MAX_WORDS];
} thread_events;

static void choose(event_choice *c, const perf_event *event, size_t measure) {
    size_t at = c->count++;
    for (; at && event->type != OS_PERF_SOFTWARE && c->events[at - 1].type == OS_PERF_SOFTWARE; at--) {
        c->events[at] = c->events[at - 1];
        c->measures[at] = c->measures[at - 1];
    }
    c->events[at] = *event;
    c->measures[at] = measure;
}

static bool check(void *state, const region_plan *plan, warnings *problems) {
    event_choice *c = state;
    etwperf_error *refusal = perf_access_probe(plan->host->perf, &c->access);
    bool can_count = !refusal;
    problems_add_error(problems, "refused", refusal);
    buffer missing = {0};
    for (size_t i = FIRST_COUNTER; i < plan->count; i++) {
        perf_event event;
        if (!perf_event_resolve(plan->names[i], &event, problems) || !can_count)
            continue;
        if (perf_event_is_supported(&c->access, &event))
            choose(c, &event, i);
        else if (perf_event_is_hidden(&c->access, &event))
            perf_warn_user_only(&c->access, problems);
        else
            text_join(&missing, ", ", plan->names[i]);
    }
    perf_warn_not_supported(&c->access, buffer_text(&missing), problems);
    buffer_free(&missing);
    if (!c->access.is_user_only)
        choose(c, &perf_switches, MEASURE_SWITCHES);
    else if (!c->count) /* Any group tells the CPU time, but there must be one. */
        choose(c, &perf_cpu_time, MEASURE_CPU_TIME);
    return can_count;
}

static etwperf_error *start(void *state, region_plan *plan) {
    const event_choice *c = state;
    plan->is_counted[MEASURE_CPU_TIME] = true;
    for (size_t i = 0; i < c->count; i++)
        plan->is_counted[c->measures[i]] = true;
    plan->is_user_only = c->access.is_user_only;
    perf_warn_user_only(&c->access, &plan->warnings);
    return NULL;
}

static void detach(void *thread) {
    thread_events *t = thread;
    while (t->count)
        t->calls->close(t->handles[--t->count]);
}

static os_perf_status add_event(const event_choice *c, thread_events *t) {
    const perf_event *event = &c->events[t->count];
    os_perf_request request = perf_request_for(&c->access, event);
    request.is_read_as_group = true;
    /* Software events need no counter, so they do not take turns with the others. */
    bool joins = t->count && !(t->group_count > 1 && event->type == OS_PERF_SOFTWARE && event[-1].type != event->type);
    if (joins) {
        request.leader = t->handles[t->groups[t->group_count - 1].first];
        joins = t->calls->open(&request, &t->handles[t->count]) == OS_PERF_OK;
    }
    if (!joins) {
        request.leader = OS_PERF_NO_EVENT;
        os_perf_status status = t->calls->open(&request, &t->handles[t->count]);
        if (status != OS_PERF_OK)
            return status;
        t->groups[t->group_count++] = (event_group){t->count, 0};
    }
    t->groups[t->group_count - 1].count++;
    t->measures[t->count] = c->measures[t->count];
    t->count++;
    return OS_PERF_OK;
}

static etwperf_error *attach(const void *state, void *thread) {
    const event_choice *c = state;
    thread_events *t = thread;
    t->calls = c->access.calls;
    os_perf_status status = OS_PERF_OK;
    while (status == OS_PERF_OK && t->count < c->count)
        status = add_event(c, t);
    for (size_t i = 0; status == OS_PERF_OK && i < t->group_count; i++)
        status = t->calls->start(t->handles[t->groups[i].first]) ? OS_PERF_OK : OS_PERF_FAILED;
    if (status != OS_PERF_OK) {
        detach(t);
        return perf_error(t->calls, status, "a thread");
    }
    t->word_count = t->count + t->group_count * OS_PERF_WORDS;
    /* Touching the pages now keeps their page faults out of the first region. */
    memset(t->starts, 1, MAX_REGION_DEPTH * t->word_count * sizeof *t->starts);
    return NULL;
}

static bool read_groups(const thread_events *t, uint64_t *words) {
    for (const event_group *group = t->groups; group < t->groups + t->group_count; group++) {
        if (!t->calls->read(t->handles[group->first], words, OS_PERF_WORDS + group->count))
            return false;
        words += OS_PERF_WORDS + group->count;
    }
    return true;
}

static void begin(void *thread, uint32_t depth) {
    thread_events *t = thread;
    t->has_start[depth] = read_groups(t, t->starts + depth * t->word_count);
}

static void end(void *thread, uint32_t depth, uint32_t region, uint64_t operations, call_amount *amounts) {
    (void)region;
    (void)operations;
    const thread_events *t = thread;
    uint64_t words[MAX_WORDS];
    if (!t->group_count || !read_groups(t, words) || !t->has_start[depth])
        return;
    const uint64_t *before = t->starts + depth * t->word_count;
    const uint64_t *after = words;
    for (const event_group *group = t->groups; group < t->groups + t->group_count; group++) {
        uint64_t enabled_ns = after[OS_PERF_ENABLED_NS_AT] - before[OS_PERF_ENABLED_NS_AT];
        uint64_t running_ns = after[OS_PERF_RUNNING_NS_AT] - before[OS_PERF_RUNNING_NS_AT];
        /* A coarse clock may not move in a short call. Then the group is taken to have run, if it always has. */
        uint64_t ever_ns = after[OS_PERF_RUNNING_NS_AT];
        bool is_whole = enabled_ns ? running_ns >= enabled_ns : ever_ns && ever_ns >= after[OS_PERF_ENABLED_NS_AT];
        double coverage = is_whole ? 1 : running_ns ? (double)running_ns / (double)enabled_ns : 0;
        before += OS_PERF_WORDS;
        after += OS_PERF_WORDS;
        for (size_t i = group->first; i < group->first + group->count; i++, before++, after++)
            if (coverage > 0)
                amounts[t->measures[i]] = (call_amount){perf_scale(*after - *before, enabled_ns, running_ns), coverage};
        /* A thread's events are enabled only while it is on a CPU. */
        amounts[MEASURE_CPU_TIME] = (call_amount){enabled_ns, 1};
    }
}

const region_method perf_region_method = {
    .name = "perf_event_open",
    .state_size = sizeof(event_choice),
    .thread_size = sizeof(thread_events),
    .check = check,
    .start = start,
    .attach = attach,
    .begin = begin,
    .end = end,
    .detach = detach,
};
