/* The thread that calls the product: its work, its system calls, and the profiling that it can turn on for itself. */
#include "fake_windows/stand_in/world.h"

enum { TID_AFTER_PID = 4 };

static task *own_task(void) {
    task *t = &world.tasks[TASK_RECORDER];
    t->instructions_per_ms = APP_INSTRUCTIONS_PER_MS;
    t->instructions_per_branch = INSTRUCTIONS_PER_BRANCH;
    t->is_runnable = true;
    return t;
}

void stand_in_work_ms(uint32_t ms) {
    own_task();
    stand_in_pass_ms(ms);
    world.own_cycles += (uint64_t)ms * CYCLES_PER_MS;
}

void stand_in_system_call(uint32_t ms) {
    kernel_log_system_call(own_task()->cpu, HOOK_SYSCALL_ENTRY);
    stand_in_work_ms(ms);
    kernel_log_system_call(own_task()->cpu, HOOK_SYSCALL_EXIT);
}

void stand_in_sleep_ms(uint32_t ms, uint16_t waking_cpu) {
    task *t = own_task();
    t->is_runnable = false;
    stand_in_pass_ms(ms);
    t->cpu = waking_cpu;
    t->is_runnable = true;
    world.own_switches++;
}

void stand_in_lose_record(uint16_t hook, unsigned spared) {
    world.losing_hook = hook;
    world.records_until_loss = spared + 1;
}

bool own_thread_loses(uint16_t cpu, uint16_t hook) {
    bool is_lost = world.records_until_loss && hook == world.losing_hook && cpu == world.tasks[TASK_RECORDER].cpu &&
                   !--world.records_until_loss;
    world.settings.events_lost += is_lost;
    return is_lost;
}

static bool system_calls_are_logged(void) {
    for (const session *s = world.kernel.sessions; s < world.kernel.sessions + MAX_SESSIONS; s++)
        if (s->is_running && session_has_flag(s, FLAG_SYSCALL, 0))
            return true;
    return false;
}

void own_thread_write_event(const guid *provider, etl_record_spec record) {
    if (!system_calls_are_logged()) {
        kernel_log_user_event(provider, record);
        return;
    }
    record.cpu = own_task()->cpu;
    record.tid = world.pid + TID_AFTER_PID;
    stand_in_work_ms(1);
    kernel_log_system_call(record.cpu, HOOK_SYSCALL_ENTRY);
    stand_in_work_ms(1);
    if (!own_thread_loses(record.cpu, HOOK_NONE))
        kernel_log_user_event(provider, record);
    kernel_log_system_call(record.cpu, HOOK_SYSCALL_EXIT);
}

uint32_t fake_enable_thread_profiling(void **handle) {
    if (world_call_fails())
        return INJECTED_FAILURE;
    if (world.settings.lacks_thread_profiling || world.is_profiled)
        return world.is_profiled ? 4206 : 120;
    world.is_profiled = true;
    *handle = &world.is_profiled;
    return 0;
}

uint32_t fake_read_thread_profiling(void *handle, os_thread_counts *out) {
    if (handle != &world.is_profiled || !world.is_profiled)
        return 87;
    *out = (os_thread_counts){world.own_cycles, world.own_switches};
    return 0;
}

uint32_t fake_disable_thread_profiling(void *handle) {
    if (handle != &world.is_profiled || !world.is_profiled)
        return 87;
    world.is_profiled = false;
    return 0;
}
