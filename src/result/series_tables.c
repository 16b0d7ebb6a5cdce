#include "result/series_tables.h"

#include "base/dict.h"
#include "result/metric.h"

/* What a column shows. */
typedef enum {
    SHOW_START,
    SHOW_END,
    SHOW_ROUND,
    SHOW_MEASURED,
    SHOW_TRACE,
    SHOW_ORIGIN,
    SHOW_LABEL,
    SHOW_NOTE,
    SHOW_NAME,
    SHOW_INDEX,
    SHOW_KIND,
    SHOW_VALUE,
    SHOW_SCALED,
    SHOW_COVERAGE,
    SHOW_PEAK,
    SHOW_UNIT,
} column_role;

/* `value` holds counts and metrics of many units, so no rule can merge its rows. */
static const column_spec fixed_columns[] = {
    [SHOW_START] = {"start_s", FACT_SECONDS, .merge = MERGE_KEY},
    [SHOW_END] = {"end_s", FACT_SECONDS},
    [SHOW_ROUND] = {"round", KEY_NUMBER},
    [SHOW_MEASURED] = {"measured_s", FACT_SECONDS},
    [SHOW_TRACE] = {"trace", KEY_TEXT},
    [SHOW_ORIGIN] = {"origin", KEY_TEXT, .flags = COLUMN_ALTERNATIVES},
    [SHOW_NOTE] = {"note", FACT_TEXT},
    [SHOW_NAME] = {"name", KEY_TEXT},
    [SHOW_INDEX] = {"index", FACT_COUNT, .flags = COLUMN_ID},
    [SHOW_KIND] = {"kind", FACT_TEXT},
    [SHOW_VALUE] = {"value", FACT_REAL},
    [SHOW_SCALED] = {"scaled", FACT_COUNT},
    [SHOW_COVERAGE] = {"coverage_pct", FORMULA_PERCENT},
    [SHOW_PEAK] = {"peak", FACT_REAL, .merge = MERGE_FORMULA},
    [SHOW_UNIT] = {"unit", FACT_TEXT},
};

/* These say which columns have anything to show. */
typedef struct {
    bool traces, untimed, joined, pauses, notes, indexes, scaled;
    size_t labels;
} set_traits;

/* It lives in the table's memory. */
typedef struct {
    const series_set *set;
    set_traits traits;
    table *table;
    column_role *roles;
    /* Each series starts at one of these rows in the long table, and each axis in the wide one. The row count follows.
     */
    size_t *first_rows;
    const series **by_axis; /* The wide table has the series of each axis and column here. */
} series_source;

static set_traits traits_of(const series_set *set) {
    set_traits traits = {0};
    for (size_t i = 0; i < set->axes.count; i++) {
        const series_axis *axis = set->axes.items[i];
        traits.traces |= axis->trace != NULL;
        traits.untimed |= axis->kind == AXIS_UNTIMED;
        traits.joined |= axis->doublings > 0;
        traits.pauses |= axis->is_of_spans || (axis->kind == AXIS_ROUNDS && (axis->doublings || axis->step_s > 0));
    }
    for (size_t i = 0; i < set->list.count; i++) {
        const series *s = set->list.items[i];
        traits.notes |= s->note != NULL;
        traits.indexes |= s->event_index != UINT32_MAX;
        traits.scaled |= s->ticks.points.count > 0;
        traits.labels += s->owner->label_count;
    }
    return traits;
}

static cell as_count(double value) {
    return value >= 0 && value < 1.8e19 ? cell_count((uint64_t)value) : cell_real(value);
}

static double sum_at(const series_track *track, size_t bucket) {
    if (bucket == SERIES_WHOLE)
        return series_track_sum(track);
    const series_point *point = series_track_at(track, bucket);
    return point ? point->value : 0;
}

static cell value_cell(const series *s, size_t bucket) {
    if (bucket == SERIES_WHOLE)
        return s->total;
    const series_point *point = series_track_at(&s->values, bucket);
    if (s->kind == SERIES_METRIC)
        return point ? cell_real(point->value) : cell_null();
    bool never_on = sum_at(&s->ticks, bucket) > 0 && sum_at(&s->ticks_on, bucket) == 0;
    if (never_on || (!point && s->axis->kind != AXIS_REGULAR))
        return cell_null();
    double value = point ? point->value : 0;
    return s->total.kind == CELL_REAL ? cell_real(value) : as_count(value);
}

static cell scaled_cell(const series *s, size_t bucket) {
    double ticks_on = sum_at(&s->ticks_on, bucket);
    if (ticks_on <= 0)
        return cell_null();
    cell scaled = bucket == SERIES_WHOLE ? s->scaled_total : as_count(sum_at(&s->scaled, bucket));
    scaled.is_rough = ticks_on < sum_at(&s->ticks, bucket);
    return scaled;
}

static cell axis_cell(const series_axis *axis, size_t bucket, column_role role) {
    if (role == SHOW_TRACE || role == SHOW_ORIGIN)
        return cell_text(role == SHOW_TRACE ? axis->trace : axis->origin);
    if (bucket == SERIES_WHOLE || (role == SHOW_ROUND) != (axis->kind == AXIS_UNTIMED))
        return cell_null();
    series_bucket b = series_axis_bucket(axis, bucket);
    if (role == SHOW_ROUND)
        return as_count(b.start_s + 1);
    return cell_real(role == SHOW_START ? b.start_s : role == SHOW_END ? b.end_s : b.measured_s);
}

static cell peak_cell(const series *s, size_t bucket) {
    const series_point *point = series_track_at(&s->values, bucket);
    return point ? cell_real(point->peak) : cell_null();
}

static cell series_cell(const series *s, size_t bucket, column_role role, const char *column_name) {
    switch (role) {
    case SHOW_LABEL:
        return series_owner_label(s->owner, column_name);
    case SHOW_NOTE:
        return cell_text(s->note);
    case SHOW_NAME:
        return cell_text(s->name);
    case SHOW_INDEX:
        return cell_id(s->event_index);
    case SHOW_KIND:
        return cell_text(s->kind == SERIES_METRIC ? "metric" : "count");
    case SHOW_VALUE:
        return value_cell(s, bucket);
    case SHOW_SCALED:
        return scaled_cell(s, bucket);
    case SHOW_COVERAGE:
        return s->ticks.points.count ? cell_real(100 * sum_at(&s->ticks_on, bucket) / sum_at(&s->ticks, bucket))
                                     : cell_null();
    case SHOW_PEAK:
        return peak_cell(s, bucket);
    case SHOW_UNIT:
        return cell_text(s->unit);
    default:
        return axis_cell(s->axis, bucket, role);
    }
}

cell series_cell_named(const series *s, size_t bucket, const char *column_name) {
    for (column_role role = 0; role <= SHOW_UNIT; role++)
        if (role != SHOW_LABEL && text_equal(fixed_columns[role].name, column_name))
            return series_cell(s, bucket, role, column_name);
    return series_owner_label(s->owner, column_name);
}

/* `more_columns` is an upper bound on those beside the fixed ones and the labels. NULL when out of memory. */
static series_source *start_source(table *t, const series_set *set, size_t more_columns) {
    set_traits traits = traits_of(set);
    series_source *source = arena_alloc(&t->memory, sizeof *source);
    column_role *roles = arena_alloc_array(&t->memory, SHOW_UNIT + 1 + traits.labels + more_columns, sizeof *roles);
    size_t *first_rows = arena_alloc_array(&t->memory, set->list.count + set->axes.count + 1, sizeof *first_rows);
    if (!source || !roles || !first_rows)
        return NULL;
    *source = (series_source){set, traits, t, roles, first_rows, NULL};
    return source;
}

static size_t add_column(series_source *source, bool is_needed, column_role role, const column_spec *spec) {
    size_t index = is_needed ? table_declare_column(source->table, spec) : NO_COLUMN;
    if (index != NO_COLUMN)
        source->roles[index] = role;
    return index;
}

static void add_fixed(series_source *source, bool is_needed, column_role role) {
    add_column(source, is_needed, role, &fixed_columns[role]);
}

static void add_time_columns(series_source *source) {
    add_fixed(source, true, SHOW_START);
    add_fixed(source, true, SHOW_END);
    add_fixed(source, source->traits.pauses, SHOW_MEASURED);
    add_fixed(source, source->traits.untimed, SHOW_ROUND);
}

static void add_owner_columns(series_source *source, bool with_origin) {
    add_fixed(source, source->traits.traces, SHOW_TRACE);
    add_fixed(source, with_origin, SHOW_ORIGIN);
    for (size_t i = 0; i < source->set->list.count; i++) {
        const series_owner *owner = source->set->list.items[i]->owner;
        for (const series_label *label = owner->labels; label < owner->labels + owner->label_count; label++)
            add_column(source, table_find_column(source->table, label->column) == NO_COLUMN, SHOW_LABEL,
                       &(column_spec){label->column, label->flags, .type = label->type, .merge = label->merge});
    }
}

static void add_value_columns(series_source *source, bool is_totals) {
    add_fixed(source, true, SHOW_NAME);
    add_fixed(source, true, SHOW_KIND);
    add_fixed(source, true, SHOW_VALUE);
    add_fixed(source, true, SHOW_UNIT);
    add_fixed(source, source->traits.scaled || is_totals, SHOW_SCALED);
    add_fixed(source, source->traits.scaled, SHOW_COVERAGE);
    add_fixed(source, source->traits.joined && !is_totals, SHOW_PEAK);
    add_fixed(source, source->traits.notes, SHOW_NOTE);
    add_fixed(source, source->traits.indexes && is_totals, SHOW_INDEX);
}

/* The last of `count` parts that starts at or before the row. */
static size_t part_of_row(const size_t *first_rows, size_t count, size_t row) {
    size_t low = 0;
    while (count - low > 1) {
        size_t middle = low + (count - low) / 2;
        if (first_rows[middle] <= row)
            low = middle;
        else
            count = middle;
    }
    return low;
}

static cell long_cell(const void *context, size_t row, size_t column_index) {
    const series_source *source = context;
    size_t part = part_of_row(source->first_rows, source->set->list.count, row);
    const series *s = source->set->list.items[part];
    return series_cell(s, s->values.points.items[row - source->first_rows[part]].bucket, source->roles[column_index],
                       source->table->columns.items[column_index].name);
}

void series_fill_long(table *t, const series_set *set) {
    series_source *source = start_source(t, set, 0);
    if (!source)
        return;
    add_time_columns(source);
    add_owner_columns(source, true);
    add_value_columns(source, false);
    for (size_t i = 0; i < set->list.count; i++)
        source->first_rows[i + 1] = source->first_rows[i] + set->list.items[i]->values.points.count;
    table_compute_cells(t, source->first_rows[set->list.count], long_cell, source);
}

void series_fill_totals(table *t, const series_set *set) {
    series_source *source = start_source(t, set, 0);
    if (!source)
        return;
    add_owner_columns(source, true);
    add_value_columns(source, true);
    for (size_t i = 0; i < set->list.count; i++) {
        size_t row = table_add_row(t);
        for (size_t c = 0; c < t->columns.count; c++)
            table_set(t, row, c,
                      series_cell(set->list.items[i], SERIES_WHOLE, source->roles[c], t->columns.items[c].name));
    }
}

/* A multiplexed count has all three columns. Each name is the ending that follows the series's. */
static const struct {
    column_role role;
    column_spec spec;
} series_parts[] = {
    {SHOW_VALUE, {"", COST_COUNT}},
    {SHOW_SCALED, {".scaled", COST_COUNT, .flags = COLUMN_SUPPORTING}},
    {SHOW_COVERAGE, {".coverage_pct", FORMULA_PERCENT, .flags = COLUMN_SUPPORTING | COLUMN_NOT_IN_TEXT}},
};

static column_spec meaning_of(const series *s, size_t part) {
    if (s->kind == SERIES_METRIC)
        return metric_column_named(s->name);
    return s->total.kind == CELL_REAL ? (column_spec){COST_SECONDS} : series_parts[part].spec;
}

static size_t parts_of(const series *s) {
    return s->ticks.points.count ? COUNT_OF(series_parts) : 1;
}

/* Finds or adds the column of one part of a series. `known` maps names to columns. */
static size_t column_for(series_source *source, dict *known, const series *s, size_t part, bool with_owner) {
    buffer name = {0};
    if (with_owner && s->owner->label_count)
        buffer_printf(&name, "%s ", s->owner->title);
    if (source->set->keeps_notes_apart && s->note)
        buffer_printf(&name, "%s ", s->note);
    buffer_printf(&name, "%s%s", s->name, series_parts[part].spec.name);
    size_t count = dict_count(known);
    size_t *index = name.failed ? NULL : dict_put_value(known, name.data, name.size);
    column_spec spec = meaning_of(s, part);
    spec.name = buffer_text(&name);
    if (index && dict_count(known) > count) {
        spec.scaled = !part && parts_of(s) > 1 ? arena_printf(&source->table->memory, "%s.scaled", spec.name) : NULL;
        *index = add_column(source, true, series_parts[part].role, &spec);
    }
    buffer_free(&name);
    return index ? *index : NO_COLUMN;
}

static cell wide_cell(const void *context, size_t row, size_t column_index) {
    const series_source *source = context;
    size_t part = part_of_row(source->first_rows, source->set->axes.count, row);
    size_t bucket = row - source->first_rows[part];
    column_role role = source->roles[column_index];
    if (role < SHOW_LABEL)
        return axis_cell(source->set->axes.items[part], bucket, role);
    const series *s = source->by_axis[part * source->table->computed_columns + column_index];
    return s ? series_cell(s, bucket, role, "") : cell_null();
}

void series_fill_wide(table *t, const series_set *set) {
    series_source *source = start_source(t, set, COUNT_OF(series_parts) * set->list.count);
    if (!source)
        return;
    add_time_columns(source);
    add_fixed(source, source->traits.traces, SHOW_TRACE);
    add_fixed(source, true, SHOW_ORIGIN);
    dict known = {.value_size = sizeof(size_t)};
    for (size_t i = 0; i < set->list.count; i++)
        for (size_t part = 0; part < parts_of(set->list.items[i]); part++)
            column_for(source, &known, set->list.items[i], part, true);
    source->by_axis =
        (const series **)arena_alloc_array(&t->memory, set->axes.count * t->columns.count + 1, sizeof(void *));
    for (size_t i = 0; i < set->list.count && !memory_failed(); i++) {
        const series *s = set->list.items[i];
        for (size_t part = 0; part < parts_of(s); part++) {
            size_t index = column_for(source, &known, s, part, true);
            if (index != NO_COLUMN)
                source->by_axis[series_set_axis_index(set, s->axis) * t->columns.count + index] = s;
        }
    }
    dict_free(&known);
    for (size_t i = 0; i < set->axes.count; i++)
        source->first_rows[i + 1] = source->first_rows[i] + set->axes.items[i]->buckets.count;
    if (!memory_failed())
        table_compute_cells(t, source->first_rows[set->axes.count], wide_cell, source);
}

static bool has_several_origins(const series_set *set) {
    for (size_t i = 1; i < set->axes.count; i++)
        if (!text_equal(set->axes.items[i]->origin, set->axes.items[0]->origin))
            return true;
    return false;
}

void series_fill_by_owner(table *t, const series_set *set) {
    series_source *source = start_source(t, set, COUNT_OF(series_parts) * set->list.count);
    if (!source)
        return;
    add_owner_columns(source, has_several_origins(set));
    size_t key_count = t->columns.count;
    dict known = {.value_size = sizeof(size_t)};
    dict rows = {0};
    for (size_t i = 0; i < set->list.count; i++) {
        const series *s = set->list.items[i];
        const dict_entry *row = dict_put(&rows, (const void *)&s->owner, sizeof(void *));
        if (row && row->index == t->row_count)
            table_add_row(t);
        for (size_t c = 0; row && c < key_count && table_get(t, row->index, c).kind == CELL_NULL; c++)
            table_set(t, row->index, c, series_cell(s, SERIES_WHOLE, source->roles[c], t->columns.items[c].name));
        for (size_t part = 0; row && part < parts_of(s); part++)
            table_set(t, row->index, column_for(source, &known, s, part, false),
                      series_cell(s, SERIES_WHOLE, series_parts[part].role, ""));
    }
    dict_free(&known);
    dict_free(&rows);
}
