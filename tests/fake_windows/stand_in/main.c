/* etwperf's command line on the stand-in: etwperf_simulated FOLDER [SETTING[=NUMBER]...] -- ARGUMENT...
 *
 * The machine's files are in FOLDER. With the setting "listen", another tool records into FOLDER/other.etl meanwhile.
 * With "rival", one counts instructions. The exit status is 99 if the machine was not left as it was found. */
#include "base/number.h"
#include "cli/console.h"
#include "cli/elevate/elevate.h"
#include "fake_windows/stand_in/stand_in.h"
#include "os/system.h"

enum { EXIT_LEFTOVERS = 99 };

static bool apply(stand_in_settings *settings, const char *name, uint32_t number) {
    static const char *const machines[] = {"intel", "hybrid", "amd", "old-amd", "arm", "virtual"};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (text_equal(name, machines[i])) {
            settings->kind = (machine_kind)i;
            return true;
        }
    }
    if (text_equal(name, "not-elevated"))
        settings->is_not_elevated = true;
    else if (text_equal(name, "real-elevation"))
        settings->elevates_for_real = true;
    else if (text_equal(name, "declines"))
        settings->declines_prompt = true;
    else if (text_equal(name, "link-breaks-at"))
        settings->link_breaks_at = number;
    else if (text_equal(name, "writes-no-file"))
        settings->writes_no_file = true;
    else if (text_equal(name, "overcounts"))
        settings->overcounts = true;
    else if (text_equal(name, "counters-stay-zero"))
        settings->counters_stay_zero = true;
    else if (text_equal(name, "driver-counters"))
        settings->counters_of_drivers = number;
    else if (text_equal(name, "events-lost"))
        settings->events_lost = number;
    else if (text_equal(name, "status"))
        settings->exit_status = (int)number;
    else if (text_equal(name, "extra-ms"))
        settings->extra_ms_a_run = number;
    else if (text_equal(name, "ctrl-c-ms"))
        settings->interrupted_ms = number;
    else
        return text_equal(name, "listen") || text_equal(name, "rival");
    return true;
}

/* The real elevated copy of the setting "real-elevation". */
static int run_as_copy(char **arguments, size_t count) {
    stand_in_boot(arguments[2], &(stand_in_settings){.elevates_for_real = true});
    int status = program_run(arguments, count);
    status = *stand_in_leftovers() ? EXIT_LEFTOVERS : status;
    stand_in_shut_down();
    return status;
}

int main(int argc, char **argv) {
    arena memory = {0};
    char **arguments = os_arguments(&memory, &argc, argv);
    if (argc > 3 && text_equal(arguments[1], OS_ELEVATED_MARK)) {
        int status = run_as_copy(arguments + 1, (size_t)argc - 1);
        arena_free(&memory);
        return status;
    }
    stand_in_settings settings = {0};
    bool listens = false;
    bool has_rival = false;
    int at = 2;
    for (; at < argc && !text_equal(arguments[at], "--"); at++) {
        text_list parts = text_split(&memory, arguments[at], '=');
        uint64_t number = 0;
        if (!parts.count || (parts.count > 1 && !number_parse_u64(parts.items[1], &number)) ||
            !apply(&settings, parts.items[0], (uint32_t)number))
            break;
        listens |= text_equal(parts.items[0], "listen");
        has_rival |= text_equal(parts.items[0], "rival");
    }
    if (at >= argc || !text_equal(arguments[at], "--")) {
        arena_free(&memory);
        return console_fail(error_new(ETWPERF_ERROR_USAGE, "etwperf_simulated FOLDER [SETTING...] -- ARGUMENT..."));
    }
    stand_in_boot(arguments[1], &settings);
    if (listens)
        stand_in_start_other_tool("listener", NULL, arena_printf(&memory, "%s/other.etl", arguments[1]), false);
    if (has_rival)
        stand_in_start_other_tool("Private Session", "TotalIssues", NULL, false);
    int status = program_run(arguments + at + 1, (size_t)(argc - at - 1));
    if (*stand_in_last_prompt())
        console_print(OS_STDERR, "UAC was asked for: %s\n", stand_in_last_prompt());
    stand_in_stop_session("listener");
    if (*stand_in_leftovers()) {
        console_print(OS_STDERR, "%s", stand_in_leftovers());
        status = EXIT_LEFTOVERS;
    }
    stand_in_shut_down();
    arena_free(&memory);
    return status;
}
