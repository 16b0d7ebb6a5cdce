#include "simulate/events/activity.h"

#include "events/providers.h"
#include "events/write/payload.h"

static void append_address(buffer *out, const etl_writer *writer, uint64_t address) {
    etl_append_pointer(out, address, pointer_size_of(writer));
}

static etl_record_spec record_of_thread(int64_t ticks, uint16_t cpu, uint16_t hook, uint8_t version, uint32_t pid,
                                        uint32_t tid) {
    etl_record_spec record = system_record(ticks, cpu, hook, version);
    record.pid = pid;
    record.tid = tid;
    return record;
}

void write_disk_io(etl_writer *writer, const disk_io_spec *spec) {
    uint16_t hook = spec->is_write ? HOOK_DISK_WRITE : HOOK_DISK_READ;
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le32(out, spec->disk);
    buffer_append_le32(out, 0);
    buffer_append_le32(out, spec->bytes);
    etl_pad_to(out, 24);
    append_address(out, writer, spec->file_object);
    append_address(out, writer, spec->irp);
    buffer_append_le64(out, (uint64_t)spec->response_ticks);
    if (spec->version == 2) {
        etl_writer_add_payload(writer, record_of_thread(spec->ticks, spec->cpu, hook, 2, spec->pid, spec->tid));
        return;
    }
    buffer_append_le32(out, spec->tid);
    etl_writer_add_payload(writer, perfinfo_record(spec->ticks, spec->cpu, hook, 3));
}

void write_disk_request(etl_writer *writer, const disk_request_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    append_address(out, writer, spec->irp);
    buffer_append_le32(out, spec->tid);
    uint16_t hook = spec->is_write ? HOOK_DISK_WRITE_INIT : HOOK_DISK_READ_INIT;
    etl_writer_add_payload(writer, record_of_thread(spec->ticks, spec->cpu, hook, 3, spec->pid, spec->tid));
    write_stack_halves(
        writer, &(stack_spec){
                    .ticks = spec->ticks, .cpu = spec->cpu, .pid = spec->pid, .tid = spec->tid, .frames = spec->stack});
}

void write_hard_fault(etl_writer *writer, const hard_fault_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    append_raw_ticks(out, writer, spec->start_ticks);
    etl_pad_to(out, 16 + pointer_size_of(writer));
    append_address(out, writer, spec->file_object);
    buffer_append_le32(out, spec->tid);
    buffer_append_le32(out, spec->bytes);
    etl_writer_add_payload(writer, perfinfo_record(spec->ticks, spec->cpu, HOOK_HARD_FAULT, 2));
    write_stack_halves(
        writer, &(stack_spec){
                    .ticks = spec->ticks, .cpu = spec->cpu, .pid = spec->pid, .tid = spec->tid, .frames = spec->stack});
}

void write_file_name(etl_writer *writer, const file_name_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    append_address(out, writer, spec->file_object);
    etl_append_wstr(out, spec->path);
    etl_writer_add_payload(writer,
                           perfinfo_record(spec->ticks, spec->cpu, OR_DEFAULT(spec->hook, HOOK_FILE_RUNDOWN), 2));
}

void write_ui_delay(etl_writer *writer, const ui_delay_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le32(out, 0);
    for (int copy = 0; copy < 3; copy++) /* The delay, the time since the last input, and the age of the oldest. */
        buffer_append_le32(out, spec->milliseconds);
    etl_writer_add_payload(writer, (etl_record_spec){.ticks = spec->ticks,
                                                     .cpu = spec->cpu,
                                                     .kind = ETL_HEADER_EVENT,
                                                     .pid = spec->pid,
                                                     .tid = spec->tid,
                                                     .provider = PROVIDER_WIN32K,
                                                     .id = WIN32K_DELAY_ID});
}
