#include "analysis/timeline/kernel.h"
#include "base/number.h"
#include "query/grouping.h"

#include <inttypes.h>

typedef struct {
    ARRAY(thread_tracks *) threads;
    size_t row; /* This is its row in the table of keys. */
    double weight;
} thread_group;

/* Groups that have counts in the same readings get the same series, so each stands behind the busier ones of its kind
 * in every section. */
typedef struct {
    size_t built;
    double least_shown_weight; /* This is the least among the first `owners_shown` that were built. */
    size_t series_count;
} group_kind;

typedef struct {
    kernel_timeline *k;
    series_axis *axis;
    table keys;
    ARRAY(thread_group) groups;
    size_t owners_shown; /* It is 0 if any owner may be. */
    dict kinds;
    buffer kind_key;
    arena memory;
} row_builder;

static double weight_of(const kernel_timeline *k, const thread_tracks *of_thread) {
    double weight = series_track_sum(&of_thread->tracks[TRACK_TIME]);
    for (size_t i = 0; !k->slices.has_switches && i < of_thread->samples.count; i++)
        weight += series_track_sum(&of_thread->samples.items[i]);
    return weight;
}

/* To the kernel a core is a CPU. */
static key_list kernel_keys(const key_list *asked) {
    key_list keys = {0};
    for (size_t i = 0; i < asked->count; i++)
        if (!(KEY_BIT(asked->items[i]) & KEYS_OF_EVENT))
            keys_add(&keys, asked->items[i] == KEY_CORE ? KEY_CPU : asked->items[i]);
    return keys;
}

static void group_threads(row_builder *b) {
    kernel_timeline *k = b->k;
    key_list asked = grouping_keys(k->task, false);
    key_list keys = kernel_keys(&asked);
    grouping rows;
    grouping_init(&rows, k->task->model, &keys, &b->keys);
    for (size_t i = 0; i < k->threads.count; i++) {
        thread_tracks *of_thread = k->threads.items[i];
        row_facts facts = {.thread = model_thread(k->task->model, of_thread->thread), .cpu = of_thread->cpu};
        double weight = weight_of(k, of_thread);
        if (!selection_admits_thread(&k->task->selection, facts.thread, weight))
            continue;
        size_t row = grouping_row(&rows, &facts);
        if (!array_extend_to(&b->groups, row + 1) || !array_push(&b->groups.items[row].threads, of_thread))
            break;
        b->groups.items[row].row = row;
        b->groups.items[row].weight += weight;
    }
    grouping_free(&rows);
    selection_warn(&k->task->selection, k->view->warnings);
}

static int busiest_first(const void *a, const void *b) {
    const thread_group *x = a;
    const thread_group *y = b;
    return x->weight != y->weight ? ORDER_OF(y->weight, x->weight) : ORDER_OF(x->row, y->row);
}

/* All but the `kept` busiest groups become one, which has no row of keys. */
static void merge_the_rest(row_builder *b, size_t kept) {
    thread_group *rest = &b->groups.items[kept];
    rest->row = SIZE_MAX;
    for (; b->groups.count > kept + 1; b->groups.count--) {
        thread_group *last = &b->groups.items[b->groups.count - 1];
        for (size_t i = 0; i < last->threads.count; i++)
            (void)array_push(&rest->threads, last->threads.items[i]);
        array_free(&last->threads);
    }
}

static void append_title(buffer *title, const series_label *label) {
    const char *space = title->size ? " " : "";
    if (label->value.kind == CELL_TEXT && *label->value.text)
        buffer_printf(title, text_equal(label->column, "role") ? "%s[%s]" : "%s%s", space, label->value.text);
    else if (label->value.kind == CELL_COUNT && text_equal(label->column, "pid"))
        buffer_printf(title, "%s(%" PRIu64 ")", space, label->value.count);
    else if (label->value.kind == CELL_COUNT)
        buffer_printf(title, "%s%s %" PRIu64, space, label->column, label->value.count);
}

static series_owner *owner_of(row_builder *b, size_t row) {
    series_label labels[COUNT_OF(((grouping *)0)->columns)];
    buffer title = {0};
    for (size_t i = 0; i < b->keys.columns.count; i++) {
        const column *c = &b->keys.columns.items[i];
        bool is_rest = row == SIZE_MAX && text_equal(c->name, "process");
        labels[i] = (series_label){c->name, is_rest ? cell_text("[other]") : table_get(&b->keys, row, i), c->type,
                                   c->merge, c->flags};
        append_title(&title, &labels[i]);
    }
    series_owner *owner =
        view_add_owner(b->k->view, title.size ? buffer_text(&title) : "all", labels, b->keys.columns.count);
    buffer_free(&title);
    return owner;
}

/* NULL when out of memory. */
static reading *add_reading(reading_set *set, const char *name, const char *unit) {
    reading *added = name ? array_add(&set->readings) : NULL;
    if (added)
        *added = (reading){.name = name, .note = "", .unit = unit, .event_index = UINT32_MAX};
    return added;
}

static void set_total(reading *r) {
    double sum = series_track_sum(&r->values);
    r->total = sum < 1.8e19 ? (uint64_t)sum : UINT64_MAX;
}

static void divide(series_track *track, double divisor) {
    for (size_t i = 0; i < track->points.count; i++) {
        track->points.items[i].value /= divisor;
        track->points.items[i].peak = (float)(track->points.items[i].peak / divisor);
    }
}

static void add_track(row_builder *b, reading_set *set, const thread_group *group, size_t track, const char *name) {
    bool is_time = track == TRACK_TIME || track == TRACK_COUNTED_TIME;
    reading *r = add_reading(set, name, is_time ? "s" : "events");
    if (!r)
        return;
    for (size_t i = 0; i < group->threads.count; i++)
        series_track_merge(&r->values, &group->threads.items[i]->tracks[track], 1, b->axis);
    if (is_time)
        divide(&r->values, (double)b->k->task->trace->ticks_per_s);
    r->is_operand_only = track == TRACK_COUNTED_TIME;
    set_total(r);
}

/* Returns NULL, and adds nothing, if the samples are to be weighed by an interval that the trace does not give. */
static reading *add_samples(row_builder *b, reading_set *set, const thread_group *group, const sample_source *source,
                            const char *name, bool by_interval) {
    reading *r = add_reading(set, name, "events");
    if (!r)
        return NULL;
    for (size_t i = 0; i < group->threads.count; i++) {
        thread_tracks *of_thread = group->threads.items[i];
        for (uint32_t p = 0; p < of_thread->samples.count; p++) {
            if (!of_thread->samples.items[p].points.count)
                continue;
            sample_period period = model_period(b->k->task->model, p);
            if (period.source != source)
                continue;
            if (by_interval && !period.interval) {
                array_free(&r->values.points);
                set->readings.count--;
                return NULL;
            }
            series_track_merge(&r->values, &of_thread->samples.items[p], by_interval ? period.interval : 1, b->axis);
        }
    }
    set_total(r);
    return r;
}

static void add_source(row_builder *b, reading_set *set, const thread_group *group, const sample_source *source) {
    add_samples(b, set, group, source, arena_printf(&b->memory, "%s.samples", source->name), false);
    if (source->id == TIMER_SOURCE_ID)
        return;
    reading *events = add_samples(b, set, group, source, arena_printf(&b->memory, "%s.events", source->name), true);
    if (events)
        events->is_operand_only = true;
}

/* Without switches, the timer's samples are all that tells CPU time. */
static void add_sampled_time(row_builder *b, reading_set *set, const thread_group *group, const sample_source *timer) {
    reading *time = add_samples(b, set, group, timer, "sampled_time_s", true);
    if (!time)
        return;
    time->unit = "s";
    divide(&time->values, TIMER_INTERVALS_PER_S);
}

static void read_group(row_builder *b, const thread_group *group, reading_set *set) {
    const kernel_timeline *k = b->k;
    const sample_sources *sources = model_sources(k->task->model);
    const sample_source *timer = sources->by_low_id[TIMER_SOURCE_ID];
    if (k->slices.has_switches)
        add_track(b, set, group, TRACK_TIME, "cpu_time_s");
    else if (timer)
        add_sampled_time(b, set, group, timer);
    for (size_t slot = 0; slot < k->slices.counter_count; slot++)
        add_track(b, set, group, TRACK_COUNTERS + slot, model_counter_name(k->task->model, slot));
    if (k->slices.counter_count)
        add_track(b, set, group, TRACK_COUNTED_TIME, "counted_time_s");
    for (size_t i = 0; k->has_samples && i < sources->list.count; i++)
        add_source(b, set, group, sources->list.items[i]);
    if (k->slices.has_switches) {
        add_track(b, set, group, TRACK_SWITCHES, "switches");
        add_track(b, set, group, TRACK_WAKEUPS, "wakeups");
    }
}

static void build_series(row_builder *b, const thread_group *group, reading_set *set) {
    timeline_view *view = b->k->view;
    series_owner *owner = owner_of(b, group->row);
    readings_add_standard(set, &view->book);
    if (set->metrics.count && !b->k->slices.counter_count)
        warnings_add(view->warnings, "estimated",
                     "the metrics come from samples, so they are rough in buckets that hold few; a longer --interval "
                     "steadies them");
    if (owner)
        view_add(view, b->axis, owner, set);
    view_settle(view);
}

/* Only the busiest owners are shown, unless --sort asks for another order. 0 stands for all. */
static size_t count_owners_shown(const kernel_timeline *k) {
    const query *q = &k->task->query;
    if (q->table.sort || !(q->wants & WANT_TABLES))
        return 0;
    if (q->table.has_top || q->table.top)
        return q->table.top;
    return q->is_only_text && !q->table.name && !k->is_wide && q->keys.bits & KEYS_OF_THREAD ? SERIES_OWNERS_IN_TEXT
                                                                                             : 0;
}

/* NULL when out of memory. */
static group_kind *kind_of(row_builder *b, const reading_set *set) {
    buffer *key = &b->kind_key;
    buffer_truncate(key, 0);
    for (const reading *r = set->readings.items; r < set->readings.items + set->readings.count; r++) {
        buffer_append(key, r->name, strlen(r->name) + 1);
        buffer_append_u8(key, r->values.points.count > 0);
    }
    return key->failed ? NULL : dict_put_value(&b->kinds, key->data, key->size);
}

/* A group that cannot be among those shown is only counted. series_order() ranks those that are built. */
static void build_series_if_shown(row_builder *b, const thread_group *group, reading_set *set) {
    series_set *all = b->k->view->set;
    group_kind *kind = kind_of(b, set);
    if (!kind)
        return;
    double weight = series_track_sum(&set->readings.items[0].values);
    if (kind->built >= b->owners_shown && weight < kind->least_shown_weight) {
        if (b->k->task->query.table.top)
            all->owners_left_out += kind->series_count > 0;
        else
            all->series_left_out += kind->series_count;
        return;
    }
    size_t count_before = all->list.count;
    build_series(b, group, set);
    kind->series_count = all->list.count - count_before;
    if (kind->built < b->owners_shown)
        kind->least_shown_weight = kind->built ? fmin(kind->least_shown_weight, weight) : weight;
    kind->built++;
}

static void add_group(row_builder *b, const thread_group *group) {
    reading_set set = {0};
    read_group(b, group, &set);
    if (b->owners_shown && set.readings.count)
        build_series_if_shown(b, group, &set);
    else
        build_series(b, group, &set);
    reading_set_free(&set);
}

/* Closes every track, and lays out the buckets. */
static void close_tracks(kernel_timeline *k) {
    slice_tally_finish(&k->slices);
    for (size_t i = 0; i < k->threads.count; i++) {
        thread_tracks *of_thread = k->threads.items[i];
        for (size_t t = 0; t < COUNT_OF(of_thread->tracks); t++)
            series_track_close_step(&of_thread->tracks[t], &k->axis);
        for (size_t t = 0; t < of_thread->samples.count; t++)
            series_track_close_step(&of_thread->samples.items[t], &k->axis);
    }
    const time_window *window = &k->task->window;
    int64_t latest_ticks = MAX_OF(k->latest_sample_ticks, MIN_OF(k->slices.latest_ticks, window->to_ticks));
    series_axis_finish_regular(&k->axis, window->from_s,
                               fmax(window->to_s, etl_trace_seconds(k->task->trace, latest_ticks)));
    if (window->spans)
        series_axis_keep_spans(&k->axis);
    for (size_t i = 0; k->axis.is_of_spans && i < k->axis.buckets.count; i++) {
        series_bucket *bucket = &k->axis.buckets.items[i];
        int64_t ticks = window_overlap(window, time_grid_start(&k->sample_grid, (uint64_t)i << k->axis.doublings),
                                       time_grid_start(&k->sample_grid, (uint64_t)(i + 1) << k->axis.doublings));
        bucket->measured_s = number_to_nanoseconds((double)ticks / (double)k->task->trace->ticks_per_s);
    }
}

void kernel_timeline_finish(kernel_timeline *k) {
    close_tracks(k);
    row_builder b = {.k = k,
                     .owners_shown = count_owners_shown(k),
                     .kinds.value_size = sizeof(group_kind),
                     .axis = series_set_add_axis(k->view->set, "kernel", AXIS_REGULAR, 0, 0)};
    if (!b.axis)
        return;
    *b.axis = k->axis;
    k->axis = (series_axis){0};
    group_threads(&b);
    if (k->slices.has_switches)
        slice_tally_warn(&k->slices, model_sources(k->task->model), k->view->warnings);
    array_sort(&b.groups, busiest_first);
    const query *q = &k->task->query;
    if (q->series.merges_the_rest && q->keys.bits & KEYS_OF_THREAD && b.groups.count > 1 &&
        b.groups.count - 1 > q->series.kept_owners)
        merge_the_rest(&b, (size_t)q->series.kept_owners);
    for (size_t i = 0; i < b.groups.count; i++) {
        if (!memory_failed())
            add_group(&b, &b.groups.items[i]);
        array_free(&b.groups.items[i].threads);
    }
    array_free(&b.groups);
    dict_free(&b.kinds);
    buffer_free(&b.kind_key);
    table_free(&b.keys);
    arena_free(&b.memory);
}
