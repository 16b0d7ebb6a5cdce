/* Every record, decoded, as a stream of rows. A first pass learns the names, which a trace may give last. */
#include "base/number.h"
#include "etl/reader.h"
#include "events/describe/describe.h"
#include "events/kernel.h"
#include "query/analysis.h"

static const option_spec dump_options[] = {
    {"provider", 0, OPTION_LIST, "LIST", "Only these providers: names with * and ?, or GUIDs"},
    {"name", 0, OPTION_LIST, "LIST", "Only events of these names, with * and ?"},
    {"top", 0, OPTION_COUNT, "N", "Stop after N records"},
    {0},
};

typedef struct {
    text_list providers;
    text_list names;
} dump_settings;

typedef struct {
    event_catalog *catalog;
    buffer fields;
    uint64_t written;
    uint64_t malformed;
} dump_state;

typedef struct {
    uint32_t pid;
    uint32_t tid;
} record_ids;

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    (void)q;
    *(dump_settings *)settings = (dump_settings){options_list(o, "provider"), options_list(o, "name")};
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

static void take_id(void *context, const event_field *field) {
    record_ids *ids = context;
    if (field->type == FIELD_UNSIGNED && field->name && text_equal(field->name, "pid"))
        ids->pid = (uint32_t)field->unsigned_value;
    else if (field->type == FIELD_UNSIGNED && field->name && text_equal(field->name, "tid"))
        ids->tid = (uint32_t)field->unsigned_value;
}

/* Returns the ids that a kernel record is about, which need not be those of the running thread. */
static record_ids subject_of(event_catalog *catalog, const etl_record *record) {
    uint16_t hook = record->hook;
    sample_payload sample;
    switch_payload change;
    ready_payload ready;
    stack_payload stack;
    process_payload program;
    thread_payload task;
    image_payload image;
    if ((hook == HOOK_TIMER_SAMPLE || hook == HOOK_COUNTER_SAMPLE) && decode_sample(record, &sample))
        return (record_ids){ETL_NO_ID, sample.tid};
    if (hook == HOOK_SWITCH && decode_switch(record, &change))
        return (record_ids){ETL_NO_ID, change.new_tid};
    if (hook == HOOK_READY_THREAD && decode_ready(record, &ready))
        return (record_ids){ETL_NO_ID, ready.tid};
    if ((hook == HOOK_STACK || hook == HOOK_STACK_KERNEL_KEY || hook == HOOK_STACK_USER_KEY) &&
        decode_stack(record, &stack))
        return (record_ids){stack.pid, stack.tid};
    if (((hook >= HOOK_PROCESS_START && hook <= HOOK_PROCESS_DC_END) || hook == HOOK_PROCESS_DEFUNCT) &&
        decode_process(record, &program))
        return (record_ids){program.pid, ETL_NO_ID};
    if (((hook >= HOOK_THREAD_START && hook <= HOOK_THREAD_DC_END) || hook == HOOK_THREAD_NAME) &&
        decode_thread(record, &task))
        return (record_ids){task.pid, task.tid};
    if (((hook >= HOOK_IMAGE_UNLOAD && hook <= HOOK_IMAGE_DC_END) || hook == HOOK_IMAGE_LOAD ||
         hook == HOOK_IMAGE_LOAD_BY_CLASS) &&
        decode_image(record, &image))
        return (record_ids){image.pid, ETL_NO_ID};
    record_ids ids = {ETL_NO_ID, ETL_NO_ID};
    if (hook != HOOK_NONE)
        event_visit_fields(catalog, record, &(field_visitor){take_id, &ids});
    return ids;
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

static bool matches_any(text_list patterns, const char *name, const etl_record *with_guid) {
    for (size_t i = 0; i < patterns.count; i++) {
        guid wanted;
        if (text_matches_glob(name, patterns.items[i]) ||
            (with_guid && guid_parse(patterns.items[i], &wanted) && etl_record_is_from(with_guid, &wanted)))
            return true;
    }
    return !patterns.count;
}

/* False if no more rows are wanted. */
static bool dump_record(analysis_task *task, const etl_record *record) {
    dump_state *s = task->state;
    identities *known = model_identities(task->model);
    record_ids subject = subject_of(s->catalog, record);
    record_ids ids = {etl_record_pid(record), etl_record_tid(record)};
    ids = ids.pid == ETL_NO_ID && ids.tid == ETL_NO_ID ? subject : ids;
    const process *p = process_of(known, &ids, record->ticks);
    if (task->selection.patterns.count && !is_selected(&task->selection, p, ids.pid)) {
        const process *about = process_of(known, &subject, record->ticks);
        if (!is_selected(&task->selection, about, subject.pid))
            return true;
    }
    event_name words = event_name_of(s->catalog, record);
    const dump_settings *asked = task->query.settings;
    if (!matches_any(asked->providers, words.provider, record) || !matches_any(asked->names, words.name, NULL))
        return true;
    buffer_truncate(&s->fields, 0);
    s->malformed += event_append_fields_json(s->catalog, record, &s->fields) == FIELDS_MALFORMED;
    const cell cells[] = {
        record->ticks ? cell_real(number_to_nanoseconds(etl_trace_seconds(task->trace, record->ticks))) : cell_null(),
        cell_count(record->cpu),
        cell_id(ids.pid),
        cell_id(ids.tid),
        cell_text(p && p->name != unknown_name ? p->name : NULL),
        cell_text(words.provider),
        cell_text(words.name),
        {.text = buffer_text(&s->fields), .kind = CELL_JSON}};
    s->written++;
    return !memory_failed() && task->query.rows->row(task->query.rows->context, cells);
}

static etwperf_error *stream_records(analysis_task *task) {
    dump_state *s = task->state;
    static const column_spec columns[] = {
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
    .menu = {{dump_options, selection_options, window_options, symbol_options, reading_options}},
    .default_format = "jsonl",
    .settings_size = sizeof(dump_settings),
    .read_options = read_options,
    .state_size = sizeof(dump_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
