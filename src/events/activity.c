#include "events/activity.h"

#include "etl/switch_batch.h"
#include "events/kernel.h"

enum { REASON_AT = 12, STATE_AT = 14, COMPACT_REASON_AT = 8 };
enum { STATE_READY = 1, STATE_RUNNING = 2, STATE_STANDBY = 3, STATE_TERMINATED = 4, STATE_DEFERRED_READY = 7 };

/* A compact switch has a reason, or the state plus the number of reasons that its kernel knows. That number was 37 up
 * to Windows 7 and 39 up to the first builds of Windows 10. When it grew after that is not known for certain. */
enum { REASONS_OF_WINDOWS_7 = 37, REASONS_OF_WINDOWS_8 = 39, WINDOWS_8 = 9200, LAST_BUILD_WITH_39 = 14393 };

static wait_reason reason_of_state(unsigned state, wait_reason otherwise) {
    if (state == STATE_READY || state == STATE_RUNNING || state == STATE_STANDBY || state == STATE_DEFERRED_READY)
        return REASON_PREEMPTED;
    return state == STATE_TERMINATED ? REASON_TERMINATED : otherwise;
}

wait_reason decode_wait_reason(const etl_record *record, uint32_t os_build) {
    const uint8_t *payload = record->bytes + record->payload_at;
    if (record->hook != HOOK_EXPANDED_SWITCH)
        return reason_of_state(payload[STATE_AT], (wait_reason)payload[REASON_AT]);
    unsigned value = payload[COMPACT_REASON_AT];
    unsigned limit = os_build && os_build < WINDOWS_8 ? REASONS_OF_WINDOWS_7 : REASONS_OF_WINDOWS_8;
    if (value < limit)
        return (wait_reason)value;
    return os_build && os_build <= LAST_BUILD_WITH_39 ? reason_of_state(value - limit, REASON_UNKNOWN) : REASON_UNKNOWN;
}

bool decode_disk_io(const etl_record *record, disk_io_payload *out) {
    cursor c = etl_record_payload(record);
    *out = (disk_io_payload){.disk = cursor_u32(&c), .response_ticks = -1, .tid = etl_record_tid(record)};
    cursor_skip(&c, 4);
    out->bytes = cursor_u32(&c);
    cursor_skip(&c, 12);
    out->file_object = cursor_pointer(&c, record->pointer_size);
    if (record->version >= 2)
        out->irp = cursor_pointer(&c, record->pointer_size);
    if (record->version >= 1)
        out->response_ticks = (int64_t)cursor_u64(&c);
    if (record->version >= 3)
        out->tid = cursor_u32(&c);
    return !c.failed;
}

bool decode_disk_init(const etl_record *record, disk_init_payload *out) {
    cursor c = etl_record_payload(record);
    out->irp = cursor_pointer(&c, record->pointer_size);
    return !c.failed;
}

bool decode_hard_fault(const etl_record *record, hard_fault_payload *out) {
    cursor c = etl_record_payload(record);
    out->start_ticks = (int64_t)cursor_u64(&c);
    cursor_skip(&c, 8u + record->pointer_size);
    out->file_object = cursor_pointer(&c, record->pointer_size);
    out->tid = cursor_u32(&c);
    out->bytes = cursor_u32(&c);
    return !c.failed;
}

bool decode_file_name(const etl_record *record, file_name_payload *out) {
    cursor c = etl_record_payload(record);
    out->file_object = cursor_pointer(&c, record->pointer_size);
    out->path = cursor_wstr(&c);
    return !c.failed;
}

bool decode_dotnet_stack(const etl_record *record, byte_span *frames) {
    const uint8_t *payload = payload_of_at_least(record, 8);
    if (!payload)
        return false;
    *frames = pointers_after(record, 8);
    frames->size = (size_t)MIN_OF(frames->size, (uint64_t)load_le32(payload + 4) * record->pointer_size);
    return true;
}
