/* What the runtimes log. server.exe runs on .NET, and some other process on .NET Framework. */
#include "fake_windows/stand_in/world.h"

#include "events/providers.h"
#include "support/provider_events.h"

enum { CLR_JIT = 0x10, CLR_NGEN = 0x20, CLR_END_ENUMERATION = 0x80, CLR_END_RUNDOWN = 0x100, CLR_NO_NGEN = 0x40000 };
enum { JS_RUNTIME = 1, CONTROL_ENABLE = 1, CONTROL_CAPTURE_STATE = 2, FRAMEWORK_PID = 800, NGEN_METHODS = 100000 };

static bool admits(byte_span pids, uint32_t pid) {
    for (size_t at = 0; at < pids.size; at += 4)
        if (load_le32(pids.data + at) == pid)
            return true;
    return !pids.size;
}

static bool asks_for_precompiled(uint64_t keywords) {
    return keywords & CLR_NGEN && !(keywords & CLR_NO_NGEN);
}

/* Its one method has been there since long ago. */
static void list_servers_method(session *s, uint64_t keywords, life_phase phase) {
    if (world.settings.server_is_precompiled ? asks_for_precompiled(keywords) : keywords & CLR_JIT)
        write_dotnet_method(s->writer, &(dotnet_method_spec){.ticks = world_ticks() - s->start_ticks,
                                                             .phase = phase,
                                                             .pid = SERVER_PID,
                                                             .address = JIT_ADDRESS,
                                                             .size = 0x100,
                                                             .class_name = "Shop.Server",
                                                             .name = "Serve"});
}

/* V8 lists what it has compiled only when it is asked for its state. */
static void list_servers_function(session *s) {
    js_method_spec function = {.ticks = world_ticks() - s->start_ticks,
                               .phase = world.settings.v8_lists_as_loads ? PHASE_START : PHASE_DC_START,
                               .pid = SERVER_PID,
                               .address = JIT_ADDRESS,
                               .size = 0x100,
                               .name = "serve"};
    write_js_method(s->writer, &function);
}

void runtimes_hear_enabling(session *s, const guid *provider, uint32_t control, uint64_t keywords, byte_span pids) {
    bool server_hears = world.tasks[TASK_SERVER].pid && admits(pids, SERVER_PID);
    if (guid_equal(provider, &(guid)PROVIDER_DOTNET_RUNDOWN) && control == CONTROL_ENABLE &&
        keywords & CLR_END_RUNDOWN) {
        if (server_hears)
            list_servers_method(s, keywords, PHASE_DC_END);
        if (admits(pids, FRAMEWORK_PID) && asks_for_precompiled(keywords))
            world.precompiled_methods_of_others += NGEN_METHODS;
    }
    if (guid_equal(provider, &(guid)PROVIDER_JSCRIPT) && control == CONTROL_CAPTURE_STATE && keywords & JS_RUNTIME &&
        server_hears)
        list_servers_function(s);
}

void runtimes_log_exit(session *s, const task *t) {
    for (const enabled_provider *p = s->providers; t->pid == SERVER_PID && p < s->providers + s->provider_count; p++)
        if (guid_equal(&p->id, &(guid)PROVIDER_DOTNET_RUNTIME) && p->keywords & CLR_END_ENUMERATION)
            list_servers_method(s, p->keywords, PHASE_END);
}
