/* Holding the changes against --fail-if. A limit passes only if it was really measured. */
#include "base/number.h"
#include "compare/comparison.h"
#include "pmu/counters.h"

#include <stdio.h>

enum { MAX_ROWS_NAMED = 10 };

static const char *const outcome_names[] = {
    [GATE_PASSED] = "passed", [GATE_NOT_MEASURED] = "not measured", [GATE_FAILED] = "failed"};

typedef struct {
    comparison *comparison;
    const limit *limit;
    size_t measure_index;
    size_t rows_checked;
    size_t rows_failed;
    size_t rows_unmeasured;
    size_t rows_without_value;
    size_t first_without_value;
    size_t rows_too_noisy;
    size_t noisiest_row;
    double worst_noise; /* In the limit's unit. */
    buffer obstacle;    /* Why it could not be measured. */
} limit_check;

static void append_amount(buffer *out, double value) {
    if (value >= 1000 && value < 1e19)
        buffer_append_text(out, number_grouped((uint64_t)round(value)).text);
    else if (value == 0 || value == round(value))
        number_append_fixed(out, value, 0);
    else
        number_append_fixed(out, value, (int)fmin(fmax(3 - floor(log10(fabs(value))), 0), 12));
}

static void append_in_unit_of_limit(buffer *out, const limit *l, double size) {
    if (l->is_percent)
        number_append_fixed(out, size, size < 1 ? 2 : 1);
    else
        append_amount(out, size);
    buffer_append_text(out, l->is_percent ? "%" : "");
}

static double in_unit_of_limit(const limit *l, const change *item, double size) {
    return l->is_percent ? size / fabs(item->value[SIDE_OLD]) * 100 : size;
}

static void report_failure(limit_check *check, size_t row, const change *item) {
    comparison *c = check->comparison;
    double size = in_unit_of_limit(check->limit, item, fabs(item->value[SIDE_NEW] - item->value[SIDE_OLD]));
    double noise = in_unit_of_limit(check->limit, item, item->noise);
    buffer text = {0};
    buffer_printf(&text, "%s%s: %s %s", comparison_row_label(c, row),
                  c->row_sides[row] == ON_BOTH_SIDES   ? ""
                  : c->row_sides[row] == 1 << SIDE_NEW ? " (new)"
                                                       : " (gone)",
                  measure_name(c, check->measure_index), check->limit->sign > 0 ? "rose" : "fell");
    if (isfinite(size)) {
        buffer_append_text(&text, " by ");
        append_in_unit_of_limit(&text, check->limit, size);
    }
    buffer_append_text(&text, " from ");
    append_amount(&text, item->value[SIDE_OLD]);
    buffer_append_text(&text, " to ");
    append_amount(&text, item->value[SIDE_NEW]);
    if (isfinite(noise)) {
        buffer_append_text(&text, " (noise ");
        append_in_unit_of_limit(&text, check->limit, noise);
        buffer_append_text(&text, ")");
    }
    warnings_add(&c->result->warnings, "gate_failed", "'%s' failed: %s", check->limit->text, buffer_text(&text));
    buffer_free(&text);
}

static void describe_missing_column(limit_check *check) {
    const comparison *c = check->comparison;
    const char *typed = check->limit->column;
    suggestion nearest = {.typed = typed};
    buffer names = {0};
    for (size_t i = 0; i < c->measures.count; i++) {
        suggestion_offer(&nearest, measure_name(c, i));
        text_join(&names, ", ", measure_name(c, i));
    }
    buffer_printf(&check->obstacle, "neither side has the column '%s'", typed);
    suggestion_append(&check->obstacle, &nearest);
    buffer_printf(&check->obstacle, "; the columns of %s are: %s", c->runs.items[0].given->name, buffer_text(&names));
    if (!c->runs.items[0].input->is_saved && !c->asked.has_analysis)
        buffer_append_text(&check->obstacle, "; --analysis chooses others");
    buffer_free(&names);
}

/* No code runs without instructions or cycles. A machine that hides its counters may report that all the same. */
static bool cannot_be_zero(const char *name) {
    char counter[64];
    snprintf(counter, sizeof counter, "%.*s", (int)counter_name_length(name), name);
    const pmu_counter *known = counter_named(counter);
    return known == counter_named("instructions") || known == counter_named("cycles");
}

/* Every run is checked, since one without counts would pull its side's mean down and widen the noise. */
static void check_run(limit_check *check, size_t run_index) {
    const compared_run *run = &check->comparison->runs.items[run_index];
    const char *name = measure_name(check->comparison, check->measure_index);
    size_t index = check->comparison->measures.items[check->measure_index].in_run[run_index];
    if (index == NO_COLUMN) {
        buffer_printf(&check->obstacle, "%s has no column '%s'", run->input->name, name);
        return;
    }
    bool is_sampled = run->values.columns.items[index].samples != NULL;
    if (table_sum(&run->values, index) == 0 && (is_sampled || cannot_be_zero(name)))
        buffer_printf(&check->obstacle, "%s has no %s for '%s'", run->input->name, is_sampled ? "samples" : "counts",
                      name);
}

static bool can_check_rows(limit_check *check) {
    const comparison *c = check->comparison;
    if (!memchr(c->row_sides, ON_BOTH_SIDES, c->names.row_count))
        buffer_append_text(&check->obstacle, "no row is on both sides");
    else if (check->measure_index == NO_COLUMN)
        describe_missing_column(check);
    else if (c->measures.items[check->measure_index].has_other_intervals)
        buffer_append_text(&check->obstacle, "the runs sampled at different intervals; put the limit on .events");
    for (size_t i = 0; !check->obstacle.size && !memory_failed() && i < c->runs.count; i++)
        check_run(check, i);
    return !check->obstacle.size && !memory_failed();
}

static void add_unmeasured_row(limit_check *check, size_t row, const char *why) {
    if (++check->rows_unmeasured > MAX_ROWS_NAMED)
        return;
    text_join(&check->obstacle, "; ", comparison_row_label(check->comparison, row));
    buffer_append_text(&check->obstacle, why);
}

static void judge_row(limit_check *check, size_t row, change *item) {
    const limit *l = check->limit;
    check->rows_checked++;
    if (limit_is_passed(l, item->value[SIDE_OLD], item->value[SIDE_NEW], isnan(item->noise) ? 0 : item->noise)) {
        item->failed = item->failed ? item->failed : l;
        if (++check->rows_failed <= MAX_ROWS_NAMED)
            report_failure(check, row, item);
        return;
    }
    double noise = in_unit_of_limit(l, item, item->noise);
    if (l->size > 0 && isfinite(noise) && noise > l->size) {
        check->rows_too_noisy++;
        check->noisiest_row = noise > check->worst_noise ? row : check->noisiest_row;
        check->worst_noise = fmax(check->worst_noise, noise);
    }
}

static void check_row(limit_check *check, size_t row) {
    comparison *c = check->comparison;
    change *item = change_at(c, row, check->measure_index);
    bool lacks_old = isnan(item->value[SIDE_OLD]), lacks_new = isnan(item->value[SIDE_NEW]);
    if (!item->matters)
        return;
    if (!lacks_old && !lacks_new)
        judge_row(check, row, item);
    else if (c->is_of_regions && c->row_sides[row] == 1 << SIDE_OLD)
        add_unmeasured_row(check, row, " is gone");
    else if (c->row_sides[row] == ON_BOTH_SIDES && lacks_old != lacks_new)
        add_unmeasured_row(check, row, lacks_old ? " has no old value" : " has no new value");
    else if (c->row_sides[row] == ON_BOTH_SIDES && c->is_of_regions)
        add_unmeasured_row(check, row, " has no value");
    else if (c->row_sides[row] == ON_BOTH_SIDES && !check->rows_without_value++)
        check->first_without_value = row;
}

static void check_rows(limit_check *check) {
    comparison *c = check->comparison;
    for (size_t row = 0; row < c->names.row_count; row++)
        check_row(check, row);
    if (check->rows_unmeasured > MAX_ROWS_NAMED)
        buffer_printf(&check->obstacle, "; and %zu more", check->rows_unmeasured - MAX_ROWS_NAMED);
    if (!check->obstacle.size && c->unmatched_process)
        buffer_printf(&check->obstacle, "a side has no process '%s'", c->unmatched_process);
    if (!check->obstacle.size && !check->rows_checked)
        buffer_append_text(&check->obstacle, "no row that reaches --min-share has a value on both sides");
}

static void warn_of_rest(limit_check *check) {
    warnings *w = &check->comparison->result->warnings;
    const char *text = check->limit->text;
    if (check->rows_failed > MAX_ROWS_NAMED)
        warnings_add(w, "gate_failed", "'%s' failed for %s", text,
                     number_of(check->rows_failed - MAX_ROWS_NAMED, "more row", NULL).text);
    if (check->obstacle.size)
        warnings_add(w, "gate_not_measured", "'%s' could not be measured: %s", text, buffer_text(&check->obstacle));
    else if (check->rows_without_value)
        warnings_add(w, "gate_partial", "'%s' does not cover %s without a value on either side, such as %s", text,
                     number_of(check->rows_without_value, "row", NULL).text,
                     comparison_row_label(check->comparison, check->first_without_value));
    if (!check->rows_too_noisy)
        return;
    buffer noise = {0};
    append_in_unit_of_limit(&noise, check->limit, check->worst_noise);
    warnings_add(w, "gate_noisy",
                 "'%s' is finer than the noise of %s (up to %s, for %s), so a larger change can pass; "
                 "more repeats or samples narrow it",
                 text, number_of(check->rows_too_noisy, "row", NULL).text, buffer_text(&noise),
                 comparison_row_label(check->comparison, check->noisiest_row));
    buffer_free(&noise);
}

static gate_outcome apply_limit(comparison *c, const limit *l, table *summary) {
    limit_check check = {.comparison = c, .limit = l, .measure_index = comparison_find_measure(c, l->column)};
    const char *column_name = check.measure_index == NO_COLUMN ? NULL : measure_name(c, check.measure_index);
    if (column_name && !c->measures.items[check.measure_index].better)
        c->measures.items[check.measure_index].better = l->sign > 0 ? BETTER_LOWER : BETTER_HIGHER;
    if (can_check_rows(&check))
        check_rows(&check);
    warn_of_rest(&check);
    gate_outcome outcome = check.rows_failed ? GATE_FAILED : check.obstacle.size ? GATE_NOT_MEASURED : GATE_PASSED;
    TABLE_APPEND(summary, cell_text(l->text), cell_text(column_name), cell_count(check.rows_checked),
                 cell_count(check.rows_failed), cell_text(outcome_names[outcome]));
    buffer_free(&check.obstacle);
    return outcome;
}

/* The rows of a workload that crashed vanish without failing any limit, so they get a warning. */
static void warn_of_gone_rows(comparison *c) {
    size_t count = 0, first = 0;
    for (size_t row = 0; !c->is_of_regions && c->measures.count && row < c->names.row_count; row++)
        if (c->row_sides[row] == 1 << SIDE_OLD && change_at(c, row, 0)->matters && !count++)
            first = row;
    if (count)
        warnings_add(&c->result->warnings, "rows_gone", "the new side lacks %s that mattered, such as %s",
                     number_of(count, "row", NULL).text, comparison_row_label(c, first));
}

gate_outcome comparison_apply_gate(comparison *c) {
    if (!c->asked.limits.count)
        return GATE_PASSED;
    table *summary = result_add_table(c->result, "gate", TABLE_ALL_ROWS);
    static const column_spec columns[] = {{"limit", KEY_TEXT},
                                          {"column", FACT_TEXT},
                                          {"rows_checked", FACT_COUNT},
                                          {"rows_failed", FACT_COUNT},
                                          {"outcome", FACT_TEXT}};
    table_add_columns(summary, columns, COUNT_OF(columns));
    warn_of_gone_rows(c);
    gate_outcome outcome = GATE_PASSED;
    for (size_t i = 0; i < c->asked.limits.count; i++) {
        gate_outcome one = apply_limit(c, &c->asked.limits.items[i], summary);
        outcome = MAX_OF(outcome, one);
    }
    return outcome;
}
