#include "etl/buffer_index.h"

#include "etl/record_header.h"

enum { SCAN_CHUNK = 64 << 10, PROBE_SIZE = ETL_BUFFER_HEADER_SIZE + ETL_SMALLEST_RECORD, LAST_BUFFER_TYPE = 7 };

typedef struct {
    uint32_t size;
    uint32_t filled;
    uint64_t sequence;
    uint16_t cpu;
    uint16_t flags;
    uint32_t compression;
} buffer_header;

typedef struct {
    const os_file *file;
    const etl_logfile *logfile;
    etl_buffer_index *index;
    uint32_t last_plain_size;
    uint64_t last_damage_offset;
} indexer;

/* False if the bytes cannot be a buffer's header. */
static bool parse_header(const uint8_t *bytes, buffer_header *header) {
    header->size = load_le32(bytes + ETL_BUFFER_SIZE_AT);
    header->filled = load_le32(bytes + ETL_BUFFER_FILLED_AT);
    header->sequence = load_le64(bytes + ETL_BUFFER_SEQUENCE_AT);
    header->flags = load_le16(bytes + ETL_BUFFER_FLAGS_AT);
    header->cpu =
        load_le16(bytes + ETL_BUFFER_CPU_AT) & (header->flags & ETL_BUFFER_WIDE_CPU ? ETL_MAX_CPUS - 1 : 0xFF);
    header->compression = header->flags & ETL_BUFFER_COMPRESSED ? load_le32(bytes + ETL_BUFFER_STATE_AT) : ETL_PLAIN;
    if (header->size < ETL_BUFFER_HEADER_SIZE || header->size > ETL_MAX_BUFFER_SIZE ||
        header->filled < ETL_BUFFER_HEADER_SIZE || header->filled > ETL_MAX_BUFFER_SIZE)
        return false;
    if (header->flags & ETL_BUFFER_COMPRESSED)
        return header->compression >= ETL_LZNT1 && header->compression <= ETL_XPRESS_HUFFMAN;
    return header->filled <= header->size;
}

/* A stricter test, for a place where no buffer is known to start. */
static bool is_likely_header(const indexer *x, const uint8_t *bytes) {
    buffer_header header;
    if (!parse_header(bytes, &header) || load_le16(bytes + ETL_BUFFER_TYPE_AT) > LAST_BUFFER_TYPE ||
        header.sequence >> 40 || header.filled < PROBE_SIZE)
        return false;
    if (header.compression != ETL_PLAIN)
        return header.size >= PROBE_SIZE && header.size <= 2 * header.filled + 1024;
    return header.size % 8 == 0 && etl_record_size(bytes + ETL_BUFFER_HEADER_SIZE) != 0 &&
           (header.size == x->logfile->buffer_size || header.size == x->last_plain_size || header.size % 1024 == 0 ||
            header.size == header.filled);
}

static bool is_all_zero(const uint8_t *bytes, size_t size) {
    return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Finds the first likely buffer after `from`, or else the end of the file. `*blank` tells whether all before it was
 * zeros. */
static etwperf_error *scan_for_buffer(const indexer *x, uint64_t from, uint64_t *found, bool *blank) {
    uint8_t *chunk = memory_alloc(SCAN_CHUNK + PROBE_SIZE);
    etwperf_error *error = chunk ? NULL : error_no_memory();
    *found = x->index->file_size;
    *blank = true;
    for (uint64_t offset = from; !error && offset < *found; offset += SCAN_CHUNK) {
        size_t size = 0;
        error =
            os_file_read_at(x->file, offset, chunk, (size_t)MIN_OF(SCAN_CHUNK + PROBE_SIZE, *found - offset), &size);
        if (error || is_all_zero(chunk, size))
            continue;
        size_t at = offset == from;
        while (at + PROBE_SIZE <= size && !is_likely_header(x, chunk + at))
            at++;
        if (at + PROBE_SIZE <= size)
            *found = offset + at;
        *blank = *blank && is_all_zero(chunk, *found == offset + at ? at : MIN_OF(size, SCAN_CHUNK));
    }
    free(chunk);
    return error;
}

static void note_damage(indexer *x, uint64_t offset, uint64_t size) {
    if (!x->index->damaged_stretches++)
        x->index->first_damage_offset = offset;
    x->index->damaged_bytes += size;
    x->last_damage_offset = offset;
}

/* Steps `*offset` over bytes that are no buffer. */
static etwperf_error *skip_damage(indexer *x, uint64_t *offset) {
    uint64_t next;
    bool blank;
    etwperf_error *error = scan_for_buffer(x, *offset, &next, &blank);
    /* Zeros to the end are the unused part of a preallocated file. */
    if (!error && !(blank && next == x->index->file_size))
        note_damage(x, *offset, next - *offset);
    *offset = next;
    return error;
}

static bool add_buffer(indexer *x, uint64_t offset, const buffer_header *header) {
    etl_buffer_index *index = x->index;
    uint64_t available = index->file_size - offset;
    uint32_t needed = header->compression == ETL_PLAIN ? header->filled : header->size;
    index->is_cut |= available < header->size;
    index->is_compressed |= header->compression != ETL_PLAIN;
    index->flagged_events_lost += (header->flags & ETL_BUFFER_EVENTS_LOST) != 0;
    index->flagged_buffers_lost += (header->flags & ETL_BUFFER_BUFFER_LOST) != 0;
    index->buffer_count++;
    if (!array_extend_to(&index->by_cpu, header->cpu + 1u))
        return false;
    etl_buffer_list *list = &index->by_cpu.items[header->cpu];
    uint64_t previous_offset = list->count ? list->items[list->count - 1].offset : 0;
    etl_buffer_entry entry = {
        .offset = offset,
        .sequence = header->sequence,
        .stored_size = (uint32_t)MIN_OF(available, needed) - ETL_BUFFER_HEADER_SIZE,
        .records_size = (header->filled - ETL_BUFFER_HEADER_SIZE) & 0x1FFFFFF,
        .compression = header->compression & 7,
        .is_cut = available<needed, .follows_damage = x->last_damage_offset> previous_offset,
    };
    index->stored_bytes += entry.stored_size;
    return array_push(list, entry);
}

/* A damaged size can leap over good buffers and land on another, or past the end. Plain buffers are all of one size,
 * which gives that away; for a compressed one, only the bytes at its claimed end can tell. */
static etwperf_error *check_size(const indexer *x, uint64_t offset, buffer_header *header) {
    bool is_plain = header->compression == ETL_PLAIN;
    if (is_plain && (header->size == x->last_plain_size || header->size == x->logfile->buffer_size))
        return NULL;
    if (!is_plain && header->size <= header->filled && offset + header->size <= x->index->file_size)
        return NULL;
    uint64_t next;
    bool blank;
    etwperf_error *error = scan_for_buffer(x, offset + (is_plain ? header->filled - 1 : PROBE_SIZE), &next, &blank);
    if (!error && next < x->index->file_size && next < offset + header->size)
        header->size = (uint32_t)(next - offset);
    return error;
}

/* The first buffer is left out, since a running session rewrites it when it stops. */
static uint64_t digest_of(uint64_t offset, const uint8_t *header) {
    const uint64_t odd = 0x9E3779B97F4A7C15u;
    uint64_t digest = (offset * odd ^ load_le64(header + ETL_BUFFER_SEQUENCE_AT)) * odd;
    digest = (digest ^ digest >> 32 ^ load_le32(header + ETL_BUFFER_SIZE_AT)) * odd;
    return offset ? (digest ^ digest >> 32 ^ load_le16(header + ETL_BUFFER_CPU_AT)) * odd : 0;
}

static etwperf_error *index_one(indexer *x, uint64_t *offset) {
    uint8_t bytes[ETL_BUFFER_HEADER_SIZE];
    size_t size = 0;
    size_t wanted = (size_t)MIN_OF(sizeof bytes, x->index->file_size - *offset);
    etwperf_error *error = os_file_read_at(x->file, *offset, bytes, wanted, &size);
    if (error)
        return error;
    if (size < sizeof bytes) {
        x->index->is_cut |= !is_all_zero(bytes, size);
        *offset = x->index->file_size;
        return NULL;
    }
    buffer_header header;
    if (!parse_header(bytes, &header))
        return skip_damage(x, offset);
    x->index->digest += digest_of(*offset, bytes);
    error = check_size(x, *offset, &header);
    if (!error && !add_buffer(x, *offset, &header))
        error = error_no_memory();
    if (header.compression == ETL_PLAIN)
        x->last_plain_size = header.size;
    *offset += header.size;
    return error;
}

static int compare_entries(const void *left, const void *right) {
    const etl_buffer_entry *a = left;
    const etl_buffer_entry *b = right;
    return a->sequence != b->sequence ? ORDER_OF(a->sequence, b->sequence) : ORDER_OF(a->offset, b->offset);
}

/* Returns whether the order changed. */
static bool order_by_sequence(const indexer *x, etl_buffer_list *list) {
    size_t at = 1;
    while (at < list->count && list->items[at - 1].sequence <= list->items[at].sequence)
        at++;
    if (at >= list->count)
        return false;
    array_sort(list, compare_entries);
    /* Where the order leaps back in the file, whatever was damaged near the file's end lies between. */
    for (at = 1; at < list->count; at++)
        if (list->items[at].offset < list->items[at - 1].offset && x->last_damage_offset > list->items[at - 1].offset)
            list->items[at].follows_damage = 1;
    return true;
}

/* Sequence numbers count the buffers taken. Each CPU can hold some back, but not this many. */
static bool oldest_buffers_are_gone(const etl_buffer_index *index) {
    uint64_t newest = 0;
    for (size_t cpu = 0; cpu < index->by_cpu.count; cpu++) {
        const etl_buffer_list *list = &index->by_cpu.items[cpu];
        if (list->count)
            newest = MAX_OF(newest, list->items[list->count - 1].sequence);
    }
    return newest > index->buffer_count + 2 * index->by_cpu.count;
}

etwperf_error *etl_buffer_index_build(const os_file *file, const etl_logfile *header, const progress *on_progress,
                                      etl_buffer_index *index) {
    indexer x = {.file = file, .logfile = header, .index = index};
    etwperf_error *error = os_file_size(file, &index->file_size);
    for (uint64_t offset = 0; !error && offset < index->file_size;) {
        if (index->buffer_count % 1024 == 0 && !progress_report(on_progress, "Indexing", offset, index->file_size))
            return error_cancelled();
        error = index_one(&x, &offset);
    }
    bool reordered = false;
    for (size_t cpu = 0; cpu < index->by_cpu.count; cpu++)
        reordered |= order_by_sequence(&x, &index->by_cpu.items[cpu]);
    if (header->mode & (ETL_MODE_CIRCULAR | ETL_MODE_IN_MEMORY))
        index->has_wrapped =
            reordered || (!index->is_cut && !index->damaged_stretches && oldest_buffers_are_gone(index));
    return error;
}

etwperf_error *etl_buffer_index_verify(const os_file *file, const etl_buffer_index *index, bool *is_same) {
    uint64_t digest = 0;
    etwperf_error *error = NULL;
    for (size_t cpu = 0; cpu < index->by_cpu.count; cpu++) {
        const etl_buffer_list *list = &index->by_cpu.items[cpu];
        for (size_t i = 0; !error && i < list->count; i++) {
            uint8_t bytes[ETL_BUFFER_HEADER_SIZE] = {0};
            size_t size = 0;
            error = os_file_read_at(file, list->items[i].offset, bytes, sizeof bytes, &size);
            digest += digest_of(list->items[i].offset, bytes);
        }
    }
    *is_same = digest == index->digest;
    return error;
}

void etl_buffer_index_free(etl_buffer_index *index) {
    for (size_t cpu = 0; cpu < index->by_cpu.count; cpu++)
        array_free(&index->by_cpu.items[cpu]);
    array_free(&index->by_cpu);
}
