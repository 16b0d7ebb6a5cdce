/* A static executable cannot load libcurl, so it has this in place of http.c, and runs curl for each request. */
#include "os/http.h"

#include "base/text.h"
#include "os/posix/errno_error.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_IGNORED = 1 << 20, MAX_LINE = 512 };
enum { READ_END, WRITE_END };

/* These are curl's exit statuses. */
enum { BAD_PROTOCOL = 1, PARTIAL_FILE = 18, TOO_MANY_REDIRECTS = 47, BAD_ENCODING = 61 };

struct os_http {
    arena memory;
    const char *program;
    unsigned silence_s;
    uint8_t piece[64 << 10];
};

/* The body comes on curl's standard output. The headers and its messages come on its standard error. */
typedef struct {
    int pipes[3][2]; /* There is one for each standard stream. */
    pid_t pid;
    buffer line;
    buffer message;
    unsigned status;
    uint64_t total;
    size_t ignored; /* The size of an error response's body. */
} transfer;

etwperf_error *os_http_open(unsigned silence_s, os_http **out) {
    os_http *h = memory_zeroed(1, sizeof *h);
    if (!h)
        return error_no_memory();
    h->silence_s = silence_s;
    h->program = os_program_find(&h->memory, "curl");
    if (!h->program) {
        os_http_close(h);
        return error_new(ETWPERF_ERROR_SYSTEM, "the static etwperf downloads with the program curl; install it");
    }
    *out = h;
    return NULL;
}

static void append_setting(buffer *text, const char *name, const char *value) {
    buffer_printf(text, "%s \"", name);
    for (const uint8_t *at = (const uint8_t *)value; *at; at++)
        buffer_printf(text, *at < ' ' ? "%%%02X" : strchr("\"\\", *at) ? "\\%c" : "%c", *at);
    buffer_append_text(text, "\"\n");
}

/* The address may hold a password, which other users could read in a command line. */
static bool write_settings(int descriptor, const os_http *h, const char *url) {
    buffer text = {0};
    buffer_printf(&text,
                  "silent\nshow-error\ngloboff\ncompressed\nlocation\nno-buffer\ndump-header /dev/stderr\n"
                  "proto \"=http,https\"\nproto-redir \"=https%s\"\nmax-redirs %d\nuser-agent \"%s\"\n"
                  "connect-timeout %u\nspeed-limit 1\nspeed-time %u\n",
                  text_starts_with_nocase(url, "https:") ? "" : ",http", OS_HTTP_MAX_REDIRECTS, OS_HTTP_USER_AGENT,
                  h->silence_s, h->silence_s);
    append_setting(&text, "url", url);
    const char *certificates = getenv("SSL_CERT_FILE");
    if (certificates && *certificates)
        append_setting(&text, "cacert", certificates);
    bool is_written = !text.failed && write(descriptor, text.data, text.size) == (ssize_t)text.size;
    buffer_free(&text);
    return is_written;
}

static void close_end(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static etwperf_error *start(transfer *t, const os_http *h, const char *url) {
    for (int stream = 0; stream < 3; stream++)
        if (pipe2(t->pipes[stream], O_CLOEXEC | (stream == STDIN_FILENO ? O_NONBLOCK : 0)) != 0)
            return error_from_errno(errno);
    if (!write_settings(t->pipes[STDIN_FILENO][WRITE_END], h, url))
        return error_new(ETWPERF_ERROR_INPUT, "its address is too long");
    close_end(&t->pipes[STDIN_FILENO][WRITE_END]);
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return error_from_errno(cause);
    for (int stream = 0; stream < 3 && !cause; stream++)
        cause = posix_spawn_file_actions_adddup2(&actions, t->pipes[stream][stream ? WRITE_END : READ_END], stream);
    /* -q keeps the user's .curlrc from changing what is written where. */
    const char *arguments[] = {"curl", "-q", "--config", "-", NULL};
    if (!cause)
        cause = posix_spawn(&t->pid, h->program, &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close_end(&t->pipes[STDOUT_FILENO][WRITE_END]);
    close_end(&t->pipes[STDERR_FILENO][WRITE_END]);
    return cause ? error_wrap(error_from_errno(cause), "cannot run %s", h->program) : NULL;
}

static void take_line(transfer *t, const char *line) {
    const char *rest = line + strcspn(line, " ");
    if (text_starts_with(line, "HTTP/")) {
        t->status = (unsigned)strtoul(rest, NULL, 10);
        t->total = 0;
    } else if (text_starts_with_nocase(line, "Content-Length:")) {
        t->total = strtoull(strchr(line, ':') + 1, NULL, 10);
    } else if (text_starts_with(line, "curl: (") && strstr(line, ") ")) {
        buffer_truncate(&t->message, 0);
        buffer_append_text(&t->message, strstr(line, ") ") + 2);
    }
}

static void take_lines(transfer *t, byte_span text) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\n') {
            take_line(t, buffer_text(&t->line));
            buffer_truncate(&t->line, 0);
        } else if (t->line.size < MAX_LINE) {
            buffer_append_u8(&t->line, text.data[i]);
        }
    }
}

static bool take_body(transfer *t, byte_span piece, const os_http_sink *sink) {
    if (t->status == OS_HTTP_OK)
        return sink->write(sink->context, piece, t->total);
    t->ignored += piece.size;
    return t->ignored <= MAX_IGNORED;
}

/* Returns false if it stopped before curl had finished. */
static bool receive(transfer *t, os_http *h, const os_http_sink *sink) {
    /* Headers are written before their body. So when poll() finds some body, it then finds the headers too. */
    struct pollfd streams[] = {{.fd = t->pipes[STDOUT_FILENO][READ_END], .events = POLLIN},
                               {.fd = t->pipes[STDERR_FILENO][READ_END], .events = POLLIN}};
    while (streams[0].fd >= 0 || streams[1].fd >= 0) {
        bool is_ready = poll(streams, COUNT_OF(streams), -1) > 0;
        struct pollfd *ready = &streams[streams[1].revents != 0];
        ssize_t size = is_ready ? read(ready->fd, h->piece, sizeof h->piece) : -1;
        if (size < 0 && errno == EINTR)
            continue;
        if (size < 0)
            return false;
        if (size == 0)
            ready->fd = -1;
        else if (ready != streams)
            take_lines(t, (byte_span){h->piece, (size_t)size});
        else if (!take_body(t, (byte_span){h->piece, (size_t)size}, sink))
            return false;
    }
    return true;
}

static etwperf_error *finish(const transfer *t, bool is_whole) {
    if (!is_whole)
        kill(t->pid, SIGKILL);
    int how = -1;
    while (waitpid(t->pid, &how, 0) < 0 && errno == EINTR)
        ;
    int code = WIFEXITED(how) ? WEXITSTATUS(how) : -1;
    if (!is_whole)
        return t->ignored > MAX_IGNORED ? NULL : error_new(ETWPERF_ERROR_INPUT, "the download was stopped");
    if (code == 0)
        return NULL;
    if (code == BAD_PROTOCOL && t->status)
        return error_new(ETWPERF_ERROR_INPUT, "it redirects to a less safe kind of address");
    bool is_about_one_answer =
        code == PARTIAL_FILE || code == TOO_MANY_REDIRECTS || code == BAD_ENCODING || code == BAD_PROTOCOL;
    return error_new(is_about_one_answer ? ETWPERF_ERROR_INPUT : ETWPERF_ERROR_SYSTEM, "%s",
                     t->message.size ? buffer_text(&t->message) : "curl failed");
}

etwperf_error *os_http_get(os_http *http, const char *url, const os_http_sink *sink, unsigned *status) {
    transfer t = {.pipes = {{-1, -1}, {-1, -1}, {-1, -1}}};
    etwperf_error *error = start(&t, http, url);
    if (!error)
        error = finish(&t, receive(&t, http, sink));
    *status = t.status;
    for (int stream = 0; stream < 3; stream++) {
        close_end(&t.pipes[stream][READ_END]);
        close_end(&t.pipes[stream][WRITE_END]);
    }
    buffer_free(&t.line);
    buffer_free(&t.message);
    return error;
}

void os_http_close(os_http *http) {
    if (http)
        arena_free(&http->memory);
    free(http);
}
