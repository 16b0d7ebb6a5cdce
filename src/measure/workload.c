#include "measure/workload.h"

#include "base/number.h"
#include "record/plan/cpus.h"

#include <math.h>

/* Each time that we wake up shows in the trace, so we poll rarely. */
#define POLL_S 1.0
#define PROCESS_POLL_S 0.25
#define LONGEST_WAIT_S 3600.0
#define GRACE_S 2.0
#define TIME_SLACK_S 1e-6

typedef struct {
    workload *w;
    const char *pattern;
    const char *pattern_with_exe;
    bool found;
    suggestion nearest;
} process_search;

static bool is_watched(const workload *w, uint32_t pid) {
    for (size_t i = 0; i < w->processes.count; i++)
        if (w->processes.items[i].pid == pid)
            return true;
    return false;
}

static void consider_process(void *context, uint32_t pid, const char *name) {
    process_search *search = context;
    workload *w = search->w;
    uint64_t wanted_pid;
    bool matches = number_parse_u64(search->pattern, &wanted_pid)
                       ? pid == wanted_pid
                       : text_matches_glob(name, search->pattern) || text_matches_glob(name, search->pattern_with_exe);
    search->found |= matches;
    if (matches && !is_watched(w, pid))
        array_push(&w->processes, ((watched_process){pid, w->host->process_birth(pid)}));
    const char *stem = arena_copy(&w->memory, name, strlen(name) - (text_ends_with_nocase(name, ".exe") ? 4 : 0));
    if (stem)
        suggestion_offer(&search->nearest, stem);
}

static void find_processes(workload *w, const char *pattern, warnings *problems) {
    process_search search = {w, pattern, arena_printf(&w->memory, "%s.exe", pattern), false, {.typed = pattern}};
    if (search.pattern_with_exe)
        w->host->list_processes(consider_process, &search);
    if (search.found)
        return;
    buffer hint = {0};
    suggestion_append(&hint, &search.nearest);
    warnings_add(problems, "no_match", "no running process matches '%s'%s", pattern, buffer_text(&hint));
    buffer_free(&hint);
}

void workload_check(workload *w, const os_host *host, const workload_request *request, warnings *problems) {
    w->host = host;
    w->request = *request;
    const char *name = request->command ? request->command[0] : NULL;
    w->program = name ? host->find_program(&w->memory, name) : NULL;
    if (name && !w->program)
        warnings_add(problems, "no_program", "cannot find the program '%s'; give its path, or add its folder to PATH",
                     name);
    for (size_t i = 0; i < request->processes.count; i++)
        find_processes(w, request->processes.items[i], problems);
    if (request->cpus && !name) {
        warnings_add(problems, "bad_value", "--cpus pins the command that etwperf starts, and there is none");
    } else if (request->cpus) {
        os_machine machine;
        host->describe_machine(&machine);
        cpu_set_parse(&machine, request->cpus, &w->cpus, problems);
    }
}

etwperf_error *workload_launch(workload *w) {
    w->has_run = false;
    w->status = 0;
    w->ending = ENDED_BY_INTERRUPTION;
    if (!w->program || w->host->interruption())
        return NULL;
    os_launch launch = {w->program, w->request.command, w->request.cpus ? &w->cpus : NULL};
    etwperf_error *error = w->host->launch(&launch, &w->child);
    w->has_child = !error;
    return error_wrap(error, "cannot start %s", w->program);
}

static bool has_exited(const workload *w) {
    if (w->has_child)
        return w->child.has_exited;
    for (size_t i = 0; i < w->processes.count; i++)
        if (w->host->process_birth(w->processes.items[i].pid) == w->processes.items[i].birth)
            return false;
    return w->processes.count > 0;
}

static workload_ending wait_for_end(workload *w, const workload_watcher *watcher) {
    const os_host *host = w->host;
    double limit_s = w->request.duration_s > 0 ? w->request.duration_s : INFINITY;
    double next_tick_s = watcher->on_tick ? watcher->tick_s : INFINITY;
    double poll_s = w->has_child ? LONGEST_WAIT_S : w->processes.count ? PROCESS_POLL_S : POLL_S;
    for (;;) {
        w->elapsed_s = host->now_s() - w->started_s;
        if (host->interruption())
            return ENDED_BY_INTERRUPTION;
        if (has_exited(w))
            return ENDED_BY_EXIT;
        if (w->elapsed_s + TIME_SLACK_S >= limit_s)
            return ENDED_BY_TIME;
        if (!w->has_child && watcher->is_measuring && !watcher->is_measuring(watcher->context))
            return ENDED_BY_WATCHER;
        if (watcher->on_tick && w->elapsed_s + TIME_SLACK_S >= next_tick_s) {
            watcher->on_tick(watcher->context);
            next_tick_s = (floor((w->elapsed_s + TIME_SLACK_S) / watcher->tick_s) + 1) * watcher->tick_s;
            continue;
        }
        double wait_s = fmin(limit_s, next_tick_s) - w->elapsed_s;
        host->wait(w->has_child ? &w->child : NULL, fmin(wait_s, poll_s));
    }
}

etwperf_error *workload_run(workload *w, const workload_watcher *watcher) {
    if (w->host->interruption())
        return NULL;
    w->started_s = w->host->now_s();
    etwperf_error *error = w->has_child ? w->host->resume(&w->child) : NULL;
    if (error)
        return error_wrap(error, "cannot start %s", w->program);
    w->has_run = true;
    w->ending = wait_for_end(w, watcher);
    return NULL;
}

void workload_finish(workload *w, warnings *warned) {
    if (!w->has_child)
        return;
    const os_host *host = w->host;
    /* The command may die of a Ctrl-C before we hear of it. */
    if (w->ending == ENDED_BY_EXIT && w->child.status && host->interruption())
        w->ending = ENDED_BY_INTERRUPTION;
    bool was_interrupted = w->has_run && w->ending == ENDED_BY_INTERRUPTION;
    double deadline_s = host->now_s() + GRACE_S;
    while (was_interrupted && !w->child.has_exited && host->interruption() != OS_CLOSING && host->now_s() < deadline_s)
        host->wait(&w->child, deadline_s - host->now_s() + TIME_SLACK_S);
    if (was_interrupted && !w->child.has_exited)
        warnings_add(warned, "still_running", "%s (pid %u) is still running", text_file_name(w->program),
                     (unsigned)w->child.pid);
    w->status = w->has_run && w->child.has_exited ? w->child.status : 0;
    host->release(&w->child, !was_interrupted && !w->child.has_exited);
    w->has_child = false;
}

void workload_free(workload *w) {
    if (w->has_child)
        w->host->release(&w->child, !w->has_run);
    array_free(&w->processes);
    arena_free(&w->memory);
}
