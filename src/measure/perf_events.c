#include "measure/perf_events.h"

enum { RAW_DIGITS = 16 };

const perf_event perf_cpu_time = {"Timer", "cpu-clock", 1, OS_PERF_SOFTWARE, false};
const perf_event perf_switches = {"switches", "context-switches", 3, OS_PERF_SOFTWARE, true};

perf_event perf_event_of(const pmu_counter *c) {
    return (perf_event){counter_name(c), c->names[PERF_NAMES][0], c->config, (os_perf_type)c->type, c->needs_kernel};
}

static bool parse_raw(const char *name, perf_event *out) {
    if (name[0] != 'r' || !name[1] || strlen(name + 1) > RAW_DIGITS)
        return false;
    *out = (perf_event){.name = name, .perf_name = name, .type = OS_PERF_RAW};
    for (const char *digit = name + 1; *digit; digit++) {
        if (hex_value(*digit) < 0)
            return false;
        out->config = out->config << 4 | (uint64_t)hex_value(*digit);
    }
    return true;
}

bool perf_event_find(const char *name, perf_event *out) {
    const pmu_counter *counter = counter_known_to_perf(name);
    if (counter)
        *out = perf_event_of(counter);
    return counter || parse_raw(name, out);
}

bool perf_event_resolve(const char *name, perf_event *out, warnings *problems) {
    if (perf_event_find(name, out))
        return true;
    suggestion nearest = {.typed = name};
    for (const pmu_counter *c = pmu_counters; c->measures; c++) {
        if (c->names[PERF_NAMES][0]) {
            suggestion_offer(&nearest, c->names[PERF_NAMES][0]);
            suggestion_offer(&nearest, counter_name(c));
        }
    }
    buffer hint = {0};
    suggestion_append(&hint, &nearest);
    warnings_add(problems, "unknown_counter", "unknown counter '%s'%s; `etwperf list` shows all", name,
                 buffer_text(&hint));
    buffer_free(&hint);
    return false;
}

bool perf_event_is_always_measured(const perf_event *event) {
    return event->type == OS_PERF_SOFTWARE &&
           (event->config == perf_cpu_time.config || event->config == perf_switches.config);
}

os_perf_request perf_request_for(const perf_access *access, const perf_event *event) {
    return (os_perf_request){.type = event->type,
                             .config = event->config,
                             .tid = OS_PERF_THIS_THREAD,
                             .cpu = OS_PERF_ANY,
                             .leader = OS_PERF_NO_EVENT,
                             .is_user_only = access->is_user_only};
}

static os_perf_status try_event(const perf_access *access, const perf_event *event) {
    os_perf_request request = perf_request_for(access, event);
    int opened;
    os_perf_status status = access->calls->open(&request, &opened);
    if (status == OS_PERF_OK)
        access->calls->close(opened);
    return status;
}

etwperf_error *perf_access_probe(const os_perf *calls, perf_access *out) {
    *out = (perf_access){.calls = calls};
    os_perf_status status = try_event(out, &perf_cpu_time);
    if (status == OS_PERF_REFUSED) {
        out->is_user_only = true;
        status = try_event(out, &perf_cpu_time);
    }
    return status == OS_PERF_OK ? NULL : perf_error(calls, status, "anything");
}

bool perf_event_is_hidden(const perf_access *access, const perf_event *event) {
    return event->needs_kernel && access->is_user_only;
}

/* Any other failure shows, with its cause, when the event is opened to be counted. */
bool perf_event_is_supported(const perf_access *access, const perf_event *event) {
    return !perf_event_is_hidden(access, event) && try_event(access, event) != OS_PERF_NOT_SUPPORTED;
}

bool perf_has_hardware_counters(const perf_access *access) {
    perf_event cycles = perf_event_of(counter_named("cycles"));
    return perf_event_is_supported(access, &cycles);
}

static etwperf_error *refusal(const os_perf *calls, const char *subject) {
    int level;
    if (!calls->paranoia(&level))
        return error_new(ETWPERF_ERROR_SYSTEM,
                         "cannot count %s: there is no kernel.perf_event_paranoid, so this kernel or sandbox lacks "
                         "perf_event_open",
                         subject);
    return error_new(ETWPERF_ERROR_SYSTEM,
                     "Linux refuses to count %s. kernel.perf_event_paranoid is %d; your own programs need 2 or less, "
                     "and the whole machine 0. Lower it with `sudo sysctl kernel.perf_event_paranoid=N`, or run as "
                     "root, as other users' programs need. A container needs --cap-add PERFMON",
                     subject, level);
}

etwperf_error *perf_error(const os_perf *calls, os_perf_status status, const char *subject) {
    if (status == OS_PERF_REFUSED)
        return refusal(calls, subject);
    return error_new(ETWPERF_ERROR_SYSTEM, "cannot count %s: %s", subject,
                     status == OS_PERF_NO_FILES        ? "too many files are open; raise the limit with `ulimit -n`"
                     : status == OS_PERF_GONE          ? "it has exited"
                     : status == OS_PERF_NOT_SUPPORTED ? "perf_event_open does not support that here"
                                                       : "perf_event_open failed; another tool may hold the counters");
}

void perf_warn_not_supported(const perf_access *access, const char *names, warnings *w) {
    if (!*names)
        return;
    warnings_add(w, "not_on_this_machine", "not supported here: %s; %s`etwperf list` shows what can be counted", names,
                 perf_has_hardware_counters(access)
                     ? ""
                     : "this machine has no hardware counters, which usually means that a hypervisor hides them, and ");
}

void perf_warn_user_only(const perf_access *access, warnings *w) {
    if (access->is_user_only)
        warnings_add(w, "user_mode_only",
                     "the counters leave out kernel mode, so switches and migrations are not measured; that needs "
                     "root, or `sudo sysctl kernel.perf_event_paranoid=1`");
}

uint64_t perf_scale(uint64_t value, uint64_t enabled_ns, uint64_t running_ns) {
    const double most = 1e19;
    if (running_ns >= enabled_ns)
        return value;
    return (uint64_t)fmin(round((double)value * (double)enabled_ns / (double)running_ns), most);
}
