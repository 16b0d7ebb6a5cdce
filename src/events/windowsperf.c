#include "events/windowsperf.h"

static const guid driver_provider = PROVIDER_WINDOWSPERF_DRIVER;
static const guid app_provider = PROVIDER_WINDOWSPERF_APP;

bool is_driver_reading(const etl_record *record) {
    return etl_record_is_from(record, &driver_provider) && etl_record_descriptor(record).id == WINDOWSPERF_READ_EVENT;
}

bool is_app_reading(const etl_record *record) {
    return etl_record_is_from(record, &app_provider) && etl_record_descriptor(record).id == WINDOWSPERF_READ_EVENT;
}

bool decode_driver_reading(const etl_record *record, driver_reading *out) {
    cursor c = etl_record_payload(record);
    uint64_t core = cursor_u64(&c);
    out->core = (uint32_t)core;
    out->event_index = cursor_u32(&c);
    out->slot = cursor_u32(&c);
    out->total = cursor_u64(&c);
    return !c.failed && core <= UINT16_MAX && out->slot <= WINDOWSPERF_CYCLE_SLOT;
}

bool decode_app_reading(const etl_record *record, app_reading *out) {
    cursor c = etl_record_payload(record);
    uint64_t core = cursor_u64(&c);
    out->core = (uint32_t)core;
    out->name = cursor_wstr(&c);
    out->event_index = cursor_u32(&c);
    out->note = cursor_wstr(&c);
    out->count = cursor_u64(&c);
    return !c.failed && core <= UINT16_MAX;
}
