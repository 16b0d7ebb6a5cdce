/* What a trace holds, and what can be done with it. */
#include "analysis/info/inventory.h"
#include "analysis/registry.h"
#include "base/filetime.h"
#include "etl/record_header.h"
#include "etl/stop_mark.h"
#include "etl/switch_batch.h"
#include "events/code_metadata.h"
#include "events/describe/describe.h"
#include "events/own_reading.h"
#include "events/windowsperf.h"
#include "query/source_table.h"

static const option_spec info_options[] = {
    {"images", 0, OPTION_FLAG, NULL, "Also list every image that was loaded, with its PDB"},
    {0},
};

typedef struct {
    uint64_t count;
    uint64_t bytes;
    etl_record example; /* Its bytes are a copy. */
} record_kind;

typedef struct {
    record_kind *by_hook[0x10000];
    dict by_description;
    record_kind *recent[256]; /* It caches the kinds of plain EVENT_HEADER records by event id. */
    ARRAY(record_kind *) kinds;
    event_catalog *catalog;
    buffer key;
    arena memory;
    time_window window;
    const etl_trace *trace;
    etl_stop_mark stop;
    uint64_t compact_switches;
    bool has_pdb_identities;
    uint8_t counter_count;
} info_state;

typedef struct {
    bool lists_images;
} info_settings;

static etwperf_error *read_options(const options *o, query *q, void *settings) {
    (void)q;
    *(info_settings *)settings = (info_settings){options_have(o, "images")};
    return NULL;
}

static bool lists_images(const analysis_task *task) {
    return ((const info_settings *)task->query.settings)->lists_images;
}

static dict_entry *put_description(info_state *s, const etl_record *record) {
    etl_descriptor d = etl_record_descriptor(record);
    struct {
        guid provider;
        uint16_t id, task;
        uint8_t opcode, version, kind, is_classic;
    } key = {d.provider, d.id, d.task, d.opcode, record->version, record->kind, (d.flags & ETL_EVENT_CLASSIC) != 0};
    /* A TraceLogging event is named by its schema alone. */
    byte_span schema =
        d.flags & ETL_EVENT_HAS_ITEMS ? etl_record_item(record, ETL_ITEM_TRACELOGGING_SCHEMA) : (byte_span){0};
    if (!schema.size)
        return dict_put(&s->by_description, &key, sizeof key);
    buffer_truncate(&s->key, 0);
    buffer_append(&s->key, &key, sizeof key);
    buffer_append(&s->key, schema.data, schema.size);
    return s->key.failed ? NULL : dict_put(&s->by_description, s->key.data, s->key.size);
}

static NEVER_INLINE record_kind *find_kind(info_state *s, const etl_record *record) {
    record_kind *kind;
    if (record->hook == HOOK_NONE) {
        dict_entry *entry = put_description(s, record);
        kind = entry ? dict_value(entry) : NULL;
    } else {
        kind = s->by_hook[record->hook] = arena_alloc(&s->memory, sizeof *kind);
    }
    if (kind && kind->example.bytes)
        return kind;
    if (kind) {
        /* Naming needs no payload. */
        kind->example = *record;
        kind->example.size = MIN_OF(record->size, record->payload_at + 64);
        kind->example.bytes = arena_copy(&s->memory, record->bytes, kind->example.size);
    }
    return kind && kind->example.bytes && array_push(&s->kinds, kind) ? kind : NULL;
}

static inline void count_record(info_state *s, const etl_record *record) {
    /* These bytes hold the provider's GUID, and the descriptor up to its keywords. */
    enum { IDENTITY_AT = 24, IDENTITY_SIZE = 24 };
    record_kind *kind = s->by_hook[record->hook];
    if (!kind && record->kind == ETL_HEADER_EVENT && record->payload_at == ETL_EVENT_HEADER_SIZE) {
        record_kind **recent = &s->recent[etl_record_event_id(record) & 0xFF];
        if (!*recent || memcmp((*recent)->example.bytes + IDENTITY_AT, record->bytes + IDENTITY_AT, IDENTITY_SIZE) != 0)
            *recent = find_kind(s, record);
        kind = *recent;
    } else if (!kind) {
        kind = find_kind(s, record);
    }
    if (kind) {
        kind->count++;
        kind->bytes += record->size;
    }
}

static inline uint64_t count_of(const info_state *s, uint16_t hook) {
    return s->by_hook[hook] ? s->by_hook[hook]->count : 0;
}

static NEVER_INLINE void count_any(info_state *s, const etl_record *record) {
    if (record->hook == HOOK_NONE) {
        error_free(event_catalog_learn(s->catalog, record));
        s->has_pdb_identities = s->has_pdb_identities || metadata_kind_of(record) == METADATA_IMAGE_PDB;
    }
    if (!window_holds(&s->window, record->ticks))
        return;
    count_record(s, record);
    if (record->hook == HOOK_SWITCH)
        s->counter_count = MAX_OF(s->counter_count, record->counter_count);
    else if (record->hook == HOOK_SWITCH_BATCH)
        s->compact_switches += etl_batch_count(record);
}

static bool peek(void *context, const etl_record *record) {
    info_state *s = context;
    /* Samples, stacks and the like only need counting. */
    bool is_plain = record->hook >= HOOK_TIMER_SAMPLE || record->hook == HOOK_READY_THREAD;
    if (is_plain && s->by_hook[record->hook] && window_holds(&s->window, record->ticks)) {
        count_record(s, record);
        return false;
    }
    count_any(s, record);
    return etl_stop_mark_wants(record->hook);
}

static void on_record(void *context, const etl_record *record) {
    info_state *s = context;
    etl_stop_mark_see(&s->stop, s->trace, record);
}

static etwperf_error *start(analysis_task *task) {
    info_state *s = task->state;
    s->window = task->window;
    s->trace = task->trace;
    s->by_description.value_size = sizeof(record_kind);
    etwperf_error *error = event_catalog_create(&s->catalog);
    unsigned needs = NEED_KERNEL_PEEKS | (lists_images(task) ? NEED_MODULES | NEED_LOADS : 0);
    model_listener listener = {.context = s, .needs = needs, .peek = peek, .on_record = on_record};
    return error ? error : model_listen(task->model, &listener);
}

static const char *windows_name(const etl_logfile *header) {
    static const char *const of_version_6[] = {"Windows Vista", "Windows 7", "Windows 8", "Windows 8.1"};
    if (header->os_major == 10)
        return header->os_build >= 22000 ? "Windows 11" : "Windows 10";
    return header->os_major == 6 && header->os_minor < COUNT_OF(of_version_6) ? of_version_6[header->os_minor]
                                                                              : "Windows";
}

/* The column takes its type from the value. Only texts are ever unknown, so a null is a text. */
static void add_fact(table *t, const char *name, cell value) {
    table_set(t, 0, TABLE_COLUMN(t, name, .type = value.kind == CELL_NULL ? CELL_TEXT : value.kind), value);
}

static void add_stop(analysis_task *task, table *t) {
    enum { NOTEWORTHY_PCT = 5 };
    const info_state *s = task->state;
    double began_s;
    bool shows = etl_stop_mark_seconds(&s->stop, task->trace, &began_s);
    double stopping_s = task->trace->duration_s - began_s;
    table_set(t, 0, TABLE_COLUMN(t, "stop_began_s", FACT_SECONDS), shows ? cell_real(began_s) : cell_null());
    table_set(t, 0, TABLE_COLUMN(t, "stopping_s", FACT_SECONDS), shows ? cell_real(stopping_s) : cell_null());
    if (shows && 100 * stopping_s >= NOTEWORTHY_PCT * task->trace->duration_s)
        result_note(task->result,
                    "The last %.3f s, or %.0f%% of the trace, came after the recording tool was told to stop. That "
                    "dilutes rates: --to %.3f leaves it out.",
                    stopping_s, 100 * stopping_s / task->trace->duration_s, began_s);
}

static void add_trace(analysis_task *task) {
    const info_state *s = task->state;
    const etl_trace *trace = task->trace;
    const etl_logfile *header = trace->header;
    const machine_facts *machine = model_machine(task->model);
    table *t = result_add_table(task->result, "trace", TABLE_AS_LIST);
    table_add_row(t);
    /* The product's name in the trace says 10 on Windows 11, so it is trusted only to tell a server. */
    bool is_server = machine->os_name && strstr(machine->os_name, "Server");
    add_fact(
        t, "os",
        cell_text(arena_printf(&t->memory, "%s (%u.%u.%u)", is_server ? machine->os_name : windows_name(header),
                               (unsigned)header->os_major, (unsigned)header->os_minor, (unsigned)header->os_build)));
    add_fact(t, "computer", cell_text(machine->computer));
    add_fact(t, "processor", cell_text(machine->processor));
    add_fact(t, "pointer_size", cell_count(header->pointer_size));
    add_fact(t, "cpus", cell_count(header->cpus));
    add_fact(t, "start_utc", cell_text(trace->start_time ? filetime_format((uint64_t)trace->start_time).text : NULL));
    table_set(t, 0, TABLE_COLUMN(t, "duration_s", FACT_SECONDS), cell_real(trace->duration_s));
    add_fact(t, "clock",
             cell_text(header->clock == ETL_CLOCK_CYCLES        ? "cycles"
                       : header->clock == ETL_CLOCK_SYSTEM_TIME ? "system time"
                                                                : "QPC"));
    uint64_t records = 0;
    for (size_t i = 0; i < s->kinds.count; i++)
        records += s->kinds.items[i]->count;
    add_fact(t, "records", cell_count(records));
    add_fact(t, "samples", cell_count(count_of(s, HOOK_TIMER_SAMPLE) + count_of(s, HOOK_COUNTER_SAMPLE)));
    add_fact(t, "switches", cell_count(count_of(s, HOOK_SWITCH) + s->compact_switches));
    add_fact(t, "ready_events", cell_count(count_of(s, HOOK_READY_THREAD)));
    add_fact(
        t, "stacks",
        cell_count(count_of(s, HOOK_STACK) + count_of(s, HOOK_STACK_KERNEL_KEY) + count_of(s, HOOK_STACK_USER_KEY)));
    add_fact(t, "events_lost", cell_count(trace->events_lost));
    add_fact(t, "buffers_lost", cell_count(trace->buffers_lost));
    add_stop(task, t);
}

/* Records are named only now, when every description is known. */
static void add_events(analysis_task *task) {
    info_state *s = task->state;
    table *t = result_add_table(task->result, "events", 0);
    t->title = "Events";
    size_t provider = TABLE_COLUMN(t, "provider", KEY_TEXT);
    size_t name = TABLE_COLUMN(t, "name", KEY_TEXT);
    size_t count = TABLE_COLUMN(t, "count", COST_COUNT, .flags = COLUMN_SHARE);
    size_t bytes = TABLE_COLUMN(t, "bytes", COST_COUNT, .unit = "bytes", .drop_rank = 1);
    dict rows = {0};
    for (size_t i = 0; i < s->kinds.count; i++) {
        const record_kind *kind = s->kinds.items[i];
        event_name words = event_name_of(s->catalog, &kind->example);
        buffer_truncate(&s->key, 0);
        buffer_printf(&s->key, "%s%c%s", words.provider, 1, words.name);
        const dict_entry *entry = dict_put(&rows, buffer_text(&s->key), s->key.size);
        size_t row = entry ? entry->index : 0;
        if (row == t->row_count) {
            table_set(t, table_add_row(t), provider, cell_text(words.provider));
            table_set(t, row, name, cell_text(words.name));
        }
        table_add_count(t, row, count, kind->count);
        table_add_count(t, row, bytes, kind->bytes);
    }
    dict_free(&rows);
    table_sort(t, count, true);
}

/* WindowsPerf and `stat --etw` log these. */
static bool has_readings(const info_state *s) {
    for (size_t i = 0; i < s->kinds.count; i++) {
        const etl_record *example = &s->kinds.items[i]->example;
        if (is_driver_reading(example) || is_app_reading(example) || is_own_reading(example))
            return true;
    }
    return false;
}

static bool has_content(const info_state *s, uint32_t content) {
    switch (content) {
    case CONTENT_COUNTERS:
        return s->counter_count;
    case CONTENT_PDB_IDENTITIES:
        return s->has_pdb_identities;
    case CONTENT_READINGS:
        return has_readings(s);
    default:
        return count_of(s, (uint16_t)content);
    }
}

static bool allows(const info_state *s, const analysis_ability *ability) {
    for (size_t list = 0; list < COUNT_OF(ability->needs); list++) {
        const uint32_t *needs = ability->needs[list];
        bool is_met = !needs[0];
        for (size_t i = 0; i < COUNT_OF(ability->needs[list]) && needs[i]; i++)
            is_met |= has_content(s, needs[i]);
        if (!is_met)
            return false;
    }
    return true;
}

static void add_abilities(analysis_task *task) {
    table *t = result_add_table(task->result, "abilities", TABLE_ALL_ROWS);
    t->title = "What it allows";
    TABLE_COLUMN(t, "command", KEY_TEXT);
    TABLE_COLUMN(t, "gives", KEY_TEXT);
    TABLE_COLUMN(t, "available", FACT_BOOLEAN);
    TABLE_COLUMN(t, "how_to_record", FACT_TEXT, .flags = COLUMN_KEY);
    for (size_t i = 0; i < ANALYSIS_COUNT; i++) {
        for (const analysis_ability *ability = analyses[i]->abilities; ability && ability->gives; ability++) {
            bool is_allowed = allows(task->state, ability);
            TABLE_APPEND(t, cell_text(analyses[i]->name), cell_text(ability->gives), cell_boolean(is_allowed),
                         cell_text(is_allowed ? NULL : ability->how_to_record));
        }
    }
}

static etwperf_error *finish(analysis_task *task) {
    info_state *s = task->state;
    add_trace(task);
    add_events(task);
    inventory_add_processes(task);
    if (lists_images(task))
        inventory_add_images(task);
    selection_warn(&task->selection, &task->result->warnings);
    table *sources = sources_add_table(task, 0);
    for (size_t slot = 0; slot < s->counter_count; slot++)
        TABLE_APPEND(sources, cell_text(model_counter_name(task->model, slot)), cell_null(), cell_text("counted"));
    add_abilities(task);
    return NULL;
}

static void destroy(analysis_task *task) {
    info_state *s = task->state;
    dict_free(&s->by_description);
    array_free(&s->kinds);
    event_catalog_destroy(s->catalog);
    buffer_free(&s->key);
    arena_free(&s->memory);
}

static const report_part report_parts[] = {
    {INPUT_TRACE, WANT_TABLES,
     .tables = {{"trace", "trace", NULL},
                {"processes", "processes", NULL},
                {"sources", "sources", NULL},
                {"events", "events", NULL}}},
    {0},
};

const analysis_kind info_analysis = {
    .name = "info",
    .summary = "What a trace holds, what it lost, and what it allows",
    .description = "Shows the machine, the events, the processes and the sources of a trace, what was lost, which "
                   "analyses it allows, and how to record for the others. FILE is an .etl, .etl.zip or .diagsession; "
                   "several are read as the sessions of one recording.",
    .examples = {{"info trace.etl", "What is in this trace, and can it be trusted?"},
                 {"info trace.etl --table processes --top 0", "Every process, with its command line"},
                 {"info trace.etl --table threads -p app", "The threads of app.exe"},
                 {"info trace.etl --images --format json", "Everything, with each image and its PDB"}},
    .menu = {{selection_options, window_options, table_options, symbol_options, reading_options, info_options}},
    .shapes = WANT_TABLES,
    .report_parts = report_parts,
    .settings_size = sizeof(info_settings),
    .read_options = read_options,
    .state_size = sizeof(info_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
