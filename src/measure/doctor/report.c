#include "measure/doctor/report.h"

#include "record/merge/raw_trace.h"
#include "record/plan/cpus.h"
#include "record/session/sessions.h"

#define ADD_TABLE(report, name, flags, ...) \
    table_named(report, name, flags, (const column_spec[]){__VA_ARGS__}, COUNT_OF(((const column_spec[]){__VA_ARGS__})))

/* Finds the table, or adds it. */
static table *table_named(result *report, const char *name, unsigned flags, const column_spec *columns, size_t count) {
    table *t = result_find_table(report, name);
    if (t)
        return t;
    t = result_add_table(report, name, flags | TABLE_ALL_ROWS);
    t->title = name;
    table_add_columns(t, columns, count);
    return t;
}

static struct {
    const os_host *real;
    table *calls;
} watch;

/* `kind` is the information class or the control code. Returns `code`. */
static uint32_t count_call(const char *call, uint32_t kind, uint32_t code) {
    enum { CALL, KIND, CODE, COUNT };
    table *t = watch.calls;
    size_t row = 0;
    while (row < t->row_count && !(text_equal(table_get(t, row, CALL).text, call) &&
                                   table_get(t, row, KIND).count == kind && table_get(t, row, CODE).count == code))
        row++;
    if (row == t->row_count)
        TABLE_APPEND(t, cell_text(call), cell_count(kind), cell_count(code), cell_count(1));
    else
        table_add_count(t, row, COUNT, 1);
    return code;
}

static uint32_t start_trace(uint64_t *session, const uint16_t *name, etw_properties *properties) {
    return count_call("StartTrace", 0, watch.real->start_trace(session, name, properties));
}

static uint32_t control_trace(uint64_t session, const uint16_t *name, etw_properties *properties, uint32_t control) {
    return count_call("ControlTrace", control, watch.real->control_trace(session, name, properties, control));
}

static uint32_t query_all_traces(etw_properties **each, uint32_t capacity, uint32_t *count) {
    return count_call("QueryAllTraces", 0, watch.real->query_all_traces(each, capacity, count));
}

static uint32_t set_information(uint64_t session, uint32_t info_class, void *data, uint32_t size) {
    return count_call("TraceSetInformation", info_class, watch.real->set_information(session, info_class, data, size));
}

static uint32_t query_information(uint64_t session, uint32_t info_class, void *data, uint32_t size, uint32_t *needed) {
    return count_call("TraceQueryInformation", info_class,
                      watch.real->query_information(session, info_class, data, size, needed));
}

static uint32_t enable_profiling_privilege(void) {
    return count_call("AdjustTokenPrivileges", 0, watch.real->enable_profiling_privilege());
}

const os_host *report_watch_calls(result *report, const os_host *host) {
    static os_host watched;
    watch.real = host;
    watch.calls = ADD_TABLE(report, "calls", 0, {"call", KEY_TEXT}, {"class", KEY_NUMBER},
                            {"windows_error", KEY_NUMBER}, {"count", COST_COUNT});
    watched = *host;
    watched.start_trace = start_trace;
    watched.control_trace = control_trace;
    watched.query_all_traces = query_all_traces;
    watched.set_information = set_information;
    watched.query_information = query_information;
    watched.enable_profiling_privilege = enable_profiling_privilege;
    return host->has_etw ? &watched : host;
}

static void add_system(result *report, const os_machine *machine, const source_list *sources) {
    table *t = ADD_TABLE(report, "machine", TABLE_AS_LIST, {"etwperf", FACT_TEXT}, {"windows", FACT_TEXT},
                         {"wine", FACT_BOOLEAN}, {"elevated", FACT_BOOLEAN}, {"arm", FACT_BOOLEAN},
                         {"translated", FACT_BOOLEAN}, {"processor", FACT_TEXT}, {"hypervisor", FACT_TEXT},
                         {"cpus", FACT_TEXT}, {"max_sources", FACT_COUNT});
    buffer classes = {0};
    cpu_classes_append(&classes, machine);
    const char *version = arena_printf(&report->memory, "%u.%u.%u", (unsigned)machine->os_major,
                                       (unsigned)machine->os_minor, (unsigned)machine->os_build);
    TABLE_APPEND(t, cell_text(ETWPERF_VERSION), cell_text(machine->os_major ? version : NULL),
                 cell_boolean(machine->is_wine), cell_boolean(machine->is_elevated), cell_boolean(machine->is_arm),
                 cell_boolean(machine->is_translated), cell_text_if_any(machine->processor),
                 cell_text_if_any(machine->hypervisor), cell_text(buffer_text(&classes)),
                 cell_count_if_known(sources->limit));
    buffer_free(&classes);
}

static void add_sources(result *report, const source_list *sources) {
    table *t = ADD_TABLE(report, "sources", 0, {"id", KEY_NUMBER}, {"name", KEY_TEXT}, {"interval", FACT_COUNT},
                         {"min_interval", FACT_COUNT}, {"max_interval", FACT_COUNT});
    for (size_t i = 0; i < sources->list.count; i++) {
        const profile_source *s = &sources->list.items[i];
        TABLE_APPEND(t, cell_count(s->id), cell_text(s->name), cell_count_if_known(s->interval),
                     cell_count(s->min_interval), cell_count(s->max_interval));
    }
}

void report_add_owners(result *report, const char *test, const os_host *host, const source_list *sources) {
    table *t = ADD_TABLE(report, "owners", 0, {"test", KEY_TEXT}, {"cpu", KEY_NUMBER}, {"counter", KEY_NUMBER},
                         {"kind", FACT_COUNT}, {"source", FACT_COUNT}, {"tag", FACT_COUNT, .flags = COLUMN_ID});
    os_machine machine;
    host->describe_machine(&machine);
    for (uint32_t cpu = 0; cpu < machine.cpu_count; cpu++) {
        etw_counter_owners answer = {0};
        if (cpu_is_first_of_class(&machine, cpu))
            counter_owners_query(host, sources, cpu, &answer);
        for (uint32_t i = 0; i < answer.count; i++)
            if (answer.owners[i].kind != ETW_OWNER_NONE)
                TABLE_APPEND(t, cell_text(test), cell_count(cpu), cell_count(i), cell_count(answer.owners[i].kind),
                             cell_count(answer.owners[i].source), cell_count(answer.owners[i].tag));
    }
}

static void add_kernel_sessions(result *report, const os_host *host) {
    table *t = ADD_TABLE(report, "kernel_sessions", 0, {"logger", KEY_NUMBER}, {"of_etwperf", FACT_BOOLEAN},
                         {"samples_timer", FACT_BOOLEAN}, {"samples_counters", FACT_BOOLEAN}, {"counted", FACT_COUNT});
    session_list sessions = {0};
    error_free(session_list_query(host, &sessions));
    for (size_t i = 0; i < sessions.list.count; i++) {
        const session_info *s = &sessions.list.items[i];
        if (s->is_system_logger)
            TABLE_APPEND(t, cell_count(s->logger_id), cell_boolean(s->owner != OWNER_OTHER_TOOL),
                         cell_boolean(s->samples_timer), cell_boolean(s->samples_counters),
                         cell_count(s->counted_count));
    }
    session_list_free(&sessions);
}

void report_add_machine(result *report, const os_host *host) {
    os_machine machine;
    host->describe_machine(&machine);
    source_list sources = {0};
    etwperf_error *error = source_list_query(host, &sources);
    add_system(report, &machine, &sources);
    add_sources(report, &sources);
    if (!error) {
        report_add_owners(report, NULL, host, &sources);
        add_kernel_sessions(report, host);
    }
    error_free(error);
    source_list_free(&sources);
}

typedef struct {
    uint32_t hook;
    uint32_t kind;
    uint32_t version;
    uint32_t counter_count;
} record_shape;

typedef struct {
    table *rows;
    const char *test;
    size_t first_row;
    dict shapes;
} shape_tally;

static bool count_shape(void *context, const etl_record *record) {
    enum { LEAST_BYTES = 5, COUNT };
    shape_tally *tally = context;
    record_shape shape = {record->hook, record->kind, record->version, record->counter_count};
    const dict_entry *entry = dict_put(&tally->shapes, &shape, sizeof shape);
    if (!entry)
        return false;
    table *t = tally->rows;
    size_t row = tally->first_row + entry->index;
    uint32_t bytes = record->size - record->payload_at;
    if (row == t->row_count)
        TABLE_APPEND(t, cell_text(tally->test), cell_count(shape.hook), cell_count(shape.kind),
                     cell_count(shape.version), cell_count(shape.counter_count), cell_count(bytes), cell_count(0));
    table_set(t, row, LEAST_BYTES, cell_count(MIN_OF(bytes, table_get(t, row, LEAST_BYTES).count)));
    table_add_count(t, row, COUNT, 1);
    return true;
}

void report_add_trace(result *report, const char *test, const char *path, double measured_s, double stopping_s) {
    table *traces =
        ADD_TABLE(report, "traces", 0, {"test", KEY_TEXT}, {"measured_s", FACT_SECONDS}, {"stopping_s", FACT_SECONDS},
                  {"duration_s", FACT_SECONDS}, {"mode", FACT_COUNT, .flags = COLUMN_ID}, {"ticks_per_s", FACT_COUNT},
                  {"events_lost", FACT_COUNT}, {"buffers_lost", FACT_COUNT}, {"damaged", FACT_BOOLEAN});
    shape_tally tally = {.test = test};
    tally.rows = ADD_TABLE(report, "records", 0, {"test", KEY_TEXT}, {"hook", KEY_NUMBER, .flags = COLUMN_ID},
                           {"header", KEY_NUMBER}, {"version", KEY_NUMBER}, {"counters", KEY_NUMBER},
                           {"least_payload_bytes", FACT_COUNT}, {"count", COST_COUNT});
    tally.first_row = tally.rows->row_count;
    etl_trace *raw = NULL;
    warnings found = {0};
    etwperf_error *error = etl_trace_open(&path, 1, &(progress){0}, &raw);
    if (error) {
        TABLE_APPEND(traces, cell_text(test), cell_real(measured_s), cell_real(stopping_s));
    } else {
        error = raw_trace_read(raw, NULL, 0, count_shape, &tally, &found);
        TABLE_APPEND(traces, cell_text(test), cell_real(measured_s), cell_real(stopping_s), cell_real(raw->duration_s),
                     cell_count(raw->header->mode), cell_count((uint64_t)raw->ticks_per_s),
                     cell_count(raw->events_lost), cell_count(raw->buffers_lost),
                     cell_boolean(error || found.list.count));
    }
    error_free(error);
    warnings_free(&found);
    dict_free(&tally.shapes);
    etl_trace_close(raw);
}

void report_add_findings(result *report, const findings *found) {
    table *t = ADD_TABLE(report, "findings", 0, {"check", KEY_TEXT}, {"status", FACT_TEXT}, {"finding", FACT_TEXT});
    for (size_t i = 0; i < found->list.count; i++) {
        const finding *f = &found->list.items[i];
        TABLE_APPEND(t, cell_text(f->check), cell_text(finding_status_name(f->status)), cell_text(f->shareable_text));
    }
}
