#include "measure/stat/stat.h"

#include "analysis/registry.h"
#include "base/number.h"
#include "output/text_cell.h"
#include "record/plan/problems.h"
#include "result/metric.h"
#include "result/table_merge.h"

enum { VALUE_WIDTH = 20, NAME_WIDTH = 28 };

typedef struct {
    result *result;
    double elapsed_s;
    int status;
} finished_run;

typedef ARRAY(finished_run) run_list;

static etwperf_error *check(const stat_backend *backend, stat_request *request, workload *w) {
    warnings problems = {0};
    const workload_request *work = &request->workload;
    bool has_end = (work->command && work->command[0]) || work->duration_s > 0;
    if (request->runs > 1 && request->interval_s > 0)
        warnings_add(&problems, "bad_value", "-I shows one run over time, so leave out -r");
    if (request->runs > 1 && !has_end)
        warnings_add(&problems, "bad_value", "-r needs a command or --duration, so that each run ends");
    if (request->whole_machine && work->processes.count)
        warnings_add(&problems, "bad_value", "-a measures every process, so leave out -p");
    request->counts = query_derive(NULL, &counters_analysis, WANT_TABLES, 0);
    query_parse_rows(request->options, &request->counts, &problems);
    etwperf_error *error = backend->check(request, &problems);
    if (!error) {
        workload_check(w, request->host, work, &problems);
        error = problems_to_error(&problems);
    }
    warnings_free(&problems);
    return error;
}

static etwperf_error *repeat(const stat_backend *backend, const stat_request *request, workload *w, run_list *runs) {
    while (runs->count < request->runs) {
        result *measured = NULL;
        if (request->on_run)
            request->on_run(w, runs->count);
        etwperf_error *error = backend->measure(request, w, &measured);
        /* Part of a run would pull the mean down. */
        bool is_partial = w->ending == ENDED_BY_INTERRUPTION && runs->count;
        if (error || !measured || is_partial ||
            !array_push(runs, ((finished_run){measured, w->elapsed_s, w->status}))) {
            result_destroy(measured);
            return error ? error : memory_check();
        }
        if (request->host->interruption())
            break;
    }
    return NULL;
}

/* Adds a table made of those that have its name in each run. */
static table *combine_tables(const run_list *runs, const char *name, unsigned flags, result *out) {
    table *combined = result_add_table(out, name, flags);
    const table **tables = arena_alloc_array(&out->memory, runs->count, sizeof *tables);
    for (size_t i = 0; tables && i < runs->count; i++)
        tables[i] = result_find_table(runs->items[i].result, name);
    if (!memory_failed())
        stat_combine(tables, runs->count, combined);
    return combined;
}

/* Gives the run a table `summary`, in which all its rows are one. */
static void add_up(const finished_run *run) {
    table *out = result_add_table(run->result, "summary", 0);
    table *counters = result_find_table(run->result, "counters");
    size_t elapsed = TABLE_COLUMN(out, "elapsed_s", COST_SECONDS);
    for (size_t i = 0; i < counters->columns.count; i++)
        if (counters->columns.items[i].merge == MERGE_SUM)
            table_declare_column(out, &counters->columns.items[i]);
    size_t row = table_add_row(out);
    table_merge(out, &(merge_source){counters, NULL}, 1);
    table_set(out, row, elapsed, cell_real(run->elapsed_s));
}

static bool is_unsupported(const warnings *w, const char *name) {
    for (size_t i = 0; i < w->list.count; i++)
        if (text_equal(w->list.items[i].code, "not_on_this_machine") && strstr(w->list.items[i].message, name))
            return true;
    return false;
}

/* Writes the totals as perf stat does: a line for each, with its spread beside it. */
static void note_totals(const table *totals, result *out) {
    for (size_t i = 0; i < totals->columns.count; i++) {
        const column *c = &totals->columns.items[i];
        bool is_null = table_get(totals, 0, i).kind == CELL_NULL;
        if (c->flags & (COLUMN_NOT_IN_TEXT | COLUMN_SUPPORTING) || (is_null && c->flags & COLUMN_METRIC))
            continue;
        buffer value = {0};
        buffer rest = {0};
        cell_style style = cell_style_of(totals, i);
        if (is_null && is_unsupported(&out->warnings, c->name))
            buffer_append_text(&value, "not supported");
        else
            cell_append_readable(&value, table_get(totals, 0, i), &style);
        column_append_heading(&rest, c);
        cell spread = table_get_named(totals, 0, c->spread);
        if (spread.kind == CELL_REAL) {
            buffer_printf(&rest, "%*s+- ", (int)MAX_OF(NAME_WIDTH - (int)rest.size, 1), "");
            number_append_fixed(&rest, spread.real, 2);
            buffer_append_text(&rest, "%");
        }
        result_note(out, "%*s  %s", VALUE_WIDTH, buffer_text(&value), buffer_text(&rest));
        buffer_free(&value);
        buffer_free(&rest);
    }
}

static void add_runs(const stat_request *request, const run_list *runs, result *out, int *status) {
    table *t = result_add_table(out, "runs", TABLE_NOT_IN_TEXT | TABLE_ALL_ROWS);
    TABLE_COLUMN(t, "run", KEY_NUMBER);
    TABLE_COLUMN(t, "elapsed_s", COST_SECONDS);
    TABLE_COLUMN(t, "status", FACT_COUNT, .flags = COLUMN_ID);
    size_t failures = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const finished_run *run = &runs->items[i];
        TABLE_APPEND(t, cell_count(i + 1), cell_real(run->elapsed_s), cell_count((uint32_t)run->status));
        warnings_copy(&out->warnings, &run->result->warnings);
        *status = *status ? *status : run->status;
        failures += run->status != 0;
    }
    if (failures && runs->count > 1)
        warnings_add(&out->warnings, "workload_failed", "the command failed in %zu of %zu runs, which are in the means",
                     failures, runs->count);
    if (runs->count < request->runs)
        warnings_add(&out->warnings, "interrupted", "only %zu of %s were measured", runs->count,
                     number_of(request->runs, "run", NULL).text);
}

/* The counts took a run to get, so a column that does not exist must not cost them. */
static void apply_table_options(const table_request *asked, result *out) {
    problems_add_error(&out->warnings, "bad_value", table_request_apply(asked, out));
    text_list metrics = asked->metrics;
    table *counters = result_find_table(out, "counters");
    for (size_t i = 0; counters != out->tables.items[0] && i < metrics.count; i++)
        error_free(metric_add_column(counters, metrics.items[i]));
}

static etwperf_error *build_result(const stat_request *request, const run_list *runs, result *out, int *status) {
    if (request->interval_s > 0)
        table_hide_null_columns(combine_tables(runs, "intervals", TABLE_ALL_ROWS, out));
    table *counters = combine_tables(runs, "counters", 0, out);
    table_hide_null_columns(counters);
    if (runs->count > 1) {
        counters->title = arena_printf(&out->memory, "Means of %zu runs", runs->count);
        table_sort(counters, table_find_column(counters, "cpu_time_s"), true);
    }
    for (size_t i = 0; i < runs->count; i++)
        add_up(&runs->items[i]);
    table *totals = combine_tables(runs, "summary", TABLE_AS_LIST | TABLE_NOT_IN_TEXT, out);
    add_runs(request, runs, out, status);
    note_totals(totals, out);
    const table *conditions = result_find_table(runs->items[0].result, "run");
    if (conditions)
        table_copy(result_add_table(out, "run", conditions->flags), conditions);
    etwperf_error *error = memory_check();
    if (!error)
        apply_table_options(&request->counts.table, out);
    return error;
}

etwperf_error *stat_run(const stat_backend *backend, stat_request *request, result **out, int *status) {
    *out = NULL;
    *status = 0;
    workload w = {0};
    run_list runs = {0};
    etwperf_error *error = check(backend, request, &w);
    if (!error)
        error = repeat(backend, request, &w, &runs);
    if (!error && runs.count) {
        *out = result_create("stat");
        error = *out ? build_result(request, &runs, *out, status) : error_no_memory();
    }
    if (error) {
        result_destroy(*out);
        *out = NULL;
    }
    for (size_t i = 0; i < runs.count; i++)
        result_destroy(runs.items[i].result);
    array_free(&runs);
    workload_free(&w);
    return error;
}
