#include "etl/interleave.h"

#include "base/number.h"
#include "os/thread.h"

#include <inttypes.h>

enum { LARGEST_PIECE = 128 << 10, SMALLEST_PIECE = 8 << 10, PIECES_OF_ALL_LANES = 2 << 20 };
enum { PLAIN_BYTES_AHEAD = 4 << 20, MAX_PACKED_BUFFERS_AHEAD = 4 };

/* From these sizes on, a thread saves several times what it costs to start. */
enum { PACKED_WORTH_THREADS = 256 << 10, PLAIN_WORTH_A_THREAD = 16 << 20 };
enum { USUAL_THREADS = 4 };

etl_filter *etl_filter_create(void) {
    return memory_zeroed(1, sizeof(etl_filter));
}

void etl_filter_set_all(etl_filter *filter, etl_interest interest) {
    memset(filter->interest, (int)interest, sizeof filter->interest);
}

NEVER_INLINE uint64_t etl_interleave_advance(etl_reader *reader, size_t lane) {
    if (lane < reader->lane_count) {
        etl_lane *plain = &reader->lanes[lane];
        return etl_lane_advance(plain) ? etl_interleave_key(reader, lane, plain->record.ticks) : ETL_LANE_ENDED;
    }
    etl_batch_lane *batch = &reader->batch_lanes[lane - reader->lane_count];
    return etl_batch_lane_advance(batch) ? etl_interleave_key(reader, lane, batch->record.ticks) : ETL_LANE_ENDED;
}

static size_t count_all_lanes(const etl_reader *reader) {
    return reader->lane_count * (reader->batch_lanes ? 2 : 1);
}

uint64_t etl_interleave_start(etl_reader *reader) {
    uint64_t *tree = reader->tree;
    for (size_t lane = 0; lane < reader->leaf_count; lane++)
        tree[reader->leaf_count + lane] = lane < count_all_lanes(reader) && !reader->pool.error
                                              ? etl_interleave_advance(reader, lane)
                                              : ETL_LANE_ENDED;
    for (size_t node = reader->leaf_count - 1; node > 0; node--)
        tree[node] = MIN_OF(tree[2 * node], tree[2 * node + 1]);
    return reader->pool.error ? ETL_LANE_ENDED : tree[1];
}

const etl_record *etl_reader_next(etl_reader *reader) {
    if (!reader->has_started)
        reader->lent_key = etl_interleave_start(reader);
    else if (reader->lent_key != ETL_LANE_ENDED)
        reader->lent_key =
            etl_interleave_step(reader, reader->lent_key, etl_interleave_record(reader, reader->lent_key));
    reader->has_started = true;
    return reader->lent_key == ETL_LANE_ENDED ? NULL : etl_interleave_record(reader, reader->lent_key);
}

static bool uses_cpu(const etl_session *session, size_t cpu) {
    while (session && !etl_buffers_of(session, cpu)->count)
        session = session->next;
    return session != NULL;
}

/* Orders the lanes by CPU and then by file, and returns their count. With `lanes` NULL it only counts them. */
static size_t lay_out_lanes(etl_reader *reader, const etl_filter *filter, etl_lane *lanes) {
    const etl_trace *trace = reader->trace;
    size_t cpus = 0;
    for (size_t file = 0; file < trace->sessions.count; file++)
        cpus = MAX_OF(cpus, trace->sessions.items[file].index.by_cpu.count);
    size_t count = 0;
    for (size_t cpu = 0; cpu < cpus; cpu++) {
        for (size_t file = 0; file < trace->sessions.count; file++) {
            const etl_session *session = &trace->sessions.items[file];
            if (session->previous || !uses_cpu(session, cpu))
                continue;
            if (lanes)
                lanes[count] = (etl_lane){
                    .record = {.ticks = trace->start_ticks, .cpu = (uint16_t)cpu, .file = (uint16_t)file},
                    .filter = filter,
                    .session = session,
                    .buffers = etl_buffers_of(session, cpu),
                    .reads_next_files = true,
                    .damage = &reader->damage[file],
                    .pool = &reader->pool,
                };
            count++;
        }
    }
    return count;
}

static bool add_batch_lanes(etl_reader *reader) {
    reader->batch_filter = etl_filter_create();
    reader->batch_lanes = memory_zeroed(reader->lane_count + 1, sizeof *reader->batch_lanes);
    if (!reader->batch_filter || !reader->batch_lanes)
        return false;
    reader->batch_filter->interest[HOOK_SWITCH_BATCH] = ETL_TAKE;
    for (size_t i = 0; i < reader->lane_count; i++) {
        etl_lane *lane = &reader->batch_lanes[i].batches;
        *lane = reader->lanes[i];
        lane->filter = reader->batch_filter;
        lane->damage += reader->trace->sessions.count; /* The plain lanes count the same damage. */
    }
    reader->pool.bytes_in_all *= 2;
    return true;
}

static uint64_t count_stored_bytes(const etl_trace *trace, bool is_compressed) {
    uint64_t bytes = 0;
    for (size_t file = 0; file < trace->sessions.count; file++)
        if (trace->sessions.items[file].index.is_compressed == is_compressed)
            bytes += trace->sessions.items[file].index.stored_bytes;
    return bytes;
}

/* One other thread reads plain buffers about as fast as any analysis takes their records. */
static unsigned count_threads(const etl_trace *trace) {
    uint64_t packed_bytes = count_stored_bytes(trace, true);
    unsigned threads = trace->threads;
    if (threads && !packed_bytes)
        threads = MIN_OF(threads, 2);
    else if (!threads && packed_bytes >= PACKED_WORTH_THREADS)
        threads = USUAL_THREADS;
    else if (!threads)
        threads = count_stored_bytes(trace, false) >= PLAIN_WORTH_A_THREAD ? 2 : 1;
    return threads > 1 ? MIN_OF(threads, os_core_count()) : 1;
}

/* The count is low enough that the lanes of quiet CPUs cannot take all the memory for work ahead. */
static size_t count_pieces_ahead(const etl_reader *reader) {
    if (!etl_unpacker_has_workers(reader->pool.unpacker))
        return 0;
    uint64_t buffer_size = MAX_OF(reader->trace->header->buffer_size, 1);
    if (count_stored_bytes(reader->trace, true)) {
        size_t fair = (size_t)(ETL_BYTES_AHEAD / (reader->leaf_count * buffer_size));
        return MAX_OF(1, MIN_OF(fair, MAX_PACKED_BUFFERS_AHEAD));
    }
    size_t fair = (size_t)(PLAIN_BYTES_AHEAD / (reader->leaf_count * MIN_OF(buffer_size, reader->pool.window_size)));
    return MAX_OF(1, MIN_OF(fair, ETL_MAX_PIECES_AHEAD));
}

static bool set_up(etl_reader *reader, const etl_filter *filter) {
    const etl_trace *trace = reader->trace;
    reader->damage = memory_zeroed(2 * trace->sessions.count, sizeof *reader->damage);
    reader->lanes = memory_zeroed(lay_out_lanes(reader, filter, NULL) + 1, sizeof *reader->lanes);
    if (!reader->damage || !reader->lanes)
        return false;
    reader->lane_count = lay_out_lanes(reader, filter, reader->lanes);
    for (size_t file = 0; file < trace->sessions.count; file++)
        reader->pool.bytes_in_all += trace->sessions.items[file].index.stored_bytes;
    if (trace->has_switch_batches && filter->interest[HOOK_EXPANDED_SWITCH] == ETL_TAKE && !add_batch_lanes(reader))
        return false;

    reader->lane_bits = 1;
    while ((size_t)1 << reader->lane_bits < count_all_lanes(reader))
        reader->lane_bits++;
    reader->leaf_count = (size_t)1 << reader->lane_bits;
    reader->longest_ticks = (int64_t)(ETL_LANE_ENDED >> reader->lane_bits) - 1;
    reader->earliest_ticks = MAX_OF(0, trace->start_ticks - reader->longest_ticks / 4);
    reader->pool.window_size =
        (uint32_t)MAX_OF(SMALLEST_PIECE, MIN_OF(LARGEST_PIECE, PIECES_OF_ALL_LANES / reader->leaf_count));
    reader->tree = memory_zeroed(2 * reader->leaf_count, sizeof *reader->tree);
    reader->pool.unpacker = etl_unpacker_create(count_threads(trace));
    reader->pool.pieces_ahead = reader->pool.unpacker ? count_pieces_ahead(reader) : 0;
    return reader->tree && reader->pool.unpacker;
}

etwperf_error *etl_reader_create(const etl_trace *trace, const etl_filter *filter, etl_reader **out) {
    etl_reader *reader = memory_zeroed(1, sizeof *reader);
    *out = NULL;
    if (!reader)
        return error_no_memory();
    reader->trace = trace;
    reader->pool.on_progress = &trace->on_progress;
    if (!set_up(reader, filter)) {
        etl_reader_destroy(reader);
        return error_no_memory();
    }
    *out = reader;
    return NULL;
}

etwperf_error *etl_reader_finish(etl_reader *reader, warnings *w) {
    for (size_t file = 0; file < reader->trace->sessions.count; file++) {
        const etl_damage *damage = &reader->damage[file];
        const char *name = reader->trace->sessions.items[file].name;
        if (damage->buffers)
            warnings_add(w, "damaged", "%s: %s of records in %s could not be read, the first near offset %" PRIu64,
                         name, number_of(damage->bytes, "byte", NULL).text,
                         number_of(damage->buffers, "damaged buffer", NULL).text, damage->first_offset);
        if (damage->records)
            warnings_add(w, "damaged", "%s: %s with a damaged header could not be read", name,
                         number_of(damage->records, "record", NULL).text);
    }
    uint64_t malformed = 0;
    for (size_t i = 0; reader->batch_lanes && i < reader->lane_count; i++)
        malformed += reader->batch_lanes[i].malformed;
    if (malformed)
        warnings_add(w, "damaged", "%s: %s of compact context switches could not be read to the end",
                     reader->trace->name, number_of(malformed, "batch", "batches").text);
    return reader->pool.error ? error_take(&reader->pool.error) : etl_trace_check_unchanged(reader->trace, w);
}

void etl_reader_destroy(etl_reader *reader) {
    if (!reader)
        return;
    for (size_t i = 0; i < reader->lane_count; i++) {
        etl_lane_free(&reader->lanes[i]);
        if (reader->batch_lanes)
            etl_lane_free(&reader->batch_lanes[i].batches);
    }
    error_free(reader->pool.error);
    etl_unpacker_destroy(reader->pool.unpacker);
    free(reader->batch_filter);
    free(reader->batch_lanes);
    free(reader->lanes);
    free(reader->damage);
    free(reader->tree);
    free(reader);
}
