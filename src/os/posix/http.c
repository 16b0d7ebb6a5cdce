/* libcurl is loaded on first use: linking it would cost every run 13 million instructions and 6 MB before main(). */
#include "os/http.h"

#include "base/text.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>

struct os_http {
    CURL *(*create)(void);
    CURLcode (*set)(CURL *, CURLoption, ...);
    CURLcode (*perform)(CURL *);
    CURLcode (*get)(CURL *, CURLINFO, ...);
    const char *(*describe)(CURLcode);
    void (*destroy)(CURL *);
    CURL *handle; /* Keeps connections open between requests. */
    const os_http_sink *sink;
    size_t ignored; /* The size of an error response's body. */
};

enum { MAX_IGNORED = 1 << 20 };

static bool find_function(void *library, const char *name, void *function_address) {
    void *found = dlsym(library, name);
    memcpy(function_address, (const void *)&found, sizeof found);
    return found != NULL;
}

/* It stays loaded, since TLS libraries leave handlers behind. */
static bool load_curl(os_http *h) {
    static const char *const names[] = {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl.4.dylib"};
    void *library = NULL;
    for (size_t i = 0; !library && i < COUNT_OF(names); i++)
        library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
    return library && find_function(library, "curl_easy_init", (void *)&h->create) &&
           find_function(library, "curl_easy_setopt", (void *)&h->set) &&
           find_function(library, "curl_easy_perform", (void *)&h->perform) &&
           find_function(library, "curl_easy_getinfo", (void *)&h->get) &&
           find_function(library, "curl_easy_strerror", (void *)&h->describe) &&
           find_function(library, "curl_easy_cleanup", (void *)&h->destroy);
}

static unsigned status_of(os_http *h) {
    long status = 0;
    h->get(h->handle, CURLINFO_RESPONSE_CODE, &status);
    return (unsigned)status;
}

static size_t receive(char *bytes, size_t one, size_t size, void *context) {
    os_http *h = context;
    (void)one;
    if (status_of(h) != OS_HTTP_OK) {
        h->ignored += size;
        return h->ignored > MAX_IGNORED ? 0 : size;
    }
    curl_off_t total = 0;
    h->get(h->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
    byte_span piece = {(const uint8_t *)bytes, size};
    return h->sink->write(h->sink->context, piece, total > 0 ? (uint64_t)total : 0) ? size : 0;
}

etwperf_error *os_http_open(unsigned silence_s, os_http **out) {
    os_http *h = memory_zeroed(1, sizeof *h);
    if (!h)
        return error_no_memory();
    h->handle = load_curl(h) ? h->create() : NULL;
    if (!h->handle) {
        free(h);
        return error_new(ETWPERF_ERROR_SYSTEM, "libcurl cannot be loaded; install it (libcurl4 on Debian and Ubuntu)");
    }
    h->set(h->handle, CURLOPT_NOSIGNAL, 1L);
    h->set(h->handle, CURLOPT_USERAGENT, OS_HTTP_USER_AGENT);
    h->set(h->handle, CURLOPT_ACCEPT_ENCODING, "");
    h->set(h->handle, CURLOPT_FOLLOWLOCATION, 1L);
    h->set(h->handle, CURLOPT_MAXREDIRS, (long)OS_HTTP_MAX_REDIRECTS);
    h->set(h->handle, CURLOPT_CONNECTTIMEOUT, (long)silence_s);
    h->set(h->handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    h->set(h->handle, CURLOPT_LOW_SPEED_TIME, (long)silence_s);
    h->set(h->handle, CURLOPT_BUFFERSIZE, 256L << 10);
    h->set(h->handle, CURLOPT_WRITEFUNCTION, receive);
    h->set(h->handle, CURLOPT_WRITEDATA, h);
    const char *certificates = getenv("SSL_CERT_FILE");
    if (certificates && *certificates)
        h->set(h->handle, CURLOPT_CAINFO, certificates);
    *out = h;
    return NULL;
}

static bool is_about_one_answer(CURLcode code) {
    return code == CURLE_PARTIAL_FILE || code == CURLE_TOO_MANY_REDIRECTS || code == CURLE_BAD_CONTENT_ENCODING ||
           code == CURLE_WRITE_ERROR || code == CURLE_UNSUPPORTED_PROTOCOL;
}

etwperf_error *os_http_get(os_http *http, const char *url, const os_http_sink *sink, unsigned *status) {
    /* CURLOPT_REDIR_PROTOCOLS by number: newer headers deprecate it for an option that older libraries lack. */
    const CURLoption redirect_protocols = (CURLoption)(CURLOPTTYPE_LONG + 182);
    long allowed = CURLPROTO_HTTPS | (text_starts_with_nocase(url, "https:") ? 0 : CURLPROTO_HTTP);
    http->sink = sink;
    http->ignored = 0;
    CURLcode code = http->set(http->handle, redirect_protocols, allowed);
    if (code == CURLE_OK)
        code = http->set(http->handle, CURLOPT_URL, url);
    if (code == CURLE_OK)
        code = http->perform(http->handle);
    *status = status_of(http);
    if (code == CURLE_OK || http->ignored > MAX_IGNORED)
        return NULL;
    if (code == CURLE_UNSUPPORTED_PROTOCOL && *status)
        return error_new(ETWPERF_ERROR_INPUT, "it redirects to a less safe kind of address");
    return error_new(is_about_one_answer(code) ? ETWPERF_ERROR_INPUT : ETWPERF_ERROR_SYSTEM, "%s",
                     http->describe(code));
}

void os_http_close(os_http *http) {
    if (http)
        http->destroy(http->handle);
    free(http);
}
