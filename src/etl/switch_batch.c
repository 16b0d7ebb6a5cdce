#include "etl/switch_batch.h"

enum { TIDS_AT = 8, ENTRIES_AT = 88 };

cursor etl_batch_entries(const etl_record *record) {
    cursor c = etl_record_payload(record);
    cursor_seek(&c, ENTRIES_AT);
    return c;
}

static inline bool read_entry(cursor *c, uint32_t *step, etl_batch_entry *entry) {
    if (!cursor_remaining(c))
        return false;
    unsigned kind = c->data[c->pos] & 3u;
    uint64_t bits = kind == 0 ? cursor_u16(c) : kind == 3 ? cursor_u64(c) : cursor_u32(c);
    size_t table_index = (bits >> (kind == 2 ? 2 : 32)) & 15;
    *step = (uint32_t)bits >> (kind == 2 ? 15 : 2);
    entry->old_tid = kind < 2 ? 0 : load_le32(c->data + TIDS_AT + 4 * table_index);
    entry->state_or_reason = (bits >> (kind == 2 ? 9 : 36)) & 63;
    return !c->failed;
}

bool etl_batch_read_entry(cursor *c, uint32_t *step, uint32_t *old_tid) {
    etl_batch_entry entry = {0};
    bool is_read = read_entry(c, step, &entry);
    *old_tid = entry.old_tid;
    return is_read;
}

static bool next_entry(etl_batch_lane *lane, etl_batch_entry *entry) {
    uint32_t step;
    while (!read_entry(&lane->entries, &step, entry)) {
        lane->malformed += lane->entries.failed;
        lane->entries = (cursor){0};
        if (!etl_lane_advance(&lane->batches))
            return false;
        lane->entries = etl_batch_entries(&lane->batches.record);
        uint64_t start = lane->entries.failed ? 0 : load_le64(lane->entries.data);
        if (start >= ETL_TICKS_LIMIT)
            cursor_fail(&lane->entries);
        lane->ticks = (int64_t)(start % ETL_TICKS_LIMIT);
    }
    lane->ticks = MIN_OF(lane->ticks + step, (int64_t)ETL_TICKS_LIMIT - 1);
    entry->ticks = lane->ticks;
    entry->gaps = lane->batches.record.gaps + lane->malformed;
    return true;
}

bool etl_batch_lane_advance(etl_batch_lane *lane) {
    if (!lane->has_started)
        lane->has_ahead = next_entry(lane, &lane->ahead);
    lane->has_started = true;
    if (!lane->has_ahead)
        return false;
    etl_batch_entry entry = lane->ahead;
    lane->has_ahead = next_entry(lane, &lane->ahead);
    store_le32(lane->payload, lane->has_ahead && lane->ahead.gaps == entry.gaps ? lane->ahead.old_tid : ETL_NO_ID);
    store_le32(lane->payload + 4, entry.old_tid);
    lane->payload[8] = entry.state_or_reason;
    lane->record = (etl_record){.bytes = lane->payload,
                                .ticks = entry.ticks,
                                .size = sizeof lane->payload,
                                .gaps = entry.gaps,
                                .hook = HOOK_EXPANDED_SWITCH,
                                .cpu = lane->batches.record.cpu,
                                .file = lane->batches.record.file,
                                .kind = ETL_HEADER_PERFINFO,
                                .pointer_size = 8};
    return true;
}

uint32_t etl_batch_count(const etl_record *record) {
    cursor c = etl_batch_entries(record);
    uint32_t count = 0;
    for (uint32_t step, tid; etl_batch_read_entry(&c, &step, &tid);)
        count++;
    return count;
}
