/* The methods that the .NET runtime and JavaScript engines compile. */
#include "base/utf.h"
#include "events/providers.h"
#include "model/tracker.h"

static const guid runtime = PROVIDER_DOTNET_RUNTIME;
static const guid rundown = PROVIDER_DOTNET_RUNDOWN;
static const guid jscript = PROVIDER_JSCRIPT;

enum { METHOD_START = 143, METHOD_END = 144 };
enum { DC_START_COMPLETE = 145, DC_END_COMPLETE = 146, DC_START_INIT = 147, DC_END_INIT = 148 };
enum { IL_MAP = 190, IL_MAP_DC_START = 149, IL_MAP_DC_END = 150 };

/* In each pair the second id ends what the first began. The rundown's ids are one higher. */
enum { MODULE_START = 152, ASSEMBLY_START = 154, ASSEMBLY_END = 155 };

static bool take_method(model *m, const etl_record *record) {
    method_payload payload;
    if (!decode_method(record, &payload))
        return false;
    bool is_start = etl_record_event_id(record) == METHOD_START;
    method_event kind = is_start ? METHOD_LOAD : METHOD_UNLOAD;
    if (etl_record_provider_start(record) == rundown.data1)
        kind = is_start ? METHOD_DC_START : METHOD_DC_END;
    code_map *code = &m->code;
    code_method *method =
        code_map_put_method(code, identities_process(&m->ids, etl_record_pid(record)), &payload, NULL, kind);
    if (code->keeps_il_maps)
        il_maps_see_method(&code->il_maps, etl_record_tid(record), payload.method_id, kind,
                           method ? &method->il_map : NULL);
    return true;
}

static bool take_il_map(model *m, const etl_record *record) {
    il_map_payload payload;
    if (!decode_il_map(record, &payload))
        return false;
    il_maps_put(&m->code.il_maps, etl_record_tid(record), &payload, etl_record_event_id(record) == IL_MAP_DC_END);
    return true;
}

static NEVER_INLINE bool take_rundown_state(model *m, const etl_record *record) {
    uint16_t id = etl_record_event_id(record);
    size_t index = identities_process(&m->ids, etl_record_pid(record))->index;
    if (array_extend_to(&m->code.rundowns, index + 1))
        m->code.rundowns.items[index] = id >= DC_START_INIT ? RUNDOWN_BEGUN : RUNDOWN_COMPLETE;
    return true;
}

static bool take_module_or_assembly(model *m, const etl_record *record) {
    bool is_rundown = etl_record_provider_start(record) == rundown.data1;
    unsigned id = etl_record_event_id(record) - (unsigned)is_rundown;
    bool is_start = id == MODULE_START || id == ASSEMBLY_START;
    method_event kind = is_start ? METHOD_LOAD : METHOD_UNLOAD;
    if (is_rundown)
        kind = is_start ? METHOD_DC_START : METHOD_DC_END;
    const process *owner = identities_process(&m->ids, etl_record_pid(record));
    module_payload module;
    assembly_payload assembly;
    if (id < ASSEMBLY_START ? !decode_dotnet_module(record, &module) : !decode_dotnet_assembly(record, &assembly))
        return false;
    if (id < ASSEMBLY_START)
        dotnet_modules_put(&m->code.dotnet, &m->ids, owner, &module, kind);
    else
        dotnet_modules_put_assembly(&m->code.dotnet, &m->ids, owner, &assembly, kind);
    return true;
}

static bool take_rundown(model *m, const etl_record *record) {
    return etl_record_event_id(record) <= METHOD_END ? take_method(m, record) : take_rundown_state(m, record);
}

static bool take_js_method(model *m, const etl_record *record) {
    uint16_t id = etl_record_event_id(record);
    if (id > JS_METHOD_DC_END && id < JS_METHOD_LOAD)
        return true;
    method_payload payload;
    script_id of;
    if (!decode_js_method(record, &payload, &of))
        return false;
    method_event kind = id == JS_METHOD_LOAD       ? METHOD_LOAD
                        : id == JS_METHOD_UNLOAD   ? METHOD_UNLOAD
                        : id == JS_METHOD_DC_START ? METHOD_DC_START
                                                   : METHOD_DC_END;
    process *owner = identities_process(&m->ids, etl_record_pid(record));
    const code_script *script = code_map_put_script(&m->code, owner, of, NULL);
    if (script)
        code_map_put_method(&m->code, owner, &payload, script, kind);
    return true;
}

static bool take_js_script(model *m, const etl_record *record) {
    script_id id;
    byte_span url;
    if (!decode_js_script(record, &id, &url))
        return false;
    code_map_put_script(&m->code, identities_process(&m->ids, etl_record_pid(record)), id,
                        keep_text(&m->ids, utf8_append_utf16, url));
    return true;
}

static unsigned listen(model *m, const model_listener *listener) {
    m->code.keeps_assemblies |= (listener->needs & (NEED_ASSEMBLIES | NEED_LINES)) != 0;
    m->code.keeps_il_maps |= (listener->needs & NEED_LINES) != 0;
    return m->code.keeps_assemblies ? NEED_ASSEMBLIES : 0;
}

const tracker jit_tracker = {
    .inputs =
        {{.provider = &runtime, METHOD_START, METHOD_END, .needs = NEED_MODULES, .take = take_method},
         {.provider = &rundown, METHOD_START, DC_END_INIT, .needs = NEED_MODULES, .take = take_rundown},
         {.provider = &runtime, MODULE_START, ASSEMBLY_END, .needs = NEED_ASSEMBLIES, .take = take_module_or_assembly},
         {.provider = &rundown,
          MODULE_START + 1,
          ASSEMBLY_END + 1,
          .needs = NEED_ASSEMBLIES,
          .take = take_module_or_assembly},
         {.provider = &runtime, IL_MAP, IL_MAP, .needs = NEED_LINES, .take = take_il_map},
         {.provider = &rundown, IL_MAP_DC_START, IL_MAP_DC_END, .needs = NEED_LINES, .take = take_il_map},
         {.provider = &jscript, JS_METHOD_DC_START, JS_METHOD_UNLOAD, .needs = NEED_MODULES, .take = take_js_method},
         {.provider = &jscript, JS_SCRIPT_DC_START, JS_SCRIPT_UNLOAD, .needs = NEED_MODULES, .take = take_js_script}},
    .listen = listen,
};
