/* What a trace holds, and what can be done with it. */
#include "analysis/info/inventory.h"
#include "analysis/info/record_counts.h"
#include "analysis/registry.h"
#include "base/filetime.h"
#include "etl/switch_batch.h"
#include "events/code_metadata.h"
#include "events/own_reading.h"
#include "events/windowsperf.h"
#include "query/source_table.h"

static const option_spec info_options[] = {
    {"images", 0, OPTION_FLAG, NULL, "Also list every image that was loaded, with its PDB"},
    {0},
};

typedef struct {
    record_counts kinds;
    time_window window;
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

static void learn(info_state *s, const etl_record *record) {
    record_counts_learn(&s->kinds, record);
    s->has_pdb_identities = s->has_pdb_identities || metadata_kind_of(record) == METADATA_IMAGE_PDB;
}

static NEVER_INLINE void count_any(info_state *s, const etl_record *record) {
    if (record->hook == HOOK_NONE)
        learn(s, record);
    if (!window_holds(&s->window, record->ticks))
        return;
    record_counts_add(&s->kinds, record);
    if (record->hook == HOOK_SWITCH)
        s->counter_count = MAX_OF(s->counter_count, record->counter_count);
    else if (record->hook == HOOK_SWITCH_BATCH)
        s->compact_switches += etl_batch_count(record);
}

static bool peek(void *context, const etl_record *record) {
    info_state *s = context;
    /* Samples, stacks and the like only need counting. */
    if (record->hook > HOOK_SWITCH_BATCH && s->kinds.by_hook[record->hook] && window_holds(&s->window, record->ticks))
        record_counts_add(&s->kinds, record);
    else
        count_any(s, record);
    return false;
}

static etwperf_error *start(analysis_task *task) {
    info_state *s = task->state;
    s->window = task->window;
    etwperf_error *error = record_counts_init(&s->kinds);
    unsigned needs = NEED_KERNEL_PEEKS | (lists_images(task) ? NEED_MODULES : 0);
    return error ? error : model_listen(task->model, &(model_listener){.context = s, .needs = needs, .peek = peek});
}

static const char *windows_name(const etl_logfile *header) {
    static const char *const of_version_6[] = {"Windows Vista", "Windows 7", "Windows 8", "Windows 8.1"};
    if (header->os_major == 10)
        return header->os_build >= 22000 ? "Windows 11" : "Windows 10";
    return header->os_major == 6 && header->os_minor < COUNT_OF(of_version_6) ? of_version_6[header->os_minor]
                                                                              : "Windows";
}

/* Only a text can be unknown. */
static void add_fact(table *t, const char *name, cell value) {
    table_set(t, 0, TABLE_COLUMN(t, name, .type = value.kind == CELL_NULL ? CELL_TEXT : value.kind), value);
}

static uint64_t count_samples(const info_state *s) {
    return record_counts_of_hook(&s->kinds, HOOK_TIMER_SAMPLE) + record_counts_of_hook(&s->kinds, HOOK_COUNTER_SAMPLE);
}

static uint64_t count_switches(const info_state *s) {
    return record_counts_of_hook(&s->kinds, HOOK_SWITCH) + s->compact_switches;
}

static uint64_t count_stacks(const info_state *s) {
    return record_counts_of_hook(&s->kinds, HOOK_STACK) + record_counts_of_hook(&s->kinds, HOOK_STACK_KERNEL_KEY) +
           record_counts_of_hook(&s->kinds, HOOK_STACK_USER_KEY);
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
    for (size_t i = 0; i < s->kinds.kinds.count; i++)
        records += s->kinds.kinds.items[i]->count;
    add_fact(t, "records", cell_count(records));
    add_fact(t, "samples", cell_count(count_samples(s)));
    add_fact(t, "switches", cell_count(count_switches(s)));
    add_fact(t, "ready_events", cell_count(record_counts_of_hook(&s->kinds, HOOK_READY_THREAD)));
    add_fact(t, "stacks", cell_count(count_stacks(s)));
    add_fact(t, "events_lost", cell_count(trace->events_lost));
    add_fact(t, "buffers_lost", cell_count(trace->buffers_lost));
}

/* WindowsPerf and `stat --etw` log these. */
static bool has_readings(const info_state *s) {
    for (size_t i = 0; i < s->kinds.kinds.count; i++) {
        const etl_record *example = &s->kinds.kinds.items[i]->example;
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
        return record_counts_of_hook(&s->kinds, (uint16_t)content);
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
    table *events = result_add_table(task->result, "events", 0);
    events->title = "Events";
    record_counts_fill_table(&s->kinds, events);
    inventory_add_processes(task);
    if (lists_images(task))
        inventory_add_images(task);
    selection_warn(&task->selection, &task->result->warnings);
    sources_add_counters(task, sources_add_table(task, 0), s->counter_count);
    add_abilities(task);
    return NULL;
}

static void destroy(analysis_task *task) {
    record_counts_free(&((info_state *)task->state)->kinds);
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
