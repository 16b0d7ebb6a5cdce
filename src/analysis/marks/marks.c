/* The moments and spans of time that people and programs have named. */
#include "query/marks.h"
#include "query/grouping.h"

enum { ROWS_OF_SCREEN = 25, ROWS_OF_OVERVIEW = 10 };

static const option_spec mark_options[] = {
    {"name", 0, OPTION_LIST, "LIST", "Only marks of these names, with * and ?"},
    {0},
};

typedef struct {
    text_list names;
    bool lists_each; /* A report takes only the totals. */
} mark_settings;

typedef struct {
    const char *name;
    uint64_t thread;
} total_key;

typedef struct {
    uint64_t count;
    uint64_t spans;
    int64_t ticks;
    int64_t longest_ticks;
} mark_totals;

typedef struct {
    analysis_task *task;
    mark_finder finder;
    dict totals;
    ARRAY(model_mark) marks;
    dict texts;
    bool has_any;
} marks_state;

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    (void)q;
    *(mark_settings *)settings = (mark_settings){options_list(o, "name"), true};
    return NULL;
}

static bool is_wanted(const marks_state *s, const model_mark *mark) {
    text_list names = ((const mark_settings *)s->task->query.settings)->names;
    bool is_named = !names.count;
    for (size_t i = 0; i < names.count; i++)
        is_named |= text_matches_glob(mark->name, names.items[i]);
    return is_named && (window_holds(&s->task->window, mark->start_ticks) ||
                        window_overlap(&s->task->window, mark->start_ticks, mark->end_ticks));
}

static void on_mark(void *context, const model_mark *mark) {
    marks_state *s = context;
    s->has_any = true;
    total_key key = {mark->name, mark->thread};
    mark_totals *totals = is_wanted(s, mark) ? dict_put_value(&s->totals, &key, sizeof key) : NULL;
    if (!totals)
        return;
    totals->count++;
    if (mark->end_ticks != NO_TICKS) {
        int64_t ticks = mark->end_ticks - mark->start_ticks;
        totals->spans++;
        totals->ticks += MIN_OF(ticks, INT64_MAX - totals->ticks);
        totals->longest_ticks = MAX_OF(totals->longest_ticks, ticks);
    }
    model_mark *kept = ((const mark_settings *)s->task->query.settings)->lists_each ? array_add(&s->marks) : NULL;
    if (!kept)
        return;
    *kept = *mark;
    kept->text = mark->text ? dict_intern(&s->texts, mark->text) : NULL;
}

static etwperf_error *start(analysis_task *task) {
    marks_state *s = task->state;
    *s = (marks_state){
        .task = task, .finder = {.on_mark = on_mark, .context = s}, .totals.value_size = sizeof(mark_totals)};
    /* A mark belongs to whoever set it, and the idle thread is no less than any other. */
    task->query.processes.with_idle |= !selection_is_narrowed(&task->query.processes);
    etwperf_error *error = survey_catalog(task->survey, &s->finder.catalog);
    return error ? error : mark_finder_listen(&s->finder, task->model);
}

static table *add_list(const marks_state *s) {
    static const column_spec columns[] = {
        {"name", KEY_TEXT},
        {"start_s", FACT_SECONDS},
        {"end_s", FACT_SECONDS, .drop_rank = 5},
        {"time_s", COST_SECONDS},
        {"process", KEY_FILE_NAME, .drop_rank = 1},
        {"pid", KEY_ID, .drop_rank = 4},
        {"tid", KEY_ID, .drop_rank = 2},
        {"text", FACT_TEXT},
    };
    const etl_trace *trace = s->task->trace;
    table *t = result_add_table(s->task->result, "marks", 0);
    table_add_columns(t, columns, COUNT_OF(columns));
    for (size_t i = 0; i < s->marks.count; i++) {
        const model_mark *mark = &s->marks.items[i];
        const thread *owner = model_thread(s->task->model, mark->thread);
        double start_s = etl_trace_seconds(trace, mark->start_ticks);
        bool is_span = mark->end_ticks != NO_TICKS;
        if (selection_admits_thread(&s->task->selection, owner, 1))
            TABLE_APPEND(
                t, cell_text(mark->name), cell_real(start_s),
                cell_real(is_span ? etl_trace_seconds(trace, mark->end_ticks) : NAN),
                cell_real(is_span ? (double)(mark->end_ticks - mark->start_ticks) / (double)trace->ticks_per_s : NAN),
                cell_text(owner->process->name), cell_id(owner->process->pid), cell_id(owner->tid),
                cell_text(mark->text));
    }
    table_sort(t, table_find_column(t, "start_s"), false);
    return t;
}

static table *add_totals(const marks_state *s) {
    analysis_task *task = s->task;
    table *t = result_add_table(task->result, "totals", 0);
    TABLE_COLUMN(t, "name", KEY_TEXT);
    grouping rows;
    grouping_init(&rows, task->model, &task->query.keys, t);
    size_t count = TABLE_COLUMN(t, "count", COST_COUNT);
    size_t time = TABLE_COLUMN(t, "time_s", COST_SECONDS);
    size_t longest = TABLE_COLUMN(t, "longest_s", MAXIMUM_SECONDS, .better = BETTER_LOWER);
    double ticks_per_s = (double)task->trace->ticks_per_s;
    for (size_t i = 0; i < dict_count(&s->totals); i++) {
        const total_key *key = dict_key(dict_at(&s->totals, i));
        const mark_totals *totals = dict_value(dict_at(&s->totals, i));
        row_facts facts = {model_thread(task->model, (uint32_t)key->thread), .bucket = (uintptr_t)key->name};
        if (!selection_admits_thread(&task->selection, facts.thread, (double)totals->count))
            continue;
        size_t row = grouping_row(&rows, &facts);
        table_set(t, row, 0, cell_text(key->name));
        table_add_count(t, row, count, totals->count);
        if (!totals->spans)
            continue;
        table_set(t, row, time,
                  cell_real(fmax(cell_number(table_get(t, row, time)), 0) + (double)totals->ticks / ticks_per_s));
        table_set(
            t, row, longest,
            cell_real(fmax(cell_number(table_get(t, row, longest)), (double)totals->longest_ticks / ticks_per_s)));
    }
    grouping_free(&rows);
    table_sort(t, time, true);
    return t;
}

static etwperf_error *finish(analysis_task *task) {
    const marks_state *s = task->state;
    if (!s->has_any)
        return error_new(ETWPERF_ERROR_NO_DATA,
                         "%s has no marks, spans or UI delays. Record a program's Start and Stop events with `etwperf "
                         "record --provider PROVIDER`, and UI delays with `etwperf record --preset waits`",
                         task->trace->name);
    table *list = add_list(s);
    table *totals = add_totals(s);
    list->title = "Marks in order of time";
    totals->title = "Marks by name";
    /* The totals help where the list does not fit on a screen. */
    if (!task->query.keys.is_default)
        list->flags |= TABLE_NOT_IN_TEXT;
    else if (list->row_count <= ROWS_OF_SCREEN || task->query.table.sort || task->query.table.has_top)
        totals->flags |= TABLE_NOT_IN_TEXT;
    else if (!task->query.table.name)
        list->text_rows = totals->text_rows = ROWS_OF_OVERVIEW;
    mark_finder_warn(&s->finder, &task->result->warnings);
    selection_warn(&task->selection, &task->result->warnings);
    if (!totals->row_count && !warnings_have(&task->result->warnings, "no_match"))
        warnings_add(&task->result->warnings, "no_match", "no mark has that name, or lies in that time");
    for (size_t row = 0; row < totals->row_count && !task->result->notes.count; row++)
        if (table_get_named(totals, row, "time_s").kind != CELL_NULL)
            result_note(task->result, "Every analysis can look at spans alone, as with: --during \"%s\"",
                        table_get(totals, row, 0).text);
    return NULL;
}

static void destroy(analysis_task *task) {
    marks_state *s = task->state;
    mark_finder_free(&s->finder);
    dict_free(&s->totals);
    dict_free(&s->texts);
    array_free(&s->marks);
}

static const report_part report_parts[] = {
    {INPUT_TRACE, WANT_TABLES, .tables = {{"totals", "marks_by_name", NULL}}},
    {0},
};

const analysis_kind marks_analysis = {
    .name = "marks",
    .summary = "Marks, spans and UI delays, for --during",
    .description = "Lists the marks that people and programs set, each span from an event NAME/Start to its NAME/Stop, "
                   "and each time that a window's thread left its messages waiting, as a span named \"UI delay\". "
                   "--by divides the table `totals`.",
    .examples = {{"marks t.etl", "What is marked, and when?"},
                 {"marks t.etl --name Frame --sort time_s", "The slowest frames"},
                 {"profile t.etl --during \"UI delay\" --by function", "What ran while a window hung"}},
    .menu = {{mark_options, COMMON_OPTIONS}},
    .shapes = WANT_TABLES,
    .allowed_keys = KEYS_OF_THREAD,
    .default_keys = KEY_BIT(KEY_NAME),
    .is_comparable = true,
    .is_never_assumed = true,
    .report_parts = report_parts,
    .settings_size = sizeof(mark_settings),
    .read_options = read_options,
    .state_size = sizeof(marks_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
