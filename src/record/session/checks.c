/* The checks for all that can be known to stand in a recording's way before anything is changed. */
#include "base/number.h"
#include "base/text.h"
#include "os/file.h"
#include "os/folder.h"
#include "record/session/etw_calls.h"
#include "record/session/recorder.h"
#include "record/session/recovery.h"

/* Windows wants SPARE_DISK_MB to be free beyond a session's size limit. */
enum { SPARE_DISK_MB = 200, MIN_FILE_MB = 32, MAX_SYSTEM_LOGGERS = 8 };

/* The raw file goes beside the output. It never replaces a file, since a failed merge may have left one. */
static const char *choose_raw_path(recorder *r) {
    const char *output = r->trace_path;
    int stem_size = (int)(strlen(output) - (text_ends_with_nocase(output, ".etl") ? strlen(".etl") : 0));
    for (unsigned number = r->host->process_id();; number++) {
        const char *path = arena_printf(&r->memory, "%.*s.raw-%u.etl", stem_size, output, number);
        if (!path || os_path_kind_of(path) == OS_PATH_NOTHING)
            return path;
    }
}

static etwperf_error *probe_output(const char *path) {
    os_file *file = NULL;
    etwperf_error *error = text_equal(path, "-") ? NULL : os_file_create_replacement(path, &file);
    if (!error && (!file || !os_file_is_seekable(file)))
        error = error_new(ETWPERF_ERROR_USAGE, "a trace needs a file on a disk, not a pipe or a device");
    os_file_close(file);
    return error_wrap(error, "cannot write %s", path);
}

static void choose_paths(recorder *r, warnings *problems) {
    const char *folder = NULL;
    problems_add_error(problems, "cannot_write", r->host->private_folder(&r->memory, false, &folder));
    if (!folder)
        return;
    const char *name = r->undo.session.text;
    r->undo_path = arena_printf(&r->memory, "%s/%s" UNDO_EXTENSION, folder, name);
    r->is_temporary = !r->plan.output;
    if (r->is_temporary) {
        r->trace_path = arena_printf(&r->memory, "%s/%s.etl", folder, name);
    } else {
        problems_add_error(problems, "cannot_write", probe_output(r->plan.output));
        r->trace_path = r->plan.output;
    }
    /* A host program may change its current folder before the stop. */
    r->trace_path = r->trace_path ? r->host->full_path(&r->memory, r->trace_path) : NULL;
    r->raw_path = r->trace_path ? choose_raw_path(r) : NULL;
    uint16_t wide_path[ETW_NAME_UNITS];
    if (r->raw_path && !etw_name_encode(r->raw_path, wide_path))
        warnings_add(problems, "cannot_write", "the trace's path is too long for ETW; choose a shorter one with -o");
}

/* The raw file and the merged one are both there for a moment. */
static void check_disk(recorder *r, warnings *problems) {
    uint64_t free_bytes;
    if (!r->raw_path || !r->host->free_bytes(r->raw_path, &free_bytes))
        return;
    uint64_t free_mb = free_bytes >> 20;
    uint64_t fitting_mb = free_mb > SPARE_DISK_MB ? (free_mb - SPARE_DISK_MB) / 2 : 0;
    if (r->plan.file_mb <= fitting_mb)
        return;
    if (r->plan.file_mb_is_default && fitting_mb >= MIN_FILE_MB) {
        r->plan.file_mb = (uint32_t)fitting_mb;
        warnings_add(&r->warnings, "disk_space", "the disk is nearly full, so the trace is limited to %s MB",
                     number_grouped(fitting_mb).text);
        return;
    }
    warnings_add(problems, "disk_space",
                 "the disk of %s has %s MB free, and a trace of up to %s MB needs %s to be recorded and merged; make "
                 "room, or lower the limit",
                 r->trace_path, number_grouped(free_mb).text, number_grouped(r->plan.file_mb).text,
                 number_grouped(2 * (uint64_t)r->plan.file_mb + SPARE_DISK_MB).text);
}

static bool is_in_the_way(const session_info *session, const record_plan *plan) {
    bool clashes = session->samples_counters && kernel_mask_has(&plan->flags, KERNEL_PMC_PROFILE);
    for (size_t i = 0; i < plan->counted_essential && i < plan->counted_count; i++)
        clashes |= session_counts(session, plan->counted[i]->id);
    for (size_t i = 0; i < plan->sampled.count; i++)
        clashes |= session_counts(session, plan->sampled.items[i].source->id);
    return clashes;
}

/* The machine has one Timer, and a tool that reads its interval once would misjudge every sample after a change. */
static void share_timer(recorder *r, const session_info *session) {
    for (size_t i = 0; i < r->plan.sampled.count; i++) {
        planned_sample *sample = &r->plan.sampled.items[i];
        uint32_t theirs = sample->source->interval;
        if (sample->source->id != TIMER_SOURCE || !theirs || theirs == sample->interval)
            continue;
        if (sample->interval_is_default) {
            sample->interval = theirs;
            warnings_add(&r->warnings, "interval_shared",
                         "session '%s' samples Timer too, so its interval of %s is kept", session->name,
                         number_grouped(theirs).text);
        } else {
            warnings_add(&r->warnings, "interval_shared",
                         "session '%s' samples Timer too, and the interval goes from %s to %s for that session as well",
                         session->name, number_grouped(theirs).text, number_grouped(sample->interval).text);
        }
    }
}

static void check_sessions(recorder *r, const session_list *sessions, warnings *problems) {
    unsigned system_loggers = 0;
    for (size_t i = 0; i < sessions->list.count; i++) {
        const session_info *session = &sessions->list.items[i];
        if (session->owner == OWNER_DEAD_RUN)
            continue; /* The start clears it away. */
        system_loggers += session->is_system_logger;
        if (session->samples_timer)
            share_timer(r, session);
        if (session->owner == OWNER_THIS_PROCESS) {
            warnings_add(problems, "busy", "this process is recording already; stop that recording first");
        } else if (is_in_the_way(session, &r->plan)) {
            buffer text = {0};
            session_append_holdings(&text, session, &r->sources);
            buffer_append_text(&text, ", which only one session can do at a time; ");
            session_append_remedy(&text, session);
            warnings_add(problems, "busy", "%s", buffer_text(&text));
            buffer_free(&text);
        }
    }
    if (system_loggers >= MAX_SYSTEM_LOGGERS)
        warnings_add(problems, "busy",
                     "all %d of Windows' kernel sessions are in use; close WPR, xperf or another tracer",
                     MAX_SYSTEM_LOGGERS);
}

/* Two runs that change one interval would each put back what the other had set. */
static void check_other_run(recorder *r, const other_run *run, warnings *problems) {
    if (run->is_over || text_equal(run->undo.session.text, r->undo.session.text))
        return;
    for (size_t i = 0; i < run->undo.intervals.count; i++)
        for (size_t k = 0; k < r->plan.sampled.count; k++)
            if (r->plan.sampled.items[k].source->id == run->undo.intervals.items[i].source)
                warnings_add(problems, "busy", "%s has set the interval of %s; wait for that etwperf to finish",
                             run->undo.session.text, r->plan.sampled.items[k].source->name);
}

void recorder_check(recorder *r, const record_request *request, warnings *problems) {
    if (!r->machine.is_elevated)
        warnings_add(problems, "not_elevated",
                     "recording needs an administrator; %sopen the terminal with \"Run as administrator\"",
                     request->offers_elevation ? "add --elevate, or " : "");
    choose_paths(r, problems);
    check_disk(r, problems);
    if (!r->machine.is_elevated)
        return; /* Without elevation, most sessions are hidden from us. */
    machine_state state = {0};
    problems_add_error(problems, "system", machine_state_query(r->host, &state));
    check_sessions(r, &state.sessions, problems);
    for (size_t i = 0; i < state.runs.count; i++)
        check_other_run(r, &state.runs.items[i], problems);
    machine_state_free(&state);
    /* This changes only our own token, not the machine. */
    uint32_t code = r->plan.sampled.count ? r->host->enable_profiling_privilege() : ETW_OK;
    if (code)
        problems_add_error(problems, "no_privilege", etw_error(code, "cannot sample"));
}

etwperf_error *record_plan_make_checked(const record_request *request, plan_context context, record_plan *plan) {
    warnings unwanted = {0};
    warnings problems = {0};
    context.warnings = context.warnings ? context.warnings : &unwanted;
    context.problems = &problems;
    record_plan_make(request, &context, plan);
    etwperf_error *error = problems_to_error(&problems);
    warnings_free(&problems);
    warnings_free(&unwanted);
    return error;
}
