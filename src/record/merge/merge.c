#include "record/merge/merge.h"

#include "base/filetime.h"
#include "events/own_events.h"
#include "events/providers.h"
#include "events/write/metadata.h"
#include "events/write/tracelogging.h"
#include "record/merge/image_ids.h"
#include "record/merge/raw_trace.h"
#include "record/merge/trim.h"
#include "record/plan/cpus.h"

#include <math.h>

enum { MERGED_BUFFER_SIZE = 128 << 10, SCHEMA_OPCODE = 32, LARGEST_SCHEMA = 60 << 10 };

typedef struct {
    recorder *recording;
    const etl_trace *raw;
    etl_writer *writer;
    trimmer trim;
    image_ids images;
    dict described; /* The keys are the kinds of manifest event that have been met so far. */
} merger;

/* These also name the machine, since a trace lacks Windows' own inventory unless that was asked for. */
static void write_core_kinds(const merger *m) {
    const os_machine *machine = &m->recording->machine;
    for (uint32_t cpu = 0; cpu < machine->cpu_count; cpu++) {
        tracelogging_field fields[] = {
            {.name = "cpu", .type = IN_U32, .number = cpu},
            {.name = "efficiency_class", .type = IN_U32, .number = machine->efficiency_class[cpu]},
            {.name = "name", .type = IN_STR, .text = cpu_class_name(machine, cpu)},
            {.name = "processor", .type = IN_STR, .text = machine->processor},
            {.name = "computer", .type = IN_STR, .text = machine->computer},
        };
        write_tracelogging(m->writer, &(tracelogging_spec){.provider = OWN_PROVIDER,
                                                           .provider_name = OWN_PROVIDER_NAME,
                                                           .name = OWN_EVENT_CORE_KIND,
                                                           .fields = {fields, COUNT_OF(fields)}});
    }
}

/* Source ids differ between machines, so their names are written. Windows writes them too, but not in every version,
 * and a ring overwrites them. */
static void write_source_names(const merger *m) {
    const record_plan *plan = &m->recording->plan;
    counter_config_spec counters = {0};
    for (size_t i = 0; i < plan->counted_count; i++)
        counters.names[i] = plan->counted[i]->name;
    if (plan->counted_count)
        write_counter_config(m->writer, &counters);
    for (size_t i = 0; i < plan->sampled.count; i++) {
        const planned_sample *sample = &plan->sampled.items[i];
        write_interval(
            m->writer,
            &(interval_spec){.source = sample->source->id, .interval = sample->interval, .name = sample->source->name});
    }
}

static void write_schema_once(merger *m, const etl_record *record) {
    enum { PROVIDER_AT = 24, DESCRIPTOR_AT = 40, ID_AND_VERSION_SIZE = 3 };
    if (record->kind != ETL_HEADER_EVENT || etl_record_item(record, ETL_ITEM_TRACELOGGING_SCHEMA).data)
        return;
    size_t known = dict_count(&m->described);
    dict_put(&m->described, record->bytes + PROVIDER_AT, sizeof(guid) + ID_AND_VERSION_SIZE);
    if (dict_count(&m->described) == known)
        return;
    guid provider = guid_load(record->bytes + PROVIDER_AT);
    etw_event_descriptor event;
    memcpy(&event, record->bytes + DESCRIPTOR_AT, sizeof event);
    uint32_t size = 0;
    const os_host *host = m->recording->host;
    if (host->get_manifest_event(&provider, &event, NULL, &size) != ETW_INSUFFICIENT_BUFFER || size > LARGEST_SCHEMA)
        return;
    uint8_t *schema = buffer_extend(etl_writer_begin_payload(m->writer), size);
    if (schema && !host->get_manifest_event(&provider, &event, schema, &size))
        etl_writer_add_payload(m->writer, (etl_record_spec){.ticks = record->ticks - m->trim.start_ticks,
                                                            .cpu = record->cpu,
                                                            .kind = ETL_HEADER_CLASSIC,
                                                            .provider = PROVIDER_EVENT_METADATA,
                                                            .opcode = SCHEMA_OPCODE});
}

static bool copy_record(void *context, const etl_record *raw_record) {
    merger *m = context;
    const etl_record *record = trimmer_take(&m->trim, raw_record);
    if (!record)
        return true;
    /* A temporary trace is only counted, which needs no symbols or schemas. */
    if (!m->recording->is_temporary) {
        image_ids_write(&m->images, m->writer, record);
        write_schema_once(m, record);
    }
    etl_writer_copy(m->writer, record);
    return true;
}

static etl_writer_options options_of(const merger *m) {
    const etl_logfile *header = m->raw->header;
    double skipped_s = etl_trace_seconds(m->raw, m->trim.start_ticks);
    return (etl_writer_options){
        .cpus = header->cpus,
        .buffer_size = MERGED_BUFFER_SIZE,
        .pointer_size = (uint8_t)header->pointer_size,
        .mode = ETL_MODE_MERGED,
        .clock = (etl_clock)header->clock,
        .qpc_frequency = header->ticks_per_s,
        .cpu_mhz = header->cpu_mhz,
        .start_filetime = header->start_time + (int64_t)(skipped_s * FILETIME_PER_SECOND),
        .boot_filetime = header->boot_time,
        .start_ticks = m->trim.start_ticks,
        .os_major = (uint8_t)header->os_major,
        .os_minor = (uint8_t)header->os_minor,
        .os_build = header->os_build,
        .time_zone = header->time_zone,
        .session_name = "Relogger", /* Every file that Windows has merged has these two names. */
        .file_name = "[multiple files]",
        .events_lost = m->recording->events_lost,
        .buffers_lost = m->recording->buffers_lost,
    };
}

/* Rates divide by the trace's length, so the rundown and the stop, during which nothing is measured, lie beyond its
 * end. A session that ended by itself has an earlier one. */
static int64_t length_ticks(const merger *m) {
    if (m->raw->duration_s < 0)
        return ETL_END_AT_LAST_RECORD;
    int64_t end = MIN_OF(etl_trace_ticks(m->raw, m->raw->duration_s), m->trim.end_ticks);
    return MAX_OF(end - m->trim.start_ticks, 0);
}

/* The host's clock is the trace's. If the two disagree after all, nothing is cut. */
static int64_t end_asked_for(const recorder *r, const etl_trace *raw) {
    int64_t ticks = llround(r->ended_s * (double)raw->ticks_per_s);
    return ticks >= raw->start_ticks ? ticks : INT64_MAX;
}

static etwperf_error *write_merged(merger *m) {
    recorder *r = m->recording;
    etl_writer_options options = options_of(m);
    os_file *file = NULL;
    etwperf_error *error = os_file_create_replacement(r->trace_path, &file);
    if (!error)
        error = etl_writer_create(file, &options, &m->writer);
    if (!error) {
        image_ids_init(&m->images, r->host, m->writer);
        write_core_kinds(m);
        write_source_names(m);
        error = raw_trace_read(m->raw, NULL, 0, copy_record, m, &r->warnings);
        image_ids_finish(&m->images, &r->warnings);
    }
    if (!error)
        error = etl_writer_finish(m->writer, length_ticks(m));
    if (!error)
        error = memory_failed() ? error_no_memory() : os_file_commit(file);
    etl_writer_destroy(m->writer);
    os_file_close(file);
    dict_free(&m->described);
    trimmer_free(&m->trim);
    return error_wrap(error, "cannot merge into %s", r->trace_path);
}

etwperf_error *merge_recording(recorder *r, const progress *on_progress, merge_report *out) {
    etl_trace *raw = NULL;
    /* A recording cannot be made again, so its merge is never cancelled. */
    progress uncancellable = on_progress ? *on_progress : (progress){0};
    uncancellable.is_cancelled = NULL;
    etwperf_error *error = etl_trace_open(&r->raw_path, 1, &uncancellable, &raw);
    if (error)
        return error;
    const etl_buffer_index *index = &raw->sessions.items[0].index;
    merger m = {
        .recording = r, .raw = raw, .trim = {.start_ticks = raw->start_ticks, .end_ticks = end_asked_for(r, raw)}};
    r->events_lost = MAX_OF(r->events_lost, raw->header->events_lost);
    r->buffers_lost = MAX_OF(r->buffers_lost, raw->header->buffers_lost);
    error = raw_trace_check(raw, r);
    if (!error && index->has_wrapped)
        error = raw_trace_ring_start(raw, &m.trim.start_ticks);
    if (!error)
        error = write_merged(&m);
    *out = (merge_report){index->file_size, (double)MAX_OF(length_ticks(&m), 0) / (double)raw->ticks_per_s};
    if (!error && index->has_wrapped)
        warnings_add(&r->warnings, "ring_wrapped", "the ring kept the last %.3f s of %.3f", out->duration_s,
                     r->stopped_s - r->started_s);
    if (!error && (index->is_cut || index->damaged_bytes))
        warnings_add(&r->warnings, "damaged", "Windows' raw file was damaged or cut short, so records are missing");
    etl_trace_close(raw);
    return error;
}
