/* Every record, decoded, as a stream of rows. A first pass learns the names, which a trace may give last. */
#include "base/number.h"
#include "etl/reader.h"
#include "query/analysis.h"
#include "query/event_filter.h"

static const option_spec dump_options[] = {
    {"top", 0, OPTION_COUNT, "N", "Stop after N records"},
    {0},
};

enum { TIME, CPU, PID, TID, PROCESS, PROVIDER, NAME, FIELDS, COLUMN_COUNT };

typedef struct {
    cell cells[COLUMN_COUNT];
    event_catalog *catalog;
    buffer fields;
    uint64_t written;
    uint64_t malformed;
} dump_state;

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    (void)q;
    *(event_filter *)settings = event_filter_read(o);
    return NULL;
}

static bool peek(void *context, const etl_record *record) {
    dump_state *s = context;
    error_free(event_catalog_learn(s->catalog, record));
    return false;
}

static etwperf_error *start(analysis_task *task) {
    dump_state *s = task->state;
    etwperf_error *error = event_catalog_create(&s->catalog);
    if (error)
        return error;
    event_catalog_set_clock(s->catalog, task->trace->start_ticks, task->trace->ticks_per_s);
    return model_listen(task->model, &(model_listener){.context = s, .peek = peek});
}

/* Fills in a missing pid. NULL if the process is unknown. */
static const process *process_of(identities *known, record_ids *ids, int64_t ticks) {
    if (ids->pid == ETL_NO_ID && ids->tid != ETL_NO_ID) {
        const thread *t = ids->tid ? identities_thread_at(known, ids->tid, ticks) : NULL;
        ids->pid = !ids->tid ? 0 : t ? t->process->pid : ETL_NO_ID;
        if (t)
            return t->process == known->unknown_process ? NULL : t->process;
    }
    return identities_process_at(known, ids->pid, ticks);
}

/* A pid that no process record names can still be asked for. */
static bool is_selected(selection *selected, const process *p, uint32_t pid) {
    if (p)
        return selection_admits(selected, p, 1);
    for (size_t i = 0; pid != ETL_NO_ID && i < selected->patterns.count; i++) {
        uint64_t wanted;
        if (number_parse_u64(selected->patterns.items[i], &wanted) && wanted == pid)
            return true;
    }
    return false;
}

static bool is_thread_selected(analysis_task *task, uint32_t tid, int64_t ticks) {
    const thread *t = tid && tid != ETL_NO_ID ? identities_thread_at(model_identities(task->model), tid, ticks) : NULL;
    return tid != ETL_NO_ID && selection_matches_thread(tid, t ? t->name : "", task->selection.thread_patterns);
}

/* These two change a cell in place, since building whole cells took a tenth of the time. */
static void set_id(cell *c, uint32_t id) {
    c->count = id == ETL_NO_ID ? 0 : id;
    c->kind = id == ETL_NO_ID ? CELL_NULL : CELL_COUNT;
}

static void set_text(cell *c, const char *text) {
    c->text = text;
    c->kind = text ? CELL_TEXT : CELL_NULL;
}

/* False if no more rows are wanted. */
static bool dump_record(analysis_task *task, const etl_record *record) {
    dump_state *s = task->state;
    identities *known = model_identities(task->model);
    record_ids subject = event_subject_of(s->catalog, record);
    record_ids ids = {etl_record_pid(record), etl_record_tid(record)};
    ids = ids.pid == ETL_NO_ID && ids.tid == ETL_NO_ID ? subject : ids;
    const process *p = process_of(known, &ids, record->ticks);
    if (task->selection.patterns.count && !is_selected(&task->selection, p, ids.pid)) {
        const process *about = process_of(known, &subject, record->ticks);
        if (!is_selected(&task->selection, about, subject.pid))
            return true;
    }
    if (task->selection.thread_patterns.count && !is_thread_selected(task, ids.tid, record->ticks) &&
        !is_thread_selected(task, subject.tid, record->ticks))
        return true;
    event_name words = event_name_of(s->catalog, record);
    if (!event_filter_admits(task->query.settings, words, record))
        return true;
    buffer_truncate(&s->fields, 0);
    s->malformed += event_append_fields_json(s->catalog, record, &s->fields) == FIELDS_MALFORMED;
    cell *cells = s->cells;
    cells[TIME].real = number_to_nanoseconds(etl_trace_seconds(task->trace, record->ticks));
    cells[TIME].kind = record->ticks && isfinite(cells[TIME].real) ? CELL_REAL : CELL_NULL;
    set_id(&cells[CPU], record->cpu);
    set_id(&cells[PID], ids.pid);
    set_id(&cells[TID], ids.tid);
    set_text(&cells[PROCESS], p && p->name != unknown_name ? p->name : NULL);
    set_text(&cells[PROVIDER], words.provider);
    set_text(&cells[NAME], words.name);
    cells[FIELDS].text = buffer_text(&s->fields);
    cells[FIELDS].kind = CELL_JSON;
    s->written++;
    return !memory_failed() && task->query.rows->row(task->query.rows->context, cells);
}

static etwperf_error *stream_records(analysis_task *task) {
    dump_state *s = task->state;
    static const column_spec columns[COLUMN_COUNT] = {
        {"time_s", FACT_SECONDS, .flags = COLUMN_ID},
        {"cpu", FACT_COUNT, .flags = COLUMN_ID},
        {"pid", FACT_COUNT, .flags = COLUMN_ID},
        {"tid", FACT_COUNT, .flags = COLUMN_ID},
        {"process", FACT_TEXT},
        {"provider", FACT_TEXT},
        {"name", FACT_TEXT},
        {"fields", .type = CELL_JSON},
    };
    table heading = {.name = "records"};
    table_add_columns(&heading, columns, COUNT_OF(columns));
    etl_filter *filter = etl_filter_create();
    if (filter)
        etl_filter_set_all(filter, ETL_TAKE);
    etl_reader *reader = NULL;
    etwperf_error *error = memory_failed() ? error_no_memory() : etl_reader_create(task->trace, filter, &reader);
    if (reader) {
        uint64_t limit = task->query.table.top;
        task->query.rows->begin(task->query.rows->context, &heading);
        for (const etl_record *record; (!limit || s->written < limit) && (record = etl_reader_next(reader)) != NULL;)
            if (window_holds(&task->window, record->ticks) && !dump_record(task, record))
                break;
        /* The first pass has warned of all the damage, and this one may have stopped halfway. */
        warnings again = {0};
        error = etl_reader_finish(reader, &again);
        warnings_free(&again);
    }
    etl_reader_destroy(reader);
    free(filter);
    table_free(&heading);
    return error;
}

static etwperf_error *finish(analysis_task *task) {
    dump_state *s = task->state;
    etwperf_error *error = stream_records(task);
    warnings *w = &task->result->warnings;
    if (!s->written)
        selection_warn(&task->selection, w);
    if (!s->written && !warnings_have(w, "no_match"))
        warnings_add(w, "no_match", "no record matches; `etwperf info` lists the providers and names");
    if (s->malformed)
        warnings_add(w, "undecoded", "%s could not be decoded to the end; the rest is in the field \"undecoded\"",
                     number_of(s->malformed, "record", NULL).text);
    return error;
}

static void destroy(analysis_task *task) {
    dump_state *s = task->state;
    event_catalog_destroy(s->catalog);
    buffer_free(&s->fields);
}

const analysis_kind dump_analysis = {
    .name = "dump",
    .summary = "Every record, decoded, as JSON Lines",
    .description =
        "Writes each record in time order, with its fields decoded where the format, the record itself or the trace "
        "describes them, and in hex otherwise. -p keeps a record that a process logged, or that is about it.",
    .examples = {{"dump trace.etl --top 100", "The first hundred records"},
                 {"dump trace.etl --name CSwitch --from 1 --to 1.01", "Ten milliseconds of context switches"},
                 {"dump trace.etl --provider \"*DotNET*\" -p app --format text",
                  "What the .NET runtime logged in app.exe"}},
    .menu = {{event_filter_options, dump_options, selection_options, window_options, symbol_options, reading_options}},
    .default_format = "jsonl",
    .settings_size = sizeof(event_filter),
    .read_options = read_options,
    .state_size = sizeof(dump_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
