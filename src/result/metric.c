#include "result/metric.h"

#include "pmu/counter_names.h"

const standard_metric standard_metrics[] = {
    {"ipc", "InstructionRetired", "TotalCycles", 1, 0},
    {"branch_miss_pct", "BranchMispredictions", "BranchInstructions", 100, 1},
    {"llc_miss_pct", "LLCMisses", "LLCReference", 100, 1},
    {"dcache_miss_pct", "DcacheMisses", "DcacheAccesses", 100, 1},
    {"icache_miss_pct", "IcacheMisses", "IcacheIssues", 100, 1},
    {"branch_mpki", "BranchMispredictions", "InstructionRetired", 1000, 2},
    {"cache_mpki", "CacheMisses", "InstructionRetired", 1000, 1},
    {"llc_mpki", "LLCMisses", "InstructionRetired", 1000, 1},
    {"dcache_mpki", "DcacheMisses", "InstructionRetired", 1000, 2},
    {"icache_mpki", "IcacheMisses", "InstructionRetired", 1000, 2},
    {"ghz", "TotalCycles", "counted_time_s", 1e-9, 4},
    {"ghz", "TotalCycles", "cpu_time_s", 1e-9, 4},
    {"ghz", "TotalCycles", "cpu_time_ns", 1, 4},
    {0},
};

etwperf_error *metric_parse(arena *memory, const char *definition, const char **name, const expression **out) {
    *out = NULL;
    const char *start = definition + strspn(definition, " ");
    size_t size = strcspn(start, "=");
    const char *formula = start[size] ? start + size + 1 : NULL;
    while (size && start[size - 1] == ' ')
        size--;
    if (!size || !formula)
        return error_new(ETWPERF_ERROR_USAGE,
                         "--metric needs NAME=EXPR, as in cpi=TotalCycles/InstructionRetired, not '%s'", definition);
    *name = arena_copy(memory, start, size);
    return *name ? error_wrap(expression_parse(memory, formula, out), "--metric %s", *name) : error_no_memory();
}

static size_t find_joined(const table *t, const char *stem, const char *ending) {
    for (size_t i = 0; i < t->columns.count; i++) {
        const char *name = t->columns.items[i].name;
        if (strlen(name) == strlen(stem) + strlen(ending) && text_starts_with_nocase(name, stem) &&
            text_ends_with_nocase(name, ending))
            return i;
    }
    return NO_COLUMN;
}

static size_t find_counter(const table *t, const char *stem, const char *ending) {
    size_t found = find_joined(t, stem, ending);
    found = found == NO_COLUMN && !*ending ? find_joined(t, stem, ".events") : found;
    return found == NO_COLUMN && !*ending ? find_joined(t, stem, ".total_events") : found;
}

size_t metric_find_column(const table *t, const char *name) {
    size_t found = table_find_column(t, name);
    found = found == NO_COLUMN ? find_counter(t, name, "") : found;
    char stem[64];
    size_t stem_size = strcspn(name, ".");
    if (found != NO_COLUMN || stem_size >= sizeof stem)
        return found;
    memcpy(stem, name, stem_size);
    stem[stem_size] = 0;
    text_list others = counter_synonyms(stem);
    for (size_t i = 0; found == NO_COLUMN && i < others.count; i++)
        found = find_counter(t, others.items[i], name + stem_size);
    return found;
}

static void set_metric(table *t, size_t row, size_t column_index, double number, bool is_rough) {
    cell value = cell_real(number);
    value.is_rough = is_rough && value.kind != CELL_NULL;
    table_set(t, row, column_index, value);
}

static etwperf_error *fill_column(table *t, const char *name, const expression *e, arena *scratch) {
    text_list names = expression_names(e);
    size_t *columns = arena_alloc_array(scratch, names.count + 1, sizeof *columns);
    double *values = arena_alloc_array(scratch, names.count + 1, sizeof *values);
    if (!columns || !values)
        return error_no_memory();
    for (size_t i = 0; i < names.count; i++) {
        columns[i] = metric_find_column(t, names.items[i]);
        if (columns[i] == NO_COLUMN)
            return table_suggest_column(
                t, names.items[i],
                error_new(ETWPERF_ERROR_USAGE, "--metric %s: there is no column '%s'", name, names.items[i]));
    }
    /* The user's own formula may take the place of one of ours. */
    size_t index = table_find_column(t, name);
    if (index != NO_COLUMN && !(t->columns.items[index].flags & COLUMN_METRIC))
        return error_new(ETWPERF_ERROR_USAGE, "--metric %s: there is a column of that name already", name);
    if (index != NO_COLUMN)
        t->columns.items[index].drop_rank = 0;
    else
        index = table_add_column(t, name, COLUMN_METRIC, 0);
    for (size_t row = 0; row < t->row_count; row++) {
        bool is_rough = false;
        for (size_t i = 0; i < names.count; i++) {
            cell input = table_get(t, row, columns[i]);
            values[i] = cell_number(input);
            is_rough |= input.is_rough;
        }
        set_metric(t, row, index, expression_evaluate(e, values), is_rough);
    }
    return NULL;
}

etwperf_error *metric_add_column(table *t, const char *definition) {
    arena scratch = {0};
    const char *name = NULL;
    const expression *e;
    etwperf_error *error = metric_parse(&scratch, definition, &name, &e);
    if (e)
        error = fill_column(t, name, e, &scratch);
    arena_free(&scratch);
    return error;
}

void metric_add_standard_columns(table *t) {
    for (const standard_metric *metric = standard_metrics; metric->name; metric++) {
        size_t above = metric_find_column(t, metric->above);
        size_t below = metric_find_column(t, metric->below);
        if (above == NO_COLUMN || below == NO_COLUMN || table_find_column(t, metric->name) != NO_COLUMN)
            continue;
        size_t index = table_add_column(t, metric->name, COLUMN_METRIC, metric->drop_rank);
        for (size_t row = 0; row < t->row_count; row++) {
            cell a = table_get(t, row, above);
            cell b = table_get(t, row, below);
            double divisor = cell_number(b);
            set_metric(t, row, index, divisor == 0 ? (double)NAN : metric->scale * cell_number(a) / divisor,
                       a.is_rough || b.is_rough);
        }
    }
}

static bool has_counter(text_list counters, const char *name) {
    text_list wanted = counter_synonyms(name);
    for (size_t i = 0; i < counters.count; i++)
        if (counter_synonyms(counters.items[i]).items == wanted.items)
            return true;
    return false;
}

bool metric_allows_ipc(text_list counters) {
    return has_counter(counters, "TotalCycles") && has_counter(counters, "InstructionRetired");
}
