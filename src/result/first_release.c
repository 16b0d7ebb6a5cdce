#include "result/first_release.h"

#include "pmu/counters.h"

/* The first pattern that matches a name counts. The list never grows, since later files save their meanings. */
static const column_spec meanings[] = {
    {"process", KEY_FILE_NAME},
    {"waker_process", KEY_FILE_NAME},
    {"module", KEY_FILE_NAME},
    {"file", KEY_FILE_NAME},
    {"origin", KEY_TEXT, .flags = COLUMN_ALTERNATIVES},
    {"pid", KEY_ID},
    {"tid", KEY_ID},
    {"waker_?id", KEY_ID},
    {"counted_time_s", COST_SECONDS, .flags = COLUMN_SUPPORTING},
    {"runs", FACT_COUNT},
    {"*spread_pct", FORMULA_PERCENT, .flags = COLUMN_SUPPORTING},
    {"*.coverage_pct", FORMULA_PERCENT, .flags = COLUMN_SUPPORTING},
    {"*.scaled", COST_COUNT, .flags = COLUMN_SUPPORTING},
    {"*time_ns.per_op", WEIGHTED_MEAN("ns", "operations")},
    {"*.per_op", WEIGHTED_MEAN(NULL, "operations")},
    {"wakeup_pct", WEIGHTED_MEAN("%", "switches")},
    {"dpc_pct", WEIGHTED_MEAN("%", "wakeups")},
    {"mean_*_s", WEIGHTED_MEAN("s", "wakeups")},
    {"max_*_s", FACT_SECONDS, .merge = MERGE_MAXIMUM},
    {"*time_s", COST_SECONDS},
    {"*_per_s", COST_RATE},
    {"*.samples", COST_SAMPLES(NULL)},
    {"*.total", COST_SAMPLES(NULL), .overlaps = "module,function,line"},
    {"*.events", COST_COUNT},
    {"*wakeups", COST_COUNT},
    {"switches", COST_COUNT},
    {"calls", COST_COUNT},
    {"operations", COST_COUNT},
    {"ipc", FACT_REAL, .merge = MERGE_FORMULA, .better = BETTER_HIGHER},
    {"ghz", FACT_REAL, .merge = MERGE_FORMULA},
    {"*_pct", FORMULA_PERCENT},
    {"*_mpki", FACT_REAL, .merge = MERGE_FORMULA},
    {"*_percentage", FACT_REAL, .merge = MERGE_FORMULA},
    {"*_ratio", FACT_REAL, .merge = MERGE_FORMULA},
    {"*_s", FACT_SECONDS, .merge = MERGE_FORMULA},
};

static const char *const compared_tables[] = {"regions", "counters", "profile", "wakeups", NULL};
static const char *const text_keys[] = {"region", "role",     "thread", "waker_role", "waker_thread",
                                        "class",  "function", "pmu",    NULL};
static const char *const number_keys[] = {"cpu", "core", "cstate", "line", NULL};
static const char *const costs[] = {"cpi", "*miss*", "*mispred*", "*mpki*", "*stall*", "*ready*", "*.per_op", NULL};
static const char *const parts_of_source[] = {"*.samples", "*.total", "*.events", "*.per_op", NULL};

static bool matches_any(const char *name, const char *const *patterns) {
    while (*patterns && !text_matches_glob(name, *patterns))
        patterns++;
    return *patterns;
}

static column_spec meaning_of(const column *c) {
    unsigned kinds = 0;
    for (size_t row = 0; row < c->cells.count; row++)
        kinds |= 1u << c->cells.items[row].kind;
    cell_kind word = kinds & 1u << CELL_TEXT ? CELL_TEXT : kinds & 1u << CELL_BOOLEAN ? CELL_BOOLEAN : CELL_NULL;
    if (matches_any(c->name, text_keys) || matches_any(c->name, number_keys))
        return (column_spec){.type = matches_any(c->name, text_keys) ? CELL_TEXT : CELL_COUNT, .merge = MERGE_KEY};
    for (const column_spec *m = meanings; m < meanings + COUNT_OF(meanings); m++)
        if (text_matches_glob(c->name, m->name) && (!word || m->merge == MERGE_KEY))
            return *m;
    if (word)
        return (column_spec){.type = word};
    /* A script may have rewritten a counter's cells with a decimal point. */
    bool is_amount = !(kinds & 1u << CELL_REAL) || counter_synonyms(c->name).count;
    return is_amount ? (column_spec){COST_COUNT} : (column_spec){FACT_REAL, .merge = MERGE_FORMULA};
}

/* The name of the column that has the same source as `name` and this ending. NULL if there is none. */
static const char *sibling(table *t, const char *name, const char *ending) {
    size_t stem = matches_any(name, parts_of_source) ? (size_t)(strrchr(name, '.') - name) : strlen(name);
    size_t found = table_find_column(t, arena_printf(&t->memory, "%.*s%s", (int)stem, name, ending));
    return found == NO_COLUMN ? NULL : t->columns.items[found].name;
}

void first_release_infer(table *t) {
    for (size_t i = 0; i < t->columns.count; i++) {
        column *c = &t->columns.items[i];
        if (c->type != CELL_NULL || !matches_any(t->name, compared_tables))
            continue;
        column_spec m = meaning_of(c);
        c->flags |= m.flags;
        c->type = m.type;
        c->unit = m.unit;
        c->merge = c->flags & COLUMN_KEY && m.merge != MERGE_ID ? MERGE_KEY : m.merge;
        if (c->merge < MERGE_SUM || c->flags & COLUMN_SUPPORTING)
            continue;
        c->better = matches_any(c->name, costs) ? BETTER_LOWER : m.better;
        c->weight = m.weight;
        c->overlaps = m.overlaps;
        c->scaled = sibling(t, c->name, ".scaled");
        if (matches_any(c->name, parts_of_source) || text_equal(c->name, "cpu_time_s"))
            c->samples = sibling(t, strchr(c->name, '.') ? c->name : "Timer", ".samples");
        const char *spread_of_calls = sibling(t, c->name, ".per_op.spread_pct");
        c->spread = spread_of_calls ? spread_of_calls : sibling(t, c->name, ".spread_pct");
        c->repeats = !c->spread ? NULL : table_find_column(t, "calls") == NO_COLUMN ? "runs" : "calls";
    }
}
