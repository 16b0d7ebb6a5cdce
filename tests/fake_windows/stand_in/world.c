/* What a test does to the machine, and what it asks of it. */
#include "fake_windows/stand_in/world.h"

#include "base/text.h"
#include "os/folder.h"

#include <stdio.h>

enum { FIRST_PRODUCT_PID = 4000, PID_STEP = 100 };

world_state world;

int source_index(uint32_t id) {
    for (int i = 0; world.model->sources[i].name; i++)
        if (world.model->sources[i].id == id)
            return i;
    return -1;
}

static int index_of_name(const char *name) {
    for (int i = 0; world.model->sources[i].name; i++)
        if (text_equal(world.model->sources[i].name, name))
            return i;
    abort();
}

static void start_product(uint32_t pid) {
    world.pid = pid;
    world.has_privilege = false;
    world.exit_guard = NULL;
    world.interruption = OS_NOT_INTERRUPTED;
    world.tasks[TASK_RECORDER] = (task){.pid = pid, .name = "etwperf.exe"};
}

stand_in_settings *stand_in_boot(const char *folder, const stand_in_settings *settings) {
    world = (world_state){.settings = *settings, .model = machine_model_of(settings->kind)};
    world.settings.build = settings->build ? settings->build : 22631;
    world.settings.free_mb = settings->free_mb ? settings->free_mb : 100000;
    world.settings.app_ms = settings->app_ms ? settings->app_ms : APP_MS;
    world.folder = arena_strdup(&world.memory, folder);
    world.private_folder = arena_printf(&world.memory, "%s/private", folder);
    world.app_path = arena_printf(&world.memory, "%s/app.exe", folder);
    world.symbol_path = arena_printf(&world.memory, "%s/app.sym", folder);
    for (size_t i = 0; world.model->sources[i].name; i++)
        stand_in_set_interval(world.model->sources[i].name,
                              world.model->sources[i].event == EVENT_TIME ? 10000 : 65536);
    /* Long before the test, the counters began to run. */
    for (size_t cpu = 0; cpu < STAND_IN_CPUS; cpu++)
        for (size_t kind = 0; kind < EVENT_NEVER; kind++)
            world.cpus[cpu].totals[kind] = (cpu + 1) * UINT64_C(1000000000000);
    world.tasks[TASK_SERVER] = (task){.pid = SERVER_PID,
                                      .name = "server.exe",
                                      .instructions_per_ms = SERVER_INSTRUCTIONS_PER_MS,
                                      .instructions_per_branch = INSTRUCTIONS_PER_BRANCH,
                                      .cpu = 1,
                                      .ms_left = settings->server_exits_ms,
                                      .is_runnable = true};
    world.cpus[1].running_tid = SERVER_PID + 4;
    start_product(FIRST_PRODUCT_PID);
    app_files_write();
    return &world.settings;
}

static void remove_private_file(void *context, const char *name) {
    (void)context;
    os_file_remove(arena_printf(&world.memory, "%s/%s", world.private_folder, name));
}

static void drop_sessions(void) {
    for (session *s = world.kernel.sessions; s < world.kernel.sessions + MAX_SESSIONS; s++) {
        etl_writer_destroy(s->writer);
        os_file_close(s->out);
    }
}

void stand_in_shut_down(void) {
    drop_sessions();
    os_folder_list(world.private_folder, remove_private_file, NULL);
    os_folder_remove_if_empty(world.private_folder);
    os_file_remove(world.app_path);
    os_file_remove(world.symbol_path);
    buffer_free(&world.undo_at_kill);
    buffer_free(&world.prompt);
    buffer_free(&world.faults);
    buffer_free(&world.leftovers);
    arena_free(&world.memory);
}

static void note_undo_list(void *context, const char *name) {
    if (text_ends_with_nocase(name, ".undo"))
        *(const char **)context = arena_printf(&world.memory, "%s/%s", world.private_folder, name);
}

static const char *find_undo_list(void) {
    const char *path = NULL;
    os_folder_list(world.private_folder, note_undo_list, (void *)&path);
    return path;
}

void world_require_undo_list(const char *change) {
    if (!find_undo_list())
        buffer_printf(&world.faults, "%s with no undo list on disk\n", change);
}

static void append_file(buffer *out, const char *path) {
    os_file *file;
    uint64_t size;
    size_t got;
    if (os_file_open(path, &file) || os_file_size(file, &size) ||
        os_file_read(file, buffer_extend(out, (size_t)size), (size_t)size, &got))
        abort();
    os_file_close(file);
}

bool world_call_fails(void) {
    const stand_in_settings *settings = &world.settings;
    world.calls++;
    if (world.calls == settings->interrupted_call)
        world.interruption = settings->console_closes ? OS_CLOSING : OS_INTERRUPTED;
    if (world.calls == settings->killed_call) {
        world.at_kill = world.kernel;
        world.undo_path_at_kill = find_undo_list();
        if (world.undo_path_at_kill)
            append_file(&world.undo_at_kill, world.undo_path_at_kill);
    }
    return world.calls == settings->failing_call;
}

unsigned stand_in_calls(void) {
    return world.calls;
}

void stand_in_become_new_process(bool old_one_lives) {
    for (size_t i = 0; old_one_lives && i < MAX_LIVING; i++) {
        if (!world.living_pids[i]) {
            world.living_pids[i] = world.pid;
            break;
        }
    }
    start_product(world.pid + PID_STEP);
}

void stand_in_rewind_to_kill(void) {
    drop_sessions();
    world.kernel = world.at_kill;
    for (session *s = world.kernel.sessions; s < world.kernel.sessions + MAX_SESSIONS; s++) {
        s->writer = NULL;
        s->out = NULL;
    }
    os_file *file = NULL;
    if (world.undo_path_at_kill &&
        (os_file_create_replacement(world.undo_path_at_kill, &file) ||
         os_file_write(file, world.undo_at_kill.data, world.undo_at_kill.size) || os_file_commit(file)))
        abort();
    os_file_close(file);
    stand_in_become_new_process(false);
}

void stand_in_run_exit_guard(void) {
    if (world.exit_guard)
        world.exit_guard(world.exit_guard_context);
    world.exit_guard = NULL;
}

static void note_private_file(void *context, const char *name) {
    buffer_printf(context, "the file %s is left\n", name);
}

const char *stand_in_leftovers(void) {
    buffer *out = &world.leftovers;
    buffer_truncate(out, 0);
    buffer_append_text(out, buffer_text(&world.faults));
    for (const session *s = world.kernel.sessions; s < world.kernel.sessions + MAX_SESSIONS; s++)
        if (s->is_running && !s->is_of_other_tool)
            buffer_printf(out, "session %s still runs\n", s->name);
    for (size_t i = 0; world.model->sources[i].name; i++)
        if (world.kernel.intervals[i] != world.expected_intervals[i])
            buffer_printf(out, "the interval of %s is %u\n", world.model->sources[i].name,
                          (unsigned)world.kernel.intervals[i]);
    if (world.tasks[TASK_APP].pid && !world.tasks[TASK_APP].is_runnable)
        buffer_append_text(out, "the command is still suspended\n");
    if (world.provider_is_registered)
        buffer_append_text(out, "a provider is still registered\n");
    if (world.exit_guard)
        buffer_append_text(out, "the exit guard is still set\n");
    os_folder_list(world.private_folder, note_private_file, out);
    return buffer_text(out);
}

void stand_in_start_other_tool(const char *name, const char *counted, const char *file, bool samples_counters) {
    session *s = session_add(name);
    s->is_of_other_tool = true;
    s->mode = 0x02000001;
    s->mask[1] = samples_counters ? 0x400 : 0;
    if (counted)
        s->counted[s->counted_count++] = world.model->sources[index_of_name(counted)].id;
    if (file) {
        snprintf(s->file, sizeof s->file, "%s", file);
        s->buffer_kb = 64;
        session_open_file(s);
    }
}

void stand_in_start_other_profiler(const char *name, uint32_t timer_interval) {
    stand_in_start_other_tool(name, NULL, NULL, false);
    session_with_name(name)->mask[0] = 0x01000000;
    stand_in_set_interval("Timer", timer_interval);
}

void stand_in_stop_session(const char *name) {
    for (session *s = world.kernel.sessions; s < world.kernel.sessions + MAX_SESSIONS; s++)
        if (s->is_running && (name ? text_equal(s->name, name) : !s->is_of_other_tool))
            session_end(s);
}

uint32_t stand_in_interval(const char *source) {
    return world.kernel.intervals[index_of_name(source)];
}

void stand_in_set_interval(const char *source, uint32_t interval) {
    world.kernel.intervals[index_of_name(source)] = world.expected_intervals[index_of_name(source)] = interval;
}

void stand_in_pass_ms(uint32_t ms) {
    while (ms--)
        kernel_step();
}

const char *stand_in_app_path(void) {
    return world.app_path;
}

const char *stand_in_symbol_folder(void) {
    return world.folder;
}

stand_in_stop stand_in_last_stop(void) {
    return world.last_stop;
}

uint32_t stand_in_now_ms(void) {
    return world.now_ms;
}
