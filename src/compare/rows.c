/* Matching rows across runs by name. Ids differ from run to run, so rows that differ only in them become one. */
#include "base/dict.h"
#include "base/number.h"
#include "compare/columns.h"
#include "compare/comparison.h"
#include "query/keys.h"
#include "query/selection.h"

static const char *const columns_of_key[KEY_COUNT] = {
    [KEY_PROCESS] = "process,role",
    [KEY_NAME] = "process",
    [KEY_THREAD] = "process,role,thread",
    [KEY_CPU] = "cpu",
    [KEY_CLASS] = "class",
    [KEY_MODULE] = "module",
    [KEY_FUNCTION] = "module,function",
    [KEY_LINE] = "module,function,file,line",
    [KEY_WAKER] = "waker_process,waker_role,waker_thread",
    [KEY_CSTATE] = "cstate",
    [KEY_CORE] = "pmu,core",
};

static const char *list_columns(comparison *c, unsigned bits) {
    buffer list = {0};
    for (size_t i = 0; i < NAME_COLUMN_COUNT; i++)
        if (bits >> i & 1)
            text_join(&list, ", ", name_columns[i]);
    const char *kept = arena_strdup(&c->memory, bits ? buffer_text(&list) : "nothing");
    buffer_free(&list);
    return kept ? kept : "";
}

/* A table by process lacks the column `role` if no process has one. */
static unsigned columns_known_to(const table *t) {
    return name_columns_of(t) | (table_find_column(t, "pid") != NO_COLUMN ? name_column_bits("role") : 0);
}

static etwperf_error *apply_by_option(comparison *c, unsigned *bits) {
    key_list keys;
    etwperf_error *error = keys_parse(options_list(c->options, "by"), NULL, KEY_BIT(KEY_COUNT) - 1, &keys);
    if (error)
        return error;
    unsigned wanted = 0, optional = name_column_bits("role,waker_role,waker_thread,origin,pmu,region");
    for (size_t i = 0; i < keys.count; i++)
        wanted |= name_column_bits(columns_of_key[keys.items[i]]);
    for (size_t i = 0; i < c->runs.count; i++) {
        const compared_run *run = &c->runs.items[i];
        unsigned lacking = wanted & ~optional & ~name_columns_of(run->given);
        if (run->input->is_saved && run->given->row_count && lacking)
            return error_new(ETWPERF_ERROR_NO_DATA, "%s: its rows have no %s; save it again with the same --by",
                             run->input->name, list_columns(c, lacking));
    }
    *bits &= wanted | name_column_bits("origin,region");
    return NULL;
}

static etwperf_error *choose_name_columns(comparison *c, unsigned *out) {
    unsigned in_any = 0, in_all = ~0u;
    const compared_run *first = NULL, *unlike = NULL;
    for (size_t i = 0; i < c->runs.count; i++) {
        const compared_run *run = &c->runs.items[i];
        if (!run->given->row_count)
            continue;
        first = first ? first : run;
        in_any |= name_columns_of(run->given);
        in_all &= columns_known_to(run->given);
        if (!unlike && in_any & ~in_all)
            unlike = run;
    }
    *out = in_any & in_all;
    if (options_have(c->options, "by"))
        return apply_by_option(c, out);
    if (!unlike)
        return NULL;
    const char *difference = arena_printf(&c->memory, "%s has rows by %s, but %s by %s", first->input->name,
                                          list_columns(c, name_columns_of(first->given)), unlike->input->name,
                                          list_columns(c, name_columns_of(unlike->given)));
    if (!difference)
        return error_no_memory();
    if (!*out)
        return error_new(ETWPERF_ERROR_NO_DATA, "%s, so no row can match", difference);
    warnings_add(&c->result->warnings, "keys_differ", "%s; they are compared by %s", difference, list_columns(c, *out));
    return NULL;
}

static bool is_process(const table *t, size_t row, const char *pattern) {
    cell name = table_get(t, row, table_find_column(t, "process"));
    cell pid = table_get(t, row, table_find_column(t, "pid"));
    return name.kind == CELL_TEXT &&
           selection_pattern_matches(pattern, name.text, pid.kind == CELL_COUNT ? pid.count : UINT64_MAX);
}

/* A trace's rows are chosen already. So are saved ones that do not say whose they are. */
static bool is_selected(const comparison *c, const compared_run *run, size_t row) {
    text_list patterns = options_list(c->options, "process");
    if (!patterns.count || !run->input->is_saved || options_have(c->options, "children") ||
        table_find_column(run->given, "process") == NO_COLUMN)
        return true;
    for (size_t i = 0; i < patterns.count; i++)
        if (is_process(run->given, row, patterns.items[i]))
            return true;
    return false;
}

/* WindowsPerf's app and driver report the same counts, so where rows do not tell them apart, only one is taken. */
static bool repeats_other_origin(const comparison *c, const table *given, size_t row) {
    size_t origin = table_find_column(given, "origin");
    cell first = table_get(given, 0, origin), own = table_get(given, row, origin);
    return first.kind == CELL_TEXT && own.kind == CELL_TEXT && !text_equal(first.text, own.text) &&
           table_find_column(&c->names, "origin") == NO_COLUMN;
}

static bool side_has_process(const comparison *c, side s, const char *pattern) {
    for (size_t i = 0; i < c->runs.count; i++) {
        const table *t = c->runs.items[i].given;
        if (c->runs.items[i].side != s)
            continue;
        if (t->row_count && table_find_column(t, "process") == NO_COLUMN)
            return true;
        for (size_t row = 0; row < t->row_count; row++)
            if (is_process(t, row, pattern))
                return true;
    }
    return false;
}

/* A pid is expected on one side only. */
static void find_unmatched_process(comparison *c) {
    text_list patterns = options_list(c->options, "process");
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        bool in_old = side_has_process(c, SIDE_OLD, pattern);
        bool in_new = side_has_process(c, SIDE_NEW, pattern);
        uint64_t pid;
        if (number_parse_u64(pattern, &pid) ? in_old || in_new : in_old && in_new)
            continue;
        c->unmatched_process = pattern;
        warnings_add(&c->result->warnings, "no_match", "no process matches '%s' on %s", pattern,
                     in_old   ? "the new side"
                     : in_new ? "the old side"
                              : "either side");
    }
}

/* Windows spells a file's name as it was typed, so its case can differ between runs. */
static void append_name_part(buffer *out, const char *column_name, cell part) {
    if (part.kind == CELL_TEXT && name_column_bits(column_name) & name_column_bits("process,waker_process,module,file"))
        text_append_lower(out, part.text);
    else if (part.kind == CELL_TEXT)
        buffer_append_text(out, part.text);
    else if (!isnan(cell_number(part)))
        number_append_real(out, cell_number(part));
    buffer_append_u8(out, 0);
}

static bool find_rows(comparison *c, compared_run *run, dict *rows, buffer *name) {
    size_t part_count = c->names.columns.count, columns[NAME_COLUMN_COUNT];
    for (size_t i = 0; i < part_count; i++)
        columns[i] = table_find_column(run->given, c->names.columns.items[i].name);
    run->row_of = arena_alloc_array(&c->memory, run->given->row_count + 1, sizeof *run->row_of);
    for (size_t row = 0; run->row_of && row < run->given->row_count; row++) {
        run->row_of[row] = NO_ROW;
        if (!is_selected(c, run, row) || repeats_other_origin(c, run->given, row))
            continue;
        cell parts[NAME_COLUMN_COUNT];
        buffer_truncate(name, 0);
        for (size_t i = 0; i < part_count; i++) {
            parts[i] = table_get(run->given, row, columns[i]);
            append_name_part(name, c->names.columns.items[i].name, parts[i]);
        }
        dict_entry *entry = dict_put(rows, buffer_text(name), name->size);
        if (!entry)
            return false;
        if (entry->index == c->names.row_count)
            table_append(&c->names, parts, part_count);
        run->row_of[row] = entry->index;
    }
    return run->row_of && !name->failed && !c->names.memory.failed;
}

static bool count_rows(comparison *c, compared_run *run) {
    run->rows_merged = arena_alloc_array(&c->memory, c->names.row_count + 1, sizeof *run->rows_merged);
    for (size_t i = 0; run->rows_merged && i < run->given->row_count; i++) {
        if (run->row_of[i] != NO_ROW) {
            run->rows_merged[run->row_of[i]]++;
            c->row_sides[run->row_of[i]] |= (uint8_t)(1 << run->side);
        }
    }
    return run->rows_merged;
}

etwperf_error *comparison_match_rows(comparison *c) {
    unsigned bits;
    etwperf_error *error = choose_name_columns(c, &bits);
    if (error)
        return error;
    for (size_t i = 0; i < NAME_COLUMN_COUNT; i++)
        if (bits >> i & 1)
            table_add_column(&c->names, name_columns[i], COLUMN_KEY | COLUMN_ID, 0);

    dict rows = {0};
    buffer scratch = {0};
    find_unmatched_process(c);
    bool ok = true;
    for (size_t i = 0; ok && i < c->runs.count; i++)
        ok = find_rows(c, &c->runs.items[i], &rows, &scratch);
    dict_free(&rows);
    buffer_free(&scratch);

    c->row_sides = arena_alloc(&c->memory, c->names.row_count + 1);
    ok = ok && c->row_sides;
    for (size_t i = 0; ok && i < c->runs.count; i++)
        ok = count_rows(c, &c->runs.items[i]);
    return ok ? NULL : error_no_memory();
}

const char *comparison_row_label(comparison *c, size_t row) {
    buffer label = {0};
    for (size_t i = 0; i < c->names.columns.count; i++) {
        cell part = table_get(&c->names, row, i);
        if (part.kind == CELL_TEXT && *part.text)
            text_join(&label, " ", part.text);
        if (part.kind == CELL_COUNT) {
            text_join(&label, " ", c->names.columns.items[i].name);
            buffer_printf(&label, " %llu", (unsigned long long)part.count);
        }
    }
    const char *kept = arena_strdup(&c->memory, label.size ? buffer_text(&label) : "the row without a name");
    buffer_free(&label);
    return kept ? kept : "";
}
