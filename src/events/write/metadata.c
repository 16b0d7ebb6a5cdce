#include "events/write/metadata.h"

#include "base/text.h"
#include "events/providers.h"
#include "events/write/payload.h"

enum { OPCODE_IMAGE_ID = 0, OPCODE_PDB = 36, OPCODE_SYSTEM_PATHS = 33, OPCODE_VOLUME = 35 };

static void add_image_record(etl_writer *writer, const image_id_spec *spec, uint8_t opcode) {
    etl_writer_add_payload(writer, (etl_record_spec){.ticks = spec->ticks,
                                                     .cpu = spec->cpu,
                                                     .kind = ETL_HEADER_CLASSIC,
                                                     .version = 2,
                                                     .pid = spec->pid,
                                                     .provider = PROVIDER_IMAGE_ID,
                                                     .opcode = opcode});
}

void write_image_id(etl_writer *writer, const image_id_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    etl_append_pointer(out, spec->base, pointer_size_of(writer));
    etl_append_pointer(out, spec->size, pointer_size_of(writer));
    buffer_append_le32(out, spec->pid);
    buffer_append_le32(out, spec->timestamp);
    etl_append_wstr(out, spec->path ? text_file_name(spec->path) : NULL);
    add_image_record(writer, spec, OPCODE_IMAGE_ID);
}

void write_pdb_id(etl_writer *writer, const image_id_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    etl_append_pointer(out, spec->base, pointer_size_of(writer));
    buffer_append_le32(out, spec->pid);
    buffer_append(out, &spec->pdb_guid, sizeof(guid));
    buffer_append_le32(out, spec->pdb_age);
    etl_append_str(out, spec->pdb_name);
    add_image_record(writer, spec, OPCODE_PDB);
}

static void add_two_paths(etl_writer *writer, etl_record_spec record, const char *first, const char *second) {
    buffer *out = etl_writer_begin_payload(writer);
    etl_append_wstr(out, first);
    etl_append_wstr(out, second);
    record.kind = ETL_HEADER_CLASSIC;
    record.provider = (guid)PROVIDER_SYSTEM_INFO;
    etl_writer_add_payload(writer, record);
}

void write_volume(etl_writer *writer, const volume_spec *spec) {
    etl_record_spec record = {.ticks = spec->ticks, .cpu = spec->cpu, .opcode = OPCODE_VOLUME};
    add_two_paths(writer, record, spec->nt_prefix, spec->dos_prefix);
}

void write_system_paths(etl_writer *writer, const system_paths_spec *spec) {
    etl_record_spec record = {.ticks = spec->ticks, .cpu = spec->cpu, .opcode = OPCODE_SYSTEM_PATHS};
    add_two_paths(writer, record, spec->system_folder, spec->windows_folder);
}

void write_counter_config(etl_writer *writer, const counter_config_spec *spec) {
    uint32_t count = 0;
    while (count < ETL_MAX_COUNTERS && spec->names[count])
        count++;
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le32(out, count);
    for (uint32_t i = 0; i < count; i++)
        etl_append_wstr(out, spec->names[i]);
    etl_writer_add_payload(writer, perfinfo_record(spec->ticks, spec->cpu, HOOK_COUNTER_CONFIG, 2));
}

void write_interval(etl_writer *writer, const interval_spec *spec) {
    uint16_t hook = OR_DEFAULT(spec->hook, HOOK_SAMPLING_START);
    bool named = spec->name && hook != HOOK_INTERVAL_SET;
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le32(out, spec->source);
    buffer_append_le32(out, spec->interval);
    buffer_append_le32(out, OR_DEFAULT(spec->old_interval, spec->interval));
    if (named)
        etl_append_wstr(out, spec->name);
    etl_writer_add_payload(writer, perfinfo_record(spec->ticks, spec->cpu, hook, named ? 3 : 2));
}
