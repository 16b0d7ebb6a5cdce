#include "record/session/etw_calls.h"

#include "base/cursor.h"
#include "base/utf.h"

etwperf_error *etw_require(const os_host *host) {
    if (!host->has_etw)
        return error_new(ETWPERF_ERROR_SYSTEM, "ETW is part of Windows, and this is another system; here, `list "
                                               "--listing FILE` and `record --dry-run` plan for a Windows machine");
    os_machine machine;
    host->describe_machine(&machine);
    if (machine.is_wine)
        return error_new(ETWPERF_ERROR_SYSTEM, "this is Wine, whose ETW accepts the calls but gives no data; "
                                               "record on Windows, and read the trace anywhere");
    return NULL;
}

static const char *meaning_of(uint32_t code) {
    switch (code) {
    case ETW_PATH_NOT_FOUND:
        return "the trace's folder does not exist";
    case ETW_ACCESS_DENIED:
        return "access is denied; use an administrator's terminal, and a folder that can be written";
    case ETW_NOT_SUPPORTED:
    case ETW_NOT_IMPLEMENTED:
        return "this version of Windows cannot do it";
    case ETW_INVALID_PARAMETER:
    case ETW_INCORRECT_SIZE:
        return "Windows refused the request; if it names several counters, try fewer";
    case ETW_DISK_FULL:
        return "the disk lacks room for the trace; lower --max-size, or write to another disk";
    case ETW_BAD_PATH:
        return "another session is writing that file; choose another with -o";
    case ETW_BUSY:
        return "the counters are in use, or the processor has fewer than were asked for";
    case ETW_ALREADY_EXISTS:
        return "a session of that name is running; `etwperf doctor --repair` stops those that etwperf left";
    case ETW_NOT_ALL_ASSIGNED:
    case ETW_PRIVILEGE_NOT_HELD:
        return "this account lacks the right \"Profile system performance\" (SeSystemProfilePrivilege); "
               "an administrator grants it in secpol.msc";
    case ETW_NO_RESOURCES:
        return "Windows has too many sessions, or no memory for the buffers; close WPR, xperf and other tracers, "
               "or lower --buffers";
    case ETW_NO_SUCH_SESSION:
        return "another program has stopped the session";
    case ETW_ALREADY_ENABLED:
        return "another session is sampling counters; `etwperf doctor` names it";
    default:
        return "Windows refused";
    }
}

etwperf_error *etw_cause(uint32_t code) {
    if (code == ETW_NO_MEMORY)
        return error_no_memory();
    return error_new(ETWPERF_ERROR_SYSTEM, "%s (Windows error %u)", meaning_of(code), (unsigned)code);
}

uint32_t etw_query_whole(const os_host *host, etw_info_class info_class, buffer *out) {
    enum { ATTEMPTS = 4 }; /* The answer can grow between two calls. */
    uint32_t code = ETW_OK;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint32_t needed = 0;
        code = host->query_information(0, info_class, out->data, (uint32_t)out->size, &needed);
        if (!code && needed)
            buffer_truncate(out, needed);
        if ((code != ETW_BAD_LENGTH && code != ETW_INSUFFICIENT_BUFFER) || needed <= out->size)
            break;
        buffer_fill(out, 0, needed - out->size);
    }
    return code;
}

uint32_t etw_get_interval(const os_host *host, uint32_t source, uint32_t *out) {
    etw_interval answer = {.source = source};
    uint32_t needed;
    uint32_t code = host->query_information(0, ETW_INFO_INTERVAL, &answer, sizeof answer, &needed);
    if (!code)
        *out = answer.interval;
    return code;
}

uint32_t etw_set_interval(const os_host *host, uint32_t source, uint32_t interval) {
    return host->set_information(0, ETW_INFO_INTERVAL, &(etw_interval){source, interval}, sizeof(etw_interval));
}

void etw_properties_reset(etw_properties *properties) {
    memset(properties, 0, sizeof *properties);
    properties->size = sizeof *properties;
    properties->flags = ETW_TRACED_GUID;
    properties->session_name_at = offsetof(etw_properties, session_name);
    properties->file_name_at = offsetof(etw_properties, file_name);
}

bool etw_name_encode(const char *text, uint16_t out[ETW_NAME_UNITS]) {
    const char *end = text + strlen(text);
    size_t units = 0;
    while (text < end && units + 2 < ETW_NAME_UNITS) {
        uint32_t c = utf8_next(&text, end);
        if (c > 0xFFFF)
            out[units++] = (uint16_t)(0xD800 + ((c - 0x10000) >> 10));
        out[units++] = (uint16_t)(c > 0xFFFF ? 0xDC00 + (c & 0x3FF) : c);
    }
    out[units] = 0;
    return text == end;
}

const char *etw_name_at(arena *memory, byte_span answer, size_t offset) {
    cursor c = cursor_over(answer.data, answer.size);
    cursor_seek(&c, offset);
    buffer text = {0};
    utf8_append_utf16(&text, cursor_wstr(&c));
    const char *copy = arena_strdup(memory, buffer_text(&text));
    buffer_free(&text);
    return copy ? copy : "";
}

uint32_t etw_control(const os_host *host, const char *name, uint32_t control, etw_properties *out) {
    uint16_t wide_name[ETW_NAME_UNITS];
    etw_properties_reset(out);
    if (!etw_name_encode(name, wide_name))
        return ETW_INVALID_PARAMETER;
    uint32_t code = host->control_trace(0, wide_name, out, control);
    return code == ETW_MORE_DATA ? ETW_OK : code; /* ETW_MORE_DATA means only that the names did not fit. */
}
