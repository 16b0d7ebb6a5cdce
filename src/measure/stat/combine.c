/* The means of several runs, and their spread. */
#include "measure/stat/stat.h"

#include "result/metric.h"
#include "result/table_merge.h"

#define ROUNDING_NOISE_PCT 1e-10

typedef struct {
    double mean; /* Both are NAN where there is none. */
    double spread_pct;
} summary;

static summary summarise(const table *runs, size_t run_count, size_t row, size_t column_index) {
    double sum = 0, known = 0, squares = 0;
    for (size_t i = 0; i < run_count; i++) {
        double value = cell_number(table_get(&runs[i], row, column_index));
        sum += isnan(value) ? 0 : value;
        known += !isnan(value);
    }
    double mean = known ? sum / known : NAN;
    for (size_t i = 0; i < run_count; i++) {
        double distance = cell_number(table_get(&runs[i], row, column_index)) - mean;
        squares += isnan(distance) ? 0 : distance * distance;
    }
    double spread_pct = known > 1 && mean ? 100 * sqrt(squares / (known - 1)) / mean : NAN;
    return (summary){mean, spread_pct < ROUNDING_NOISE_PCT ? 0 : spread_pct};
}

/* `out` holds the sums of all runs. A mean of counts stays a count. */
static void take_means(table *out, const table *runs, size_t run_count) {
    for (size_t i = 0; i < out->columns.count; i++) {
        for (size_t row = 0; out->columns.items[i].merge == MERGE_SUM && row < out->row_count; row++) {
            double mean = summarise(runs, run_count, row, i).mean;
            bool is_count = out->columns.items[i].type == CELL_COUNT && mean < 1e19;
            cell value = is_count ? cell_count((uint64_t)round(mean)) : cell_real(mean);
            value.is_rough = table_get(out, row, i).is_rough;
            table_set(out, row, i, value);
        }
    }
}

static void add_spreads(table *out, const table *runs, size_t run_count) {
    size_t repeats = TABLE_COLUMN(out, "runs", FACT_COUNT, .flags = COLUMN_NOT_IN_TEXT);
    for (size_t row = 0; row < out->row_count; row++)
        table_set(out, row, repeats, cell_count(run_count));
    for (size_t i = 0; repeats != NO_COLUMN && i < repeats; i++) {
        column *c = &out->columns.items[i];
        c->spread = c->merge < MERGE_SUM ? NULL : arena_printf(&out->memory, "%s.spread_pct", c->name);
        if (!c->spread)
            continue;
        c->repeats = "runs";
        bool is_shown = text_equal(c->name, "cpu_time_s") || text_equal(c->name, "ipc");
        size_t spread = TABLE_COLUMN(out, c->spread, FORMULA_PERCENT, .drop_rank = 4,
                                     .flags = COLUMN_SUPPORTING | (is_shown ? 0 : COLUMN_NOT_IN_TEXT));
        for (size_t row = 0; row < out->row_count; row++)
            table_set(out, row, spread, cell_real(summarise(runs, run_count, row, i).spread_pct));
    }
}

void stat_combine(const table *const *runs, size_t run_count, table *out) {
    arena memory = {0};
    merge_source *sources = arena_alloc_array(&memory, run_count, sizeof *sources);
    table *aligned = arena_alloc_array(&memory, run_count, sizeof *aligned); /* Each run in the rows of `out`. */
    size_t count = sources && aligned ? run_count : 0;
    for (size_t i = 0; i < count; i++) {
        sources[i] = (merge_source){runs[i], arena_alloc_array(&memory, runs[i]->row_count + 1, sizeof(size_t))};
        for (size_t k = 0; k < runs[i]->columns.count; k++) {
            const column *c = &runs[i]->columns.items[k];
            if (c->merge != MERGE_FORMULA && table_find_column(out, c->name) == NO_COLUMN)
                table_declare_column(out, c);
        }
    }
    if (count == 1) {
        for (size_t row = 0; sources->row_of && row < runs[0]->row_count; row++)
            sources->row_of[row] = table_add_row(out);
    } else {
        table_match_rows(out, sources, count, true);
    }
    for (size_t i = 0; count > 1 && i < count; i++) {
        aligned[i].row_count = out->row_count;
        table_add_columns_of(&aligned[i], out);
        table_merge(&aligned[i], &sources[i], 1);
        metric_add_standard_columns(&aligned[i]);
    }
    table_merge(out, sources, count);
    if (count > 1)
        take_means(out, aligned, count);
    metric_add_standard_columns(out);
    if (count > 1)
        add_spreads(out, aligned, count);
    for (size_t i = 0; i < count; i++)
        table_free(&aligned[i]);
    arena_free(&memory);
}
