/* The stand-in as the functions that the real back end looks up. Where the system's headers declare one, the compiler
 * checks that ours has its type. */
#include "fake_windows/stand_in/world.h"

#include "base/text.h"
#include "os/windows/etw_host.h"

#include <windows.h>

#include <evntprov.h>
#include <evntrace.h>

static ULONG WINAPI start_trace(PTRACEHANDLE handle, LPCWSTR name, PEVENT_TRACE_PROPERTIES properties) {
    return fake_start_trace(handle, name, properties);
}

static ULONG WINAPI control_trace(TRACEHANDLE handle, LPCWSTR name, PEVENT_TRACE_PROPERTIES properties, ULONG control) {
    return fake_control_trace(handle, name, properties, control);
}

static ULONG WINAPI query_all_traces(PEVENT_TRACE_PROPERTIES *each, ULONG capacity, PULONG count) {
    return fake_query_all_traces((void *)each, capacity, (uint32_t *)count);
}

static ULONG WINAPI set_information(TRACEHANDLE handle, TRACE_INFO_CLASS info_class, PVOID data, ULONG size) {
    return fake_set_information(handle, info_class, data, size);
}

static ULONG WINAPI query_information(TRACEHANDLE handle, TRACE_INFO_CLASS info_class, PVOID data, ULONG size,
                                      PULONG needed) {
    return fake_query_information(handle, info_class, data, size, (uint32_t *)needed);
}

static ULONG WINAPI enable_trace(TRACEHANDLE handle, LPCGUID provider, ULONG control, UCHAR level, ULONGLONG any,
                                 ULONGLONG all, ULONG timeout_ms, PENABLE_TRACE_PARAMETERS parameters) {
    /* Nothing is gained by requiring keywords or by waiting for ever, so either shows arguments out of order. */
    return all || timeout_ms == INFINITE ? ERROR_INVALID_PARAMETER
                                         : fake_enable_trace(handle, provider, control, level, any, parameters);
}

static ULONG WINAPI enumerate_providers(void *data, ULONG *size) {
    return fake_enumerate_providers(data, (uint32_t *)size);
}

static ULONG WINAPI get_manifest_event(LPGUID provider, PEVENT_DESCRIPTOR event, void *data, ULONG *size) {
    return fake_get_manifest_event(provider, event, data, (uint32_t *)size);
}

static ULONG WINAPI event_register(LPCGUID provider, PENABLECALLBACK callback, PVOID context, PREGHANDLE handle) {
    return callback || context ? ERROR_INVALID_PARAMETER : fake_event_register(provider, handle);
}

static ULONG WINAPI event_set_information(REGHANDLE handle, ULONG info_class, PVOID data, ULONG size) {
    return fake_event_set_information(handle, info_class, data, size);
}

static ULONG WINAPI event_write(REGHANDLE handle, PCEVENT_DESCRIPTOR event, LPCGUID activity, LPCGUID related,
                                ULONG count, PEVENT_DATA_DESCRIPTOR data) {
    return activity || related ? ERROR_INVALID_PARAMETER : fake_event_write(handle, event, count, data);
}

static ULONG WINAPI event_unregister(REGHANDLE handle) {
    return fake_event_unregister(handle);
}

static DWORD WINAPI enable_thread_profiling(HANDLE thread, DWORD flags, DWORD64 counters, HANDLE *handle) {
    return thread != GetCurrentThread() || flags != THREAD_PROFILING_FLAG_DISPATCH || counters
               ? ERROR_INVALID_PARAMETER
               : fake_enable_thread_profiling(handle);
}

static DWORD WINAPI read_thread_profiling(HANDLE handle, DWORD flags, PPERFORMANCE_DATA data) {
    if (flags != READ_THREAD_PROFILING_FLAG_DISPATCHING || data->Size != sizeof *data ||
        data->Version != PERFORMANCE_DATA_VERSION)
        return ERROR_INVALID_PARAMETER;
    os_thread_counts counts = {0};
    DWORD code = fake_read_thread_profiling(handle, &counts);
    data->CycleTime = counts.cycles;
    data->ContextSwitchCount = counts.switches;
    return code;
}

static DWORD WINAPI disable_thread_profiling(HANDLE handle) {
    return fake_disable_thread_profiling(handle);
}

/* The two arms of a conditional must have one type. */
#define OF_ADVAPI32(theirs, ours) \
    { "advapi32.dll", #theirs, (any_function)(1 ? (ours) : (theirs)) }
#define OF_KERNEL32(theirs, ours) \
    { "kernel32.dll", #theirs, (any_function)(1 ? (ours) : (theirs)) }

static any_function find(const char *library, const char *name) {
    const struct {
        const char *library;
        const char *name;
        any_function function;
    } functions[] = {
        OF_ADVAPI32(StartTraceW, start_trace),
        OF_ADVAPI32(ControlTraceW, control_trace),
        OF_ADVAPI32(QueryAllTracesW, query_all_traces),
        OF_ADVAPI32(TraceSetInformation, set_information),
        OF_ADVAPI32(TraceQueryInformation, query_information),
        OF_ADVAPI32(EnableTraceEx2, enable_trace),
        OF_ADVAPI32(EventRegister, event_register),
        OF_ADVAPI32(EventWriteTransfer, event_write),
        OF_ADVAPI32(EventUnregister, event_unregister),
        OF_KERNEL32(EnableThreadProfiling, enable_thread_profiling),
        OF_KERNEL32(ReadThreadProfilingData, read_thread_profiling),
        OF_KERNEL32(DisableThreadProfiling, disable_thread_profiling),
        {"advapi32.dll", "EventSetInformation", (any_function)event_set_information},
        {"tdh.dll", "TdhEnumerateProviders", (any_function)enumerate_providers},
        {"tdh.dll", "TdhGetManifestEventInformation", (any_function)get_manifest_event},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (text_equal(functions[i].library, library) && text_equal(functions[i].name, name))
            return functions[i].function;
    return NULL;
}

void stand_in_bind_etw(os_host *host) {
    windows_host_bind(find);
    *host = windows_host;
}
