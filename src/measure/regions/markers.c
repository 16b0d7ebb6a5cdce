#include "measure/regions/markers.h"

#include "base/id_map.h"
#include "events/kernel.h"
#include "record/merge/raw_trace.h"

typedef struct {
    uint64_t cpu_ticks;
    uint64_t switches;
    uint64_t counters[ETL_MAX_COUNTERS];
} thread_totals;

typedef struct {
    bool is_open;
    uint64_t faults; /* The thread had this many faults when the call began. */
    int64_t ticks;
    thread_totals totals;
} open_call;

typedef struct cpu_state cpu_state;

/* This is a thread that has written a marker. */
typedef struct {
    uint64_t faults; /* A fault is a sign of a missing record. It spoils the calls that are open. */
    uint32_t next_sequence;
    cpu_state *cpu;
    cpu_state *leaving; /* It is still to leave this CPU: on a tie in time, its arrival elsewhere may come first. */
    int64_t arrival_ticks;
    thread_totals totals;
    bool is_in_kernel;
    bool is_marking; /* It is in the system call that writes a marker. */
    int64_t entry_ticks;
    thread_totals at_entry;
    open_call *opening;
    open_call calls[MAX_REGION_DEPTH];
} marked_thread;

struct cpu_state {
    marked_thread *thread; /* This is NULL while a thread without markers runs. */
    bool has_reading;
    uint32_t gaps;
    int64_t ticks;
    uint64_t counters[ETL_MAX_COUNTERS];
};

typedef struct {
    const marker_layout *layout;
    region_tallies *tallies;
    double ns_per_tick;
    id_map threads;
    cpu_state *cpus;
    arena memory;
} marker_pass;

static void vacate(cpu_state *cpu) {
    marked_thread *t = cpu->thread;
    if (t && t->cpu == cpu)
        t->cpu = NULL;
    if (t && t->leaving == cpu)
        t->leaving = NULL;
    cpu->thread = NULL;
}

/* Takes a thread off its CPU when the switch that did so is missing from the trace. */
static void evict(cpu_state *cpu) {
    if (cpu && cpu->thread) {
        cpu->thread->faults++;
        vacate(cpu);
    }
}

static void arrive(marked_thread *t, cpu_state *cpu, int64_t ticks) {
    evict(t->leaving);
    t->leaving = t->cpu;
    t->cpu = cpu;
    t->arrival_ticks = ticks;
    cpu->thread = t;
}

/* What the CPU has counted since its last reading belongs to the thread that is on it. */
static void take_reading(const marker_pass *p, cpu_state *cpu, const etl_record *record) {
    if (cpu->thread && cpu->thread->leaving == cpu && record->ticks > cpu->thread->arrival_ticks)
        evict(cpu);
    marked_thread *t = cpu->thread;
    bool has_reading = record->counter_count == p->layout->slot_count;
    bool is_sound = has_reading && cpu->has_reading && cpu->gaps == record->gaps && record->ticks >= cpu->ticks;
    for (size_t slot = 0; has_reading && slot < record->counter_count; slot++) {
        uint64_t value = etl_record_counter(record, slot);
        is_sound &= value >= cpu->counters[slot];
        if (t)
            t->totals.counters[slot] += value - cpu->counters[slot];
        cpu->counters[slot] = value;
    }
    if (t) {
        t->totals.cpu_ticks += (uint64_t)(record->ticks - cpu->ticks);
        t->faults += !is_sound;
    }
    cpu->has_reading = has_reading;
    cpu->gaps = record->gaps;
    cpu->ticks = record->ticks;
}

static void on_switch(const marker_pass *p, cpu_state *cpu, const etl_record *record) {
    switch_payload payload;
    if (!decode_switch(record, &payload)) {
        evict(cpu);
        return;
    }
    marked_thread *old = id_map_get(&p->threads, payload.old_tid);
    if (old != cpu->thread) {
        evict(cpu);
        if (old)
            old->faults++;
    }
    vacate(cpu);
    marked_thread *arriving = id_map_get(&p->threads, payload.new_tid);
    if (arriving) {
        arriving->totals.switches++;
        arrive(arriving, cpu, record->ticks);
    }
}

static void on_entry(marked_thread *t, int64_t ticks) {
    t->faults += t->is_marking;
    t->is_marking = false;
    t->opening = NULL;
    t->is_in_kernel = true;
    t->entry_ticks = ticks;
    t->at_entry = t->totals;
}

static void on_exit_of_call(marked_thread *t, int64_t ticks) {
    /* What a marker costs stays out of the regions around it too. */
    if (t->is_marking)
        t->totals = t->at_entry;
    if (t->opening)
        *t->opening = (open_call){true, t->opening->faults, ticks, t->totals};
    t->is_in_kernel = t->is_marking = false;
    t->opening = NULL;
}

static call_amount amount_of_ticks(const marker_pass *p, uint64_t ticks) {
    return (call_amount){(uint64_t)((double)ticks * p->ns_per_tick + 0.5), 1};
}

static void add_call(const marker_pass *p, const marked_thread *t, const open_call *call, const region_marker *marker) {
    const thread_totals *before = &call->totals;
    const thread_totals *after = &t->at_entry;
    call_amount amounts[MAX_MEASURES] = {
        [MEASURE_TIME] = amount_of_ticks(p, (uint64_t)MAX_OF(t->entry_ticks - call->ticks, 0)),
        [MEASURE_CPU_TIME] = amount_of_ticks(p, after->cpu_ticks - before->cpu_ticks),
        [MEASURE_SWITCHES] = {after->switches - before->switches, 1},
    };
    for (size_t i = FIRST_COUNTER; i < p->layout->measure_count; i++) {
        int slot = p->layout->slots[i];
        if (slot >= 0)
            amounts[i] = (call_amount){after->counters[slot] - before->counters[slot], 1};
    }
    tally_add_call(&p->tallies->items[marker->region], amounts, p->layout->measure_count, marker->operations);
}

static marked_thread *thread_with_id(marker_pass *p, uint32_t tid) {
    marked_thread *t = id_map_get(&p->threads, tid);
    if (!t && (t = arena_alloc(&p->memory, sizeof *t)) != NULL)
        id_map_set(&p->threads, tid, t);
    return t;
}

static void on_marker(marker_pass *p, cpu_state *cpu, const etl_record *record) {
    region_marker marker;
    const uint8_t *payload = payload_of_at_least(record, sizeof marker);
    if (!payload || !etl_record_is_from(record, &(guid)MARKER_PROVIDER) || etl_record_pid(record) != p->layout->pid)
        return;
    memcpy(&marker, payload, sizeof marker);
    marked_thread *t = thread_with_id(p, etl_record_tid(record));
    if (!t || marker.depth >= MAX_REGION_DEPTH || marker.region >= p->tallies->count)
        return;
    if (t->cpu != cpu) {
        t->faults++;
        evict(cpu);
        arrive(t, cpu, record->ticks);
    }
    evict(t->leaving);
    t->faults += marker.sequence != t->next_sequence || !t->is_in_kernel || t->is_marking;
    t->next_sequence = marker.sequence + 1;
    t->is_marking = true;
    open_call *call = &t->calls[marker.depth];
    if (marker.is_end && call->is_open && call->faults == t->faults)
        add_call(p, t, call, &marker);
    *call = (open_call){.faults = t->faults};
    t->opening = marker.is_end ? NULL : call;
}

static bool take(void *context, const etl_record *record) {
    marker_pass *p = context;
    cpu_state *cpu = &p->cpus[record->cpu % ETL_MAX_CPUS];
    if (record->hook == HOOK_NONE) {
        on_marker(p, cpu, record);
        return true;
    }
    take_reading(p, cpu, record);
    if (record->hook == HOOK_SWITCH)
        on_switch(p, cpu, record);
    else if (cpu->thread && record->hook == HOOK_SYSCALL_ENTRY)
        on_entry(cpu->thread, record->ticks);
    else if (cpu->thread)
        on_exit_of_call(cpu->thread, record->ticks);
    return true;
}

etwperf_error *markers_read(const etl_trace *trace, const marker_layout *layout, region_tallies *tallies, warnings *w) {
    static const uint16_t hooks[] = {HOOK_SWITCH, HOOK_SYSCALL_ENTRY, HOOK_SYSCALL_EXIT, HOOK_NONE};
    marker_pass p = {.layout = layout, .tallies = tallies, .ns_per_tick = 1e9 / (double)trace->ticks_per_s};
    p.cpus = arena_alloc_array(&p.memory, ETL_MAX_CPUS, sizeof *p.cpus);
    etwperf_error *error = p.cpus ? raw_trace_read(trace, hooks, COUNT_OF(hooks), take, &p, w) : error_no_memory();
    id_map_free(&p.threads);
    arena_free(&p.memory);
    return error;
}
