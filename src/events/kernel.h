/* The payloads of the kernel's events. Each decoder is false if the payload is too short, and ignores what is left
 * over, since versions do not track layouts. Strings are views into the record. */
#ifndef EVENTS_KERNEL_H
#define EVENTS_KERNEL_H

#include "etl/record.h"

typedef struct {
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t exit_status;
    byte_span name;         /* In the system's code page. */
    byte_span command_line; /* UTF-16 */
} process_payload;

typedef struct {
    uint32_t pid;
    uint32_t tid;
    byte_span name; /* UTF-16 */
} thread_payload;

typedef struct {
    uint64_t base;
    uint64_t size;
    uint32_t pid;
    uint32_t checksum;
    uint32_t timestamp;
    byte_span path; /* UTF-16 */
} image_payload;

typedef struct {
    uint32_t source;
    uint32_t interval;
    uint32_t old_interval;
    byte_span name; /* UTF-16 */
} interval_payload;

bool decode_process(const etl_record *record, process_payload *out);
bool decode_thread(const etl_record *record, thread_payload *out);
bool decode_thread_name(const etl_record *record, thread_payload *out);
bool decode_image(const etl_record *record, image_payload *out);
bool decode_interval(const etl_record *record, interval_payload *out);

/* The rest make up nearly all of a trace, so they are inline. */

static inline const uint8_t *payload_of_at_least(const etl_record *record, size_t size) {
    return record->payload_at + size <= record->size ? record->bytes + record->payload_at : NULL;
}

typedef struct {
    uint32_t new_tid;
    uint32_t old_tid;
    uint8_t cstate; /* Stale unless the old thread is the idle one. */
} switch_payload;

static inline bool decode_switch(const etl_record *record, switch_payload *out) {
    /* The first version ends after 16 bytes, and has a quantum where the others have the C-state. */
    const uint8_t *payload = payload_of_at_least(record, record->version < 2 ? 16 : 24);
    if (payload)
        *out = (switch_payload){load_le32(payload), load_le32(payload + 4), payload[10]};
    return payload != NULL;
}

typedef struct {
    uint32_t tid;
    bool is_dpc;
} ready_payload;

static inline bool decode_ready(const etl_record *record, ready_payload *out) {
    const uint8_t *payload = payload_of_at_least(record, 7);
    if (payload)
        *out = (ready_payload){load_le32(payload), payload[6] & 1};
    return payload != NULL;
}

typedef struct {
    uint64_t ip;
    uint32_t tid;
    uint32_t source; /* 0 is the timer. */
} sample_payload;

static inline bool decode_sample(const etl_record *record, sample_payload *out) {
    size_t width = record->pointer_size;
    const uint8_t *payload = payload_of_at_least(record, width + 6);
    if (payload)
        *out = (sample_payload){load_pointer(payload, width), load_le32(payload + width),
                                record->hook == HOOK_TIMER_SAMPLE ? 0 : load_le16(payload + width + 4)};
    return payload != NULL;
}

/* Whether a sample was taken in a DPC or an interrupt. A counter's sample does not say. */
static inline bool is_sample_in_interrupt(const etl_record *record) {
    size_t flags_at = record->pointer_size + 6u;
    const uint8_t *payload = payload_of_at_least(record, flags_at + 1);
    return payload && payload[flags_at] & 3 && record->hook == HOOK_TIMER_SAMPLE;
}

/* Whether it is a Timer sample of a CPU that was doing nothing. One test covers the thread id and those flags. */
static inline bool decode_idle_tick(const etl_record *record, uint64_t *ip) {
    size_t width = record->pointer_size;
    const uint8_t *payload = payload_of_at_least(record, width + 8);
    if (record->hook != HOOK_TIMER_SAMPLE || !payload || load_le64(payload + width) & UINT64_C(0x00030000FFFFFFFF))
        return false;
    *ip = load_pointer(payload, width);
    return true;
}

typedef struct {
    int64_t event_ticks;
    uint32_t pid;
    uint32_t tid;
    byte_span frames; /* These are whole pointers. A keyed stack has its key here. */
} stack_payload;

static inline byte_span pointers_after(const etl_record *record, size_t offset) {
    size_t size = record->size - record->payload_at - offset;
    return (byte_span){record->bytes + record->payload_at + offset, size & (0 - (size_t)record->pointer_size)};
}

static inline bool decode_stack(const etl_record *record, stack_payload *out) {
    const uint8_t *payload = payload_of_at_least(record, record->hook == HOOK_STACK ? 16u : 16u + record->pointer_size);
    if (payload)
        *out = (stack_payload){(int64_t)load_le64(payload), load_le32(payload + 8), load_le32(payload + 12),
                               pointers_after(record, 16)};
    return payload != NULL;
}

typedef struct {
    uint64_t key;
    byte_span frames;
} stack_key_payload;

static inline bool decode_stack_key(const etl_record *record, stack_key_payload *out) {
    size_t width = record->pointer_size;
    const uint8_t *payload = payload_of_at_least(record, width);
    if (payload)
        *out = (stack_key_payload){load_pointer(payload, width), pointers_after(record, width)};
    return payload != NULL;
}

typedef struct {
    int64_t entry_ticks; /* The record's own time is the exit. */
    uint64_t routine;
} dpc_payload;

static inline bool decode_dpc(const etl_record *record, dpc_payload *out) {
    const uint8_t *payload = payload_of_at_least(record, 8u + record->pointer_size);
    if (payload)
        *out = (dpc_payload){(int64_t)load_le64(payload), load_pointer(payload + 8, record->pointer_size)};
    return payload != NULL;
}

/* The user field of a process record is two pointers and a SID, or just four zero bytes. This steps to the SID, or past
 * the field if it has none. Some writers zero the pointers and still add a SID; no image name could be mistaken for its
 * first bytes. */
static inline bool cursor_skip_to_sid(cursor *c, size_t pointer_size) {
    cursor ahead = *c;
    cursor_skip(&ahead, 2 * pointer_size);
    bool looks_like_sid = (cursor_u64(&ahead) & UINT64_C(0x00FFFFFFFFFFF0FF)) == 1;
    return (cursor_u32(c) || looks_like_sid) && cursor_skip(c, 2 * pointer_size - 4);
}

#endif
