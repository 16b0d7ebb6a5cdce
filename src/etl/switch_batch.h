/* Compact context switches, expanded so that they can be interleaved like ordinary ones.
 *
 * A batch is written long after its entries, and no entry names its new thread. So each CPU gets a second lane that
 * reads only batches, as far ahead as it takes. */
#ifndef ETL_SWITCH_BATCH_H
#define ETL_SWITCH_BATCH_H

#include "etl/lane.h"

/* The hook of an expanded entry. Its payload is the u32 new tid, or ETL_NO_ID if unknown, the u32 old one, and the u8
 * that holds the old thread's state or wait reason. */
enum { HOOK_EXPANDED_SWITCH = 0xFFFE };

typedef struct {
    int64_t ticks;
    uint32_t old_tid;
    uint32_t gaps;
    uint8_t state_or_reason;
} etl_batch_entry;

typedef struct {
    etl_record record;
    etl_lane batches; /* Its filter admits HOOK_SWITCH_BATCH alone. */
    cursor entries;
    int64_t ticks;
    etl_batch_entry ahead;
    bool has_ahead;
    bool has_started;
    uint32_t malformed;
    uint8_t payload[9];
} etl_batch_lane;

/* Moves `record` to the next switch. False at the end. */
bool etl_batch_lane_advance(etl_batch_lane *lane);

/* The entries of a HOOK_SWITCH_BATCH record. Reading returns false at their end, and sets `failed` if one was cut. */
cursor etl_batch_entries(const etl_record *record);
bool etl_batch_read_entry(cursor *c, uint32_t *step, uint32_t *old_tid);

/* How many switches a HOOK_SWITCH_BATCH record holds. */
uint32_t etl_batch_count(const etl_record *record);

#endif
