/* Readings as TraceLogging events, which any running trace can take with no manifest installed. */
#include "measure/stat/stat.h"

#if ETWPERF_STAT_ETW

#include "base/filetime.h"
#include "events/in_type.h"
#include "events/own_events.h"
#include "record/session/etw_calls.h"

enum { LEVEL_INFORMATION = 4, READING_KEYWORD = 1 };

static void append_name(buffer *blob, const char *name) {
    buffer_append(blob, name, strlen(name) + 1);
}

/* A blob starts with its own size, for which room was left. */
static etw_event_data finish_blob(buffer *blob, uint32_t kind) {
    if (!blob->failed)
        store_le16(blob->data, (uint16_t)blob->size);
    return (etw_event_data){(uintptr_t)blob->data, (uint32_t)blob->size, kind};
}

static void append_schema(buffer *blob) {
    static const struct {
        const char *name;
        in_type type;
    } fields[] = {{"start", IN_U64}, {"end", IN_U64},  {"process", IN_STR},
                  {"pid", IN_U32},   {"name", IN_STR}, {"value", IN_U64}};
    enum { HAS_OUT_TYPE = 0x80 };
    buffer_append_le16(blob, 0);
    buffer_append_u8(blob, 0); /* No tags. */
    append_name(blob, OWN_EVENT_READING);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        append_name(blob, fields[i].name);
        if (fields[i].type == IN_STR)
            buffer_append(blob, (uint8_t[]){IN_STR | HAS_OUT_TYPE, OUT_UTF8}, 2);
        else
            buffer_append_u8(blob, (uint8_t)fields[i].type);
    }
}

static void append_values(buffer *out, const table *t, size_t row, size_t counter, int64_t origin) {
    buffer_append_le64(out, origin + llround(table_get_named(t, row, "start_s").real * FILETIME_PER_SECOND));
    buffer_append_le64(out, origin + llround(table_get_named(t, row, "end_s").real * FILETIME_PER_SECOND));
    append_name(out, table_get_named(t, row, "process").text);
    cell pid = table_get_named(t, row, "pid");
    buffer_append_le32(out, pid.kind == CELL_COUNT ? (uint32_t)pid.count : UINT32_MAX);
    append_name(out, t->columns.items[counter].name);
    buffer_append_le64(out, table_get(t, row, counter).count);
}

/* Goes on after a failure, which may be one session's lack of buffers. */
static uint32_t write_events(const os_host *host, uint64_t provider, etw_event_data data[3], const table *t,
                             int64_t origin) {
    static const etw_event_descriptor event = {
        .channel = ETW_CHANNEL_TRACELOGGING, .level = LEVEL_INFORMATION, .keywords = READING_KEYWORD};
    buffer values = {0};
    uint32_t failure = ETW_OK;
    for (size_t row = 0; row < t->row_count; row++) {
        for (size_t counter = table_find_column(t, "switches"); counter < t->columns.count; counter++) {
            if (table_get(t, row, counter).kind != CELL_COUNT)
                continue;
            buffer_truncate(&values, 0);
            append_values(&values, t, row, counter, origin);
            data[2] = (etw_event_data){(uintptr_t)values.data, (uint32_t)values.size, ETW_DATA_VALUE};
            uint32_t code = values.failed ? ETW_NO_MEMORY : host->event_write(provider, &event, 3, data);
            failure = failure ? failure : code;
        }
    }
    buffer_free(&values);
    return failure;
}

etwperf_error *publish_readings(const os_host *host, const table *intervals, int64_t origin) {
    buffer traits = {0};
    buffer schema = {0};
    buffer_append_le16(&traits, 0);
    append_name(&traits, OWN_PROVIDER_NAME);
    append_schema(&schema);
    etw_event_data data[3] = {finish_blob(&traits, ETW_DATA_PROVIDER_TRAITS),
                              finish_blob(&schema, ETW_DATA_EVENT_SCHEMA)};
    uint64_t provider = 0;
    uint32_t code = memory_failed() ? ETW_NO_MEMORY : host->event_register(&(guid)OWN_PROVIDER, &provider);
    if (!code) {
        host->event_set_traits(provider, traits.data, (uint32_t)traits.size); /* Older systems do without. */
        code = write_events(host, provider, data, intervals, origin);
        host->event_unregister(provider);
    }
    buffer_free(&traits);
    buffer_free(&schema);
    return code ? etw_error(code, "some readings did not go out as events") : NULL;
}

#else

etwperf_error *publish_readings(const os_host *host, const table *intervals, int64_t origin) {
    (void)host;
    (void)intervals;
    (void)origin;
    return error_new(ETWPERF_ERROR_USAGE, "this etwperf was built without --etw");
}

#endif
