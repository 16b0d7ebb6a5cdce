#include "etl/logfile.h"

#include "base/filetime.h"
#include "base/utf.h"
#include "etl/record.h"

enum { LARGEST_RECORD = 0x10000 };

static int64_t read_time(cursor *c) {
    uint64_t time = cursor_u64(c);
    return time < UINT64_C(1) << 62 ? (int64_t)time : 0;
}

static etwperf_error *choose_clock(etl_logfile *header, int64_t qpc_frequency) {
    /* Old systems leave the type 0 for their default. */
    if (header->clock == ETL_CLOCK_SYSTEM_TIME || (header->clock == 0 && qpc_frequency == 0))
        header->ticks_per_s = FILETIME_PER_SECOND;
    else if (header->clock == ETL_CLOCK_CYCLES)
        header->ticks_per_s = header->cpu_mhz * INT64_C(1000000);
    else if (header->clock <= ETL_CLOCK_QPC)
        header->ticks_per_s = qpc_frequency;
    else
        return error_new(ETWPERF_ERROR_INPUT, "the trace's header is damaged: there is no clock of type %u",
                         (unsigned)header->clock);
    if (header->ticks_per_s <= 0)
        return error_new(ETWPERF_ERROR_INPUT, "the trace's header is damaged: its clock has no frequency");
    return NULL;
}

static etwperf_error *parse(const etl_record *record, arena *memory, etl_logfile *header) {
    cursor c = etl_record_payload(record);
    *header = (etl_logfile){.start_ticks = record->ticks, .pointer_size = record->pointer_size};
    header->buffer_size = cursor_u32(&c);
    header->os_major = cursor_u8(&c);
    header->os_minor = cursor_u8(&c);
    cursor_skip(&c, 2);
    header->os_build = cursor_u32(&c);
    header->cpus = cursor_u32(&c);
    header->end_time = read_time(&c);
    cursor_skip(&c, 8);
    header->mode = cursor_u32(&c);
    header->buffers_written = cursor_u32(&c);
    cursor_skip(&c, 4);
    uint32_t stated_pointer_size = cursor_u32(&c);
    if (stated_pointer_size == 4 || stated_pointer_size == 8)
        header->pointer_size = stated_pointer_size;
    header->events_lost = cursor_u32(&c);
    header->cpu_mhz = cursor_u32(&c);
    cursor_skip(&c, (size_t)2 * record->pointer_size);
    byte_span time_zone = cursor_bytes(&c, ETL_TIME_ZONE_SIZE);
    if (!c.failed)
        memcpy(header->time_zone, time_zone.data, ETL_TIME_ZONE_SIZE);
    header->boot_time = read_time(&c);
    int64_t qpc_frequency = read_time(&c);
    header->start_time = read_time(&c);
    header->clock = cursor_u32(&c);
    header->buffers_lost = cursor_u32(&c);
    if (c.failed)
        return error_new(ETWPERF_ERROR_INPUT, "the trace's header is damaged: it is too short");

    buffer name = {0};
    utf8_append_utf16(&name, cursor_wstr(&c));
    header->session_name = arena_strdup(memory, buffer_text(&name));
    buffer_free(&name);
    return header->session_name ? choose_clock(header, qpc_frequency) : error_no_memory();
}

etwperf_error *etl_logfile_read(const os_file *file, arena *memory, etl_logfile *out) {
    uint8_t *bytes = memory_alloc(LARGEST_RECORD);
    if (!bytes)
        return error_no_memory();
    size_t size = 0;
    etl_record record = {0};
    etwperf_error *error = os_file_read_at(file, ETL_BUFFER_HEADER_SIZE, bytes, LARGEST_RECORD, &size);
    if (!error && (!etl_record_parse(bytes, size, &record) || record.hook != HOOK_LOGFILE_HEADER))
        error = error_new(ETWPERF_ERROR_INPUT, "the trace is cut short or damaged within its header");
    if (!error)
        error = parse(&record, memory, out);
    free(bytes);
    return error;
}
