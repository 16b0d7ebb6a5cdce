#include "events/code_metadata.h"

#include "base/compiler.h"
#include "events/providers.h"

static const guid image_id = PROVIDER_IMAGE_ID;
static const guid system_info = PROVIDER_SYSTEM_INFO;

enum { METHOD_NAMES_AT = 36, METHOD_IS_DYNAMIC = 1 };

static NEVER_INLINE metadata_kind kind_by_opcode(const etl_record *record) {
    uint8_t opcode = etl_record_opcode(record);
    if (etl_record_is_from(record, &image_id))
        return opcode == 0 ? METADATA_IMAGE_ID : opcode == 36 ? METADATA_IMAGE_PDB : METADATA_NONE;
    if (etl_record_is_from(record, &system_info))
        return opcode == 32   ? METADATA_OS_BUILD
               : opcode == 33 ? METADATA_SYSTEM_PATHS
               : opcode == 35 ? METADATA_VOLUME
                              : METADATA_NONE;
    return METADATA_NONE;
}

metadata_kind metadata_kind_of(const etl_record *record) {
    uint32_t start = etl_record_event_id(record) ? 0 : etl_record_provider_start(record);
    return start == image_id.data1 || start == system_info.data1 ? kind_by_opcode(record) : METADATA_NONE;
}

bool decode_image_metadata(const etl_record *record, image_metadata *out) {
    cursor c = etl_record_payload(record);
    *out = (image_metadata){0};
    out->base = cursor_pointer(&c, record->pointer_size);
    if (etl_record_opcode(record) == 0) {
        out->size = cursor_pointer(&c, record->pointer_size);
        out->pid = cursor_u32(&c);
        out->timestamp = cursor_u32(&c);
    } else {
        out->pid = cursor_u32(&c);
        out->pdb_guid = cursor_guid(&c);
        out->pdb_age = cursor_u32(&c);
        out->pdb_path = cursor_str(&c);
    }
    return !c.failed;
}

bool decode_method(const etl_record *record, method_payload *out) {
    cursor c = etl_record_payload(record);
    if (!cursor_skip(&c, METHOD_NAMES_AT))
        return false;
    out->method_id = load_le64(c.data);
    out->module_id = load_le64(c.data + 8);
    out->address = load_le64(c.data + 16);
    out->size = load_le32(c.data + 24);
    out->token = load_le32(c.data + 32) & METHOD_IS_DYNAMIC ? 0 : load_le32(c.data + 28);
    out->line = 0;
    const uint8_t *class_name = cursor_wstr(&c).data;
    byte_span name = cursor_wstr(&c);
    out->names = (byte_span){class_name, (size_t)(name.data - class_name) + name.size};
    return !c.failed;
}

bool decode_il_map(const etl_record *record, il_map_payload *out) {
    cursor c = etl_record_payload(record);
    out->method_id = cursor_u64(&c);
    cursor_skip(&c, 8);
    out->is_of_cold_part = cursor_u8(&c) != 0;
    out->offsets = cursor_bytes(&c, (size_t)cursor_u16(&c) * 8);
    return !c.failed;
}

bool decode_dotnet_module(const etl_record *record, module_payload *out) {
    cursor c = etl_record_payload(record);
    *out = (module_payload){0};
    out->module_id = cursor_u64(&c);
    out->assembly_id = cursor_u64(&c);
    cursor_skip(&c, 8);
    out->il_path = cursor_wstr(&c);
    out->native_path = cursor_wstr(&c);
    if (record->version >= 2) {
        cursor_skip(&c, 2);
        out->pdb_guid = cursor_guid(&c);
        out->pdb_age = cursor_u32(&c);
        out->pdb_path = cursor_wstr(&c);
    }
    return !c.failed;
}

bool decode_dotnet_assembly(const etl_record *record, assembly_payload *out) {
    cursor c = etl_record_payload(record);
    out->assembly_id = cursor_u64(&c);
    cursor_skip(&c, record->version ? 20 : 12);
    out->full_name = cursor_wstr(&c);
    return !c.failed;
}

bool decode_js_method(const etl_record *record, method_payload *out, script_id *script) {
    cursor c = etl_record_payload(record);
    script->context = cursor_pointer(&c, record->pointer_size);
    out->address = cursor_pointer(&c, record->pointer_size);
    uint64_t size = cursor_u64(&c);
    out->size = (uint32_t)size;
    out->method_id = cursor_u32(&c);
    out->module_id = out->token = 0;
    cursor_skip(&c, 4);
    script->number = cursor_u64(&c);
    out->line = cursor_u32(&c);
    if (out->line == UINT32_MAX)
        out->line = 0; /* V8 gives this for code without a script, such as a builtin or a regular expression. */
    cursor_skip(&c, 4);
    out->names = cursor_wstr(&c);
    return !c.failed && size <= UINT32_MAX;
}

bool decode_js_script(const etl_record *record, script_id *script, byte_span *url) {
    cursor c = etl_record_payload(record);
    script->number = cursor_u64(&c);
    script->context = cursor_pointer(&c, record->pointer_size);
    cursor_skip(&c, 4);
    *url = cursor_wstr(&c);
    return !c.failed;
}
