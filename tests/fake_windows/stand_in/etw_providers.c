/* Enabling providers, the installed manifests, and writing events. The numbers returned are Win32 codes. */
#include "fake_windows/stand_in/world.h"

#include "events/in_type.h"

#define REGISTRATION UINT64_C(0x5500000001)

/* Returns false unless the parameters have no filter, or one of up to 8 pids on a Windows that knows it. */
static bool read_pid_filter(const uint8_t *parameters, byte_span *pids) {
    enum { FILTERS_AT = 32, FILTER_COUNT_AT = 40, BUILD_8_1 = 9600 };
    if (!parameters || !load_le32(parameters + FILTER_COUNT_AT))
        return true;
    const uint8_t *filter = (const uint8_t *)(uintptr_t)load_le64(parameters + FILTERS_AT);
    if (!filter || load_le32(parameters + FILTER_COUNT_AT) != 1 || world.settings.build < BUILD_8_1)
        return false;
    *pids = (byte_span){(const uint8_t *)(uintptr_t)load_le64(filter), load_le32(filter + 8)};
    return load_le32(filter + 12) == 0x80000004 && pids->size && pids->size <= 32 && pids->size % 4 == 0;
}

uint32_t fake_enable_trace(uint64_t handle, const void *provider, uint32_t control, uint8_t level, uint64_t keywords,
                           const void *parameters) {
    if (world_call_fails())
        return INJECTED_FAILURE;
    byte_span pids = {0};
    if (!handle || !provider || control > 2 || (parameters && load_le32(parameters) != 2) ||
        !read_pid_filter(parameters, &pids))
        return 87;
    session *s = session_with_handle(handle);
    if (!s)
        return 4201;
    /* A second call for one provider replaces the first. */
    size_t i = 0;
    while (i < s->provider_count && !guid_equal(&s->providers[i].id, provider))
        i++;
    if (i == MAX_PROVIDERS)
        return 1450;
    if (control != 2) {
        s->providers[i] = control ? (enabled_provider){guid_load(provider), level, keywords} : (enabled_provider){0};
        s->provider_count = MAX_OF(s->provider_count, i + 1);
    }
    guid id = guid_load(provider);
    if (s->writer)
        runtimes_hear_enabling(s, &id, control, keywords, pids);
    return 0;
}

static uint32_t hand_over(buffer *answer, void *data, uint32_t *size) {
    bool fits = data && *size >= answer->size;
    if (fits)
        memcpy(data, answer->data, answer->size);
    *size = (uint32_t)answer->size;
    buffer_free(answer);
    return fits ? 0 : 122;
}

uint32_t fake_enumerate_providers(void *data, uint32_t *size) {
    if (world_call_fails())
        return INJECTED_FAILURE;
    buffer answer = {0};
    buffer_append_le64(&answer, 1);
    buffer_append(&answer, &manifest_provider, sizeof(guid));
    buffer_append_le32(&answer, 0);
    buffer_append_le32(&answer, 32);
    etl_append_wstr(&answer, STAND_IN_PROVIDER);
    return hand_over(&answer, data, size);
}

static void append_name(buffer *info, size_t offset_at, const char *name) {
    store_le32(info->data + offset_at, (uint32_t)info->size);
    etl_append_wstr(info, name);
}

/* A TRACE_EVENT_INFO with one field. */
uint32_t fake_get_manifest_event(const void *provider, const void *event, void *data, uint32_t *size) {
    if (world_call_fails())
        return INJECTED_FAILURE;
    if (!guid_equal(provider, &manifest_provider) || load_le16(event) != 7)
        return 1168;
    buffer info = {0};
    buffer_append(&info, provider, sizeof(guid));
    etl_pad_to(&info, 32);
    buffer_append(&info, event, 16);
    etl_pad_to(&info, 136);
    store_le32(info.data + 100, 1);
    store_le32(info.data + 104, 1);
    store_le16(info.data + 120, IN_U32);
    store_le16(info.data + 128, 1);
    store_le16(info.data + 130, 4);
    append_name(&info, 52, STAND_IN_PROVIDER);
    append_name(&info, 68, "Write");
    append_name(&info, 116, "Size");
    return hand_over(&info, data, size);
}

uint32_t fake_event_register(const void *provider, uint64_t *handle) {
    if (world_call_fails())
        return INJECTED_FAILURE;
    if (!provider || !handle)
        return 87;
    world.provider_is_registered = true;
    world.registered_provider = guid_load(provider);
    *handle = REGISTRATION;
    return 0;
}

/* A blob of metadata starts with its own size. */
static bool is_blob(const void *data, uint32_t size) {
    return data && size >= 3 && load_le16(data) == size;
}

uint32_t fake_event_set_information(uint64_t handle, uint32_t info_class, const void *data, uint32_t size) {
    if (world_call_fails())
        return INJECTED_FAILURE;
    return handle == REGISTRATION && info_class == 2 && is_blob(data, size) ? 0 : 87;
}

uint32_t fake_event_write(uint64_t handle, const void *event, uint32_t count, const void *data) {
    if (world_call_fails())
        return INJECTED_FAILURE;
    if (handle != REGISTRATION || !world.provider_is_registered)
        return 6;
    const uint8_t *descriptor = event;
    etl_item items[2];
    size_t item_count = 0;
    buffer payload = {0};
    for (const uint8_t *item = data; count--; item += 16) {
        byte_span bytes = {(const uint8_t *)(uintptr_t)load_le64(item), load_le32(item + 8)};
        uint32_t kind = load_le32(item + 12);
        /* On another channel than 11, older systems take the metadata for values. */
        if (kind && descriptor[3] == 11 && item_count < COUNT_OF(items) && is_blob(bytes.data, (uint32_t)bytes.size))
            items[item_count++] =
                (etl_item){kind == 1 ? ETL_ITEM_TRACELOGGING_SCHEMA : ETL_ITEM_PROVIDER_TRAITS, bytes};
        else
            buffer_append(&payload, bytes.data, bytes.size);
    }
    own_thread_write_event(&world.registered_provider, (etl_record_spec){.pid = world.pid,
                                                                         .channel = descriptor[3],
                                                                         .level = descriptor[4],
                                                                         .keywords = load_le64(descriptor + 8),
                                                                         .items = {items, item_count},
                                                                         .payload = {payload.data, payload.size}});
    buffer_free(&payload);
    return 0;
}

uint32_t fake_event_unregister(uint64_t handle) {
    world.provider_is_registered &= handle != REGISTRATION;
    return handle == REGISTRATION ? 0 : 6;
}
