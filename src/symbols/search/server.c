/* Asking a symbol server, and remembering what it lacks. */
#include "base/filetime.h"
#include "base/number.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/system.h"
#include "symbols/search/store.h"

#include <zlib.h>

enum { USUAL_TIMEOUT_S = 30, MISS_LASTS_S = 24 * 60 * 60, MAX_DOWNLOAD_GIB = 64, MAX_POINTER = 2048 };

typedef enum {
    ANSWER_TAKEN,
    ANSWER_ABSENT,
    ANSWER_UNUSABLE, /* Another form of the file may still do. */
    ANSWER_FAILED,
} answer;

typedef struct {
    search *s;
    symbol_place *server;
    file_form form;
    bool in_two_levels;
    bool follows_pointer;
    const char *activity;
    store_arrival arrival;
    uint64_t size;
    etwperf_error *error; /* This is the first error in writing the file, or the cancellation. */
} download;

/* Returns the URL without the user name and password that it may hold. */
static const char *shown_url(search *s, const char *url) {
    const char *host = strstr(url, "://");
    if (!host)
        return url;
    host += strlen("://");
    const char *after = host + strcspn(host, "/");
    while (after > host && after[-1] != '@')
        after--;
    return search_text(s, "%.*s%s", (int)(host - url), url, after);
}

static void append_url_part(buffer *url, const char *part, bool in_lower_case) {
    buffer_append_u8(url, '/');
    for (; *part; part++) {
        if (is_letter(*part) || is_digit(*part) || strchr("-._~", *part))
            buffer_append_u8(url, (uint8_t)(in_lower_case && is_letter(*part) ? *part | 0x20 : *part));
        else
            buffer_printf(url, "%%%02X", (uint8_t)*part);
    }
}

static const char *url_of(const download *d, bool in_lower_case) {
    buffer url = {0};
    buffer_append_text(&url, d->server->location);
    if (d->in_two_levels)
        append_url_part(&url, store_first_level(d->s), in_lower_case);
    append_url_part(&url, d->s->name, in_lower_case);
    append_url_part(&url, d->s->key.text, in_lower_case);
    append_url_part(&url, d->form.name, in_lower_case);
    const char *text = search_text(d->s, "%s", buffer_text(&url));
    buffer_free(&url);
    return text;
}

static void open_download(download *d) {
    if (!d->arrival.file && !d->error)
        d->error =
            store_arrival_open(d->s, d->form.content == CONTENT_CABINET ? NULL : d->server, d->form, &d->arrival);
}

static bool receive(void *context, byte_span bytes, uint64_t total) {
    download *d = context;
    open_download(d);
    d->size += bytes.size;
    if (!d->error && MAX_OF(d->size, total) > (uint64_t)MAX_DOWNLOAD_GIB << 30)
        d->error = error_new(ETWPERF_ERROR_INPUT, "it is over the limit of %d GiB", MAX_DOWNLOAD_GIB);
    if (!d->error)
        d->error = os_file_write(d->arrival.file, bytes.data, bytes.size);
    /* The total is that of the encoded body, if it is compressed. */
    error_keep_first(&d->error, search_report(d->s->places, d->activity, d->size, d->size <= total ? total : 0));
    return !d->error;
}

/* The path may name one server several times. */
static void give_up_on_server(search *s, const char *location) {
    symbol_path *path = &s->places->path;
    for (size_t i = 0; i < path->count; i++)
        if (text_equal(path->items[i].location, location))
            path->items[i].failure = arena_strdup(s->places->memory, s->not_asked);
}

/* Consumes `cause`. */
static answer fail(download *d, const char *url, etwperf_error *cause) {
    search *s = d->s;
    bool server_has_failed = cause->code == ETWPERF_ERROR_SYSTEM && cause != d->error;
    const char *message = search_take_message(s, cause);
    if (server_has_failed && !d->follows_pointer) {
        s->not_asked = search_text(s, "the symbol server %s failed, and was not asked again: %s",
                                   shown_url(s, d->server->location), message);
        give_up_on_server(s, d->server->location);
        search_warn(s, "symbols_server", s->not_asked);
    } else {
        s->not_asked = search_text(s, "cannot fetch %s: %s", shown_url(s, url), message);
        d->server->has_dead_pointers |= server_has_failed;
        search_warn_once(s, d->server, "symbols_server", s->not_asked);
    }
    return ANSWER_FAILED;
}

static answer judge_status(download *d, const char *url, unsigned status) {
    /* Storage buckets hide a missing file behind 403. */
    if (status == 403 || status == 404 || status == 410)
        return ANSWER_ABSENT;
    bool wants_login = status == 401 || status == 407;
    bool is_down = status == 429 || (status >= 502 && status <= 504);
    return fail(d, url,
                error_new(wants_login || is_down ? ETWPERF_ERROR_SYSTEM : ETWPERF_ERROR_INPUT, "HTTP status %u%s",
                          status, wants_login ? "; it wants a login" : ""));
}

static etwperf_error *get(const download *d, const char *url, const os_http_sink *sink, unsigned *status) {
    search_places *places = d->s->places;
    unsigned timeout_s = places->options->server_timeout_s;
    etwperf_error *error = search_report(places, d->activity, 0, 0);
    if (!error && !places->http)
        error = os_http_open(timeout_s ? timeout_s : USUAL_TIMEOUT_S, &places->http);
    return error ? error : os_http_get(places->http, url, sink, status);
}

static answer fetch(download *d, const char *url) {
    search *s = d->s;
    unsigned status = 0;
    etwperf_error *error = get(d, url, &(os_http_sink){receive, d}, &status);
    if (!error && status != OS_HTTP_OK)
        return judge_status(d, url, status);
    if (!error)
        open_download(d); /* The body may have been empty. */
    if (d->error) {
        error_free(error);
        error = d->error;
    }
    if (error)
        return fail(d, url, error);
    return store_take(s, d->server, d->form, &d->arrival, shown_url(s, url)) ? ANSWER_TAKEN : ANSWER_UNUSABLE;
}

static download new_download(search *s, symbol_place *server, file_form form, bool in_two_levels) {
    return (download){.s = s,
                      .server = server,
                      .form = form,
                      .in_two_levels = in_two_levels,
                      .activity = search_text(s, "Fetching %s", s->name)};
}

typedef struct {
    char text[MAX_POINTER];
    size_t size;
} short_text;

static bool receive_text(void *context, byte_span bytes, uint64_t total) {
    short_text *to = context;
    (void)total;
    if (bytes.size >= sizeof to->text - to->size)
        return false;
    memcpy(to->text + to->size, bytes.data, bytes.size);
    to->size += bytes.size;
    return true;
}

/* Gives the first line of a small file. Most servers have no such files, and may refuse them in any way they like. */
static answer fetch_text(download *d, const char *url, const char **line) {
    short_text body = {0};
    unsigned status = 0;
    etwperf_error *error = get(d, url, &(os_http_sink){receive_text, &body}, &status);
    if (error && error->code != ETWPERF_ERROR_INPUT && status != OS_HTTP_OK)
        return fail(d, url, error);
    bool is_whole = !error && status == OS_HTTP_OK;
    error_free(error);
    body.text[strcspn(body.text, "\r\n")] = 0;
    buffer printable = {0};
    text_append_printable(&printable, body.text);
    *line = search_text(d->s, "%s", buffer_text(&printable));
    buffer_free(&printable);
    return is_whole ? ANSWER_TAKEN : ANSWER_ABSENT;
}

/* A server's file.ptr is trusted as far as its redirects are. It never leads to this machine's files, or to a share,
 * whose host would be handed the user's credentials. */
static answer follow_pointer(search *s, symbol_place *server, bool in_two_levels) {
    download d = new_download(s, server, (file_form){"file.ptr", CONTENT_NATIVE}, in_two_levels);
    const char *url = url_of(&d, false);
    const char *line = "";
    answer result = fetch_text(&d, url, &line);
    if (result != ANSWER_TAKEN)
        return result;
    if (text_starts_with(line, "MSG:"))
        s->known_miss = search_text(s, "%s was not found; %s says: %s", s->name, shown_url(s, url), line);
    if (!text_starts_with(line, "PATH:"))
        return ANSWER_ABSENT;
    const char *target = line + strlen("PATH:");
    bool is_safe = text_starts_with_nocase(target, "https://") ||
                   (text_starts_with_nocase(target, "http://") && !text_starts_with_nocase(url, "https:"));
    if (!is_safe || server->has_dead_pointers)
        return fail(&d, url,
                    error_new(ETWPERF_ERROR_INPUT, "it points to %s, and %s", shown_url(s, target),
                              is_safe ? "an earlier pointer of this server led to a host that failed"
                                      : "a server may point only to a web address that is as safe as its own"));
    d.form = s->forms[text_ends_with_nocase(target, "_") ? 1 : 0];
    d.follows_pointer = true;
    result = fetch(&d, target);
    store_arrival_close(s, &d.arrival);
    return result;
}

/* Some servers mind letter case and keep every name in lower case, so each form is also tried that way. */
static answer fetch_any_form(search *s, symbol_place *server, bool in_two_levels) {
    answer result = ANSWER_ABSENT;
    for (size_t attempt = 0; attempt < 2 * s->form_count; attempt++) {
        bool in_lower_case = attempt >= s->form_count;
        download d = new_download(s, server, s->forms[attempt % s->form_count], in_two_levels);
        const char *url = url_of(&d, in_lower_case);
        if (in_lower_case && (result != ANSWER_ABSENT || text_equal(url, url_of(&d, false))))
            break;
        answer latest = memory_failed() ? ANSWER_FAILED : fetch(&d, url);
        store_arrival_close(s, &d.arrival);
        if (latest == ANSWER_TAKEN || latest == ANSWER_FAILED)
            return latest;
        result = latest == ANSWER_UNUSABLE ? latest : result;
    }
    return result == ANSWER_ABSENT ? follow_pointer(s, server, in_two_levels) : result;
}

/* Few servers have two levels, so index2.txt is asked for only after the first miss. One level is still tried then,
 * since a server may answer for any name at its root. */
static answer fetch_from_any_level(search *s, symbol_place *server) {
    answer result = server->has_two_levels ? fetch_any_form(s, server, true) : ANSWER_ABSENT;
    if (result == ANSWER_ABSENT)
        result = fetch_any_form(s, server, false);
    if (result != ANSWER_ABSENT || server->is_examined)
        return result;
    download d = new_download(s, server, s->forms[0], false);
    const char *ignored;
    result = fetch_text(&d, search_text(s, "%s/index2.txt", server->location), &ignored);
    server->is_examined = true;
    server->has_two_levels = result == ANSWER_TAKEN;
    return server->has_two_levels ? fetch_any_form(s, server, true) : result;
}

/* That a server lacked a file is remembered in a small file that holds the time. Each server has a folder of them,
 * since one cache may serve several. */
static const char *miss_folder(search *s, const symbol_place *store, const symbol_place *server) {
    uLong hash = crc32(0, (const Bytef *)server->location, (uInt)strlen(server->location));
    return search_text(s, "%s/000Misses/%08lx", store->location, hash);
}

static const char *miss_path(search *s, const char *folder) {
    return search_text(s, "%s/%s-%s", folder, s->name, s->key.text);
}

static bool is_recent_miss(const char *path) {
    char text[24];
    error_free(search_read_line(path, text, sizeof text));
    uint64_t then = 0;
    return number_parse_u64(text, &then) && (uint64_t)os_now_filetime() - then < MISS_LASTS_S * FILETIME_PER_SECOND;
}

/* Errors are ignored, since a forgotten miss only costs asking again. */
static void remember_miss(search *s, const char *folder) {
    const char *now = search_text(s, "%lld", (long long)os_now_filetime());
    os_file *file = NULL;
    etwperf_error *error = os_folder_create(folder);
    if (!error)
        error = os_file_create_replacement(miss_path(s, folder), &file);
    if (!error)
        error = os_file_write(file, now, strlen(now));
    error_free(error ? error : os_file_commit(file));
    os_file_close(file);
}

bool search_ask_server(search *s, symbol_place *server) {
    const symbolizer_options *options = s->places->options;
    const char *shown = shown_url(s, server->location);
    const symbol_place *store = store_next_downstream(s, server, NULL);
    const char *misses = store ? miss_folder(s, store, server) : NULL;
    if (misses && !options->retry_misses && is_recent_miss(miss_path(s, misses))) {
        s->known_miss = search_text(s, "%s was not found; %s lacked it less than a day ago, and was not asked again",
                                    s->name, shown);
        return false;
    }
    if (options->offline || server->failure) {
        s->not_asked = server->failure
                           ? server->failure
                           : search_text(s, "%s is not on this machine, and %s was not asked", s->name, shown);
        return false;
    }
    const char *earlier_miss = s->known_miss;
    s->server = server;
    answer result = fetch_from_any_level(s, server);
    s->server = NULL;
    if (result == ANSWER_ABSENT) {
        if (s->known_miss == earlier_miss)
            s->known_miss = search_text(s, "%s was not found, here or on %s", s->name, shown);
        if (misses && !memory_failed())
            remember_miss(s, misses);
    }
    return result == ANSWER_TAKEN;
}
