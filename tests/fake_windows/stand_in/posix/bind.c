#include "fake_windows/stand_in/world.h"

static uint32_t start_trace(uint64_t *handle, const uint16_t *name, etw_properties *properties) {
    return fake_start_trace(handle, name, properties);
}

static uint32_t control_trace(uint64_t handle, const uint16_t *name, etw_properties *properties, uint32_t control) {
    return fake_control_trace(handle, name, properties, control);
}

static uint32_t query_all_traces(etw_properties **each, uint32_t capacity, uint32_t *count) {
    return fake_query_all_traces((void *)each, capacity, count);
}

static uint32_t enable_trace(uint64_t handle, const guid *provider, uint32_t control, uint8_t level, uint64_t keywords,
                             uint32_t timeout_ms, etw_enable_parameters *parameters) {
    (void)timeout_ms;
    return fake_enable_trace(handle, provider, control, level, keywords, parameters);
}

static uint32_t get_manifest_event(const guid *provider, const etw_event_descriptor *event, void *data,
                                   uint32_t *size) {
    return fake_get_manifest_event(provider, event, data, size);
}

static uint32_t event_register(const guid *provider, uint64_t *handle) {
    return fake_event_register(provider, handle);
}

static uint32_t event_set_traits(uint64_t handle, void *traits, uint32_t size) {
    return fake_event_set_information(handle, 2, traits, size);
}

static uint32_t event_write(uint64_t handle, const etw_event_descriptor *event, uint32_t count, etw_event_data *data) {
    return fake_event_write(handle, event, count, data);
}

static const char *full_path(arena *memory, const char *path) {
    return arena_strdup(memory, path);
}

void stand_in_bind_etw(os_host *host) {
    *host = (os_host){
        .has_etw = true,
        .start_trace = start_trace,
        .control_trace = control_trace,
        .query_all_traces = query_all_traces,
        .set_information = fake_set_information,
        .query_information = fake_query_information,
        .enable_trace = enable_trace,
        .enumerate_providers = fake_enumerate_providers,
        .get_manifest_event = get_manifest_event,
        .event_register = event_register,
        .event_set_traits = event_set_traits,
        .event_write = event_write,
        .event_unregister = fake_event_unregister,
        .enable_thread_profiling = fake_enable_thread_profiling,
        .read_thread_profiling = fake_read_thread_profiling,
        .disable_thread_profiling = fake_disable_thread_profiling,
        .full_path = full_path,
    };
}
