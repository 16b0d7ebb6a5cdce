/* Binding formulas to readings. */
#include "query/series/readings.h"

/* A stored metric is checked against at most this many ways to compute it. */
enum { MAX_BINDINGS = 16 };

void reading_set_free(reading_set *set) {
    for (size_t i = 0; i < set->readings.count; i++) {
        reading *r = &set->readings.items[i];
        array_free(&r->values.points);
        array_free(&r->scaled.points);
        array_free(&r->ticks_on.points);
        array_free(&r->ticks.points);
    }
    for (size_t i = 0; i < set->metrics.count; i++) {
        array_free(&set->metrics.items[i].bindings);
        array_free(&set->metrics.items[i].stored.points);
    }
    array_free(&set->readings);
    array_free(&set->metrics);
}

void formula_book_open(formula_book *book, text_list definitions) {
    for (size_t i = 0; i < definitions.count; i++) {
        user_metric user = {0};
        error_free(metric_parse(&book->memory, definitions.items[i], &user.name, &user.expression));
        user.formula = strchr(definitions.items[i], '=') + 1;
        if (user.expression)
            (void)array_push(&book->user, user);
    }
}

static bool can_be_bound(const user_metric *user) {
    size_t names = expression_names(user->expression).count;
    return names && names <= MAX_OPERANDS;
}

etwperf_error *formula_book_finish(formula_book *book, const char *known_names, warnings *w) {
    for (size_t i = 0; i < book->user.count; i++) {
        const user_metric *user = &book->user.items[i];
        if (!can_be_bound(user))
            return error_new(ETWPERF_ERROR_USAGE, "--metric %s: it must use from 1 to %d counts", user->name,
                             MAX_OPERANDS);
        if (user->names_a_count)
            return error_new(ETWPERF_ERROR_USAGE, "--metric %s: there is a count of that name already", user->name);
        if (!user->was_bound)
            return error_new(ETWPERF_ERROR_USAGE, "--metric %s: there is no count '%s'. There are %s", user->name,
                             user->missing ? user->missing : "", known_names);
    }
    buffer names = {0};
    for (size_t i = 0; i < dict_count(&book->ungrouped); i++)
        text_join(&names, ", ", dict_key(dict_at(&book->ungrouped, i)));
    if (names.size)
        warnings_add(w, "not_measured",
                     "left out, because their events were not counted at the same time: %s. Ask wperf for a metric "
                     "with -m, or group its events in braces; --metric gives an estimate",
                     buffer_text(&names));
    buffer_free(&names);
    if (book->used_scaled)
        warnings_add(w, "estimated",
                     "the events of a --metric were not counted at the same time, so it is only an estimate");
    return NULL;
}

void formula_book_free(formula_book *book) {
    dict_free(&book->parsed);
    dict_free(&book->ungrouped);
    array_free(&book->user);
    arena_free(&book->memory);
}

/* A binding without operands. Its expression is NULL if the formula cannot be parsed. */
static metric_binding parse_once(formula_book *book, const char *formula) {
    book->parsed.value_size = sizeof(const expression *);
    dict_entry *entry = dict_put(&book->parsed, formula, strlen(formula));
    if (!entry)
        return (metric_binding){0};
    const expression **parsed = (const expression **)dict_value(entry);
    if (!*parsed)
        error_free(expression_parse(&book->memory, dict_key(entry), parsed));
    return (metric_binding){.formula = dict_key(entry), .expression = *parsed};
}

/* Binds each name to its first reading in [from, to), of that note if it is not NULL. */
static bool bind_within(const reading_set *set, text_list names, size_t from, size_t to, const char *note,
                        metric_binding *binding) {
    for (size_t n = 0; n < names.count; n++) {
        size_t i = from;
        while (i < to && !(text_equal(set->readings.items[i].name, names.items[n]) &&
                           (!note || text_equal(set->readings.items[i].note, note))))
            i++;
        if (i == to)
            return false;
        binding->operands[n] = (uint32_t)i;
    }
    return true;
}

static bool bind_anywhere(const reading_set *set, text_list names, metric_binding *binding) {
    return bind_within(set, names, 0, set->readings.count, NULL, binding);
}

/* Takes a group that holds all the names. With `metric`, only the one that wperf counted for it. */
static bool bind_in_group(const reading_set *set, text_list names, const char *metric, metric_binding *binding) {
    for (size_t i = 0; i < set->readings.count; i++) {
        const reading *r = &set->readings.items[i];
        const char *comma = strchr(r->note, ',');
        bool fits = metric ? comma && text_equal(comma + 1, metric) : r->note[0] == 'g';
        if (fits && text_equal(r->name, names.items[0]) &&
            bind_within(set, names, 0, set->readings.count, r->note, binding))
            return true;
    }
    return false;
}

/* False unless the names were counted at the same time. */
static bool bind_together(const reading_set *set, text_list names, const char *metric, metric_binding *binding) {
    return bind_in_group(set, names, metric, binding) || bind_in_group(set, names, NULL, binding) ||
           (!set->is_multiplexed && bind_anywhere(set, names, binding));
}

static void add_binding(reading_metric *metric, const metric_binding *binding) {
    if (metric->bindings.count < MAX_BINDINGS)
        (void)array_push(&metric->bindings, *binding);
}

/* The CSV keeps no notes, but a group's events stand side by side. */
static void add_adjacent_bindings(const reading_set *set, reading_metric *metric, metric_binding binding) {
    text_list names = expression_names(binding.expression);
    for (size_t from = 0; from + names.count <= set->readings.count; from++)
        if (bind_within(set, names, from, from + names.count, NULL, &binding))
            add_binding(metric, &binding);
}

void readings_bind_stored(reading_set *set, formula_book *book, const char *pmu, const char *product,
                          reading_metric *metric) {
    bool is_known = telemetry_knows_product(product);
    for (const pmu_metric *m = pmu_metrics; m->name; m++) {
        if (!text_equal(m->name, metric->name) || !telemetry_fits_pmu(m, pmu) ||
            (is_known && m->product && !text_equal(m->product, product)))
            continue;
        metric->unit = metric->unit ? metric->unit : m->unit;
        metric_binding binding = parse_once(book, m->formula);
        if (!binding.expression)
            continue;
        text_list names = expression_names(binding.expression);
        metric->is_certain = is_known && bind_in_group(set, names, m->name, &binding);
        if (bind_together(set, names, m->name, &binding))
            add_binding(metric, &binding);
        if (!metric->is_certain)
            add_adjacent_bindings(set, metric, binding);
    }
    metric->has_formula = metric->bindings.count > 0;
}

/* A metric of the same name is replaced. */
static void add_metric(reading_set *set, const char *name, const char *unit, const metric_binding *binding) {
    reading_metric *metric = NULL;
    for (size_t i = 0; i < set->metrics.count; i++)
        metric = text_equal_nocase(set->metrics.items[i].name, name) ? &set->metrics.items[i] : metric;
    metric = metric ? metric : array_add(&set->metrics);
    if (!metric)
        return;
    metric->name = name;
    metric->unit = unit;
    metric->bindings.count = metric->stored.points.count = 0;
    add_binding(metric, binding);
}

/* The fixed counter counts what cpu_cycles does, and is always on. */
static bool bind_with_fixed_cycles(reading_set *set, text_list names, metric_binding *binding) {
    const char *others[MAX_OPERANDS];
    for (size_t i = 0; i < names.count; i++)
        others[i] = text_equal(names.items[i], "cpu_cycles") ? "cycle" : names.items[i];
    return !set->is_multiplexed && bind_anywhere(set, (text_list){others, names.count}, binding);
}

void readings_add_telemetry(reading_set *set, formula_book *book, const char *pmu) {
    for (const pmu_metric *m = pmu_metrics; m->name; m++) {
        /* A source without metrics does not name the processor either. */
        if (m->product || !telemetry_fits_pmu(m, pmu))
            continue;
        metric_binding binding = parse_once(book, m->formula);
        if (!binding.expression)
            continue;
        text_list names = expression_names(binding.expression);
        if (bind_together(set, names, m->name, &binding) || bind_with_fixed_cycles(set, names, &binding))
            add_metric(set, m->name, m->unit, &binding);
        else if (bind_anywhere(set, names, &binding))
            dict_put(&book->ungrouped, m->name, strlen(m->name));
    }
}

/* Names are looked up as in any table, so the readings stand as its columns. */
static table columns_of(const reading_set *set) {
    table t = {0};
    for (size_t i = 0; i < set->readings.count; i++)
        TABLE_COLUMN(&t, set->readings.items[i].name, COST_COUNT);
    return t;
}

static bool has_metric(const reading_set *set, const char *name) {
    for (size_t i = 0; i < set->metrics.count; i++)
        if (text_equal(set->metrics.items[i].name, name))
            return true;
    return false;
}

void readings_add_standard(reading_set *set, formula_book *book) {
    table columns = columns_of(set);
    for (const pmu_metric *m = pmu_metrics; m->name; m++) {
        size_t above = metric_find_column(&columns, m->above);
        size_t below = metric_find_column(&columns, m->below);
        if (above == NO_COLUMN || below == NO_COLUMN || has_metric(set, m->name))
            continue;
        metric_binding binding = parse_once(book, m->formula);
        binding.operands[0] = (uint32_t)above;
        binding.operands[1] = (uint32_t)below;
        if (binding.expression)
            add_metric(set, m->name, m->unit, &binding);
    }
    table_free(&columns);
}

static void add_user_metric(reading_set *set, formula_book *book, const table *columns, user_metric *user) {
    user->names_a_count |= table_find_column(columns, user->name) != NO_COLUMN;
    text_list typed = expression_names(user->expression);
    const char *found[MAX_OPERANDS] = {""};
    for (size_t i = 0; i < typed.count; i++) {
        size_t index = metric_find_operand(columns, typed.items[i]);
        if (index == NO_COLUMN) {
            user->missing = typed.items[i];
            return;
        }
        found[i] = set->readings.items[index].name;
    }
    text_list names = {found, typed.count};
    metric_binding binding = {.formula = user->formula, .expression = user->expression};
    binding.uses_scaled = !bind_together(set, names, user->name, &binding);
    if (binding.uses_scaled)
        bind_anywhere(set, names, &binding);
    book->used_scaled |= binding.uses_scaled;
    user->was_bound = true;
    add_metric(set, user->name, NULL, &binding);
}

void readings_add_user_metrics(reading_set *set, formula_book *book) {
    if (!book->user.count)
        return;
    table columns = columns_of(set);
    for (size_t i = 0; i < book->user.count; i++)
        if (can_be_bound(&book->user.items[i]))
            add_user_metric(set, book, &columns, &book->user.items[i]);
    table_free(&columns);
}
