#include "fake_windows/stand_in/world.h"

#include "base/text.h"
#include "events/providers.h"
#include "events/write/metadata.h"
#include "events/write/tracelogging.h"
#include "simulate/events/kernel.h"

enum { FLAG_PROCESS = 1, FLAG_THREAD = 2, FLAG_IMAGE = 4, FLAG_SWITCH = 0x10, FLAG_READY = 0x800, TID_AFTER_PID = 4 };
enum { FLAG_FILE_NAME = 0x200, FLAG_NO_SYSCONFIG = 0x10000000, TOURING_TID_AFTER_PID = 8, PAGES_OF_24H2 = 0x3000 };

#define APP_BASE UINT64_C(0x140000000)
#define IDLE_ADDRESS UINT64_C(0xFFFFF80000001000)

const guid manifest_provider = {0xc0417050, 0x1234, 0x4321, {1, 2, 3, 4, 5, 6, 7, 8}};

/* Visits the sessions that are writing a file. */
#define FOR_EACH_WRITER(s) \
    for (session * (s) = world.kernel.sessions; (s) < world.kernel.sessions + MAX_SESSIONS; (s)++) \
        if ((s)->is_running && (s)->writer)

static int64_t now(const session *s) {
    return world_ticks() - s->start_ticks;
}

bool session_has_flag(const session *s, uint32_t word_0_bit, uint32_t word_1_bit) {
    return s->mask[0] & word_0_bit || s->mask[1] & word_1_bit;
}

bool session_samples_timer(const session *s) {
    return session_has_flag(s, 0x01000000, 0x2);
}

bool session_samples_counters(const session *s) {
    return session_has_flag(s, 0, 0x400);
}

static bool has_hook(const uint16_t *hooks, size_t count, uint16_t hook) {
    for (size_t i = 0; i < count; i++)
        if (hooks[i] == hook)
            return true;
    return false;
}

static bool walks_stack(const session *s, uint16_t hook) {
    return has_hook(s->stack_hooks, s->stack_hook_count, hook);
}

static void log_task(session *s, const task *t, life_phase phase) {
    if (!t->pid)
        return;
    if (s->mask[0] & FLAG_PROCESS)
        write_process(
            s->writer,
            &(process_spec){
                .ticks = now(s), .phase = phase, .pid = t->pid, .parent_pid = t->parent_pid, .name = t->name});
    for (uint32_t tid = t->pid + TID_AFTER_PID; s->mask[0] & FLAG_THREAD; tid += TID_AFTER_PID) {
        write_thread(s->writer, &(thread_spec){.ticks = now(s), .phase = phase, .pid = t->pid, .tid = tid});
        if (t != &world.tasks[TASK_RECORDER] || tid == t->pid + TOURING_TID_AFTER_PID)
            break;
    }
    bool is_larger = phase == PHASE_END && world.settings.build >= BUILD_24H2;
    if (s->mask[0] & FLAG_IMAGE && t == &world.tasks[TASK_APP])
        write_image(s->writer, &(image_spec){.ticks = now(s),
                                             .phase = phase,
                                             .pid = t->pid,
                                             .base = APP_BASE,
                                             .size = APP_IMAGE_SIZE + (is_larger ? PAGES_OF_24H2 : 0),
                                             .checksum = APP_CHECKSUM,
                                             .path = "\\Device\\HarddiskVolume3\\app.exe"});
}

static void log_rundown(session *s, life_phase phase) {
    for (size_t i = 0; i < TASK_COUNT; i++)
        log_task(s, &world.tasks[i], phase);
}

void session_open_file(session *s) {
    static const uint8_t pacific_time[ETL_TIME_ZONE_SIZE] = {0xE0, 0x01, 0, 0, 'P', 0, 'S', 0, 'T'};
    s->start_ticks = world_ticks();
    if (world.settings.writes_no_file)
        return;
    uint32_t buffers_in_file = s->max_file_mb * 1024 / s->buffer_kb;
    etl_writer_options options = {
        .cpus = STAND_IN_CPUS,
        .buffer_size = s->buffer_kb * 1024,
        .circular_buffers = s->mode & 2 ? buffers_in_file - 1 : 0,
        .mode = s->mode & 0x02000000,
        .start_ticks = s->start_ticks,
        .boot_filetime = INT64_C(133500000000000000),
        .start_filetime = INT64_C(133500000000000000) + s->start_ticks,
        .os_build = world.settings.build,
        .session_name = s->name,
        .time_zone = pacific_time,
    };
    if (os_file_create_replacement(s->file, &s->out) || etl_writer_create(s->out, &options, &s->writer))
        abort();
    log_rundown(s, PHASE_DC_START);
    /* The record that names the build of Windows can have no time at all. */
    etl_writer_add(s->writer, &(etl_record_spec){.ticks = -s->start_ticks, .hook = 66, .payload = BYTES("build\0")});
}

static void close_file(session *s) {
    if (s->writer) {
        if (!s->is_of_other_tool && world.settings.events_lost)
            etl_writer_lose(s->writer, 0, world.settings.events_lost, 0);
        if (etl_writer_finish(s->writer, now(s)) ||
            (world.settings.writes_garbage && os_file_write_at(s->out, 72, "garbage!", 8)) || os_file_commit(s->out))
            abort();
    }
    etl_writer_destroy(s->writer);
    os_file_close(s->out);
    s->writer = NULL;
    s->out = NULL;
    s->is_running = false;
}

/* Every CPU logs this when a session that counts ends, though nothing is wrong. */
static void log_counter_status(session *s) {
    uint64_t ids[ETL_MAX_COUNTERS];
    size_t count = MIN_OF(s->counted_count, ETL_MAX_COUNTERS);
    for (size_t i = 0; i < count; i++)
        ids[i] = s->counted[i];
    for (uint16_t cpu = 0; count && cpu < STAND_IN_CPUS; cpu++)
        write_counter_status(s->writer, &(counter_status_spec){.ticks = now(s), .cpu = cpu, .sources = {ids, count}});
}

static void take_time_to_stop(session *s) {
    world.last_stop = (stand_in_stop){
        .was_measuring = session_samples_timer(s) || session_samples_counters(s) || s->mask[0] & FLAG_SWITCH,
        .intervals_were_set =
            memcmp(world.kernel.intervals, world.expected_intervals, sizeof world.kernel.intervals) != 0,
        .logged_inventory = !(s->mask[0] & FLAG_NO_SYSCONFIG),
        .listed_images = (s->mask[0] & FLAG_IMAGE) != 0,
        .listed_files = (s->mask[0] & FLAG_FILE_NAME) != 0,
        .precompiled_methods_of_others = world.precompiled_methods_of_others,
    };
    if (world.last_stop.logged_inventory && s->writer)
        write_cpu_config(s->writer, &(cpu_config_spec){.ticks = now(s), .computer_name = "SIMULATED"});
    stand_in_pass_ms(world.settings.stop_ms + (world.last_stop.logged_inventory ? world.settings.inventory_ms : 0));
}

void session_end(session *s) {
    if (!s->is_of_other_tool)
        take_time_to_stop(s);
    if (s->writer) {
        log_counter_status(s);
        log_rundown(s, PHASE_DC_END);
    }
    close_file(s);
}

static bool listens(const session *s, const guid *provider, uint8_t level, uint64_t keywords) {
    for (size_t i = 0; i < s->provider_count; i++) {
        const enabled_provider *p = &s->providers[i];
        if (guid_equal(&p->id, provider))
            return (!p->level || level <= p->level) && (!p->keywords || !keywords || p->keywords & keywords);
    }
    return s->is_of_other_tool;
}

void kernel_log_user_event(const guid *provider, etl_record_spec record) {
    record.kind = ETL_HEADER_EVENT;
    record.provider = *provider;
    FOR_EACH_WRITER(s) {
        record.ticks = now(s);
        bool is_starved = world.settings.other_session_is_full && !(s->mode & 0x08000000);
        if (!is_starved && listens(s, provider, record.level, record.keywords))
            etl_writer_add(s->writer, &record);
    }
}

void task_start(int index, task description) {
    world.tasks[index] = description;
    FOR_EACH_WRITER(s) {
        log_task(s, &world.tasks[index], PHASE_START);
    }
    if (index == TASK_APP)
        kernel_log_user_event(
            &manifest_provider,
            (etl_record_spec){
                .id = 7, .level = 4, .keywords = 0x10, .pid = description.pid, .payload = BYTES("\x00\x10\x00\x00")});
}

static value_list read_counters(const session *s, uint16_t cpu, uint16_t hook, uint64_t values[ETL_MAX_COUNTERS]) {
    size_t count = has_hook(s->counting_hooks, s->counting_hook_count, hook) ? s->counted_count : 0;
    for (size_t i = 0; i < count && i < ETL_MAX_COUNTERS; i++)
        values[i] = world.settings.counters_stay_zero
                        ? 0
                        : world.cpus[cpu].totals[world.model->sources[source_index(s->counted[i])].event];
    return (value_list){values, MIN_OF(count, ETL_MAX_COUNTERS)};
}

void kernel_log_system_call(uint16_t cpu, uint16_t hook) {
    static const uint8_t address_or_status[8];
    uint64_t values[ETL_MAX_COUNTERS];
    FOR_EACH_WRITER(s) {
        if (session_has_flag(s, FLAG_SYSCALL, 0) && !own_thread_loses(cpu, hook))
            etl_writer_add(s->writer,
                           &(etl_record_spec){.ticks = now(s),
                                              .cpu = cpu,
                                              .kind = ETL_HEADER_PERFINFO,
                                              .version = 2,
                                              .hook = hook,
                                              .counters = read_counters(s, cpu, hook, values),
                                              .payload = {address_or_status, hook == HOOK_SYSCALL_ENTRY ? 8 : 4}});
    }
}

static void log_switch(session *s, uint16_t cpu, uint32_t to) {
    const cpu_state *state = &world.cpus[cpu];
    uint64_t values[ETL_MAX_COUNTERS];
    if (to && session_has_flag(s, FLAG_READY, 0x200))
        write_ready(s->writer, &(ready_spec){.ticks = now(s), .cpu = cpu, .tid = to, .from_dpc = true});
    const uint64_t frames[] = {APP_BASE + MAIN_RVA + 0x20};
    if (session_has_flag(s, FLAG_SWITCH, 0x4) && !own_thread_loses(cpu, HOOK_SWITCH))
        write_switch(s->writer,
                     &(switch_spec){.ticks = now(s),
                                    .cpu = cpu,
                                    .from = state->running_tid,
                                    .to = to,
                                    .pid = to == world.pid + TOURING_TID_AFTER_PID ? world.pid : to - TID_AFTER_PID,
                                    .counters = read_counters(s, cpu, HOOK_SWITCH, values),
                                    .stack = {frames, to && walks_stack(s, HOOK_SWITCH)}});
}

static void switch_to(uint16_t cpu, uint32_t tid) {
    if (world.cpus[cpu].running_tid == tid)
        return;
    FOR_EACH_WRITER(s) {
        log_switch(s, cpu, tid);
    }
    world.cpus[cpu].running_tid = tid;
}

/* NULL for the idle thread. */
static task *task_for(uint16_t cpu) {
    for (int i = TASK_COUNT - 1; i >= 0; i--)
        if (world.tasks[i].pid && world.tasks[i].is_runnable && world.tasks[i].cpu == cpu)
            return &world.tasks[i];
    return NULL;
}

static task *schedule(uint16_t cpu) {
    task *t = task_for(cpu);
    switch_to(cpu, t ? t->pid + TID_AFTER_PID : 0);
    return t;
}

void task_end(int index) {
    task *t = &world.tasks[index];
    t->is_runnable = false;
    schedule(t->cpu);
    if (index == TASK_RECORDER)
        return;
    FOR_EACH_WRITER(s) {
        runtimes_log_exit(s, t);
        log_task(s, t, PHASE_END);
    }
    t->pid = 0;
}

void kernel_switch_every_cpu(void) {
    for (uint16_t cpu = 0; cpu < STAND_IN_CPUS; cpu++) {
        switch_to(cpu, world.pid + TOURING_TID_AFTER_PID);
        schedule(cpu);
    }
}

static bool is_sampled(const session *s, uint32_t source) {
    for (size_t i = 0; source && i < world.kernel.sampled_count; i++)
        if (world.kernel.sampled[i] == source)
            return session_samples_counters(s) && !world.settings.counters_stay_zero;
    return !source && session_samples_timer(s);
}

static void log_sample(uint16_t cpu, const task *t, uint32_t source) {
    uint64_t frames[] = {t ? JIT_ADDRESS + 0x10 : IDLE_ADDRESS, APP_BASE + MAIN_RVA + 0x20};
    bool is_app = t == &world.tasks[TASK_APP];
    if (is_app)
        frames[0] = APP_BASE + (t->ms_left % 4 ? HOT_LOOP_RVA : PARSE_RVA) + 0x10;
    FOR_EACH_WRITER(s) {
        bool has_stack = t && walks_stack(s, source ? HOOK_COUNTER_SAMPLE : HOOK_TIMER_SAMPLE);
        if (is_sampled(s, source))
            write_sample(s->writer, &(sample_spec){.ticks = now(s),
                                                   .cpu = cpu,
                                                   .source = (uint16_t)source,
                                                   .pid = t ? t->pid : 0,
                                                   .tid = t ? t->pid + TID_AFTER_PID : 0,
                                                   .ip = frames[0],
                                                   .stack = {frames, has_stack ? 1u + is_app : 0}});
    }
}

static bool anybody_samples(uint32_t source) {
    FOR_EACH_WRITER(s) {
        if (is_sampled(s, source))
            return true;
    }
    return false;
}

static void run_for_a_step(uint16_t cpu, const task *t) {
    uint64_t events[EVENT_KINDS] = {[EVENT_TIME] = TICKS_PER_MS};
    if (t) {
        events[EVENT_CYCLES] = CYCLES_PER_MS;
        events[EVENT_INSTRUCTIONS] =
            t->instructions_per_ms + (world.settings.overcounts ? t->instructions_per_ms / 5 : 0);
        events[EVENT_BRANCHES] = events[EVENT_INSTRUCTIONS] / t->instructions_per_branch;
        events[EVENT_BRANCH_MISSES] = events[EVENT_BRANCHES] / BRANCHES_PER_MISS;
        events[EVENT_CACHE_REFERENCES] = events[EVENT_INSTRUCTIONS] / INSTRUCTIONS_PER_CACHE_REFERENCE;
        events[EVENT_CACHE_MISSES] = events[EVENT_CACHE_REFERENCES] / CACHE_REFERENCES_PER_MISS;
    }
    cpu_state *state = &world.cpus[cpu];
    for (size_t kind = 0; kind < EVENT_KINDS; kind++)
        state->totals[kind] += events[kind];
    for (size_t i = 0; world.model->sources[i].name; i++) {
        const source_row *source = &world.model->sources[i];
        uint32_t interval = MAX_OF(world.kernel.intervals[i], 1000);
        bool is_armed = anybody_samples(source->id) && source_has_counter(source->id, cpu);
        state->since_sample[i] = is_armed ? state->since_sample[i] + events[source->event] : 0;
        for (; state->since_sample[i] >= interval; state->since_sample[i] -= interval)
            log_sample(cpu, t, source->id);
    }
}

/* A sequential session ends by itself at its limit, without a rundown. */
static void end_full_sessions(void) {
    FOR_EACH_WRITER(s) {
        uint64_t size;
        if (!(s->mode & 2) && s->max_file_mb && !os_file_size(s->out, &size) && size >= (uint64_t)s->max_file_mb << 20)
            close_file(s);
    }
}

void kernel_step(void) {
    task *running[STAND_IN_CPUS];
    for (uint16_t cpu = 0; cpu < STAND_IN_CPUS; cpu++) {
        running[cpu] = schedule(cpu);
        run_for_a_step(cpu, running[cpu]);
    }
    world.now_ms++;
    for (size_t cpu = 0; cpu < STAND_IN_CPUS; cpu++)
        if (running[cpu] && running[cpu]->ms_left && !--running[cpu]->ms_left)
            task_end((int)(running[cpu] - world.tasks));
    end_full_sessions();
}
