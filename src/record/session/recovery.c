#include "record/session/recovery.h"

#include "base/number.h"
#include "base/text.h"
#include "os/file.h"
#include "os/folder.h"
#include "record/session/etw_calls.h"

#include <stdio.h>

typedef struct {
    const os_host *host;
    const char *folder;
    machine_state *state;
} folder_scan;

/* Finds the run, or adds it. Returns NULL when out of memory. */
static other_run *run_named(machine_state *state, const char *name, session_owner owner) {
    for (size_t i = 0; i < state->runs.count; i++)
        if (text_equal(state->runs.items[i].undo.session.text, name))
            return &state->runs.items[i];
    other_run *run = array_add(&state->runs);
    if (run) {
        snprintf(run->undo.session.text, sizeof run->undo.session.text, "%s", name);
        run->is_over = owner != OWNER_LIVING_RUN;
    }
    return run;
}

static void add_session(machine_state *state, const session_info *session) {
    other_run *run = run_named(state, session->name, session->owner);
    if (run) {
        run->has_session = true;
        run->is_over = session->owner == OWNER_DEAD_RUN;
        run->trace = session->file;
    }
}

static void add_file(void *context, const char *name) {
    const folder_scan *scan = context;
    arena *memory = &scan->state->memory;
    size_t stem_size = strcspn(name, ".");
    const char *stem = arena_copy(memory, name, stem_size);
    const char *path = arena_printf(memory, "%s/%s", scan->folder, name);
    session_owner owner = stem && path ? session_owner_of(scan->host, stem) : OWNER_OTHER_TOOL;
    other_run *run = owner == OWNER_OTHER_TOOL ? NULL : run_named(scan->state, stem, owner);
    if (run && text_equal(name + stem_size, UNDO_EXTENSION)) {
        run->undo_path = path;
        etwperf_error *error = undo_list_load(path, &run->undo);
        run->undo_fault = error ? arena_strdup(memory, error->message) : NULL;
        error_free(error);
    } else if (run) {
        array_push(&run->temporary_files, path);
    }
}

etwperf_error *machine_state_query(const os_host *host, machine_state *out) {
    folder_scan scan = {.host = host, .state = out};
    etwperf_error *error = session_list_query(host, &out->sessions);
    if (!error)
        error = host->private_folder(&out->memory, false, &scan.folder);
    if (error)
        return error;
    for (size_t i = 0; i < out->sessions.list.count; i++)
        if (out->sessions.list.items[i].owner != OWNER_OTHER_TOOL)
            add_session(out, &out->sessions.list.items[i]);
    os_folder_list(scan.folder, add_file, &scan);
    return memory_check(); /* Repairing from half an undo list would delete the other half. */
}

void machine_state_free(machine_state *state) {
    for (size_t i = 0; i < state->runs.count; i++) {
        undo_list_free(&state->runs.items[i].undo);
        array_free(&state->runs.items[i].temporary_files);
    }
    array_free(&state->runs);
    session_list_free(&state->sessions);
    arena_free(&state->memory);
}

void other_run_append_remains(buffer *out, const other_run *run) {
    buffer parts = {0};
    if (run->has_session)
        text_join(&parts, ", ", "a running session");
    if (run->undo.intervals.count)
        text_join(&parts, ", ", number_of(run->undo.intervals.count, "changed interval", NULL).text);
    if (run->temporary_files.count)
        text_join(&parts, ", ", number_of(run->temporary_files.count, "temporary file", NULL).text);
    buffer_append_text(out, parts.size ? buffer_text(&parts) : "an undo list");
    buffer_free(&parts);
}

static uint32_t restore_intervals(const os_host *host, const other_run *run) {
    uint32_t code = run->undo.intervals.count ? host->enable_profiling_privilege() : ETW_OK;
    return code ? code : undo_restore_intervals(host, &run->undo, true);
}

static etwperf_error *undo_changes(const os_host *host, const other_run *run) {
    const char *name = run->undo.session.text;
    /* Its file may be a ring, and is worth keeping whole. */
    bool is_quiet = !undo_quieten_session(host, name, (stop_settings){.keeps_images = true});
    bool is_restored = is_quiet && !run->undo_fault && !restore_intervals(host, run);
    etw_properties statistics;
    uint32_t code = undo_stop_session(host, name, &statistics);
    if (code && code != ETW_NO_SUCH_SESSION)
        return etw_error(code, "cannot stop session '%s', which an earlier run left", name);
    if (run->undo_fault)
        return error_new(ETWPERF_ERROR_INPUT, "%s; use the latest etwperf, or run `wpr -resetprofint` and delete it",
                         run->undo_fault);
    code = is_restored ? ETW_OK : restore_intervals(host, run);
    return code ? etw_error(code, "cannot put back the intervals that '%s' changed", name) : NULL;
}

etwperf_error *other_run_repair(const os_host *host, const other_run *run, warnings *w) {
    etwperf_error *error = undo_changes(host, run);
    if (error)
        return error;
    for (size_t i = 0; i < run->temporary_files.count; i++)
        os_file_remove(run->temporary_files.items[i]);
    if (run->undo_path)
        os_file_remove(run->undo_path);
    buffer text = {0};
    other_run_append_remains(&text, run);
    if (run->trace && os_path_kind_of(run->trace) == OS_PATH_FILE)
        buffer_printf(&text, "; what it recorded is in %s", run->trace);
    warnings_add(w, "repaired", "cleared up after %s, which had left %s", run->undo.session.text, buffer_text(&text));
    buffer_free(&text);
    return NULL;
}
