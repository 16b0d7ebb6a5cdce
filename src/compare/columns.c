#include "compare/columns.h"

#include "pmu/counter_names.h"

#include <stdio.h>

enum { MAX_NAME_SIZE = 256 };

const char *const name_columns[NAME_COLUMN_COUNT] = {
    "region", "origin", "process", "role",   "thread", "waker_process", "waker_role", "waker_thread", "class",
    "cpu",    "pmu",    "core",    "cstate", "module", "function",      "file",       "line",
};

/* The first that matches counts. */
static const struct {
    const char *pattern;
    rule_by_name rule;
    const char *weight;
} merge_rules[] = {
    {"pid", BY_NAME_NOT_COMPARED, NULL},
    {"tid", BY_NAME_NOT_COMPARED, NULL},
    {"waker_?id", BY_NAME_NOT_COMPARED, NULL},
    {"counted_time_s", BY_NAME_NOT_COMPARED, NULL},
    {"runs", BY_NAME_NOT_COMPARED, NULL},
    {"*spread_pct", BY_NAME_NOT_COMPARED, NULL},
    {"*.scaled", BY_NAME_NOT_COMPARED, NULL},
    {"*.coverage_pct", BY_NAME_NOT_COMPARED, NULL},
    {"*.per_op", BY_NAME_MEAN, "operations"},
    {"wakeup_pct", BY_NAME_MEAN, "switches"},
    {"dpc_pct", BY_NAME_MEAN, "wakeups"},
    {"mean_*_s", BY_NAME_MEAN, "wakeups"},
    {"max_*_s", BY_NAME_MAXIMUM, NULL},
    {"*time_s", BY_NAME_SUM, NULL},
    {"*_per_s", BY_NAME_SUM, NULL},
    {"*.events", BY_NAME_SUM, NULL},
    {"*.samples", BY_NAME_SUM, NULL},
    {"*.total", BY_NAME_SUM, NULL},
    {"*wakeups", BY_NAME_SUM, NULL},
    {"switches", BY_NAME_SUM, NULL},
    {"calls", BY_NAME_SUM, NULL},
    {"operations", BY_NAME_SUM, NULL},
    {"ipc", BY_NAME_UNKNOWN, NULL},
    {"ghz", BY_NAME_UNKNOWN, NULL},
    {"*_pct", BY_NAME_UNKNOWN, NULL},
    {"*_mpki", BY_NAME_UNKNOWN, NULL},
    {"*_percentage", BY_NAME_UNKNOWN, NULL},
    {"*_ratio", BY_NAME_UNKNOWN, NULL},
    {"*_s", BY_NAME_UNKNOWN, NULL},
};

static const char *const worse_when_higher[] = {"cpi",     "*miss*",  "*mispred*", "*mpki*",
                                                "*stall*", "*ready*", "*.per_op"};

static const char *const suffixes[] = {".samples", ".total", ".events", ".per_op"};

unsigned name_column_bits(const char *names) {
    unsigned bits = 0;
    while (*names) {
        size_t length = strcspn(names, ",");
        for (size_t i = 0; i < NAME_COLUMN_COUNT; i++)
            if (strlen(name_columns[i]) == length && text_starts_with(names, name_columns[i]))
                bits |= 1u << i;
        names += length + (names[length] == ',');
    }
    return bits;
}

unsigned name_columns_of(const table *t) {
    unsigned bits = 0;
    for (size_t i = 0; i < NAME_COLUMN_COUNT; i++)
        if (table_find_column(t, name_columns[i]) != NO_COLUMN)
            bits |= 1u << i;
    return bits;
}

static bool has_cell_of_kind(const column *c, cell_kind kind) {
    for (size_t row = 0; row < c->cells.count; row++)
        if (c->cells.items[row].kind == kind)
            return true;
    return false;
}

column_merging column_merging_of(const table *t, size_t column_index) {
    const column *c = &t->columns.items[column_index];
    if (name_column_bits(c->name) || has_cell_of_kind(c, CELL_TEXT) || has_cell_of_kind(c, CELL_BOOLEAN))
        return (column_merging){BY_NAME_NOT_COMPARED, NO_COLUMN};
    for (size_t i = 0; i < COUNT_OF(merge_rules); i++) {
        const char *weight = merge_rules[i].weight;
        if (text_matches_glob(c->name, merge_rules[i].pattern))
            return (column_merging){merge_rules[i].rule, weight ? table_find_column(t, weight) : NO_COLUMN};
    }
    bool is_amount = !has_cell_of_kind(c, CELL_REAL) || counter_synonyms(c->name).count;
    return (column_merging){is_amount ? BY_NAME_SUM : BY_NAME_UNKNOWN, NO_COLUMN};
}

int column_direction(const char *name, bool is_amount) {
    if (text_equal_nocase(name, "ipc"))
        return 1;
    for (size_t i = 0; i < COUNT_OF(worse_when_higher); i++)
        if (text_matches_glob(name, worse_when_higher[i]))
            return -1;
    return is_amount ? -1 : 0;
}

size_t column_stem_length(const char *name) {
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_ends_with_nocase(name, suffixes[i]))
            return strlen(name) - strlen(suffixes[i]);
    return strlen(name);
}

static size_t find_joined(const table *t, const char *stem, size_t stem_length, const char *suffix) {
    char name[MAX_NAME_SIZE];
    int length = snprintf(name, sizeof name, "%.*s%s", (int)stem_length, stem, suffix);
    return length >= 0 && length < MAX_NAME_SIZE ? table_find_column(t, name) : NO_COLUMN;
}

size_t column_sibling(const table *t, const char *name, const char *suffix) {
    return find_joined(t, name, column_stem_length(name), suffix);
}

size_t column_samples_of(const table *t, const char *name) {
    if (text_equal(name, "cpu_time_s"))
        return table_find_column(t, "Timer.samples");
    return name[column_stem_length(name)] ? column_sibling(t, name, ".samples") : NO_COLUMN;
}

size_t column_find_by_any_name(const table *t, const char *name) {
    size_t found = table_find_column(t, name);
    size_t stem_length = column_stem_length(name);
    if (found != NO_COLUMN || stem_length >= MAX_NAME_SIZE)
        return found;
    char stem[MAX_NAME_SIZE] = {0};
    memcpy(stem, name, stem_length);
    text_list synonyms = counter_synonyms(stem);
    for (size_t i = 0; found == NO_COLUMN && i < synonyms.count; i++)
        found = find_joined(t, synonyms.items[i], strlen(synonyms.items[i]), name + stem_length);
    return found;
}
