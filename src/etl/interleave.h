/* The reader's inner loop, inline for the one caller that sees every record of a long trace.
 *
 * The order comes from a tournament tree of one-word keys, a record's time above its lane's number, which runs without
 * branches. */
#ifndef ETL_INTERLEAVE_H
#define ETL_INTERLEAVE_H

#include "etl/reader.h"

#define ETL_LANE_ENDED UINT64_MAX

struct etl_reader {
    uint64_t *tree; /* The root is at 1, and the leaves start at `leaf_count`. */
    size_t leaf_count;
    unsigned lane_bits;
    int64_t earliest_ticks; /* Times are clamped to what fits in a key. Only damaged ones lie outside. */
    int64_t longest_ticks;
    etl_lane *lanes;
    size_t lane_count;
    etl_batch_lane *batch_lanes; /* Numbered after `lanes`. NULL if there are none. */
    etl_filter *batch_filter;
    etl_lane_pool pool;
    const etl_trace *trace;
    etl_damage *damage; /* For each session; then one for the batch lanes, which meet the same damage again. */
    uint64_t lent_key;  /* For etl_reader_next(). */
    bool has_started;
};

static ALWAYS_INLINE uint64_t etl_interleave_key(const etl_reader *reader, size_t lane, int64_t ticks) {
    int64_t time = ticks - reader->earliest_ticks;
    if ((uint64_t)time > (uint64_t)reader->longest_ticks)
        time = time < 0 ? 0 : reader->longest_ticks;
    return (uint64_t)time << reader->lane_bits | lane;
}

/* Moves any lane on, and gives its new key. */
uint64_t etl_interleave_advance(etl_reader *reader, size_t lane);

/* The key of the first record, or ETL_LANE_ENDED. */
uint64_t etl_interleave_start(etl_reader *reader);

static ALWAYS_INLINE const etl_record *etl_interleave_record(const etl_reader *reader, uint64_t key) {
    size_t lane = (size_t)key & (reader->leaf_count - 1);
    return lane < reader->lane_count ? &reader->lanes[lane].record
                                     : &reader->batch_lanes[lane - reader->lane_count].record;
}

/* From the key and the record that came last, to the next key. */
static ALWAYS_INLINE uint64_t etl_interleave_step(etl_reader *reader, uint64_t key, const etl_record *record) {
    size_t lane = (size_t)key & (reader->leaf_count - 1);
    if (lane < reader->lane_count && etl_lane_try_next((etl_lane *)record)) {
        key = etl_interleave_key(reader, lane, record->ticks);
    } else {
        key = etl_interleave_advance(reader, lane);
        if (reader->pool.error)
            return ETL_LANE_ENDED;
    }
    uint64_t *tree = reader->tree;
    size_t node = reader->leaf_count + lane;
    do {
        tree[node] = key;
        key = MIN_OF(key, tree[node ^ 1]);
        node >>= 1;
    } while (node > 1);
    return key;
}

#endif
