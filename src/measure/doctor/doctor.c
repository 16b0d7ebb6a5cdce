#include "measure/doctor/doctor.h"

#include "base/number.h"
#include "record/plan/cpus.h"
#include "record/plan/names.h"
#include "record/plan/plan.h"
#include "record/session/etw_calls.h"
#include "record/session/recovery.h"

enum { WINDOWS_8_BUILD = 9200, WINDOWS_11_BUILD = 22000, FREE_SYSTEM_LOGGERS = 6, USUAL_TIMER_INTERVAL = 10000 };

const char *finding_status_name(finding_status status) {
    static const char *const names[] = {[FINDING_OK] = "ok", [FINDING_NOTE] = "note", [FINDING_PROBLEM] = "problem"};
    return names[status];
}

void findings_add_text(findings *f, finding added) {
    added.remedy = added.remedy ? arena_strdup(&f->memory, added.remedy) : NULL;
    added.shareable_text = added.shareable_text ? arena_strdup(&f->memory, added.shareable_text) : added.text;
    if (added.text)
        array_push(&f->list, added);
}

void findings_add_warnings(findings *f, const char *check, finding_status status, const warnings *w) {
    for (size_t i = 0; i < w->list.count; i++)
        findings_add_private(f, check, status, NULL, w->list.items[i].code, "%s", w->list.items[i].message);
}

void findings_free(findings *f) {
    array_free(&f->list);
    arena_free(&f->memory);
}

bool findings_add_error(findings *f, const char *check, const char *remedy, etwperf_error *error) {
    if (error)
        findings_add_private(f, check, FINDING_PROBLEM, remedy,
                             error->code == ETWPERF_ERROR_NO_DATA ? "no data" : "an error", "%s", error->message);
    error_free(error);
    return error != NULL;
}

static void examine_system(const os_machine *machine, findings *out) {
    bool is_too_old = machine->os_build < WINDOWS_8_BUILD;
    const char *name = machine->os_build >= WINDOWS_11_BUILD ? "Windows 11"
                       : machine->os_major == 10             ? "Windows 10"
                                                             : "Windows";
    findings_add(out, "system", is_too_old ? FINDING_PROBLEM : FINDING_OK,
                 is_too_old ? "Recording needs Windows 8 or later." : NULL, "%s (%u.%u.%u)", name,
                 (unsigned)machine->os_major, (unsigned)machine->os_minor, (unsigned)machine->os_build);
    buffer classes = {0};
    cpu_classes_append(&classes, machine);
    findings_add(out, "processor", FINDING_OK, NULL, "%s; %s: %s", *machine->processor ? machine->processor : "unnamed",
                 number_of(machine->cpu_count, "CPU", NULL).text, buffer_text(&classes));
    buffer_free(&classes);
    if (machine->is_translated)
        findings_add(out, "program", FINDING_NOTE, "Use the ARM64 build of etwperf.",
                     "this etwperf is built for x64, and Windows translates it for Arm");
}

static void examine_rights(const os_host *host, const os_machine *machine, findings *out) {
    uint32_t code = machine->is_elevated ? host->enable_profiling_privilege() : ETW_OK;
    if (!machine->is_elevated)
        findings_add(out, "elevation", FINDING_PROBLEM,
                     "Open the terminal with \"Run as administrator\". Or add --elevate to doctor, stat and record.",
                     "not elevated, so this terminal cannot record, nor see other sessions");
    else if (code)
        findings_add_error(out, "elevation", "Sign in again once it is granted. `etwperf stat` works without it.",
                           etw_error(code, "elevated, but cannot sample"));
    else
        findings_add(out, "elevation", FINDING_OK, NULL, "elevated, with the right to profile the system");
}

/* A host with Hyper-V on runs under a hypervisor too, and may well have counters. So the list of sources decides. */
static void examine_counters(const os_machine *machine, const source_list *sources, findings *out) {
    bool has_counters = source_list_has_counters(sources);
    if (*machine->hypervisor)
        findings_add(
            out, "hypervisor", has_counters ? FINDING_OK : FINDING_NOTE,
            has_counters ? NULL
                         : "In a virtual machine, pass the counters through (Hyper-V: Set-VMProcessor -Perfmon "
                           "pmu). On a host, update Windows, or run `bcdedit /set hypervisorlaunchtype off` and "
                           "restart, which also turns off WSL 2 and memory integrity.",
            "%s, which %s", machine->hypervisor, has_counters ? "lets the counters through" : "hides the counters");
    else
        findings_add(out, "hypervisor", FINDING_OK, NULL, "none shows");
    if (!has_counters)
        findings_add(
            out, "counters", FINDING_NOTE,
            "Timer samples and context switches still work: `etwperf record --preset cpu`. For counters, use a "
            "machine without a hypervisor; on AMD, turning off SVM in the firmware has helped.",
            "Windows lists none, only Timer");
    else if (!source_find(sources, "cycles") || !source_find(sources, "instructions"))
        findings_add(out, "counters", FINDING_NOTE,
                     "A later Windows may list them. `etwperf list` shows what there is.",
                     "%zu sources, but not both cycles and instructions, so there is no IPC", sources->list.count);
    else
        findings_add(out, "counters", FINDING_OK, NULL, "%zu sources; at most %u can be counted at once",
                     sources->list.count, (unsigned)plan_count_limit(sources));
    const profile_source *timer = source_with_id(sources, TIMER_SOURCE);
    if (timer && timer->interval && timer->interval != USUAL_TIMER_INTERVAL)
        findings_add(out, "intervals", FINDING_NOTE, "If no profiler is running, `wpr -resetprofint` resets it.",
                     "Timer's interval is %u, not the usual %d", (unsigned)timer->interval, USUAL_TIMER_INTERVAL);
}

static void examine_holders(const os_host *host, const source_list *sources, const session_list *sessions,
                            findings *out) {
    size_t findings_before = out->list.count;
    unsigned system_loggers = 0;
    for (size_t i = 0; i < sessions->list.count; i++) {
        buffer holdings = {0};
        buffer remedy = {0};
        system_loggers += sessions->list.items[i].is_system_logger;
        session_append_holdings(&holdings, &sessions->list.items[i], sources);
        buffer_append_text(&remedy, "To free them, ");
        session_append_remedy(&remedy, &sessions->list.items[i]);
        buffer_append_text(&remedy, ".");
        if (holdings.size)
            findings_add_private(out, "holders", FINDING_NOTE, buffer_text(&remedy), "a session holds counters", "%s",
                                 buffer_text(&holdings));
        buffer_free(&holdings);
        buffer_free(&remedy);
    }
    buffer owners = {0};
    etw_counter_owners answer;
    bool is_told = counter_owners_query(host, sources, 0, &answer);
    counter_owners_append(&owners, &answer, sources);
    if (owners.size)
        findings_add(out, "holders", FINDING_NOTE,
                     "Ask for fewer counters, or end their owner: a profiler such as VTune, or security software.",
                     "%s", buffer_text(&owners));
    buffer_free(&owners);
    if (out->list.count == findings_before)
        findings_add(out, "holders", FINDING_OK, NULL, "%s",
                     is_told ? "nobody holds a counter" : "this Windows does not tell who holds the counters");
    bool is_full = system_loggers >= FREE_SYSTEM_LOGGERS;
    findings_add(out, "sessions", is_full ? FINDING_NOTE : FINDING_OK,
                 is_full ? "Windows has room for 8, and keeps 2 for itself. `logman query -ets` lists them." : NULL,
                 "%zu running, %u of them for the kernel", sessions->list.count, system_loggers);
}

static void examine_leftovers(const machine_state *state, findings *out) {
    size_t findings_before = out->list.count;
    for (size_t i = 0; i < state->runs.count; i++) {
        const other_run *run = &state->runs.items[i];
        buffer remains = {0};
        other_run_append_remains(&remains, run);
        if (run->is_over)
            findings_add_private(
                out, "leftovers", FINDING_PROBLEM, "Run `etwperf doctor --repair`. The next recording does so too.",
                buffer_text(&remains), "%s was killed and left %s", run->undo.session.text, buffer_text(&remains));
        else
            findings_add_private(out, "leftovers", FINDING_OK, NULL, "another run is at work", "%s is still at work",
                                 run->undo.session.text);
        buffer_free(&remains);
    }
    if (out->list.count == findings_before)
        findings_add(out, "leftovers", FINDING_OK, NULL, "no earlier run of etwperf has left anything");
}

static void repair_leftovers(const os_host *host, findings *out) {
    machine_state state = {0};
    warnings repairs = {0};
    bool has_failed = findings_add_error(out, "repair", NULL, machine_state_query(host, &state));
    for (size_t i = 0; !has_failed && i < state.runs.count; i++)
        if (state.runs.items[i].is_over)
            findings_add_error(out, "repair", "A restart of Windows resets all of it.",
                               other_run_repair(host, &state.runs.items[i], &repairs));
    findings_add_warnings(out, "repair", FINDING_OK, &repairs);
    warnings_free(&repairs);
    machine_state_free(&state);
}

bool doctor_examine(const os_host *host, bool repair, findings *out) {
    if (findings_add_error(out, "system", NULL, etw_require(host)))
        return false;
    os_machine machine;
    host->describe_machine(&machine);
    examine_system(&machine, out);
    examine_rights(host, &machine, out);
    if (repair && machine.is_elevated)
        repair_leftovers(host, out);
    source_list sources = {0};
    if (!findings_add_error(out, "counters", NULL, source_list_query(host, &sources)))
        examine_counters(&machine, &sources, out);
    machine_state state = {0};
    if (machine.is_elevated && !findings_add_error(out, "sessions", NULL, machine_state_query(host, &state))) {
        examine_holders(host, &sources, &state.sessions, out);
        examine_leftovers(&state, out);
    }
    machine_state_free(&state);
    source_list_free(&sources);
    return machine.is_elevated;
}
