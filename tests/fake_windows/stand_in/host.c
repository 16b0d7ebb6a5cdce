/* The members of os_host that are not ETW's, and the table. */
#include "fake_windows/stand_in/world.h"

#include "base/text.h"
#include "os/folder.h"

#include <math.h>
#include <stdio.h>

enum { PIDS_A_RUN = 20, HELPER_AFTER_APP = 10, STATUS_CTRL_C = 130, LOOP_ITERATIONS_PER_MS = 2500000 };

static etwperf_error *injected_error(void) {
    return error_new(ETWPERF_ERROR_SYSTEM, "the stand-in made this call fail");
}

static uint32_t enable_profiling_privilege(void) {
    if (world_call_fails())
        return INJECTED_FAILURE;
    world.has_privilege = !world.settings.is_not_elevated && !world.settings.lacks_privilege;
    return world.has_privilege ? 0 : 1300;
}

static void describe_machine(os_machine *out) {
    *out = (os_machine){.os_major = 10,
                        .os_build = world.settings.build,
                        .is_elevated = !world.settings.is_not_elevated,
                        .is_arm = world.settings.kind == MACHINE_ARM,
                        .is_translated = world.settings.is_translated,
                        .computer = "SIMULATED",
                        .cpu_count = STAND_IN_CPUS};
    snprintf(out->processor, sizeof out->processor, "%s", world.model->processor);
    snprintf(out->hypervisor, sizeof out->hypervisor, "%s",
             world.settings.kind == MACHINE_VIRTUAL ? "Microsoft Hv" : "");
    out->efficiency_class[0] = out->efficiency_class[1] = world.settings.kind == MACHINE_HYBRID;
}

static etwperf_error *private_folder(arena *memory, bool create, const char **out) {
    if (world_call_fails() || (create && world.settings.is_not_elevated))
        return injected_error();
    *out = arena_strdup(memory, world.private_folder);
    return !*out ? error_no_memory() : create ? os_folder_create(world.private_folder) : NULL;
}

static bool free_bytes(const char *path, uint64_t *out) {
    (void)path;
    *out = (uint64_t)world.settings.free_mb << 20;
    return !world_call_fails();
}

static void list_volumes(os_volume_visitor *visit, void *context) {
    if (world_call_fails())
        return;
    visit(context, "\\Device\\HarddiskVolume3", world.folder);
    visit(context, "\\??\\C:", world.folder);
    visit(context, "\\SystemRoot", "C:\\Windows");
}

static bool has_module(uint32_t pid, const char *name) {
    return !world_call_fails() && pid == SERVER_PID && text_equal_nocase(name, "coreclr.dll");
}

static void switch_every_cpu(void) {
    world_call_fails();
    kernel_switch_every_cpu();
}

static etwperf_error *run_known_loop(uint32_t iterations, uint32_t *tid) {
    if (world_call_fails())
        return injected_error();
    task *loop = &world.tasks[TASK_RECORDER];
    loop->instructions_per_ms = 2 * LOOP_ITERATIONS_PER_MS;
    uint32_t growth = world.settings.is_translated ? 3 : 1;
    loop->instructions_per_branch = 2 * growth;
    loop->ms_left = iterations / LOOP_ITERATIONS_PER_MS * growth;
    loop->is_runnable = true;
    while (loop->is_runnable)
        kernel_step();
    *tid = loop->pid + 4;
    return NULL;
}

static double now_s(void) {
    return (double)world_ticks() / (1000.0 * TICKS_PER_MS);
}

static const char *find_program(arena *memory, const char *name) {
    return world_call_fails() || !text_starts_with(name, "app") ? NULL : arena_strdup(memory, world.app_path);
}

static etwperf_error *launch(const os_launch *request, os_child *out) {
    if (world_call_fails())
        return injected_error();
    if (world_is_elevated_copy())
        buffer_append_text(&world.faults, "the command was started with the rights that --elevate gave\n");
    uint16_t first = 0;
    uint16_t last = STAND_IN_CPUS - 1;
    while (request->cpus && !os_cpu_set_has(request->cpus, first))
        first++;
    while (request->cpus && !os_cpu_set_has(request->cpus, last))
        last--;
    *out = (os_child){.pid = FIRST_APP_PID + PIDS_A_RUN * world.runs, .handles = {last}};
    task_start(TASK_APP, (task){.pid = out->pid,
                                .parent_pid = world.pid,
                                .name = "app.exe",
                                .instructions_per_ms = APP_INSTRUCTIONS_PER_MS,
                                .instructions_per_branch = INSTRUCTIONS_PER_BRANCH,
                                .cpu = first,
                                .ms_left = world.settings.app_ms + world.runs * world.settings.extra_ms_a_run});
    world.runs++;
    return NULL;
}

static etwperf_error *resume(os_child *child) {
    if (world_call_fails())
        return injected_error();
    world.tasks[TASK_APP].is_runnable = true;
    task_start(TASK_HELPER, (task){.pid = child->pid + HELPER_AFTER_APP,
                                   .parent_pid = child->pid,
                                   .name = "helper.exe",
                                   .instructions_per_ms = HELPER_INSTRUCTIONS_PER_MS,
                                   .instructions_per_branch = INSTRUCTIONS_PER_BRANCH,
                                   .cpu = (uint16_t)child->handles[0],
                                   .ms_left = HELPER_MS,
                                   .is_runnable = true});
    return NULL;
}

static void end_command(void) {
    for (int i = TASK_HELPER; i <= TASK_APP; i++)
        if (world.tasks[i].pid)
            task_end(i);
}

static void wait_for(os_child *child, double seconds) {
    os_interruption before = world.interruption;
    world_call_fails();
    if (child && before && !world.settings.app_ignores_ctrl_c && world.tasks[TASK_APP].pid) {
        end_command();
        *child = (os_child){.pid = child->pid, .has_exited = true, .status = STATUS_CTRL_C};
        return;
    }
    for (long steps = MAX_OF(lround(seconds * 1000), 1); steps > 0 && world.interruption == before; steps--) {
        if (child && !world.tasks[TASK_APP].pid)
            break;
        kernel_step();
        if (world.now_ms == world.settings.interrupted_ms)
            world.interruption = world.settings.console_closes ? OS_CLOSING : OS_INTERRUPTED;
    }
    if (child && !world.tasks[TASK_APP].pid)
        *child = (os_child){.pid = child->pid, .has_exited = true, .status = world.settings.exit_status};
}

static void release(os_child *child, bool end_it) {
    (void)child;
    if (end_it)
        end_command();
}

static void list_processes(void (*visit)(void *context, uint32_t pid, const char *name), void *context) {
    for (const task *t = world.tasks; t < world.tasks + TASK_COUNT; t++)
        if (t->pid)
            visit(context, t->pid, t->name);
}

static uint64_t process_birth(uint32_t pid) {
    if (pid && pid == world.settings.hidden_pid)
        return OS_PROCESS_HIDDEN;
    bool lives = false;
    for (size_t i = 0; i < TASK_COUNT; i++)
        lives |= world.tasks[i].pid == pid;
    for (size_t i = 0; i < MAX_LIVING; i++)
        lives |= world.living_pids[i] == pid;
    return pid && lives ? UINT64_C(0x01DA000000000000) + pid : OS_PROCESS_GONE;
}

static uint32_t process_id(void) {
    return world.pid;
}

static os_interruption interruption(void) {
    return world.interruption;
}

static void set_exit_guard(void (*clean_up)(void *context), void *context) {
    for (const session *s = world.kernel.sessions; s < world.kernel.sessions + MAX_SESSIONS; s++)
        if (!clean_up && world.exit_guard && s->is_running && s->pid == world.pid)
            buffer_printf(&world.faults, "the exit guard was removed while '%s' ran\n", s->name);
    world.exit_guard = clean_up;
    world.exit_guard_context = context;
}

const os_host *os_host_get(void) {
    static os_host host;
    stand_in_bind_etw(&host);
    host.enable_profiling_privilege = enable_profiling_privilege;
    host.elevation = world.settings.elevates_for_real ? host.elevation : &simulated_elevation;
    host.describe_machine = describe_machine;
    host.private_folder = private_folder;
    host.free_bytes = free_bytes;
    host.list_volumes = list_volumes;
    host.has_module = has_module;
    host.switch_every_cpu = switch_every_cpu;
    host.run_known_loop = run_known_loop;
    host.now_s = now_s;
    if (world.settings.elevates_for_real && world.settings.is_not_elevated)
        return &host;
    host.find_program = find_program;
    host.launch = launch;
    host.resume = resume;
    host.wait = wait_for;
    host.release = release;
    host.list_processes = list_processes;
    host.process_birth = process_birth;
    host.process_id = process_id;
    host.interruption = interruption;
    host.set_exit_guard = set_exit_guard;
    return &host;
}
