/* The side of --elevate that stays in the user's terminal. */
#include "base/cursor.h"
#include "cli/console.h"
#include "cli/elevate/elevate.h"
#include "cli/elevate/protocol.h"
#include "cli/measuring.h"

const option_spec elevate_options[] = {
    {"elevate", 0, OPTION_FLAG, NULL, "On Windows, ask for an administrator's rights. A command runs without them"},
    {0},
};

typedef struct {
    const invocation *call;
    workload work;
    bool has_finished;
} caller;

static void append_text(buffer *reply, const char *text) {
    buffer_append(reply, text, strlen(text) + 1);
}

/* Consumes `error`. */
static void append_error(buffer *reply, etwperf_error *error) {
    append_text(reply, error ? error->message : "");
    error_free(error);
}

static void describe_surroundings(const caller *c, buffer *reply) {
    /* Until now Ctrl-C could simply end us: a copy that finds no caller does nothing. */
    os_interruptions_catch();
    for (os_stream stream = OS_STDOUT; stream <= OS_STDERR; stream++) {
        os_terminal terminal = os_terminal_of(stream);
        buffer_append_u8(reply, terminal.is_terminal);
        buffer_append_u8(reply, terminal.takes_escapes);
        buffer_append_u8(reply, os_terminal_has_colour(stream));
        buffer_append_le32(reply, terminal.columns);
    }
    append_text(reply, c->work.program ? c->work.program : "");
    for (size_t i = 0; i < c->call->operands.count; i++)
        append_text(reply, c->call->operands.items[i]);
}

static bool write_for_copy(cursor *request, buffer *reply) {
    uint8_t stream = cursor_u8(request);
    byte_span bytes = cursor_bytes(request, cursor_remaining(request));
    if (stream != OS_STDOUT && stream != OS_STDERR)
        return false;
    append_error(reply, os_file_write(os_file_standard((os_stream)stream), bytes.data, bytes.size));
    return true;
}

static bool launch(workload *w, buffer *reply) {
    if (!w->program || w->has_child)
        return false;
    etwperf_error *error =
        w->host->launch(&(os_launch){w->program, w->request.command, w->request.cpus ? &w->cpus : NULL}, &w->child);
    w->has_child = !error;
    w->has_run = false;
    append_error(reply, error);
    buffer_append_le32(reply, w->child.pid);
    return true;
}

static bool resume(workload *w, buffer *reply) {
    if (!w->has_child || w->has_run)
        return false;
    etwperf_error *error = w->host->resume(&w->child);
    w->has_run = !error;
    append_error(reply, error);
    return true;
}

static bool wait_for_copy(workload *w, cursor *request, buffer *reply) {
    bool is_for_child = cursor_u8(request);
    double seconds = (double)cursor_u64(request) / 1e6;
    if (request->failed || (is_for_child && !w->has_child))
        return false;
    w->host->wait(is_for_child ? &w->child : NULL, seconds);
    buffer_append_u8(reply, w->child.has_exited);
    buffer_append_le32(reply, (uint32_t)w->child.status);
    return true;
}

static bool release(workload *w, cursor *request) {
    bool end_it = cursor_u8(request);
    if (request->failed || !w->has_child)
        return false;
    w->host->release(&w->child, end_it);
    w->has_child = false;
    return true;
}

static bool answer(void *context, byte_span bytes, buffer *reply) {
    caller *c = context;
    cursor request = cursor_over(bytes.data, bytes.size);
    switch (cursor_u8(&request)) {
    case ASK_SURROUNDINGS:
        describe_surroundings(c, reply);
        return true;
    case ASK_WRITE:
        return write_for_copy(&request, reply);
    case ASK_INTERRUPTION:
        buffer_append_u8(reply, (uint8_t)c->work.host->interruption());
        return true;
    case ASK_LAUNCH:
        return launch(&c->work, reply);
    case ASK_RESUME:
        return resume(&c->work, reply);
    case ASK_WAIT:
        return wait_for_copy(&c->work, &request, reply);
    case ASK_RELEASE:
        return release(&c->work, &request);
    case ASK_FAREWELL:
        c->has_finished = true;
        return true;
    default:
        return false;
    }
}

bool elevate_is_due(const invocation *call) {
    if (!options_have(&call->options, "elevate"))
        return false;
    os_machine machine;
    os_host_get()->describe_machine(&machine);
    return !machine.is_elevated;
}

/* The options are made afresh, since a checklist may have changed them. The list ends with NULL. */
static const char *const *words_for_copy(const invocation *call, const options *o, arena *memory) {
    ARRAY(const char *) words = {0};
    (void)array_push(&words, call->command->name);
    for (size_t i = 0; i < o->settings.count; i++) {
        const option_setting *setting = &o->settings.items[i];
        const char *name = setting->spec->name;
        if (text_equal(name, "elevate") || text_equal(name, "pick"))
            continue;
        if (setting->spec->kind == OPTION_FLAG)
            (void)array_push(&words, arena_printf(memory, "--%s", name));
        for (size_t k = 0; setting->spec->kind != OPTION_FLAG && k < setting->values.count; k++)
            (void)array_push(&words, arena_printf(memory, "--%s=%s", name, setting->values.items[k]));
    }
    const char *const *kept =
        array_push(&words, NULL) ? arena_copy(memory, (void *)words.items, words.count * sizeof *words.items) : NULL;
    array_free(&words);
    return memory_failed() ? NULL : kept;
}

static etwperf_error *check(caller *c, const os_host *host, const record_request *request) {
    warnings problems = {0};
    warnings repeated_by_the_copy = {0};
    source_list sources = {0};
    record_plan plan = {0};
    os_machine machine;
    host->describe_machine(&machine);
    etwperf_error *error = request ? source_list_query(host, &sources) : NULL;
    if (request && !error)
        record_plan_make(request, &(plan_context){&sources, host, machine.cpu_count, &repeated_by_the_copy, &problems},
                         &plan);
    workload_request work = workload_request_of(c->call);
    workload_check(&c->work, host, &work, &problems);
    if (!error)
        error = problems_to_error(&problems);
    record_plan_free(&plan);
    source_list_free(&sources);
    warnings_free(&repeated_by_the_copy);
    warnings_free(&problems);
    return error;
}

int elevate_run(const invocation *call, const options *o, const record_request *request) {
    const os_host *host = os_host_get();
    if (!host->elevation)
        return measuring_fail(error_new(ETWPERF_ERROR_USAGE, "--elevate is for Windows; here, use sudo"));
    arena memory = {0};
    caller c = {.call = call};
    int status = EXIT_DONE;
    const char *const *words = words_for_copy(call, o, &memory);
    etwperf_error *error = words ? check(&c, host, request) : error_no_memory();
    if (!error)
        error = error_wrap(host->elevation->run(words, (os_link_server){answer, &c}, &status), "cannot elevate");
    if (!error && !c.has_finished)
        error = error_new(ETWPERF_ERROR_SYSTEM, "the elevated etwperf ended before it had finished; "
                                                "`etwperf doctor --repair --elevate` undoes what it may have left");
    workload_free(&c.work);
    arena_free(&memory);
    return error ? measuring_fail(error) : status;
}
