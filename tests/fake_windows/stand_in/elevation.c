/* UAC. The elevated copy runs within this process, and the machine is elevated except while the caller answers it. */
#include "fake_windows/stand_in/world.h"

#include "cli/elevate/elevate.h"
#include "os/diversion.h"

#define LINK_NAME "4000-0123456789abcdef"

static os_link_server caller;
static unsigned messages;

static etwperf_error *run(const char *const *words, os_link_server server, int *status) {
    ARRAY(char *) arguments = {0};
    static const char *const first_words[] = {OS_ELEVATED_MARK, LINK_NAME, "."};
    buffer_truncate(&world.prompt, 0);
    for (size_t i = 0; i < COUNT_OF(first_words); i++)
        (void)array_push(&arguments, arena_strdup(&world.memory, first_words[i]));
    for (; *words; words++) {
        text_join(&world.prompt, " ", *words);
        (void)array_push(&arguments, arena_strdup(&world.memory, *words));
    }
    caller = server;
    messages = 0;
    if (!world.settings.declines_prompt) {
        world.settings.is_not_elevated = false;
        *status = program_run(arguments.items, arguments.count);
        world.settings.is_not_elevated = true;
    }
    array_free(&arguments);
    caller.answer = NULL;
    return world.settings.declines_prompt ? error_new(ETWPERF_ERROR_SYSTEM, "the prompt was declined") : NULL;
}

static etwperf_error *join(const char *link) {
    return caller.answer && text_equal(link, LINK_NAME) ? NULL : error_new(ETWPERF_ERROR_NOT_FOUND, "no such link");
}

static bool ask(byte_span request, buffer *reply) {
    if (++messages == world.settings.link_breaks_at)
        caller.answer = NULL;
    if (!caller.answer)
        return false;
    const os_diversion *of_copy = os_streams_diversion;
    os_streams_diversion = NULL;
    world.settings.is_not_elevated = true;
    if (!caller.answer(caller.context, request, reply))
        buffer_printf(&world.faults, "the caller refused message %u\n", messages);
    world.settings.is_not_elevated = false;
    os_streams_diversion = of_copy;
    return true;
}

static etwperf_error *enter_folder(const char *path) {
    (void)path;
    return NULL;
}

const os_elevation simulated_elevation = {run, join, ask, enter_folder};

bool world_is_elevated_copy(void) {
    return caller.answer && !world.settings.is_not_elevated;
}

const char *stand_in_last_prompt(void) {
    return buffer_text(&world.prompt);
}
