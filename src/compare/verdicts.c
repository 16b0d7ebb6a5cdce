/* The table `compare`: a verdict on each change, and the largest real ones first. */
#include "base/number.h"
#include "compare/comparison.h"

/* Even exact counts differ a little from run to run, and one run cannot say by how much. */
static const double min_change_of_one_count_pct = 1;

/* More noise than this could hide a change that anyone would want to know of. */
static const double max_noise_of_same_pct = 5;

typedef enum { VERDICT_WORSE, VERDICT_BETTER, VERDICT_UNCLEAR, VERDICT_SAME, VERDICT_COUNT } verdict;
static const char *const verdict_names[VERDICT_COUNT] = {"worse", "better", "unclear", "same"};

/* A change is minor if its row is small, or another column tells the same. */
typedef enum { RANK_FAILED, RANK_REAL, RANK_REAL_BUT_MINOR, RANK_UNCLEAR, RANK_SAME, RANK_MINOR } rank;

typedef struct {
    size_t row;
    size_t measure_index;
    verdict verdict;
    rank rank;
    double size; /* The size of the change, rounded so that equal ones tie. */
    double share_pct;
} entry;

static double noise_pct(const change *item) {
    return item->noise == 0 ? 0 : item->noise / fabs(item->value[SIDE_OLD]) * 100;
}

static bool is_real(const change *item) {
    double old = fabs(item->value[SIDE_OLD]), distance = fabs(item->value[SIDE_NEW] - item->value[SIDE_OLD]);
    if (item->failed)
        return true;
    if (isnan(item->noise))
        return distance > 0 && distance * 100 >= old * min_change_of_one_count_pct;
    return distance > item->noise + old * 1e-12;
}

static verdict verdict_of(const measure *m, const change *item) {
    double difference = item->value[SIDE_NEW] - item->value[SIDE_OLD];
    if (isnan(difference) || m->has_other_intervals)
        return VERDICT_UNCLEAR;
    if (!is_real(item))
        return noise_pct(item) > max_noise_of_same_pct ? VERDICT_UNCLEAR : VERDICT_SAME;
    if (!m->better || (m->has_hidden_noise && !item->failed))
        return VERDICT_UNCLEAR;
    return difference * m->better > 0 ? VERDICT_BETTER : VERDICT_WORSE;
}

/* The amounts that rest on one source's samples move together, so the last speaks for all. A total tells something of
 * its own only if the rows are code. */
static bool repeats_another(const comparison *c, size_t measure_index) {
    const column *own = &c->measure_names.columns.items[measure_index];
    for (size_t i = 0; i < c->names.columns.count; i++)
        if (list_names(own->overlaps, c->names.columns.items[i].name))
            return false;
    for (size_t i = measure_index + 1; own->samples && i < c->measures.count; i++) {
        const column *later = &c->measure_names.columns.items[i];
        if (later->merge == MERGE_SUM && later->samples && text_equal(later->samples, own->samples) && !later->overlaps)
            return true;
    }
    return own->overlaps != NULL;
}

static entry judge(const comparison *c, size_t row, size_t measure_index, bool is_repetition) {
    const change *item = change_at(c, row, measure_index);
    entry e = {row, measure_index, verdict_of(&c->measures.items[measure_index], item),
               .share_pct = fmax(item->share_pct, 0)};
    double pct = fabs(change_pct(item));
    e.size = e.verdict == VERDICT_SAME || isnan(pct) ? 0 : round((isinf(pct) ? 100 : pct) * 1e6);
    bool is_minor = is_repetition || !item->matters;
    if (e.verdict <= VERDICT_BETTER)
        e.rank = item->failed ? RANK_FAILED : is_minor ? RANK_REAL_BUT_MINOR : RANK_REAL;
    else
        e.rank = is_minor ? RANK_MINOR : e.verdict == VERDICT_SAME ? RANK_SAME : RANK_UNCLEAR;
    return e;
}

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if (a->rank != b->rank)
        return ORDER_OF(a->rank, b->rank);
    if (a->size != b->size)
        return ORDER_OF(b->size, a->size);
    if (a->verdict != b->verdict)
        return ORDER_OF(a->verdict, b->verdict);
    if (a->share_pct != b->share_pct)
        return ORDER_OF(b->share_pct, a->share_pct);
    return a->row != b->row ? ORDER_OF(a->row, b->row) : ORDER_OF(a->measure_index, b->measure_index);
}

static const char *headline(const comparison *c, const entry *entries, size_t count, gate_outcome outcome) {
    static const char *const openings[] = {[GATE_PASSED] = "The gate passed. ",
                                           [GATE_NOT_MEASURED] = "The gate could not be measured. ",
                                           [GATE_FAILED] = "The gate failed. "};
    size_t counts[VERDICT_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        counts[entries[i].verdict]++;
    return arena_printf(&c->result->memory, "%s%s worse, %s better, %s unclear, %s the same",
                        c->asked.limits.count ? openings[outcome] : "", number_grouped(counts[VERDICT_WORSE]).text,
                        number_grouped(counts[VERDICT_BETTER]).text, number_grouped(counts[VERDICT_UNCLEAR]).text,
                        number_grouped(counts[VERDICT_SAME]).text);
}

static cell value_cell(double value) {
    return value >= 0 && value < 1e19 && value == floor(value) ? cell_count((uint64_t)value) : cell_real(value);
}

static bool has_noise(const comparison *c) {
    for (size_t i = 0; i < c->measures.count * c->names.row_count; i++)
        if (!isnan(c->changes[i].noise))
            return true;
    return false;
}

static void add_columns(const comparison *c, table *t) {
    bool all_matched = true;
    for (size_t row = 0; row < c->names.row_count; row++)
        all_matched &= c->row_sides[row] == ON_BOTH_SIDES;
    table_add_columns_of(t, &c->names);
    TABLE_COLUMN(t, "column", KEY_TEXT);
    TABLE_COLUMN(t, "old", FACT_REAL, .flags = COLUMN_MIXED, .drop_rank = 2);
    TABLE_COLUMN(t, "new", FACT_REAL, .flags = COLUMN_MIXED, .drop_rank = 2);
    TABLE_COLUMN(t, "change_pct", FORMULA_PERCENT, .flags = COLUMN_SIGNED);
    TABLE_COLUMN(t, "noise_pct", FORMULA_PERCENT, .flags = has_noise(c) ? 0 : COLUMN_NOT_IN_TEXT, .drop_rank = 1);
    TABLE_COLUMN(t, "verdict", FACT_TEXT);
    TABLE_COLUMN(t, "presence", FACT_TEXT, .flags = all_matched ? COLUMN_NOT_IN_TEXT : 0);
    TABLE_COLUMN(t, "share_pct", FORMULA_PERCENT, .flags = COLUMN_NOT_IN_TEXT);
    TABLE_COLUMN(t, "failed_limit", FACT_TEXT, .flags = COLUMN_NOT_IN_TEXT);
}

static void add_row(const comparison *c, const entry *e, table *t) {
    const change *item = change_at(c, e->row, e->measure_index);
    bool in_old = c->row_sides[e->row] >> SIDE_OLD & 1, in_new = c->row_sides[e->row] >> SIDE_NEW & 1;
    const cell cells[] = {
        cell_text(measure_name(c, e->measure_index)),          value_cell(in_old ? item->value[SIDE_OLD] : NAN),
        value_cell(in_new ? item->value[SIDE_NEW] : NAN),      cell_real(in_old && in_new ? change_pct(item) : NAN),
        cell_real(in_old && in_new ? noise_pct(item) : NAN),   cell_text(verdict_names[e->verdict]),
        cell_text(!in_old ? "new" : in_new ? "both" : "gone"), cell_real(item->share_pct),
        cell_text(item->failed ? item->failed->text : NULL),
    };
    size_t row = table_add_row(t), key_count = c->names.columns.count;
    for (size_t i = 0; i < key_count; i++)
        table_set(t, row, i, table_get(&c->names, e->row, i));
    table_set_cells(t, row, key_count, cells, COUNT_OF(cells));
}

static void add_notes(comparison *c) {
    bool has_hidden_noise = false;
    for (size_t i = 0; i < c->measures.count; i++)
        has_hidden_noise |= c->measures.items[i].has_hidden_noise;
    if (c->asked.by_share)
        result_note(c->result, "Counts and times are percentages of their run's total.");
    if (!has_noise(c))
        result_note(c->result, "With one run a side the noise is not known, and any change of 1%% or more counts. "
                               "Give repeated runs after --old and --new to measure it.");
    else if (has_hidden_noise)
        result_note(c->result, "Times vary more between runs than within one, so with one run a side a change in "
                               "time is unclear. Give repeated runs after --old and --new to judge it.");
}

etwperf_error *comparison_fill_table(comparison *c, gate_outcome outcome, table *t) {
    text_list wanted = c->asked.shown_columns;
    for (size_t i = 0; c->measures.count && i < wanted.count; i++) {
        size_t found = comparison_find_measure(c, wanted.items[i]);
        if (found == NO_COLUMN)
            return table_suggest_column(&c->measure_names, wanted.items[i],
                                        error_new(ETWPERF_ERROR_NO_DATA, "--column: no column '%s'", wanted.items[i]));
        c->measures.items[found].is_asked_for = true;
    }
    entry *entries = arena_alloc_array(&c->memory, c->measures.count * c->names.row_count + 1, sizeof *entries);
    if (!entries)
        return error_no_memory();
    size_t count = 0;
    for (size_t i = 0; i < c->measures.count; i++) {
        bool is_shown = !wanted.count || c->measures.items[i].is_asked_for;
        bool is_repetition = repeats_another(c, i);
        for (size_t row = 0; row < c->names.row_count; row++) {
            const change *item = change_at(c, row, i);
            if ((is_shown || item->failed) && !(isnan(item->value[SIDE_OLD]) && isnan(item->value[SIDE_NEW])))
                entries[count++] = judge(c, row, i, is_repetition);
        }
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    t->title = headline(c, entries, count, outcome);
    add_columns(c, t);
    if (count)
        add_notes(c);
    for (size_t i = 0; i < count; i++)
        add_row(c, &entries[i], t);
    return NULL;
}
