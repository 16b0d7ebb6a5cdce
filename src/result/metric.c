#include "result/metric.h"

#include "pmu/counters.h"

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

/* A counter without an ending also stands for its column of estimated events, as `profile` names that. */
static size_t find_counter(const table *t, const char *stem, const char *ending) {
    static const char *const implied[] = {"", ".events", ".total_events"};
    for (size_t k = 0; k < (*ending ? 1 : COUNT_OF(implied)); k++) {
        for (size_t i = 0; i < t->columns.count; i++) {
            const char *name = t->columns.items[i].name;
            if (strlen(name) >= strlen(stem) && text_starts_with_nocase(name, stem) &&
                text_equal_nocase(name + strlen(stem), *ending ? ending : implied[k]))
                return i;
        }
    }
    return NO_COLUMN;
}

static size_t find_column(const table *t, const char *name, bool with_substitute) {
    size_t found = table_find_column(t, name);
    found = found == NO_COLUMN ? find_counter(t, name, "") : found;
    char stem[64] = {0};
    size_t stem_size = strcspn(name, ".");
    memcpy(stem, name, MIN_OF(stem_size, sizeof stem - 1));
    const char *room[MAX_COUNTER_NAMES];
    text_list others = counter_names(stem, with_substitute, room);
    for (size_t i = 0; found == NO_COLUMN && i < others.count; i++)
        found = find_counter(t, others.items[i], name + stem_size);
    return found;
}

size_t metric_find_column(const table *t, const char *name) {
    return name ? find_column(t, name, false) : NO_COLUMN;
}

size_t metric_find_operand(const table *t, const char *name) {
    return find_column(t, name, true);
}

/* Writes `e` in the names that its columns have in `t`. A computed column is spelt out, because a later --metric may
 * give its name another meaning. NULL if that makes the formula too long to parse. */
static const char *formula_in_columns(const table *t, const expression *e, const size_t *columns, arena *scratch) {
    size_t count = expression_names(e).count;
    const char **operands = arena_alloc_array(scratch, count + 1, sizeof *operands);
    for (size_t i = 0; operands && i < count; i++) {
        const column *c = &t->columns.items[columns[i]];
        operands[i] = c->formula ? arena_printf(scratch, "(%s)", c->formula) : expression_quote(scratch, c->name);
    }
    const char *formula = operands ? expression_substitute(scratch, e, operands) : NULL;
    return expression_if_valid(scratch, formula) ? formula : NULL;
}

/* `columns` has the column of each name in `e`. */
static void fill_cells(table *t, size_t index, const expression *e, const size_t *columns, bool only_nulls) {
    size_t count = expression_names(e).count;
    double *values = memory_zeroed(count + 1, sizeof *values);
    for (size_t row = 0; values && row < t->row_count; row++) {
        if (only_nulls && table_get(t, row, index).kind != CELL_NULL)
            continue;
        bool is_rough = false;
        for (size_t i = 0; i < count; i++) {
            cell input = table_get(t, row, columns[i]);
            values[i] = cell_number(input);
            is_rough |= input.is_rough;
        }
        cell value = cell_real(expression_evaluate(e, values));
        value.is_rough = is_rough && value.kind != CELL_NULL;
        table_set(t, row, index, value);
    }
    free(values);
}

static void fill_formula(table *t, size_t index, const expression *e, arena *scratch) {
    text_list names = expression_names(e);
    size_t *columns = arena_alloc_array(scratch, names.count + 1, sizeof *columns);
    for (size_t i = 0; columns && i < names.count; i++) {
        columns[i] = metric_find_column(t, names.items[i]);
        if (columns[i] == NO_COLUMN || t->columns.items[columns[i]].formula)
            return;
    }
    if (columns)
        fill_cells(t, index, e, columns, true);
}

void table_fill_formulas(table *t) {
    arena scratch = {0};
    for (size_t i = 0; i < t->columns.count; i++) {
        const expression *e = expression_if_valid(&scratch, t->columns.items[i].formula);
        if (e && t->columns.items[i].merge == MERGE_FORMULA)
            fill_formula(t, i, e, &scratch);
    }
    arena_free(&scratch);
}

static etwperf_error *fill_column(table *t, column_spec spec, const expression *e, arena *scratch) {
    text_list names = expression_names(e);
    size_t *columns = arena_alloc_array(scratch, names.count + 1, sizeof *columns);
    if (!columns)
        return error_no_memory();
    for (size_t i = 0; i < names.count; i++) {
        columns[i] = metric_find_operand(t, names.items[i]);
        if (columns[i] == NO_COLUMN)
            return table_suggest_column(
                t, names.items[i],
                error_new(ETWPERF_ERROR_USAGE, "--metric %s: there is no column '%s'", spec.name, names.items[i]));
    }
    spec.formula = formula_in_columns(t, e, columns, scratch);
    /* The user's own formula may take the place of one of ours. */
    size_t index = table_find_column(t, spec.name);
    if (index == NO_COLUMN) {
        index = table_declare_column(t, &spec);
    } else if (t->columns.items[index].flags & COLUMN_METRIC) {
        column *replaced = &t->columns.items[index];
        replaced->drop_rank = 0;
        replaced->merge = MERGE_FORMULA;
        replaced->formula = spec.formula ? arena_strdup(&t->memory, spec.formula) : NULL;
    } else {
        return error_new(ETWPERF_ERROR_USAGE, "--metric %s: there is a column of that name already", spec.name);
    }
    fill_cells(t, index, e, columns, false);
    return NULL;
}

/* A user's metric has only its name to tell its unit and which way is better. */
static column_spec meaning_of_name(const char *name) {
    static const char *const units[][2] = {
        {"*_pct", "%"}, {"*_per_s", "/s"}, {"*_s", "s"}, {"*_ns", "ns"}, {"*mpki", "MPKI"}};
    static const char *const costs[] = {"cpi", "*miss*", "*mispred*", "*mpki*", "*stall*", "*ready*", "*.per_op"};
    column_spec spec = {name, FACT_REAL, .merge = MERGE_FORMULA,
                        .better = text_equal_nocase(name, "ipc") ? BETTER_HIGHER : BETTER_NEITHER};
    for (size_t i = 0; !spec.unit && i < COUNT_OF(units); i++)
        spec.unit = text_matches_glob(name, units[i][0]) ? units[i][1] : NULL;
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        spec.better = text_matches_glob(name, costs[i]) ? BETTER_LOWER : spec.better;
    return spec;
}

/* A column's unit is a symbol, and a plain ratio has none. */
static column_spec meaning_of_metric(const pmu_metric *m) {
    const char *unit = text_equal(m->unit, "percent") ? "%" : text_starts_with(m->unit, "per ") ? NULL : m->unit;
    return (column_spec){m->name,      .drop_rank = m->drop_rank, FACT_REAL,
                         .unit = unit, .merge = MERGE_FORMULA,    .better = (better_direction)m->better};
}

column_spec metric_column_named(const char *name) {
    const pmu_metric *m = pmu_metrics;
    while (m->name && !text_equal(m->name, name))
        m++;
    return m->name ? meaning_of_metric(m) : meaning_of_name(name);
}

etwperf_error *metric_add_column(table *t, const char *definition) {
    arena scratch = {0};
    const char *name = NULL;
    const expression *e;
    etwperf_error *error = metric_parse(&scratch, definition, &name, &e);
    if (e)
        error = fill_column(t, meaning_of_name(name), e, &scratch);
    arena_free(&scratch);
    return error;
}

void metric_add_standard_columns(table *t) {
    arena scratch = {0};
    for (const pmu_metric *m = pmu_metrics; m->name; m++) {
        if (metric_find_column(t, m->above) == NO_COLUMN || metric_find_column(t, m->below) == NO_COLUMN ||
            table_find_column(t, m->name) != NO_COLUMN)
            continue;
        const expression *e = expression_if_valid(&scratch, m->formula);
        error_free(e ? fill_column(t, meaning_of_metric(m), e, &scratch) : NULL);
    }
    arena_free(&scratch);
}

bool metric_allows_ipc(text_list counters) {
    return counter_find_name(counters, "cycles") < counters.count &&
           counter_find_name(counters, "instructions") < counters.count;
}
