#include "analysis/profile/samples.h"

#include "pmu/counters.h"

/* A view gets these values for each source in turn. */
enum { SAMPLES, EVENTS, SAMPLES_WITHOUT_INTERVAL, VALUES_PER_SOURCE };

enum { NANOSECONDS_PER_INTERVAL = 100 };

void samples_init(sample_set *set, result *r, unsigned wants) {
    set->profile = wants & WANT_STACKS ? result_add_profile(r, "samples") : &set->own_profile;
}

text_list samples_source_names(const sample_set *set, arena *memory) {
    text_list names = {(const char **)arena_alloc_array(memory, set->sources.count, sizeof *names.items), 0};
    for (; names.items && names.count < set->sources.count; names.count++)
        names.items[names.count] = set->sources.items[names.count].name;
    return names;
}

etwperf_error *samples_choose_source(sample_set *set, const char *holder_has) {
    const char *wanted = set->settings->source;
    text_list names = samples_source_names(set, &set->own_profile.memory);
    set->main_source = wanted ? counter_find_name(names, wanted) : 0;
    if (set->main_source < names.count || memory_failed())
        return memory_check();
    buffer known = {0};
    for (size_t i = 0; i < names.count; i++)
        text_join(&known, ", ", names.items[i]);
    etwperf_error *error =
        error_new(ETWPERF_ERROR_NO_DATA, "%s no samples of '%s', only of %s", holder_has, wanted, buffer_text(&known));
    buffer_free(&known);
    return error;
}

sample_group samples_with_count(sample_set *set, sample_group group, uint64_t count) {
    group.count = count > UINT32_MAX ? 1 : (uint32_t)count;
    sample_kind kind = set->kinds.items[group.kind];
    kind.times = count;
    if (count > UINT32_MAX && array_push(&set->kinds, kind))
        group.kind = (uint32_t)set->kinds.count - 1;
    return group;
}

static uint64_t events_of(const sample_kind *kind, uint64_t count) {
    return kind->interval && count > UINT64_MAX / kind->interval ? UINT64_MAX : count * kind->interval;
}

static uint32_t *tree_order(const sample_set *set) {
    return memory_failed()
               ? NULL
               : prefix_tree_order(&set->profile->calls, set->groups.items, set->groups.count, sizeof(sample_group));
}

stack_view *samples_view(const sample_set *set) {
    stack_view_spec spec = {set->settings->view, set->keys, .model = set->model, .profile = set->profile,
                            .value_count = VALUES_PER_SOURCE * set->sources.count};
    stack_view *view = stack_view_create(&spec);
    uint64_t *values = memory_zeroed(spec.value_count, sizeof *values);
    uint32_t *order = stack_view_likes_tree_order(view) ? tree_order(set) : NULL;
    for (size_t i = 0; values && !memory_failed() && i < set->groups.count; i++) {
        const sample_group *group = &set->groups.items[order ? order[i] : i];
        const sample_kind *kind = &set->kinds.items[group->kind];
        uint64_t *own = values + (size_t)VALUES_PER_SOURCE * kind->source;
        own[SAMPLES] = group->count * kind->times;
        own[EVENTS] = events_of(kind, own[SAMPLES]);
        own[SAMPLES_WITHOUT_INTERVAL] = kind->interval ? 0 : own[SAMPLES];
        row_facts facts = {.thread = order ? NULL : set->owners.items[group->owner].thread, .cpu = kind->cpu};
        stack_view_add(view, &(profile_stack){.node = group->node}, &facts, values);
        memset(own, 0, VALUES_PER_SOURCE * sizeof *own);
    }
    free(order);
    free(values);
    return view;
}

typedef ARRAY(view_column) column_list;

static void add_columns(const sample_set *set, size_t index, arena *memory, column_list *out) {
    const shown_source *source = &set->sources.items[index];
    size_t first = VALUES_PER_SOURCE * index;
    bool is_main = index == set->main_source;
    bool is_of_calls = set->settings->view.kind != VIEW_FLAT;
    bool has_totals = set->model && set->keys.bits & KEYS_OF_CODE;
    unsigned share = is_main || !set->model ? COLUMN_SHARE : 0;

    /* Shares are of all the selected samples, whichever of them the view shows. */
    view_column samples = {
        {arena_printf(memory, "%s.samples", source->name), COLUMN_SAMPLED | share, COST_SAMPLES(NULL)},
        .value = source->is_unmeasured ? 0 : VIEW_VALUE(first + SAMPLES),
        .basis = VIEW_VALUE(first + SAMPLES),
        .whole = share ? (double)source->samples : 0};
    samples.spec.samples = samples.spec.name;
    samples.spec.drop_rank = is_main ? 0 : is_of_calls ? 5 : 3;
    (void)array_push(out, samples);

    view_column total = samples;
    total.spec.name = arena_printf(memory, "%s.total", source->name);
    total.spec.flags = COLUMN_SAMPLED | (has_totals ? share : COLUMN_NOT_IN_TEXT);
    total.spec.drop_rank = is_of_calls ? (is_main ? 0 : 3) : is_main && set->model ? 2 : 5;
    total.spec.overlaps = "module,function,line";
    total.is_total = true;
    (void)array_push(out, total);

    /* In a view of calls, events are those of the whole call, since most callers have none of their own. */
    view_column events = {{arena_printf(memory, is_of_calls ? "%s.total_events" : "%s.events", source->name),
                           COLUMN_SAMPLED | (source->is_timer ? COLUMN_NOT_IN_TEXT : 0), 6, COST_COUNT,
                           .samples = is_of_calls ? NULL : samples.spec.name},
                          .is_total = is_of_calls,
                          .value = source->is_unmeasured ? 0 : VIEW_VALUE(first + EVENTS),
                          .basis = samples.basis,
                          .needs_basis = source->lacks_interval,
                          .gaps = VIEW_VALUE(first + SAMPLES_WITHOUT_INTERVAL)};
    events.spec.overlaps = is_of_calls ? total.spec.overlaps : NULL;
    (void)array_push(out, events);

    view_column time = events;
    time.spec = (column_spec){is_of_calls ? "total_time_s" : "cpu_time_s",
                              COLUMN_SAMPLED,
                              4,
                              COST_SECONDS,
                              .samples = events.spec.samples,
                              .overlaps = events.spec.overlaps};
    time.per = TIMER_INTERVALS_PER_S;
    if (source->is_timer)
        (void)array_push(out, time);
}

/* A trace's main source comes first. WindowsPerf's keep the order of the file. */
size_t samples_fill_table(const sample_set *set, stack_view *view, table *t) {
    arena names = {0};
    column_list columns = {0};
    size_t leader = set->model ? set->main_source : 0;
    size_t order = 0;
    add_columns(set, leader, &names, &columns);
    for (size_t i = 0; i < set->sources.count; i++) {
        if (i == leader)
            continue;
        order = i == set->main_source ? columns.count : order;
        add_columns(set, i, &names, &columns);
    }
    order += set->settings->view.kind != VIEW_FLAT; /* Calls are ranked by their total, which is the next column. */
    stack_view_finish(view, t, columns.items, columns.count, order);
    order += t->columns.count - columns.count;
    array_free(&columns);
    arena_free(&names);
    return order;
}

static bool has_event_type(const sample_set *set, const shown_source *source) {
    return set->model && !source->lacks_interval;
}

static void add_types(sample_set *set) {
    stack_profile *p = set->profile;
    buffer name = {0};
    for (shown_source *source = set->sources.items; source < set->sources.items + set->sources.count; source++) {
        buffer_truncate(&name, 0);
        buffer_printf(&name, "%s.samples", source->name);
        source->first_type = stack_profile_add_type(p, buffer_text(&name), "count");
        buffer_truncate(&name, 0);
        buffer_printf(&name, "%s.events", source->name);
        if (has_event_type(set, source))
            stack_profile_add_type(p, source->is_timer ? "cpu" : buffer_text(&name),
                                   source->is_timer ? "nanoseconds" : "count");
    }
    p->default_type = set->sources.items[set->main_source].first_type;
    buffer_free(&name);
}

/* The groups come to stand in reverse, so that their array can shrink while the stacks grow. */
static void arrange_backwards(sample_set *set) {
    uint32_t *order = tree_order(set);
    size_t count = set->groups.count;
    sample_group *arranged = order ? memory_zeroed(count, sizeof *arranged) : NULL;
    for (size_t i = 0; arranged && i < count; i++)
        arranged[count - 1 - i] = set->groups.items[order[i]];
    free(order);
    array_free(&set->groups);
    set->groups.items = arranged;
    set->groups.count = set->groups.capacity = arranged ? count : 0;
}

void samples_add_stacks(sample_set *set, const char *input_name) {
    enum { GROUPS_BETWEEN_TRIMS = 1 << 18 };
    if (!set->profile->types.count)
        add_types(set);
    for (arrange_backwards(set); set->groups.count;) {
        sample_group group = set->groups.items[--set->groups.count];
        const sample_kind *kind = &set->kinds.items[group.kind];
        const sample_owner *owner = &set->owners.items[group.owner];
        const shown_source *source = &set->sources.items[kind->source];
        uint64_t count = group.count * kind->times;
        uint64_t *values = stack_profile_values(
            set->profile, (profile_stack){group.node, owner->process_label, owner->thread_label, 0});
        if (!values)
            return;
        values[source->first_type] += count;
        if (has_event_type(set, source))
            values[source->first_type + 1] +=
                events_of(kind, count) * (source->is_timer ? NANOSECONDS_PER_INTERVAL : 1);
        if (set->groups.count % GROUPS_BETWEEN_TRIMS == 0)
            array_trim(&set->groups);
    }
    row_map_compact(&set->profile->stacks);
    stack_profile_comment(set->profile, "Made by etwperf from %s", input_name);
}

void samples_free(sample_set *set) {
    array_free(&set->sources);
    array_free(&set->groups);
    array_free(&set->kinds);
    array_free(&set->owners);
    stack_profile_free(&set->own_profile);
}
