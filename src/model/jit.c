/* The methods that the .NET runtime compiles. */
#include "events/providers.h"
#include "model/tracker.h"

static const guid runtime = PROVIDER_DOTNET_RUNTIME;
static const guid rundown = PROVIDER_DOTNET_RUNDOWN;

enum { METHOD_START = 143, METHOD_END = 144 };

static bool take_method(model *m, const etl_record *record) {
    method_payload payload;
    if (!decode_method(record, &payload))
        return false;
    bool is_start = etl_record_event_id(record) == METHOD_START;
    method_event kind = is_start ? METHOD_LOAD : METHOD_UNLOAD;
    if (etl_record_provider_start(record) == rundown.data1)
        kind = is_start ? METHOD_DC_START : METHOD_DC_END;
    code_map_put_method(&m->code, identities_process(&m->ids, etl_record_pid(record)), &payload, kind);
    return true;
}

const tracker jit_tracker = {
    .inputs = {{.provider = &runtime, METHOD_START, METHOD_END, .needs = NEED_MODULES, .take = take_method},
               {.provider = &rundown, METHOD_START, METHOD_END, .needs = NEED_MODULES, .take = take_method}},
};
