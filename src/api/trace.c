#include "etwperf/trace.h"

#include "api/query.h"
#include "etl/reader.h"
#include "events/describe/describe.h"

struct etwperf_trace {
    etl_trace *trace;
    etl_filter *everything;
    etl_reader *reader;
    const etl_record *current;
    bool has_ended;
    etwperf_record shown;
    uint64_t counters[ETL_MAX_COUNTERS];
    event_catalog *catalog;
    buffer fields;
};

etwperf_error *etwperf_trace_open(const char *const *paths, size_t path_count, etwperf_trace **out) {
    if (!out)
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_trace_open needs a place for the trace");
    *out = NULL;
    etwperf_trace *t = NULL;
    memory_run run = memory_run_begin();
    etwperf_error *error = check_paths(__func__, paths, path_count);
    if (!error && (t = memory_zeroed(1, sizeof *t)) != NULL && (t->everything = etl_filter_create()) != NULL)
        error = etl_trace_open(paths, path_count, &(progress){0}, &t->trace);
    error = memory_run_end(run, error);
    if (error || !t) {
        etwperf_trace_close(t);
        return error;
    }
    etl_filter_set_all(t->everything, ETL_TAKE);
    *out = t;
    return NULL;
}

static void show(etwperf_trace *t, const etl_record *record) {
    etl_descriptor descriptor = etl_record_descriptor(record);
    t->shown = (etwperf_record){.time_s = etl_trace_seconds(t->trace, record->ticks),
                                .ticks = record->ticks,
                                .payload = record->bytes + record->payload_at,
                                .payload_size = record->size - record->payload_at,
                                .counters = t->counters,
                                .counter_count = record->counter_count,
                                .cpu = record->cpu,
                                .pid = etl_record_pid(record),
                                .tid = etl_record_tid(record),
                                .hook = record->hook,
                                .event_id = descriptor.id,
                                .opcode = descriptor.opcode,
                                .version = record->version,
                                .pointer_size = record->pointer_size};
    memcpy(t->shown.provider, &descriptor.provider, sizeof t->shown.provider);
    for (size_t slot = 0; slot < record->counter_count; slot++)
        t->counters[slot] = etl_record_counter(record, slot);
}

etwperf_error *etwperf_trace_next(etwperf_trace *t, const etwperf_record **record) {
    if (!t || !record)
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_trace_next needs a trace and a place for the record");
    *record = NULL;
    if (t->has_ended)
        return NULL;
    memory_run run = memory_run_begin();
    etwperf_error *error = t->reader ? NULL : etl_reader_create(t->trace, t->everything, &t->reader);
    t->current = error ? NULL : etl_reader_next(t->reader);
    t->has_ended = !error && !t->current;
    error = memory_run_end(run, t->has_ended ? etl_reader_finish(t->reader, &t->trace->warnings) : error);
    if (error || !t->current)
        return error;
    show(t, t->current);
    *record = &t->shown;
    return NULL;
}

static etwperf_error *learn_descriptions(const etl_trace *trace, event_catalog *catalog) {
    etl_filter *filter = etl_filter_create();
    if (!filter)
        return error_no_memory();
    filter->interest[HOOK_NONE] = ETL_TAKE;
    etl_reader *reader;
    etwperf_error *error = etl_reader_create(trace, filter, &reader);
    for (const etl_record *record; !error && (record = etl_reader_next(reader)) != NULL;)
        error = event_catalog_learn(catalog, record);
    /* The caller's own pass meets the same damage. */
    warnings again = {0};
    error = error ? error : etl_reader_finish(reader, &again);
    warnings_free(&again);
    etl_reader_destroy(reader);
    free(filter);
    return error;
}

etwperf_error *etwperf_trace_describe(etwperf_trace *t, const char **provider, const char **name,
                                      const char **fields_json) {
    if (!t || !t->current)
        return error_new(ETWPERF_ERROR_USAGE, "etwperf_trace_describe needs a record from etwperf_trace_next");
    if (!t->catalog) {
        event_catalog *catalog = NULL;
        memory_run learning = memory_run_begin();
        etwperf_error *error = event_catalog_create(&catalog);
        error = memory_run_end(learning, error ? error : learn_descriptions(t->trace, catalog));
        if (error) {
            event_catalog_destroy(catalog);
            return error;
        }
        event_catalog_set_clock(catalog, t->trace->start_ticks, t->trace->ticks_per_s);
        t->catalog = catalog;
    }
    memory_run run = memory_run_begin();
    event_name words = event_name_of(t->catalog, t->current);
    if (provider)
        *provider = words.provider;
    if (name)
        *name = words.name;
    if (fields_json) {
        buffer_truncate(&t->fields, 0);
        event_append_fields_json(t->catalog, t->current, &t->fields);
        *fields_json = buffer_text(&t->fields);
    }
    return memory_run_end(run, NULL);
}

void etwperf_trace_rewind(etwperf_trace *t) {
    if (!t)
        return;
    etl_reader_destroy(t->reader);
    t->reader = NULL;
    t->current = NULL;
    t->has_ended = false;
}

double etwperf_trace_duration_s(const etwperf_trace *t) {
    return t ? t->trace->duration_s : 0;
}

int64_t etwperf_trace_ticks_per_s(const etwperf_trace *t) {
    return t ? t->trace->ticks_per_s : 0;
}

size_t etwperf_trace_warning_count(const etwperf_trace *t) {
    return t ? t->trace->warnings.list.count : 0;
}

const char *etwperf_trace_warning_code(const etwperf_trace *t, size_t index) {
    return index < etwperf_trace_warning_count(t) ? t->trace->warnings.list.items[index].code : NULL;
}

const char *etwperf_trace_warning_message(const etwperf_trace *t, size_t index) {
    return index < etwperf_trace_warning_count(t) ? t->trace->warnings.list.items[index].message : NULL;
}

void etwperf_trace_close(etwperf_trace *t) {
    if (!t)
        return;
    etl_reader_destroy(t->reader);
    event_catalog_destroy(t->catalog);
    etl_trace_close(t->trace);
    buffer_free(&t->fields);
    free(t->everything);
    free(t);
}
