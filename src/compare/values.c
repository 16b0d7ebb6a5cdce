/* One run's value for each name and column, and how uncertain it is by itself. */
#include "compare/comparison.h"
#include "result/metric.h"

/* A value is moved by a thousandth of its deviation, over which a metric is as good as linear. */
static const double nudge = 1e-3;

static double *new_numbers(arena *memory, size_t count) {
    return arena_alloc_array(memory, count + 1, sizeof(double));
}

static double number_at(const table *t, size_t row, size_t column_index) {
    return cell_number(table_get(t, row, column_index));
}

/* A --metric takes the place of a column of its name. And a stack through two functions of one module is in the total
 * of each, so totals go when functions are merged. */
static bool is_left_out(const comparison *c, const table *given, const column *own) {
    for (size_t i = 0; i < c->asked.metrics.count; i++) {
        const char *definition = c->asked.metrics.items[i];
        if (text_starts_with_nocase(definition, own->name) && strcspn(definition, " =") == strlen(own->name))
            return true;
    }
    for (size_t i = 0; own->overlaps && i < given->columns.count; i++) {
        const char *key = given->columns.items[i].name;
        if (list_names(own->overlaps, key) && table_find_column(&c->names, key) == NO_COLUMN)
            return true;
    }
    return false;
}

/* The standard metrics are there even if the run lacks them, and lend their formula to one that was saved without. */
static void declare_values(const comparison *c, const table *given, table *values) {
    for (size_t i = 0; i < given->columns.count; i++)
        if (given->columns.items[i].merge == MERGE_SUM && !is_left_out(c, given, &given->columns.items[i]))
            table_declare_column(values, &given->columns.items[i]);
    metric_add_standard_columns(values);
    for (size_t i = 0; i < given->columns.count; i++) {
        const column *own = &given->columns.items[i];
        if (own->merge <= MERGE_SUM || is_left_out(c, given, own))
            continue;
        size_t index = table_find_column(values, own->name);
        if (index == NO_COLUMN) {
            table_declare_column(values, own);
        } else if (values->columns.items[index].formula) {
            column *standard = &values->columns.items[index];
            standard->formula = own->formula ? own->formula : standard->formula;
            standard->spread = own->spread;
            standard->repeats = own->repeats;
        }
    }
}

/* A count of n samples is off by about the root of n. A count of 0 is taken to be off by one sample. */
static double *sampling_deviations(const compared_run *run, size_t index, arena *memory) {
    const table *values = &run->values;
    const column *c = &values->columns.items[index];
    size_t samples = table_find_column(values, c->samples);
    if (samples == NO_COLUMN || c->formula)
        return NULL;
    samples = column_has_unit(c, "samples") ? index : samples;
    double usual_step = samples == index ? 1
                                         : table_sum(run->given, table_find_column(run->given, c->name)) /
                                               table_sum(run->given, table_find_column(run->given, c->samples));
    double *deviations = new_numbers(memory, values->row_count);
    for (size_t row = 0; deviations && row < values->row_count; row++) {
        double count = number_at(values, row, samples);
        double deviation = count >= 1 ? number_at(values, row, index) / sqrt(count) : usual_step;
        deviations[row] = isfinite(deviation) ? deviation : 0;
    }
    return deviations;
}

/* Rows of one name may well rise and fall together, so their deviations add up. A metric of merged rows gets NAN,
 * since its deviation must come from those of the amounts. */
static double *repeat_deviations(compared_run *run, const column *c, arena *memory) {
    const table *given = run->given;
    size_t own = table_find_column(given, c->name), spread = table_find_column(given, c->spread);
    size_t repeats = table_find_column(given, c->repeats);
    if (spread == NO_COLUMN || repeats == NO_COLUMN)
        return NULL;
    run->repeats = run->repeats ? run->repeats : new_numbers(memory, run->values.row_count);
    double *deviations = new_numbers(memory, run->values.row_count);
    bool *is_seen = arena_alloc_array(memory, run->values.row_count + 1, sizeof *is_seen);
    for (size_t i = 0; run->repeats && deviations && is_seen && i < given->row_count; i++) {
        size_t row = run->row_of[i];
        if (row == NO_ROW)
            continue;
        double count = number_at(given, i, repeats);
        double deviation = fabs(number_at(given, i, own) * number_at(given, i, spread)) / 100 / sqrt(count);
        deviations[row] += c->merge == MERGE_FORMULA && is_seen[row] ? NAN : isfinite(deviation) ? deviation : 0;
        run->repeats[row] = fmax(run->repeats[row], isfinite(deviation) ? count : 0);
        is_seen[row] = true;
    }
    return deviations;
}

/* Copies the values with one column nudged, or none, and works out all formulas from that. */
static void derive(const table *values, size_t nudged, const double *deviations, table *out) {
    table_copy(out, values);
    for (size_t i = 0; i < values->columns.count; i++) {
        for (size_t row = 0; values->columns.items[i].formula && row < values->row_count; row++)
            table_set(out, row, i, cell_null());
        for (size_t row = 0; i == nudged && row < values->row_count; row++)
            table_set(out, row, i, cell_real(number_at(values, row, i) + nudge * deviations[row]));
    }
    table_fill_formulas(out);
}

/* Moves each uncertain column a little, and sees how all values follow. */
static void propagate_variances(compared_run *run, double *const *deviations) {
    const table *values = &run->values;
    table plain = {0};
    for (size_t moved = 0; moved < values->columns.count; moved++) {
        if (!deviations[moved] || values->columns.items[moved].formula)
            continue;
        if (!plain.columns.count)
            derive(values, NO_COLUMN, NULL, &plain);
        table nudged = {0};
        derive(values, moved, deviations[moved], &nudged);
        for (size_t i = 0; i < values->columns.count; i++) {
            for (size_t row = 0; row < values->row_count; row++) {
                double effect = (number_at(&nudged, row, i) - number_at(&plain, row, i)) / nudge;
                run->variances[i * values->row_count + row] += isfinite(effect) ? effect * effect : 0;
            }
        }
        table_free(&nudged);
    }
    table_free(&plain);
}

/* Treats a metric whose formula is unknown as a ratio of all that is uncertain, with each source counted once. */
static double relative_variance(const table *values, double *const *deviations, size_t row) {
    double sum = 0;
    for (size_t i = 0; i < values->columns.count; i++) {
        const column *c = &values->columns.items[i];
        if (deviations[i] && c->merge == MERGE_SUM && !(c->flags & COLUMN_SUPPORTING) &&
            (!c->samples || text_equal(c->samples, c->name)) && number_at(values, row, i) > 0)
            sum += pow(deviations[i][row] / number_at(values, row, i), 2);
    }
    return sum;
}

/* A metric's own spread says more than that of its amounts, which may rise and fall together. */
static void find_variances(compared_run *run, double *const *deviations) {
    const table *values = &run->values;
    propagate_variances(run, deviations);
    for (size_t i = 0; i < values->columns.count; i++) {
        for (size_t row = 0; values->columns.items[i].merge != MERGE_SUM && row < values->row_count; row++) {
            double *variance = &run->variances[i * values->row_count + row], value = number_at(values, row, i);
            if (deviations[i] && isfinite(deviations[i][row]))
                *variance = pow(deviations[i][row], 2);
            else if (*variance == 0 && !values->columns.items[i].formula && !isnan(value))
                *variance = pow(value, 2) * relative_variance(values, deviations, row);
        }
    }
}

/* Totals overlap, so theirs is a share of the samples. All sums are taken before any column is scaled. */
static void scale_to_shares(compared_run *run, arena *memory) {
    table *values = &run->values;
    double *sums = new_numbers(memory, values->columns.count);
    for (size_t i = 0; sums && i < values->columns.count; i++) {
        const column *own = &values->columns.items[i];
        sums[i] = table_sum(values, own->overlaps ? table_find_column(values, own->samples) : i);
    }
    for (size_t i = 0; sums && i < values->columns.count; i++) {
        for (size_t row = 0; values->columns.items[i].merge == MERGE_SUM && row < values->row_count; row++) {
            table_set(values, row, i, sums[i] > 0 ? cell_real(100 * number_at(values, row, i) / sums[i]) : cell_null());
            run->variances[i * values->row_count + row] *= sums[i] > 0 ? pow(100 / sums[i], 2) : 0;
        }
    }
}

etwperf_error *comparison_fill_values(comparison *c, compared_run *run) {
    table *values = &run->values;
    declare_values(c, run->given, values);
    values->row_count = c->names.row_count;
    table_merge(values, &(merge_source){run->given, run->row_of}, 1);
    for (size_t i = 0; run->given->row_count && i < c->asked.metrics.count; i++) {
        etwperf_error *error = metric_add_column(values, c->asked.metrics.items[i]);
        if (error)
            return error_wrap(error, "%s", run->input->name);
    }
    double **deviations = (double **)arena_alloc_array(&c->memory, values->columns.count + 1, sizeof *deviations);
    run->variances = new_numbers(&c->memory, values->columns.count * values->row_count);
    if (!deviations || !run->variances)
        return error_no_memory();
    for (size_t i = 0; i < values->columns.count; i++) {
        deviations[i] = repeat_deviations(run, &values->columns.items[i], &c->memory);
        deviations[i] = deviations[i] ? deviations[i] : sampling_deviations(run, i, &c->memory);
    }
    find_variances(run, deviations);
    if (c->asked.by_share)
        scale_to_shares(run, &c->memory);
    return memory_check();
}
