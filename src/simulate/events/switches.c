/* Writes context switches, whole and compact, and ReadyThread. */
#include "events/write/payload.h"
#include "simulate/events/kernel.h"

enum { BATCH_THREADS = 16, BATCH_TIDS_AT = 8, BATCH_ENTRIES_AT = 88, BASE_PRIORITY = 8, WAIT_REASON_COUNT = 39 };

void write_switch(etl_writer *writer, const switch_spec *spec) {
    uint8_t version = OR_DEFAULT(spec->version, 4);
    uint8_t state = OR_DEFAULT(spec->state, spec->from ? SWITCH_STATE_WAITING : SWITCH_STATE_RUNNING);
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le32(out, spec->to);
    buffer_append_le32(out, spec->from);
    buffer_append(out, (uint8_t[]){spec->new_priority, spec->old_priority, spec->cstate, 0}, 4);
    buffer_append(out, (uint8_t[]){spec->wait_reason, 0, state, (uint8_t)spec->cpu}, 4);
    etl_pad_to(out, version >= 5 ? 28 : 24);
    etl_record_spec record = perfinfo_record(spec->ticks, spec->cpu, HOOK_SWITCH, version);
    record.counters = spec->counters;
    record.pebs_index = spec->pebs_index;
    etl_writer_add_payload(writer, record);
    stack_spec stack = {
        .ticks = spec->ticks, .cpu = spec->cpu, .pid = spec->pid, .tid = spec->to, .frames = spec->stack};
    write_stack_halves(writer, &stack);
}

/* Returns the thread's place in the batch's table, adding it if need be, or BATCH_THREADS if the table is full. */
static uint32_t table_index(uint32_t tids[BATCH_THREADS], uint32_t tid) {
    uint32_t index = 0;
    while (index < BATCH_THREADS && tids[index] && tids[index] != tid)
        index++;
    if (index < BATCH_THREADS)
        tids[index] = tid;
    return index;
}

static void append_entry(buffer *out, const compact_switch *entry, uint32_t step, uint32_t index) {
    if (!entry->from) {
        if (step < 1u << 14)
            buffer_append_le16(out, (uint16_t)(step << 2));
        else
            buffer_append_le32(out, step << 2 | 1);
        return;
    }
    bool waits = !entry->state || entry->state == SWITCH_STATE_WAITING;
    uint32_t reason = (waits ? entry->wait_reason : WAIT_REASON_COUNT + entry->state) & 63;
    if (step < 1u << 17) {
        buffer_append_le32(out, step << 15 | reason << 9 | index << 2 | 2);
    } else {
        buffer_append_le32(out, step << 2 | 3);
        buffer_append_le32(out, BASE_PRIORITY << 10 | reason << 4 | index);
    }
}

void write_switch_batch(etl_writer *writer, const switch_batch_spec *spec) {
    int64_t ticks = OR_DEFAULT(spec->start_ticks, spec->switches.count ? spec->switches.items[0].ticks : spec->ticks);
    uint32_t tids[BATCH_THREADS] = {0};
    buffer *out = etl_writer_begin_payload(writer);
    append_raw_ticks(out, writer, ticks);
    etl_pad_to(out, BATCH_ENTRIES_AT - BATCH_THREADS);
    buffer_fill(out, BASE_PRIORITY, BATCH_THREADS);
    for (size_t i = 0; i < spec->switches.count; i++) {
        const compact_switch *entry = &spec->switches.items[i];
        uint32_t index = entry->from ? table_index(tids, entry->from) : 0;
        int64_t step = entry->ticks - ticks;
        if (index == BATCH_THREADS || step < 0 || step >= 1 << 30) {
            etl_writer_fail(writer, error_new(ETWPERF_ERROR_USAGE, "compact switch %zu does not fit its batch", i));
            return;
        }
        append_entry(out, entry, (uint32_t)step, index);
        ticks = entry->ticks;
    }
    if (!out->failed)
        memcpy(out->data + BATCH_TIDS_AT, tids, sizeof tids);
    etl_writer_add_payload(writer, perfinfo_record(spec->ticks, spec->cpu, HOOK_SWITCH_BATCH, 2));
}

void write_ready(etl_writer *writer, const ready_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le32(out, spec->tid);
    buffer_append(out, (uint8_t[]){1, 0, spec->from_dpc, 0}, 4);
    etl_writer_add_payload(writer, perfinfo_record(spec->ticks, spec->cpu, HOOK_READY_THREAD, 2));
    stack_spec stack = {
        .ticks = spec->ticks, .cpu = spec->cpu, .pid = spec->by_pid, .tid = spec->by_tid, .frames = spec->stack};
    write_stack_halves(writer, &stack);
}

void write_counter_status(etl_writer *writer, const counter_status_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le32(out, spec->cpu);
    buffer_append_le32(out, (uint32_t)spec->sources.count);
    for (size_t i = 0; i < spec->sources.count; i++) {
        buffer_append_le32(out, (uint32_t)spec->sources.items[i]);
        if (spec->last_good_ticks && i + 1 == spec->sources.count)
            append_raw_ticks(out, writer, spec->last_good_ticks);
        else
            buffer_append_le64(out, 0);
    }
    etl_writer_add_payload(writer, perfinfo_record(spec->ticks, spec->cpu, HOOK_COUNTER_CORRUPTION, 2));
}
