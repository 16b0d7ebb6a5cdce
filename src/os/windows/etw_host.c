/* ETW's functions are looked up when they are called: Wine lacks some, and reading a trace needs none. */
#include "os/windows/etw_host.h"

#include "os/system.h"
#include "os/windows/elevation.h"
#include "os/windows/machine.h"

#include <windows.h>

#include <evntprov.h>
#include <evntrace.h>

/* Windows 8 and later export them all here. Wine's sechost has some too, which abort. */
#define ETW_LIBRARY "advapi32.dll"
#define MANIFEST_LIBRARY "tdh.dll"
#define THREAD_LIBRARY "kernel32.dll"

enum { EVENT_SET_TRAITS = 2 };

any_function windows_function(const char *library, const char *name) {
    HMODULE module = GetModuleHandleA(library);
    if (!module)
        module = LoadLibraryExA(library, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    return module ? (any_function)GetProcAddress(module, name) : NULL;
}

static any_function (*find_function)(const char *library, const char *name) = windows_function;

void windows_host_bind(any_function (*find)(const char *library, const char *name)) {
    find_function = find;
}

/* Returns what the function `name`, of these parameter types, gives for these arguments. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define RETURN_CALL(library, name, parameters, arguments) \
    ULONG(WINAPI *call) parameters = (ULONG(WINAPI *) parameters)find_function(library, name); \
    return call ? call arguments : ERROR_CALL_NOT_IMPLEMENTED
// NOLINTEND(bugprone-macro-parentheses)

static uint32_t start_trace(uint64_t *session, const uint16_t *name, etw_properties *properties) {
    RETURN_CALL(ETW_LIBRARY, "StartTraceW", (TRACEHANDLE *, LPCWSTR, EVENT_TRACE_PROPERTIES *),
                (session, name, (EVENT_TRACE_PROPERTIES *)properties));
}

static uint32_t control_trace(uint64_t session, const uint16_t *name, etw_properties *properties, uint32_t control) {
    RETURN_CALL(ETW_LIBRARY, "ControlTraceW", (TRACEHANDLE, LPCWSTR, EVENT_TRACE_PROPERTIES *, ULONG),
                (session, name, (EVENT_TRACE_PROPERTIES *)properties, control));
}

static uint32_t query_all_traces(etw_properties **each, uint32_t capacity, uint32_t *count) {
    RETURN_CALL(ETW_LIBRARY, "QueryAllTracesW", (EVENT_TRACE_PROPERTIES **, ULONG, ULONG *),
                ((EVENT_TRACE_PROPERTIES **)each, capacity, (ULONG *)count));
}

static uint32_t set_information(uint64_t session, uint32_t info_class, void *data, uint32_t size) {
    RETURN_CALL(ETW_LIBRARY, "TraceSetInformation", (TRACEHANDLE, ULONG, void *, ULONG),
                (session, info_class, data, size));
}

static uint32_t query_information(uint64_t session, uint32_t info_class, void *data, uint32_t size, uint32_t *needed) {
    RETURN_CALL(ETW_LIBRARY, "TraceQueryInformation", (TRACEHANDLE, ULONG, void *, ULONG, ULONG *),
                (session, info_class, data, size, (ULONG *)needed));
}

static uint32_t enable_trace(uint64_t session, const guid *provider, uint32_t control, uint8_t level, uint64_t keywords,
                             uint32_t timeout_ms, etw_enable_parameters *parameters) {
    RETURN_CALL(ETW_LIBRARY, "EnableTraceEx2",
                (TRACEHANDLE, const GUID *, ULONG, UCHAR, ULONGLONG, ULONGLONG, ULONG, ENABLE_TRACE_PARAMETERS *),
                (session, (const GUID *)provider, control, level, keywords, 0, timeout_ms,
                 (ENABLE_TRACE_PARAMETERS *)parameters));
}

static uint32_t enumerate_providers(void *data, uint32_t *size) {
    RETURN_CALL(MANIFEST_LIBRARY, "TdhEnumerateProviders", (void *, ULONG *), (data, (ULONG *)size));
}

static uint32_t get_manifest_event(const guid *provider, const etw_event_descriptor *event, void *data,
                                   uint32_t *size) {
    RETURN_CALL(MANIFEST_LIBRARY, "TdhGetManifestEventInformation",
                (const GUID *, const EVENT_DESCRIPTOR *, void *, ULONG *),
                ((const GUID *)provider, (const EVENT_DESCRIPTOR *)event, data, (ULONG *)size));
}

/* These two are called inside regions, where a look-up would be counted. Registering and enabling find them. */
static PVOID volatile write_function;
static PVOID volatile read_profiling_function;

static void remember(PVOID volatile *place, const char *library, const char *name) {
    InterlockedExchangePointer(place, (PVOID)(uintptr_t)find_function(library, name));
}

static uint32_t event_register(const guid *provider, uint64_t *handle) {
    remember(&write_function, ETW_LIBRARY, "EventWriteTransfer");
    RETURN_CALL(ETW_LIBRARY, "EventRegister", (const GUID *, PENABLECALLBACK, void *, REGHANDLE *),
                ((const GUID *)provider, NULL, NULL, handle));
}

static uint32_t event_set_traits(uint64_t handle, void *traits, uint32_t size) {
    RETURN_CALL(ETW_LIBRARY, "EventSetInformation", (REGHANDLE, ULONG, void *, ULONG),
                (handle, EVENT_SET_TRAITS, traits, size));
}

static uint32_t event_write(uint64_t handle, const etw_event_descriptor *event, uint32_t count, etw_event_data *data) {
    typedef ULONG(WINAPI * writer)(REGHANDLE, const EVENT_DESCRIPTOR *, const GUID *, const GUID *, ULONG,
                                   EVENT_DATA_DESCRIPTOR *);
    writer call = (writer)(uintptr_t)write_function;
    return call ? call(handle, (const EVENT_DESCRIPTOR *)event, NULL, NULL, count, (EVENT_DATA_DESCRIPTOR *)data)
                : ERROR_CALL_NOT_IMPLEMENTED;
}

static uint32_t event_unregister(uint64_t handle) {
    RETURN_CALL(ETW_LIBRARY, "EventUnregister", (REGHANDLE), (handle));
}

/* It asks for no hardware counters: without a driver to set them up, they would read 0. */
static uint32_t enable_thread_profiling(void **handle) {
    remember(&read_profiling_function, THREAD_LIBRARY, "ReadThreadProfilingData");
    RETURN_CALL(THREAD_LIBRARY, "EnableThreadProfiling", (HANDLE, DWORD, DWORD64, HANDLE *),
                (GetCurrentThread(), THREAD_PROFILING_FLAG_DISPATCH, 0, handle));
}

static uint32_t read_thread_profiling(void *handle, os_thread_counts *out) {
    typedef DWORD(WINAPI * reader)(HANDLE, DWORD, PERFORMANCE_DATA *);
    reader call = (reader)(uintptr_t)read_profiling_function;
    PERFORMANCE_DATA data = {.Size = sizeof data, .Version = PERFORMANCE_DATA_VERSION};
    DWORD code = call ? call(handle, READ_THREAD_PROFILING_FLAG_DISPATCHING, &data) : ERROR_CALL_NOT_IMPLEMENTED;
    *out = (os_thread_counts){data.CycleTime, data.ContextSwitchCount};
    return code;
}

static uint32_t disable_thread_profiling(void *handle) {
    RETURN_CALL(THREAD_LIBRARY, "DisableThreadProfiling", (HANDLE), (handle));
}

const os_host windows_host = {
    .has_etw = true,
    .elevation = &windows_elevation,
    .start_trace = start_trace,
    .control_trace = control_trace,
    .query_all_traces = query_all_traces,
    .set_information = set_information,
    .query_information = query_information,
    .enable_trace = enable_trace,
    .enumerate_providers = enumerate_providers,
    .get_manifest_event = get_manifest_event,
    .event_register = event_register,
    .event_set_traits = event_set_traits,
    .event_write = event_write,
    .event_unregister = event_unregister,
    .enable_profiling_privilege = machine_enable_profiling_privilege,
    .enable_thread_profiling = enable_thread_profiling,
    .read_thread_profiling = read_thread_profiling,
    .disable_thread_profiling = disable_thread_profiling,
    .describe_machine = machine_describe,
    .private_folder = machine_private_folder,
    .free_bytes = machine_free_bytes,
    .full_path = machine_full_path,
    .list_volumes = machine_list_volumes,
    .has_module = machine_has_module,
    .switch_every_cpu = machine_switch_every_cpu,
    .run_known_loop = machine_run_known_loop,
    OS_HOST_PROCESS_CALLS,
};
