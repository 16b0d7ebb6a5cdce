/* Having .NET and JavaScript list the code that they compiled before the session could hear of it. */
#include "events/providers.h"
#include "record/session/etw_calls.h"
#include "record/session/recorder.h"

enum { RUNDOWN_LIMIT_S = 60, RUNDOWN_LEVEL = 5 };

static const guid dotnet_rundown = PROVIDER_DOTNET_RUNDOWN;
static const guid jscript = PROVIDER_JSCRIPT;

/* Nothing says when every runtime has finished its rundown, so this waits until the file stops growing. */
static void wait_for_quiet(recorder *r) {
    uint32_t written = UINT32_MAX;
    for (int waited_s = 0; waited_s < RUNDOWN_LIMIT_S; waited_s++) {
        etw_properties statistics;
        if (r->host->interruption() == OS_CLOSING ||
            etw_control(r->host, r->undo.session.text, ETW_CONTROL_QUERY, &statistics) ||
            statistics.buffers_written == written)
            return;
        written = statistics.buffers_written;
        r->host->wait(NULL, 1);
    }
    warnings_add(&r->warnings, "rundown_failed", "the file still grew %d s into the rundown; methods may lack names",
                 RUNDOWN_LIMIT_S);
}

/* A runtime answers within the call. One that is still at it would be cut off by the next call, so after the
 * measurement it is waited for. */
static uint32_t ask(recorder *r, const guid *provider, uint32_t control, uint64_t keywords, etw_filter *filter) {
    if (r->host->interruption() == OS_CLOSING)
        return ETW_OK;
    etw_enable_parameters parameters = {
        .version = ETW_ENABLE_VERSION, .filters = filter, .filter_count = filter != NULL};
    uint32_t code =
        r->host->enable_trace(r->session, provider, control, RUNDOWN_LEVEL, keywords, PROVIDER_TIMEOUT_MS, &parameters);
    if (code == ETW_TIMEOUT && r->stopped_s > 0)
        wait_for_quiet(r);
    return code == ETW_TIMEOUT ? ETW_OK : code;
}

void recorder_add_subject(recorder *r, uint32_t pid) {
    for (size_t i = 0; i < r->subjects.count; i++)
        if (r->subjects.items[i] == pid)
            return;
    (void)array_push(&r->subjects, pid);
}

/* .NET lists only the ReadyToRun methods that have run, so it can be asked in every process. */
static void add_if_dotnet(void *context, uint32_t pid, const char *name) {
    recorder *r = context;
    (void)name;
    if (r->host->has_module(pid, "coreclr.dll"))
        recorder_add_subject(r, pid);
}

static uint32_t list_precompiled_methods(recorder *r) {
    if (r->machine.os_build < WINDOWS_8_1_BUILD)
        return ETW_OK;
    r->host->list_processes(add_if_dotnet, r);
    uint32_t code = ETW_OK;
    for (size_t first = 0; !code && first < r->subjects.count; first += ETW_MAX_FILTER_PIDS) {
        size_t count = MIN_OF(r->subjects.count - first, ETW_MAX_FILTER_PIDS);
        etw_filter pids = {(uintptr_t)(r->subjects.items + first), (uint32_t)(count * sizeof(uint32_t)),
                           ETW_FILTER_PIDS};
        code = ask(r, &dotnet_rundown, ETW_PROVIDER_ENABLE, DOTNET_PRECOMPILED_RUNDOWN_KEYWORDS, &pids);
    }
    return code;
}

static uint32_t ask_dotnet(recorder *r) {
    uint32_t code = ask(r, &dotnet_rundown, ETW_PROVIDER_ENABLE, DOTNET_MODULE_RUNDOWN_KEYWORDS, NULL);
    if (!code)
        code = ask(r, &dotnet_rundown, ETW_PROVIDER_ENABLE, DOTNET_RUNDOWN_KEYWORDS, NULL);
    return code ? code : list_precompiled_methods(r);
}

/* JScript answers to a keyword, and V8 to a request for its state. */
static uint32_t ask_javascript(recorder *r) {
    uint32_t code = ask(r, &jscript, ETW_PROVIDER_ENABLE, JAVASCRIPT_RUNDOWN_KEYWORDS, NULL);
    return code ? code : ask(r, &jscript, ETW_PROVIDER_CAPTURE_STATE, JAVASCRIPT_RUNDOWN_KEYWORDS, NULL);
}

/* Some versions of V8 list their code as if it had just been loaded, which at the end would name nothing. */
void session_list_javascript_at_start(recorder *r) {
    uint32_t code = ask(r, &jscript, ETW_PROVIDER_CAPTURE_STATE, JAVASCRIPT_KEYWORDS, NULL);
    if (code)
        problems_add_error(&r->warnings, "rundown_failed", etw_error(code, "JavaScript functions may lack names"));
}

/* Their events would be thrown away, and in a ring they would push out what was measured. */
static void disable_other_providers(const recorder *r) {
    for (size_t i = 0; i < r->plan.providers.list.count; i++) {
        const guid *id = &r->plan.providers.list.items[i].id;
        if (!guid_equal(id, &(guid)PROVIDER_DOTNET_RUNTIME) && !guid_equal(id, &jscript))
            r->host->enable_trace(r->session, id, ETW_PROVIDER_DISABLE, 0, 0, 0, NULL);
    }
}

void session_run_rundown(recorder *r) {
    disable_other_providers(r);
    uint32_t dotnet_code = r->plan.wants_dotnet_rundown ? ask_dotnet(r) : ETW_OK;
    uint32_t javascript_code = r->plan.wants_javascript_rundown ? ask_javascript(r) : ETW_OK;
    wait_for_quiet(r);
    if (dotnet_code)
        problems_add_error(&r->warnings, "rundown_failed", etw_error(dotnet_code, ".NET methods may lack names"));
    if (javascript_code)
        problems_add_error(&r->warnings, "rundown_failed",
                           etw_error(javascript_code, "JavaScript functions may lack names"));
}
