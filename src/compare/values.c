/* One run's value for each name and column, and how uncertain it is by itself. */
#include "compare/columns.h"
#include "compare/comparison.h"
#include "result/metric.h"

/* A column of the given table, with rows of one name merged. */
typedef struct {
    const char *name;
    rule_by_name rule;
    double *values;     /* NAN where unknown. */
    double *deviations; /* Standard errors. NULL for exact values. */
} merged_column;

typedef struct {
    const comparison *comparison;
    compared_run *run;
    size_t row_count;
    ARRAY(merged_column) columns;
    arena memory;
} merged_run;

static double *new_numbers(arena *memory, size_t count) {
    return arena_alloc_array(memory, count + 1, sizeof(double));
}

static double given_number(const compared_run *run, size_t row, size_t column_index) {
    return cell_number(table_get(run->given, row, column_index));
}

double run_sample_interval(const compared_run *run, const char *column_name) {
    size_t samples = column_sibling(run->given, column_name, ".samples");
    size_t events = column_sibling(run->given, column_name, ".events");
    if (samples == NO_COLUMN || events == NO_COLUMN || table_sum(run->given, events) <= 0)
        return NAN;
    return table_sum(run->given, events) / table_sum(run->given, samples);
}

/* A stack through two functions of one module is in the total of each. */
static bool totals_overlap(const merged_run *m) {
    unsigned dropped = name_columns_of(m->run->given) & ~name_columns_of(&m->comparison->names);
    return dropped & name_column_bits("module,function,line");
}

static void merge_values(const merged_run *m, size_t index, column_merging merging, double *values, double *weights) {
    const compared_run *run = m->run;
    /* How much of a multiplexed event was counted depends on the other events, so its estimate is compared. */
    size_t scaled = column_sibling(run->given, run->given->columns.items[index].name, ".scaled");
    bool has_number = false;
    for (size_t row = 0; row < m->row_count; row++)
        values[row] = NAN;
    for (size_t i = 0; i < run->given->row_count; i++) {
        size_t row = run->row_of[i];
        double value = given_number(run, i, isnan(given_number(run, i, scaled)) ? index : scaled);
        double weight = given_number(run, i, merging.weight);
        has_number |= !isnan(value);
        if (row == NO_ROW || isnan(value))
            continue;
        double so_far = isnan(values[row]) ? 0 : values[row];
        if (run->rows_merged[row] == 1 || merging.rule == BY_NAME_SUM) {
            values[row] = so_far + value;
        } else if (merging.rule == BY_NAME_MAXIMUM) {
            values[row] = fmax(values[row], value);
        } else if (merging.rule == BY_NAME_MEAN && weight > 0) {
            weights[row] += weight;
            values[row] = so_far + (value - so_far) * weight / weights[row];
        }
    }
    for (size_t row = 0; has_number && merging.rule == BY_NAME_SUM && row < m->row_count; row++)
        if (!run->rows_merged[row])
            values[row] = 0;
}

static bool is_users_metric(const comparison *c, const char *name) {
    text_list definitions = options_list(c->options, "metric");
    for (size_t i = 0; i < definitions.count; i++)
        if (text_starts_with_nocase(definitions.items[i], name) && strcspn(definitions.items[i], " =") == strlen(name))
            return true;
    return false;
}

static bool merge_columns(merged_run *m) {
    const table *given = m->run->given;
    for (size_t i = 0; i < given->columns.count; i++) {
        const char *name = given->columns.items[i].name;
        column_merging merging = column_merging_of(given, i);
        if (merging.rule == BY_NAME_NOT_COMPARED || is_users_metric(m->comparison, name) ||
            (text_ends_with_nocase(name, ".total") && totals_overlap(m)))
            continue;
        merged_column merged = {.name = name, .rule = merging.rule, .values = new_numbers(&m->memory, m->row_count)};
        double *weights = merging.rule == BY_NAME_MEAN ? new_numbers(&m->memory, m->row_count) : NULL;
        if (m->memory.failed || !array_push(&m->columns, merged))
            return false;
        merge_values(m, i, merging, merged.values, weights);
    }
    return true;
}

static const merged_column *find_merged(const merged_run *m, size_t given_index) {
    for (size_t i = 0; given_index != NO_COLUMN && i < m->columns.count; i++)
        if (m->columns.items[i].name == m->run->given->columns.items[given_index].name)
            return &m->columns.items[i];
    return NULL;
}

/* A count of n samples is off by about the root of n. One of none could as well have been one. */
static void add_sampling_deviations(merged_run *m, merged_column *c) {
    const table *given = m->run->given;
    size_t samples_index = column_samples_of(given, c->name);
    const merged_column *samples = find_merged(m, samples_index);
    if (!samples)
        return;
    bool is_count = c == samples || text_ends_with_nocase(c->name, ".total");
    double usual_step =
        is_count ? 1 : table_sum(given, table_find_column(given, c->name)) / table_sum(given, samples_index);
    c->deviations = new_numbers(&m->memory, m->row_count);
    for (size_t row = 0; c->deviations && row < m->row_count; row++) {
        double count = is_count ? c->values[row] : samples->values[row];
        c->deviations[row] = count >= 1 ? c->values[row] / sqrt(count) : usual_step;
    }
}

/* Rows of one name may well rise and fall together, so their deviations add up. */
static void add_repeat_deviations(comparison *owner, merged_run *m, merged_column *c) {
    compared_run *run = m->run;
    size_t spread = column_sibling(run->given, c->name, ".spread_pct");
    if (spread == NO_COLUMN)
        spread = column_sibling(run->given, c->name, ".per_op.spread_pct");
    size_t repeats = table_find_column(run->given, owner->is_of_regions ? "calls" : "runs");
    size_t own = table_find_column(run->given, c->name);
    if (spread == NO_COLUMN || repeats == NO_COLUMN)
        return;
    if (!run->repeats)
        run->repeats = new_numbers(&owner->memory, m->row_count);
    c->deviations = new_numbers(&m->memory, m->row_count);
    for (size_t i = 0; run->repeats && c->deviations && i < run->given->row_count; i++) {
        size_t row = run->row_of[i];
        double count = given_number(run, i, repeats);
        double deviation = fabs(given_number(run, i, own) * given_number(run, i, spread)) / 100 / sqrt(count);
        if (row != NO_ROW && isfinite(deviation)) {
            c->deviations[row] += deviation;
            run->repeats[row] = fmax(run->repeats[row], count);
        }
    }
}

static double deviation_at(const merged_column *c, size_t row) {
    return c->deviations && isfinite(c->deviations[row]) ? c->deviations[row] : 0;
}

/* By a thousandth of a deviation, over which a metric is as good as linear. */
static const double nudge = 1e-3;

static void add_column(const merged_run *m, const merged_column *c, bool is_nudged, table *t) {
    size_t index = table_add_column(t, c->name, c->rule == BY_NAME_SUM ? 0 : COLUMN_METRIC, 0);
    for (size_t row = 0; row < m->row_count; row++)
        table_set(t, row, index, cell_real(c->values[row] + (is_nudged ? nudge * deviation_at(c, row) : 0)));
}

/* The columns are the same whichever one is nudged. */
static etwperf_error *derive(const merged_run *m, const merged_column *nudged, table *t) {
    for (size_t row = 0; row < m->row_count; row++)
        table_add_row(t);
    for (size_t i = 0; i < m->columns.count; i++)
        if (m->columns.items[i].rule == BY_NAME_SUM)
            add_column(m, &m->columns.items[i], &m->columns.items[i] == nudged, t);
    m->run->amount_count = t->columns.count;
    metric_add_standard_columns(t);
    for (size_t i = 0; i < m->columns.count; i++)
        if (table_find_column(t, m->columns.items[i].name) == NO_COLUMN)
            add_column(m, &m->columns.items[i], &m->columns.items[i] == nudged, t);
    text_list definitions = options_list(m->comparison->options, "metric");
    for (size_t i = 0; m->run->given->row_count && i < definitions.count; i++) {
        etwperf_error *error = metric_add_column(t, definitions.items[i]);
        if (error)
            return error;
    }
    return t->memory.failed ? error_no_memory() : NULL;
}

/* Moves one column a little and sees how all values follow. This needs no metric's formula, so it serves any. */
static etwperf_error *spread_variance_of(const merged_run *m, const merged_column *c) {
    const table *values = &m->run->values;
    table nudged = {0};
    etwperf_error *error = derive(m, c, &nudged);
    for (size_t i = 0; !error && i < values->columns.count; i++) {
        for (size_t row = 0; row < m->row_count; row++) {
            double effect = (cell_number(table_get(&nudged, row, i)) - cell_number(table_get(values, row, i))) / nudge;
            if (isfinite(effect))
                m->run->variances[i * m->row_count + row] += effect * effect;
        }
    }
    table_free(&nudged);
    return error;
}

/* For a saved metric whose formula we do not know: as if it were a ratio of all that is uncertain. */
static double relative_variance_of_row(const merged_run *m, size_t row) {
    double sum = 0;
    for (size_t i = 0; i < m->columns.count; i++) {
        const merged_column *c = &m->columns.items[i];
        bool is_first_of_source =
            column_samples_of(m->run->given, c->name) == NO_COLUMN || text_ends_with_nocase(c->name, ".samples");
        if (c->rule == BY_NAME_SUM && is_first_of_source && c->values[row] > 0)
            sum += pow(deviation_at(c, row) / c->values[row], 2);
    }
    return sum;
}

/* A metric as given may know more than ours, such as which counts were taken together. */
static void prefer_given_metric(const merged_run *m, const merged_column *c) {
    size_t index = table_find_column(&m->run->values, c->name);
    for (size_t row = 0; index != NO_COLUMN && row < m->row_count; row++) {
        double *variance = &m->run->variances[index * m->row_count + row];
        if (isnan(c->values[row]))
            continue;
        table_set(&m->run->values, row, index, cell_real(c->values[row]));
        if (c->deviations)
            *variance = pow(deviation_at(c, row), 2);
        else if (*variance == 0)
            *variance = pow(c->values[row], 2) * relative_variance_of_row(m, row);
    }
}

static etwperf_error *fill_values(comparison *c, merged_run *m) {
    if (!merge_columns(m))
        return error_no_memory();
    for (size_t i = 0; i < m->columns.count; i++) {
        add_sampling_deviations(m, &m->columns.items[i]);
        add_repeat_deviations(c, m, &m->columns.items[i]);
    }
    etwperf_error *error = derive(m, NULL, &m->run->values);
    if (error)
        return error;
    m->run->variances = new_numbers(&c->memory, m->run->values.columns.count * m->row_count);
    if (m->memory.failed || c->memory.failed)
        return error_no_memory();
    for (size_t i = 0; !error && i < m->columns.count; i++)
        if (m->columns.items[i].deviations)
            error = spread_variance_of(m, &m->columns.items[i]);
    for (size_t i = 0; !error && i < m->columns.count; i++)
        if (m->columns.items[i].rule != BY_NAME_SUM)
            prefer_given_metric(m, &m->columns.items[i]);
    return error;
}

etwperf_error *comparison_fill_values(comparison *c, compared_run *run) {
    merged_run m = {.comparison = c, .run = run, .row_count = c->names.row_count};
    etwperf_error *error = fill_values(c, &m);
    array_free(&m.columns);
    arena_free(&m.memory);
    return error_wrap(error, "%s", run->input->name);
}
