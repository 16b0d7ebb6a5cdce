#include "os/http.h"

#include "os/windows/wide.h"

#include <windows.h>

#include <winhttp.h>

enum { PIECE_SIZE = 64 << 10 };

struct os_http {
    HINTERNET session;
    uint8_t piece[PIECE_SIZE];
};

static etwperf_error *last_error(void) {
    static const struct {
        DWORD number;
        etwperf_error_code code;
        const char *message;
    } causes[] = {
        {ERROR_WINHTTP_TIMEOUT, ETWPERF_ERROR_SYSTEM, "Timeout was reached"},
        {ERROR_WINHTTP_NAME_NOT_RESOLVED, ETWPERF_ERROR_SYSTEM, "its name is not known"},
        {ERROR_WINHTTP_CANNOT_CONNECT, ETWPERF_ERROR_SYSTEM, "it accepts no connection"},
        {ERROR_WINHTTP_CONNECTION_ERROR, ETWPERF_ERROR_SYSTEM, "the connection broke"},
        {ERROR_WINHTTP_SECURE_FAILURE, ETWPERF_ERROR_SYSTEM, "its certificate is not trusted"},
        {ERROR_WINHTTP_SECURE_INVALID_CA, ETWPERF_ERROR_SYSTEM, "its certificate is not trusted"},
        {ERROR_WINHTTP_SECURE_CHANNEL_ERROR, ETWPERF_ERROR_SYSTEM, "TLS failed; its certificate may not be trusted"},
        {ERROR_WINHTTP_INVALID_URL, ETWPERF_ERROR_SYSTEM, "its URL is malformed"},
        {ERROR_WINHTTP_REDIRECT_FAILED, ETWPERF_ERROR_INPUT, "it redirects too often, or to a less safe address"},
        {ERROR_WINHTTP_INVALID_SERVER_RESPONSE, ETWPERF_ERROR_INPUT, "its answer is malformed"},
    };
    DWORD number = GetLastError();
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].number == number)
            return error_new(causes[i].code, "%s", causes[i].message);
    return error_new(ETWPERF_ERROR_SYSTEM, "WinHTTP error %lu", (unsigned long)number);
}

static void set_option(HINTERNET handle, DWORD option, DWORD value) {
    WinHttpSetOption(handle, option, &value, sizeof value);
}

etwperf_error *os_http_open(unsigned silence_s, os_http **out) {
    arena memory = {0};
    const wchar_t *agent = wide_from_text(&memory, OS_HTTP_USER_AGENT);
    os_http *h = agent ? memory_zeroed(1, sizeof *h) : NULL;
    /* Automatic proxy detection needs Windows 8.1. */
    if (h)
        h->session = WinHttpOpen(agent, WINHTTP_ACCESS_TYPE_AUTOMATIC_PROXY, NULL, NULL, 0);
    if (h && !h->session)
        h->session = WinHttpOpen(agent, WINHTTP_ACCESS_TYPE_DEFAULT_PROXY, NULL, NULL, 0);
    etwperf_error *error = !h ? error_no_memory() : h->session ? NULL : last_error();
    arena_free(&memory);
    if (!h || error) {
        free(h);
        return error;
    }
    int silence_ms = (int)silence_s * 1000;
    WinHttpSetTimeouts(h->session, silence_ms, silence_ms, silence_ms, silence_ms);
    set_option(h->session, WINHTTP_OPTION_RECEIVE_RESPONSE_TIMEOUT, (DWORD)silence_ms);
    set_option(h->session, WINHTTP_OPTION_CONNECT_RETRIES, 1);
    set_option(h->session, WINHTTP_OPTION_DECOMPRESSION, WINHTTP_DECOMPRESSION_FLAG_ALL);
    *out = h;
    return NULL;
}

static uint64_t header_number(HINTERNET request, DWORD header) {
    wchar_t text[24] = {0};
    DWORD size = sizeof text - sizeof *text;
    return WinHttpQueryHeaders(request, header, NULL, text, &size, NULL) ? _wcstoui64(text, NULL, 10) : 0;
}

static etwperf_error *read_body(os_http *h, HINTERNET request, const os_http_sink *sink) {
    uint64_t total = header_number(request, WINHTTP_QUERY_CONTENT_LENGTH);
    uint64_t done = 0;
    for (DWORD got = 1; got; done += got) {
        if (!WinHttpReadData(request, h->piece, sizeof h->piece, &got))
            return last_error();
        if (got && !sink->write(sink->context, (byte_span){h->piece, got}, total))
            return error_new(ETWPERF_ERROR_INPUT, "the transfer was stopped");
    }
    return done < total ? error_new(ETWPERF_ERROR_INPUT, "Transferred a partial file") : NULL;
}

static etwperf_error *exchange(os_http *h, HINTERNET request, const os_http_sink *sink, unsigned *status) {
    set_option(request, WINHTTP_OPTION_REDIRECT_POLICY, WINHTTP_OPTION_REDIRECT_POLICY_DISALLOW_HTTPS_TO_HTTP);
    set_option(request, WINHTTP_OPTION_MAX_HTTP_AUTOMATIC_REDIRECTS, OS_HTTP_MAX_REDIRECTS);
    /* The user's Windows credentials go to no server. */
    set_option(request, WINHTTP_OPTION_AUTOLOGON_POLICY, WINHTTP_AUTOLOGON_SECURITY_LEVEL_HIGH);
    if (!WinHttpSendRequest(request, NULL, 0, NULL, 0, 0, 0) || !WinHttpReceiveResponse(request, NULL))
        return last_error();
    *status = (unsigned)header_number(request, WINHTTP_QUERY_STATUS_CODE);
    return *status == OS_HTTP_OK ? read_body(h, request, sink) : NULL;
}

etwperf_error *os_http_get(os_http *http, const char *url, const os_http_sink *sink, unsigned *status) {
    arena memory = {0};
    const wchar_t *wide = wide_from_text(&memory, url);
    if (!wide)
        return error_no_memory();
    wchar_t host[256];
    URL_COMPONENTS parts = {
        .dwStructSize = sizeof parts, .lpszHostName = host, .dwHostNameLength = COUNT_OF(host), .dwUrlPathLength = 1};
    HINTERNET connection = NULL;
    HINTERNET request = NULL;
    if (WinHttpCrackUrl(wide, 0, 0, &parts))
        connection = WinHttpConnect(http->session, host, parts.nPort, 0);
    DWORD flags = WINHTTP_FLAG_ESCAPE_DISABLE | (parts.nScheme == INTERNET_SCHEME_HTTPS ? WINHTTP_FLAG_SECURE : 0);
    if (connection)
        request = WinHttpOpenRequest(connection, L"GET", parts.lpszUrlPath, NULL, NULL, NULL, flags);
    etwperf_error *error = request ? exchange(http, request, sink, status) : last_error();
    if (request)
        WinHttpCloseHandle(request);
    if (connection)
        WinHttpCloseHandle(connection);
    arena_free(&memory);
    return error;
}

void os_http_close(os_http *http) {
    if (http)
        WinHttpCloseHandle(http->session);
    free(http);
}
