#include "measure/perf_events.h"

#include "record/plan/names.h"
#include "record/plan/problems.h"

/* A cache event is the cache, the operation and the outcome, in one byte each. */
enum { L1_DATA = 0, L1_CODE = 1, LAST_LEVEL = 2, DATA_TLB = 3, CODE_TLB = 4, STORES = 1 << 8, MISSES = 1 << 16 };
enum { RAW_DIGITS = 16 };

const perf_event perf_cpu_time = {"Timer", "cpu-clock", 1, OS_PERF_SOFTWARE, false};
const perf_event perf_switches = {"switches", "context-switches", 3, OS_PERF_SOFTWARE, true};

static const perf_event events[] = {
    {"TotalCycles", "cycles", 0, OS_PERF_HARDWARE, false},
    {"InstructionRetired", "instructions", 1, OS_PERF_HARDWARE, false},
    {"LLCReference", "cache-references", 2, OS_PERF_HARDWARE, false},
    {"CacheMisses", "cache-misses", 3, OS_PERF_HARDWARE, false},
    {"BranchInstructions", "branches", 4, OS_PERF_HARDWARE, false},
    {"BranchMispredictions", "branch-misses", 5, OS_PERF_HARDWARE, false},
    {"stalled-cycles-frontend", "stalled-cycles-frontend", 7, OS_PERF_HARDWARE, false},
    {"stalled-cycles-backend", "stalled-cycles-backend", 8, OS_PERF_HARDWARE, false},
    {"UnhaltedReferenceCycles", "ref-cycles", 9, OS_PERF_HARDWARE, false},
    {"DcacheAccesses", "L1-dcache-loads", L1_DATA, OS_PERF_CACHE, false},
    {"DcacheMisses", "L1-dcache-load-misses", L1_DATA | MISSES, OS_PERF_CACHE, false},
    {"L1-dcache-stores", "L1-dcache-stores", L1_DATA | STORES, OS_PERF_CACHE, false},
    {"IcacheMisses", "L1-icache-load-misses", L1_CODE | MISSES, OS_PERF_CACHE, false},
    {"LLC-loads", "LLC-loads", LAST_LEVEL, OS_PERF_CACHE, false},
    {"LLC-load-misses", "LLC-load-misses", LAST_LEVEL | MISSES, OS_PERF_CACHE, false},
    {"dTLB-loads", "dTLB-loads", DATA_TLB, OS_PERF_CACHE, false},
    {"dTLB-load-misses", "dTLB-load-misses", DATA_TLB | MISSES, OS_PERF_CACHE, false},
    {"iTLB-load-misses", "iTLB-load-misses", CODE_TLB | MISSES, OS_PERF_CACHE, false},
    {"page-faults", "page-faults", 2, OS_PERF_SOFTWARE, false},
    {"minor-faults", "minor-faults", 5, OS_PERF_SOFTWARE, false},
    {"major-faults", "major-faults", 6, OS_PERF_SOFTWARE, false},
    {"cpu-migrations", "cpu-migrations", 4, OS_PERF_SOFTWARE, true},
};

enum { EVENT_COUNT = COUNT_OF(events) + 2 };

static const perf_event *event_at(size_t index) {
    return index == 0 ? &perf_cpu_time : index == 1 ? &perf_switches : &events[index - 2];
}

static const char *perf_name_of(const char *name) {
    static const char *const short_names[][2] = {
        {"cs", "context-switches"}, {"faults", "page-faults"}, {"migrations", "cpu-migrations"}};
    for (size_t i = 0; i < COUNT_OF(short_names); i++)
        if (text_equal_nocase(name, short_names[i][0]))
            return short_names[i][1];
    return counter_perf_name(name) ? counter_perf_name(name) : name;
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
    const char *perf_name = perf_name_of(name);
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        if (text_equal_nocase(perf_name, event_at(i)->perf_name) || text_equal_nocase(name, event_at(i)->name)) {
            *out = *event_at(i);
            return true;
        }
    }
    return parse_raw(name, out);
}

bool perf_event_resolve(const char *name, perf_event *out, warnings *problems) {
    if (perf_event_find(name, out))
        return true;
    suggestion nearest = {.typed = name};
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        suggestion_offer(&nearest, event_at(i)->perf_name);
        suggestion_offer(&nearest, event_at(i)->name);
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
                 perf_event_is_supported(access, &events[0])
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

static void add_row(table *t, const perf_event *event, bool is_supported) {
    TABLE_APPEND(t, cell_null(), cell_text(event->name), cell_null(), cell_null(), cell_null(),
                 cell_text(event->perf_name), cell_text(is_supported ? "supported" : "not supported"));
}

static void add_named(const perf_access *access, const char *list, table *t, warnings *problems) {
    text_list names = text_split(&t->memory, list, ',');
    for (size_t i = 0; i < names.count; i++) {
        perf_event event;
        if (perf_event_resolve(names.items[i], &event, problems))
            add_row(t, &event, perf_event_is_supported(access, &event));
    }
}

etwperf_error *perf_events_list(const os_perf *calls, text_list names, result *out) {
    perf_access access;
    etwperf_error *error = perf_access_probe(calls, &access);
    if (error)
        return error;
    /* Ids and intervals are Windows' alone. */
    static const char *const columns[] = {"id", "name", "interval", "min_interval", "max_interval"};
    table *t = result_add_table(out, "sources", TABLE_ALL_ROWS);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add_column(t, columns[i], i == 1 ? COLUMN_KEY : COLUMN_NOT_IN_TEXT, 0);
    table_add_column(t, "perf_name", 0, 0);
    table_add_column(t, "status", names.count ? 0 : COLUMN_NOT_IN_TEXT, 0);
    buffer missing = {0};
    for (size_t i = 0; !names.count && i < EVENT_COUNT; i++) {
        if (perf_event_is_supported(&access, event_at(i)))
            add_row(t, event_at(i), true);
        else
            text_join(&missing, ", ", event_at(i)->perf_name);
    }
    if (missing.size)
        result_note(out, "Not supported here: %s.", buffer_text(&missing));
    buffer_free(&missing);
    if (perf_event_is_supported(&access, &events[0]))
        result_note(out, "Raw events go by their code, as in r1a8. Those that do not fit take turns, and are scaled.");
    else
        result_note(out, "There are no hardware counters, which usually means that a hypervisor hides them.");
    perf_warn_user_only(&access, &out->warnings);
    warnings problems = {0};
    for (size_t i = 0; i < names.count; i++)
        add_named(&access, names.items[i], t, &problems);
    error = problems_to_error(&problems);
    warnings_free(&problems);
    return error;
}
