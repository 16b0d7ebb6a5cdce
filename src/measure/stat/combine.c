#include "measure/stat/stat.h"

#include "base/dict.h"
#include "base/number.h"
#include "result/metric.h"

#define ROUNDING_NOISE_PCT 1e-10

stat_summary stat_summarise(const double *values, size_t count) {
    double sum = 0;
    double known = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(values[i]) ? 0 : values[i];
        known += !isnan(values[i]);
    }
    if (!known)
        return (stat_summary){NAN, NAN};
    double mean = sum / known;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += isnan(values[i]) ? 0 : (values[i] - mean) * (values[i] - mean);
    double spread_pct = known > 1 && mean ? 100 * sqrt(squares / (known - 1)) / mean : NAN;
    return (stat_summary){mean, spread_pct < ROUNDING_NOISE_PCT ? 0 : spread_pct};
}

static void copy_columns(const table *from, table *to) {
    for (size_t i = 0; i < from->columns.count; i++) {
        const column *c = &from->columns.items[i];
        if (!(c->flags & COLUMN_METRIC) && table_find_column(to, c->name) == NO_COLUMN)
            table_add_column(to, c->name, c->flags, c->drop_rank);
    }
}

static bool changes_between_runs(const column *c) {
    return text_equal(c->name, "pid") || text_equal(c->name, "tid");
}

static cell cell_named(const table *t, size_t row, const char *name) {
    return table_get(t, row, table_find_column(t, name));
}

typedef struct {
    table *out;
    size_t run_count;
    dict rows;
    buffer key;
    table *aligned; /* For each run: its amounts, in the rows and columns of `out`. */
} combiner;

/* An id is kept only if it is the same wherever the row appears. */
static size_t row_for(combiner *c, const table *run, size_t from) {
    table *out = c->out;
    buffer_truncate(&c->key, 0);
    if (c->run_count == 1)
        buffer_append_le64(&c->key, from);
    for (size_t i = 0; i < out->columns.count; i++) {
        const column *key = &out->columns.items[i];
        if (!(key->flags & COLUMN_KEY) || changes_between_runs(key))
            continue;
        cell value = cell_named(run, from, key->name);
        if (value.kind == CELL_TEXT)
            text_append_lower(&c->key, value.text);
        else if (value.kind == CELL_COUNT)
            number_append_u64(&c->key, value.count);
        buffer_append_u8(&c->key, 0);
    }
    const dict_entry *entry = dict_put(&c->rows, buffer_text(&c->key), c->key.size);
    size_t row = entry ? entry->index : 0;
    bool is_new = row == out->row_count;
    if (is_new)
        table_add_row(out);
    for (size_t i = 0; i < out->columns.count; i++) {
        const column *key = &out->columns.items[i];
        cell value = cell_named(run, from, key->name);
        if (key->flags & COLUMN_KEY && is_new)
            table_set(out, row, i, value);
        else if (changes_between_runs(key) && cell_number(value) != cell_number(table_get(out, row, i)))
            table_set(out, row, i, cell_null());
    }
    return row;
}

cell stat_cell_sum(cell a, cell b) {
    if (a.kind == CELL_NULL || b.kind == CELL_NULL)
        return a.kind == CELL_NULL ? b : a;
    cell sum = a.kind == CELL_COUNT && b.kind == CELL_COUNT ? cell_count(a.count + b.count)
                                                            : cell_real(cell_number(a) + cell_number(b));
    sum.is_rough = a.is_rough || b.is_rough;
    return sum;
}

static bool has_numbers(const table *t, size_t column_index) {
    for (size_t row = 0; row < t->row_count; row++)
        if (table_get(t, row, column_index).kind != CELL_NULL)
            return true;
    return false;
}

/* `aligned` starts with the columns of `out`, so their indexes are the same. */
static void align_run(combiner *c, const table *run, table *aligned) {
    const table *out = c->out;
    copy_columns(out, aligned);
    bool *is_present = memory_zeroed(out->row_count + 1, sizeof *is_present);
    aligned->memory.failed |= !is_present;
    for (size_t row = 0; row < out->row_count; row++)
        table_add_row(aligned);
    for (size_t from = 0; is_present && from < run->row_count; from++) {
        size_t row = row_for(c, run, from);
        is_present[row] = true;
        for (size_t i = 0; i < out->columns.count; i++)
            if (!(out->columns.items[i].flags & COLUMN_KEY))
                table_set(aligned, row, i,
                          stat_cell_sum(table_get(aligned, row, i), cell_named(run, from, out->columns.items[i].name)));
    }
    for (size_t i = 0; is_present && i < out->columns.count; i++) {
        bool was_measured = !(out->columns.items[i].flags & COLUMN_KEY) && has_numbers(aligned, i);
        for (size_t row = 0; was_measured && row < out->row_count; row++)
            if (!is_present[row])
                table_set(aligned, row, i, cell_count(0));
    }
    free(is_present);
    metric_add_standard_columns(aligned);
}

static stat_summary summarise_cell(const combiner *c, size_t row, const char *name, double *scratch) {
    for (size_t run = 0; run < c->run_count; run++)
        scratch[run] = cell_number(cell_named(&c->aligned[run], row, name));
    return stat_summarise(scratch, c->run_count);
}

static cell mean_of(const combiner *c, size_t row, size_t column_index, double *scratch) {
    cell sum = cell_null();
    for (size_t run = 0; run < c->run_count; run++)
        sum = stat_cell_sum(sum, table_get(&c->aligned[run], row, column_index));
    if (c->run_count == 1 || sum.kind == CELL_NULL)
        return sum;
    double mean = summarise_cell(c, row, c->out->columns.items[column_index].name, scratch).mean;
    cell value = sum.kind == CELL_COUNT ? cell_count((uint64_t)round(mean)) : cell_real(mean);
    value.is_rough = sum.is_rough;
    return value;
}

static void add_spreads(const combiner *c, double *scratch) {
    table *out = c->out;
    size_t measured_columns = out->columns.count;
    size_t runs = table_add_column(out, "runs", COLUMN_NOT_IN_TEXT | COLUMN_METRIC, 0);
    for (size_t row = 0; row < out->row_count; row++)
        table_set(out, row, runs, cell_count(c->run_count));
    for (size_t i = 0; i < measured_columns; i++) {
        column measured = out->columns.items[i];
        const char *name =
            measured.flags & COLUMN_KEY ? NULL : arena_printf(&out->memory, "%s" SPREAD_SUFFIX, measured.name);
        if (!name)
            continue;
        bool is_shown = text_equal(measured.name, "cpu_time_s") || text_equal(measured.name, "ipc");
        size_t spread = table_add_column(out, name, COLUMN_METRIC | (is_shown ? 0 : COLUMN_NOT_IN_TEXT), 4);
        for (size_t row = 0; row < out->row_count; row++)
            table_set(out, row, spread, cell_real(summarise_cell(c, row, measured.name, scratch).spread_pct));
    }
}

void stat_combine(const table *const *runs, size_t run_count, table *out) {
    combiner c = {.out = out, .run_count = run_count, .aligned = memory_zeroed(run_count, sizeof(table))};
    double *scratch = memory_zeroed(run_count, sizeof *scratch);
    if (c.aligned && scratch) {
        for (size_t run = 0; run < run_count; run++)
            copy_columns(runs[run], out);
        for (size_t run = 0; run < run_count; run++)
            for (size_t row = 0; row < runs[run]->row_count; row++)
                row_for(&c, runs[run], row);
        for (size_t run = 0; run < run_count; run++)
            align_run(&c, runs[run], &c.aligned[run]);
        for (size_t i = 0; i < out->columns.count; i++)
            for (size_t row = 0; !(out->columns.items[i].flags & COLUMN_KEY) && row < out->row_count; row++)
                table_set(out, row, i, mean_of(&c, row, i, scratch));
        metric_add_standard_columns(out);
        if (run_count > 1)
            add_spreads(&c, scratch);
    }
    out->memory.failed |= !c.aligned || !scratch || c.rows.failed || c.key.failed;
    for (size_t run = 0; c.aligned && run < run_count; run++) {
        out->memory.failed |= c.aligned[run].memory.failed;
        table_free(&c.aligned[run]);
    }
    free(c.aligned);
    free(scratch);
    dict_free(&c.rows);
    buffer_free(&c.key);
}
