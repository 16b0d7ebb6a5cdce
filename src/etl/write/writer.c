#include "etl/write/writer.h"

#include "base/array.h"
#include "base/filetime.h"

enum { MIN_BUFFER_SIZE = 1024, SECTOR_SIZE = 512, BUFFER_TYPE_HEADER = 4, CLOCK_TICK_100NS = 156250 };

/* File offsets of the logfile header's fields that change at the end. */
enum { HEADER_AT = 104, END_TIME_AT = HEADER_AT + 16, WRITTEN_AT = HEADER_AT + 36, EVENTS_LOST_AT = HEADER_AT + 48 };

#define DEFAULT_START (FILETIME_OF_1970 + INT64_C(1704110400) * FILETIME_PER_SECOND)
#define ONE_HOUR (3600 * FILETIME_PER_SECOND)

typedef struct {
    buffer records;
    uint16_t flags;
} cpu_buffer;

struct etl_writer {
    os_file *file;
    etl_writer_options options;
    ARRAY(cpu_buffer) cpus;
    bool counts_cpus; /* The options gave no number of CPUs. */
    buffer first;     /* The header's buffer, kept to be updated. */
    buffer payload;
    buffer record;
    buffer outgoing;
    size_t buffers_lost_at;
    uint64_t flushed;
    int64_t latest_ticks;
    etwperf_error *error;
};

const etl_writer_options *etl_writer_settings(const etl_writer *writer) {
    return &writer->options;
}

static int64_t frequency_of(const etl_writer_options *o) {
    if (o->clock == ETL_CLOCK_CYCLES)
        return o->cpu_mhz * INT64_C(1000000);
    return o->clock == ETL_CLOCK_SYSTEM_TIME ? FILETIME_PER_SECOND : o->qpc_frequency;
}

int64_t etl_writer_ticks_per_second(const etl_writer *writer) {
    return frequency_of(&writer->options);
}

static int64_t rescale(int64_t value, int64_t from_per_second, int64_t to_per_second) {
    return value / from_per_second * to_per_second + value % from_per_second * to_per_second / from_per_second;
}

static etl_writer_options with_defaults(etl_writer_options o) {
    o.cpus = o.cpus ? o.cpus : 1;
    o.buffer_size = o.buffer_size ? o.buffer_size : 64 << 10;
    o.pointer_size = o.pointer_size ? o.pointer_size : 8;
    o.clock = o.clock ? o.clock : ETL_CLOCK_QPC;
    o.qpc_frequency = o.qpc_frequency ? o.qpc_frequency : 10000000;
    o.cpu_mhz = o.cpu_mhz ? o.cpu_mhz : 3000;
    o.start_filetime = o.start_filetime ? o.start_filetime : DEFAULT_START;
    if (!o.boot_filetime)
        o.boot_filetime = (o.start_filetime > DEFAULT_START - ONE_HOUR ? DEFAULT_START : o.start_filetime) - ONE_HOUR;
    if (!o.start_ticks && o.clock == ETL_CLOCK_SYSTEM_TIME)
        o.start_ticks = o.start_filetime;
    if (!o.start_ticks)
        o.start_ticks = rescale(o.start_filetime - o.boot_filetime, FILETIME_PER_SECOND, frequency_of(&o));
    o.os_major = o.os_major ? o.os_major : 10;
    o.os_build = o.os_build ? o.os_build : 22631;
    o.session_name = o.session_name ? o.session_name : "etwperf";
    o.mode |= o.circular_buffers ? ETL_MODE_CIRCULAR : ETL_MODE_SEQUENTIAL;
    o.mode |= o.compressor ? ETL_MODE_COMPRESSED : 0;
    return o;
}

static etwperf_error *check_options(const etl_writer_options *o) {
    if (o->buffer_size < MIN_BUFFER_SIZE || o->buffer_size > ETL_MAX_BUFFER_SIZE || o->buffer_size % 8)
        return error_new(ETWPERF_ERROR_USAGE, "a buffer's size must be a multiple of 8 from 1 KiB to 16 MiB");
    if (o->pointer_size != 4 && o->pointer_size != 8)
        return error_new(ETWPERF_ERROR_USAGE, "the pointer size must be 4 or 8");
    if (o->compressor && o->circular_buffers)
        return error_new(ETWPERF_ERROR_USAGE, "a circular file cannot be compressed");
    return NULL;
}

void etl_writer_fail(etl_writer *writer, etwperf_error *error) {
    error_keep_first(&writer->error, error);
}

/* False if anything has failed, building `built` included. */
static bool still_good(etl_writer *w, const buffer *built) {
    if (built->failed)
        etl_writer_fail(w, error_no_memory());
    return !w->error;
}

/* `out` holds room for the header, then the body as it goes to the file. */
static void fill_buffer_header(const etl_writer *w, buffer *out, uint16_t cpu, size_t filled, uint16_t flags) {
    const etl_writer_options *o = &w->options;
    store_le32(out->data + ETL_BUFFER_SIZE_AT, (uint32_t)out->size);
    store_le32(out->data + 4, (uint32_t)filled); /* The saved offset, which some readers go by. */
    store_le64(out->data + ETL_BUFFER_SEQUENCE_AT, w->flushed);
    store_le16(out->data + ETL_BUFFER_CPU_AT, o->narrow_cpu_index ? cpu | 8 << 8 : cpu);
    store_le32(out->data + ETL_BUFFER_STATE_AT, o->compressor ? o->compressor->format : ETL_XPRESS);
    store_le32(out->data + ETL_BUFFER_FILLED_AT, (uint32_t)filled);
    store_le16(out->data + ETL_BUFFER_FLAGS_AT, o->narrow_cpu_index ? flags : flags | ETL_BUFFER_WIDE_CPU);
}

static void append_logfile_header(buffer *out, const etl_writer_options *o) {
    buffer_append_le32(out, o->buffer_size);
    buffer_append(out, (uint8_t[]){o->os_major, o->os_minor, o->compressor ? 2 : 1, o->compressor ? 0 : 5}, 4);
    buffer_append_le32(out, o->os_build);
    buffer_append_le32(out, o->cpus);
    buffer_append_le64(out, 0);
    buffer_append_le32(out, CLOCK_TICK_100NS);
    uint64_t limit = o->circular_buffers ? (o->circular_buffers + UINT64_C(1)) * o->buffer_size : 0;
    buffer_append_le32(out, (uint32_t)((limit + 0xFFFFF) >> 20));
    buffer_append_le32(out, o->mode);
    buffer_append_le32(out, 1);
    buffer_append_le32(out, 1);
    buffer_append_le32(out, o->pointer_size);
    buffer_append_le32(out, 0);
    buffer_append_le32(out, o->cpu_mhz);
    buffer_fill(out, 0, (size_t)2 * o->pointer_size);
    if (o->time_zone)
        buffer_append(out, o->time_zone, ETL_TIME_ZONE_SIZE);
    etl_pad_to(out, 232 + 2u * o->pointer_size);
    buffer_append_le64(out, o->boot_filetime);
    buffer_append_le64(out, o->qpc_frequency);
    buffer_append_le64(out, o->start_filetime);
    buffer_append_le32(out, o->clock);
    buffer_append_le32(out, 0);
    etl_append_wstr(out, o->session_name);
    etl_append_wstr(out, o->file_name);
}

static void write_first_buffer(etl_writer *w) {
    const etl_writer_options *o = &w->options;
    append_logfile_header(etl_writer_begin_payload(w), o);
    w->buffers_lost_at = HEADER_AT + 260 + 2u * o->pointer_size;
    etl_record_spec record = {
        .version = 2, .pointer_size = o->pointer_size, .payload = {w->payload.data, w->payload.size}};
    etl_pad_to(&w->first, ETL_BUFFER_HEADER_SIZE);
    if (!etl_record_append(&w->first, &record, o->start_ticks) || w->first.size > o->buffer_size) {
        etl_writer_fail(w, error_new(ETWPERF_ERROR_USAGE, "the session's names do not fit in one buffer"));
        return;
    }
    size_t filled = (w->first.size + 7) & ~(size_t)7;
    etl_pad_to(&w->first, filled);
    size_t size = o->compressor ? (filled + SECTOR_SIZE - 1) / SECTOR_SIZE * SECTOR_SIZE : o->buffer_size;
    buffer_fill(&w->first, 0xFF, MIN_OF(size, o->buffer_size) - filled);
    if (!still_good(w, &w->payload) || !still_good(w, &w->first))
        return;
    fill_buffer_header(w, &w->first, 0, filled, ETL_BUFFER_FLUSH_MARKER);
    if (o->mode & ETL_MODE_MERGED)
        store_le16(w->first.data + ETL_BUFFER_FLAGS_AT, ETL_BUFFER_FLUSH_MARKER);
    store_le16(w->first.data + ETL_BUFFER_TYPE_AT, BUFFER_TYPE_HEADER);
    w->error = os_file_write(w->file, w->first.data, w->first.size);
}

etwperf_error *etl_writer_create(os_file *file, const etl_writer_options *options, etl_writer **out) {
    *out = NULL;
    etl_writer *w = memory_zeroed(1, sizeof *w);
    if (!w)
        return error_no_memory();
    w->file = file;
    w->options = with_defaults(*options);
    w->counts_cpus = !options->cpus;
    w->error = check_options(&w->options);
    if (!w->error)
        write_first_buffer(w);
    w->options.session_name = w->options.file_name = NULL;
    w->options.time_zone = NULL;
    etwperf_error *error = error_take(&w->error);
    if (error)
        etl_writer_destroy(w);
    else
        *out = w;
    return error;
}

/* Appends the records packed, unless the trace is plain or they would outgrow a buffer. */
static bool append_packed(etl_writer *w, byte_span records) {
    if (!w->options.compressor)
        return false;
    w->options.compressor->compress(records, &w->outgoing);
    if (w->outgoing.size <= w->options.buffer_size)
        return true;
    buffer_truncate(&w->outgoing, ETL_BUFFER_HEADER_SIZE);
    return false;
}

static int64_t filetime_after(const etl_writer_options *o, int64_t ticks) {
    return o->start_filetime + rescale(ticks, frequency_of(o), FILETIME_PER_SECOND);
}

/* Windows refuses buffers whose times are out of order. A session stamps them by its clock, and a merge by the time of
 * day. */
static int64_t time_of_flush(const etl_writer *w) {
    const etl_writer_options *o = &w->options;
    return o->mode & ETL_MODE_MERGED ? filetime_after(o, w->latest_ticks) : o->start_ticks + w->latest_ticks;
}

void etl_writer_flush(etl_writer *writer, uint16_t cpu) {
    if (writer->error || cpu >= writer->cpus.count || !writer->cpus.items[cpu].records.size)
        return;
    const etl_writer_options *o = &writer->options;
    cpu_buffer *from = &writer->cpus.items[cpu];
    buffer *out = &writer->outgoing;
    size_t filled = ETL_BUFFER_HEADER_SIZE + from->records.size;
    buffer_truncate(out, 0);
    etl_pad_to(out, ETL_BUFFER_HEADER_SIZE);
    if (append_packed(writer, (byte_span){from->records.data, from->records.size})) {
        from->flags |= ETL_BUFFER_COMPRESSED;
    } else {
        buffer_append(out, from->records.data, from->records.size);
        buffer_fill(out, 0xFF, o->buffer_size - filled);
    }
    if (!still_good(writer, &from->records) || !still_good(writer, out))
        return;
    uint64_t index = writer->flushed++;
    fill_buffer_header(writer, out, cpu, filled, from->flags);
    store_le64(out->data + ETL_BUFFER_TIME_AT, time_of_flush(writer));
    if (o->circular_buffers && index >= o->circular_buffers)
        writer->error =
            os_file_write_at(writer->file, (1 + index % o->circular_buffers) * o->buffer_size, out->data, out->size);
    else
        writer->error = os_file_write(writer->file, out->data, out->size);
    buffer_truncate(&from->records, 0);
    from->flags = 0;
}

/* NULL after a failure. */
static cpu_buffer *buffer_of(etl_writer *w, uint16_t cpu) {
    if (cpu >= (w->options.narrow_cpu_index ? 256 : ETL_MAX_CPUS))
        etl_writer_fail(w, error_new(ETWPERF_ERROR_USAGE, "a buffer's header has no room for CPU %u", cpu));
    else if (!array_extend_to(&w->cpus, (size_t)cpu + 1))
        etl_writer_fail(w, error_no_memory());
    return w->error ? NULL : &w->cpus.items[cpu];
}

static void add_bytes(etl_writer *w, uint16_t cpu, int64_t ticks, byte_span record) {
    size_t room = w->options.buffer_size - ETL_BUFFER_HEADER_SIZE;
    if (record.size > room)
        etl_writer_fail(w, error_new(ETWPERF_ERROR_USAGE, "a record of %zu bytes does not fit in a buffer of %u",
                                     record.size, w->options.buffer_size));
    cpu_buffer *to = buffer_of(w, cpu);
    if (!to)
        return;
    if (record.size > room - to->records.size)
        etl_writer_flush(w, cpu);
    buffer_append(&to->records, record.data, record.size);
    etl_pad_to(&to->records, (to->records.size + 7) & ~(size_t)7);
    if (still_good(w, &to->records))
        w->latest_ticks = MAX_OF(w->latest_ticks, ticks);
}

void etl_writer_add(etl_writer *writer, const etl_record_spec *record) {
    const etl_writer_options *o = &writer->options;
    etl_record_spec spec = *record;
    spec.pointer_size = spec.pointer_size ? spec.pointer_size : o->pointer_size;
    if (writer->error || (o->filter && !o->filter(o->filter_context, &spec)))
        return;
    buffer_truncate(&writer->record, 0);
    if (!etl_record_append(&writer->record, &spec, o->start_ticks + spec.ticks))
        etl_writer_fail(writer, error_new(ETWPERF_ERROR_USAGE, "a record holds at most 65,535 bytes and 7 counters"));
    if (still_good(writer, &writer->record))
        add_bytes(writer, spec.cpu, spec.ticks, (byte_span){writer->record.data, writer->record.size});
}

void etl_writer_copy(etl_writer *writer, const etl_record *record) {
    add_bytes(writer, record->cpu, record->ticks - writer->options.start_ticks,
              (byte_span){record->bytes, record->size});
}

buffer *etl_writer_begin_payload(etl_writer *writer) {
    buffer_truncate(&writer->payload, 0);
    return &writer->payload;
}

void etl_writer_add_payload(etl_writer *writer, etl_record_spec record) {
    record.payload = (byte_span){writer->payload.data, writer->payload.size};
    if (still_good(writer, &writer->payload))
        etl_writer_add(writer, &record);
}

void etl_writer_lose(etl_writer *writer, uint16_t cpu, uint32_t events, uint32_t buffers) {
    writer->options.events_lost += events;
    writer->options.buffers_lost += buffers;
    cpu_buffer *marked = buffer_of(writer, cpu);
    if (marked)
        marked->flags |= (events ? ETL_BUFFER_EVENTS_LOST : 0) | (buffers ? ETL_BUFFER_BUFFER_LOST : 0);
}

etwperf_error *etl_writer_finish(etl_writer *writer, int64_t end_ticks) {
    size_t last = writer->cpus.count;
    while (last && !writer->cpus.items[last - 1].records.size)
        last--;
    if (last && end_ticks != ETL_END_UNCLOSED)
        writer->cpus.items[last - 1].flags |= ETL_BUFFER_FLUSH_MARKER;
    for (size_t cpu = 0; cpu < writer->cpus.count; cpu++)
        etl_writer_flush(writer, (uint16_t)cpu);
    if (writer->error)
        return error_new(writer->error->code, "%s", writer->error->message);
    const etl_writer_options *o = &writer->options;
    uint8_t *first = writer->first.data;
    if (end_ticks != ETL_END_UNCLOSED) {
        int64_t ticks = end_ticks == ETL_END_AT_LAST_RECORD ? writer->latest_ticks : end_ticks;
        store_le64(first + END_TIME_AT, filetime_after(o, ticks));
        store_le32(first + WRITTEN_AT, (uint32_t)writer->flushed + 1);
    }
    if (writer->counts_cpus)
        store_le32(first + END_TIME_AT - 4, (uint32_t)MAX_OF(writer->cpus.count, 1));
    store_le32(first + EVENTS_LOST_AT, o->events_lost);
    store_le32(first + writer->buffers_lost_at, o->buffers_lost);
    return os_file_write_at(writer->file, 0, first, writer->buffers_lost_at + 4);
}

void etl_writer_destroy(etl_writer *writer) {
    if (!writer)
        return;
    for (size_t cpu = 0; cpu < writer->cpus.count; cpu++)
        buffer_free(&writer->cpus.items[cpu].records);
    array_free(&writer->cpus);
    buffer_free(&writer->first);
    buffer_free(&writer->payload);
    buffer_free(&writer->record);
    buffer_free(&writer->outgoing);
    error_free(writer->error);
    free(writer);
}
