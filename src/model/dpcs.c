/* Which DPC made a thread ready. A DPC's record is written when it ends, so its ready events are held until then. */
#include "events/kernel.h"
#include "model/tracker.h"

enum { MAX_READIES_IN_DPC = 1024 };

void dpcs_await_routine(cpu_state *cpu, pending_ready *ready) {
    if (cpu->in_dpc_count == MAX_READIES_IN_DPC)
        return;
    ready->head.holds++;
    ready->next_in_dpc = cpu->in_dpc;
    cpu->in_dpc = ready;
    cpu->in_dpc_count++;
}

void dpcs_close(model *m, cpu_state *cpu, int64_t entry_ticks, uint64_t routine) {
    for (pending_ready *ready; (ready = cpu->in_dpc) != NULL; cpu->in_dpc_count--) {
        cpu->in_dpc = ready->next_in_dpc;
        ready->dpc_routine = ready->head.ticks >= entry_ticks ? routine : 0;
        pending_release(m, &ready->head);
    }
}

static bool take_dpc(model *m, const etl_record *record) {
    dpc_payload payload;
    if (!decode_dpc(record, &payload))
        return false;
    dpcs_close(m, &m->cpus[record->cpu], payload.entry_ticks, payload.routine);
    return true;
}

static void finish(model *m, warnings *w) {
    (void)w;
    for (size_t cpu = 0; cpu < m->cpu_count; cpu++)
        dpcs_close(m, &m->cpus[cpu], 0, 0);
}

const tracker dpcs_tracker = {
    .inputs = {{{HOOK_DPC, HOOK_TIMER_DPC, HOOK_THREADED_DPC}, .needs = NEED_WAKEUP_STACKS, .take = take_dpc}},
    .finish = finish,
};
