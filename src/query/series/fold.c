/* The half of view.h that adds readings to series and computes their metrics. */
#include "base/bits.h"
#include "query/series/view.h"

/* A series while it is being added up. */
typedef struct {
    series *series;
    series_axis *axis;
    const expression *expression; /* NULL if a part of it has no formula, or another one. */
    series_track stored;
    unsigned parts;
} open_series;

static bool is_wanted(timeline_view *view, const char *name) {
    dict_put(&view->names, name, strlen(name));
    bool wanted = !view->query->series.events.count;
    for (size_t i = 0; i < view->query->series.events.count; i++)
        if (text_matches_glob(name, view->query->series.events.items[i]))
            wanted = view->event_was_seen.items[i] = true;
    return wanted;
}

static const char *kept_text(timeline_view *view, const char *text) {
    return text && *text ? arena_strdup(&view->set->memory, text) : NULL;
}

/* The first key picks the headings; the other things that tell series apart go on their lines. */
static const char *section_of(const timeline_view *view, const series *s) {
    row_key first = view->keys.items[0];
    if (first == KEY_NOTE)
        return s->note ? s->note : "(no note)";
    if (first == KEY_UNIT)
        return s->unit ? s->unit : "(no unit)";
    return first != KEY_EVENT && view->keys.bits & KEYS_OF_EVENT ? s->owner->title : s->name;
}

/* `wanted` has the series's borrowed names. NULL when out of memory. */
static open_series *series_for(timeline_view *view, series_axis *axis, const series *wanted, bool is_repeat) {
    buffer key = {0};
    buffer_append_le64(&key, (uintptr_t)axis);
    buffer_append_le64(&key, (uintptr_t)wanted->owner);
    buffer_append_u8(&key, (uint8_t)(2 * wanted->kind + is_repeat));
    buffer_append(&key, wanted->name, strlen(wanted->name) + 1);
    if (is_repeat || view->keys.bits & KEY_BIT(KEY_NOTE))
        buffer_append_text(&key, wanted->note);
    view->series.value_size = sizeof(open_series);
    open_series *open = key.failed ? NULL : dict_put_value(&view->series, key.data, key.size);
    buffer_free(&key);
    series_set *set = view->set;
    if (open && open->series)
        return open;
    series *s = open ? series_set_add(set) : NULL;
    if (!s || (is_repeat && !array_push(&set->repeats, s)))
        return NULL;
    set->list.count -= is_repeat;
    *s = *wanted;
    s->axis = axis;
    s->name = arena_strdup(&set->memory, wanted->name);
    s->unit = kept_text(view, wanted->unit);
    s->note = kept_text(view, wanted->note);
    s->section = section_of(view, s);
    *open = (open_series){.series = s, .axis = axis};
    return open;
}

static void add_to_total(cell *total, uint64_t count) {
    *total = cell_count(saturating_add(total->count, count));
}

static void add_reading(timeline_view *view, series_axis *axis, const series_owner *owner, reading *r) {
    bool is_repeat = r->is_repeat && !(view->keys.bits & KEY_BIT(KEY_NOTE));
    bool is_sparse_zero = axis->kind == AXIS_REGULAR && !r->values.points.count;
    if (r->is_operand_only || r->is_repeat_in_note || !is_wanted(view, r->name) || is_sparse_zero ||
        view->keys.bits & KEY_BIT(KEY_UNIT) || (is_repeat && !view->keeps_operands))
        return;
    series wanted = {.owner = owner, .name = r->name, .unit = r->unit, .note = r->note, .event_index = r->event_index};
    open_series *open = series_for(view, axis, &wanted, is_repeat);
    if (!open)
        return;
    series *s = open->series;
    series_track_merge(&s->values, &r->values, 1, axis);
    series_track_merge(&s->scaled, &r->scaled, 1, axis);
    series_track_merge(&s->ticks_on, &r->ticks_on, 1, axis);
    series_track_merge(&s->ticks, &r->ticks, 1, axis);
    if (text_equal(r->unit, "s"))
        s->total = cell_real(series_track_sum(&s->values));
    else if (!r->ticks.points.count || series_track_sum(&r->ticks_on) > 0)
        add_to_total(&s->total, r->total);
    if (series_track_sum(&r->ticks_on) > 0)
        add_to_total(&s->scaled_total, r->scaled_total);
}

/* Returns the note that all operands share, or "" if they differ. */
static const char *note_of(const reading_set *set, const metric_binding *binding) {
    const char *note = "";
    for (size_t i = 0; binding && i < expression_names(binding->expression).count; i++) {
        const char *own = set->readings.items[binding->operands[i]].note;
        if (i && !text_equal(own, note))
            return "";
        note = own;
    }
    return note;
}

static void start_operands(timeline_view *view, open_series *open, const metric_binding *binding) {
    arena *memory = &view->set->memory;
    text_list names = expression_names(binding->expression);
    series *s = open->series;
    s->operands = arena_alloc_array(memory, names.count + 1, sizeof *s->operands);
    if (!s->operands)
        return;
    s->operand_count = names.count;
    open->expression = binding->expression;
    s->formula = view->keeps_operands ? arena_strdup(memory, binding->formula) : NULL;
    for (size_t i = 0; i < names.count && view->keeps_operands; i++)
        s->operands[i].name = arena_strdup(memory, names.items[i]);
}

static bool lacks_every_operand(const reading_set *set, const metric_binding *binding) {
    for (size_t i = 0; i < expression_names(binding->expression).count; i++)
        if (set->readings.items[binding->operands[i]].values.points.count)
            return false;
    return true;
}

static void add_metric(timeline_view *view, series_axis *axis, const series_owner *owner, reading_set *set,
                       reading_metric *metric) {
    const metric_binding *binding = metric->bindings.count ? metric->bindings.items : NULL;
    if (!is_wanted(view, metric->name) || (binding && lacks_every_operand(set, binding)))
        return;
    series wanted = {.owner = owner,
                     .name = metric->name,
                     .unit = metric->unit,
                     .note = note_of(set, binding),
                     .event_index = UINT32_MAX,
                     .kind = SERIES_METRIC};
    open_series *open = series_for(view, axis, &wanted, false);
    if (!open)
        return;
    if (!open->parts++ && binding)
        start_operands(view, open, binding);
    if (!binding || binding->expression != open->expression)
        open->expression = NULL;
    series_track_merge(&open->stored, &metric->stored, 1, axis);
    for (size_t i = 0; binding && open->expression && i < open->series->operand_count; i++) {
        reading *r = &set->readings.items[binding->operands[i]];
        bool is_scaled = binding->uses_scaled && r->scaled.points.count;
        series_track_merge(&open->series->operands[i].track, is_scaled ? &r->scaled : &r->values, 1, axis);
    }
}

void view_add(timeline_view *view, series_axis *axis, series_owner *owner, reading_set *set) {
    if (memory_failed())
        return;
    if (set->readings.count)
        owner->weight += series_track_sum(&set->readings.items[0].values);
    readings_add_user_metrics(set, &view->book);
    for (size_t i = 0; i < set->readings.count; i++)
        add_reading(view, axis, owner, &set->readings.items[i]);
    for (size_t i = 0; i < set->metrics.count; i++)
        add_metric(view, axis, owner, set, &set->metrics.items[i]);
}

/* Moves each operand's place past the next bucket that any has, and gives their values there. False at the end. */
static bool next_operands(const series *s, size_t *places, double *values, uint32_t *bucket) {
    *bucket = UINT32_MAX;
    for (size_t i = 0; i < s->operand_count; i++)
        if (places[i] < s->operands[i].track.points.count)
            *bucket = MIN_OF(*bucket, s->operands[i].track.points.items[places[i]].bucket);
    for (size_t i = 0; i < s->operand_count; i++) {
        const series_track *track = &s->operands[i].track;
        bool is_there = places[i] < track->points.count && track->points.items[places[i]].bucket == *bucket;
        values[i] = is_there ? track->points.items[places[i]++].value : 0;
    }
    return *bucket != UINT32_MAX;
}

/* A stored value stands for one round of one core; anything more is computed, or unknown. */
static void put_metric(open_series *open, uint32_t bucket, double computed) {
    const series_point *stored = series_track_at(&open->stored, bucket);
    bool is_single = stored && open->parts == 1 && series_axis_bucket(open->axis, bucket).rounds == 1;
    double value = is_single ? stored->value : computed;
    float peak = fabs(value) < 1e38 ? (float)value : NAN;
    series_point point = {bucket, stored && open->parts == 1 ? fmaxf(stored->peak, peak) : peak, value};
    (void)array_push(&open->series->values.points, point);
}

static void compute_metric(open_series *open) {
    series *s = open->series;
    size_t places[MAX_OPERANDS] = {0};
    double values[MAX_OPERANDS];
    for (uint32_t bucket; next_operands(s, places, values, &bucket);)
        put_metric(open, bucket, expression_evaluate(open->expression, values));
    for (size_t i = 0; i < s->operand_count; i++)
        values[i] = series_track_sum(&s->operands[i].track);
    s->total = cell_real(expression_evaluate(open->expression, values));
}

static void settle_metric(timeline_view *view, open_series *open) {
    series *s = open->series;
    s->values.doublings = open->axis->doublings;
    if (open->expression)
        compute_metric(open);
    for (size_t i = 0; !open->expression && i < open->stored.points.count; i++)
        put_metric(open, open->stored.points.items[i].bucket, NAN);
    const series_point *first = s->values.points.items;
    if (s->values.points.count == 1 && open->parts == 1 && series_axis_bucket(open->axis, first->bucket).rounds == 1)
        s->total = cell_real(first->value);
    else if (!open->expression)
        warnings_add(view->warnings, "metric_unknown",
                     "%s cannot be recomputed from the counts, so it is null over several rounds or cores", s->name);
    if (!open->expression || !view->keeps_operands)
        series_drop_operands(s);
}

void view_settle(timeline_view *view) {
    for (; view->settled < dict_count(&view->series); view->settled++) {
        open_series *open = dict_value(dict_at(&view->series, view->settled));
        if (open->series && open->series->kind == SERIES_METRIC && !memory_failed())
            settle_metric(view, open);
        array_free(&open->stored.points);
    }
}
