/* The tables and warnings of finished regions. */
#include "base/number.h"
#include "measure/regions/region_set.h"
#include "result/metric.h"

#define LARGE_OVERHEAD_SHARE 0.1
#define LARGEST_COUNT 1e19
#define ROUNDING_NOISE_PCT 1e-10

enum { FIRST_REGION = EMPTY_REGION + 1 };

static bool is_partial(const region_tally *t, size_t measure) {
    return t->measures[measure].coverage < (double)t->calls;
}

/* Calls in which a counter got no turn are taken to be like the others. */
static cell total_of(const region_plan *plan, const region_tally *t, size_t measure) {
    const measure_tally *m = &t->measures[measure];
    if (!m->calls)
        return cell_null();
    double factor = m->operations ? (double)t->operations / (double)m->operations : (double)t->calls / (double)m->calls;
    cell total =
        cell_count(m->calls == t->calls ? m->sum : (uint64_t)fmin(round((double)m->sum * factor), LARGEST_COUNT));
    total.is_rough = plan->is_rough[measure] || is_partial(t, measure);
    return total;
}

static cell per_operation(const region_plan *plan, const region_tally *t, size_t measure) {
    const measure_tally *m = &t->measures[measure];
    cell rate = m->operations ? cell_real((double)m->sum / (double)m->operations) : cell_null();
    rate.is_rough = rate.kind != CELL_NULL && total_of(plan, t, measure).is_rough;
    return rate;
}

/* The sample's standard deviation over the mean. */
static cell spread_of(const region_plan *plan, const region_tally *t, size_t measure) {
    (void)plan;
    const measure_tally *m = &t->measures[measure];
    if (m->rates < 2 || m->mean <= 0)
        return cell_null();
    double spread_pct = 100 * sqrt(fmax(m->squares, 0) / (m->rates - 1)) / m->mean;
    return cell_real(spread_pct < ROUNDING_NOISE_PCT ? 0 : spread_pct);
}

static cell coverage_of(const region_plan *plan, const region_tally *t, size_t measure) {
    (void)plan;
    return t->calls ? cell_real(100 * t->measures[measure].coverage / (double)t->calls) : cell_null();
}

typedef cell cell_maker(const region_plan *plan, const region_tally *t, size_t measure);

static void add_column(const region_findings *f, table *t, size_t measure, cell_maker *make, column_spec spec) {
    size_t at = spec.name ? table_declare_column(t, &spec) : NO_COLUMN;
    for (size_t i = FIRST_REGION; i < f->tallies->count; i++)
        table_set(t, i - FIRST_REGION, at, make(f->plan, &f->tallies->items[i], measure));
}

/* The part of all calls in which a measure was counted. NAN without calls. */
static double overall_coverage(const region_findings *f, size_t measure) {
    double covered = 0;
    double calls = 0;
    for (size_t i = FIRST_REGION; i < f->tallies->count; i++) {
        covered += f->tallies->items[i].measures[measure].coverage;
        calls += (double)f->tallies->items[i].calls;
    }
    return calls > 0 ? covered / calls : NAN;
}

static void add_measure(const region_findings *f, size_t measure, table *t, warnings *w) {
    const char *name = f->plan->names[measure];
    unsigned rank = measure == MEASURE_TIME ? 0 : measure == MEASURE_CPU_TIME ? 6 : 3;
    const char *unit = measure == MEASURE_TIME || measure == MEASURE_CPU_TIME ? "ns" : NULL;
    const char *spread = arena_printf(&t->memory, "%s.per_op.spread_pct", name);
    add_column(f, t, measure, total_of,
               (column_spec){name, COLUMN_NOT_IN_TEXT, COST_COUNT, .unit = unit, .spread = spread, .repeats = "calls"});
    add_column(f, t, measure, per_operation,
               (column_spec){arena_printf(&t->memory, "%s.per_op", name),
                             COLUMN_MIXED | (measure == MEASURE_SWITCHES ? COLUMN_NOT_IN_TEXT : 0), rank,
                             WEIGHTED_MEAN(unit, "operations"), .better = BETTER_LOWER, .spread = spread,
                             .repeats = "calls"});
    add_column(f, t, measure, spread_of,
               (column_spec){spread, COLUMN_SUPPORTING | (measure == MEASURE_TIME ? 0 : COLUMN_NOT_IN_TEXT), 5,
                             FORMULA_PERCENT});
    double coverage = overall_coverage(f, measure);
    if (!f->plan->is_counted[measure] || !(coverage < 1))
        return;
    add_column(f, t, measure, coverage_of,
               (column_spec){arena_printf(&t->memory, "%s.coverage_pct", name), COLUMN_SUPPORTING | COLUMN_NOT_IN_TEXT,
                             WEIGHTED_MEAN("%", "calls")});
    if (coverage > 0)
        warnings_add(w, "multiplexed",
                     "%s was counted in %s of the calls' time, and is scaled up; for exact counts ask for fewer "
                     "counters, and stay on one kind of core",
                     name, number_share(coverage, 1).text);
    else
        warnings_add(w, "counter_busy", "no counter was free for %s, so it is not counted; ask for fewer", name);
}

static void add_regions(const region_findings *f, result *out) {
    table *t = result_add_table(out, "regions", TABLE_ALL_ROWS);
    TABLE_COLUMN(t, "region", KEY_TEXT);
    TABLE_COLUMN(t, "calls", COST_COUNT, .drop_rank = 4);
    TABLE_COLUMN(t, "operations", COST_COUNT, .drop_rank = 4);
    TABLE_COLUMN(t, "calls_left_out", COST_COUNT, .flags = COLUMN_NOT_IN_TEXT);
    for (size_t i = FIRST_REGION; i < f->tallies->count; i++) {
        const region_tally *tally = &f->tallies->items[i];
        const char *name = dict_key(dict_at(f->names, i));
        TABLE_APPEND(t, cell_text(name), cell_count(tally->calls), cell_count(tally->operations),
                     cell_count(tally->calls_left_out));
        if (tally->calls_left_out)
            warnings_add(&out->warnings, "calls_left_out", "'%s': %s of %s left out for lack of a record", name,
                         number_grouped(tally->calls_left_out).text,
                         number_of(tally->calls + tally->calls_left_out, "call", NULL).text);
    }
    for (size_t measure = 0; measure < f->plan->count; measure++)
        add_measure(f, measure, t, &out->warnings);
    metric_add_standard_columns(t);
    table_hide_null_columns(t);
    /* The counts took a run to get, so a formula that names no column must not cost them. */
    text_list metrics = options_list(&f->plan->options, "metric");
    for (size_t i = 0; i < metrics.count; i++)
        problems_add_error(&out->warnings, "bad_value", metric_add_column(t, metrics.items[i]));
}

/* The least of the empty calls is taken, since an interruption can only add. */
static void warn_of_overhead(const region_findings *f, warnings *w) {
    const region_tally *empty = &f->tallies->items[EMPTY_REGION];
    for (size_t i = FIRST_REGION; i < f->tallies->count; i++) {
        for (size_t measure = 0; measure < f->plan->count; measure++) {
            const measure_tally *m = &f->tallies->items[i].measures[measure];
            double overhead = (double)empty->measures[measure].least * (double)m->calls;
            if (measure == MEASURE_CPU_TIME || !m->sum || overhead <= LARGE_OVERHEAD_SHARE * (double)m->sum)
                continue;
            warnings_add(w, "overhead_large", "'%s': measuring is about %s of its %s; put more operations in a call",
                         (const char *)dict_key(dict_at(f->names, i)),
                         number_share(fmin(overhead, (double)m->sum), (double)m->sum).text, f->plan->names[measure]);
            break;
        }
    }
}

static void add_overhead(const region_findings *f, result *out) {
    const region_tally *empty = &f->tallies->items[EMPTY_REGION];
    table *t = result_add_table(out, "overhead", TABLE_NOT_IN_TEXT | TABLE_ALL_ROWS);
    TABLE_COLUMN(t, "name", KEY_TEXT);
    TABLE_COLUMN(t, "least", FACT_COUNT);
    TABLE_COLUMN(t, "mean", FACT_REAL, .flags = COLUMN_MIXED);
    buffer costs = {0};
    for (size_t measure = 0; measure < f->plan->count; measure++) {
        const measure_tally *m = &empty->measures[measure];
        TABLE_APPEND(t, cell_text(f->plan->names[measure]), m->calls ? cell_count(m->least) : cell_null(),
                     per_operation(f->plan, empty, measure));
        if (m->calls && (measure == MEASURE_TIME || (measure >= FIRST_COUNTER && m->least)))
            buffer_printf(&costs, "%s%s %s", costs.size ? ", " : "", number_grouped(m->least).text,
                          measure == MEASURE_TIME ? "ns" : f->plan->names[measure]);
    }
    if (costs.size)
        result_note(out, "An empty region measures at least %s. That is in every call, and is not taken off.",
                    buffer_text(&costs));
    buffer_free(&costs);
    warn_of_overhead(f, &out->warnings);
}

static void add_run(const region_findings *f, result *out) {
    const region_plan *plan = f->plan;
    os_machine machine;
    plan->host->describe_machine(&machine);
    table *t = result_add_table(out, "run", TABLE_AS_LIST | TABLE_NOT_IN_TEXT);
    table_add_columns(t, run_columns, COUNT_OF(run_columns));
    TABLE_APPEND(t, cell_text_if_any(machine.processor), cell_count(machine.cpu_count), cell_real(f->duration_s),
                 cell_count(plan->events_lost), cell_count(plan->buffers_lost),
                 cell_text(f->method ? f->method : "clock"),
                 f->method ? cell_boolean(!plan->is_user_only) : cell_null());
    if (f->method)
        result_note(out, "Counted by %s, in %s.", f->method,
                    plan->is_user_only ? "user mode only" : "user and kernel mode");
}

result *region_report(const region_findings *findings) {
    result *r = result_create("regions");
    if (!r)
        return NULL;
    warnings_copy(&r->warnings, &findings->plan->warnings);
    add_regions(findings, r);
    add_overhead(findings, r);
    add_run(findings, r);
    return r;
}
