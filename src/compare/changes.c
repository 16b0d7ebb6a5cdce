/* Each side's mean for every name and column, and the noise of their difference. */
#include "compare/comparison.h"
#include "compare/noise.h"
#include "pmu/counters.h"
#include "result/metric.h"

/* A mean interval wavers a little where the interval changed in mid-trace. */
static const double same_interval_ratio = 1.01;

size_t counter_name_length(const char *column_name) {
    const char *dot = strrchr(column_name, '.');
    return dot && !counter_named(column_name) ? (size_t)(dot - column_name) : strlen(column_name);
}

size_t comparison_find_measure(const comparison *c, const char *name) {
    static const char *const endings[] = {"", ".per_op", ".samples"};
    arena scratch = {0};
    size_t found = NO_COLUMN;
    for (size_t i = 0; found == NO_COLUMN && i < COUNT_OF(endings); i++)
        found = metric_find_column(&c->measure_names, arena_printf(&scratch, "%s%s", name, endings[i]));
    arena_free(&scratch);
    return found;
}

static bool is_claimed(const comparison *c, size_t run_index, size_t column_index) {
    for (size_t i = 0; i < c->measures.count; i++)
        if (c->measures.items[i].in_run[run_index] == column_index)
            return true;
    return false;
}

/* A run may have one counter under two names. Then each goes with its namesake, and no other. */
static size_t find_in_run(const comparison *c, const table *source, const char *name, size_t run_index) {
    const table *values = &c->runs.items[run_index].values;
    size_t found = metric_find_column(values, name);
    if (found == NO_COLUMN || text_equal_nocase(values->columns.items[found].name, name))
        return found;
    bool has_namesake = table_find_column(source, values->columns.items[found].name) != NO_COLUMN;
    return has_namesake || is_claimed(c, run_index, found) ? NO_COLUMN : found;
}

/* What one of the samples stands for, going by the first amount that is estimated from them. NAN if there is none. */
static double sample_interval(const table *t, const char *samples) {
    for (size_t i = 0; samples && i < t->columns.count; i++) {
        const column *c = &t->columns.items[i];
        if (c->merge == MERGE_SUM && c->samples && text_equal(c->samples, samples) && !column_has_unit(c, "samples"))
            return table_sum(t, i) > 0 ? table_sum(t, i) / table_sum(t, table_find_column(t, samples)) : NAN;
    }
    return NAN;
}

static bool intervals_differ(const comparison *c, const measure *m) {
    double least = NAN, most = NAN;
    for (size_t i = 0; i < c->runs.count; i++) {
        const compared_run *run = &c->runs.items[i];
        if (m->in_run[i] == NO_COLUMN)
            continue;
        double interval = sample_interval(run->given, run->values.columns.items[m->in_run[i]].samples);
        least = fmin(least, interval);
        most = fmax(most, interval);
    }
    return most > least * same_interval_ratio;
}

static void add_measure(comparison *c, const compared_run *source, size_t column_index) {
    const column *own = &source->values.columns.items[column_index];
    measure m = {.in_run = arena_alloc_array(&c->memory, c->runs.count, sizeof *m.in_run),
                 .is_amount = true,
                 .better = own->better};
    if (!m.in_run)
        return;
    for (size_t i = 0; i < c->runs.count; i++) {
        const compared_run *run = &c->runs.items[i];
        m.in_run[i] = run == source ? column_index : find_in_run(c, &source->values, own->name, i);
        if (m.in_run[i] == NO_COLUMN)
            continue;
        m.is_on[run->side] = true;
        /* In a file without meanings, a metric whose cells happen to be whole passes for an amount. */
        if (m.is_amount && run->values.columns.items[m.in_run[i]].merge != MERGE_SUM) {
            m.is_amount = false;
            m.better = run->values.columns.items[m.in_run[i]].better;
        }
    }
    m.has_other_intervals = !c->asked.by_share && column_has_unit(own, "samples") && intervals_differ(c, &m);
    m.has_hidden_noise = c->is_of_regions && c->runs.count == SIDE_COUNT && column_has_unit(own, "ns");
    table_declare_column(&c->measure_names, own);
    (void)array_push(&c->measures, m);
}

/* A region's totals follow how often the harness chose to run it, so only what is per operation is compared. */
static void find_measures(comparison *c) {
    for (size_t i = 0; i < c->runs.count; i++) {
        const compared_run *run = &c->runs.items[i];
        for (size_t index = 0; index < run->values.columns.count; index++) {
            const column *own = &run->values.columns.items[index];
            bool is_compared = !(own->flags & COLUMN_SUPPORTING) && !(c->is_of_regions && own->merge == MERGE_SUM);
            if (is_compared && !is_claimed(c, i, index))
                add_measure(c, run, index);
        }
    }
}

typedef struct {
    estimate mean;
    repeats of_runs;
    repeats within_runs;
} side_summary;

static side_summary summarise(const comparison *c, const measure *m, size_t row, side s) {
    side_summary sum = {0};
    for (size_t i = 0; i < c->runs.count; i++) {
        const compared_run *run = &c->runs.items[i];
        double value = cell_number(table_get(&run->values, row, m->in_run[i]));
        if (run->side != s || isnan(value) || (!run->has_row[row] && !m->is_amount))
            continue;
        double step = value - sum.mean.value;
        sum.mean.value += step / ++sum.of_runs.count;
        sum.of_runs.squares += step * (value - sum.mean.value);

        double variance = run->variances[m->in_run[i] * c->names.row_count + row];
        double count = run->repeats ? fmax(run->repeats[row], 1) : 1;
        sum.within_runs.count += count;
        sum.within_runs.squares += variance * count * (count - 1);
        sum.mean.variance += run->repeats ? 0 : variance;
    }
    sum.mean.value = sum.of_runs.count > 0 ? sum.mean.value : NAN;
    sum.mean.variance /= fmax(sum.of_runs.count * sum.of_runs.count, 1);
    return sum;
}

static void find_means(comparison *c, size_t measure_index) {
    measure *m = &c->measures.items[measure_index];
    for (size_t row = 0; row < c->names.row_count; row++) {
        for (side s = SIDE_OLD; s < SIDE_COUNT; s++) {
            double mean = summarise(c, m, row, s).mean.value;
            change_at(c, row, measure_index)->value[s] = mean;
            m->total[s] += isnan(mean) ? 0 : fabs(mean);
        }
    }
}

static bool can_size_rows(const comparison *c, size_t measure_index) {
    const measure *m = measure_index == NO_COLUMN ? NULL : &c->measures.items[measure_index];
    return m && m->is_amount && m->total[SIDE_OLD] + m->total[SIDE_NEW] > 0;
}

/* A metric's row is as large as its share of the time, or else of the cycles, or else of the first amount. */
static size_t find_sizing_measure(const comparison *c) {
    for (size_t i = 0; i < c->measures.count; i++)
        if (column_has_unit(&c->measure_names.columns.items[i], "s") && can_size_rows(c, i))
            return i;
    if (can_size_rows(c, comparison_find_measure(c, "cycles")))
        return comparison_find_measure(c, "cycles");
    for (size_t i = 0; i < c->measures.count; i++)
        if (can_size_rows(c, i))
            return i;
    return NO_COLUMN;
}

static double share_pct(const comparison *c, size_t row, size_t measure_index) {
    if (measure_index == NO_COLUMN)
        return NAN;
    const double *value = change_at(c, row, measure_index)->value, *total = c->measures.items[measure_index].total;
    return 100 * fmax(fabs(value[SIDE_OLD]) / total[SIDE_OLD], fabs(value[SIDE_NEW]) / total[SIDE_NEW]);
}

/* Returns how many rows reach --min-share. A row that lacks the column is sized like a metric's, so that the gate can
 * miss it. */
static size_t find_shares(comparison *c, size_t measure_index, size_t sizing) {
    size_t count = 0;
    for (size_t row = 0; row < c->names.row_count; row++) {
        change *item = change_at(c, row, measure_index);
        item->share_pct = c->measures.items[measure_index].is_amount ? share_pct(c, row, measure_index) : NAN;
        if (isnan(item->share_pct))
            item->share_pct = share_pct(c, row, sizing);
        item->matters = !(item->share_pct < c->asked.min_share_pct);
        count += item->matters;
    }
    return count;
}

/* Runs, the repeats within a run and samples each show a part of the noise, so the largest counts. */
static void find_noise(comparison *c, size_t measure_index, size_t rows_that_matter) {
    confidence level = confidence_for(MAX_OF(rows_that_matter, 1) * MAX_OF(c->asked.limits.count, 1));
    for (size_t row = 0; row < c->names.row_count; row++) {
        side_summary old = summarise(c, &c->measures.items[measure_index], row, SIDE_OLD);
        side_summary new = summarise(c, &c->measures.items[measure_index], row, SIDE_NEW);
        double of_repeats = fmax(noise_of_repeats(&level, old.of_runs, new.of_runs),
                                 noise_of_repeats(&level, old.within_runs, new.within_runs));
        change_at(c, row, measure_index)->noise = fmax(of_repeats, noise_of_samples(&level, old.mean, new.mean));
    }
}

etwperf_error *comparison_find_changes(comparison *c) {
    find_measures(c);
    c->changes = arena_alloc_array(&c->memory, c->measures.count * c->names.row_count + 1, sizeof *c->changes);
    if (memory_failed())
        return error_no_memory();
    for (size_t i = 0; i < c->measures.count; i++)
        find_means(c, i);
    size_t sizing = find_sizing_measure(c);
    for (size_t i = 0; i < c->measures.count; i++)
        find_noise(c, i, find_shares(c, i, sizing));
    return NULL;
}
