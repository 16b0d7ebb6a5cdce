/* The elevated side of --elevate. It runs the command as usual, with its caller's streams and its caller's workload. */
#include "base/cursor.h"
#include "cli/console.h"
#include "cli/elevate/elevate.h"
#include "cli/elevate/protocol.h"
#include "cli/measuring.h"
#include "os/diversion.h"

#include <math.h>

enum { WORDS_BEFORE_COMMAND = 3, LARGEST_WRITE = 64 << 10 };

static struct {
    os_host host; /* Its `elevation` is NULL unless this process is a copy. */
    os_diversion streams;
    const char *program;
    buffer request;
    buffer reply;
} link_state;

static buffer *begin_request(link_request kind) {
    buffer_truncate(&link_state.request, 0);
    buffer_append_u8(&link_state.request, (uint8_t)kind);
    return &link_state.request;
}

/* Returns the reply, which has failed if the caller is gone. */
static cursor finish_request(void) {
    const buffer *request = &link_state.request;
    buffer_truncate(&link_state.reply, 0);
    bool is_answered = !request->failed &&
                       link_state.host.elevation->ask((byte_span){request->data, request->size}, &link_state.reply);
    cursor reply = cursor_over(buffer_text(&link_state.reply), link_state.reply.size);
    if (!is_answered)
        cursor_fail(&reply);
    return reply;
}

static cursor ask(link_request kind) {
    begin_request(kind);
    return finish_request();
}

static etwperf_error *read_error(cursor *reply) {
    byte_span message = cursor_str(reply);
    if (reply->failed)
        return error_new(ETWPERF_ERROR_SYSTEM, "the terminal is gone");
    return message.size ? error_new(ETWPERF_ERROR_SYSTEM, "%.*s", (int)message.size, (const char *)message.data) : NULL;
}

static etwperf_error *write_through_caller(os_stream stream, const void *bytes, size_t size) {
    etwperf_error *error = NULL;
    for (size_t done = 0; !error && done < size; done += LARGEST_WRITE) {
        buffer *request = begin_request(ASK_WRITE);
        buffer_append_u8(request, (uint8_t)stream);
        buffer_append(request, (const uint8_t *)bytes + done, MIN_OF(size - done, LARGEST_WRITE));
        cursor reply = finish_request();
        error = read_error(&reply);
    }
    return error;
}

/* Losing the caller is like losing the console, but leaves time to finish. */
static os_interruption interruption(void) {
    cursor reply = ask(ASK_INTERRUPTION);
    uint8_t of_caller = cursor_u8(&reply);
    os_interruption own = os_interruption_state();
    return reply.failed || of_caller >= OS_CLOSING ? OS_CLOSING : MAX_OF((os_interruption)of_caller, own);
}

static const char *find_program(arena *memory, const char *name) {
    (void)name;
    return *link_state.program ? arena_strdup(memory, link_state.program) : NULL;
}

static etwperf_error *launch(const os_launch *known_to_caller, os_child *out) {
    (void)known_to_caller;
    cursor reply = ask(ASK_LAUNCH);
    etwperf_error *error = read_error(&reply);
    *out = (os_child){.pid = cursor_u32(&reply)};
    return error;
}

static etwperf_error *resume(os_child *child) {
    (void)child;
    cursor reply = ask(ASK_RESUME);
    return read_error(&reply);
}

/* The caller waits even where there is no child, since it is the one that hears Ctrl-C. */
static void wait_through_caller(os_child *child, double seconds) {
    buffer *request = begin_request(ASK_WAIT);
    buffer_append_u8(request, child != NULL);
    buffer_append_le64(request, (uint64_t)llround(fmax(0, fmin(seconds, 1e6)) * 1e6));
    cursor reply = finish_request();
    if (child && cursor_u8(&reply)) {
        child->has_exited = true;
        child->status = (int)cursor_u32(&reply);
    }
}

static void release(os_child *child, bool end_it) {
    (void)child;
    buffer_append_u8(begin_request(ASK_RELEASE), end_it);
    finish_request();
}

const os_host *measuring_host(void) {
    return link_state.host.elevation ? &link_state.host : os_host_get();
}

static void work_through_caller(os_host *host) {
    host->find_program = find_program;
    host->launch = launch;
    host->resume = resume;
    host->wait = wait_through_caller;
    host->release = release;
    host->interruption = interruption;
}

typedef ARRAY(char *) word_list;

static char *copy_text(cursor *reply, arena *memory) {
    byte_span text = cursor_str(reply);
    return arena_printf(memory, "%.*s", (int)text.size, text.size ? (const char *)text.data : "");
}

/* Takes over the caller's streams, and appends the workload's words. They follow a "--", so none can be an option. */
static etwperf_error *learn_surroundings(arena *memory, word_list *words) {
    cursor reply = ask(ASK_SURROUNDINGS);
    os_diversion *streams = &link_state.streams;
    streams->write = write_through_caller;
    for (os_stream stream = OS_STDOUT; stream <= OS_STDERR; stream++) {
        streams->terminals[stream].is_terminal = cursor_u8(&reply);
        streams->terminals[stream].takes_escapes = cursor_u8(&reply);
        streams->has_colour[stream] = cursor_u8(&reply);
        streams->terminals[stream].columns = cursor_u32(&reply);
    }
    link_state.program = copy_text(&reply, memory);
    (void)array_push(words, arena_strdup(memory, "--"));
    while (!reply.failed && cursor_remaining(&reply))
        (void)array_push(words, copy_text(&reply, memory));
    if (reply.failed)
        return error_new(ETWPERF_ERROR_SYSTEM, "the process that asked for elevation is gone");
    os_streams_diversion = streams;
    return memory_check();
}

static int run_as_copy(const os_host *host, char *const *arguments, size_t count) {
    etwperf_error *error =
        error_wrap(host->elevation->join(arguments[1]), OS_ELEVATED_MARK " is for etwperf's own use");
    if (error)
        return measuring_fail(error);
    arena memory = {0};
    word_list words = {0};
    link_state.host = *host;
    work_through_caller(&link_state.host);
    for (size_t i = WORDS_BEFORE_COMMAND; i < count; i++)
        (void)array_push(&words, arguments[i]);
    error = learn_surroundings(&memory, &words);
    if (!error)
        error =
            error_wrap(host->elevation->enter_folder(arguments[2]), "an administrator cannot enter %s", arguments[2]);
    int status = error ? measuring_fail(error) : command_line_run(words.items, words.count);
    ask(ASK_FAREWELL);
    os_streams_diversion = NULL;
    link_state.host.elevation = NULL;
    buffer_free(&link_state.request);
    buffer_free(&link_state.reply);
    array_free(&words);
    arena_free(&memory);
    return status;
}

int program_run(char *const *arguments, size_t count) {
    bool is_copy =
        count > WORDS_BEFORE_COMMAND && text_equal(arguments[0], OS_ELEVATED_MARK) && os_host_get()->elevation;
    return is_copy ? run_as_copy(os_host_get(), arguments, count) : command_line_run(arguments, count);
}
