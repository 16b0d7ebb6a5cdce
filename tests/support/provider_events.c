#include "support/provider_events.h"

#include "events/providers.h"
#include "events/windowsperf.h"
#include "events/write/payload.h"
#include "events/write/tracelogging.h"

enum { METHOD_LOAD = 143, MODULE_LOAD = 152, MODULE_DC_START = 153, METHOD_JITTED = 8 };
enum { ASSEMBLY_LOAD = 154, ASSEMBLY_DC_START = 155, IL_MAP = 190, IL_MAP_DC_START = 149 };

/* In both providers, the id that ends a life follows `first_id`. */
static etl_record_spec dotnet_record(int64_t ticks, uint16_t cpu, life_phase phase, uint16_t first_id) {
    static const guid providers[] = {PROVIDER_DOTNET_RUNTIME, PROVIDER_DOTNET_RUNDOWN};
    return (etl_record_spec){.ticks = ticks,
                             .cpu = cpu,
                             .kind = ETL_HEADER_EVENT,
                             .version = 1,
                             .provider = providers[phase >= PHASE_DC_START],
                             .id = (uint16_t)(first_id + (phase == PHASE_END || phase == PHASE_DC_END))};
}

void write_dotnet_method(etl_writer *writer, const dotnet_method_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le64(out, OR_DEFAULT(spec->method_id, ~spec->address));
    buffer_append_le64(out, spec->module_id);
    buffer_append_le64(out, spec->address);
    buffer_append_le32(out, spec->size);
    buffer_append_le32(out, OR_DEFAULT(spec->token, 0x06000001));
    buffer_append_le32(out, METHOD_JITTED);
    etl_append_wstr(out, spec->class_name);
    etl_append_wstr(out, spec->name);
    etl_append_wstr(out, ""); /* The signature is left empty. */
    buffer_append_le16(out, 0);
    etl_record_spec record = dotnet_record(spec->ticks, spec->cpu, spec->phase, METHOD_LOAD);
    record.pointer_size = spec->pointer_size;
    record.pid = spec->pid;
    record.tid = spec->tid;
    etl_writer_add_payload(writer, record);
}

void write_il_map(etl_writer *writer, const il_map_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le64(out, spec->method_id);
    etl_pad_to(out, 17);
    buffer_append_le16(out, (uint16_t)(spec->pairs.count / 2));
    for (size_t side = 0; side < 2; side++)
        for (size_t i = side; i < spec->pairs.count; i += 2)
            buffer_append_le32(out, (uint32_t)spec->pairs.items[i]);
    buffer_append_le16(out, 0);
    etl_record_spec record =
        dotnet_record(spec->ticks, 0, spec->phase, spec->phase >= PHASE_DC_START ? IL_MAP_DC_START : IL_MAP);
    record.version = 0;
    record.pid = spec->pid;
    record.tid = spec->tid;
    etl_writer_add_payload(writer, record);
}

void write_dotnet_module(etl_writer *writer, const dotnet_module_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le64(out, spec->module_id);
    buffer_append_le64(out, spec->assembly_id);
    etl_pad_to(out, 24);
    etl_append_wstr(out, spec->il_path);
    etl_append_wstr(out, spec->native_path ? spec->native_path : "");
    buffer_append_le16(out, 0);
    if (spec->pdb_path) {
        buffer_append(out, &spec->pdb_guid, sizeof spec->pdb_guid);
        buffer_append_le32(out, spec->pdb_age);
        etl_append_wstr(out, spec->pdb_path);
        buffer_fill(out, 0, 22); /* No native image has a PDB. */
    }
    uint16_t first_id = spec->phase >= PHASE_DC_START ? MODULE_DC_START : MODULE_LOAD;
    etl_record_spec record = dotnet_record(spec->ticks, spec->cpu, spec->phase, first_id);
    record.version = spec->pdb_path ? 2 : 1;
    record.pid = spec->pid;
    etl_writer_add_payload(writer, record);
}

void write_dotnet_assembly(etl_writer *writer, const dotnet_assembly_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le64(out, spec->assembly_id);
    etl_pad_to(out, 28);
    etl_append_wstr(out, spec->full_name);
    buffer_append_le16(out, 0);
    etl_record_spec record =
        dotnet_record(spec->ticks, 0, spec->phase, spec->phase >= PHASE_DC_START ? ASSEMBLY_DC_START : ASSEMBLY_LOAD);
    record.pid = spec->pid;
    etl_writer_add_payload(writer, record);
}

static void append_pointer(const etl_writer *writer, buffer *out, uint64_t value) {
    if (etl_writer_settings(writer)->pointer_size == 4)
        buffer_append_le32(out, (uint32_t)value);
    else
        buffer_append_le64(out, value);
}

static void add_js_record(etl_writer *writer, const js_method_spec *spec, uint16_t load_id, uint16_t rundown_id) {
    uint16_t id = spec->phase >= PHASE_DC_START ? rundown_id : load_id;
    etl_writer_add_payload(
        writer, (etl_record_spec){.ticks = spec->ticks,
                                  .kind = ETL_HEADER_EVENT,
                                  .provider = PROVIDER_JSCRIPT,
                                  .id = (uint16_t)(id + (spec->phase == PHASE_END || spec->phase == PHASE_DC_END)),
                                  .pid = spec->pid});
}

void write_js_method(etl_writer *writer, const js_method_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    append_pointer(writer, out, spec->context);
    append_pointer(writer, out, spec->address);
    buffer_append_le64(out, spec->size);
    buffer_append_le64(out, 0); /* V8 leaves the method's id, flags and range empty. */
    buffer_append_le64(out, spec->script);
    buffer_append_le32(out, spec->line);
    buffer_append_le32(out, 1);
    etl_append_wstr(out, spec->name);
    add_js_record(writer, spec, 9, 5);
}

void write_js_script(etl_writer *writer, const js_script_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le64(out, spec->script);
    append_pointer(writer, out, spec->context);
    buffer_append_le32(out, 0);
    etl_append_wstr(out, spec->name);
    add_js_record(writer, spec, 41, 39);
}

void write_driver_reading(etl_writer *writer, const driver_reading_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le64(out, spec->core);
    buffer_append_le32(out, spec->event_index);
    buffer_append_le32(out, spec->slot);
    buffer_append_le64(out, spec->total);
    etl_writer_add_payload(writer, (etl_record_spec){.ticks = spec->ticks,
                                                     .cpu = spec->core,
                                                     .kind = ETL_HEADER_EVENT,
                                                     .provider = PROVIDER_WINDOWSPERF_DRIVER,
                                                     .id = WINDOWSPERF_READ_EVENT,
                                                     .level = 4});
}

void write_app_reading(etl_writer *writer, const app_reading_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    buffer_append_le64(out, spec->core);
    etl_append_wstr(out, spec->name);
    buffer_append_le32(out, spec->event_index);
    etl_append_wstr(out, spec->note ? spec->note : "e");
    buffer_append_le64(out, spec->count);
    etl_writer_add_payload(writer, (etl_record_spec){.ticks = spec->ticks,
                                                     .kind = ETL_HEADER_EVENT,
                                                     .provider = PROVIDER_WINDOWSPERF_APP,
                                                     .id = WINDOWSPERF_READ_EVENT,
                                                     .task = 1});
}

void write_span_edge(etl_writer *writer, const span_edge_spec *spec) {
    const tracelogging_field fields[] = {{"label", IN_STR, .text = spec->label},
                                         {"totalOperations", IN_U64, .number = spec->operations}};
    write_tracelogging(writer, &(tracelogging_spec){.ticks = spec->ticks,
                                                    .pid = spec->pid,
                                                    .tid = spec->tid,
                                                    .provider = {.data1 = spec->provider + 1},
                                                    .provider_name = "App",
                                                    .name = spec->name,
                                                    .opcode = spec->is_stop ? 2 : 1,
                                                    .activity = {.data1 = spec->activity},
                                                    .fields = {fields + !spec->label, 1 + (spec->label != NULL)}});
}
