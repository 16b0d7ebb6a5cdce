#include "record/session/recorder.h"

#include "base/number.h"
#include "base/text.h"
#include "os/file.h"
#include "os/folder.h"
#include "record/merge/merge.h"
#include "record/session/etw_calls.h"
#include "record/session/recovery.h"

etwperf_error *recorder_create(const os_host *host, const record_request *request, warnings *problems, recorder **out) {
    *out = NULL;
    recorder *r = memory_zeroed(1, sizeof *r);
    if (!r)
        return error_no_memory();
    r->host = host;
    etwperf_error *error = source_list_query(host, &r->sources);
    if (!error) {
        host->describe_machine(&r->machine);
        r->undo.session = session_name_of_this_process(host);
        plan_context context = {&r->sources, host, r->machine.cpu_count, &r->warnings, problems};
        record_plan_make(request, &context, &r->plan);
        recorder_check(r, request, problems);
        r->plan.output = r->trace_path; /* The request's path is only borrowed. */
        error = memory_check();
    }
    if (error)
        recorder_destroy(r);
    else
        *out = r;
    return error;
}

etwperf_error *recorder_create_checked(const os_host *host, const record_request *request, recorder **out) {
    warnings problems = {0};
    etwperf_error *error = recorder_create(host, request, &problems, out);
    if (!error)
        error = problems_to_error(&problems);
    warnings_free(&problems);
    if (error) {
        recorder_destroy(*out);
        *out = NULL;
    }
    return error;
}

static etwperf_error *repair_earlier_runs(recorder *r) {
    machine_state state = {0};
    etwperf_error *error = machine_state_query(r->host, &state);
    for (size_t i = 0; !error && i < state.runs.count; i++) {
        const other_run *run = &state.runs.items[i];
        etwperf_error *failure = run->is_over ? other_run_repair(r->host, run, &r->warnings) : NULL;
        /* What cannot be repaired stays on its undo list. That stops us only if our own list would overwrite it. */
        if (text_equal(run->undo.session.text, r->undo.session.text))
            error = failure;
        else
            problems_add_error(&r->warnings, "not_restored", failure);
    }
    machine_state_free(&state);
    return error;
}

typedef struct {
    uint32_t stop_code;
    uint32_t restore_code;
    etw_properties statistics;
} undo_outcome;

/* A stop can take longer than a closing console lets us live, so all else is put back before it. The intervals wait if
 * sampling goes on, since at their usual values it would flood the session. Returns true if both are done. */
static bool quieten(const recorder *r) {
    stop_settings settings = {&r->plan.flags, .keeps_images = r->plan.is_ring,
                              .keeps_inventory = r->plan.wants_inventory};
    return !undo_quieten_session(r->host, r->undo.session.text, settings) &&
           !undo_restore_intervals(r->host, &r->undo, false);
}

/* This changes nothing in the recorder, since the exit guard may call it on another thread. It needs no memory to
 * put the machine back. */
static undo_outcome carry_out_undo(const recorder *r) {
    undo_outcome out;
    bool is_quiet = r->is_quiet || quieten(r);
    out.stop_code = undo_stop_session(r->host, r->undo.session.text, &out.statistics);
    out.restore_code = is_quiet ? ETW_OK : undo_restore_intervals(r->host, &r->undo, false);
    if ((!out.stop_code || out.stop_code == ETW_NO_SUCH_SESSION) && !out.restore_code)
        os_file_remove(r->undo_path);
    return out;
}

static void on_exit_of_host(void *context) {
    const recorder *r = context;
    carry_out_undo(r);
    if (r->is_temporary)
        os_file_remove(r->raw_path);
}

static etwperf_error *put_back(recorder *r) {
    undo_outcome outcome = carry_out_undo(r);
    r->host->set_exit_guard(NULL, NULL); /* The guard stays until now, since the stop can take seconds. */
    r->needs_undo = false;
    r->was_cut_short = outcome.stop_code == ETW_NO_SUCH_SESSION;
    if (!outcome.stop_code) {
        r->events_lost = outcome.statistics.events_lost;
        r->buffers_lost = outcome.statistics.buffers_lost;
    }
    if (outcome.restore_code)
        problems_add_error(&r->warnings, "not_restored",
                           etw_error(outcome.restore_code, "run `etwperf doctor --repair` to put the intervals back"));
    if (outcome.stop_code && !r->was_cut_short)
        return etw_error(outcome.stop_code, "run `etwperf doctor --repair` to stop session '%s', which writes %s",
                         r->undo.session.text, r->raw_path);
    return NULL;
}

void recorder_abandon(recorder *r) {
    problems_add_error(&r->warnings, "not_restored", put_back(r));
    os_file_remove(r->raw_path);
}

/* Counters are read only at a context switch, so threads that run across the start or the stop need one forced. */
static void take_readings(const recorder *r) {
    if (kernel_mask_has(&r->plan.flags, KERNEL_CSWITCH))
        r->host->switch_every_cpu();
}

etwperf_error *recorder_start(recorder *r) {
    etwperf_error *error = repair_earlier_runs(r);
    if (!error)
        error = session_set_up(r);
    if (!error)
        error = memory_check();
    if (error) {
        if (r->needs_undo)
            recorder_abandon(r);
        return error;
    }
    r->host->set_exit_guard(on_exit_of_host, r);
    take_readings(r);
    r->started_s = r->host->now_s();
    return NULL;
}

bool recorder_is_running(const recorder *r) {
    etw_properties statistics;
    return etw_control(r->host, r->undo.session.text, ETW_CONTROL_QUERY, &statistics) != ETW_NO_SUCH_SESSION;
}

etwperf_error *recorder_stop(recorder *r, bool with_rundown) {
    r->stopped_s = r->host->now_s();
    take_readings(r);
    r->ended_s = r->host->now_s();
    if (with_rundown && (r->plan.wants_dotnet_rundown || r->plan.wants_javascript_rundown)) {
        r->is_quiet = quieten(r);
        if (recorder_is_running(r))
            session_run_rundown(r);
    }
    etwperf_error *error = put_back(r);
    r->keeps_raw = error != NULL;
    return error;
}

/* The remedies are listed from the cheapest on: a longer interval, no stacks, more memory. */
static void report_losses(recorder *r) {
    if (!r->events_lost && !r->buffers_lost)
        return;
    buffer remedy = {0};
    for (size_t i = 0; i < r->plan.sampled.count; i++)
        buffer_printf(&remedy, "%s%s:%llu", i ? "," : "sample less often (--sample ",
                      r->plan.sampled.items[i].source->name, 2ULL * r->plan.sampled.items[i].interval + 1);
    buffer_append_text(&remedy, remedy.size ? "), " : "");
    buffer_append_text(&remedy, r->plan.stack_events.count ? "leave out stacks, " : "");
    buffer_printf(&remedy, "%sgive it more memory (--buffers %llu)", remedy.size ? "or " : "",
                  2ULL * r->plan.max_buffers);
    warnings_add(&r->warnings, r->events_lost ? "events_lost" : "buffers_lost",
                 "Windows lost %s and %s, so the numbers are too low; %s%s",
                 number_of(r->events_lost, "event", NULL).text, number_of(r->buffers_lost, "buffer", NULL).text,
                 buffer_text(&remedy), r->buffers_lost ? "; lost buffers can also mean a slow or full disk" : "");
    buffer_free(&remedy);
}

static void report_early_end(recorder *r, const merge_report *report) {
    /* A full file may be short of its limit by the last buffers, which did not fit. */
    uint64_t slack = (uint64_t)r->plan.buffer_kb * 1024 * 2;
    bool is_full = !r->plan.is_ring && report->raw_bytes + slack > (uint64_t)r->plan.file_mb << 20;
    if (is_full)
        warnings_add(&r->warnings, "size_limit",
                     "the trace reached its limit of %s MB after %.3f s, and what came later is missing; raise "
                     "--max-size%s",
                     number_grouped(r->plan.file_mb).text, report->duration_s,
                     r->is_temporary ? "" : ", or keep the last part with --ring");
    else if (r->was_cut_short)
        warnings_add(&r->warnings, "session_stopped",
                     "the session was stopped from outside after %.3f s, and what came later is missing",
                     report->duration_s);
    r->was_cut_short |= is_full;
}

etwperf_error *recorder_merge(recorder *r, const progress *on_progress) {
    if (os_path_kind_of(r->raw_path) != OS_PATH_FILE)
        return error_new(ETWPERF_ERROR_NO_DATA,
                         "ETW accepted the calls but gave no data: it never wrote %s; `etwperf doctor` may say why",
                         r->raw_path);
    merge_report report = {0};
    /* The merge is a run of its own, so that an error for lack of memory can still say where the raw trace is. */
    memory_run run = memory_run_begin();
    etwperf_error *error = memory_run_end(run, merge_recording(r, on_progress, &report));
    if (error && error->code == ETWPERF_ERROR_NO_DATA && r->is_temporary)
        return error;
    if (error) {
        r->keeps_raw = true;
        return error_with_line(error, "the raw trace is kept as %s%s", r->raw_path,
                               r->is_temporary ? " until the next recording" : "");
    }
    os_file_remove(r->raw_path);
    report_losses(r);
    report_early_end(r, &report);
    return memory_check();
}

etwperf_error *recorder_error_with_notes(const recorder *r, etwperf_error *error) {
    for (size_t i = 0; i < r->warnings.list.count; i++)
        error = error_with_line(error, "note: %s", r->warnings.list.items[i].message);
    return error;
}

void recorder_destroy(recorder *r) {
    if (!r)
        return;
    if (r->needs_undo)
        recorder_abandon(r);
    if (r->is_temporary && r->session) {
        os_file_remove(r->trace_path);
        if (!r->keeps_raw)
            os_file_remove(r->raw_path);
    }
    array_free(&r->subjects);
    undo_list_free(&r->undo);
    record_plan_free(&r->plan);
    source_list_free(&r->sources);
    warnings_free(&r->warnings);
    arena_free(&r->memory);
    free(r);
}
