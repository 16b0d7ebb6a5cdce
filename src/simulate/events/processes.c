/* Writes what exists: processes, threads, images and the machine. */
#include "events/write/metadata.h"
#include "events/write/payload.h"
#include "simulate/events/kernel.h"

enum { STILL_RUNNING = 259, ARCHITECTURE_X64 = 9, MEMORY_MB = 16384 };

static void append_sid(buffer *out, const process_spec *spec, size_t p) {
    static const uint8_t local_system[] = {1, 1, 0, 0, 0, 0, 0, 5, 18, 0, 0, 0};
    if (spec->no_sid) {
        buffer_append_le32(out, 0);
        return;
    }
    etl_append_pointer(out, 0xFFFFC000C0001000, p);
    etl_append_pointer(out, 0, p);
    buffer_append(out, local_system, sizeof local_system);
}

void write_process(etl_writer *writer, const process_spec *spec) {
    bool defunct = spec->phase == PHASE_DEFUNCT;
    uint8_t version = OR_DEFAULT(spec->version, defunct ? 5 : 4);
    size_t p = pointer_size_of(writer);
    buffer *out = etl_writer_begin_payload(writer);
    etl_append_pointer(out, 0xFFFFA000A0000000 + spec->pid * UINT64_C(0x100), p);
    buffer_append_le32(out, spec->pid);
    buffer_append_le32(out, spec->parent_pid);
    buffer_append_le32(out, 0); /* This is the session id. */
    buffer_append_le32(out, defunct || spec->phase == PHASE_END ? spec->exit_status : STILL_RUNNING);
    if (version >= 3)
        etl_append_pointer(out, 0x1AD000, p);
    if (version >= 4)
        buffer_append_le32(out, spec->flags);
    append_sid(out, spec, p);
    etl_append_str(out, spec->name);
    if (version >= 2)
        etl_append_wstr(out, OR_DEFAULT(spec->command_line, spec->name));
    if (version >= 4) {
        etl_append_wstr(out, "");
        etl_append_wstr(out, "");
    }
    if (version >= 5)
        buffer_append_le64(out, 0); /* This is the time of the exit. */
    uint16_t hook = (uint16_t)(defunct ? HOOK_PROCESS_DEFUNCT : HOOK_PROCESS_START + spec->phase);
    etl_record_spec record = system_record(spec->ticks, spec->cpu, hook, version);
    record.pid = spec->phase == PHASE_START ? spec->parent_pid : spec->pid;
    etl_writer_add_payload(writer, record);
}

static void add_thread_record(etl_writer *writer, const thread_spec *spec, uint16_t hook, uint8_t version) {
    etl_record_spec record = system_record(spec->ticks, spec->cpu, hook, version);
    record.pid = spec->pid;
    record.tid = spec->tid;
    etl_writer_add_payload(writer, record);
}

void write_thread(etl_writer *writer, const thread_spec *spec) {
    uint8_t version = OR_DEFAULT(spec->version, 3);
    size_t p = pointer_size_of(writer);
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le32(out, spec->pid);
    buffer_append_le32(out, spec->tid);
    if (version >= 2) {
        etl_pad_to(out, 8 + 5 * p);
        etl_append_pointer(out, spec->start_address, p);
        etl_pad_to(out, 12 + 7 * p);
    }
    if (version >= 3) {
        buffer_append(out, (uint8_t[]){8, 5, 2, 0}, 4);
        if (spec->name || version >= 4)
            etl_append_wstr(out, spec->name);
    }
    add_thread_record(writer, spec, (uint16_t)(HOOK_THREAD_START + spec->phase), version);
}

void write_thread_name(etl_writer *writer, const thread_name_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le32(out, spec->pid);
    buffer_append_le32(out, spec->tid);
    etl_append_wstr(out, spec->name);
    add_thread_record(writer, spec, HOOK_THREAD_NAME, 2);
}

void write_image(etl_writer *writer, const image_spec *spec) {
    if (spec->pdb_name) {
        image_id_spec id = {spec->ticks,     spec->cpu,  spec->pid,      spec->base,     spec->size,
                            spec->timestamp, spec->path, spec->pdb_name, spec->pdb_guid, spec->pdb_age};
        write_image_id(writer, &id);
        write_pdb_id(writer, &id);
    }
    uint8_t version = (uint8_t)(3 - spec->layout);
    size_t p = pointer_size_of(writer);
    buffer *out = etl_writer_begin_payload(writer);
    etl_append_pointer(out, spec->base, p);
    etl_append_pointer(out, spec->size, version ? p : 4);
    if (version >= 1)
        buffer_append_le32(out, spec->pid);
    if (version >= 2) {
        buffer_append_le32(out, spec->checksum);
        buffer_append_le32(out, spec->phase < PHASE_DC_START || !spec->pdb_name ? spec->timestamp : 0);
        buffer_append_le32(out, 0);
        etl_append_pointer(out, spec->base, p);
        etl_pad_to(out, 3 * p + 32);
    }
    etl_append_wstr(out, spec->path);
    uint16_t hook = (uint16_t)(spec->phase == PHASE_START ? HOOK_IMAGE_LOAD : HOOK_IMAGE_UNLOAD + spec->phase - 1);
    etl_record_spec record = system_record(spec->ticks, spec->cpu, hook, version);
    record.pid = spec->pid;
    etl_writer_add_payload(writer, record);
}

void write_cpu_config(etl_writer *writer, const cpu_config_spec *spec) {
    const etl_writer_options *trace = etl_writer_settings(writer);
    size_t p = trace->pointer_size;
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le32(out, trace->cpu_mhz);
    buffer_append_le32(out, trace->cpus);
    buffer_append_le32(out, MEMORY_MB);
    buffer_append_le32(out, 4096);
    buffer_append_le32(out, 65536);
    etl_append_fixed_wstr(out, spec->computer_name, 256);
    etl_pad_to(out, 800 + p);
    etl_append_pointer(out, p == 8 ? 0x7FFFFFFEFFFF : 0x7FFEFFFF, p);
    buffer_append_le16(out, p == 8 ? ARCHITECTURE_X64 : 0);
    buffer_fill(out, 0, 10);
    etl_writer_add_payload(writer, system_record(spec->ticks, spec->cpu, HOOK_CONFIG_CPU, 3));
}

void write_processor(etl_writer *writer, const processor_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le32(out, spec->index);
    buffer_append_le32(out, 0);
    buffer_append_le32(out, etl_writer_settings(writer)->cpu_mhz);
    etl_append_fixed_wstr(out, spec->brand, 64);
    etl_append_fixed_wstr(out, "", 256); /* The identifier and the vendor are left empty. */
    etl_writer_add_payload(writer, system_record(spec->ticks, spec->cpu, HOOK_CONFIG_PROCESSOR, 2));
}
