/* Whether the runs were made alike, and what their own warnings say. */
#include "base/number.h"
#include "compare/comparison.h"

static const double same_length_ratio = 1.1;

/* Null if the result does not say. */
static cell fact_of(const compared_run *run, const char *name) {
    const table *t = result_find_table(run->input->result, "run");
    return t ? table_get_named(t, 0, name) : cell_null();
}

static void add_runs_table(comparison *c) {
    table *t = result_add_table(c->result, "runs", TABLE_NOT_IN_TEXT | TABLE_ALL_ROWS);
    TABLE_COLUMN(t, "side", KEY_TEXT);
    TABLE_COLUMN(t, "file", KEY_TEXT);
    table_add_columns(t, run_columns, RUN_BUFFERS_LOST + 1);
    for (size_t row = 0; row < c->runs.count; row++) {
        const compared_run *run = &c->runs.items[row];
        TABLE_APPEND(t, cell_text(side_name(run->side)), cell_text(run->input->name));
        for (size_t i = 0; i <= RUN_BUFFERS_LOST; i++)
            table_set(t, row, 2 + i, fact_of(run, run_columns[i].name));
    }
}

/* The warning `few_samples` is dropped, because the noise of each change tells the same. */
static void pass_on_warnings(comparison *c, const compared_run *run) {
    const warnings *own = &run->input->result->warnings;
    const char *name = run->input->name;
    warnings_copy_about(&c->result->warnings, own, name, "few_samples");
    static const char *const losses[][2] = {{"events_lost", "event"}, {"buffers_lost", "buffer"}};
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        cell lost = fact_of(run, losses[i][0]);
        if (lost.kind == CELL_COUNT && lost.count && !warnings_have(own, losses[i][0]))
            warnings_add(&c->result->warnings, losses[i][0], "%s: the recording lost %s", name,
                         number_of(lost.count, losses[i][1], NULL).text);
    }
}

/* A workload that gave up early looks like an improvement. */
static void check_workload(comparison *c, const compared_run *run) {
    const table *t = result_find_table(run->input->result, "runs");
    for (size_t row = 0; t && row < t->row_count; row++) {
        cell status = table_get_named(t, row, "status");
        if (status.kind == CELL_COUNT && status.count &&
            !warnings_have(&run->input->result->warnings, "workload_failed")) {
            warnings_add(&c->result->warnings, "workload_failed", "%s: the workload ended with status %llu",
                         run->input->name, (unsigned long long)status.count);
            return;
        }
    }
}

/* Finds the first two runs that state the fact differently. */
static bool find_disagreement(const comparison *c, const char *fact, cell_kind kind, const compared_run *pair[2]) {
    pair[0] = NULL;
    for (size_t i = 0; i < c->runs.count; i++) {
        pair[1] = &c->runs.items[i];
        cell value = fact_of(pair[1], fact);
        if (value.kind != kind)
            continue;
        pair[0] = pair[0] ? pair[0] : pair[1];
        if (!cells_agree(fact_of(pair[0], fact), value))
            return true;
    }
    return false;
}

static void check_processors(comparison *c) {
    const compared_run *pair[2];
    if (find_disagreement(c, "processor", CELL_TEXT, pair))
        warnings_add(&c->result->warnings, "processors_differ", "the processors differ: %s ran on %s, %s on %s",
                     pair[0]->input->name, fact_of(pair[0], "processor").text, pair[1]->input->name,
                     fact_of(pair[1], "processor").text);
    else if (find_disagreement(c, "cpus", CELL_COUNT, pair))
        warnings_add(&c->result->warnings, "processors_differ", "the processors differ: %s ran on %s, %s on %s",
                     pair[0]->input->name, number_of(fact_of(pair[0], "cpus").count, "CPU", NULL).text,
                     pair[1]->input->name, number_of(fact_of(pair[1], "cpus").count, "CPU", NULL).text);
}

static void check_methods(comparison *c) {
    const compared_run *pair[2];
    if (find_disagreement(c, "method", CELL_TEXT, pair))
        warnings_add(&c->result->warnings, "methods_differ", "%s was counted by %s, but %s by %s", pair[0]->input->name,
                     fact_of(pair[0], "method").text, pair[1]->input->name, fact_of(pair[1], "method").text);
    if (find_disagreement(c, "kernel_mode", CELL_BOOLEAN, pair)) {
        bool first_has_it = fact_of(pair[0], "kernel_mode").count;
        warnings_add(&c->result->warnings, "methods_differ", "%s counted kernel mode, but %s did not",
                     pair[!first_has_it]->input->name, pair[first_has_it]->input->name);
    }
}

static double mean_length_s(const comparison *c, side s) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < c->runs.count; i++) {
        double length = cell_number(fact_of(&c->runs.items[i], "duration_s"));
        if (c->runs.items[i].side == s && !isnan(length)) {
            sum += length;
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

static void check_lengths(comparison *c) {
    double old = mean_length_s(c, SIDE_OLD), new = mean_length_s(c, SIDE_NEW);
    if (c->is_of_regions || c->asked.by_share || !(old > new *same_length_ratio || new > old *same_length_ratio))
        return;
    buffer lengths = {0};
    number_append_fixed(&lengths, old, 3);
    buffer_append_text(&lengths, " s and the new side ");
    number_append_fixed(&lengths, new, 3);
    warnings_add(
        &c->result->warnings, "lengths_differ",
        "the old side lasts %s s; unless both did the same work, compare only rates and ratios, or add --share",
        buffer_text(&lengths));
    buffer_free(&lengths);
}

static void check_columns(comparison *c) {
    buffer only[SIDE_COUNT] = {{0}};
    for (size_t i = 0; i < c->measures.count; i++) {
        const measure *m = &c->measures.items[i];
        const char *name = measure_name(c, i);
        if (m->is_on[SIDE_OLD] != m->is_on[SIDE_NEW])
            text_join(&only[m->is_on[SIDE_OLD] ? SIDE_OLD : SIDE_NEW], ", ", name);
        if (m->has_other_intervals)
            warnings_add(&c->result->warnings, "intervals_differ",
                         "the runs sampled %.*s at different intervals, so only its .events can be compared",
                         (int)counter_name_length(name), name);
    }
    for (side s = SIDE_OLD; s < SIDE_COUNT; s++) {
        if (only[s].size)
            warnings_add(&c->result->warnings, "columns_differ", "only the %s side has %s", side_name(s),
                         buffer_text(&only[s]));
        buffer_free(&only[s]);
    }
}

void comparison_check_conditions(comparison *c) {
    for (size_t i = 0; i < c->runs.count; i++) {
        pass_on_warnings(c, &c->runs.items[i]);
        check_workload(c, &c->runs.items[i]);
    }
    check_processors(c);
    check_methods(c);
    check_lengths(c);
    check_columns(c);
    add_runs_table(c);
}
