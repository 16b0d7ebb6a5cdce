/* What a trace holds, and what can be done with it. */
#include "analysis/info/census.h"
#include "analysis/info/inventory.h"
#include "base/filetime.h"
#include "etl/switch_batch.h"
#include "events/code_notes.h"
#include "events/own_reading.h"
#include "events/windowsperf.h"
#include "query/source_table.h"

static const option_spec info_options[] = {
    {"images", 0, OPTION_FLAG, NULL, "Also list every image that was loaded, with its PDB"},
    {0},
};

typedef struct {
    census kinds;
    time_window window;
    uint64_t compact_switches;
    bool has_pdb_notes;
    uint8_t counter_count;
} info_state;

static void learn(info_state *s, const etl_record *record) {
    census_learn(&s->kinds, record);
    s->has_pdb_notes = s->has_pdb_notes || note_kind_of(record) == NOTE_IMAGE_PDB;
}

static NEVER_INLINE void count_any(info_state *s, const etl_record *record) {
    if (record->hook == HOOK_NONE)
        learn(s, record);
    if (!window_holds(&s->window, record->ticks))
        return;
    census_count(&s->kinds, record);
    if (record->hook == HOOK_SWITCH)
        s->counter_count = MAX_OF(s->counter_count, record->counter_count);
    else if (record->hook == HOOK_SWITCH_BATCH)
        s->compact_switches += etl_batch_count(record);
}

static bool peek(void *context, const etl_record *record) {
    info_state *s = context;
    /* Samples, stacks and the like only need counting. */
    if (record->hook > HOOK_SWITCH_BATCH && s->kinds.by_hook[record->hook] && window_holds(&s->window, record->ticks))
        census_count(&s->kinds, record);
    else
        count_any(s, record);
    return false;
}

static etwperf_error *start(analysis_job *job) {
    info_state *s = job->state;
    s->window = job->window;
    etwperf_error *error = census_init(&s->kinds);
    unsigned needs = NEED_KERNEL_PEEKS | (options_have(job->options, "images") ? NEED_MODULES : 0);
    return error ? error : model_listen(job->model, &(model_listener){.context = s, .needs = needs, .peek = peek});
}

static const char *windows_name(const etl_logfile *header) {
    static const char *const of_version_6[] = {"Windows Vista", "Windows 7", "Windows 8", "Windows 8.1"};
    if (header->os_major == 10)
        return header->os_build >= 22000 ? "Windows 11" : "Windows 10";
    return header->os_major == 6 && header->os_minor < COUNT_OF(of_version_6) ? of_version_6[header->os_minor]
                                                                              : "Windows";
}

static void add_fact(table *t, const char *name, cell value) {
    table_set(t, 0, table_add_column(t, name, 0, 0), value);
}

static uint64_t count_samples(const info_state *s) {
    return census_of_hook(&s->kinds, HOOK_TIMER_SAMPLE) + census_of_hook(&s->kinds, HOOK_COUNTER_SAMPLE);
}

static uint64_t count_switches(const info_state *s) {
    return census_of_hook(&s->kinds, HOOK_SWITCH) + s->compact_switches;
}

static uint64_t count_stacks(const info_state *s) {
    return census_of_hook(&s->kinds, HOOK_STACK) + census_of_hook(&s->kinds, HOOK_STACK_KERNEL_KEY) +
           census_of_hook(&s->kinds, HOOK_STACK_USER_KEY);
}

static void add_trace(analysis_job *job) {
    const info_state *s = job->state;
    const etl_trace *trace = job->trace;
    const etl_logfile *header = trace->header;
    const machine_facts *machine = model_machine(job->model);
    table *t = result_add_table(job->result, "trace", TABLE_AS_LIST);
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
    add_fact(t, "duration_s", cell_real(trace->duration_s));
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
    add_fact(t, "ready_events", cell_count(census_of_hook(&s->kinds, HOOK_READY_THREAD)));
    add_fact(t, "stacks", cell_count(count_stacks(s)));
    add_fact(t, "events_lost", cell_count(trace->events_lost));
    add_fact(t, "buffers_lost", cell_count(trace->buffers_lost));
}

/* Of WindowsPerf, or of `stat --etw`. */
static bool has_readings(const info_state *s) {
    for (size_t i = 0; i < s->kinds.kinds.count; i++) {
        const etl_record *example = &s->kinds.kinds.items[i]->example;
        if (is_driver_reading(example) || is_app_reading(example) || is_own_reading(example))
            return true;
    }
    return false;
}

static void add_abilities(analysis_job *job) {
    const info_state *s = job->state;
    bool has_switches = count_switches(s) != 0;
    const struct {
        const char *command;
        const char *gives;
        bool is_available;
        const char *how_to_record;
    } abilities[] = {
        {"counters", "CPU time", has_switches, "etwperf record --count cycles,instructions"},
        {"counters", "exact counts", s->counter_count != 0, "etwperf record --count cycles,instructions"},
        {"profile", "time samples", census_of_hook(&s->kinds, HOOK_TIMER_SAMPLE) != 0, "etwperf record --preset cpu"},
        {"profile", "counter samples", census_of_hook(&s->kinds, HOOK_COUNTER_SAMPLE) != 0,
         "etwperf record --preset ipc"},
        {"profile", "call stacks", count_samples(s) && count_stacks(s), "etwperf record --stacks"},
        {"timeline", "counts over time", has_switches || count_samples(s) || has_readings(s),
         "etwperf record --count cycles,instructions"},
        {"symbols", "PDB identities", s->has_pdb_notes, "etwperf record, or xperf -merge"},
        {"wakeups", "idle wakeups", has_switches, "etwperf record --preset wakeups"},
        {"wakeups", "wakers", has_switches && census_of_hook(&s->kinds, HOOK_READY_THREAD),
         "etwperf record --preset wakeups"},
    };
    table *t = result_add_table(job->result, "abilities", TABLE_ALL_ROWS);
    t->title = "What it allows";
    table_add_column(t, "command", COLUMN_KEY, 0);
    table_add_column(t, "gives", COLUMN_KEY, 0);
    table_add_column(t, "available", 0, 0);
    table_add_column(t, "how_to_record", COLUMN_KEY, 0);
    for (size_t i = 0; i < COUNT_OF(abilities); i++)
        TABLE_APPEND(t, cell_text(abilities[i].command), cell_text(abilities[i].gives),
                     cell_boolean(abilities[i].is_available),
                     cell_text(abilities[i].is_available ? NULL : abilities[i].how_to_record));
}

static etwperf_error *finish(analysis_job *job) {
    info_state *s = job->state;
    add_trace(job);
    table *events = result_add_table(job->result, "events", 0);
    events->title = "Events";
    census_fill_table(&s->kinds, events);
    etwperf_error *error = inventory_add_tables(job);
    sources_add_counters(job, sources_add_table(job, 0), s->counter_count);
    add_abilities(job);
    return error;
}

static void destroy(analysis_job *job) {
    census_free(&((info_state *)job->state)->kinds);
}

const analysis_kind info_analysis = {
    .name = "info",
    .menu = {{selection_options, window_options, table_options, symbol_options, reading_options, info_options}},
    .shapes = WANT_TABLES,
    .state_size = sizeof(info_state),
    .start = start,
    .finish = finish,
    .destroy = destroy,
};
