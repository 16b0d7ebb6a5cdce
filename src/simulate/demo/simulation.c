/* Plays the demo's scene on a simple scheduler, in short steps of time. */
#include "base/random.h"
#include "base/text.h"
#include "events/write/metadata.h"
#include "simulate/demo/scene.h"
#include "simulate/events/activity.h"

enum { TICKS_PER_US = 10, TICKS_PER_MS = 10000, MAX_FRAMES = 16, WAIT_USER_REQUEST = 6, PRIORITY = 8 };
enum { READ_EVERY_TICKS = 8 * TICKS_PER_MS, READ_SIZE = 1 << 20 };
enum { CYCLES, INSTRUCTIONS, BRANCHES, BRANCH_MISSES, CACHE_MISSES, ELAPSED, TOTAL_COUNT, ON_SWITCHES = CACHE_MISSES };

static const struct {
    const char *name;
    uint16_t source;
    uint32_t interval; /* This is 0 for a source that is not sampled. */
} totals[TOTAL_COUNT] = {
    {"TotalCycles", 19, 2000003}, {"InstructionRetired", 26, 2000003},
    {"BranchInstructions", 6, 0}, {"BranchMispredictions", 11, 0},
    {"LLCMisses", 29, 20011},     {"Timer", 0, TICKS_PER_MS},
};

typedef enum { ABSENT, ENDED, WAITING, READY, RUNNING } thread_state;

typedef struct {
    const demo_thread *plan;
    thread_state state;
    int64_t due_ticks;
    int64_t burst_ticks; /* This much of the present burst is left. */
    const demo_function *work[4];
    uint32_t work_count;
    uint16_t cpu;       /* The thread last ran on this CPU. */
    int64_t hung_ticks; /* It has been waiting for another thread's answer since then, or this is 0. */
    bool has_hung;
    int64_t read_ticks; /* Its last read was issued then. */
} sim_thread;

typedef struct {
    sim_thread *thread; /* This is NULL while the CPU is idle. */
    const demo_function *function;
    int64_t switched_ticks;
    uint64_t totals[TOTAL_COUNT];
} sim_cpu;

typedef struct {
    etl_writer *writer;
    random_source random;
    int64_t now; /* Each event takes a tick, so no two share a time. */
    sim_cpu cpus[DEMO_CPUS];
    sim_thread threads[DEMO_THREAD_COUNT];
    uint64_t frames[MAX_FRAMES];
    const demo_function *idle_loop;
} simulation;

static const demo_function *function_named(const char *name) {
    const demo_function *function = demo_functions;
    while (function[1].name && !text_equal(function->name, name))
        function++;
    return function;
}

static uint64_t address_of(const demo_function *function) {
    return demo_modules[function->module].base + demo_function_rva(function);
}

static size_t add_callers(uint64_t *frames, size_t count, const demo_function *function) {
    frames[count++] = address_of(function) + DEMO_FUNCTION_SIZE / 2;
    for (const demo_function *above = function; function->depth > 0;) {
        if ((--above)->depth < function->depth) {
            function = above;
            frames[count++] = address_of(function) + DEMO_FUNCTION_SIZE / 2;
        }
    }
    return count;
}

/* `on_top` may be NULL. A thread that is in the kernel already makes no further system call. */
static value_list stack_of(simulation *s, const char *on_top, const demo_function *function) {
    size_t count = on_top ? add_callers(s->frames, 0, function_named(on_top)) : 0;
    if (count && function->module == DEMO_KERNEL && s->frames[count - 1] < demo_modules[DEMO_KERNEL].base)
        count--;
    return (value_list){s->frames, add_callers(s->frames, count, function)};
}

static uint32_t tid_of(const sim_thread *t) {
    return t ? t->plan->tid : 0;
}

static uint32_t pid_of(const sim_thread *t) {
    return t ? t->plan->pid : 0;
}

static void switch_to(simulation *s, uint16_t cpu, sim_thread *to) {
    sim_cpu *c = &s->cpus[cpu];
    int64_t idle_us = c->thread ? 0 : (s->now - c->switched_ticks) / TICKS_PER_US;
    write_switch(
        s->writer,
        &(switch_spec){.ticks = ++s->now,
                       .cpu = cpu,
                       .from = tid_of(c->thread),
                       .to = tid_of(to),
                       .pid = pid_of(to),
                       .counters = {c->totals, ON_SWITCHES},
                       .cstate = (uint8_t)((idle_us > 300) + (idle_us > 3000)),
                       .state = c->thread && c->thread->state == ENDED ? SWITCH_STATE_TERMINATED : 0,
                       .wait_reason = WAIT_USER_REQUEST,
                       .old_priority = c->thread ? PRIORITY : 0,
                       .new_priority = to ? PRIORITY : 0,
                       .stack = to ? stack_of(s, "KiSwapContext",
                                              function_named(to->hung_ticks ? to->plan->hangs_in : to->plan->waits_in))
                                   : (value_list){0}});
    c->thread = to;
    c->function = to ? to->work[0] : s->idle_loop;
    c->switched_ticks = s->now;
    if (!to)
        return;
    to->state = RUNNING;
    to->cpu = cpu;
    if (to->hung_ticks)
        write_ui_delay(s->writer, &(ui_delay_spec){++s->now, cpu, to->plan->pid, to->plan->tid,
                                                   (uint32_t)((c->switched_ticks - to->hung_ticks) / TICKS_PER_MS)});
    to->hung_ticks = 0;
}

static void make_ready(simulation *s, sim_thread *t, uint16_t cpu, const char *routine, bool from_dpc) {
    const sim_cpu *c = &s->cpus[cpu];
    write_ready(s->writer, &(ready_spec){.ticks = ++s->now,
                                         .cpu = cpu,
                                         .tid = t->plan->tid,
                                         .from_dpc = from_dpc,
                                         .by_pid = pid_of(c->thread),
                                         .by_tid = tid_of(c->thread),
                                         .stack = stack_of(s, routine, c->function)});
    bool is_later = t->plan->phase_ms && s->now >= (int64_t)t->plan->phase_ms * TICKS_PER_MS;
    const char *const *work = is_later ? t->plan->later_work : t->plan->work;
    for (t->work_count = 0; t->work_count < COUNT_OF(t->work) && work[t->work_count]; t->work_count++)
        t->work[t->work_count] = function_named(work[t->work_count]);
    uint32_t usual = (is_later ? t->plan->later_burst_us : t->plan->burst_us) * TICKS_PER_US;
    t->burst_ticks = usual * 3 / 4 + random_below(&s->random, usual / 2);
    t->state = READY;
}

/* Timers and devices interrupt CPU 0. */
static void wake_if_due(simulation *s, sim_thread *t) {
    if (!t->plan->period_us || t->state < WAITING || s->now < t->due_ticks)
        return;
    t->due_ticks += (int64_t)t->plan->period_us * TICKS_PER_US;
    const char *routine = t->plan->on_vsync ? "DisplayVSyncDpc" : "KiTimerExpiration";
    dpc_spec dpc = {.hook = t->plan->on_vsync ? HOOK_DPC : HOOK_TIMER_DPC,
                    .entry_ticks = ++s->now,
                    .routine = address_of(function_named(routine))};
    if (t->state == WAITING && !t->hung_ticks)
        make_ready(s, t, 0, routine, true);
    dpc.ticks = s->now += 20 + random_below(&s->random, 30);
    write_dpc(s->writer, &dpc);
}

static sim_thread *first_ready(simulation *s) {
    for (sim_thread *t = s->threads; t < s->threads + DEMO_THREAD_COUNT; t++)
        if (t->state == READY)
            return t;
    return NULL;
}

static void start_on_idle_cpus(simulation *s) {
    for (sim_thread *t = s->threads; t < s->threads + DEMO_THREAD_COUNT; t++)
        for (uint16_t i = 0; i < DEMO_CPUS && t->state == READY; i++)
            if (!s->cpus[(t->cpu + i) % DEMO_CPUS].thread)
                switch_to(s, (t->cpu + i) % DEMO_CPUS, t);
}

static bool is_past_its_end(const simulation *s, uint32_t pid) {
    for (const demo_process *p = demo_processes; p < demo_processes + DEMO_PROCESS_COUNT; p++)
        if (p->pid == pid)
            return p->end_ms && s->now / TICKS_PER_MS >= p->end_ms;
    return false;
}

static void end_burst(simulation *s, uint16_t cpu) {
    sim_thread *done = s->cpus[cpu].thread;
    const demo_thread *plan = done->plan;
    bool hangs = plan->hang_ms && !done->has_hung && s->now >= (int64_t)plan->hang_ms * TICKS_PER_MS;
    done->state = is_past_its_end(s, plan->pid) ? ENDED : WAITING;
    done->has_hung |= hangs;
    done->hung_ticks = hangs ? s->now : 0;
    for (sim_thread *t = s->threads; t < s->threads + DEMO_THREAD_COUNT; t++)
        if (t->state == WAITING && (t->plan->tid == plan->wakes[0] || t->plan->tid == plan->wakes[1] ||
                                    (hangs && t->plan->tid == plan->hangs_on)))
            make_ready(s, t, cpu, "KeSetEvent", false);
    start_on_idle_cpus(s);
    switch_to(s, cpu, first_ready(s));
}

static void take_sample(simulation *s, uint16_t cpu, uint16_t source) {
    const sim_cpu *c = &s->cpus[cpu];
    value_list stack = stack_of(s, NULL, c->function);
    /* The offset is a square, so that some lines are hotter than others. */
    uint32_t root = random_below(&s->random, DEMO_FUNCTION_SIZE);
    s->frames[0] = address_of(c->function) + root * root / DEMO_FUNCTION_SIZE;
    write_sample(s->writer, &(sample_spec){.ticks = ++s->now,
                                           .cpu = cpu,
                                           .source = source,
                                           .pid = pid_of(c->thread),
                                           .tid = tid_of(c->thread),
                                           .stack = stack});
}

static uint64_t file_object_of(const demo_thread *plan) {
    return 0xFFFFA00000000000 + 0x100 * (uint64_t)plan->tid;
}

/* Each read completes as the next is issued. */
static void read_ahead(simulation *s, uint16_t cpu) {
    sim_thread *t = s->cpus[cpu].thread;
    if (!t || !t->plan->reads || s->now < t->read_ticks + READ_EVERY_TICKS)
        return;
    uint64_t irp = file_object_of(t->plan) + 0x80;
    int64_t ticks = ++s->now;
    if (t->read_ticks)
        write_disk_io(s->writer, &(disk_io_spec){.ticks = ticks,
                                                 .cpu = cpu,
                                                 .bytes = READ_SIZE,
                                                 .file_object = file_object_of(t->plan),
                                                 .irp = irp,
                                                 .response_ticks = ticks - t->read_ticks,
                                                 .tid = t->plan->tid});
    t->read_ticks = ++s->now;
    write_disk_request(s->writer, &(disk_request_spec){.ticks = t->read_ticks,
                                                       .cpu = cpu,
                                                       .irp = irp,
                                                       .pid = t->plan->pid,
                                                       .tid = t->plan->tid,
                                                       .stack = stack_of(s, "IofCallDriver", s->cpus[cpu].function)});
}

static void run_cpu(simulation *s, uint16_t cpu, int64_t ticks) {
    sim_cpu *c = &s->cpus[cpu];
    if (c->thread) {
        c->function = c->thread->work[random_below(&s->random, c->thread->work_count)];
        c->thread->burst_ticks -= ticks;
    }
    uint64_t gains[TOTAL_COUNT] = {[ELAPSED] = (uint64_t)ticks};
    gains[CYCLES] = (uint64_t)ticks * DEMO_MHZ / TICKS_PER_US / (c->thread ? 1 : 200);
    gains[INSTRUCTIONS] = gains[CYCLES] * c->function->instructions_per_100_cycles / 100;
    gains[BRANCHES] = gains[INSTRUCTIONS] / 6;
    gains[BRANCH_MISSES] = gains[BRANCHES] * c->function->misses_per_1000_branches / 1000;
    gains[CACHE_MISSES] = gains[INSTRUCTIONS] * c->function->cache_misses_per_10000_instructions / 10000;
    for (size_t i = 0; i < TOTAL_COUNT; i++) {
        c->totals[i] += gains[i];
        if (totals[i].interval && c->totals[i] % totals[i].interval < gains[i])
            take_sample(s, cpu, totals[i].source);
    }
    read_ahead(s, cpu);
}

static void write_module(simulation *s, uint32_t pid, demo_module_id module, life_phase phase) {
    write_image(s->writer, &(image_spec){.ticks = ++s->now,
                                         .phase = phase,
                                         .pid = pid,
                                         .base = demo_modules[module].base,
                                         .size = DEMO_MODULE_SIZE,
                                         .timestamp = 0x65000000u + module,
                                         .path = demo_modules[module].path,
                                         .pdb_name = demo_modules[module].pdb_name,
                                         .pdb_guid = demo_pdb_guid(module),
                                         .pdb_age = 1});
}

static void write_life(simulation *s, const demo_process *p, life_phase phase) {
    bool begins = phase == PHASE_START || phase == PHASE_DC_START;
    process_spec process = {.ticks = ++s->now,
                            .phase = phase,
                            .pid = p->pid,
                            .parent_pid = p->parent_pid,
                            .name = p->name,
                            .command_line = p->command_line};
    if (begins)
        write_process(s->writer, &process);
    if (p->module != DEMO_KERNEL)
        write_module(s, p->pid, DEMO_NTDLL, phase);
    write_module(s, p->module == DEMO_KERNEL ? 0 : p->pid, p->module, phase);
    for (sim_thread *t = s->threads; t < s->threads + DEMO_THREAD_COUNT; t++) {
        if (t->plan->pid != p->pid)
            continue;
        write_thread(s->writer, &(thread_spec){.ticks = ++s->now,
                                               .phase = phase,
                                               .pid = p->pid,
                                               .tid = t->plan->tid,
                                               .name = t->plan->name,
                                               .start_address = address_of(function_named(t->plan->waits_in))});
        t->state = begins ? WAITING : ABSENT;
        t->due_ticks = s->now + random_below(&s->random, 5 * TICKS_PER_MS);
    }
    process.ticks = ++s->now;
    if (!begins)
        write_process(s->writer, &process);
}

/* A process ends only once all its threads have. */
static void start_or_end(simulation *s, const demo_process *p) {
    bool is_alive = false;
    bool is_busy = false;
    for (const sim_thread *t = s->threads; t < s->threads + DEMO_THREAD_COUNT; t++) {
        is_alive |= t->plan->pid == p->pid && t->state != ABSENT;
        is_busy |= t->plan->pid == p->pid && t->state > ENDED;
    }
    bool is_due = s->now / TICKS_PER_MS >= p->start_ms && s->now / TICKS_PER_MS < p->end_ms;
    if (is_due != is_alive && !is_busy)
        write_life(s, p, is_due ? PHASE_START : PHASE_END);
}

static void write_rundown(simulation *s, life_phase phase) {
    write_process(s->writer, &(process_spec){.ticks = ++s->now, .phase = phase, .name = "Idle", .command_line = ""});
    for (const demo_process *p = demo_processes; p < demo_processes + DEMO_PROCESS_COUNT; p++)
        if (!p->end_ms)
            write_life(s, p, phase);
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        if (totals[i].interval)
            write_interval(s->writer,
                           &(interval_spec){.ticks = ++s->now,
                                            .hook = phase == PHASE_DC_START ? HOOK_SAMPLING_START : HOOK_SAMPLING_END,
                                            .source = totals[i].source,
                                            .interval = totals[i].interval,
                                            .name = totals[i].name});
}

static void describe_machine(simulation *s) {
    write_cpu_config(s->writer, &(cpu_config_spec){.computer_name = "SIMULATED"});
    for (uint32_t cpu = 0; cpu < DEMO_CPUS; cpu++)
        write_processor(s->writer, &(processor_spec){.index = cpu, .brand = "Simulated processor"});
    write_volume(s->writer, &(volume_spec){.nt_prefix = "\\Device\\HarddiskVolume3\\", .dos_prefix = "C:\\"});
    write_system_paths(
        s->writer, &(system_paths_spec){.system_folder = "C:\\Windows\\system32", .windows_folder = "C:\\Windows\\"});
    counter_config_spec config = {0};
    for (size_t i = 0; i < ON_SWITCHES; i++)
        config.names[i] = totals[i].name;
    write_counter_config(s->writer, &config);
}

void demo_simulate(etl_writer *writer) {
    simulation s = {.writer = writer, .random = {1}, .idle_loop = function_named("KiIdleLoop")};
    for (size_t i = 0; i < DEMO_THREAD_COUNT; i++)
        s.threads[i] = (sim_thread){.plan = &demo_threads[i], .cpu = (uint16_t)(i % DEMO_CPUS)};
    for (size_t cpu = 0; cpu < DEMO_CPUS; cpu++)
        s.cpus[cpu].function = s.idle_loop;
    describe_machine(&s);
    write_rundown(&s, PHASE_DC_START);
    for (int64_t counted = s.now; s.now < (int64_t)(DEMO_DURATION_MS - 1) * TICKS_PER_MS;) {
        s.now += 30 * TICKS_PER_US + random_below(&s.random, 60 * TICKS_PER_US);
        int64_t step = s.now - counted;
        counted = s.now;
        for (uint16_t cpu = 0; cpu < (uint16_t)DEMO_CPUS; cpu++)
            run_cpu(&s, cpu, step);
        for (uint16_t cpu = 0; cpu < (uint16_t)DEMO_CPUS; cpu++)
            if (s.cpus[cpu].thread && s.cpus[cpu].thread->burst_ticks <= 0)
                end_burst(&s, cpu);
        for (const demo_process *p = demo_processes; p < demo_processes + DEMO_PROCESS_COUNT; p++)
            if (p->end_ms)
                start_or_end(&s, p);
        for (size_t i = 0; i < DEMO_THREAD_COUNT; i++)
            wake_if_due(&s, &s.threads[i]);
        start_on_idle_cpus(&s);
    }
    write_rundown(&s, PHASE_DC_END);
    for (const demo_thread *plan = demo_threads; plan < demo_threads + DEMO_THREAD_COUNT; plan++)
        if (plan->reads)
            write_file_name(
                writer, &(file_name_spec){.ticks = ++s.now, .file_object = file_object_of(plan), .path = plan->reads});
}
