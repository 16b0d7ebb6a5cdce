/* What the writers of payloads share. */
#ifndef EVENTS_WRITE_PAYLOAD_H
#define EVENTS_WRITE_PAYLOAD_H

#include "etl/write/writer.h"

#define OR_DEFAULT(value, fallback) ((value) ? (value) : (fallback))

static inline size_t pointer_size_of(const etl_writer *writer) {
    return etl_writer_settings(writer)->pointer_size;
}

/* A time inside a payload is on the raw clock. */
static inline void append_raw_ticks(buffer *out, const etl_writer *writer, int64_t ticks) {
    buffer_append_le64(out, etl_writer_settings(writer)->start_ticks + ticks);
}

static inline etl_record_spec perfinfo_record(int64_t ticks, uint16_t cpu, uint16_t hook, uint8_t version) {
    return (etl_record_spec){.ticks = ticks, .cpu = cpu, .kind = ETL_HEADER_PERFINFO, .hook = hook, .version = version};
}

static inline etl_record_spec system_record(int64_t ticks, uint16_t cpu, uint16_t hook, uint8_t version) {
    return (etl_record_spec){.ticks = ticks, .cpu = cpu, .kind = ETL_HEADER_SYSTEM, .hook = hook, .version = version};
}

#endif
