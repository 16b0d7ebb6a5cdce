/* Matching rows across runs by name. Ids differ from run to run, so rows that differ only in them become one. */
#include "base/number.h"
#include "compare/comparison.h"
#include "query/keys.h"
#include "query/selection.h"

/* The columns that a key of --by gives, if not just the one of its own name. A table may lack the further ones. */
static const struct {
    const char *needed, *further;
} columns_of_key[KEY_COUNT] = {
    [KEY_PROCESS] = {"process", "role"},
    [KEY_NAME] = {"process"},
    [KEY_THREAD] = {"process,thread", "role"},
    [KEY_FUNCTION] = {"module,function"},
    [KEY_LINE] = {"module,function,file,line"},
    [KEY_ADDRESS] = {"module,function,address"},
    [KEY_EVENT] = {"provider,name"},
    [KEY_FIELD] = {""},
    [KEY_WAKER] = {"waker_process", "waker_role,waker_thread"},
    [KEY_CORE] = {"core", "pmu"},
};

/* These are shown in this order, however the sides were grouped. Other keys follow them. */
static const char usual_order[] = "region,origin,process,role,thread,waker_process,waker_role,waker_thread,class,cpu,"
                                  "pmu,core,cstate,module,function,file,line";

bool list_names(const char *list, const char *name) {
    for (size_t length; list && *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && text_starts_with(list, name))
            return true;
    }
    return false;
}

static bool has_key(const table *t, const char *name) {
    size_t index = table_find_column(t, name);
    return index != NO_COLUMN && t->columns.items[index].merge == MERGE_KEY;
}

/* Gives `keys` the key columns of all runs that have rows. */
static void gather_keys(comparison *c, table *keys) {
    text_list usual = text_split(&c->memory, usual_order, ',');
    for (size_t place = 0; place <= usual.count; place++) {
        for (size_t i = 0; i < c->runs.count; i++) {
            const table *t = c->runs.items[i].given;
            for (size_t k = 0; t->row_count && k < t->columns.count; k++) {
                const column *key = &t->columns.items[k];
                if (key->merge == MERGE_KEY && (place == usual.count || text_equal(key->name, usual.items[place])) &&
                    !has_key(keys, key->name))
                    TABLE_COLUMN(keys, key->name, key->flags & (COLUMN_ANY_CASE | COLUMN_ALTERNATIVES),
                                 .type = key->type, .unit = key->unit, .merge = MERGE_KEY);
            }
        }
    }
}

/* Lists those of `keys` that `t` has. */
static const char *list_keys(comparison *c, const table *keys, const table *t) {
    buffer list = {0};
    for (size_t i = 0; i < keys->columns.count; i++)
        if (has_key(t, keys->columns.items[i].name))
            text_join(&list, ", ", keys->columns.items[i].name);
    const char *kept = arena_strdup(&c->memory, list.size ? buffer_text(&list) : "nothing");
    buffer_free(&list);
    return kept ? kept : "";
}

/* A table by process may be without the column `role` if no process has one. */
static bool lacks_key(const table *t, const char *key) {
    return !has_key(t, key) && !(text_equal(key, "role") && table_find_column(t, "pid") != NO_COLUMN);
}

/* The place of the first run with rows that passes the test, or the number of runs. */
static size_t find_run(const comparison *c, bool (*test)(const table *, const char *), const char *key) {
    size_t i = 0;
    while (i < c->runs.count && !(c->runs.items[i].given->row_count && test(c->runs.items[i].given, key)))
        i++;
    return i;
}

static const char *needed_columns(row_key key) {
    return columns_of_key[key].needed ? columns_of_key[key].needed : key_name(key);
}

static etwperf_error *check_saved_keys(comparison *c, const compared_run *run, const key_list *by) {
    buffer lacking = {0};
    for (size_t i = 0; run->input->is_saved && run->given->row_count && !lacking.size && i < by->count; i++) {
        text_list needed = text_split(&c->memory, needed_columns(by->items[i]), ',');
        for (size_t k = 0; k < needed.count; k++)
            if (!has_key(run->given, needed.items[k]))
                text_join(&lacking, ", ", needed.items[k]);
    }
    etwperf_error *error = NULL;
    if (lacking.size)
        error = error_new(ETWPERF_ERROR_NO_DATA, "%s: its rows have no %s; save it again with the same --by",
                          run->input->name, buffer_text(&lacking));
    buffer_free(&lacking);
    return error;
}

/* Regions and alternatives stay apart whatever --by says. */
static bool is_wanted(const comparison *c, const key_list *by, const column *key) {
    for (size_t i = 0; i < by->count; i++)
        if (list_names(needed_columns(by->items[i]), key->name) ||
            list_names(columns_of_key[by->items[i]].further, key->name))
            return true;
    for (size_t i = 0; i < by->field_count; i++)
        if (text_equal(by->fields[i].name,
                       key->name + (text_starts_with(key->name, FIELD_PREFIX) ? strlen(FIELD_PREFIX) : 0)))
            return true;
    return !by->count || c->is_of_regions || key->flags & COLUMN_ALTERNATIVES;
}

/* Gives `names` those of `keys` that all runs have and --by wants. */
static etwperf_error *choose_keys(comparison *c, const table *keys) {
    key_list by;
    etwperf_error *error = keys_parse(c->asked.by, KEY_BIT(KEY_COUNT) - 1, &by);
    for (size_t i = 0; !error && i < c->runs.count; i++)
        error = check_saved_keys(c, &c->runs.items[i], &by);
    size_t lacking = c->runs.count, having = 0;
    for (size_t i = 0; i < keys->columns.count; i++) {
        const column *key = &keys->columns.items[i];
        size_t without = find_run(c, lacks_key, key->name);
        if (without == c->runs.count && is_wanted(c, &by, key))
            table_declare_column(&c->names, key);
        if (without < lacking) {
            lacking = without;
            having = MIN_OF(find_run(c, has_key, key->name), c->runs.count - 1);
        }
    }
    if (error || by.count || lacking == c->runs.count)
        return error;
    const compared_run *a = &c->runs.items[MIN_OF(having, lacking)], *b = &c->runs.items[MAX_OF(having, lacking)];
    const char *difference = arena_printf(&c->memory, "%s has rows by %s, but %s by %s", a->input->name,
                                          list_keys(c, keys, a->given), b->input->name, list_keys(c, keys, b->given));
    if (!difference)
        return error_no_memory();
    if (!c->names.columns.count)
        return error_new(ETWPERF_ERROR_NO_DATA, "%s, so no row can match", difference);
    warnings_add(&c->result->warnings, "keys_differ", "%s; they are compared by %s", difference,
                 list_keys(c, keys, &c->names));
    return NULL;
}

static bool is_process(const table *t, size_t row, const char *pattern) {
    cell name = table_get_named(t, row, "process");
    cell pid = table_get_named(t, row, "pid");
    return name.kind == CELL_TEXT &&
           selection_pattern_matches(pattern, name.text, pid.kind == CELL_COUNT ? pid.count : UINT64_MAX);
}

/* A trace's rows are chosen already. So are saved ones that do not say whose they are. */
static bool is_selected(const comparison *c, const compared_run *run, size_t row) {
    text_list patterns = c->asked.processes;
    if (!patterns.count || !run->input->is_saved || c->asked.has_children ||
        table_find_column(run->given, "process") == NO_COLUMN)
        return true;
    for (size_t i = 0; i < patterns.count; i++)
        if (is_process(run->given, row, patterns.items[i]))
            return true;
    return false;
}

/* WindowsPerf's app and driver, for one, report the same counts. Where rows do not tell such alternatives apart, only
 * those of the first row's are taken. */
static void leave_out_alternatives(const comparison *c, const table *given, size_t *row_of) {
    for (size_t i = 0; i < given->columns.count; i++) {
        const column *key = &given->columns.items[i];
        if (!(key->flags & COLUMN_ALTERNATIVES) || has_key(&c->names, key->name))
            continue;
        for (size_t row = 0; row < given->row_count; row++) {
            cell first = table_get(given, 0, i), own = table_get(given, row, i);
            if (first.kind != CELL_NULL && own.kind != CELL_NULL && !cells_agree(first, own))
                row_of[row] = NO_ROW;
        }
    }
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

/* Pids differ between runs, so a pid need only match on one side. */
static void find_unmatched_process(comparison *c) {
    text_list patterns = c->asked.processes;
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

static void match_rows(comparison *c, merge_source *sources) {
    for (size_t i = 0; i < c->runs.count; i++) {
        compared_run *run = &c->runs.items[i];
        run->row_of = arena_alloc_array(&c->memory, run->given->row_count + 1, sizeof *run->row_of);
        if (!run->row_of)
            return;
        for (size_t row = 0; row < run->given->row_count; row++)
            run->row_of[row] = is_selected(c, run, row) ? 0 : NO_ROW;
        leave_out_alternatives(c, run->given, run->row_of);
        sources[i] = (merge_source){run->given, run->row_of};
    }
    table_match_rows(&c->names, sources, c->runs.count, false);
    table_merge(&c->names, sources, c->runs.count);
    c->row_sides = arena_alloc(&c->memory, c->names.row_count + 1);
    for (compared_run *run = c->runs.items; run < c->runs.items + c->runs.count; run++) {
        run->has_row = arena_alloc_array(&c->memory, c->names.row_count + 1, sizeof *run->has_row);
        for (size_t i = 0; c->row_sides && run->has_row && i < run->given->row_count; i++) {
            if (run->row_of[i] < c->names.row_count) {
                run->has_row[run->row_of[i]] = true;
                c->row_sides[run->row_of[i]] |= (uint8_t)(1 << run->side);
            }
        }
    }
}

etwperf_error *comparison_match_rows(comparison *c) {
    table keys = {0};
    gather_keys(c, &keys);
    etwperf_error *error = choose_keys(c, &keys);
    table_free(&keys);
    find_unmatched_process(c);
    merge_source *sources = arena_alloc_array(&c->memory, c->runs.count, sizeof *sources);
    if (!error && sources)
        match_rows(c, sources);
    return error ? error : memory_check();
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
