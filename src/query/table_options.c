/* --metric, --sort and --top on a finished table. */
#include "base/number.h"
#include "query/query.h"
#include "result/metric.h"

/* Text marks a rough ratio with a tilde. This tells programs. */
static void flag_rough_rows(result *r, table *t) {
    bool has_samples = false;
    bool has_metrics = false;
    for (size_t i = 0; i < t->columns.count; i++) {
        has_samples |= (t->columns.items[i].flags & COLUMN_SAMPLED) != 0;
        has_metrics |= (t->columns.items[i].flags & COLUMN_METRIC) != 0;
    }
    if (!has_samples || !has_metrics || table_find_column(t, "few_samples") != NO_COLUMN)
        return;
    size_t flag_column = TABLE_COLUMN(t, "few_samples", FACT_BOOLEAN, .flags = COLUMN_NOT_IN_TEXT);
    size_t rough_rows = 0;
    for (size_t row = 0; row < t->row_count; row++) {
        bool is_rough = false;
        for (size_t i = 0; i < t->columns.count; i++)
            is_rough |= t->columns.items[i].flags & COLUMN_METRIC && table_get(t, row, i).is_rough;
        table_set(t, row, flag_column, cell_boolean(is_rough));
        rough_rows += is_rough;
    }
    if (rough_rows)
        warnings_add(&r->warnings, "few_samples",
                     "in %s a ratio rests on fewer than %d samples, and may well be off by a tenth or more. Text marks "
                     "it with ~",
                     number_of(rough_rows, "row", NULL).text, FEW_SAMPLES);
}

etwperf_error *table_request_apply(const table_request *request, result *r) {
    if (!r->tables.count)
        return NULL;
    table *t = r->tables.items[0];
    /* A table of one row describes the whole, and cannot be meant. */
    t = t->flags & TABLE_AS_LIST && r->tables.count > 1 ? r->tables.items[1] : t;
    table *named = request->name ? result_find_table(r, request->name) : NULL;
    t = named ? named : t;
    etwperf_error *error = NULL;
    for (size_t i = 0; !error && i < request->metrics.count; i++)
        error = metric_add_column(t, request->metrics.items[i]);
    if (!error && request->sort)
        error = table_sort_as_asked(t, request->sort);
    if (request->top)
        table_keep_first(t, request->top);
    flag_rough_rows(r, t);
    return error;
}
